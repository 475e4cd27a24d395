//! The proof and the ages of the open items, beside the rows.

use egui::{Align, Layout, Ui};

use crate::app::parts::chart::{self, Bar};
use crate::app::parts::widgets;
use crate::app::theme::{GAP, palette};
use crate::task::matching::{MatchStatus, MatchSummary};
use crate::value::words::counted;

// The lines are closer than elsewhere, so that the whole proof is in sight at once.
const LINE_HEIGHT: f32 = 16.0;
const LINE_GAP: f32 = 3.0;

/// Returns the position of the age band whose bar was clicked.
pub fn ui(ui: &mut Ui, summary: &MatchSummary, selected_band: Option<usize>) -> Option<usize> {
    ui.spacing_mut().item_spacing.y = LINE_GAP;
    ui.spacing_mut().interact_size.y = LINE_HEIGHT;
    for section in summary.proof_sections() {
        widgets::strong(ui, section.title);
        for (label, figure) in &section.facts {
            line_ui(ui, label, figure);
        }
        ui.add_space(GAP);
    }
    if summary.rows[&MatchStatus::Suggested] > 0 {
        widgets::weak(ui, "Suggestions count as open.");
        ui.add_space(GAP);
    }
    ages_ui(ui, summary, selected_band)
}

/// Draws the figure first, at the right, so that it is the label that is cut if they do not fit.
fn line_ui(ui: &mut Ui, label: &str, figure: &str) {
    let size = egui::vec2(ui.available_width(), LINE_HEIGHT);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Min), |ui| {
        ui.add(egui::Label::new(figure).wrap())
            .accessible_name(format!("{label}: {figure}"));
        ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
            widgets::weak_line(ui, label)
        });
    });
}

fn ages_ui(ui: &mut Ui, summary: &MatchSummary, selected_band: Option<usize>) -> Option<usize> {
    let mut bars = Vec::new();
    let mut band_of_bar = Vec::new();
    for (position, band) in summary.ages.iter().enumerate() {
        if band.rows == 0 {
            continue;
        }
        bars.push(Bar {
            label: format!("{}, {}", band.age, counted(band.rows, "item")),
            size: band.gross.largest().to_f64(),
            figure: band.gross.brief(),
            colour: palette(ui).accent,
            selected: selected_band == Some(position),
        });
        band_of_bar.push(position);
    }
    let clicked = chart::horizontal_bars(ui, "Open items by age", &bars, None)?;
    Some(band_of_bar[clicked])
}

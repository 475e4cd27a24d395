//! The proof and the ages of the open items, beside the rows.

use egui::{Align, Layout, Ui};

use crate::app::parts::chart::{self, Bar};
use crate::app::parts::widgets;
use crate::app::theme::{GAP, palette};
use crate::task::matching::{MatchStatus, MatchSummary};
use crate::value::words::counted;

/// Returns the band whose bar was clicked.
pub fn ui(ui: &mut Ui, summary: &MatchSummary, age: Option<usize>) -> Option<usize> {
    ui.spacing_mut().item_spacing.y = 3.0;
    ui.spacing_mut().interact_size.y = 16.0;
    for (title, lines) in summary.parts() {
        widgets::strong(ui, title);
        for (label, figure) in lines {
            ui.allocate_ui_with_layout(
                egui::vec2(ui.available_width(), 16.0),
                Layout::right_to_left(Align::Min),
                |ui| {
                    ui.add(egui::Label::new(&figure).wrap())
                        .accessible_name(format!("{label}: {figure}"));
                    ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
                        widgets::weak_line(ui, &label)
                    });
                },
            );
        }
        ui.add_space(GAP);
    }
    if summary.rows[&MatchStatus::Suggested] > 0 {
        widgets::weak(ui, "Suggestions count as open.");
        ui.add_space(GAP);
    }
    let bands: Vec<_> = summary
        .ages
        .iter()
        .enumerate()
        .filter(|(_, band)| band.rows > 0)
        .collect();
    let bars = bands.iter().map(|(at, band)| Bar {
        label: format!("{}, {}", band.age, counted(band.rows, "item")),
        size: band.gross.largest().to_f64(),
        figure: band.gross.brief(),
        colour: palette(ui).accent,
        selected: age == Some(*at),
    });
    let bars: Vec<_> = bars.collect();
    chart::horizontal_bars(ui, "Open items by age", &bars, None).map(|at| bands[at].0)
}

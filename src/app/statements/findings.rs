//! The list of what needs a look in a merged folder.

use egui::{Label, ScrollArea, Ui};

use crate::app::theme::palette;
use crate::app::workspace::{Workspace, acceptance_button};
use crate::report::safe::visible;
use crate::task::statements::points::Point;

/// The list scrolls beyond this share of the room that it has with the timeline and the rows.
const MOST_HEIGHT_SHARE: f32 = 0.24;

const LINE_HEIGHT: f32 = 24.0;
const LINE_GAP: f32 = 2.0;

/// Draws the points, and returns the one whose rows the user wants to see.
pub fn ui<'p>(ui: &mut Ui, points: &'p [Point], workspace: &mut Workspace) -> Option<&'p Point> {
    if points.is_empty() {
        return None;
    }
    let most_height = ui.available_height() * MOST_HEIGHT_SHARE;
    let area = ScrollArea::vertical()
        .id_salt("points")
        .max_height(most_height)
        .min_scrolled_height(LINE_HEIGHT)
        .auto_shrink([false, true]);
    let mut chosen = None;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = LINE_GAP;
        ui.spacing_mut().interact_size.y = LINE_HEIGHT;
        ui.spacing_mut().button_padding.y = 0.0;
        area.show_rows(ui, LINE_HEIGHT, points.len(), |ui, in_sight| {
            for position in in_sight {
                let drawn = ui.push_id(position, |ui| {
                    ui.horizontal(|ui| point_ui(ui, &points[position], workspace))
                });
                if drawn.inner.inner {
                    chosen = Some(&points[position]);
                }
            }
        });
    });
    chosen
}

/// Returns whether the user wants to see its rows.
fn point_ui(ui: &mut Ui, point: &Point, workspace: &mut Workspace) -> bool {
    let (word, colour) = match &point.concern {
        Some(concern) if concern.is_accepted => ("Accepted", palette(ui).weak),
        Some(_) => ("Concern", palette(ui).changed),
        None => ("Note", palette(ui).weak),
    };
    let mut wants_rows = false;
    egui::Sides::new().shrink_left().truncate().show(
        ui,
        |ui| {
            ui.colored_label(colour, word);
            ui.add(Label::new(visible(&point.text)).truncate());
        },
        |ui| {
            if let Some(concern) = &point.concern
                && acceptance_button(ui, concern)
            {
                workspace.toggle_acceptance(0, concern);
            }
            wants_rows = point.rows.is_some() && ui.button("Show the rows").clicked();
        },
    );
    wants_rows
}

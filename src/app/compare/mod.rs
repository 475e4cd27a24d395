//! The Compare screen.

mod charts;
mod column_settings;
mod columns;
mod export;
mod key_grid;
mod key_rows;
mod note;
mod result;
mod review;
mod settings;
mod toolbar;

use egui::Color32;

use super::Tab;
use super::theme::Palette;
use super::workspace::Wording;
use crate::task::compare::{CompareSummary, Status};
pub use result::ResultView;

const WORDING: Wording = Wording {
    tab: Tab::Compare,
    roles: &["First file", "Second file"],
    add: "Add a file",
    run: "Compare",
};

/// Returns what picks a status's colour from the current palette.
fn colour_of(status: Status) -> fn(&Palette) -> Color32 {
    match status {
        Status::Equal => |palette| palette.good,
        Status::Tolerated => |palette| palette.tolerated,
        Status::Changed => |palette| palette.changed,
        Status::OnlyLeft => |palette| palette.loss,
        Status::OnlyRight => |palette| palette.gain,
    }
}

/// Returns the statuses that get a figure and a bar, in the order in which they are shown.
fn shown_statuses(summary: &CompareSummary) -> Vec<Status> {
    let mut statuses = vec![Status::Changed, Status::OnlyLeft, Status::OnlyRight];
    if summary.keys.tolerated > 0 {
        statuses.push(Status::Tolerated);
    }
    statuses.push(Status::Equal);
    statuses.retain(|status| summary.can_have(*status));
    statuses
}

/// Returns a key for reading: with commas between its parts, in place of tabs.
fn key_label(key: &str) -> String {
    key.replace('\t', ", ")
}

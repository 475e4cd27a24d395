//! The Compare screen.

mod charts;
mod key_grid;
mod key_rows;
mod result;
mod settings;
mod toolbar;

use egui::Color32;

use super::Tab;
use super::theme::Palette;
use super::workspace::Wording;
use crate::task::compare::Status;
pub use result::ResultView;

const WORDING: Wording = Wording {
    tab: Tab::Compare,
    roles: &["First file", "Second file"],
    add: "Add a file",
    run: "Compare",
};

fn colour_of(status: Status) -> fn(&Palette) -> Color32 {
    match status {
        Status::Equal => |palette| palette.good,
        Status::Tolerated => |palette| palette.tolerated,
        Status::Changed => |palette| palette.changed,
        Status::OnlyLeft => |palette| palette.loss,
        Status::OnlyRight => |palette| palette.gain,
    }
}

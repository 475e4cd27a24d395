//! The Match screen.

mod matches;
mod open_items;
mod proof;
mod result;
mod settings;

use egui::Color32;

use super::Tab;
use super::parts::grid::Cell;
use super::theme::Palette;
use super::workspace::Wording;
use crate::task::matching::{Item, MatchStatus, Matching};
pub use result::MatchView;

const WORDING: Wording = Wording {
    tab: Tab::Match,
    roles: &["Bank", "Ledger"],
    add: "",
    run: "Match",
};

fn colour_of(status: MatchStatus) -> fn(&Palette) -> Color32 {
    match status {
        MatchStatus::Matched | MatchStatus::Reversed => |palette| palette.good,
        MatchStatus::Tolerated => |palette| palette.tolerated,
        MatchStatus::AmountBreak => |palette| palette.changed,
        MatchStatus::Suggested => |palette| palette.accent,
        MatchStatus::Open => |palette| palette.loss,
    }
}

/// An item's date, amount, description and reference.
fn cells_of(item: &Item, matching: &Matching) -> [Cell; 4] {
    let currency = if matching.summary.difference.single().is_some() {
        Default::default()
    } else {
        item.currency()
    };
    [
        item.date().map(|date| date.to_string()).unwrap_or_default(),
        format!("{} {currency}", item.amount.grouped())
            .trim_end()
            .to_owned(),
        String::from_utf8_lossy(item.description()).into_owned(),
        matching.reference(item),
    ]
    .map(Cell::new)
}

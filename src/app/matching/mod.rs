//! The Match screen.

mod journal;
mod matches;
mod open_items;
mod proof;
mod result;
mod rules;
mod settings;
mod ticked;

use egui::Color32;

use super::Tab;
use super::parts::grid::{Cell, Column};
use super::theme::Palette;
use super::workspace::Wording;
use crate::task::matching::browse::ItemRow;
use crate::task::matching::{MatchStatus, MatchSummary};
use crate::value::Currency;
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

/// Returns the columns that every list of items has.
fn item_columns() -> [Column; 4] {
    [
        Column::text("Date"),
        Column::number("Amount"),
        Column::text("Description"),
        Column::text("Reference"),
    ]
}

/// Returns an item's cells for [`item_columns`].
fn item_cells(item: &ItemRow, summary: &MatchSummary) -> [Cell; 4] {
    let mut amount = item.amount.grouped();
    let has_several_currencies = summary.difference.single().is_none();
    if has_several_currencies && item.currency != Currency::UNSTATED {
        amount += &format!(" {}", item.currency);
    }
    [
        date_cell(item),
        Cell::new(amount),
        Cell::new(&item.description),
        Cell::new(&item.reference),
    ]
}

fn date_cell(item: &ItemRow) -> Cell {
    Cell::new(item.date.map(|date| date.to_string()).unwrap_or_default())
}

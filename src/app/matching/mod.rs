//! The Match screen.

mod desk;
mod filter_bar;
mod journal;
mod lost;
mod matches;
mod next_month;
mod notes;
mod open_items;
mod proof;
mod result;
mod rules;
mod settings;
mod side_list;
mod ticked;
mod ticks;

use egui::Color32;

use super::Tab;
use super::parts::grid::{Column, Fit};
use super::theme::Palette;
use super::workspace::Wording;
use crate::task::matching::browse::ItemField;
use crate::task::matching::{MatchStatus, Note};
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

/// `source_columns` are the names of the columns of the items' file.
fn column_of(field: ItemField, source_columns: &[String]) -> Column {
    match field {
        ItemField::Date => Column::text("Date"),
        ItemField::Amount => Column::number("Amount"),
        ItemField::Party => Column::text("Name"),
        ItemField::Description => Column::text("Description").fit(Fit::Whole),
        ItemField::Reference => Column::text("Reference"),
        ItemField::Source(position) => Column::text(&source_columns[position]),
        ItemField::Remarks => Column::text("Note").fit(Fit::Whole),
    }
}

fn note_in_words(Note { category, note }: &Note) -> String {
    if category.is_empty() || note.is_empty() {
        return format!("{category}{note}");
    }
    format!("{category}: {note}")
}

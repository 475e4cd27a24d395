//! Which further columns of a source say something about a row: its other texts and its other date.

use super::columns::{ColumnRole, MatchColumns, free_columns};
use super::item::{DESCRIPTION_TEXT, FIRST_OTHER_TEXT};
use crate::reading::{Column, Kind, ValueCells};
use crate::table::{Field, Table};
use crate::value::vocabulary::{self, CURRENCY, DESCRIPTION, NumberMeaning, PARTY};

/// This many columns are read beside the description and the reference.
const MOST_OTHER_TEXTS: usize = 8;

#[derive(Clone, Default)]
pub struct FurtherColumns {
    /// The positions of the other columns of text, the likeliest to hold names first.
    pub texts: Vec<usize>,
    /// The position, among a row's texts, of the one that holds the other party.
    pub party_text: Option<usize>,
    /// A second date that most rows have, unless the user has named the first.
    pub other_date: Option<Field>,
}

impl FurtherColumns {
    /// `cells_of` gives the cells that have a role.
    pub fn find(
        table: &Table,
        chosen: &MatchColumns,
        cells_of: impl Fn(ColumnRole) -> Option<ValueCells>,
    ) -> FurtherColumns {
        // A column that the user has turned down for a role is not to be read in any other way.
        let is_spoken_for = |position: usize| {
            ColumnRole::ALL.into_iter().any(|role| {
                let cells = cells_of(role).or_else(|| chosen.get(role).and(role.suggested(table)));
                cells.is_some_and(|cells| cells.contains(position))
            })
        };
        let unused: Vec<usize> = free_columns(table)
            .filter(|&at| !is_spoken_for(at))
            .collect();
        let name_of = |position: usize| table.columns[position].name.as_str();

        let mut texts = unused.clone();
        texts.retain(|&position| holds_text(&table.columns[position]));
        let rank_as_party = |position: usize| party_rank(&table.columns[position]);
        texts.sort_by_key(|&position| {
            let rank = rank_as_party(position).or(DESCRIPTION
                .rank_in(name_of(position))
                .map(|rank| rank + 100));
            rank.unwrap_or(usize::MAX)
        });
        texts.truncate(MOST_OTHER_TEXTS);

        let description = cells_of(ColumnRole::Description).map(ValueCells::first);
        let candidates = [
            (DESCRIPTION_TEXT, description),
            (FIRST_OTHER_TEXT, texts.first().copied()),
        ];
        let ranked = candidates
            .into_iter()
            .filter_map(|(text, column)| Some((rank_as_party(column?)?, text)));

        let date = cells_of(ColumnRole::Date).filter(|_| chosen.date.is_none());
        FurtherColumns {
            party_text: ranked.min().map(|(_, text)| text),
            other_date: date.and_then(|date| other_date(table, &unused, date.first())),
            texts,
        }
    }
}

/// Returns whether a column may hold names or references.
fn holds_text(column: &Column) -> bool {
    let seen = &column.evidence;
    let holds_codes = column.kind() == Kind::Amount
        && seen.whole == seen.amounts
        && NumberMeaning::of_name(&column.name) != NumberMeaning::Quantity;
    seen.filled > 0 && (column.kind() == Kind::Text || holds_codes) && !CURRENCY.is(&column.name)
}

/// Returns how sure a column is to hold the other party. The least is the surest.
fn party_rank(column: &Column) -> Option<usize> {
    let is_about_party = vocabulary::is_identifier(&column.name) || column.kind() != Kind::Text;
    PARTY.rank_in(&column.name).filter(|_| !is_about_party)
}

fn other_date(table: &Table, unused: &[usize], date: usize) -> Option<Field> {
    let dates_in = |position: usize| table.columns[position].evidence.dates;
    let mut candidates = unused.iter().copied().filter(|&position| {
        table.columns[position].kind() == Kind::Date && 2 * dates_in(position) > dates_in(date)
    });
    let mut field = Field::new(table, ValueCells::Cell(candidates.next()?), Kind::Date);
    field.stop_checking();
    Some(field)
}

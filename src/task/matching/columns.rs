//! Which column of a source holds what: the user's choice, or else a suggestion.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::reading::{Column, Kind, ValueCells};
use crate::table::Table;
use crate::value::vocabulary::{self, DESCRIPTION, REFERENCE, Words, words_of};

/// In place of a column's name, this says that the source has no such column.
pub(crate) const NO_COLUMN: &str = "none";

/// One source's columns, by name or by position from 1. `None` takes the suggestion, and `none`
/// says that there is no such column.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MatchColumns {
    /// The day on which a row was booked.
    pub date: Option<String>,
    /// The signed amount, or either of a debit and a credit column.
    pub amount: Option<String>,
    /// What both sides may call a payment, such as an invoice or cheque number.
    pub reference: Option<String>,
    /// Free text. It is searched for references and names, as all other columns of text are.
    pub description: Option<String>,
    /// The own account, for files that hold several.
    pub account: Option<String>,
}

/// What a column is used for in a match.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum ColumnRole {
    Date,
    Amount,
    Reference,
    Description,
    Account,
}

impl ColumnRole {
    pub const ALL: [ColumnRole; 5] = [
        ColumnRole::Date,
        ColumnRole::Amount,
        ColumnRole::Reference,
        ColumnRole::Description,
        ColumnRole::Account,
    ];

    pub fn name(self) -> &'static str {
        match self {
            ColumnRole::Date => "date",
            ColumnRole::Amount => "amount",
            ColumnRole::Reference => "reference",
            ColumnRole::Description => "description",
            ColumnRole::Account => "account",
        }
    }

    /// Returns whether a source with any rows must have such a column.
    pub fn is_required(self) -> bool {
        matches!(self, ColumnRole::Date | ColumnRole::Amount)
    }

    /// Returns the cells that seem to have this role.
    ///
    /// An account column is only a candidate, until the other source turns out to share its values.
    pub fn suggested(self, table: &Table) -> Option<ValueCells> {
        let position = match self {
            ColumnRole::Amount => return table.signed_amount(),
            ColumnRole::Date => table.date_column(),
            ColumnRole::Reference => suggested_reference(table),
            ColumnRole::Description => {
                best_named(table, DESCRIPTION).or_else(|| first_filled(table, is_prose))
            }
            ColumnRole::Account => {
                first_filled(table, |column| vocabulary::names_own_account(&column.name))
            }
        };
        position.map(ValueCells::Cell)
    }
}

/// Returns the positions of the file's own columns, but for the date and the amount.
pub(super) fn free_columns(table: &Table) -> impl Iterator<Item = usize> {
    let amount = table.signed_amount();
    let date = table.date_column();
    (0..table.columns.len()).filter(move |&position| {
        let is_amount = amount.is_some_and(|cells| cells.contains(position));
        !is_amount && Some(position) != date && !table.is_origin_column(position)
    })
}

/// Returns the free column whose name has the surest of `words`: the earliest in that list.
///
/// A column without any values is taken only if there is no other.
fn best_named(table: &Table, words: Words) -> Option<usize> {
    let rank_of = |position: usize| words.rank_in(&table.columns[position].name);
    free_columns(table)
        .filter(|&position| rank_of(position).is_some())
        .min_by_key(|&position| {
            let is_empty = table.columns[position].evidence.filled == 0;
            (is_empty, rank_of(position))
        })
}

fn first_filled(table: &Table, fits: impl Fn(&Column) -> bool) -> Option<usize> {
    free_columns(table).find(|&position| {
        let column = &table.columns[position];
        column.evidence.filled > 0 && fits(column)
    })
}

fn suggested_reference(table: &Table) -> Option<usize> {
    let position = best_named(table, REFERENCE)?;
    // "Invoice date" has a word for a reference, but is not one.
    let is_date = vocabulary::DATE.in_name(&table.columns[position].name);
    (!is_date).then_some(position)
}

fn is_prose(column: &Column) -> bool {
    column.kind() == Kind::Text
        && words_of(&column.name) != ["currency"]
        && !vocabulary::is_identifier(&column.name)
}

impl MatchColumns {
    pub(crate) fn get(&self, role: ColumnRole) -> Option<&str> {
        match role {
            ColumnRole::Date => self.date.as_deref(),
            ColumnRole::Amount => self.amount.as_deref(),
            ColumnRole::Reference => self.reference.as_deref(),
            ColumnRole::Description => self.description.as_deref(),
            ColumnRole::Account => self.account.as_deref(),
        }
    }

    pub(crate) fn get_mut(&mut self, role: ColumnRole) -> &mut Option<String> {
        match role {
            ColumnRole::Date => &mut self.date,
            ColumnRole::Amount => &mut self.amount,
            ColumnRole::Reference => &mut self.reference,
            ColumnRole::Description => &mut self.description,
            ColumnRole::Account => &mut self.account,
        }
    }

    /// Returns the cells of `table` that have a role: those chosen, or else those suggested.
    pub(super) fn find(&self, role: ColumnRole, table: &Table) -> Result<Option<ValueCells>> {
        let Some(name) = self.get(role) else {
            return Ok(role.suggested(table));
        };
        let Some(position) = table.find(name) else {
            if name == NO_COLUMN {
                return Ok(None);
            }
            return Err(table.unknown_column(name));
        };
        // Either of a debit and a credit column stands for both.
        if role == ColumnRole::Amount
            && let Some(signed) = table.signed_amount()
            && signed.contains(position)
        {
            return Ok(Some(signed));
        }
        Ok(Some(ValueCells::Cell(position)))
    }
}

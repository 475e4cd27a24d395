//! A table's column: its name, what its cells have shown, and what follows from that.

use serde::Serialize;

use super::evidence::{Evidence, Example};
use super::notation::Notation;
use crate::value::vocabulary::NumberMeaning;

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Text, which is compared as written.
    Text,
    /// Amounts, which are compared by value and can be added up.
    Amount,
    /// Dates, which are compared by value.
    Date,
}

/// One column of one table.
#[derive(Debug, Clone, Default)]
pub struct Column {
    pub name: String,
    /// The name comes from the file, and is not made up.
    pub is_named: bool,
    pub evidence: Evidence,
    pub notation: Notation,
}

impl Column {
    /// Returns what most of its cells are, so that a `Pending` among dates does not make them text.
    pub fn kind(&self) -> Kind {
        let seen = &self.evidence;
        // One number with a leading zero makes them all codes.
        let holds_amounts =
            seen.amounts > 0 && seen.amounts * 2 >= seen.filled && seen.leading_zeros == 0;
        if self.holds_dates() {
            Kind::Date
        } else if holds_amounts {
            Kind::Amount
        } else {
            Kind::Text
        }
    }

    fn holds_dates(&self) -> bool {
        let seen = &self.evidence;
        if seen.compact_dates < seen.dates {
            return seen.dates * 2 >= seen.filled;
        }
        // Any eight digits may be a date by chance, so here every number must be one, in one order.
        seen.dates * 2 > seen.filled && seen.dates >= seen.amounts && seen.allows_some_order()
    }

    /// Returns a cell whose value rests on a guess, if the column is read as `kind`.
    pub fn doubtful_cell(&self, kind: Kind) -> Option<&Example> {
        match kind {
            Kind::Amount if self.notation.decimal_is_open => self.evidence.either_mark.as_ref(),
            Kind::Date if self.notation.other_order.is_some() => {
                self.evidence.either_order.as_ref()
            }
            _ => None,
        }
    }
}

/// Returns whether numbers are plainly money or a measure. Others may be codes, among which `3.10`
/// is not `3.1`. The column's name decides, or else some cell that is spelled as no code is.
pub fn are_plainly_quantities(columns: &[&Column]) -> bool {
    let has_name = |meaning: NumberMeaning| {
        columns
            .iter()
            .any(|column| NumberMeaning::of_name(&column.name) == meaning)
    };
    if has_name(NumberMeaning::Quantity) {
        return true;
    }
    let has_plain_cell = |column: &&Column| {
        let seen = &column.evidence;
        // Under a name such as `Invoice`, it takes a minus or a currency: codes end in `.00` too.
        if has_name(NumberMeaning::Code) {
            seen.negative > 0
                || (seen.amounts_with_currency > 0 && seen.plain_quantities == seen.amounts)
        } else {
            seen.plain_quantities > 0
        }
    };
    columns.iter().any(has_plain_cell)
}

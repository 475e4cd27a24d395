//! A table's column: its name, what its cells have shown, and what follows from that.

use serde::Serialize;

use super::evidence::{Evidence, Example};
use super::notation::Notation;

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

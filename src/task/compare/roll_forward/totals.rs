//! The figures of a roll-forward, for one key or for all.

use serde::Serialize;

use crate::error::Result;
use crate::value::{Totals, totals_fields};

/// The figures of a roll-forward. Each has the same currencies.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RollForwardTotals {
    /// The total of the first source.
    #[serde(flatten, serialize_with = "as_opening")]
    pub opening: Totals,
    /// The total of all sources between the first and the last.
    #[serde(flatten, serialize_with = "as_movements")]
    pub movements: Totals,
    /// The opening balance plus the movements.
    #[serde(flatten, serialize_with = "as_expected")]
    pub expected: Totals,
    /// The total of the last source.
    #[serde(flatten, serialize_with = "as_closing")]
    pub closing: Totals,
}

totals_fields!(
    as_opening: "opening",
    as_movements: "movements",
    as_expected: "expected",
    as_closing: "closing"
);

impl RollForwardTotals {
    /// Takes the total of each source.
    pub(crate) fn of(totals: &[Totals]) -> Result<RollForwardTotals> {
        // Starting from this zero gives each figure all the currencies, and as many decimals.
        let difference = difference_of(totals)?;
        let zero = difference.minus(&difference)?;
        let sum_of = |parts: &[Totals]| -> Result<Totals> {
            let mut sum = zero.clone();
            for part in parts {
                sum.add_all(part)?;
            }
            Ok(sum)
        };
        let last = totals.len() - 1;
        Ok(RollForwardTotals {
            opening: sum_of(&totals[..1])?,
            movements: sum_of(&totals[1..last])?,
            expected: sum_of(&totals[..last])?,
            closing: sum_of(&totals[last..])?,
        })
    }
}

/// Returns the opening balance plus the movements less the closing balance.
pub fn difference_of(totals: &[Totals]) -> Result<Totals> {
    let (closing, others) = totals.split_last().expect("a roll-forward has sources");
    let mut difference = Totals::default();
    for total in others {
        difference.add_all(total)?;
    }
    difference.take_all(closing)?;
    Ok(difference)
}

//! Checks that an account's running balance carries over from each file to the next.

use super::record::RowDetails;
use crate::error::Result;
use crate::value::Amount;

/// Follows one account's merged rows in order.
#[derive(Default)]
pub struct RunningBalance {
    last: Option<StatedBalance>,
    /// The sum of the amounts since the last balance.
    since: Amount,
}

#[derive(Clone, Copy)]
struct StatedBalance {
    balance: Amount,
    file: usize,
}

/// A balance that does not follow from the one before it.
pub struct Mismatch {
    pub expected: Amount,
    pub found: Amount,
}

impl RunningBalance {
    /// Takes the next row. Only the first balance after a change of file can be a mismatch.
    pub fn follow(&mut self, row: &RowDetails) -> Result<Option<Mismatch>> {
        self.since = self.since.plus(row.amounts.amount.unwrap_or_default())?;
        let Some(found) = row.amounts.balance else {
            return Ok(None);
        };
        let since = std::mem::take(&mut self.since);
        let before = self.last.replace(StatedBalance {
            balance: found,
            file: row.place.file,
        });
        let before = match before {
            Some(before) if before.file != row.place.file => before.balance,
            _ => return Ok(None),
        };
        let expected = before.plus(since)?;
        // A card's balance rises with what is spent.
        if found == expected || found == before.minus(since)? {
            return Ok(None);
        }
        Ok(Some(Mismatch { expected, found }))
    }
}

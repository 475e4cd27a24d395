//! Compares the opening and closing balances that the sources state. Those lines are no rows.

use super::CompareSummary;
use crate::table::{Concern, ConcernKind, Table, mark_accepted};
use crate::value::Amount;

/// One end of an account's period.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Opening,
    Closing,
}

impl End {
    fn name(self) -> &'static str {
        match self {
            End::Opening => "opening",
            End::Closing => "closing",
        }
    }

    fn balance_in(self, table: &Table) -> Option<Amount> {
        match self {
            End::Opening => table.balances.opening,
            End::Closing => table.balances.closing,
        }
    }
}

impl CompareSummary {
    /// Raises a concern for each balance that differs from the first source's, if the rows agree.
    /// Where the rows differ, other balances are to be expected.
    pub(super) fn compare_balances(&mut self, tables: &[Table]) {
        if self.keys.differing() > 0 || self.keys.are_only_grouped() {
            return;
        }
        // What is tolerated in the rows ends up in the closing balance.
        let ends: &[End] = if self.keys.tolerated > 0 {
            &[End::Opening]
        } else {
            &[End::Opening, End::Closing]
        };
        for (source, table) in self.sources.iter_mut().zip(tables).skip(1) {
            for end in ends {
                source.concerns.extend(mismatch(*end, &tables[0], table));
            }
            mark_accepted(&mut source.concerns, &table.source.reading.accept);
        }
    }
}

fn mismatch(end: End, first: &Table, other: &Table) -> Option<Concern> {
    // A running balance is a column, which is compared or ignored like any other.
    if !first.states_balances() && !other.states_balances() {
        return None;
    }
    let ours = end.balance_in(first)?;
    let theirs = end.balance_in(other)?;
    let has_opposite_signs = first.source.reading.flip_sign != other.source.reading.flip_sign;
    if ours == theirs || (has_opposite_signs && ours == -theirs) {
        return None;
    }
    let message = format!(
        "Its {} balance is {}, but that of {} is {}.",
        end.name(),
        theirs.grouped(),
        first.name,
        ours.grouped()
    );
    Some(Concern::new(
        ConcernKind::BalanceMismatch,
        &other.name,
        message,
    ))
}

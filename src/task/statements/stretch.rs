//! Finds the balances before and after some rows, in whatever order the rows stand.
//!
//! Each row leads from one balance to the next. So the opening balance is the one that no row leads
//! to, and the closing balance the one that no row starts from.

use std::collections::BTreeMap;

use super::record::{RowDetails, RowPlace};
use crate::error::Result;
use crate::value::Amount;

/// Past this many loose ends, the column is no running balance or a huge day is in no order.
const MOST_LOOSE_ENDS: usize = 50_000;

/// At the end of a day, few ends are loose if the balance runs at all.
const MOST_LOOSE_ENDS_OVERNIGHT: usize = 100;

/// The merged rows that one file gives to one piece.
pub struct Stretch {
    /// The position of its piece among the account's.
    pub piece: usize,
    pub first_place: RowPlace,
    pub first_day: i32,
    pub last_day: i32,
    pub sum: Amount,
    pub first_day_sum: Amount,
    pub last_day_sum: Amount,
    /// The balance may rise with money coming in, or fall with it as what is owed on a card does.
    chains: Vec<Chain>,
}

/// A balance that the rows may start from or end at.
#[derive(Clone, Copy)]
pub struct End {
    pub balance: Amount,
    /// The row that shows it, and the balance that stands in that row.
    pub place: RowPlace,
    pub day: i32,
    pub stated: Amount,
}

/// The balances that a stretch may start from and end at, the likeliest first.
#[derive(Default)]
pub struct Ends {
    pub openings: Vec<End>,
    pub closings: Vec<End>,
}

impl Stretch {
    pub fn new(piece: usize, first_place: RowPlace, day: i32) -> Stretch {
        Stretch {
            piece,
            first_place,
            first_day: day,
            last_day: day,
            sum: Amount::ZERO,
            first_day_sum: Amount::ZERO,
            last_day_sum: Amount::ZERO,
            chains: vec![Chain::new(Side::Asset), Chain::new(Side::Debt)],
        }
    }

    #[inline]
    pub fn add(&mut self, day: i32, row: &RowDetails) -> Result<()> {
        let amount = row.amounts.amount.unwrap_or_default();
        if day != self.last_day {
            self.last_day_sum = Amount::ZERO;
        }
        self.last_day = day;
        self.last_day_sum = self.last_day_sum.plus(amount)?;
        if day == self.first_day {
            self.first_day_sum = self.last_day_sum;
        }
        self.sum = self.sum.plus(amount)?;
        for chain in &mut self.chains {
            chain.add(day, row)?;
        }
        self.drop_chains_over(MOST_LOOSE_ENDS);
        Ok(())
    }

    /// Gives up a way of following the balance that has plainly failed.
    pub fn end_day(&mut self) {
        self.drop_chains_over(MOST_LOOSE_ENDS_OVERNIGHT);
    }

    fn drop_chains_over(&mut self, loose_ends: usize) {
        self.chains.retain(|chain| chain.loose.len() <= loose_ends);
    }

    /// Returns the ends by the chain that fits best, or by both if they fit equally well.
    pub fn ends(&self) -> Result<Ends> {
        let fewest = self.chains.iter().map(|chain| chain.loose.len()).min();
        let mut ends = Ends::default();
        for chain in &self.chains {
            if Some(chain.loose.len()) == fewest {
                let found = chain.ends(self.sum)?;
                ends.openings.extend(found.openings);
                ends.closings.extend(found.closings);
            }
        }
        Ok(ends)
    }
}

#[derive(Clone, Copy)]
enum Side {
    Asset,
    Debt,
}

impl Side {
    /// Returns what an amount does to the balance.
    fn change(self, amount: Amount) -> Amount {
        match self {
            Side::Asset => amount,
            Side::Debt => -amount,
        }
    }
}

struct LooseEnd {
    /// How many more rows end at this balance than start from it.
    surplus: i64,
    end: End,
}

struct Chain {
    side: Side,
    loose: BTreeMap<Amount, LooseEnd>,
    /// What the rows since the last balance have changed.
    carried: Amount,
    /// The balances that the rows of the first day start from.
    first_day_starts: Vec<End>,
}

impl Chain {
    fn new(side: Side) -> Chain {
        Chain {
            side,
            loose: BTreeMap::new(),
            carried: Amount::ZERO,
            first_day_starts: Vec::new(),
        }
    }

    #[inline]
    fn add(&mut self, day: i32, row: &RowDetails) -> Result<()> {
        let change = self.side.change(row.amounts.amount.unwrap_or_default());
        self.carried = self.carried.plus(change)?;
        let Some(balance) = row.amounts.balance else {
            return Ok(());
        };
        let after = End {
            balance,
            place: row.place,
            day,
            stated: balance,
        };
        let before = End {
            balance: balance.minus(std::mem::take(&mut self.carried))?,
            ..after
        };
        let starts = &mut self.first_day_starts;
        if starts.len() < MOST_LOOSE_ENDS_OVERNIGHT && starts.iter().all(|end| end.day == day) {
            starts.push(before);
        }
        self.link(before, -1);
        self.link(after, 1);
        Ok(())
    }

    fn link(&mut self, end: End, surplus: i64) {
        let entry = self.loose.entry(end.balance);
        let loose = entry.or_insert(LooseEnd { surplus: 0, end });
        loose.surplus += surplus;
        if loose.surplus == 0 {
            self.loose.remove(&end.balance);
        }
    }

    fn ends(&self, sum: Amount) -> Result<Ends> {
        let mut ends = Ends::default();
        for loose in self.loose.values() {
            if loose.surplus < 0 {
                ends.openings.push(loose.end);
            } else {
                ends.closings.push(loose.end);
            }
        }
        // Rows that come back to where they began leave no loose end.
        if self.loose.is_empty() {
            ends.openings.clone_from(&self.first_day_starts);
            ends.closings.clone_from(&self.first_day_starts);
        }
        ends.openings.sort_by_key(|end| (end.day, end.place.line));
        ends.closings.sort_by_key(|end| (end.day, end.place.line));
        ends.closings.reverse();
        for closing in &mut ends.closings {
            closing.balance = closing.balance.plus(self.carried)?;
        }

        // The file tells its own break. One wrong balance at its edge must not make a second.
        if self.loose.len() > 2
            && let (Some(&first), Some(&last)) = (ends.openings.first(), ends.closings.first())
        {
            let change = self.side.change(sum);
            ends.openings.push(End {
                balance: last.balance.minus(change)?,
                ..first
            });
            ends.closings.push(End {
                balance: first.balance.plus(change)?,
                ..last
            });
        }
        Ok(ends)
    }
}

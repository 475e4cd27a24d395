//! The passes that work on the rows of one reference, or of one amount.

use super::item::{Item, NO_DAY};
use super::pairs::{self, Reach};
use super::results::{Results, Way};
use super::summary::MatchStatus;
use super::{Match, Pass};
use crate::error::Result;
use crate::value::Amount;
use crate::workers::WorkerPool;

pub(super) struct Passes<'a, 'r> {
    /// Those that are still open, in order of day.
    pub items: Vec<Item<'a>>,
    pub options: &'a Match,
    pub results: &'a mut Results<'r>,
    pub pool: &'a WorkerPool,
}

type Rest<'a> = std::vec::IntoIter<Item<'a>>;

fn has_both_sides(items: &[Item]) -> bool {
    items.iter().any(|item| item.side != items[0].side)
}

impl<'a> Passes<'a, '_> {
    pub fn has_both_sides(&self) -> bool {
        has_both_sides(&self.items)
    }

    fn runs(&self, pass: Pass) -> bool {
        !self.options.skip.contains(&pass) && (pass == Pass::Reversal || self.has_both_sides())
    }

    pub fn by_reference(mut self) -> Result<Rest<'a>> {
        if self.runs(Pass::Reference) {
            self.pair_within(Pass::Reference, |item| item.amount, |item| item.side)?;
        }
        if self.runs(Pass::Total) {
            let (items, mut rest) = (std::mem::take(&mut self.items), Vec::new());
            for close in self.close_rows(&items) {
                if has_both_sides(close) && Item::net(close)?.is_zero() {
                    self.results.add_by_net(Way::Pass(Pass::Total), close)?;
                } else {
                    rest.extend_from_slice(close);
                }
            }
            if has_both_sides(&rest) && Item::net(&rest)?.is_zero() {
                self.results
                    .add_by_net(Way::Pass(Pass::Total), &std::mem::take(&mut rest))?;
            }
            self.items = rest;
        }
        Ok(self.items.into_iter())
    }

    pub fn by_amount(mut self, shared: [bool; 2]) -> Result<Rest<'a>> {
        let undated = self
            .items
            .split_off(self.items.partition_point(|item| item.day != NO_DAY));
        for (pass, days) in [(Pass::Date, 0), (Pass::Near, self.options.days.into())] {
            if self.runs(pass) {
                let items = std::mem::take(&mut self.items);
                self.pair(pass, items, Reach::Within { days, shared }, |item| {
                    item.side
                })?;
            }
        }
        self.items.extend(undated);
        Ok(self.items.into_iter())
    }

    pub fn by_reference_alone(mut self) -> Result<Rest<'a>> {
        if self.runs(Pass::Reversal) {
            self.pair_within(
                Pass::Reversal,
                |item| (item.side, item.amount.abs()),
                |item| item.amount.is_negative().into(),
            )?;
        }
        if self.runs(Pass::Break) {
            self.find_breaks()?;
        }
        Ok(self.items.into_iter())
    }

    /// A reference that recurs is taken stretch by stretch, unless all of it together differs less.
    fn find_breaks(&mut self) -> Result<()> {
        let items = std::mem::take(&mut self.items);
        let (close, lone): (Vec<_>, Vec<_>) = self
            .close_rows(&items)
            .partition(|close| has_both_sides(close));
        let apart = close
            .iter()
            .try_fold(Amount::ZERO, |sum, close| sum.plus(Item::net(close)?.abs()))?;
        let has_single =
            (0..2).any(|side| items.iter().filter(|item| item.side == side).count() == 1);
        let is_one = has_single && (close.is_empty() || Item::net(&items)?.abs() < apart);
        if !is_one {
            self.items = lone.concat();
        }
        for rows in if is_one { vec![&items[..]] } else { close } {
            // Equal totals are the business of earlier passes, which must have been turned off.
            if Item::net(rows)?.is_zero() {
                self.items.extend_from_slice(rows);
            } else {
                self.results.add_by_net(Way::Pass(Pass::Break), rows)?;
            }
        }
        Ok(())
    }

    /// Cuts at each gap of more than the days allowed.
    fn close_rows<'i>(
        &self,
        items: &'i [Item<'a>],
    ) -> impl Iterator<Item = &'i [Item<'a>]> + use<'i, 'a> {
        let days = u32::from(self.options.days);
        items.chunk_by(move |a, b| a.day.abs_diff(b.day) <= days)
    }

    /// Pairs the rows that share a `kind`, nearest first.
    fn pair_within<K: Ord>(
        &mut self,
        pass: Pass,
        kind: impl Fn(&Item) -> K,
        half: fn(&Item) -> u8,
    ) -> Result<()> {
        let mut items = std::mem::take(&mut self.items);
        items.sort_by_key(&kind);
        for alike in items.chunk_by(|a, b| kind(a) == kind(b)) {
            match alike {
                [a, b] if half(a) != half(b) => {
                    self.results
                        .add(sure_status(pass), Way::Pass(pass), alike)?
                }
                [only] => self.items.push(*only),
                _ => self.pair(pass, alike.to_vec(), Reach::Nearest, half)?,
            }
        }
        self.items.sort_by_key(|item| item.bytes);
        Ok(())
    }

    /// Adds the rows that find no partner to those that are open.
    fn pair(
        &mut self,
        pass: Pass,
        mut items: Vec<Item<'a>>,
        reach: Reach,
        half: fn(&Item) -> u8,
    ) -> Result<()> {
        pairs::pair(&mut items, reach, half, self.pool, &mut |rows, is_sure| {
            self.results.add(
                if is_sure {
                    sure_status(pass)
                } else {
                    MatchStatus::Suggested
                },
                Way::Pass(pass),
                &rows,
            )
        })?;
        if self.items.is_empty() {
            self.items = items;
        } else {
            self.items.extend(items);
        }
        Ok(())
    }
}

fn sure_status(pass: Pass) -> MatchStatus {
    if pass == Pass::Reversal {
        MatchStatus::Reversed
    } else {
        MatchStatus::Matched
    }
}

//! Clears the carried bank rows that new ledger rows quote, before the passes see either.
//!
//! A posting is dated when it is made, so the passes would give it to this month's equal charge.

use std::collections::HashSet;

use parking_lot::Mutex;

use super::wording::{
    has_name, has_same_words, is_adjustment, is_document, names_month_of, quotes, share_any_name,
    share_name, share_reference,
};
use super::{MOST_ITEMS_TRIED, add_cleared, is_new_in_ledger, is_unposted};
use crate::engine::{RecordList, Sink, Sorter, SpillFile};
use crate::error::Result;
use crate::task::matching::Pass;
use crate::task::matching::amount_set::AmountSet;
use crate::task::matching::groups::{Extent, each_group_in_parts};
use crate::task::matching::item::Item;
use crate::task::matching::results::Results;
use crate::task::matching::side::ItemSide;
use crate::task::matching::stages::Stages;

/// A ledger row is that of a new bank row like it, if they are no more than this many days apart.
const MOST_DAYS_TO_OWN_ROW: i32 = 3;
/// More rows of one amount than this are left to the passes.
const MOST_EQUAL_ROWS: usize = 2_000;

/// Returns the items that are left for the passes.
pub fn clear_quoted<'s>(
    lists: Vec<RecordList<'s>>,
    stages: &Stages,
    results: &Results,
    spill: &'s SpillFile,
) -> Result<Vec<RecordList<'s>>> {
    let pool = stages.pool;
    let amounts = unposted_amounts(&lists, stages)?;
    if amounts.is_empty() {
        return Ok(lists);
    }
    let by_amount = Sorter::with_buffer(pool.shares().match_buffers(), pool);
    let mut left = amounts.divert(lists, &by_amount, spill, pool)?;

    let unpaired = Mutex::new(RecordList::new(spill, pool.page_bytes()));
    let writers = each_group_in_parts(
        &by_amount.finish()?,
        MOST_EQUAL_ROWS,
        pool,
        || results.writer(),
        |writer, items, extent| {
            let mut equals = Equals::new(&items);
            if extent == Extent::Whole {
                for pair in equals.pairs() {
                    add_cleared(writer, Pass::Near, "same amount and text", &pair)?;
                }
            }
            let mut unpaired = unpaired.lock();
            let mut rest = items.iter().zip(&equals.is_cleared);
            rest.try_for_each(|(item, is_cleared)| match is_cleared {
                true => Ok(()),
                false => unpaired.push(&[], item.bytes),
            })
        },
    )?;
    for writer in writers {
        writer.finish()?;
    }
    left.push(unpaired.into_inner());
    Ok(left)
}

/// Returns the amounts of the carried bank rows.
fn unposted_amounts(lists: &[RecordList], stages: &Stages) -> Result<AmountSet> {
    let mut amounts = AmountSet::new("the list of carried items", stages.pool);
    if stages.options.carry.is_none() {
        return Ok(amounts);
    }
    for list in lists {
        list.cursor()?.each(|_, bytes| {
            let item = Item::read(bytes);
            if is_unposted(&item, stages.options) {
                amounts.add(&item)?;
            }
            Ok(())
        })?;
    }
    Ok(amounts)
}

/// The items of one book and amount, in order of day.
struct Equals<'i, 'a> {
    items: &'i [Item<'a>],
    is_cleared: Vec<bool>,
}

impl<'i, 'a> Equals<'i, 'a> {
    fn new(items: &'i [Item<'a>]) -> Equals<'i, 'a> {
        let is_cleared = vec![false; items.len()];
        Equals { items, is_cleared }
    }

    /// Returns each carried bank row that has a posting, with it.
    fn pairs(&mut self) -> Vec<[Item<'a>; 2]> {
        let items = self.items;
        let positions = |is_wanted: &dyn Fn(&Item) -> bool| -> Vec<usize> {
            let all = 0..items.len();
            all.filter(|&at| is_wanted(&items[at])).collect()
        };
        let mut waiting = positions(&|item| item.side == ItemSide::Bank && item.is_carried());
        let mut new_in_bank = positions(&|item| item.side == ItemSide::Bank && !item.is_carried());
        let mut old_in_ledger =
            positions(&|item| item.side == ItemSide::Ledger && item.is_carried());
        let mut postings = positions(&is_new_in_ledger);

        // A row that was carried together with its likely partner has been posted already.
        self.pair_up(&mut old_in_ledger, &mut waiting, share_name);
        let references = new_in_bank.iter().map(|&at| items[at].reference());
        let new_references: HashSet<&[u8]> = references.filter(|text| !text.is_empty()).collect();
        let posts = |posting: &Item, row: &Item| {
            let is_anothers = is_document(posting) || new_references.contains(posting.reference());
            (!is_anothers || share_reference(posting, row))
                && (has_same_words(posting, row) || (has_name(row) && quotes(posting, row)))
        };

        let mut pairs = self.pair_up(&mut postings, &mut waiting, |posting, row| {
            posting.day == row.day && posts(posting, row)
        });
        pairs.extend(self.pair_up(&mut postings, &mut waiting, |posting, row| {
            let is_alike = || {
                posts(posting, row)
                    || share_any_name(posting, row)
                    || (is_adjustment(posting) && is_adjustment(row))
            };
            names_month_of(posting, row) && !is_document(posting) && is_alike()
        }));
        for days in 0..=MOST_DAYS_TO_OWN_ROW {
            postings.retain(|&at| !self.take_own_row(&items[at], days, &mut new_in_bank));
        }
        pairs.extend(self.pair_up(&mut postings, &mut waiting, |posting, row| {
            share_reference(posting, row) && posts(posting, row)
        }));
        pairs.extend(self.pair_up(&mut postings, &mut waiting, posts));
        for &at in pairs.as_flattened() {
            self.is_cleared[at] = true;
        }
        let pairs = pairs.into_iter();
        pairs.map(|pair| pair.map(|at| items[at])).collect()
    }

    /// Gives each ledger row the oldest bank row that fits it, and takes both off their lists.
    fn pair_up(
        &self,
        of_ledger: &mut Vec<usize>,
        of_bank: &mut Vec<usize>,
        fits: impl Fn(&Item, &Item) -> bool,
    ) -> Vec<[usize; 2]> {
        let mut pairs = Vec::new();
        of_ledger.retain(|&posting| {
            let mut tried = of_bank.iter().take(MOST_ITEMS_TRIED);
            let found = tried.position(|&row| fits(&self.items[posting], &self.items[row]));
            pairs.extend(found.map(|position| [of_bank.remove(position), posting]));
            found.is_none()
        });
        pairs
    }

    /// Returns whether a new bank row like the posting is `days` from it, and uses that up.
    fn take_own_row(&self, posting: &Item, days: i32, new_in_bank: &mut Vec<usize>) -> bool {
        let rows = new_in_bank.iter().map(|&at| &self.items[at]).enumerate();
        let near = rows.filter(|(_, row)| row.day.abs_diff(posting.day) == days.unsigned_abs());
        let found = near.take(MOST_ITEMS_TRIED).find(|(_, row)| {
            share_name(posting, row) || quotes(posting, row) || share_reference(posting, row)
        });
        let position = found.map(|(position, _)| position);
        position.map(|at| new_in_bank.remove(at)).is_some()
    }
}

//! Clears what was carried from an earlier match for the ledger to post, once it has been posted.
//!
//! A carried difference is no payment, and so takes no part in the passes: there it would draw the
//! next payment of its reference into a break. A carried bank row does take part, unless a posting
//! quotes it. Both then get what all passes have left open.

mod lumps;
mod quoted;
mod wording;

use std::collections::VecDeque;

pub use quoted::clear_quoted;
pub use wording::Wording;

use super::groups::ItemBuffer;
use super::item::{Item, bank_less_ledger, has_both_sides};
use super::reason::Reason;
use super::results::{MatchedBy, ResultWriter};
use super::side::ItemSide;
use super::trail::Trail;
use super::{Match, MatchStatus, Pass};
use crate::engine::{RecordList, Sink, SpillFile};
use crate::error::{Error, Result};
use crate::value::Amount;
use crate::workers::WorkerPool;
use lumps::Lumps;
use wording::{is_document, quotes};

/// What is needed for an item beyond its bytes: the [`Item`], and its places in the indexes.
const WORKING_BYTES_PER_ITEM: usize = size_of::<Item>() + 192;

/// A posting is held against this many carried items of its amount, so that time stays linear.
const MOST_ITEMS_TRIED: usize = 100;

/// Adds every difference and every open item to the results, matched where they clear each other.
pub fn clear_or_keep(
    differences: &[RecordList],
    open: &RecordList,
    options: &Match,
    wording: Wording,
    results: &mut ResultWriter,
    pool: &WorkerPool,
) -> Result<()> {
    let is_unposted = |item: &Item| is_unposted(item, options);
    let mut carried = ItemBuffer::default();
    for list in differences {
        list.cursor()?.each(|_, bytes| {
            carried.push(Item::read(bytes));
            check_room(&carried, pool)
        })?;
    }
    each_held(open, |item| {
        if is_unposted(&item) {
            carried.push(item);
        }
        check_room(&carried, pool)
    })?;
    let mut items = carried.items();
    let mut candidates = ItemBuffer::default();
    let wanted = Wanted::of(&items);
    let spill = SpillFile::new(pool);
    let mut others = RecordList::new(&spill, pool.page_bytes());
    each_held(open, |item| {
        if is_unposted(&item) {
            return Ok(());
        }
        if !wanted.may_be_cleared_by(&item) {
            return hold(&mut others, item);
        }
        candidates.push(item);
        check_room(&candidates, pool)
    })?;
    items.extend(candidates.items());
    items.sort_by_key(|item| item.bytes);

    let mut clearing = Clearing { results, wording };
    items = clearing.by_reference(items)?;
    items = clearing.by_text(items, is_unposted)?;
    items = clearing.by_amount(items)?;
    let is_waiting = |item: &Item| item.is_difference() || is_unposted(item);
    for item in items.iter().filter(|item| !is_waiting(item)) {
        hold(&mut others, *item)?;
    }
    items.retain(is_waiting);

    let mut lumps = Lumps::new(items, options.tolerance, wording)?;
    let mut unsure = RecordList::new(&spill, pool.page_bytes());
    each_held(&others, |item| {
        match clearing.in_one_sum(item, &mut lumps, true)? {
            true => Ok(()),
            false => hold(&mut unsure, item),
        }
    })?;
    each_held(&unsure, |item| {
        match clearing.in_one_sum(item, &mut lumps, false)? {
            true => Ok(()),
            false => clearing.results.add_open(item),
        }
    })?;
    for item in lumps.into_rest() {
        if item.is_difference() {
            let reason = Reason::new("carried difference, not yet posted");
            results.add_by_difference(MatchedBy::Nothing, &reason, &[item])?;
        } else {
            results.add_open(item)?;
        }
    }
    Ok(())
}

/// Returns whether it is a carried bank row that a posting of any date may clear.
fn is_unposted(item: &Item, options: &Match) -> bool {
    // A job that limits the days between equal amounts means that for carried rows too.
    let clears_rows = options.days.is_none() && !options.skip.contains(&Pass::Near);
    clears_rows && item.is_carried() && item.side == ItemSide::Bank && !item.is_difference()
}

fn hold(list: &mut RecordList, item: Item) -> Result<()> {
    let mut trail = Vec::with_capacity(Trail::BYTES);
    item.trail.write(&mut trail);
    list.push(&trail, item.bytes)
}

fn each_held(open: &RecordList, mut visit: impl FnMut(Item) -> Result<()>) -> Result<()> {
    open.cursor()?.each(|trail, bytes| {
        visit(Item {
            trail: Trail::read(trail),
            ..Item::read(bytes)
        })
    })
}

fn check_room(buffer: &ItemBuffer, pool: &WorkerPool) -> Result<()> {
    // Two such buffers are held at once.
    let most_bytes = pool.shares().match_largest_group() / 2;
    if buffer.bytes() + buffer.count() * WORKING_BYTES_PER_ITEM > most_bytes {
        return Err(Error::OverBudget(
            "the list of carried items to post".into(),
        ));
    }
    Ok(())
}

/// Returns the amount of the ledger row that would clear a difference, or else a row's own.
fn posted_amount(item: &Item) -> Amount {
    if item.is_difference() && item.side == ItemSide::Ledger {
        -item.amount
    } else {
        item.amount
    }
}

/// Returns whether a row may be a posting on the strength of its amount alone.
fn is_new_in_ledger(item: &Item) -> bool {
    item.side == ItemSide::Ledger && !item.is_carried()
}

/// What the rows that clear some carried items would have. Each list is sorted, and by book.
struct Wanted<'a> {
    amounts: Vec<(&'a [u8], Amount)>,
    references: Vec<(&'a [u8], &'a [u8])>,
}

impl<'a> Wanted<'a> {
    fn of(carried: &[Item<'a>]) -> Wanted<'a> {
        let mut amounts = Vec::new();
        let mut references = Vec::new();
        for item in carried {
            amounts.push((item.book(), posted_amount(item)));
            if item.is_difference() && !item.reference().is_empty() {
                references.push((item.book(), item.reference()));
            }
        }
        amounts.sort();
        references.sort();
        Wanted {
            amounts,
            references,
        }
    }

    fn may_be_cleared_by(&self, item: &Item) -> bool {
        let reference = (item.book(), item.reference());
        let amount = (item.book(), item.amount);
        self.references.binary_search(&reference).is_ok()
            || (item.side == ItemSide::Ledger && self.amounts.binary_search(&amount).is_ok())
    }
}

/// Each step takes differences and open rows together, and returns those that it leaves.
struct Clearing<'w, 'r> {
    results: &'w mut ResultWriter<'r>,
    wording: Wording<'w>,
}

impl Clearing<'_, '_> {
    /// Takes a posting with a difference's reference, or a correction in several such rows.
    fn by_reference<'a>(&mut self, mut items: Vec<Item<'a>>) -> Result<Vec<Item<'a>>> {
        let key = |item: &Item<'a>| (item.book(), item.reference());
        items.sort_by_key(|item| (key(item), posted_amount(item)));
        let mut left = Vec::new();
        for shared in items.chunk_by(|a, b| key(a) == key(b)) {
            if shared[0].reference().is_empty() {
                left.extend(shared);
                continue;
            }
            let mut rest = Vec::new();
            for equal in shared.chunk_by(|a, b| posted_amount(a) == posted_amount(b)) {
                let is_posting = |item: &Item| item.side == ItemSide::Ledger;
                for pair in pair_off(equal, is_posting, &mut rest) {
                    self.add(Pass::Reference, "same reference and amount", &pair)?;
                }
            }
            let has_difference = rest.iter().any(Item::is_difference);
            if has_difference && rest.len() > 1 && bank_less_ledger(&rest)?.is_zero() {
                self.add(Pass::Total, "same reference, equal totals", &rest)?;
            } else {
                left.extend(rest);
            }
        }
        Ok(left)
    }

    /// Takes a posting that has a carried item's amount and quotes it, the oldest item first.
    fn by_text<'a>(
        &mut self,
        mut items: Vec<Item<'a>>,
        is_unposted: impl Fn(&Item) -> bool,
    ) -> Result<Vec<Item<'a>>> {
        let key = |item: &Item<'a>| (item.book(), posted_amount(item));
        items.sort_by_key(|item| (key(item), item.bytes));
        let is_waiting = |item: &Item| item.is_difference() || is_unposted(item);
        let mut left = Vec::new();
        for equal in items.chunk_by(|a, b| key(a) == key(b)) {
            let mut waiting: VecDeque<Item> = equal.iter().copied().filter(is_waiting).collect();
            for item in equal.iter().filter(|item| !is_waiting(item)) {
                let mut tried = waiting.iter().take(MOST_ITEMS_TRIED);
                let position =
                    tried.position(|old| item.side == ItemSide::Ledger && quotes(item, old));
                match position.and_then(|position| waiting.remove(position)) {
                    Some(old) => self.add(Pass::Near, "same amount and text", &[old, *item])?,
                    None => left.push(*item),
                }
            }
            left.extend(waiting);
        }
        Ok(left)
    }

    /// Takes a posting of a difference's amount. It is only suggested if it may be something else.
    fn by_amount<'a>(&mut self, mut items: Vec<Item<'a>>) -> Result<Vec<Item<'a>>> {
        let key = |item: &Item<'a>| (item.book(), posted_amount(item));
        items.sort_by_key(|item| (key(item), is_document(item)));
        let mut left = Vec::new();
        for equal in items.chunk_by(|a, b| key(a) == key(b)) {
            let (mut differences, rows): (Vec<Item>, Vec<Item>) =
                equal.iter().partition(|item| item.is_difference());
            let wording = self.wording;
            let explained_by = |row: &Item, differences: &[Item]| {
                let mut tried = differences.iter().take(MOST_ITEMS_TRIED);
                tried.position(|old| is_plain_posting(row) && wording.explains(row, old))
            };
            let (likely, others): (Vec<Item>, Vec<Item>) = rows
                .into_iter()
                .partition(|row| explained_by(row, &differences).is_some());
            let has_rivals = likely.len() > differences.len();
            let mut rest = Vec::new();
            for row in likely {
                match explained_by(&row, &differences).filter(|_| !has_rivals) {
                    Some(at) => {
                        self.add(Pass::Near, "same amount", &[differences.remove(at), row])?
                    }
                    None => rest.push(row),
                }
            }
            for pair in pair_off(
                &[differences, rest, others].concat(),
                is_new_in_ledger,
                &mut left,
            ) {
                self.suggest(
                    Pass::Near,
                    "perhaps posts a carried difference, same amount",
                    &pair,
                )?;
            }
        }
        Ok(left)
    }

    /// Takes a posting of several carried items, and returns whether the row is one.
    fn in_one_sum(&mut self, row: Item, lumps: &mut Lumps, must_be_sure: bool) -> Result<bool> {
        if !is_plain_posting(&row) {
            return Ok(false);
        }
        let Some(summed) = lumps.take(&row, must_be_sure) else {
            return Ok(false);
        };
        let items = [&summed[..], &[row]].concat();
        if must_be_sure {
            self.add(Pass::Sum, "with others in one sum", &items)?;
        } else {
            self.suggest(Pass::Sum, "perhaps posts carried items in one sum", &items)?;
        }
        Ok(true)
    }

    fn add(&mut self, pass: Pass, evidence: &str, items: &[Item]) -> Result<()> {
        add_cleared(self.results, pass, evidence, items)
    }

    fn suggest(&mut self, pass: Pass, why: &str, items: &[Item]) -> Result<()> {
        let by = MatchedBy::Pass(pass);
        self.results
            .add(MatchStatus::Suggested, by, &Reason::new(why), items)
    }
}

fn add_cleared(
    results: &mut ResultWriter,
    pass: Pass,
    evidence: &str,
    items: &[Item],
) -> Result<()> {
    let status = if has_both_sides(items) {
        MatchStatus::Matched
    } else {
        MatchStatus::Reversed
    };
    let what = if items.iter().any(Item::is_difference) {
        "clears a carried difference"
    } else {
        "posts a carried row"
    };
    let reason = Reason::new(what).and(evidence);
    results.add(status, MatchedBy::Pass(pass), &reason, items)
}

fn is_plain_posting(item: &Item) -> bool {
    is_new_in_ledger(item) && !is_document(item)
}

/// Pairs differences with postings in order, and adds all other items to `left`.
fn pair_off<'a>(
    items: &[Item<'a>],
    is_posting: impl Fn(&Item) -> bool,
    left: &mut Vec<Item<'a>>,
) -> Vec<[Item<'a>; 2]> {
    let mut differences = items.iter().copied().filter(Item::is_difference);
    let mut pairs = Vec::new();
    for item in items.iter().filter(|item| !item.is_difference()) {
        if is_posting(item)
            && let Some(difference) = differences.next()
        {
            pairs.push([difference, *item]);
        } else {
            left.push(*item);
        }
    }
    left.extend(differences);
    pairs
}

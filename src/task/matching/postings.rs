//! Clears what was carried from an earlier match for the ledger to post, once it has been posted.
//!
//! A carried difference is no payment, and so takes no part in the passes: there it would draw the
//! next payment of its reference into a break. A carried bank row does take part, but its posting
//! may be dated far from it. Both get only what all passes have left open.

use std::collections::{BTreeMap, VecDeque};

use super::groups::ItemBuffer;
use super::item::{Item, bank_less_ledger, has_both_sides};
use super::reason::Reason;
use super::references::ReferenceKey;
use super::results::{MatchedBy, ResultWriter};
use super::side::ItemSide;
use super::trail::Trail;
use super::{Match, MatchStatus, Pass};
use crate::engine::RecordList;
use crate::error::{Error, Result};
use crate::value::Amount;
use crate::workers::WorkerPool;

/// What is needed for an item beyond its bytes: the [`Item`], and its places in the indexes.
const WORKING_BYTES_PER_ITEM: usize = size_of::<Item>() + 192;

/// A posting is held against this many carried items of its amount, so that time stays linear.
const MOST_ITEMS_TRIED: usize = 100;

/// Adds every difference and every open item to the results, matched where they clear each other.
pub fn clear_or_keep(
    differences: &[RecordList],
    open: &RecordList,
    options: &Match,
    results: &mut ResultWriter,
    pool: &WorkerPool,
) -> Result<()> {
    let tolerance = options.tolerance;
    // A job that limits the days between equal amounts means that for carried rows too.
    let clears_rows = options.days.is_none() && !options.skip.contains(&Pass::Near);
    let is_unposted = |item: &Item| clears_rows && item.is_carried() && item.side == ItemSide::Bank;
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
    let wanted = Wanted::of(&items, tolerance)?;
    each_held(open, |item| {
        if is_unposted(&item) {
            return Ok(());
        }
        if !wanted.may_be_cleared_by(&item) {
            return results.add_open(item);
        }
        candidates.push(item);
        check_room(&candidates, pool)
    })?;
    items.extend(candidates.items());
    items.sort_by_key(|item| item.bytes);

    let mut clearing = Clearing { results };
    items = clearing.by_reference(items)?;
    items = clearing.by_text(items, is_unposted)?;
    items = clearing.by_amount(items)?;
    items = clearing.in_one_sum(items, tolerance)?;
    for item in items {
        if item.is_difference() {
            let reason = Reason::new("carried difference, not yet posted");
            results.add_by_difference(MatchedBy::Nothing, &reason, &[item])?;
        } else {
            results.add_open(item)?;
        }
    }
    Ok(())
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
    fn of(carried: &[Item<'a>], tolerance: Amount) -> Result<Wanted<'a>> {
        let mut amounts = Vec::new();
        let mut references = Vec::new();
        let mut sums = BTreeMap::<&[u8], [Amount; 2]>::new();
        for item in carried {
            let amount = posted_amount(item);
            amounts.push((item.book(), amount));
            if !item.is_difference() {
                continue;
            }
            if !item.reference().is_empty() {
                references.push((item.book(), item.reference()));
            }
            let [of_all, of_tolerated] = sums.entry(item.book()).or_default();
            *of_all = of_all.plus(amount)?;
            if amount.abs() <= tolerance {
                *of_tolerated = of_tolerated.plus(amount)?;
            }
        }
        for (book, sums) in sums {
            amounts.extend(sums.map(|sum| (book, sum)));
        }
        amounts.sort();
        references.sort();
        Ok(Wanted {
            amounts,
            references,
        })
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
            let differences = equal.iter().filter(|item| item.is_difference()).count();
            let plain = equal.iter().filter(|item| !is_document(item));
            let postings = plain.filter(|item| is_new_in_ledger(item)).count();
            for pair @ [_, posting] in pair_off(equal, is_new_in_ledger, &mut left) {
                if postings <= differences && !is_document(&posting) {
                    self.add(Pass::Near, "same amount", &pair)?;
                } else {
                    let reason = Reason::new("perhaps posts a carried difference, same amount");
                    let by = MatchedBy::Pass(Pass::Near);
                    self.results
                        .add(MatchStatus::Suggested, by, &reason, &pair)?;
                }
            }
        }
        Ok(left)
    }

    /// Takes one posting that writes off all of a book's differences, or all tolerated ones.
    fn in_one_sum<'a>(
        &mut self,
        mut items: Vec<Item<'a>>,
        tolerance: Amount,
    ) -> Result<Vec<Item<'a>>> {
        items.sort_by_key(Item::book);
        let mut left = Vec::new();
        for book in items.chunk_by(|a, b| a.book() == b.book()) {
            let mut rest = book.to_vec();
            for limit in [None, Some(tolerance)] {
                let is_in_sum = |item: &Item| {
                    item.is_difference() && limit.is_none_or(|limit| item.amount.abs() <= limit)
                };
                let mut summed: Vec<Item> = rest.iter().copied().filter(is_in_sum).collect();
                let sum = bank_less_ledger(&summed)?;
                let posting = rest.iter().position(|item| {
                    is_new_in_ledger(item) && !is_document(item) && item.amount == sum
                });
                if let Some(posting) = posting.filter(|_| summed.len() > 1) {
                    summed.push(rest.remove(posting));
                    rest.retain(|item| !is_in_sum(item));
                    self.add(Pass::Sum, "with others in one sum", &summed)?;
                }
            }
            left.extend(rest);
        }
        Ok(left)
    }

    fn add(&mut self, pass: Pass, evidence: &str, items: &[Item]) -> Result<()> {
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
        self.results
            .add(status, MatchedBy::Pass(pass), &reason, items)
    }
}

/// Returns whether a posting has a carried item's description in some text, as the entries to post
/// do, or names the invoice or cheque that a difference names.
fn quotes(posting: &Item, carried: &Item) -> bool {
    let folded = |text: &[u8]| String::from_utf8_lossy(text).to_lowercase();
    let description = folded(carried.description());
    let has_description = |text: &[u8]| folded(text).contains(&description);
    if !description.is_empty() && posting.texts().any(has_description) {
        return true;
    }
    let is_named = |key: ReferenceKey| carried.reference_keys().any(|own| own.hash == key.hash);
    let mut documents = posting.reference_keys().filter(|key| key.is_of_document());
    carried.is_difference() && documents.any(is_named)
}

/// Returns whether a row names an invoice or a cheque, and so is likely a payment of its own.
fn is_document(item: &Item) -> bool {
    !item.is_difference() && item.reference_keys().any(ReferenceKey::is_of_document)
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

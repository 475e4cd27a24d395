//! The groups of a board that fit a query, in its order.

use std::ops::Range;
use std::sync::Arc;

use super::board::{Board, BoardGroup};
use super::query::{ItemField, Query, Sieve};
use super::rows::ItemRow;
use crate::engine::encoding::{self, Reader};
use crate::engine::{Sink, Sorter};
use crate::error::Result;
use crate::task::matching::hashes::long_hash;
use crate::task::matching::item::Item;
use crate::task::matching::tally::age_range_of;
use crate::task::matching::{Decisions, Matching};
use crate::value::Amount;
use crate::workers::WorkerPool;

/// One line of a list.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Entry {
    /// The ID of its group on the list's board.
    pub group: u64,
    /// A hash of its first row and that row's line, which is the same after another run.
    pub identity: u64,
}

#[derive(Clone)]
pub struct ResultList {
    pub board: Arc<Board>,
    entries: Arc<Vec<Entry>>,
}

impl ResultList {
    /// Returns a list with nothing in it, to show until the first query is answered.
    pub fn empty(board: Arc<Board>) -> ResultList {
        ResultList {
            board,
            entries: Arc::default(),
        }
    }

    /// Finds the matches or open items in which some row fits the query.
    ///
    /// `notes` is needed only for an order by remarks.
    pub fn find(
        board: Arc<Board>,
        query: &Query,
        notes: &Decisions,
        pool: &WorkerPool,
    ) -> Result<ResultList> {
        let sorter = Sorter::with_buffer(pool.shares().match_buffers(), pool);
        let last_day = board.last_day();
        let workers = board.visit(
            query.status,
            pool,
            || (Sieve::new(&query.filter), sorter.writer(), Vec::new()),
            |(sieve, writer, key), group| {
                let mut fits = false;
                group.each_item(|item| {
                    fits = fits
                        || query.side.is_none_or(|side| side == item.side)
                            && (query.age_band)
                                .is_none_or(|band| band == age_range_of(&item, last_day))
                            && sieve.passes(&item);
                    Ok(())
                })?;
                if !fits {
                    return Ok(());
                }
                group.each_item_in(0..1, |item| {
                    key.clear();
                    write_key(query.order.by, &item, group, &board.matching, notes, key);
                    key.extend(encoding::day_bytes(item.day));
                    key.extend(group.id().to_be_bytes());
                    let entry = [group.id(), long_hash(item.bytes)].map(u64::to_be_bytes);
                    writer.push(key, entry.as_flattened())
                })
            },
        )?;
        for (_, mut writer, _) in workers {
            writer.flush()?;
        }

        let sorted = sorter.finish()?;
        let mut entries = Vec::new();
        for range in sorted.ranges()? {
            sorted.each_in(&range, |_, value| {
                let mut reader = Reader(value);
                entries.push(Entry {
                    group: u64::from_be_bytes(reader.array()),
                    identity: u64::from_be_bytes(reader.array()),
                });
                Ok(())
            })?;
        }
        if query.order.is_descending {
            entries.reverse();
        }
        Ok(ResultList {
            board,
            entries: Arc::new(entries),
        })
    }

    /// Drops what a decision has taken away. What it has added comes with the next search.
    pub fn follow(&mut self, board: &Arc<Board>) {
        if Arc::ptr_eq(&board.matching, &self.board.matching) {
            Arc::make_mut(&mut self.entries).retain(|entry| board.has(entry.group));
            self.board = board.clone();
        }
    }

    /// Returns the list with some of its groups moved to the top, in the order given.
    pub fn with_first(&self, groups: &[u64]) -> ResultList {
        if groups.is_empty() {
            return self.clone();
        }
        let mut places: Vec<(u64, usize)> = groups.iter().copied().zip(0..).collect();
        places.sort_unstable();
        let mut first = vec![None; groups.len()];
        let mut rest = Vec::with_capacity(self.entries.len());
        for entry in self.entries.iter() {
            match places.binary_search_by_key(&entry.group, |(group, _)| *group) {
                Ok(found) => first[places[found].1] = Some(*entry),
                Err(_) => rest.push(*entry),
            }
        }
        ResultList {
            board: self.board.clone(),
            entries: Arc::new(first.into_iter().flatten().chain(rest).collect()),
        }
    }

    pub fn count(&self) -> u64 {
        self.entries.len() as u64
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Returns the entries at those of these positions that the list has.
    pub fn entries_at(&self, positions: Range<u64>) -> &[Entry] {
        let end = positions.end.min(self.count());
        &self.entries[positions.start.min(end) as usize..end as usize]
    }

    /// Returns the IDs of the groups at these positions.
    pub fn groups_at(&self, positions: Range<u64>) -> Vec<u64> {
        let entries = self.entries_at(positions).iter();
        entries.map(|entry| entry.group).collect()
    }
}

/// Writes bytes that sort as a field does: numbers by their value, then text, then blanks.
fn write_key(
    field: ItemField,
    item: &Item,
    group: BoardGroup,
    matching: &Matching,
    notes: &Decisions,
    key: &mut Vec<u8>,
) {
    const NUMBER: u8 = 0;
    const TEXT: u8 = 1;
    const BLANK: u8 = 2;
    match field {
        // The day follows every key.
        ItemField::Date => return,
        ItemField::Amount => return write_number(item.amount, key),
        _ => {}
    }
    let row = ItemRow::new(item, group, matching);
    let mut text = matching.text_of(&row, field);
    if field == ItemField::Remarks {
        let note = matching.note_of(&row, notes);
        text += &note.category;
        text += &note.note;
    }
    if text.is_empty() {
        key.push(BLANK);
    } else if let Some(number) = super::Filter::typed_amount(&text) {
        key.push(NUMBER);
        write_number(number, key);
    } else {
        key.push(TEXT);
        key.extend(text.to_lowercase().as_bytes());
        key.push(0);
    }
}

fn write_number(amount: Amount, key: &mut Vec<u8>) {
    const FRACTION_DIGITS: u32 = 18;
    let one = 10_i128.saturating_pow(amount.scale().into());
    let whole = amount.units().div_euclid(one);
    let mut fraction = amount.units().rem_euclid(one);
    match FRACTION_DIGITS.checked_sub(amount.scale().into()) {
        Some(missing) => fraction *= 10_i128.pow(missing),
        None => fraction /= one / 10_i128.pow(FRACTION_DIGITS),
    }
    // With its sign bit turned, a negative number sorts before the others.
    key.extend((whole ^ i128::MIN).to_be_bytes());
    key.extend((fraction as u64).to_be_bytes());
}

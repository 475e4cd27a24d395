//! A match's verdict on the items of one reference, or of one amount.

use parking_lot::Mutex;

use super::Match;
use super::item::{Item, has_both_sides};
use super::passes::Passes;
use super::results::ResultWriter;
use super::side::{ItemSide, PerSide};
use super::tally::Tally;
use super::writers::{GroupedItemWriter, SortedItemWriter};
use crate::engine::{Judge, KeyRows, Output, encoding};
use crate::error::{Error, Result};
use crate::workers::WorkerPool;

/// What the passes need for an item beyond its bytes: the [`Item`], and some positions and flags.
const WORKING_BYTES_PER_ITEM: usize = size_of::<Item>() + 24;

/// A stage, with the writers that take the items which it leaves open.
pub enum Stage<'a> {
    Reference {
        by_amount: GroupedItemWriter<'a>,
    },
    Amount {
        /// What the first stage has found: see [`StageCounts::references_are_shared`].
        references_are_shared: PerSide<bool>,
        by_reference_again: GroupedItemWriter<'a>,
        by_day: SortedItemWriter<'a>,
    },
    ReferenceAgain {
        by_day: SortedItemWriter<'a>,
    },
}

/// What the judges of a stage have counted.
#[derive(Default)]
pub struct StageCounts {
    pub tally: Tally,
    /// For each side, whether the other has used any of its own references. Where neither has, the
    /// two number their rows independently, and unequal references say nothing against a pair.
    pub references_are_shared: PerSide<bool>,
}

impl StageCounts {
    pub fn add(&mut self, other: &StageCounts) -> Result<()> {
        for side in ItemSide::BOTH {
            self.references_are_shared[side] |= other.references_are_shared[side];
        }
        self.tally.add(&other.tally)
    }
}

/// One worker's judge for one stage.
///
/// It writes to a [`ResultWriter`] and not to the engine's output, because the matches of all
/// stages are sorted and numbered together.
pub struct MatchJudge<'a> {
    pub stage: Stage<'a>,
    pub options: &'a Match,
    pub results: ResultWriter<'a>,
    pub references_are_shared: PerSide<bool>,
    /// Held by the one worker that has a group of more than the usual size in memory.
    pub large_group_turn: &'a Mutex<()>,
    pub pool: &'a WorkerPool,
}

impl Judge for MatchJudge<'_> {
    fn judge(&mut self, _key: &[u8], rows: &mut KeyRows, _: &mut Output) -> Result<()> {
        if let Some(rows) = rows.as_slice() {
            return self.verdict(rows.iter().map(|row| Item::read(row.bytes)).collect());
        }
        // The passes need all items at once, so a group that the engine has put on disk is loaded.
        let shares = self.pool.shares();
        let needed_bytes = most_bytes_to_load(rows);
        let _turn = if needed_bytes > shares.match_usual_group() {
            Some(self.large_group_turn.lock())
        } else {
            None
        };
        let records = load(rows, shares.match_largest_group())?;
        let items = encoding::records(&records).map(|(_, bytes)| Item::read(bytes));
        self.verdict(items.collect())
    }
}

impl MatchJudge<'_> {
    /// Runs the stage's passes on one group, and hands on the items that they leave open.
    fn verdict(&mut self, mut items: Vec<Item>) -> Result<()> {
        // The engine gives rows in no fixed order. This one makes the result the same on every run.
        items.sort_unstable_by_key(|item| item.bytes);
        let mut passes = Passes {
            options: self.options,
            results: &mut self.results,
            pool: self.pool,
        };
        match &mut self.stage {
            Stage::Reference { by_amount } => {
                note_shared_references(&items, &mut self.references_are_shared);
                for item in passes.by_reference(items)? {
                    by_amount.push(item)?;
                }
            }
            Stage::Amount {
                references_are_shared,
                by_reference_again,
                by_day,
            } => {
                for item in passes.by_amount(items, *references_are_shared)? {
                    if item.reference().is_empty() {
                        by_day.push(item)?;
                    } else {
                        by_reference_again.push(item)?;
                    }
                }
            }
            Stage::ReferenceAgain { by_day } => {
                for item in passes.by_reference_again(items)? {
                    by_day.push(item)?;
                }
            }
        }
        Ok(())
    }

    /// Hands over what its writers hold, and returns what it has counted.
    pub fn finish(self) -> Result<StageCounts> {
        match self.stage {
            Stage::Reference { by_amount } => by_amount.finish()?,
            Stage::Amount {
                by_reference_again,
                by_day,
                ..
            } => {
                by_reference_again.finish()?;
                by_day.finish()?;
            }
            Stage::ReferenceAgain { by_day } => by_day.finish()?,
        }
        Ok(StageCounts {
            tally: self.results.finish()?,
            references_are_shared: self.references_are_shared,
        })
    }
}

/// Notes the sides whose own reference the other side has too. `items` have one reference.
fn note_shared_references(items: &[Item], references_are_shared: &mut PerSide<bool>) {
    if !has_both_sides(items) {
        return;
    }
    for item in items {
        if !item.has_borrowed_reference() {
            references_are_shared[item.side] = true;
        }
    }
}

/// Returns an upper bound on the memory that the passes need for these rows.
fn most_bytes_to_load(rows: &KeyRows) -> usize {
    let mut bytes = 0;
    for source in 0..rows.sources() {
        bytes += rows.bytes(source) + rows.count(source) * WORKING_BYTES_PER_ITEM as u64;
    }
    bytes as usize
}

/// Copies the rows into one buffer of records, unless the passes would need over `most_bytes`.
fn load(rows: &KeyRows, most_bytes: usize) -> Result<Vec<u8>> {
    // Memory that is never touched costs nothing, and this way the buffer never moves.
    let mut records = Vec::with_capacity(most_bytes_to_load(rows).min(most_bytes));
    let mut needed_bytes = 0;
    for source in 0..rows.sources() {
        rows.each(source, |row| {
            needed_bytes += row.bytes.len() + WORKING_BYTES_PER_ITEM;
            if needed_bytes > most_bytes {
                let what = "the set of rows with one amount or one reference";
                return Err(Error::OverBudget(what.into()));
            }
            encoding::put_record(&mut records, &[], row.bytes);
            Ok(())
        })?;
    }
    Ok(records)
}

//! Takes the items from one stage to the next, until each is in a match or open.

use std::ops::Range;

use parking_lot::Mutex;

use super::decisions::Decisions;
use super::intake::{Intakes, SourceFigures};
use super::item::Item;
use super::judge::{MatchJudge, Stage, StageCounts};
use super::reading_plan::ReadingPlan;
use super::results::{MatchedBy, Results};
use super::side::{ItemSide, PerSide};
use super::tally::Tally;
use super::writers::{GroupedBy, GroupedItemWriter, SortedItemWriter};
use super::{Match, MatchSummary, Matching, carry, subsets};
use crate::engine::{Grouping, Sorter, SpillFile};
use crate::error::Result;
use crate::table::Table;
use crate::workers::WorkerPool;

/// With its parsed values and its key, an item is about this many times as long as its row.
const ITEM_BYTES_PER_ROW_BYTE: u64 = 3;

// Each step's part of the progress bar.
const READING_PROGRESS: Range<f32> = 0.0..0.4;
const REFERENCE_PROGRESS: Range<f32> = 0.4..0.6;
const AMOUNT_PROGRESS: Range<f32> = 0.6..0.8;
const REFERENCE_AGAIN_PROGRESS: Range<f32> = 0.8..0.85;
const NUMBERING_PROGRESS: Range<f32> = 0.85..1.0;

/// One run through all stages.
pub struct Stages<'a> {
    pub tables: &'a [Table],
    pub plan: &'a ReadingPlan,
    pub options: &'a Match,
    pub decisions: &'a Decisions,
    pub pool: &'a WorkerPool,
}

/// What is known once every row has been read and handed to its first stage.
struct ReadSources<'a> {
    figures: SourceFigures,
    /// So far, it holds what was decided by hand.
    results: Results<'a>,
    tally: Tally,
    /// With the notes of the carried items.
    decisions: Decisions,
    broken_decisions: u64,
}

impl<'a> Stages<'a> {
    pub fn run(&self) -> Result<Matching> {
        let source_bytes: u64 = self.tables.iter().map(Table::text_bytes).sum();
        let by_reference = self.new_grouping(source_bytes * ITEM_BYTES_PER_ROW_BYTE);
        let by_amount = self.new_grouping(source_bytes * ITEM_BYTES_PER_ROW_BYTE);

        let control = &self.pool.control;
        control.begin("Reading", source_bytes, READING_PROGRESS);
        let mut read = self.read(&by_reference, &by_amount)?;
        let matched = self.match_items(by_reference, by_amount, &read.results)?;
        read.tally.add(&matched)?;

        let store = read.results.into_numbered_store(NUMBERING_PROGRESS)?;
        let extra_cells = read.figures.extra_cells;
        Ok(Matching {
            summary: MatchSummary::new(read.figures, &read.tally, read.broken_decisions)?,
            decisions: read.decisions,
            plan: self.plan.clone(),
            store: store.into(),
            extra_cells,
        })
    }

    fn new_grouping(&self, expected_bytes: u64) -> Grouping<'a> {
        let buffer_bytes = self.pool.shares().match_buffers();
        Grouping::new(self.tables.len(), expected_bytes, buffer_bytes, self.pool)
    }

    /// Reads both sources and the carried items, and follows the decisions.
    fn read(&self, by_reference: &Grouping, by_amount: &Grouping) -> Result<ReadSources<'a>> {
        let spill = SpillFile::new(self.pool);
        let mut intakes = Intakes::read(self, by_reference, &spill)?;

        let mut decisions = self.decisions.clone();
        if let Some(report) = &self.options.carry {
            carry::each_open_item(report, self, |carried| {
                let intake = intakes.of_side(carried.values.side);
                if let Some(note) = carried.note {
                    let name = carried.values.to_item(carried.row, &mut Vec::new()).name();
                    decisions.carry_note(name, note);
                }
                intake.take(carried.values, carried.row)
            })?;
        }

        let figures = intakes.figures();
        let results = Results::new(self.options, figures.last_day, self.pool);
        let decided = intakes.take_decided();
        let decided = decided.iter().map(|bytes| Item::read(bytes));
        let followed = self.decisions.follow(decided);
        let mut by_hand = results.writer();
        for items in &followed.matches {
            by_hand.add_by_difference(MatchedBy::Hand, items)?;
        }
        for item in &followed.apart {
            by_hand.add_open(*item)?;
        }
        for item in &followed.undecided {
            intakes.of_side(item.side).pass_on(*item)?;
        }
        let tally = by_hand.finish()?;

        intakes.finish(self, by_amount)?;
        Ok(ReadSources {
            figures,
            results,
            tally,
            decisions,
            broken_decisions: followed.broken_matches,
        })
    }

    /// Runs the passes, from the surest to the least sure.
    ///
    /// A reference is looked at twice, because rows that share it but differ in amount should
    /// first have the chance of a partner with their own amount.
    fn match_items(
        &self,
        by_reference: Grouping,
        by_amount: Grouping,
        results: &Results,
    ) -> Result<Tally> {
        let mut counts = self.judge(by_reference, REFERENCE_PROGRESS, results, || {
            Ok(Stage::Reference {
                by_amount: GroupedItemWriter::new(GroupedBy::Amount, &by_amount)?,
            })
        })?;

        let by_reference_again = self.new_grouping(by_amount.bytes());
        let by_day = Sorter::with_buffer(self.pool.shares().match_buffers(), self.pool);
        let references_are_shared = counts.references_are_shared;
        counts.add(&self.judge(by_amount, AMOUNT_PROGRESS, results, || {
            let writer = GroupedItemWriter::new(GroupedBy::Reference, &by_reference_again)?;
            Ok(Stage::Amount {
                references_are_shared,
                by_reference_again: writer,
                by_day: SortedItemWriter::new(&by_day),
            })
        })?)?;

        let progress = REFERENCE_AGAIN_PROGRESS;
        counts.add(&self.judge(by_reference_again, progress, results, || {
            Ok(Stage::ReferenceAgain {
                by_day: SortedItemWriter::new(&by_day),
            })
        })?)?;

        let mut last = results.writer();
        subsets::suggest_or_leave_open(&by_day.finish()?, self.options, &mut last)?;
        counts.tally.add(&last.finish()?)?;
        Ok(counts.tally)
    }

    /// Runs one stage on all workers, each of which gets its own writers from `new_stage`.
    fn judge<'s>(
        &self,
        grouping: Grouping,
        progress: Range<f32>,
        results: &Results,
        new_stage: impl Fn() -> Result<Stage<'s>> + Sync,
    ) -> Result<StageCounts> {
        let pool = self.pool;
        pool.control.begin("Matching", grouping.bytes(), progress);
        let large_group_turn = Mutex::new(());
        let judged = grouping.try_judge(|| {
            Ok(MatchJudge {
                stage: new_stage()?,
                options: self.options,
                results: results.writer(),
                references_are_shared: PerSide::default(),
                large_group_turn: &large_group_turn,
                pool,
            })
        })?;
        let mut counts = StageCounts::default();
        for of_worker in pool.map(judged.judges.into_iter(), MatchJudge::finish)? {
            counts.add(&of_worker)?;
        }
        Ok(counts)
    }

    pub fn table(&self, side: ItemSide) -> &'a Table {
        &self.tables[side.source()]
    }
}

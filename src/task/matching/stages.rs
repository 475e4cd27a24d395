//! Takes the items from one stage to the next, until each is in a match or open.

use std::ops::Range;

use super::decisions::{Decisions, UnmadeMatch};
use super::evidence::{self, Background, Evidence, Examples, Taught};
use super::groups::{ItemWriter, each_group};
use super::intake::{Intakes, SourceFigures};
use super::item::Item;
use super::itemised::match_itemised;
use super::names::Rarity;
use super::postings::{Wording, clear_or_keep, clear_quoted};
use super::reading_plan::ReadingPlan;
use super::reason::{BY_HAND, Reason};
use super::references::{Links, ReferencePasses};
use super::results::{MatchedBy, ResultWriter, Results};
use super::rules::{Categories, RuleRun};
use super::same_amount::AmountStage;
use super::side::{ItemSide, PerSide};
use super::{Match, MatchSummary, Matching, carry, leftovers, lost};
use crate::engine::{RecordList, Sorted, Sorter, SpillFile};
use crate::error::Result;
use crate::table::Table;
use crate::workers::WorkerPool;

// Each step's part of the progress bar.
const READING_PROGRESS: Range<f32> = 0.0..0.27;
const RULE_PROGRESS: Range<f32> = 0.27..0.3;
const LINKING_PROGRESS: Range<f32> = 0.3..0.4;
const REFERENCE_PROGRESS: Range<f32> = 0.4..0.5;
const AMOUNT_PROGRESS: Range<f32> = 0.5..0.72;
const REFERENCE_AGAIN_PROGRESS: Range<f32> = 0.72..0.75;
const LEFTOVER_PROGRESS: Range<f32> = 0.75..0.88;
const NUMBERING_PROGRESS: Range<f32> = 0.88..1.0;

/// An item has its row, its texts once more, and the keys of its references.
const ITEM_BYTES_PER_SOURCE_BYTE: u64 = 3;

/// One run through all stages.
pub struct Stages<'a> {
    pub tables: &'a [Table],
    pub plan: &'a ReadingPlan,
    pub options: &'a Match,
    pub categories: &'a Categories,
    pub decisions: &'a Decisions,
    pub pool: &'a WorkerPool,
}

/// What is known once every row has been read.
struct ReadSources<'a, 's> {
    figures: SourceFigures,
    /// The items that no decision names.
    undecided: Vec<RecordList<'s>>,
    /// The carried differences among them, which skip the passes.
    differences: Vec<RecordList<'s>>,
    rarity: Rarity,
    /// So far, it holds what was decided by hand.
    results: Results<'a>,
    /// With the notes of the carried items.
    decisions: Decisions,
    unmade_matches: Vec<UnmadeMatch>,
}

impl<'a> Stages<'a> {
    pub fn run(&self) -> Result<Matching> {
        let rules = RuleRun::of_all_rules(self)?;
        let source_bytes: u64 = self.tables.iter().map(Table::text_bytes).sum();
        self.pool
            .expect_rows(source_bytes * ITEM_BYTES_PER_SOURCE_BYTE)?;
        let _room = self.pool.large_share_if(self.options.carry.is_some())?;
        let spill = SpillFile::new(self.pool);
        self.pool
            .control
            .begin("Reading", source_bytes, READING_PROGRESS);
        let read = self.read(&spill)?;
        let mut undecided = read.undecided;
        let mut matches_by_rule = Vec::new();
        for (position, rule) in rules.iter().enumerate() {
            let progress = part_of(RULE_PROGRESS, position, rules.len());
            let result = rule.follow(undecided, &read.results, &spill, progress)?;
            matches_by_rule.push(result.matches);
            undecided = result.left;
        }
        let undecided = clear_quoted(undecided, self, &read.results, &spill)?;
        let undecided = match_itemised(undecided, self, &read.rarity, &read.results, &spill)?;
        let wording = Wording {
            decisions: &read.decisions,
            categories: self.categories,
        };
        self.match_items(
            undecided,
            &read.differences,
            wording,
            &read.rarity,
            &read.results,
        )?;

        let (store, tally) = read.results.into_numbered_store(NUMBERING_PROGRESS)?;
        let extra_cells = read.figures.extra_cells;
        let lost = lost::find(self.decisions, &read.unmade_matches, &store, self.pool)?;
        Ok(Matching {
            summary: MatchSummary::new(read.figures.clone(), &tally, lost)?,
            decisions: read.decisions,
            matches_by_rule,
            plan: self.plan.clone(),
            categories: self.categories.clone(),
            store: store.into(),
            extra_cells,
            #[cfg(feature = "gui")]
            basis: super::browse::Basis {
                figures: read.figures,
                tally,
                books: Default::default(),
                rarity: read.rarity,
                tolerance: self.options.tolerance,
                source_columns: PerSide::from_fn(|side| self.table(side).column_names()),
            },
        })
    }

    /// Reads both sources and the carried items, and follows the decisions.
    fn read<'s>(&self, spill: &'s SpillFile) -> Result<ReadSources<'a, 's>> {
        let mut intakes = Intakes::read(self, spill)?;

        let mut decisions = self.decisions.clone();
        let mut repeats = None;
        if let Some(report) = &self.options.carry {
            repeats = Some(carry::bring_in(report, self, &mut intakes, &mut decisions)?);
        }

        let figures = intakes.figures(self)?;
        let results = Results::new(self.options, figures.end_day, self.pool);
        let decided = intakes.take_decided();
        let decided = decided.iter().map(|bytes| Item::read(bytes));
        let followed = self.decisions.follow(decided);
        let mut by_hand = results.writer();
        for items in &followed.matches {
            by_hand.add_by_difference(MatchedBy::Hand, &Reason::new(BY_HAND), items)?;
        }
        for item in &followed.apart {
            by_hand.add_open(*item)?;
        }
        for item in &followed.undecided {
            intakes.of_side(item.side).pass_on(*item)?;
        }

        let mut undecided = intakes.finish();
        if let Some(repeats) = repeats {
            undecided.lists = repeats.set_aside(undecided.lists, &mut by_hand, spill)?;
        }
        by_hand.finish()?;
        Ok(ReadSources {
            figures,
            undecided: undecided.lists,
            differences: undecided.differences,
            rarity: undecided.rarity,
            results,
            decisions,
            unmade_matches: followed.unmade,
        })
    }

    /// Runs the passes, from the surest to the least sure.
    fn match_items(
        &self,
        lists: Vec<RecordList>,
        differences: &[RecordList],
        wording: Wording,
        rarity: &Rarity,
        results: &Results,
    ) -> Result<()> {
        let pool = self.pool;
        let list_bytes = lists.iter().map(RecordList::bytes).sum();
        pool.control
            .begin("Finding references", list_bytes, LINKING_PROGRESS);
        let (links, forms) = Links::find(&lists, pool)?;
        let background = Background {
            options: self.options,
            rarity,
            forms: &forms,
            taught: &Taught::new(self.decisions.lessons(), rarity),
            party_texts: PerSide::from_fn(|side| self.plan.party_text(side)),
        };

        let by_link = self.new_sorter();
        let by_amount = self.new_sorter();
        let mut rows_by_amount = self.hand_out(lists, links, &by_link, &by_amount)?;
        let by_link = self.begin(by_link, REFERENCE_PROGRESS)?;
        let (examples, unmatched) =
            self.match_by_reference(by_link, background, results, &by_amount)?;
        rows_by_amount += unmatched;

        let by_amount = self.begin(by_amount, AMOUNT_PROGRESS)?;
        let evidence = evidence::learn(&by_amount, rows_by_amount, examples, background, pool)?;
        let by_link = self.new_sorter();
        let by_day = self.new_sorter();
        let amount_stage = AmountStage {
            evidence: &evidence,
            results,
            by_link: &by_link,
            by_day: &by_day,
            pool,
        };
        amount_stage.run(by_amount)?;
        let by_link = self.begin(by_link, REFERENCE_AGAIN_PROGRESS)?;
        self.match_by_reference_again(by_link, &evidence, results, &by_day)?;

        let by_day = self.begin(by_day, LEFTOVER_PROGRESS)?;
        let spill = SpillFile::new(pool);
        let mut last = results.writer();
        if self.options.carry.is_some() {
            last.hold_open_items(RecordList::new(&spill, pool.page_bytes()));
        }
        leftovers::match_or_leave_open(&by_day, &evidence, &mut last, pool)?;
        if let Some(open) = last.take_held_items() {
            clear_or_keep(differences, &open, self.options, wording, &mut last, pool)?;
        }
        last.finish()
    }

    pub fn new_sorter(&self) -> Sorter<'a> {
        Sorter::with_buffer(self.pool.shares().match_buffers(), self.pool)
    }

    /// Ends the input of a stage, and starts its part of the progress bar.
    fn begin(&self, sorter: Sorter<'a>, progress: Range<f32>) -> Result<Sorted<'a>> {
        let sorted = sorter.finish()?;
        self.pool
            .control
            .begin("Matching", sorted.bytes(), progress);
        Ok(sorted)
    }

    /// Gives each item to its first stage. Returns how many go straight to that of the amounts.
    fn hand_out(
        &self,
        lists: Vec<RecordList>,
        links: Links,
        by_link: &Sorter,
        by_amount: &Sorter,
    ) -> Result<u64> {
        let counts = self.pool.map(Links::number(&lists), |(mut row, list)| {
            let mut by_link = ItemWriter::new(by_link);
            let mut by_amount = ItemWriter::new(by_amount);
            let mut unlinked = 0;
            list.cursor()?.each(|_, bytes| {
                let mut item = Item::read(bytes);
                item.trail.link = links.of_row(row);
                item.trail.has_category = self.categories.of(&item).is_some();
                row += 1;
                if item.trail.link != 0 {
                    return by_link.push_by_link(item);
                }
                unlinked += 1;
                by_amount.push_by_amount(item)
            })?;
            by_link.finish()?;
            by_amount.finish()?;
            Ok(unlinked)
        })?;
        Ok(counts.into_iter().sum())
    }

    /// Returns a sample of the pairs, and how many items it has handed on.
    fn match_by_reference<'b>(
        &self,
        by_link: Sorted,
        background: Background<'b>,
        results: &Results,
        by_amount: &Sorter,
    ) -> Result<(Examples<'b>, u64)> {
        let workers = each_group(
            &by_link,
            self.pool,
            || {
                (
                    Worker::new(results, by_amount),
                    Examples::new(background),
                    0,
                )
            },
            |(worker, examples, handed_on), items| {
                for item in worker
                    .reference_passes(&background)
                    .take_sure(items, examples)?
                {
                    *handed_on += 1;
                    worker.next_stage.push_by_amount(item)?;
                }
                Ok(())
            },
        )?;
        let finished = self
            .pool
            .map(workers.into_iter(), |(worker, examples, handed_on)| {
                worker.finish().map(|()| (examples, handed_on))
            })?;
        let mut all_examples = Examples::new(background);
        let mut all_handed_on = 0;
        for (examples, handed_on) in finished {
            all_examples.add_all(examples);
            all_handed_on += handed_on;
        }
        Ok((all_examples, all_handed_on))
    }

    fn match_by_reference_again(
        &self,
        by_link: Sorted,
        evidence: &Evidence,
        results: &Results,
        by_day: &Sorter,
    ) -> Result<()> {
        let workers = each_group(
            &by_link,
            self.pool,
            || Worker::new(results, by_day),
            |worker, items| {
                for item in worker
                    .reference_passes(&evidence.background)
                    .take_rest(items)?
                {
                    worker
                        .next_stage
                        .push_by_day(item, evidence.day_of(&item))?;
                }
                Ok(())
            },
        )?;
        self.pool.map(workers.into_iter(), Worker::finish)?;
        Ok(())
    }

    pub fn table(&self, side: ItemSide) -> &'a Table {
        &self.tables[side.source()]
    }
}

/// Returns one of `count` equal parts of a step's progress.
fn part_of(progress: Range<f32>, position: usize, count: usize) -> Range<f32> {
    let length = (progress.end - progress.start) / count as f32;
    let start = progress.start + length * position as f32;
    start..start + length
}

/// Where one worker puts what a stage has matched, and what it has not.
struct Worker<'r> {
    results: ResultWriter<'r>,
    next_stage: ItemWriter<'r>,
}

impl<'r> Worker<'r> {
    fn new(results: &'r Results, next_stage: &'r Sorter) -> Worker<'r> {
        Worker {
            results: results.writer(),
            next_stage: ItemWriter::new(next_stage),
        }
    }

    fn reference_passes<'p>(&'p mut self, background: &'p Background) -> ReferencePasses<'p, 'r> {
        ReferencePasses {
            options: background.options,
            forms: background.forms,
            rarity: background.rarity,
            results: &mut self.results,
        }
    }

    fn finish(self) -> Result<()> {
        self.next_stage.finish()?;
        self.results.finish()
    }
}

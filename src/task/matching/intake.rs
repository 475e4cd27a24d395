//! Reads both sources into items, and takes their control totals on the way.

use std::collections::HashMap;

use super::item::{Item, ItemValues, NO_DAY};
use super::reading_plan::ReadingPlan;
use super::references::{ReferenceCollector, ReferenceRoom, ReferenceSet};
use super::side::{ItemSide, PerSide};
use super::signs::SignSample;
use super::stages::Stages;
use super::summary::MatchSide;
use super::writers::{GroupedBy, GroupedItemWriter};
use crate::engine::{Grouping, RecordList, Sink, SpillFile, StoredRow};
use crate::error::Result;
use crate::table::{Batch, Field, Money, Scan, SourceSummary, Table};
use crate::value::{Currency, Totals};

/// What the sources show before anything is matched.
pub struct SourceFigures {
    /// Their figures for open items are still to be filled in.
    pub sides: PerSide<MatchSide>,
    /// The last day of either source.
    pub last_day: Option<i32>,
    /// The most cells that any row has beyond its source's columns.
    pub extra_cells: usize,
    pub agrees_better_flipped: bool,
}

/// The intakes of both sides, once the sources have been read.
pub struct Intakes<'a> {
    /// At least one for each side. The first holds the counts of all, and takes any later items.
    of_sides: PerSide<Vec<Intake<'a>>>,
    read: PerSide<MatchSide>,
}

impl<'a> Intakes<'a> {
    /// Reads both sources. Items without a reference wait in `spill`.
    pub fn read(
        stages: &Stages<'a>,
        by_reference: &'a Grouping,
        spill: &'a SpillFile,
    ) -> Result<Intakes<'a>> {
        let pool = stages.pool;
        let scans = PerSide::try_from_fn(|side| stages.table(side).scan(pool))?;
        let rooms = PerSide::from_fn(|_| ReferenceRoom::new(pool));
        let readers = ItemSide::BOTH.repeat(readers_per_side(stages));
        let finished = pool.map(readers.into_iter(), |side| {
            let mut intake = Intake::new(side, stages, &rooms[side], by_reference, spill)?;
            intake.read(&scans[side], stages)?;
            Ok(intake)
        })?;

        let mut of_sides = PerSide::<Vec<Intake>>::default();
        for mut intake in finished {
            let intakes = &mut of_sides[intake.side];
            if let Some(first) = intakes.first_mut() {
                first.take_counts_of(&mut intake)?;
            }
            intakes.push(intake);
        }
        let read = PerSide::from_fn(|side| MatchSide {
            read: scans[side].summary(),
            columns: stages.plan.column_names(side, stages.table(side)),
            ..MatchSide::default()
        });
        Ok(Intakes { of_sides, read })
    }

    /// Returns the intake that takes a side's further items.
    pub fn of_side(&mut self, side: ItemSide) -> &mut Intake<'a> {
        &mut self.of_sides[side][0]
    }

    /// Returns the figures of all items so far, carried ones included.
    pub fn figures(&self) -> SourceFigures {
        let counts = PerSide::from_fn(|side| &self.of_sides[side][0].counts);
        let sides = PerSide::from_fn(|side| {
            let of_file = self.read[side].clone();
            MatchSide {
                read: SourceSummary {
                    rows: of_file.read.rows + counts[side].carried_rows,
                    sum: Some(counts[side].sum.clone()),
                    ..of_file.read
                },
                carried_rows: counts[side].carried_rows,
                carried_sum: counts[side].carried_sum.clone(),
                ..of_file
            }
        });
        let PerSide { bank, ledger } = counts;
        SourceFigures {
            sides,
            last_day: bank.last_day.max(ledger.last_day),
            extra_cells: bank.extra_cells.max(ledger.extra_cells),
            agrees_better_flipped: bank.signs.agrees_better_flipped(&ledger.signs),
        }
    }

    /// Returns the bytes of the items that were held back, because decisions name them.
    pub fn take_decided(&mut self) -> Vec<Vec<u8>> {
        let mut decided = Vec::new();
        for side in ItemSide::BOTH {
            decided.append(&mut self.of_side(side).decided);
        }
        decided
    }

    /// Hands the items without a reference to their first stage, now that all references are known.
    pub fn finish(mut self, stages: &Stages, by_amount: &Grouping) -> Result<()> {
        let mut searched = Vec::new();
        for side in ItemSide::BOTH {
            let other_references = self.of_side(side.other()).references.take();
            let intakes = &self.of_sides[side];
            let has_unreferenced = intakes.iter().any(|own| own.unreferenced.count() > 0);
            let is_searched = has_unreferenced && stages.plan.has_descriptions(side);
            searched.push(is_searched.then_some(other_references));
        }
        let sought = stages.pool.map(searched.into_iter(), |found| match found {
            Some(references) => references.into_set(),
            None => Ok(ReferenceSet::default()),
        })?;
        let PerSide { bank, ledger } = self.of_sides;
        stages.pool.map(bank.into_iter().chain(ledger), |intake| {
            let sought = &sought[intake.side.source()];
            intake.finish(sought, stages.plan, by_amount)
        })?;
        Ok(())
    }
}

/// Returns how many workers read each source.
///
/// The order of the rows matters if one may take its date from the row above, or if a decision
/// names one of several equal rows. Then a source has just one reader.
fn readers_per_side(stages: &Stages) -> usize {
    let is_fully_dated = |side: ItemSide| {
        let table = stages.table(side);
        stages.plan.date_field(side).is_some_and(|field| {
            table.columns[field.value_cells.first()].evidence.dates == table.rows_examined
        })
    };
    if ItemSide::BOTH.into_iter().all(is_fully_dated) && stages.decisions.named_rows().is_empty() {
        stages.pool.threads.div_ceil(ItemSide::BOTH.len())
    } else {
        1
    }
}

/// What one reader has counted.
struct Counts {
    sum: Totals,
    carried_rows: u64,
    carried_sum: Totals,
    last_day: Option<i32>,
    extra_cells: usize,
    signs: SignSample,
}

impl Counts {
    fn count(&mut self, values: &ItemValues) -> Result<()> {
        self.sum.add(values.currency, values.amount)?;
        if values.is_carried {
            self.carried_rows += 1;
            self.carried_sum.add(values.currency, values.amount)?;
        }
        if values.day != NO_DAY {
            self.last_day = self.last_day.max(Some(values.day));
        }
        self.signs.count(values.amount);
        Ok(())
    }
}

/// Takes some or all items of one side.
pub struct Intake<'a> {
    side: ItemSide,
    counts: Counts,
    references: ReferenceCollector,
    by_reference: GroupedItemWriter<'a>,
    /// The items that may yet find a reference in their description.
    unreferenced: RecordList<'a>,
    /// How many more items of each name the decisions call for.
    wanted_by_decisions: HashMap<&'a str, usize>,
    /// The bytes of those that were found.
    decided: Vec<Vec<u8>>,
    item_buffer: Vec<u8>,
}

impl<'a> Intake<'a> {
    fn new(
        side: ItemSide,
        stages: &Stages<'a>,
        room: &ReferenceRoom,
        by_reference: &'a Grouping,
        spill: &'a SpillFile,
    ) -> Result<Intake<'a>> {
        let source_bytes = stages.tables.iter().map(Table::text_bytes).sum();
        Ok(Intake {
            side,
            counts: Counts {
                sum: Totals::default(),
                carried_rows: 0,
                carried_sum: Totals::default(),
                last_day: None,
                extra_cells: 0,
                signs: SignSample::new(source_bytes),
            },
            references: ReferenceCollector::new(room),
            by_reference: GroupedItemWriter::new(GroupedBy::Reference, by_reference)?,
            unreferenced: RecordList::new(spill, stages.pool.page_bytes()),
            wanted_by_decisions: stages.decisions.named_rows(),
            decided: Vec::new(),
            item_buffer: Vec::new(),
        })
    }

    /// Takes batches from `scan` until it ends.
    fn read(&mut self, scan: &Scan, stages: &Stages) -> Result<()> {
        let table = scan.table();
        let plan = stages.plan;
        let mut parser = ColumnParser::new(self.side, plan);
        let blank = Money {
            currency: plan.meaning_of(Currency::UNSTATED),
            ..Money::default()
        };
        let width = plan.schema.sides[self.side.source()].width;
        let mut values = ItemValues {
            side: self.side,
            ..ItemValues::default()
        };
        scan.each_batch(stages.pool, |batch| {
            let columns = parser.parse(batch)?;
            for (position, row) in batch.rows().enumerate() {
                let money = value_at(&columns.amounts, position).unwrap_or(blank);
                values.day = value_at(&columns.days, position).unwrap_or(NO_DAY);
                values.amount = money.amount;
                values.currency = money.currency;
                plan.read_texts(&row.cells, &mut values);
                if row.cells.count() > table.columns.len() {
                    let extra_cells = row.cells.used().saturating_sub(width);
                    self.counts.extra_cells = self.counts.extra_cells.max(extra_cells);
                }
                let row = StoredRow {
                    line: row.line,
                    bytes: row.bytes,
                };
                self.take(&values, row)?;
            }
            Ok(())
        })
    }

    /// Counts an item, and passes it on unless a decision names it.
    pub fn take(&mut self, values: &ItemValues, row: StoredRow) -> Result<()> {
        self.counts.count(values)?;
        if !values.reference.is_empty() {
            self.references.add(&values.reference);
        }
        let mut buffer = std::mem::take(&mut self.item_buffer);
        let item = values.to_item(row, &mut buffer);
        if !self.hold_back_if_decided(item) {
            self.pass_on(item)?;
        }
        self.item_buffer = buffer;
        Ok(())
    }

    /// Keeps the item for a decision that calls for it, and returns whether there is one.
    fn hold_back_if_decided(&mut self, item: Item) -> bool {
        // Spelling a name is slow, and most runs have no decisions.
        if self.wanted_by_decisions.is_empty() {
            return false;
        }
        match self.wanted_by_decisions.get_mut(item.name().as_str()) {
            Some(wanted) if *wanted > 0 => {
                *wanted -= 1;
                self.decided.push(item.bytes.to_vec());
                true
            }
            _ => false,
        }
    }

    /// Gives an item that has been counted to the passes.
    pub fn pass_on(&mut self, item: Item) -> Result<()> {
        if item.reference().is_empty() {
            self.unreferenced.push(&[], item.bytes)
        } else {
            self.by_reference.push(item)
        }
    }

    /// Takes over what another reader of the same file has counted.
    fn take_counts_of(&mut self, other: &mut Intake) -> Result<()> {
        let ours = &mut self.counts;
        let theirs = &other.counts;
        ours.sum.add_all(&theirs.sum)?;
        ours.last_day = ours.last_day.max(theirs.last_day);
        ours.extra_cells = ours.extra_cells.max(theirs.extra_cells);
        ours.signs.add(&theirs.signs);
        self.references.add_all(other.references.take());
        Ok(())
    }

    /// Sends each item without a reference to the first stage if its description has one of
    /// `sought`, and otherwise straight to the stage that goes by amount.
    fn finish(
        mut self,
        sought: &ReferenceSet,
        plan: &ReadingPlan,
        by_amount: &Grouping,
    ) -> Result<()> {
        let mut by_amount = GroupedItemWriter::new(GroupedBy::Amount, by_amount)?;
        let mut reference = Vec::new();
        self.unreferenced.cursor()?.each(|_, bytes| {
            let item = Item::read(bytes);
            if sought.find_in(item.description(), plan, &mut reference) {
                let item = item.with_borrowed_reference(&reference, &mut self.item_buffer);
                self.by_reference.push(item)
            } else {
                by_amount.push(item)
            }
        })?;
        by_amount.finish()?;
        self.by_reference.finish()
    }
}

/// Parses the typed columns of one source, batch by batch.
struct ColumnParser<'p> {
    date: Option<&'p Field>,
    amount: Option<&'p Field>,
    day_above: Option<i32>,
}

/// The typed columns of one batch. Each is `None` if the source lacks it.
struct TypedColumns {
    days: Option<Vec<Option<i32>>>,
    amounts: Option<Vec<Option<Money>>>,
}

impl<'p> ColumnParser<'p> {
    fn new(side: ItemSide, plan: &'p ReadingPlan) -> ColumnParser<'p> {
        ColumnParser {
            date: plan.date_field(side),
            amount: plan.amount_field(side),
            day_above: None,
        }
    }

    fn parse(&mut self, batch: &Batch) -> Result<TypedColumns> {
        let days = match self.date {
            Some(field) => Some(batch.booking_days(field, &mut self.day_above)?),
            None => None,
        };
        let amounts = match self.amount {
            Some(field) => Some(batch.amounts(field)?),
            None => None,
        };
        Ok(TypedColumns { days, amounts })
    }
}

/// Returns a row's value in a typed column, unless it is blank or there is no such column.
fn value_at<T: Copy>(column: &Option<Vec<Option<T>>>, position: usize) -> Option<T> {
    column.as_ref()?[position]
}

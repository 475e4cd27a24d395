//! Reads both sources into items, and takes their control totals on the way.

use std::collections::HashMap;

use super::closing::SideBalances;
use super::item::{Item, ItemValues, NO_DAY};
use super::names::{Rarity, WordCounts};
use super::reading_plan::ReadingPlan;
use super::side::{ItemSide, PerSide};
use super::signs::SignSample;
use super::stages::Stages;
use super::summary::MatchSide;

use crate::engine::{RecordList, Sink, SpillFile, StoredRow};
use crate::error::{Error, Result};
use crate::table::{Batch, Field, Money, Scan, SourceSummary, Table};
use crate::value::{Currency, Totals, day_of};

/// What the sources show before anything is matched.
#[derive(Clone)]
pub struct SourceFigures {
    /// Their figures for open items are still to be filled in.
    pub sides: PerSide<MatchSide>,
    pub balances: PerSide<SideBalances>,
    /// The period's end, or else the last day of either source.
    pub end_day: Option<i32>,
    /// The last day of either source.
    pub last_day: Option<i32>,
    /// The most cells that any row has beyond its source's columns.
    pub extra_cells: usize,
    pub agrees_better_flipped: bool,
}

/// The items that no decision names.
pub struct Undecided<'s> {
    /// Those for the passes.
    pub lists: Vec<RecordList<'s>>,
    /// The carried differences. None of these lists is empty.
    pub differences: Vec<RecordList<'s>>,
    /// How rare the words of all items are.
    pub rarity: Rarity,
}

/// The intakes of both sides, once the sources have been read.
pub struct Intakes<'a, 's> {
    /// At least one for each side. The first holds the counts of all, and takes any later items.
    of_sides: PerSide<Vec<Intake<'a, 's>>>,
    read: PerSide<MatchSide>,
}

impl<'a, 's> Intakes<'a, 's> {
    /// Reads both sources. The items wait in `spill`.
    pub fn read(stages: &Stages<'a>, spill: &'s SpillFile) -> Result<Intakes<'a, 's>> {
        let pool = stages.pool;
        let scans = PerSide::try_from_fn(|side| stages.table(side).scan(pool))?;

        let readers = ItemSide::BOTH.repeat(readers_per_side(stages));
        let finished = pool.map(readers.into_iter(), |side| {
            let mut intake = Intake::new(side, stages, spill);
            intake.read(&scans[side], stages)?;
            Ok(intake)
        })?;

        let mut of_sides = PerSide::<Vec<Intake>>::default();
        for intake in finished {
            let intakes = &mut of_sides[intake.side];
            if let Some(first) = intakes.first_mut() {
                first.take_counts_of(&intake)?;
            }
            intakes.push(intake);
        }
        let read = PerSide::try_from_fn(|side| {
            let table = stages.table(side);
            let mut read = scans[side].summary();
            if let Some(amounts) = stages.plan.amount_field(side) {
                read.prepared.dropped_sum = table.dropped_total(amounts, pool)?;
            }
            let columns = stages.plan.column_names(side, table);
            Ok::<_, Error>(MatchSide {
                read,
                columns,
                ..MatchSide::default()
            })
        })?;
        Ok(Intakes { of_sides, read })
    }

    /// Returns the intake that takes a side's further items.
    pub fn of_side(&mut self, side: ItemSide) -> &mut Intake<'a, 's> {
        &mut self.of_sides[side][0]
    }

    /// Visits every item so far, in no certain order.
    pub fn each_item(&self, mut visit: impl FnMut(Item)) -> Result<()> {
        for intake in self.of_sides.bank.iter().chain(&self.of_sides.ledger) {
            for bytes in &intake.decided {
                visit(Item::read(bytes));
            }
            intake.undecided.cursor()?.each(|_, bytes| {
                visit(Item::read(bytes));
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Returns the figures of all items so far.
    pub fn figures(&self, stages: &Stages) -> Result<SourceFigures> {
        let counts = PerSide::from_fn(|side| &self.of_sides[side][0].counts);
        let sides = PerSide::from_fn(|side| {
            let of_file = self.read[side].clone();
            MatchSide {
                read: SourceSummary {
                    sum: Some(counts[side].sum.clone()),
                    ..of_file.read
                },
                carried_rows: counts[side].carried_rows,
                carried_sum: counts[side].carried_sum.clone(),
                repeated_rows: counts[side].repeated_rows,
                ..of_file
            }
        });
        let PerSide { bank, ledger } = counts;
        let last_day = bank.last_day.max(ledger.last_day);
        Ok(SourceFigures {
            balances: SideBalances::of_both(&sides, stages.tables, &stages.options.closing)?,
            sides,
            end_day: stages.options.period_end.map(day_of).or(last_day),
            last_day,
            extra_cells: bank.extra_cells.max(ledger.extra_cells),
            agrees_better_flipped: bank.signs.agrees_better_flipped(&ledger.signs),
        })
    }

    /// Returns the bytes of the items that were held back, because decisions name them.
    pub fn take_decided(&mut self) -> Vec<Vec<u8>> {
        let mut decided = Vec::new();
        for side in ItemSide::BOTH {
            decided.append(&mut self.of_side(side).decided);
        }
        decided
    }

    pub fn finish(self) -> Undecided<'s> {
        let mut lists = Vec::new();
        let mut differences = Vec::new();
        let mut words_of = |intakes: Vec<Intake<'a, 's>>| {
            let mut words = None;
            for intake in intakes {
                lists.push(intake.undecided);
                if intake.differences.count() > 0 {
                    differences.push(intake.differences);
                }
                words.get_or_insert(intake.counts.words);
            }
            words.expect("each side has an intake")
        };
        let bank = words_of(self.of_sides.bank);
        let ledger = words_of(self.of_sides.ledger);
        Undecided {
            lists,
            differences,
            rarity: Rarity(PerSide { bank, ledger }),
        }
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
    repeated_rows: u64,
    last_day: Option<i32>,
    extra_cells: usize,
    signs: SignSample,
    words: WordCounts,
}

impl Counts {
    fn count(&mut self, values: &ItemValues) -> Result<()> {
        self.sum.add(values.currency, values.amount)?;
        if values.day != NO_DAY {
            self.last_day = self.last_day.max(Some(values.day));
        }
        self.signs.count(values.amount);
        self.words.count(values);
        Ok(())
    }
}

/// Takes some or all items of one side.
pub struct Intake<'a, 's> {
    side: ItemSide,
    counts: Counts,
    /// The items that no decision names.
    undecided: RecordList<'s>,
    /// The carried differences that no decision names. They take no part in the passes.
    differences: RecordList<'s>,
    /// How many more items of each name the decisions call for.
    wanted_by_decisions: HashMap<&'a str, usize>,
    /// The bytes of those that were found.
    decided: Vec<Vec<u8>>,
    item_buffer: Vec<u8>,
}

impl<'a, 's> Intake<'a, 's> {
    fn new(side: ItemSide, stages: &Stages<'a>, spill: &'s SpillFile) -> Intake<'a, 's> {
        let source_bytes = stages.tables.iter().map(Table::text_bytes).sum();
        Intake {
            side,
            counts: Counts {
                sum: Totals::default(),
                carried_rows: 0,
                carried_sum: Totals::default(),
                repeated_rows: 0,
                last_day: None,
                extra_cells: 0,
                signs: SignSample::new(source_bytes),
                words: WordCounts::new(source_bytes),
            },
            undecided: RecordList::new(spill, stages.pool.page_bytes()),
            differences: RecordList::new(spill, stages.pool.page_bytes()),
            wanted_by_decisions: stages.decisions.named_rows(),
            decided: Vec::new(),
            item_buffer: Vec::new(),
        }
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
                plan.read_other_day(&row.cells, &mut values)?;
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
    fn take(&mut self, values: &ItemValues, row: StoredRow) -> Result<()> {
        self.counts.count(values)?;

        let mut buffer = std::mem::take(&mut self.item_buffer);
        let item = values.to_item(row, &mut buffer);
        if !self.hold_back_if_decided(item) {
            self.pass_on(item)?;
        }
        self.item_buffer = buffer;
        Ok(())
    }

    /// Does the same for a carried item, which is no part of the file's own figures.
    pub fn take_carried(&mut self, item: Item) -> Result<()> {
        let counts = &mut self.counts;
        counts.carried_rows += 1;
        counts.carried_sum.add(item.currency(), item.amount)?;
        if item.day != NO_DAY {
            counts.last_day = counts.last_day.max(Some(item.day));
        }
        counts.signs.count(item.amount);
        counts.words.count(&item.to_values());
        if !self.hold_back_if_decided(item) {
            self.pass_on(item)?;
        }
        Ok(())
    }

    /// Counts a row of the file that would otherwise have been carried as well.
    pub fn count_repeated(&mut self) {
        self.counts.repeated_rows += 1;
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
        if item.is_difference() {
            return self.differences.push(&[], item.bytes);
        }
        self.undecided.push(&[], item.bytes)
    }

    /// Takes over what another reader of the same file has counted.
    fn take_counts_of(&mut self, other: &Intake) -> Result<()> {
        let ours = &mut self.counts;
        let theirs = &other.counts;
        ours.sum.add_all(&theirs.sum)?;
        ours.last_day = ours.last_day.max(theirs.last_day);
        ours.extra_cells = ours.extra_cells.max(theirs.extra_cells);
        ours.signs.add(&theirs.signs);
        ours.words.add_all(&theirs.words);
        Ok(())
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

//! Brings in all that an earlier match has left outstanding, and nothing twice.
//!
//! An open or suggested row is carried as it is. Of a match whose sides differ, only the difference
//! is, since its rows have been dealt with and must not be offered to this month's.

mod overlap;
mod repeats;
mod report;

use std::path::Path;

use super::decisions::{Decisions, Note};
use super::groups::ItemBuffer;
use super::intake::Intakes;
use super::item::{Item, ItemValues, NO_DAY, bank_less_ledger};
use super::side::{ItemSide, PerSide};
use super::stages::Stages;
use crate::engine::encoding::{self, Reader};
use crate::engine::{RecordList, Sink, SpillFile, StoredRow};
use crate::error::{Error, Result};
use crate::format::{CellType, Splitter, TypedRow};
use repeats::Repeats;

/// Gives the outstanding items of the report at `path` to the intakes, and their notes to
/// `decisions`. The sources must have been read. Returns what they repeat of the report.
pub fn bring_in<'a>(
    path: &Path,
    stages: &'a Stages<'a>,
    intakes: &mut Intakes,
    decisions: &mut Decisions,
) -> Result<Repeats<'a>> {
    let spill = SpillFile::new(stages.pool);
    let mut rows = RecordList::new(&spill, stages.pool.page_bytes());
    let mut repeats = Repeats::new(stages);
    let mut reconciled = RecordList::new(&spill, stages.pool.page_bytes());
    let mut first_day = PerSide::from_fn(|_| NO_DAY);
    intakes.each_item(|item| first_day[item.side] = first_day[item.side].min(item.day))?;
    let mut details = Vec::new();
    report::each_row(path, stages, |row| {
        repeats.learn_from(&row);
        if !row.is_outstanding {
            let item = row.item;
            let may_be_repeated = (first_day[item.side]..NO_DAY).contains(&item.day);
            if may_be_repeated && !item.is_difference() && !item.amount.is_zero() {
                reconciled.push(&[], item.bytes)?;
            }
            return Ok(());
        }
        details.clear();
        encoding::put_number(&mut details, row.unequal_match.unwrap_or(0));
        encoding::put_bytes(&mut details, row.note.category.as_bytes());
        encoding::put_bytes(&mut details, row.note.note.as_bytes());
        rows.push(&details, row.item.bytes)
    })?;
    repeats.find_in(intakes, [&rows, &reconciled])?;

    let mut carrier = Carrier {
        stages,
        intakes,
        decisions,
        unequal: UnequalMatch::default(),
    };
    rows.cursor()?.each(|details, bytes| {
        let mut reader = Reader(details);
        let unequal_match = reader.number();
        let mut text = || String::from_utf8_lossy(reader.bytes()).into_owned();
        let note = Note {
            category: text(),
            note: text(),
        };
        let item = Item::read(bytes);
        carrier.take(item, unequal_match, note, repeats.take(&item))
    })?;
    carrier.end_match()?;
    reconciled.cursor()?.each(|_, bytes| {
        repeats.take_reconciled(&Item::read(bytes));
        Ok(())
    })?;
    Ok(repeats)
}

/// The rows of one amount break or tolerated match, as far as they have been read.
#[derive(Default)]
struct UnequalMatch {
    /// Its number in the report, or 0 between such matches.
    number: u64,
    /// Those that this month's files do not repeat.
    rows: ItemBuffer,
    has_repeated_row: bool,
    /// The first that any of its rows has.
    note: Note,
}

struct Carrier<'c, 'a, 's> {
    stages: &'c Stages<'c>,
    intakes: &'c mut Intakes<'a, 's>,
    decisions: &'c mut Decisions,
    unequal: UnequalMatch,
}

impl Carrier<'_, '_, '_> {
    fn take(&mut self, item: Item, number: u64, note: Note, is_repeated: bool) -> Result<()> {
        if number != self.unequal.number {
            self.end_match()?;
            self.unequal.number = number;
        }
        self.carry_note(&item, &note);
        if self.unequal.note == Note::default() {
            self.unequal.note = note;
        }
        if is_repeated {
            self.intakes.of_side(item.side).count_repeated();
            self.unequal.has_repeated_row = true;
            return Ok(());
        }
        if number == 0 {
            return self.intakes.of_side(item.side).take_carried(item);
        }
        self.unequal.rows.push(item);
        if self.unequal.rows.bytes() > self.stages.pool.shares().match_largest_group() / 2 {
            return Err(Error::OverBudget("a carried amount break".into()));
        }
        Ok(())
    }

    fn carry_note(&mut self, item: &Item, note: &Note) {
        if *note != Note::default() {
            self.decisions.carry_note(item.name(), note.clone());
        }
    }

    fn end_match(&mut self) -> Result<()> {
        let unequal = std::mem::take(&mut self.unequal);
        let rows = unequal.rows.items();
        // A row that is in the new export again needs its partners, or it would count twice.
        if unequal.has_repeated_row {
            for item in rows {
                self.intakes.of_side(item.side).take_carried(item)?;
            }
        } else if !bank_less_ledger(&rows)?.is_zero() {
            let mut buffer = Vec::new();
            let difference = self.difference_of(&rows, &mut buffer)?;
            self.carry_note(&difference, &unequal.note);
            let intake = self.intakes.of_side(difference.side);
            intake.take_carried(difference)?;
        }
        Ok(())
    }

    /// Makes one item of what the rows differ by, with the date and the texts of the bank's first.
    fn difference_of<'b>(&self, rows: &[Item], buffer: &'b mut Vec<u8>) -> Result<Item<'b>> {
        let plan = self.stages.plan;
        let of_bank = rows.iter().find(|item| item.side == ItemSide::Bank);
        let first = of_bank.unwrap_or(&rows[0]);
        let difference = bank_less_ledger(rows)?;
        let mut values = ItemValues {
            side: first.side,
            day: first.day,
            amount: match first.side {
                ItemSide::Bank => difference,
                ItemSide::Ledger => -difference,
            },
            currency: first.currency(),
            is_carried: true,
            is_difference: true,
            ..ItemValues::default()
        };
        if values.day == NO_DAY {
            values.day = rows.iter().map(|item| item.day).min().unwrap_or(NO_DAY);
        }
        let mut splitter = Splitter::default();
        let cells = plan.cells_of(first, &mut splitter);
        plan.read_texts(&cells, &mut values);
        // Many a bank has no column for it, and the posting will have the ledger's.
        if let Some(row) = rows.iter().find(|item| !item.reference().is_empty()) {
            values.reference = row.reference().to_vec();
        }

        // The row's own amount would contradict the item's.
        let amount_cells = plan.amount_field(first.side).map(|field| field.value_cells);
        let mut row = TypedRow::default();
        for column in 0..cells.count() {
            let is_amount = amount_cells.is_some_and(|cells| cells.contains(column));
            let cell = if is_amount { &[] } else { cells.raw(column) };
            row.push(CellType::Undeclared, cell);
        }
        let row = StoredRow {
            line: first.row().line,
            bytes: row.bytes(),
        };
        Ok(values.to_item(row, buffer))
    }
}

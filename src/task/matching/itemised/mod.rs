//! Matches a bank's entry that lists its payments to the ledger's rows of those payments.
//!
//! Each payment becomes an item of its own, and meets the rows of its amount. The ledger rows that
//! the payments have taken then meet their entry. Unless every payment has one, they all go on to
//! the passes. Meanwhile, an item's `trail.link` is the number of its batch, or 0.

mod equals;

use parking_lot::Mutex;

use super::amount_set::AmountSet;
use super::groups::{Extent, ItemWriter, each_group, each_group_in_parts};
use super::hashes::long_hash;
use super::item::{Item, ItemValues, NO_DAY};
use super::names::Rarity;
use super::reason::{MOST_RIVALS, Reason};
use super::references::write_keys;
use super::results::{MatchedBy, ResultWriter, Results};
use super::side::ItemSide;
use super::stages::Stages;
use super::{MatchStatus, Pass};
use crate::engine::{RecordList, Sink, Sorted, Sorter, SpillFile, StoredRow};
use crate::error::Result;
use crate::format::Splitter;
use crate::format::bank::{BATCH_COLUMN, payments_in_batch};
use crate::value::Amount;
use equals::{Pair, pair_up};

/// More rows of one amount than this are left to the passes.
const MOST_EQUAL_ROWS: usize = 20_000;
/// Fewer payments than this, all of whole amounts, may each find a row by chance.
const LEAST_ROUND_PAYMENTS: usize = 5;

/// Returns the items that are left for the passes.
pub fn match_itemised<'s>(
    lists: Vec<RecordList<'s>>,
    stages: &Stages,
    rarity: &Rarity,
    results: &Results,
    spill: &'s SpillFile,
) -> Result<Vec<RecordList<'s>>> {
    let column = stages.table(ItemSide::Bank).find(BATCH_COLUMN);
    let Some(column) = column.filter(|_| !stages.options.skip.contains(&Pass::Sum)) else {
        return Ok(lists);
    };
    let pool = stages.pool;
    let by_amount = stages.new_sorter();
    let mut intake = BatchIntake {
        stages,
        column,
        by_amount: ItemWriter::new(&by_amount),
        amounts: AmountSet::new("the list of the batches' payments", pool),
        batches: Vec::new(),
    };
    let mut others = Vec::new();
    for list in lists {
        others.push(intake.take_batches(&list, spill)?);
    }
    intake.by_amount.finish()?;
    let (amounts, batches) = (intake.amounts, intake.batches);
    if amounts.is_empty() {
        return Ok(others);
    }
    let mut left = amounts.divert(others, &by_amount, spill, pool)?;

    let stage = ItemisedStage {
        stages,
        rarity,
        batches: Mutex::new(batches),
        unmatched: Mutex::new(RecordList::new(spill, pool.page_bytes())),
    };
    let by_batch = stages.new_sorter();
    stage.pair_payments(by_amount.finish()?, &by_batch)?;
    stage.match_batches(by_batch.finish()?, results)?;
    left.push(stage.unmatched.into_inner());
    Ok(left)
}

/// What is known of one batch and the rows that its payments have taken.
#[derive(Clone, Default)]
struct Batch {
    payments: usize,
    /// Some payment's amount is no whole number.
    has_odd_amount: bool,
    /// How many payments share a name or a reference with their rows.
    agreeing: usize,
    /// Some payment names another party than its row does.
    has_strangers: bool,
    has_doubtful_pair: bool,
    /// The first few rows that the payments could as well have taken, as their items' bytes.
    rivals: Vec<Vec<u8>>,
    /// The ledger has a row of the entry's whole amount.
    has_row_of_total: bool,
}

impl Batch {
    fn count(&mut self, pair: &Pair, items: &[Item]) {
        self.agreeing += usize::from(pair.fit.agrees());
        self.has_strangers |= pair.fit.is_of_strangers();
        self.has_doubtful_pair |= pair.is_doubtful;
        if let Some(rival) = pair.rival {
            self.add_rival(&items[rival]);
        }
    }

    fn add_rival(&mut self, row: &Item) {
        self.rivals.push(row.bytes.to_vec());
        self.rivals.sort();
        self.rivals.dedup();
        self.rivals.truncate(MOST_RIVALS);
    }

    /// Returns its status, given that each payment has a row.
    fn status(&self) -> MatchStatus {
        // Another name counts against a row only in a ledger that uses the bank's names.
        let is_telling = if self.agreeing > 0 {
            !self.has_strangers
        } else {
            self.has_odd_amount || self.payments >= LEAST_ROUND_PAYMENTS
        };
        let may_be_one_row = self.has_row_of_total && self.agreeing < self.payments;
        if is_telling && !self.has_doubtful_pair && !may_be_one_row {
            MatchStatus::Matched
        } else {
            MatchStatus::Suggested
        }
    }

    fn reason(&self, items: &[Item]) -> Reason {
        let mut reason = Reason::new(format!("the batch lists these {} payments", self.payments));
        if self.agreeing > 0 && self.has_strangers {
            reason = reason.and("some under another name");
        }
        if self.status() == MatchStatus::Suggested {
            for rival in &self.rivals {
                reason.add_rival(&[Item::read(rival)]);
            }
        }
        reason.and_delay_of(items)
    }
}

/// Takes the entries that list their payments, and makes an item of each payment.
struct BatchIntake<'a> {
    stages: &'a Stages<'a>,
    column: usize,
    by_amount: ItemWriter<'a>,
    amounts: AmountSet,
    /// The batch with the number 1 is the first.
    batches: Vec<Batch>,
}

impl BatchIntake<'_> {
    /// Returns the other items.
    fn take_batches<'s>(
        &mut self,
        list: &RecordList,
        spill: &'s SpillFile,
    ) -> Result<RecordList<'s>> {
        let mut others = RecordList::new(spill, self.stages.pool.page_bytes());
        let mut splitter = Splitter::default();
        list.cursor()?.each(|_, bytes| {
            let item = Item::read(bytes);
            if item.side == ItemSide::Bank && item.day != NO_DAY {
                let cells = self.stages.plan.cells_of(&item, &mut splitter);
                if let Some(payments) = payments_of(&cells.text(self.column), item.amount) {
                    return self.take_batch(item, &payments);
                }
            }
            others.push(&[], bytes)
        })?;
        Ok(others)
    }

    fn take_batch(&mut self, mut entry: Item, payments: &[(Amount, &str)]) -> Result<()> {
        let is_odd = |amount: Amount| amount.without_trailing_zeros().scale() > 0;
        self.batches.push(Batch {
            payments: payments.len(),
            has_odd_amount: payments.iter().any(|(amount, _)| is_odd(*amount)),
            ..Batch::default()
        });
        entry.trail.link = self.batches.len() as u32;
        self.push(entry)?;
        let mut buffer = Vec::new();
        for &(amount, words) in payments {
            self.push(payment_item(&entry, amount, words, &mut buffer))?;
        }
        Ok(())
    }

    fn push(&mut self, item: Item) -> Result<()> {
        self.amounts.add(&item)?;
        self.by_amount.push_by_amount(item)
    }
}

/// Returns the payments that a cell lists, if they are several and add up to their entry.
fn payments_of(cell: &str, total: Amount) -> Option<Vec<(Amount, &str)>> {
    // A merged CSV file guards a leading minus against spreadsheets.
    let cell = cell.trim_start_matches('\'');
    let mut payments = payments_in_batch(cell).filter(|payments| payments.len() > 1)?;
    let mut sum = Amount::ZERO;
    for (amount, _) in &payments {
        sum = sum.plus(*amount).ok()?;
    }
    if sum == total {
        return Some(payments);
    }
    // The source's signs may have been flipped.
    for (amount, _) in &mut payments {
        *amount = -*amount;
    }
    (-sum == total).then_some(payments)
}

fn payment_item<'b>(
    entry: &Item,
    amount: Amount,
    words: &str,
    buffer: &'b mut Vec<u8>,
) -> Item<'b> {
    let mut values = ItemValues {
        side: entry.side,
        day: entry.day,
        amount,
        currency: entry.currency(),
        account: entry.account().to_vec(),
        description: words.into(),
        ..ItemValues::default()
    };
    let mut keys = Vec::new();
    write_keys(values.texts(), entry.side.source(), entry.day, &mut keys);
    values.reference_keys = keys;
    // Equal payments of two batches sort by this, and so not by the order of the file.
    let line = long_hash(entry.sort_key());
    Item {
        trail: entry.trail,
        ..values.to_item(StoredRow { line, bytes: &[] }, buffer)
    }
}

/// Returns whether an item is a batch's payment, and so no row of a source.
fn is_payment(item: &Item) -> bool {
    item.trail.link != 0 && item.row().bytes.is_empty()
}

fn batch_position(item: &Item) -> usize {
    item.trail.link as usize - 1
}

struct ItemisedStage<'a, 's> {
    stages: &'a Stages<'a>,
    rarity: &'a Rarity,
    batches: Mutex<Vec<Batch>>,
    unmatched: Mutex<RecordList<'s>>,
}

impl ItemisedStage<'_, '_> {
    /// Hands on each entry, and with it the rows that its payments take.
    fn pair_payments(&self, by_amount: Sorted, by_batch: &Sorter) -> Result<()> {
        let writers = each_group_in_parts(
            &by_amount,
            MOST_EQUAL_ROWS,
            self.stages.pool,
            || ItemWriter::new(by_batch),
            |writer, mut items, extent| {
                if extent == Extent::Whole {
                    self.take_rows(&mut items);
                }
                for item in items {
                    if item.trail.link == 0 {
                        self.unmatched.lock().push(&[], item.bytes)?;
                    } else if !is_payment(&item) {
                        writer.push_by_link(item)?;
                    }
                }
                Ok(())
            },
        )?;
        writers.into_iter().try_for_each(ItemWriter::finish)
    }

    /// Gives each ledger row that a payment takes the number of its batch.
    fn take_rows(&self, items: &mut [Item]) {
        let pairs = pair_up(items, self.stages.options, self.rarity);
        let mut batches = self.batches.lock();
        for pair in pairs {
            let bank = items[pair.bank];
            if is_payment(&bank) {
                batches[batch_position(&bank)].count(&pair, items);
                items[pair.ledger].trail.link = bank.trail.link;
            } else if bank.trail.link != 0 {
                let batch = &mut batches[batch_position(&bank)];
                batch.has_row_of_total = true;
                batch.add_rival(&items[pair.ledger]);
            }
        }
    }

    fn match_batches(&self, by_batch: Sorted, results: &Results) -> Result<()> {
        let start = || results.writer();
        let writers = each_group(&by_batch, self.stages.pool, start, |writer, items| {
            let batch = self.batches.lock()[batch_position(&items[0])].clone();
            let ledger_rows = items.len() - 1;
            if ledger_rows == batch.payments {
                let by = MatchedBy::Pass(Pass::Sum);
                return writer.add(batch.status(), by, &batch.reason(&items), &items);
            }
            let mut unmatched = self.unmatched.lock();
            for item in items {
                unmatched.push(&[], item.bytes)?;
            }
            Ok(())
        })?;
        writers.into_iter().try_for_each(ResultWriter::finish)
    }
}

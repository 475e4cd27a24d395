//! Finds the carried rows that this month's files hold again, as exports that overlap do.
//!
//! Each row of a file stands for one carried row at most, so equal rows keep their number.

use super::report::EarlierRow;
use crate::error::{Error, Result};
use crate::format::Splitter;
use crate::task::matching::hashes::long_hash;
use crate::task::matching::intake::Intakes;
use crate::task::matching::item::{Item, NO_DAY};
use crate::task::matching::side::{ItemSide, PerSide};
use crate::task::matching::stages::Stages;

pub struct Repeats<'a> {
    stages: &'a Stages<'a>,
    /// One for each carried row. Sorted once they are all there.
    carried: Vec<Fingerprint>,
    /// The last day of any carried row. Later rows cannot be repeats.
    last_day: PerSide<Option<i32>>,
    /// The report has every column of this month's file, so that those can tell rows apart.
    has_all_columns: PerSide<bool>,
    /// The last day of the report's ledger rows so far.
    last_ledger_day: Option<i32>,
    /// The ledger's file opens with the balance of a row of that day.
    ledger_continues: bool,
    splitter: Splitter,
}

struct Fingerprint {
    hash: u64,
    /// Of equal fingerprints, the first counts the rows of the files that have it.
    rows_in_files: u32,
}

impl<'a> Repeats<'a> {
    pub fn new(stages: &'a Stages<'a>) -> Repeats<'a> {
        Repeats {
            stages,
            carried: Vec::new(),
            last_day: PerSide::default(),
            has_all_columns: PerSide::default(),
            last_ledger_day: None,
            ledger_continues: false,
            splitter: Splitter::default(),
        }
    }

    /// Must see every row of the report before any is expected.
    pub fn learn_from(&mut self, row: &EarlierRow) {
        let item = &row.item;
        self.has_all_columns[item.side] = row.has_all_columns;
        let day = Some(item.day);
        if item.side == ItemSide::Bank || item.day == NO_DAY || day < self.last_ledger_day {
            return;
        }
        if day > self.last_ledger_day {
            self.last_ledger_day = day;
            self.ledger_continues = false;
        }
        if let Some(opening) = self.stages.table(item.side).balances.opening {
            self.ledger_continues |= self.balance_of(item) == Some(digits_of(opening.to_string()));
        }
    }

    /// Notes a carried row.
    pub fn expect(&mut self, item: &Item) -> Result<()> {
        // The list doubles as it grows, and the report may be an open workbook.
        let most_bytes = self.stages.pool.shares().match_links() / 4;
        if self.carried.len() * size_of::<Fingerprint>() > most_bytes {
            return Err(Error::OverBudget("the list of carried items".into()));
        }
        self.last_day[item.side] = self.last_day[item.side].max(Some(item.day));
        let hash = self.hash_of(item);
        self.carried.push(Fingerprint {
            hash,
            rows_in_files: 0,
        });
        Ok(())
    }

    pub fn find_in(&mut self, intakes: &Intakes) -> Result<()> {
        self.carried.sort_unstable_by_key(|row| row.hash);
        intakes.each_item(|item| {
            if Some(item.day) <= self.last_day[item.side]
                && let Some(count) = self.count_of(&item)
            {
                *count = count.saturating_add(1);
            }
        })
    }

    /// Returns whether a row of the files is left that repeats this carried one, and uses it up.
    pub fn take(&mut self, item: &Item) -> bool {
        match self.count_of(item) {
            Some(count) if *count > 0 => {
                *count -= 1;
                true
            }
            _ => false,
        }
    }

    fn count_of(&mut self, item: &Item) -> Option<&mut u32> {
        let hash = self.hash_of(item);
        let position = self.carried.partition_point(|row| row.hash < hash);
        let first = self.carried.get_mut(position)?;
        (first.hash == hash).then_some(&mut first.rows_in_files)
    }

    fn hash_of(&mut self, item: &Item) -> u64 {
        let mut hash = long_hash((item.name(), item.is_difference()));
        if !self.has_all_columns[item.side] {
            return hash;
        }
        for text in item.other_texts() {
            hash = long_hash((hash, text));
        }
        if self.compares_balances(item.side) {
            hash = long_hash((hash, self.balance_of(item)));
        }
        hash
    }

    /// A running balance tells two equal payments apart. But in a ledger that is exported again,
    /// it moves with each posting that was dated back.
    fn compares_balances(&self, side: ItemSide) -> bool {
        let has_opening = self.stages.table(side).balances.opening.is_some();
        side == ItemSide::Bank || self.ledger_continues || !has_opening
    }

    fn balance_of(&mut self, item: &Item) -> Option<String> {
        let column = self.stages.table(item.side).balance()?.first();
        let cells = self.stages.plan.cells_of(item, &mut self.splitter);
        Some(digits_of(cells.text(column)))
    }
}

/// Returns what is the same in any notation of an amount.
fn digits_of(mut amount: String) -> String {
    amount.retain(|character| character.is_ascii_digit());
    amount.trim_matches('0').to_owned()
}

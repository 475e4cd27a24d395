//! Finds the carried rows that this month's files hold again, as exports that overlap do.
//!
//! Each row of a file stands for one carried row at most, so equal rows keep their number.

use crate::error::{Error, Result};
use crate::format::Splitter;
use crate::task::matching::hashes::long_hash;
use crate::task::matching::intake::Intakes;
use crate::task::matching::item::Item;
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
    /// The bank's running balance tells two equal payments apart. A ledger's moves with each
    /// posting that is dated back.
    bank_balance_column: Option<usize>,
    splitter: Splitter,
}

struct Fingerprint {
    hash: u64,
    /// Of equal fingerprints, the first counts the rows of the files that have it.
    rows_in_files: u32,
}

impl<'a> Repeats<'a> {
    pub fn new(stages: &'a Stages<'a>) -> Repeats<'a> {
        let balance = stages.table(ItemSide::Bank).balance();
        Repeats {
            stages,
            carried: Vec::new(),
            last_day: PerSide::default(),
            has_all_columns: PerSide::default(),
            bank_balance_column: balance.map(|cells| cells.first()),
            splitter: Splitter::default(),
        }
    }

    /// Notes a carried row.
    pub fn expect(&mut self, item: &Item, has_all_columns: bool) -> Result<()> {
        // The list doubles as it grows, and the report may be an open workbook.
        let most_bytes = self.stages.pool.shares().match_links() / 4;
        if self.carried.len() * size_of::<Fingerprint>() > most_bytes {
            return Err(Error::OverBudget("the list of carried items".into()));
        }
        self.has_all_columns[item.side] = has_all_columns;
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
        if let (ItemSide::Bank, Some(column)) = (item.side, self.bank_balance_column) {
            let cells = self.stages.plan.cells_of(item, &mut self.splitter);
            // Its digits are the same in any notation.
            let mut digits = cells.text(column);
            digits.retain(|character| character.is_ascii_digit());
            hash = long_hash((hash, digits.trim_matches('0')));
        }
        hash
    }
}

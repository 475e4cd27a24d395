//! Finds the rows of a report that this month's files hold again, as exports that overlap do.
//!
//! Each row of a file stands for one earlier row at most, so equal rows keep their number.

use super::overlap::Overlap;
use super::report::EarlierRow;
use crate::engine::{RecordList, Sink, SpillFile};
use crate::error::{Error, Result};
use crate::format::Splitter;
use crate::task::matching::MatchStatus;
use crate::task::matching::hashes::long_hash;
use crate::task::matching::intake::Intakes;
use crate::task::matching::item::{Item, NO_DAY};
use crate::task::matching::reason::Reason;
use crate::task::matching::results::{MatchedBy, ResultWriter};
use crate::task::matching::side::{ItemSide, PerSide};
use crate::task::matching::stages::Stages;

/// With this many bits in the filter for each earlier row, one other row in 64 passes it.
const FILTER_BITS_PER_ROW: u64 = 64;

pub struct Repeats<'a> {
    stages: &'a Stages<'a>,
    /// Has the bit of each earlier row's hash set, so that few other rows need a fingerprint.
    filter: Vec<u64>,
    /// One for each row of the files that may be a repeat, sorted.
    in_files: Vec<Fingerprint>,
    overlaps: PerSide<Overlap>,
    /// The last day of any earlier row. Later rows cannot be repeats.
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
    /// Of equal fingerprints, the first counts the rows of the files that are not yet used up.
    rows_in_files: u32,
    /// It also counts those that repeat a row that was matched.
    reconciled_rows: u32,
}

impl<'a> Repeats<'a> {
    pub fn new(stages: &'a Stages<'a>) -> Repeats<'a> {
        Repeats {
            stages,
            filter: Vec::new(),
            in_files: Vec::new(),
            overlaps: PerSide::default(),
            last_day: PerSide::default(),
            has_all_columns: PerSide::default(),
            last_ledger_day: None,
            ledger_continues: false,
            splitter: Splitter::default(),
        }
    }

    /// Must see every row of the report before the files are searched.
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

    /// Looks for the rows of the report that are on `earlier`.
    pub fn find_in(&mut self, intakes: &Intakes, earlier: [&RecordList; 2]) -> Result<()> {
        // The list doubles as it grows.
        let most_bytes = self.stages.pool.shares().match_links() / 4;
        let bits = FILTER_BITS_PER_ROW * (1 + earlier[0].count() + earlier[1].count());
        self.filter = vec![
            0;
            (bits as usize / 8)
                .min(most_bytes)
                .div_ceil(size_of::<u64>())
        ];
        for list in earlier {
            list.cursor()?.each(|_, bytes| {
                let item = Item::read(bytes);
                self.last_day[item.side] = self.last_day[item.side].max(Some(item.day));
                let hash = self.hash_of(&item);
                let (word, bit) = self.place_in_filter(hash);
                self.filter[word] |= bit;
                Ok(())
            })?;
        }
        let mut is_full = false;
        intakes.each_item(|item| {
            if is_full || Some(item.day) > self.last_day[item.side] {
                return;
            }
            let hash = self.hash_of(&item);
            let (word, bit) = self.place_in_filter(hash);
            if self.filter[word] & bit != 0 {
                self.in_files.push(Fingerprint {
                    hash,
                    rows_in_files: 1,
                    reconciled_rows: 0,
                });
                is_full = self.in_files.len() * size_of::<Fingerprint>() > most_bytes;
            }
        })?;
        if is_full {
            return Err(Error::OverBudget("the list of repeated rows".into()));
        }
        self.filter = Vec::new();
        self.in_files.sort_unstable_by_key(|row| row.hash);
        for equal in self.in_files.chunk_by_mut(|a, b| a.hash == b.hash) {
            equal[0].rows_in_files = u32::try_from(equal.len()).unwrap_or(u32::MAX);
        }
        Ok(())
    }

    /// Returns whether a row of the files is left that repeats this earlier one, and uses it up.
    pub fn take(&mut self, item: &Item) -> bool {
        let found = self
            .fingerprint_of(item)
            .filter(|row| row.rows_in_files > 0);
        let is_repeated = found.map(|row| row.rows_in_files -= 1).is_some();
        if item.day != NO_DAY && !item.is_difference() {
            self.overlaps[item.side].count(item.day, is_repeated);
        }
        is_repeated
    }

    /// Does the same for a row that was matched, and marks its repeat to be set aside.
    pub fn take_reconciled(&mut self, item: &Item) {
        if self.take(item)
            && let Some(row) = self.fingerprint_of(item)
        {
            row.reconciled_rows += 1;
        }
    }

    /// Makes a match of its own of each repeat of a matched row, and returns all other items.
    pub fn set_aside<'s>(
        mut self,
        lists: Vec<RecordList<'s>>,
        results: &mut ResultWriter,
        spill: &'s SpillFile,
    ) -> Result<Vec<RecordList<'s>>> {
        if self.in_files.iter().all(|row| row.reconciled_rows == 0) {
            return Ok(lists);
        }
        let first_day = PerSide::from_fn(|side| self.overlaps[side].first_day());
        let reason = Reason::new("already reconciled in the carried report");
        let mut left = Vec::new();
        for list in lists {
            let mut others = RecordList::new(spill, self.stages.pool.page_bytes());
            list.cursor()?.each(|_, bytes| {
                let item = Item::read(bytes);
                if !item.is_carried()
                    && first_day[item.side].is_some_and(|first| first <= item.day)
                    && let Some(row) = self.fingerprint_of(&item)
                    && row.reconciled_rows > 0
                {
                    row.reconciled_rows -= 1;
                    return results.add(MatchStatus::Matched, MatchedBy::Nothing, &reason, &[item]);
                }
                others.push(&[], bytes)
            })?;
            left.push(others);
        }
        Ok(left)
    }

    /// Returns the position of a word of the filter, and a bit of that.
    fn place_in_filter(&self, hash: u64) -> (usize, u64) {
        let word = (hash / 64) % self.filter.len() as u64;
        (word as usize, 1 << (hash % 64))
    }

    fn fingerprint_of(&mut self, item: &Item) -> Option<&mut Fingerprint> {
        if self.in_files.is_empty() || Some(item.day) > self.last_day[item.side] {
            return None;
        }
        let hash = self.hash_of(item);
        let position = self.in_files.partition_point(|row| row.hash < hash);
        self.in_files
            .get_mut(position)
            .filter(|row| row.hash == hash)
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

//! Finds the rows that share keys, by sorting all keys.

use super::forms::KeyOutcome;
use super::{Forms, ReferenceKey, linked};
use crate::budget::LargeShare;
use crate::engine::encoding::Reader;
use crate::engine::{KeyRange, RecordList, Sink, Sorted, Sorter, SpillFile};
use crate::error::{Error, Result};
use crate::task::matching::hashes::long_hash;
use crate::task::matching::item::Item;
use crate::task::matching::reason::MOST_FEE_SHARE;
use crate::task::matching::sets::DisjointSets;
use crate::task::matching::side::{ItemSide, PerSide};
use crate::workers::WorkerPool;

/// A row's place in the table of links, and whether it is settled.
const BYTES_PER_ROW: usize = size_of::<i32>() + size_of::<bool>();
/// Numbers that meet by chance could link all rows into one chain. It is cut at this length.
const MOST_ROWS_BY_CHANCE: usize = 256;
/// A key of one side alone can only show a reversal, and not among more rows than this.
const MOST_ROWS_OF_ONE_SIDE: usize = 64;
/// A reference that more rows share, without equal totals, is a category.
const MOST_ROWS_OF_REFERENCE: usize = 10_000;

/// Which rows are linked. Rows are numbered through all lists, in their order.
#[derive(Default)]
pub struct Links {
    /// `None` if no two rows share a key.
    sets: Option<DisjointSets>,
    _room: Option<LargeShare>,
}

impl Links {
    /// Links the items of `lists`, and counts what each form of key is worth.
    pub fn find(lists: &[RecordList], pool: &WorkerPool) -> Result<(Links, Forms)> {
        let sorted = sort_keys(lists, pool)?;
        let spill = SpillFile::new(pool);
        let found = pool.map(sorted.ranges()?.iter(), |range| {
            SharedKeys::find(&sorted, range, &spill, pool)
        })?;
        let mut forms = Forms::default();
        for shared in &found {
            forms.add_all(&shared.forms);
        }
        let is_empty = |shared: &SharedKeys| shared.agreeing.count() + shared.others.count() == 0;
        if found.iter().all(is_empty) {
            return Ok((Links::default(), forms));
        }

        let rows = lists.iter().map(RecordList::count).sum::<u64>() as usize;
        if rows * BYTES_PER_ROW > pool.shares().match_links() || rows > DisjointSets::MOST_MEMBERS {
            return Err(Error::OverBudget(
                "the table of rows that share a reference".into(),
            ));
        }
        let _room = pool.large_share_if(rows * BYTES_PER_ROW > pool.shares().sort_buffer())?;
        let mut joiner = Joiner {
            sets: DisjointSets::new(rows),
            is_settled: vec![false; rows],
            rows: Vec::new(),
        };
        for shared in &found {
            joiner.join_all(&shared.agreeing, true)?;
        }
        for shared in &found {
            joiner.join_all(&shared.others, false)?;
        }
        let sets = Some(joiner.sets);
        Ok((Links { sets, _room }, forms))
    }

    /// Returns what [`crate::task::matching::trail::Trail::link`] holds for a row.
    pub fn of_row(&self, row: usize) -> u32 {
        match &self.sets {
            Some(sets) if sets.size_of_set(row) > 1 => sets.root(row) as u32 + 1,
            _ => 0,
        }
    }

    /// Returns each list with the number of its first row.
    pub fn number<'l, 's>(
        lists: &'l [RecordList<'s>],
    ) -> impl Iterator<Item = (usize, &'l RecordList<'s>)> {
        lists.iter().scan(0, |next_row, list| {
            let first_row = *next_row;
            *next_row += list.count() as usize;
            Some((first_row, list))
        })
    }
}

fn sort_keys<'p>(lists: &[RecordList], pool: &'p WorkerPool) -> Result<Sorted<'p>> {
    let sorter = Sorter::new(pool);
    pool.map(Links::number(lists), |(mut row, list)| {
        let mut writer = sorter.writer();
        let mut value = Vec::new();
        list.cursor()?.each(|_, bytes| {
            let item = Item::read(bytes);
            for key in item.reference_keys() {
                value.clear();
                value.push(item.side as u8);
                value.extend(key.to_bytes());
                value.extend(item.amount.to_f64().to_be_bytes());
                value.extend((row as u32).to_be_bytes());
                writer.push(&long_hash((item.book(), key.hash)).to_be_bytes(), &value)?;
            }
            row += 1;
            Ok(())
        })?;
        writer.flush()
    })?;
    sorter.finish()
}

/// The rows of one side that have one key.
#[derive(Default)]
struct SideOfKey {
    rows: usize,
    own_references: usize,
    /// Close enough to say which keys to look at first. The passes add up exactly.
    rough_total: f64,
    has_debit: bool,
    has_credit: bool,
    /// How the first few rows write it.
    keys: Vec<ReferenceKey>,
}

/// The rows that have one key.
#[derive(Default)]
struct KeyRows {
    sides: PerSide<SideOfKey>,
    /// Their numbers, as bytes.
    rows: Vec<u8>,
}

impl KeyRows {
    fn add(&mut self, value: &[u8]) {
        let mut reader = Reader(value);
        let side = &mut self.sides[ItemSide::BOTH[usize::from(reader.byte())]];
        let key = ReferenceKey::read(reader.take(ReferenceKey::BYTES));
        let amount = f64::from_be_bytes(reader.array());
        side.rows += 1;
        side.own_references += usize::from(key.is_own_reference());
        side.rough_total += amount;
        side.has_debit |= amount < 0.0;
        side.has_credit |= amount > 0.0;
        if side.rows <= linked::MOST_ROWS_OF_RARE_KEY {
            side.keys.push(key);
        }
        self.rows.extend_from_slice(reader.0);
    }

    fn clear(&mut self) {
        for side in ItemSide::BOTH {
            let mut keys = std::mem::take(&mut self.sides[side].keys);
            keys.clear();
            self.sides[side] = SideOfKey {
                keys,
                ..SideOfKey::default()
            };
        }
        self.rows.clear();
    }

    fn keys(&self) -> impl Iterator<Item = ReferenceKey> {
        self.sides
            .bank
            .keys
            .iter()
            .chain(&self.sides.ledger.keys)
            .copied()
    }
}

/// The keys of one range that link rows. Each record is the numbers of a key's rows.
struct SharedKeys<'s> {
    /// The keys whose sides have equal totals, or nearly so under both their reference cells.
    agreeing: RecordList<'s>,
    others: RecordList<'s>,
    forms: Forms,
}

impl<'s> SharedKeys<'s> {
    fn find(
        sorted: &Sorted,
        range: &KeyRange,
        spill: &'s SpillFile,
        pool: &WorkerPool,
    ) -> Result<SharedKeys<'s>> {
        let mut shared = SharedKeys {
            agreeing: RecordList::new(spill, pool.page_bytes()),
            others: RecordList::new(spill, pool.page_bytes()),
            forms: Forms::default(),
        };
        let mut current = KeyRows::default();
        let mut current_hash = Vec::new();
        sorted.each_in(range, |hash, value| {
            if hash != current_hash {
                shared.take(&current)?;
                current.clear();
                hash.clone_into(&mut current_hash);
            }
            current.add(value);
            Ok(())
        })?;
        shared.take(&current)?;
        Ok(shared)
    }

    fn take(&mut self, key: &KeyRows) -> Result<()> {
        let PerSide { bank, ledger } = &key.sides;
        let rows = bank.rows + ledger.rows;
        let has_own = bank.own_references + ledger.own_references > 0;
        if !has_own && key.keys().all(ReferenceKey::is_mere_word) {
            return Ok(());
        }
        if bank.rows == 0 || ledger.rows == 0 {
            self.count_forms(key, KeyOutcome::OneSided);
            let side = if bank.rows > 0 { bank } else { ledger };
            let most_rows = if has_own {
                MOST_ROWS_OF_ONE_SIDE
            } else {
                linked::MOST_ROWS_OF_RARE_KEY
            };
            if side.has_debit && side.has_credit && rows <= most_rows {
                self.others.push(&[], &key.rows)?;
            }
            return Ok(());
        }

        let fewer_rows = bank.rows.min(ledger.rows);
        let is_own_on_both = bank.own_references > 0 && ledger.own_references > 0;
        if fewer_rows > linked::MOST_ROWS_OF_RARE_KEY && !is_own_on_both {
            // A number that recurs on both sides, such as a shop's, is part of a name.
            return Ok(());
        }
        let gap = (bank.rough_total - ledger.rough_total).abs();
        let size = ledger.rough_total.abs();
        // Among more rows, one may have the number by chance, and would share the others' credit.
        let outcome = if rows > 2 && !is_own_on_both {
            KeyOutcome::Shared
        } else if gap <= MOST_FEE_SHARE * size {
            KeyOutcome::Agrees
        } else if rows > 2 || key.keys().any(ReferenceKey::is_listed) {
            KeyOutcome::Shared
        } else {
            KeyOutcome::Differs
        };
        self.count_forms(key, outcome);
        let is_near_pair = rows == 2 && is_own_on_both && outcome == KeyOutcome::Agrees;
        if is_near_pair
            || (gap <= 1e-9 * size && (fewer_rows == 1 || rows <= MOST_ROWS_OF_REFERENCE))
        {
            self.agreeing.push(&[], &key.rows)
        } else if rows
            <= if has_own {
                MOST_ROWS_OF_REFERENCE
            } else {
                MOST_ROWS_BY_CHANCE
            }
        {
            self.others.push(&[], &key.rows)
        } else {
            Ok(())
        }
    }

    fn count_forms(&mut self, key: &KeyRows, outcome: KeyOutcome) {
        for written in key.keys() {
            self.forms.count(written, outcome);
        }
    }
}

struct Joiner {
    sets: DisjointSets,
    /// Whether a row has a key with equal totals. Its other keys are then there by chance.
    is_settled: Vec<bool>,
    rows: Vec<usize>,
}

impl Joiner {
    fn join_all(&mut self, keys: &RecordList, are_agreeing: bool) -> Result<()> {
        keys.cursor()?.each(|_, numbers| {
            self.rows.clear();
            for number in numbers.as_chunks().0 {
                let row = u32::from_be_bytes(*number) as usize;
                if are_agreeing || !self.is_settled[row] {
                    self.rows.push(row);
                }
            }
            self.join_rows(are_agreeing);
            Ok(())
        })
    }

    fn join_rows(&mut self, are_agreeing: bool) {
        let key_rows = self.rows.len();
        for row in &mut self.rows {
            self.is_settled[*row] |= are_agreeing;
            *row = self.sets.root(*row);
        }
        self.rows.sort_unstable();
        self.rows.dedup();
        let joined_rows: usize = self
            .rows
            .iter()
            .map(|root| self.sets.size_of_set(*root))
            .sum();
        if joined_rows > key_rows + MOST_ROWS_BY_CHANCE {
            return;
        }
        for root in self.rows.iter().skip(1) {
            self.sets.join(self.rows[0], *root);
        }
    }
}

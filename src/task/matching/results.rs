//! Stores each match and each open item as a group, in the order of a report.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use super::item::{Item, bank_less_ledger};
use super::reason::Reason;
use super::side::ItemSide;
use super::tally::Tally;
use super::{Match, MatchStatus, Pass};
use crate::engine::encoding::{self, Reader};
use crate::engine::{
    Group, GroupWriter, RecordList, Sink, SortWriter, Sorter, SpillFile, Store, StoredRow,
};
use crate::error::Result;
use crate::value::Amount;
use crate::workers::WorkerPool;

/// What has brought the items of a group together.
#[derive(Clone, Copy, PartialEq)]
pub enum MatchedBy {
    Pass(Pass),
    Hand,
    /// One of the job's own rules.
    Rule,
    /// The group is one item.
    Nothing,
}

impl MatchedBy {
    const HAND_CODE: u8 = Pass::ALL.len() as u8;
    const RULE_CODE: u8 = MatchedBy::HAND_CODE + 1;
    const NOTHING_CODE: u8 = u8::MAX;

    fn code(self) -> u8 {
        match self {
            MatchedBy::Pass(pass) => pass as u8,
            MatchedBy::Hand => MatchedBy::HAND_CODE,
            MatchedBy::Rule => MatchedBy::RULE_CODE,
            MatchedBy::Nothing => MatchedBy::NOTHING_CODE,
        }
    }

    fn of_code(code: u8) -> MatchedBy {
        match code {
            MatchedBy::HAND_CODE => MatchedBy::Hand,
            MatchedBy::RULE_CODE => MatchedBy::Rule,
            MatchedBy::NOTHING_CODE => MatchedBy::Nothing,
            pass => MatchedBy::Pass(Pass::ALL[usize::from(pass)]),
        }
    }

    /// Returns it as reports spell it.
    pub fn words(self) -> &'static str {
        match self {
            MatchedBy::Pass(pass) => pass.words(),
            MatchedBy::Hand => "by hand",
            MatchedBy::Rule => "rule",
            MatchedBy::Nothing => "",
        }
    }
}

/// The groups of all stages, while they are being found.
pub struct Results<'p> {
    sorter: Sorter<'p>,
    /// Holds the items of large groups.
    lines: Arc<SpillFile>,
    /// What the finished writers have counted.
    tally: Mutex<Tally>,
    tolerance: Amount,
    /// The day from which the ages of open items are counted.
    last_day: Option<i32>,
    pool: &'p WorkerPool,
}

impl<'p> Results<'p> {
    pub fn new(options: &Match, last_day: Option<i32>, pool: &'p WorkerPool) -> Results<'p> {
        Results {
            sorter: Sorter::with_buffer(pool.shares().match_buffers(), pool),
            lines: Store::new_spill_file(pool),
            tally: Mutex::default(),
            tolerance: options.tolerance,
            last_day,
            pool,
        }
    }

    /// Returns a writer for one worker. Its groups count only once it is finished.
    pub fn writer(&self) -> ResultWriter<'_> {
        ResultWriter {
            results: self,
            sorter: self.sorter.writer(),
            group: GroupWriter::new(&self.lines, self.pool.page_bytes()),
            tally: Tally::default(),
            key: Vec::new(),
            details: Vec::new(),
            held_open: None,
        }
    }

    /// Sorts the groups by status and then by date, and gives each its [`Numbering`] for a key.
    pub fn into_numbered_store(self, progress: Range<f32>) -> Result<(Store, Tally)> {
        let pool = self.pool;
        let sorted = self.sorter.finish()?;
        // Workers write their ranges at the same time. To tell each where its numbers start, the
        // groups are read twice.
        let control = &pool.control;
        control.begin("Numbering the matches", 2 * sorted.bytes(), progress);
        let ranges = sorted.ranges()?;
        let counts = pool.map(ranges.iter(), |range| {
            let mut count = Numbering::default();
            sorted.each_in_any_order(range, |_, group| count.advance(group))?;
            Ok(count)
        })?;
        let store = Store::in_parts(self.lines, ranges.len(), pool, |part, store| {
            let mut numbering = Numbering::default();
            for earlier in &counts[..part] {
                numbering.groups += earlier.groups;
                numbering.matches += earlier.matches;
            }
            sorted.each_in(&ranges[part], |_, group| {
                numbering.advance(group);
                store.push(numbering.to_key().as_flattened(), group)
            })
        })?;
        Ok((store, self.tally.into_inner()))
    }
}

/// Takes one worker's groups, and counts them.
pub struct ResultWriter<'r> {
    results: &'r Results<'r>,
    sorter: SortWriter<'r>,
    group: GroupWriter<'r>,
    tally: Tally,
    key: Vec<u8>,
    details: Vec<u8>,
    held_open: Option<RecordList<'r>>,
}

impl<'r> ResultWriter<'r> {
    /// Puts the open items that follow on `list`, each under its trail, for a later stage to add.
    pub fn hold_open_items(&mut self, list: RecordList<'r>) {
        self.held_open = Some(list);
    }

    pub fn take_held_items(&mut self) -> Option<RecordList<'r>> {
        self.held_open.take()
    }

    pub fn add_open(&mut self, item: Item) -> Result<()> {
        if let Some(list) = &mut self.held_open {
            self.key.clear();
            item.trail.write(&mut self.key);
            return list.push(&self.key, item.bytes);
        }
        let why = if item.is_difference() {
            "carried difference"
        } else if item.trail.is_duplicate {
            "probably entered twice"
        } else {
            ""
        };
        self.add(
            MatchStatus::Open,
            MatchedBy::Nothing,
            &Reason::new(why),
            &[item],
        )
    }

    /// Adds a match whose status follows from what its sides differ by.
    pub fn add_by_difference(
        &mut self,
        matched_by: MatchedBy,
        reason: &Reason,
        items: &[Item],
    ) -> Result<()> {
        let status = MatchStatus::of_difference(bank_less_ledger(items)?, self.results.tolerance);
        self.add(status, matched_by, reason, items)
    }

    pub fn add(
        &mut self,
        status: MatchStatus,
        by: MatchedBy,
        reason: &Reason,
        items: &[Item],
    ) -> Result<()> {
        self.tally.count(status, items, self.results.last_day)?;
        self.key.clear();
        for side in ItemSide::BOTH {
            for item in items.iter().filter(|item| item.side == side) {
                self.add_line(status, item)?;
            }
        }
        self.end_group(status, by, reason)
    }

    /// Adds a match of any size, from the bank's items and the ledger's, whose totals are equal.
    pub fn add_equal_lists(
        &mut self,
        by: MatchedBy,
        reason: &Reason,
        lists: [&RecordList; 2],
    ) -> Result<()> {
        let status = MatchStatus::Matched;
        self.tally.count_equal(lists[0].count() + lists[1].count());
        self.key.clear();
        for list in lists {
            list.cursor()?
                .each(|_, bytes| self.add_line(status, &Item::read(bytes)))?;
        }
        self.end_group(status, by, reason)
    }

    /// Adds an item to the current group, whose key is that of its earliest.
    fn add_line(&mut self, status: MatchStatus, item: &Item) -> Result<()> {
        if self.key.is_empty() || item.sort_key() < &self.key[1..] {
            self.key.clear();
            self.key.push(status.sort_rank());
            self.key.extend_from_slice(item.sort_key());
        }
        let row = StoredRow {
            // The item's bytes hold its line.
            line: 0,
            bytes: item.bytes,
        };
        self.group
            .line(status.class(), &[], [(item.side.source(), row)])
    }

    fn end_group(&mut self, status: MatchStatus, by: MatchedBy, reason: &Reason) -> Result<()> {
        self.details.clear();
        self.details.push(by.code());
        encoding::put_bytes(&mut self.details, reason.why.as_bytes());
        self.details.extend_from_slice(reason.rivals.as_bytes());
        self.group
            .finish(&self.key, status.class(), &self.details, &mut self.sorter)
    }

    pub fn finish(mut self) -> Result<()> {
        self.sorter.flush()?;
        self.results.tally.lock().add(&self.tally)
    }
}

/// How many groups, and how many matches, there are up to and including some group.
#[derive(Default)]
pub struct Numbering {
    pub groups: u64,
    pub matches: u64,
}

impl Numbering {
    /// Counts a stored group, whose first byte is its class.
    fn advance(&mut self, group: &[u8]) {
        self.groups += 1;
        if group[0] != MatchStatus::Open.class() {
            self.matches += 1;
        }
    }

    /// Returns bytes that sort in the order of the groups.
    fn to_key(&self) -> [[u8; 8]; 2] {
        [self.groups.to_be_bytes(), self.matches.to_be_bytes()]
    }

    fn of_key(key: &[u8]) -> Numbering {
        let mut reader = Reader(key);
        Numbering {
            groups: u64::from_be_bytes(reader.array()),
            matches: u64::from_be_bytes(reader.array()),
        }
    }
}

/// A stored match, or an open item.
#[derive(Clone, Copy)]
pub struct ResultGroup<'a> {
    group: &'a Group<'a>,
}

impl<'a> ResultGroup<'a> {
    pub fn new(group: &'a Group<'a>) -> ResultGroup<'a> {
        ResultGroup { group }
    }

    pub fn status(self) -> MatchStatus {
        MatchStatus::of_class(self.group.class)
    }

    pub fn numbering(self) -> Numbering {
        Numbering::of_key(self.group.key)
    }

    /// Returns the number of the match, from 1. An open item has none.
    pub fn match_number(self) -> Option<u64> {
        (self.status() != MatchStatus::Open).then(|| self.numbering().matches)
    }

    pub fn matched_by(self) -> MatchedBy {
        MatchedBy::of_code(self.group.details[0])
    }

    /// Returns [`Reason::why`] and [`Reason::rivals`].
    pub fn why_and_rivals(self) -> [&'a str; 2] {
        let mut reader = Reader(&self.group.details[1..]);
        let why = reader.bytes();
        [why, reader.0].map(|text| str::from_utf8(text).unwrap_or_default())
    }

    /// Visits its items, the bank's first.
    pub fn each_item(self, visit: impl FnMut(Item) -> Result<()>) -> Result<()> {
        self.each_item_in(0..self.group.line_count, visit)
    }

    /// Visits the items at these positions.
    pub fn each_item_in(
        self,
        positions: Range<u64>,
        mut visit: impl FnMut(Item) -> Result<()>,
    ) -> Result<()> {
        self.group.each_line_in(positions, |line| {
            for (_, row) in line.rows() {
                visit(Item::read(row.bytes))?;
            }
            Ok(())
        })
    }
}

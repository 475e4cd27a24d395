//! Stores each match and each open item as a group, in the order of a report.

use std::ops::Range;
use std::sync::Arc;

use super::item::{Item, bank_less_ledger};
use super::side::ItemSide;
use super::tally::Tally;
use super::{Match, MatchStatus, Pass};
use crate::engine::encoding::Reader;
use crate::engine::{Group, GroupWriter, Sink, SortWriter, Sorter, SpillFile, Store, StoredRow};
use crate::error::Result;
use crate::value::Amount;
use crate::workers::WorkerPool;

/// What has brought the items of a group together.
#[derive(Clone, Copy, PartialEq)]
pub enum MatchedBy {
    Pass(Pass),
    Hand,
    /// The group is one open item.
    Nothing,
}

impl MatchedBy {
    const HAND_CODE: u8 = Pass::ALL.len() as u8;
    const NOTHING_CODE: u8 = u8::MAX;

    fn code(self) -> u8 {
        match self {
            MatchedBy::Pass(pass) => pass as u8,
            MatchedBy::Hand => MatchedBy::HAND_CODE,
            MatchedBy::Nothing => MatchedBy::NOTHING_CODE,
        }
    }

    fn of_code(code: u8) -> MatchedBy {
        match code {
            MatchedBy::HAND_CODE => MatchedBy::Hand,
            MatchedBy::NOTHING_CODE => MatchedBy::Nothing,
            pass => MatchedBy::Pass(Pass::ALL[usize::from(pass)]),
        }
    }

    /// Returns it as reports and the window spell it.
    pub fn words(self) -> &'static str {
        match self {
            MatchedBy::Pass(pass) => pass.words(),
            MatchedBy::Hand => "by hand",
            MatchedBy::Nothing => "",
        }
    }
}

/// The groups of all stages, while they are being found.
pub struct Results<'p> {
    sorter: Sorter<'p>,
    /// Holds the items of large groups.
    lines: Arc<SpillFile>,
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
        }
    }

    /// Sorts the groups by status and then by date, and gives each its [`Numbering`] for a key.
    pub fn into_numbered_store(self, progress: Range<f32>) -> Result<Store> {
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
        Store::in_parts(self.lines, ranges.len(), pool, |part, store| {
            let mut numbering = Numbering::default();
            for earlier in &counts[..part] {
                numbering.groups += earlier.groups;
                numbering.matches += earlier.matches;
            }
            sorted.each_in(&ranges[part], |_, group| {
                numbering.advance(group);
                store.push(numbering.to_key().as_flattened(), group)
            })
        })
    }
}

/// Takes one worker's groups, and counts them.
pub struct ResultWriter<'r> {
    results: &'r Results<'r>,
    sorter: SortWriter<'r>,
    group: GroupWriter<'r>,
    tally: Tally,
    key: Vec<u8>,
}

impl ResultWriter<'_> {
    pub fn add_open(&mut self, item: Item) -> Result<()> {
        self.add(MatchStatus::Open, MatchedBy::Nothing, &[item])
    }

    /// Adds a match whose status follows from what its sides differ by.
    pub fn add_by_difference(&mut self, matched_by: MatchedBy, items: &[Item]) -> Result<()> {
        let difference = bank_less_ledger(items)?.abs();
        let status = if difference.is_zero() {
            MatchStatus::Matched
        } else if difference <= self.results.tolerance {
            MatchStatus::Tolerated
        } else {
            MatchStatus::AmountBreak
        };
        self.add(status, matched_by, items)
    }

    pub fn add(&mut self, status: MatchStatus, by: MatchedBy, items: &[Item]) -> Result<()> {
        self.tally.count(status, items, self.results.last_day)?;
        for side in ItemSide::BOTH {
            for item in items.iter().filter(|item| item.side == side) {
                let row = StoredRow {
                    // The item's bytes hold its line.
                    line: 0,
                    bytes: item.bytes,
                };
                let rows = [(side.source(), row)];
                self.group.line(status.class(), &[], rows)?;
            }
        }
        let earliest = items.iter().map(Item::sort_key).min().unwrap_or_default();
        self.key.clear();
        self.key.push(status.sort_rank());
        self.key.extend_from_slice(earliest);
        let details = [by.code()];
        self.group
            .finish(&self.key, status.class(), &details, &mut self.sorter)
    }

    pub fn finish(mut self) -> Result<Tally> {
        self.sorter.flush()?;
        Ok(self.tally)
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

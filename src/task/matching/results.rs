//! Stores each match and each open item as a group, and counts them.

use std::sync::Arc;

use super::item::Item;
use super::summary::{MatchStatus, Tally};
use super::{Match, Pass};
use crate::engine::{
    Group, GroupWriter, Sink, SortWriter, Sorter, SpillFile, Store, StoredRow, wire,
};
use crate::error::Result;
use crate::value::Amount;
use crate::workers::WorkerPool;

pub(crate) const SIDES: [&str; 2] = ["bank", "ledger"];

/// The columns that a report has after the sources' own.
pub(super) const ADDED: [&str; 7] = [
    "match_pass",
    "match_date",
    "match_amount",
    "match_currency",
    "match_category",
    "match_note",
    "match_carried",
];

/// How rows came to be together.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    Pass(Pass),
    Hand,
    None,
}

/// One worker's part of the result.
pub(super) struct Results<'a> {
    sorter: SortWriter<'a>,
    group: GroupWriter<'a>,
    tolerance: Amount,
    /// Open items are as old as this is later.
    last_day: Option<i32>,
    tally: Tally,
    key: Vec<u8>,
}

impl<'a> Results<'a> {
    pub fn new(
        sorter: &'a Sorter,
        lines: &'a SpillFile,
        options: &Match,
        last_day: Option<i32>,
        pool: &WorkerPool,
    ) -> Self {
        let group = GroupWriter::new(lines, pool.page_bytes());
        Results {
            sorter: sorter.writer(),
            group,
            tolerance: options.tolerance,
            last_day,
            tally: Tally::default(),
            key: Vec::new(),
        }
    }

    /// Adds a match whose status follows from what its sides differ by.
    pub fn add_by_net(&mut self, way: Way, items: &[Item]) -> Result<()> {
        let status = match Item::net(items)?.abs() {
            net if net.is_zero() => MatchStatus::Matched,
            net if net <= self.tolerance => MatchStatus::Tolerated,
            _ => MatchStatus::AmountBreak,
        };
        self.add(status, way, items)
    }

    pub fn add(&mut self, status: MatchStatus, way: Way, items: &[Item]) -> Result<()> {
        self.tally.count(status, items, self.last_day)?;
        for item in (0..2).flat_map(|side| items.iter().filter(move |item| item.side == side)) {
            self.group.line(
                status as u8,
                &[],
                [(
                    item.side.into(),
                    StoredRow {
                        line: 0,
                        bytes: item.bytes,
                    },
                )],
            )?;
        }
        let way = match way {
            Way::Pass(pass) => pass as u8,
            Way::Hand => Pass::ALL.len() as u8,
            Way::None => u8::MAX,
        };
        self.key.clear();
        self.key.push(status.urgency());
        self.key
            .extend_from_slice(items.iter().map(Item::content).min().unwrap_or_default());
        self.group
            .finish(&self.key, status as u8, &[way], &mut self.sorter)
    }

    pub fn finish(mut self) -> Result<Tally> {
        self.sorter.flush().map(|()| self.tally)
    }
}

/// Puts the groups in order of urgency, and then of date. A group's key is its position, and the number of its match.
pub(super) fn numbered(found: Sorter, lines: Arc<SpillFile>, pool: &WorkerPool) -> Result<Store> {
    let sorted = found.finish()?;
    pool.control
        .begin("Numbering the matches", 2 * sorted.bytes(), 0.85..1.0);
    let step = |[position, number]: [u64; 2], value: &[u8]| {
        [
            position + 1,
            number + u64::from(value[0] != MatchStatus::Open as u8),
        ]
    };
    let ranges = sorted.ranges()?;
    let counts = pool.map(ranges.iter(), |range| {
        let mut count = [0; 2];
        sorted
            .each_in_any_order(range, |_, value| count = step(count, value))
            .map(|()| count)
    })?;
    Store::in_parts(lines, ranges.len(), pool, |part, store| {
        let mut at = counts[..part]
            .iter()
            .fold([0; 2], |all, count| [all[0] + count[0], all[1] + count[1]]);
        sorted.each_in(&ranges[part], |_, value| {
            at = step(at, value);
            store.push(
                [at[0].to_be_bytes(), at[1].to_le_bytes()].as_flattened(),
                value,
            )
        })
    })
}

/// A stored match, or an open item.
#[derive(Clone, Copy)]
pub(crate) struct Found<'a>(pub &'a Group<'a>);

impl Found<'_> {
    pub const COLUMNS: [&'static str; 7] = ADDED;

    pub fn status(self) -> MatchStatus {
        MatchStatus::ALL[usize::from(self.0.class)]
    }

    pub fn number(self) -> Option<u64> {
        (self.status() != MatchStatus::Open).then(|| wire::word(&self.0.key[8..]))
    }

    /// The pass that made it, in words.
    pub fn way(self) -> &'static str {
        match Pass::ALL.get(usize::from(self.0.details[0])) {
            Some(pass) => pass.words(),
            None if self.status() == MatchStatus::Open => "",
            None => "by hand",
        }
    }

    /// The bank's items come first.
    pub fn each_in(
        self,
        wanted: std::ops::Range<u64>,
        mut visit: impl FnMut(Item) -> Result<()>,
    ) -> Result<()> {
        self.0.each_line_in(wanted, |line| {
            line.rows()
                .try_for_each(|(_, row)| visit(Item::read(row.bytes)))
        })
    }

    pub fn each(self, visit: impl FnMut(Item) -> Result<()>) -> Result<()> {
        self.each_in(0..u64::MAX, visit)
    }
}

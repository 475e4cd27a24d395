//! One pass over a comparison's differences, for its charts and its hints.

use std::collections::BTreeMap;

use super::Band;
use super::hints::{self, Hint};
use super::key_reader::{KeyReader, date_column};
use super::near_misses::{CellCounter, CellCounts, KeyPairCounts, LoneKeyWriter};
use crate::budget::Budget;
use crate::control::Control;
use crate::engine::{Group, Sorter};
use crate::error::Result;
use crate::task::compare::{Comparison, Status};
use crate::value::Amount;
use crate::workers::WorkerPool;

/// How many of the largest differences are kept: as many as their chart has bars.
const LARGEST_KEPT: usize = 6;

/// How a comparison's differences are distributed, and which settings would explain them.
#[derive(Debug, Default)]
pub struct Insight {
    /// The number of keys whose difference is in each band. Keys without one are left out.
    pub keys_by_band: BTreeMap<Band, u64>,
    /// The number of keys on each day of the column named `date_column`.
    pub keys_by_day: BTreeMap<i32, u64>,
    pub date_column: String,
    /// The largest differences of either sign, largest first.
    pub largest: Vec<KeyDifference>,
    pub hints: Vec<Hint>,
}

/// A key, and the amount by which it differs.
#[derive(Debug)]
pub struct KeyDifference {
    /// The key as its first row spells it. A tab joins its parts.
    pub key: String,
    pub amount: Amount,
}

impl Insight {
    /// Reads every key that is not equal.
    pub fn of(comparison: &Comparison, budget: &Budget, control: &Control) -> Result<Insight> {
        let pool = WorkerPool::new(budget, control)?;
        let lone_keys = Sorter::new(&pool);
        let new_observer = || Observer::new(comparison, &lone_keys);
        let store = &comparison.store;
        let observers = store.visit(Status::NOT_EQUAL, &pool, new_observer, Observer::observe)?;

        let mut insight = Insight::default();
        let mut cells_by_column: BTreeMap<usize, CellCounts> = BTreeMap::new();
        for observer in observers {
            insight.merge(observer.insight);
            observer.lone_keys.finish()?;
            for (column, counts) in observer.cells.by_column {
                cells_by_column.entry(column).or_default().add(counts);
            }
        }
        if let Some(column) = date_column(&comparison.schema) {
            insight.date_column = comparison.schema.column_name(column).to_owned();
        }
        // Rows that are only grouped are not expected to agree, so there is nothing to explain.
        if !comparison.options.group {
            let key_pairs = KeyPairCounts::of(lone_keys)?;
            insight.hints = hints::find(comparison, key_pairs, &cells_by_column);
        }
        Ok(insight)
    }

    /// Adds another worker's figures for the charts.
    fn merge(&mut self, other: Insight) {
        for (band, keys) in other.keys_by_band {
            *self.keys_by_band.entry(band).or_default() += keys;
        }
        for (day, keys) in other.keys_by_day {
            *self.keys_by_day.entry(day).or_default() += keys;
        }
        for difference in other.largest {
            self.keep_if_large(difference);
        }
    }

    fn is_among_largest(&self, amount: Amount) -> bool {
        match self.largest.get(LARGEST_KEPT - 1) {
            Some(smallest_kept) => amount.abs() > smallest_kept.amount.abs(),
            None => true,
        }
    }

    fn keep_if_large(&mut self, difference: KeyDifference) {
        self.largest.push(difference);
        self.largest.sort_by(|one, other| {
            let larger_first = other.amount.abs().cmp(&one.amount.abs());
            larger_first.then_with(|| one.key.cmp(&other.key))
        });
        self.largest.truncate(LARGEST_KEPT);
    }
}

/// What one worker gathers from the keys that it is shown.
struct Observer<'a> {
    insight: Insight,
    reader: KeyReader<'a>,
    lone_keys: LoneKeyWriter<'a>,
    cells: CellCounter<'a>,
}

impl<'a> Observer<'a> {
    fn new(comparison: &'a Comparison, lone_keys: &'a Sorter) -> Observer<'a> {
        Observer {
            insight: Insight::default(),
            reader: KeyReader::new(&comparison.schema),
            lone_keys: LoneKeyWriter::new(lone_keys, comparison.summary.keys),
            cells: CellCounter::new(&comparison.schema),
        }
    }

    fn observe(&mut self, group: &Group) -> Result<()> {
        let insight = &mut self.insight;
        let amount = self.reader.difference(group)?;
        if !amount.is_zero() {
            *insight.keys_by_band.entry(Band::of(amount)).or_default() += 1;
            if insight.is_among_largest(amount) {
                let key = self.reader.written_key(group)?;
                insight.keep_if_large(KeyDifference { key, amount });
            }
        }
        if let Some(day) = self.reader.day(group)? {
            *insight.keys_by_day.entry(day).or_default() += 1;
        }
        self.lone_keys.write_if_lone(group)?;
        group.each_line(|line| self.cells.count(line))
    }
}

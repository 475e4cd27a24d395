//! The rows of one window, and the order in which they are tried.

use std::ops::RangeInclusive;

use super::parties::Parties;
use super::proposals::Proposal;
use crate::error::Result;
use crate::task::matching::Pass;
use crate::task::matching::evidence::{Evidence, chance_of_amount};
use crate::task::matching::item::{Item, has_both_sides};
use crate::task::matching::results::{MatchedBy, ResultWriter};
use crate::task::matching::same_amount::{Contest, Verdict};
use crate::task::matching::side::{ItemSide, PerSide};
use crate::workers::WorkerPool;

/// A few rows say little about how often such rows come. They count as a month's.
const LEAST_SPAN_DAYS: i32 = 30;
const MOST_ROWS_OF_SHORT_BOOKS: usize = 200;
/// Larger amounts are left out of sums, which then cannot overflow.
const MOST_UNITS: u128 = 1 << 100;
/// Each round of batches may clear the way for more.
const MOST_ROUNDS: usize = 4;

/// What is often needed of an item.
#[derive(Clone, Copy)]
pub struct Row {
    pub side: ItemSide,
    pub day: i32,
    /// Its amount in the window's smallest unit, or 0 if it takes no part in sums.
    pub units: i128,
}

pub struct Window<'w, 'r> {
    pub items: &'w [Item<'w>],
    /// One for each item.
    pub rows: Vec<Row>,
    pub is_taken: Vec<bool>,
    /// The number of decimals of the rows' units.
    pub scale: u8,
    pub span_days: f64,
    pub parties: Parties<'w>,
    pub evidence: &'w Evidence<'w>,
    pub results: &'w mut ResultWriter<'r>,
    pub pool: &'w WorkerPool,
}

impl<'w, 'r> Window<'w, 'r> {
    pub fn new(
        items: &'w [Item<'w>],
        evidence: &'w Evidence<'w>,
        results: &'w mut ResultWriter<'r>,
        pool: &'w WorkerPool,
    ) -> Result<Window<'w, 'r>> {
        let scale = items
            .iter()
            .map(|item| item.amount.scale())
            .max()
            .unwrap_or(0)
            .max(2);
        let row_of = |item: &Item| {
            let units = item.amount.units_at(scale);
            Row {
                side: item.side,
                day: evidence.day_of(item),
                units: units
                    .filter(|units| units.unsigned_abs() < MOST_UNITS)
                    .unwrap_or(0),
            }
        };
        let rows: Vec<Row> = items.iter().map(row_of).collect();
        let mut span_days = rows[rows.len() - 1].day - rows[0].day + 1;
        if rows.len() <= MOST_ROWS_OF_SHORT_BOOKS {
            span_days = span_days.max(LEAST_SPAN_DAYS);
        }
        Ok(Window {
            parties: Parties::of(items, evidence, pool)?,
            is_taken: vec![false; items.len()],
            span_days: span_days.into(),
            items,
            rows,
            scale,
            evidence,
            results,
            pool,
        })
    }

    /// Takes the firm matches, and the suggestions that have a row before `settled_rows`.
    pub fn match_rows(&mut self, settled_rows: usize) -> Result<()> {
        let is_two_sided = has_both_sides(self.items);
        let takes_sums = is_two_sided && self.evidence.runs(Pass::Sum);
        let mut doubtful: Vec<Proposal> = Vec::new();
        if takes_sums {
            let batches = self.equal_batches();
            self.take_firm(batches)?;
        }
        self.contest_amounts(false)?;
        if takes_sums {
            doubtful = self.take_sums()?;
        }
        let mut pairs = self.contest_amounts(true)?;
        if self.evidence.runs(Pass::Reversal) {
            pairs.extend(self.returned_payments());
        }
        if is_two_sided && self.evidence.runs(Pass::Close) {
            doubtful.extend(self.close_amounts()?);
        }
        self.suggest(pairs, doubtful, settled_rows)
    }

    /// Takes the firm subsets and batches, and returns the doubtful.
    fn take_sums(&mut self) -> Result<Vec<Proposal>> {
        let mut doubtful = Vec::new();
        for _round in 0..MOST_ROUNDS {
            let open_rows = self.open_row_count();
            let subsets = self.take_subsets_of_related()?;
            let mut proposals = self.equal_batches();
            proposals.extend(self.subsets_of_any_party()?);
            doubtful = self.take_firm(proposals)?;
            doubtful.extend(subsets);
            if self.open_row_count() == open_rows && !self.parties.take_news() {
                break;
            }
        }
        Ok(doubtful)
    }

    pub fn open_row_count(&self) -> usize {
        self.is_taken.iter().filter(|is_taken| !**is_taken).count()
    }

    /// Returns the positions of a side's open rows that can take part in sums, in order of day.
    pub fn open_rows(&self, side: ItemSide) -> Vec<usize> {
        let is_open = |row: &usize| self.rows[*row].side == side && self.is_open(*row);
        (0..self.rows.len()).filter(is_open).collect()
    }

    pub fn is_open(&self, row: usize) -> bool {
        !self.is_taken[row] && self.rows[row].units != 0 && !self.items[row].trail.has_category
    }

    pub fn items_at(&self, rows: &[usize]) -> Vec<Item<'w>> {
        rows.iter().map(|&row| self.items[row]).collect()
    }

    /// Returns how many days after the ledger the bank has it, if `whole` goes with rows of `day`.
    pub fn delay(&self, whole: usize, day: i32) -> i32 {
        match self.rows[whole].side {
            ItemSide::Bank => self.rows[whole].day - day,
            ItemSide::Ledger => day - self.rows[whole].day,
        }
    }

    /// Returns the day by which parts are dated: the last invoice is paid, and instalments start.
    pub fn day_of_parts(&self, parts: &[usize]) -> i32 {
        match self.rows[parts[0]].side {
            ItemSide::Bank => self.rows[parts[0]].day,
            ItemSide::Ledger => self.rows[parts[parts.len() - 1]].day,
        }
    }

    /// Returns how likely an amount is to be just that of a row by chance.
    pub fn chance_of_amount(&self, row: usize) -> f64 {
        chance_of_amount(self.items[row].amount)
    }

    /// Returns what it counts for that strangers which add up are all round. Any few such amounts
    /// make another.
    pub fn ratio_of_round_parts(&self, parts: &[usize]) -> f64 {
        const RATIO_IF_ROUND: f64 = 0.05;
        let step = 5 * 10i128.pow(self.scale.into());
        if parts.iter().all(|&part| self.rows[part].units % step == 0) {
            RATIO_IF_ROUND
        } else {
            1.0
        }
    }

    /// Marks the rows of a verdict as taken, and adds it as a firm match.
    pub fn take(&mut self, verdict: &Verdict) -> Result<()> {
        for &row in &verdict.rows {
            self.is_taken[row] = true;
        }
        let items = self.items_at(&verdict.rows);
        self.results
            .add_by_difference(MatchedBy::Pass(verdict.pass), &verdict.reason, &items)
    }

    /// Weighs the open rows of each amount again, now that they have fewer rivals. Takes the firm
    /// matches, and returns the suggestions if `is_last`.
    fn contest_amounts(&mut self, is_last: bool) -> Result<Vec<Verdict>> {
        let mut open: Vec<usize> = (0..self.rows.len())
            .filter(|&row| !self.is_taken[row])
            .collect();
        let items = self.items;
        open.sort_by_key(|&row| (self.rows[row].units, items[row].amount, items[row].bytes));
        let mut suggestions = Vec::new();
        for equal in open.chunk_by(|&a, &b| items[a].amount == items[b].amount) {
            let rivals = self.items_at(equal);
            if !has_both_sides(&rivals) {
                continue;
            }
            let in_window = |mut verdict: Verdict| {
                for row in &mut verdict.rows {
                    *row = equal[*row];
                }
                verdict
            };
            let mut contest = Contest::new(&rivals, self.evidence, self.pool)?;
            contest.take_firm(is_last, &mut |verdict| self.take(&in_window(verdict)))?;
            if is_last {
                suggestions.extend(contest.suggestions().into_iter().map(in_window));
            }
        }
        Ok(suggestions)
    }
}

/// The open rows of both sides, to be found by their amount.
pub struct RowsByAmount {
    /// In order of day.
    rows: PerSide<foldhash::HashMap<i128, Vec<usize>>>,
}

impl RowsByAmount {
    pub fn of(window: &Window) -> RowsByAmount {
        let rows = PerSide::from_fn(|side| {
            let mut rows = foldhash::HashMap::<i128, Vec<usize>>::default();
            for row in window.open_rows(side) {
                rows.entry(window.rows[row].units).or_default().push(row);
            }
            rows
        });
        RowsByAmount { rows }
    }

    /// Returns a side's rows of an amount that could go with rows of `day`, unless they are many.
    pub fn near(&self, window: &Window, side: ItemSide, units: i128, day: i32) -> &[usize] {
        /// The bank has a batch or a slip no more than this many days before or after the ledger.
        const DELAYS: [i32; 2] = [-10, 62];

        let allowed = window.evidence.delays();
        let least = DELAYS[0].max(*allowed.start());
        let most = DELAYS[1].min(*allowed.end());
        let days = match side {
            ItemSide::Bank => day + least..=day + most,
            ItemSide::Ledger => day - most..=day - least,
        };
        self.between(window, side, units, days)
    }

    /// Returns a side's rows of an amount within some days, unless they are many.
    pub fn between(
        &self,
        window: &Window,
        side: ItemSide,
        units: i128,
        days: RangeInclusive<i32>,
    ) -> &[usize] {
        /// Among more rows of one amount than this, a total that fits says nothing.
        const MOST_ROWS: usize = 8;
        let Some(rows) = self.rows[side].get(&units) else {
            return &[];
        };
        let start = rows.partition_point(|&row| window.rows[row].day < *days.start());
        let end = rows.partition_point(|&row| window.rows[row].day <= *days.end());
        if end - start > MOST_ROWS {
            &[]
        } else {
            &rows[start..end]
        }
    }
}

//! What the charts show of a comparison, and the patterns in it that one setting would explain.

use std::collections::BTreeMap;

use super::query::{Gauge, band};
use super::{Comparison, Status, changed_columns};
use crate::engine::{Group, Sink, SortWriter, Sorter};
use crate::error::Result;
use crate::format::Splitter;
use crate::reading::Kind;
use crate::schema::Scratch;
use crate::value::words::{counted, grouped};
use crate::value::{Amount, TextRules};
use crate::workers::WorkerPool;

const MOST_LARGEST: usize = 6;
const CENT: Amount = Amount::new(1, 2);

#[derive(Debug, Clone, PartialEq)]
pub enum Fix {
    Ignore(String),
    IgnoreZeros,
    IgnoreCase,
    /// That of the second source.
    FlipSign,
    Tolerate(String, Amount),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Hint {
    pub text: String,
    pub fix: Fix,
}

#[derive(Debug, Default)]
pub struct Insight {
    /// The keys in each [`band`] of difference, and on each day.
    pub bands: BTreeMap<i32, u64>,
    pub days: BTreeMap<i32, u64>,
    pub date_column: String,
    /// The largest differences, each with its key as written.
    pub largest: Vec<(Amount, String)>,
    pub hints: Vec<Hint>,
    /// For each column, its changed cells: all, and those that differ only in sign, by a cent, in case or in zeros.
    cells: BTreeMap<usize, [u64; 5]>,
}

/// Looser rules, under which keys that only one side has might meet.
const LOOSER: [(TextRules, &str, Fix); 2] = [
    (
        TextRules {
            ignore_case: false,
            ignore_zeros: true,
            uri: false,
        },
        "leading zeros",
        Fix::IgnoreZeros,
    ),
    (
        TextRules {
            ignore_case: true,
            ignore_zeros: false,
            uri: false,
        },
        "upper and lower case",
        Fix::IgnoreCase,
    ),
];

struct Observer<'a> {
    comparison: &'a Comparison,
    insight: Insight,
    gauge: Gauge<'a>,
    lone_keys: SortWriter<'a>,
    splitter: Splitter,
    scratch: Scratch,
    buffers: [Vec<u8>; 4],
}

impl Insight {
    pub fn of(comparison: &Comparison, pool: &WorkerPool) -> Result<Insight> {
        let (schema, sorter) = (&comparison.schema, Sorter::new(pool));
        let start = || {
            let (insight, splitter, scratch, buffers) = Default::default();
            Observer {
                comparison,
                insight,
                gauge: Gauge::new(schema),
                lone_keys: sorter.writer(),
                splitter,
                scratch,
                buffers,
            }
        };
        let mut all = Insight {
            date_column: Gauge::new(schema)
                .date_name()
                .unwrap_or_default()
                .to_owned(),
            ..Insight::default()
        };
        for Observer {
            insight,
            mut lone_keys,
            ..
        } in comparison
            .store
            .visit(Status::NOT_EQUAL, pool, start, Observer::observe)?
        {
            lone_keys.flush()?;
            insight
                .bands
                .into_iter()
                .for_each(|(band, keys)| *all.bands.entry(band).or_default() += keys);
            insight
                .days
                .into_iter()
                .for_each(|(day, keys)| *all.days.entry(day).or_default() += keys);
            insight
                .largest
                .into_iter()
                .for_each(|(gap, key)| all.rank(gap, key));
            insight.cells.into_iter().for_each(|(column, counts)| {
                all.cells
                    .entry(column)
                    .or_default()
                    .iter_mut()
                    .zip(counts)
                    .for_each(|(all, count)| *all += count)
            });
        }
        // Each record is a rule and a loosened key, with the side that has it. A change of side within a key is a meeting.
        let (mut meetings, mut previous) = ([0; 2], (Vec::new(), 0));
        sorter.finish()?.each(|key, side| {
            meetings[usize::from(key[0])] += u64::from(previous.0 == key && previous.1 != side[0]);
            key.clone_into(&mut previous.0);
            previous.1 = side[0];
            Ok(())
        })?;
        if !comparison.options.group {
            all.explain(comparison, meetings);
        }
        Ok(all)
    }

    fn rank(&mut self, gap: Amount, key: String) {
        self.largest.push((gap, key));
        self.largest
            .sort_by(|a, b| b.0.abs().cmp(&a.0.abs()).then(a.1.cmp(&b.1)));
        self.largest.truncate(MOST_LARGEST);
    }

    fn explain(&mut self, comparison: &Comparison, meetings: [u64; 2]) {
        let (schema, keys) = (&comparison.schema, comparison.summary.keys);
        let mut hint = |text, fix| self.hints.push(Hint { text, fix });
        for ((_, what, fix), pairs) in LOOSER
            .into_iter()
            .zip(meetings)
            .filter(|(_, pairs)| *pairs > 0)
        {
            hint(
                format!(
                    "{} unmatched keys differ only in {what}.",
                    grouped(2 * pairs)
                ),
                fix,
            );
        }
        for (at, [all, sign, cent, case, zeros]) in
            self.cells.iter().map(|(at, counts)| (*at, *counts))
        {
            let (name, shared) = (
                schema.column_name(at).to_owned(),
                keys.equal + keys.tolerated + keys.changed,
            );
            let is_common = |count: u64| count * 2 > all;
            if is_common(sign) && schema.columns[at].can_flip {
                hint(
                    format!(
                        "In {}, {name} is equal but for its sign.",
                        counted(sign, "row")
                    ),
                    Fix::FlipSign,
                );
            } else if is_common(case) || is_common(zeros) {
                let (_, what, fix) = LOOSER[usize::from(case > zeros)].clone();
                hint(
                    format!(
                        "In {}, {name} differs only in {what}.",
                        counted(case.max(zeros), "row")
                    ),
                    fix,
                );
            } else if is_common(cent) && cent > 2 && schema.columns[at].tolerance.is_none() {
                hint(
                    format!(
                        "In {}, {name} differs by {CENT} or less.",
                        counted(cent, "row")
                    ),
                    Fix::Tolerate(name, CENT),
                );
            } else if shared > 2
                && comparison.summary.changed_columns.get(&name) == Some(&shared)
                && schema.sum != Some(at)
                && schema.compared.len() > 1
            {
                hint(format!("{name} differs in every row."), Fix::Ignore(name));
            }
        }
    }
}

impl Observer<'_> {
    fn observe(&mut self, group: &Group) -> Result<()> {
        let (schema, keys) = (&self.comparison.schema, self.comparison.summary.keys);
        let gap = self.gauge.gap(group)?;
        if !gap.is_zero() {
            *self.insight.bands.entry(band(gap)).or_default() += 1;
            if self
                .insight
                .largest
                .get(MOST_LARGEST - 1)
                .is_none_or(|(least, _)| gap.abs() > least.abs())
            {
                self.insight.rank(gap, schema.first_key(group)?.1);
            }
        }
        if let (_, _, Some(day)) = self.gauge.first_row(group)? {
            *self.insight.days.entry(day).or_default() += 1;
        }
        if group.class >= Status::OnlyLeft as u8 && keys.only_left.min(keys.only_right) > 0 {
            let [key, scratch, ..] = &mut self.buffers;
            for (number, (rules, ..)) in (0..).zip(LOOSER) {
                key.clear();
                for part in group.key.split(|byte| *byte == 0) {
                    key.push(number);
                    key.extend_from_slice(rules.normalise(part, scratch));
                }
                self.lone_keys.push(key, &[group.class])?;
            }
        }
        group.each_line(|line| {
            for (at, column) in
                changed_columns(line.note).filter_map(|at| Some((at, schema.columns.get(at)?)))
            {
                for ((source, row), cell) in line.rows().zip(&mut self.buffers[..2]) {
                    cell.clear();
                    column.write(
                        source,
                        &self
                            .splitter
                            .split(row.bytes, schema.sides[source].row_format),
                        cell,
                        &mut self.scratch,
                    )?;
                }
                let [a, b, loose_a, loose_b] = &mut self.buffers;
                let [zeros, case] = LOOSER.map(|(rules, ..)| {
                    column.kind == Kind::Text
                        && rules.normalise(a, loose_a) == rules.normalise(b, loose_b)
                });
                let sign = column.kind == Kind::Amount
                    && (a.strip_prefix(b"-") == Some(b) || b.strip_prefix(b"-") == Some(a));
                let cent = column.kind == Kind::Amount
                    && column
                        .distance(a, b)
                        .is_some_and(|distance| distance <= CENT);
                self.insight
                    .cells
                    .entry(at)
                    .or_default()
                    .iter_mut()
                    .zip([true, sign, cent, case, zeros])
                    .for_each(|(count, is)| *count += u64::from(is));
            }
            Ok(())
        })
    }
}

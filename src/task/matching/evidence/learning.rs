//! Learns from a sample of the rows: it matches them, takes the likely pairs for true, and does
//! both again with what those show.

use std::collections::BTreeMap;
use std::ops::Range;

use super::dates::choose_dates;
use super::examples::Example;
use super::history::History;
use super::rates::MatchRates;
use super::{Background, Context, Evidence, Examples, Objection};
use crate::budget::MIB;
use crate::engine::Sorted;
use crate::error::Result;
use crate::task::matching::groups::{ItemBuffer, read_handed_on};
use crate::task::matching::item::{Item, NO_DAY, has_both_sides};
use crate::task::matching::same_amount::Contest;
use crate::task::matching::side::{ItemSide, PerSide};
use crate::workers::WorkerPool;

const ROUNDS: usize = 4;
/// The sample ends with the amount that takes it past either limit.
const MOST_SAMPLED_ROWS: usize = 14_000;
const MOST_SAMPLED_BYTES: usize = 3 * MIB;
/// It has no more rows of one amount and side than this, nor more bytes.
const MOST_ROWS_OF_AMOUNT: usize = 3000;
const MOST_BYTES_OF_AMOUNT: usize = MIB / 2;
/// Workers take this many amounts at a time.
const GROUPS_PER_TASK: usize = 256;

/// Learns from the items of `by_amount`, of which there are `rows`, and from `linked` pairs.
pub fn learn<'a>(
    by_amount: &Sorted,
    rows: u64,
    linked: Examples,
    background: Background<'a>,
    pool: &WorkerPool,
) -> Result<Evidence<'a>> {
    let sample = Sample::take(by_amount)?;
    let items = sample.buffer.items();
    let span_days = sample.span_days();
    let linked = linked.into_examples();

    // A row that is alone with its amount stays without a partner in every round.
    let (contested, lonely): (Vec<_>, Vec<_>) = sample
        .groups
        .iter()
        .partition(|group| has_both_sides(&items[group.rows.clone()]));
    let lonely = pool.map(lonely.chunks(GROUPS_PER_TASK), |groups| {
        let rows = groups.iter().flat_map(|group| &items[group.rows.clone()]);
        let alone = |item: &Item| Outcome::alone(item, &background);
        Ok(rows.map(alone).collect::<Vec<_>>())
    })?;

    let amounts: Vec<&[Item]> = contested
        .iter()
        .map(|group| &items[group.rows.clone()])
        .collect();
    let uses_other_day = choose_dates(&amounts, &linked);
    let learn_from = |examples: Vec<Example>, rates: MatchRates| Evidence {
        background,
        uses_other_day,
        history: History::of(examples, uses_other_day),
        rates,
    };
    let mut evidence = learn_from(linked.clone(), MatchRates::new(rows, span_days));
    for _round in 0..ROUNDS {
        let seen = pool.map(contested.chunks(GROUPS_PER_TASK), |groups| {
            let mut seen = Seen::default();
            for group in groups {
                seen.add(&items[group.rows.clone()], group.is_whole, &evidence, pool)?;
            }
            Ok(seen)
        })?;
        drop(evidence);
        let mut rates = MatchRates::new(rows, span_days);
        let outcomes = seen.iter().map(|seen| &seen.outcomes).chain(&lonely);
        for outcome in outcomes.flatten() {
            rates.count(
                outcome.side,
                outcome.context,
                outcome.rows,
                outcome.with_partner,
            );
        }
        let mut examples = linked.clone();
        let mut perhaps_next_months = Vec::new();
        for seen in seen {
            examples.extend(seen.examples);
            perhaps_next_months.extend(seen.perhaps_next_months);
        }
        // A few such pairs would only vouch for each other. If most are so, the ledger is late.
        if perhaps_next_months.len() > examples.len() {
            examples.append(&mut perhaps_next_months);
        }
        evidence = learn_from(examples, rates);
    }
    Ok(evidence)
}

/// The items of the first amounts.
#[derive(Default)]
struct Sample {
    buffer: ItemBuffer,
    groups: Vec<SampledGroup>,
    /// How many rows of those amounts the bank has on each day, kept or not.
    bank_rows_by_day: BTreeMap<i32, usize>,
}

struct SampledGroup {
    rows: Range<usize>,
    is_whole: bool,
}

impl Sample {
    fn take(by_amount: &Sorted) -> Result<Sample> {
        let mut sample = Sample::default();
        let mut current_key = Vec::new();
        let mut rows = PerSide::<usize>::default();
        let mut bytes = PerSide::<usize>::default();
        by_amount.each_while(|key, value| {
            let buffer = &mut sample.buffer;
            if key != current_key {
                if buffer.count() >= MOST_SAMPLED_ROWS || buffer.bytes() >= MOST_SAMPLED_BYTES {
                    return Ok(false);
                }
                key.clone_into(&mut current_key);
                rows = PerSide::default();
                bytes = PerSide::default();
                sample.groups.push(SampledGroup {
                    rows: buffer.count()..buffer.count(),
                    is_whole: true,
                });
            }
            let group = sample.groups.last_mut().expect("no key is empty");
            let item = read_handed_on(value);
            if item.side == ItemSide::Bank && item.day != NO_DAY {
                *sample.bank_rows_by_day.entry(item.day).or_default() += 1;
            }
            if rows[item.side] < MOST_ROWS_OF_AMOUNT && bytes[item.side] < MOST_BYTES_OF_AMOUNT {
                rows[item.side] += 1;
                bytes[item.side] += item.sort_key().len();
                buffer.push(item.without_row(&mut Vec::new()));
                group.rows.end += 1;
            } else {
                group.is_whole = false;
            }
            Ok(true)
        })?;
        Ok(sample)
    }

    /// Returns how many days the bank's rows span. A few stray dates do not count.
    fn span_days(&self) -> f64 {
        let rows: usize = self.bank_rows_by_day.values().sum();
        let day_of_row = |row: usize| {
            let mut rows_so_far = 0;
            let reached = self.bank_rows_by_day.iter().find(|(_, rows)| {
                rows_so_far += **rows;
                rows_so_far > row
            });
            reached.map_or(0, |(day, _)| *day)
        };
        let tenth = rows / 10;
        f64::from(day_of_row(rows.saturating_sub(tenth + 1)) - day_of_row(tenth)) / 0.8
    }
}

/// How many of some rows that read the same are expected to have a partner.
struct Outcome {
    side: ItemSide,
    context: Context,
    rows: f64,
    with_partner: f64,
}

impl Outcome {
    fn alone(item: &Item, background: &Background) -> Outcome {
        Outcome {
            side: item.side,
            context: super::Profile::of(*item, background).context,
            rows: 1.0,
            with_partner: 0.0,
        }
    }
}

/// What one round has made of some amounts.
#[derive(Default)]
struct Seen {
    outcomes: Vec<Outcome>,
    examples: Vec<Example>,
    perhaps_next_months: Vec<Example>,
}

impl Seen {
    fn add(
        &mut self,
        items: &[Item],
        is_whole: bool,
        evidence: &Evidence,
        pool: &WorkerPool,
    ) -> Result<()> {
        let mut contest = Contest::new(items, evidence, pool)?;
        contest.each_likely_pair(|rows, objection| {
            let example = Example::of(rows, &evidence.background);
            match objection {
                Some(Objection::NextMonth) => self.perhaps_next_months.push(example),
                _ => self.examples.push(example),
            }
        });
        // Where rows were cut off, so were their partners.
        if is_whole {
            contest.each_class(|side, context, rows, with_partner| {
                self.outcomes.push(Outcome {
                    side,
                    context,
                    rows,
                    with_partner,
                });
            });
        }
        Ok(())
    }
}

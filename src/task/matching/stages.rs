//! Takes the items from one sorting to the next, until each is in a match or open.

use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::columns::{Layout, Role};
use super::decisions::Decisions;
use super::item::Item;
use super::passes::Passes;
use super::read::{Intake, Room};
use super::results::{self, Results, Way};
use super::summary::{MatchStatus, MatchSummary};
use super::{Match, Matching, carry, subsets};
use crate::engine::{Sink, SortWriter, Sorted, Sorter, SpillFile, Store, wire};
use crate::error::{Error, Result};
use crate::table::Table;
use crate::workers::WorkerPool;

/// Of the budget, for the buffers of each of the sorters that fill at one time.
const SORTER_PERCENT: usize = 8;
/// What the passes need for a row, beyond its bytes.
const BYTES_PER_ROW: usize = size_of::<Item>() + 24;

/// What the rows that a stage sees together have in common, beyond their book.
#[derive(Clone, Copy)]
pub(super) enum Stage {
    Reference,
    Amount,
    Book,
}

/// Items on their way to a stage.
pub(super) struct Waiting<'a> {
    stage: Stage,
    writer: SortWriter<'a>,
    key: Vec<u8>,
}

impl<'a> Waiting<'a> {
    pub fn new(stage: Stage, sorter: &'a Sorter) -> Waiting<'a> {
        Waiting {
            stage,
            writer: sorter.writer(),
            key: Vec::new(),
        }
    }

    pub fn push(&mut self, item: Item) -> Result<()> {
        self.key.clear();
        self.key.extend_from_slice(item.book());
        match self.stage {
            Stage::Reference => self.key.extend_from_slice(item.reference()),
            Stage::Amount => item.amount.write_canonical(&mut self.key),
            Stage::Book => self.key.extend_from_slice(&item.bytes[..4]),
        }
        self.writer.push(&self.key, item.bytes)
    }

    pub fn flush(&mut self) -> Result<()> {
        self.writer.flush()
    }
}

pub(super) fn run(
    tables: &[Table],
    layout: &Layout,
    options: &Match,
    decisions: &Decisions,
    pool: &WorkerPool,
) -> Result<Matching> {
    let [by_reference, by_amount, by_reference_again, by_day, found] =
        [(); 5].map(|()| Sorter::within(pool, SORTER_PERCENT));
    let (lines, spare, mut noted) = (
        Store::new_spill_file(pool),
        SpillFile::new(pool),
        decisions.clone(),
    );

    let bytes = tables.iter().map(Table::text_bytes).sum();
    pool.control.begin("Reading", bytes, 0.0..0.4);
    let (scans, readers) = (
        [tables[0].scan(pool)?, tables[1].scan(pool)?],
        readers(tables, layout, decisions, pool),
    );
    let rooms = [(); 2].map(|()| Room::new(pool));
    let intakes = pool.map((0..2 * readers).map(|reader| reader % 2), |side| {
        let mut intake = Intake::new(
            &by_reference,
            &spare,
            decisions.named(),
            bytes,
            &rooms[side],
            pool,
        );
        intake
            .read(side, &tables[side], &scans[side], layout, pool)
            .map(|()| (side, intake))
    })?;
    let mut all: [Vec<Intake>; 2] = Default::default();
    intakes
        .into_iter()
        .for_each(|(side, intake)| all[side].push(intake));
    let mut sides = Vec::new();
    for (intakes, scan) in all.iter_mut().zip(&scans) {
        let (first, others) = intakes.split_first_mut().expect("each side has a reader");
        first.gather(others, scan.summary())?;
        sides.push(first);
    }
    if let Some(path) = &options.carry {
        carry::each(
            path,
            tables,
            layout,
            &mut noted,
            pool,
            |fields, line, row| sides[fields.side].take(fields, line, row),
        )?;
    }
    let last_day = sides.iter().filter_map(|side| side.last_day).max();
    let new_results = || Results::new(&found, &lines, options, last_day, pool);

    let decided: Vec<_> = sides
        .iter_mut()
        .flat_map(|side| std::mem::take(&mut side.decided))
        .collect();
    let (followed, mut by_hand) = (
        decisions.follow(decided.iter().map(|bytes| Item::read(bytes))),
        new_results(),
    );
    followed
        .matches
        .iter()
        .try_for_each(|rows| by_hand.add_by_net(Way::Hand, rows))?;
    followed
        .apart
        .iter()
        .try_for_each(|item| by_hand.add(MatchStatus::Open, Way::None, &[*item]))?;
    followed
        .free
        .iter()
        .try_for_each(|item| sides[usize::from(item.side)].pass_on(*item))?;
    let mut tally = by_hand.finish()?;

    let is_flipped = sides[0].agrees_better_flipped(sides[1]);
    let overflow = sides[0].overflow.max(sides[1].overflow);
    let references = [1, 0].map(|other| sides[other].take_references());
    let sides: Vec<_> = sides
        .into_iter()
        .map(|intake| std::mem::take(&mut intake.side))
        .collect();
    let theirs = pool.map(references.into_iter().enumerate(), |(side, references)| {
        let is_needed = all[side].iter().any(Intake::has_unreferenced)
            && layout.places[side][Role::Description as usize].is_some();
        let mut theirs = if is_needed {
            references
        } else {
            Some(Vec::new())
        }
        .ok_or_else(|| {
            Error::OverBudget("the list of references to look for in descriptions".into())
        })?;
        theirs.sort_unstable();
        Ok(theirs)
    })?;
    let intakes = all
        .into_iter()
        .zip(theirs.iter())
        .flat_map(|(intakes, theirs)| intakes.into_iter().map(move |intake| (intake, theirs)));
    pool.map(intakes, |(mut intake, theirs)| {
        intake.finish(theirs, layout, &by_amount)
    })?;
    drop(theirs);

    let mut stage = |sorter: Sorter, share, next: &[(Stage, &Sorter)], work: &Work| {
        let sorted = sorter.finish()?;
        pool.control.begin("Matching", sorted.bytes(), share);
        let start = || {
            (
                new_results(),
                next.iter()
                    .map(|(stage, sorter)| Waiting::new(*stage, sorter))
                    .collect(),
            )
        };
        let done = pool.map(
            each_group(&sorted, options, start, work, pool)?.into_iter(),
            |(results, mut next)| {
                next.iter_mut()
                    .try_for_each(Waiting::flush)
                    .and_then(|()| results.finish())
            },
        )?;
        done.into_iter().try_for_each(|done| tally.add(done))
    };
    let shared = [false; 2].map(AtomicBool::new);
    stage(
        by_reference,
        0.4..0.6,
        &[(Stage::Amount, &by_amount)],
        &|passes, next| {
            if passes.has_both_sides() {
                let sides = passes
                    .items
                    .iter()
                    .filter(|item| !item.borrows())
                    .map(|item| &shared[usize::from(item.side)]);
                sides
                    .filter(|side| !side.load(Ordering::Relaxed))
                    .for_each(|side| side.store(true, Ordering::Relaxed));
            }
            passes
                .by_reference()?
                .try_for_each(|item| next[0].push(item))
        },
    )?;
    let shared = shared.map(AtomicBool::into_inner);
    stage(
        by_amount,
        0.6..0.8,
        &[
            (Stage::Reference, &by_reference_again),
            (Stage::Book, &by_day),
        ],
        &|passes, next| {
            passes
                .by_amount(shared)?
                .try_for_each(|item| next[usize::from(item.reference().is_empty())].push(item))
        },
    )?;
    stage(
        by_reference_again,
        0.8..0.85,
        &[(Stage::Book, &by_day)],
        &|passes, next| {
            passes
                .by_reference_alone()?
                .try_for_each(|item| next[0].push(item))
        },
    )?;
    let mut last = new_results();
    subsets::suggest(&by_day.finish()?, options, &mut last)?;
    tally.add(last.finish()?)?;

    let store = results::numbered(found, lines, pool)?.into();
    let mut summary = MatchSummary::new(sides, tally, is_flipped, followed.broken)?;
    summary.name_columns(tables, layout, last_day);
    Ok(Matching {
        schema: layout.schema.clone(),
        store,
        summary,
        decisions: noted,
        overflow,
        places: layout.places,
    })
}

/// How many workers read each source. The order of the rows matters if one may take its date from the
/// row above, or if a decision names one of several.
fn readers(tables: &[Table], layout: &Layout, decisions: &Decisions, pool: &WorkerPool) -> usize {
    let all_dated = tables.iter().enumerate().all(|(side, table)| {
        layout
            .date()
            .value_cells(side)
            .is_some_and(|place| table.columns[place.first()].evidence.dates == table.rows_examined)
    });
    if all_dated && decisions.named().is_empty() {
        pool.threads.div_ceil(2)
    } else {
        1
    }
}

type Work<'w> = dyn Fn(Passes, &mut [Waiting]) -> Result<()> + Sync + 'w;
type Worker<'a> = (Results<'a>, Vec<Waiting<'a>>);

/// Hands `work` the items of each key, in order of day.
fn each_group<'a>(
    sorted: &Sorted,
    options: &Match,
    start: impl Fn() -> Worker<'a> + Sync,
    work: &Work,
    pool: &WorkerPool,
) -> Result<Vec<Worker<'a>>> {
    // Only one worker at a time may hold a large group, which can then take half of the budget.
    let (turn, large, most) = (Mutex::new(()), pool.share(5), pool.memory / 2 + (16 << 20));
    pool.deal(
        sorted.ranges()?.into_iter(),
        |_| start(),
        |(results, next), range| {
            let (mut key, mut group, mut size, mut own_turn) = (Vec::new(), Vec::new(), 0, None);
            let mut settle = |group: &[u8]| {
                let items = wire::records(group)
                    .map(|(_, bytes)| Item::read(bytes))
                    .collect();
                work(
                    Passes {
                        items,
                        options,
                        results,
                        pool,
                    },
                    next,
                )
            };
            sorted.each_in(&range, |this, bytes| {
                if this != key && !group.is_empty() {
                    settle(&group)?;
                    group.clear();
                    group.shrink_to(large);
                    (size, own_turn) = (0, None);
                }
                this.clone_into(&mut key);
                wire::put_record(&mut group, &[], bytes);
                size += bytes.len() + BYTES_PER_ROW;
                if size > large && own_turn.is_none() {
                    own_turn = Some(turn.lock());
                }
                if size > most {
                    Err(Error::OverBudget(
                        "the set of rows with one amount or one reference".into(),
                    ))
                } else {
                    Ok(())
                }
            })?;
            settle(&group)
        },
    )
}

//! The steps that the starts of the sources suggest, before a comparison has run.

use std::sync::Arc;

use foldhash::HashMap;

use super::sides::{Sides, Trials};
use super::trial::{FEWEST_VALUES, distinct, holds_values, is_nearly_unique};
use super::{MOST_OTHER_SOURCES, StepHint, first_hint};
use crate::control::Control;
use crate::error::Result;
use crate::job::{Job, Opened, Task};
use crate::reading::{Source, ValueCells};
use crate::schema::ColumnsOfTwo;
use crate::table::{RowSample, Table};

const MOST_KEY_COLUMNS: usize = 4;
const MOST_LONE_COLUMNS: usize = 24;
const MOST_SHARED_COLUMNS: usize = 12;

impl Job {
    /// Returns steps that give a lone column a partner, or the sources a key to share.
    /// `may_set_key` says that the job's key is not the user's own choice.
    pub(crate) fn step_hints_of_setup(
        &self,
        opened: &[Arc<Opened>],
        may_set_key: bool,
        control: &Control,
    ) -> Result<Vec<StepHint>> {
        let mut hints = Vec::new();
        if !matches!(&self.task, Task::Compare(options) if !options.group && !options.rolls_forward())
        {
            return Ok(hints);
        }
        let names = Source::names(&self.sources);
        let tables: Vec<_> = opened.iter().map(|source| source.table.clone()).collect();
        for other in (1..tables.len()).take(MOST_OTHER_SOURCES) {
            let columns = ColumnsOfTwo::new(&tables, &self.request()?, other)?;
            // Where every column has its partner, the result will say more than the starts can.
            if columns.lone.iter().all(Vec::is_empty) {
                continue;
            }
            let starts = Starts::of([&tables[0], &tables[other]], &columns);
            let sides = || Sides {
                sources: [0, other],
                names: [&names[0], &names[other]],
                rows: &starts.rows,
                can_change_first: other == 1,
                are_rows_paired: false,
                matched: None,
            };
            let paired = starts.paired_rows();
            if let Some(rows) = &paired {
                let trials = Trials::new(Sides {
                    rows,
                    are_rows_paired: true,
                    ..sides()
                });
                hints.extend(starts.column_hints(&trials, control)?);
            } else {
                let may_set_key = may_set_key || self.key.is_empty();
                hints.extend(starts.key_hint(&Trials::new(sides()), may_set_key));
            }
        }
        Ok(hints)
    }
}

/// The first rows of two sources. Columns go by their positions among the sampled ones.
struct Starts {
    rows: [RowSample; 2],
    /// The key's columns are the first of both sides.
    key_columns: usize,
    lone: [Vec<usize>; 2],
}

impl Starts {
    fn of(tables: [&Table; 2], columns: &ColumnsOfTwo) -> Starts {
        let key = &columns.key[..columns.key.len().min(MOST_KEY_COLUMNS)];
        let mut lone = [Vec::new(), Vec::new()];
        let rows = [0, 1].map(|side| {
            let mut sampled: Vec<_> = key.iter().map(|pair| pair[side]).collect();
            for column in columns.lone[side].iter().take(MOST_LONE_COLUMNS) {
                // A step into a name that is taken would overwrite that column.
                if tables[1 - side]
                    .find(&tables[side].columns[*column].name)
                    .is_none()
                {
                    lone[side].push(sampled.len());
                    sampled.push(*column);
                }
            }
            let shared = columns.shared.iter().filter(|pair| !key.contains(pair));
            sampled.extend(shared.take(MOST_SHARED_COLUMNS).map(|pair| pair[side]));
            RowSample::of_start(tables[side], sampled.into_iter().map(ValueCells::Cell))
        });
        Starts {
            rows,
            key_columns: key.len(),
            lone,
        }
    }

    /// Returns the rows that the key brings together, or else two lone columns of the same IDs.
    fn paired_rows(&self) -> Option<[RowSample; 2]> {
        let key: Vec<_> = (0..self.key_columns).collect();
        self.rows_paired_by([&key, &key]).or_else(|| {
            let [ours, theirs] = self.lone_id_columns()?;
            self.rows_paired_by([&[ours], &[theirs]])
        })
    }

    fn lone_id_columns(&self) -> Option<[usize; 2]> {
        let [ours, theirs] = [0, 1].map(|side| {
            let mut ids = Vec::new();
            for &position in &self.lone[side] {
                let column = &self.rows[side].columns[position];
                if !holds_values(column) && is_nearly_unique(column) {
                    ids.push((position, distinct(&column.cells)));
                }
            }
            ids
        });
        let mut links = Vec::new();
        for (our_column, our_ids) in &ours {
            for (their_column, their_ids) in &theirs {
                links.push((
                    our_ids.intersection(their_ids).count(),
                    [*our_column, *their_column],
                ));
            }
        }
        links.into_iter().max().map(|(_, columns)| columns)
    }

    fn rows_paired_by(&self, key: [&[usize]; 2]) -> Option<[RowSample; 2]> {
        let [ours, theirs] = [0, 1].map(|side| row_by_key(&self.rows[side], key[side]));
        let mut pairs = Vec::new();
        for (key, our_row) in &ours {
            if let (Some(our_row), Some(Some(their_row))) = (our_row, theirs.get(key)) {
                pairs.push((*our_row, *their_row));
            }
        }
        let are_whole = self.rows.iter().all(|rows| rows.is_whole);
        let is_most = pairs.len() * 2 > self.rows[0].rows().min(self.rows[1].rows());
        if pairs.len() < FEWEST_VALUES || (are_whole && !is_most) {
            return None;
        }
        pairs.sort();
        let (our_rows, their_rows): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        Some([
            self.rows[0].select(&our_rows),
            self.rows[1].select(&their_rows),
        ])
    }

    /// Returns a hint for each lone column that can be made, and none for its way back.
    fn column_hints(&self, trials: &Trials, control: &Control) -> Result<Vec<StepHint>> {
        let mut hints: Vec<StepHint> = Vec::new();
        for trial in trials.of_lone_columns(&self.lone) {
            control.check()?;
            let is_spoken_for =
                |hint: &StepHint| hint.reads(trial.theirs.source, &trial.wanted.name);
            if !hints.iter().any(is_spoken_for) {
                hints.extend(first_hint(&[trial]).map(|(_, hint)| hint));
            }
        }
        Ok(hints)
    }

    fn key_hint(&self, trials: &Trials, may_set_key: bool) -> Option<StepHint> {
        let of_key = (0..self.key_columns).find_map(|column| trials.of_pair([column, column]));
        of_key.or_else(|| {
            let mut of_lone_columns = trials.of_lone_columns(&self.lone);
            of_lone_columns.sort_by_cached_key(|trial| !is_nearly_unique(trial.wanted));
            let (trial, hint) = first_hint(&of_lone_columns)?;
            let suits_as_key = is_nearly_unique(trial.wanted) || self.key_columns == 0;
            if may_set_key && suits_as_key && !holds_values(trial.wanted) {
                return Some(hint.with_key(&trial.wanted.name));
            }
            Some(hint)
        })
    }
}

/// Returns each key's row, or `None` for a key with several.
fn row_by_key(rows: &RowSample, key: &[usize]) -> HashMap<Vec<String>, Option<usize>> {
    let mut row_by_key = HashMap::default();
    for row in 0..rows.rows() {
        let parts = key.iter().map(|column| rows.columns[*column].meaning(row));
        row_by_key
            .entry(parts.collect())
            .and_modify(|row| *row = None)
            .or_insert(Some(row));
    }
    row_by_key
}

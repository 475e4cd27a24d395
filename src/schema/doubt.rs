//! The one policy for a cell such as `1.234` or `01/02/2026`, whose notation nothing settles.
//!
//! **A guess stands only if the other reading would not change the result.** A task says how it
//! uses each column and which of its figures count, and is run again with the other reading to see.
//! If the result depends on the guess, the job stops with a question.
//!
//! One thing softens this. Where two sources write a column in the same form, reading both alike is
//! sound for telling equal cells from unequal ones. That guess falls only if reading them
//! differently makes more rows agree.

use super::Schema;
use crate::error::{Doubt, Error, Question, Result};
use crate::reading::Kind;
use crate::table::Table;

/// A source whose notation for one column is a guess.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Guess {
    pub source: usize,
    pub basis: Basis,
}

/// What speaks for a guess.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Basis {
    Nothing,
    /// Another source writes the column in the same form, and is read alike.
    SharedForm,
    /// The other reading is a rare one: a two-digit year first.
    Convention,
}

/// How a column's values bear on a task's result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Use {
    /// They are only tested for being equal.
    Compared,
    /// The nearer they are, the likelier two rows pair.
    Paired,
    /// They are added up or held to a tolerance, so their size counts.
    Measured,
}

/// A paired column, as a run has used it.
#[derive(Debug, Clone, Copy)]
pub struct UsedColumn {
    pub position: usize,
    pub how: Use,
    /// Some rows disagree that another reading of this column might bring together.
    pub may_explain_differences: bool,
}

/// What a task compares between two runs of one job.
pub trait Figures {
    /// Returns whether the user would see another result.
    fn differ_from(&self, other: &Self) -> bool;

    /// Returns whether more rows agree here.
    fn agree_better_than(&self, other: &Self) -> bool;
}

/// What makes a guess fall. The later is the stricter.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
enum Test {
    BetterAgreement,
    AnyChange,
}

/// One run with the other reading.
struct Trial<'s> {
    /// The cell to ask about if the guess falls.
    doubt: &'s Doubt,
    kind: Kind,
    /// The sources that are read the other way.
    sources: Vec<usize>,
    test: Test,
}

/// The runs that it takes to test all of a schema's guesses.
pub struct Trials<'s> {
    schema: &'s Schema,
    trials: Vec<Trial<'s>>,
}

impl<'s> Trials<'s> {
    pub fn plan(schema: &'s Schema, used: &[UsedColumn]) -> Trials<'s> {
        let mut trials = Trials {
            schema,
            trials: Vec::new(),
        };
        for used_column in used {
            trials.plan_column(used_column);
        }
        trials
    }

    pub fn is_empty(&self) -> bool {
        self.trials.is_empty()
    }

    /// Fails with a question if some other reading gives figures that make a guess fall.
    pub fn run<F: Figures>(&self, ours: &F, run: impl Fn(Schema) -> Result<F>) -> Result<()> {
        for trial in &self.trials {
            let other = run(read_the_other_way(self.schema, &trial.sources, trial.kind))?;
            let has_changed = trial.test == Test::AnyChange && other.differ_from(ours);
            if has_changed || other.agree_better_than(ours) {
                return Err(question(trial.kind, trial.doubt.clone()));
            }
        }
        Ok(())
    }

    fn plan_column(&mut self, used: &UsedColumn) {
        let column = &self.schema.columns[used.position];
        let all_sources: Vec<_> = column.guesses.iter().map(|guess| guess.source).collect();
        for guess in &column.guesses {
            let field = column.fields[guess.source].as_ref();
            let Some(doubt) = field.and_then(|field| field.doubt.as_ref()) else {
                continue;
            };
            let mut add = |sources: Vec<usize>, test: Test| {
                self.add(Trial {
                    doubt,
                    kind: column.kind,
                    sources,
                    test,
                });
            };
            if guess.basis == Basis::Nothing {
                add(vec![guess.source], Test::AnyChange);
            } else if used.may_explain_differences {
                add(vec![guess.source], Test::BetterAgreement);
            }
            // Sources that share a form can be wrong together. That leaves equal cells equal, but
            // changes their sizes and their distances.
            match used.how {
                _ if guess.basis == Basis::Convention => {}
                Use::Compared => {}
                Use::Paired => add(all_sources.clone(), Test::BetterAgreement),
                Use::Measured => add(all_sources.clone(), Test::AnyChange),
            }
        }
    }

    /// Adds a trial, unless one with the same reading is at least as strict.
    fn add(&mut self, trial: Trial<'s>) {
        let is_covered = self.trials.iter().any(|known| {
            known.kind == trial.kind && known.sources == trial.sources && known.test >= trial.test
        });
        if !is_covered {
            self.trials.push(trial);
        }
    }
}

/// Applies the policy to a table whose cells all go into the result with their meanings, as a
/// statement's do when a folder is merged. Any other reading changes that result, so no run is
/// needed.
pub fn refuse_guesses(table: &Table) -> Result<()> {
    for column in &table.columns {
        if let Some(example) = column.doubtful_cell(column.kind()) {
            return Err(question(column.kind(), table.doubt(column, example)));
        }
    }
    Ok(())
}

fn question(kind: Kind, doubt: Doubt) -> Error {
    match kind {
        Kind::Date => Question::DateOrder(doubt).into(),
        _ => Question::Decimal(doubt).into(),
    }
}

/// Gives all doubtful columns of one kind in these sources the other notation, since a file has one
/// habit throughout.
fn read_the_other_way(schema: &Schema, sources: &[usize], kind: Kind) -> Schema {
    let mut schema = schema.clone();
    for column in schema
        .columns
        .iter_mut()
        .filter(|column| column.kind == kind)
    {
        for source in sources {
            if let Some(field) = &mut column.fields[*source]
                && field.doubt.is_some()
            {
                let notation = &mut field.notation;
                notation.decimal = notation.decimal.other();
                notation.order = notation.other_order.unwrap_or(notation.order);
            }
        }
    }
    schema
}

//! Opens a source of any kind: a file, a pipe, a packed set, or a folder of statements.

use super::Job;
use crate::budget::Budget;
use crate::control::Control;
use crate::error::{Error, Question, Result};
use crate::reading::{Expectation, Source};
use crate::table::{Inspection, Table};
use crate::task::statements;
use crate::workers::WorkerPool;

pub(super) fn open(source: &Source, expect: &Expectation, pool: &WorkerPool) -> Result<Table> {
    if source.is_statements() {
        statements::merge(source, pool)?.table(source, pool)
    } else {
        Table::open(source, expect, pool)
    }
}

impl Job {
    pub(super) fn open(&self, pool: &WorkerPool) -> Result<Vec<Table>> {
        let (folders, files): (Vec<_>, Vec<_>) =
            (0..self.sources.len()).partition(|at| self.sources[*at].is_statements());
        let sources: Vec<_> = files.iter().map(|at| self.sources[*at].clone()).collect();
        let mut tables = Table::open_all(&sources, |at| self.expect(files[at]), pool)?;
        for at in folders {
            tables.insert(
                at,
                open(&self.sources[at], &Expectation::default(), pool)
                    .map_err(|error| of_source(error, at))?,
            );
        }
        Ok(tables
            .into_iter()
            .zip(Source::names(&self.sources))
            .map(|(table, name)| table.named(name))
            .collect())
    }
}

/// A folder does not know which of the job's sources it is.
pub(super) fn of_source(mut error: Error, at: usize) -> Error {
    if let Error::Question(question) = &mut error {
        match &mut **question {
            Question::Decimal(doubt) | Question::DateOrder(doubt) => doubt.source = at,
            Question::Overlap { folder, .. } => *folder = at,
            _ => {}
        }
    }
    error
}

/// Reads the whole source, and says how.
///
/// ```
/// let source = tieout::Source::new("fixtures/accounts-march.csv");
/// let inspection = tieout::inspect(&source, &Default::default(), &Default::default())?;
/// assert_eq!(inspection.columns[0].name, "account");
/// # Ok::<(), tieout::Error>(())
/// ```
pub fn inspect(source: &Source, budget: &Budget, control: &Control) -> Result<Inspection> {
    let pool = &WorkerPool::new(budget, control)?;
    crate::table::inspect(
        open(&source.resolved()?, &Expectation::default(), pool)?,
        pool,
    )
}

/// Gives each data row's cells, once the whole source has been found sound.
pub fn inspect_rows(
    source: &Source,
    budget: &Budget,
    control: &Control,
    mut visit: impl FnMut(&[String]) -> Result<()>,
) -> Result<()> {
    let pool = &WorkerPool::new(budget, control)?;
    let mut table = open(&source.resolved()?, &Expectation::default(), pool)?;
    table.check_all(pool)?;
    table.scan(pool)?.each_row(pool, |row| {
        let value = |column| String::from_utf8_lossy(&row.cells.value(column)).into_owned();
        visit(
            &(0..row.cells.used().max(table.columns.len()))
                .map(value)
                .collect::<Vec<_>>(),
        )
    })
}

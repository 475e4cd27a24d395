//! Opens a source of any kind: a file, a pipe, a packed set, or a folder of statements.

use super::Job;
use crate::budget::Budget;
use crate::control::{Control, Crew};
use crate::error::{Error, Question, Result};
use crate::source::{self, Expect, Inspection, Source, Table};
use crate::statements;

pub(super) fn open(source: &Source, expect: &Expect, crew: &Crew) -> Result<Table> {
    if source.is_statements() {
        statements::merge(source, crew)?.table(source, crew)
    } else {
        Table::open(source, expect, crew)
    }
}

impl Job {
    pub(super) fn open(&self, crew: &Crew) -> Result<Vec<Table>> {
        let (folders, files): (Vec<_>, Vec<_>) =
            (0..self.sources.len()).partition(|at| self.sources[*at].is_statements());
        let sources: Vec<_> = files.iter().map(|at| self.sources[*at].clone()).collect();
        let mut tables = Table::open_all(&sources, |at| self.expect(files[at]), crew)?;
        for at in folders {
            tables.insert(
                at,
                open(&self.sources[at], &Expect::default(), crew)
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
    let crew = &Crew::new(budget, control)?;
    source::inspect(open(&source.resolved()?, &Expect::default(), crew)?, crew)
}

/// Gives each data row's cells, once the whole source has been found sound.
pub fn inspect_rows(
    source: &Source,
    budget: &Budget,
    control: &Control,
    mut visit: impl FnMut(&[String]) -> Result<()>,
) -> Result<()> {
    let crew = &Crew::new(budget, control)?;
    let mut table = open(&source.resolved()?, &Expect::default(), crew)?;
    table.check_all(crew)?;
    table.scan(crew)?.each_row(crew, |row| {
        let value = |column| String::from_utf8_lossy(&row.cells.value(column)).into_owned();
        visit(
            &(0..row.cells.used().max(table.columns.len()))
                .map(value)
                .collect::<Vec<_>>(),
        )
    })
}

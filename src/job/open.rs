//! Opens a source of any kind: a file, a pipe, a packed set, or a folder of statements.

use super::{Audience, Job, Task};
use crate::budget::Budget;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::prepare::{self, Manner, OwnCells};
use crate::reading::{Expectation, Source};
use crate::table::{self, Inspection, Table};
use crate::task::statements;
use crate::workers::WorkerPool;

/// A zip of lists is no folder of statements, whatever it holds.
fn is_merged(source: &Source, expect: &Expectation) -> bool {
    (!expect.list || source.path.is_dir()) && source.is_statements()
}

fn open(source: &Source, expect: &Expectation, pool: &WorkerPool) -> Result<Table> {
    if is_merged(source, expect) {
        statements::merge(source, pool)?.table(source, pool)
    } else {
        Table::open(source, expect, pool)
    }
}

/// Opens a source that belongs to no job.
fn open_alone(source: &Source, pool: &WorkerPool) -> Result<Table> {
    source.ask_about_parts(std::slice::from_ref(source))?;
    let expectation = Expectation {
        names: source.columns_behind(Vec::new()),
        ..Expectation::default()
    };
    let table = open(&source.resolved()?, &expectation, pool)?;
    prepare::apply(table, &source.prepare, Manner::WHOLE, pool)
}

impl Job {
    /// Returns whether the source at this position is read as a folder of statements.
    pub(crate) fn merges(&self, position: usize) -> bool {
        matches!(self.task, Task::Statements(_))
            || is_merged(&self.sources[position], &self.expect(position))
    }

    /// Returns a source with the files that it now stands for, unless that is in doubt.
    pub(super) fn resolved_source(&self, position: usize) -> Result<Source> {
        let source = &self.sources[position];
        let answered = source.ask_about_parts(&self.sources);
        answered.map_err(|error| error.of_source(position))?;
        source.resolved()
    }

    /// Opens and prepares every source, each under a name that tells it from the others.
    pub(super) fn open(&self, audience: Audience, pool: &WorkerPool) -> Result<Vec<Table>> {
        let mut files = Vec::new();
        let mut file_positions = Vec::new();
        let mut folder_positions = Vec::new();
        for (position, source) in self.sources.iter().enumerate() {
            if self.merges(position) || source.is_in_parts() {
                folder_positions.push(position);
            } else {
                files.push(source.clone());
                file_positions.push(position);
            }
        }
        // Files are opened side by side. A folder or parts take all the workers by themselves.
        let expect = |file: usize| Expectation {
            only_columns: self.columns_looked_at(file_positions[file], audience),
            ..self.expect(file_positions[file])
        };
        let mut tables = Table::open_all(&files, expect, pool).map_err(|error| match error {
            Error::FileFault {
                position: Some(file),
                ..
            } => error.of_source(file_positions[file]),
            _ => error,
        })?;
        for position in folder_positions {
            let table = self.open_source(&self.sources[position], position, pool)?;
            tables.insert(position, table);
        }
        let mut prepared = Vec::new();
        for (table, name) in tables.into_iter().zip(Source::names(&self.sources)) {
            let position = prepared.len();
            let mut manner = Manner::WHOLE;
            if position == 0 && matches!(self.task, Task::Subtract(_)) {
                // A delete list is written as the index spells it.
                manner.own_cells = OwnCells::Kept;
            }
            let table = prepare::apply(
                table.named(name),
                &self.sources[position].prepare,
                manner,
                pool,
            );
            prepared.push(table.map_err(|error| error.of_source(position))?);
        }
        Table::doubt_emptied(&mut prepared);
        Ok(prepared)
    }

    /// Lists the columns of a source that a run looks at, or none if it may look at any.
    fn columns_looked_at(&self, source: usize, audience: Audience) -> Vec<String> {
        let Audience::Script { is_only_ids, .. } = audience else {
            return Vec::new();
        };
        let expectation = self.expect(source);
        let mut names = expectation.names;
        match &self.task {
            _ if !self.sources[source].prepare.is_empty() => names.clear(),
            _ if !self.also_map.is_empty() => names.clear(),
            _ if names.is_empty() || expectation.keep_list => {}
            Task::Subtract(options) if is_only_ids && options.reviewed.is_none() => {
                names.extend(options.list.clone());
            }
            Task::Pack if is_only_ids => {}
            _ => names.clear(),
        }
        names
    }

    /// Opens `source` as the one at this position in the job.
    pub(super) fn open_source(
        &self,
        source: &Source,
        position: usize,
        pool: &WorkerPool,
    ) -> Result<Table> {
        open(source, &self.expect(position), pool).map_err(|error| error.of_source(position))
    }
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
    let pool = WorkerPool::new(budget, control)?;
    let table = open_alone(source, &pool)?;
    table::inspect(table, &pool)
}

/// Gives each data row's cells, once the whole source has been found sound.
pub fn inspect_rows(
    source: &Source,
    budget: &Budget,
    control: &Control,
    mut visit: impl FnMut(&[String]) -> Result<()>,
) -> Result<()> {
    let pool = &WorkerPool::new(budget, control)?;
    let mut table = open_alone(source, pool)?;
    table.check_all(pool)?;
    table.scan(pool)?.each_row(pool, |row| {
        let width = row.cells.used().max(table.columns.len());
        let mut cells = Vec::with_capacity(width);
        for column in 0..width {
            cells.push(String::from_utf8_lossy(&row.cells.value(column)).into_owned());
        }
        visit(&cells)
    })
}

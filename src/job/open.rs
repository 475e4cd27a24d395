//! Opens a source of any kind: a file, a pipe, a packed set, or a folder of statements.

use super::{Job, Task};
use crate::budget::Budget;
use crate::control::Control;
use crate::error::Result;
use crate::reading::{Expectation, Source};
use crate::schema;
use crate::table::{self, Inspection, Table};
use crate::task::statements;
use crate::workers::WorkerPool;

fn open(source: &Source, expect: &Expectation, pool: &WorkerPool) -> Result<Table> {
    if source.is_statements() {
        statements::merge(source, pool)?.table(source, pool)
    } else {
        Table::open(source, expect, pool)
    }
}

impl Job {
    /// Opens every source, each under a name that tells it from the others.
    pub(super) fn open(&self, pool: &WorkerPool) -> Result<Vec<Table>> {
        let mut files = Vec::new();
        let mut file_positions = Vec::new();
        let mut folder_positions = Vec::new();
        for (position, source) in self.sources.iter().enumerate() {
            if source.is_statements() {
                folder_positions.push(position);
            } else {
                files.push(source.clone());
                file_positions.push(position);
            }
        }
        // Files are opened side by side. Merging a folder takes all the workers by itself.
        let mut tables = Table::open_all(&files, |file| self.expect(file_positions[file]), pool)?;
        for position in folder_positions {
            let table = self.open_source(&self.sources[position], position, pool)?;
            tables.insert(position, table);
        }
        let named = tables.into_iter().zip(Source::names(&self.sources));
        let mut tables: Vec<_> = named.map(|(table, name)| table.named(name)).collect();
        if matches!(self.task, Task::Subtract(_)) {
            schema::prepare_ids(&mut tables, &self.request()?, pool)?;
        }
        Ok(tables)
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
    let table = open(&source.resolved()?, &Expectation::default(), &pool)?;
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
    let mut table = open(&source.resolved()?, &Expectation::default(), pool)?;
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

//! A task's result, as a job needs it to guard it and to write it.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::compare::Notes;
use super::matching::Decisions;
use super::subtract::EarlierLists;
use super::{Fact, Summary, Task};
use crate::engine::View;
use crate::error::{Hold, Result};
use crate::packed::PackedDeletionSet;
use crate::publish::{Ids, Publish};
use crate::reading::Source;
use crate::report::{Cover, Destination, Format, List, Papers, Report};
use crate::table::Table;
use crate::workers::WorkerPool;

/// What a task has found.
pub(crate) trait Findings: Any + Send + Sync {
    fn summary(&self) -> Summary<'_>;

    /// Returns every group that belongs in a report or a list, or `None` if there are no rows.
    fn whole(&self) -> Option<View>;

    /// Returns what turns the groups of `view` into a report's rows, or `None` if there are no
    /// rows.
    fn report<'a>(
        &'a self,
        view: &View,
        format: Format,
        extras: &'a Extras,
    ) -> Option<Box<dyn Report + 'a>>;

    /// Returns what a reader needs to know about the columns of a workbook or a page.
    fn legend(&self) -> Vec<Fact> {
        self.summary().figures().legend()
    }

    /// Returns how far a person's review of the result has come, for a report's cover.
    fn review_facts(&self, _extras: &Extras, _pool: &WorkerPool) -> Result<Vec<Fact>> {
        Ok(Vec::new())
    }

    /// Returns the statement and the lists that a workbook or a page starts with, if it has any.
    fn papers(&self, _export: &Export, _view: &View, _cover: &Cover) -> Result<Option<Papers<'_>>> {
        Ok(None)
    }

    /// Writes the entries to post, for a task whose options name a file for them.
    fn write_journal(&self, _export: &Export, _destination: &mut Destination) -> Result<()> {
        Ok(())
    }

    /// Returns what to write of `view`, if this format gets plain lines in place of a report.
    fn list(&self, _view: &View, _format: Format) -> Option<List<'_>> {
        None
    }

    /// Returns the result as IDs, if it can be written as a packed set.
    fn deletions(&self) -> Option<&dyn Deletions> {
        None
    }

    /// Returns the reasons why the result must not be written unasked.
    fn holds(&self) -> &[Hold] {
        &[]
    }

    /// Returns what a saved job is to remember once this delete list is written.
    fn later_lists(&self) -> Option<&EarlierLists> {
        None
    }

    /// Returns the entries that a reviewed workbook keeps, each with its note.
    fn kept_by_reviewer(&self) -> Option<&BTreeMap<String, String>> {
        None
    }

    /// Fails if writing over the file at `path` would lose someone's work.
    fn check_replaceable(&self, _path: &Path, _format: Format, _pool: &WorkerPool) -> Result<()> {
        Ok(())
    }

    /// Returns whether a source that the task opened by itself has changed since the run.
    #[cfg(feature = "gui")]
    fn is_stale(&self, _source: &Source) -> bool {
        false
    }

    /// Does what must wait until every output of the job has been written.
    fn after_writing(&self, _sources: &[Source]) -> Result<()> {
        Ok(())
    }
}

/// A result that is a set of deleted IDs.
pub(crate) trait Deletions {
    fn deleted_ids(&self, pool: &WorkerPool) -> Result<Arc<Ids>>;

    /// Returns a clause that says why the restored IDs may be out of date, if they may.
    fn staleness(&self) -> Option<String> {
        None
    }

    /// Returns the IDs of a published set that are no longer deleted, if the result can tell.
    fn restored_ids(&self, _set: &PackedDeletionSet, _pool: &WorkerPool) -> Result<Option<Ids>> {
        Ok(None)
    }
}

/// What a job hands its result for one export.
pub(crate) struct Export<'a> {
    pub task: &'a Task,
    pub tables: &'a [Table],
    pub extras: &'a Extras,
    pub pool: &'a WorkerPool,
}

/// What an export takes beyond the result itself.
#[derive(Default)]
pub(crate) struct Extras {
    /// Only these groups, and what they are in words.
    pub part: Option<(View, String)>,
    pub publish: Publish,
    pub notes: Notes,
    /// The decisions as they are now, for the notes that were written since the run.
    pub decisions: Decisions,
}

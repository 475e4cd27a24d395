//! What a task says about itself, and how it is run.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::matching::Decisions;
use super::subtract::{EarlierLists, Spares};
use super::{Findings, SharedOptions, Task};
use crate::error::Result;
use crate::options::Declaration;
use crate::reading::Source;
use crate::report::Format;
use crate::schema::{Purpose, Request};
#[cfg(feature = "gui")]
use crate::table::Preview;
use crate::table::Table;
use crate::workers::WorkerPool;

/// A task with its options. A job knows a task only through this trait.
pub(crate) trait Definition {
    /// Returns the task's name, which is also its command.
    fn verb(&self) -> &'static str;

    /// Returns this task with every option at its default.
    fn default_task(&self) -> Task;

    /// Declares its own options and the shared ones that it follows, in the order of its help.
    fn declare<'a>(&'a mut self, shared: SharedOptions<'a>) -> Vec<Declaration<'a>>;

    /// Returns the fewest and the most sources that it takes.
    fn source_counts(&self) -> RangeInclusive<usize>;

    /// Returns how many sources its command can take without a flag. Any others are options.
    #[cfg(feature = "gui")]
    fn most_positional_sources(&self) -> usize {
        *self.source_counts().end()
    }

    fn source_form(&self) -> SourceForm;

    /// Returns the formats in which its result can be written.
    fn formats(&self) -> &'static [Format];

    /// Finds the result, and writes nothing.
    fn run(&self, context: Context) -> Result<Arc<dyn Findings>>;

    /// Adds the task's options to the job's key, column pairs and text rules.
    fn request(&self, shared: Request) -> Result<Request> {
        Ok(Request {
            purpose: Purpose::Ids,
            ..shared
        })
    }

    /// Returns the file that it reads besides its sources, if there is one.
    fn extra_input(&self) -> Option<&Path> {
        None
    }

    /// Returns the file that takes the entries to post, if there is one.
    fn journal(&self) -> Option<&Path> {
        None
    }

    /// Returns both of those, for saving and loading a job with relative paths.
    fn other_paths_mut(&mut self) -> OtherPaths<'_> {
        OtherPaths::default()
    }

    /// Swaps the options that belong to the first source with those of the second.
    #[cfg(feature = "gui")]
    fn swap_sides(&mut self) {}

    /// Drops every option that names this column.
    fn forget_column(&mut self, _name: &str) {}

    /// Drops every option that holds a cell of a source, which the history must not keep.
    fn forget_cells(&mut self) {}

    /// Puts a likely key into the request, and the column pairs that this key needs.
    #[cfg(feature = "gui")]
    fn suggest_key(&self, tables: &[Table], previews: &[&Preview], request: &mut Request) {
        request.key = crate::schema::likely_key(tables, previews, request);
    }

    /// Returns the column that it adds up, if it has one.
    #[cfg(feature = "gui")]
    fn sum(&self) -> Option<&str> {
        None
    }

    /// Sets the column that it adds up. A task that adds nothing up ignores this.
    #[cfg(feature = "gui")]
    fn set_sum(&mut self, _column: Option<String>) {}

    /// Chooses a likely column to add up, if the task adds one up.
    #[cfg(feature = "gui")]
    fn suggest_sum(&mut self, _tables: &[Table], _request: &Request) {}
}

/// The files that a task names among its own options.
#[derive(Default)]
pub(crate) struct OtherPaths<'a> {
    pub input: Option<&'a mut PathBuf>,
    pub journal: Option<&'a mut PathBuf>,
}

/// What a task expects its sources to be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum SourceForm {
    /// Tables whose rows are brought together by the job's key.
    KeyedTables,
    /// Tables that share no key.
    UnkeyedTables,
    /// Lists of IDs, or tables with the IDs in the job's key. All but the first say what to keep.
    Lists,
    /// A folder of statements. Reading it is the whole of the task, so the job does not open it.
    Folder,
}

/// Who will look at a result, which decides how much of it is worked out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Audience {
    Script {
        /// Without it, the delete guards are overridden, and no output records them.
        guarded: bool,
        /// Nothing will be asked of the result's rows but their IDs.
        is_only_ids: bool,
    },
    /// Keeps what only the window shows, and equal keys if asked.
    Window { keep_equal: bool },
}

/// What a job hands its task for one run.
pub(crate) struct Context<'a> {
    pub sources: &'a [Source],
    /// The opened sources. There are none for [`SourceForm::Folder`].
    pub tables: &'a mut [Table],
    pub request: &'a Request,
    pub audience: Audience,
    /// Loads what a person has decided by hand about this job's rows.
    pub load_decisions: &'a dyn Fn() -> Result<Decisions>,
    /// Loads the entries of a delete list that people have spared.
    pub load_spares: &'a dyn Fn() -> Result<Spares>,
    /// The delete lists that the job has written, if it is a saved one.
    pub earlier_lists: Option<&'a EarlierLists>,
    pub pool: &'a WorkerPool,
}

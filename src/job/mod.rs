//! A job as a plain value, and running it. The window and the commands both come through here.

mod attempt;
#[cfg(feature = "gui")]
mod command_line;
mod companion;
#[cfg(feature = "gui")]
mod decisions;
mod entries;
mod export;
mod file;
#[cfg(test)]
mod fuzz_tests;
mod history;
#[cfg(test)]
mod model_tests;
mod open;
mod options;
mod outcome;
mod provenance;
mod record;
mod release;
mod result_cell;
#[cfg(feature = "gui")]
mod review;
#[cfg(feature = "gui")]
mod roll_forward;
mod rows;
mod run;
#[cfg(feature = "gui")]
mod setup;
mod sign_off;
mod spares;
#[cfg(feature = "gui")]
mod survey;
mod work;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use companion::Companion;
pub use history::{Ending, History, Run, RunConcern, Starter};
pub use open::{inspect, inspect_rows};
pub use outcome::Outcome;
pub use result_cell::ResultCell;
#[cfg(feature = "gui")]
pub(crate) use review::{EqualKeys, Review};
pub use rows::ResultRows;
pub(crate) use run::ResultUse;
#[cfg(feature = "gui")]
pub(crate) use setup::Suggestions;
#[cfg(feature = "gui")]
pub(crate) use sign_off::{Shown, ShownWork, Standing};
#[cfg(feature = "gui")]
pub(crate) use survey::{Opened, Survey};

pub(crate) use crate::task::{Audience, Extras};
pub use crate::task::{Summary, Task};

use crate::budget::Budget;
use crate::error::Result;
use crate::publish::Publish;
use crate::reading::{Expectation, Source, Step};
use crate::schema::{Request, mapped_pairs};
use crate::task::matching::Decisions;
use crate::task::subtract::Spares;
use crate::task::{ColumnMap, SourceForm};
use crate::value::TextRules;
use crate::value::text::fold_name;
use crate::whole_file::Document;

/// Everything about one piece of work.
///
/// ```
/// use tieout::{Compare, Control, Job, Summary, Task};
///
/// let files = ["fixtures/accounts-march.csv", "fixtures/accounts-april.csv"];
/// let mut job = Job::new(Task::Compare(Compare::default()), files);
/// job.key = vec!["account".into()];
///
/// let outcome = job.run(&Control::default())?;
/// let Summary::Compare(summary) = outcome.summary() else { unreachable!() };
/// assert_eq!(summary.keys.only_left, 2);
/// # Ok::<(), tieout::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Job {
    /// The key's columns, by name or by position from 1. Without any, the whole row is the key.
    #[serde(default)]
    pub key: Vec<String>,
    /// The files to write. Each one's ending picks its [`Format`](crate::Format). `{date}` and
    /// `{time}` in a name stand for those of the run.
    #[serde(default)]
    pub outputs: Vec<PathBuf>,
    /// The first is the baseline.
    pub sources: Vec<Source>,
    /// What to do, with that task's own options.
    pub task: Task,
    /// Pairs a column of the first source with one of another name in the others.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub map: BTreeMap<String, String>,
    /// Further partners for those columns, where three sources or more have a name each.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub also_map: BTreeMap<String, Vec<String>>,
    /// Differences in text that do not count.
    #[serde(default)]
    pub rules: TextRules,
    /// How a delete list is written.
    #[serde(default)]
    pub publish: Publish,
    /// Memory, threads and the work folder.
    #[serde(default)]
    pub budget: Budget,
    /// The file that it was loaded from or saved to.
    #[serde(skip)]
    pub(crate) location: Option<PathBuf>,
    /// For a match, in place of those that are saved beside the job.
    #[serde(skip)]
    pub(crate) decisions: Option<Decisions>,
    /// For a delete list, likewise.
    #[serde(skip)]
    pub(crate) spares: Option<Spares>,
}

impl Document for Job {
    const VERSION: u32 = 2;
}

impl Job {
    /// Returns a job on these files, with every setting at its default.
    pub fn new(task: Task, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Job {
        Job {
            key: Vec::new(),
            outputs: Vec::new(),
            sources: files.into_iter().map(Source::new).collect(),
            task,
            map: BTreeMap::new(),
            also_map: BTreeMap::new(),
            rules: TextRules::default(),
            publish: Publish::default(),
            budget: Budget::default(),
            location: None,
            decisions: None,
            spares: None,
        }
    }

    /// Returns everything that the job reads: its sources, and then its other inputs.
    pub(crate) fn inputs(&self) -> Vec<Source> {
        let mut inputs = self.sources.clone();
        inputs.extend(self.other_inputs().into_iter().map(Source::new));
        inputs
    }

    /// Returns the file that its task names, if any, and the tables that its steps translate by.
    pub(crate) fn other_inputs(&self) -> Vec<&Path> {
        let mut paths = Vec::from_iter(self.task.definition().extra_input());
        let steps = self.sources.iter().flat_map(|source| &source.prepare);
        for path in steps.filter_map(Step::input) {
            if !paths.contains(&path.as_path()) {
                paths.push(path);
            }
        }
        paths
    }

    /// Swaps the first two sources, each with the settings that are its own.
    #[cfg(feature = "gui")]
    pub(crate) fn swap_sides(&mut self) {
        self.sources.swap(0, 1);
        self.task.definition_mut().swap_sides();
    }

    pub(crate) fn column_map(&mut self) -> ColumnMap<'_> {
        ColumnMap {
            map: &mut self.map,
            also_map: &mut self.also_map,
        }
    }

    /// Returns whether it is a comparison that rolls balances forward.
    pub(crate) fn rolls_forward(&self) -> bool {
        matches!(&self.task, Task::Compare(options) if options.rolls_forward())
    }

    /// Returns whether a source has the opening or the closing balances of a roll-forward.
    pub(crate) fn has_balances_in(&self, source: usize) -> bool {
        self.rolls_forward() && (source == 0 || source + 1 == self.sources.len())
    }

    /// Drops every setting that names this column.
    pub(crate) fn forget_column(&mut self, name: &str) {
        self.key.retain(|key| key.trim() != name);
        self.column_map()
            .retain(|first, other| first != name && other != name);
        self.task.definition_mut().forget_column(name);
    }

    /// Returns the settings that decide how the sources' columns are paired and compared.
    pub(crate) fn request(&self) -> Result<Request> {
        self.task.definition().request(Request {
            key: self.key.clone(),
            map: self.map.clone(),
            also_map: self.also_map.clone(),
            rules: self.rules,
            ..Request::default()
        })
    }

    /// Returns what the job knows about a source before it is opened.
    pub(crate) fn expect(&self, source: usize) -> Expectation {
        let is_list = self.task.definition().source_form() == SourceForm::Lists;
        let mut names = Vec::new();
        for column in &self.key {
            names.push(self.name_in_source(column, source).to_owned());
        }
        Expectation {
            names: self.sources[source].columns_behind(names),
            list: is_list,
            keep_list: is_list && source > 0,
            only_columns: Vec::new(),
        }
    }

    /// Returns the name that a column of the first source has in this source. Before the sources
    /// are open, several partners can only be taken to be in their order.
    pub(crate) fn name_in_source<'a>(&'a self, column: &'a str, source: usize) -> &'a str {
        let partners = self.partners_of(column);
        match source.checked_sub(1) {
            Some(position) => partners.take(position + 1).last().unwrap_or(column),
            None => column,
        }
    }

    /// Returns the other names of a column of the first source.
    fn partners_of<'a>(&'a self, column: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let folded = fold_name(column);
        mapped_pairs(&self.map, &self.also_map)
            .filter(move |(first, _)| fold_name(first) == folded)
            .map(|(_, other)| other.as_str())
    }
}

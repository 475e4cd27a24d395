//! A job as a plain value, and running it. The window and the commands both come through here.

#[cfg(test)]
mod model_tests;
mod outcome;
mod survey;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub(crate) use outcome::Findings;
pub use outcome::{Outcome, Summary};
pub(crate) use survey::Survey;

use crate::budget::Budget;
use crate::compare::{self, Compare};
use crate::control::{Control, Crew, without_panic};
use crate::engine::MOST_SOURCES;
use crate::error::{Error, Result};
use crate::export::{self, Format};
use crate::schema::{Purpose, Request};
use crate::source::{Expect, Source, Table};
use crate::subtract::{self, Subtract};
use crate::value::TextRules;

/// What a job does with its sources.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Task {
    /// Shows what differs between two or more sources.
    Compare(Compare),
    /// Gives what the first source has and the second lacks.
    Subtract(Subtract),
}

impl Task {
    pub(crate) fn with_defaults(&self) -> Task {
        match self {
            Task::Compare(_) => Task::Compare(Compare::default()),
            Task::Subtract(_) => Task::Subtract(Subtract::default()),
        }
    }

    pub(crate) fn most_sources(&self) -> usize {
        if matches!(self, Task::Compare(_)) { MOST_SOURCES } else { 2 }
    }
}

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
    /// The files to write. Each one's ending picks its [`Format`].
    #[serde(default)]
    pub outputs: Vec<PathBuf>,
    /// The first is the baseline.
    pub sources: Vec<Source>,
    /// What to do, with that task's own options.
    pub task: Task,
    /// Pairs a column of the first source with one of another name in the others.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub map: BTreeMap<String, String>,
    /// Differences in text that do not count.
    #[serde(default)]
    pub rules: TextRules,
    /// Memory, threads and the work folder.
    #[serde(default)]
    pub budget: Budget,
}

/// Who will look at a result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Audience {
    Script,
    /// Keeps what only the window shows, and equal keys if asked.
    Window {
        keep_equal: bool,
    },
}

impl Job {
    /// A job on these files, with every setting at its default.
    pub fn new(task: Task, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Job {
        let (key, outputs, map, rules, budget) = Default::default();
        Job { key, outputs, sources: files.into_iter().map(Source::new).collect(), task, map, rules, budget }
    }

    /// Runs the job and writes its outputs.
    pub fn run(&self, control: &Control) -> Result<Outcome> {
        self.outputs
            .iter()
            .try_for_each(|path| Format::of(path).and_then(|_| export::check_output(path, &self.sources)))?;
        let outcome = self.compute(Audience::Script, control)?;
        self.outputs.iter().try_for_each(|path| outcome.export(path, control))?;
        Ok(outcome)
    }

    /// Finds the result, and writes nothing.
    pub(crate) fn compute(&self, audience: Audience, control: &Control) -> Result<Outcome> {
        let (allowed, wording) = match self.task {
            Task::Compare(_) => (2..=MOST_SOURCES, format!("a comparison takes 2 to {MOST_SOURCES} sources")),
            Task::Subtract(_) => (2..=2, "a subtraction takes two sources".to_owned()),
        };
        if !allowed.contains(&self.sources.len()) {
            return Err(Error::Setting(wording));
        }
        without_panic(|| {
            let (crew, request) = (&Crew::new(&self.budget, control)?, &self.request()?);
            let mut tables = self.open(crew)?;
            let findings = match &self.task {
                Task::Compare(options) => {
                    let all = options.all || audience == Audience::Window { keep_equal: true };
                    Findings::Compare(
                        compare::compare(
                            &mut tables,
                            request,
                            &Compare { all, ..options.clone() },
                            audience != Audience::Script,
                            crew,
                        )?
                        .into(),
                    )
                }
                Task::Subtract(options) => {
                    Findings::Subtract(subtract::subtract(&mut tables, request, options, crew)?.into())
                }
            };
            Ok(Outcome { job: self.clone(), findings })
        })
    }

    /// Drops every setting that names this column.
    pub(crate) fn forget_column(&mut self, name: &str) {
        self.key.retain(|key| key.trim() != name);
        self.map.retain(|first, other| first != name && other != name);
        if let Task::Compare(options) = &mut self.task {
            options.forget_column(name);
        }
    }

    pub(crate) fn request(&self) -> Result<Request> {
        let request = Request { key: self.key.clone(), map: self.map.clone(), rules: self.rules, ..Request::default() };
        match &self.task {
            Task::Compare(options) => options.request(request),
            Task::Subtract(_) => Ok(Request { purpose: Purpose::Ids, ..request }),
        }
    }

    /// What the job knows about a source before it is opened.
    pub(crate) fn expect(&self, source: usize) -> Expect {
        let list = matches!(self.task, Task::Subtract(_));
        let fold = crate::value::text::fold_name;
        let mapped = |name: &String| {
            self.map
                .iter()
                .find(|(first, _)| source > 0 && fold(first) == fold(name))
                .map_or(name, |(_, other)| other)
                .clone()
        };
        Expect { names: self.key.iter().map(mapped).collect(), list, keep_list: list && source > 0 }
    }

    fn open(&self, crew: &Crew) -> Result<Vec<Table>> {
        Table::open_all(&self.sources, |source| self.expect(source), crew)
    }
}

//! A job as a plain value, and running it. The window and the commands both come through here.

mod command_line;
mod file;
#[cfg(test)]
mod fuzz_tests;
mod history;
#[cfg(test)]
mod model_tests;
mod open;
mod outcome;
mod packing;
mod provenance;
mod survey;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use history::{Ending, History, Run, Starter};
pub use open::{inspect, inspect_rows};
pub(crate) use outcome::{Extras, Findings};
pub use outcome::{Outcome, Summary};
pub(crate) use survey::Survey;

use crate::budget::Budget;
use crate::control::Control;
use crate::engine::MOST_SOURCES;
use crate::error::{Error, Result};
use crate::publish::{self, Publish};
use crate::reading::{Expectation, Source};
use crate::report::{self, Format};
use crate::schema::{Purpose, Request};
use crate::table::Table;
use crate::task::compare::{self, Compare};
use crate::task::matching::{self, Decisions, Match};
use crate::task::statements::{self, Statements};
use crate::task::subtract::{self, Depth, Subtract};
use crate::value::TextRules;
use crate::workers::{WorkerPool, without_panic};

/// What a job does with its sources.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Task {
    /// Shows what differs between two or more sources.
    Compare(Compare),
    /// Gives what the first source has and the second lacks. A third lists what must never be deleted.
    Subtract(Subtract),
    /// Reads one list, to write it as a packed set.
    Pack,
    /// Merges one folder of overlapping statements.
    Statements(Statements),
    /// Matches a bank statement to a ledger.
    Match(Box<Match>),
}

impl Task {
    pub(crate) fn with_defaults(&self) -> Task {
        match self {
            Task::Compare(_) => Task::Compare(Compare::default()),
            Task::Subtract(_) => Task::Subtract(Subtract::default()),
            Task::Pack => Task::Pack,
            Task::Match(_) => Task::Match(Box::default()),
            Task::Statements(_) => Task::Statements(Statements::default()),
        }
    }

    /// Its command.
    pub(crate) fn verb(&self) -> &'static str {
        match self {
            Task::Compare(_) => "compare",
            Task::Subtract(_) => "subtract",
            Task::Pack => "pack",
            Task::Match(_) => "match",
            Task::Statements(_) => "statements",
        }
    }

    pub(crate) fn least_sources(&self) -> usize {
        *self.source_counts().start()
    }

    pub(crate) fn most_sources(&self) -> usize {
        *self.source_counts().end()
    }

    fn source_counts(&self) -> RangeInclusive<usize> {
        match self {
            Task::Compare(_) => 2..=MOST_SOURCES,
            Task::Subtract(_) => 2..=3,
            Task::Match(_) => 2..=2,
            Task::Pack | Task::Statements(_) => 1..=1,
        }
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
    /// The files to write. Each one's ending picks its [`Format`]. `{date}` and `{time}` in a name
    /// stand for those of the run.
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
}

/// Who will look at a result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Audience {
    /// `guarded` asks for all that the strict delete guards need.
    Script { guarded: bool },
    /// Keeps what only the window shows, and equal keys if asked.
    Window { keep_equal: bool },
}

impl Job {
    /// A job on these files, with every setting at its default.
    pub fn new(task: Task, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Job {
        let (key, outputs, map, rules, publish, budget) = Default::default();
        Job {
            key,
            outputs,
            sources: files.into_iter().map(Source::new).collect(),
            task,
            map,
            rules,
            publish,
            budget,
            location: None,
            decisions: None,
        }
    }

    /// Runs the job and writes its outputs. A delete list that trips a guard is [`Error::Held`].
    pub fn run(&self, control: &Control) -> Result<Outcome> {
        self.run_guarded(false, control, || Ok(()))
    }

    /// `strict` gives a plain list the guards of a packed one. `before_writing` may still stop it.
    pub(crate) fn run_guarded(
        &self,
        strict: bool,
        control: &Control,
        before_writing: impl FnOnce() -> Result<()>,
    ) -> Result<Outcome> {
        let guarded = self.check()? || strict;
        let mut outcome = self.compute(Audience::Script { guarded }, control)?;
        outcome.check_guards(
            guarded,
            &self.publish,
            &WorkerPool::new(&self.budget, control)?,
        )?;
        before_writing()?;
        for path in &outcome.job.outputs.clone() {
            let release = outcome.export(path, control)?;
            outcome.releases.extend(release);
        }
        if let (Task::Statements(Statements { archive: true, .. }), Findings::Statements(merged)) =
            (&self.task, &outcome.findings)
        {
            statements::archive(&self.sources[0].path, &merged.summary.overshadowed)?;
        }
        Ok(outcome)
    }

    /// Refuses before any work what could not be written after it. Returns whether some output is packed.
    pub(crate) fn check(&self) -> Result<bool> {
        let mut packs = false;
        for path in &self.outputs {
            report::check_output(path, &self.inputs())?;
            packs |= self.check_format(path)?.is_packed();
        }
        if self.task == Task::Pack && !packs {
            return Err(Error::Setting(
                "pack needs -o with a .dat file, or with a dataset's folder such as deleted/"
                    .into(),
            ));
        }
        if packs {
            self.publish.entity().map(|_| true)
        } else {
            Ok(false)
        }
    }

    pub(crate) fn check_format(&self, path: &std::path::Path) -> Result<Format> {
        match (Format::of(path)?, &self.task) {
            (format, Task::Subtract(_)) => Ok(format),
            (Format::List, Task::Statements(_) | Task::Match(_)) => Err(Error::file(
                path.display(),
                "would be a list of keys, and this result has none. Use .csv, .xlsx or .html",
            )),
            (format, task) if format.is_packed() == (*task == Task::Pack) => Ok(format),
            (_, Task::Pack) => Err(Error::file(
                path.display(),
                "is neither a .dat file nor a dataset's folder, which is all that pack writes",
            )),
            _ => Err(Error::file(
                path.display(),
                "would be a packed set, which only subtract and pack write",
            )),
        }
    }

    pub(crate) fn check_source_count(&self) -> Result<()> {
        let counts = self.task.source_counts();
        if !counts.contains(&self.sources.len()) {
            return Err(Error::Setting(format!(
                "this job takes {} to {} sources, not {}",
                counts.start(),
                counts.end(),
                self.sources.len()
            )));
        }
        Ok(())
    }

    /// Finds the result, and writes nothing.
    pub(crate) fn compute(&self, audience: Audience, control: &Control) -> Result<Outcome> {
        self.check_source_count()?;
        self.resolved()?.compute_resolved(audience, control)
    }

    /// With the files that its patterns now stand for, and today's date in the names of its outputs.
    fn resolved(&self) -> Result<Job> {
        let dated = |path: &PathBuf| {
            let name = path.to_str().filter(|name| name.contains('{'));
            name.map_or_else(
                || path.clone(),
                |name| {
                    let now = jiff::ZonedDateTime::now();
                    name.replace("{date}", &now.date().to_string())
                        .replace("{time}", &now.strftime("%H%M%S").to_string())
                        .into()
                },
            )
        };
        Ok(Job {
            sources: self
                .sources
                .iter()
                .map(Source::resolved)
                .collect::<Result<_>>()?,
            outputs: self.outputs.iter().map(dated).collect(),
            ..self.clone()
        })
    }

    fn compute_resolved(&self, audience: Audience, control: &Control) -> Result<Outcome> {
        without_panic(|| {
            let (pool, request) = (&WorkerPool::new(&self.budget, control)?, &self.request()?);
            let at = jiff::Timestamp::now();
            let mut tables = if matches!(self.task, Task::Statements(_)) {
                Vec::new()
            } else {
                self.open(pool)?
            };
            let findings = match &self.task {
                Task::Compare(options) => {
                    let all = options.all || audience == Audience::Window { keep_equal: true };
                    Findings::Compare(
                        compare::compare(
                            &mut tables,
                            request,
                            &Compare {
                                all,
                                ..options.clone()
                            },
                            matches!(audience, Audience::Window { .. }),
                            pool,
                        )?
                        .into(),
                    )
                }
                Task::Subtract(options) => {
                    let depth = match audience {
                        Audience::Script { guarded: false } => Depth::List,
                        Audience::Script { guarded: true } => Depth::Areas,
                        Audience::Window { .. } => Depth::Review,
                    };
                    Findings::Subtract(
                        Table::with_encodings(&mut tables, |tables| {
                            subtract::subtract(tables, request, options, depth, pool)
                        })?
                        .into(),
                    )
                }
                Task::Match(options) => {
                    let decisions = self
                        .decisions
                        .clone()
                        .map_or_else(|| self.load_companion("decisions"), Ok)?;
                    Findings::Match(
                        matching::match_up(&mut tables, options, self.rules, &decisions, pool)?
                            .into(),
                    )
                }
                Task::Pack => Findings::Pack(Table::with_encodings(&mut tables, |tables| {
                    publish::pack(&tables[0], &self.key, pool)
                })?),
                Task::Statements(_) if !self.sources[0].is_statements() => {
                    return Err(Error::file(
                        self.sources[0].path.display(),
                        "is not a folder of statements",
                    ));
                }
                Task::Statements(_) => {
                    Findings::Statements(statements::merge(&self.sources[0], pool)?.into())
                }
            };
            Ok(Outcome {
                job: self.clone(),
                findings,
                inputs: tables,
                at,
                releases: Vec::new(),
                audience,
                home: None,
            })
        })
    }

    /// Its sources, and the report whose items it carries.
    pub(crate) fn inputs(&self) -> Vec<Source> {
        let carried = if let Task::Match(options) = &self.task {
            options.carry.clone()
        } else {
            None
        };
        self.sources
            .iter()
            .cloned()
            .chain(carried.map(Source::new))
            .collect()
    }

    /// The first two sources change places, each with the settings that are its own.
    pub(crate) fn swap_sides(&mut self) {
        self.sources.swap(0, 1);
        if let Task::Match(options) = &mut self.task {
            options.columns.swap(0, 1);
        }
    }

    /// Drops every setting that names this column.
    pub(crate) fn forget_column(&mut self, name: &str) {
        self.key.retain(|key| key.trim() != name);
        self.map
            .retain(|first, other| first != name && other != name);
        if let Task::Compare(options) = &mut self.task {
            options.forget_column(name);
        }
        if let Task::Match(options) = &mut self.task {
            for (side, role) in (0..2).flat_map(|side| matching::Role::ALL.map(|role| (side, role)))
            {
                options.columns[side]
                    .get_mut(role)
                    .take_if(|own| own == name);
            }
        }
    }

    pub(crate) fn request(&self) -> Result<Request> {
        let request = Request {
            key: self.key.clone(),
            map: self.map.clone(),
            rules: self.rules,
            ..Request::default()
        };
        match &self.task {
            Task::Compare(options) => options.request(request),
            _ => Ok(Request {
                purpose: Purpose::Ids,
                ..request
            }),
        }
    }

    /// What the job knows about a source before it is opened.
    pub(crate) fn expect(&self, source: usize) -> Expectation {
        let list = matches!(self.task, Task::Subtract(_) | Task::Pack);
        let fold = crate::value::text::fold_name;
        let mapped = |name: &String| {
            self.map
                .iter()
                .find(|(first, _)| source > 0 && fold(first) == fold(name))
                .map_or(name, |(_, other)| other)
                .clone()
        };
        Expectation {
            names: self.key.iter().map(mapped).collect(),
            list,
            keep_list: list && source > 0,
        }
    }
}

//! A finished job: its figures, and its rows for any number of exports.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::{Audience, History, Job, Run, Starter, Task};
use crate::control::Control;
use crate::engine::{Classes, View};
use crate::error::{Error, Result};
use crate::home::Home;
use crate::packed::Release;
use crate::publish::{PackSummary, Packing, Publish};
use crate::report::{
    self, CompareRows, Destination, Entries, Format, MatchRows, Report, StatementRows, SubtractRows,
};
use crate::table::SourceSummary;
use crate::table::Table;
use crate::task::compare::{CompareSummary, Comparison, Notes, Status};
use crate::task::matching::{Decisions, MatchSummary, Matching};
use crate::task::statements::{Fate, Merged, StatementsSummary};
use crate::task::subtract::{SubtractSummary, Subtraction};
use crate::workers::{WorkerPool, without_panic};

pub(crate) enum Findings {
    Compare(Arc<Comparison>),
    Subtract(Arc<Subtraction>),
    Pack(Packing),
    Statements(Arc<Merged>),
    Match(Arc<Matching>),
}

/// The result of a [`Job`]. A large one lives in unnamed files, which go when it is dropped.
pub struct Outcome {
    pub(crate) job: Job,
    pub(crate) findings: Findings,
    pub(super) inputs: Vec<Table>,
    pub(super) at: jiff::Timestamp,
    pub(super) releases: Vec<Release>,
    pub(super) audience: Audience,
    /// Whose history its exports go into, for a result that stays open in the window.
    pub(crate) home: Option<Home>,
}

/// What an export takes beyond the result itself.
#[derive(Default)]
pub(crate) struct Extras {
    /// Only these groups, and what they are in words.
    pub part: Option<(View, String)>,
    pub publish: Publish,
    pub notes: Notes,
    /// For their notes.
    pub decisions: Decisions,
}

/// A job's figures. They serialise as the commands' `--json` prints them.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Summary<'a> {
    /// Of [`Task::Compare`](crate::Task::Compare).
    Compare(&'a CompareSummary),
    /// Of [`Task::Subtract`](crate::Task::Subtract).
    Subtract(&'a SubtractSummary),
    /// Of [`Task::Pack`](crate::Task::Pack).
    Pack(&'a PackSummary),
    /// Of [`Task::Statements`](crate::Task::Statements).
    Statements(&'a StatementsSummary),
    /// Of [`Task::Match`](crate::Task::Match).
    Match(&'a MatchSummary),
}

impl Summary<'_> {
    /// The result in one sentence.
    pub fn headline(&self) -> String {
        match self {
            Summary::Compare(summary) => summary.headline(),
            Summary::Subtract(summary) => summary.headline(),
            Summary::Pack(summary) => summary.headline(),
            Summary::Match(summary) => summary.headline(),
            Summary::Statements(summary) => summary.headline(),
        }
    }

    /// What was read from each source.
    pub fn sources(&self) -> Vec<&SourceSummary> {
        match self {
            Summary::Compare(summary) => summary.sources.iter().collect(),
            Summary::Subtract(summary) => summary.sources.iter().collect(),
            Summary::Pack(summary) => summary.sources.iter().collect(),
            Summary::Match(summary) => summary.sources.iter().map(|side| &side.read).collect(),
            Summary::Statements(_) => Vec::new(),
        }
    }

    /// The sentences that go below the headline.
    pub fn details(&self) -> Vec<String> {
        let mut details: Vec<_> = self
            .sources()
            .into_iter()
            .map(SourceSummary::sentence)
            .collect();
        match self {
            Summary::Compare(summary) => details.extend(
                summary
                    .proof()
                    .into_iter()
                    .chain(summary.notes.iter().cloned()),
            ),
            Summary::Subtract(summary) => details.extend(summary.warning()),
            Summary::Statements(summary) => details.extend(summary.remarks()),
            Summary::Match(summary) => details.extend(
                summary
                    .column_sentences()
                    .chain([summary.proof()])
                    .chain(summary.warnings()),
            ),
            _ => {}
        }
        details
    }

    /// Whether the details hold something that the user must not miss.
    pub(crate) fn has_warnings(&self) -> bool {
        let is_unsound = |account: &crate::AccountSummary| {
            !account.gaps.is_empty() || !account.balance_breaks.is_empty()
        };
        match self {
            Summary::Statements(merged) => {
                merged.accounts.iter().any(is_unsound) || !merged.incomplete.is_empty()
            }
            Summary::Subtract(summary) => !summary.needlessly_spared.is_empty(),
            _ => false,
        }
    }

    /// The rows read from all sources.
    pub fn rows(&self) -> u64 {
        if let Summary::Statements(summary) = self {
            summary.rows
        } else {
            self.sources().iter().map(|source| source.rows).sum()
        }
    }

    /// The one figure to follow from run to run: keys that differ, entries to delete, IDs packed,
    /// restated rows, or open items and amount breaks.
    pub fn differences(&self) -> u64 {
        match self {
            Summary::Compare(summary) => summary.keys.differing(),
            Summary::Subtract(summary) => summary.deleted,
            Summary::Pack(summary) => summary.result,
            Summary::Match(summary) => summary.differences(),
            Summary::Statements(summary) => summary.restated_rows,
        }
    }

    /// Whether a comparison or a match found anything beyond tolerance.
    pub fn has_differences(&self) -> bool {
        matches!(self, Summary::Compare(_) | Summary::Match(_)) && self.differences() > 0
    }
}

impl Outcome {
    /// The figures.
    pub fn summary(&self) -> Summary<'_> {
        match &self.findings {
            Findings::Compare(comparison) => Summary::Compare(&comparison.summary),
            Findings::Subtract(subtraction) => Summary::Subtract(&subtraction.summary),
            Findings::Match(matching) => Summary::Match(&matching.summary),
            Findings::Pack(packing) => Summary::Pack(&packing.summary),
            Findings::Statements(merged) => Summary::Statements(&merged.summary),
        }
    }

    /// The releases that [`Job::run`] published. A dataset that needed no change has none.
    pub fn releases(&self) -> &[Release] {
        &self.releases
    }

    /// Writes the result to a file, whole or not at all. Its ending picks the [`Format`]. For a
    /// dataset this returns the new release, if anything changed.
    pub fn export(&self, path: &Path, control: &Control) -> Result<Option<Release>> {
        self.export_with(&self.saved_extras()?, path, control)
    }

    /// Writes the result as the commands print it. For a terminal, control codes are made visible.
    pub fn write_to(
        &self,
        out: &mut (dyn Write + Send),
        for_terminal: bool,
        control: &Control,
    ) -> Result<()> {
        let pool = WorkerPool::new(&self.job.budget, control)?;
        let destination = &mut Destination {
            out,
            path: Path::new("the output"),
        };
        self.whole().map_or(Ok(()), |view| {
            self.write(
                &view,
                &self.saved_extras()?,
                Format::Stream,
                for_terminal,
                destination,
                &pool,
            )
        })
    }

    fn saved_extras(&self) -> Result<Extras> {
        Ok(Extras {
            publish: self.job.publish.clone(),
            notes: self.job.load_companion("notes")?,
            ..Extras::default()
        })
    }

    /// As a run from the window: held if an export would be.
    pub(crate) fn hold(&self) -> Option<Error> {
        let Findings::Subtract(subtraction) = &self.findings else {
            return None;
        };
        Some(subtraction.known_holds(true))
            .filter(|holds| !holds.is_empty())
            .map(Error::Held)
    }

    /// The names of the sources that have changed since the run.
    pub(crate) fn changed_sources(&self) -> Vec<String> {
        if let Findings::Statements(merged) = &self.findings {
            return self
                .job
                .sources
                .iter()
                .filter(|folder| merged.has_changed(folder))
                .map(crate::Source::name)
                .collect();
        }
        self.inputs
            .iter()
            .filter(|input| input.has_changed())
            .map(|input| input.name.clone())
            .collect()
    }

    /// Every group that belongs in a report or a list.
    pub(crate) fn whole(&self) -> Option<View> {
        match &self.findings {
            Findings::Compare(comparison) => {
                let all = matches!(&self.job.task, Task::Compare(options) if options.all);
                Some(View::new(
                    comparison.store.clone(),
                    if all { Classes::ALL } else { Status::NOT_EQUAL },
                ))
            }
            Findings::Subtract(subtraction) => Some(subtraction.deleted()),
            Findings::Match(matching) => Some(matching.view(Classes::ALL)),
            Findings::Pack(_) => None,
            Findings::Statements(merged) => Some(merged.view(
                if matches!(&self.job.task, Task::Statements(options) if options.restated) {
                    Fate::Restated
                } else {
                    Fate::Kept
                },
            )),
        }
    }

    /// Fails if a delete guard holds the result, or else returns the guards that were overridden.
    pub(crate) fn check_guards(
        &self,
        is_packed: bool,
        options: &Publish,
        pool: &WorkerPool,
    ) -> Result<Vec<String>> {
        let Findings::Subtract(subtraction) = &self.findings else {
            return Ok(Vec::new());
        };
        let holds = subtraction.holds(
            is_packed || self.audience != Audience::Script { guarded: false },
            pool,
        )?;
        if holds.is_empty() || options.force {
            Ok(holds)
        } else {
            Err(Error::Held(holds))
        }
    }

    pub(crate) fn export_with(
        &self,
        extras: &Extras,
        path: &Path,
        control: &Control,
    ) -> Result<Option<Release>> {
        let (format, pool) = (
            self.job.check_format(path)?,
            &WorkerPool::new(&self.job.budget, control)?,
        );
        report::check_output(path, &self.job.inputs())?;
        let at = jiff::Timestamp::now();
        let written = without_panic(|| {
            let overridden = self.check_guards(format.is_packed(), &extras.publish, pool)?;
            match extras
                .part
                .as_ref()
                .map(|(view, _)| view.clone())
                .or_else(|| self.whole())
                .filter(|_| !format.is_packed())
            {
                Some(view) => report::write_whole(path, |destination| {
                    self.write(&view, extras, format, false, destination, pool)
                })
                .map(|()| None),
                None => self.pack(path, format, &extras.publish, overridden, pool),
            }
        });
        if let Some(home) = self.home.as_ref().filter(|_| !control.is_cancelled()) {
            History::try_to_record(
                home,
                &Run::of(
                    &self.job,
                    Starter::Window,
                    at,
                    written.as_ref().map(|_| self),
                    &[path.to_owned()],
                ),
            );
        }
        written
    }

    fn write(
        &self,
        view: &View,
        extras: &Extras,
        format: Format,
        for_terminal: bool,
        destination: &mut Destination,
        pool: &WorkerPool,
    ) -> Result<()> {
        let (report, entries): (&dyn Report, _) = match &self.findings {
            Findings::Compare(comparison) => {
                let entries =
                    (format == Format::List).then_some(Entries::OneKey(&comparison.schema));
                (
                    &CompareRows::new(
                        comparison,
                        view.classes.has(Status::Equal as u8),
                        &extras.notes,
                    ),
                    entries,
                )
            }
            Findings::Subtract(subtraction) => {
                let entries = matches!(format, Format::List | Format::Stream)
                    .then(|| SubtractRows(subtraction).entries(format == Format::Stream));
                (&SubtractRows(subtraction), entries)
            }
            Findings::Statements(merged) => (&StatementRows::new(merged), None),
            Findings::Match(matching) => (
                &MatchRows::new(matching, &extras.decisions, format == Format::Html),
                None,
            ),
            Findings::Pack(_) => return Ok(()),
        };
        let cover = || self.cover(extras.part.as_ref().map(|(_, words)| words.as_str()), pool);
        match (entries, format) {
            (Some(entries), _) => {
                report::write_list(entries, view, for_terminal, destination, pool)
            }
            (_, Format::Xlsx) => report::write_xlsx(report, view, &cover()?, destination, pool),
            (_, Format::Html) => report::write_html(report, view, &cover()?, destination, pool),
            _ => report::write_csv(report, view, format == Format::Csv, destination, pool),
        }
    }
}

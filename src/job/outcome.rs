//! A finished job: its figures, and its rows for any number of exports.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::{Job, Task};
use crate::compare::{CompareSummary, Comparison, SourceSummary, Status};
use crate::control::{Control, Crew, without_panic};
use crate::engine::{Classes, View};
use crate::error::Result;
use crate::export::{self, CompareRows, Destination, Format, SubtractRows};
use crate::subtract::{SubtractSummary, Subtraction};

pub(crate) enum Findings {
    Compare(Arc<Comparison>),
    Subtract(Arc<Subtraction>),
}

/// The result of a [`Job`]. A large one lives in unnamed files, which go when it is dropped.
pub struct Outcome {
    pub(crate) job: Job,
    pub(crate) findings: Findings,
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
}

impl Summary<'_> {
    /// The result in one sentence.
    pub fn headline(&self) -> String {
        match self {
            Summary::Compare(summary) => summary.headline(),
            Summary::Subtract(summary) => summary.headline(),
        }
    }

    /// What was read from each source.
    pub fn sources(&self) -> &[SourceSummary] {
        match self {
            Summary::Compare(summary) => &summary.sources,
            Summary::Subtract(summary) => &summary.sources,
        }
    }

    /// The sentences that go below the headline.
    pub fn details(&self) -> Vec<String> {
        let mut details: Vec<_> = self.sources().iter().map(SourceSummary::sentence).collect();
        if let Summary::Compare(summary) = self {
            details.extend(summary.proof().into_iter().chain(summary.notes.iter().cloned()));
        }
        details
    }

    /// Whether a comparison found anything beyond tolerance.
    pub fn has_differences(&self) -> bool {
        matches!(self, Summary::Compare(summary) if summary.keys.differing() > 0)
    }
}

impl Outcome {
    /// The figures.
    pub fn summary(&self) -> Summary<'_> {
        match &self.findings {
            Findings::Compare(comparison) => Summary::Compare(&comparison.summary),
            Findings::Subtract(subtraction) => Summary::Subtract(&subtraction.summary),
        }
    }

    /// Writes the result to a file, whole or not at all. Its ending picks the [`Format`].
    pub fn export(&self, path: &Path, control: &Control) -> Result<()> {
        self.export_view(&self.whole(), path, control)
    }

    /// Writes the result as the commands print it. For a terminal, control codes are made visible.
    pub fn write_to(&self, out: &mut (dyn Write + Send), for_terminal: bool, control: &Control) -> Result<()> {
        let crew = Crew::new(&self.job.budget, control)?;
        self.write(
            &self.whole(),
            Format::Stream,
            for_terminal,
            &mut Destination { out, path: Path::new("the output") },
            &crew,
        )
    }

    /// Every group that belongs in an export.
    pub(crate) fn whole(&self) -> View {
        match &self.findings {
            Findings::Compare(comparison) => {
                let all = matches!(&self.job.task, Task::Compare(options) if options.all);
                View::new(comparison.store.clone(), if all { Classes::ALL } else { Status::NOT_EQUAL })
            }
            Findings::Subtract(subtraction) => View::new(subtraction.store.clone(), Classes::ALL),
        }
    }

    pub(crate) fn export_view(&self, view: &View, path: &Path, control: &Control) -> Result<()> {
        let (format, crew) = (Format::of(path)?, Crew::new(&self.job.budget, control)?);
        export::check_output(path, &self.job.sources)?;
        without_panic(|| export::write_whole(path, |destination| self.write(view, format, false, destination, &crew)))
    }

    fn write(
        &self,
        view: &View,
        format: Format,
        for_terminal: bool,
        destination: &mut Destination,
        crew: &Crew,
    ) -> Result<()> {
        match (&self.findings, format) {
            (Findings::Compare(comparison), _) => {
                let rows = CompareRows::new(comparison, view.classes.has(Status::Equal as u8));
                match format {
                    Format::List => export::write_list(rows.entries(), view, for_terminal, destination, crew),
                    _ => export::write_csv(&rows, view, format == Format::Csv, destination, crew),
                }
            }
            (Findings::Subtract(subtraction), Format::Csv) => {
                export::write_csv(&SubtractRows(subtraction), view, true, destination, crew)
            }
            (Findings::Subtract(subtraction), _) => export::write_list(
                SubtractRows(subtraction).entries(format == Format::Stream),
                view,
                for_terminal,
                destination,
                crew,
            ),
        }
    }
}

//! Finds the decisions of a match that is open in the window, and starts its next month.
//!
//! An unsaved job keeps its decisions in the user's folder, under a name that its paths give. A
//! file that is downloaded again seldom has the same path, so the decisions also hold a sample of
//! the rows that they were made on, by which they are known again.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::ToSpan;
use jiff::civil::Date;

use super::{Audience, Companion, Job, Outcome, Task};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::home::Home;
use crate::paths::unused;
use crate::task::matching::browse::ExportScope;
use crate::task::matching::{BookSample, Decisions, Matching};
use crate::whole_file::{self, Document};
use crate::work_log::carry_over;
use crate::workers::WorkerPool;

/// Only the decisions of this many unsaved jobs are searched, the newest first.
const MOST_FILES_SEARCHED: usize = 100;

impl Job {
    /// Runs a match with the decisions that the window has stored for it.
    pub(super) fn compute_with_stored_decisions(
        &self,
        home: &Home,
        control: &Control,
    ) -> Result<Outcome> {
        let path = self.companion_path(Companion::Decisions, home)?;
        // The window reads the file again, and says so if it cannot.
        let own = whole_file::load_or_default::<Decisions>(&path).ok();
        let outcome = self.compute_with(own.clone().unwrap_or_default(), control)?;
        let (Some(own), Some(matching), None) =
            (own, outcome.findings::<Matching>(), &self.location)
        else {
            return Ok(outcome);
        };
        let pool = WorkerPool::new(&self.budget, control)?;
        let books = matching.sample_books(&pool)?;
        let newer = newer_decisions_on(books, &path, &own);
        let Some((found_at, found)) = newer.filter(|(_, found)| *found != own) else {
            return Ok(outcome);
        };
        if path.exists() {
            // These may be of other files that once had the same paths, and can be found again.
            let aside = unused(&path);
            fs::rename(&path, &aside).map_err(Error::io("write", &aside))?;
        }
        carry_over(&found_at, &path, |here: &mut Decisions, found| {
            *here = found
        })?;
        let outcome = self.compute_with(found, control)?;
        if let Some(matching) = outcome.findings::<Matching>() {
            matching.sample_books(&pool)?;
        }
        Ok(outcome)
    }

    /// Runs a match for the window with these decisions.
    pub(crate) fn compute_with(&self, decisions: Decisions, control: &Control) -> Result<Outcome> {
        let job = Job {
            decisions: Some(decisions),
            ..self.clone()
        };
        job.compute(Audience::Window { keep_equal: false }, control)
    }

    /// Returns next month's job on new files. It carries what `outcome` leaves outstanding, and
    /// keeps the rules and what `decisions` have taught. If this job is saved then so is that one,
    /// beside it. No file of this month's is replaced.
    pub(crate) fn start_next_month(
        &self,
        outcome: &Outcome,
        decisions: &Decisions,
        files: [PathBuf; 2],
        home: &Home,
        control: &Control,
    ) -> Result<Job> {
        let mut next = self.clone();
        let (Task::Match(options), Some(matching)) =
            (&mut next.task, outcome.findings::<Matching>())
        else {
            return Ok(next);
        };
        for (source, path) in next.sources.iter_mut().zip(files) {
            source.set_files(vec![path]);
            // What was accepted of last month's file says nothing about this one.
            source.reading.accept.clear();
            fs::metadata(source.resolved()?.path).map_err(Error::io("read", &source.path))?;
        }

        let last_date = matching.summary.as_of;
        let report = unused(&match &self.location {
            Some(location) => location.with_extension("carried.csv"),
            None => home.file(&format!("carried/{}.csv", of_month("match", last_date)))?,
        });
        let extras = matching.export_extras(ExportScope::Whole, decisions);
        outcome.export_with(&extras, &report, control)?;
        options.forget_period();
        options.carry = Some(report);

        // They would replace this month's files.
        options.journal = None;
        next.outputs.clear();
        if let Some(location) = &self.location {
            let stem = location.file_stem().unwrap_or_default().to_string_lossy();
            let next_month = last_date.map(|date| date.saturating_add(1.month()));
            let name = format!("{}.toml", of_month(&stem, next_month));
            let location = unused(&location.with_file_name(name));
            next.save(&location)?;
            next.location = Some(location);
        }
        let path = next.companion_path(Companion::Decisions, home)?;
        let mut kept: Decisions = whole_file::load_or_default(&path)?;
        kept.learn(decisions.lessons().iter().cloned());
        kept.store(&path)?;
        Ok(next)
    }
}

/// Returns the newest decisions on these books with their file, unless that is `own_path`.
fn newer_decisions_on(
    books: &BookSample,
    own_path: &Path,
    own: &Decisions,
) -> Option<(PathBuf, Decisions)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(own_path.parent()?).ok()?.flatten() {
        if entry.path().extension() == own_path.extension()
            && let Ok(modified) = entry.metadata().and_then(|facts| facts.modified())
        {
            files.push((modified, entry.path()));
        }
    }
    files.sort();
    for (_, path) in files.iter().rev().take(MOST_FILES_SEARCHED) {
        if path == own_path && (own.books.is_empty() || own.books.is_found_in(books)) {
            return None;
        }
        if let Ok(decisions) = whole_file::load::<Decisions>(path)
            && decisions.books.is_found_in(books)
        {
            return Some((path.clone(), decisions));
        }
    }
    None
}

/// Returns a name that ends in the month of `date`, in place of any month that it ends in now.
fn of_month(name: &str, date: Option<Date>) -> String {
    let Some(date) = date else {
        return name.to_owned();
    };
    let month = regex::Regex::new(r"[-_ ]?\d{4}-\d\d(-\d+)?$").expect("the pattern is valid");
    let month_of_date = date.strftime("%Y-%m");
    match month.replace(name, "").as_ref() {
        "" => month_of_date.to_string(),
        rest => format!("{rest}-{month_of_date}"),
    }
}

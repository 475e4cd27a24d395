//! Runs a job: checks it, finds its result, and writes its outputs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::sign_off::{InputsRead, work_digest};
use super::{Audience, Companion, Job, Outcome};
use crate::control::Control;
use crate::error::{Error, Result, SettingFault};
use crate::report::{self, Format};
use crate::table::Table;
use crate::task::matching::Decisions;
use crate::task::{Context, SourceForm};
use crate::workers::{WorkerPool, without_panic};

/// What a caller does with the rows of a result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum ResultUse {
    Any,
    /// It needs them only for the job's own outputs, or to print them if there are none.
    OwnOutputs,
}

impl Job {
    /// Runs the job and writes its outputs. A delete list that trips a guard is [`Error::Held`].
    pub fn run(&self, control: &Control) -> Result<Outcome> {
        self.run_for(ResultUse::Any, control, || Ok(()))
    }

    /// Runs the job, unless `before_writing` fails once the result is known.
    pub(crate) fn run_for(
        &self,
        result_use: ResultUse,
        control: &Control,
        before_writing: impl FnOnce() -> Result<()>,
    ) -> Result<Outcome> {
        self.check()?;
        let guarded = !self.publish.force || self.has_output_that_records_holds();
        let is_only_ids = result_use == ResultUse::OwnOutputs && self.writes_only_ids();
        let mut outcome = self.compute(
            Audience::Script {
                guarded,
                is_only_ids,
            },
            control,
        )?;
        if let Some(path) = self.saved_companion_path(Companion::Spares) {
            outcome.store_reviewers_marks(&path)?;
        }
        outcome.signatures = outcome.check_saved_signatures(control)?;
        let outputs = outcome.job.outputs.clone();
        let holds = outcome.holds_before_writing(control)?;
        before_writing()?;
        if !holds.is_empty() {
            for path in &outputs {
                if Format::of(path)?.is_for_review() {
                    outcome.export(path, control)?;
                }
            }
            return Err(Error::Held(holds));
        }
        for path in &outputs {
            if let Some(release) = outcome.export(path, control)? {
                outcome.releases.push(release);
            }
        }
        if let Some(path) = outcome.job.task.definition().journal() {
            outcome.export_journal(&outcome.saved_extras()?, path, control)?;
        }
        self.add_to_record(outcome.findings.later_lists(), &outputs)?;
        outcome.findings.after_writing(&self.sources)?;
        Ok(outcome)
    }

    /// Refuses, before any work, what could not be written after it.
    pub(crate) fn check(&self) -> Result<()> {
        for path in &self.outputs {
            report::check_output(path, &self.inputs())?;
            self.check_format(path)?;
        }
        if let Some(path) = self.task.definition().journal() {
            self.check_journal(path, &self.outputs)?;
        }
        let can_print = self.task.definition().formats().contains(&Format::Stream);
        if self.outputs.is_empty() && !can_print {
            return Err(SettingFault::PackNeedsOutput.into());
        }
        if self.has_packed_output() {
            self.publish.entity()?;
        }
        Ok(())
    }

    fn has_output_that_records_holds(&self) -> bool {
        let records_holds = |format: Format| format == Format::Dataset || format.is_for_review();
        self.outputs
            .iter()
            .any(|path| Format::of(path).is_ok_and(records_holds))
    }

    fn writes_only_ids(&self) -> bool {
        let has_only_ids = |format: Format| format == Format::List || format.is_packed();
        let mut outputs = self.outputs.iter();
        !self.outputs.is_empty() && outputs.all(|path| Format::of(path).is_ok_and(has_only_ids))
    }

    fn has_packed_output(&self) -> bool {
        let is_packed = |path: &PathBuf| Format::of(path).is_ok_and(Format::is_packed);
        self.outputs.iter().any(is_packed)
    }

    /// Returns the format that a path picks, if the task can write it.
    pub(crate) fn check_format(&self, path: &Path) -> Result<Format> {
        let format = Format::of(path)?;
        let formats = self.task.definition().formats();
        if formats.contains(&format) {
            return Ok(format);
        }
        let verb = self.task.verb();
        let reason = if format.is_packed() {
            "would be a packed set, which only subtract and pack write".to_owned()
        } else if formats.iter().all(|format| format.is_packed()) {
            format!(
                "is neither a .dat file nor a dataset's folder, which is all that {verb} writes"
            )
        } else if format == Format::List {
            "would be a list of keys, and this result has none. Use .csv, .xlsx or .html".to_owned()
        } else {
            format!("is in a format that {verb} does not write")
        };
        Err(Error::file(path.display(), reason))
    }

    pub(crate) fn check_source_count(&self) -> Result<()> {
        let counts = self.task.definition().source_counts();
        if !counts.contains(&self.sources.len()) {
            return Err(SettingFault::SourceCount {
                least: *counts.start(),
                most: *counts.end(),
                given: self.sources.len(),
            }
            .into());
        }
        Ok(())
    }

    /// Finds the result, and writes nothing.
    pub(crate) fn compute(&self, audience: Audience, control: &Control) -> Result<Outcome> {
        self.check_source_count()?;
        let job = self.resolved()?;
        without_panic(|| job.run_task(audience, control))
    }

    /// Returns the job with the files that its patterns now stand for, and with the date and time
    /// in the names of its outputs.
    fn resolved(&self) -> Result<Job> {
        let mut job = self.clone();
        for (position, source) in job.sources.iter_mut().enumerate() {
            *source = self.resolved_source(position)?;
        }
        let journal = job.task.definition_mut().other_paths_mut().journal;
        for output in job.outputs.iter_mut().chain(journal) {
            *output = with_date_and_time(output);
        }
        Ok(job)
    }

    fn run_task(self, audience: Audience, control: &Control) -> Result<Outcome> {
        let definition = self.task.definition();
        let pool = WorkerPool::new(&self.budget, control)?;
        let request = self.request()?;
        let started_at = jiff::Timestamp::now();
        let inputs_read = Arc::new(InputsRead::of(&self));
        let mut tables = match definition.source_form() {
            SourceForm::Folder => Vec::new(),
            _ => self.open(audience, &pool)?,
        };
        let _room = pool.large_share_if(tables.iter().any(Table::is_zstd))?;
        let record = self.load_record()?;
        let followed_work = OnceLock::new();
        let findings = definition.run(Context {
            sources: &self.sources,
            tables: &mut tables,
            request: &request,
            audience,
            load_decisions: &|| {
                let decisions = self.load_decisions()?;
                followed_work.get_or_init(|| work_digest(&decisions));
                Ok(decisions)
            },
            load_spares: &|| {
                let spares = self.load_spares()?;
                followed_work.get_or_init(|| work_digest(&spares));
                Ok(spares)
            },
            earlier_lists: record.as_ref().map(|record| &record.lists),
            pool: &pool,
        })?;
        Ok(Outcome {
            job: self,
            findings,
            tables,
            started_at,
            releases: Vec::new(),
            publishing_remarks: Default::default(),
            home: None,
            history_warning: Default::default(),
            inputs_read,
            followed_work: followed_work.into_inner(),
            saved_as: Default::default(),
            signatures: Vec::new(),
        })
    }

    pub(super) fn load_decisions(&self) -> Result<Decisions> {
        match &self.decisions {
            Some(decisions) => Ok(decisions.clone()),
            None => self.load_companion(Companion::Decisions),
        }
    }
}

/// Fills in `{date}` and `{time}`.
fn with_date_and_time(path: &Path) -> PathBuf {
    // Looking up the time zone reads files, so it is left out where nothing needs it.
    let Some(name) = path.to_str().filter(|name| name.contains('{')) else {
        return path.to_owned();
    };
    let now = jiff::ZonedDateTime::now();
    name.replace("{date}", &now.date().to_string())
        .replace("{time}", &now.strftime("%H%M%S").to_string())
        .into()
}

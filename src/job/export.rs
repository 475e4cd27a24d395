//! Writes a job's result: as a report, a list, a packed set or a release of a dataset.

use std::io::Write;
use std::path::Path;

use super::{Companion, Extras, History, Outcome, Run, Starter};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::packed::Release;
use crate::report::{self, CsvTarget, Destination, Format};
use crate::workers::{WorkerPool, without_panic};

impl Outcome {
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
        let mut destination = Destination {
            out,
            path: Path::new("the output"),
        };
        let extras = self.saved_extras()?;
        self.write_rows(
            &extras,
            Format::Stream,
            for_terminal,
            &mut destination,
            &pool,
        )
    }

    /// Returns what the job and the files beside it add to an export.
    pub(super) fn saved_extras(&self) -> Result<Extras> {
        Ok(Extras {
            publish: self.job.publish.clone(),
            notes: self.job.load_companion(Companion::Notes)?,
            ..Extras::default()
        })
    }

    /// Writes the result to a file. An export from the window also goes into the history.
    pub(crate) fn export_with(
        &self,
        extras: &Extras,
        path: &Path,
        control: &Control,
    ) -> Result<Option<Release>> {
        let format = self.job.check_format(path)?;
        let pool = WorkerPool::new(&self.job.budget, control)?;
        report::check_output(path, &self.job.inputs())?;
        let started_at = jiff::Timestamp::now();
        let written = without_panic(|| self.write_file(extras, path, format, &pool));
        if let Some(home) = &self.home
            && !control.is_cancelled()
        {
            let result = written.as_ref().map(|_| self);
            let outputs = [path.to_owned()];
            let run = Run::of(&self.job, Starter::Window, started_at, result, &outputs);
            *self.history_warning.lock() = History::try_to_record(home, &run);
            if written.is_ok() && !format.is_for_review() && self.job.outputs.contains(&outputs[0])
            {
                self.job
                    .add_to_record(self.findings.later_lists(), &outputs)?;
            }
        }
        written
    }

    fn write_file(
        &self,
        extras: &Extras,
        path: &Path,
        format: Format,
        pool: &WorkerPool,
    ) -> Result<Option<Release>> {
        let overridden = self.holds_for(&[path.to_owned()])?;
        if !overridden.is_empty() && !extras.publish.force && !format.is_for_review() {
            return Err(Error::Held(overridden));
        }
        self.findings.check_replaceable(path, format, pool)?;
        if format.is_packed() {
            return self.write_packed(path, format, &extras.publish, overridden, pool);
        }
        report::write_whole(path, |destination| {
            self.write_rows(extras, format, false, destination, pool)
        })?;
        Ok(None)
    }

    fn write_rows(
        &self,
        extras: &Extras,
        format: Format,
        for_terminal: bool,
        destination: &mut Destination,
        pool: &WorkerPool,
    ) -> Result<()> {
        let view = match &extras.part {
            Some((part, _)) => Some(part.clone()),
            None => self.whole(),
        };
        let Some(view) = view else {
            return Ok(());
        };
        if let Some(list) = self.findings.list(&view, format) {
            return report::write_list(list.entries, &list.view, for_terminal, destination, pool);
        }
        let Some(rows) = self.findings.report(&view, format, extras) else {
            return Ok(());
        };
        if !format.is_for_review() {
            let target = match format {
                Format::Csv => CsvTarget::File,
                _ => CsvTarget::Stream,
            };
            return report::write_csv(&*rows, &view, target, destination, pool);
        }
        let cover = self.cover(extras, pool)?;
        let export = self.export_of(extras, pool);
        match (format, self.findings.papers(&export, &view, &cover)?) {
            (Format::Xlsx, papers) => {
                report::write_xlsx(&*rows, &view, &cover, papers.as_ref(), destination, pool)
            }
            (_, Some(papers)) => report::write_papers_html(&papers, &cover, destination, pool),
            (_, None) => report::write_html(&*rows, &view, &cover, destination, pool),
        }
    }
}

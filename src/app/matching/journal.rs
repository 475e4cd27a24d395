//! The choice, in the export dialog, to write the entries to post as well.

use std::path::{Path, PathBuf};

use egui::Ui;

use crate::app::parts::path_field::{PathField, PathKind};
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::control::Control;
use crate::error::Result;
use crate::job::{Extras, Outcome, Task};

#[derive(Default)]
pub struct JournalChoice {
    field: PathField,
    /// The path that was last proposed. Until the user types another, it follows the report's.
    proposed: Option<PathBuf>,
}

impl JournalChoice {
    /// Returns where the entries go, if anywhere. It is kept in the job, and so saved with it.
    pub fn ui(&mut self, ui: &mut Ui, report: &Path, task: &mut Task) -> Option<PathBuf> {
        let Task::Match(options) = task else {
            return None;
        };
        let mut is_wanted = options.journal.is_some();
        ui.checkbox(&mut is_wanted, "Also the entries to post, as CSV");
        if !is_wanted || options.journal == self.proposed || options.journal.is_none() {
            self.proposed = is_wanted.then(|| journal_beside(report));
            options.journal.clone_from(&self.proposed);
        }
        let path = options.journal.as_mut()?;
        self.field.ui(ui, "Entries to", path, PathKind::NewFile);
        if path.is_file() {
            let name = path.file_name().unwrap_or_default().display();
            let warning = format!("{name} exists, and will be replaced.");
            ui.colored_label(palette(ui).changed, warning);
        } else {
            let hint = "A debit and a credit for each open bank row and each difference.";
            widgets::weak(ui, hint);
        }
        Some(path.clone())
    }
}

/// Writes the report and any entries, and returns a sentence for the notice of success.
pub fn export(
    outcome: &Outcome,
    extras: &Extras,
    report: &Path,
    journal: Option<&Path>,
    control: &Control,
) -> Result<Option<String>> {
    let Some(journal) = journal else {
        outcome.export_with(extras, report, control)?;
        return Ok(None);
    };
    outcome.job.check_journal(journal, &[report.to_owned()])?;
    outcome.export_with(extras, report, control)?;
    outcome.export_journal(extras, journal, control)?;
    let name = journal.file_name().unwrap_or_default().display();
    Ok(Some(format!("The entries to post are in {name}.")))
}

fn journal_beside(report: &Path) -> PathBuf {
    let stem = report.file_stem().unwrap_or_default().display();
    report.with_file_name(format!("{stem}-journal.csv"))
}

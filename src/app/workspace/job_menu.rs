//! Saving a job, copying it as a command, and noticing that its files have changed.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Button, Key, KeyboardShortcut, Modifiers, Ui};

use super::Workspace;
use super::outputs::OutputChoices;
use crate::app::Shared;
use crate::app::parts::export::{DialogWording, ExportDialog};
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::job::{Job, Suggestions};
use crate::platform;
use crate::value::words::listed;

/// How often the sources of a result in sight are checked for changes.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);
const SAVE_SHORTCUT: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::S);

/// The dialog that saves a job, and the check for sources that have changed.
pub struct JobMenu {
    dialog: ExportDialog,
    outputs: OutputChoices,
    checking: Pending<Vec<String>>,
    checked_at: Instant,
    /// The names of the sources that have changed since the run.
    changed_sources: Vec<String>,
    /// Those of which the user has dismissed the notice.
    dismissed_sources: Vec<String>,
    /// The job as its file holds it.
    pub saved: Option<Job>,
    /// The save dialog is open because the job's command has to name its file.
    copies_once_saved: bool,
}

impl Default for JobMenu {
    fn default() -> JobMenu {
        JobMenu {
            dialog: ExportDialog::new(DialogWording {
                title: "Save the job",
                field_name: "Save to",
                success: "Saved as",
            }),
            outputs: OutputChoices::default(),
            checking: Pending::default(),
            checked_at: Instant::now(),
            changed_sources: Vec::new(),
            dismissed_sources: Vec::new(),
            saved: None,
            copies_once_saved: false,
        }
    }
}

impl JobMenu {
    pub fn is_busy(&self) -> bool {
        self.dialog.is_busy()
    }

    /// Forgets which sources had changed, as a new run has read them again.
    pub fn forget_changes(&mut self) {
        self.checking.cancel();
        self.changed_sources.clear();
        self.dismissed_sources.clear();
    }
}

impl Workspace {
    /// Offers an export of the whole result as an output, the next time that the job is saved.
    pub fn offer_output(&mut self, written: Option<PathBuf>) {
        if written.is_some() {
            self.menu.outputs.last_export = written;
        }
    }

    /// Offers the entity type of an export, to go with [`Workspace::offer_output`].
    pub fn offer_entity(&mut self, entity: &str) {
        entity.clone_into(&mut self.menu.outputs.last_entity);
    }

    /// Draws the button that opens the job's menu.
    pub fn job_button(&mut self, ui: &mut Ui, shared: &Shared) {
        let mut wants_to_save = ui.input_mut(|input| input.consume_shortcut(&SAVE_SHORTCUT));
        ui.menu_button("Job…", |ui| {
            let shortcut = ui.ctx().format_shortcut(&SAVE_SHORTCUT);
            if ui
                .add(Button::new("Save the job…").shortcut_text(shortcut))
                .clicked()
            {
                wants_to_save = true;
            }
            if ui.button(platform::COPY_COMMAND_LABEL).clicked() {
                if self.job.needs_job_file() && self.menu.saved.as_ref() != Some(&self.job) {
                    self.open_save_dialog();
                    self.menu.copies_once_saved = true;
                } else {
                    self.copy_command(ui, shared);
                }
            }
        });
        if wants_to_save {
            self.open_save_dialog();
        }
    }

    fn copy_command(&mut self, ui: &Ui, shared: &Shared) {
        match self.job_to_run().with_stored_spares(&shared.home) {
            Ok(job) => ui.ctx().copy_text(job.command_line()),
            Err(error) => self.warning = Some(widgets::sentence(&error)),
        }
    }

    pub fn open_save_dialog(&mut self) {
        self.menu.copies_once_saved = false;
        self.menu.outputs.reset_to(&self.job);
        self.menu.dialog.open(self.job.likely_location());
    }

    /// Draws the save dialog, and the warnings of a lost record and of a changed source.
    pub fn job_notices(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if let Some(outcome) = &self.outcome
            && let Some(warning) = outcome.history_warning.lock().take()
        {
            self.warning = Some(warning);
        }
        if let Some(warning) = &self.warning
            && widgets::dismissable_notice(ui, palette(ui).changed, warning)
        {
            self.warning = None;
        }
        self.save_dialog_ui(ui, shared);
        self.changed_sources_ui(ui);
    }

    fn save_dialog_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let saved_as = self.menu.dialog.ui(ui, &[], |ui, _| {
            widgets::weak(
                ui,
                "The file holds the settings, and the paths relative to itself. \
                 Notes are kept beside it.",
            );
            if self.menu.copies_once_saved {
                widgets::strong(ui, "A job with these steps is run from its file. Save it, and that command is copied.");
            }
            self.menu.outputs.ui(ui);
            let mut job = self.job.clone();
            self.menu.outputs.apply_to(&mut job);
            let has_new_outputs = job != self.job;
            let home = shared.home.clone();
            Some(Box::new(move |path: &Path, _: &_| {
                // The outputs that a job came with may be out of reach on this machine.
                if has_new_outputs {
                    job.check()?;
                }
                job.save_with_work(path, &home)?;
                Ok(None)
            }))
        });
        if let Some(path) = saved_as {
            self.menu.outputs.apply_to(&mut self.job);
            self.take_saved_job(path, shared);
            if std::mem::take(&mut self.menu.copies_once_saved) {
                self.copy_command(ui, shared);
            }
        }
    }

    /// Goes on as the job that has just been saved in this file.
    pub(super) fn take_saved_job(&mut self, path: PathBuf, shared: &mut Shared) {
        shared.settings.add_job(&path);
        self.job.location = Some(path);
        self.saved_task = Some(self.job.task.clone());
        self.menu.saved = Some(self.job.clone());
        // What was suggested is now saved, and must not change by itself.
        self.suggests = Suggestions::NONE;
    }

    fn changed_sources_ui(&mut self, ui: &mut Ui) {
        let outcome = match &self.outcome {
            Some(outcome) if !self.editing => outcome.clone(),
            _ => return,
        };
        let menu = &mut self.menu;
        if let Some(Ok(changed)) = menu.checking.take() {
            menu.changed_sources = changed;
        }
        if menu.checked_at.elapsed() > CHECK_INTERVAL && !menu.checking.is_running() {
            menu.checked_at = Instant::now();
            menu.checking
                .start(ui.ctx(), move |_| Ok(outcome.changed_sources()));
        }
        ui.ctx().request_repaint_after(CHECK_INTERVAL);
        if menu.changed_sources.is_empty() || menu.changed_sources == menu.dismissed_sources {
            return;
        }
        let text = format!("Changed since this run: {}.", listed(&menu.changed_sources));
        let runs_again = widgets::floating_notice(ui, palette(ui).changed, &text, |ui| {
            let runs_again = ui.button("Run again").clicked();
            if ui.button("Dismiss").clicked() {
                menu.dismissed_sources.clone_from(&menu.changed_sources);
            }
            runs_again
        });
        if runs_again {
            self.run();
        }
    }
}

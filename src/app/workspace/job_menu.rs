//! Saving a job, copying it as a command, and noticing that its files have changed.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{Key, Modifiers, Ui};
use sha2::{Digest, Sha256};

use super::Workspace;
use crate::app::Shared;
use crate::app::parts::export::{DialogWording, ExportDialog};
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::error::Result;
use crate::home::Home;
use crate::job::Job;
use crate::paths::absolute;
use crate::value::words::{hex, listed};

const POLL: Duration = Duration::from_secs(1);

pub struct JobMenu {
    dialog: ExportDialog,
    checking: Pending<Vec<String>>,
    checked: Instant,
    /// The sources that have changed since the run.
    changed: Vec<String>,
}

impl Default for JobMenu {
    fn default() -> JobMenu {
        JobMenu {
            dialog: ExportDialog::new(DialogWording {
                title: "Save the job",
                field_name: "Save to",
                success: "Saved as",
            }),
            checking: Pending::default(),
            checked: Instant::now(),
            changed: Vec::new(),
        }
    }
}

impl JobMenu {
    pub fn is_busy(&self) -> bool {
        self.dialog.is_busy()
    }

    pub fn forget_changes(&mut self) {
        self.checking.cancel();
        self.changed.clear();
    }
}

impl Workspace {
    pub fn job_button(&mut self, ui: &mut Ui) {
        let mut saves = ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S));
        ui.menu_button("Job…", |ui| {
            saves |= ui
                .add(
                    egui::Button::new("Save the job…").shortcut_text(
                        ui.ctx().format_shortcut(&egui::KeyboardShortcut::new(
                            Modifiers::COMMAND,
                            Key::S,
                        )),
                    ),
                )
                .clicked();
            if ui.button("Copy as command").clicked() {
                ui.ctx().copy_text(self.job.command_line());
            }
        });
        if saves {
            self.menu
                .dialog
                .open(self.job.location.clone().unwrap_or_else(|| {
                    self.job.sources[0]
                        .path
                        .with_file_name(format!("{}.toml", self.job.task.verb()))
                }));
        }
    }

    /// The save dialog, and the warning of a changed source.
    pub fn job_notices(&mut self, ui: &mut Ui, shared: &mut Shared) {
        self.warning.take_if(|warning| {
            widgets::notice(ui, palette(ui).changed, warning, |ui| {
                ui.button("Dismiss").clicked()
            })
        });
        let job = &self.job;
        let saver = |ui: &mut Ui, _: &std::path::Path| {
            widgets::weak(
                ui,
                "The file holds the settings, and the paths relative to itself. Notes are kept beside it.",
            );
            let job = job.clone();
            Some(Box::new(move |path: &std::path::Path, _: &_| job.save(path).map(|()| None)) as _)
        };
        if let Some(path) = self.menu.dialog.ui(ui, &[], saver) {
            shared.settings.add_job(&path);
            (self.job.location, self.suggests) = (Some(path), [false; 2]);
        }
        let Some(outcome) = self.outcome.clone().filter(|_| !self.editing) else {
            return;
        };
        if let Some(Ok(changed)) = self.menu.checking.take() {
            self.menu.changed = changed;
        }
        if self.menu.checked.elapsed() > POLL && !self.menu.checking.is_running() {
            self.menu.checked = Instant::now();
            self.menu
                .checking
                .start(ui.ctx(), move |_| Ok(outcome.changed_sources()));
        }
        ui.ctx().request_repaint_after(POLL);
        let text = format!("Changed since this run: {}.", listed(&self.menu.changed));
        if !self.menu.changed.is_empty()
            && widgets::notice(ui, palette(ui).changed, &text, |ui| {
                ui.button("Run again").clicked()
            })
        {
            self.run();
        }
    }

    /// Where the job's notes or decisions are kept: beside it, or until it is saved, in the user's
    /// folder under a name that the same files give again.
    pub fn companion(job: &Job, kind: &str, home: &Home) -> Result<PathBuf> {
        let mut paths: Vec<_> = job
            .sources
            .iter()
            .map(|source| absolute(&source.path).display().to_string())
            .collect();
        paths.sort();
        job.companion(kind).map_or_else(
            || {
                home.file(&format!(
                    "{kind}/{}.toml",
                    hex(&Sha256::digest(paths.join("\n"))[..10])
                ))
            },
            Ok,
        )
    }
}

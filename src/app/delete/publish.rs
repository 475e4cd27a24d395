//! Exports a delete list, for review or for machines.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::Ui;

use crate::app::parts::export::{self, ExportDialog, FileType, Writer};
use crate::app::parts::widgets;
use crate::app::settings::Settings;
use crate::app::theme::palette;
use crate::app::workspace::Workspace;
use crate::job::{Extras, Outcome};
use crate::publish::Publish;
use crate::report::Format;

const FILE_TYPES: [FileType; 5] = [
    export::LIST,
    FileType {
        extension: "xlsx",
        name: "Excel workbook",
        purpose: "The list with a summary and the files' fingerprints, to sign off",
    },
    FileType {
        extension: "csv",
        name: "CSV",
        purpose: "The index's rows, to review in a spreadsheet",
    },
    FileType {
        extension: "dat",
        name: "Packed set",
        purpose: "One file that services load",
    },
    FileType {
        extension: "",
        name: "Dataset",
        purpose: "A folder that each release adds to, and that Look up reads",
    },
];

#[derive(Default)]
pub struct PublishDialog {
    dialog: ExportDialog,
    entity: String,
    replace: bool,
    confirmed: bool,
    /// The packed output that is being written.
    packed: Option<PathBuf>,
}

impl PublishDialog {
    pub fn is_busy(&self) -> bool {
        self.dialog.is_busy()
    }

    pub fn open(&mut self, workspace: &Workspace) {
        let publish = &workspace.job.publish;
        (self.entity, self.replace, self.confirmed) = (
            publish.entity.clone().unwrap_or_default(),
            publish.replace,
            false,
        );
        self.dialog.open(workspace.output_or("delete.txt"));
    }

    pub fn ui(
        &mut self,
        ui: &mut Ui,
        outcome: &Arc<Outcome>,
        holds: &[String],
        workspace: &mut Workspace,
        settings: &mut Settings,
    ) {
        let options = |ui: &mut Ui, path: &Path| -> Option<Writer> {
            let format = Format::of(path).unwrap_or(Format::List);
            if format.is_packed() {
                ui.horizontal(|ui| {
                    ui.label("These IDs identify a");
                    widgets::text_field(
                        ui,
                        &mut self.entity,
                        "Entity type",
                        "user, document…",
                        160.0,
                    );
                });
            }
            if format == Format::Dataset {
                ui.checkbox(
                    &mut self.replace,
                    "Start afresh, and forget earlier deletions of this type",
                );
            }
            if !holds.is_empty() {
                widgets::notice(
                    ui,
                    palette(ui).loss,
                    &format!("This list is held: {}.", holds.join("; ")),
                    |_| (),
                );
                ui.checkbox(&mut self.confirmed, "I have checked that this is right");
            }
            let publish = Publish {
                entity: Some(self.entity.trim().to_owned()),
                replace: self.replace,
                force: self.confirmed,
            };
            self.packed = format.is_packed().then(|| path.to_owned());
            let is_ready = (holds.is_empty() || self.confirmed)
                && (!format.is_packed() || !self.entity.trim().is_empty());
            let outcome = outcome.clone();
            let news = move |release: Option<crate::Release>| match release {
                Some(release) => Some(format!("{}.", release.sentence())),
                None => (format == Format::Dataset)
                    .then(|| "It already held exactly these IDs.".to_owned()),
            };
            is_ready.then(|| {
                Box::new(move |path: &Path, control: &_| {
                    outcome
                        .export_with(
                            &Extras {
                                publish,
                                ..Extras::default()
                            },
                            path,
                            control,
                        )
                        .map(news)
                }) as Writer
            })
        };
        if let Some(path) = self.dialog.ui(ui, &FILE_TYPES, options) {
            workspace.keep_output(Some(path));
            if let Some(path) = &self.packed {
                workspace.job.publish = Publish {
                    entity: Some(self.entity.trim().to_owned()),
                    ..Publish::default()
                };
                settings.add_set(path);
            }
        }
    }
}

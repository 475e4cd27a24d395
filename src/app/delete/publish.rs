//! Exports a delete list, for review or for machines.

use std::sync::Arc;

use egui::Ui;

use crate::app::parts::export::{self, ExportDialog, FileType, Writer};
use crate::app::parts::widgets;
use crate::app::settings::Settings;
use crate::app::workspace::Workspace;
use crate::error::Hold;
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

const ENTITY_FIELD_WIDTH: f32 = 160.0;

/// The export dialog, with the choices that only a delete list has.
#[derive(Default)]
pub struct PublishDialog {
    dialog: ExportDialog,
    choices: Choices,
}

#[derive(Default)]
struct Choices {
    /// What the IDs identify, as it is being typed.
    entity: String,
    starts_afresh: bool,
    /// The user has confirmed a list that a delete guard holds.
    is_confirmed: bool,
}

impl PublishDialog {
    pub fn is_busy(&self) -> bool {
        self.dialog.is_busy()
    }

    pub fn open(&mut self, workspace: &Workspace) {
        let saved = &workspace.job.publish;
        self.choices.entity = saved.entity.clone().unwrap_or_default();
        self.choices.starts_afresh = saved.replace;
        // A confirmation holds for one export only.
        self.choices.is_confirmed = false;
        self.dialog.open(workspace.output_or("delete.txt"));
    }

    /// Draws the dialog if it is open.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        outcome: &Arc<Outcome>,
        workspace: &mut Workspace,
        settings: &mut Settings,
    ) {
        let holds = outcome.holds();
        let choices = &mut self.choices;
        let written = self.dialog.ui(ui, &FILE_TYPES, |ui, path| {
            // The export itself refuses an unknown ending, and says why.
            let format = Format::of(path).unwrap_or(Format::List);
            choices.ui(ui, format, holds);
            if !choices.allow_writing(format, holds) {
                return None;
            }
            Some(writer(outcome.clone(), format, choices.to_options()))
        });
        let Some(path) = written else {
            return;
        };
        if Format::of(&path).is_ok_and(Format::is_packed) {
            // Only the entity type is kept. A later run must not start afresh or pass a guard.
            workspace.job.publish = Publish::default().with_entity(self.choices.entity.trim());
            settings.add_set(&path);
        }
        workspace.keep_output(Some(path));
    }
}

impl Choices {
    fn ui(&mut self, ui: &mut Ui, format: Format, holds: &[Hold]) {
        if format.is_packed() {
            ui.horizontal(|ui| {
                ui.label("These IDs identify a");
                let hint = "user, document…";
                widgets::text_field(
                    ui,
                    &mut self.entity,
                    "Entity type",
                    hint,
                    ENTITY_FIELD_WIDTH,
                );
            });
        }
        if format == Format::Dataset {
            let label = "Start afresh, and forget earlier deletions of this type";
            ui.checkbox(&mut self.starts_afresh, label);
        }
        if !holds.is_empty() {
            for hold in holds {
                widgets::hold_notice(ui, hold);
            }
            ui.checkbox(&mut self.is_confirmed, "I have checked that this is right");
        }
    }

    fn allow_writing(&self, format: Format, holds: &[Hold]) -> bool {
        let lacks_confirmation = !holds.is_empty() && !self.is_confirmed;
        let lacks_entity = format.is_packed() && self.entity.trim().is_empty();
        !lacks_confirmation && !lacks_entity
    }

    fn to_options(&self) -> Publish {
        Publish {
            entity: Some(self.entity.trim().to_owned()),
            replace: self.starts_afresh,
            force: self.is_confirmed,
        }
    }
}

/// Returns what writes the whole list, and then says what became of a dataset.
fn writer(outcome: Arc<Outcome>, format: Format, publish: Publish) -> Writer {
    Box::new(move |path, control| {
        let extras = Extras {
            publish,
            ..Extras::default()
        };
        let sentence = match outcome.export_with(&extras, path, control)? {
            Some(release) => format!("{}.", release.sentence()),
            None if format == Format::Dataset => "It already held exactly these IDs.".to_owned(),
            None => return Ok(None),
        };
        Ok(Some(sentence))
    })
}

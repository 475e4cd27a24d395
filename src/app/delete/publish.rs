//! Exports a delete list, for review or for machines.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{ScrollArea, Ui};

use super::release_preview::ReleasePreview;
use crate::app::parts::export::{self, ExportDialog, FileType, Writer};
use crate::app::parts::widgets;
use crate::app::releases::ReleasesDialog;
use crate::app::settings::Settings;
use crate::app::workspace::Workspace;
use crate::error::Hold;
use crate::job::{Extras, Outcome};
use crate::publish::Publish;
use crate::report::Format;

const FILE_TYPES: [FileType; 6] = [
    export::LIST,
    FileType {
        extension: "xlsx",
        name: "Excel workbook",
        purpose: "For a reviewer, who can mark the entries to keep",
    },
    FileType {
        extension: "html",
        name: "Web page",
        purpose: "For a reviewer, to read or to print",
    },
    FileType {
        extension: "csv",
        name: "CSV",
        purpose: "The index's rows, for a spreadsheet or another program",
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

/// The height that the rest of the dialog takes. The plan and the holds scroll in what is left.
const OTHER_CONTROLS_HEIGHT: f32 = 500.0;

/// The export dialog, with the choices that only a delete list has.
#[derive(Default)]
pub struct PublishDialog {
    dialog: ExportDialog,
    choices: Choices,
    /// The dataset that was last published to.
    dataset: Option<PathBuf>,
    releases: ReleasesDialog,
}

#[derive(Default)]
struct Choices {
    /// What the IDs identify, as it is being typed.
    entity: String,
    starts_afresh: bool,
    preview: ReleasePreview,
    /// The holds that the user has confirmed. That counts for no other holds.
    confirmed: Vec<Hold>,
}

impl PublishDialog {
    pub fn is_busy(&self) -> bool {
        self.dialog.is_busy() || self.choices.preview.is_busy() || self.releases.is_busy()
    }

    pub fn open(&mut self, workspace: &Workspace) {
        let saved = &workspace.job.publish;
        let typed_before = std::mem::take(&mut self.choices.entity);
        self.choices = Choices {
            entity: saved.entity.clone().unwrap_or(typed_before),
            starts_afresh: saved.replace,
            ..Choices::default()
        };
        self.dialog.open(workspace.output_or("delete.txt"));
    }

    /// Draws the dialog if it is open, and the releases of the dataset if they are asked for.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        outcome: &Arc<Outcome>,
        workspace: &mut Workspace,
        settings: &mut Settings,
    ) {
        let choices = &mut self.choices;
        let written = self
            .dialog
            .ui(ui, &FILE_TYPES, |ui, path| choices.ui(ui, outcome, path));
        // After a failure the dataset may have changed, so the plan is worked out again.
        if !self.dialog.is_open() || self.dialog.take_failure() {
            self.choices.preview = ReleasePreview::default();
        }
        if let Some(path) = written {
            self.note_export(path, workspace, settings);
        }
        if self.dialog.take_follow_up_click()
            && let Some(dataset) = &self.dataset
        {
            self.releases.open(ui.ctx(), dataset, &outcome.job.budget);
        }
        self.releases.ui(ui);
    }

    fn note_export(&mut self, path: PathBuf, workspace: &mut Workspace, settings: &mut Settings) {
        let format = Format::of(&path).unwrap_or(Format::List);
        if format.is_packed() {
            settings.add_set(&path);
            workspace.offer_entity(self.choices.entity.trim());
        }
        if format == Format::Dataset {
            self.dialog.offer_follow_up("Releases…");
            self.dataset = Some(path.clone());
        }
        workspace.offer_output(Some(path));
    }
}

impl Choices {
    /// Draws the choices for `path`, and returns the writer if they allow writing.
    fn ui(&mut self, ui: &mut Ui, outcome: &Arc<Outcome>, path: &Path) -> Option<Writer> {
        // The export itself refuses an unknown ending, and says why.
        let format = Format::of(path).unwrap_or(Format::List);
        let mut holds = outcome.holds().to_vec();
        if format.is_for_review() {
            if !holds.is_empty() {
                let text = "This list is held. The file says why, and releases nothing.";
                widgets::weak(ui, text);
            }
            return Some(writer(outcome.clone(), format, Publish::default()));
        }

        let mut options = Publish::default();
        if format.is_packed() {
            options = self.packing_ui(ui, format);
            self.preview.update(ui.ctx(), outcome, path, &options);
        } else {
            self.preview = ReleasePreview::default();
        }
        if let Some(plan) = self.preview.plan() {
            holds.splice(..0, plan.holds.iter().cloned());
        }
        self.consequences_ui(ui, format, &holds);
        let is_confirmed = holds.is_empty() || self.confirmation_ui(ui, &holds);
        if !is_confirmed || (format.is_packed() && self.preview.plan().is_none()) {
            return None;
        }
        options.force = !holds.is_empty();
        Some(writer(outcome.clone(), format, options))
    }

    /// Draws the options of a packed set, and returns them.
    fn packing_ui(&mut self, ui: &mut Ui, format: Format) -> Publish {
        ui.horizontal(|ui| {
            widgets::entity_field(ui, &mut self.entity);
            if let Some(plan) = self.preview.plan()
                && let Some(similar) = &plan.similar_entity
                && ui.button(format!("Use {similar}")).clicked()
            {
                self.entity.clone_from(similar);
            }
        });
        let mut options = Publish::default();
        if format == Format::Dataset {
            self.preview.entity_types_ui(ui, &mut self.entity);
            let label = "Start afresh, and drop what earlier delete lists of this type published";
            ui.checkbox(&mut self.starts_afresh, label);
            options.replace = self.starts_afresh;
        }
        if !self.entity.trim().is_empty() {
            options.entity = Some(self.entity.trim().to_owned());
        }
        options
    }

    fn consequences_ui(&self, ui: &mut Ui, format: Format, holds: &[Hold]) {
        if !format.is_packed() && holds.is_empty() {
            return;
        }
        let height = ui.ctx().content_rect().height() - OTHER_CONTROLS_HEIGHT;
        let area = ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height);
        area.show(ui, |ui| {
            if format.is_packed() {
                self.preview.plan_ui(ui);
            }
            for hold in holds {
                widgets::hold_notice(ui, hold);
            }
        });
    }

    /// Draws the box that confirms these holds, and returns whether it is ticked.
    fn confirmation_ui(&mut self, ui: &mut Ui, holds: &[Hold]) -> bool {
        let mut is_confirmed = self.confirmed == holds;
        let label = match holds.len() {
            1 => "I have checked that this is right".to_owned(),
            // Some of them may be scrolled out of sight.
            _ => {
                let titles: Vec<_> = holds.iter().map(|hold| hold.guard.title()).collect();
                format!("I have checked each of these: {}.", titles.join(". "))
            }
        };
        ui.checkbox(&mut is_confirmed, label);
        self.confirmed.clear();
        if is_confirmed {
            self.confirmed.extend_from_slice(holds);
        }
        is_confirmed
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

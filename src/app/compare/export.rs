//! Exports a comparison: all of it, or only the keys that are shown.

use std::sync::Arc;

use egui::Ui;

use crate::app::parts::export::{CSV, ExportDialog, HTML, LIST, Writer, XLSX};
use crate::app::parts::narrowed::Narrowed;
use crate::app::workspace::Workspace;
use crate::job::{Extras, Outcome};
use crate::task::compare::browse::{KeyList, Query};
use crate::task::compare::{Comparison, Notes};
use crate::value::words::counted;

/// How much of the result is exported.
#[derive(Clone, Copy, Default, PartialEq)]
enum Extent {
    #[default]
    Whole,
    Shown,
}

/// The export dialog, with the choice that Compare adds to it.
#[derive(Default)]
pub struct Export {
    dialog: ExportDialog,
    extent: Extent,
}

impl Export {
    /// Returns the dialog for a new result. It keeps its path, and offers the whole result again.
    pub fn carried_over(self) -> Export {
        Export {
            dialog: self.dialog,
            extent: Extent::Whole,
        }
    }

    pub fn open(&mut self, workspace: &Workspace) {
        self.dialog.open(workspace.output_or("differences.xlsx"));
    }

    pub fn is_busy(&self) -> bool {
        self.dialog.is_busy()
    }

    /// Draws the dialog if it is open, or else the notice that it has left.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        workspace: &mut Workspace,
        outcome: &Arc<Outcome>,
        narrowed: &Narrowed<Query, KeyList>,
        notes: &Notes,
    ) {
        let written = self.dialog.ui(ui, &[XLSX, HTML, CSV, LIST], |ui, _| {
            let comparison = narrowed.view.comparison();
            extent_ui(ui, &mut self.extent, comparison, &narrowed.shown);
            let part = match self.extent {
                Extent::Whole => None,
                Extent::Shown => Some(narrowed.shown.clone()),
            };
            Some(writer(
                outcome.clone(),
                comparison.clone(),
                part,
                notes.clone(),
            ))
        });
        // A saved job writes its whole result, so the path of a part is not offered to it.
        if self.extent == Extent::Whole {
            workspace.offer_output(written);
        }
    }
}

/// Draws the choice of extent, if what is shown differs from the whole.
fn extent_ui(ui: &mut Ui, extent: &mut Extent, comparison: &Comparison, shown: &Query) {
    if *shown == Query::default() {
        *extent = Extent::Whole;
        return;
    }
    let all_keys = counted(comparison.reported_key_count(), &comparison.summary.noun());
    ui.radio_value(
        extent,
        Extent::Whole,
        format!("The whole result: {all_keys}"),
    );
    let filters = shown.in_words(comparison);
    ui.radio_value(
        extent,
        Extent::Shown,
        format!("Only what is shown: {filters}"),
    );
}

/// Returns what writes the keys that answer `part`, or all keys, off the frame loop.
fn writer(
    outcome: Arc<Outcome>,
    comparison: Arc<Comparison>,
    part: Option<Query>,
    notes: Notes,
) -> Writer {
    Box::new(move |path, control| {
        let mut extras = match &part {
            Some(query) => {
                comparison.extras_for_part(query, &notes, &outcome.job.budget, control)?
            }
            None => Extras::default(),
        };
        extras.notes = notes;
        outcome.export_with(&extras, path, control)?;
        Ok(None)
    })
}

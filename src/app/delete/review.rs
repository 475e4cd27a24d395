//! A delete list, for a reviewer.

use std::sync::Arc;

use egui::Ui;

use crate::app::parts::export::{self, ExportDialog};
use crate::app::parts::grid::{Cell, Column, Content, Grid};
use crate::app::parts::widgets;
use crate::app::workspace::Workspace;
use crate::engine::View;
use crate::export::first_key;
use crate::job::{Findings, Outcome};
use crate::subtract::Subtraction;
use crate::value::words::grouped;

pub struct Review {
    outcome: Arc<Outcome>,
    subtraction: Arc<Subtraction>,
    view: View,
    grid: Grid,
    export: ExportDialog,
}

impl Review {
    pub fn new(outcome: Arc<Outcome>, before: Option<Review>) -> Option<Review> {
        let Findings::Subtract(subtraction) = &outcome.findings else { return None };
        let export = before.map(|before| before.export).unwrap_or_default();
        Some(Review { subtraction: subtraction.clone(), view: outcome.whole(), grid: Grid::default(), export, outcome })
    }

    pub fn is_busy(&self) -> bool {
        self.export.is_busy()
    }

    pub fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        workspace.bar_ui(ui, |ui, workspace| {
            if widgets::primary(ui, "Export…", true).clicked() {
                self.export.open(workspace.beside("delete.txt"));
            }
        });
        ui.heading(self.outcome.summary().headline());
        let outcome = self.outcome.clone();
        self.export.ui(ui, &[export::LIST, export::CSV], |_, _| {
            Some(Box::new(move |path, control| outcome.export(path, control)))
        });
        let content = Content {
            name: "Entries",
            columns: &[Column::number("Line"), Column::text("Entry")],
            pinned: 0,
            rows: self.view.count(),
            empty: "Nothing to delete.",
        };
        self.grid.show(ui, content, |wanted| {
            self.view.map(wanted, |group| {
                let (line, entry) = first_key(&self.subtraction.schema, group)?;
                Ok([Cell::weak(grouped(line)), Cell::new(entry)].into_iter().collect())
            })
        });
    }
}

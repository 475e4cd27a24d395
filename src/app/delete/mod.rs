//! The Delete list screen.

mod publish;
mod review;

use egui::Ui;

use super::parts::widgets::{self, form, form_row};
use super::workspace::{Wording, Workspace, budget_rows, rule_rows};
use super::{Request, Screen, Shared, Tab};
use crate::job::Task;
use review::Review;

const WORDING: Wording = Wording {
    title: "Delete list",
    purpose: "Find what is in the index but no longer exists.",
    roles: &["In the index", "Still exists", "Never delete"],
    add: "Add a never-delete list",
    run: "Make the list",
};

pub struct DeleteScreen {
    workspace: Workspace,
    review: Option<Review>,
}

impl Default for DeleteScreen {
    fn default() -> DeleteScreen {
        DeleteScreen { workspace: Workspace::new(Task::Subtract(Default::default()), &WORDING), review: None }
    }
}

impl Screen for DeleteScreen {
    fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Request> {
        if let Some(outcome) = self.workspace.update(ui.ctx(), &shared.home) {
            self.review = Review::new(outcome, self.review.take());
        }
        if self.workspace.outcome.is_none() {
            self.review = None;
        }
        match self.review.as_mut().filter(|_| !self.workspace.editing) {
            Some(review) => review.ui(ui, &mut self.workspace, shared),
            None => {
                return self.workspace.setup_ui(ui, shared, settings_ui).then_some(Request::Sample(Tab::Delete, false));
            }
        }
        None
    }

    fn workspace(&mut self) -> Option<&mut Workspace> {
        Some(&mut self.workspace)
    }

    fn is_busy(&self) -> bool {
        self.workspace.is_busy() || self.review.as_ref().is_some_and(Review::is_busy)
    }
}

fn settings_ui(ui: &mut Ui, workspace: &mut Workspace) {
    if workspace.survey.schema.is_none() {
        widgets::weak_line(ui, "Choose two lists. Whatever the first has and the second lacks is to be deleted.");
        return;
    }
    workspace.key_ui(ui);
    let job = &mut workspace.job;
    let Task::Subtract(options) = &mut job.task else { return };
    widgets::popup(ui, "More…", |ui| {
        form(ui, "more", |ui| {
            rule_rows(ui, &mut job.rules);
            form_row(ui, "Near misses", |ui| ui.checkbox(&mut options.keep_near_misses, "Keep them"));
            form_row(ui, "Copies", |ui| ui.checkbox(&mut options.each, "Count each: a a b less a leaves a b"));
            budget_rows(ui, &mut job.budget);
        });
    });
}

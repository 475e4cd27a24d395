//! The Statements screen.

mod corrections;
mod merged;
mod timeline;

use egui::Ui;

use super::parts::path_field::{PathField, PathKind};
use super::parts::widgets;
use super::workspace::{Wording, Workspace, reading_ui};
use super::{AfterOpening, Request, Screen, Shared, Tab};
use crate::job::{Job, Task};
use merged::MergedView;

const WORDING: Wording = Wording {
    tab: Tab::Statements,
    roles: &[],
    add: "",
    run: "",
};

pub struct StatementsScreen {
    workspace: Workspace,
    field: PathField,
    merged: Option<MergedView>,
    /// The job that was last started. This screen runs whenever its job changes.
    started: Option<Job>,
}

impl Default for StatementsScreen {
    fn default() -> StatementsScreen {
        StatementsScreen {
            workspace: Workspace::new(Task::Statements(Default::default()), &WORDING),
            field: PathField::default(),
            merged: None,
            started: None,
        }
    }
}

impl Screen for StatementsScreen {
    fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Request> {
        let workspace = &mut self.workspace;
        if !workspace.is_empty()
            && self
                .started
                .as_ref()
                .is_none_or(|started| started.sources != workspace.job.sources)
        {
            self.started = Some(workspace.job.clone());
            workspace.run();
        }
        if let Some(outcome) = workspace.update(ui.ctx(), &shared.home) {
            self.merged = MergedView::new(outcome);
        }
        self.merged
            .take_if(|_| workspace.outcome.is_none() || workspace.is_empty());

        let mut request = None;
        widgets::split_row(
            ui,
            workspace,
            |ui, _| Tab::Statements.title_ui(ui),
            |ui, workspace| {
                if workspace.is_empty() {
                    request = ui
                        .button("Try a sample")
                        .clicked()
                        .then_some(Request::Sample(Tab::Statements, AfterOpening::Run));
                    return;
                }
                workspace.job_button(ui);
                widgets::popup(ui, "Read as…", |ui| {
                    reading_ui(ui, &mut workspace.job.sources[0].reading, None)
                });
                let summary = self.merged.as_ref().map(MergedView::summary);
                widgets::popup(ui, "Correct…", |ui| {
                    corrections::ui(ui, &mut workspace.job.sources[0].reading.folder, summary)
                });
            },
        );
        ui.horizontal(|ui| {
            widgets::weak(ui, "Folder");
            let mut path = workspace.job.sources[0].path.clone();
            self.field
                .ui(ui, "Folder of statements", &mut path, PathKind::Folder);
            if path != workspace.job.sources[0].path {
                workspace.add_file(path, None);
            }
        });
        workspace.job_notices(ui, shared);
        workspace.problem_ui(ui);
        workspace.progress_ui(ui);
        match &mut self.merged {
            Some(merged) => request = merged.ui(ui, workspace),
            None if workspace.is_empty() => {
                let text = "Each day's rows come from the newest file that covers it, so nothing counts twice and real twins stay. Give each account a subfolder, if the files do not name it.";
                widgets::empty_state(ui, "Drop a folder of statements here", text, |_| ());
            }
            None => {}
        }
        request
    }

    fn workspace(&mut self) -> Option<&mut Workspace> {
        Some(&mut self.workspace)
    }

    fn is_busy(&self) -> bool {
        self.workspace.is_busy() || self.merged.as_ref().is_some_and(MergedView::is_busy)
    }
}

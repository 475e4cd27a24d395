//! The Statements screen.

mod corrections;
mod findings;
mod merged;
mod timeline;

use egui::{Context, Ui};

use super::parts::path_field::{PathField, PathKind};
use super::parts::widgets;
use super::workspace::{InSight, StepList, StepSurroundings, Wording, Workspace, reading_ui};
use super::{AfterOpening, Request, Screen, Shared, Tab};
use crate::job::{ShownWork, Task};
use crate::reading::Source;
use crate::task::statements::Statements;
use merged::MergedView;

const WORDING: Wording = Wording {
    tab: Tab::Statements,
    roles: &[],
    add: "",
    run: "",
};

const INTRODUCTION: &str = "Each day's rows come from the newest file that covers it, so nothing \
    counts twice, and two identical payments both stay. Give each account a subfolder, if the \
    files do not name it.";

/// This screen has no button to run its job. It runs whenever the folder or its reading changes.
pub struct StatementsScreen {
    workspace: Workspace,
    folder_field: PathField,
    merged: Option<MergedView>,
    /// The sources of the run that was last started.
    started_sources: Vec<Source>,
    steps: StepList,
    /// The merged columns before any step, as the last result had them.
    columns: Vec<String>,
}

impl Default for StatementsScreen {
    fn default() -> StatementsScreen {
        StatementsScreen {
            workspace: Workspace::new(Task::Statements(Statements::default()), &WORDING),
            folder_field: PathField::default(),
            merged: None,
            started_sources: Vec::new(),
            steps: StepList::default(),
            columns: Vec::new(),
        }
    }
}

impl StatementsScreen {
    /// Starts a run if one is due, and takes in the result of one that has ended.
    fn update(&mut self, context: &Context, shared: &Shared) {
        let workspace = &mut self.workspace;
        // Each run merges the folder anew, so none starts while a step is being typed.
        if !workspace.is_empty()
            && !self.steps.is_editing()
            && self.started_sources != workspace.job.sources
        {
            self.started_sources = workspace.job.sources.clone();
            workspace.run();
        }
        if let Some(outcome) = workspace.update(context, &shared.home) {
            self.merged = MergedView::new(outcome);
            if let Some(merged) = &self.merged {
                self.columns = merged.columns_as_read();
            }
        }
        if workspace.outcome.is_none() || workspace.is_empty() {
            self.merged = None;
        }
    }

    /// Draws the buttons beside the title.
    fn buttons_ui(&mut self, ui: &mut Ui, shared: &Shared) -> Option<Request> {
        if self.workspace.is_empty() {
            let wants_sample = ui.button("Try a sample").clicked();
            return wants_sample.then_some(Request::Sample(Tab::Statements, AfterOpening::Run));
        }
        self.workspace.job_button(ui, shared);
        let reading = &mut self.workspace.job.sources[0].reading;
        widgets::popup(ui, "Read as…", |ui| reading_ui(ui, reading, None));
        let summary = self.merged.as_ref().map(MergedView::summary);
        widgets::popup(ui, "Correct…", |ui| {
            corrections::ui(ui, &mut reading.folder, summary);
        });
        let steps = &mut self.workspace.job.sources[0].prepare;
        self.steps.add_button(
            ui,
            steps,
            &surroundings(&self.columns, self.merged.as_ref()),
        );
        if self.merged.is_some() {
            self.workspace.sign_button(ui);
        }
        None
    }

    fn folder_ui(&mut self, ui: &mut Ui) {
        widgets::weak(ui, "Folder");
        let mut path = self.workspace.job.sources[0].path.clone();
        self.folder_field
            .ui(ui, "Folder of statements", &mut path, PathKind::Folder);
        if path != self.workspace.job.sources[0].path {
            self.workspace.add_files(vec![path], None);
        }
    }
}

fn surroundings<'a>(columns: &[String], merged: Option<&'a MergedView>) -> StepSurroundings<'a> {
    StepSurroundings {
        role: "the folder",
        columns: columns.to_vec(),
        summaries: merged.map_or(&[], |merged| &merged.summary().prepared.steps),
        opened: None,
    }
}

impl Screen for StatementsScreen {
    fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Request> {
        self.update(ui.ctx(), shared);
        let mut request = None;
        widgets::split_row(
            ui,
            self,
            |ui, _| Tab::Statements.title_ui(ui),
            |ui, screen| request = screen.buttons_ui(ui, shared),
        );
        ui.horizontal(|ui| self.folder_ui(ui));
        let steps = &mut self.workspace.job.sources[0].prepare;
        self.steps.ui(
            ui,
            steps,
            &surroundings(&self.columns, self.merged.as_ref()),
        );
        self.workspace.job_notices(ui, shared);
        self.workspace.problem_ui(ui);
        self.workspace.progress_ui(ui);
        if let Some(merged) = &mut self.merged {
            request = merged.ui(ui, &mut self.workspace);
            let in_sight = InSight {
                outcome: merged.outcome(),
                work: &|| ShownWork::Nothing,
                is_settled: !merged.is_busy(),
            };
            self.workspace.sign_off_ui(ui, shared, &in_sight);
            return request;
        }
        self.workspace.sign_off.leave();
        if self.workspace.is_empty() {
            widgets::empty_state(
                ui,
                &widgets::invitation("a folder of statements"),
                INTRODUCTION,
                |_| (),
            );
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

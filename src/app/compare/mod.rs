//! The Compare screen.

mod charts;
mod key_grid;
mod key_rows;
mod result;
mod settings;
mod toolbar;

use egui::{Color32, Ui};

use super::theme::Palette;
use super::workspace::{Wording, Workspace};
use super::{Request, Screen, Shared, Tab};
use crate::compare::Status;
use crate::job::Task;
use result::ResultView;

const WORDING: Wording = Wording {
    title: "Compare",
    purpose: "See what differs between two files, row by row and to the cent.",
    roles: &["First file", "Second file"],
    add: "Add a file",
    run: "Compare",
};

pub struct CompareScreen {
    workspace: Workspace,
    result: Option<ResultView>,
}

impl Default for CompareScreen {
    fn default() -> CompareScreen {
        CompareScreen { workspace: Workspace::new(Task::Compare(Default::default()), &WORDING), result: None }
    }
}

impl Screen for CompareScreen {
    fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Request> {
        if let Some(outcome) = self.workspace.update(ui.ctx(), &shared.home) {
            self.result = ResultView::new(outcome, self.result.take(), ui.ctx(), shared);
        }
        if self.workspace.outcome.is_none() {
            self.result = None;
        }
        match self.result.as_mut().filter(|_| !self.workspace.editing) {
            Some(result) => result.ui(ui, &mut self.workspace, shared),
            None => {
                return self
                    .workspace
                    .setup_ui(ui, shared, settings::ui)
                    .then_some(Request::Sample(Tab::Compare, false));
            }
        }
        None
    }

    fn workspace(&mut self) -> Option<&mut Workspace> {
        Some(&mut self.workspace)
    }

    fn is_busy(&self) -> bool {
        self.workspace.is_busy() || self.result.as_ref().is_some_and(ResultView::is_busy)
    }
}

fn colour_of(status: Status) -> fn(&Palette) -> Color32 {
    match status {
        Status::Equal => |palette| palette.good,
        Status::Tolerated => |palette| palette.tolerated,
        Status::Changed => |palette| palette.changed,
        Status::OnlyLeft => |palette| palette.loss,
        Status::OnlyRight => |palette| palette.gain,
    }
}

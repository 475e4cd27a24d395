//! A screen that shows either the set-up of its job or the result.

use std::sync::Arc;

use egui::{Context, Ui};

use super::{Wording, Workspace};
use crate::app::{Request, Screen, Shared};
use crate::job::{Outcome, Task};

/// A task's result, and what else is particular to its screen.
pub trait TaskView: Sized {
    const WORDING: &'static Wording;
    /// What the controls below the sources remember.
    type Settings: Default;

    fn task() -> Task;

    fn settings_ui(settings: &mut Self::Settings, ui: &mut Ui, workspace: &mut Workspace);

    /// `before` is the last result of the same files, whose place it may keep.
    fn new(
        outcome: Arc<Outcome>,
        before: Option<Self>,
        context: &Context,
        shared: &Shared,
    ) -> Option<Self>;

    fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace, shared: &mut Shared);

    fn is_busy(&self) -> bool;
}

pub struct TaskScreen<V: TaskView> {
    workspace: Workspace,
    settings: V::Settings,
    result: Option<V>,
}

impl<V: TaskView> Default for TaskScreen<V> {
    fn default() -> Self {
        TaskScreen {
            workspace: Workspace::new(V::task(), V::WORDING),
            settings: Default::default(),
            result: None,
        }
    }
}

impl<V: TaskView> Screen for TaskScreen<V> {
    fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Request> {
        let TaskScreen {
            workspace,
            settings,
            result,
        } = self;
        let last = workspace.outcome.clone();
        if let Some(outcome) = workspace.update(ui.ctx(), &shared.home) {
            let before = result
                .take()
                .filter(|_| last.is_some_and(|last| last.job.sources == outcome.job.sources));
            *result = V::new(outcome, before, ui.ctx(), shared);
        }
        result.take_if(|_| workspace.outcome.is_none());
        if let Some(result) = result.as_mut().filter(|_| !workspace.editing) {
            result.ui(ui, workspace, shared);
            return None;
        }
        let wants_sample = workspace.setup_ui(ui, shared, |ui, workspace| {
            V::settings_ui(settings, ui, workspace)
        });
        wants_sample.then_some(Request::Sample(V::WORDING.tab, false))
    }

    fn workspace(&mut self) -> Option<&mut Workspace> {
        Some(&mut self.workspace)
    }

    fn is_busy(&self) -> bool {
        self.workspace.is_busy() || self.result.as_ref().is_some_and(V::is_busy)
    }
}

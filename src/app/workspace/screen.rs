//! A screen that shows either the set-up of its job or the result.

use std::sync::Arc;

use egui::{Context, Ui};

use super::{InSight, Wording, Workspace};
use crate::app::{AfterOpening, Request, Screen, Shared};
use crate::job::{Outcome, ShownWork, Task};

/// A task's result, and what else is particular to its screen.
pub trait TaskView: Sized {
    const WORDING: &'static Wording;
    /// What the controls below the sources remember.
    type Settings: Default;

    /// Returns the task with its default options.
    fn task() -> Task;

    /// Draws the controls below the sources.
    fn settings_ui(settings: &mut Self::Settings, ui: &mut Ui, workspace: &mut Workspace);

    /// Makes the view of an outcome, unless that is of another task. `before` is the last view of
    /// the same sources, whose search and order it may keep.
    fn new(
        outcome: Arc<Outcome>,
        before: Option<Self>,
        context: &Context,
        shared: &Shared,
    ) -> Option<Self>;

    /// Draws the result.
    fn ui(&mut self, ui: &mut Ui, workspace: &mut Workspace, shared: &mut Shared);

    /// Returns whether work is going on whose result it will show.
    fn is_busy(&self) -> bool;

    /// Returns the outcome that it shows, which may be newer than the workspace's.
    fn outcome(&self) -> &Arc<Outcome>;

    /// Returns a copy of the notes or decisions that it shows with the outcome.
    fn work(&self) -> ShownWork {
        ShownWork::Nothing
    }
}

/// The screen of a task whose result is shown by `V`.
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

impl<V: TaskView> TaskScreen<V> {
    /// Keeps the view in step with the workspace's outcome.
    fn update(&mut self, context: &Context, shared: &Shared) {
        let last_outcome = self.workspace.outcome.clone();
        if let Some(outcome) = self.workspace.update(context, &shared.home) {
            let has_same_sources =
                last_outcome.is_some_and(|last| last.job.sources == outcome.job.sources);
            if !has_same_sources {
                self.result = None;
            }
            self.result = V::new(outcome, self.result.take(), context, shared);
        }
        if self.workspace.outcome.is_none() {
            self.result = None;
        }
    }
}

impl<V: TaskView> Screen for TaskScreen<V> {
    fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Request> {
        self.update(ui.ctx(), shared);
        if !self.workspace.editing
            && let Some(result) = &mut self.result
        {
            result.ui(ui, &mut self.workspace, shared);
            let in_sight = InSight {
                outcome: result.outcome(),
                work: &|| result.work(),
                is_settled: !result.is_busy(),
            };
            self.workspace.sign_off_ui(ui, shared, &in_sight);
            return None;
        }
        self.workspace.sign_off.leave();
        let wants_sample = self.workspace.setup_ui(ui, shared, |ui, workspace| {
            V::settings_ui(&mut self.settings, ui, workspace)
        });
        if wants_sample && self.workspace.job.rolls_forward() {
            return Some(Request::RollForwardSample(AfterOpening::Wait));
        }
        wants_sample.then_some(Request::Sample(V::WORDING.tab, AfterOpening::Wait))
    }

    fn workspace(&mut self) -> Option<&mut Workspace> {
        Some(&mut self.workspace)
    }

    fn is_busy(&self) -> bool {
        self.workspace.is_busy() || self.result.as_ref().is_some_and(V::is_busy)
    }
}

//! Says what publishing would do, while the user is still choosing where and how.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Context, Ui};

use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::error::Result;
use crate::job::Outcome;
use crate::packed::{Entry, Manifest};
use crate::publish::{Publish, ReleasePlan};
use crate::value::words::grouped;
use crate::workers::WorkerPool;

/// The plan of a release, which is worked out again whenever a choice changes.
#[derive(Default)]
pub struct ReleasePreview {
    request: Option<Request>,
    listing: Pending<Vec<Entry>>,
    /// The sets that the dataset has now.
    entries: Vec<Entry>,
    planning: Pending<ReleasePlan>,
    /// This is `None` while it is worked out, and without an entity type.
    plan: Option<Result<ReleasePlan>>,
}

#[derive(Clone)]
struct Request {
    outcome: Arc<Outcome>,
    path: PathBuf,
    options: Publish,
}

impl ReleasePreview {
    pub fn is_busy(&self) -> bool {
        self.listing.is_running() || self.planning.is_running()
    }

    /// Returns the plan for the latest choices, once it is known.
    pub fn plan(&self) -> Option<&ReleasePlan> {
        self.plan.as_ref()?.as_ref().ok()
    }

    /// Takes in finished work, and starts again if the choices have changed.
    pub fn update(
        &mut self,
        context: &Context,
        outcome: &Arc<Outcome>,
        path: &Path,
        options: &Publish,
    ) {
        let is_current = self.request.as_ref().is_some_and(|request| {
            // Paths that differ only in a last separator are equal, but pick different formats.
            Arc::ptr_eq(&request.outcome, outcome)
                && request.path.as_os_str() == path.as_os_str()
                && request.options == *options
        });
        if !is_current {
            let request = Request {
                outcome: outcome.clone(),
                path: path.to_owned(),
                options: options.clone(),
            };
            self.start(context, request);
        }
        if let Some(entries) = self.listing.take() {
            // A new dataset has no manifest, and the plan reports a damaged one.
            self.entries = entries.unwrap_or_default();
        }
        if let Some(plan) = self.planning.take() {
            self.plan = Some(plan);
        }
    }

    fn start(&mut self, context: &Context, request: Request) {
        self.request = Some(request.clone());
        self.plan = None;
        self.planning.cancel();
        let folder = request.path.clone();
        self.listing
            .start(context, move |_| Ok(Manifest::read(&folder)?.entity_types));
        if request.options.entity.is_none() {
            return;
        }
        self.planning.start(context, move |control| {
            let outcome = &request.outcome;
            let pool = WorkerPool::new(&outcome.job.budget, control)?;
            let mut plan = outcome.plan_release(&request.path, &request.options, &pool)?;
            plan.holds
                .extend(outcome.job.hold_on_vanished(&request.path)?);
            Ok(plan)
        });
    }

    /// Draws the dataset's entity types, each as a button that picks it.
    pub fn entity_types_ui(&self, ui: &mut Ui, entity: &mut String) {
        if self.entries.is_empty() {
            return;
        }
        ui.horizontal_wrapped(|ui| {
            widgets::weak(ui, "This dataset has");
            for entry in &self.entries {
                let label = format!(
                    "{} ({})",
                    entry.entity_type,
                    grouped(entry.identifier_count)
                );
                let button = egui::Button::new(label).selected(entry.entity_type == entity.trim());
                if ui.add(button).clicked() {
                    entity.clone_from(&entry.entity_type);
                }
            }
        });
    }

    /// Draws what would be added and taken back, or why that is not known.
    pub fn plan_ui(&self, ui: &mut Ui) {
        match &self.plan {
            Some(Ok(plan)) => {
                widgets::strong(ui, format!("{}.", plan.sentence()));
                for remark in plan.remarks() {
                    widgets::weak(ui, remark);
                }
            }
            Some(Err(error)) => widgets::error(ui, error),
            None if self.planning.is_running() => {
                widgets::weak(ui, "Working out what would change…");
            }
            None => {
                widgets::weak(ui, "Name the entity type to see what would change.");
            }
        }
    }
}

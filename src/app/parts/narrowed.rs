//! The part of a result that is in sight, which may take a while to find.

use egui::{Context, Ui};

use super::pending::Pending;
use super::widgets;
use crate::budget::Budget;
use crate::engine::View;
use crate::error::{Error, Result};
use crate::workers::WorkerPool;

/// `Q` is what the user has asked to see.
pub struct Narrowed<Q, V = View> {
    pub view: V,
    /// What `view` answers, and what is being worked on.
    pub shown: Q,
    asked: Option<Q>,
    is_current: bool,
    finding: Pending<V>,
    error: Option<Error>,
}

impl<Q: Clone + PartialEq + Send + 'static, V: Send + 'static> Narrowed<Q, V> {
    pub fn new(view: V, shown: Q) -> Narrowed<Q, V> {
        Narrowed {
            view,
            shown,
            asked: None,
            is_current: false,
            finding: Pending::default(),
            error: None,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.asked.is_none() || self.finding.is_running()
    }

    /// The result behind it has changed.
    pub fn ask_again(&mut self) {
        self.asked = None;
    }

    /// Starts on a query if it is new, and returns whether the view has just changed.
    pub fn update(
        &mut self,
        context: &Context,
        query: &Q,
        budget: &Budget,
        find: impl FnOnce(&Q, &WorkerPool) -> Result<V> + Send + 'static,
    ) -> bool {
        if self.asked.as_ref() != Some(query) {
            let (query, budget) = (self.asked.insert(query.clone()).clone(), budget.clone());
            self.is_current = false;
            self.finding.start(context, move |control| {
                find(&query, &WorkerPool::new(&budget, control)?)
            });
        }
        match self.finding.take() {
            Some(Ok(view)) => {
                (self.view, self.shown, self.error, self.is_current) =
                    (view, query.clone(), None, true)
            }
            Some(Err(error)) => self.error = Some(error),
            None => return false,
        }
        true
    }

    /// The progress of a search that takes a while, or why it failed.
    pub fn ui(&mut self, ui: &mut Ui) {
        if self.finding.elapsed().as_millis() > 300 {
            self.finding.progress(ui);
        }
        let was_cancelled = !self.is_busy() && self.error.is_none() && !self.is_current;
        if was_cancelled
            && widgets::stopped_notice(ui, "The search was stopped, so these are the earlier rows.")
        {
            self.ask_again();
        }
        self.error
            .as_ref()
            .inspect(|error| widgets::error(ui, error));
    }
}

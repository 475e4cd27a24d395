//! The part of a result that is in sight, which may take a while to find.

use std::time::Duration;

use egui::{Context, Ui};

use super::pending::Pending;
use super::widgets;
use crate::app::theme::palette;
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::workers::WorkerPool;

/// A search that ends sooner than this shows no progress, which would only flicker.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);

/// The rows that answer a query. They stay in sight while those of the next query are being found.
pub struct Narrowed<Query, List> {
    pub view: List,
    /// The query that `view` answers.
    pub shown: Query,
    /// The query of the latest search, or `None` if a search is due whatever the query.
    asked: Option<Query>,
    /// The latest search has given its rows.
    is_answered: bool,
    search: Pending<List>,
    error: Option<Error>,
}

impl<Query, List> Narrowed<Query, List>
where
    Query: Clone + PartialEq + Send + 'static,
    List: Send + 'static,
{
    /// `view` is shown until the first search has ended.
    pub fn new(view: List, shown: Query) -> Narrowed<Query, List> {
        Narrowed {
            view,
            shown,
            asked: None,
            is_answered: false,
            search: Pending::default(),
            error: None,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.asked.is_none() || self.search.is_running()
    }

    /// Makes the next update search again, for when the result behind the rows has changed.
    pub fn ask_again(&mut self) {
        self.asked = None;
    }

    /// Returns whether an update with this query would start a search.
    pub fn is_due(&self, query: &Query) -> bool {
        self.asked.as_ref() != Some(query)
    }

    /// Starts `find` in the background if the query is new. Returns true in the frame in which a
    /// search ends, with new rows or with an error.
    pub fn update(
        &mut self,
        context: &Context,
        query: &Query,
        budget: &Budget,
        find: impl FnOnce(&Query, &WorkerPool) -> Result<List> + Send + 'static,
    ) -> bool {
        if self.is_due(query) {
            self.asked = Some(query.clone());
            self.is_answered = false;
            let query = query.clone();
            let budget = budget.clone();
            self.search.start(context, move |control| {
                find(&query, &WorkerPool::new(&budget, control)?)
            });
        }
        let Some(found) = self.search.take() else {
            return false;
        };
        match found {
            Ok(view) => {
                self.view = view;
                self.shown = query.clone();
                self.is_answered = true;
                self.error = None;
            }
            Err(error) => self.error = Some(error),
        }
        true
    }

    /// Draws the progress of a search that takes a while, or why it gave no rows.
    pub fn ui(&mut self, ui: &mut Ui) {
        if self.search.elapsed() > PROGRESS_DELAY {
            widgets::floating_notice(ui, palette(ui).accent, "", |ui| self.search.progress(ui));
        }
        if let Some(error) = &self.error {
            widgets::error(ui, error);
            return;
        }
        let was_cancelled = !self.is_busy() && !self.is_answered;
        if was_cancelled {
            let text = "The search was stopped, so these are the earlier rows.";
            let wants_retry = widgets::stopped_notice(ui, text);
            if wants_retry {
                self.ask_again();
            }
        }
    }
}

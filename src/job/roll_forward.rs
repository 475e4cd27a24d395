//! Setting up a roll-forward, whose amount columns must stay in step with its sources.

use super::{Job, Suggestions, Survey, Task};
use crate::reading::Source;
use crate::schema::{Part, amount_cells};
use crate::task::compare::roll_forward::likely_amount;

impl Job {
    /// Makes a comparison a roll-forward, or the other way round. It keeps its files and its key.
    pub(crate) fn set_rolls_forward(&mut self, rolls_forward: bool) {
        let Task::Compare(options) = &mut self.task else {
            return;
        };
        if rolls_forward {
            options.start_afresh(self.sources.len());
            if self.sources.len() < self.task.least_sources() {
                self.add_blank_source();
            }
            return;
        }
        options.start_afresh(0);
        while self.sources.len() > self.task.least_sources()
            && let Some(blank) = self.sources.iter().rposition(|source| !source.is_chosen())
        {
            self.sources.remove(blank);
        }
    }

    /// Returns the amount column of each source. There are none unless it is a roll-forward.
    pub(crate) fn amount_columns(&self) -> Vec<String> {
        match &self.task {
            Task::Compare(options) => options.roll_forward.clone(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn set_amount_columns(&mut self, columns: Vec<String>) {
        if let Task::Compare(options) = &mut self.task {
            options.set_amount_columns(columns);
        }
    }

    /// Adds a source that is still to be chosen, and returns its position. In a roll-forward it is
    /// for movements, and so goes before the closing balances.
    pub(crate) fn add_blank_source(&mut self) -> usize {
        let mut position = self.sources.len();
        if self.rolls_forward() {
            position -= 1;
            let mut columns = self.amount_columns();
            columns.insert(columns.len() - 1, String::new());
            self.set_amount_columns(columns);
        }
        self.sources.insert(position, Source::default());
        position
    }

    pub(crate) fn remove_source(&mut self, position: usize) {
        self.sources.remove(position);
        let mut columns = self.amount_columns();
        if position < columns.len() {
            columns.remove(position);
            self.set_amount_columns(columns);
        }
    }

    /// Fills in the amount columns that are blank. If they are still to be suggested, it also
    /// replaces those that their files lack.
    pub(super) fn suggest_amount_columns(&mut self, survey: &Survey, suggestions: Suggestions) {
        let mut columns = self.amount_columns();
        for (source, column) in columns.iter_mut().enumerate() {
            let Some(opened) = survey.opened(source) else {
                continue;
            };
            let table = &opened.table;
            let part = Part::of_source(source, self.sources.len());
            if column.is_empty() || (suggestions.sum && amount_cells(table, column, part).is_err())
            {
                *column = likely_amount(table, part).unwrap_or_default();
            }
        }
        self.set_amount_columns(columns);
    }
}

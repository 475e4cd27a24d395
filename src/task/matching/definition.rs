//! Match as a task.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use super::Match;
use super::columns::ColumnRole;
use super::run::match_up;
use crate::error::Result;
use crate::options::Declaration;
use crate::report::Format;
use crate::task::{Context, Definition, Findings, OtherPaths, SharedOptions, SourceForm, Task};

impl Definition for Match {
    fn verb(&self) -> &'static str {
        "match"
    }

    fn default_task(&self) -> Task {
        Task::Match(Box::default())
    }

    fn declare<'a>(&'a mut self, shared: SharedOptions<'a>) -> Vec<Declaration<'a>> {
        self.declare_options(shared)
    }

    fn source_counts(&self) -> RangeInclusive<usize> {
        2..=2
    }

    fn source_form(&self) -> SourceForm {
        SourceForm::UnkeyedTables
    }

    fn formats(&self) -> &'static [Format] {
        &[Format::Csv, Format::Xlsx, Format::Html, Format::Stream]
    }

    fn run(&self, context: Context) -> Result<Arc<dyn Findings>> {
        let decisions = (context.load_decisions)()?;
        let rules = context.request.rules;
        let matching = match_up(context.tables, self, rules, &decisions, context.pool)?;
        Ok(Arc::new(matching))
    }

    fn extra_input(&self) -> Option<&Path> {
        self.carry.as_deref()
    }

    fn journal(&self) -> Option<&Path> {
        self.journal.as_deref()
    }

    fn other_paths_mut(&mut self) -> OtherPaths<'_> {
        OtherPaths {
            input: self.carry.as_mut(),
            journal: self.journal.as_mut(),
        }
    }

    #[cfg(feature = "gui")]
    fn swap_sides(&mut self) {
        self.columns.swap(0, 1);
        std::mem::swap(&mut self.closing.bank, &mut self.closing.ledger);
        for rule in &mut self.rules {
            rule.swap_sides();
        }
        for rule in &mut self.categories {
            rule.swap_sides();
        }
    }

    /// The words that a rule looks for are taken from rows, and may be a person's name.
    fn forget_cells(&mut self) {
        self.categories.clear();
        self.rules
            .retain(|rule| rule.bank_contains.is_empty() && rule.ledger_contains.is_empty());
    }

    fn forget_column(&mut self, name: &str) {
        for columns in &mut self.columns {
            for role in ColumnRole::ALL {
                let column = columns.get_mut(role);
                if column.as_deref() == Some(name) {
                    *column = None;
                }
            }
        }
    }
}

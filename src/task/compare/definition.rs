//! Compare as a task.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Compare, compare};
use crate::engine::MOST_SOURCES;
use crate::error::{Result, SettingFault};
use crate::options::Declaration;
use crate::report::Format;
use crate::schema::{Purpose, Request};
#[cfg(feature = "gui")]
use crate::table::{Preview, Table};
use crate::task::{Audience, Context, Definition, Findings, SharedOptions, SourceForm, Task};

impl Definition for Compare {
    fn verb(&self) -> &'static str {
        "compare"
    }

    fn default_task(&self) -> Task {
        Task::Compare(Compare::default())
    }

    fn declare<'a>(&'a mut self, shared: SharedOptions<'a>) -> Vec<Declaration<'a>> {
        self.declare_options(shared)
    }

    fn source_counts(&self) -> RangeInclusive<usize> {
        let least = if self.rolls_forward() { 3 } else { 2 };
        least..=MOST_SOURCES
    }

    fn source_form(&self) -> SourceForm {
        SourceForm::KeyedTables
    }

    fn formats(&self) -> &'static [Format] {
        &[
            Format::Csv,
            Format::Xlsx,
            Format::Html,
            Format::List,
            Format::Stream,
        ]
    }

    fn run(&self, context: Context) -> Result<Arc<dyn Findings>> {
        let for_window = matches!(context.audience, Audience::Window { .. });
        let mut options = self.clone();
        if context.audience == (Audience::Window { keep_equal: true }) {
            options.all = true;
        }
        let mut comparison = compare(
            context.tables,
            context.request,
            &options,
            for_window,
            context.pool,
        )?;
        comparison.reports_equal_keys = self.all;
        Ok(Arc::new(comparison))
    }

    fn request(&self, shared: Request) -> Result<Request> {
        if self.rolls_forward() {
            return self.roll_forward_request(shared);
        }
        if self.by_total && (self.sum.is_none() || self.group) {
            return Err(SettingFault::ByTotalNeedsSum.into());
        }
        let purpose = if self.group {
            Purpose::Groups
        } else if self.by_total {
            Purpose::Totals
        } else {
            Purpose::Rows
        };
        Ok(Request {
            purpose,
            ignore: self.ignore.clone(),
            text: self.text.clone(),
            tolerance: self.tolerance.clone(),
            sum: self.sum.clone(),
            ..shared
        })
    }

    fn forget_column(&mut self, name: &str) {
        Compare::forget_column(self, name);
    }

    #[cfg(feature = "gui")]
    fn suggest_key(&self, tables: &[Table], previews: &[&Preview], request: &mut Request) {
        if self.rolls_forward() {
            super::roll_forward::suggest_key(tables, previews, request);
        } else {
            request.key = crate::schema::likely_key(tables, previews, request);
        }
    }

    #[cfg(feature = "gui")]
    fn sum(&self) -> Option<&str> {
        self.sum.as_deref()
    }

    #[cfg(feature = "gui")]
    fn set_sum(&mut self, column: Option<String>) {
        self.sum = column;
    }

    #[cfg(feature = "gui")]
    fn suggest_sum(&mut self, tables: &[Table], request: &Request) {
        // Judging by totals rests on the column that the user chose.
        if !self.by_total && !self.rolls_forward() {
            let likely = crate::schema::likely_sum(tables, request);
            self.sum = likely.filter(|name| !self.ignore.contains(name));
        }
    }
}

//! Pack as a task.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::Pack;
use super::run::pack;
use crate::error::Result;
use crate::report::Format;
use crate::table::Table;
use crate::task::{Context, Definition, Findings, SourceForm, Task};

impl Definition for Pack {
    fn verb(&self) -> &'static str {
        "pack"
    }

    fn default_task(&self) -> Task {
        Task::Pack
    }

    fn source_counts(&self) -> RangeInclusive<usize> {
        1..=1
    }

    fn source_form(&self) -> SourceForm {
        SourceForm::Lists
    }

    fn formats(&self) -> &'static [Format] {
        &[Format::Set, Format::Dataset]
    }

    fn run(&self, context: Context) -> Result<Arc<dyn Findings>> {
        let packing = Table::with_encodings(context.tables, |tables| {
            pack(&tables[0], &context.request.key, context.pool)
        })?;
        Ok(Arc::new(packing))
    }
}

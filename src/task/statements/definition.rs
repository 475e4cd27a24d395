//! Merging statements as a task.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Statements, merge};
use crate::error::{Error, Result};
use crate::options::Declaration;
use crate::report::Format;
use crate::task::{Context, Definition, Findings, SharedOptions, SourceForm, Task};

impl Definition for Statements {
    fn verb(&self) -> &'static str {
        "statements"
    }

    fn default_task(&self) -> Task {
        Task::Statements(Statements::default())
    }

    fn declare<'a>(&'a mut self, _: SharedOptions<'a>) -> Vec<Declaration<'a>> {
        self.declare_options()
    }

    fn source_counts(&self) -> RangeInclusive<usize> {
        1..=1
    }

    fn source_form(&self) -> SourceForm {
        SourceForm::Folder
    }

    fn formats(&self) -> &'static [Format] {
        &[Format::Csv, Format::Xlsx, Format::Html, Format::Stream]
    }

    fn run(&self, context: Context) -> Result<Arc<dyn Findings>> {
        let folder = &context.sources[0];
        if !folder.can_be_merged() {
            return Err(Error::file(
                folder.path.display(),
                "is not a folder of statements",
            ));
        }
        let mut merged = merge(folder, context.pool)?;
        merged.names_as_read = merged.column_names();
        merged.prepare(folder, context.pool)?;
        merged.options = self.clone();
        Ok(Arc::new(merged))
    }
}

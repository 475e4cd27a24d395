//! Pack as a task.

use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::Pack;
use super::run::{pack, prepare};
use crate::error::Result;
use crate::options::{self, Declaration, Expected, Field, Form, Rule};
use crate::report::Format;
use crate::table::with_rereading;
use crate::task::{Context, Definition, Findings, SharedOptions, SourceForm, Task};

impl Definition for Pack {
    fn verb(&self) -> &'static str {
        "pack"
    }

    fn default_task(&self) -> Task {
        Task::Pack
    }

    fn declare<'a>(&'a mut self, shared: SharedOptions<'a>) -> Vec<Declaration<'a>> {
        vec![
            Declaration {
                flag: "key",
                value_name: "COL",
                help: "The column that holds the IDs",
                rule: Rule::Values("Key"),
                field: Box::new(IdColumn(shared.key)),
            },
            shared.publish.declare_force(),
        ]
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
        let column = prepare(&mut context.tables[0], &context.request.key)?;
        let packing = with_rereading(context.tables, context.pool, |tables| {
            pack(&tables[0], column, context.pool)
        })?;
        Ok(Arc::new(packing))
    }
}

/// A key of one column, whose name may hold commas.
struct IdColumn<'a>(&'a mut Vec<String>);

impl Field for IdColumn<'_> {
    fn form(&self) -> Form {
        Form::Single
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        *self.0 = vec![options::text_of(value)?.to_owned()];
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        self.0.clone()
    }
}

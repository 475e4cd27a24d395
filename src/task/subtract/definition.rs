//! Subtract as a task.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use super::options::NEEDED_SOURCES;
use super::respelled::follow_steps;
use super::run::{Settings, subtract};
use super::{Depth, Subtract};
use crate::error::Result;
use crate::options::Declaration;
use crate::report::Format;
use crate::schema;
#[cfg(feature = "gui")]
use crate::schema::{Request, Schema};
use crate::table::with_rereading;
#[cfg(feature = "gui")]
use crate::table::{Preview, Table};
use crate::task::{
    Audience, Context, Definition, Findings, OtherPaths, SharedOptions, SourceForm, Task,
};

impl Definition for Subtract {
    fn verb(&self) -> &'static str {
        "subtract"
    }

    fn default_task(&self) -> Task {
        Task::Subtract(Subtract::default())
    }

    fn declare<'a>(&'a mut self, shared: SharedOptions<'a>) -> Vec<Declaration<'a>> {
        self.declare_options(shared)
    }

    fn source_counts(&self) -> RangeInclusive<usize> {
        NEEDED_SOURCES..=NEEDED_SOURCES + 1
    }

    #[cfg(feature = "gui")]
    fn most_positional_sources(&self) -> usize {
        NEEDED_SOURCES
    }

    fn source_form(&self) -> SourceForm {
        SourceForm::Lists
    }

    fn formats(&self) -> &'static [Format] {
        &[
            Format::Csv,
            Format::Xlsx,
            Format::Html,
            Format::List,
            Format::Set,
            Format::Dataset,
            Format::Stream,
        ]
    }

    fn run(&self, context: Context) -> Result<Arc<dyn Findings>> {
        let depth = match context.audience {
            Audience::Script { guarded: false, .. } => Depth::List,
            Audience::Script { guarded: true, .. } => Depth::Quick,
            Audience::Window { .. } => Depth::Review,
        };
        let mut request = context.request.clone();
        let mut options = self.clone();
        follow_steps(context.tables, &mut request, &mut options);
        schema::prepare_ids(context.tables, &request, context.pool)?;
        let settings = Settings {
            request: &request,
            options: &options,
            spares: &(context.load_spares)()?,
            earlier_lists: context.earlier_lists,
            depth,
        };
        let subtraction = with_rereading(context.tables, context.pool, |tables| {
            subtract(tables, settings, context.pool)
        })?;
        Ok(Arc::new(subtraction))
    }

    fn extra_input(&self) -> Option<&Path> {
        self.reviewed.as_deref()
    }

    fn other_paths_mut(&mut self) -> OtherPaths<'_> {
        OtherPaths {
            input: self.reviewed.as_mut(),
            journal: None,
        }
    }

    fn forget_column(&mut self, name: &str) {
        self.list.take_if(|column| column.trim() == name);
    }

    fn forget_cells(&mut self) {
        self.spared.clear();
    }

    #[cfg(feature = "gui")]
    fn suggest_key(&self, tables: &[Table], previews: &[&Preview], request: &mut Request) {
        request.map.clear();
        request.also_map.clear();
        request.key = schema::likely_key(tables, previews, request);
        // With no column in common, the IDs may stand under another name in each source.
        if request.key.is_empty() && Schema::new(tables, request).is_err() {
            request.map.extend(schema::likely_link(tables, previews));
            request.key.extend(request.map.keys().cloned());
        }
    }
}

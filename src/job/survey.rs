//! A quick look at a job that is being set up: each source's start, and settings to suggest.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Job, Task};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::reading::Source;
use crate::schema::{self, Schema};
use crate::table::{Preview, Table};
use crate::workers::WorkerPool;

/// A source that has been opened.
pub(crate) struct Opened {
    pub table: Table,
    pub preview: Preview,
}

#[derive(Default)]
pub(crate) struct Survey {
    /// `None` for a source that has no path yet.
    pub sources: Vec<Option<Result<Arc<Opened>>>>,
    /// The job's own key, pairs and sum, or suggestions if those were asked for.
    pub key: Vec<String>,
    pub map: BTreeMap<String, String>,
    pub sum: Option<String>,
    /// How the columns pair, once every source has opened.
    pub schema: Option<Result<Schema>>,
}

impl Survey {
    pub fn opened(&self, source: usize) -> Option<&Arc<Opened>> {
        self.sources.get(source)?.as_ref()?.as_ref().ok()
    }

    pub fn all_opened(&self) -> Vec<Arc<Opened>> {
        (0..self.sources.len())
            .filter_map(|source| self.opened(source).cloned())
            .collect()
    }
}

impl Job {
    /// `known` are sources that are open already, and `suggest` asks for a key and for a sum.
    pub(crate) fn survey(
        &self,
        known: &[Arc<Opened>],
        suggest: [bool; 2],
        control: &Control,
    ) -> Result<Survey> {
        // Opening a folder is all of that task's work, so there is nothing to look at beforehand.
        if matches!(self.task, Task::Statements(_)) {
            return Ok(Survey::default());
        }
        let pool = &WorkerPool::new(&self.budget, control)?;
        let open = |(at, source): (usize, &Source)| {
            let source = &source.resolved()?;
            if let Some(known) = known
                .iter()
                .find(|known| known.table.source == *source && !known.table.has_changed())
            {
                return Ok(Arc::clone(known));
            }
            if source.is_standard_input()
                || (source.path.exists() && !source.path.is_file() && !source.path.is_dir())
            {
                return Err(Error::file(
                    source.name(),
                    "is a pipe, which only the commands can read",
                ));
            }
            let table = super::open::open(source, &self.expect(at), pool)
                .map_err(|error| super::open::of_source(error, at))?;
            Ok(Arc::new(Opened {
                preview: crate::table::preview(&table, pool)?,
                table,
            }))
        };
        let sources = self
            .sources
            .iter()
            .enumerate()
            .map(|item| (!item.1.path.as_os_str().is_empty()).then(|| open(item)));
        let mut survey = Survey {
            sources: sources.collect(),
            ..Survey::default()
        };
        let (opened, mut job) = (survey.all_opened(), self.clone());
        if opened.len() == self.sources.len() && !matches!(self.task, Task::Match(_)) {
            let named = opened.iter().zip(Source::names(&self.sources));
            let tables: Vec<_> = named
                .map(|(opened, name)| opened.table.clone().named(name))
                .collect();
            let previews: Vec<_> = opened.iter().map(|opened| &opened.preview).collect();
            if suggest[0] && tables.iter().any(|table| table.columns.len() > 1) {
                let is_delete_list = matches!(self.task, Task::Subtract(_));
                job.map.retain(|_, _| !is_delete_list);
                job.key = schema::likely_key(&tables, &previews, &job.request()?);
                if is_delete_list
                    && job.key.is_empty()
                    && Schema::new(&tables, &job.request()?).is_err()
                {
                    job.map.extend(schema::likely_link(&tables, &previews));
                    job.key.extend(job.map.keys().cloned());
                }
            } else if suggest[0] {
                job.key.clear();
            }
            let request = job.request()?;
            if let Task::Compare(options) = &mut job.task
                && suggest[1]
                && !options.by_total
            {
                options.sum = schema::likely_sum(&tables, &request)
                    .filter(|name| !options.ignore.contains(name));
            }
            survey.schema = Some(
                job.request()
                    .and_then(|request| Schema::new(&tables, &request)),
            );
        }
        survey.sum = if let Task::Compare(options) = job.task {
            options.sum
        } else {
            None
        };
        Ok(Survey {
            key: job.key,
            map: job.map,
            ..survey
        })
    }
}

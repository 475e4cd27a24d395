//! A quick look at a job that is being set up: each source's start, and settings to suggest.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Job, Suggestions};
use crate::budget::Budget;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::prepare::{self, Manner};
use crate::reading::Source;
use crate::schema::Schema;
use crate::table::{self, Preview, Reach, Table};
use crate::task::SourceForm;
use crate::workers::WorkerPool;

/// A source that has been opened. Its steps have been taken only for its first rows.
pub(crate) struct Opened {
    pub table: Table,
    pub preview: Preview,
    /// The first step that cannot be taken, and why. The table is then of the steps before it.
    pub refusal: Option<(usize, Error)>,
}

impl Opened {
    /// Takes as many of the source's steps as can be taken.
    fn new(as_read: &Table, position: usize, pool: &WorkerPool) -> Result<Opened> {
        let manner = Manner {
            reach: Reach::Start,
            ..Manner::WHOLE
        };
        let mut steps = &as_read.source.prepare[..];
        let mut refusal = None;
        let table = loop {
            match prepare::apply(as_read.clone(), steps, manner, pool) {
                Ok(table) => break table,
                Err(error) => {
                    pool.control.check()?;
                    let Some((_, earlier)) = steps.split_last() else {
                        return Err(error);
                    };
                    refusal = Some((earlier.len(), error.of_source(position)));
                    steps = earlier;
                }
            }
        };
        let preview = table::preview(&table, pool)?;
        Ok(Opened {
            table,
            preview,
            refusal,
        })
    }

    /// Reads the whole source, to list the lines that are no rows.
    pub fn skipped_lines(&self, budget: &Budget, control: &Control) -> Result<Preview> {
        table::preview_skipped(&self.table, &WorkerPool::new(budget, control)?)
    }
}

/// What is known about a job before it runs.
#[derive(Default)]
pub(crate) struct Survey {
    /// `None` for a source that has no path yet.
    pub sources: Vec<Option<Result<Arc<Opened>>>>,
    /// The job's own key, pairs and sum, or suggestions if those were asked for.
    pub key: Vec<String>,
    pub map: BTreeMap<String, String>,
    pub also_map: BTreeMap<String, Vec<String>>,
    pub sum: Option<String>,
    /// The same for the amount columns of a roll-forward.
    pub amount_columns: Vec<String>,
    /// How the columns pair, once every source has opened.
    pub schema: Option<Result<Schema>>,
}

impl Survey {
    pub fn opened(&self, source: usize) -> Option<&Arc<Opened>> {
        self.sources.get(source)?.as_ref()?.as_ref().ok()
    }

    /// Returns whether every source has opened, and can take all its steps.
    pub fn is_ready(&self) -> bool {
        (0..self.sources.len()).all(|source| {
            self.opened(source)
                .is_some_and(|opened| opened.refusal.is_none())
        })
    }

    pub fn all_opened(&self) -> Vec<Arc<Opened>> {
        (0..self.sources.len())
            .filter_map(|source| self.opened(source).cloned())
            .collect()
    }
}

impl Job {
    /// Looks at the start of each source. `known` are sources that are open already.
    pub(crate) fn survey(
        &self,
        known: &[Arc<Opened>],
        suggestions: Suggestions,
        control: &Control,
    ) -> Result<Survey> {
        let form = self.task.definition().source_form();
        let mut survey = Survey::default();
        if form == SourceForm::Folder {
            return Ok(survey);
        }
        let pool = WorkerPool::new(&self.budget, control)?;
        for (position, source) in self.sources.iter().enumerate() {
            if source.is_chosen() {
                let opened = self.open_with_preview(position, known, &pool);
                survey.sources.push(Some(opened));
            } else {
                survey.sources.push(None);
            }
        }

        let mut job = self.clone();
        job.suggest_amount_columns(&survey, suggestions);
        let opened = survey.all_opened();
        if opened.len() == self.sources.len() && form != SourceForm::UnkeyedTables {
            let mut tables = Vec::new();
            for (source, name) in opened.iter().zip(Source::names(&self.sources)) {
                tables.push(source.table.clone().named(name));
            }
            if suggestions.key {
                job.suggest_key(&tables, &opened)?;
            }
            if suggestions.sum {
                let request = job.request()?;
                job.task.definition_mut().suggest_sum(&tables, &request);
            }
            survey.schema = Some(Schema::new(&tables, &job.request()?));
        }
        survey.sum = job.task.definition().sum().map(str::to_owned);
        survey.amount_columns = job.amount_columns();
        survey.key = job.key;
        survey.map = job.map;
        survey.also_map = job.also_map;
        Ok(survey)
    }

    fn open_with_preview(
        &self,
        position: usize,
        known: &[Arc<Opened>],
        pool: &WorkerPool,
    ) -> Result<Arc<Opened>> {
        let source = self.resolved_source(position)?;
        let without_steps = |source: &Source| Source {
            prepare: Vec::new(),
            ..source.clone()
        };
        for opened in known {
            if opened.table.source == source
                && opened.refusal.is_none()
                && !opened.table.has_changed()
            {
                return Ok(Arc::clone(opened));
            }
        }
        for as_read in known.iter().map(|opened| opened.table.as_read()) {
            if without_steps(&as_read.source) == without_steps(&source) && !as_read.has_changed() {
                let mut table = as_read.clone();
                table.source = source;
                return Opened::new(&table, position, pool).map(Arc::new);
            }
        }

        // A pipe can be read only once, and the run would then find it empty.
        if source.is_pipe() {
            return Err(Error::file(
                source.name(),
                "is a pipe, which only the commands can read",
            ));
        }
        let table = self.open_source(&source, position, pool)?;
        Opened::new(&table, position, pool).map(Arc::new)
    }

    fn suggest_key(&mut self, tables: &[Table], opened: &[Arc<Opened>]) -> Result<()> {
        // In a plain list the whole row is the key.
        if tables.iter().all(|table| table.columns.len() <= 1) {
            self.key.clear();
            return Ok(());
        }
        let previews: Vec<&Preview> = opened.iter().map(|source| &source.preview).collect();
        let mut request = self.request()?;
        self.task
            .definition()
            .suggest_key(tables, &previews, &mut request);
        self.key = request.key;
        self.map = request.map;
        self.also_map = request.also_map;
        Ok(())
    }
}

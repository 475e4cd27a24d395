//! The rules for a job that is being set up a step at a time, as it is in the window.

use std::path::PathBuf;

use super::{EqualKeys, Job, Survey, Task};
use crate::reading::{Exports, Source};
use crate::task::SourceForm;
use crate::value::text::fold_name;

/// Below this much text, equal keys cost little, and keeping them lets a search find any key.
const SMALL_SOURCES_BYTES: u64 = 8 << 20;

/// The settings that the user has not chosen yet, and that a survey may therefore fill in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Suggestions {
    pub key: bool,
    pub sum: bool,
}

impl Suggestions {
    pub const ALL: Suggestions = Suggestions {
        key: true,
        sum: true,
    };
    pub const NONE: Suggestions = Suggestions {
        key: false,
        sum: false,
    };

    /// Takes what a remedy changed as the user's choice. A key that it emptied is suggested anew.
    pub fn follow_change(&mut self, before: &Job, after: &Job) {
        if after.task.definition().sum() != before.task.definition().sum() {
            self.sum = false;
        }
        if after.key != before.key {
            self.key = after.key.is_empty();
        }
    }
}

impl Source {
    /// Returns whether it has a path. A job that is being set up has sources that do not.
    pub(crate) fn is_chosen(&self) -> bool {
        !self.path.as_os_str().is_empty()
    }

    /// Takes other files. What was said about the parts of the old ones does not hold for them.
    pub(crate) fn choose(&mut self, paths: Vec<PathBuf>) {
        self.set_files(paths);
        self.reading.parts = false;
        self.reading.newest = false;
    }
}

impl Survey {
    /// Returns what to do with equal keys unless the user asks for them.
    pub fn equal_keys(&self) -> EqualKeys {
        let sources = self.all_opened();
        let bytes: u64 = sources.iter().map(|opened| opened.table.text_bytes()).sum();
        if bytes < SMALL_SOURCES_BYTES {
            EqualKeys::Kept
        } else {
            EqualKeys::Counted
        }
    }

    /// Returns whether the source has opened, and has no such column.
    fn lacks_column(&self, source: usize, name: &str) -> bool {
        self.opened(source)
            .is_some_and(|opened| opened.table.find(name).is_none())
    }

    /// Returns the name that a source's column goes by once it is paired with the other sources'.
    fn paired_name(&self, source: usize, column: usize) -> Option<&str> {
        let schema = self.schema.as_ref()?.as_ref().ok()?;
        let shown = schema
            .shown
            .iter()
            .find(|shown| shown.cells[source] == Some(column))?;
        Some(schema.column_name(shown.paired?))
    }
}

impl Job {
    /// Makes a job with as many sources as its task must have, none of them chosen yet.
    pub(crate) fn blank(task: Task) -> Job {
        let paths = vec![""; task.least_sources()];
        Job::new(task, paths)
    }

    /// Takes files that were dropped together, perhaps on the source at `position`. They become its
    /// parts, unless they are more likely a source each.
    pub(crate) fn add_files(&mut self, paths: Vec<PathBuf>, position: Option<usize>) {
        let names: Vec<_> = paths.iter().map(|path| Source::new(path).name()).collect();
        let is_empty = !self.sources.iter().any(Source::is_chosen);
        let are_both_sides = is_empty && paths.len() == 2 && self.sources.len() == 2;
        let are_parts =
            (position.is_some() && !are_both_sides) || Exports::of(&names).are_plainly_one();
        if paths.len() == 1 || (are_parts && self.source_form() != SourceForm::Folder) {
            self.add_source(paths, position);
        } else {
            // They take their places in order, so that the last has the closing balances.
            let wanted = paths.len().min(self.task.most_sources());
            while is_empty && self.rolls_forward() && self.sources.len() < wanted {
                self.add_blank_source();
            }
            for path in paths {
                self.add_source(vec![path], None);
            }
        }
    }

    /// Gives files to the source at `position`. Without one, they go to the first source that is
    /// not chosen, or else become one more, or else replace the last that the task must have.
    fn add_source(&mut self, paths: Vec<PathBuf>, position: Option<usize>) {
        let first_free = self.sources.iter().position(|source| !source.is_chosen());
        let position = match position.or(first_free) {
            Some(position) => position,
            None if self.sources.len() < self.task.most_sources() => self.add_blank_source(),
            None => self.task.least_sources() - 1,
        };
        self.sources[position].choose(paths);
        // Corrections name the files of one folder. A saved job's folder may only have moved.
        if self.source_form() == SourceForm::Folder && self.location.is_none() {
            self.sources[0].reading.folder.files.clear();
        }
    }

    /// Takes over the key, the pairs and the sum that a survey of this job arrived at.
    pub(crate) fn adopt(&mut self, survey: &Survey) {
        self.key.clone_from(&survey.key);
        self.map.clone_from(&survey.map);
        self.also_map.clone_from(&survey.also_map);
        self.task.definition_mut().set_sum(survey.sum.clone());
        self.set_amount_columns(survey.amount_columns.clone());
    }

    /// Adds a source's column to the key, or takes it out, or makes it the partner of a key column.
    pub(crate) fn toggle_key(
        &mut self,
        survey: &Survey,
        source: usize,
        column: usize,
        suggestions: &mut Suggestions,
    ) {
        let Some(opened) = survey.opened(source) else {
            return;
        };
        let key_was_suggested = std::mem::replace(&mut suggestions.key, false);
        let own_name = &opened.preview.inspection.columns[column].name;
        if let Some(position) = self.key_column_to_pair(survey, source, own_name) {
            self.pair_key_column(position, source, own_name);
            return;
        }
        let name = survey.paired_name(source, column).unwrap_or(own_name);
        let folded = fold_name(name);
        if let Some(position) = self.key.iter().position(|key| fold_name(key) == folded) {
            self.key.remove(position);
            return;
        }
        // The first choice replaces a suggestion, and later ones add to it.
        if key_was_suggested {
            self.key.clear();
        }
        self.key.push(name.to_owned());
    }

    /// Returns the position of a key column that a source's column may be another name for. The
    /// other source must lack that name, or it would be a column of its own there.
    fn key_column_to_pair(&self, survey: &Survey, source: usize, name: &str) -> Option<usize> {
        let other_source = if source == 0 { 1 } else { 0 };
        if !survey.lacks_column(other_source, name) {
            return None;
        }
        // A delete list's one pair may be a suggestion, which the user must be able to change.
        let may_pair_again = self.source_form() == SourceForm::Lists && self.key.len() == 1;
        self.key.iter().position(|key| match self.map.get(key) {
            Some(partner) if may_pair_again => name != key && name != partner,
            _ => self.lacks_every_name(survey, source, key),
        })
    }

    /// Returns whether a source has a column neither by its own name nor by any partner's.
    fn lacks_every_name(&self, survey: &Survey, source: usize, column: &str) -> bool {
        let mut names = self.partners_of(column).chain([column]);
        names.all(|name| survey.lacks_column(source, name))
    }

    /// Records that the key column at `position` is called `name` in this source.
    fn pair_key_column(&mut self, position: usize, source: usize, name: &str) {
        if source == 0 {
            // The key goes by the first source's names, so its old name becomes the partner.
            let old_name = std::mem::replace(&mut self.key[position], name.to_owned());
            let partner = self.map.remove(&old_name).unwrap_or(old_name);
            self.map.insert(name.to_owned(), partner);
        } else if self.sources.len() > 2
            && (source > 1 || self.source_form() == SourceForm::KeyedTables)
        {
            let key = self.key[position].clone();
            self.column_map().add(&key, name);
        } else {
            self.map.retain(|_, partner| partner != name);
            self.map.insert(self.key[position].clone(), name.to_owned());
        }
    }

    /// Returns the job's first output, or else a file of this name beside the first source.
    pub(crate) fn output_or(&self, name: &str) -> PathBuf {
        match self.outputs.first() {
            Some(output) => output.clone(),
            None => self.sources[0].path.with_file_name(name),
        }
    }

    /// Returns where the job is saved, or else a file named after its task beside the first source.
    pub(crate) fn likely_location(&self) -> PathBuf {
        match &self.location {
            Some(location) => location.clone(),
            None => self.sources[0]
                .path
                .with_file_name(format!("{}.toml", self.task.verb())),
        }
    }

    /// Returns a likely place for the job's file where there is no file yet.
    pub(crate) fn unused_location(&self) -> PathBuf {
        crate::paths::unused(&crate::paths::absolute(&self.likely_location()))
    }

    /// Returns whether its task brings rows together by a key that the user chooses.
    pub(crate) fn takes_key(&self) -> bool {
        matches!(
            self.source_form(),
            SourceForm::KeyedTables | SourceForm::Lists
        )
    }

    /// Returns whether the job can do without a source. Tables are alike, so any of them can go.
    /// The first lists of a delete list have roles that the one after them must not move into,
    /// and so have the balances of a roll-forward.
    pub(crate) fn can_remove_source(&self, position: usize) -> bool {
        let least = self.task.least_sources();
        let are_alike = self.source_form() == SourceForm::KeyedTables;
        self.sources.len() > least
            && (are_alike || position >= least)
            && !self.has_balances_in(position)
    }

    fn source_form(&self) -> SourceForm {
        self.task.definition().source_form()
    }
}

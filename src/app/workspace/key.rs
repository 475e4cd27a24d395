//! The key, as it is shown and chosen by clicks on the headers.

use egui::Ui;

use super::Workspace;
use crate::app::parts::widgets;
use crate::job::Task;
use crate::value::text::fold_name;
use crate::value::words::listed;

impl Workspace {
    /// Adds a source's column to the key, or takes it out.
    pub(super) fn toggle_key(&mut self, source: usize, column: usize, name: &str) {
        if self.name_partner(source, name) {
            self.suggests[0] = false;
            return;
        }
        let paired = self.schema().and_then(|schema| {
            Some(
                schema.column_name(
                    schema
                        .shown
                        .iter()
                        .find(|shown| shown.cells[source] == Some(column))?
                        .paired?,
                ),
            )
        });
        let name = paired.unwrap_or(name).to_owned();
        match self
            .job
            .key
            .iter()
            .position(|known| fold_name(known) == fold_name(&name))
        {
            Some(at) => drop(self.job.key.remove(at)),
            // The first click replaces a suggestion, and later ones add to the choice.
            None if self.suggests[0] => self.job.key = vec![name],
            None => self.job.key.push(name),
        }
        self.suggests[0] = false;
    }

    /// The key in words, with how to change it.
    pub fn key_ui(&self, ui: &mut Ui) {
        let is_table = self
            .survey
            .all_opened()
            .iter()
            .any(|opened| opened.table.columns.len() > 1);
        widgets::weak(ui, "Key");
        let key = if !self.job.key.is_empty() {
            listed(&self.job.key)
        } else if is_table {
            "the whole row".into()
        } else {
            "the whole line".into()
        };
        widgets::strong(ui, crate::value::words::excerpt(key.as_bytes()))
            .on_hover_text("Rows with the same key are compared with each other. Click column headers to change it.");
    }

    /// Takes a column that the other source lacks for the partner of a key that this one lacks, if there is one.
    fn name_partner(&mut self, source: usize, name: &str) -> bool {
        let lacks = |source: usize, name: &str| {
            self.survey
                .opened(source)
                .is_some_and(|opened| opened.table.find(name).is_none())
        };
        let job = &mut self.job;
        let is_open = |key: &String| match job.map.get(key) {
            Some(partner) => {
                matches!(job.task, Task::Subtract(_))
                    && job.key.len() == 1
                    && name != key
                    && name != partner
            }
            None => lacks(source, key),
        };
        let Some(at) = job
            .key
            .iter()
            .position(is_open)
            .filter(|_| lacks(usize::from(source == 0), name))
        else {
            return false;
        };
        if source == 0 {
            let before = std::mem::replace(&mut job.key[at], name.to_owned());
            let partner = job.map.remove(&before).unwrap_or(before);
            job.map.insert(name.to_owned(), partner);
        } else {
            job.map.retain(|_, partner| partner != name);
            job.map.insert(job.key[at].clone(), name.to_owned());
        }
        true
    }
}

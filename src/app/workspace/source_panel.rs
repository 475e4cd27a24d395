//! One source: its path, how it is read, and its first rows.

use egui::{Rect, Ui};

use super::preview::PreviewState;
use super::{Workspace, problem, reading};
use crate::app::parts::path_field::{PathField, PathKind};
use crate::app::parts::widgets;
use crate::error::Error;
use crate::job::Survey;

/// What one source's panel remembers from frame to frame.
pub struct SourcePanel {
    /// Where it was last drawn, so that a file can be dropped on it.
    pub area: Rect,
    field: PathField,
    pub preview: PreviewState,
}

impl Default for SourcePanel {
    fn default() -> SourcePanel {
        SourcePanel {
            area: Rect::NOTHING,
            field: PathField::default(),
            preview: PreviewState::default(),
        }
    }
}

impl SourcePanel {
    /// Makes the grid fetch its rows again.
    pub fn refresh(&mut self) {
        self.preview.refresh();
    }
}

impl Workspace {
    /// Draws the panel of the source at this position.
    pub(super) fn source_ui(&mut self, ui: &mut Ui, source: usize) {
        self.panels[source].area = ui.max_rect();
        let role = match self.wording.roles.get(source) {
            Some(role) => (*role).to_owned(),
            None => format!("File {}", source + 1),
        };
        let mut is_removed = false;
        widgets::card(ui).show(ui, |ui| {
            ui.take_available_space();
            let title = |ui: &mut Ui, workspace: &mut Workspace| {
                widgets::strong(ui, &role);
                if workspace.job.sources[source].is_chosen() {
                    widgets::weak_line(ui, workspace.job.sources[source].name());
                }
            };
            widgets::split_row(ui, self, title, |ui, workspace| {
                is_removed =
                    workspace.job.can_remove_source(source) && ui.button("Remove").clicked();
                workspace.reading_button_ui(ui, source, &role);
            });
            let path = &mut self.job.sources[source].path;
            self.panels[source]
                .field
                .ui(ui, &role, path, PathKind::File);
            self.contents_ui(ui, source, &role);
        });
        if is_removed {
            self.job.sources.remove(source);
            self.survey = Survey::default();
        }
    }

    fn reading_button_ui(&mut self, ui: &mut Ui, source: usize, role: &str) {
        let Some(Some(surveyed)) = self.survey.sources.get(source) else {
            return;
        };
        let found = surveyed
            .as_ref()
            .ok()
            .map(|opened| &opened.preview.inspection);
        let reading = &mut self.job.sources[source].reading;
        widgets::popup(ui, "Read as…", |ui| reading::ui(ui, reading, found))
            .accessible_name(format!("Reading of {role}"));
    }

    /// Draws the source's first rows, or why there are none to show.
    fn contents_ui(&mut self, ui: &mut Ui, source: usize, role: &str) {
        match self.survey.sources.get(source).and_then(Option::as_ref) {
            Some(Ok(opened)) => {
                let opened = opened.clone();
                self.preview_ui(ui, source, role, &opened);
            }
            Some(Err(Error::Question(_))) => {
                widgets::empty_state(ui, "One question first", "See below.", |_| ());
            }
            Some(Err(error)) => {
                if let Some(remedy) = problem::ui(ui, error, &self.job) {
                    self.apply(&remedy);
                }
            }
            None if self.job.sources[source].is_chosen() => self.surveying.progress(ui),
            None => {
                let formats = "CSV, Excel or a plain list, of any size.";
                widgets::empty_state(ui, "Drop a file here", formats, |_| ());
            }
        }
    }
}

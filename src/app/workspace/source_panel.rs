//! One source: its path, how it is read, and its first rows.

use egui::{Rect, Ui};

use super::preview::PreviewState;
use super::{StepList, StepSurroundings, Workspace, problem, reading};
use crate::app::parts::path_field::PathField;
use crate::app::parts::widgets;
use crate::error::Error;
use crate::job::Survey;
use crate::value::words::{counted, grouped};

const MOST_PARTS_LISTED: usize = 20;

/// What one source's panel remembers from frame to frame.
pub struct SourcePanel {
    /// Where it was last drawn, so that a file can be dropped on it.
    pub area: Rect,
    field: PathField,
    pub preview: PreviewState,
    pub steps: StepList,
}

impl Default for SourcePanel {
    fn default() -> SourcePanel {
        SourcePanel {
            area: Rect::NOTHING,
            field: PathField::default(),
            preview: PreviewState::default(),
            steps: StepList::default(),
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
            _ if self.job.rolls_forward() => self.roll_forward_role(source),
            Some(role) => (*role).to_owned(),
            None => format!("File {}", source + 1),
        };
        let mut is_removed = false;
        widgets::card(ui).show(ui, |ui| {
            ui.take_available_space();
            let title = |ui: &mut Ui, workspace: &mut Workspace| {
                widgets::strong(ui, &role);
                workspace.name_ui(ui, source);
            };
            widgets::split_row(ui, self, title, |ui, workspace| {
                is_removed =
                    workspace.job.can_remove_source(source) && ui.button("Remove").clicked();
                workspace.reading_button_ui(ui, source, &role);
            });
            let chosen = &mut self.job.sources[source];
            if let Some(paths) = self.panels[source]
                .field
                .ask_for_files(ui, &role, &chosen.path)
            {
                chosen.choose(paths);
            }
            self.amount_column_ui(ui, source, &role);
            self.contents_ui(ui, source, &role);
        });
        if is_removed {
            self.job.remove_source(source);
            self.survey = Survey::default();
        }
    }

    /// Draws the source's name, and for an export in parts says how many and which.
    fn name_ui(&self, ui: &mut Ui, source: usize) {
        let chosen = &self.job.sources[source];
        let opened = self.survey.opened(source);
        let parts = opened.map_or(&[][..], |opened| &opened.preview.inspection.parts);
        if !parts.is_empty() {
            let mut listed = parts[..parts.len().min(MOST_PARTS_LISTED)].join("\n");
            if parts.len() > MOST_PARTS_LISTED {
                listed += &format!(
                    "\nand {} more",
                    grouped((parts.len() - MOST_PARTS_LISTED) as u64)
                );
            }
            ui.label(counted(parts.len() as u64, "part"))
                .on_hover_text(listed);
        }
        if chosen.is_chosen() {
            widgets::weak_line(ui, chosen.name());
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
                let steps = &mut self.job.sources[source].prepare;
                self.panels[source]
                    .steps
                    .ui(ui, steps, &StepSurroundings::of(&opened, role));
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
                let formats =
                    "CSV, Excel, JSON, Parquet, a bank's format or a list, whole or in parts.";
                widgets::empty_state(ui, &widgets::invitation("a file"), formats, |_| ());
            }
        }
    }
}

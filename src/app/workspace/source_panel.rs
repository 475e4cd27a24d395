//! One source: its path, how it is read, and its first rows.

use egui::{Rect, Ui};

use super::{Workspace, problem, reading};
use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::app::parts::path_field::{PathField, PathKind};
use crate::app::parts::widgets;
use crate::error::Error;
use crate::job::Survey;
use crate::reading::Kind;
use crate::table::{ColumnReport, Preview, PreviewLine};
use crate::value::text::fold_name;
use crate::value::words::{counted, grouped};

/// The grid starts with a column of line numbers, which is not one of the source's.
const LINE_COLUMNS: usize = 1;

/// What one source's panel remembers from frame to frame.
pub struct SourcePanel {
    /// Where it was last drawn, so that a file can be dropped on it.
    pub area: Rect,
    field: PathField,
    grid: Grid,
}

impl Default for SourcePanel {
    fn default() -> SourcePanel {
        SourcePanel {
            area: Rect::NOTHING,
            field: PathField::default(),
            grid: Grid::default(),
        }
    }
}

impl SourcePanel {
    /// Makes the grid fetch its rows again.
    pub fn refresh(&mut self) {
        self.grid.refresh();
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
                self.preview_ui(ui, source, role, &opened.preview);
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

    fn preview_ui(&mut self, ui: &mut Ui, source: usize, role: &str, preview: &Preview) {
        widgets::weak_line(ui, size_and_layout(preview));

        let found = &preview.inspection.columns;
        let task_has_key = self.job.takes_key();
        let key_columns = self.key_columns(source, found);
        let mut columns = vec![Column::number("Line")];
        for (position, column) in found.iter().enumerate() {
            let mut heading = heading_of(column);
            let mut action = "Click to use it as the key";
            if key_columns.contains(&position) {
                heading.marked = true;
                heading.subtitle = "key".into();
                action = "Click to take it out of the key";
            }
            if task_has_key && found.len() > 1 {
                heading.action = Some(action.to_owned());
            }
            columns.push(heading);
        }

        let content = GridContent {
            name: &format!("{role}, first rows"),
            columns: &columns,
            pinned: LINE_COLUMNS,
            rows: preview.lines.len() as u64,
            empty: "No rows",
        };
        let events = self.panels[source].grid.show(ui, content, |rows| {
            let lines = &preview.lines[rows.start as usize..rows.end as usize];
            Ok(lines.iter().map(preview_row).collect())
        });
        if task_has_key
            && let Some(clicked) = events.header_clicked
            && let Some(column) = clicked.checked_sub(LINE_COLUMNS)
        {
            self.job
                .toggle_key(&self.survey, source, column, &mut self.suggests);
        }
    }

    /// Returns the positions of the source's columns that are in the key.
    fn key_columns(&self, source: usize, columns: &[ColumnReport]) -> Vec<usize> {
        if let Some(schema) = self.schema()
            && source < schema.sides.len()
        {
            if schema.whole_row {
                return Vec::new();
            }
            return schema.key_cells(source).collect();
        }
        // Until the sources' columns are paired, there are only the names to go by.
        let key: Vec<_> = self.job.key.iter().map(|name| fold_name(name)).collect();
        (0..columns.len())
            .filter(|position| key.contains(&fold_name(&columns[*position].name)))
            .collect()
    }
}

/// Returns the line above the rows. A source that was not read to its end gives its size in bytes.
fn size_and_layout(preview: &Preview) -> String {
    let found = &preview.inspection;
    let size = if preview.complete {
        counted(found.rows, "row")
    } else {
        bytesize::ByteSize(preview.bytes).display().si().to_string()
    };
    let mut text = format!("{size}; {}", found.layout_sentence());
    if found.skipped_lines > 0 {
        text += &format!("; {} skipped", counted(found.skipped_lines, "line"));
    }
    text
}

fn heading_of(column: &ColumnReport) -> Column {
    let mut subtitle = column.kind_sentence();
    if column.doubt.is_some() {
        subtitle.push('?');
    }
    Column {
        subtitle,
        numeric: column.kind == Kind::Amount,
        ..Column::text(&column.name)
    }
}

fn preview_row(line: &PreviewLine) -> GridRow {
    let mut cells = vec![Cell::weak(grouped(line.line))];
    cells.extend(line.cells.iter().map(Cell::new));
    let banner = line.skipped.map(|reason| {
        let reason: &str = reason.into();
        let filled: Vec<_> = line
            .cells
            .iter()
            .map(|cell| cell.trim())
            .filter(|cell| !cell.is_empty())
            .collect();
        Cell::weak(format!("Skipped, {reason}   {}", filled.join("   ")))
    });
    GridRow { cells, banner }
}

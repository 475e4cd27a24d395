//! One source: its path, how it is read, and its first rows.

use egui::{Rect, Ui};

use super::{Workspace, reading};
use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::app::parts::path_field::{PathField, PathKind};
use crate::app::parts::widgets;
use crate::reading::Kind;
use crate::table::{Preview, PreviewLine};
use crate::value::text::fold_name;
use crate::value::words::{counted, grouped};

pub struct SourcePanel {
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
    pub fn refresh(&mut self) {
        self.grid.refresh();
    }
}

impl Workspace {
    pub(super) fn source_ui(&mut self, ui: &mut Ui, source: usize) {
        self.panels[source].area = ui.max_rect();
        let role = self
            .wording
            .roles
            .get(source)
            .map_or_else(|| format!("File {}", source + 1), |role| role.to_string());
        let opened = self.survey.opened(source).cloned();
        let mut removed = false;
        widgets::card(ui).show(ui, |ui| {
            ui.take_available_space();
            let title = |ui: &mut Ui, this: &mut Workspace| {
                widgets::strong(ui, &role);
                if !this.job.sources[source].path.as_os_str().is_empty() {
                    widgets::weak_line(ui, this.job.sources[source].name());
                }
            };
            widgets::split_row(ui, self, title, |ui, this| {
                removed = this.job.sources.len() > 2
                    && (source > 1 || this.wording.roles.len() == 2)
                    && ui.button("Remove").clicked();
                if this.survey.sources.get(source).is_some_and(Option::is_some) {
                    let found = opened.as_ref().map(|opened| &opened.preview.inspection);
                    widgets::popup(ui, "Read as…", |ui| {
                        reading::ui(ui, &mut this.job.sources[source].reading, found)
                    })
                    .accessible_name(format!("Reading of {role}"));
                }
            });
            self.panels[source].field.ui(
                ui,
                &role,
                &mut self.job.sources[source].path,
                PathKind::File,
            );
            match (&opened, self.survey.sources.get(source)) {
                (Some(opened), _) => self.preview_ui(ui, source, &role, &opened.preview),
                (_, Some(Some(Err(crate::Error::Question(_))))) => {
                    widgets::empty_state(ui, "One question first", "See below.", |_| ())
                }
                (_, Some(Some(Err(error)))) => widgets::error(ui, error),
                _ if !self.job.sources[source].path.as_os_str().is_empty() => {
                    self.surveying.progress(ui)
                }
                _ => widgets::empty_state(
                    ui,
                    "Drop a file here",
                    "CSV, Excel or a plain list, of any size.",
                    |_| (),
                ),
            }
        });
        if removed {
            self.job.sources.remove(source);
            self.survey = Default::default();
        }
    }

    fn preview_ui(&mut self, ui: &mut Ui, source: usize, role: &str, preview: &Preview) {
        let found = &preview.inspection;
        let size = if preview.complete {
            counted(found.rows, "row")
        } else {
            bytesize::ByteSize(preview.bytes).display().si().to_string()
        };
        let skipped = if found.skipped_lines > 0 {
            format!("; {} skipped", counted(found.skipped_lines, "line"))
        } else {
            String::new()
        };
        widgets::weak_line(ui, format!("{size}; {}{skipped}", found.layout_sentence()));

        let has_key = !matches!(self.job.task, crate::job::Task::Match(_));
        let key_cells: Vec<_> = match self.schema().filter(|schema| source < schema.sides.len()) {
            Some(schema) => schema
                .key_cells(source)
                .filter(|_| !schema.whole_row)
                .collect(),
            None => (0..found.columns.len())
                .filter(|at| {
                    self.job
                        .key
                        .iter()
                        .any(|name| fold_name(name) == fold_name(&found.columns[*at].name))
                })
                .collect(),
        };
        let own = found.columns.iter().enumerate().map(|(at, column)| {
            let marked = key_cells.contains(&at);
            let kind = if column.doubt.is_some() {
                format!("{}?", column.kind_sentence())
            } else {
                column.kind_sentence()
            };
            let action = (found.columns.len() > 1 && has_key).then(|| {
                if marked {
                    "Click to take it out of the key"
                } else {
                    "Click to use it as the key"
                }
                .to_owned()
            });
            Column {
                subtitle: if marked { "key".into() } else { kind },
                numeric: column.kind == Kind::Amount,
                marked,
                action,
                ..Column::text(&column.name)
            }
        });
        let columns: Vec<_> = [Column::number("Line")].into_iter().chain(own).collect();
        let content = GridContent {
            name: &format!("{role}, first rows"),
            columns: &columns,
            pinned: 1,
            rows: preview.lines.len() as u64,
            empty: "No rows",
        };
        let events = self.panels[source].grid.show(ui, content, |rows| {
            Ok(preview.lines[rows.start as usize..rows.end as usize]
                .iter()
                .map(preview_row)
                .collect())
        });
        if let Some(column) = events
            .header_clicked
            .and_then(|at| at.checked_sub(1))
            .filter(|_| has_key)
        {
            self.toggle_key(source, column, &found.columns[column].name);
        }
    }
}

fn preview_row(line: &PreviewLine) -> GridRow {
    let cells = [Cell::weak(grouped(line.line))]
        .into_iter()
        .chain(line.cells.iter().map(Cell::new))
        .collect();
    let text = || {
        line.cells
            .iter()
            .map(|cell| cell.trim())
            .filter(|cell| !cell.is_empty())
            .collect::<Vec<_>>()
            .join("   ")
    };
    GridRow {
        cells,
        banner: line
            .skipped
            .map(|reason| Cell::weak(format!("Skipped, {}   {}", <&str>::from(reason), text()))),
    }
}

//! A source's lines as they are read. A tick box beside each says whether it is a row.

use std::sync::Arc;

use egui::{Button, Context, Id, Label, RichText, Ui};

use super::{StepSurroundings, Workspace};
use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::app::parts::pending::Pending;
use crate::app::parts::widgets;
use crate::app::theme::palette;
use crate::budget::Budget;
use crate::error::Result;
use crate::job::Opened;
use crate::reading::{Kind, SkipReason};
use crate::report::safe::visible;
use crate::table::{ColumnReport, Preview, PreviewLine};
use crate::value::text::fold_name;
use crate::value::words::{counted, grouped};

/// The grid starts with the tick boxes and the line numbers, which are not the source's columns.
const OWN_COLUMNS: usize = 2;

/// What one source's preview remembers from frame to frame.
#[derive(Default)]
pub struct PreviewState {
    grid: Grid,
    /// The column of the step that is being edited, once it has been scrolled into sight.
    revealed: Option<usize>,
    /// It is set while the skipped lines are shown in place of the first ones.
    skipped: Option<SkippedLines>,
}

/// The skipped lines of a whole source. Finding them takes a pass, so they wait to be asked for.
struct SkippedLines {
    /// The source that they are of, or will be.
    opened: Arc<Opened>,
    searching: Pending<Preview>,
    found: Option<Result<Arc<Preview>>>,
}

impl PreviewState {
    /// Makes the grid fetch its rows again.
    pub fn refresh(&mut self) {
        self.grid.refresh();
    }

    pub fn is_busy(&self) -> bool {
        let skipped = self.skipped.as_ref();
        skipped.is_some_and(|skipped| skipped.searching.is_running())
    }

    /// Takes in the skipped lines, if they have just been found.
    pub fn finish_search(&mut self) {
        let Some(skipped) = &mut self.skipped else {
            return;
        };
        if let Some(found) = skipped.searching.take() {
            skipped.found = Some(found.map(Arc::new));
            self.grid.refresh();
        } else if skipped.found.is_none() && !skipped.searching.is_running() {
            // The user has cancelled the search.
            self.skipped = None;
            self.grid.restart();
        }
    }

    fn start_search(&mut self, context: &Context, opened: &Arc<Opened>, budget: &Budget) {
        let mut searching = Pending::default();
        let source = opened.clone();
        let budget = budget.clone();
        searching.start(context, move |control| {
            source.skipped_lines(&budget, control)
        });
        self.skipped = Some(SkippedLines {
            opened: opened.clone(),
            searching,
            found: None,
        });
    }

    /// Searches again if the source has been opened anew, as it is after each choice.
    fn follow(&mut self, context: &Context, opened: &Arc<Opened>, budget: &Budget) {
        if let Some(skipped) = &self.skipped
            && !Arc::ptr_eq(&skipped.opened, opened)
        {
            self.start_search(context, opened, budget);
        }
    }

    fn found(&self) -> Option<Arc<Preview>> {
        self.skipped
            .as_ref()?
            .found
            .as_ref()?
            .as_ref()
            .ok()
            .cloned()
    }
}

impl Workspace {
    pub(super) fn preview_ui(
        &mut self,
        ui: &mut Ui,
        source: usize,
        role: &str,
        opened: &Arc<Opened>,
    ) {
        let state = &mut self.panels[source].preview;
        state.follow(ui.ctx(), opened, &self.job.budget);
        let found = state.found();
        let preview = found.as_deref().unwrap_or(&opened.preview);
        widgets::split_row(
            ui,
            self,
            |ui, _| {
                widgets::weak_line(ui, size_and_layout(preview));
            },
            |ui, workspace| workspace.line_buttons_ui(ui, source, role, opened),
        );
        // Steps take the room of the hint.
        let found = &preview.inspection;
        let has_findings = !found.concerns.is_empty() || found.balances_sentence().is_some();
        if has_findings || self.job.sources[source].prepare.is_empty() {
            findings_ui(ui, preview);
        }

        match &mut self.panels[source].preview.skipped {
            None => self.lines_ui(
                ui,
                source,
                &format!("{role}, first rows"),
                preview,
                Some(opened),
            ),
            Some(skipped) => match &skipped.found {
                None => skipped.searching.progress(ui),
                Some(Err(error)) => widgets::error(ui, error),
                Some(Ok(_)) => {
                    self.lines_ui(ui, source, &format!("{role}, skipped lines"), preview, None)
                }
            },
        }
    }

    fn line_buttons_ui(&mut self, ui: &mut Ui, source: usize, role: &str, opened: &Arc<Opened>) {
        let steps = &mut self.job.sources[source].prepare;
        self.panels[source]
            .steps
            .add_button(ui, steps, &StepSurroundings::of(opened, role));
        if !opened.preview.takes_choices {
            return;
        }
        let state = &mut self.panels[source].preview;
        let is_shown = state.skipped.is_some();
        let button = ui
            .add(Button::new("Skipped lines").selected(is_shown))
            .accessible_name(format!("Skipped lines of {role}"))
            .on_hover_text(
                "Lists the whole file's titles, totals and notes. Tick one to make it a row.",
            );
        if button.clicked() {
            state.grid.restart();
            if is_shown {
                state.skipped = None;
            } else {
                state.start_search(ui.ctx(), opened, &self.job.budget);
            }
        }

        let reading = &mut self.job.sources[source].reading;
        let choices = (reading.rows.len() + reading.not_rows.len()) as u64;
        if choices > 0
            && ui
                .button(format!("Undo {}", counted(choices, "choice")))
                .clicked()
        {
            reading.rows.clear();
            reading.not_rows.clear();
        }
    }

    /// The columns offer steps if the preview is that of `opened`.
    fn lines_ui(
        &mut self,
        ui: &mut Ui,
        source: usize,
        name: &str,
        preview: &Preview,
        opened: Option<&Arc<Opened>>,
    ) {
        let mut columns = self.headings(source, &preview.inspection.columns);
        if opened.is_some() {
            for column in &mut columns[OWN_COLUMNS..] {
                column.menu = Some(format!("Steps for {} of {name}", column.title));
            }
        }
        let panel = &mut self.panels[source];
        let edited = panel.steps.edited_column(&self.job.sources[source].prepare);
        let edited = edited.and_then(|name| opened?.table.find(name));
        if let Some(column) = edited.filter(|_| edited != panel.preview.revealed) {
            panel.preview.grid.reveal_column(OWN_COLUMNS + column);
        }
        panel.preview.revealed = edited;
        let state = &mut self.panels[source].preview;
        let content = GridContent {
            name,
            columns: &columns,
            pinned: OWN_COLUMNS,
            rows: preview.lines.len() as u64,
            empty: if state.skipped.is_some() {
                "No line with any cells is skipped"
            } else {
                "No rows"
            },
        };
        state
            .grid
            .belongs_to(Id::unique(&self.job.sources[source].path));
        let events = state.grid.show(ui, content, |rows| {
            let lines = &preview.lines[rows.start as usize..rows.end as usize];
            Ok(lines.iter().map(|line| grid_row(line, preview)).collect())
        });
        if let Some(opened) = opened {
            let steps = &mut self.job.sources[source].prepare;
            for menu in &events.header_menus {
                menu.show(|ui| {
                    self.panels[source].steps.column_menu(
                        ui,
                        steps,
                        opened,
                        menu.column - OWN_COLUMNS,
                    )
                });
            }
        }
        if let Some(row) = events.ticked
            && let Some(line) = preview.lines.get(row as usize)
            && has_tick_box(line, preview)
        {
            line.toggle_in(&mut self.job.sources[source].reading);
        }
        if self.job.takes_key()
            && let Some(clicked) = events.header_clicked
            && let Some(column) = clicked.checked_sub(OWN_COLUMNS)
        {
            self.job
                .toggle_key(&self.survey, source, column, &mut self.suggests);
        }
    }

    fn headings(&self, source: usize, found: &[ColumnReport]) -> Vec<Column> {
        let key_columns = self.key_columns(source, found);
        let mut columns = vec![Column::text("Row"), Column::number("Line")];
        for (position, column) in found.iter().enumerate() {
            let mut heading = heading_of(column);
            let mut action = "Click to use it as the key";
            if key_columns.contains(&position) {
                heading.marked = true;
                heading.subtitle = "key".into();
                action = "Click to take it out of the key";
            }
            if self.job.takes_key() && found.len() > 1 {
                heading.action = Some(action.to_owned());
            }
            columns.push(heading);
        }
        columns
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

/// Draws the source's balances and its first concern, or else a hint. It always takes one line, so
/// that a tick which raises a concern does not move the rows from under the pointer.
fn findings_ui(ui: &mut Ui, preview: &Preview) {
    let found = &preview.inspection;
    let balances = found.balances_sentence();
    ui.horizontal(|ui| {
        if let Some(balances) = &balances {
            widgets::weak_line(ui, balances);
        }
        if let Some(concern) = found.concerns.first() {
            let text = RichText::new(visible(&concern.message)).color(palette(ui).changed);
            ui.add(Label::new(text).truncate());
        } else if balances.is_none() && preview.takes_choices {
            widgets::weak_line(
                ui,
                "Ticked lines are read as rows. Click a box to change that.",
            );
        }
    });
}

fn has_tick_box(line: &PreviewLine, preview: &Preview) -> bool {
    preview.takes_choices && !matches!(line.skipped, Some(SkipReason::Empty | SkipReason::Dropped))
}

fn grid_row(line: &PreviewLine, preview: &Preview) -> GridRow {
    let tick_box = if has_tick_box(line, preview) {
        Cell::tick(line.skipped.is_none())
    } else {
        Cell::default()
    };
    let mut cells = vec![tick_box, Cell::weak(grouped(line.line))];
    cells.extend(line.cells.iter().map(Cell::new));
    let banner = line.skipped.map(|reason| {
        let reason = match reason {
            SkipReason::Dropped => "Dropped".to_owned(),
            _ => format!("Skipped, {}", <&str>::from(reason)),
        };
        let filled: Vec<_> = line
            .cells
            .iter()
            .map(|cell| cell.trim())
            .filter(|cell| !cell.is_empty())
            .collect();
        Cell::weak(format!("{reason}   {}", filled.join("   ")))
    });
    GridRow { cells, banner }
}

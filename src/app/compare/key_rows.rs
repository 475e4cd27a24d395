//! The rows of the selected key: one grid for each source, side by side and scrolling together.

use egui::Ui;

use super::key_grid::{cell_for, column_for, split_columns};
use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::app::parts::widgets;
use crate::engine::View;
use crate::task::compare::{Comparison, Details, SplitLine, Status};
use crate::value::words::{counted, grouped};

#[derive(Default)]
pub struct KeyRows {
    /// The key's position in the view, its number of lines, and its details.
    shown: Option<(u64, u64, Details)>,
    hides_unchanged: bool,
    grids: Vec<Grid>,
}

impl KeyRows {
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        comparison: &Comparison,
        view: &View,
        key: u64,
        hide_unchanged: bool,
    ) {
        let schema = &comparison.schema;
        let (key_columns, others) = split_columns(comparison, hide_unchanged);
        let of_source = |source: usize| {
            let own: Vec<_> = others
                .iter()
                .filter(|shown| shown.cells[source].is_some())
                .collect();
            if own.is_empty() {
                key_columns.iter().collect()
            } else {
                own
            }
        };
        self.grids.resize_with(schema.sides.len(), Grid::default);
        if std::mem::replace(&mut self.hides_unchanged, hide_unchanged) != hide_unchanged
            || self.shown.as_ref().is_none_or(|(shown, ..)| *shown != key)
        {
            // A key that cannot be read is reported by the grids.
            let found = view.map(key..key + 1, |group| {
                Ok((key, group.line_count, Details::read(group.details)))
            });
            let (_, _, details) =
                self.shown
                    .insert(found.ok().and_then(|mut found| found.pop()).unwrap_or((
                        key,
                        1,
                        Details::default(),
                    )));
            for (source, grid) in self.grids.iter_mut().enumerate() {
                grid.restart();
                grid.reveal_column(
                    1 + of_source(source)
                        .iter()
                        .position(|shown| {
                            shown.paired.is_some_and(|at| details.changed.contains(&at))
                        })
                        .unwrap_or(0),
                );
            }
        }
        let Some((_, lines, details)) = &self.shown else {
            return;
        };
        ui.columns(schema.sides.len(), |panes| {
            for (source, ui) in panes.iter_mut().enumerate() {
                let (side, own) = (&schema.sides[source], of_source(source));
                ui.spacing_mut().item_spacing.y = 2.0;
                ui.horizontal(|ui| {
                    widgets::strong(ui, &side.name);
                    let total = details
                        .totals
                        .get(source)
                        .filter(|_| details.rows[source] > 0)
                        .map_or(String::new(), |total| format!(", total {total}"));
                    widgets::weak_line(
                        ui,
                        format!(
                            "{}{total}",
                            counted(details.rows.get(source).copied().unwrap_or(0), "row")
                        ),
                    );
                });
                let mut columns = vec![Column::number("Line")];
                columns.extend(own.iter().map(|shown| column_for(comparison, shown)));
                columns.extend(
                    (comparison.overflow > 0)
                        .then(|| Column::text(schema.column_name(schema.columns.len()))),
                );
                let row = |line: SplitLine| -> GridRow {
                    let Some((number, cells)) = &line.rows[source] else {
                        return GridRow {
                            cells: vec![Cell::default()],
                            banner: Some(Cell::weak("No such row")),
                        };
                    };
                    let overflow = cells.get(side.width..).unwrap_or_default().join(", ");
                    let overflow = Cell {
                        changed: line.changed.contains(&schema.columns.len()),
                        ..Cell::new(overflow)
                    };
                    let cells = own
                        .iter()
                        .map(|shown| cell_for(&line, shown, source))
                        .chain((comparison.overflow > 0).then_some(overflow));
                    let dimmed = |cell: Cell| {
                        if line.status == Status::Equal {
                            Cell::weak(cell.text)
                        } else {
                            cell
                        }
                    };
                    [Cell::weak(grouped(*number))]
                        .into_iter()
                        .chain(cells.map(dimmed))
                        .collect()
                };
                let content = GridContent {
                    name: &format!("Rows in {}", side.name),
                    columns: &columns,
                    pinned: 1,
                    rows: *lines,
                    empty: "",
                };
                let position = |grid: &Grid| (grid.top_row, grid.scrolled_points, grid.selected);
                let before = position(&self.grids[source]);
                self.grids[source].show(ui, content, |wanted| {
                    let lines = view.map(key..key + 1, |group| {
                        SplitLine::all_in(schema, group, wanted.clone())
                    })?;
                    Ok(lines.into_iter().flatten().map(row).collect())
                });
                let after = position(&self.grids[source]);
                if after != before
                    && ui.input(|input| {
                        input.pointer.any_down() || !input.events.is_empty() || input.is_scrolling()
                    })
                {
                    self.grids.iter_mut().for_each(|grid| {
                        (grid.top_row, grid.scrolled_points, grid.selected) = after
                    });
                    ui.ctx().request_repaint();
                }
            }
        });
    }
}

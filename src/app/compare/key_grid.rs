//! The grid with one row for each key. A changed cell shows the old value and the new.

use egui::Ui;

use super::colour_of;
use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::app::parts::narrowed::Narrowed;
use crate::engine::Group;
use crate::error::Result;
use crate::reading::Kind;
use crate::schema::ReportColumn;
use crate::task::compare::{Comparison, Details, Notes, Order, Query, SplitLine, Status};
use crate::value::words::grouped;

#[derive(Default)]
pub struct KeyGrid {
    pub grid: Grid,
    /// The text of "Go to row".
    pub row_asked: String,
    column_count: usize,
}

/// The sources' columns, as the key's and the others. Of those, the most changed come first, so
/// that they are in sight however wide the table is.
pub fn split_columns(
    comparison: &Comparison,
    hide_unchanged: bool,
) -> (Vec<&ReportColumn>, Vec<&ReportColumn>) {
    let (schema, changed) = (&comparison.schema, comparison.changed_columns());
    let (key, mut others): (Vec<_>, Vec<_>) = schema.shown.iter().partition(|shown| {
        !schema.whole_row && shown.paired.is_some_and(|at| schema.key.contains(&at))
    });
    let rank = |shown: &&ReportColumn| changed.iter().position(|(at, _)| Some(*at) == shown.paired);
    others.sort_by_cached_key(|shown| rank(shown).unwrap_or(usize::MAX));
    others.retain(|shown| !hide_unchanged || changed.is_empty() || rank(shown).is_some());
    (key, others)
}

pub fn column_for(comparison: &Comparison, shown: &ReportColumn) -> Column {
    Column {
        numeric: shown
            .paired
            .is_some_and(|at| comparison.schema.columns[at].kind == Kind::Amount),
        ..Column::text(&shown.name)
    }
}

/// One source's cell on a line, marked if it differs.
pub fn cell_for(line: &SplitLine, shown: &ReportColumn, source: usize) -> Cell {
    let Some(text) = line.cell(shown, source) else {
        return Cell::default();
    };
    let other = (0..shown.cells.len())
        .filter(|other| *other != source)
        .find_map(|other| line.cell(shown, other));
    match shown.paired.is_some_and(|at| line.changed.contains(&at)) {
        true => Cell::changed_from(text, other.unwrap_or_default()),
        false => Cell::new(text),
    }
}

/// What stands in one column of the grid.
#[derive(Clone, Copy)]
enum Field<'a> {
    Status,
    Note,
    RowCounts,
    Difference,
    Line(usize),
    /// One source's cell, or all sources' in one.
    Cell(&'a ReportColumn, Option<usize>),
}

impl Field<'_> {
    fn column(self, comparison: &Comparison) -> Column {
        let name_of = |source: usize| comparison.schema.sides[source].name.clone();
        match self {
            Field::Status => Column::text("Status"),
            Field::Note => Column::text("Note"),
            Field::RowCounts => Column::number("Rows"),
            Field::Difference => Column::number("First less second"),
            Field::Line(source) => Column {
                subtitle: name_of(source),
                ..Column::number("Line")
            },
            Field::Cell(shown, source) => Column {
                subtitle: source.map(name_of).unwrap_or_default(),
                ..column_for(comparison, shown)
            },
        }
    }

    fn cell(
        self,
        comparison: &Comparison,
        notes: &Notes,
        group: &Group,
        line: &SplitLine,
        each_line: bool,
    ) -> Result<Cell> {
        Ok(match self {
            Field::Status => {
                let status = if each_line {
                    line.status
                } else {
                    Status::ALL[usize::from(group.class)]
                };
                Cell::coloured(comparison.summary.label(status), colour_of(status))
            }
            Field::Note => match notes.get(&comparison.schema, group)? {
                (true, note) => Cell::coloured(format!("Reviewed. {note}").trim_end(), |palette| {
                    palette.good
                }),
                (false, note) => Cell::new(note),
            },
            Field::RowCounts => Cell::weak(
                Details::read(group.details)
                    .rows
                    .into_iter()
                    .map(grouped)
                    .collect::<Vec<_>>()
                    .join(" and "),
            ),
            Field::Difference => Cell::new(
                Details::read(group.details)
                    .difference()?
                    .filter(|gap| !gap.is_zero())
                    .map(|gap| gap.brief())
                    .unwrap_or_default(),
            ),
            Field::Line(source) => Cell::weak(
                line.rows[source]
                    .as_ref()
                    .map(|(number, _)| grouped(*number))
                    .unwrap_or_default(),
            ),
            Field::Cell(shown, Some(source)) => cell_for(line, shown, source),
            Field::Cell(shown, None) => {
                let mut cells = (0..shown.cells.len())
                    .filter(|source| line.cell(shown, *source).is_some())
                    .map(|source| cell_for(line, shown, source));
                let first = cells.next().unwrap_or_default();
                if first.changed {
                    cells.fold(first, Cell::followed_by)
                } else {
                    first
                }
            }
        })
    }
}

impl KeyGrid {
    /// Returns the order that a click on a header asks for.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        comparison: &Comparison,
        narrowed: &Narrowed<Query>,
        notes: &Notes,
        hide_unchanged: bool,
    ) -> Option<Order> {
        let (schema, summary, query) = (&comparison.schema, &comparison.summary, &narrowed.shown);
        let (key, others) = split_columns(comparison, hide_unchanged);
        let keys_in = |source| {
            summary.keys.total()
                - summary.keys.get(if source == 0 {
                    Status::OnlyRight
                } else {
                    Status::OnlyLeft
                })
        };
        let sources = || 0..schema.sides.len();

        let mut fields = vec![Field::Status];
        fields.extend(key.iter().map(|shown| Field::Cell(shown, None)));
        if query.each_line {
            fields.extend(others.iter().flat_map(|shown| {
                sources()
                    .filter(|source| shown.cells[*source].is_some())
                    .map(|source| Field::Cell(shown, Some(source)))
            }));
            fields.extend(sources().map(Field::Line));
        } else {
            fields.extend((!notes.is_empty()).then_some(Field::Note));
            fields.extend(
                sources()
                    .any(|source| summary.sources[source].rows > keys_in(source))
                    .then_some(Field::RowCounts),
            );
            fields.extend(schema.sum.map(|_| Field::Difference));
            fields.extend(others.iter().map(|shown| Field::Cell(shown, None)));
        }
        let order_of = |at: usize| match fields[at] {
            Field::Difference => Some(Order::Size),
            Field::Line(_) => Some(Order::Line),
            _ => (1..=key.len()).contains(&at).then_some(Order::Key),
        };
        let column = |(at, field): (usize, &Field)| Column {
            marked: order_of(at) == Some(query.order),
            action: order_of(at).map(|_| "Click to sort by this".into()),
            ..field.column(comparison)
        };
        let columns: Vec<_> = fields.iter().enumerate().map(column).collect();
        if std::mem::replace(&mut self.column_count, columns.len()) != columns.len() {
            self.grid.refresh();
        }

        let empty = match () {
            () if *query == Query::default() => "The files agree.",
            () if !query.search.is_empty() && !comparison.options.all => {
                "No difference holds this. To search the equal rows too, click Equal."
            }
            () => "Nothing to show.",
        };
        let row = |group: &Group| -> Result<GridRow> {
            let line = SplitLine::first(schema, group)?;
            fields
                .iter()
                .map(|field| field.cell(comparison, notes, group, &line, query.each_line))
                .collect()
        };
        let content = GridContent {
            name: "Keys",
            columns: &columns,
            pinned: 1 + key.len(),
            rows: narrowed.view.count(),
            empty,
        };
        self.grid
            .show(ui, content, |wanted| narrowed.view.map(wanted, row))
            .header_clicked
            .and_then(order_of)
    }
}

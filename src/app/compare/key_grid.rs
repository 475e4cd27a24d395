//! The grid with one row for each key. A changed cell shows the old value and the new.

use egui::Ui;

use super::colour_of;
use crate::app::parts::grid::{Cell, Column, Content, Grid, Row};
use crate::compare::{Comparison, Details, SplitLine, Status};
use crate::engine::{Group, View};
use crate::error::Result;
use crate::schema::Shown;
use crate::source::Kind;
use crate::value::words::grouped;

#[derive(Default)]
pub struct KeyGrid {
    pub grid: Grid,
}

/// The sources' columns, as the key's and the others.
pub fn split_columns(comparison: &Comparison) -> (Vec<&Shown>, Vec<&Shown>) {
    let schema = &comparison.schema;
    schema.shown.iter().partition(|shown| !schema.whole_row && shown.paired.is_some_and(|at| schema.key.contains(&at)))
}

pub fn column_for(comparison: &Comparison, shown: &Shown) -> Column {
    Column {
        numeric: shown.paired.is_some_and(|at| comparison.schema.columns[at].kind == Kind::Amount),
        ..Column::text(&shown.name)
    }
}

/// One source's cell on a line, marked if it differs.
pub fn cell_for(line: &SplitLine, shown: &Shown, source: usize) -> Cell {
    let Some(text) = line.cell(shown, source) else { return Cell::default() };
    let other = (0..shown.cells.len()).filter(|other| *other != source).find_map(|other| line.cell(shown, other));
    match shown.paired.is_some_and(|at| line.changed.contains(&at)) {
        true => Cell::against(text, other.unwrap_or_default()),
        false => Cell::new(text),
    }
}

impl KeyGrid {
    pub fn ui(&mut self, ui: &mut Ui, comparison: &Comparison, view: &View) {
        let (schema, summary) = (&comparison.schema, &comparison.summary);
        let (key, mut others) = split_columns(comparison);
        // What has changed comes first, so that it is in sight however wide the table is.
        others.sort_by_key(|shown| {
            !shown.paired.is_some_and(|at| summary.changed_columns.contains_key(schema.column_name(at)))
        });
        let keys_with = |status| summary.keys.total() - summary.keys.get(status);
        let has_repeats =
            summary.sources.iter().enumerate().any(|(at, source)| {
                source.rows > keys_with(if at == 0 { Status::OnlyRight } else { Status::OnlyLeft })
            });

        let mut columns = vec![Column::text("Status")];
        columns.extend(key.iter().map(|shown| column_for(comparison, shown)));
        columns.extend(has_repeats.then(|| Column::number("Rows")));
        columns.extend(schema.sum.map(|_| Column::number("Difference")));
        columns.extend(others.iter().map(|shown| column_for(comparison, shown)));

        let row =
            |group: &Group| -> Result<Row> {
                let (status, details) = (Status::ALL[usize::from(group.class)], Details::read(group.details));
                let line = SplitLine::first(schema, group)?;
                let merged = |shown: &&Shown| {
                    let mut cells = (0..shown.cells.len())
                        .filter(|source| line.cell(shown, *source).is_some())
                        .map(|source| cell_for(&line, shown, source));
                    let first = cells.next().unwrap_or_default();
                    if first.changed { cells.fold(first, Cell::then) } else { first }
                };
                let mut cells = vec![Cell::coloured(summary.label(status), colour_of(status))];
                cells.extend(key.iter().map(merged));
                cells.extend(has_repeats.then(|| {
                    Cell::weak(details.rows.iter().map(|rows| grouped(*rows)).collect::<Vec<_>>().join(" and "))
                }));
                cells.extend(details.difference()?.map(|difference| {
                    if difference.is_zero() { Cell::default() } else { Cell::new(difference.brief()) }
                }));
                Ok(cells.into_iter().chain(others.iter().map(merged)).collect())
            };
        let empty = if summary.keys.total() == summary.keys.equal && view.classes == Status::NOT_EQUAL {
            "The files agree."
        } else {
            "Nothing to show."
        };
        let content = Content { name: "Keys", columns: &columns, pinned: 1 + key.len(), rows: view.count(), empty };
        self.grid.show(ui, content, |wanted| view.map(wanted, row));
    }
}

//! Lists the deleted IDs that start with a prefix, one set after another.

use std::ops::Range;

use egui::Ui;

use super::sets::Sets;
use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::lookup::Catalog;
use crate::packed::PackedDeletionSet;
use crate::value::words::counted;

/// The IDs of one set that start with the prefix. A set is sorted, so they lie together.
struct Found<'a> {
    catalog: &'a Catalog,
    set: &'a PackedDeletionSet,
    positions: Range<usize>,
}

pub fn ui(ui: &mut Ui, grid: &mut Grid, sets: &Sets, entity: Option<&str>, prefix: &str) {
    let mut found = Vec::new();
    for catalog in sets.catalogs() {
        for set in catalog.sets() {
            if entity.is_some_and(|entity| entity != set.entity_type()) {
                continue;
            }
            let positions = set.with_prefix(prefix.as_bytes());
            found.push(Found {
                catalog,
                set,
                positions,
            });
        }
    }
    let id_count = found.iter().map(|ids| ids.positions.len() as u64).sum();
    ui.heading(counted(id_count, "deleted ID"));

    let columns = ["ID", "Type", "Set"].map(Column::text);
    let content = GridContent {
        name: "Deleted IDs",
        columns: &columns,
        pinned: 1,
        rows: id_count,
        empty: "No ID starts like that.",
    };
    grid.show(ui, content, |wanted| Ok(grid_rows(&found, wanted)));
}

/// Returns the wanted rows of the list that all the found IDs make together.
fn grid_rows(found: &[Found], wanted: Range<u64>) -> Vec<GridRow> {
    let row_count = (wanted.end - wanted.start) as usize;
    let mut rows_to_skip = wanted.start as usize;
    let mut rows = Vec::new();
    for ids in found {
        let positions = ids.positions.clone().skip(rows_to_skip);
        for position in positions.take(row_count - rows.len()) {
            rows.push(GridRow::from_iter([
                Cell::new(String::from_utf8_lossy(ids.set.id(position))),
                Cell::new(ids.set.entity_type()),
                Cell::weak(ids.catalog.title()),
            ]));
        }
        rows_to_skip = rows_to_skip.saturating_sub(ids.positions.len());
    }
    rows
}

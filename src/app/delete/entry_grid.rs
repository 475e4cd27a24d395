//! The grid of a delete list's entries.

use egui::Ui;

use crate::app::parts::grid::{Cell, Column, Grid, GridContent, GridRow};
use crate::task::subtract::browse::{Entry, EntryList, Status};
use crate::value::words::grouped;

/// Two spellings that start alike for this many bytes would push their difference out of sight.
const LONG_SHARED_START_BYTES: usize = 24;
/// This much of a long shared start is kept, to show where the difference is.
const KEPT_START_BYTES: usize = 12;

/// Draws the entries, or `empty_text` if there are none.
pub fn show(ui: &mut Ui, grid: &mut Grid, entries: &EntryList, empty_text: &str) {
    let mut columns = vec![
        Column::number("Line"),
        Column::text("Entry"),
        Column::text("Remark"),
    ];
    columns.extend(entries.other_columns().into_iter().map(Column::text));
    let content = GridContent {
        name: "Entries",
        columns: &columns,
        pinned: 0,
        rows: entries.count(),
        empty: empty_text,
    };
    grid.show(ui, content, |wanted| {
        Ok(entries.rows(wanted)?.iter().map(grid_row).collect())
    });
}

fn grid_row(entry: &Entry) -> GridRow {
    let text = match &entry.status {
        Status::NearMiss { existing_entry } => Cell::changed_from(&entry.text, existing_entry),
        _ => Cell::new(&entry.text),
    };
    let own_cells = [Cell::weak(grouped(entry.line)), text, remark(entry)];
    own_cells
        .into_iter()
        .chain(entry.other_cells.iter().map(Cell::new))
        .collect()
}

fn remark(entry: &Entry) -> Cell {
    match &entry.status {
        Status::ToDelete => Cell::default(),
        Status::Unreviewed => Cell::weak("Not in the reviewed workbook"),
        Status::Unindexed => Cell::weak("Not in the index"),
        Status::NearMiss { existing_entry } => {
            let spelling = without_shared_start(existing_entry, &entry.text);
            let text = format!("Still exists as {spelling}");
            Cell::coloured(text, |palette| palette.changed)
        }
        Status::Spared { note } => {
            Cell::coloured(format!("Spared. {note}"), |palette| palette.good)
        }
    }
}

/// Returns `text` without most of a long start that it shares with `other`.
fn without_shared_start(text: &str, other: &str) -> String {
    let byte_pairs = text.bytes().zip(other.bytes());
    let shared_bytes = byte_pairs.take_while(|(left, right)| left == right).count();
    if shared_bytes < LONG_SHARED_START_BYTES {
        return text.to_owned();
    }
    let start = text.floor_char_boundary(shared_bytes - KEPT_START_BYTES);
    format!("…{}", &text[start..])
}

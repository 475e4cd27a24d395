//! Reads a table's IDs.

use std::sync::Arc;

use super::{PackSummary, Packing};
use crate::error::{Error, FileFault, Result};
use crate::publish::Ids;
use crate::table::Table;
use crate::value::text::trim;
use crate::workers::WorkerPool;

/// Returns the column of IDs, unless packing it could publish something that was not meant to be.
pub(super) fn prepare(table: &mut Table, key: &[String]) -> Result<usize> {
    if table.marked_rows > 0 {
        let fault = FileFault::Reviewed {
            marked_rows: table.marked_rows,
        };
        return Err(Error::file_fault(&table.name, fault));
    }
    let column = table.id_column(key)?;
    table.ask_about_guessed_header(column)?;
    table.refuse_rounded_ids(vec![column]);
    Ok(column)
}

/// Gathers the cells of a column that are not blank.
pub(super) fn pack(table: &Table, column: usize, pool: &WorkerPool) -> Result<Packing> {
    pool.expect_rows(table.text_bytes())?;
    let scan = table.scan(pool)?;
    pool.control.begin("Reading", table.bytes(), 0.0..0.9);
    let ids = Ids::gather(pool, |new_writer| {
        pool.each(|_| {
            let mut writer = new_writer();
            scan.each_row(pool, |row| {
                let id = row.cells.get(column);
                if trim(&id).is_empty() {
                    return Ok(());
                }
                writer.push(&id)
            })?;
            Ok(writer)
        })
    })?;
    let summary = PackSummary {
        result: ids.count(),
        sources: vec![scan.summary()],
    };
    Ok(Packing {
        ids: Arc::new(ids),
        summary,
    })
}

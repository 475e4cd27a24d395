//! Reads a table's IDs.

use std::sync::Arc;

use super::{PackSummary, Packing};
use crate::error::Result;

use crate::publish::Ids;
use crate::table::Table;
use crate::value::text::trim;
use crate::workers::WorkerPool;

/// Gathers the cells of the key's column that are not blank.
pub(super) fn pack(table: &Table, key: &[String], pool: &WorkerPool) -> Result<Packing> {
    let column = table.id_column(key)?;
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

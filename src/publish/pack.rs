//! Reads a list, or one column of a table, as IDs.

use serde::Serialize;

use super::Ids;
use crate::error::Result;
use crate::format::Block;
use crate::table::{SourceSummary, Table};
use crate::value::text::trim;
use crate::value::words::counted;
use crate::workers::WorkerPool;

/// The figures of packing a list.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PackSummary {
    /// The distinct IDs in the list.
    pub result: u64,
    /// The one source.
    pub sources: Vec<SourceSummary>,
}

impl PackSummary {
    /// As `Packed 1,000 IDs`.
    pub fn headline(&self) -> String {
        format!("Packed {}", counted(self.result, "ID"))
    }
}

pub struct Packing {
    pub ids: Ids,
    pub summary: PackSummary,
}

pub fn pack(table: &Table, key: &[String], pool: &WorkerPool) -> Result<Packing> {
    let (column, scan) = (table.id_column(key)?, table.scan(pool)?);
    pool.control.begin("Reading", table.bytes(), 0.0..0.9);
    let ids = Ids::gather(pool, |writer| {
        pool.each(|_| {
            let (mut writer, mut block) = (writer(), Block::default());
            while scan.read(&mut block)? {
                pool.check()?;
                scan.rows(&block, |row| {
                    Some(row.cells.get(column))
                        .filter(|id| !trim(id).is_empty())
                        .map_or(Ok(()), |id| writer.push(&id))
                })?;
            }
            Ok(writer)
        })
    })?;
    let summary = PackSummary {
        result: ids.count(),
        sources: vec![SourceSummary::new(&table.name, scan.line_counts())],
    };
    Ok(Packing { ids, summary })
}

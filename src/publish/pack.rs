//! Reads a list, or one column of a table, as IDs.

use serde::Serialize;

use super::Ids;
use crate::control::Crew;
use crate::error::Result;
use crate::source::{Block, SourceSummary, Table};
use crate::value::text::trim;
use crate::value::words::counted;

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

pub fn pack(table: &Table, key: &[String], crew: &Crew) -> Result<Packing> {
    let (column, scan) = (table.id_column(key)?, table.scan(crew)?);
    crew.control.begin("Reading", table.bytes(), 0.0..0.9);
    let ids = Ids::gather(crew, |writer| {
        crew.each(|_| {
            let (mut writer, mut block) = (writer(), Block::default());
            while scan.read(&mut block)? {
                crew.check()?;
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
        sources: vec![SourceSummary::new(&table.name, scan.tally())],
    };
    Ok(Packing { ids, summary })
}

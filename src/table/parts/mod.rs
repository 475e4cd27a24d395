//! Reads an export in parts as one table.
//!
//! Each part is opened as a table of its own, and its rows are copied under the columns that all
//! parts have between them. Lines are counted on from part to part, as if the files were joined.

mod columns;
mod pages;
mod part;
mod partition;
mod union;

use std::sync::Arc;

use super::files::OtherFile;
use super::open::{MOST_DOCUMENTS_AT_ONCE, open_input};
use super::proof::Signs;
use super::{Concern, ConcernKind, Origin, Places, SourceSummary, Table};
use crate::error::Result;
use crate::format::{self, Input, PieceWriter, RowFormat};
use crate::reading::{Expectation, Exports, Source};
use crate::workers::WorkerPool;
use part::Part;
use union::Union;

/// This many parts are open at a time, each with up to three file handles.
const PARTS_AT_ONCE: usize = 32;

/// What a table keeps of the parts that it was made from.
#[derive(Debug)]
pub(super) struct Parts {
    pub first_file: Input,
    pub names: Vec<String>,
    /// For each part, the number of lines before it, and where its own lines are.
    pub places: Arc<[(u64, Places)]>,
    /// Only its skipped lines count.
    pub read: SourceSummary,
    /// How the first part with any content is written.
    pub row_format: RowFormat,
    pub encoding_name: &'static str,
    pub is_declared: bool,
    pub id_marks: IdMarks,
    /// What the balances of a part have shown about the signs.
    pub signs: Option<Signs>,
}

/// The marks that reading a table takes off its IDs.
#[derive(Debug, Clone, Copy, Default)]
pub struct IdMarks {
    /// The quotes around an entry of a list.
    pub quotes: bool,
    /// The apostrophe before a formula.
    pub apostrophes: bool,
    /// The same, in a file that tieout did not write.
    pub foreign_apostrophes: bool,
}

impl Table {
    /// Opens a source whose pattern or folder has been resolved into files.
    pub(super) fn of_parts(
        name: &str,
        source: &Source,
        expectation: &Expectation,
        pool: &WorkerPool,
    ) -> Result<Table> {
        let paths = source.part_paths();
        let other_files = paths[1..].iter().map(|path| OtherFile::at(path));
        let other_files = other_files.collect::<Result<Vec<_>>>()?;
        let first_file = open_input(source, pool)?;
        let parts = Part::list(source, &first_file)?;
        let names: Vec<String> = parts.iter().map(|part| part.name.clone()).collect();

        let mut table = if parts.len() == 1 {
            Table::of_input(first_file, name, source, expectation, pool)?
        } else {
            let out = PieceWriter::new(pool);
            let union = unite(&parts, expectation, &out, pool)?;
            let rows = out.finish(&source.path)?;
            union.into_table(name, source, first_file, rows, pool)?
        };
        table.other_files.splice(..0, other_files);
        for doubt in Exports::of(&names).doubts() {
            let concern = Concern::new(ConcernKind::Incomplete, name, doubt);
            table.source_concerns.push(concern);
        }
        Ok(table)
    }

    pub(super) fn parts(&self) -> Option<&Parts> {
        match &self.origin {
            Origin::Parts(parts) => Some(parts),
            _ => None,
        }
    }

    /// Returns how its file is written, which for parts or after steps is not how its rows are
    /// held.
    pub(super) fn written_format(&self) -> RowFormat {
        self.parts()
            .map_or(self.as_read().row_format(), |parts| parts.row_format)
    }

    pub fn id_marks(&self) -> IdMarks {
        if let Some(parts) = self.parts() {
            return parts.id_marks;
        }
        if let Some(prepared) = &self.prepared {
            return prepared.as_read.id_marks();
        }
        let apostrophes = self.row_format().escapes_formulas();
        IdMarks {
            quotes: self.row_format() == RowFormat::LIST,
            apostrophes,
            // The CSV files that tieout writes start with a byte order mark.
            foreign_apostrophes: apostrophes && !self.has_byte_order_mark(),
        }
    }
}

/// Copies the rows of all parts to `out`.
fn unite(
    parts: &[Part],
    expectation: &Expectation,
    out: &PieceWriter,
    pool: &WorkerPool,
) -> Result<Union> {
    pool.control
        .begin("Reading the parts", parts.len() as u64, 0.0..1.0);
    let mut union = Union::default();
    let mut done = 0;
    while done < parts.len() {
        // The first part with any content says how to read the others.
        let count = union.model().map_or(1, |_| PARTS_AT_ONCE);
        let some_parts = &parts[done..parts.len().min(done + count)];
        let inputs = pool.map(some_parts.iter(), |part| part.input(pool))?;
        let documents = inputs.iter().filter(|input| format::loads_document(input));
        let open =
            |(part, input): (&Part, &Input)| part.open(input, union.model(), expectation, pool);
        let items = some_parts.iter().zip(&inputs);
        let tables: Vec<Result<Table>> =
            if documents.count() > MOST_DOCUMENTS_AT_ONCE || inputs.len() == 1 {
                items.map(open).collect()
            } else {
                // Every part is tried, so that the error is the first one's.
                pool.map(items, |item| Ok(open(item)))?
            };

        let mut placed = Vec::new();
        for (table, part) in tables.into_iter().zip(some_parts) {
            let table = table?;
            placed.push((union.place_columns(&table, &part.partition)?, table));
        }
        let copies = pool.map((done..).zip(&placed), |(number, (placing, table))| {
            let copy = part::copy_rows(table, placing, number, out, pool);
            pool.control.advance(1);
            Ok(copy)
        })?;
        for ((placing, table), copy) in placed.into_iter().zip(copies) {
            union.add(table, &placing.positions, copy?);
        }
        done += some_parts.len();
    }
    Ok(union)
}

//! One part of an export: where it is, how it opens, and how its rows are copied.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::columns::{self, Placing};
use super::partition;
use crate::error::{Error, FileFault, LineFault, Result};
use crate::format::{
    Archive, CellType, Input, Member, PieceWriter, RowFormat, TypedLines, TypedRow,
};
use crate::reading::{Expectation, Header, Reading, Source, natural_order};
use crate::table::{SourceSummary, Table};
use crate::workers::WorkerPool;

/// A file, or a file in a zip.
pub struct Part {
    pub name: String,
    /// The columns that its folders stand for, with their values.
    pub partition: Vec<(String, String)>,
    source: Source,
    place: Place,
}

enum Place {
    Opened(Input),
    File,
    /// Only the first zip is kept open, since there may be thousands.
    Zipped(Option<Box<Archive>>, Member),
}

impl Part {
    /// Lists a source's parts in order. A zip stands for all its tables, unless one is picked.
    pub fn list(source: &Source, first_file: &Input) -> Result<Vec<Part>> {
        let reading = Reading {
            parts: false,
            more_parts: Vec::new(),
            ..source.reading.clone()
        };
        let paths = source.part_paths();
        let shared_folder = shared_folder(&paths);
        let mut real_paths = HashSet::new();
        let mut parts = Vec::new();
        for (position, path) in paths.iter().enumerate() {
            let file = Source::new(path).with_reading(reading.clone());
            let name = match path.strip_prefix(shared_folder) {
                Ok(within) if within.is_relative() => within.display().to_string(),
                _ => file.name(),
            };
            if dunce::canonicalize(path).is_ok_and(|real| !real_paths.insert(real)) {
                return Err(Error::file(name, "is among the parts twice"));
            }
            let (archive, place) = match position {
                0 => (
                    Archive::of(first_file, &name)?,
                    Place::Opened(first_file.clone()),
                ),
                _ => (Archive::at(path, &name)?, Place::File),
            };
            let mut members = archive.as_ref().map_or(Ok(Vec::new()), Archive::tables)?;
            let is_picked = |sheet: &String| members.iter().any(|member| member.is_named(sheet));
            if members.len() < 2 || reading.sheet.as_ref().is_some_and(is_picked) {
                // A folder that all the parts are in does not by itself make them partitions.
                let is_partition = !partition::columns_in(Path::new(&name)).is_empty();
                parts.push(Part {
                    partition: if is_partition {
                        partition::columns_in(path)
                    } else {
                        Vec::new()
                    },
                    name,
                    source: file,
                    place,
                });
                continue;
            }
            members.sort_by(|a, b| natural_order(&a.name, &b.name));
            let kept_open = archive.filter(|_| position == 0).map(Box::new);
            for member in members {
                parts.push(Part {
                    name: format!("{name}/{}", member.name),
                    partition: partition::columns_in(Path::new(&member.name)),
                    source: file.clone(),
                    place: Place::Zipped(kept_open.clone(), member),
                });
            }
        }
        Ok(parts)
    }

    pub fn input(&self, pool: &WorkerPool) -> Result<Input> {
        let path = &self.source.path;
        match &self.place {
            Place::Opened(input) => Ok(input.clone()),
            Place::File => Input::open(path, pool),
            Place::Zipped(archive, member) => {
                let archive = match archive {
                    Some(archive) => Archive::clone(archive),
                    None => Archive::at(path, &self.source.name())?
                        .ok_or_else(|| Error::file_fault(&self.name, FileFault::Changed))?,
                };
                let is_encoding_named = self.source.reading.encoding.is_some();
                archive.unpack(member, &self.name, is_encoding_named, pool)
            }
        }
    }

    /// Opens it with every line judged. Unless it repeats the header of `model`, which is the first
    /// part, it goes on where the part before it ended, and its first line is a row.
    pub fn open(
        &self,
        input: &Input,
        model: Option<&Table>,
        expectation: &Expectation,
        pool: &WorkerPool,
    ) -> Result<Table> {
        let open = |source| Table::of_input(input.clone(), &self.name, source, expectation, pool);
        let mut headless = self.source.clone();
        headless.reading.header = Some(Header::None);
        let mut table = match (open(&self.source), model) {
            (Err(Error::FileFault { fault, .. }), _)
                if matches!(*fault, FileFault::NoHeaderOnLine { .. })
                    && (model.is_some() || input.bytes == 0) =>
            {
                open(&headless)?
            }
            (Ok(table), Some(model)) if columns::is_misread(&table, model)? => {
                if table.row_format() != RowFormat::Typed {
                    headless.reading.delimiter = model.row_format().delimiter();
                }
                open(&headless)?
            }
            (table, _) => table?,
        };
        if !table.layout.is_declared {
            table.examine_all_rows_alone(pool)?;
        }
        Ok(table)
    }
}

/// Returns the deepest folder that all these files are below.
fn shared_folder(paths: &[PathBuf]) -> &Path {
    let mut folders = paths[0].ancestors().skip(1);
    let shared = folders.find(|folder| paths.iter().all(|path| path.starts_with(folder)));
    shared.unwrap_or(Path::new(""))
}

/// What copying a part's rows has found.
pub struct Copied {
    pub lines: u64,
    pub read: SourceSummary,
}

/// Writes a part's rows on their own lines, with each cell at the position of its column.
pub fn copy_rows(
    table: &Table,
    placing: &Placing,
    part_number: usize,
    out: &PieceWriter,
    pool: &WorkerPool,
) -> Result<Copied> {
    let Placing {
        positions,
        constants,
    } = placing;
    let filled = positions
        .iter()
        .chain(constants.iter().map(|(position, _)| position));
    let width = filled.max().map_or(0, |last| last + 1);
    let mut other_cells = vec![""; width];
    for (position, value) in constants {
        other_cells[*position] = value;
    }
    let mut own_columns = vec![None; width];
    for (column, position) in positions.iter().enumerate() {
        own_columns[*position] = Some(column);
    }
    let is_plain_list = table.row_format() == RowFormat::LIST;
    let mut typed = TypedRow::default();
    let mut lines = TypedLines::default();
    let mut line_count = 0;
    let scan = table.scan_quietly(pool)?;
    scan.each_batch(pool, |batch| {
        for row in batch.rows() {
            let cells = &row.cells;
            // Such a cell would end up under a column that only another part has.
            if cells.count() > positions.len() && cells.used() > positions.len() {
                let places = table.places();
                return Err(places.fault_on_line(row.line, LineFault::TooManyCells));
            }
            typed.clear();
            for (column, other) in own_columns.iter().zip(&other_cells) {
                match *column {
                    Some(column) if is_plain_list => {
                        typed.push(CellType::Undeclared, &cells.value(column));
                    }
                    Some(column) => typed.push(cells.cell_type(column), &cells.get(column)),
                    None => typed.push(CellType::Undeclared, other.as_bytes()),
                }
            }
            (line_count + 1..row.line).for_each(|_| lines.push_gap());
            lines.push_row(typed.bytes());
            line_count = row.line.max(line_count + 1);
        }
        out.write((part_number, 0), &mut lines)
    })?;
    let read = scan.summary();
    let last_line = read.skipped.last().map_or(0, |skipped| skipped.line);
    (line_count..last_line).for_each(|_| lines.push_gap());
    out.write((part_number, 0), &mut lines)?;
    Ok(Copied {
        lines: line_count.max(last_line),
        read,
    })
}

//! Which columns of an export's parts are the same.

use std::collections::HashMap;

use crate::error::{Error, Result};
use crate::reading::Kind;
use crate::table::Table;
use crate::value::text::fold_name;

/// The columns that the parts so far have between them.
#[derive(Default)]
pub struct UnitedColumns {
    /// A name is blank if no file gives it.
    pub names: Vec<String>,
    positions: HashMap<String, usize>,
}

/// Where a part's cells go.
#[derive(Default)]
pub struct Placing {
    /// The position of each of its columns.
    pub positions: Vec<usize>,
    /// The values that its folders give to all its rows, with their positions.
    pub constants: Vec<(usize, String)>,
}

impl UnitedColumns {
    /// Finds the column with this name, or adds it.
    pub fn position_of(&mut self, name: &str, is_named: bool) -> usize {
        let next = self.names.len();
        let position = *self.positions.entry(fold_name(name)).or_insert(next);
        if position == next {
            self.names.push(if is_named { name } else { "" }.to_owned());
        }
        position
    }

    /// Returns the position of each of a part's columns, and adds those that are new. They go by
    /// their names, or by their order if either this part or the first has no header.
    pub fn place(&mut self, part: &Table, model: Option<&Table>) -> Result<Vec<usize>> {
        if let Some(model) = model.filter(|model| !model.has_header() || !part.has_header()) {
            // Without a header, nothing says how many columns a table has.
            if part.columns.len() > model.columns.len() && model.has_header() {
                return Err(other_columns(part, model));
            }
            let width = self.names.len().max(part.columns.len());
            self.names.resize(width, String::new());
            return Ok((0..part.columns.len()).collect());
        }
        let columns = part.columns.iter();
        Ok(columns
            .map(|column| self.position_of(&column.name, column.is_named))
            .collect())
    }
}

/// Returns whether a part that only goes on from the first has been read as if it stood alone: with
/// a row taken for a title or a header, or with another delimiter. It fails for another table.
pub fn is_misread(part: &Table, model: &Table) -> Result<bool> {
    if part.layout.is_declared {
        return Ok(false);
    }
    let header = part.layout.header_cells();
    let known_names: Vec<_> = model
        .layout
        .header_cells()
        .iter()
        .map(|name| fold_name(name))
        .collect();
    let names = header.iter().filter(|name| !name.is_empty());
    let known = names
        .clone()
        .filter(|name| known_names.contains(&fold_name(name)))
        .count();
    if known > 0 && known * 2 >= names.count().min(known_names.len()) {
        return Ok(false);
    }
    // A row has digits where the first part has its amounts and dates.
    let mut above_values = header
        .iter()
        .zip(&model.columns)
        .filter(|(cell, column)| column.kind() != Kind::Text && !cell.is_empty())
        .peekable();
    if model.columns.len() > 1
        && above_values.peek().is_some()
        && above_values.all(|(cell, _)| !cell.contains(|c: char| c.is_ascii_digit()))
    {
        return Err(other_columns(part, model));
    }
    Ok(part.has_header()
        || !part.layout.above.is_empty()
        || part.row_format().delimiter() != model.row_format().delimiter())
}

fn other_columns(part: &Table, model: &Table) -> Error {
    let reason = format!(
        "has other columns than {}, so it is no part of the same export",
        model.name
    );
    Error::file(&part.name, reason)
}

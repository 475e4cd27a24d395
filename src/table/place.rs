//! Where a table's rows stand: the file, the sheet and the line that a user would open.

use std::sync::Arc;

use super::{Origin, Table};
use crate::error::{Doubt, Error, LineFault};
use crate::format::Cells;
use crate::reading::{Column, Example};

/// Finds the place of any row of one table, even after the row has left its batch.
#[derive(Debug, Clone, PartialEq)]
pub enum Places {
    /// Every row stands in this file, on its own line.
    File { name: String },
    /// Every row stands on this sheet, which is one of several.
    Sheet { name: String, sheet: String },
    /// Lines are counted on through several parts. Each comes with the number of lines before it.
    Parts(Arc<[(u64, Places)]>),
    /// Each row names its own file and line, in two of its cells.
    Folder {
        name: String,
        file_column: usize,
        line_column: usize,
    },
}

impl Places {
    /// Makes the error for a row, at the place where the user will find it.
    #[cold]
    pub fn fault_in_row(&self, cells: &Cells, line: u64, fault: LineFault) -> Error {
        if let Places::Folder {
            name,
            file_column,
            line_column,
        } = self
            && let Ok(own_line) = cells.text(*line_column).parse()
        {
            return Error::line(
                &format!("{name}/{}", cells.text(*file_column)),
                own_line,
                fault,
            );
        }
        self.fault_on_line(line, fault)
    }

    /// Makes the error for a line whose cells are not known.
    #[cold]
    pub fn fault_on_line(&self, line: u64, fault: LineFault) -> Error {
        let (file, own_line) = self.locate(line);
        Error::line(&file, own_line, fault)
    }

    /// Returns the file that a line stands in, and its number there.
    fn locate(&self, line: u64) -> (String, u64) {
        match self {
            Places::File { name } | Places::Folder { name, .. } => (name.clone(), line),
            Places::Sheet { name, sheet } => (format!("{name}, sheet {sheet}"), line),
            Places::Parts(parts) => {
                let begun = parts.partition_point(|(lines_before, _)| *lines_before < line);
                let (lines_before, places) = &parts[begun.saturating_sub(1)];
                places.locate(line - lines_before)
            }
        }
    }
}

impl Table {
    pub fn places(&self) -> Places {
        let name = self.name.clone();
        match (&self.origin, &self.sheets) {
            (Origin::Parts(parts), _) => Places::Parts(Arc::clone(&parts.places)),
            (Origin::Folder { .. }, _) => Places::Folder {
                name,
                file_column: self.columns.len() - 2,
                line_column: self.columns.len() - 1,
            },
            (Origin::File(_), Some(sheets)) if sheets.names.len() > 1 => Places::Sheet {
                name,
                sheet: sheets.chosen.clone(),
            },
            (Origin::File(_), _) => Places::File { name },
        }
    }

    /// Describes a doubtful cell of one of its columns, as if the table were its job's first
    /// source.
    pub fn doubt(&self, column: &Column, example: &Example) -> Doubt {
        let (file, line) = match self.parts() {
            Some(_) => self.places().locate(example.line),
            None => (self.name.clone(), example.line),
        };
        Doubt {
            source: 0,
            file,
            line,
            column: column.name.clone(),
            cell: example.cell.clone(),
        }
    }
}

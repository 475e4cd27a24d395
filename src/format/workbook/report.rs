//! A workbook that tieout wrote, read back as the rows that it lists.

use std::ops::Range;

use super::{Sheets, rows_sheet};
use crate::error::Result;
use crate::format::{
    self, Choices, Contents, DeclaredLayout, Input, Records, Row, TypedRow, TypedRowsWriter,
};
use crate::value::text::fold_name;
use crate::workers::WorkerPool;

pub const SUMMARY_SHEET: &str = "Summary";

// A sheet for review has these columns around those of the index. A list's one column is `Entry`.
pub const KEEP: &str = "Keep";
pub const NOTE: &str = "Note";
pub const ENTRY: &str = "Entry";
pub const REMARK: &str = "Remark";
const LEADING_NAMES: [&str; 2] = [KEEP, NOTE];
/// Follows the name of a column of the index that is called like one of those.
const RENAMED_SUFFIX: &str = " (source)";

/// Returns the heading of one of the index's columns on a sheet for review.
pub fn heading_of(column_name: &str) -> String {
    if is_reserved(column_name) {
        format!("{column_name}{RENAMED_SUFFIX}")
    } else {
        column_name.to_owned()
    }
}

fn is_reserved(column_name: &str) -> bool {
    let folded = fold_name(column_name);
    [KEEP, NOTE, REMARK]
        .iter()
        .any(|own| fold_name(own) == folded)
}

/// The rows of all of a report's sheets.
pub struct ReportRows {
    pub contents: Contents,
    /// The number of rows that a reviewer has marked under `Keep`.
    pub marked_rows: u64,
}

/// Reads the sheets of rows as one. Returns `None` if the workbook is not laid out as a report.
pub fn read_report(
    input: &Input,
    sheets: &Sheets,
    choices: &Choices,
    pool: &WorkerPool,
) -> Result<Option<ReportRows>> {
    let all_names = (1..).map(rows_sheet);
    let mut names: Vec<_> = all_names
        .take_while(|name| sheets.names.contains(name))
        .collect();
    let has_other_sheets = sheets.names.len() > names.len() + 1;
    if choices.sheet.is_some() {
        names.retain(|name| *name == sheets.chosen);
    }
    if names.is_empty() || !sheets.names.iter().any(|name| name == SUMMARY_SHEET) {
        return Ok(None);
    }

    let mut joiner = Joiner::new(pool)?;
    for name in &names {
        let choices = Choices {
            sheet: Some(name),
            ..*choices
        };
        if let Records::Typed(rows) = format::open(input, &choices, pool)?.records {
            rows.each_row(pool, |row| joiner.take(&row))?;
        }
    }
    // Without the columns for review, only the names of its sheets tell a report from a user's own.
    if joiner.own_columns.is_none() && has_other_sheets {
        return Ok(None);
    }
    let contents = Contents {
        layout: joiner.layout(),
        records: Records::Typed(joiner.out.finish(&input.path)?),
        sheets: Some(Sheets {
            names: sheets.names.clone(),
            chosen: names[0].clone(),
            ..Sheets::default()
        }),
        facts: Default::default(),
    };
    Ok(Some(ReportRows {
        contents,
        marked_rows: joiner.marked_rows,
    }))
}

/// Joins the sheets, and leaves out the repeats of their header and the columns for review.
struct Joiner<'p> {
    out: TypedRowsWriter<'p>,
    row: TypedRow,
    /// The first row of the first sheet.
    first_cells: Option<Vec<String>>,
    /// Where the index's own columns are, if the sheets are for review.
    own_columns: Option<Range<usize>>,
    marked_rows: u64,
}

impl<'p> Joiner<'p> {
    fn new(pool: &'p WorkerPool) -> Result<Joiner<'p>> {
        Ok(Joiner {
            out: TypedRowsWriter::new(pool),
            row: TypedRow::default(),
            first_cells: None,
            own_columns: None,
            marked_rows: 0,
        })
    }

    fn take(&mut self, row: &Row) -> Result<()> {
        if self.first_cells.is_none() {
            return self.take_first(row);
        }
        if row.line == 1 && self.first_cells == Some(row.cells.texts()) {
            return Ok(());
        }
        let Some(columns) = self.own_columns.clone() else {
            return self.out.push(row.bytes);
        };
        if !row.cells.value(0).is_empty() {
            self.marked_rows += 1;
        }
        self.row.clear();
        for column in columns {
            self.row
                .push(row.cells.cell_type(column), row.cells.raw(column));
        }
        self.out.push(self.row.bytes())
    }

    fn take_first(&mut self, row: &Row) -> Result<()> {
        let cells = row.cells.texts();
        let start = LEADING_NAMES.len();
        if cells.len() > start && cells[..start] == LEADING_NAMES {
            let remark = cells.iter().rposition(|name| name == REMARK);
            let end = remark.filter(|end| *end > start).unwrap_or(cells.len());
            self.own_columns = Some(start..end);
        }
        self.first_cells = Some(cells);
        match self.layout() {
            DeclaredLayout::Unknown => self.out.push(row.bytes),
            // An empty row keeps the entries on their lines. Declared columns count as a line.
            DeclaredLayout::List { .. } => self.out.push(self.row.bytes()),
            DeclaredLayout::Columns(_) | DeclaredLayout::Fields(_) => Ok(()),
        }
    }

    fn layout(&self) -> DeclaredLayout {
        let (Some(cells), Some(columns)) = (&self.first_cells, self.own_columns.clone()) else {
            return DeclaredLayout::Unknown;
        };
        match &cells[columns] {
            [name] if name == ENTRY => DeclaredLayout::List {
                name: Some(name.clone()),
            },
            names => DeclaredLayout::Columns(names.iter().map(|name| own_name(name)).collect()),
        }
    }
}

/// Returns the name that a column has in the index.
fn own_name(heading: &str) -> String {
    let renamed = heading
        .strip_suffix(RENAMED_SUFFIX)
        .filter(|name| is_reserved(name));
    renamed.unwrap_or(heading).to_owned()
}

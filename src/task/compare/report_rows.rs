//! The rows of a comparison's CSV: one for each source row that it reports.

use std::borrow::Cow;

use super::notes::Note;
use super::{Comparison, Details, Notes, Status, changed_columns};
use crate::engine::{Group, Line, View};
use crate::error::Result;
use crate::format::Splitter;
use crate::report::{Holds, Report, RowWriter, SourceColumns};
use crate::schema::Schema;
use crate::value::{Decimal, Totals};

/// Turns a comparison's keys into the rows of a report.
pub struct CompareRows<'a> {
    comparison: &'a Comparison,
    columns: SourceColumns<'a>,
    /// Whether the rows that cancel are written too.
    has_equal_rows: bool,
    notes: &'a Notes,
    /// What the usual lines have: no column that differs, and then each single one.
    usual_changes: Vec<Changes>,
}

/// The columns that differ on a line.
#[derive(Clone)]
struct Changes {
    columns: Vec<usize>,
    names: String,
}

impl Changes {
    fn new(columns: Vec<usize>, schema: &Schema) -> Changes {
        let names = schema.names(columns.iter().copied()).join(", ");
        Changes { columns, names }
    }
}

impl<'a> CompareRows<'a> {
    /// Returns the report for the keys of `view`.
    pub fn new(comparison: &'a Comparison, view: &View, notes: &'a Notes) -> CompareRows<'a> {
        let schema = &comparison.schema;
        let mut usual_changes = vec![Changes::new(Vec::new(), schema)];
        usual_changes
            .extend((0..=schema.columns.len()).map(|column| Changes::new(vec![column], schema)));
        CompareRows {
            usual_changes,
            comparison,
            columns: SourceColumns::new(&comparison.schema, comparison.overflow),
            has_equal_rows: view.classes.has(Status::Equal.class()),
            notes,
        }
    }

    #[inline]
    fn changed_columns(&self, note: &[u8]) -> Cow<'_, Changes> {
        let mut columns = changed_columns(note);
        match (columns.next(), columns.next()) {
            (None, _) => Cow::Borrowed(&self.usual_changes[0]),
            (Some(column), None) => Cow::Borrowed(&self.usual_changes[column + 1]),
            _ => Cow::Owned(Changes::new(
                changed_columns(note).collect(),
                &self.comparison.schema,
            )),
        }
    }

    /// Returns a key's total in each source and then its difference, if a column is added up.
    fn total_cells(&self, group: &Group) -> Result<Vec<String>> {
        if self.comparison.schema.sum.is_none() {
            return Ok(Vec::new());
        }
        let details = Details::read(group.details);
        let difference = details.difference()?;
        let totals = details.totals.iter().chain(&difference);
        Ok(totals.map(total_cell).collect())
    }

    /// Returns a key's note, or `None` if the report has no columns for notes.
    fn note(&self, group: &Group) -> Result<Option<Note>> {
        if self.notes.is_empty() {
            return Ok(None);
        }
        Ok(Some(self.notes.get(self.comparison, group)?))
    }
}

impl Report for CompareRows<'_> {
    fn header(&self) -> Vec<String> {
        let schema = &self.comparison.schema;
        let mut last_names = vec!["changed".to_owned()];
        if schema.sum.is_some() {
            for number in 1..=schema.sides.len() {
                last_names.push(format!("key_total_{number}"));
            }
            last_names.push("key_difference".to_owned());
        }
        if !self.notes.is_empty() {
            last_names.push("reviewed".to_owned());
            last_names.push("note".to_owned());
        }
        self.columns
            .header(&["status", "source", "line"], &last_names)
    }

    fn rows(&self, group: &Group, splitter: &mut Splitter, out: &mut dyn RowWriter) -> Result<()> {
        let mut writer = KeyWriter {
            report: self,
            splitter,
            out,
            totals: self.total_cells(group)?,
            note: self.note(group)?,
        };
        if !self.comparison.options.group {
            return group.each_line(|line| writer.write_line(line, None));
        }
        // Rows that are only grouped have no partners, so each source's rows stay together.
        for source in 0..self.comparison.schema.sides.len() {
            group.each_line(|line| writer.write_line(line, Some(source)))?;
        }
        Ok(())
    }
}

/// Writes the rows of one key.
struct KeyWriter<'a> {
    report: &'a CompareRows<'a>,
    splitter: &'a mut Splitter,
    out: &'a mut dyn RowWriter,
    /// The cells for the totals of the next row.
    totals: Vec<String>,
    note: Option<Note>,
}

impl KeyWriter<'_> {
    /// Writes the rows on a line: all of them, or only that of one source.
    fn write_line(&mut self, line: Line, only_source: Option<usize>) -> Result<()> {
        let status = Status::of_class(line.class);
        if status == Status::Equal && !self.report.has_equal_rows {
            return Ok(());
        }
        let comparison = self.report.comparison;
        let status_word = if comparison.options.group {
            "grouped"
        } else {
            status.as_str()
        };
        let changed = self.report.changed_columns(line.note);
        for (source, row) in line.rows() {
            if only_source.is_some_and(|wanted| wanted != source) {
                continue;
            }
            self.out.text(status_word);
            self.out.count(source as u64 + 1);
            self.out.count(row.line);
            let row_format = comparison.schema.sides[source].row_format;
            let cells = self.splitter.split(row.bytes, row_format);
            self.report
                .columns
                .write(source, &cells, &changed.columns, self.out);
            self.out.text(&changed.names);
            self.write_totals_and_note();
            self.out.end_row()?;
        }
        Ok(())
    }

    fn write_totals_and_note(&mut self) {
        for total in &mut self.totals {
            self.out
                .cell(total.as_bytes(), Holds::Amount(Decimal::Point), false);
            // A key's totals stand on its first row only, so that their column adds up.
            total.clear();
        }
        if let Some(note) = &self.note {
            self.out.text(if note.is_reviewed { "yes" } else { "" });
            self.out.text(&note.text);
        }
    }
}

/// Returns a total as a bare number if it has one currency, so that a spreadsheet can add it up.
fn total_cell(totals: &Totals) -> String {
    match totals.single() {
        Some(total) => total.to_string(),
        None => totals.to_string(),
    }
}

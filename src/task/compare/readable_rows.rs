//! The rows of a comparison's workbook and page: in plain words, with paired rows side by side.

use super::layout::{Field, Layout};
use super::notes::Note;
use super::{Comparison, Details, Notes, Status, changed_columns};
use crate::engine::{Group, Line, View};
use crate::error::Result;
use crate::format::{Cells, Splitter};
use crate::report::{Holds, Report, RowWriter, SourceColumns};
use crate::table::AmountCell;
use crate::value::{Decimal, Totals};

/// Turns a comparison's keys into the rows that a person reads.
pub struct ReadableRows<'a> {
    comparison: &'a Comparison,
    layout: Layout,
    columns: SourceColumns<'a>,
    /// The words for each status, in the order of their numbers.
    labels: [String; Status::ALL.len()],
    /// Whether the rows that cancel are written too.
    has_equal_rows: bool,
    notes: &'a Notes,
}

/// What all the lines of a key have in common.
struct Key {
    status: Status,
    /// Each source's total, until the key's first line is written: so their columns add up.
    totals: Vec<Totals>,
    note: Note,
}

/// One line of the report.
struct ShownLine<'r> {
    status: Status,
    /// The paired columns that differ.
    changed: Vec<usize>,
    /// It has at most one from each source, in the order of the sources.
    rows: Vec<ShownRow<'r>>,
}

struct ShownRow<'r> {
    source: usize,
    line_number: u64,
    cells: Cells<'r>,
}

impl ShownLine<'_> {
    fn row(&self, source: usize) -> Option<&ShownRow<'_>> {
        self.rows.iter().find(|row| row.source == source)
    }
}

impl Report for ReadableRows<'_> {
    fn header(&self) -> Vec<String> {
        self.layout.headings(&self.comparison.schema)
    }

    fn naming_columns(&self) -> usize {
        self.layout.naming_fields
    }

    fn rows(&self, group: &Group, _: &mut Splitter, out: &mut dyn RowWriter) -> Result<()> {
        let schema = &self.comparison.schema;
        let mut key = Key {
            status: Status::of_class(group.class),
            totals: Vec::new(),
            note: self.notes.get(self.comparison, group)?,
        };
        if self.layout.has_key_totals {
            key.totals = Details::read(group.details).totals;
        }
        // The rows on a line are in use together, so each source needs its own splitter.
        let mut splitters = Vec::new();
        splitters.resize_with(schema.sides.len(), Splitter::default);
        let mut write_lines = |only_source| {
            group.each_line(|line| {
                let line = self.split(line, only_source, &mut splitters);
                self.write_line(&line, &mut key, out)
            })
        };
        if self.layout.is_side_by_side {
            return write_lines(None);
        }
        (0..schema.sides.len()).try_for_each(|source| write_lines(Some(source)))
    }
}

impl<'a> ReadableRows<'a> {
    /// Returns the report for the keys of `view`.
    pub fn new(comparison: &'a Comparison, view: &View, notes: &'a Notes) -> ReadableRows<'a> {
        ReadableRows {
            comparison,
            layout: Layout::of(comparison, !notes.is_empty()),
            columns: SourceColumns::new(&comparison.schema, 0),
            labels: Status::ALL.map(|status| comparison.summary.label(status)),
            has_equal_rows: view.classes.has(Status::Equal.class()),
            notes,
        }
    }

    /// Splits the rows on a line that are to be shown: all of them, or only that of one source.
    fn split<'r>(
        &self,
        line: Line<'r>,
        only_source: Option<usize>,
        splitters: &'r mut [Splitter],
    ) -> ShownLine<'r> {
        let mut shown = ShownLine {
            status: Status::of_class(line.class),
            changed: Vec::new(),
            rows: Vec::new(),
        };
        if shown.status == Status::Equal && !self.has_equal_rows {
            return shown;
        }
        if !self.comparison.options.by_total {
            shown.changed.extend(changed_columns(line.note));
        }
        for ((source, row), splitter) in line.rows().zip(splitters) {
            if only_source.is_none_or(|wanted| wanted == source) {
                let row_format = self.comparison.schema.sides[source].row_format;
                shown.rows.push(ShownRow {
                    source,
                    line_number: row.line,
                    cells: splitter.split(row.bytes, row_format),
                });
            }
        }
        shown
    }

    fn write_line(&self, line: &ShownLine, key: &mut Key, out: &mut dyn RowWriter) -> Result<()> {
        if line.rows.is_empty() {
            return Ok(());
        }
        for field in &self.layout.fields {
            self.write_cell(*field, line, key, out)?;
        }
        key.totals.clear();
        out.end_row()
    }

    fn write_cell(
        &self,
        field: Field,
        line: &ShownLine,
        key: &Key,
        out: &mut dyn RowWriter,
    ) -> Result<()> {
        let schema = &self.comparison.schema;
        match field {
            Field::Status => self.write_status(line, key, out),
            Field::Changes => out.text(&self.changes_in_words(line)),
            Field::Shared { shown } => {
                let has_column = |row: &&ShownRow| schema.shown[shown].cells[row.source].is_some();
                self.write_own_cell(line, line.rows.iter().find(has_column), shown, out);
            }
            Field::OfSource { shown, source } => {
                self.write_own_cell(line, line.row(source), shown, out);
            }
            Field::Difference { paired, source } => match self.difference(line, paired, source)? {
                Some(difference) => self.write_amount(&difference, Some(paired), false, out),
                None => out.text(""),
            },
            Field::ExtraCells { source } => self.write_extra_cells(line, source, out),
            Field::KeyTotal { source } => match key.totals.get(source) {
                Some(total) => self.write_amount(total, schema.sum, false, out),
                None => out.text(""),
            },
            Field::KeyDifference { source } => match key.totals.get(source) {
                Some(total) => {
                    let difference = key.totals[0].minus(total)?;
                    let is_changed = self.comparison.options.by_total && !difference.is_zero();
                    self.write_amount(&difference, schema.sum, is_changed, out);
                }
                None => out.text(""),
            },
            Field::LineIn { source } => match line.row(source) {
                Some(row) => out.count(row.line_number),
                None => out.text(""),
            },
            Field::File => out.text(&schema.sides[line.rows[0].source].name),
            Field::Line => out.count(line.rows[0].line_number),
            Field::Reviewed => out.text(if key.note.is_reviewed { "Yes" } else { "No" }),
            Field::Note => out.text(&key.note.text),
        }
        Ok(())
    }

    fn write_status(&self, line: &ShownLine, key: &Key, out: &mut dyn RowWriter) {
        let options = &self.comparison.options;
        if options.group || options.by_total {
            return out.text(&self.labels[key.status as usize]);
        }
        // "Only in" would be untrue of a key that the other files have too.
        let is_unpaired = matches!(line.status, Status::OnlyLeft | Status::OnlyRight);
        if is_unpaired && key.status == Status::Changed {
            let sides = &self.comparison.schema.sides;
            return match &line.rows[..] {
                [row] => out.text(&format!("Extra row in {}", sides[row.source].name)),
                _ => out.text(&format!("Row not in {}", sides[0].name)),
            };
        }
        out.text(&self.labels[line.status as usize]);
    }

    /// Returns words such as `balance, status; not in may.csv`.
    fn changes_in_words(&self, line: &ShownLine) -> String {
        let schema = &self.comparison.schema;
        let mut words = schema.names(line.changed.iter().copied()).join(", ");
        // Any other status says by itself which files have the row.
        if line.status == Status::Changed {
            for (source, side) in schema.sides.iter().enumerate() {
                if line.row(source).is_none() {
                    words += if words.is_empty() { "Not" } else { "; not" };
                    words += &format!(" in {}", side.name);
                }
            }
        }
        words
    }

    fn write_own_cell(
        &self,
        line: &ShownLine,
        row: Option<&ShownRow>,
        shown: usize,
        out: &mut dyn RowWriter,
    ) {
        match row {
            Some(row) => self
                .columns
                .write_cell(row.source, shown, &row.cells, &line.changed, out),
            None => out.text(""),
        }
    }

    fn write_extra_cells(&self, line: &ShownLine, source: usize, out: &mut dyn RowWriter) {
        let schema = &self.comparison.schema;
        let Some(row) = line.row(source) else {
            return out.text("");
        };
        let cells = row.cells.texts();
        let extra_cells = cells.get(schema.sides[source].width..).unwrap_or_default();
        let is_changed = line.changed.contains(&schema.columns.len());
        out.cell(extra_cells.join(", ").as_bytes(), Holds::Text, is_changed);
    }

    /// Returns the first source's amount on a line less that of another, if there is one to show.
    ///
    /// In the column that is added up, a missing amount counts as zero, so that the differences add
    /// up to that of the control totals. In any other it may be a price or a rate, and does not.
    fn difference(&self, line: &ShownLine, paired: usize, source: usize) -> Result<Option<Totals>> {
        let schema = &self.comparison.schema;
        let is_summed = schema.sum == Some(paired);
        if !is_summed && !line.changed.contains(&paired) {
            return Ok(None);
        }
        let mut difference = Totals::default();
        for (side, is_taken_off) in [(0, false), (source, true)] {
            let cell = match (line.row(side), &schema.columns[paired].fields[side]) {
                (Some(row), Some(field)) => field.read_amount(&row.cells)?,
                _ => AmountCell::Blank,
            };
            match cell {
                AmountCell::Amount(money) if is_taken_off => {
                    difference.add(money.currency, -money.amount)?;
                }
                AmountCell::Amount(money) => difference.add(money.currency, money.amount)?,
                AmountCell::Blank if is_summed => {}
                _ => return Ok(None),
            }
        }
        Ok(Some(difference).filter(|difference| !difference.is_zero()))
    }

    /// Writes a figure of a paired column. It names its currency if the column has several, and is
    /// text if it has several itself.
    fn write_amount(
        &self,
        totals: &Totals,
        paired: Option<usize>,
        is_changed: bool,
        out: &mut dyn RowWriter,
    ) {
        let columns = &self.comparison.schema.columns;
        let has_currencies = paired.is_some_and(|paired| columns[paired].compares_currency);
        let (text, holds) = match totals.single() {
            Some(amount) if !has_currencies => (amount.to_string(), Holds::Amount(Decimal::Point)),
            Some(_) => (totals.to_string(), Holds::Amount(Decimal::Point)),
            None => (totals.to_string(), Holds::Text),
        };
        out.cell(text.as_bytes(), holds, is_changed);
    }
}

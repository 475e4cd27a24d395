//! Shows how a source is read: in full for `tieout inspect`, and its start for the window.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::budget::KIB;
use crate::error::Result;
use crate::format::Delimiter;
use crate::format::delimited::blocks::{Block, Blocks};
use crate::reading::{Column, Kind, ValueCells};
use crate::table::scan::LineCounts;
use crate::table::{SkipReason, Skipped, Table};
use crate::value::text::is_nothing;
use crate::value::{Amount, Currency, DateOrder, Decimal, Totals, read_date};
use crate::workers::WorkerPool;

/// How a source is read.
#[derive(Debug, Clone, Serialize)]
pub struct Inspection {
    /// As the Encoding Standard names it, in lower case.
    pub encoding: String,
    /// `None` for a list or a workbook.
    pub delimiter: Option<char>,
    /// The line with the column names.
    pub header_line: Option<u64>,
    /// The sheet that is read, for a workbook.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// Every visible sheet.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sheets: Vec<String>,
    /// The number of data rows.
    pub rows: u64,
    /// In the file's order.
    pub columns: Vec<ColumnReport>,
    /// The two columns that give one signed amount: debit and credit, or amount and direction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signed_amount: Option<[String; 2]>,
    /// The first thousand skipped lines.
    pub skipped: Vec<Skipped>,
    /// The number of skipped lines.
    pub skipped_lines: u64,
}

/// How a column is read.
#[derive(Debug, Clone, Serialize)]
pub struct ColumnReport {
    /// Distinct within the source.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// A date column's first date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first: Option<jiff::civil::Date>,
    /// An amount column's sum as written. `None` if its cells name several currencies, if one is
    /// not an amount, or if the notation is in doubt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sum: Option<Amount>,
    /// The sum in each currency, if the cells or a currency column name several.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub sums: BTreeMap<String, Amount>,
    /// The cells that are not of the column's kind.
    #[serde(skip_serializing_if = "is_zero")]
    pub unreadable: u64,
    /// An amount column's decimal mark.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<Decimal>,
    /// A date column's order, unless its dates spell it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    /// A cell that can be read in two ways, where nothing says which.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl ColumnReport {
    fn of(column: &Column) -> ColumnReport {
        let (kind, seen, notation) = (column.kind(), &column.evidence, &column.notation);
        let first = seen
            .first_date
            .as_ref()
            .and_then(|(_, cell)| read_date(cell.as_bytes()))
            .filter(|_| kind == Kind::Date);
        ColumnReport {
            name: column.name.clone(),
            kind,
            first: first.map(|written| written.moment(notation.order).date),
            sum: None,
            sums: BTreeMap::new(),
            unreadable: if kind == Kind::Date {
                seen.filled - seen.dates
            } else {
                0
            },
            decimal: (kind == Kind::Amount).then_some(notation.decimal),
            date_order: (kind == Kind::Date && seen.years != [0, 0]).then_some(notation.order),
            doubt: column.doubt(kind).map(|(_, cell)| cell),
        }
    }

    /// As `amount with a decimal comma`.
    pub fn kind_sentence(&self) -> String {
        let notation = match (self.decimal, self.date_order) {
            (Some(Decimal::Comma), _) => " with a decimal comma",
            (_, Some(order)) => [", day first", ", month first", ", year first"][order as usize],
            _ => "",
        };
        format!(
            "{}{notation}",
            ["text", "amount", "date"][self.kind as usize]
        )
    }
}

impl Inspection {
    /// As `utf-8, semicolons, header on line 5`.
    pub fn layout_sentence(&self) -> String {
        let marks = match self.delimiter {
            Some(',') => "commas",
            Some(';') => "semicolons",
            Some('|') => "bars",
            Some(_) => "tabs",
            None => "one entry a line",
        };
        let form = self.sheet.as_ref().map_or_else(
            || format!("{}, {marks}", self.encoding),
            |sheet| format!("sheet {sheet}"),
        );
        format!(
            "{form}, {}",
            self.header_line
                .map_or("no header".into(), |line| format!("header on line {line}"))
        )
    }

    fn of(table: &Table, tally: LineCounts) -> Inspection {
        let row_format = table.row_format();
        let signed = table
            .signed_amount()
            .filter(|place| !matches!(place, ValueCells::Cell(_)));
        Inspection {
            encoding: table.encoding_name().to_lowercase(),
            delimiter: (row_format.delimiter != Delimiter::None && !row_format.sheet)
                .then(|| row_format.delimiter.byte().into()),
            header_line: table.layout.header_line,
            sheet: table.sheets.as_ref().map(|sheets| sheets.chosen.clone()),
            sheets: table
                .sheets
                .as_ref()
                .map(|sheets| sheets.names.clone())
                .unwrap_or_default(),
            rows: tally.rows,
            columns: table.columns.iter().map(ColumnReport::of).collect(),
            signed_amount: signed.map(|place| {
                place
                    .columns()
                    .map(|column| table.columns[column].name.clone())
            }),
            skipped: tally.skipped,
            skipped_lines: tally.skipped_count,
        }
    }
}

impl Table {
    /// Its layout, and the notations that are not the usual ones.
    pub fn reading_sentence(&self) -> String {
        let found = Inspection::of(self, LineCounts::default());
        let special = found
            .columns
            .iter()
            .filter(|column| column.decimal == Some(Decimal::Comma) || column.date_order.is_some());
        let mut parts = vec![found.layout_sentence()];
        parts.extend(special.map(|column| format!("{}: {}", column.name, column.kind_sentence())));
        parts.extend(
            self.source
                .reading
                .flip_sign
                .then(|| "signs flipped".to_owned()),
        );
        parts.join("; ")
    }
}

/// Reads the whole table, and says how.
pub(crate) fn inspect(mut table: Table, pool: &WorkerPool) -> Result<Inspection> {
    table.examine_all_rows(pool)?;
    let amounts =
        (0..table.columns.len()).filter(|column| table.columns[*column].kind() == Kind::Amount);
    let mut sums: Vec<_> = amounts
        .map(|column| (column, table.currency_of(column), Totals::default(), 0))
        .collect();
    pool.control.begin("Adding up", table.bytes(), 0.0..1.0);
    let scan = table.scan(pool)?;
    scan.each_row(pool, |row| {
        for (column, currencies, totals, unreadable) in &mut sums {
            let cell = row.cells.value(*column);
            let Some(written) = table.columns[*column].notation.read_amount(&cell) else {
                *unreadable += u64::from(!is_nothing(&cell));
                continue;
            };
            let beside = currencies
                .filter(|_| written.currency == Currency::UNSTATED)
                .map(|at| Currency::of_cell(&row.cells.value(at)));
            totals.add(beside.unwrap_or(written.currency), written.amount)?;
        }
        Ok(())
    })?;
    let mut inspection = Inspection::of(&table, scan.line_counts());
    for (column, _, totals, unreadable) in sums {
        let report = &mut inspection.columns[column];
        report.unreadable = unreadable;
        if unreadable == 0 && report.doubt.is_none() {
            let sum = totals
                .iter()
                .try_fold(Amount::ZERO, |sum, (_, amount)| sum.plus(amount))?;
            report.sum = (table.columns[column].evidence.currencies.len() <= 1).then_some(sum);
            report.sums = totals
                .iter()
                .filter(|_| totals.single().is_none())
                .map(|(currency, sum)| (currency.to_string(), sum))
                .collect();
        }
    }
    Ok(inspection)
}

/// The start of a source, as it is read.
#[derive(Debug, Clone)]
pub struct Preview {
    /// Its counts cover the start only, unless `complete`. It has no sums.
    pub inspection: Inspection,
    /// The whole source was read.
    pub complete: bool,
    /// The source's size.
    pub bytes: u64,
    /// The records from line 1 on, without the header.
    pub lines: Vec<PreviewLine>,
}

/// One record of a [`Preview`].
#[derive(Debug, Clone)]
pub struct PreviewLine {
    /// Counted from 1.
    pub line: u64,
    /// As written.
    pub cells: Vec<String>,
    /// Why it is not a row, if it is not.
    pub skipped: Option<SkipReason>,
}

/// Reads the start of an opened source.
pub(crate) fn preview(table: &Table, pool: &WorkerPool) -> Result<Preview> {
    let (scan, mut block) = (table.scan_in(128 * KIB, None, pool)?, Block::default());
    scan.read(&mut block)?;
    scan.rows(&block, |_| Ok(()))?;
    let (tally, complete) = (scan.line_counts(), block.last);
    let last_line = block
        .rows(table.row_format())
        .last()
        .map_or(block.first_line, |row| row.line);
    let mut blocks = Blocks::new(
        table.stream_from(0, None)?,
        table.row_format(),
        1,
        256 * KIB,
        pool.record_limit(),
    );
    let mut lines = Vec::new();
    // A fault past the start is for the run to report.
    if blocks.next(&mut block).is_ok() {
        block.find_rows();
        for row in block
            .rows(table.row_format())
            .filter(|row| row.line <= last_line && Some(row.line) != table.layout.header_line)
        {
            let skipped = tally
                .skipped
                .binary_search_by_key(&row.line, |skipped| skipped.line)
                .ok()
                .map(|at| tally.skipped[at].reason);
            lines.push(PreviewLine {
                line: row.line,
                cells: row.cells.texts(),
                skipped,
            });
        }
    }
    Ok(Preview {
        inspection: Inspection::of(table, tally),
        complete,
        bytes: table.stored.bytes,
        lines,
    })
}

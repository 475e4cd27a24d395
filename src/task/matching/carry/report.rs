//! Reads the rows of an earlier match's report.

use std::path::Path;

use crate::engine::StoredRow;
use crate::error::{Error, Result};
use crate::format::{CellType, Cells, Row, RowFormat, Splitter, TypedRow, rows_sheet};
use crate::reading::{Expectation, Kind, Source, ValueCells};
use crate::table::{Field, Table};
use crate::task::matching::decisions::Note;
use crate::task::matching::item::{Item, ItemValues, NO_DAY};
use crate::task::matching::report_rows::{CARRIED_DIFFERENCE, column_names};
use crate::task::matching::side::{ItemSide, PerSide};
use crate::task::matching::stages::Stages;
use crate::task::matching::status::MatchStatus;
use crate::value::Currency;

/// A row of an earlier match.
pub struct EarlierRow<'a> {
    /// It was left open, or in a match whose sides differ.
    pub is_outstanding: bool,
    /// Its row is a typed one whose cells stand where this month's do, with its line in the report.
    pub item: Item<'a>,
    /// The number of its match, if that is an amount break or tolerated. Such rows stand together.
    pub unequal_match: Option<u64>,
    pub note: Note,
    /// The report has every column that this month's file of its side has.
    pub has_all_columns: bool,
}

/// Visits the rows of the report at `path`, on all its sheets of rows.
pub fn each_row(
    path: &Path,
    stages: &Stages,
    mut visit: impl FnMut(EarlierRow) -> Result<()>,
) -> Result<()> {
    let ending = path.extension().unwrap_or_default();
    let is_workbook = ending.eq_ignore_ascii_case("xlsx");
    let mut source = Source::new(path);
    // A report has no totals below its rows, so no row may be skipped as one.
    source.reading.keep_footer = true;
    for sheet_number in 1.. {
        source.reading.sheet = is_workbook.then(|| rows_sheet(sheet_number));
        let mut report = Table::open(&source, &Expectation::default(), stages.pool)?;
        report.examine_all_rows(stages.pool)?;
        each_row_in(&report, stages, &mut visit)?;

        let next_sheet = rows_sheet(sheet_number + 1);
        let sheets = report.sheets.iter();
        let mut names = sheets.flat_map(|sheets| sheets.names.iter().chain(&sheets.hidden));
        if !names.any(|name| *name == next_sheet) {
            break;
        }
    }
    Ok(())
}

fn each_row_in(
    report: &Table,
    stages: &Stages,
    visit: &mut impl FnMut(EarlierRow) -> Result<()>,
) -> Result<()> {
    let columns = ReportColumns::find(report, stages)?;
    let mut values = ItemValues {
        is_carried: true,
        ..ItemValues::default()
    };
    let mut own_row = TypedRow::default();
    let mut item_buffer = Vec::new();
    let mut splitter = Splitter::default();
    // Values are parsed row by row: most rows are not outstanding, and those need not be readable.
    let scan = report.scan(stages.pool)?;
    scan.each_row(stages.pool, |row| {
        let status = columns.outstanding_status(&row.cells);
        let mut unequal_match = None;
        if status.is_some_and(|status| !status.counts_as_open()) {
            unequal_match = Some(columns.match_number(&row, report)?);
        }
        match columns.read_values(&row, report, &mut values) {
            Err(_) if status.is_none() => return Ok(()),
            outcome => outcome?,
        }
        let currency = Currency::named(&text_in(&row.cells, columns.currency));
        values.currency = stages.plan.meaning_of(currency);
        if report.sheets.is_some() {
            // A workbook's numbers have lost the zeros at their end.
            values.amount = values.currency.with_decimals(values.amount);
        }

        own_row.clear();
        for column in &columns.own[values.side] {
            let text = text_in(&row.cells, *column);
            own_row.push(CellType::Undeclared, text.as_bytes());
        }

        let own_cells = splitter.split(own_row.bytes(), RowFormat::Typed);
        stages.plan.read_texts(&own_cells, &mut values);
        let stored = StoredRow {
            line: row.line,
            bytes: own_row.bytes(),
        };
        visit(EarlierRow {
            item: values.to_item(stored, &mut item_buffer),
            is_outstanding: status.is_some(),
            unequal_match,
            note: columns.note(&row.cells),
            has_all_columns: !columns.own[values.side].contains(&None),
        })
    })
}

/// Where a report has what an item is made from.
struct ReportColumns {
    status: usize,
    match_number: Option<usize>,
    source: usize,
    date: Field,
    amount: Field,
    currency: Option<usize>,
    category: Option<usize>,
    note: Option<usize>,
    carried: Option<usize>,
    /// For each column of this month's sources, the report's column of the same name.
    own: PerSide<Vec<Option<usize>>>,
}

impl ReportColumns {
    fn find(report: &Table, stages: &Stages) -> Result<ReportColumns> {
        let required = |name: &str| {
            let fault = "is not the report of a match, so it has no open items to carry";
            let position = report.find(name);
            position.ok_or_else(|| Error::file(&report.name, fault))
        };
        let field = |position, kind| Field::new(report, ValueCells::Cell(position), kind);
        Ok(ReportColumns {
            status: required(column_names::STATUS)?,
            match_number: report.find(column_names::MATCH),
            source: required(column_names::SOURCE)?,
            date: field(required(column_names::DATE)?, Kind::Date),
            amount: field(required(column_names::AMOUNT)?, Kind::Amount),
            currency: report.find(column_names::CURRENCY),
            category: report.find(column_names::CATEGORY),
            note: report.find(column_names::NOTE),
            carried: report.find(column_names::CARRIED),
            own: PerSide::from_fn(|side| own_columns(report, stages.table(side))),
        })
    }

    fn read_values(&self, row: &Row, report: &Table, values: &mut ItemValues) -> Result<()> {
        values.is_difference = text_in(&row.cells, self.carried) == CARRIED_DIFFERENCE;
        values.side = self.side(row, report)?;
        let day = self.date.booking_day(&row.cells, row.line, &mut None)?;
        values.day = day.unwrap_or(NO_DAY);
        let money = self.amount.amount(&row.cells, row.line)?;
        values.amount = money.unwrap_or_default().amount;
        Ok(())
    }

    fn outstanding_status(&self, cells: &Cells) -> Option<MatchStatus> {
        let text = text_in(cells, Some(self.status));
        let mut statuses = MatchStatus::OUTSTANDING.into_iter();
        statuses.find(|status| text.eq_ignore_ascii_case(status.as_str()))
    }

    fn match_number(&self, row: &Row, report: &Table) -> Result<u64> {
        match text_in(&row.cells, self.match_number).parse() {
            Ok(number @ 1..) => Ok(number),
            _ => {
                let fault = format!("has a match without its number on line {}", row.line);
                Err(Error::file(&report.name, fault))
            }
        }
    }

    fn side(&self, row: &Row, report: &Table) -> Result<ItemSide> {
        match text_in(&row.cells, Some(self.source)).as_str() {
            "1" => Ok(ItemSide::Bank),
            "2" => Ok(ItemSide::Ledger),
            _ => {
                let fault = format!("has a source that is neither 1 nor 2 on line {}", row.line);
                Err(Error::file(&report.name, fault))
            }
        }
    }

    fn note(&self, cells: &Cells) -> Note {
        Note {
            category: text_in(cells, self.category),
            note: text_in(cells, self.note),
        }
    }
}

/// Returns the position in `report` of each column of `table`.
fn own_columns(report: &Table, table: &Table) -> Vec<Option<usize>> {
    let mut positions = Vec::new();
    for column in &table.columns {
        // A report renames a source's column that is called like one of its own.
        let renamed = report.find(&format!("{} (source)", column.name));
        positions.push(renamed.or_else(|| report.find(&column.name)));
    }
    positions
}

/// Returns a cell without the apostrophe that kept it from being a formula in the report.
fn text_in(cells: &Cells, column: Option<usize>) -> String {
    let Some(column) = column else {
        return String::new();
    };
    let text = String::from_utf8_lossy(&cells.value(column)).into_owned();
    match text.strip_prefix('\'') {
        Some(rest) if rest.starts_with(['=', '+', '-', '@']) => rest.to_owned(),
        _ => text,
    }
}

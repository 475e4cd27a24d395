//! Reads the open items of an earlier match's report.

use super::columns::Layout;
use super::decisions::{Decisions, Note};
use super::item::{Fields, NO_DAY};
use super::results::ADDED;
use super::summary::MatchStatus;
use crate::error::{Error, Result};
use crate::format::{Cells, RowFormat, Splitter, rows_sheet, write_cells};
use crate::reading::{Expectation, Kind, Source, ValueCells};
use crate::table::Field;
use crate::table::Table;
use crate::value::Currency;
use crate::workers::WorkerPool;

/// Gives each open item with its line and its row, whose cells stand where this month's do.
pub(super) fn each(
    path: &std::path::Path,
    tables: &[Table],
    layout: &Layout,
    decisions: &mut Decisions,
    pool: &WorkerPool,
    mut visit: impl FnMut(&Fields, u64, &[u8]) -> Result<()>,
) -> Result<()> {
    let is_workbook = path
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("xlsx"));
    let mut source = Source::new(path);
    source.reading.keep_footer = true;
    for number in 1.. {
        source.reading.sheet = is_workbook.then(|| rows_sheet(number));
        let report = Table::open(&source, &Expectation::default(), pool)?;
        let has_more = report
            .sheets
            .as_ref()
            .is_some_and(|sheets| sheets.names.contains(&rows_sheet(number + 1)));
        each_in(report, tables, layout, decisions, pool, &mut visit)?;
        if !has_more {
            break;
        }
    }
    Ok(())
}

fn each_in(
    mut report: Table,
    tables: &[Table],
    layout: &Layout,
    decisions: &mut Decisions,
    pool: &WorkerPool,
    mut visit: impl FnMut(&Fields, u64, &[u8]) -> Result<()>,
) -> Result<()> {
    report.examine_all_rows(pool)?;
    let [_, date, amount, currency, category, note, _] = ADDED.map(|name| report.find(name));
    let (Some(status), Some(side), Some(date), Some(amount)) =
        (report.find("status"), report.find("source"), date, amount)
    else {
        return Err(Error::file(
            &report.name,
            "is not the report of a match, so it has no open items to carry",
        ));
    };
    let [date, amount] = [(date, Kind::Date), (amount, Kind::Amount)]
        .map(|(at, kind)| Field::new(&report, ValueCells::Cell(at), kind));
    let own_column = |name: &String| {
        report
            .find(&format!("{name} (source)"))
            .or_else(|| report.find(name))
    };
    let positions: Vec<Vec<_>> = tables
        .iter()
        .map(|table| {
            table
                .columns
                .iter()
                .map(|column| own_column(&column.name))
                .collect()
        })
        .collect();

    let (mut fields, mut row, mut splitter) = (Fields::default(), Vec::new(), Splitter::default());
    report.scan(pool)?.each_row(pool, |read| {
        let text = |column: Option<usize>| {
            column
                .map(|column| as_written(&read.cells, column))
                .unwrap_or_default()
        };
        let status = text(Some(status));
        if ![MatchStatus::Open, MatchStatus::Suggested]
            .iter()
            .any(|open| status.eq_ignore_ascii_case(open.as_str()))
        {
            return Ok(());
        }
        let unsided = || {
            Error::file(
                &report.name,
                format!("has a source that is neither 1 nor 2 on line {}", read.line),
            )
        };
        fields.side = ["1", "2"]
            .iter()
            .position(|number| *number == text(Some(side)))
            .ok_or_else(unsided)?;
        fields.day = date
            .booking_day(&read.cells, read.line, &mut None)?
            .unwrap_or(NO_DAY);
        fields.amount = amount
            .amount(&read.cells, read.line)?
            .unwrap_or_default()
            .amount;
        fields.currency = Currency::named(&text(currency));
        fields.currency = layout.amount().meaning_of(fields.currency);
        fields.is_carried = true;
        row.clear();
        write_cells(
            positions[fields.side].iter().map(|column| text(*column)),
            &mut row,
        );
        layout.read_texts(
            fields.side,
            &splitter.split(&row, RowFormat::COMMAS),
            &mut fields,
        );

        let note = Note {
            category: text(category),
            note: text(note),
        };
        if note != Note::default() {
            let mut item = Vec::new();
            fields.write(0, &[], &mut item);
            decisions.carry_note(super::Item::read(&item).name(), note);
        }
        visit(&fields, read.line, &row)
    })
}

/// Without the apostrophe that kept a report's cell from being a formula.
fn as_written(cells: &Cells, column: usize) -> String {
    let text = String::from_utf8_lossy(&cells.value(column)).into_owned();
    text.strip_prefix('\'')
        .filter(|rest| rest.starts_with(['=', '+', '-', '@']))
        .unwrap_or(&text)
        .to_owned()
}

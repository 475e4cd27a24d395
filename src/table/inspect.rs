//! Says how a source is read, and adds up its amounts.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Batch, Concern, Preparation, SourceSummary, Table};
use crate::error::Result;
use crate::format::Delimiter;
use crate::reading::{Column, Kind, Skipped, ValueCells, are_plainly_quantities};
use crate::value::text::is_nothing;
use crate::value::vocabulary::NumberMeaning;
use crate::value::{Amount, Currency, DateOrder, Decimal, Totals, read_date};
use crate::workers::WorkerPool;

/// How a source is read.
#[derive(Debug, Clone, Serialize)]
pub struct Inspection {
    /// Its format, such as `camt.053` or `Parquet`. Delimited text and usual workbooks have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<&'static str>,
    /// The encoding as the Encoding Standard names it, in lower case.
    pub encoding: String,
    /// What separates the cells. A list, a workbook and a folder have nothing.
    pub delimiter: Option<char>,
    /// The line with the column names.
    pub header_line: Option<u64>,
    /// The sheet that is read, for a workbook.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// Every visible sheet.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sheets: Vec<String>,
    /// The names of its files, for an export in parts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<String>,
    /// Its format says what the columns and the rows are, so that neither is a guess.
    #[serde(skip)]
    pub is_declared: bool,
    /// It is a folder of statements.
    #[serde(skip)]
    is_merged: bool,
    /// The number of data rows.
    pub rows: u64,
    /// The columns, in the file's order.
    pub columns: Vec<ColumnReport>,
    /// The two columns that give one signed amount: debit and credit, or amount and direction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signed_amount: Option<[String; 2]>,
    /// The account's balance before the first row, if the file gives it.
    pub opening_balance: Option<Amount>,
    /// Its balance after the last row, if the file gives it.
    pub closing_balance: Option<Amount>,
    /// The first thousand skipped lines.
    pub skipped: Vec<Skipped>,
    /// The number of skipped lines.
    pub skipped_lines: u64,
    /// What its steps have done.
    #[serde(flatten)]
    pub prepared: Preparation,
    /// What may make a result from this source incomplete.
    pub concerns: Vec<Concern>,
    /// The concerns that the user has accepted, which are only notes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted_concerns: Vec<Concern>,
}

/// How a column is read.
#[derive(Debug, Clone, Serialize)]
pub struct ColumnReport {
    /// Its name, which no other column of the source has.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// A date column's first date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first: Option<jiff::civil::Date>,
    /// An amount column's sum as written. There is none for a running balance, if its cells name
    /// several currencies, if one is not an amount, or if the notation is in doubt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sum: Option<Amount>,
    /// The sum in each currency, if the cells or a currency column name several.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub sums: BTreeMap<String, Amount>,
    /// The number of cells that are not of the column's kind.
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
    fn of(table: &Table, position: usize) -> ColumnReport {
        let column = &table.columns[position];
        let kind = table.treated_kind(position);
        let mut report = ColumnReport {
            name: column.name.clone(),
            kind,
            first: None,
            sum: None,
            sums: BTreeMap::new(),
            unreadable: 0,
            decimal: None,
            date_order: None,
            doubt: column
                .doubtful_cell(kind)
                .map(|example| example.cell.clone()),
        };
        let seen = &column.evidence;
        let order = column.notation.order;
        match kind {
            Kind::Text => {}
            Kind::Amount => report.decimal = Some(column.notation.decimal),
            Kind::Date => {
                let first = seen
                    .first_date
                    .as_ref()
                    .and_then(|first| read_date(first.cell.as_bytes()));
                report.first = first.map(|written| written.moment(order).date);
                report.unreadable = seen.filled - seen.dates;
                report.date_order = seen.has_dates_without_order().then_some(order);
            }
        }
        report
    }

    /// Returns its kind and notation in words, as in `amount with a decimal comma`.
    pub fn kind_sentence(&self) -> String {
        let sentence = match (self.kind, self.decimal, self.date_order) {
            (Kind::Text, ..) => "text",
            (Kind::Amount, Some(Decimal::Comma), _) => "amount with a decimal comma",
            (Kind::Amount, ..) => "amount",
            (Kind::Date, _, Some(DateOrder::Dmy)) => "date, day first",
            (Kind::Date, _, Some(DateOrder::Mdy)) => "date, month first",
            (Kind::Date, _, Some(DateOrder::Ymd)) => "date, year first",
            (Kind::Date, _, None) => "date",
        };
        sentence.to_owned()
    }
}

impl Inspection {
    /// Describes a table, of which `read` has been scanned. It has no sums.
    pub(super) fn of(table: &Table, read: SourceSummary) -> Inspection {
        let delimiter = match table.written_format().delimiter() {
            None | Some(Delimiter::None) => None,
            Some(delimiter) => Some(char::from(delimiter.byte())),
        };
        let name = |column: usize| table.columns[column].name.clone();
        let signed_amount = table
            .signed_amount()
            .and_then(|cells| Some([name(cells.first()), name(cells.second()?)]));
        let concerns = read.concerns.into_iter();
        let (accepted_concerns, concerns) = concerns.partition(|concern| concern.is_accepted);
        Inspection {
            format: table.facts.format,
            encoding: table.encoding_name().to_lowercase(),
            delimiter,
            header_line: table
                .layout
                .header
                .as_ref()
                .map(|header| header.line)
                .filter(|line| *line > 0),
            sheet: table.sheets.as_ref().map(|sheets| sheets.chosen.clone()),
            sheets: table
                .sheets
                .as_ref()
                .map(|sheets| sheets.names.clone())
                .unwrap_or_default(),
            parts: table
                .parts()
                .map(|parts| parts.names.clone())
                .unwrap_or_default(),
            is_declared: table
                .parts()
                .map_or(table.as_read().layout.is_declared, |parts| {
                    parts.is_declared
                }),
            is_merged: table.own_columns() < table.columns.len(),
            rows: read.rows,
            columns: (0..table.columns.len())
                .map(|position| ColumnReport::of(table, position))
                .collect(),
            signed_amount,
            opening_balance: read.opening_balance,
            closing_balance: read.closing_balance,
            skipped: read.skipped,
            skipped_lines: read.skipped_lines,
            prepared: read.prepared,
            concerns,
            accepted_concerns,
        }
    }

    /// Returns the balances in words, as in `Opening balance 10.00, closing balance 12.50`.
    pub(crate) fn balances_sentence(&self) -> Option<String> {
        match (self.opening_balance, self.closing_balance) {
            (Some(opening), Some(closing)) => Some(format!(
                "Opening balance {}, closing balance {}",
                opening.grouped(),
                closing.grouped()
            )),
            (Some(opening), None) => Some(format!("Opening balance {}", opening.grouped())),
            (None, Some(closing)) => Some(format!("Closing balance {}", closing.grouped())),
            (None, None) => None,
        }
    }

    /// Returns the layout in words, as in `utf-8, semicolons, header on line 5`.
    pub fn layout_sentence(&self) -> String {
        let header = match self.header_line {
            Some(line) => format!("header on line {line}"),
            None => "no header".to_owned(),
        };
        if let Some(sheet) = &self.sheet {
            return format!("sheet {sheet}, {header}");
        }
        match (self.format, self.header_line) {
            (Some(format), Some(_)) => return format!("{format}, {header}"),
            (Some(format), None) => return format.to_owned(),
            (None, _) => {}
        }
        let delimiters = match self.delimiter {
            Some(',') => "commas",
            Some(';') => "semicolons",
            Some('|') => "bars",
            Some(_) => "tabs",
            None if self.is_merged => return "merged statements".to_owned(),
            None => "one entry a line",
        };
        format!("{}, {delimiters}, {header}", self.encoding)
    }
}

impl Table {
    /// Returns what a column is taken for when no setting says. Numbers that may be codes are text.
    pub fn treated_kind(&self, position: usize) -> Kind {
        let column = &self.columns[position];
        if column.kind() != Kind::Amount || are_plainly_quantities(&[column]) {
            return column.kind();
        }
        // For want of a better column, any numbers are offered as the rows' amount.
        let may_be_money = column.evidence.has_more_than_whole_numbers()
            && NumberMeaning::of_name(&column.name) != NumberMeaning::Code;
        match self.signed_amount() {
            Some(cells) if cells.contains(position) && (may_be_money || !cells.is_one_cell()) => {
                Kind::Amount
            }
            _ => Kind::Text,
        }
    }

    /// Returns the column of a balance that follows from the rows, whose sum means nothing.
    fn proven_balance_column(&self) -> Option<ValueCells> {
        self.running_balance_column()
            .filter(|_| self.has_proven_signs() || self.balances.closing.is_some())
    }

    /// Returns its layout in words, with the notations that are not the usual ones.
    pub fn reading_sentence(&self) -> String {
        let inspection = Inspection::of(self, SourceSummary::default());
        let mut parts = vec![inspection.layout_sentence()];
        for column in &inspection.columns {
            if column.decimal == Some(Decimal::Comma) || column.date_order.is_some() {
                parts.push(format!("{}: {}", column.name, column.kind_sentence()));
            }
        }
        if self.source.reading.flip_sign {
            parts.push("signs flipped".to_owned());
        }
        parts.join("; ")
    }
}

/// Reads the whole table, and says how.
pub(crate) fn inspect(mut table: Table, pool: &WorkerPool) -> Result<Inspection> {
    table.examine_all_rows(pool)?;
    let balance = table.proven_balance_column();
    let mut sums: Vec<_> = (0..table.columns.len())
        .filter(|position| table.treated_kind(*position) == Kind::Amount)
        .filter(|position| balance != Some(ValueCells::Cell(*position)))
        .map(|position| ColumnSum::new(&table, position))
        .collect();
    pool.control.begin("Adding up", table.bytes(), 0.0..1.0);
    let scan = table.scan(pool)?;
    scan.each_batch(pool, |batch| {
        sums.iter_mut().try_for_each(|sum| sum.add(batch))
    })?;

    let mut inspection = Inspection::of(&table, scan.summary());
    if let Some(cells) = table.signed_amount() {
        inspection.prepared.dropped_sum =
            table.dropped_total(&table.settled_amounts(cells), pool)?;
    }
    for sum in sums {
        sum.report(&mut inspection.columns[sum.position])?;
    }
    Ok(inspection)
}

/// The sum of a column's cells as they are written: no other column gives them a sign.
struct ColumnSum<'t> {
    position: usize,
    column: &'t Column,
    currency_column: Option<usize>,
    totals: Totals,
    unreadable: u64,
}

impl<'t> ColumnSum<'t> {
    fn new(table: &'t Table, position: usize) -> ColumnSum<'t> {
        ColumnSum {
            position,
            column: &table.columns[position],
            currency_column: table.currency_of(position),
            totals: Totals::default(),
            unreadable: 0,
        }
    }

    fn add(&mut self, batch: &Batch) -> Result<()> {
        for row in batch.rows() {
            let cell = row.cells.value(self.position);
            let cell_type = row.cells.cell_type(self.position);
            let Some(written) = self.column.notation.read_amount(&cell, cell_type) else {
                self.unreadable += u64::from(!is_nothing(&cell));
                continue;
            };
            let currency = match self.currency_column {
                Some(column) if written.currency == Currency::UNSTATED => {
                    Currency::of_cell(&row.cells.value(column))
                }
                _ => written.currency,
            };
            self.totals.add(currency, written.amount)?;
        }
        Ok(())
    }

    fn report(&self, report: &mut ColumnReport) -> Result<()> {
        report.unreadable = self.unreadable;
        if self.unreadable > 0 || report.doubt.is_some() {
            return Ok(());
        }
        let mut sum = Amount::ZERO;
        for (currency, amount) in self.totals.iter() {
            sum = sum.plus(amount)?;
            if self.totals.single().is_none() {
                report.sums.insert(currency.to_string(), amount);
            }
        }
        if self.column.evidence.currencies.len() <= 1 {
            report.sum = Some(sum);
        }
        Ok(())
    }
}

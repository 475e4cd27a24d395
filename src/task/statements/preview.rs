//! The first look at a statement, which finds out what the folder's files must agree on.

use super::account_names::account_in_line;
use super::columns::FolderColumn;
use super::layout::FileLayout;
use crate::format::RowFormat;
use crate::format::bank::StatementFacts;
use crate::reading::{Column, FolderReading, Kind, are_plainly_quantities};
use crate::table::{Balances, Concern, Table, WholeFileEvidence};
use crate::value::text::fold_name;
use crate::value::vocabulary::{is_identifier, names_own_account};
use crate::value::{Currency, DateOrder, Decimal};

/// What files have in common if one program wrote them. Only such files settle each other's doubts.
#[derive(Debug, Clone, PartialEq)]
pub struct Style {
    row_format: RowFormat,
    date_heading: Option<String>,
}

/// What is kept of a file between its two readings, since thousands cannot all stay open.
pub struct FilePreview {
    /// The file's path within the folder.
    pub name: String,
    pub columns: Vec<FolderColumn>,
    pub layout: FileLayout,
    pub style: Style,
    /// The first cell of its amount is filled in some row.
    pub has_debits: bool,
    /// Its dates come with the time of day.
    pub has_times: bool,
    /// The account that a line above the header names.
    pub account_in_title: Option<String>,
    /// The columns that may hold each row's own account.
    pub account_columns: Vec<usize>,
    /// The decimal mark of each column that leaves no doubt about it.
    pub decimals: Vec<Decimal>,
    /// The date order of each column that leaves no doubt about it.
    pub orders: Vec<DateOrder>,
    /// The currencies that stand beside any amount.
    pub currencies: Vec<Currency>,
    pub balances: Balances,
    /// What it states, if it has a bank's format.
    pub statement: Option<StatementFacts>,
    pub naming: Option<&'static str>,
    pub concerns: Vec<Concern>,
    pub evidence: WholeFileEvidence,
}

impl FilePreview {
    /// Returns the preview of a fully examined table, unless it has no rows and states nothing.
    pub fn of(table: &Table, options: &FolderReading) -> Option<FilePreview> {
        let is_blank = |column: &Column| column.evidence.filled == 0;
        if table.columns.iter().all(is_blank) && table.facts.statement.is_none() {
            return None;
        }
        let account_columns = account_columns(table);
        let layout = FileLayout::of(table, options, account_columns.first().copied());
        let amount_column = layout.amount.as_ref().map(|amount| amount.cells.first());
        let date_column = layout.date.map(|position| &table.columns[position]);
        let first_date = date_column.and_then(|column| column.evidence.first_date.as_ref());
        let mut preview = FilePreview {
            has_times: first_date.is_some_and(|example| example.cell.contains(':')),
            style: Style {
                row_format: table.row_format(),
                date_heading: layout.date.map(|date| fold_name(&table.columns[date].name)),
            },
            has_debits: amount_column.is_some_and(|position| !is_blank(&table.columns[position])),
            layout,
            name: table.name.clone(),
            columns: Vec::new(),
            account_in_title: table.lines_above().find_map(account_in_line),
            account_columns,
            decimals: Vec::new(),
            orders: Vec::new(),
            currencies: Vec::new(),
            balances: table.balances,
            statement: table.facts.statement.clone(),
            naming: naming_of(table),
            concerns: table.concerns(),
            evidence: table.whole_file_evidence(),
        };
        for column in &table.columns {
            preview.add_column(column);
        }
        for position in amount_column.into_iter().chain(preview.layout.balance) {
            preview.columns[position].kind = Kind::Amount;
        }
        if let Some(date) = preview.layout.date {
            preview.columns[date].kind = table.columns[date].kind();
        }
        Some(preview)
    }

    /// Returns its columns' folded names.
    pub fn header(&self) -> Vec<String> {
        let names = self.columns.iter().map(|column| fold_name(&column.name));
        names.collect()
    }

    /// Returns the position of the column with this name, whatever its case or spacing.
    pub fn find(&self, name: &str) -> Option<usize> {
        let folded = fold_name(name);
        let mut columns = self.columns.iter();
        columns.position(|column| fold_name(&column.name) == folded)
    }

    fn add_column(&mut self, column: &Column) {
        let seen = &column.evidence;
        let notation = &column.notation;
        let is_code = match column.kind() {
            Kind::Amount => !are_plainly_quantities(&[column]),
            Kind::Date => seen.compact_dates == seen.dates && is_identifier(&column.name),
            Kind::Text => false,
        };
        let kind = if is_code { Kind::Text } else { column.kind() };
        match column.kind() {
            Kind::Amount => {
                self.currencies.extend(&seen.currencies);
                if seen.shows_decimal_mark() && !notation.decimal_is_open {
                    self.decimals.push(notation.decimal);
                }
            }
            Kind::Date => {
                if seen.has_dates_without_order() && notation.other_order.is_none() {
                    self.orders.push(notation.order);
                }
            }
            Kind::Text => {}
        }
        self.columns.push(FolderColumn {
            name: column.name.clone(),
            kind,
        });
    }
}

fn account_columns(table: &Table) -> Vec<usize> {
    let mut dated_rows = 0;
    for column in &table.columns {
        if column.kind() == Kind::Date {
            dated_rows = dated_rows.max(column.evidence.dates);
        }
    }
    // The other party's account is blank for fees and card payments. The own account never is.
    let holds_own =
        |column: &Column| names_own_account(&column.name) && column.evidence.filled >= dated_rows;
    (0..table.columns.len())
        .filter(|position| holds_own(&table.columns[*position]))
        .collect()
}

/// Each format words an entry in its own way, but all kinds of camt give it the same reference.
fn naming_of(table: &Table) -> Option<&'static str> {
    let format = table.facts.format?;
    let references = &table.columns[table.find("entry_id")?].evidence;
    let has_camt_references =
        format.starts_with("camt") && references.filled == table.rows_examined;
    Some(if has_camt_references { "camt" } else { format })
}

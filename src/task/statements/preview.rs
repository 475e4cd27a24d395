//! The first look at a statement, which finds out what the folder's files must agree on.

use super::account_names::account_in_line;
use super::folder::FolderColumn;
use crate::reading::vocabulary::names_own_account;
use crate::reading::{Column, Kind};
use crate::table::{Balances, Concern, Table, WholeFileEvidence};
use crate::value::text::fold_name;
use crate::value::{Currency, DateOrder, Decimal};

/// What is kept of a file between its two readings, since thousands cannot all stay open.
pub struct FilePreview {
    /// The file's path within the folder.
    pub name: String,
    pub columns: Vec<FolderColumn>,
    /// The account that a line above the header names.
    pub account_in_title: Option<String>,
    /// The folded names of the columns that may hold each row's own account.
    pub account_columns: Vec<String>,
    /// The decimal mark of each column that leaves no doubt about it.
    pub decimals: Vec<Decimal>,
    /// The date order of each column that leaves no doubt about it.
    pub orders: Vec<DateOrder>,
    /// The currencies that stand beside any amount.
    pub currencies: Vec<Currency>,
    pub balances: Balances,
    pub concerns: Vec<Concern>,
    pub evidence: WholeFileEvidence,
}

impl FilePreview {
    /// Returns the preview of a fully examined table, or `None` if it has no rows.
    pub fn of(table: &Table) -> Option<FilePreview> {
        let is_blank = |column: &Column| column.evidence.filled == 0;
        if table.columns.iter().all(is_blank) {
            return None;
        }
        let mut preview = FilePreview {
            name: table.name.clone(),
            columns: Vec::new(),
            account_in_title: table.lines_above().find_map(account_in_line),
            account_columns: account_columns(table),
            decimals: Vec::new(),
            orders: Vec::new(),
            currencies: Vec::new(),
            balances: table.balances,
            concerns: table.concerns(),
            evidence: table.whole_file_evidence(),
        };
        for column in &table.columns {
            preview.add_column(column);
        }
        Some(preview)
    }

    fn add_column(&mut self, column: &Column) {
        let seen = &column.evidence;
        let notation = &column.notation;
        let kind = column.kind();
        match kind {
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

fn account_columns(table: &Table) -> Vec<String> {
    let mut dated_rows = 0;
    for column in &table.columns {
        if column.kind() == Kind::Date {
            dated_rows = dated_rows.max(column.evidence.dates);
        }
    }
    // The other party's account is blank for fees and card payments. The own account never is.
    table
        .columns
        .iter()
        .filter(|column| names_own_account(&column.name) && column.evidence.filled >= dated_rows)
        .map(|column| fold_name(&column.name))
        .collect()
}

//! What one file's columns mean, whatever they are called.

use crate::reading::{Column, DirectionMarks, FolderReading, Kind, ValueCells, find_signed_amount};
use crate::table::Table;
use crate::value::Currency;
use crate::value::vocabulary::{DESCRIPTION, POSTING, REFERENCE, Words, is_column_name};

/// A bank also cuts its statements by a date of this name.
const CLEARING: Words = Words::new("cleared clearing");
/// Names of the column that says whether a row is booked.
const STATUS: Words = Words::new("status state statut stato estado info");

/// What a column is to a statement. Columns with one role are merged, whatever their names.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Date,
    PostingDate,
    Amount,
    Balance,
    Currency,
    Account,
    Description,
    Reference,
}

impl Role {
    pub const ALL: [Role; 8] = [
        Role::Date,
        Role::PostingDate,
        Role::Amount,
        Role::Balance,
        Role::Currency,
        Role::Account,
        Role::Description,
        Role::Reference,
    ];

    /// Returns whether a row would count wrongly if its cell stood in another column.
    pub fn is_essential(self) -> bool {
        matches!(self, Role::Date | Role::Amount | Role::Balance)
    }
}

/// How a file's rows get their signed amounts.
#[derive(Debug, Clone, PartialEq)]
pub struct AmountReading {
    pub cells: ValueCells,
    pub marks: Option<DirectionMarks>,
    /// The file's balances bear it out.
    pub is_proven: bool,
    /// The columns' names and cells alone would suggest it.
    pub is_usual: bool,
    pub currency_in_name: Option<Currency>,
}

/// The positions of the columns that have a meaning in one file.
#[derive(Debug, Clone, Default)]
pub struct FileLayout {
    pub date: Option<usize>,
    /// A second date, by which the bank has cut its statements.
    pub posting_date: Option<usize>,
    /// The user has named the column with the date, and this file has it.
    pub has_chosen_date: bool,
    pub amount: Option<AmountReading>,
    pub balance: Option<usize>,
    pub currency: Option<usize>,
    pub account: Option<usize>,
    pub description: Option<usize>,
    pub reference: Option<usize>,
    pub status: Option<usize>,
}

impl FileLayout {
    /// `account` is the column that may hold each row's own account.
    pub fn of(table: &Table, options: &FolderReading, account: Option<usize>) -> FileLayout {
        let chosen_date = options
            .date_column
            .as_ref()
            .and_then(|name| table.find(name));
        // A bank's own format has its columns even when it has no rows to show them.
        let declared = |name| {
            table
                .facts
                .statement
                .as_ref()
                .and_then(|_| table.find(name))
        };
        let amount = declared("amount")
            .map(ValueCells::Cell)
            .or(table.signed_amount());
        let mut layout = FileLayout {
            date: chosen_date.or(declared("date")).or(table.date_column()),
            has_chosen_date: chosen_date.is_some(),
            amount: amount.map(|cells| amount_reading(table, cells)),
            balance: table.balance().map(ValueCells::first),
            currency: declared("currency").or_else(|| table.currency_of(amount?.first())),
            account,
            ..FileLayout::default()
        };
        layout.status = layout.find(table, |column| STATUS.in_name(&column.name));
        if options.date_column.is_none() {
            layout.posting_date = layout.find_posting_date(table);
        }
        layout.description = layout.find_description(table);
        layout.reference = layout.find(table, |column| {
            column.kind() != Kind::Date && REFERENCE.in_name(&column.name)
        });
        layout
    }

    /// Returns the column with a role. Of an amount in two cells, that is the first.
    pub fn column(&self, role: Role) -> Option<usize> {
        match role {
            Role::Date => self.date,
            Role::PostingDate => self.posting_date,
            Role::Amount => self.amount.as_ref().map(|amount| amount.cells.first()),
            Role::Balance => self.balance,
            Role::Currency => self.currency,
            Role::Account => self.account,
            Role::Description => self.description,
            Role::Reference => self.reference,
        }
    }

    pub fn is_in_amount(&self, position: usize) -> bool {
        let amount = self.amount.as_ref();
        amount.is_some_and(|amount| amount.cells.contains(position))
    }

    fn is_free(&self, position: usize) -> bool {
        let has_role = |role: &Role| self.column(*role) == Some(position);
        !Role::ALL.iter().any(has_role)
            && !self.is_in_amount(position)
            && self.status != Some(position)
    }

    /// Finds the first column that fits and has no meaning yet.
    fn find(&self, table: &Table, fits: impl Fn(&Column) -> bool) -> Option<usize> {
        (0..table.columns.len())
            .find(|position| self.is_free(*position) && fits(&table.columns[*position]))
    }

    fn find_posting_date(&self, table: &Table) -> Option<usize> {
        let is_posting = |name: &str| POSTING.in_name(name) || CLEARING.in_name(name);
        if is_posting(&table.columns[self.date?].name) {
            return None;
        }
        self.find(table, |column| {
            column.kind() == Kind::Date && is_posting(&column.name)
        })
    }

    /// Finds the surest description by name, or else text under a name that says nothing.
    fn find_description(&self, table: &Table) -> Option<usize> {
        let mut named = Vec::new();
        for (position, column) in table.columns.iter().enumerate() {
            if self.is_free(position)
                && column.kind() == Kind::Text
                && let Some(rank) = DESCRIPTION.rank_in(&column.name)
            {
                named.push((rank, position));
            }
        }
        if let Some((_, position)) = named.into_iter().min() {
            return Some(position);
        }
        self.find(table, |column| {
            let has_words = column.evidence.filled > column.evidence.amounts;
            column.kind() == Kind::Text && has_words && !is_column_name(&column.name)
        })
    }
}

fn amount_reading(table: &Table, cells: ValueCells) -> AmountReading {
    let column = &table.columns[cells.first()];
    let marks = column.notation.marks.clone();
    AmountReading {
        cells,
        is_proven: table.has_proven_signs(),
        is_usual: table.facts.statement.is_some()
            || (marks.is_none() && find_signed_amount(&table.columns) == Some(cells)),
        marks,
        currency_in_name: Currency::in_name(&column.name),
    }
}

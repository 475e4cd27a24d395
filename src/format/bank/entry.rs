//! One entry of a statement, and the row that it becomes.

use jiff::civil::Date;

use crate::format::{CellType, Cells, TypedRow};
use crate::value::{Amount, Currency, DateOrder, Decimal, write_iso_day};

pub(super) const COLUMNS: [&str; 13] = [
    "date",
    "value_date",
    "amount",
    "currency",
    "reference",
    "counterparty",
    "description",
    "account",
    "counterparty_account",
    "entry_id",
    "type",
    "remarks",
    BATCH_COLUMN,
];

/// The booking date is blank only for an entry that is left out.
const DATE_POSITION: usize = 0;
const VALUE_DATE_POSITION: usize = 1;
const AMOUNT_POSITION: usize = 2;
const CURRENCY_POSITION: usize = 3;
const ACCOUNT_POSITION: usize = 7;
const ENTRY_ID_POSITION: usize = 9;
/// The name of the column that lists the payments of a batch.
pub const BATCH_COLUMN: &str = "batch";
const BETWEEN_PAYMENTS: &str = "; ";

/// A text grows no longer than a spreadsheet's cell can be.
const MOST_TEXT_BYTES: usize = 32_000;
/// This lists some ten thousand payments, and still leaves a row within the smallest limit.
const MOST_BATCH_BYTES: usize = 500_000;

/// What formats write where there is no reference or name.
const PLACEHOLDERS: [&str; 5] = ["NONREF", "NOTPROVIDED", "NOT PROVIDED", "NOREF", "NONE"];

#[derive(Debug, Default)]
pub struct Entry {
    /// The line on which it starts.
    pub line: u64,
    /// The day on which it was booked, or `None` while it is pending.
    pub date: Option<Date>,
    pub value_date: Option<Date>,
    pub amount: Amount,
    /// If it is not stated, it is the statement's.
    pub currency: Currency,
    /// What the two parties call the payment.
    pub reference: String,
    pub counterparty: String,
    pub description: String,
    pub counterparty_account: String,
    /// What the bank calls the entry.
    pub entry_id: String,
    /// The bank's code or word for this sort of entry.
    pub kind: String,
    /// Further references and texts.
    pub remarks: String,
    pub batch: String,
}

impl Entry {
    /// Takes a reference as the main one, or as a remark if there is one already.
    pub fn add_reference(&mut self, reference: &str) {
        let reference = reference.trim();
        if is_placeholder(reference) || reference == self.reference {
            return;
        }
        if self.reference.is_empty() {
            append(&mut self.reference, reference);
        } else {
            append(&mut self.remarks, reference);
        }
    }

    /// Lists one more payment of its batch, with what tells that from the others.
    pub fn add_to_batch(&mut self, amount: Option<Amount>, payment: &Entry) {
        const MORE: &str = "; …";
        if self.batch.len() > MOST_BATCH_BYTES {
            if !self.batch.ends_with(MORE) {
                self.batch.push_str(MORE);
            }
            return;
        }
        let mut text = amount.map(|amount| amount.to_string()).unwrap_or_default();
        for part in [
            &payment.counterparty,
            &payment.reference,
            &payment.description,
        ] {
            append(&mut text, &part.replace(';', ","));
        }
        if !self.batch.is_empty() {
            self.batch.push_str(BETWEEN_PAYMENTS);
        }
        self.batch.push_str(&text);
    }

    pub fn write(&self, account: &str, row: &mut TypedRow) {
        row.clear();
        for date in [self.date, self.value_date] {
            let cell = row.start_cell(CellType::Date(DateOrder::Ymd));
            if let Some(date) = date {
                write_iso_day(date, cell);
            }
        }
        let amount = self.currency.with_decimals(self.amount);
        amount.write(row.start_cell(CellType::Amount(Decimal::Point)));
        row.push(CellType::Undeclared, self.currency.as_bytes());
        for text in [
            &self.reference,
            &self.counterparty,
            &self.description,
            account,
            &self.counterparty_account,
            &self.entry_id,
            &self.kind,
            &self.remarks,
            &self.batch,
        ] {
            let text = if is_placeholder(text) { "" } else { text };
            row.push(CellType::Text, text.as_bytes());
        }
    }
}

/// Why an entry is no row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LeftOut {
    Pending,
    Balance,
    Repeated,
}

impl LeftOut {
    /// Reads the reason from an entry's cells.
    #[inline]
    pub fn of(cells: &Cells) -> Option<LeftOut> {
        if !cells.raw(DATE_POSITION).is_empty() {
            return None;
        }
        let word = cells.get(VALUE_DATE_POSITION);
        let mut marked = [LeftOut::Balance, LeftOut::Repeated].into_iter();
        Some(
            marked
                .find(|reason| reason.word() == &word[..])
                .unwrap_or(LeftOut::Pending),
        )
    }

    /// Copies an entry's cells, with this reason in place of its dates.
    pub(super) fn mark(self, cells: &Cells, row: &mut TypedRow) {
        row.clear();
        row.push(CellType::Undeclared, b"");
        row.push(CellType::Text, self.word());
        for column in AMOUNT_POSITION..COLUMNS.len() {
            row.push(cells.cell_type(column), &cells.get(column));
        }
    }

    fn word(self) -> &'static [u8] {
        match self {
            LeftOut::Pending => b"pending",
            LeftOut::Balance => b"balance",
            LeftOut::Repeated => b"repeated",
        }
    }
}

/// What tells a booked entry from the others.
pub struct RowIdentity {
    pub account: (String, Currency),
    /// The day together with the account, since each account has days of its own.
    pub day: String,
    pub amount: String,
    pub entry_id: String,
}

impl RowIdentity {
    pub fn of(cells: &Cells) -> Option<RowIdentity> {
        if LeftOut::of(cells).is_some() {
            return None;
        }
        let account = cells.text(ACCOUNT_POSITION);
        let currency = Currency::of_cell(&cells.get(CURRENCY_POSITION));
        Some(RowIdentity {
            day: format!("{} {currency} {account}", cells.text(DATE_POSITION)),
            account: (account, currency),
            amount: cells.text(AMOUNT_POSITION),
            entry_id: cells.text(ENTRY_ID_POSITION),
        })
    }

    pub fn key(&self) -> String {
        format!("{}\n{}\n{}", self.day, self.amount, self.entry_id)
    }
}

/// Returns the amount and the words of each payment that a batch's cell lists, if all have amounts.
pub fn payments_in_batch(cell: &str) -> Option<Vec<(Amount, &str)>> {
    let payments = cell.split(BETWEEN_PAYMENTS).map(|payment| {
        let (amount, words) = payment.split_once(' ').unwrap_or((payment, ""));
        Some((amount.parse().ok()?, words))
    });
    payments.collect()
}

pub fn is_placeholder(text: &str) -> bool {
    text.is_empty()
        || PLACEHOLDERS
            .iter()
            .any(|word| text.eq_ignore_ascii_case(word))
}

/// Adds words to a text, with one space between any two. Banks pad their fields with many.
pub fn append(text: &mut String, words: &str) {
    for word in words.split_whitespace() {
        if text.len() + word.len() > MOST_TEXT_BYTES {
            return;
        }
        if !text.is_empty() {
            text.push(' ');
        }
        text.push_str(word);
    }
}

/// Joins the pieces of a wrapped text. One that fills its `width` may end within a word, and any
/// other is followed by `between`.
pub fn unwrap_pieces<'a>(
    pieces: impl Iterator<Item = &'a str>,
    width: usize,
    between: char,
) -> String {
    let mut text = String::new();
    for piece in pieces {
        text.push_str(piece);
        if piece.chars().count() < width {
            text.push(between);
        }
    }
    text
}

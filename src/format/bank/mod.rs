//! The formats in which banks hand out statements.
//!
//! Each parser gives its entries and balances to one [`writer::StatementWriter`], so all formats
//! have the same columns and are put to the same proof.

pub(super) mod bai2;
mod balance_entries;
pub(super) mod camt;
mod camt_entry;
mod chain;
mod entry;
pub(super) mod mt940;
mod narrative;
pub(super) mod ofx;
mod repeats;
mod writer;

use jiff::civil::Date;

pub use chain::{Chain, gap_message};
pub use entry::{BATCH_COLUMN, LeftOut, payments_in_batch};

use crate::value::{Amount, Currency};

/// The most accounts that one file may have.
pub const MOST_ACCOUNTS: usize = 10_000;

/// The concern that a statement's first page is not in its file, though a folder may have it.
pub const OPEN_START: &str = "One of its statements starts in another file.";

pub(super) const FORMAT_NAMES: [&str; 4] = [
    bai2::FORMAT.name,
    camt::FORMAT.name,
    mt940::FORMAT.name,
    ofx::FORMAT.name,
];

/// What a file says about its accounts.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct StatementFacts {
    /// One for each account and currency.
    pub accounts: Vec<AccountFacts>,
    /// The concern that its last statement goes on in another file, which a folder may have.
    pub open_end: Option<String>,
    /// The account of its last statement.
    pub last_account: String,
}

/// Where one page of a statement ends and the next starts, in terms that both pages give.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PageBreak {
    AfterPage(u32),
    AtBalance(Amount),
}

/// What all of a file's statements say about one account.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct AccountFacts {
    pub account: String,
    pub currency: Currency,
    /// The first and the last day that they speak of. Either may be shared with another statement.
    pub period: Option<(Date, Date)>,
    pub opening: Option<Amount>,
    pub closing: Option<Amount>,
    /// The opening balance is only worked back from the closing one.
    pub is_opening_derived: bool,
    /// They are notifications or reports from within a day, and need not have all of its entries.
    pub is_interim: bool,
    pub chain: Chain,
    /// Where a statement starts without the page before, and where the last ends without the next.
    pub break_before: Option<PageBreak>,
    pub break_after: Option<PageBreak>,
}

impl AccountFacts {
    /// Adds the balances that a further part has of the same account.
    pub fn add_part(&mut self, other: &AccountFacts, part: usize) {
        self.chain.add_part(&other.chain, part);
        self.is_opening_derived |= other.is_opening_derived;
        self.currency = other.currency;
        self.take_balances_from_chain();
    }

    fn take_balances_from_chain(&mut self) {
        let whole = self.chain.whole();
        self.opening = whole.map(|run| self.currency.with_decimals(run.opening));
        self.closing = whole.map(|run| self.currency.with_decimals(run.closing));
    }
}

impl StatementFacts {
    /// Returns the concerns about pages that are not in this file.
    pub fn missing_pages(&self) -> impl Iterator<Item = &str> {
        let lacks_start = self
            .accounts
            .iter()
            .any(|account| account.break_before.is_some());
        let open_start = lacks_start.then_some(OPEN_START);
        open_start.into_iter().chain(self.open_end.as_deref())
    }

    /// Returns the facts of an account, unless the file has it in several currencies.
    pub fn of_account(&self, is_wanted: impl Fn(&str) -> bool) -> Option<&AccountFacts> {
        let mut found = self
            .accounts
            .iter()
            .filter(|facts| is_wanted(&facts.account));
        found.next().filter(|_| found.next().is_none())
    }
}

/// Reads a number as these formats write it. Its last point or comma is the decimal mark.
fn plain_amount(text: &str) -> Option<Amount> {
    let text = text.trim();
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text).trim_start();
    let (whole, fraction) = digits.rsplit_once(['.', ',']).unwrap_or((digits, ""));
    // The other mark can only part thousands.
    let thousands_mark = if digits[whole.len()..].starts_with('.') {
        ','
    } else {
        '.'
    };
    let mut units: Option<i128> = None;
    for digit in whole
        .chars()
        .filter(|mark| *mark != thousands_mark)
        .chain(fraction.chars())
    {
        let shifted = units.unwrap_or(0).checked_mul(10)?;
        units = Some(shifted.checked_add(digit.to_digit(10)?.into())?);
    }
    let scale = u8::try_from(fraction.len())
        .ok()
        .filter(|scale| *scale <= Amount::MAX_DECIMALS)?;
    let amount = Amount::new(units?, scale);
    Some(if text.starts_with('-') {
        -amount
    } else {
        amount
    })
}

/// Reads the day with which `260331`, `20260331` or `2026-03-31` starts, given its year's digits.
///
/// A time and a zone after it are left aside, since converting them would move the day. Banks that
/// count 30 days to each month write 30 February, which stands for the month's last day.
fn leading_date(text: &str, year_digits: usize) -> Option<Date> {
    let mut digits = text.trim_start().chars().filter(|mark| *mark != '-');
    let mut number = |length: usize| {
        (0..length).try_fold(0, |number, _| {
            Some(10 * number + digits.next()?.to_digit(10)? as i16)
        })
    };
    let year = match number(year_digits)? {
        year if year_digits == 4 => year,
        year @ ..69 => 2000 + year,
        year => 1900 + year,
    };
    let month = Date::new(year, number(2)? as i8, 1)
        .ok()
        .filter(|_| year > 0)?;
    let day = number(2)? as i8;
    let day = if day <= 30 {
        day.min(month.days_in_month())
    } else {
        day
    };
    Date::new(year, month.month(), day).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_read_as_banks_write_them() {
        for (text, expected) in [
            ("300,", Some("300")),
            ("79,7", Some("79.7")),
            ("000000001000,00", Some("1000.00")),
            (" +00115.8331 ", Some("115.8331")),
            ("-1.234,56", Some("-1234.56")),
            ("1,234.56", Some("1234.56")),
            ("1,234", Some("1.234")),
            (".5", Some("0.5")),
            ("1,2,3", None),
            ("-", None),
            ("12 EUR", None),
        ] {
            let amount = plain_amount(text).map(|amount| amount.to_string());
            assert_eq!(amount.as_deref(), expected, "{text}");
        }
    }

    #[test]
    fn a_day_is_the_one_that_is_written() {
        for (text, year_digits, expected) in [
            ("20260331235959.000[-5:EST]", 4, Some("2026-03-31")),
            ("2026-03-31T23:30:00-08:00", 4, Some("2026-03-31")),
            ("260230", 2, Some("2026-02-28")),
            ("991231", 2, Some("1999-12-31")),
            ("260431", 2, None),
            ("00000000", 4, None),
        ] {
            let date = leading_date(text, year_digits).map(|date| date.to_string());
            assert_eq!(date.as_deref(), expected, "{text}");
        }
    }
}

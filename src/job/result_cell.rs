//! One cell of a result, as the library gives it.

use jiff::civil::Date;

use crate::report::Holds;
use crate::value::text::trim;
use crate::value::{Amount, Currency, WrittenAmount, read_amount, read_date};

/// A cell of a result's row: its text as written, and its value if its column has one.
#[derive(Debug, Clone, PartialEq)]
pub struct ResultCell {
    text: String,
    holds: Holds,
    is_changed: bool,
}

impl ResultCell {
    pub(super) fn new(text: &[u8], holds: Holds, is_changed: bool) -> ResultCell {
        ResultCell {
            text: String::from_utf8_lossy(text).into_owned(),
            holds,
            is_changed,
        }
    }

    /// Returns the text as the source has it, without quotes. Unlike in a CSV report, nothing is
    /// added to keep a spreadsheet from taking it for a formula.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns whether a comparison found this cell to differ from its partner's.
    pub fn is_changed(&self) -> bool {
        self.is_changed
    }

    /// Returns the exact amount, in a column of amounts. It has the sign that the cell shows, not
    /// one that a debit column or a setting gives it. A cell marked `CR` has no amount, because
    /// its sign depends on the rest of its column.
    pub fn amount(&self) -> Option<Amount> {
        Some(self.written_amount()?.amount)
    }

    /// Returns the currency that is written beside the amount, if there is one.
    pub fn currency(&self) -> Option<Currency> {
        let currency = self.written_amount()?.currency;
        if currency == Currency::default() {
            return None;
        }
        Some(currency)
    }

    /// Returns the day, in a column of dates. A cell with a time of day has only its text.
    pub fn date(&self) -> Option<Date> {
        let Holds::Date(order) = self.holds else {
            return None;
        };
        read_date(self.trimmed())?.moment(order).plain_date()
    }

    /// Returns the number of a line, a source or a match.
    pub fn number(&self) -> Option<u64> {
        match self.holds {
            Holds::Count => self.text.parse().ok(),
            _ => None,
        }
    }

    fn written_amount(&self) -> Option<WrittenAmount> {
        let Holds::Amount(decimal) = self.holds else {
            return None;
        };
        read_amount(self.trimmed(), decimal).filter(|written| !written.is_credit)
    }

    fn trimmed(&self) -> &[u8] {
        trim(self.text.as_bytes())
    }
}

//! Amounts, dates and text, and the rules by which two spellings are one value.

mod amount;
pub(crate) mod bytes;
mod currency;
mod date;
mod labels;
mod money;
pub(crate) mod near_spelling;
mod spreadsheet;
pub(crate) mod text;
mod totals;
pub(crate) mod uri;
pub(crate) mod vocabulary;
mod web_address;
mod word_starts;
pub(crate) mod words;

pub use amount::Amount;
pub use currency::Currency;
pub use date::DateOrder;
pub(crate) use date::{
    Moment, WrittenDate, date_of_day, day_of, is_iso_day, month_number, read_date, write_iso_day,
};
pub(crate) use labels::Label;
pub use money::Decimal;
pub(crate) use money::{Mark, WrittenAmount, canonical_cents, read_amount, read_cents};
pub(crate) use spreadsheet::{
    KEPT_DIGITS, is_long_number, is_rounded_number, needs_apostrophe, whole_part_of_float,
    without_apostrophe,
};
pub use text::TextRules;
pub use totals::Totals;
pub(crate) use totals::{serialize_totals, totals_fields};

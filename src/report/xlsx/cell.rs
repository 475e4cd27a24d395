//! Decides whether a workbook holds a cell as text or as a number, and how it shows it.

use rust_xlsxwriter::{ExcelDateTime, Format, FormatAlign};

use crate::report::Holds;
use crate::report::safe;
use crate::value::{Currency, DateOrder, Decimal, read_amount, read_date};

/// Excel takes this many characters in a cell. Counting bytes instead errs on the safe side.
const MAX_TEXT_BYTES: usize = 32_767;

/// A spreadsheet keeps this many digits of a number, and silently rounds the rest.
const MAX_EXACT_DIGITS: u32 = 15;

/// The background of a cell that differs between the sources.
const CHANGED_COLOUR: u32 = 0xFFE7B3;

/// Returns a text without control codes and within Excel's limit. If it is cut, it says so.
pub fn fit_text(text: &str) -> String {
    const NOTICE: &str = "… (cut short; a CSV export has all of it)";
    let text = safe::visible(text);
    if text.len() <= MAX_TEXT_BYTES {
        return text.into_owned();
    }
    let end = text.floor_char_boundary(MAX_TEXT_BYTES - NOTICE.len());
    format!("{}{NOTICE}", &text[..end])
}

/// How a spreadsheet shows a cell's value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NumberFormat {
    Text,
    Count,
    Date,
    Money { decimals: u8, currency: Currency },
}

impl NumberFormat {
    /// Returns the format in Excel's notation.
    fn code(self) -> String {
        let code = match self {
            NumberFormat::Text => return "@".to_owned(),
            NumberFormat::Count => "0".to_owned(),
            NumberFormat::Date => "yyyy-mm-dd".to_owned(),
            NumberFormat::Money { decimals, currency } => money_code(decimals, currency),
        };
        // `_)` adds a space as wide as a bracket, which keeps a number off the next column's text.
        code + "_)"
    }

    /// Returns the same for a figure of a summary, where a whole number gets commas too.
    pub fn grouped_code(self) -> String {
        match self {
            NumberFormat::Money {
                decimals: 0,
                currency: Currency::UNSTATED,
            } => "#,##0".to_owned(),
            _ => self.code(),
        }
    }
}

fn money_code(decimals: u8, currency: Currency) -> String {
    // A bare integer may be a year or a quantity, so it gets no commas.
    if decimals == 0 && currency == Currency::UNSTATED {
        return "0".to_owned();
    }
    let mut code = "#,##0".to_owned();
    if decimals > 0 {
        code += ".";
        code += &"0".repeat(decimals.into());
    }
    if currency != Currency::UNSTATED {
        code += &format!("\" {currency}\"");
    }
    code
}

/// All that decides how a cell looks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CellStyle {
    pub number_format: NumberFormat,
    pub is_changed: bool,
    /// Its text goes on over several lines.
    pub wraps: bool,
}

impl CellStyle {
    pub fn to_format(self) -> Format {
        let mut format = Format::new()
            .set_num_format(self.number_format.code())
            .set_align(FormatAlign::Top);
        if self.wraps {
            format = format.set_text_wrap();
        }
        // Bold type still shows on a page that is printed without colour.
        if self.is_changed {
            format = format.set_background_color(CHANGED_COLOUR).set_bold();
        }
        format
    }
}

/// A cell that a workbook can hold as a number without losing anything.
#[derive(Clone, Copy)]
pub struct NumberCell {
    pub value: f64,
    pub format: NumberFormat,
}

impl NumberCell {
    /// Reads a trimmed cell. Returns `None` if it has to stay text.
    pub fn read(cell: &[u8], holds: Holds) -> Option<NumberCell> {
        match holds {
            Holds::Text => None,
            Holds::Count => Some(NumberCell {
                value: str::from_utf8(cell).ok()?.parse().ok()?,
                format: NumberFormat::Count,
            }),
            Holds::Amount(decimal) => NumberCell::read_amount(cell, decimal),
            Holds::Date(order) => NumberCell::read_date(cell, order),
        }
    }

    /// Reads a figure of a summary, such as `1,204.10 EUR`. Returns `None` unless a spreadsheet
    /// would show the number just as the text has it.
    pub fn of_figure(text: &str) -> Option<NumberCell> {
        let written = read_amount(text.as_bytes(), Decimal::Point)?;
        let shown = format!("{} {}", written.amount.grouped(), written.currency);
        if shown.trim_end() != text {
            return None;
        }
        NumberCell::read_amount(text.as_bytes(), Decimal::Point)
    }

    /// Returns its width in characters. In a narrower column a spreadsheet would show `###`.
    pub fn width(self) -> usize {
        const CURRENCY_WIDTH: usize = " EUR".len() + 1;
        let digits = (self.value.abs() as u64).max(1).ilog10() as usize + 1;
        match self.format {
            NumberFormat::Text | NumberFormat::Count => digits,
            NumberFormat::Date => "yyyy-mm-dd".len(),
            NumberFormat::Money { decimals, currency } => {
                let width = "-.".len() + digits + digits / 3 + usize::from(decimals);
                if currency == Currency::UNSTATED {
                    width
                } else {
                    width + CURRENCY_WIDTH
                }
            }
        }
    }

    fn read_amount(cell: &[u8], decimal: Decimal) -> Option<NumberCell> {
        let written = read_amount(cell, decimal)?;
        let amount = written.amount;
        // A number would lose the zeros of `007`, and the `CR` whose sign depends on the column.
        if written.leading_zero || written.is_credit {
            return None;
        }
        if amount.units().unsigned_abs() >= 10u128.pow(MAX_EXACT_DIGITS) {
            return None;
        }
        Some(NumberCell {
            // Parsing the text gives the nearest float, which dividing by a power of ten may not.
            value: amount.to_string().parse().ok()?,
            format: NumberFormat::Money {
                decimals: amount.scale(),
                currency: written.currency,
            },
        })
    }

    /// Returns `None` for a date with a time, and for one outside the years that Excel knows.
    fn read_date(cell: &[u8], order: DateOrder) -> Option<NumberCell> {
        let date = read_date(cell)?.moment(order).plain_date()?;
        let date =
            ExcelDateTime::from_ymd(date.year() as u16, date.month() as u8, date.day() as u8);
        Some(NumberCell {
            value: date.ok()?.to_excel(),
            format: NumberFormat::Date,
        })
    }
}

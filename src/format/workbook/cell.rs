//! A spreadsheet's cell as text with a declared type.

use calamine::{Data, ExcelDateTime, NumberFormat};

use crate::format::CellType;
use crate::value::{DateOrder, Decimal};

const SECONDS_PER_DAY: f64 = 86_400.0;

/// One cell of a sheet.
#[derive(Debug, Clone)]
pub struct SheetCell {
    pub cell_type: CellType,
    pub text: String,
}

impl SheetCell {
    pub const BLANK: SheetCell = SheetCell {
        cell_type: CellType::Undeclared,
        text: String::new(),
    };

    /// A whole number is padded with zeros to `padding` digits.
    pub fn of(value: Data, padding: usize) -> SheetCell {
        match value {
            Data::Int(number) => SheetCell::number(format!("{number:0padding$}")),
            Data::Float(number) if number.fract() == 0.0 => {
                SheetCell::number(format!("{number:0padding$}"))
            }
            Data::Float(number) => {
                // A spreadsheet keeps 15 digits. The rest is the noise of binary fractions.
                let rounded = format!("{number:.14e}").parse().unwrap_or(number);
                SheetCell::number(rounded.to_string())
            }
            Data::DateTime(moment) if moment.is_duration() || moment.as_f64() < 1.0 => {
                SheetCell::undeclared(time_text(moment.as_f64()))
            }
            Data::DateTime(moment) => SheetCell {
                cell_type: CellType::Date(DateOrder::Ymd),
                text: date_text(&moment),
            },
            Data::Bool(truth) => SheetCell::undeclared(truth.to_string().to_uppercase()),
            // Banks export amounts and dates as text cells too, so these are read like a CSV file's.
            Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
                SheetCell::undeclared(text)
            }
            other => SheetCell::undeclared(other.to_string()),
        }
    }

    fn number(text: String) -> SheetCell {
        SheetCell {
            cell_type: CellType::Amount(Decimal::Point),
            text,
        }
    }

    fn undeclared(text: String) -> SheetCell {
        SheetCell {
            cell_type: CellType::Undeclared,
            text,
        }
    }
}

/// Returns the digits that a format such as `000000` shows, which is how sheets hold many IDs.
pub fn zero_padding(format: Option<&NumberFormat>) -> usize {
    match format {
        Some(format) if format.format_code.bytes().all(|byte| byte == b'0') => {
            format.format_code.len()
        }
        _ => 0,
    }
}

/// Writes a time of day or a duration, which a spreadsheet holds in days.
fn time_text(days: f64) -> String {
    let seconds = (days * SECONDS_PER_DAY).round() as i64;
    let sign = if seconds < 0 { "-" } else { "" };
    let seconds = seconds.abs();
    format!(
        "{sign}{:02}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}

/// Writes a date in ISO form, with as much of its time as is not zero.
fn date_text(moment: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, millisecond) = moment.to_ymd_hms_milli();
    let mut text = format!("{year:04}-{month:02}-{day:02}");
    if (hour, minute, second, millisecond) != (0, 0, 0, 0) {
        text += &format!(" {hour:02}:{minute:02}:{second:02}");
    }
    if millisecond != 0 {
        text += &format!(".{millisecond:03}");
    }
    text
}

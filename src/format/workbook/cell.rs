//! A spreadsheet's cell as text with a declared type.

use calamine::{Data, ExcelDateTime};

use super::number_format::NumberFormat;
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

    pub fn of(value: Data, format: &NumberFormat) -> SheetCell {
        match value {
            Data::Int(number) => format.show(number as f64),
            Data::Float(number) => format.show(number),
            Data::DateTime(moment) if moment.is_duration() || moment.as_f64() < 1.0 => {
                SheetCell::undeclared(time_text(moment.as_f64() * SECONDS_PER_DAY))
            }
            Data::DateTime(moment) => SheetCell::date(date_text(&moment)),
            Data::Bool(truth) => SheetCell::undeclared(truth.to_string().to_uppercase()),
            // Banks export amounts and dates as text cells too, so these are read as in a CSV.
            Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
                SheetCell::undeclared(text)
            }
            other => SheetCell::undeclared(other.to_string()),
        }
    }

    /// Takes a date in ISO form.
    pub fn date(text: String) -> SheetCell {
        SheetCell {
            cell_type: CellType::Date(DateOrder::Ymd),
            text,
        }
    }

    pub fn number(text: String) -> SheetCell {
        SheetCell {
            cell_type: CellType::Amount(Decimal::Point),
            text,
        }
    }

    pub fn undeclared(text: String) -> SheetCell {
        SheetCell {
            cell_type: CellType::Undeclared,
            text,
        }
    }
}

/// Writes a time of day or a duration.
pub fn time_text(seconds: f64) -> String {
    let seconds = seconds.round() as i64;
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

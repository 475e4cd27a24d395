//! Reads a date in any spelling, and the time that may follow it.

use std::ops::{Range, RangeInclusive};

use super::cursor::{Cursor, Number};
use super::time::{TimeOfDay, TimeStyle};
use super::{
    DateOrder, DatesByOrder, NO_SEPARATOR, WrittenDate, calendar_date, in_every_order, names,
    with_year_last,
};

/// The lengths of a date, from `1/2/26` to one with a weekday, a time and a zone.
const CELL_BYTES: RangeInclusive<usize> = 6..=60;

/// Eight digits are often an ID, so they are a date only if they give one of these years.
const COMPACT_YEARS: Range<i16> = 1900..2100;

/// Two-digit years from this one on are in the 1900s, as POSIX has it.
const FIRST_SHORT_YEAR_OF_1900S: u32 = 69;

/// The endings of `1st`, `2nd`, `3rd`, `4th` and the French `1er`.
const ORDINAL_ENDINGS: [&str; 5] = ["st", "nd", "rd", "th", "er"];

/// Reads a trimmed cell.
pub(super) fn read(cell: &[u8]) -> Option<WrittenDate> {
    if !CELL_BYTES.contains(&cell.len()) {
        return None;
    }
    // Every spelling has a digit, which spares most text the work below.
    if !cell.iter().any(u8::is_ascii_digit) {
        return None;
    }
    let text = str::from_utf8(cell).ok()?;
    let leading_digits = text.bytes().take_while(u8::is_ascii_digit).count();
    match leading_digits {
        // A date alone, with hours and minutes, or with seconds too.
        8 | 12 | 14 => read_compact(text),
        _ => read_separated(text),
    }
}

/// Reads a date without separators, such as `20260331` or `31032026`.
fn read_compact(text: &str) -> Option<WrittenDate> {
    let mut cursor = Cursor::new(text);
    let digits = cursor.take_number(8)?.value;
    let year_first = calendar_date(digits / 10_000, digits / 100 % 100, digits % 100);
    // Compact dates are nearly always year-first, so that reading wins wherever it is possible.
    let dates = match year_first {
        Some(date) if COMPACT_YEARS.contains(&date.year()) => in_every_order(year_first),
        _ => {
            let year = digits % 10_000;
            if !COMPACT_YEARS.contains(&(year as i16)) {
                return None;
            }
            with_year_last(digits / 1_000_000, digits / 10_000 % 100, year)
        }
    };
    let time = TimeOfDay::read(cursor.rest, TimeStyle::Compact)?;
    WrittenDate::new(dates, NO_SEPARATOR, time)
}

/// Reads a date of three parts, such as `3/31/26` or `Tue, 31 Mar 2026`.
fn read_separated(text: &str) -> Option<WrittenDate> {
    let mut cursor = Cursor::new(without_weekday(text));
    let first = take_part(&mut cursor)?;
    let separator = cursor.peek_byte()?;
    skip_gap(&mut cursor);
    let second = take_part(&mut cursor)?;
    let second_separator = cursor.peek_byte()?;
    skip_gap(&mut cursor);
    let third = take_part(&mut cursor)?;

    let dates = match (first, second, third) {
        (Part::Number(first), Part::Month(month), Part::Number(last)) => {
            if first.digits == 4 {
                dates_with_month_name(first, month, last)?
            } else {
                dates_with_month_name(last, month, first)?
            }
        }
        (Part::Month(month), Part::Number(day), Part::Number(year)) => {
            dates_with_month_name(year, month, day)?
        }
        (Part::Number(first), Part::Number(second), Part::Number(third)) => {
            // Numbers such as `1,234.50` have two different marks, or commas. Only Chinese,
            // Japanese and Korean dates follow the year and the month with different characters.
            if separator.is_ascii() && (separator != second_separator || separator == b',') {
                return None;
            }
            dates_of_numbers(first, second, third, separator)?
        }
        _ => return None,
    };
    // Hungarian dates end with a point, and Chinese, Japanese and Korean ones with "day".
    cursor.skip_chars(&['.', '日', '일']);
    let time = TimeOfDay::read(cursor.rest, TimeStyle::Colons)?;
    WrittenDate::new(dates, separator, time)
}

fn without_weekday(text: &str) -> &str {
    match text.split_once([' ', ',']) {
        Some((word, rest)) if names::is_weekday(word) => rest.trim_start(),
        _ => text,
    }
}

/// One of the three parts of a date.
#[derive(Clone, Copy)]
enum Part {
    Number(Number),
    /// A month that is written as a name. January is 1.
    Month(u32),
}

fn take_part(cursor: &mut Cursor) -> Option<Part> {
    if let Some(number) = cursor.take_number(4) {
        cursor.skip_word(&ORDINAL_ENDINGS);
        return Some(Part::Number(number));
    }
    names::month_number(cursor.take_letters()).map(Part::Month)
}

/// Skips what stands between two parts. That may be nothing, as in `31MAR2026`.
fn skip_gap(cursor: &mut Cursor) {
    cursor.skip_char(&['.', '/', '-', ',', '年', '月', '년', '월']);
    cursor.skip_chars(&[' ', ',']);
    // Spanish and Portuguese write `31 de marzo de 2026`.
    cursor.skip_word(&["de "]);
}

fn dates_with_month_name(year: Number, month: u32, day: Number) -> Option<DatesByOrder> {
    if day.digits > 2 {
        return None;
    }
    let date = calendar_date(full_year(year)?, month, day.value);
    Some(in_every_order(date))
}

/// Returns the dates that three numbers can stand for, going by how many digits each has.
fn dates_of_numbers(
    first: Number,
    second: Number,
    third: Number,
    separator: u8,
) -> Option<DatesByOrder> {
    match (first.digits, second.digits, third.digits) {
        (4, ..=2, ..=2) => {
            let date = calendar_date(first.value, second.value, third.value);
            Some(in_every_order(date))
        }
        // `1 12 2026` is too much like a telephone or account number.
        _ if separator == b' ' => None,
        (..=2, ..=2, 4) => Some(with_year_last(first.value, second.value, third.value)),
        // `1.2.10` is a version number.
        (1, 1, 2) if separator == b'.' => None,
        (..=2, ..=2, 2) => {
            let mut dates = with_year_last(first.value, second.value, full_year(third)?);
            if let Some(year) = full_year(first) {
                dates[DateOrder::Ymd as usize] = calendar_date(year, second.value, third.value);
            }
            Some(dates)
        }
        _ => None,
    }
}

/// Returns the year with its century, or `None` unless the number has two or four digits.
fn full_year(year: Number) -> Option<u32> {
    match year.digits {
        4 => Some(year.value),
        2 if year.value >= FIRST_SHORT_YEAR_OF_1900S => Some(1900 + year.value),
        2 => Some(2000 + year.value),
        _ => None,
    }
}

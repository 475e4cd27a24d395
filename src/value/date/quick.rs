//! A fast reader for the usual dates of ten characters. It has no loop and never allocates.

use jiff::civil::Date;

use super::{TimeOfDay, WrittenDate, calendar_date, in_every_order, with_year_last};

/// Reads `2026-03-31` or `31/03/2026`. `None` means that the full reader has to decide.
#[inline]
pub(super) fn read(cell: &[u8]) -> Option<WrittenDate> {
    if let Some(date) = read_iso(cell) {
        return WrittenDate::new(in_every_order(Some(date)), b'-', TimeOfDay::MIDNIGHT);
    }
    let cell: &[u8; 10] = cell.try_into().ok()?;
    let separator = cell[2];
    if !matches!(separator, b'.' | b'/' | b'-') || cell[5] != separator {
        return None;
    }
    let first = two_digits_at(cell, 0)?;
    let second = two_digits_at(cell, 3)?;
    let year = four_digits_at(cell, 6)?;
    let dates = with_year_last(first, second, year);
    WrittenDate::new(dates, separator, TimeOfDay::MIDNIGHT)
}

/// Reads `2026-03-31`.
#[inline]
pub(super) fn read_iso(cell: &[u8]) -> Option<Date> {
    let cell: &[u8; 10] = cell.try_into().ok()?;
    if cell[4] != b'-' || cell[7] != b'-' {
        return None;
    }
    let year = four_digits_at(cell, 0)?;
    let month = two_digits_at(cell, 5)?;
    let day = two_digits_at(cell, 8)?;
    calendar_date(year, month, day)
}

#[inline]
fn two_digits_at(cell: &[u8; 10], start: usize) -> Option<u32> {
    let tens = cell[start].wrapping_sub(b'0');
    let ones = cell[start + 1].wrapping_sub(b'0');
    if tens > 9 || ones > 9 {
        return None;
    }
    Some(u32::from(tens) * 10 + u32::from(ones))
}

#[inline]
fn four_digits_at(cell: &[u8; 10], start: usize) -> Option<u32> {
    Some(two_digits_at(cell, start)? * 100 + two_digits_at(cell, start + 2)?)
}

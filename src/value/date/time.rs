//! Reads the time and the offset from UTC that may follow a date.

use jiff::civil::Time;

use super::cursor::Cursor;

/// The digits of a fraction of a second that counts nanoseconds.
const NANOSECOND_DIGITS: usize = 9;

/// How hours, minutes and seconds may be separated.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TimeStyle {
    /// By colons, as in `13:05:00`.
    Colons,
    /// By colons or by nothing, as in `130500` after a compact date.
    Compact,
}

/// A time as the clock showed it, and how far that clock was ahead of UTC.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct TimeOfDay {
    pub clock: Time,
    /// This is 0 if the cell names no zone.
    pub offset_minutes: i16,
}

impl TimeOfDay {
    pub const MIDNIGHT: TimeOfDay = TimeOfDay {
        clock: Time::midnight(),
        offset_minutes: 0,
    };

    /// Reads all that follows a date: nothing, or a time with an optional zone.
    pub fn read(text: &str, style: TimeStyle) -> Option<TimeOfDay> {
        if text.is_empty() {
            return Some(TimeOfDay::MIDNIGHT);
        }
        let mut cursor = Cursor::new(text);
        cursor.skip_chars(&[' ', 'T', ',']);
        let clock = take_clock(&mut cursor, style)?;
        let offset_minutes = read_offset_minutes(cursor.rest)?;
        Some(TimeOfDay {
            clock,
            offset_minutes,
        })
    }
}

/// Takes a time such as `13:05`, `13:05:00.250` or `1:05 pm`, and the spaces after it.
fn take_clock(cursor: &mut Cursor, style: TimeStyle) -> Option<Time> {
    let mut hour = cursor.take_number(2)?.value;
    let minute = take_minutes_or_seconds(cursor, style)?;
    // Seconds may be left out, but what is there of them must not be passed over.
    let has_seconds = cursor
        .peek_byte()
        .is_some_and(|byte| byte == b':' || byte.is_ascii_digit());
    let second = if has_seconds {
        take_minutes_or_seconds(cursor, style)?
    } else {
        0
    };
    let mut nanosecond = 0;
    if cursor.skip_char(&['.', ',']) {
        let fraction = cursor.take_number(NANOSECOND_DIGITS)?;
        nanosecond = fraction.value * 10u32.pow((NANOSECOND_DIGITS - fraction.digits) as u32);
    }
    cursor.skip_whitespace();
    if cursor.skip_in_any_case("am") {
        hour = hour_within_half_day(hour)?;
    } else if cursor.skip_in_any_case("pm") {
        hour = hour_within_half_day(hour)? + 12;
    }
    cursor.skip_whitespace();
    Time::new(hour as i8, minute as i8, second as i8, nanosecond as i32).ok()
}

fn take_minutes_or_seconds(cursor: &mut Cursor, style: TimeStyle) -> Option<u32> {
    let has_colon = cursor.skip_char(&[':']);
    if !has_colon && style == TimeStyle::Colons {
        return None;
    }
    let number = cursor.take_number(2)?;
    (number.digits == 2).then_some(number.value)
}

/// Converts an hour of the twelve-hour clock, on which each half of the day starts at 12.
fn hour_within_half_day(hour: u32) -> Option<u32> {
    match hour {
        0..=11 => Some(hour),
        12 => Some(0),
        _ => None,
    }
}

/// Reads all that follows a time: nothing, or a zone such as `Z`, `+02:00` or `GMT-5`.
fn read_offset_minutes(zone: &str) -> Option<i16> {
    let mut cursor = Cursor::new(zone);
    match bracketed_offset(zone) {
        Some(offset) => cursor.rest = offset,
        None => cursor.skip_word(&["Z", "UTC", "GMT"]),
    }
    if matches!(cursor.rest, "" | "0") {
        return Some(0);
    }
    let sign = if cursor.skip_char(&['+']) {
        1
    } else if cursor.skip_char(&['-']) {
        -1
    } else {
        return None;
    };
    let hours = cursor.take_number(2)?.value;
    cursor.skip_char(&[':']);
    let minutes = cursor.take_number(2).map_or(0, |minutes| minutes.value);
    if !cursor.rest.is_empty() {
        return None;
    }
    Some(sign * (hours * 60 + minutes) as i16)
}

/// Returns the `-5` of `[-5:EST]`, which is how Open Financial Exchange writes a zone.
fn bracketed_offset(zone: &str) -> Option<&str> {
    let inside = zone.strip_prefix('[')?.strip_suffix(']')?;
    inside.split(':').next()
}

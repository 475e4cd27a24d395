//! A date whose order is settled, and dates as numbers of days.

use std::ops::Range;

use jiff::civil::{Date, Time};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use super::TimeOfDay;

const UNIX_EPOCH: Date = Date::constant(1970, 1, 1);
const SECONDS_PER_DAY: i64 = 24 * 60 * 60;

/// The date from which spreadsheets count their days.
const SPREADSHEET_EPOCH: Date = Date::constant(1899, 12, 30);

/// A date, and a time on it. A date without a time stands for its midnight.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moment {
    pub date: Date,
    time: TimeOfDay,
}

impl Moment {
    /// The numbers that are taken for a spreadsheet's dates. They run from 1927 to 2119.
    pub const SERIAL_DAYS: Range<i32> = 10_000..80_000;

    pub(super) fn new(date: Date, time: TimeOfDay) -> Moment {
        Moment { date, time }
    }

    /// Reads the number of days as which a spreadsheet stores a date.
    pub fn from_serial(cell: &[u8]) -> Option<Moment> {
        let days = str::from_utf8(cell).ok()?.parse().ok()?;
        if !Moment::SERIAL_DAYS.contains(&days) {
            return None;
        }
        let date = add_days(SPREADSHEET_EPOCH, days);
        Some(Moment::new(date, TimeOfDay::MIDNIGHT))
    }

    /// Appends the one spelling that equal moments share: ISO, and in UTC if an offset was given.
    pub fn write_canonical(self, out: &mut Vec<u8>) {
        let mut utc = self.date.to_datetime(self.time.clock);
        if self.time.offset_minutes != 0 {
            utc = utc.saturating_sub(SignedDuration::from_mins(self.time.offset_minutes.into()));
        }
        write_iso_day(utc.date(), out);
        if utc.time() != Time::midnight() {
            write_time(utc.time(), out);
        }
    }

    /// Returns the date, unless there is a time too.
    pub fn plain_date(self) -> Option<Date> {
        (self.time.clock == Time::midnight()).then_some(self.date)
    }

    /// Returns the date as a number of days, as [`day_of`] does.
    pub fn day(self) -> i32 {
        day_of(self.date)
    }
}

/// Returns the number of days from 1 January 1970 to `date`.
#[inline]
pub fn day_of(date: Date) -> i32 {
    (date.duration_since(UNIX_EPOCH).as_secs() / SECONDS_PER_DAY) as i32
}

/// Returns the date that is `day` days after 1 January 1970.
pub fn date_of_day(day: i32) -> Date {
    match Timestamp::from_second(i64::from(day) * SECONDS_PER_DAY) {
        // This way is several times as fast, but does not reach the calendar's very ends.
        Ok(midnight) => Offset::UTC.to_datetime(midnight).date(),
        Err(_) => add_days(UNIX_EPOCH, day),
    }
}

fn add_days(date: Date, days: i32) -> Date {
    date.saturating_add(SignedDuration::from_secs(i64::from(days) * SECONDS_PER_DAY))
}

/// Appends `2026-03-31`. This runs for each row, where `write!` would be slow.
pub fn write_iso_day(date: Date, out: &mut Vec<u8>) {
    let [year_1, year_2] = two_digits(date.year() / 100);
    let [year_3, year_4] = two_digits(date.year() % 100);
    let [month_1, month_2] = two_digits(date.month().into());
    // As one number, the first eight bytes are stored at once.
    let start = u64::from_le_bytes([year_1, year_2, year_3, year_4, b'-', month_1, month_2, b'-']);
    out.extend_from_slice(&start.to_le_bytes());
    out.extend_from_slice(&two_digits(date.day().into()));
}

/// Appends `T13:05:00`, and the fraction of a second if there is one.
fn write_time(time: Time, out: &mut Vec<u8>) {
    let mut text = *b"T00:00:00";
    text[1..3].copy_from_slice(&two_digits(time.hour().into()));
    text[4..6].copy_from_slice(&two_digits(time.minute().into()));
    text[7..9].copy_from_slice(&two_digits(time.second().into()));
    out.extend_from_slice(&text);
    if time.subsec_nanosecond() != 0 {
        out.extend_from_slice(format!(".{:09}", time.subsec_nanosecond()).as_bytes());
    }
}

fn two_digits(number: i16) -> [u8; 2] {
    [b'0' + (number / 10 % 10) as u8, b'0' + (number % 10) as u8]
}

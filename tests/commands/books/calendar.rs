//! Days, counted from the first day of the books. There are weekends, but no holidays.

use jiff::Span;
use jiff::civil::{Date, Weekday};

/// A number of days from the first day of the books, which is day 0.
pub type Day = i32;

const FIRST_DATE: Date = Date::constant(2025, 3, 1);

pub fn date(day: Day) -> Date {
    FIRST_DATE + Span::new().days(day)
}

/// Returns a day's date in a `strftime` format.
pub fn written(day: Day, format: &str) -> String {
    date(day).strftime(format).to_string()
}

pub fn is_weekend(day: Day) -> bool {
    matches!(date(day).weekday(), Weekday::Saturday | Weekday::Sunday)
}

/// Returns the day itself if it is a working day, and else the Monday after it.
pub fn working_day_from(mut day: Day) -> Day {
    while is_weekend(day) {
        day += 1;
    }
    day
}

/// Returns the working day that is `count` working days later. A weekend's next one is Monday.
pub fn working_days_after(mut day: Day, count: i32) -> Day {
    for _ in 0..count {
        day = working_day_from(day + 1);
    }
    working_day_from(day)
}

//! Reads dates as banks and spreadsheets write them.
//!
//! [`full`] defines what a date is. Nearly all cells look like `2026-03-31` or `31/03/2026`, and
//! [`quick`] gives the same answers for those in a fraction of the time.

mod cursor;
mod full;
mod moment;
mod names;
mod quick;
#[cfg(test)]
mod tests;
mod time;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

pub use moment::{Moment, date_of_day, day_of, write_iso_day};
pub use names::month_number;
use time::TimeOfDay;

/// The order of a date's numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    /// `31/03/2026`
    #[default]
    #[value(alias = "day-first")]
    Dmy,
    /// `03/31/2026`
    #[value(alias = "month-first")]
    Mdy,
    /// `26/03/31`
    #[value(alias = "year-first")]
    Ymd,
}

impl DateOrder {
    pub(crate) const ALL: [DateOrder; 3] = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];
}

/// The date that a cell gives in each of [`DateOrder::ALL`], if it gives one.
pub type DatesByOrder = [Option<Date>; 3];

/// The [`WrittenDate::separator`] of a compact date, such as `20260331`.
const NO_SEPARATOR: u8 = 0;

/// A cell that is a date in at least one order.
#[derive(Debug, Clone, Copy)]
pub struct WrittenDate {
    /// A date that spells out its order, as an ISO date does, has the same day in all three.
    pub orders: DatesByOrder,
    /// The byte after the date's first part, or 0 for a compact date such as `20260331`.
    pub separator: u8,
    time: TimeOfDay,
}

impl WrittenDate {
    /// Returns `None` if no order gives a date.
    #[inline]
    fn new(orders: DatesByOrder, separator: u8, time: TimeOfDay) -> Option<WrittenDate> {
        if orders.iter().all(Option::is_none) {
            return None;
        }
        Some(WrittenDate {
            orders,
            separator,
            time,
        })
    }

    /// Returns the date that the cell gives when it is read in `order`.
    #[inline]
    pub fn in_order(&self, order: DateOrder) -> Option<Date> {
        self.orders[order as usize]
    }

    /// Returns whether the cell gives the same date in every order, as `31 Mar 2026` does.
    pub fn spells_its_order(&self) -> bool {
        let [day_first, month_first, year_first] = self.orders;
        day_first == month_first && month_first == year_first
    }

    /// Returns whether two orders give two different dates.
    pub fn is_doubtful(&self) -> bool {
        let mut dates = self.orders.iter().flatten();
        let first = dates.next();
        dates.any(|date| Some(date) != first)
    }

    /// Returns the moment in `order`, or else in the first order that gives one.
    pub fn moment(&self, order: DateOrder) -> Moment {
        let date = self
            .in_order(order)
            .or_else(|| self.orders.into_iter().flatten().next());
        Moment::new(date.unwrap_or_default(), self.time)
    }
}

/// Reads a trimmed cell as a date, with or without a time.
#[inline]
pub fn read_date(cell: &[u8]) -> Option<WrittenDate> {
    if names::starts_with_other_word(cell) {
        return None;
    }
    quick::read(cell).or_else(|| full::read(cell))
}

/// Returns whether the cell is a date such as `2026-03-31`, which is the canonical spelling.
#[inline]
pub fn is_iso_day(cell: &[u8]) -> bool {
    quick::read_iso(cell).is_some()
}

/// Returns the date with these numbers, if the calendar has it.
#[inline]
fn calendar_date(year: u32, month: u32, day: u32) -> Option<Date> {
    if year == 0 {
        return None;
    }
    let year = i16::try_from(year).ok()?;
    let month = i8::try_from(month).ok()?;
    let day = i8::try_from(day).ok()?;
    Date::new(year, month, day).ok()
}

/// Returns the dates of a cell that leaves no doubt about its order.
#[inline]
fn in_every_order(date: Option<Date>) -> DatesByOrder {
    [date; 3]
}

/// Returns the dates of a cell that ends with its full year, and so cannot be year-first.
#[inline]
fn with_year_last(first: u32, second: u32, year: u32) -> DatesByOrder {
    let day_first = calendar_date(year, second, first);
    let month_first = calendar_date(year, first, second);
    [day_first, month_first, None]
}

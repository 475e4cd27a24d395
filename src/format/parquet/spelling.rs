//! How each of Parquet's types is written as a cell.

use std::io::Write;

use std::ops::RangeInclusive;

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time, date};
use jiff::tz::{Offset, TimeZone};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::data_type::{ByteArray, FixedLenByteArray, Int96};
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescriptor;

use crate::format::workbook::without_noise;
use crate::format::{CellType, TypedRow};
use crate::value::words::hex;
use crate::value::{Amount, DateOrder, Decimal, date_of_day, write_iso_day};

/// The digits that 128 bits hold.
const MOST_DIGITS: i32 = 38;
const NANOSECONDS_PER_MICROSECOND: i128 = 1000;
const NANOSECONDS_PER_MILLISECOND: i128 = 1_000_000;

/// A number that is written in so few bytes has no noise.
const MOST_BYTES_WITHOUT_NOISE: usize = 12;

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);

/// What a column's stored values stand for.
#[derive(Debug, Clone)]
pub enum Meaning {
    AsStored,
    Unsigned,
    Decimal {
        scale: u8,
    },
    Date,
    Time {
        unit_nanoseconds: i128,
    },
    Timestamp {
        unit_nanoseconds: i128,
        /// A moment is stored in UTC, and written in this zone. A clock's reading has none.
        zone: Option<TimeZone>,
    },
    Interval,
    Uuid,
}

impl Meaning {
    /// Newer writers give a logical type, and older ones only a converted type.
    pub fn of(column: &ColumnDescriptor, zone: &TimeZone) -> Result<Meaning> {
        let nanoseconds_in = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => NANOSECONDS_PER_MILLISECOND,
            TimeUnit::MICROS => NANOSECONDS_PER_MICROSECOND,
            TimeUnit::NANOS => 1,
        };
        let time = |unit: &TimeUnit| Meaning::Time {
            unit_nanoseconds: nanoseconds_in(unit),
        };
        let timestamp = |unit: &TimeUnit, is_utc: bool| Meaning::Timestamp {
            unit_nanoseconds: nanoseconds_in(unit),
            zone: is_utc.then(|| zone.clone()),
        };
        Ok(match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Uuid), _) => Meaning::Uuid,
            (Some(LogicalType::Time(kind)), _) => time(&kind.unit),
            (Some(LogicalType::Timestamp(kind)), _) => {
                timestamp(&kind.unit, kind.is_adjusted_to_u_t_c)
            }
            (_, ConvertedType::TIME_MILLIS) => time(&TimeUnit::MILLIS),
            (_, ConvertedType::TIME_MICROS) => time(&TimeUnit::MICROS),
            (_, ConvertedType::TIMESTAMP_MILLIS) => timestamp(&TimeUnit::MILLIS, true),
            (_, ConvertedType::TIMESTAMP_MICROS) => timestamp(&TimeUnit::MICROS, true),
            (_, ConvertedType::INTERVAL) => Meaning::Interval,
            (_, ConvertedType::DATE) => Meaning::Date,
            (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => Meaning::Unsigned,
            (_, ConvertedType::DECIMAL) => match u8::try_from(column.type_scale()) {
                Ok(scale) if column.type_precision() <= MOST_DIGITS => Meaning::Decimal { scale },
                _ => {
                    let name = column.name();
                    return Err(ParquetError::NYI(format!(
                        "the column {name} has over {MOST_DIGITS} digits"
                    )));
                }
            },
            _ => Meaning::AsStored,
        })
    }
}

/// A value of one of the physical types.
pub trait Stored {
    fn write(&self, meaning: &Meaning, out: &mut TypedRow);

    /// Returns whether JSON would write it without quotes.
    fn is_number(meaning: &Meaning) -> bool {
        matches!(
            meaning,
            Meaning::AsStored | Meaning::Unsigned | Meaning::Decimal { .. }
        )
    }
}

impl Stored for bool {
    fn write(&self, _: &Meaning, out: &mut TypedRow) {
        out.push(CellType::Undeclared, if *self { b"true" } else { b"false" });
    }
}

impl Stored for i32 {
    #[inline]
    fn write(&self, meaning: &Meaning, out: &mut TypedRow) {
        match *meaning {
            Meaning::Unsigned => i64::from(self.cast_unsigned()).write(meaning, out),
            _ => i64::from(*self).write(meaning, out),
        }
    }
}

impl Stored for i64 {
    #[inline]
    fn write(&self, meaning: &Meaning, out: &mut TypedRow) {
        let is_written = match *meaning {
            Meaning::Decimal { scale } => return write_decimal((*self).into(), scale, out),
            Meaning::Date if self.unsigned_abs() == i32::MAX as u64 => write_infinity(*self, out),
            Meaning::Timestamp { .. } if self.unsigned_abs() == i64::MAX as u64 => {
                write_infinity(*self, out)
            }
            Meaning::Date => write_day(*self, out),
            Meaning::Time { unit_nanoseconds } => {
                write_time(i128::from(*self) * unit_nanoseconds, out)
            }
            Meaning::Timestamp {
                unit_nanoseconds,
                ref zone,
            } => write_moment(i128::from(*self) * unit_nanoseconds, zone.as_ref(), out),
            Meaning::AsStored | Meaning::Unsigned | Meaning::Interval | Meaning::Uuid => None,
        };
        // A whole number may be an ID, and so is left for its column to decide. A day beyond the
        // calendar is written as its number too.
        if is_written.is_none() {
            let mut buffer = itoa::Buffer::new();
            let digits = match *meaning {
                Meaning::Unsigned => buffer.format(self.cast_unsigned()),
                _ => buffer.format(*self),
            };
            out.push(CellType::Undeclared, digits.as_bytes());
        }
    }
}

/// The timestamp of older writers.
impl Stored for Int96 {
    fn write(&self, _: &Meaning, out: &mut TypedRow) {
        let within_second = self
            .to_nanos()
            .wrapping_sub(self.to_seconds().wrapping_mul(1_000_000_000));
        let nanoseconds = i128::from(self.to_seconds()) * 1_000_000_000 + i128::from(within_second);
        if write_moment(nanoseconds, None, out).is_none() {
            self.to_seconds().write(&Meaning::AsStored, out);
        }
    }

    fn is_number(_: &Meaning) -> bool {
        false
    }
}

impl Stored for f32 {
    fn write(&self, _: &Meaning, out: &mut TypedRow) {
        write_float(self, out);
    }
}

impl Stored for f64 {
    fn write(&self, _: &Meaning, out: &mut TypedRow) {
        let (cell, start) = write_float(self, out);
        if cell.len() - start > MOST_BYTES_WITHOUT_NOISE {
            cell.truncate(start);
            // Adding zero turns -0 into 0.
            write!(cell, "{}", without_noise(*self, 0) + 0.0).expect("a vector takes any bytes");
        }
    }
}

impl Stored for ByteArray {
    #[inline]
    fn write(&self, meaning: &Meaning, out: &mut TypedRow) {
        let bytes = self.data();
        match *meaning {
            Meaning::Decimal { scale } => {
                // It is big-endian and in two's complement, with any number of bytes.
                let sign = -i128::from(bytes.first().is_some_and(|first| *first >= 0x80));
                let units = bytes
                    .iter()
                    .fold(sign, |units, byte| units << 8 | i128::from(*byte));
                write_decimal(units, scale, out);
            }
            Meaning::Interval if bytes.len() == 12 => write_interval(bytes, out),
            Meaning::Uuid if bytes.len() == 16 => {
                let groups = [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex(&bytes[group]));
                out.push(CellType::Text, groups.join("-").as_bytes());
            }
            _ if bytes.is_ascii() || simdutf8::basic::from_utf8(bytes).is_ok() => {
                out.push(CellType::Undeclared, bytes);
            }
            _ => out.push(CellType::Text, hex(bytes).as_bytes()),
        }
    }

    fn is_number(meaning: &Meaning) -> bool {
        matches!(meaning, Meaning::Decimal { .. })
    }
}

impl Stored for FixedLenByteArray {
    fn write(&self, meaning: &Meaning, out: &mut TypedRow) {
        ByteArray::write(self, meaning, out);
    }

    fn is_number(meaning: &Meaning) -> bool {
        ByteArray::is_number(meaning)
    }
}

#[inline]
fn write_decimal(units: i128, scale: u8, out: &mut TypedRow) {
    let cell_type = match scale {
        0 => CellType::Undeclared,
        _ => CellType::Amount(Decimal::Point),
    };
    Amount::new(units, scale).write(out.start_cell(cell_type));
}

/// Writes the shortest number that is stored as this float, which is the one that was meant.
/// Returns the row's bytes, and where the number starts in them.
fn write_float<'a>(
    float: &dyn std::fmt::Display,
    out: &'a mut TypedRow,
) -> (&'a mut Vec<u8>, usize) {
    let cell = out.start_cell(CellType::Amount(Decimal::Point));
    let start = cell.len();
    write!(cell, "{float}").expect("a vector takes any bytes");
    (cell, start)
}

/// Writes months, days and milliseconds as a duration of ISO 8601.
fn write_interval(bytes: &[u8], out: &mut TypedRow) {
    let (numbers, _) = bytes.as_chunks();
    let [months, days, milliseconds] =
        [0, 1, 2].map(|position| u32::from_le_bytes(numbers[position]));
    let seconds = Amount::new(milliseconds.into(), 3).without_trailing_zeros();
    out.push(
        CellType::Text,
        format!("P{months}M{days}DT{seconds}S").as_bytes(),
    );
}

/// Databases store an endless date as the largest number, or as its negative.
fn write_infinity(stored: i64, out: &mut TypedRow) -> Option<()> {
    let text = if stored < 0 { "-infinity" } else { "infinity" };
    out.push(CellType::Undeclared, text.as_bytes());
    Some(())
}

// These write nothing, and return `None`, for what lies beyond the calendar.

#[inline]
fn write_day(days: i64, out: &mut TypedRow) -> Option<()> {
    /// The days from 1 January 0000 to 31 December 9999.
    const DAYS: RangeInclusive<i32> = -719_528..=2_932_896;
    let day = date_of_day(i32::try_from(days).ok().filter(|day| DAYS.contains(day))?);
    write_iso_day(day, out.start_cell(CellType::Date(DateOrder::Ymd)));
    Some(())
}

fn write_time(nanoseconds: i128, out: &mut TypedRow) -> Option<()> {
    let time = moment_after_epoch(nanoseconds)?.time();
    out.push(CellType::Undeclared, time.to_string().as_bytes());
    Some(())
}

/// A data frame has no type for days, and stores each as its midnight.
fn write_moment(nanoseconds: i128, zone: Option<&TimeZone>, out: &mut TypedRow) -> Option<()> {
    let mut moment = moment_after_epoch(nanoseconds)?;
    let mut offset_minutes = 0;
    if let (Some(zone), Ok(instant)) = (zone, Offset::UTC.to_timestamp(moment)) {
        offset_minutes = zone.to_offset(instant).seconds() / 60;
        moment = moment_after_epoch(nanoseconds + i128::from(offset_minutes) * 60_000_000_000)?;
    }
    let cell = out.start_cell(CellType::Date(DateOrder::Ymd));
    write_iso_day(moment.date(), cell);
    let time = moment.time();
    let written = match zone {
        None if time == Time::midnight() => Ok(()),
        None => write!(cell, " {time}"),
        Some(_) if offset_minutes == 0 => write!(cell, " {time}Z"),
        Some(_) => {
            let sign = if offset_minutes < 0 { '-' } else { '+' };
            let minutes = offset_minutes.abs();
            write!(cell, " {time}{sign}{:02}:{:02}", minutes / 60, minutes % 60)
        }
    };
    written.expect("a vector takes any bytes");
    Some(())
}

fn moment_after_epoch(nanoseconds: i128) -> Option<DateTime> {
    let seconds = nanoseconds.div_euclid(1_000_000_000).try_into().ok()?;
    let since = SignedDuration::new(seconds, nanoseconds.rem_euclid(1_000_000_000) as i32);
    EPOCH
        .checked_add(since)
        .ok()
        .filter(|moment| moment.year() >= 0)
}

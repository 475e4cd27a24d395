//! Reads dates as banks and spreadsheets write them.

use std::sync::LazyLock;

use jiff::SignedDuration;

use jiff::civil::{Date, Time};
use serde::{Deserialize, Serialize};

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

/// A cell's date in each order that gives one, indexed by [`DateOrder`].
pub type Orders = [Option<Date>; 3];

/// A day, and a time on it. A date alone is its midnight.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moment {
    pub date: Date,
    time: Time,
    offset_minutes: i16,
}

impl Moment {
    /// Appends the one spelling that equal moments share: ISO, and in UTC if an offset was given.
    pub fn write_canonical(self, out: &mut Vec<u8>) {
        let mut at = self.date.to_datetime(self.time);
        if self.offset_minutes != 0 {
            at = at.saturating_sub(SignedDuration::from_mins(self.offset_minutes.into()));
        }
        let two = |number: i16| [b'0' + (number / 10 % 10) as u8, b'0' + (number % 10) as u8];
        let ([c, cc], [y, yy]) = (two(at.year() / 100), two(at.year() % 100));
        let ([m, mm], [d, dd]) = (two(at.month().into()), two(at.day().into()));
        out.extend_from_slice(&[c, cc, y, yy, b'-', m, mm, b'-', d, dd]);
        if at.time() != Time::midnight() {
            let [[h, hh], [m, mm], [s, ss]] =
                [at.hour(), at.minute(), at.second()].map(|part| two(part.into()));
            out.extend_from_slice(&[b'T', h, hh, b':', m, mm, b':', s, ss]);
            if at.subsec_nanosecond() != 0 {
                out.extend_from_slice(format!(".{:09}", at.subsec_nanosecond()).as_bytes());
            }
        }
    }

    /// The date, unless there is a time too.
    pub fn plain_date(self) -> Option<Date> {
        (self.time == Time::midnight()).then_some(self.date)
    }

    /// The date as a number, for distances.
    pub fn day(self) -> i32 {
        day_of(self.date)
    }

    /// The day that a spreadsheet stores as this number.
    pub fn from_serial(cell: &[u8]) -> Option<Moment> {
        let days: i64 = str::from_utf8(cell)
            .ok()?
            .parse()
            .ok()
            .filter(|days| (10_000..80_000).contains(days))?;
        let date = Date::constant(1899, 12, 30)
            .checked_add(SignedDuration::from_hours(24 * days))
            .ok()?;
        Some(Moment {
            date,
            time: Time::midnight(),
            offset_minutes: 0,
        })
    }
}

#[derive(Debug, Clone, Copy)]
pub struct WrittenDate {
    /// A date that spells out its order, such as ISO, has the same day in all three.
    pub orders: Orders,
    /// The mark between the numbers; 0 for a compact date such as `20260331`.
    pub separator: u8,
    time: Time,
    offset_minutes: i16,
}

impl WrittenDate {
    pub fn spells_its_order(&self) -> bool {
        self.orders == [self.orders[0]; 3]
    }

    /// Whether two orders give two days.
    pub fn is_doubtful(&self) -> bool {
        let mut days = self.orders.iter().flatten();
        days.next()
            .is_some_and(|first| days.any(|day| day != first))
    }

    /// The moment in `order`, or in the first order that gives one.
    pub fn moment(&self, order: DateOrder) -> Moment {
        let date = self.orders[order as usize].or_else(|| self.orders.into_iter().flatten().next());
        Moment {
            date: date.unwrap_or_default(),
            time: self.time,
            offset_minutes: self.offset_minutes,
        }
    }
}

/// A date as a number of days.
pub fn day_of(date: Date) -> i32 {
    (date.duration_since(Date::constant(1970, 1, 1)).as_secs() / 86_400) as i32
}

/// The date that [`day_of`] gives this number for.
pub fn date_of_day(day: i32) -> Date {
    Date::constant(1970, 1, 1).saturating_add(SignedDuration::from_hours(24 * i64::from(day)))
}

/// Reads a trimmed cell.
#[inline]
pub fn read_date(cell: &[u8]) -> Option<WrittenDate> {
    read_plain(cell).or_else(|| read_any(cell))
}

/// Whether the cell is a day in canonical form.
#[inline(always)]
pub fn is_iso_day(cell: &[u8]) -> bool {
    matches!(cell, [_, _, _, _, b'-', _, _, b'-', _, _]) && read_plain(cell).is_some()
}

/// The usual ten characters, with no loop.
#[inline(always)]
fn read_plain(cell: &[u8]) -> Option<WrittenDate> {
    let two = |a: u8, b: u8| {
        (a.is_ascii_digit() && b.is_ascii_digit())
            .then(|| u32::from(a - b'0') * 10 + u32::from(b - b'0'))
    };
    let (orders, separator) = match *cell {
        [c, cc, y, yy, b'-', m, mm, b'-', d, dd] => (
            [Some(day(
                two(c, cc)? * 100 + two(y, yy)?,
                two(m, mm)?,
                two(d, dd)?,
            )?); 3],
            b'-',
        ),
        [
            a,
            aa,
            mark @ (b'.' | b'/' | b'-'),
            b,
            bb,
            again,
            c,
            cc,
            y,
            yy,
        ] if mark == again => {
            let (a, b, year) = (two(a, aa)?, two(b, bb)?, two(c, cc)? * 100 + two(y, yy)?);
            ([day(year, b, a), day(year, a, b), None], mark)
        }
        _ => return None,
    };
    (orders != [None; 3]).then_some(WrittenDate {
        orders,
        separator,
        time: Time::midnight(),
        offset_minutes: 0,
    })
}

#[inline]
fn day(year: u32, month: u32, day: u32) -> Option<Date> {
    let year = i16::try_from(year).ok().filter(|year| *year > 0)?;
    Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
}

/// A number and how many digits it has, or a month's name.
#[derive(Clone, Copy)]
enum Part {
    Number(u32, usize),
    Month(u32),
}

fn read_any(cell: &[u8]) -> Option<WrittenDate> {
    use Part::{Month, Number};
    if !(6..=60).contains(&cell.len()) || starts_with_other_word(cell) {
        return None;
    }
    let mut rest = str::from_utf8(cell).ok()?;
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let (orders, separator) = if matches!(digits, 8 | 12 | 14) {
        let number: u32 = rest[..8].parse().ok()?;
        rest = &rest[8..];
        let modern =
            |year, month, date| day(year, month, date).filter(|_| (1900..2100).contains(&year));
        let (a, b, year) = (number / 1_000_000, number / 10_000 % 100, number % 10_000);
        let year_first = modern(number / 10_000, number / 100 % 100, number % 100);
        (
            if year_first.is_some() {
                [year_first; 3]
            } else {
                [modern(year, b, a), modern(year, a, b), None]
            },
            0,
        )
    } else {
        if let Some((word, after)) = rest.split_once([' ', ','])
            && WEEKDAYS.iter().any(|name| {
                word.len() >= 3
                    && name
                        .get(..word.len())
                        .is_some_and(|start| start.eq_ignore_ascii_case(word))
            })
        {
            rest = after.trim_start();
        }
        let first = part(&mut rest)?;
        let separator = rest.bytes().next()?;
        let second = skip_gap(&mut rest).and_then(|()| part(&mut rest))?;
        let again = rest.bytes().next()?;
        let third = skip_gap(&mut rest).and_then(|()| part(&mut rest))?;
        let full = |year, digits| {
            if digits == 4 {
                year
            } else {
                year + if year < 69 { 2000 } else { 1900 }
            }
        };
        let orders = match (first, second, third) {
            (Number(d, ..=2), Month(m), Number(y, n @ (2 | 4)))
            | (Month(m), Number(d, ..=2), Number(y, n @ (2 | 4))) => [day(full(y, n), m, d); 3],
            (Number(y, 4), Month(m), Number(d, ..=2)) => [day(y, m, d); 3],
            _ if separator.is_ascii() && (separator != again || separator == b',') => return None,
            (Number(y, 4), Number(m, ..=2), Number(d, ..=2)) => [day(y, m, d); 3],
            _ if separator == b' ' => return None,
            (Number(a, ..=2), Number(b, ..=2), Number(y, 4)) => [day(y, b, a), day(y, a, b), None],
            // `1.2.10` is a version number.
            (Number(_, 1), Number(_, 1), Number(_, 2)) if separator == b'.' => return None,
            (Number(a, n @ ..=2), Number(b, ..=2), Number(c, 2)) => [
                day(full(c, 2), b, a),
                day(full(c, 2), a, b),
                day(full(a, 2), b, c).filter(|_| n == 2),
            ],
            _ => return None,
        };
        rest = rest.trim_start_matches(['.', '日', '일']);
        (orders, separator)
    };
    let (time, offset_minutes) = read_time(rest, separator == 0)?;
    (orders != [None; 3]).then_some(WrittenDate {
        orders,
        separator,
        time,
        offset_minutes,
    })
}

/// A quick test for text, which would else be taken apart as far as its first word.
#[inline]
fn starts_with_other_word(cell: &[u8]) -> bool {
    let Some(start) = cell
        .first_chunk::<3>()
        .filter(|start| start[0].is_ascii_alphabetic() && start.is_ascii())
    else {
        return false;
    };
    let start = start.map(|byte| byte.to_ascii_lowercase());
    !WEEKDAYS.iter().any(|name| name.as_bytes()[..3] == start)
        && !str::from_utf8(&start).is_ok_and(|start| MONTH_STARTS.contains_key(start))
}

fn part(rest: &mut &str) -> Option<Part> {
    if let Some((number, digits)) = number(rest, 4) {
        *rest = ["st", "nd", "rd", "th", "er"]
            .iter()
            .find_map(|ordinal| rest.strip_prefix(ordinal))
            .unwrap_or(rest);
        return Some(Part::Number(number, digits));
    }
    let (word, after) = rest.split_at(
        rest.find(|c: char| !c.is_alphabetic())
            .unwrap_or(rest.len()),
    );
    if !(3..=LONGEST_MONTH).contains(&word.len()) {
        return None;
    }
    *rest = after;
    MONTH_STARTS
        .get(&word.to_lowercase()[..])
        .copied()?
        .map(Part::Month)
}

/// Takes up to `most` digits.
fn number(rest: &mut &str, most: usize) -> Option<(u32, usize)> {
    let digits = rest
        .bytes()
        .take(most)
        .take_while(u8::is_ascii_digit)
        .count();
    let number = rest[..digits].parse().ok()?;
    *rest = &rest[digits..];
    Some((number, digits))
}

/// Steps over what stands between two parts. Only a month's name may touch a number.
fn skip_gap(rest: &mut &str) -> Option<()> {
    *rest = rest
        .strip_prefix(['.', '/', '-', ',', '年', '月', '년', '월'])
        .unwrap_or(rest)
        .trim_start_matches([' ', ',']);
    *rest = rest.strip_prefix("de ").unwrap_or(rest);
    (!rest.is_empty()).then_some(())
}

/// What follows a date: nothing, or a time with an optional offset from UTC.
fn read_time(text: &str, compact: bool) -> Option<(Time, i16)> {
    if text.is_empty() {
        return Some((Time::midnight(), 0));
    }
    let mut rest = text.trim_start_matches([' ', 'T', ',']);
    let rest = &mut rest;
    let take = |rest: &mut &str, marks: &[char]| {
        rest.strip_prefix(marks)
            .map(|after| *rest = after)
            .is_some()
    };
    let (mut hour, _) = number(rest, 2)?;
    let next = |rest: &mut &str| {
        (take(rest, &[':']) || compact)
            .then(|| number(rest, 2))
            .flatten()
            .filter(|(_, n)| *n == 2)
    };
    let (minute, _) = next(rest)?;
    let (second, _) = next(rest).unwrap_or_default();
    let (fraction, digits) = if take(rest, &['.', ',']) {
        number(rest, 9)?
    } else {
        (0, 9)
    };
    *rest = rest.trim_start();
    if let Some(half) = rest.get(..2).and_then(|word| {
        ["am", "pm"]
            .iter()
            .position(|half| word.eq_ignore_ascii_case(half))
    }) {
        hour = Some(hour).filter(|hour| *hour <= 12)? % 12 + 12 * half as u32;
        *rest = rest[2..].trim_start();
    }
    let time = Time::new(
        hour as i8,
        minute as i8,
        second as i8,
        (fraction * 10u32.pow(9 - digits as u32)) as i32,
    )
    .ok()?;
    // Open Financial Exchange writes `[-5:EST]`.
    let zone = rest
        .strip_prefix('[')
        .and_then(|zone| zone.strip_suffix(']')?.split(':').next());
    let mut zone = zone.unwrap_or_else(|| {
        ["Z", "UTC", "GMT"]
            .iter()
            .find_map(|name| rest.strip_prefix(name))
            .unwrap_or(rest)
    });
    if matches!(zone, "" | "0") {
        return Some((time, 0));
    }
    let sign = if zone.starts_with('-') { -1 } else { 1 };
    let (hours, _) = take(&mut zone, &['+', '-']).then(|| number(&mut zone, 2))??;
    take(&mut zone, &[':']);
    let (minutes, _) = number(&mut zone, 2).unwrap_or_default();
    zone.is_empty()
        .then_some((time, sign * (hours * 60 + minutes) as i16))
}

/// In bytes.
const LONGEST_MONTH: usize = 10;

/// Each start of a month's name, with that month unless several share it.
static MONTH_STARTS: LazyLock<foldhash::HashMap<&str, Option<u32>>> = LazyLock::new(|| {
    let mut starts = foldhash::HashMap::default();
    for (month, name) in (1..)
        .zip(MONTHS)
        .flat_map(|(month, names)| names.split(' ').map(move |name| (month, name)))
    {
        for start in (3..=name.len()).filter_map(|length| name.get(..length)) {
            starts
                .entry(start)
                .or_insert(Some(month))
                .take_if(|known| *known != month);
        }
    }
    starts
});

const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// English, German, French, Spanish, Italian, Dutch, Portuguese and Scandinavian. Any start of
/// three letters or more will do, if only one month has it.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio januari janeiro",
    "february februar février fevrier febrero febbraio februari fevereiro",
    "march märz maerz mrz mars marzo maart mrt março marts",
    "april avril abril aprile",
    "may mai mayo maggio mei maio maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus augusti",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro desember",
];

#[cfg(test)]
mod tests {
    use super::*;

    fn canonical(cell: &str, order: DateOrder) -> Option<String> {
        let mut out = Vec::new();
        read_date(cell.as_bytes())?
            .moment(order)
            .write_canonical(&mut out);
        String::from_utf8(out).ok()
    }

    #[test]
    fn every_spelling_gives_its_day() {
        #[rustfmt::skip]
        let cells = [
            "2026-03-31", "2026/3/31", "31/03/2026", "3/31/2026", "31.03.2026", "31.03.26", "20260331", "31032026", "2026.03.31.",
            "31 Mar 2026", "31-MAR-26", "31MAR2026", "March 31st, 2026", "Mar 31, 2026", "31. März 2026", "31 de marzo de 2026",
            "Tue, 31 Mar 2026", "2026年3月31日", "2026-03-31 00:00:00", "2026-03-31T00:00:00.000Z", "3/31/2026 12:00 AM",
            "20260331000000[0:GMT]", "31. 3. 2026",
        ];
        for cell in cells {
            assert_eq!(
                canonical(cell, DateOrder::Dmy).as_deref(),
                Some("2026-03-31"),
                "{cell}"
            );
        }
    }

    #[test]
    fn times_compare_as_instants() {
        for cell in [
            "2026-03-31 13:05:00",
            "31/03/2026 1:05 pm",
            "2026-03-31T15:05+02:00",
            "20260331080500[-5:EST]",
        ] {
            assert_eq!(
                canonical(cell, DateOrder::Dmy).as_deref(),
                Some("2026-03-31T13:05:00"),
                "{cell}"
            );
        }
    }

    #[test]
    fn the_order_decides_a_doubtful_date() {
        let days = DateOrder::ALL.map(|order| canonical("01/02/03", order).unwrap());
        assert_eq!(days, ["2003-02-01", "2003-01-02", "2001-02-03"]);
    }

    #[test]
    fn other_text_is_no_date() {
        for cell in [
            "2026-02-30",
            "31/31/2026",
            "12345678",
            "1.2.10",
            "10.0.0.1",
            "12/29",
            "1,234.50",
            "2026-03-31 rent",
            "1 12 2026",
        ] {
            assert!(read_date(cell.as_bytes()).is_none(), "{cell}");
        }
    }

    #[test]
    fn the_quick_reader_agrees_with_the_full_one() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..20_000 {
            let (a, b, year) = (random.u8(..34), random.u8(..34), random.u16(..3000));
            let mark = ['.', '/', '-'][random.usize(..3)];
            let cell = if random.bool() {
                format!("{year:04}-{a:02}-{b:02}")
            } else {
                format!("{a:02}{mark}{b:02}{mark}{year:04}")
            };
            assert_eq!(
                format!("{:?}", read_plain(cell.as_bytes())),
                format!("{:?}", read_any(cell.as_bytes())),
                "{cell}"
            );
        }
    }
}

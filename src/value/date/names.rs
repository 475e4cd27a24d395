//! The names of months and weekdays.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::value::word_starts::WordStarts;

/// A name may be cut short, but not to fewer bytes than this.
const SHORTEST_NAME_BYTES: usize = 3;

/// The length of `septiembre`.
const LONGEST_MONTH_BYTES: usize = 10;

const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// Each month in English, German, French, Spanish, Italian, Dutch, Portuguese and Scandinavian.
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

/// Maps each prefix of a month's name to that month's number, or to `None` if several months share
/// the prefix, as `juin` and `juillet` share `jui`.
static MONTH_BY_PREFIX: LazyLock<HashMap<&str, Option<u32>>> = LazyLock::new(|| {
    let mut month_by_prefix = HashMap::default();
    for (month, names) in (1..).zip(MONTHS) {
        for prefix in names.split(' ').flat_map(prefixes) {
            let entry = month_by_prefix.entry(prefix).or_insert(Some(month));
            if *entry != Some(month) {
                *entry = None;
            }
        }
    }
    month_by_prefix
});

/// Returns every accepted abbreviation of a name, and the name itself.
fn prefixes(name: &str) -> impl Iterator<Item = &str> {
    (SHORTEST_NAME_BYTES..=name.len()).filter_map(|length| name.get(..length))
}

/// Returns the number of the one month that `word` names or abbreviates. January is 1.
pub fn month_number(word: &str) -> Option<u32> {
    if !(SHORTEST_NAME_BYTES..=LONGEST_MONTH_BYTES).contains(&word.len()) {
        return None;
    }
    *MONTH_BY_PREFIX.get(word.to_lowercase().as_str())?
}

/// Returns whether `word` names or abbreviates a weekday, in English.
pub(super) fn is_weekday(word: &str) -> bool {
    if word.len() < SHORTEST_NAME_BYTES {
        return false;
    }
    WEEKDAYS
        .iter()
        .filter_map(|weekday| weekday.get(..word.len()))
        .any(|prefix| prefix.eq_ignore_ascii_case(word))
}

/// Returns whether the cell's first letters show that it starts with neither a weekday nor a month.
///
/// This rules out most text cheaply, before it is decoded and taken apart.
#[inline]
pub(super) fn starts_with_other_word(cell: &[u8]) -> bool {
    let Some(start) = cell.first_chunk::<SHORTEST_NAME_BYTES>() else {
        return false;
    };
    if !start[0].is_ascii_alphabetic() || !start.is_ascii() {
        return false;
    }
    static STARTS: LazyLock<WordStarts> =
        LazyLock::new(|| WordStarts::of(MONTH_BY_PREFIX.keys().copied().chain(WEEKDAYS)));
    !STARTS.may_start(start)
}

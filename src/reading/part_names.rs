//! What the names of files say about whether they are the parts of one export, or its versions.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::pattern::{DAY_OF_MONTH, MONTH, TIME, YEAR, regex};
use crate::value::words::{first_few, first_of_all};

/// Numbers that all lie above this are times or codes, and do not count parts.
const HIGHEST_FIRST_NUMBER: u64 = 99;
/// From here on a number is a year or a timestamp, unless there are about that many files.
const LEAST_YEAR: u64 = 1900;
/// Parts that are named after their first row go up in steps of at least this.
const LEAST_ROWS_IN_PART: u64 = 100;
const MOST_MISSING_NAMED: usize = 3;

const PART_WORD: &str = "(?:part|chunk|shard|split|segment|slice|page|teil)";
const MONTH_NAME: &str = "(?:jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|apr(?:il)?|may|jun[ei]?|jul[yi]?|\
    aug(?:ust)?|sep(?:t|tember)?|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?)";

/// A file's name, taken apart.
#[derive(Debug)]
struct PartName<'a> {
    name: &'a str,
    /// The letters that are left without dates, numbers and the ending.
    family: String,
    /// The date, or whatever else tells one export from the next.
    version: String,
    /// The time of day, where it may differ between the parts of one export.
    own_time: String,
    numbers: Vec<u64>,
    /// The 3 in `1 of 3`.
    stated_count: Option<u64>,
    /// It has a word such as `part` before its number.
    says_part: bool,
}

/// Files, sorted into the exports that they seem to belong to.
pub struct Exports<'a>(Vec<Vec<PartName<'a>>>);

impl<'a> Exports<'a> {
    pub fn of(names: &'a [String]) -> Exports<'a> {
        let habits = Habits::of(names);
        let mut exports = BTreeMap::<_, Vec<_>>::new();
        for name in names {
            let part = PartName::of(name, &habits);
            let export = (part.family.clone(), part.version.clone());
            exports.entry(export).or_default().push(part);
        }
        Exports(exports.into_values().collect())
    }

    /// Returns the names in the last export that has numbered parts, if any has.
    pub fn numbered_parts(&self) -> Option<Vec<String>> {
        let parts = self.0.iter().rfind(|parts| is_numbered(parts))?;
        Some(parts.iter().map(|part| part.name.to_owned()).collect())
    }

    /// Returns whether the files can hardly be anything but one export. `ledger1` and `ledger2`
    /// can.
    #[cfg(any(feature = "gui", test))]
    pub fn are_plainly_one(&self) -> bool {
        let [parts] = &self.0[..] else {
            return false;
        };
        let is_plain = |part: &PartName| part.says_part || part.numbers.last() == Some(&0);
        is_numbered(parts) && parts.iter().any(is_plain)
    }

    /// Says in sentences why the files may not be one whole export.
    pub fn doubts(&self) -> Vec<String> {
        let mut doubts = Vec::from_iter(self.mixture());
        doubts.extend(self.0.iter().filter_map(|parts| shortfall(parts)));
        doubts
    }

    fn mixture(&self) -> Option<String> {
        let parts = self.0.iter().find(|parts| is_numbered(parts))?;
        let first = &parts[0];
        let other = self.0.iter().flatten().find(|other| {
            let is_repeat = other.numbers == first.numbers && other.own_time != first.own_time;
            other.family == first.family && (other.version != first.version || is_repeat)
        })?;
        let names = first_of_all(&[first.name.to_owned(), other.name.to_owned()]);
        Some(format!(
            "Its parts seem to be from several exports, as {names} are."
        ))
    }
}

fn is_numbered(parts: &[PartName]) -> bool {
    let first = &parts[0].numbers;
    let is_small = |position: usize| {
        let differs = |part: &PartName| part.numbers.get(position) != first.get(position);
        let mut numbers = parts.iter().filter_map(|part| part.numbers.get(position));
        parts.iter().any(differs)
            && (parts[0].says_part || numbers.any(|number| *number <= HIGHEST_FIRST_NUMBER))
    };
    (0..most_numbers(parts)).any(is_small)
}

fn most_numbers(parts: &[PartName]) -> usize {
    let counts = parts.iter().map(|part| part.numbers.len());
    counts.max().unwrap_or(0)
}

/// Says which parts of one export are missing, if any are.
fn shortfall(parts: &[PartName]) -> Option<String> {
    if let Some(stated) = parts.iter().filter_map(|part| part.stated_count).max()
        && (parts.len() as u64) < stated
    {
        let found = parts.len();
        return Some(format!(
            "Its names say that there are {stated} parts, but it has {found}."
        ));
    }
    if !is_numbered(parts) {
        return None;
    }
    // In `data_0_1_2`, the last number starts again for each value of those before it.
    let number_at = |part: &PartName, position: usize| part.numbers.get(position).copied();
    let position = (0..most_numbers(parts)).rfind(|position| {
        let first = number_at(&parts[0], *position);
        parts.iter().any(|part| number_at(part, *position) != first)
    })?;
    let mut series = BTreeMap::<_, BTreeSet<u64>>::new();
    for part in parts {
        let before = &part.numbers[..position.min(part.numbers.len())];
        // `export.csv` comes before `export-2.csv`.
        let number = number_at(part, position).unwrap_or(1);
        series.entry(before).or_default().insert(number);
    }
    series.values().find_map(holes)
}

fn holes(numbers: &BTreeSet<u64>) -> Option<String> {
    let last = *numbers.last()?;
    let steps = numbers.iter().zip(numbers.iter().skip(1));
    let least_step = steps.map(|(number, next)| next - number).min();
    let count = last - numbers.range(1..).count() as u64;
    if count == 0 || least_step >= Some(LEAST_ROWS_IN_PART) {
        return None;
    }
    let missing = (1..last).filter(|number| !numbers.contains(number));
    let named = missing.take(MOST_MISSING_NAMED).map(|n| n.to_string());
    let named = first_few(&Vec::from_iter(named), count);
    Some(format!(
        "The numbers of its parts go up to {last}, but leave out {named}."
    ))
}

/// What only all names together can show.
struct Habits {
    /// What stands before the `aa` and `ab` with which `split` counts.
    before_letters: Option<String>,
    /// A `0001` follows a date, so such digits count parts and are no time of day.
    counts_after_date: bool,
    file_count: u64,
}

impl Habits {
    fn of(names: &[String]) -> Habits {
        static LETTERS: LazyLock<Regex> = LazyLock::new(|| regex(r"^(.*)aa(\..*)?$"));
        let names: BTreeSet<String> = names.iter().map(|name| name.to_lowercase()).collect();
        let before_letters = names.iter().find_map(|name| {
            let found = LETTERS.captures(name)?;
            let ending = found.get(2).map_or("", |ending| ending.as_str());
            let has_next = |letters| names.contains(&format!("{}{letters}{ending}", &found[1]));
            (has_next("ab") || has_next("ac")).then(|| found[1].to_owned())
        });
        let counts_after_date = names.iter().any(|name| {
            let time = DATE.captures(name).and_then(|found| found.name("time"));
            time.is_some_and(|time| matches!(time.as_str().parse(), Ok(1 | 2)))
        });
        Habits {
            before_letters,
            counts_after_date,
            file_count: names.len() as u64,
        }
    }

    /// Turns `xab` into `x part 1`.
    fn with_letters_as_number(&self, name: String) -> String {
        let before = self.before_letters.as_deref().unwrap_or("x");
        let rest = name.strip_prefix(before).unwrap_or_default();
        match rest.as_bytes() {
            [high @ b'a'..=b'z', low @ b'a'..=b'z', ending @ ..]
                if ending.is_empty() || (ending[0] == b'.' && self.before_letters.is_some()) =>
            {
                let number = u32::from(high - b'a') * 26 + u32::from(low - b'a');
                format!("{before} part {number}{}", &rest[2..])
            }
            _ => name,
        }
    }
}

/// A day in any order or a month, and perhaps a time.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let day = [
        format!("{YEAR}[-_. ]?{MONTH}[-_. ]?{DAY_OF_MONTH}"),
        format!(r"{YEAR}[-.]\d\d?[-.]\d\d?"),
        format!(r"[0-3]?\d[-_. ][0-3]?\d[-_. ]{YEAR}"),
        format!(r"[0-3]\d[0-3]\d{YEAR}"),
        format!(r"\d\d?[-_. ]?{MONTH_NAME}(?:[-_. ]?(?:{YEAR}|\d\d))?"),
        format!(r"(?:^|[^a-z]){MONTH_NAME}[-_. ]?\d\d?(?:[-_., ]+{YEAR})?"),
        format!(r"{YEAR}[-_. ]{MONTH}|{MONTH}[-_. ]{YEAR}"),
        r"\d\d[-.]\d\d[-.]\d\d|\d\d[-.]\d\d".to_owned(),
    ]
    .join("|");
    let time = format!(r"(?:[-_.t ]| at )?(?<time>{TIME})");
    regex(&format!(
        r"(?<before>^|\D)(?<day>{day})(?:{time})?(?<after>\D|$)"
    ))
});

impl<'a> PartName<'a> {
    fn of(name: &'a str, habits: &Habits) -> PartName<'a> {
        static RANDOM: LazyLock<Regex> =
            LazyLock::new(|| regex("[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}"));
        static COUNT: LazyLock<Regex> = LazyLock::new(|| regex(r"(\d)[-_ ]?of[-_ ]?(\d+)"));
        static PART: LazyLock<Regex> =
            LazyLock::new(|| regex(&format!(r"{PART_WORD}[-_. ]?(?:[mr]-)?(\d+)")));
        static VERSION: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"\(\d+\)|copy \d+|(?:^|[^a-z])(?:v|ver|version|rev|w|wk|week|kw|q|fy)[-_. ]?\d+(?:\.\d+)*",
            )
        });
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| regex("[0-9]+"));

        let text = habits.with_letters_as_number(name.to_lowercase());
        let text = RANDOM.replace_all(&text, " ");
        let mut stated_count = None;
        let text = COUNT.replace(&text, |found: &Captures| {
            stated_count = found[2].parse().ok();
            found[1].to_owned()
        });
        let mut stated_number: Option<u64> = None;
        let text = PART.replace(&text, |found: &Captures| {
            stated_number = found[1].parse().ok();
            " "
        });
        let says_part = stated_number.is_some() || stated_count.is_some();

        let mut version = String::new();
        let mut own_time = String::new();
        let text = DATE.replace_all(&text, |found: &Captures| {
            version += &found["day"];
            let mut counter = "";
            match found.name("time").map(|time| time.as_str()) {
                Some(digits) if habits.counts_after_date => counter = digits,
                Some(time) if says_part => own_time += time,
                Some(time) => version += time,
                None => {}
            }
            format!("{} {counter} {}", &found["before"], &found["after"])
        });
        let text = VERSION.replace_all(&text, |found: &Captures| {
            version += &found[0];
            " "
        });

        let mut numbers = Vec::new();
        for digits in NUMBER.find_iter(&text) {
            let is_count = |number: u64| {
                number < LEAST_YEAR.max(2 * habits.file_count) || number.is_multiple_of(1000)
            };
            match digits.as_str().parse() {
                Ok(number) if is_count(number) => numbers.push(number),
                _ if says_part => own_time += digits.as_str(),
                _ => version += digits.as_str(),
            }
        }
        numbers.extend(stated_number);
        let letters = text.trim_end_matches(".gz").trim_end_matches(".zst");
        let letters = match letters.rsplit_once('.') {
            Some((stem, ending)) if ending.chars().all(char::is_alphabetic) => stem,
            _ => letters,
        };
        PartName {
            name,
            family: letters.chars().filter(|c| c.is_alphabetic()).collect(),
            version,
            own_time,
            numbers,
            stated_count,
            says_part,
        }
    }
}

/// Orders names as people count: `export.csv`, `export-2.csv`, `export-10.csv`.
pub fn natural_order(first: &str, second: &str) -> Ordering {
    fn pieces(name: &str) -> impl Iterator<Item = (usize, &[u8])> {
        let runs = name.as_bytes();
        let runs = runs.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| match run {
            b"." => (0, run),
            [b'0'..=b'9', ..] => {
                let zeros = run.iter().take_while(|digit| **digit == b'0').count();
                (2 + run.len() - zeros, &run[zeros..])
            }
            _ => (1, run),
        })
    }
    pieces(first).cmp(pieces(second)).then(first.cmp(second))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(list: &str) -> Vec<String> {
        list.split('|').map(str::to_owned).collect()
    }

    #[test]
    fn numbered_files_are_whole_parts() {
        for list in [
            "part-0.txt|part-1.txt",
            "part-00000-0f8fad5b-d9cb-469f-a165-70867728950e-c000.snappy.parquet|\
             part-00001-7c9e6679-7425-40de-944b-e07fc1f90ae7-c000.snappy.parquet",
            "data_0_0_0.csv.gz|data_0_0_1.csv.gz|data_0_1_0.csv.gz",
            "export.csv|export-2.csv",
            "export.csv|export_part2.csv",
            "export_20260301_1.csv|export_20260301_2.csv",
            "export_20260301_0001.csv|export_20260301_0002.csv",
            "export_2026-03-01_01.csv|export_2026-03-01_02.csv",
            "export_1772355601_1.csv|export_1772355601_2.csv",
            "a_part1_20260301_090001.csv|a_part2_20260301_090007.csv",
            "000000000000.json|000000000001.json",
            "000000_0|000001_0",
            "ids 1 of 2.csv|ids 2 of 2.csv",
            "ids-0.txt|ids-10000.txt|ids-20000.txt",
            "summary-1.csv|summary-2.csv",
            "market_1.csv|market_2.csv",
            "xaa|xab|xac",
            "ids_aa.csv|ids_ab.csv",
        ] {
            let names = names(list);
            let exports = Exports::of(&names);
            assert_eq!(exports.numbered_parts().as_ref(), Some(&names), "{list}");
            assert_eq!(exports.doubts(), [""; 0], "{list}");
            assert!(
                names.is_sorted_by(|a, b| natural_order(a, b).is_le()),
                "{list}"
            );
        }
    }

    #[test]
    fn dated_files_and_copies_are_versions() {
        for list in [
            "pos-2026-03-01.csv|pos-2026-03-02.csv",
            "pos_01-03-2026.csv|pos_02-03-2026.csv",
            "pos_1.3.2026.csv|pos_2.3.2026.csv",
            "pos_01032026.csv|pos_02032026.csv",
            "pos_260301.csv|pos_260302.csv",
            "pos_20260301_0000.csv|pos_20260301_0900.csv",
            "pos_29-01-2026_11-30.csv|pos_29-01-2026_12-30.csv",
            "pos 1 Mar 2026.csv|pos 2 Mar 2026.csv",
            "pos-mar-01.csv|pos-mar-02.csv",
            "pos-2026-01.csv|pos-2026-02.csv",
            "pos-2025.csv|pos-2026.csv",
            "pos_0900.csv|pos_1200.csv",
            "pos-1772355601.csv|pos-1772442001.csv",
            "export.csv|export (1).csv|export (2).csv",
            "export.csv|export_v2.csv|export_v3.csv",
            "pos-week1.csv|pos-week2.csv",
            "pos-old.csv|pos-new.csv",
        ] {
            let names = names(list);
            let exports = Exports::of(&names);
            assert_eq!(exports.numbered_parts(), None, "{list}");
            assert_eq!(exports.doubts(), [""; 0], "{list}");
        }
    }

    #[test]
    fn holes_and_mixtures_are_doubts() {
        for (list, words) in [
            ("part-0|part-2", "go up to 2, but leave out 1."),
            ("part-2|part-3", "go up to 3, but leave out 1."),
            ("e.csv|e-3.csv", "leave out 2."),
            ("xaa|xac", "leave out 1."),
            ("d_0_0_0|d_0_1_0|d_0_1_2", "leave out 1."),
            ("e 1 of 3|e 2 of 3", "there are 3 parts, but it has 2."),
            ("e-00000-of-00002", "there are 2 parts, but it has 1."),
            ("e_20260301_1|e_20260301_2|e_20260302_1", "several exports"),
            ("part-1.csv|part-2.csv|part-1 (1).csv", "several exports"),
        ] {
            let doubts = Exports::of(&names(list)).doubts();
            assert!(doubts.concat().contains(words), "{list}: {doubts:?}");
        }
    }

    #[test]
    fn two_numbered_files_may_be_two_sides() {
        assert!(!Exports::of(&names("ledger1.csv|ledger2.csv")).are_plainly_one());
        assert!(Exports::of(&names("ids-part1.csv|ids-part2.csv")).are_plainly_one());
    }
}

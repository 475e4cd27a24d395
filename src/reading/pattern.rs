//! Sources such as `positions-*.csv`, which stand for the newest such file or the one before.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use glob::Pattern;
use regex::Regex;

use super::parts::files_below;
use super::{Exports, Source, natural_order};
use crate::error::{Error, FileFault, Result};
use crate::paths::folder_of;

pub(super) const YEAR: &str = r"(?:19|20)\d\d";
pub(super) const MONTH: &str = "(?:0[1-9]|1[0-2])";
pub(super) const DAY_OF_MONTH: &str = r"(?:0[1-9]|[12]\d|3[01])";
pub(super) const TIME: &str = r"[0-2]\d[-_.:h]?[0-5]\d(?:[-_.:]?[0-5]\d\d*)?";

/// A file that fits a pattern. The fields are compared in their order, which puts the newest last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MatchingFile {
    date_in_name: Option<NameDate>,
    modified: SystemTime,
    path: PathBuf,
}

/// A date in a file's name. The fields are compared in their order.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct NameDate {
    /// The digits of the year, the month and perhaps the day.
    day: String,
    /// The digits of the time of day that follows, if one does.
    time: String,
}

impl Source {
    pub(crate) fn is_pattern(&self) -> bool {
        self.pattern().is_some()
    }

    /// Returns whether a file at `path` would be one of this pattern's.
    pub(crate) fn would_match(&self, path: &Path) -> bool {
        let Some(pattern) = self.pattern() else {
            return false;
        };
        let real_folder = |path: &Path| dunce::canonicalize(folder_of(path)).ok();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        fits(&pattern, &name) && real_folder(path) == real_folder(&self.path)
    }

    /// Fails if its pattern fits the numbered parts of an export, and nothing says whether all are
    /// meant. `all` are its job's sources, among which a pattern may stand for two versions.
    pub(crate) fn ask_about_parts(&self, all: &[Source]) -> Result<()> {
        let is_previous = |source: &Source| source.path == self.path && source.reading.previous;
        let is_answered = self.reading.parts || self.reading.newest || all.iter().any(is_previous);
        let Some(pattern) = self.pattern().filter(|_| !is_answered) else {
            return Ok(());
        };
        let files = self.matching_files(&pattern)?.into_iter();
        let mut names: Vec<_> = files.map(|file| Source::new(file.path).name()).collect();
        names.sort_by(|a, b| natural_order(a, b));
        match Exports::of(&names).numbered_parts() {
            Some(files) => Err(Error::file_fault(
                self.name(),
                FileFault::NumberedParts { files },
            )),
            None => Ok(()),
        }
    }

    /// Returns the source with the files that its pattern, or its folder of parts, now stands for.
    pub(crate) fn resolved(&self) -> Result<Source> {
        if self.is_folder_of_parts() {
            return self.with_parts(files_below(&self.path)?);
        }
        let Some(pattern) = self.pattern() else {
            return Ok(self.clone());
        };
        let mut files = self.matching_files(&pattern)?;
        if self.reading.parts {
            return self.with_parts(files.into_iter().map(|file| file.path).collect());
        }
        let Some(mut file) = files.pop() else {
            return Err(Error::file(self.path.display(), "matches no file"));
        };
        if self.reading.previous {
            let reason = "matches only one file, so there is none before the newest";
            file = files
                .pop()
                .ok_or_else(|| Error::file(self.path.display(), reason))?;
        }
        let mut source = self.clone();
        source.path = file.path;
        Ok(source)
    }

    /// Only `*` and `?` are special, and only in the file's own name.
    fn pattern(&self) -> Option<Pattern> {
        let name = self.path.file_name()?.to_str()?;
        if !name.contains(['*', '?']) || self.path.exists() {
            return None;
        }
        Pattern::new(&name.to_lowercase().replace('[', "[[]")).ok()
    }

    /// Returns the files that fit, oldest first. They go by the dates in their names if they all
    /// have one, since copying changes times, and else by their times.
    fn matching_files(&self, pattern: &Pattern) -> Result<Vec<MatchingFile>> {
        let folder = folder_of(&self.path);
        let mut files = Vec::new();
        for entry in std::fs::read_dir(&folder)
            .map_err(Error::io("read", &folder))?
            .flatten()
        {
            let Ok(name) = entry.file_name().into_string() else {
                continue;
            };
            // These start the names of hidden files and of a spreadsheet's lock files.
            if !fits(pattern, &name) || name.starts_with(['.', '~']) {
                continue;
            }
            let path = self.path.with_file_name(&name);
            if let Ok(metadata) = std::fs::metadata(&path)
                && metadata.is_file()
                && let Ok(modified) = metadata.modified()
            {
                files.push(MatchingFile {
                    date_in_name: date_in(&name),
                    modified,
                    path,
                });
            }
        }
        if files.iter().any(|file| file.date_in_name.is_none()) {
            for file in &mut files {
                file.date_in_name = None;
            }
        }
        files.sort();
        Ok(files)
    }
}

/// The pattern is in lower case already. `glob` itself would ignore the case of ASCII letters only.
fn fits(pattern: &Pattern, name: &str) -> bool {
    pattern.matches(&name.to_lowercase())
}

/// Finds a date that starts with its year, such as `2026-03-31` or `202603`.
fn date_in(name: &str) -> Option<NameDate> {
    // A date has one separator throughout, which the `2026_11-30` in `29-01-2026_11-30` has not.
    static DAY: LazyLock<Regex> = LazyLock::new(|| {
        let forms = ["-", "_", r"\.", ""].map(|mark| [YEAR, MONTH, DAY_OF_MONTH].join(mark));
        let day = forms.join("|");
        regex(&format!(
            r"(?:^|\D)(?<day>{day})(?:[-_.T ]?(?<time>{TIME}))?(?:\D|$)"
        ))
    });
    // With a time after it, a date that ends in its year holds what looks like another date.
    static YEAR_LAST_WITH_TIME: LazyLock<Regex> = LazyLock::new(|| {
        regex(&format!(
            r"(?:^|\D)[0-3]?\d[-_.]\w{{1,3}}[-_.]{YEAR}[-_.]{TIME}(?:\D|$)"
        ))
    });
    // After other digits, `201005` is a time as likely as it is a month.
    static MONTH_ALONE: LazyLock<Regex> = LazyLock::new(|| {
        regex(&format!(
            r"(?:^\D*|[^-_. \d][-_. ]?)(?<day>{YEAR}[-_.]?{MONTH})\D*$"
        ))
    });
    let found = DAY.captures(name).or_else(|| MONTH_ALONE.captures(name))?;
    let day = found.name("day")?;
    if let Some(other) = YEAR_LAST_WITH_TIME.find(name)
        && other.range().contains(&day.start())
    {
        return None;
    }
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect();
    Some(NameDate {
        day: digits(day.as_str()),
        time: digits(found.name("time").map_or("", |time| time.as_str())),
    })
}

pub(super) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_no_date() {
        for (name, expected) in [
            ("pos_2026-03-31.csv", Some("20260331 ")),
            ("pos202603.csv", Some("202603 ")),
            ("pos_20260331201005.csv", Some("20260331 201005")),
            ("pos_2026-03-31T09-05.csv", Some("20260331 0905")),
            ("pos_201005_2026-03-31.csv", Some("20260331 ")),
            ("pos_29_01_2026_11_30.csv", None),
            ("pos_29-01-2026_11-30.csv", None),
            ("pos_29 Jan 2026_1130.csv", None),
            ("pos_29012026_1130.csv", None),
            ("pos_29-01-2026_201005.csv", None),
            ("pos_29012026_201005.csv", None),
            ("account 9920261234.csv", None),
        ] {
            let found = date_in(name).map(|date| format!("{} {}", date.day, date.time));
            assert_eq!(found.as_deref(), expected, "{name}");
        }
    }
}

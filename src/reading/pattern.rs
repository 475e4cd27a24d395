//! Sources such as `positions-*.csv`, which stand for the newest such file or the one before.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use glob::Pattern;
use regex_lite::Regex;

use super::Source;
use crate::error::{Error, Result};
use crate::paths::folder_of;

/// A file that fits a pattern. The fields are compared in their order, which puts the newest last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MatchingFile {
    /// The digits of the year, the month and perhaps the day in its name.
    date_in_name: Option<String>,
    modified: SystemTime,
    path: PathBuf,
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
        pattern.matches(&name) && real_folder(path) == real_folder(&self.path)
    }

    /// Returns the source with the file that its pattern now stands for.
    pub(crate) fn resolved(&self) -> Result<Source> {
        let Some(pattern) = self.pattern() else {
            return Ok(self.clone());
        };
        let mut files = self.matching_files(&pattern)?;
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
        Pattern::new(&name.replace('[', "[[]")).ok()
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
            if !pattern.matches(&name) || name.starts_with(['.', '~']) {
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

/// Finds a date such as `2026-03-31` or `202603`, and returns its digits.
fn date_in(name: &str) -> Option<String> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?:19|20)\d\d[-_.]?(?:0[1-9]|1[0-2])[-_.]?(?:[0-3]\d)?";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let date = DATE.find(name)?.as_str();
    Some(date.chars().filter(char::is_ascii_digit).collect())
}

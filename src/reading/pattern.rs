//! Sources such as `positions-*.csv`, which stand for the newest such file or the one before.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use glob::Pattern;
use regex_lite::Regex;

use crate::error::{Error, Result};
use crate::paths::folder_of;
use crate::reading::Source;

impl Source {
    /// Only `*` and `?` are special, and only in the file's own name.
    fn pattern(&self) -> Option<Pattern> {
        let name = self
            .path
            .file_name()?
            .to_str()
            .filter(|name| name.contains(['*', '?']) && !self.path.exists())?;
        Pattern::new(&name.replace('[', "[[]")).ok()
    }

    pub(crate) fn is_pattern(&self) -> bool {
        self.pattern().is_some()
    }

    /// Whether a file at `path` would be one of this pattern's.
    pub(crate) fn would_match(&self, path: &Path) -> bool {
        let folder = |path: &Path| dunce::canonicalize(folder_of(path)).ok();
        self.pattern().is_some_and(|pattern| {
            pattern.matches(&path.file_name().unwrap_or_default().to_string_lossy())
                && folder(path) == folder(&self.path)
        })
    }

    /// The source with the file that its pattern now stands for. Files go by the date in their
    /// names if they all have one, since copying changes times, and else by their times.
    pub(crate) fn resolved(&self) -> Result<Source> {
        static DATE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"((?:19|20)\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?([0-3]\d)?")
                .expect("the pattern is valid")
        });
        let Some(pattern) = self.pattern() else {
            return Ok(self.clone());
        };
        let folder = folder_of(&self.path);
        let names = std::fs::read_dir(&folder)
            .map_err(Error::io("read", &folder))?
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok());
        let file = |name: String| {
            let (path, date) = (
                self.path.with_file_name(&name),
                DATE.captures(&name).map(|found| {
                    [1, 2, 3].map(|part| {
                        found
                            .get(part)
                            .map_or(String::new(), |part| part.as_str().to_owned())
                    })
                }),
            );
            Some((
                date,
                std::fs::metadata(&path)
                    .ok()
                    .filter(|metadata| metadata.is_file())?
                    .modified()
                    .ok()?,
                path,
            ))
        };
        let mut files: Vec<(_, _, PathBuf)> = names
            .filter(|name| pattern.matches(name) && !name.starts_with(['.', '~']))
            .filter_map(file)
            .collect();
        if files.iter().any(|(date, ..)| date.is_none()) {
            files.iter_mut().for_each(|(date, ..)| *date = None);
        }
        files.sort();
        let missing = || {
            Error::file(
                self.path.display(),
                if files.is_empty() {
                    "matches no file"
                } else {
                    "matches only one file, so there is none before the newest"
                },
            )
        };
        let (.., path) = files
            .iter()
            .nth_back(usize::from(self.reading.previous))
            .ok_or_else(missing)?;
        Ok(Source {
            path: path.clone(),
            reading: self.reading.clone(),
        })
    }
}

//! Which files make up a source that is an export in parts.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::Source;
use super::part_names::natural_order;
use crate::error::{Error, Result};
use crate::format::{is_enclosure, parts_of_index};
use crate::options::{Expected, Field, Form, text_of};
use crate::packed::MANIFEST;
use crate::paths::absolute;
use crate::value::words::first_of_all;

impl Source {
    /// Returns whether the user has said that it is in parts. It may still have only one.
    pub(crate) fn is_in_parts(&self) -> bool {
        let has_parts = self.reading.parts || !self.reading.more_parts.is_empty();
        has_parts && !self.path.join(MANIFEST).exists()
    }

    /// Returns its path, and then those of its further parts.
    pub(crate) fn part_paths(&self) -> Vec<PathBuf> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let mut paths = vec![self.path.clone()];
        paths.extend(self.reading.more_parts.iter().map(|part| folder.join(part)));
        paths
    }

    /// Returns its parts and those that a sitemap index among them names, each with its name.
    pub(super) fn files_of_parts(&self) -> Vec<(String, PathBuf)> {
        let mut files = Vec::new();
        for part in self.part_paths() {
            let named_by_index = parts_of_index(&part);
            for path in [part].into_iter().chain(named_by_index) {
                files.push((Source::new(&path).name(), path));
            }
        }
        files
    }

    /// Makes it these files, in natural order, and forgets the parts that it had.
    pub(crate) fn set_files(&mut self, mut paths: Vec<PathBuf>) {
        paths.sort_by(|a, b| natural_order(&a.to_string_lossy(), &b.to_string_lossy()));
        let mut paths = paths.into_iter();
        self.path = paths.next().unwrap_or_default();
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let from_folder = |path: PathBuf| match path.strip_prefix(folder) {
            Ok(within) => within.display().to_string(),
            Err(_) => absolute(&path).display().to_string(),
        };
        self.reading.more_parts = paths.map(from_folder).collect();
    }

    /// Returns the source with these files in place of its pattern or its folder.
    pub(super) fn with_parts(&self, mut paths: Vec<PathBuf>) -> Result<Source> {
        paths.retain(|path| !is_enclosure(&Source::new(path).name()));
        if paths.is_empty() {
            return Err(Error::file(self.path.display(), "matches no file"));
        }
        paths.extend(self.part_paths().into_iter().skip(1));
        let mut source = self.clone();
        source.set_files(paths);
        Ok(source)
    }

    pub(crate) fn is_folder_of_parts(&self) -> bool {
        self.is_in_parts() && self.path.is_dir()
    }
}

/// Lists the files below a folder. Spark and Hadoop hide their own behind an underscore.
pub(super) fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_hidden = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() > 0 && name.starts_with(['.', '~', '_'])
    };
    let walk = WalkDir::new(folder).follow_links(true).into_iter();
    let mut paths = Vec::new();
    for entry in walk.filter_entry(|entry| !is_hidden(entry)) {
        let entry = entry.map_err(|error| Error::io("read", folder)(error.into()))?;
        if entry.file_type().is_file() {
            paths.push(entry.into_path());
        }
    }
    Ok(paths)
}

/// A source's further parts, of which a report names only the first few.
pub(super) struct MoreParts<'a>(pub &'a mut Vec<String>);

impl Field for MoreParts<'_> {
    fn form(&self) -> Form {
        Form::Repeated
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        self.0.push(text_of(value)?.to_owned());
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        self.0.clone()
    }

    fn in_words(&self) -> Vec<String> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let names = self.0.iter().map(|part| Source::new(part).name());
        vec![first_of_all(&Vec::from_iter(names))]
    }
}

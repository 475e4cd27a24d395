//! Output files, which appear whole or not at all and never replace an input.

use std::fs::{self, File};
use std::path::Path;

use super::Destination;
use crate::error::{Error, Result};
use crate::packed::MANIFEST;
use crate::paths::folder_of;
use crate::reading::Source;
use crate::whole_file;

/// What an output holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `.csv`: a report for people.
    Csv,
    /// `.xlsx`: a summary sheet, and the rows with their changed cells coloured.
    Xlsx,
    /// `.html`: one page, with the first 10,000 rows.
    Html,
    /// `.txt`: one key a line, for machines.
    List,
    /// `.dat`: one packed set.
    Set,
    /// A name that ends in `/`: a packed dataset, with its manifest.
    Dataset,
    /// What standard output gets, here for a device or a named pipe.
    Stream,
}

impl Format {
    pub(crate) fn is_packed(self) -> bool {
        matches!(self, Format::Set | Format::Dataset)
    }

    /// The format that a path's ending picks.
    pub fn of(path: &Path) -> Result<Format> {
        match path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
            .as_str()
        {
            _ if names_folder(path) || path.join(MANIFEST).is_file() => Ok(Format::Dataset),
            "dat" => Ok(Format::Set),
            "csv" => Ok(Format::Csv),
            "xlsx" => Ok(Format::Xlsx),
            "html" | "htm" => Ok(Format::Html),
            "txt" => Ok(Format::List),
            _ if is_stream(path) => Ok(Format::Stream),
            _ => Err(Error::file(
                path.display(),
                "has no ending that picks a format. Use .csv, .xlsx, .html, .txt, .dat, or / for a dataset",
            )),
        }
    }
}

pub fn names_folder(path: &Path) -> bool {
    path.as_os_str()
        .to_string_lossy()
        .ends_with(std::path::is_separator)
}

fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev/stdout")
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Refuses an output that is an input under any name, cannot be replaced, or has no folder.
pub fn check_output(path: &Path, inputs: &[Source]) -> Result<()> {
    if path.exists()
        && !is_stream(path)
        && let Ok(output) = same_file::Handle::from_path(path)
    {
        let handle = |source: &Source| match source.is_standard_input() {
            true => same_file::Handle::stdin().ok(),
            false => (!is_stream(&source.path))
                .then(|| same_file::Handle::from_path(&source.path).ok())?,
        };
        if let Some(input) = inputs
            .iter()
            .find(|source| handle(source).is_some_and(|input| input == output))
        {
            return Err(Error::file(
                path.display(),
                format!(
                    "is the input {}, and an output never replaces an input",
                    input.name()
                ),
            ));
        }
        whole_file::check_replaceable(path)?;
    }
    let folder = dunce::canonicalize(folder_of(path)).ok().filter(|_| {
        path.extension()
            .is_some_and(|ending| ending != "toml" && ending != "html")
    });
    let holds_it = |source: &&Source| {
        source.would_match(path)
            || source.is_statements()
                && folder
                    .as_ref()
                    .zip(dunce::canonicalize(&source.path).ok())
                    .is_some_and(|(folder, statements)| folder.starts_with(statements))
    };
    if let Some(source) = inputs.iter().find(holds_it) {
        return Err(Error::file(
            path.display(),
            format!(
                "is inside {}, so the next run would take it for an input",
                source.name()
            ),
        ));
    }
    match path.parent().filter(|folder| {
        !folder.as_os_str().is_empty()
            && !folder.is_dir()
            && Format::of(path).ok() != Some(Format::Dataset)
    }) {
        Some(folder) => Err(Error::file(
            path.display(),
            format!("cannot be written: there is no folder {}", folder.display()),
        )),
        None => Ok(()),
    }
}

/// The file takes its name only once `write` has succeeded and the bytes are on disk.
pub fn write_whole<T>(path: &Path, write: impl FnOnce(&mut Destination) -> Result<T>) -> Result<T> {
    if is_stream(path) {
        return write(&mut Destination {
            out: &mut File::options()
                .append(true)
                .open(path)
                .map_err(Error::io("write", path))?,
            path,
        });
    }
    whole_file::write(path, |out| write(&mut Destination { out, path }))
}

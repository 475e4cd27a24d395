//! Output files, which appear whole or not at all and never replace an input.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::Destination;
use crate::error::{Error, FileFault, Result};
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
    /// A device or a named pipe, which gets the same text as standard output does.
    Stream,
}

impl Format {
    pub(crate) fn is_packed(self) -> bool {
        matches!(self, Format::Set | Format::Dataset)
    }

    /// Returns whether it is for people to read. A held delete list can still be written so.
    pub(crate) fn is_for_review(self) -> bool {
        matches!(self, Format::Xlsx | Format::Html)
    }

    /// Returns the format that a path's ending picks.
    pub fn of(path: &Path) -> Result<Format> {
        if is_dataset(path) {
            return Ok(Format::Dataset);
        }
        let ending = path.extension().unwrap_or_default().to_string_lossy();
        match ending.to_lowercase().as_str() {
            "dat" => Ok(Format::Set),
            "csv" => Ok(Format::Csv),
            "xlsx" => Ok(Format::Xlsx),
            "html" | "htm" => Ok(Format::Html),
            "txt" => Ok(Format::List),
            _ if is_stream(path) => Ok(Format::Stream),
            _ => Err(Error::file_fault(path.display(), FileFault::UnknownEnding)),
        }
    }
}

/// Returns whether a path ends with a separator, as `deleted/` does.
pub fn names_folder(path: &Path) -> bool {
    path.to_string_lossy().ends_with(std::path::is_separator)
}

/// Returns whether a path is written as a folder, or is a folder that already holds a dataset.
fn is_dataset(path: &Path) -> bool {
    names_folder(path) || path.join(MANIFEST).is_file()
}

/// Returns whether a path is a device or a pipe, which is written to and never replaced.
fn is_stream(path: &Path) -> bool {
    // `/dev/stdout` looks like an ordinary file while standard output is redirected to one.
    path.starts_with("/dev/stdout")
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Refuses an output that is an input under any name, cannot be replaced, would become an input of
/// the next run, or has no folder.
pub fn check_output(path: &Path, inputs: &[Source]) -> Result<()> {
    let refuse = |fault| Err(Error::file_fault(path.display(), fault));
    if let Some(output) = file_identity(path) {
        for input in inputs {
            if source_identity(input).as_ref() == Some(&output) {
                let input = input.name();
                return refuse(FileFault::OutputIsInput { input });
            }
        }
        whole_file::check_replaceable(path)?;
    }
    for input in inputs {
        if input.would_match(path) || would_be_statement_of(input, path) {
            let input = input.name();
            return refuse(FileFault::OutputInsideInput { input });
        }
    }
    if let Some(output) = file_identity(path) {
        for input in inputs.iter().filter_map(|input| input.resolved().ok()) {
            let is_output =
                |file: &(String, PathBuf)| file_identity(&file.1).as_ref() == Some(&output);
            if let Some((input, _)) = input.files().into_iter().find(is_output) {
                return refuse(FileFault::OutputIsInput { input });
            }
        }
    }
    // A dataset's folders are created for it.
    if let Some(folder) = path.parent()
        && !folder.as_os_str().is_empty()
        && !folder.is_dir()
        && !is_dataset(path)
    {
        let folder = folder.display().to_string();
        return refuse(FileFault::NoFolder { folder });
    }
    Ok(())
}

/// Returns a handle that is equal for all names and links of an existing file.
fn file_identity(path: &Path) -> Option<Handle> {
    // Opening a named pipe would block until its other end is opened.
    if is_stream(path) {
        return None;
    }
    Handle::from_path(path).ok()
}

fn source_identity(source: &Source) -> Option<Handle> {
    if source.is_standard_input() {
        Handle::stdin().ok()
    } else {
        file_identity(&source.path)
    }
}

/// Returns whether `source` is a folder that would read a file at `path` among its own.
fn would_be_statement_of(source: &Source, path: &Path) -> bool {
    // Jobs and web pages may be kept among the statements, and are not read.
    let is_read = path
        .extension()
        .is_some_and(|ending| ending != "toml" && ending != "html");
    if !(is_read && source.is_statements() || source.is_folder_of_parts()) {
        return false;
    }
    let output_folder = dunce::canonicalize(folder_of(path));
    let statements_folder = dunce::canonicalize(&source.path);
    match (output_folder, statements_folder) {
        (Ok(output_folder), Ok(statements_folder)) => output_folder.starts_with(statements_folder),
        _ => false,
    }
}

/// Writes an output. A file takes its name only once `write` has succeeded and its bytes are on
/// disk. A stream is written to directly.
pub fn write_whole<T>(path: &Path, write: impl FnOnce(&mut Destination) -> Result<T>) -> Result<T> {
    if is_stream(path) {
        let stream = File::options().append(true).open(path);
        let out = &mut stream.map_err(Error::io("write", path))?;
        return write(&mut Destination { out, path });
    }
    whole_file::write(path, |out| write(&mut Destination { out, path }))
}

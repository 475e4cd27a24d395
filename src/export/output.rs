//! Output files, which appear whole or not at all and never replace an input.

use std::fs::{self, File};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use super::Destination;
use crate::error::{Error, Result};
use crate::source::Source;

/// What an output holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `.csv`: a report for people.
    Csv,
    /// `.txt`: one key a line, for machines.
    List,
    /// What standard output gets, here for a device or a named pipe.
    Stream,
}

impl Format {
    /// The format that a path's ending picks.
    pub fn of(path: &Path) -> Result<Format> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "csv" => Ok(Format::Csv),
            "txt" => Ok(Format::List),
            _ if is_stream(path) => Ok(Format::Stream),
            _ => Err(Error::file(path.display(), "has no ending that picks a format. Use .csv or .txt")),
        }
    }
}

fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev/stdout")
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Refuses an output that is an input under any name, or whose folder is missing.
pub fn check_output(path: &Path, inputs: &[Source]) -> Result<()> {
    if path.is_file()
        && let Ok(output) = same_file::Handle::from_path(path)
    {
        let handle = |source: &Source| match source.is_standard_input() {
            true => same_file::Handle::stdin().ok(),
            false => source.path.is_file().then(|| same_file::Handle::from_path(&source.path).ok())?,
        };
        if let Some(input) = inputs.iter().find(|source| handle(source).is_some_and(|input| input == output)) {
            return Err(Error::file(
                path.display(),
                format!("is the input {}, and an output never replaces an input", input.name()),
            ));
        }
    }
    match path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(folder) => {
            Err(Error::file(path.display(), format!("cannot be written: there is no folder {}", folder.display())))
        }
        None => Ok(()),
    }
}

/// The file takes its name only once `write` has succeeded and the bytes are on disk.
pub fn write_whole<T>(path: &Path, write: impl FnOnce(&mut Destination) -> Result<T>) -> Result<T> {
    let failure = Error::io("write", path);
    if is_stream(path) {
        return write(&mut Destination { out: &mut File::options().append(true).open(path).map_err(failure)?, path });
    }
    // A link is followed, so that it still points to the output afterwards.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if fs::metadata(&target).is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Err(Error::file(path.display(), "is read-only"));
    }
    let mut file = AtomicWriteFile::open(target).map_err(&failure)?;
    let written = write(&mut Destination { out: &mut file, path })?;
    file.commit().map_err(&failure)?;
    Ok(written)
}

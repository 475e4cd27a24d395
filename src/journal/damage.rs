//! Sets a damaged journal aside, so that a new one can take its place.
//!
//! Whoever finds the damage may have no user to tell, as a thread of a watch has not. It leaves an
//! empty file as a mark, and the next command or window that sees the mark says what has happened.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::platform;

/// SQLite keeps a journal in a file with each of these endings after its name.
const ENDINGS: [&str; 3] = ["", LOG_ENDING, "-shm"];
pub(super) const LOG_ENDING: &str = "-wal";

pub(super) fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

fn kept_path(path: &Path) -> PathBuf {
    path.with_extension("damaged.db")
}

fn mark_path(path: &Path) -> PathBuf {
    path.with_extension("damaged.untold")
}

/// Moves a journal's files to other names, in place of any that were set aside before.
pub(super) fn set_aside(path: &Path) -> io::Result<()> {
    remove_kept(path)?;
    // The log goes first. A new journal must never find it beside itself.
    for ending in ENDINGS.into_iter().rev() {
        let kept = with_ending(&kept_path(path), ending);
        unless_missing(fs::rename(with_ending(path, ending), kept))?;
    }
    platform::create_private_file(&mark_path(path))
}

/// Removes what has been set aside of a journal.
pub(super) fn remove_kept(path: &Path) -> io::Result<()> {
    for ending in ENDINGS {
        unless_missing(fs::remove_file(with_ending(&kept_path(path), ending)))?;
    }
    Ok(())
}

fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

/// Returns a notice if the journal at this path has been set aside, and nobody has been told yet.
/// `name` is what the user calls it.
pub(crate) fn take_damage_notice(path: &Path, name: &str) -> Option<String> {
    fs::remove_file(mark_path(path)).ok()?;
    let mut notice = format!("The {name} was damaged, so a new one has been started.");
    if kept_path(path).exists() {
        notice += &format!(" The old one is {}.", kept_path(path).display());
    }
    Some(notice)
}

//! Files that appear whole or not at all, and the versioned documents kept in them.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Error, FileFault, Result};
use crate::{platform, sharing};

/// Fails if the path is that of a file that is read-only or in use.
pub fn check_replaceable(path: &Path) -> Result<()> {
    if fs::metadata(path)
        .is_ok_and(|metadata| metadata.is_file() && metadata.permissions().readonly())
    {
        return Err(Error::file_fault(path.display(), FileFault::ReadOnly));
    }
    if platform::is_in_use(path) {
        return Err(Error::file_fault(path.display(), FileFault::InUse));
    }
    Ok(())
}

/// Writes a file, which takes its name only once `write` has succeeded and the bytes are on disk.
pub fn write<T>(path: &Path, write: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
    let target = follow_links(path).map_err(Error::io("write", path))?;
    check_replaceable(path)?;
    let mut file = platform::Replacement::open(&target).map_err(Error::io("write", path))?;
    // The library keeps the group only where it can keep the owner too.
    sharing::copy_access(file.as_file(), &target);
    let written = write(file.as_file_mut())?;
    file.commit().map_err(Error::io("write", path))?;
    Ok(written)
}

/// Returns the path that a link ends at, even if no file is there yet. That is the one to write,
/// so that the link still points to the file afterwards.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut target = path.to_owned();
    loop {
        match fs::canonicalize(&target) {
            Ok(existing) => return Ok(existing),
            Err(error) => match fs::read_link(&target) {
                Ok(next) if error.kind() == ErrorKind::NotFound => target.set_file_name(next),
                // Links that form a circle end here.
                Ok(_) => return Err(error),
                Err(_) => return Ok(target),
            },
        }
    }
}

/// Writes a file as [`write`] does, for other accounts to read: see [`sharing::inherit_access`].
pub fn write_shared<T>(
    path: &Path,
    predecessor: &Path,
    fill: impl FnOnce(&mut File) -> Result<T>,
) -> Result<T> {
    write(path, |file| {
        sharing::inherit_access(file, path, predecessor);
        fill(file)
    })
}

/// Writes these bytes as a file that those who share its folder can read, if it is new.
pub fn write_shared_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    write_shared(path, path, |file| {
        file.write_all(bytes).map_err(Error::io("write", path))
    })
}

/// Writes these bytes as a file, whole or not at all.
pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    write(path, |file| {
        file.write_all(bytes).map_err(Error::io("write", path))
    })
}

/// A kind of TOML document, whose format has a version of its own.
pub trait Document: Serialize + DeserializeOwned {
    /// The version that is written. Every version from 1 up to it is read, so a field that a later
    /// version adds needs a default.
    const VERSION: u32;

    /// Saves it as [`save`] does. A document of a person's work also logs what has changed.
    #[cfg(feature = "gui")]
    fn store(&self, path: &Path) -> Result<()> {
        save(path, self)
    }
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    body: &'a T,
}

/// Saves a document as TOML, with its format's version on the first line.
pub fn save(path: &Path, body: &impl Document) -> Result<()> {
    write_bytes(path, as_toml(path, body)?.as_bytes())
}

/// Saves a document as [`save`] does, in a file that only its owner can read.
#[cfg(feature = "gui")]
pub fn save_privately(path: &Path, body: &impl Document) -> Result<()> {
    let text = as_toml(path, body)?;
    write(path, |file| {
        platform::make_private(file)
            .and_then(|()| file.write_all(text.as_bytes()))
            .map_err(Error::io("write", path))
    })
}

/// Returns the text that [`save`] writes. `path` names the document in errors.
pub fn as_toml<T: Document>(path: &Path, body: &T) -> Result<String> {
    toml::to_string(&Versioned {
        version: T::VERSION,
        body,
    })
    .map_err(|error| Error::file(path.display(), format!("cannot be written: {error}")))
}

/// The part of a document that every version has.
#[derive(Deserialize)]
struct VersionOnly {
    version: toml::Spanned<u32>,
}

/// Loads a document that [`save`] wrote.
pub fn load<T: Document>(path: &Path) -> Result<T> {
    let mut text = fs::read_to_string(path).map_err(Error::io("read", path))?;
    let VersionOnly { version } = parse(&text, path)?;
    if !(1..=T::VERSION).contains(version.get_ref()) {
        let version = version.into_inner().into();
        return Err(Error::file_fault(
            path.display(),
            FileFault::NewerVersion { version },
        ));
    }
    // A body may refuse fields that it does not know, so the version must go. Its line becomes a
    // comment, so that the other lines keep their numbers in messages.
    text.insert(start_of_line(&text, version.span().start), '#');
    parse(&text, path)
}

/// Returns the offset at which the line with this offset starts, after any byte order mark.
fn start_of_line(text: &str, offset: usize) -> usize {
    match text[..offset].rfind(['\n', '\u{feff}']) {
        Some(mark) => text.ceil_char_boundary(mark + 1),
        None => 0,
    }
}

fn parse<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let lines_before = text
            .bytes()
            .take(offset)
            .filter(|byte| *byte == b'\n')
            .count();
        let reason = format!(
            "cannot be read at line {}: {}",
            lines_before + 1,
            error.message()
        );
        Error::file(path.display(), reason)
    })
}

/// Loads a document, or returns an empty one if the file does not exist yet.
pub fn load_or_default<T: Document + Default>(path: &Path) -> Result<T> {
    match load(path) {
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::NotFound => Ok(T::default()),
        loaded => loaded,
    }
}

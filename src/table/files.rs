//! The files that a table was read from: their size, their age and their checksum.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Origin, Table};
use crate::error::{Error, FileFault, Result};
use crate::format::{Input, sha256};
use crate::platform::{Stamp, stamp};
use crate::workers::WorkerPool;

/// A file beside a table's first, as it was when it was read. There may be thousands, so it is not
/// held open.
#[derive(Debug, Clone)]
pub(super) struct OtherFile {
    path: PathBuf,
    stamp: Stamp,
    bytes: u64,
    modified: Option<SystemTime>,
}

impl OtherFile {
    pub fn at(path: &Path) -> Result<OtherFile> {
        let metadata = fs::metadata(path).map_err(Error::io("open", path))?;
        Ok(OtherFile {
            path: path.to_owned(),
            stamp: stamp(&metadata),
            bytes: metadata.len(),
            modified: metadata.modified().ok(),
        })
    }

    fn has_changed(&self) -> bool {
        !fs::metadata(&self.path).is_ok_and(|metadata| stamp(&metadata) == self.stamp)
    }
}

impl Table {
    /// Returns whether any of its paths now holds something else than was opened.
    #[cfg(feature = "gui")]
    pub fn has_changed(&self) -> bool {
        if self.inputs_of_steps.iter().any(OtherFile::has_changed) {
            return true;
        }
        match &self.origin {
            Origin::Folder { listing, .. } => {
                crate::reading::has_changed(&self.source.path, listing)
            }
            _ => self.stored().has_changed() || self.other_files.iter().any(OtherFile::has_changed),
        }
    }

    /// Returns the size of its files as they were given, or of a folder's merged rows.
    pub fn stored_bytes(&self) -> u64 {
        let other_bytes: u64 = self.other_files.iter().map(|file| file.bytes).sum();
        self.stored().bytes + other_bytes
    }

    /// Returns whether unpacking it may take much memory.
    pub fn is_zstd(&self) -> bool {
        self.records.input().is_zstd()
    }

    /// Returns when each of its files was last written. A pipe counts as written just now.
    pub fn times_written(&self) -> impl Iterator<Item = SystemTime> {
        let first = self.stored().time_written();
        let others = self.other_files.iter().filter_map(|file| file.modified);
        first.into_iter().chain(others)
    }

    /// Returns the SHA-256 of the bytes that [`Table::stored_bytes`] counts, file after file.
    pub fn sha256(&self, pool: &WorkerPool) -> Result<String> {
        let first = self.stored();
        let mut files = OneAfterAnother {
            current: Box::new(first.stored(Some(pool.control.clone()))),
            rest: &self.other_files,
        };
        let checksum = sha256(&mut files, &first.path, || pool.check());
        match self.other_files.iter().find(|file| file.has_changed()) {
            Some(file) => Err(Error::file_fault(file.path.display(), FileFault::Changed)),
            None => checksum,
        }
    }

    pub(super) fn stored(&self) -> &Input {
        match &self.origin {
            Origin::File(input) => input,
            Origin::Parts(parts) => &parts.first_file,
            Origin::Folder { .. } => self.as_read().records.input(),
        }
    }
}

struct OneAfterAnother<'a> {
    current: Box<dyn Read + Send>,
    rest: &'a [OtherFile],
}

impl Read for OneAfterAnother<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.current.read(buffer)?;
            match self.rest.split_first() {
                Some((next, rest)) if count == 0 && !buffer.is_empty() => {
                    self.current = Box::new(File::open(&next.path)?);
                    self.rest = rest;
                }
                _ => return Ok(count),
            }
        }
    }
}

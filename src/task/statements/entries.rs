//! The files of a folder, with each zip's own files in the zip's place.

use std::collections::VecDeque;
use std::path::Path;

use parking_lot::Mutex;

use super::folder::file_source;
use crate::error::{Error, FileFault, Result};
use crate::format::{self, Archive, Member, ending_of};
use crate::reading::{Expectation, Listed, Reading, Source};
use crate::table::Table;
use crate::workers::WorkerPool;

/// A file that lies in the folder, or in one of its zips.
#[derive(Clone)]
pub struct Entry {
    /// A zip's file has a name such as `march.zip/01.xml`, and the zip's path and time.
    pub listed: Listed,
    member: Option<Member>,
}

impl Entry {
    /// Returns whether it has a format that programs also use for settings and summaries.
    pub fn is_data_file(&self) -> bool {
        Listed::is_data_name(Path::new(&self.listed.name))
    }
}

/// Returns the entries in order of name. `folder` may be a zip itself.
pub fn entries_of(folder: &Path, listing: &[Listed]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for listed in listing {
        let is_source = listed.path == folder;
        let mut archive = None;
        if is_source || ending_of(&listed.path) == "zip" {
            archive = Archive::at(&listed.path, &listed.name)?;
        }
        let Some(archive) = archive else {
            entries.push(Entry {
                listed: listed.clone(),
                member: None,
            });
            continue;
        };
        for member in archive.members()? {
            let name = if is_source {
                member.name.clone()
            } else {
                format!("{}/{}", listed.name, member.name)
            };
            entries.push(Entry {
                listed: Listed {
                    name,
                    bytes: member.bytes,
                    ..listed.clone()
                },
                member: Some(member),
            });
        }
    }
    entries.sort_by(|a, b| a.listed.name.cmp(&b.listed.name));
    Ok(entries)
}

/// Opens entries. They come in order of name, so only the last few zips have to stay open.
#[derive(Default)]
pub struct Opener {
    archives: Mutex<VecDeque<Archive>>,
}

impl Opener {
    /// Returns `None` for an entry whose name and content are not those of a statement.
    pub fn open(
        &self,
        entry: &Entry,
        reading: &Reading,
        pool: &WorkerPool,
    ) -> Result<Option<Table>> {
        let Listed { name, path, .. } = &entry.listed;
        let expectation = Expectation::default();
        let Some(member) = &entry.member else {
            let source = file_source(path.clone(), reading);
            let open = || Table::open_as(name, &source, &expectation, pool);
            return entry.listed.is_statement().then(open).transpose();
        };
        let is_table = Listed::is_table_name(Path::new(name));
        if !is_table && format::is_enclosure(name) {
            return Ok(None);
        }
        let archive = self.archive(&entry.listed, pool)?;
        let input = archive.unpack(member, name, reading.encoding.is_some(), pool)?;
        if !is_table && !format::has_bank_format(&input) {
            return Ok(None);
        }
        let source = file_source(input.path.clone(), reading);
        Table::of_input(input, name, &source, &expectation, pool).map(Some)
    }

    fn archive(&self, listed: &Listed, pool: &WorkerPool) -> Result<Archive> {
        let mut archives = self.archives.lock();
        if let Some(open) = archives.iter().find(|open| open.path() == listed.path) {
            return Ok(open.clone());
        }
        let name = Source::new(&listed.path).name();
        let archive = Archive::at(&listed.path, &name)?
            .ok_or_else(|| Error::file_fault(&name, FileFault::Changed))?;
        archives.truncate(pool.threads);
        archives.push_front(archive.clone());
        Ok(archive)
    }
}

//! Opens one packed set, and checks it.

use std::fs::File;
use std::path::Path;

use memmap2::Mmap;
use rayon::prelude::*;

use super::bloom;
use super::layout::{CHECKSUM, ENTITY_BYTES, Layout, word};
use super::search::PrefixIndex;
use crate::budget::{MIB, WorkFolder};
use crate::error::{Error, Result, SetFault};

/// A sorted set of IDs in one file, of format version 1 or 2. It can be shared between threads.
///
/// The file stays mapped, so it must not be truncated or rewritten in place while it is open.
/// tieout itself only ever replaces a set by renaming, which is safe.
///
/// ```
/// let set = tieout::PackedDeletionSet::open("fixtures/frozen/users-v2.dat", Some("user"))?;
/// assert!(set.contains("u-17") && !set.contains("U-17"));
/// assert_eq!(set.contains_each(&["u-18", "u-19"]), [true, false]);
/// assert_eq!(set.iter().count(), set.identifier_count());
/// # Ok::<(), tieout::Error>(())
/// ```
pub struct PackedDeletionSet {
    pub(super) bytes: Mmap,
    pub(super) layout: Layout,
    pub(super) index: PrefixIndex,
    entity_type: String,
    name: String,
}

/// How a set's file is mapped.
#[derive(Debug, Clone, Default)]
pub(crate) enum Access {
    #[default]
    Direct,
    /// Through a private copy, which nothing done to the file can harm.
    Copy(WorkFolder),
}

pub(crate) fn checksum_text(checksum: u32) -> String {
    format!("crc32c:{checksum:08x}")
}

impl PackedDeletionSet {
    /// Checks the magic, version, checksum and entity type, in that order, and then the offsets.
    /// Each fault is its own [`SetFault`]. With `None`, any entity type will do.
    pub fn open<'a>(
        path: impl AsRef<Path>,
        expected_entity_type: impl Into<Option<&'a str>>,
    ) -> Result<PackedDeletionSet> {
        PackedDeletionSet::open_with(path.as_ref(), expected_entity_type.into(), &Access::Direct)
    }

    pub(crate) fn open_with(
        path: &Path,
        expected: Option<&str>,
        access: &Access,
    ) -> Result<PackedDeletionSet> {
        let mut file = File::open(path).map_err(Error::io("open", path))?;
        if let Access::Copy(work) = access {
            let mut copy = work.file()?;
            std::io::copy(&mut file, &mut copy).map_err(Error::io("copy", path))?;
            file = copy;
        }
        PackedDeletionSet::of(&file, path, expected)
    }

    pub(crate) fn of(
        file: &File,
        path: &Path,
        expected: Option<&str>,
    ) -> Result<PackedDeletionSet> {
        // SAFETY: the bytes must not change while they are mapped. Sets are published under new
        // names and never altered, which the type's documentation asks of other writers too.
        let bytes = unsafe { Mmap::map(file) }.map_err(Error::io("read", path))?;
        let name = path.display().to_string();
        let (layout, entity_type) = check(&bytes, expected).map_err(|fault| Error::Set {
            file: name.clone(),
            fault,
        })?;
        Ok(PackedDeletionSet {
            index: PrefixIndex::new(&bytes, &layout),
            bytes,
            layout,
            entity_type,
            name,
        })
    }

    /// What the IDs identify, such as `user`.
    pub fn entity_type(&self) -> &str {
        &self.entity_type
    }

    /// The number of IDs.
    pub fn identifier_count(&self) -> usize {
        self.layout.count
    }

    /// The file's CRC32C.
    pub fn checksum(&self) -> u32 {
        word(&self.bytes, CHECKSUM.start).unwrap_or(0) as u32
    }

    /// The file's format version.
    pub fn version(&self) -> u32 {
        self.layout.version
    }

    /// The IDs, in unsigned byte order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + DoubleEndedIterator {
        (0..self.layout.count).map(|position| self.id(position))
    }

    /// Reads every ID, and checks that each is UTF-8, in order, and found by a lookup.
    pub fn verify(&self) -> Result<()> {
        let fault = |position: usize| {
            let (id, size) = (self.id(position), self.layout.bucket_size);
            match () {
                () if simdutf8::basic::from_utf8(id).is_err() => Some("an ID is not UTF-8"),
                () if position > 0 && self.id(position - 1) >= id => {
                    Some("its IDs are out of order")
                }
                () if position.is_multiple_of(size)
                    && self.index.separator(position / size) != id =>
                {
                    Some("a separator is not its bucket's first ID")
                }
                () if !bloom::may_hold(self.filter(), bloom::hash(id)) => {
                    Some("its filter lacks an ID")
                }
                () => None,
            }
        };
        let found = (0..self.layout.count).into_par_iter().find_map_first(fault);
        found.map_or(Ok(()), |what| {
            Err(Error::Set {
                file: self.name.clone(),
                fault: SetFault::Malformed(what),
            })
        })
    }
}

fn check(bytes: &[u8], expected: Option<&str>) -> Result<(Layout, String), SetFault> {
    let version = Layout::version(bytes)?;
    let (stored, layout) = (
        word(bytes, CHECKSUM.start).ok_or(SetFault::Truncated)? as u32,
        Layout::read(bytes, version),
    );
    let head = crc32c::crc32c_append(crc32c::crc32c(&bytes[..CHECKSUM.start]), &[0; 4]);
    let computed = match &bytes[CHECKSUM.end..] {
        short if short.len() < 16 * MIB => crc32c::crc32c_append(head, short),
        long => {
            let parts: Vec<_> = long
                .par_chunks(16 * MIB)
                .map(|part| (crc32c::crc32c(part), part.len()))
                .collect();
            parts.into_iter().fold(head, |all, (part, length)| {
                crc32c::crc32c_combine(all, part, length)
            })
        }
    };
    let layout = layout.ok_or(SetFault::Truncated)?;
    if stored != computed {
        return Err(SetFault::BadChecksum);
    }
    let name = word(bytes, 8)
        .filter(|length| (1..=ENTITY_BYTES).contains(length))
        .map(|length| &bytes[12..12 + length]);
    let found = String::from_utf8_lossy(name.filter(|name| name.is_ascii()).ok_or(
        SetFault::Malformed("its entity type is not 1 to 64 ASCII characters"),
    )?)
    .into_owned();
    if let Some(expected) = expected.filter(|expected| *expected != found) {
        return Err(SetFault::WrongEntityType {
            expected: expected.into(),
            found: found.into(),
        });
    }
    layout.check(bytes).map(|()| (layout, found))
}

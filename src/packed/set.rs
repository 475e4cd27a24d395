//! Opens one packed set, and checks it.

use std::fs::File;
use std::path::Path;

use memmap2::Mmap;
use rayon::prelude::*;

use super::bloom;
use super::index::BucketIndex;
use super::layout::{CHECKSUM, Layout, NUMBER_BYTES, number_at, read_entity_type, read_version};
use crate::budget::{MIB, WorkFolder};
use crate::error::{Error, Result, SetFault};

/// A larger file is checksummed in parts of this size, on all cores.
const CHECKSUM_PART_BYTES: usize = 16 * MIB;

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
    pub(super) index: BucketIndex,
    entity_type: String,
    /// The file's path, for errors.
    file_name: String,
}

/// How a set's file is mapped.
#[derive(Debug, Clone, Default)]
pub(crate) enum Access {
    /// The file itself is mapped.
    #[default]
    Direct,
    /// A private copy in this folder is mapped, which nothing done to the file can harm.
    #[cfg_attr(not(feature = "gui"), expect(dead_code))]
    Copy(WorkFolder),
}

/// Returns a set's checksum as a manifest spells it.
pub(crate) fn checksum_text(checksum: u32) -> String {
    format!("crc32c:{checksum:08x}")
}

impl PackedDeletionSet {
    /// Opens a set, and checks its magic bytes, version, checksum, entity type and offsets.
    ///
    /// Each fault is its own [`SetFault`]. With `None`, any entity type will do.
    pub fn open<'a>(
        path: impl AsRef<Path>,
        expected_entity_type: impl Into<Option<&'a str>>,
    ) -> Result<PackedDeletionSet> {
        PackedDeletionSet::open_with(path.as_ref(), expected_entity_type.into(), &Access::Direct)
    }

    pub(crate) fn open_with(
        path: &Path,
        expected_entity_type: Option<&str>,
        access: &Access,
    ) -> Result<PackedDeletionSet> {
        let mut file = File::open(path).map_err(Error::io("open", path))?;
        if let Access::Copy(work_folder) = access {
            let mut copy = work_folder.file()?;
            std::io::copy(&mut file, &mut copy).map_err(Error::io("copy", path))?;
            file = copy;
        }
        PackedDeletionSet::of(&file, path, expected_entity_type)
    }

    /// Maps and checks a file that is open already. `path` names it in errors.
    pub(crate) fn of(
        file: &File,
        path: &Path,
        expected_entity_type: Option<&str>,
    ) -> Result<PackedDeletionSet> {
        // SAFETY: the bytes must not change while they are mapped. Sets are published under new
        // names and never altered, which the type's documentation asks of other writers too.
        let bytes = unsafe { Mmap::map(file) }.map_err(Error::io("read", path))?;
        let file_name = path.display().to_string();
        match check_file(&bytes, expected_entity_type) {
            Ok((layout, entity_type)) => Ok(PackedDeletionSet {
                index: BucketIndex::new(&bytes, &layout),
                bytes,
                layout,
                entity_type,
                file_name,
            }),
            Err(fault) => Err(Error::Set {
                file: file_name,
                fault,
            }),
        }
    }

    /// Returns what the IDs identify, such as `user`.
    pub fn entity_type(&self) -> &str {
        &self.entity_type
    }

    /// Returns the number of IDs.
    pub fn identifier_count(&self) -> usize {
        self.layout.id_count
    }

    /// Returns the file's CRC32C.
    pub fn checksum(&self) -> u32 {
        stored_checksum(&self.bytes).unwrap_or(0)
    }

    /// Returns the file's format version.
    pub fn version(&self) -> u32 {
        self.layout.version
    }

    /// Returns the IDs, in unsigned byte order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + DoubleEndedIterator {
        (0..self.layout.id_count).map(|position| self.id(position))
    }

    /// Reads every ID, and checks that each is UTF-8, in order, and found by a lookup.
    pub fn verify(&self) -> Result<()> {
        let positions = (0..self.layout.id_count).into_par_iter();
        match positions.find_map_first(|position| self.fault_of_id(position)) {
            None => Ok(()),
            Some(reason) => Err(Error::Set {
                file: self.file_name.clone(),
                fault: SetFault::Malformed(reason),
            }),
        }
    }

    /// Returns what is wrong with the ID at a position, if anything is.
    fn fault_of_id(&self, position: usize) -> Option<&'static str> {
        let id = self.id(position);
        if simdutf8::basic::from_utf8(id).is_err() {
            return Some("an ID is not UTF-8");
        }
        if position > 0 && self.id(position - 1) >= id {
            return Some("its IDs are out of order");
        }
        let starts_bucket = position.is_multiple_of(self.layout.bucket_size);
        if starts_bucket && self.index.separator(position / self.layout.bucket_size) != id {
            return Some("a separator is not its bucket's first ID");
        }
        if !bloom::may_hold(self.filter(), bloom::hash(id)) {
            return Some("its filter lacks an ID");
        }
        None
    }
}

/// Checks a set's bytes, and returns its layout and its entity type.
///
/// The order of the checks picks the most helpful fault: a file that was cut short has a wrong
/// checksum too, and a damaged one may also seem to have another entity type.
fn check_file(
    file: &[u8],
    expected_entity_type: Option<&str>,
) -> Result<(Layout, String), SetFault> {
    let version = read_version(file)?;
    let checksum = stored_checksum(file).ok_or(SetFault::Truncated)?;
    let layout = Layout::read(file, version).ok_or(SetFault::Truncated)?;
    if checksum != compute_checksum(file) {
        return Err(SetFault::BadChecksum);
    }
    let Some(entity_type) = read_entity_type(file) else {
        let reason = "its entity type is not 1 to 64 ASCII characters";
        return Err(SetFault::Malformed(reason));
    };
    if let Some(expected) = expected_entity_type
        && expected != entity_type
    {
        return Err(SetFault::WrongEntityType {
            expected: expected.into(),
            found: entity_type.into(),
        });
    }
    layout.check(file)?;
    Ok((layout, entity_type.to_owned()))
}

fn stored_checksum(file: &[u8]) -> Option<u32> {
    Some(number_at(file, CHECKSUM.start)? as u32)
}

/// Returns the CRC32C of the whole file, with the checksum's own field taken as zero.
fn compute_checksum(file: &[u8]) -> u32 {
    let mut checksum = crc32c::crc32c(&file[..CHECKSUM.start]);
    checksum = crc32c::crc32c_append(checksum, &[0; NUMBER_BYTES]);
    let rest = &file[CHECKSUM.end..];
    if rest.len() < CHECKSUM_PART_BYTES {
        return crc32c::crc32c_append(checksum, rest);
    }
    let part_checksums: Vec<_> = rest
        .par_chunks(CHECKSUM_PART_BYTES)
        .map(crc32c::crc32c)
        .collect();
    for (part, part_checksum) in rest.chunks(CHECKSUM_PART_BYTES).zip(part_checksums) {
        checksum = crc32c::crc32c_combine(checksum, part_checksum, part.len());
    }
    checksum
}

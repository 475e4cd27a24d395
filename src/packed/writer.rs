//! Writes a set of format version 2, section by section, from IDs that can be read many times.

use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

use crc32c::Crc32cWriter;
use parking_lot::Mutex;

use super::bloom;
use super::layout::{BUCKET_SIZE, CHECKSUM, ENTITY_BYTES, MAGIC, MOST_BYTES, check_entity_type};
use crate::budget::KIB;
use crate::error::{Error, Result};

/// Takes one ID.
type Visit<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// Takes some IDs, on any thread.
pub type VisitBatch<'a> = &'a (dyn Fn(&mut dyn Iterator<Item = &[u8]>) + Sync);

/// `each_id` gives the IDs in order and distinct whenever it is called, and `each_batch` gives them in
/// any order. The filter is built in parts of `filter_bytes`. This returns the count and the checksum.
pub fn write_set(
    out: &mut (impl Write + Seek),
    path: &Path,
    entity_type: &str,
    filter_bytes: usize,
    each_id: impl Fn(Visit) -> Result<()>,
    each_batch: impl Fn(VisitBatch) -> Result<()>,
) -> Result<(u64, u32)> {
    check_entity_type(entity_type)?;
    let (mut count, mut id_bytes, mut separator_ends) = (0usize, 0, vec![0]);
    each_id(&mut |id| {
        if count.is_multiple_of(BUCKET_SIZE) {
            separator_ends.push(separator_ends[count / BUCKET_SIZE] + id.len());
        }
        (count, id_bytes) = (count + 1, id_bytes + id.len());
        Ok(())
    })?;
    let (buckets, blocks) = (
        count.div_ceil(BUCKET_SIZE).max(1),
        bloom::block_count(count),
    );
    separator_ends.resize(buckets + 1, 0);
    if (CHECKSUM.end
        + 4
        + 8 * (buckets + 1)
        + separator_ends[buckets]
        + 32 * blocks
        + 4 * (count + 1)
        + id_bytes) as u64
        > MOST_BYTES
    {
        return Err(Error::file(
            path.display(),
            "would be over 2 GiB, the limit of a packed set. Split the IDs over several entity types",
        ));
    }

    let failure = Error::io("write", path);
    let mut sink = BufWriter::with_capacity(256 * KIB, Crc32cWriter::new(&mut *out));
    let mut put = |bytes: &[u8]| sink.write_all(bytes).map_err(&failure);
    let word = |number: usize| (number as u32).to_le_bytes();
    put([MAGIC, word(2), word(entity_type.len())].as_flattened())?;
    put(format!("{entity_type:\0<ENTITY_BYTES$}").as_bytes())?;
    put([count, BUCKET_SIZE, buckets, 0, blocks]
        .map(word)
        .as_flattened())?;
    (0..=buckets)
        .map(|bucket| (bucket * BUCKET_SIZE).min(count))
        .chain(separator_ends)
        .try_for_each(|number| put(&word(number)))?;
    let mut positions = 0usize..;
    each_id(&mut |id| {
        if positions
            .next()
            .is_some_and(|position| position.is_multiple_of(BUCKET_SIZE))
        {
            put(id)
        } else {
            Ok(())
        }
    })?;

    let part_blocks = (filter_bytes / 32).max(1);
    for first in (0..blocks).step_by(part_blocks) {
        let part = Mutex::new(vec![[0; 32]; part_blocks.min(blocks - first)]);
        each_batch(&|ids| {
            let hashes: Vec<_> = ids.map(bloom::hash).collect();
            let mut part = part.lock();
            for hash in hashes {
                if let Some(block) = part.get_mut(bloom::block_of(hash, blocks).wrapping_sub(first))
                {
                    bloom::insert(block, hash);
                }
            }
        })?;
        put(part.into_inner().as_flattened())?;
    }
    let mut offset = 0;
    put(&word(0))?;
    each_id(&mut |id| {
        offset += id.len();
        put(&word(offset))
    })?;
    each_id(&mut put)?;

    let checksum = sink
        .into_inner()
        .map_err(io::IntoInnerError::into_error)
        .map_err(&failure)?
        .crc32c();
    out.seek(SeekFrom::Start(CHECKSUM.start as u64))
        .and_then(|_| out.write_all(&checksum.to_le_bytes()))
        .map_err(&failure)?;
    Ok((count as u64, checksum))
}

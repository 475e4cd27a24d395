//! IDs from a packed set, or from anywhere else, as a list.

use std::path::Path;

use crate::error::{Error, LineFault, Result};
use crate::format::input::{Container, Input};
use crate::packed::{Dataset, PackedDeletionSet};
use crate::reading::Source;
use crate::workers::WorkerPool;

pub fn list<'a>(
    ids: impl Iterator<Item = &'a [u8]>,
    path: &Path,
    pool: &WorkerPool,
) -> Result<Input> {
    Input::of_lines(path, pool, |out| {
        (1..)
            .zip(ids)
            .try_for_each(|(line, id)| match memchr::memchr2(b'\n', b'\r', id) {
                Some(_) => Err(Error::line(
                    &path.display().to_string(),
                    line,
                    LineFault::BreakInId,
                )),
                None => out(id),
            })
    })
}

/// `stored` is a set, or a dataset's manifest.
pub fn convert(stored: &Input, source: &Source, pool: &WorkerPool) -> Result<Input> {
    let entity = source.reading.entity.as_deref();
    if stored.container == Container::Set {
        return list(
            PackedDeletionSet::of(&stored.file, &source.path, None)?.iter(),
            &source.path,
            pool,
        );
    }
    let dataset = Dataset::open(&source.path, entity.as_slice())?;
    match dataset.sets() {
        [set] => list(set.iter(), &source.path, pool),
        sets => {
            let names: Vec<_> = sets.iter().map(PackedDeletionSet::entity_type).collect();
            Err(Error::file(
                source.name(),
                format!(
                    "holds several entity types. Pick one with --entity: {}",
                    names.join(", ")
                ),
            ))
        }
    }
}

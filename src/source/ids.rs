//! IDs from a packed set, or from anywhere else, as a list.

use std::io::{BufWriter, Write};
use std::path::Path;

use super::Source;
use super::origin::{Container, Origin};
use crate::control::Crew;
use crate::error::{Error, LineFault, Result};
use crate::packed::{Dataset, PackedDeletionSet};

pub fn list<'a>(ids: impl Iterator<Item = &'a [u8]>, path: &Path, crew: &Crew) -> Result<Origin> {
    let mut out = BufWriter::with_capacity(crew.block_bytes(), crew.work.file()?);
    for (line, id) in (1..).zip(ids) {
        crew.check()?;
        if memchr::memchr2(b'\n', b'\r', id).is_some() {
            return Err(Error::line(&path.display().to_string(), line, LineFault::BreakInId));
        }
        out.write_all(id).and_then(|()| out.write_all(b"\n")).map_err(crew.work.failure())?;
    }
    let mut origin =
        Origin::of(out.into_inner().map_err(|error| crew.work.failure()(error.into_error()))?, path, crew)?;
    // The first ID may start like a compressed file.
    origin.container = Container::Plain;
    Ok(origin)
}

/// `stored` is a set, or a dataset's manifest.
pub fn convert(stored: &Origin, source: &Source, crew: &Crew) -> Result<Origin> {
    let entity = source.reading.entity.as_deref();
    if stored.container == Container::Set {
        return list(PackedDeletionSet::of(&stored.file, &source.path, None)?.iter(), &source.path, crew);
    }
    let dataset = Dataset::open(&source.path, entity.as_slice())?;
    match dataset.sets() {
        [set] => list(set.iter(), &source.path, crew),
        sets => {
            let names: Vec<_> = sets.iter().map(PackedDeletionSet::entity_type).collect();
            Err(Error::file(
                source.name(),
                format!("holds several entity types. Pick one with --entity: {}", names.join(", ")),
            ))
        }
    }
}

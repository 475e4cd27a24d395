//! IDs from a packed set, or from anywhere else, as a list.

use std::path::Path;

use super::Source;
use super::origin::{Container, Origin};
use crate::control::Crew;
use crate::error::{Error, LineFault, Result};
use crate::packed::{Dataset, PackedDeletionSet};

pub fn list<'a>(ids: impl Iterator<Item = &'a [u8]>, path: &Path, crew: &Crew) -> Result<Origin> {
    Origin::of_lines(path, crew, |out| {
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
pub fn convert(stored: &Origin, source: &Source, crew: &Crew) -> Result<Origin> {
    let entity = source.reading.entity.as_deref();
    if stored.container == Container::Set {
        return list(
            PackedDeletionSet::of(&stored.file, &source.path, None)?.iter(),
            &source.path,
            crew,
        );
    }
    let dataset = Dataset::open(&source.path, entity.as_slice())?;
    match dataset.sets() {
        [set] => list(set.iter(), &source.path, crew),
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

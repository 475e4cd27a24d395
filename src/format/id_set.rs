//! A packed set or a dataset, read as a list of its IDs.

use std::path::Path;

use super::input::{Input, InputWriter};
use super::{BinaryFormat, Choices, Contents, DeclaredLayout, Records, Text};
use crate::error::{Error, FileFault, LineFault, Result};
use crate::packed::{self, Dataset, PackedDeletionSet};
use crate::workers::WorkerPool;

pub(super) const FORMAT: BinaryFormat = BinaryFormat {
    has_magic: |magic| magic == packed::MAGIC,
    open,
    loads_document: false,
};

fn open(input: &Input, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    if !input.is_dataset {
        let set = PackedDeletionSet::of(&*input.file_to_map(pool)?, &input.path, None)?;
        return list_of_ids(set.iter(), &input.path, pool);
    }
    let folder = input.path.parent().unwrap_or(&input.path);
    let dataset = Dataset::open(folder, choices.entity.as_slice())?;
    match dataset.sets() {
        [set] => list_of_ids(set.iter(), folder, pool),
        sets => {
            let entity_types = sets
                .iter()
                .map(|set| set.entity_type().to_owned())
                .collect();
            Err(Error::file_fault(
                choices.name,
                FileFault::SeveralEntityTypes { entity_types },
            ))
        }
    }
}

/// Makes a list of these IDs. `path` says where they are from, for messages.
pub fn list_of_ids<'a>(
    ids: impl Iterator<Item = &'a [u8]>,
    path: &Path,
    pool: &WorkerPool,
) -> Result<Contents> {
    let mut out = InputWriter::new(pool);
    for (line, id) in (1..).zip(ids) {
        if memchr::memchr2(b'\n', b'\r', id).is_some() {
            return Err(Error::line(
                &path.display().to_string(),
                line,
                LineFault::BreakInId,
            ));
        }
        out.write(id)?;
        out.write(b"\n")?;
    }
    let list = Text::of_utf8(out.finish(path)?);
    Ok(Contents::new(
        Records::Text(list),
        DeclaredLayout::List { name: None },
    ))
}

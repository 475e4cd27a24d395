//! Writes an outcome's IDs as a packed set, or into a dataset.

use std::path::Path;

use super::{Findings, Outcome};
use crate::control::Crew;
use crate::engine::{Classes, Store};
use crate::error::Result;
use crate::export::{Entries, Format};
use crate::packed::{PackedDeletionSet, Release};
use crate::publish::{self, Change, Ids, Publish};
use crate::source::{Source, Splitter};

impl Outcome {
    pub(super) fn pack(
        &self,
        path: &Path,
        format: Format,
        options: &Publish,
        overridden: Vec<String>,
        crew: &Crew,
    ) -> Result<Option<Release>> {
        let gathered;
        let (deleted, subtraction) = match &self.findings {
            Findings::Pack(packing) => (&packing.ids, None),
            Findings::Subtract(subtraction) => {
                subtraction.check_packable()?;
                gathered = ids_of(
                    &subtraction.store,
                    subtraction.deleted().classes,
                    Entries::Keys {
                        schema: &subtraction.schema,
                        distinct: false,
                    },
                    crew,
                )?;
                (&gathered, Some(subtraction))
            }
            _ => unreachable!("the format has been checked against the task"),
        };
        if format == Format::Set {
            return publish::write_ids(deleted, options.entity()?, path, crew).map(|()| None);
        }
        let restored = |set: &PackedDeletionSet| {
            subtraction
                .map(|subtraction| {
                    ids_of(
                        &subtraction.restored_in(set, crew)?,
                        Classes::ALL,
                        Entries::Rows(None),
                        crew,
                    )
                })
                .transpose()
        };
        publish::publish(
            path,
            Change {
                deleted,
                restored: &restored,
                sources: Source::names(&self.job.sources),
                overridden,
            },
            options,
            crew,
        )
    }
}

fn ids_of(store: &Store, classes: Classes, entries: Entries, crew: &Crew) -> Result<Ids> {
    Ids::gather(crew, |writer| {
        let writers = store.visit(
            classes,
            crew,
            || (writer(), Splitter::default()),
            |(writer, splitter), group| entries.each(group, splitter, |id, _, _| writer.push(id)),
        )?;
        Ok(writers.into_iter().map(|(writer, _)| writer).collect())
    })
}

//! Writes an outcome's IDs as a packed set, or into a dataset.

use std::path::Path;

use super::{Findings, Outcome};
use crate::engine::{Classes, Store};
use crate::error::Result;
use crate::format::Splitter;
use crate::packed::{PackedDeletionSet, Release};
use crate::publish::{self, Change, Ids, Publish};
use crate::reading::Source;
use crate::report::{Entries, Format};
use crate::workers::WorkerPool;

impl Outcome {
    pub(super) fn pack(
        &self,
        path: &Path,
        format: Format,
        options: &Publish,
        overridden: Vec<String>,
        pool: &WorkerPool,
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
                    pool,
                )?;
                (&gathered, Some(subtraction))
            }
            _ => unreachable!("the format has been checked against the task"),
        };
        if format == Format::Set {
            return publish::write_ids(deleted, options.entity()?, path, pool).map(|()| None);
        }
        let restored = |set: &PackedDeletionSet| {
            subtraction
                .map(|subtraction| {
                    ids_of(
                        &subtraction.restored_in(set, pool)?,
                        Classes::ALL,
                        Entries::Rows(None),
                        pool,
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
            pool,
        )
    }
}

fn ids_of(store: &Store, classes: Classes, entries: Entries, pool: &WorkerPool) -> Result<Ids> {
    Ids::gather(pool, |writer| {
        let writers = store.visit(
            classes,
            pool,
            || (writer(), Splitter::default()),
            |(writer, splitter), group| entries.each(group, splitter, |id, _, _| writer.push(id)),
        )?;
        Ok(writers.into_iter().map(|(writer, _)| writer).collect())
    })
}

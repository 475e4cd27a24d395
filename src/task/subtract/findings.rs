//! What a subtraction gives a job: its rows, its IDs and its guards.

use std::sync::Arc;

use super::report_rows::SubtractRows;
use super::{INDEX, Subtraction};
use crate::engine::{Classes, Store, View};
use crate::error::{Guard, Hold, Result, SettingFault};
use crate::format::{RowFormat, Splitter};
use crate::packed::PackedDeletionSet;
use crate::publish::Ids;
use crate::report::{Entries, Format, Report};
use crate::task::{Deletions, Extras, Findings, Summary};
use crate::workers::WorkerPool;

impl Findings for Subtraction {
    fn summary(&self) -> Summary<'_> {
        Summary::Subtract(&self.summary)
    }

    fn whole(&self) -> Option<View> {
        Some(self.deleted())
    }

    fn report<'a>(&'a self, _: &View, _: Format, _: &'a Extras) -> Option<Box<dyn Report + 'a>> {
        Some(Box::new(SubtractRows(self)))
    }

    fn list(&self, format: Format) -> Option<Entries<'_>> {
        match format {
            Format::Stream if !self.is_list => Some(Entries::Rows {
                header: self.header.as_deref(),
                format: self.schema.sides[INDEX].row_format,
            }),
            Format::List | Format::Stream if self.options.each => {
                Some(Entries::EveryKey(&self.schema))
            }
            Format::List | Format::Stream => Some(Entries::DistinctKeys(&self.schema)),
            _ => None,
        }
    }

    fn deletions(&self) -> Option<&dyn Deletions> {
        Some(self)
    }

    fn tripped_guards(&self, strict: bool, pool: &WorkerPool) -> Result<Vec<Hold>> {
        if strict {
            return Ok(as_holds(self.strict_holds(pool)?));
        }
        Ok(as_holds(self.basic_holds()))
    }

    fn known_tripped_guards(&self) -> Vec<Hold> {
        as_holds(self.known_strict_holds())
    }
}

fn as_holds(causes: Vec<String>) -> Vec<Hold> {
    let causes = causes.into_iter();
    causes.map(|cause| Hold::new(Guard::Share, cause)).collect()
}

impl Deletions for Subtraction {
    fn deleted_ids(&self, pool: &WorkerPool) -> Result<Arc<Ids>> {
        // A packed set says only whether one ID is gone, so it has no room for copies or parts.
        if self.options.each || self.schema.key.len() > 1 {
            return Err(SettingFault::PackedSetNeedsSingleIds.into());
        }
        // Gathering drops the repeats.
        let keys = Entries::EveryKey(&self.schema);
        let ids = gather_ids(&self.store, self.deleted().classes, keys, pool)?;
        Ok(Arc::new(ids))
    }

    fn restored_ids(&self, set: &PackedDeletionSet, pool: &WorkerPool) -> Result<Option<Ids>> {
        let restored = self.restored_in(set, pool)?;
        let lines = Entries::Rows {
            header: None,
            format: RowFormat::LIST,
        };
        let ids = gather_ids(&restored, Classes::ALL, lines, pool)?;
        Ok(Some(ids))
    }
}

/// Collects the entries of a store's groups as IDs.
fn gather_ids(store: &Store, classes: Classes, entries: Entries, pool: &WorkerPool) -> Result<Ids> {
    Ids::gather(pool, |new_writer| {
        let workers = store.visit(
            classes,
            pool,
            || (new_writer(), Splitter::default()),
            |(writer, splitter), group| entries.each(group, splitter, |id| writer.push(id.text)),
        )?;
        Ok(workers.into_iter().map(|(writer, _)| writer).collect())
    })
}

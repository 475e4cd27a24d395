//! What a subtraction gives a job: its rows, its IDs and its holds.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::listing::IdFate;
use super::report_rows::SubtractRows;
use super::restore::{IdSource, gather_ids};
use super::reviewed::Reviewed;
use super::{EarlierLists, INDEX, Subtraction};
use crate::engine::View;
use crate::error::{Error, FileFault, Hold, Result, SettingFault};
use crate::packed::PackedDeletionSet;
use crate::publish::Ids;
use crate::report::{Entries, Format, List, Report};
use crate::task::{Deletions, Extras, Findings, Summary};
use crate::workers::WorkerPool;

impl Findings for Subtraction {
    fn summary(&self) -> Summary<'_> {
        Summary::Subtract(&self.summary)
    }

    fn whole(&self) -> Option<View> {
        Some(self.deleted())
    }

    fn report<'a>(
        &'a self,
        _: &View,
        format: Format,
        _: &'a Extras,
    ) -> Option<Box<dyn Report + 'a>> {
        Some(Box::new(SubtractRows {
            subtraction: self,
            format,
        }))
    }

    fn list(&self, view: &View, format: Format) -> Option<List<'_>> {
        if !matches!(format, Format::List | Format::Stream) {
            return None;
        }
        if let Some(ids) = &self.listed_ids {
            return Some(List {
                view: View::new(ids.clone(), IdFate::Deleted.classes()),
                entries: Entries::GroupKeys,
            });
        }
        let entries = if format == Format::Stream && !self.is_list {
            Entries::Rows {
                header: self.header.as_deref(),
                format: self.schema.sides[INDEX].row_format,
            }
        } else if self.options.each {
            Entries::EveryKey(&self.spelling)
        } else {
            Entries::DistinctKeys(&self.spelling)
        };
        let view = view.clone();
        Some(List { view, entries })
    }

    fn deletions(&self) -> Option<&dyn Deletions> {
        Some(self)
    }

    fn holds(&self) -> &[Hold] {
        &self.holds
    }

    fn later_lists(&self) -> Option<&EarlierLists> {
        self.later_lists.as_ref()
    }

    fn kept_by_reviewer(&self) -> Option<&BTreeMap<String, String>> {
        Some(&self.decided.reviewed.as_ref()?.kept)
    }

    /// A workbook that a reviewer has marked in place is that person's only copy.
    fn check_replaceable(&self, path: &Path, format: Format, pool: &WorkerPool) -> Result<()> {
        if format != Format::Xlsx || !path.is_file() {
            return Ok(());
        }
        let index = self.decided.index(&self.tables, &self.schema);
        // What cannot be read as a review of this index is replaced like any other output.
        let Ok(reviewed) = Reviewed::read(path, &index, pool) else {
            return pool.check();
        };
        let is_taken = |entry: &String| {
            self.decided
                .note_of(&self.schema.key_of_entry(entry))
                .is_some()
        };
        if reviewed.kept.keys().all(is_taken) && reviewed.loose_notes == 0 {
            return Ok(());
        }
        Err(Error::file_fault(path.display(), FileFault::UntakenMarks))
    }
}

impl Deletions for Subtraction {
    fn deleted_ids(&self, pool: &WorkerPool) -> Result<Arc<Ids>> {
        let source = match &self.listed_ids {
            Some(store) => IdSource {
                store,
                classes: IdFate::Deleted.classes(),
                entries: Entries::GroupKeys,
            },
            // A packed set says only whether one ID is gone, so it has no room for copies or parts.
            None if self.options.each || self.schema.key.len() > 1 => {
                return Err(SettingFault::PackedSetNeedsSingleIds.into());
            }
            None => IdSource {
                store: &self.store,
                classes: self.options.deleted_classes(),
                entries: Entries::EveryKey(&self.schema),
            },
        };
        Ok(Arc::new(gather_ids(&[source], |_| true, pool)?))
    }

    fn staleness(&self) -> Option<String> {
        self.age_of_what_exists()
    }

    fn restored_ids(&self, set: &PackedDeletionSet, pool: &WorkerPool) -> Result<Option<Ids>> {
        self.live_ids(set, pool).map(Some)
    }
}

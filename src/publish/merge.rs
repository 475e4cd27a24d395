//! Works out the IDs of a release: those of the set before it, with a change applied.

use super::Ids;
use crate::engine::{Cursor, RecordList, Sink, SpillFile};
use crate::error::Result;
use crate::packed::PackedDeletionSet;
use crate::workers::WorkerPool;

/// What becomes of the IDs of the current set that are not among the newly deleted ones.
pub enum OldIds {
    /// They stay in the set, except for these restored ones.
    Keep { restored: Option<Ids> },
    /// They all leave the set.
    Discard,
}

/// The IDs of a release, in order.
pub struct MergedIds<'s> {
    pub all: RecordList<'s>,
    /// The IDs that the current set lacks. This stays empty if there is no current set.
    pub added: RecordList<'s>,
    pub added_count: u64,
    pub removed_count: u64,
}

/// Merges the newly `deleted` IDs with those of the `current` set, in one pass over both.
pub fn merge<'s>(
    current: Option<&PackedDeletionSet>,
    deleted: &Ids,
    old_ids: &OldIds,
    spill: &'s SpillFile,
    pool: &WorkerPool,
) -> Result<MergedIds<'s>> {
    let restored = match old_ids {
        OldIds::Keep { restored } => restored.as_ref().map(Ids::records),
        OldIds::Discard => None,
    };
    let mut restored = restored.as_ref().map(RecordList::cursor).transpose()?;
    let mut stays = |old_id: &[u8]| match (old_ids, &mut restored) {
        (OldIds::Discard, _) => Ok(false),
        (OldIds::Keep { .. }, None) => Ok(true),
        (OldIds::Keep { .. }, Some(restored)) => seek(restored, old_id).map(|is_found| !is_found),
    };

    let mut all = RecordList::new(spill, pool.page_bytes());
    let mut added = RecordList::new(spill, pool.page_bytes());
    let mut current_ids = current
        .into_iter()
        .flat_map(PackedDeletionSet::iter)
        .peekable();
    deleted.each(pool, |id| {
        while let Some(old_id) = current_ids.next_if(|old_id| *old_id < id) {
            if stays(old_id)? {
                all.push(old_id, &[])?;
            }
        }
        let is_new = current_ids.next_if_eq(&id).is_none();
        if is_new && current.is_some() {
            added.push(id, &[])?;
        }
        all.push(id, &[])
    })?;
    for old_id in current_ids {
        if stays(old_id)? {
            all.push(old_id, &[])?;
        }
    }

    let (count_before, added_count) = match current {
        Some(set) => (set.identifier_count() as u64, added.count()),
        None => (0, all.count()),
    };
    Ok(MergedIds {
        removed_count: count_before + added_count - all.count(),
        added_count,
        all,
        added,
    })
}

/// Moves a cursor over sorted IDs past those below `id`, and returns whether it then is at `id`.
fn seek(cursor: &mut Cursor, id: &[u8]) -> Result<bool> {
    while let Some((key, _)) = cursor.current() {
        if key >= id {
            return Ok(key == id);
        }
        cursor.advance()?;
    }
    Ok(false)
}

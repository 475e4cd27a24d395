//! Works out the IDs of a release, in one pass over the current set and the incoming IDs.

use crate::engine::{Cursor, RecordList, Sink, SpillFile};
use crate::error::Result;
use crate::packed::{PackedDeletionSet, VisitId};
use crate::workers::WorkerPool;

/// The value of a protected ID's record in [`Draft::all`]. The others have none.
const PROTECTED_MARK: &[u8] = &[1];

/// Where an ID is before a release.
#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    OnlyCurrent,
    OnlyIncoming,
    Both,
}

/// What a release does with an ID.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    /// It leaves the set. Only an ID that is not among the incoming ones can.
    TakenBack,
    /// It is in the set, and a subtraction may take it back.
    Deleted,
    /// It is in the set, and no subtraction may take it back.
    Protected,
}

impl Fate {
    /// Returns the fate of an ID that is in the set afterwards.
    pub fn staying(is_protected: bool) -> Fate {
        if is_protected {
            Fate::Protected
        } else {
            Fate::Deleted
        }
    }
}

/// The IDs of a release, each list in order.
pub struct Draft<'s> {
    pub all: RecordList<'s>,
    /// The IDs that the current set lacks. This stays empty if there is no current set.
    pub added: RecordList<'s>,
    pub removed: RecordList<'s>,
    pub added_count: u64,
    pub protected_count: u64,
    spill: &'s SpillFile,
}

impl<'s> Draft<'s> {
    /// Merges the IDs that `each_incoming` visits with those of the `current` set. `decide` is
    /// asked about each ID once, in order.
    pub fn merge(
        current: Option<&PackedDeletionSet>,
        each_incoming: impl FnOnce(VisitId) -> Result<()>,
        mut decide: impl FnMut(&[u8], Presence) -> Result<Fate>,
        spill: &'s SpillFile,
        pool: &WorkerPool,
    ) -> Result<Draft<'s>> {
        let mut draft = Draft {
            all: RecordList::new(spill, pool.page_bytes()),
            added: RecordList::new(spill, pool.page_bytes()),
            removed: RecordList::new(spill, pool.page_bytes()),
            added_count: 0,
            protected_count: 0,
            spill,
        };
        let mut current_ids = ids_of(current).peekable();
        each_incoming(&mut |id| {
            while let Some(old_id) = current_ids.next_if(|old_id| *old_id < id) {
                draft.push(old_id, decide(old_id, Presence::OnlyCurrent)?)?;
            }
            if current_ids.next_if_eq(&id).is_some() {
                return draft.push(id, decide(id, Presence::Both)?);
            }
            draft.added_count += 1;
            if current.is_some() {
                draft.added.push(id, &[])?;
            }
            draft.push(id, decide(id, Presence::OnlyIncoming)?)
        })?;
        for old_id in current_ids {
            pool.check()?;
            draft.push(old_id, decide(old_id, Presence::OnlyCurrent)?)?;
        }
        Ok(draft)
    }

    fn push(&mut self, id: &[u8], fate: Fate) -> Result<()> {
        match fate {
            Fate::TakenBack => self.removed.push(id, &[]),
            Fate::Deleted => self.all.push(id, &[]),
            Fate::Protected => {
                self.protected_count += 1;
                self.all.push(id, PROTECTED_MARK)
            }
        }
    }

    /// Returns the IDs that the release adds, whether or not there is a current set.
    pub fn added_ids(&self) -> &RecordList<'s> {
        if self.added_count == self.all.count() {
            &self.all
        } else {
            &self.added
        }
    }

    pub fn protected_ids(&self, pool: &WorkerPool) -> Result<RecordList<'s>> {
        let mut protected = RecordList::new(self.spill, pool.page_bytes());
        self.all.cursor()?.each(|id, mark| {
            if mark == PROTECTED_MARK {
                protected.push(id, &[])?;
            }
            pool.check()
        })?;
        Ok(protected)
    }
}

/// Returns the IDs of a set in order, and none if there is no set.
pub fn ids_of(set: Option<&PackedDeletionSet>) -> impl Iterator<Item = &[u8]> {
    set.into_iter().flat_map(PackedDeletionSet::iter)
}

/// Says which IDs a set holds, when they are asked about in order. That reads the set only once.
pub struct OrderedSearch<'a> {
    set: Option<&'a PackedDeletionSet>,
    position: usize,
}

impl<'a> OrderedSearch<'a> {
    pub fn new(set: Option<&'a PackedDeletionSet>) -> OrderedSearch<'a> {
        OrderedSearch { set, position: 0 }
    }

    pub fn finds(&mut self, id: &[u8]) -> bool {
        let Some(set) = self.set else {
            return false;
        };
        while self.position < set.identifier_count() {
            let candidate = set.id(self.position);
            if candidate >= id {
                return candidate == id;
            }
            self.position += 1;
        }
        false
    }
}

/// Moves a cursor over sorted IDs past those below `id`, and returns whether it then is at `id`.
pub fn seek(cursor: &mut Cursor, id: &[u8]) -> Result<bool> {
    while let Some((key, _)) = cursor.current() {
        if key >= id {
            return Ok(key == id);
        }
        cursor.advance()?;
    }
    Ok(false)
}

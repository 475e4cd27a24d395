//! Plans and publishes a release of a dataset.

use std::path::Path;

use jiff::Timestamp;

use super::commit::{LockedDataset, Origin};
use super::draft::{Draft, Fate, Presence, seek};
use super::plan::count_long_ids;
use super::protection::Protection;
use super::state::DatasetState;
use super::{Ids, Publish, ReleasePlan, guards};
use crate::engine::{RecordList, SpillFile};
use crate::error::{Error, Guard, Hold, Result};
use crate::packed::{Access, Checks, PackedDeletionSet, Release, ReleaseKind};
use crate::reading::Source;
use crate::sharing;
use crate::value::words::counted;
use crate::workers::WorkerPool;

/// A list to publish.
pub struct Change<'a> {
    pub kind: ReleaseKind,
    /// The IDs to add to the set.
    pub deleted: &'a Ids,
    /// Finds the IDs of the current set that are no longer deleted.
    pub restored: &'a dyn Fn(&PackedDeletionSet) -> Result<Option<Ids>>,
    /// A clause that says why those may be out of date, if they may.
    pub staleness: Option<String>,
}

/// Where a list came from, for the record.
pub struct Provenance<'a> {
    /// The names of the files that the IDs came from.
    pub sources: Vec<String>,
    /// Returns the SHA-256 of each. That reads them again, so it waits until there is a release.
    pub sha256: &'a dyn Fn() -> Result<Vec<String>>,
    /// The holds on the list that were overridden.
    pub overridden: Vec<Hold>,
}

/// What came of publishing.
pub struct Published {
    pub plan: ReleasePlan,
    /// This is `None` if the dataset needed no change.
    pub release: Option<Release>,
}

/// Works out what publishing would do. It neither locks nor creates anything.
pub fn plan_release(
    folder: &Path,
    change: &Change,
    options: &Publish,
    pool: &WorkerPool,
) -> Result<ReleasePlan> {
    DatasetState::inspect(folder, |state| {
        let spill = SpillFile::new(pool);
        Ok(Proposal::new(state, change, options, &spill, pool)?.plan)
    })
}

/// Applies a change to the dataset in `folder` unless a guard holds it, and creates the dataset
/// if there is none.
pub fn publish(
    folder: &Path,
    change: &Change,
    provenance: Provenance,
    options: &Publish,
    pool: &WorkerPool,
) -> Result<Published> {
    let entity = options.entity()?;
    sharing::create_folder(folder).map_err(Error::io("create", folder))?;
    let dataset = LockedDataset::open(folder, pool)?;
    let spill = SpillFile::new(pool);
    let proposal = Proposal::new(&dataset.state, change, options, &spill, pool)?;
    let plan = proposal.plan;
    plan.check(options.force)?;
    if !proposal.changes_set {
        if let Some(entry) = dataset.state.entry(entity) {
            // Without this record the set only seems older than it is, so a failure is no error.
            let _ = Checks::record(folder, entry);
        }
        return Ok(Published {
            plan,
            release: None,
        });
    }
    let overridden = provenance.overridden.iter().chain(&plan.holds);
    let origin = Origin {
        kind: change.kind,
        entity,
        sources: provenance.sources,
        sha256: (provenance.sha256)()?,
        replaced: options.replace,
        overridden: overridden.map(|hold| hold.cause.clone()).collect(),
        overrules: proposal.repeated_undos,
    };
    let release = Some(dataset.commit(&proposal.draft, origin, pool)?);
    Ok(Published { plan, release })
}

/// The set that a change applies to.
struct CurrentSet {
    /// This is `None` if there is no set yet, or if it is damaged and nothing of it is needed.
    set: Option<PackedDeletionSet>,
    protection: Protection,
    is_damaged: bool,
}

impl CurrentSet {
    fn open(
        state: &DatasetState,
        kind: ReleaseKind,
        options: &Publish,
        pool: &WorkerPool,
    ) -> Result<CurrentSet> {
        let entity = options.entity()?;
        let mut current = CurrentSet {
            set: None,
            protection: Protection::default(),
            is_damaged: false,
        };
        let Some(entry) = state.entry(entity) else {
            return Ok(current);
        };
        // A pack that starts afresh protects its own IDs and no others.
        if kind == ReleaseKind::Subtract || !options.replace {
            current.protection = Protection::after(&state.chain(entity), state.folder, pool)?;
        }
        match entry.open(state.folder, &Access::Direct) {
            Ok(set) => current.set = Some(set),
            // Starting afresh is the way out of a damaged set, if no protected ID is lost by it.
            Err(_) if options.replace && current.protection.is_empty() => current.is_damaged = true,
            Err(error) => return Err(error),
        }
        Ok(current)
    }
}

/// A release that has been worked out and not yet written.
struct Proposal<'s> {
    draft: Draft<'s>,
    plan: ReleasePlan,
    /// Whether it changes the set's IDs or their protection.
    changes_set: bool,
    /// The versions of the undos that hold it.
    repeated_undos: Vec<Timestamp>,
}

impl<'s> Proposal<'s> {
    fn new(
        state: &DatasetState,
        change: &Change,
        options: &Publish,
        spill: &'s SpillFile,
        pool: &WorkerPool,
    ) -> Result<Proposal<'s>> {
        let current = CurrentSet::open(state, change.kind, options, pool)?;
        let mut proposal = Proposal::merge(&current, change, options, spill, pool)?;
        proposal.apply_guards(state, &current, change, options)?;
        Ok(proposal)
    }

    fn merge(
        current: &CurrentSet,
        change: &Change,
        options: &Publish,
        spill: &'s SpillFile,
        pool: &WorkerPool,
    ) -> Result<Proposal<'s>> {
        let restored = match &current.set {
            Some(set) if !options.replace => (change.restored)(set)?,
            _ => None,
        };
        let restored = restored.as_ref().map(Ids::records);
        let mut restored = restored.as_ref().map(RecordList::cursor).transpose()?;
        let mut is_protected = current.protection.ordered_test();
        let mut kept_as_packed = 0;
        let mut protects_more = false;

        let decide = |id: &[u8], presence| {
            let was_protected = presence != Presence::OnlyIncoming && is_protected(id);
            if presence == Presence::OnlyCurrent {
                let would_leave = match &mut restored {
                    Some(restored) => seek(restored, id)?,
                    None => options.replace,
                };
                if would_leave && !was_protected {
                    return Ok(Fate::TakenBack);
                }
                kept_as_packed += u64::from(would_leave);
            } else if change.kind == ReleaseKind::Pack {
                protects_more |= !was_protected;
                return Ok(Fate::Protected);
            }
            Ok(Fate::staying(was_protected))
        };
        let set = current.set.as_ref();
        let draft = Draft::merge(
            set,
            |visit| change.deleted.each(pool, visit),
            decide,
            spill,
            pool,
        )?;

        let plan = ReleasePlan {
            adds: draft.added_count,
            takes_back: draft.removed.count(),
            count: draft.all.count(),
            kept_as_packed,
            long_ids: count_long_ids(&draft.all)?,
            ..ReleasePlan::default()
        };
        Ok(Proposal {
            changes_set: set.is_none() || plan.adds > 0 || plan.takes_back > 0 || protects_more,
            draft,
            plan,
            repeated_undos: Vec::new(),
        })
    }

    fn apply_guards(
        &mut self,
        state: &DatasetState,
        current: &CurrentSet,
        change: &Change,
        options: &Publish,
    ) -> Result<()> {
        let entity = options.entity()?;
        let holds = &mut self.plan.holds;
        if let Some(similar) = guards::similar_entity(entity, state.entries()) {
            holds.push(guards::mistyped_entity(entity, similar));
            self.plan.similar_entity = Some(similar.to_owned());
        }
        let id_count = state
            .entry(entity)
            .map_or(0, |entry| entry.identifier_count);
        let name = format!("the {entity} set of {}", Source::new(state.folder).name());
        let verb = if options.replace { "drop" } else { "take back" };
        holds.extend(guards::takes_back(
            verb,
            &self.draft.removed,
            id_count,
            &name,
        )?);

        if let Some(staleness) = &change.staleness {
            holds.extend(guards::takes_back_on_old_word(
                self.draft.removed.count(),
                staleness,
            ));
        }

        // The IDs of a damaged set are unknown, but at least this many of them would be lost.
        let least_lost = id_count.saturating_sub(self.plan.count);
        if current.is_damaged && guards::is_too_many(least_lost, id_count) {
            let lost = counted(least_lost, "ID");
            let cause = format!("it would drop at least {lost} of {name}, which is damaged");
            holds.push(Hold::new(Guard::TakesBack, cause));
        }
        for undo in guards::standing_undos(&state.chain(entity)) {
            if let Some(hold) = guards::repeats_undone(undo, &self.draft, state.folder)? {
                holds.push(hold);
                self.repeated_undos.push(undo.dataset_version);
            }
        }
        Ok(())
    }
}

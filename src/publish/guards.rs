//! The guards on a release, as opposed to those on the list that it publishes.

use std::path::Path;

use super::draft::{Draft, OrderedSearch};
use crate::engine::RecordList;
use crate::error::{Example, Guard, Hold, Result};
use crate::packed::{Access, Entry, NamedSet, Release, ReleaseKind};
use crate::value::words::{counted, excerpt, grouped, local_time, percent};

/// A release is held if it takes back more IDs than this, and more than this share of the set.
const MOST_IDS_TAKEN_BACK: u64 = 100;
const MOST_PERCENT_TAKEN_BACK: u64 = 10;

/// A hold shows this many IDs.
const EXAMPLE_IDS: usize = 3;

/// Returns whether taking back this many of a set's IDs needs a person's consent.
pub fn is_too_many(taken_back: u64, id_count: u64) -> bool {
    taken_back > MOST_IDS_TAKEN_BACK && taken_back * 100 > id_count * MOST_PERCENT_TAKEN_BACK
}

/// Holds the loss of the `removed` IDs from a set of `id_count`, if they are too many. `verb`
/// says how they would be lost.
pub fn takes_back(
    verb: &str,
    removed: &RecordList,
    id_count: u64,
    set_name: &str,
) -> Result<Option<Hold>> {
    if !is_too_many(removed.count(), id_count) {
        return Ok(None);
    }
    let cause = format!(
        "it would {verb} {} of the IDs in {set_name} ({} of {})",
        percent(removed.count(), id_count),
        grouped(removed.count()),
        grouped(id_count),
    );
    let mut hold = Hold::new(Guard::TakesBack, cause);
    let mut cursor = removed.cursor()?;
    while let Some((id, _)) = cursor.current()
        && hold.examples.len() < EXAMPLE_IDS
    {
        hold.examples
            .push(example("Would no longer be deleted", id));
        cursor.advance()?;
    }
    Ok(Some(hold))
}

/// Holds a release that takes back many IDs on the word of an old export, whatever their share.
pub fn takes_back_on_old_word(taken_back: u64, staleness: &str) -> Option<Hold> {
    if taken_back <= MOST_IDS_TAKEN_BACK {
        return None;
    }
    let ids = counted(taken_back, "ID");
    let cause =
        format!("it would take back {ids} that may have been deleted since, as {staleness}");
    Some(Hold::new(Guard::Stale, cause))
}

fn example(place: &str, id: &[u8]) -> Example {
    Example {
        place: place.to_owned(),
        entry: excerpt(id),
    }
}

/// Returns the existing entity type that `entity` may be a slip for, unless it exists itself.
pub fn similar_entity<'a>(entity: &str, entries: &'a [Entry]) -> Option<&'a str> {
    if entries.iter().any(|entry| entry.entity_type == entity) {
        return None;
    }
    let name = plain_name(entity);
    // An empty set is what remains of a slip that was undone.
    let similar = entries.iter().find(|entry| {
        let other = plain_name(&entry.entity_type);
        entry.identifier_count > 0
            && (name == other || is_plural_of(&name, &other) || is_plural_of(&other, &name))
    })?;
    Some(&similar.entity_type)
}

/// Returns a name in lower case, without spaces and punctuation.
fn plain_name(name: &str) -> String {
    let mut plain = name.to_ascii_lowercase();
    plain.retain(|character| character.is_ascii_alphanumeric());
    plain
}

fn is_plural_of(plural: &str, singular: &str) -> bool {
    if let Some(stem) = singular.strip_suffix('y')
        && plural.strip_prefix(stem) == Some("ies")
    {
        return true;
    }
    matches!(plural.strip_prefix(singular), Some("s" | "es"))
}

pub fn mistyped_entity(entity: &str, similar: &str) -> Hold {
    let cause = format!(
        "it would start the entity type \"{entity}\" beside \"{similar}\", \
         and services that ask for \"{similar}\" would not see it"
    );
    Hold::new(Guard::SimilarEntity, cause)
}

/// Returns the undos of a chain, newest first, that were neither redone nor overruled since.
pub fn standing_undos(chain: &[Release]) -> Vec<&Release> {
    let mut standing = Vec::new();
    let mut releases = chain.iter();
    while let Some(release) = releases.next() {
        if release.kind() != ReleaseKind::Undo {
            continue;
        }
        let reversed_kind = releases.next().map(Release::kind);
        let version = &release.dataset_version;
        let is_overruled = chain.iter().any(|later| later.overrules.contains(version));
        if reversed_kind != Some(ReleaseKind::Undo) && !is_overruled {
            standing.push(release);
        }
    }
    standing
}

/// Holds a draft that makes most of the changes again that `undo` reversed.
///
/// The IDs decide, and not the inputs' hashes: tomorrow's export may differ and have the same
/// fault. A mended export repeats only the few changes that were right, and passes.
pub fn repeats_undone(undo: &Release, draft: &Draft, folder: &Path) -> Result<Option<Hold>> {
    let mut repeats = Repeats::default();
    repeats.find(
        draft.added_ids(),
        undo.removed_set(),
        "Would be deleted again",
        folder,
    )?;
    repeats.find(
        &draft.removed,
        undo.added_set(),
        "Would be taken back again",
        folder,
    )?;
    let undone_count = undo.added + undo.removed;
    if repeats.count * 2 <= undone_count {
        return Ok(None);
    }
    let cause = format!(
        "it would repeat {} of the {} to {} that {} undid on {}",
        grouped(repeats.count),
        counted(undone_count, "change"),
        undo.entity,
        undo.by.as_deref().unwrap_or("someone"),
        local_time(undo.at),
    );
    let mut hold = Hold::new(Guard::Undone, cause);
    hold.examples = repeats.examples;
    Ok(Some(hold))
}

/// The changes of a draft that were undone before.
#[derive(Default)]
struct Repeats {
    count: u64,
    examples: Vec<Example>,
}

impl Repeats {
    fn find(
        &mut self,
        changed: &RecordList,
        undone: Option<NamedSet>,
        label: &str,
        folder: &Path,
    ) -> Result<()> {
        let Some(undone) = undone else {
            return Ok(());
        };
        if changed.count() == 0 {
            return Ok(());
        }
        let undone = undone.open(folder, &Access::Direct)?;
        let mut search = OrderedSearch::new(Some(&undone));
        changed.cursor()?.each(|id, _| {
            if search.finds(id) {
                self.count += 1;
                if self.examples.len() < EXAMPLE_IDS {
                    self.examples.push(example(label, id));
                }
            }
            Ok(())
        })
    }
}

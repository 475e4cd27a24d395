//! A timeline on which each instant belongs to the highest version that covers it, after Apache
//! Druid's `VersionedIntervalTimeline`.

mod ownership;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::OnceLock;

use ownership::Ownership;

/// Which part of an entry a chunk is: "part 2 of 3" is `Slot { index: 1, count: 3 }`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slot {
    /// The chunk's position in its entry, from 0.
    pub index: u32,
    /// How many chunks make the entry complete.
    pub count: u32,
}

impl Slot {
    /// The slot of an entry that has only one.
    pub const WHOLE: Slot = Slot { index: 0, count: 1 };
}

/// Why [`Timeline::add`] changed nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum AddError {
    /// The interval's end is not after its start.
    #[error("the interval is empty")]
    EmptyInterval,
    /// Another interval of the same version overlaps it.
    #[error("another interval of this version overlaps it")]
    Overlap,
    /// The index is not below the count, or the entry has another count.
    #[error("the slot does not fit the entry")]
    WrongSlot,
    /// The slot has a chunk already, which it keeps.
    #[error("the slot is taken")]
    Taken,
}

/// An entry, or a stretch of one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Piece<'a, I, V, T> {
    /// The time that it covers, without the end.
    pub interval: Range<I>,
    /// The entry's version.
    pub version: &'a V,
    /// The entry's chunks, in the order of their slots.
    pub chunks: Vec<&'a T>,
}

/// What identifies an entry. Keys sort by version, and then by start.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct EntryKey<I, V> {
    version: V,
    start: I,
}

impl<I: Clone, V: Clone> EntryKey<I, V> {
    fn new(version: &V, start: &I) -> Self {
        EntryKey {
            version: version.clone(),
            start: start.clone(),
        }
    }
}

#[derive(Debug, Clone)]
struct Entry<I, T> {
    end: I,
    slot_count: u32,
    /// The chunks that have arrived, by the index of their slot.
    chunks: BTreeMap<u32, T>,
}

impl<I, T> Entry<I, T> {
    fn is_complete(&self) -> bool {
        self.chunks.len() == self.slot_count as usize
    }
}

/// Entries of any ordered instant `I`, any ordered version `V` and any object `T`.
///
/// An entry is a half-open interval and a version, and holds chunks in numbered slots. It hides
/// nothing until every slot is filled.
///
/// ```
/// use tieout::timeline::{Slot, Timeline};
///
/// let mut timeline = Timeline::new();
/// timeline.add(1..31, "v1", Slot::WHOLE, "january")?;
/// timeline.add(10..20, "v2", Slot::WHOLE, "correction")?;
/// let pieces: Vec<_> = timeline
///     .lookup(5..40)
///     .into_iter()
///     .map(|piece| (piece.interval, *piece.chunks[0]))
///     .collect();
/// assert_eq!(pieces, [(5..10, "january"), (10..20, "correction"), (20..31, "january")]);
/// # Ok::<(), tieout::timeline::AddError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Timeline<I, V, T> {
    entries: BTreeMap<EntryKey<I, V>, Entry<I, T>>,
    /// Which complete entry owns each instant. The first lookup works it out, so that adding in
    /// bulk stays quick in any order. It is then kept up to date until a visible entry is removed.
    visible: OnceLock<Ownership<I, V>>,
}

impl<I, V, T> Default for Timeline<I, V, T> {
    fn default() -> Self {
        Timeline {
            entries: BTreeMap::new(),
            visible: OnceLock::new(),
        }
    }
}

impl<I: Ord + Clone, V: Ord + Clone, T> Timeline<I, V, T> {
    /// Creates an empty timeline.
    pub fn new() -> Self {
        Timeline::default()
    }

    /// Creates the entry, or fills one of its slots. The order of adds does not matter.
    pub fn add(
        &mut self,
        interval: Range<I>,
        version: V,
        slot: Slot,
        chunk: T,
    ) -> Result<(), AddError> {
        self.check_add(&interval, &version, slot)?;
        let key = EntryKey {
            version,
            start: interval.start,
        };
        let entry = self.entries.entry(key.clone()).or_insert(Entry {
            end: interval.end,
            slot_count: slot.count,
            chunks: BTreeMap::new(),
        });
        entry.chunks.insert(slot.index, chunk);
        if entry.is_complete()
            && let Some(visible) = self.visible.get_mut()
        {
            visible.claim(&key, &entry.end);
        }
        Ok(())
    }

    fn check_add(&self, interval: &Range<I>, version: &V, slot: Slot) -> Result<(), AddError> {
        if interval.is_empty() {
            return Err(AddError::EmptyInterval);
        }
        // The entries of one version are disjoint. If any overlaps the interval, then so does the
        // last one that starts before the interval ends.
        let mut starting_before_end = self.entries.range(..EntryKey::new(version, &interval.end));
        if let Some((key, entry)) = starting_before_end.next_back()
            && key.version == *version
            && entry.end > interval.start
        {
            if key.start != interval.start || entry.end != interval.end {
                return Err(AddError::Overlap);
            }
            if entry.slot_count != slot.count {
                return Err(AddError::WrongSlot);
            }
            if entry.chunks.contains_key(&slot.index) {
                return Err(AddError::Taken);
            }
        }
        if slot.index >= slot.count {
            return Err(AddError::WrongSlot);
        }
        Ok(())
    }

    /// Empties one slot of exactly this entry, and returns what it held.
    pub fn remove(&mut self, interval: Range<I>, version: &V, slot_index: u32) -> Option<T> {
        let key = EntryKey::new(version, &interval.start);
        let entry = self.entries.get_mut(&key)?;
        if entry.end != interval.end {
            return None;
        }
        let chunk = entry.chunks.remove(&slot_index)?;
        if entry.chunks.is_empty() {
            self.entries.remove(&key);
        }
        // Nothing records what the entry hid, so the next lookup has to work that out afresh.
        if let Some(visible) = self.visible.get()
            && visible.within(&interval).any(|(_, owner)| *owner == key)
        {
            self.visible = OnceLock::new();
        }
        Some(chunk)
    }

    /// Returns the pieces that complete entries own, in time order and clipped to `interval`.
    ///
    /// Gaps are left out, and neighbouring entries are never merged.
    pub fn lookup(&self, interval: Range<I>) -> Vec<Piece<'_, I, V, T>> {
        self.visible()
            .within(&interval)
            .map(|(stretch, owner)| self.piece(stretch, owner))
            .collect()
    }

    /// Returns the entry of this version whose interval contains `interval`, visible or not.
    pub fn find_entry(&self, interval: Range<I>, version: &V) -> Option<Piece<'_, I, V, T>> {
        let latest_key = EntryKey::new(version, &interval.start);
        let (key, entry) = self.entries.range(..=latest_key).next_back()?;
        if key.version != *version || entry.end < interval.end {
            return None;
        }
        Some(self.piece(key.start.clone()..entry.end.clone(), key))
    }

    /// Returns the entries that own no instant, and would own none if every entry were complete.
    pub fn find_overshadowed(&self) -> Vec<Piece<'_, I, V, T>> {
        let among_all = self.ownership_among(|_| true);
        let owners: BTreeSet<_> = self.visible().owners().chain(among_all.owners()).collect();
        let mut overshadowed = Vec::new();
        for (key, entry) in &self.entries {
            if !owners.contains(key) {
                overshadowed.push(self.piece(key.start.clone()..entry.end.clone(), key));
            }
        }
        overshadowed
    }

    fn visible(&self) -> &Ownership<I, V> {
        self.visible
            .get_or_init(|| self.ownership_among(Entry::is_complete))
    }

    /// Works out which of the entries that pass `is_included` owns each instant.
    fn ownership_among(&self, is_included: impl Fn(&Entry<I, T>) -> bool) -> Ownership<I, V> {
        // The entries come lowest version first, so each claim replaces every stretch that it
        // meets. No stretch is passed over twice, and all claims together take O(n log n).
        let mut ownership = Ownership::default();
        for (key, entry) in &self.entries {
            if is_included(entry) {
                ownership.claim(key, &entry.end);
            }
        }
        ownership
    }

    fn piece(&self, interval: Range<I>, key: &EntryKey<I, V>) -> Piece<'_, I, V, T> {
        let (key, entry) = self
            .entries
            .get_key_value(key)
            .expect("every owner is an entry");
        Piece {
            interval,
            version: &key.version,
            chunks: entry.chunks.values().collect(),
        }
    }
}

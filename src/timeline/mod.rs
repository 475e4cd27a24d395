//! A timeline on which each instant belongs to the highest version that covers it, after Apache
//! Druid's `VersionedIntervalTimeline`.

mod canvas;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use canvas::Canvas;

/// Which part of an entry a chunk is: "part 2 of 3" is `Slot { index: 1, count: 3 }`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slot {
    /// From 0.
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
    /// Its end is not after its start.
    #[error("the interval is empty")]
    EmptyInterval,
    /// Another interval of the same version overlaps it.
    #[error("another interval of this version overlaps it")]
    Overlap,
    /// The index is not below the count, or the entry has another count.
    #[error("the slot does not fit the entry")]
    WrongSlot,
    /// The slot keeps the chunk that it has.
    #[error("the slot is taken")]
    Taken,
}

/// An entry, or a stretch of one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Piece<'a, I, V, T> {
    /// Half-open.
    pub interval: Range<I>,
    /// The entry's version.
    pub version: &'a V,
    /// The entry's chunks, in the order of their slots.
    pub chunks: Vec<&'a T>,
}

#[derive(Debug, Clone)]
struct Entry<I, T> {
    end: I,
    slots: u32,
    chunks: BTreeMap<u32, T>,
}

impl<I, T> Entry<I, T> {
    fn is_complete(&self) -> bool {
        self.chunks.len() == self.slots as usize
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
/// let pieces: Vec<_> = timeline.lookup(5..40).into_iter().map(|piece| (piece.interval, *piece.chunks[0])).collect();
/// assert_eq!(pieces, [(5..10, "january"), (10..20, "correction"), (20..31, "january")]);
/// # Ok::<(), tieout::timeline::AddError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Timeline<I, V, T> {
    /// By version, and then by start.
    entries: BTreeMap<(V, I), Entry<I, T>>,
    /// Who owns what. The first lookup paints it, so that adding in bulk stays quick in any order;
    /// from then on it is kept up to date, until a visible entry is removed.
    visible: OnceLock<Canvas<I, V>>,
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
    /// An empty timeline.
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
        if interval.is_empty() {
            return Err(AddError::EmptyInterval);
        }
        let before_end = self
            .entries
            .range(..(version.clone(), interval.end.clone()))
            .next_back();
        match before_end
            .filter(|((theirs, _), entry)| *theirs == version && entry.end > interval.start)
        {
            Some(((_, start), entry))
                if (start, &entry.end) != (&interval.start, &interval.end) =>
            {
                return Err(AddError::Overlap);
            }
            known
                if slot.index >= slot.count
                    || known.is_some_and(|(_, entry)| entry.slots != slot.count) =>
            {
                return Err(AddError::WrongSlot);
            }
            Some((_, entry)) if entry.chunks.contains_key(&slot.index) => {
                return Err(AddError::Taken);
            }
            _ => {}
        }
        let key = (version, interval.start);
        let entry = self.entries.entry(key.clone()).or_insert(Entry {
            end: interval.end,
            slots: slot.count,
            chunks: BTreeMap::new(),
        });
        entry.chunks.insert(slot.index, chunk);
        if let Some(canvas) = self.visible.get_mut().filter(|_| entry.is_complete()) {
            canvas.paint(&key, &entry.end);
        }
        Ok(())
    }

    /// Empties one slot of exactly this entry, and returns what it held.
    pub fn remove(&mut self, interval: Range<I>, version: &V, slot_index: u32) -> Option<T> {
        let key = (version.clone(), interval.start.clone());
        let entry = self
            .entries
            .get_mut(&key)
            .filter(|entry| entry.end == interval.end)?;
        let chunk = entry.chunks.remove(&slot_index)?;
        if entry.chunks.is_empty() {
            self.entries.remove(&key);
        }
        if self
            .visible
            .get()
            .is_some_and(|canvas| canvas.within(&interval).any(|(_, owner)| *owner == key))
        {
            self.visible.take();
        }
        Some(chunk)
    }

    /// The pieces that complete entries own, in time order and clipped to `interval`. Gaps are
    /// left out, and neighbouring entries are never merged.
    pub fn lookup(&self, interval: Range<I>) -> Vec<Piece<'_, I, V, T>> {
        self.visible()
            .within(&interval)
            .map(|(stretch, owner)| self.piece(stretch, owner))
            .collect()
    }

    /// The entry of this version whose interval contains `interval`, visible or not.
    pub fn find_entry(&self, interval: Range<I>, version: &V) -> Option<Piece<'_, I, V, T>> {
        let (key, entry) = self
            .entries
            .range(..=(version.clone(), interval.start))
            .next_back()?;
        (key.0 == *version && entry.end >= interval.end)
            .then(|| self.piece(key.1.clone()..entry.end.clone(), key))
    }

    /// The entries that own no instant, neither among the complete entries nor among all.
    pub fn find_overshadowed(&self) -> Vec<Piece<'_, I, V, T>> {
        let among_all = self.paint(|_| true);
        let owners: std::collections::BTreeSet<_> =
            self.visible().owners().chain(among_all.owners()).collect();
        let hidden = self.entries.iter().filter(|(key, _)| !owners.contains(key));
        hidden
            .map(|(key, entry)| self.piece(key.1.clone()..entry.end.clone(), key))
            .collect()
    }

    fn visible(&self) -> &Canvas<I, V> {
        self.visible.get_or_init(|| self.paint(Entry::is_complete))
    }

    /// Painting from the lowest version up covers all that each stroke meets, so it takes `n log n`.
    fn paint(&self, counts: impl Fn(&Entry<I, T>) -> bool) -> Canvas<I, V> {
        let mut canvas = Canvas::default();
        self.entries
            .iter()
            .filter(|(_, entry)| counts(entry))
            .for_each(|(key, entry)| canvas.paint(key, &entry.end));
        canvas
    }

    fn piece(&self, interval: Range<I>, key: &(V, I)) -> Piece<'_, I, V, T> {
        let ((version, _), entry) = self
            .entries
            .get_key_value(key)
            .expect("every owner is an entry");
        Piece {
            interval,
            version,
            chunks: entry.chunks.values().collect(),
        }
    }
}

//! Records which entry owns each stretch of time.

use std::collections::BTreeMap;
use std::ops::Range;

use super::EntryKey;

/// Stretches of time that do not overlap, each with the entry that owns it.
#[derive(Debug, Clone)]
pub struct Ownership<I, V> {
    by_start: BTreeMap<I, Stretch<I, V>>,
}

#[derive(Debug, Clone)]
struct Stretch<I, V> {
    end: I,
    owner: EntryKey<I, V>,
}

impl<I, V> Default for Ownership<I, V> {
    fn default() -> Self {
        Ownership {
            by_start: BTreeMap::new(),
        }
    }
}

impl<I: Ord + Clone, V: Ord + Clone> Ownership<I, V> {
    /// Returns the stretches that overlap `interval`, clipped to it, each with its owner.
    pub fn within<'a>(
        &'a self,
        interval: &Range<I>,
    ) -> impl Iterator<Item = (Range<I>, &'a EntryKey<I, V>)> {
        // The last stretch that starts before the interval may reach into it.
        let first_start = match self.by_start.range(..=&interval.start).next_back() {
            Some((start, _)) => start,
            None => &interval.start,
        };
        self.by_start
            .range(first_start..)
            .take_while(|(start, _)| **start < interval.end)
            .map(|(start, stretch)| {
                let start = Ord::max(start, &interval.start);
                let end = Ord::min(&stretch.end, &interval.end);
                (start.clone()..end.clone(), &stretch.owner)
            })
            .filter(|(clipped, _)| !clipped.is_empty())
    }

    /// Returns the owner of each stretch. An entry that owns several comes several times.
    pub fn owners(&self) -> impl Iterator<Item = &EntryKey<I, V>> {
        self.by_start.values().map(|stretch| &stretch.owner)
    }

    /// Gives an entry that lasts until `end` all of its time that no higher version owns.
    pub fn claim(&mut self, entry: &EntryKey<I, V>, end: &I) {
        let mut gaps = Vec::new();
        let mut gap_start = entry.start.clone();
        for (stretch, owner) in self.within(&(entry.start.clone()..end.clone())) {
            if owner.version > entry.version {
                gaps.push(gap_start..stretch.start);
                gap_start = stretch.end;
            }
        }
        gaps.push(gap_start..end.clone());
        for gap in gaps {
            if !gap.is_empty() {
                self.assign(gap, entry);
            }
        }
    }

    /// Makes `interval` one stretch of `owner`, whoever owned it before.
    fn assign(&mut self, interval: Range<I>, owner: &EntryKey<I, V>) {
        self.split_at(&interval.start);
        self.split_at(&interval.end);
        // `extract_if` removes the covered stretches as they are iterated over.
        for _ in self.by_start.extract_if(interval.clone(), |_, _| true) {}
        let stretch = Stretch {
            end: interval.end,
            owner: owner.clone(),
        };
        self.by_start.insert(interval.start, stretch);
    }

    /// Splits the stretch that runs across `instant` in two, if there is one.
    fn split_at(&mut self, instant: &I) {
        if let Some((_, stretch)) = self.by_start.range_mut(..instant).next_back()
            && stretch.end > *instant
        {
            let second_half = stretch.clone();
            stretch.end = instant.clone();
            self.by_start.insert(instant.clone(), second_half);
        }
    }
}

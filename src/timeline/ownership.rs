//! Stretches of time that do not overlap, each with the entry that owns it.

use std::collections::BTreeMap;
use std::ops::Range;

/// An owner is an entry's version and start.
#[derive(Debug, Clone)]
pub struct Canvas<I, V> {
    /// By start: the end, and the owner.
    stretches: BTreeMap<I, (I, (V, I))>,
}

impl<I, V> Default for Canvas<I, V> {
    fn default() -> Self {
        Canvas {
            stretches: BTreeMap::new(),
        }
    }
}

impl<I: Ord + Clone, V: Ord + Clone> Canvas<I, V> {
    /// The stretches that meet `interval`, clipped to it.
    pub fn within<'a>(
        &'a self,
        interval: &Range<I>,
    ) -> impl Iterator<Item = (Range<I>, &'a (V, I))> {
        let first = self
            .stretches
            .range(..=&interval.start)
            .next_back()
            .map_or(&interval.start, |(start, _)| start);
        let meeting = self
            .stretches
            .range(first..)
            .take_while(|(start, _)| **start < interval.end);
        let clipped = meeting.map(|(start, (end, owner))| {
            (
                start.max(&interval.start).clone()..end.min(&interval.end).clone(),
                owner,
            )
        });
        clipped.filter(|(stretch, _)| !stretch.is_empty())
    }

    pub fn owners(&self) -> impl Iterator<Item = &(V, I)> {
        self.stretches.values().map(|(_, owner)| owner)
    }

    /// Gives an entry all of its interval that no higher version owns.
    pub fn paint(&mut self, entry: &(V, I), end: &I) {
        let (mut free, mut from) = (Vec::new(), entry.1.clone());
        for (higher, _) in self
            .within(&(entry.1.clone()..end.clone()))
            .filter(|(_, owner)| owner.0 > entry.0)
        {
            free.push(std::mem::replace(&mut from, higher.end)..higher.start);
        }
        for stretch in free
            .into_iter()
            .chain([from..end.clone()])
            .filter(|stretch| !stretch.is_empty())
        {
            self.cut_at(&stretch.start);
            self.cut_at(&stretch.end);
            self.stretches
                .extract_if(stretch.clone(), |_, _| true)
                .for_each(drop);
            self.stretches
                .insert(stretch.start, (stretch.end, entry.clone()));
        }
    }

    fn cut_at(&mut self, instant: &I) {
        if let Some((_, (end, owner))) = self
            .stretches
            .range_mut(..instant)
            .next_back()
            .filter(|(_, (end, _))| end > instant)
        {
            let rest = (std::mem::replace(end, instant.clone()), owner.clone());
            self.stretches.insert(instant.clone(), rest);
        }
    }
}

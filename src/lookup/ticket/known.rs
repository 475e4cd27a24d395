//! What the reader of a ticket knows about the sets that will be asked.

use crate::lookup::likeness::Likeness;

/// The IDs of one entity type.
pub struct KnownSet<'a> {
    pub entity: &'a str,
    pub likeness: Likeness,
    pub holds: Box<dyn Fn(&str) -> bool + 'a>,
}

pub struct Known<'a> {
    /// The sets that will be asked.
    pub sets: Vec<KnownSet<'a>>,
    /// Every entity type of their datasets, including those that will not be asked.
    pub entities: Vec<&'a str>,
}

impl<'a> Known<'a> {
    pub fn holds(&self, id: &str) -> bool {
        self.sets.iter().any(|set| (set.holds)(id))
    }

    /// Returns whether a word looks like the IDs of some set.
    pub fn fits(&self, word: &str) -> bool {
        self.sets.iter().any(|set| set.likeness.fits(word))
    }

    /// Returns the sets of one entity type, or with `None` all sets.
    pub fn sets_of(&self, entity: Option<&str>) -> impl Iterator<Item = &KnownSet<'a>> {
        let sets = self.sets.iter();
        sets.filter(move |set| entity.is_none_or(|entity| entity == set.entity))
    }
}

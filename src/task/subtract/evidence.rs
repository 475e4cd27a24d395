//! What a pass over the sources notes besides the list, for the summary and the guards.

use super::annotated::AnnotatedLines;
use super::areas::{AreaCounter, Fate};
use super::examples::Place;
use super::screen::Screen;
use super::tail::LastExisting;
use crate::error::Result;

/// A quick pass looks at one in so many of the keys that still exist. That makes every loss seem
/// larger than it is, and still clears a host that loses up to a third of its entries.
pub const QUICK_STRIDE: u64 = 16;

/// The counts of one worker, or of all once they are merged. All but `result` are of keys.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    /// Lines of the result.
    pub result: u64,
    /// In the index and in the result.
    pub deleted: u64,
    /// In the index and not in the result.
    pub kept: u64,
    /// In the index, and with at least one copy that still exists.
    pub existing: u64,
    /// Still existing, but not in the index.
    pub only_in_source: u64,
    pub near_misses: u64,
    pub spared: u64,
    /// Missing, but not in the reviewed workbook.
    pub unreviewed: u64,
    /// In the index, and named by the never-delete list in some spelling.
    pub protected: u64,
}

impl Counts {
    fn add(&mut self, other: Counts) {
        self.result += other.result;
        self.deleted += other.deleted;
        self.kept += other.kept;
        self.existing += other.existing;
        self.only_in_source += other.only_in_source;
        self.near_misses += other.near_misses;
        self.spared += other.spared;
        self.unreviewed += other.unreviewed;
        self.protected += other.protected;
    }
}

/// What one worker has noted, or all of them once they are merged.
#[derive(Default)]
pub struct Evidence {
    pub counts: Counts,
    pub last_existing: LastExisting,
    /// The earliest row that still exists, but that the index lacks.
    pub first_unindexed: Option<Place>,
    pub annotated: AnnotatedLines,
}

impl Evidence {
    pub fn merge(&mut self, other: Evidence) {
        self.counts.add(other.counts);
        self.annotated.merge(other.annotated);
        self.last_existing.merge(&other.last_existing);
        self.first_unindexed = Place::earlier(self.first_unindexed.take(), other.first_unindexed);
    }
}

/// Takes one worker's keys of the index.
pub struct Collector<'a> {
    pub evidence: Evidence,
    pub areas: Option<AreaCounter<'a>>,
    pub screen: Option<Screen<'a>>,
    /// One in so many existing keys goes into the areas and `last_existing`. It is a power of two.
    pub stride: u64,
}

impl Collector<'_> {
    /// Counts a key that is kept because it still exists. `line` is that of any of its rows.
    #[inline]
    pub fn count_existing(&mut self, key: &[u8], line: u64) -> Result<()> {
        let counts = &mut self.evidence.counts;
        counts.kept += 1;
        counts.existing += 1;
        if let Some(screen) = &mut self.screen {
            screen.see_indexed(key);
        }
        if counts.existing & (self.stride - 1) != 0 {
            return Ok(());
        }
        self.evidence.last_existing.see(key, line);
        self.count_in_areas(key, Fate::Kept)
    }

    /// Counts any other key of the index.
    pub fn count_missing(&mut self, key: &[u8], fate: Fate) -> Result<()> {
        match fate {
            Fate::Kept => self.evidence.counts.kept += 1,
            Fate::Deleted => self.evidence.counts.deleted += 1,
        }
        if let Some(screen) = &mut self.screen {
            screen.see_indexed(key);
            screen.see_missing(key);
        }
        self.count_in_areas(key, fate)
    }

    fn count_in_areas(&mut self, key: &[u8], fate: Fate) -> Result<()> {
        match &mut self.areas {
            Some(areas) => areas.count(key, fate),
            None => Ok(()),
        }
    }
}

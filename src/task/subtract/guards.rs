//! The delete guards, which hold a list that looks like the result of a broken source.
//!
//! The basic guards hold any list that deletes everything, or that rests on a source with a
//! concern. The strict guards are for lists that machines act on, and also hold one that deletes a
//! large share or a whole host or folder.

use super::areas::MOST_UNGUARDED;
use super::{Depth, INDEX, STILL_EXISTS, Subtraction, subtract};
use crate::error::Result;
use crate::options::name_of;
use crate::value::words::{counted, grouped, percent};
use crate::workers::WorkerPool;

/// The strict guards hold a list that deletes more than this share of the index.
const MOST_UNGUARDED_PERCENT: u64 = 10;

impl Subtraction {
    /// Returns the reasons why the basic guards hold the list.
    pub(super) fn basic_holds(&self) -> Vec<String> {
        let mut reasons = self.holds_on_concerns();
        reasons.extend(self.hold_on_everything());
        reasons
    }

    /// Whatever is missing from a source that says what to keep ends up on the list. What is
    /// missing from the index only makes the list shorter.
    fn holds_on_concerns(&self) -> Vec<String> {
        let mut reasons = Vec::new();
        if self.summary.deleted == 0 {
            return reasons;
        }
        for source in &self.summary.sources[STILL_EXISTS..] {
            for concern in source
                .concerns
                .iter()
                .filter(|concern| !concern.is_accepted)
            {
                // The history keeps these reasons, and a concern's own message may quote a cell.
                let reason = format!(
                    "it may delete entries that still exist, since {} has {} (concern: {})",
                    source.name,
                    concern.kind.in_words(),
                    name_of(&concern.kind).unwrap_or_default(),
                );
                if !reasons.contains(&reason) {
                    reasons.push(reason);
                }
            }
        }
        reasons
    }

    fn hold_on_everything(&self) -> Option<String> {
        let summary = &self.summary;
        let index = &summary.sources[INDEX];
        if summary.deleted == 0 || self.keeps_an_existing_entry() {
            return None;
        }
        // Where copies are counted, every key may lose a copy and still keep another.
        let keeps_copies = self.options.each
            && summary.result != index.rows
            && summary.sources[STILL_EXISTS].rows > 0;
        if keeps_copies {
            return None;
        }
        let exception = if summary.spared > 0 {
            " that is not spared"
        } else {
            ""
        };
        Some(format!(
            "it would delete everything in {}{exception}, and {}",
            index.name,
            self.size_of_what_exists()
        ))
    }

    /// Returns the reasons why the strict guards hold the list. It takes another pass over the
    /// sources if the areas have not been counted, and one of them could be held.
    pub(super) fn strict_holds(&self, pool: &WorkerPool) -> Result<Vec<String>> {
        if self.breakdown.is_some() || self.summary.deleted <= MOST_UNGUARDED {
            return Ok(self.known_strict_holds());
        }
        let with_areas = subtract(
            &self.tables,
            &self.request,
            &self.options,
            Depth::Areas,
            pool,
        )?;
        Ok(with_areas.known_strict_holds())
    }

    /// Returns the strict reasons that are known without another pass, which is all of them from
    /// [`Depth::Areas`] on.
    pub fn known_strict_holds(&self) -> Vec<String> {
        let mut reasons = self.holds_on_concerns();
        if let Some(reason) = self.hold_on_everything().or_else(|| self.hold_on_share()) {
            reasons.push(reason);
        }
        // If nothing still exists, every area is emptied, and one reason has said so already.
        if self.keeps_an_existing_entry()
            && let Some(breakdown) = &self.breakdown
        {
            reasons.extend(breakdown.holds());
        }
        reasons
    }

    fn hold_on_share(&self) -> Option<String> {
        let deleted = self.summary.deleted;
        let in_index = self.summary.keys_in_index();
        if deleted <= MOST_UNGUARDED || deleted * 100 <= in_index * MOST_UNGUARDED_PERCENT {
            return None;
        }
        Some(format!(
            "it would delete {} of {}, {} of {}, and {}",
            percent(deleted, in_index),
            self.summary.sources[INDEX].name,
            grouped(deleted),
            counted(in_index, "entry"),
            self.size_of_what_exists()
        ))
    }

    /// Spared entries do not count, since they say nothing about whether the source is sound.
    fn keeps_an_existing_entry(&self) -> bool {
        self.summary.kept > self.summary.spared
    }

    /// Returns a clause such as `source.txt has 12 entries`, which gives away a short source.
    fn size_of_what_exists(&self) -> String {
        let source = &self.summary.sources[STILL_EXISTS];
        format!("{} has {}", source.name, counted(source.rows, "entry"))
    }
}

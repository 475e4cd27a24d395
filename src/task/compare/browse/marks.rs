//! Marks many keys as reviewed at once, or clears their marks.

use std::ops::Range;

use super::KeyList;
use crate::control::Control;
use crate::error::Result;
use crate::task::compare::Notes;
use crate::task::compare::fingerprint::Fingerprint;
use crate::task::compare::notes::saved_name;

/// What to do with the marks of a selection.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Marking {
    Set,
    Clear,
    /// Clears them if every key has one, and otherwise sets them.
    Toggle,
}

/// A change to many marks. It is worked out off the frame loop, and applied to the notes as they
/// are by then.
pub struct Marks {
    /// Each key's saved name, with the fingerprint of its rows.
    keys: Vec<(String, String)>,
    is_reviewed: bool,
    /// What to add to the note of each key that gets a mark.
    note: String,
}

impl Marks {
    pub fn apply_to(self, notes: &mut Notes) {
        for (name, fingerprint) in self.keys {
            if self.is_reviewed {
                notes.mark(name, fingerprint, &self.note);
            } else {
                notes.clear_mark(&name);
            }
        }
    }
}

impl KeyList {
    /// Returns the change to the marks of the keys at these positions.
    pub fn marks(
        &self,
        selection: &[Range<u64>],
        marking: Marking,
        note: &str,
        notes: &Notes,
        control: &Control,
    ) -> Result<Marks> {
        let count = selection.iter().map(|range| range.end - range.start).sum();
        control.begin("Marking", count, 0.0..1.0);
        let mut keys = Vec::new();
        let mut are_all_reviewed = true;
        for range in selection {
            keys.extend(self.view.map(range.clone(), |group| {
                control.check()?;
                control.advance(1);
                are_all_reviewed =
                    are_all_reviewed && notes.get(&self.comparison, group)?.is_reviewed;
                let name = saved_name(&self.comparison.schema, group)?;
                Ok((name, Fingerprint::of(&self.comparison, group)?.whole))
            })?);
        }
        let is_reviewed = match marking {
            Marking::Set => true,
            Marking::Clear => false,
            Marking::Toggle => !are_all_reviewed,
        };
        Ok(Marks {
            keys,
            is_reviewed,
            note: note.trim().to_owned(),
        })
    }
}

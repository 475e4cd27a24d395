//! The end of a log, as people read it.

use std::collections::VecDeque;

use super::{Entry, Kind, Log};
use crate::error::Result;
use crate::value::words::counted;

/// A note is stored as it is typed. Versions that are this close in time are shown as one.
const MOST_TYPING_PAUSE_SECONDS: i64 = 60;

/// The newest entries of a log.
#[derive(Debug, Default)]
pub(crate) struct Recent {
    /// The oldest comes first.
    pub entries: VecDeque<Entry>,
    earlier_entries: u64,
    unreadable_lines: u64,
}

impl Log {
    /// Returns at most this many of the newest entries.
    pub fn recent(&self, most: usize) -> Result<Recent> {
        let mut recent = Recent::default();
        recent.unreadable_lines = self.each(|entry| {
            recent
                .entries
                .pop_back_if(|last| is_still_typing(last, &entry));
            recent.entries.push_back(entry);
            if recent.entries.len() > most {
                recent.entries.pop_front();
                recent.earlier_entries += 1;
            }
        })?;
        Ok(recent)
    }
}

fn is_still_typing(last: &Entry, next: &Entry) -> bool {
    let is_note = |entry: &Entry| entry.kind == Kind::Note && !entry.undone;
    let pause = next.at.as_second() - last.at.as_second();
    is_note(last)
        && is_note(next)
        && (last.by == next.by && last.subject == next.subject)
        && (next.text.starts_with(&last.text) || last.text.starts_with(&next.text))
        && (0..=MOST_TYPING_PAUSE_SECONDS).contains(&pause)
}

impl Recent {
    /// Returns a sentence for each sort of line that the log has and these entries lack.
    pub fn omissions(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        if self.earlier_entries > 0 {
            let count = counted(self.earlier_entries, "earlier entry");
            sentences.push(format!("The log's file has {count}."));
        }
        if self.unreadable_lines > 0 {
            let count = counted(self.unreadable_lines, "line");
            sentences.push(format!(
                "{count} of the log cannot be read: damaged, or from a newer tieout."
            ));
        }
        sentences
    }
}

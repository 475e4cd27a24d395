//! How long ago a set was last brought up to date.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::value::words::{counted, local_time};

/// A set is old after this many whole days, which a weekly job never reaches.
const OLD_AFTER_DAYS: u64 = 8;

const SECONDS_PER_DAY: i64 = 24 * 60 * 60;

/// The age of one entity type's set.
#[derive(Debug, Clone)]
pub struct SetAge {
    pub entity: String,
    /// The time of its last release, or where none is on record, that of its file.
    pub released_at: Timestamp,
    /// When a later run last found nothing to publish.
    pub checked_at: Option<Timestamp>,
}

impl SetAge {
    /// Returns the time up to which the set is known to be complete.
    pub fn as_of(&self) -> Timestamp {
        self.checked_at.unwrap_or(self.released_at)
    }

    fn days(&self) -> u64 {
        let seconds = Timestamp::now().as_second() - self.as_of().as_second();
        (seconds / SECONDS_PER_DAY).max(0) as u64
    }

    pub fn is_old(&self) -> bool {
        self.days() >= OLD_AFTER_DAYS
    }

    /// Returns a phrase such as `released 2 Mar 2026, 09:00 (3 days ago)`.
    pub fn description(&self) -> String {
        let mut text = format!("released {}", local_time(self.released_at));
        if let Some(checked_at) = self.checked_at {
            text += &format!(", checked {}", local_time(checked_at));
        }
        match self.days() {
            0 => text,
            days => format!("{text} ({} ago)", counted(days, "day")),
        }
    }

    /// Returns a sentence that warns of the age, if the set is old.
    pub fn warning(&self) -> Option<String> {
        if !self.is_old() {
            return None;
        }
        Some(format!(
            "The set of {} IDs is {} old. IDs deleted after {} are not in it.",
            self.entity,
            counted(self.days(), "day"),
            local_time(self.as_of())
        ))
    }

    pub fn to_json(&self) -> Value {
        // A precision of 0 leaves out the fraction of a second.
        json!({
            "entity": self.entity,
            "released_at": format!("{:.0}", self.released_at),
            "checked_at": self.checked_at,
            "age_days": self.days(),
            "old": self.is_old(),
        })
    }
}

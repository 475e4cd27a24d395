//! Who has signed a job off, as summaries and reports show it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::value::words::listed;

/// The capacity in which a person signs a job.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The person who did the work.
    Preparer,
    /// Another person, who checked it.
    Reviewer,
}

impl Role {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Role::Preparer => "preparer",
            Role::Reviewer => "reviewer",
        }
    }

    /// Returns the words that stand before the signer's name.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Role::Preparer => "Prepared by",
            Role::Reviewer => "Reviewed by",
        }
    }
}

/// The latest signature in one role, and whether it still holds.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Signature {
    /// The capacity in which it was given.
    pub role: Role,
    /// The signer's account name.
    pub name: String,
    /// When it was given.
    pub at: Timestamp,
    /// The inputs, settings and decisions are those that were signed.
    pub holds: bool,
    /// What has changed since, as clauses such as `bank.csv has changed`.
    pub changes: Vec<String>,
    /// The headline of the result that was signed.
    pub result: String,
    /// The differences that were open: keys that differ, entries to delete, restated rows or open
    /// items.
    pub differences: u64,
    /// The concerns that stood when it was given, as sentences.
    pub concerns: Vec<String>,
    /// The SHA-256 over the inputs, settings and decisions that were signed.
    pub digest: String,
}

impl Signature {
    /// Returns who signed and when, and why it is void if it is.
    pub fn sentence(&self) -> String {
        format!("{} {}.", self.role.label(), self.in_words())
    }

    /// Returns what follows [`Role::label`]: who, when, and why it is void if it is.
    pub(crate) fn in_words(&self) -> String {
        let signed = format!("{} on {}", self.name, time_in_words(self.at));
        if self.holds {
            signed
        } else {
            format!("{signed}. VOID: {}", listed(&self.changes))
        }
    }
}

/// Returns a time as a signature or a line of the log shows it.
pub(crate) fn time_in_words(at: Timestamp) -> String {
    at.strftime("%Y-%m-%d at %H:%M UTC").to_string()
}

//! What a person has taught a job by accepting and rejecting matches.

use serde::{Deserialize, Serialize};

use super::side::ItemSide;

/// Two names that go together, or do not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lesson {
    pub bank: String,
    pub ledger: String,
    /// How many days after the ledger the bank had it.
    pub days: Option<i32>,
    /// It was accepted or matched by hand, and not rejected.
    pub is_match: bool,
}

impl Lesson {
    pub fn name(&self, side: ItemSide) -> &str {
        match side {
            ItemSide::Bank => &self.bank,
            ItemSide::Ledger => &self.ledger,
        }
    }
}

/// The lessons of a job, the oldest first. Two names have one acceptance and one rejection at most.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Lessons(pub Vec<Lesson>);

impl Lessons {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

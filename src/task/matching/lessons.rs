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

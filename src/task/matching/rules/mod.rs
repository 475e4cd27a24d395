//! The rules that a person has given a job: which rows match, and what category a line has.

mod apply;
mod category;
mod pairing;
mod phrase;
mod rule;
#[cfg(test)]
mod tests;

pub(super) use apply::RuleRun;
pub(super) use category::Categories;
pub use category::{CategoryRule, Direction};
pub use phrase::{FoldedTexts, Phrase};
pub use rule::{ColumnPair, MatchRule, RuleGrouping};

use serde::{Deserialize, Serialize};

use super::side::ItemSide;

/// The file whose lines a rule is about.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RuleSide {
    /// The first source.
    #[default]
    Bank,
    /// The second source.
    Ledger,
}

impl From<RuleSide> for ItemSide {
    fn from(side: RuleSide) -> ItemSide {
        match side {
            RuleSide::Bank => ItemSide::Bank,
            RuleSide::Ledger => ItemSide::Ledger,
        }
    }
}

impl From<ItemSide> for RuleSide {
    fn from(side: ItemSide) -> RuleSide {
        match side {
            ItemSide::Bank => RuleSide::Bank,
            ItemSide::Ledger => RuleSide::Ledger,
        }
    }
}

/// Keeps a setting that says nothing out of a saved rule.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

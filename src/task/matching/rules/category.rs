//! "A line like this is a bank fee."

use serde::{Deserialize, Serialize};

use super::RuleSide;
use super::phrase::{FoldedTexts, Phrase};
use crate::error::{Result, RuleFault, SettingFault};
use crate::task::matching::item::Item;
use crate::task::matching::side::ItemSide;
use crate::value::Amount;

/// Which way money moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    /// The amount is above zero.
    In,
    /// The amount is below zero.
    Out,
}

impl Direction {
    pub(crate) fn of(amount: Amount) -> Option<Direction> {
        if amount.is_zero() {
            None
        } else if amount.is_negative() {
            Some(Direction::Out)
        } else {
            Some(Direction::In)
        }
    }

    pub(crate) fn words(self) -> &'static str {
        match self {
            Direction::In => "money in",
            Direction::Out => "money out",
        }
    }
}

/// Gives a category to every open line that contains some words.
///
/// Such a line stays open. It still matches a row of its reference or amount, but takes no part in
/// sums, near amounts and doubtful suggestions.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CategoryRule {
    /// The file whose lines it is for.
    #[serde(default)]
    pub side: RuleSide,
    /// Words that each start a word in the line's texts, in any order and case.
    pub contains: String,
    /// Keeps it to money in, or to money out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub money: Option<Direction>,
    /// What such a line is, such as `Bank fee`.
    pub category: String,
}

impl CategoryRule {
    /// Returns a rule for money in and out.
    pub fn new(side: RuleSide, contains: &str, category: &str) -> CategoryRule {
        CategoryRule {
            side,
            contains: contains.to_owned(),
            money: None,
            category: category.to_owned(),
        }
    }

    pub(crate) fn check(&self) -> Result<(), RuleFault> {
        if Phrase::new(&self.contains).is_empty() {
            return Err(RuleFault::NoWords);
        }
        if self.category.trim().is_empty() {
            return Err(RuleFault::NoCategory);
        }
        Ok(())
    }

    /// Returns the lines that it is for, as in `bank lines with "charge", money out`.
    pub(crate) fn lines_in_words(&self) -> String {
        let side = ItemSide::from(self.side).name();
        let lines = format!("{side} lines with \"{}\"", self.contains);
        match self.money {
            Some(money) => format!("{lines}, {}", money.words()),
            None => lines,
        }
    }

    /// Returns whether both are for the same lines.
    #[cfg(feature = "gui")]
    pub(crate) fn has_lines_of(&self, other: &CategoryRule) -> bool {
        self.side == other.side
            && self.money == other.money
            && Phrase::new(&self.contains) == Phrase::new(&other.contains)
    }

    #[cfg(feature = "gui")]
    pub(crate) fn swap_sides(&mut self) {
        self.side = ItemSide::from(self.side).other().into();
    }
}

/// A job's category rules, ready to be applied.
#[derive(Clone)]
pub struct Categories {
    rules: Vec<(CategoryRule, Phrase)>,
}

impl Categories {
    pub fn new(rules: &[CategoryRule]) -> Result<Categories> {
        let mut checked = Vec::new();
        for (number, rule) in (1..).zip(rules) {
            rule.check().map_err(|fault| SettingFault::BadRule {
                rule: format!("category rule {number}"),
                fault,
            })?;
            checked.push((rule.clone(), Phrase::new(&rule.contains)));
        }
        Ok(Categories { rules: checked })
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// Returns the category of the first rule that an item fits.
    pub fn of(&self, item: &Item) -> Option<&str> {
        let is_for_item = |rule: &CategoryRule| {
            item.side == rule.side.into()
                && (rule.money.is_none() || rule.money == Direction::of(item.amount))
        };
        // Folding the texts is the slow part, and most rows are of a side or sign without rules.
        if !self.rules.iter().any(|(rule, _)| is_for_item(rule)) {
            return None;
        }
        let mut texts = FoldedTexts::default();
        texts.fill(item.texts());
        let mut rules = self.rules.iter();
        let (rule, _) = rules.find(|(rule, phrase)| is_for_item(rule) && phrase.is_in(&texts))?;
        Some(rule.category.trim())
    }
}

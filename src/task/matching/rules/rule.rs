//! A matching rule as a job holds it, and in words.

use serde::{Deserialize, Serialize};

use super::is_default;
use super::phrase::Phrase;
use crate::error::RuleFault;
use crate::task::matching::options::MOST_DAYS;
use crate::task::matching::side::ItemSide;
use crate::value::Amount;
use crate::value::words::{counted, listed};

/// A percentage has no more decimals than this.
pub(super) const PERCENT_DECIMALS: u8 = 6;
const HUNDRED: Amount = Amount::new(100, 0);

/// A column of the bank's and one of the ledger's, whose cells must be the same.
///
/// Case and spacing do not count, and a blank cell is the same as no other.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ColumnPair {
    /// A column of the first source, by name or by position from 1.
    pub bank: String,
    /// A column of the second source.
    pub ledger: String,
}

impl ColumnPair {
    pub(crate) fn of(&self, side: ItemSide) -> &str {
        match side {
            ItemSide::Bank => &self.bank,
            ItemSide::Ledger => &self.ledger,
        }
    }
}

/// Which side's rows a rule adds up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RuleGrouping {
    /// One row goes with one row.
    #[default]
    None,
    /// All of the ledger's rows with the same cells in the rule's columns go with one bank row.
    Ledger,
    /// All such rows of the bank go with one row of the ledger.
    Bank,
}

impl RuleGrouping {
    pub(super) fn adds_up(self, side: ItemSide) -> bool {
        match self {
            RuleGrouping::None => false,
            RuleGrouping::Ledger => side == ItemSide::Ledger,
            RuleGrouping::Bank => side == ItemSide::Bank,
        }
    }

    pub(crate) fn words(self) -> &'static str {
        match self {
            RuleGrouping::None => "one bank row to one ledger row",
            RuleGrouping::Ledger => "one bank row to a total of ledger rows",
            RuleGrouping::Bank => "a total of bank rows to one ledger row",
        }
    }
}

/// Says which rows match. Rules are followed in order, before the program looks for itself.
///
/// Rows that a rule could pair in more than one way are left for what comes after it.
///
/// ```
/// use tieout::{Match, MatchRule, RuleGrouping};
///
/// let mut payouts = MatchRule::named("Card payouts").with_columns("Batch", "Batch no");
/// payouts.group = RuleGrouping::Ledger;
/// payouts.percent = "2.5".parse()?;
/// let options = Match::default().with_rule(payouts);
/// # Ok::<(), tieout::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MatchRule {
    /// What reports call it. Without a name it goes by its number.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// The columns that must agree, beside the amount.
    #[serde(skip_serializing_if = "is_default")]
    pub columns: Vec<ColumnPair>,
    /// Keeps it to the bank's rows in whose texts each of these words starts a word.
    #[serde(skip_serializing_if = "is_default")]
    pub bank_contains: String,
    /// The same for the ledger's rows.
    #[serde(skip_serializing_if = "is_default")]
    pub ledger_contains: String,
    /// The side whose rows are added up.
    #[serde(skip_serializing_if = "is_default")]
    pub group: RuleGrouping,
    /// Adds up each day's rows apart.
    #[serde(skip_serializing_if = "is_default")]
    pub per_day: bool,
    /// How far apart the dates may be, or `None` for any distance. A total has its last row's date.
    #[serde(skip_serializing_if = "is_default")]
    pub days: Option<u16>,
    /// How much the amounts may differ by.
    #[serde(skip_serializing_if = "is_default")]
    pub tolerance: Amount,
    /// The same as a percentage of the ledger's amount. The larger of the two allowances holds.
    #[serde(skip_serializing_if = "is_default")]
    pub percent: Amount,
    /// Suggests its matches, for a person to accept.
    #[serde(skip_serializing_if = "is_default")]
    pub suggest: bool,
}

impl MatchRule {
    /// Returns a rule that matches one row to one row of the same amount, at any distance.
    pub fn named(name: &str) -> MatchRule {
        MatchRule {
            name: name.to_owned(),
            ..MatchRule::default()
        }
    }

    /// Adds two columns that must agree.
    #[must_use]
    pub fn with_columns(mut self, bank: &str, ledger: &str) -> MatchRule {
        self.columns.push(ColumnPair {
            bank: bank.to_owned(),
            ledger: ledger.to_owned(),
        });
        self
    }

    pub(super) fn contains(&self, side: ItemSide) -> &str {
        match side {
            ItemSide::Bank => self.bank_contains.trim(),
            ItemSide::Ledger => self.ledger_contains.trim(),
        }
    }

    pub(super) fn allows_difference(&self) -> bool {
        !self.tolerance.is_zero() || !self.percent.is_zero()
    }

    /// Finds what is wrong with it whatever the files.
    pub(crate) fn check(&self) -> Result<(), RuleFault> {
        if self.days > Some(MOST_DAYS) {
            let most_days = MOST_DAYS;
            return Err(RuleFault::TooManyDays { most_days });
        }
        if self.tolerance.is_negative() {
            return Err(RuleFault::NegativeTolerance);
        }
        let is_percentage = (Amount::ZERO..HUNDRED).contains(&self.percent);
        if !is_percentage || self.percent.scale() > PERCENT_DECIMALS {
            let most_decimals = PERCENT_DECIMALS;
            return Err(RuleFault::BadPercent { most_decimals });
        }
        if self.per_day && self.group == RuleGrouping::None {
            return Err(RuleFault::PerDayWithoutGroup);
        }
        for text in ItemSide::BOTH.map(|side| self.contains(side)) {
            if !text.is_empty() && Phrase::new(text).is_empty() {
                return Err(RuleFault::NoWords);
            }
        }
        Ok(())
    }

    /// Returns what reasons and errors call it. `number` is its place among the rules, from 1.
    pub(crate) fn title(&self, number: usize) -> String {
        match self.name.trim() {
            "" => format!("rule {number}"),
            name => format!("rule {number} ({name})"),
        }
    }

    /// Returns all that it says, as a sentence without its full stop.
    pub(crate) fn in_words(&self) -> String {
        let verb = if self.suggest { "Suggest" } else { "Match" };
        let mut sentence = format!("{verb} {}", self.group.words());
        if self.per_day {
            sentence += ", added up by day,";
        }
        let mut conditions = Vec::new();
        for pair in &self.columns {
            conditions.push(format!("{} = {}", pair.bank, pair.ledger));
        }
        for side in ItemSide::BOTH {
            let text = self.contains(side);
            if !text.is_empty() {
                conditions.push(format!("the {}'s text has \"{text}\"", side.name()));
            }
        }
        match self.days {
            None => {}
            Some(0) => conditions.push("the dates are the same".to_owned()),
            Some(days) => {
                let days = counted(days.into(), "day");
                conditions.push(format!("the dates are within {days}"));
            }
        }
        conditions.push(self.allowance_in_words());
        format!("{sentence} where {}", listed(&conditions))
    }

    fn allowance_in_words(&self) -> String {
        let mut limits = Vec::new();
        if !self.tolerance.is_zero() {
            limits.push(self.tolerance.grouped());
        }
        if !self.percent.is_zero() {
            limits.push(format!("{}%", self.percent));
        }
        if limits.is_empty() {
            return "the amounts are the same".to_owned();
        }
        format!("the amounts are within {}", limits.join(" or "))
    }

    #[cfg(feature = "gui")]
    pub(crate) fn swap_sides(&mut self) {
        for pair in &mut self.columns {
            std::mem::swap(&mut pair.bank, &mut pair.ledger);
        }
        std::mem::swap(&mut self.bank_contains, &mut self.ledger_contains);
        self.group = match self.group {
            RuleGrouping::None => RuleGrouping::None,
            RuleGrouping::Ledger => RuleGrouping::Bank,
            RuleGrouping::Bank => RuleGrouping::Ledger,
        };
    }
}

//! What can be wrong with one of a match's own rules.

/// Why a rule cannot be followed. Each message continues a sentence that starts with the rule.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RuleFault {
    /// It compares a column that its source lacks.
    #[error("compares the column \"{column}\", which {file} does not have")]
    UnknownColumn {
        /// The source's name.
        file: String,
        /// The column, as the rule names it.
        column: String,
    },
    /// It allows too many days between two rows.
    #[error("can allow {most_days} days at most. Without a number, it allows any")]
    TooManyDays {
        /// The most days allowed.
        most_days: u16,
    },
    /// The amount that it allows is below zero.
    #[error("cannot allow a difference below 0")]
    NegativeTolerance,
    /// The percentage that it allows is out of range, or too fine.
    #[error("needs a percentage from 0 to under 100, with at most {most_decimals} decimals")]
    BadPercent {
        /// The most decimals allowed.
        most_decimals: u8,
    },
    /// It is to add up each day's rows, and does not say of which side.
    #[error("adds up by day, so it needs a side to group: the bank or the ledger")]
    PerDayWithoutGroup,
    /// The text that it looks for has no letter or digit.
    #[error("needs a word or a number to look for")]
    NoWords,
    /// A category rule gives no category.
    #[error("needs a category")]
    NoCategory,
}

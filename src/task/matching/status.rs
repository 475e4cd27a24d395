//! What can become of a row.

use serde::Serialize;

use crate::engine::Classes;
use crate::value::Amount;

/// What has become of a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchStatus {
    /// Both sides agree.
    Matched,
    /// They differ by no more than the tolerance.
    Tolerated,
    /// They differ by more.
    AmountBreak,
    /// It cancels against a row of its own side.
    Reversed,
    /// It may match. It counts as open until someone accepts that.
    Suggested,
    /// Nothing matches it.
    Open,
}

impl MatchStatus {
    /// In the order of their classes.
    pub(crate) const ALL: [MatchStatus; 6] = [
        MatchStatus::Matched,
        MatchStatus::Tolerated,
        MatchStatus::AmountBreak,
        MatchStatus::Reversed,
        MatchStatus::Suggested,
        MatchStatus::Open,
    ];

    /// Those that stand between the closing balances, and so are carried into the next month.
    pub(super) const OUTSTANDING: [MatchStatus; 4] = [
        MatchStatus::Open,
        MatchStatus::Suggested,
        MatchStatus::AmountBreak,
        MatchStatus::Tolerated,
    ];

    /// Returns the status of a match whose sides differ by this much.
    pub(super) fn of_difference(difference: Amount, tolerance: Amount) -> MatchStatus {
        if difference.is_zero() {
            MatchStatus::Matched
        } else if difference.abs() <= tolerance {
            MatchStatus::Tolerated
        } else {
            MatchStatus::AmountBreak
        }
    }

    /// Returns it as reports spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            MatchStatus::Matched => "matched",
            MatchStatus::Tolerated => "tolerated",
            MatchStatus::AmountBreak => "amount_break",
            MatchStatus::Reversed => "reversed",
            MatchStatus::Suggested => "suggested",
            MatchStatus::Open => "open",
        }
    }

    /// Returns it as a heading.
    pub(crate) fn label(self) -> &'static str {
        match self {
            MatchStatus::Matched => "Matched",
            MatchStatus::Tolerated => "Within tolerance",
            MatchStatus::AmountBreak => "Amount break",
            MatchStatus::Reversed => "Reversed",
            MatchStatus::Suggested => "Suggested",
            MatchStatus::Open => "Open",
        }
    }

    /// Returns the sort rank: open items first, and last what needs no attention.
    pub(crate) fn sort_rank(self) -> u8 {
        match self {
            MatchStatus::Open => 0,
            MatchStatus::Suggested => 1,
            MatchStatus::AmountBreak => 2,
            MatchStatus::Tolerated => 3,
            MatchStatus::Matched => 4,
            MatchStatus::Reversed => 5,
        }
    }

    /// Returns whether its rows count as open in the proof.
    pub(super) fn counts_as_open(self) -> bool {
        matches!(self, MatchStatus::Open | MatchStatus::Suggested)
    }

    /// Returns the class under which the engine stores groups with this status.
    pub(super) fn class(self) -> u8 {
        self as u8
    }

    /// Returns the classes of these statuses.
    pub(super) fn classes(statuses: &[MatchStatus]) -> Classes {
        let mut classes = Classes(0);
        for status in statuses {
            classes = classes.with(Classes::only(status.class()));
        }
        classes
    }

    pub(super) fn of_class(class: u8) -> MatchStatus {
        MatchStatus::ALL[usize::from(class)]
    }
}

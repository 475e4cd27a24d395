//! The options of a match.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::MatchColumns;
use crate::value::Amount;

/// Beyond a year, a date says nothing about which rows belong together.
pub(crate) const MOST_DAYS: u16 = 366;

/// One way for rows to match. They are tried in this order, each on what the last left.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Pass {
    /// The same reference and amount, at any distance
    Reference,
    /// The same reference, and equal totals
    Total,
    /// The same amount and date
    Date,
    /// The same amount, within some days
    Near,
    /// An entry and its reversal on one side
    Reversal,
    /// The same reference, and another amount
    Break,
    /// A few rows that add up to one, as a suggestion
    Sum,
}

impl Pass {
    pub(crate) const ALL: [Pass; 7] = [
        Pass::Reference,
        Pass::Total,
        Pass::Date,
        Pass::Near,
        Pass::Reversal,
        Pass::Break,
        Pass::Sum,
    ];

    /// Returns what the pass matches on, for use in a sentence.
    pub(crate) fn words(self) -> &'static str {
        match self {
            Pass::Reference => "reference and amount",
            Pass::Total => "reference and total",
            Pass::Date => "amount and date",
            Pass::Near => "amount and nearby date",
            Pass::Reversal => "reversal",
            Pass::Break => "reference alone",
            Pass::Sum => "rows that add up",
        }
    }
}

/// How a bank statement (the first source) is matched to a ledger (the second).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Match {
    /// How far apart the dates of rows may be that match on their amount alone.
    pub days: u16,
    /// Rows with one reference whose amounts differ by no more than this are tolerated.
    pub tolerance: Amount,
    /// The passes that are turned off.
    pub skip: BTreeSet<Pass>,
    /// The report of an earlier match, whose open items join this one.
    pub carry: Option<PathBuf>,
    /// The bank's and the ledger's.
    pub columns: [MatchColumns; 2],
}

impl Default for Match {
    fn default() -> Match {
        Match {
            days: 3,
            tolerance: Amount::ZERO,
            skip: BTreeSet::new(),
            carry: None,
            columns: Default::default(),
        }
    }
}

//! How much of an index a job may delete without being held.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::options::Value;

/// A share is kept in millionths, which holds a percentage with this many decimals exactly.
const PERCENT_DECIMALS: usize = 4;
const MILLIONTHS_PER_PERCENT: u32 = 10_000;
const WHOLE: u32 = 100 * MILLIONTHS_PER_PERCENT;

/// The most that a job may delete: a number of entries, or a share of the index.
///
/// ```
/// let limit: tieout::DeleteLimit = "2.5%".parse()?;
/// assert!(limit.allows(25, 1000) && !limit.allows(26, 1000));
/// # Ok::<(), String>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "String")]
pub struct DeleteLimit(Limit);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Limit {
    Entries(u64),
    Millionths(u32),
}

impl DeleteLimit {
    /// Returns whether this many entries may go from an index of this size.
    pub fn allows(self, deleted: u64, in_index: u64) -> bool {
        match self.0 {
            Limit::Entries(most) => deleted <= most,
            Limit::Millionths(most) => {
                u128::from(deleted) * u128::from(WHOLE) <= u128::from(in_index) * u128::from(most)
            }
        }
    }

    /// Only `100%` says that the whole index may go. A number says nothing about that.
    pub(super) fn allows_everything(self) -> bool {
        self.0 == Limit::Millionths(WHOLE)
    }
}

impl Value for DeleteLimit {
    const EXPECTED: &'static str = "a share such as 25%, or a number of entries";
}

impl FromStr for DeleteLimit {
    type Err = String;

    fn from_str(text: &str) -> Result<DeleteLimit, String> {
        let limit = match text.trim().strip_suffix('%') {
            Some(percentage) => read_millionths(percentage.trim_end()).map(Limit::Millionths),
            None => text.trim().parse().ok().map(Limit::Entries),
        };
        let refusal = || format!("\"{text}\" is not {}", DeleteLimit::EXPECTED);
        limit.map(DeleteLimit).ok_or_else(refusal)
    }
}

fn read_millionths(percentage: &str) -> Option<u32> {
    let (whole, decimals) = percentage.split_once('.').unwrap_or((percentage, ""));
    if decimals.len() > PERCENT_DECIMALS || (whole.is_empty() && decimals.is_empty()) {
        return None;
    }
    let millionths = format!("{whole}{decimals:0<PERCENT_DECIMALS$}")
        .parse()
        .ok()?;
    (millionths <= WHOLE).then_some(millionths)
}

impl fmt::Display for DeleteLimit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Limit::Entries(most) => write!(formatter, "{most}"),
            Limit::Millionths(most) => {
                let whole = most / MILLIONTHS_PER_PERCENT;
                let decimals = most % MILLIONTHS_PER_PERCENT;
                let padded = format!("{whole}.{decimals:0PERCENT_DECIMALS$}");
                let number = padded.trim_end_matches('0').trim_end_matches('.');
                write!(formatter, "{number}%")
            }
        }
    }
}

impl From<DeleteLimit> for String {
    fn from(limit: DeleteLimit) -> String {
        limit.to_string()
    }
}

/// A limit in a job file, where a person may leave out the quotes around a number.
#[derive(Deserialize)]
#[serde(untagged)]
enum Written {
    Number(u64),
    Text(String),
}

impl TryFrom<Written> for DeleteLimit {
    type Error = String;

    fn try_from(written: Written) -> Result<DeleteLimit, String> {
        match written {
            Written::Number(most) => Ok(DeleteLimit(Limit::Entries(most))),
            Written::Text(text) => text.parse(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_reads_back_from_its_text() {
        for text in ["0", "4000", "0%", "0.05%", "12.5%", "20%", "100%"] {
            assert_eq!(text.parse::<DeleteLimit>().unwrap().to_string(), text);
        }
        for text in ["", "%", "0.25", "-1", "101%", "1.00001%", "ten"] {
            assert!(text.parse::<DeleteLimit>().is_err(), "{text}");
        }
    }
}

//! Steps in words, for the window's list and for reports.

use std::collections::BTreeMap;

use super::{Extract, Filter, Step};
use crate::reading::Source;
use crate::value::words::{counted, listed};

impl Step {
    /// Returns what it does, as in `Multiply BAL_CENTS by 0.01, as balance`.
    pub fn sentence(&self) -> String {
        let action = match self {
            Step::KeepRows(filter) => format!("Keep the rows where {}", filter.clause()),
            Step::DropRows(filter) => format!("Drop the rows where {}", filter.clause()),
            Step::FillDown { column, .. } => format!("Fill {column} down"),
            Step::Pad {
                column,
                width,
                with,
                ..
            } => {
                format!(
                    "Pad {column} with \"{with}\" to {}",
                    counted((*width).into(), "character")
                )
            }
            Step::Join { columns, with, .. } if with.is_empty() => {
                format!("Join {}", listed(columns))
            }
            Step::Join { columns, with, .. } => format!("Join {} with \"{with}\"", listed(columns)),
            Step::Extract(extract) => {
                format!("Take {} {}", extract.part_in_words(), extract.column)
            }
            Step::Replace {
                column,
                text,
                pattern,
                with,
                ..
            } => {
                let found = match (text, pattern) {
                    (_, Some(pattern)) => format!("the pattern {pattern}"),
                    (text, None) => format!("\"{}\"", text.as_deref().unwrap_or("")),
                };
                if with.is_empty() {
                    format!("Remove {found} from {column}")
                } else {
                    format!("Replace {found} with \"{with}\" in {column}")
                }
            }
            Step::DecodeUrl { column, .. } => format!("Decode {column} as a URL"),
            Step::Translate { column, codes, .. } if !codes.is_empty() => {
                format!("Translate {column}: {}", codes_in_words(codes))
            }
            Step::Translate { column, table, .. } => {
                format!("Translate {column} by {}", Source::new(table).name())
            }
            Step::Multiply { column, by, .. } => format!("Multiply {column} by {by}"),
            Step::Add { plus, minus, .. } => {
                let taken_off: String = minus
                    .iter()
                    .map(|column| format!(" minus {column}"))
                    .collect();
                let added = if plus.is_empty() {
                    "zero".to_owned()
                } else {
                    plus.join(" plus ")
                };
                format!("Work out {added}{taken_off}")
            }
        };
        match self.target() {
            Some(target) => format!("{action}, as {target}"),
            None => action,
        }
    }
}

/// Returns words such as `C1 to Current, S1 to Savings`.
fn codes_in_words(codes: &BTreeMap<String, String>) -> String {
    let pairs = codes
        .iter()
        .map(|(code, meaning)| format!("{code} to {meaning}"));
    pairs.collect::<Vec<_>>().join(", ")
}

impl Extract {
    fn part_in_words(&self) -> String {
        let characters = |count: usize| counted(count as u64, "character");
        match self {
            Extract {
                first: Some(count), ..
            } => format!("the first {} of", characters(*count)),
            Extract {
                last: Some(count), ..
            } => format!("the last {} of", characters(*count)),
            Extract {
                before: Some(mark), ..
            } => format!("the text before \"{mark}\" in"),
            Extract {
                after: Some(mark), ..
            } => format!("the text after \"{mark}\" in"),
            Extract { pattern, .. } => {
                format!(
                    "what the pattern {} finds in",
                    pattern.as_deref().unwrap_or("")
                )
            }
        }
    }
}

impl Filter {
    fn clause(&self) -> String {
        let either = |values: &[String]| format!("\"{}\"", values.join("\" or \""));
        let mut tests = Vec::new();
        if !self.is.is_empty() {
            tests.push(format!("is {}", either(&self.is)));
        }
        if !self.contains.is_empty() {
            tests.push(format!("contains {}", either(&self.contains)));
        }
        tests.extend(
            self.matches
                .iter()
                .map(|pattern| format!("fits the pattern {pattern}")),
        );
        match (&self.from, &self.to) {
            (Some(from), Some(to)) => tests.push(format!("is from {from} to {to}")),
            (Some(from), None) => tests.push(format!("is from {from} on")),
            (None, Some(to)) => tests.push(format!("is up to {to}")),
            (None, None) => {}
        }
        match self.blank {
            Some(true) => tests.push("is blank".to_owned()),
            Some(false) => tests.push("is not blank".to_owned()),
            None => {}
        }
        format!(
            "{} {}",
            self.column.as_deref().unwrap_or("the date"),
            tests.join(" and ")
        )
    }
}

//! Which of a comparison's keys the user wants to see, and in what order.

use std::ops::RangeInclusive;

use super::Band;
use crate::task::compare::{Comparison, Status};
use crate::task::statements::Period;

/// The order of a list of keys.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Order {
    #[default]
    Key,
    /// By source, and then by line.
    Line,
    /// The largest difference first.
    Size,
}

impl Order {
    pub const ALL: [Order; 3] = [Order::Key, Order::Line, Order::Size];

    pub fn label(self) -> &'static str {
        match self {
            Order::Key => "Sorted by key",
            Order::Line => "Sorted by line",
            Order::Size => "Largest first",
        }
    }
}

/// The filters that a key must pass, and the form of the list.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    /// `None` is every key that is not equal, or in a search every key.
    pub status: Option<Status>,
    /// The text that one of the key's rows must hold, in any case.
    pub search: String,
    /// The column that must have changed.
    pub column: Option<usize>,
    /// Some cell must be equal only by value. The key may then have any status.
    pub has_equal_by_value: bool,
    /// The key must lack a mark that still holds.
    pub is_unreviewed: bool,
    /// The band that the difference must be in.
    pub band: Option<Band>,
    /// The days in which the key's first row must be.
    pub days: Option<RangeInclusive<i32>>,
    pub order: Order,
    /// Whether the list has an entry for each line of paired rows, in place of each key.
    pub each_line: bool,
}

impl Query {
    /// Returns the query for all differences, in the same order and form.
    pub fn without_filters(&self) -> Query {
        Query {
            order: self.order,
            each_line: self.each_line,
            ..Query::default()
        }
    }

    /// Returns what still applies to a new result of the same files. Its columns, sizes and days
    /// may be others, and a status that no key has any more would show an empty list.
    pub fn carried_over_to(self, comparison: &Comparison) -> Query {
        let keys = comparison.summary.keys;
        Query {
            status: self.status.filter(|status| keys.get(*status) > 0),
            has_equal_by_value: self.has_equal_by_value
                && !comparison.summary.equal_by_value.is_empty(),
            each_line: self.each_line && !comparison.options.rolls_forward(),
            column: None,
            band: None,
            days: None,
            ..self
        }
    }

    /// Returns the query in words, such as `Changed, holding "rent", largest first`.
    pub fn in_words(&self, comparison: &Comparison) -> String {
        let mut parts = Vec::new();
        if let Some(status) = self.status {
            parts.push(comparison.summary.label(status));
        }
        if self.is_unreviewed {
            parts.push("not reviewed".to_owned());
        }
        let search = self.search.trim();
        if !search.is_empty() {
            parts.push(format!("holding \"{search}\""));
        }
        if let Some(column) = self.column {
            parts.push(format!("{} changed", comparison.schema.column_name(column)));
        }
        if self.has_equal_by_value {
            parts.push("with cells that are written differently".to_owned());
        }
        if let Some(band) = self.band {
            parts.push(format!("a difference of {band}"));
        }
        if let Some(days) = &self.days {
            parts.push(days_in_words(days));
        }
        // The usual order is named only if there is nothing else to say.
        if self.order != Order::Key || parts.is_empty() {
            parts.push(self.order.label().to_lowercase());
        }
        parts.join(", ")
    }
}

/// Returns a range of day numbers as dates.
pub fn days_in_words(days: &RangeInclusive<i32>) -> String {
    let day_after = days.end() + 1;
    Period::of(&(*days.start()..day_after)).to_string()
}

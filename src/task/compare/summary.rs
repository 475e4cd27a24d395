//! The figures of a comparison, for people and for scripts.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Compare;
use super::judge::Counts;
use crate::engine::Classes;
use crate::error::Result;
use crate::schema::Schema;
use crate::table::SourceSummary;
use crate::value::words::{counted, grouped};
use crate::value::{Totals, totals_fields};

/// The verdict on a key, or on one line of its rows. The first source is the baseline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// Every row cancels.
    Equal,
    /// What differs is within tolerance.
    Tolerated,
    /// The first source and another have it, and not all agree.
    Changed,
    /// Only the first source has it.
    OnlyLeft,
    /// The first source lacks it.
    OnlyRight,
}

impl Status {
    /// In the order of their numbers.
    pub const ALL: [Status; 5] = [
        Status::Equal,
        Status::Tolerated,
        Status::Changed,
        Status::OnlyLeft,
        Status::OnlyRight,
    ];

    pub(crate) const NOT_EQUAL: Classes = Classes(!1);

    pub(super) fn by_presence(in_first: bool, sources: usize) -> Status {
        match (in_first, sources) {
            (false, _) => Status::OnlyRight,
            (true, 1) => Status::OnlyLeft,
            (true, _) => Status::Changed,
        }
    }

    /// The word in reports and in JSON.
    pub fn as_str(self) -> &'static str {
        ["equal", "tolerated", "changed", "only_left", "only_right"][self as usize]
    }
}

/// The number of keys with each [`Status`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[allow(missing_docs)]
pub struct KeyCounts {
    pub equal: u64,
    pub tolerated: u64,
    pub changed: u64,
    pub only_left: u64,
    pub only_right: u64,
    /// When rows are only grouped: the keys that the first source shares with another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared: Option<u64>,
}

impl KeyCounts {
    /// The count for one status. Shared keys stand under [`Status::Changed`].
    pub fn get(&self, status: Status) -> u64 {
        [
            self.equal,
            self.tolerated,
            self.shared.unwrap_or(self.changed),
            self.only_left,
            self.only_right,
        ][status as usize]
    }

    /// All keys.
    pub fn total(&self) -> u64 {
        Status::ALL.into_iter().map(|status| self.get(status)).sum()
    }

    /// The keys that are neither equal nor tolerated.
    pub fn differing(&self) -> u64 {
        if self.shared.is_some() {
            0
        } else {
            self.changed + self.only_left + self.only_right
        }
    }
}

/// The figures of a comparison.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CompareSummary {
    /// The key's columns; empty if the whole row is the key.
    pub key: Vec<String>,
    /// How many keys have each status.
    pub keys: KeyCounts,
    /// In the job's order.
    pub sources: Vec<SourceSummary>,
    /// The first source's control total less the second's.
    #[serde(flatten, serialize_with = "as_difference")]
    pub difference: Option<Totals>,
    /// What is left of that difference after the reported rows: zero, as a proof.
    #[serde(flatten, serialize_with = "as_unexplained")]
    pub unexplained: Option<Totals>,
    /// For each column that differs somewhere, in how many keys.
    pub changed_columns: BTreeMap<String, u64>,
    /// What to know about how the columns were paired and read.
    pub notes: Vec<String>,
}

impl CompareSummary {
    pub(super) fn new(
        schema: &Schema,
        options: &Compare,
        read: Vec<SourceSummary>,
        counts: &Counts,
    ) -> Result<CompareSummary> {
        let summed = schema.sum.is_some();
        let sum_of = |source: usize| read[source].sum.clone().unwrap_or_default();
        let difference = sum_of(0).minus(&sum_of(1))?;
        let unexplained =
            difference.minus(&counts.unmatched[0].1.minus(&counts.unmatched[1].1)?)?;
        let source = |(read, (rows, unmatched)): (SourceSummary, &(u64, Totals))| SourceSummary {
            unmatched_rows: Some(*rows),
            unmatched_sum: summed.then(|| unmatched.clone()),
            ..read
        };
        let [equal, tolerated, changed, only_left, only_right] = counts.keys;
        let shared = options.group.then_some(changed);
        let changed_columns = counts
            .changed
            .iter()
            .enumerate()
            .filter(|(_, keys)| **keys > 0);
        Ok(CompareSummary {
            key: schema.names(schema.key.iter().copied().filter(|_| !schema.whole_row)),
            keys: KeyCounts {
                equal,
                tolerated,
                changed: changed - shared.unwrap_or(0),
                only_left,
                only_right,
                shared,
            },
            sources: read
                .into_iter()
                .zip(&counts.unmatched)
                .map(source)
                .collect(),
            difference: summed.then_some(difference),
            unexplained: summed.then_some(unexplained),
            changed_columns: changed_columns
                .map(|(at, keys)| (schema.column_name(at).to_owned(), *keys))
                .collect(),
            notes: schema.notes.clone(),
        })
    }

    /// What a key is called: `account`, `row` or `key`.
    pub fn noun(&self) -> String {
        const NOUNS: [&str; 12] = [
            "account",
            "invoice",
            "order",
            "customer",
            "user",
            "item",
            "product",
            "reference",
            "document",
            "transaction",
            "employee",
            "position",
        ];
        match &self.key[..] {
            [] => "row",
            [name] => crate::reading::vocabulary::words_of(name)
                .first()
                .and_then(|word| NOUNS.into_iter().find(|noun| noun == word))
                .unwrap_or("key"),
            _ => "key",
        }
        .to_owned()
    }

    /// As `412 of 50,000 accounts differ, by 1,204.10 EUR in all`.
    pub fn headline(&self) -> String {
        let (differing, all) = (
            self.keys.differing(),
            counted(self.keys.total(), &self.noun()),
        );
        let by = self
            .difference
            .as_ref()
            .filter(|difference| !difference.is_zero())
            .map_or(String::new(), |difference| {
                format!(", by {difference} in all")
            });
        match (differing, self.keys.tolerated) {
            _ if self.keys.shared.is_some() => format!("{all}, with their rows from each file"),
            (0, 0) => format!("No differences in {all}"),
            (0, tolerated) => format!(
                "No differences beyond tolerance in {all}; {} within it{by}",
                grouped(tolerated)
            ),
            (1, _) => format!("1 of {all} differs{by}"),
            _ => format!("{} of {all} differ{by}", grouped(differing)),
        }
    }

    /// A status in plain words, such as `Only in ledger.csv`.
    pub fn label(&self, status: Status) -> String {
        match (status, &self.sources[..]) {
            (Status::Equal, _) => "Equal".into(),
            (Status::Tolerated, _) => "Within tolerance".into(),
            (Status::Changed, [_, _]) if self.keys.shared.is_some() => "In both".into(),
            (Status::Changed, _) if self.keys.shared.is_some() => "In several".into(),
            (Status::Changed, _) => "Changed".into(),
            (Status::OnlyLeft, [only, ..]) | (Status::OnlyRight, [_, only]) => {
                format!("Only in {}", only.name)
            }
            (_, sources) => format!("Not in {}", sources[0].name),
        }
    }

    /// The sentence that ties the reported rows to the control totals.
    pub fn proof(&self) -> Option<String> {
        let (difference, unexplained) = self.difference.as_ref().zip(self.unexplained.as_ref())?;
        let explained = difference.minus(unexplained).ok()?;
        Some(format!(
            "The first file less the second is {difference}. The reported rows add up to {explained}. Unexplained: {unexplained}."
        ))
    }
}

totals_fields!(as_difference: "difference", as_unexplained: "unexplained");

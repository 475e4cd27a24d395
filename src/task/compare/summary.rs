//! The figures of a comparison, for people and for scripts.

use std::collections::BTreeMap;

use serde::Serialize;

use super::counts::Counts;
use super::roll_forward::difference_of;
use super::{Compare, KeyCounts, RollForwardTotals, Status};
use crate::error::Result;
use crate::schema::Schema;
use crate::table::{SourceSummary, standing_clause};
use crate::task::Figures;
use crate::value::vocabulary::words_of;
use crate::value::words::{counted, grouped, listed};
use crate::value::{Totals, totals_fields};

/// What a key may be called in a sentence, if its column's name starts with the word. Each of
/// these takes a plain "s" in the plural.
const KEY_NOUNS: [&str; 12] = [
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

/// The figures of a comparison.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CompareSummary {
    /// The key's columns; empty if the whole row is the key.
    pub key: Vec<String>,
    /// How many keys have each status.
    pub keys: KeyCounts,
    /// The figures of each source, in the job's order.
    pub sources: Vec<SourceSummary>,
    /// The control totals of a roll-forward.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roll_forward: Option<RollForwardTotals>,
    /// The first source's control total less the second's. In a roll-forward, it is the opening
    /// balances plus the movements less the closing balances.
    #[serde(flatten, serialize_with = "as_difference")]
    pub difference: Option<Totals>,
    /// What is left of that difference after the reported rows: zero, as a proof.
    #[serde(flatten, serialize_with = "as_unexplained")]
    pub unexplained: Option<Totals>,
    /// For each column that differs somewhere, the number of keys in which it does.
    pub changed_columns: BTreeMap<String, u64>,
    /// For each column that has any, the number of cells that are equal in value but written
    /// differently, as `10.0` and `10.00` are.
    pub equal_by_value: BTreeMap<String, u64>,
    /// What to know about how the columns were paired and read.
    pub notes: Vec<String>,
}

totals_fields!(as_difference: "difference", as_unexplained: "unexplained");

impl CompareSummary {
    /// Joins what was counted while `sources` were read with what was counted while judging.
    pub(super) fn new(
        schema: &Schema,
        options: &Compare,
        mut sources: Vec<SourceSummary>,
        counts: &Counts,
    ) -> Result<CompareSummary> {
        for (source, (rows, totals)) in sources.iter_mut().zip(&counts.unmatched) {
            source.unmatched_rows = Some(*rows);
            source.unmatched_sum = schema.sum.map(|_| totals.clone());
        }

        let mut difference = None;
        let mut unexplained = None;
        let mut roll_forward = None;
        if schema.sum.is_some() {
            // The two are added up apart, one while reading and one while judging. That is what
            // makes their agreement a proof.
            let control_totals = totals_of(&sources, |source| &source.sum);
            let reported_totals = totals_of(&sources, |source| &source.unmatched_sum);
            let in_control_totals = difference_between(&control_totals, options)?;
            let in_reported_rows = difference_between(&reported_totals, options)?;
            if options.rolls_forward() {
                roll_forward = Some(RollForwardTotals::of(&control_totals)?);
            }
            unexplained = Some(in_control_totals.minus(&in_reported_rows)?);
            difference = Some(in_control_totals);
        }

        let key = if schema.whole_row {
            Vec::new()
        } else {
            schema.names(schema.key.iter().copied())
        };
        Ok(CompareSummary {
            key,
            keys: key_counts(counts, options),
            sources,
            roll_forward,
            difference,
            unexplained,
            changed_columns: by_column_name(&counts.changed, schema),
            equal_by_value: by_column_name(&counts.equal_by_value, schema),
            notes: schema.notes.clone(),
        })
    }

    /// Returns what a key is called, such as `account`, `row` or `key`.
    pub fn noun(&self) -> String {
        let noun = match &self.key[..] {
            [] => "row",
            [column] => noun_in(column).unwrap_or("key"),
            _ => "key",
        };
        noun.to_owned()
    }

    /// Returns the result in a sentence: `412 of 50,000 accounts differ, by 1,204.10 EUR in all`.
    pub fn headline(&self) -> String {
        let all = counted(self.keys.total(), &self.noun());
        if self.keys.are_only_grouped() {
            return format!("{all}, with their rows from each file");
        }
        let by_amount = match &self.difference {
            Some(difference) if !difference.is_zero() => format!(", by {difference} in all"),
            _ => String::new(),
        };
        if self.keys.differing() == 0
            && let Some(concerns) = standing_clause(&self.concerns())
        {
            let how = if self.keys.tolerated == 0 {
                ""
            } else {
                " within tolerance"
            };
            return format!("What was read agrees{how} ({all}){by_amount}, but {concerns}");
        }
        let is_all_tolerated = self.keys.differing() == 0 && self.keys.tolerated > 0;
        if self.roll_forward.is_some() && !is_all_tolerated {
            return self.roll_forward_headline(&by_amount);
        }
        match self.keys.differing() {
            0 if self.keys.tolerated == 0 => format!("No differences in {all}"),
            0 => format!(
                "No differences beyond tolerance in {all}; {} within it{by_amount}",
                grouped(self.keys.tolerated)
            ),
            1 => format!("1 of {all} differs{by_amount}"),
            differing => format!("{} of {all} differ{by_amount}", grouped(differing)),
        }
    }

    /// Returns a status in plain words, such as `Only in ledger.csv`.
    pub fn label(&self, status: Status) -> String {
        let has_two_sources = self.sources.len() == 2;
        match status {
            Status::Equal if self.roll_forward.is_some() => "In balance".into(),
            Status::Changed if self.roll_forward.is_some() => "Out of balance".into(),
            Status::Equal => "Equal".into(),
            Status::Tolerated => "Within tolerance".into(),
            Status::Changed if !self.keys.are_only_grouped() => "Changed".into(),
            Status::Changed if has_two_sources => "In both".into(),
            Status::Changed => "In several".into(),
            Status::OnlyLeft => format!("Only in {}", self.sources[0].name),
            Status::OnlyRight if has_two_sources => format!("Only in {}", self.sources[1].name),
            Status::OnlyRight => format!("Not in {}", self.sources[0].name),
        }
    }

    /// Returns whether a key can have this status. In a roll-forward, every source has every key.
    pub(crate) fn can_have(&self, status: Status) -> bool {
        match status {
            Status::Equal | Status::Tolerated => !self.keys.are_only_grouped(),
            Status::Changed => true,
            Status::OnlyLeft | Status::OnlyRight => self.roll_forward.is_none(),
        }
    }

    /// Returns a sentence on the cells that are equal only by value, if there are any.
    pub(super) fn equal_by_value_sentence(&self) -> Option<String> {
        if self.equal_by_value.is_empty() {
            return None;
        }
        let mut columns = Vec::new();
        for (name, cells) in &self.equal_by_value {
            columns.push(format!("{} in {name}", counted(*cells, "cell")));
        }
        Some(format!(
            "Equal in value but written differently: {}.",
            listed(&columns)
        ))
    }

    /// Returns the sentences that tie the reported rows to the control totals.
    pub fn proof(&self) -> Option<String> {
        let difference = self.difference.as_ref()?;
        let unexplained = self.unexplained.as_ref()?;
        let explained = difference.minus(unexplained).ok()?;
        let cause = match &self.roll_forward {
            Some(totals) => totals.sentences(difference),
            None => format!("The first file less the second is {difference}."),
        };
        Some(format!(
            "{cause} The reported rows add up to {explained}. Unexplained: {unexplained}."
        ))
    }
}

/// Returns one total of each source.
fn totals_of(
    sources: &[SourceSummary],
    total_of: fn(&SourceSummary) -> &Option<Totals>,
) -> Vec<Totals> {
    let totals = sources.iter().map(total_of);
    totals
        .map(|total| total.clone().unwrap_or_default())
        .collect()
}

fn difference_between(totals: &[Totals], options: &Compare) -> Result<Totals> {
    if options.rolls_forward() {
        difference_of(totals)
    } else {
        totals[0].minus(&totals[1])
    }
}

fn key_counts(counts: &Counts, options: &Compare) -> KeyCounts {
    let keys_with = |status: Status| counts.keys[status as usize];
    let mut keys = KeyCounts {
        equal: keys_with(Status::Equal),
        tolerated: keys_with(Status::Tolerated),
        changed: keys_with(Status::Changed),
        only_left: keys_with(Status::OnlyLeft),
        only_right: keys_with(Status::OnlyRight),
        shared: None,
    };
    // When rows are only grouped, a key in several sources is stored as changed, unjudged.
    if options.group {
        keys.shared = Some(keys.changed);
        keys.changed = 0;
    }
    keys
}

/// Returns the counts that are not zero, each under the name of its column.
fn by_column_name(counts: &[u64], schema: &Schema) -> BTreeMap<String, u64> {
    let mut by_column = BTreeMap::new();
    for (column, count) in counts.iter().enumerate() {
        if *count > 0 {
            by_column.insert(schema.column_name(column).to_owned(), *count);
        }
    }
    by_column
}

/// Returns the noun with which a column's name starts: `account` for `Account No.`.
fn noun_in(column_name: &str) -> Option<&'static str> {
    let words = words_of(column_name);
    let first_word = words.first()?;
    KEY_NOUNS.into_iter().find(|noun| noun == first_word)
}

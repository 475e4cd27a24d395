//! The figures of a subtraction.

use serde::Serialize;

use super::examples::Samples;
use super::{INDEX, NEVER_DELETE, STILL_EXISTS};
use crate::report::Section;
use crate::table::SourceSummary;
use crate::task::{Fact, Figures, fact};
use crate::value::words::{counted, first_few, grouped, percent};

/// The label by which a reviewed workbook tells how many entries it was sent with.
pub(super) const TO_DELETE: &str = "To delete";

/// The figures of a subtraction. The first source is the index, and the second what still exists.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SubtractSummary {
    /// The entries or rows in the result.
    pub result: u64,
    /// The index's distinct keys that are in the result.
    pub deleted: u64,
    /// The index's distinct keys that are not.
    pub kept: u64,
    /// The distinct keys that the index lacks.
    pub only_in_source: u64,
    /// The keys that still exist in another spelling. A run that overrides the guards may not look.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub near_misses: Option<u64>,
    /// The kept keys that were spared by hand, or are on the never-delete list.
    pub spared: u64,
    /// The entries that were spared by hand but are not on the list, as a mistyped one is not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needlessly_spared: Vec<String>,
    /// The index's keys that the never-delete list names, if the job has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protected: Option<u64>,
    /// What is listed, if that is another column than the key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listed: Option<ListedSummary>,
    /// What a reviewed workbook has decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviewed: Option<ReviewedSummary>,
    /// What was read from each source, in the job's order.
    pub sources: Vec<SourceSummary>,
    #[serde(skip)]
    pub(super) keeps_near_misses: bool,
    #[serde(skip)]
    pub(super) samples: Samples,
}

/// The figures of listing another column than the key.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ListedSummary {
    /// The column.
    pub column: String,
    /// The distinct IDs on the list.
    pub ids: u64,
    /// The rows that would be listed, but are blank in that column.
    pub rows_without_id: u64,
    /// The missing keys that are spared because an entry that stays has the same ID.
    pub entries_sharing_an_id: u64,
}

/// The figures of taking a reviewed workbook.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReviewedSummary {
    /// The file's name.
    pub name: String,
    /// The entries that it lists without a mark.
    pub approved: u64,
    /// The entries that it marks to be kept.
    pub kept: u64,
    /// The missing keys that it does not list, which stay off the list.
    pub unreviewed: u64,
    /// The entries whose rows the reviewer has removed, where its summary shows that.
    pub removed: u64,
    /// The entries that have a note, and are not kept.
    pub noted: u64,
    #[serde(skip)]
    pub(super) noted_examples: Vec<String>,
}

impl SubtractSummary {
    /// Returns a line such as `Delete 5 of 10,000 (0.1%), keep 9,995; 2 only in source.txt`.
    pub fn headline(&self) -> String {
        format!(
            "Delete {} of {} ({}), keep {}; {} only in {}",
            grouped(self.deleted),
            grouped(self.keys_in_index()),
            percent(self.deleted, self.keys_in_index()),
            grouped(self.kept),
            grouped(self.only_in_source),
            self.sources[STILL_EXISTS].name
        )
    }

    pub(super) fn keys_in_index(&self) -> u64 {
        self.deleted + self.kept
    }

    /// Returns the remarks that point to a likely mistake.
    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.protected == Some(0) {
            let list = &self.sources[NEVER_DELETE];
            warnings.push(match list.rows {
                0 => format!(
                    "The never-delete list {} is empty, and protects nothing.",
                    list.name
                ),
                _ => format!(
                    "The never-delete list {} protects nothing: none of its entries is in {}.",
                    list.name, self.sources[INDEX].name
                ),
            });
        }
        let entries = &self.needlessly_spared;
        if !entries.is_empty() {
            let named = first_few(entries, entries.len() as u64);
            warnings.push(format!("Spared, but not on the list: {named}."));
        }
        if let Some(reviewed) = &self.reviewed
            && reviewed.removed > 0
        {
            warnings.push(format!(
                "The reviewer removed {} from {}. That holds for this run only: to keep an entry for good, mark it.", counted(reviewed.removed, "row"), reviewed.name
            ));
        }
        if let Some(reviewed) = &self.reviewed
            && reviewed.noted > 0
        {
            warnings.push(format!(
                "Not kept, as they have a note in {} but no mark under Keep: {}.",
                reviewed.name,
                first_few(&reviewed.noted_examples, reviewed.noted)
            ));
        }
        if let Some(listed) = &self.listed
            && listed.rows_without_id > 0
        {
            let rows = counted(listed.rows_without_id, "row");
            warnings.push(format!(
                "Not listed, for want of a {}: {rows}.",
                listed.column
            ));
        }
        warnings
    }

    fn near_miss_fate(&self) -> &'static str {
        if self.keeps_near_misses {
            "kept"
        } else {
            "on the list"
        }
    }
}

impl ListedSummary {
    fn sentence(&self) -> String {
        let mut sentence = format!(
            "Lists {} from column {}",
            counted(self.ids, "ID"),
            self.column
        );
        if self.entries_sharing_an_id > 0 {
            let entries = counted(self.entries_sharing_an_id, "entry");
            sentence += &format!(", and spares {entries} whose ID is still in use");
        }
        sentence + "."
    }
}

impl ReviewedSummary {
    fn sentence(&self) -> String {
        let mut sentence = format!(
            "In {}, the reviewer approved {} and kept {}",
            self.name,
            counted(self.approved, "entry"),
            grouped(self.kept)
        );
        if self.unreviewed > 0 {
            let entries = counted(self.unreviewed, "entry");
            sentence +=
                &format!(". Not deleted this time: {entries} that the workbook does not list");
        }
        sentence + "."
    }
}

impl Figures for SubtractSummary {
    fn headline(&self) -> String {
        SubtractSummary::headline(self)
    }

    fn sources(&self) -> Vec<&SourceSummary> {
        self.sources.iter().collect()
    }

    fn main_figure(&self) -> u64 {
        self.deleted
    }

    fn remarks(&self) -> Vec<String> {
        let mut remarks = self.warnings();
        if let Some(protected @ 1..) = self.protected {
            let name = &self.sources[NEVER_DELETE].name;
            remarks.push(format!("{name} protects {}.", counted(protected, "entry")));
        }
        if let Some(near_misses @ 1..) = self.near_misses {
            let near_misses = counted(near_misses, "near miss");
            remarks.push(format!("{near_misses} {}.", self.near_miss_fate()));
        }
        remarks.extend(self.listed.as_ref().map(ListedSummary::sentence));
        remarks.extend(self.reviewed.as_ref().map(ReviewedSummary::sentence));
        remarks
    }

    #[cfg(feature = "gui")]
    fn has_warnings(&self) -> bool {
        !self.warnings().is_empty()
    }

    fn result_facts(&self) -> Vec<Fact> {
        let mut facts = vec![
            fact(TO_DELETE, grouped(self.deleted)),
            fact("Kept", grouped(self.kept)),
            fact("Spared", grouped(self.spared)),
        ];
        for remark in self.remarks() {
            facts.push(fact("Remark", remark));
        }
        facts
    }

    fn result_sections(&self) -> Vec<Section> {
        let near_misses = self.near_misses.unwrap_or(0);
        let title = format!("Near misses, {}", self.near_miss_fate());
        vec![
            sample_section(title, &self.samples.near_misses, near_misses),
            sample_section("Spared".into(), &self.samples.spared, self.spared),
        ]
    }

    fn legend(&self) -> Vec<Fact> {
        vec![
            fact(
                "To review",
                "Every row will be deleted. To keep one, do not remove it: put any mark under Keep, \
                 say why under Note, and send the workbook back.",
            ),
            fact(
                "A near miss",
                "The entry still exists in another spelling, which stands under Remark.",
            ),
        ]
    }
}

/// Returns a numbered line for each of the first entries, and a count of the rest.
fn sample_section(title: String, first_entries: &[String], entries: u64) -> Section {
    let mut facts = Vec::new();
    for (number, entry) in (1..).zip(first_entries) {
        facts.push(fact(number, entry));
    }
    let more = entries - first_entries.len() as u64;
    if more > 0 {
        facts.push(fact("And more", grouped(more)));
    }
    Section { title, facts }
}

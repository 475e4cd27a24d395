//! What is recorded about one release of a dataset.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::value::words::{grouped, listed};

/// What made a release.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReleaseKind {
    /// A list was published as it was. No subtraction takes its IDs back.
    Pack,
    /// A delete list was published.
    Subtract,
    /// The entity type's release before it was reversed.
    Undo,
}

/// One change to one entity type of a dataset.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Release {
    /// When it was published.
    pub at: Timestamp,
    /// The account that published it. Version 1 of the record did not keep this.
    pub by: Option<String>,
    /// What made it. Version 1 did not keep this: see [`Release::kind`].
    pub(crate) command: Option<ReleaseKind>,
    /// The manifest's `datasetVersion`. It rises by at least a second with each release.
    pub dataset_version: Timestamp,
    /// The entity type.
    pub entity: String,
    /// The names of the files that it was made from.
    pub sources: Vec<String>,
    /// The SHA-256 of each of the sources, in their order. Version 1 did not keep these.
    #[serde(default)]
    pub sha256: Vec<String>,
    /// The number of IDs in the set afterwards.
    pub count: u64,
    /// The number of IDs that it added.
    pub added: u64,
    /// The number of IDs that it took back, as restored, replaced or undone.
    pub removed: u64,
    /// Whether it replaced the earlier set, rather than adding to it.
    pub replaced: bool,
    /// The causes of the holds that were overridden.
    pub overridden: Vec<String>,
    /// How many of the set's IDs no subtraction may take back. Version 1 did not keep this.
    pub(crate) protected: Option<u64>,
    /// That number for the set before, if it is on record. It comes from the release before.
    #[serde(skip)]
    pub(crate) previous_protected: Option<u64>,
    /// The set's checksum afterwards.
    pub(crate) checksum: String,
    /// The set's checksum before, which links this release to the one before it.
    pub(crate) previous_checksum: Option<String>,
    /// The set of the IDs that it added. There is none if it added none, or began the set.
    pub(crate) added_file: Option<String>,
    /// The set of the IDs that it took back.
    pub(crate) removed_file: Option<String>,
    /// The set of the protected IDs. There is none if all or none are protected.
    pub(crate) protected_file: Option<String>,
    /// The undos, by their versions, against which it was forced through. They hold nothing more.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) overrules: Vec<Timestamp>,
    /// Whether the manifest before it was not on record, so that any set may have changed unseen.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) follows_gap: bool,
}

impl Release {
    /// Returns what made the release. Where the record does not say, its sources do: a pack has
    /// one, and a subtraction has at least two.
    pub fn kind(&self) -> ReleaseKind {
        match self.command {
            Some(kind) => kind,
            None if self.sources.len() > 1 => ReleaseKind::Subtract,
            None => ReleaseKind::Pack,
        }
    }

    /// Returns a sentence such as `Published user: 5 added, 1 taken back, 1,004 in all`.
    pub fn sentence(&self) -> String {
        let verb = match self.kind() {
            ReleaseKind::Undo => "Undid the last release of",
            _ => "Published",
        };
        format!("{verb} {}: {}", self.entity, self.counts_in_words())
    }

    /// Returns words such as `5 added, 1 taken back, 1,004 in all`.
    pub(crate) fn counts_in_words(&self) -> String {
        let mut parts = vec![
            format!("{} added", grouped(self.added)),
            format!("{} taken back", grouped(self.removed)),
        ];
        parts.extend(self.protection_in_words());
        parts.push(format!("{} in all", grouped(self.count)));
        parts.join(", ")
    }

    /// Returns how the protection changed for IDs that were in the set both before and after.
    fn protection_in_words(&self) -> Option<String> {
        let after = self.protected?;
        let Some(before) = self.previous_protected else {
            // A release that changes no ID and does not start afresh is made only for this.
            let keeps_ids = self.added == 0 && self.removed == 0 && self.count > 0;
            return (keeps_ids && !self.replaced).then(|| "protection changed".to_owned());
        };
        // The record does not say how many of the IDs that came or went were protected, so the
        // numbers are exact only where IDs moved the same way as the protection, or not at all.
        let gained = after.saturating_sub(before + self.added);
        let lost = before.saturating_sub(after + self.removed);
        if gained > 0 && self.removed == 0 {
            Some(format!("{} newly protected", grouped(gained)))
        } else if lost > 0 && self.added == 0 {
            Some(format!("{} no longer protected", grouped(lost)))
        } else if gained > 0 || lost > 0 {
            Some("protection changed".to_owned())
        } else {
            None
        }
    }

    /// Returns how it was made, in words such as `subtract of index.txt and live.txt`.
    pub(crate) fn origin_in_words(&self) -> String {
        let verb = match self.kind() {
            ReleaseKind::Undo => return "undo".to_owned(),
            ReleaseKind::Pack => "pack",
            ReleaseKind::Subtract => "subtract",
        };
        let manner = if self.replaced { ", afresh" } else { "" };
        format!("{verb} of {}{manner}", listed(&self.sources))
    }

    /// Returns the account that published it, or a word for one that is not on record.
    pub(crate) fn account(&self) -> &str {
        self.by.as_deref().unwrap_or("unknown")
    }

    /// Returns whether every ID of the set afterwards was new, so that no file lists them.
    pub(crate) fn began_set(&self) -> bool {
        self.added_file.is_none() && self.added == self.count
    }

    /// Returns the sets beside the manifest that it names, each with the number of its IDs.
    pub(crate) fn named_sets(&self) -> Vec<NamedSet<'_>> {
        let sets = [self.added_set(), self.removed_set(), self.protected_set()];
        sets.into_iter().flatten().collect()
    }

    pub(crate) fn added_set(&self) -> Option<NamedSet<'_>> {
        Some(self.named_set(self.added_file.as_ref()?, self.added))
    }

    pub(crate) fn removed_set(&self) -> Option<NamedSet<'_>> {
        Some(self.named_set(self.removed_file.as_ref()?, self.removed))
    }

    pub(crate) fn protected_set(&self) -> Option<NamedSet<'_>> {
        Some(self.named_set(self.protected_file.as_ref()?, self.protected?))
    }

    fn named_set<'a>(&'a self, file_name: &'a str, id_count: u64) -> NamedSet<'a> {
        NamedSet {
            file_name,
            entity: &self.entity,
            id_count,
        }
    }
}

/// A set as the record of releases describes it.
pub struct NamedSet<'a> {
    pub file_name: &'a str,
    pub entity: &'a str,
    pub id_count: u64,
}

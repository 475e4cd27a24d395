//! What a lookup says about one ID.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::Serialize;

use super::Catalog;
use crate::value::words::{listed, local_time};

/// What a [`Catalog`] says about one ID.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Answer {
    /// The ID as it was looked up.
    pub id: String,
    /// Whether it is in a set.
    pub deleted: bool,
    /// The entity types whose sets hold it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub entities: Vec<String>,
    /// When it was published as deleted, if the dataset records that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
    /// If it is not deleted: IDs that are, and that differ from it only in spelling.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub similar: Vec<String>,
}

impl Answer {
    pub(crate) const COLUMNS: [&str; 7] = [
        "id", "answer", "entity", "since", "similar", "set", "set_date",
    ];

    /// As `Deleted since 2 Mar 2026, 09:00 (user)`.
    pub fn verdict(&self) -> String {
        match (self.deleted, self.since) {
            (true, Some(since)) => format!(
                "Deleted since {} ({})",
                local_time(since),
                listed(&self.entities)
            ),
            (true, None) => format!("Deleted ({})", listed(&self.entities)),
            _ if self.similar.is_empty() => "Not in this set".into(),
            _ => format!(
                "Not in this set, but a similar ID is: {}",
                listed(&self.similar)
            ),
        }
    }

    /// One line to paste into a reply. `set` is the catalog's [title](Catalog::title).
    pub fn sentence(&self, set: &str) -> String {
        sentence(&self.id, &self.verdict(), set)
    }

    /// Under [`Answer::COLUMNS`], of which [`Catalog::cells`] gives the last two.
    pub(crate) fn cells<'a>(&'a self, [set, date]: &'a [String; 2]) -> [Cow<'a, str>; 7] {
        let word = if self.deleted {
            "deleted"
        } else if self.similar.is_empty() {
            "not_in_set"
        } else {
            "similar_in_set"
        };
        let joined = |words: &'a [String]| {
            if let [only] = words {
                only.into()
            } else {
                words.join(" ").into()
            }
        };
        let since = self
            .since
            .map(|since| since.to_string())
            .unwrap_or_default();
        [
            (&self.id).into(),
            word.into(),
            joined(&self.entities),
            since.into(),
            joined(&self.similar),
            set.into(),
            date.into(),
        ]
    }
}

pub(super) fn sentence(id: &str, verdict: &str, set: &str) -> String {
    format!("{id}: {verdict}. Set: {set}.")
}

impl Catalog {
    pub(crate) fn cells(&self) -> [String; 2] {
        [self.name(), format!("{:.0}", self.date)]
    }

    /// Its name and date, as `deleted of 2 Mar 2026, 09:00`.
    pub fn title(&self) -> String {
        format!("{} of {}", self.name(), local_time(self.date))
    }
}

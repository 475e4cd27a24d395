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
    /// Deleted IDs that differ from it only in spelling. This is empty if it is deleted itself.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub similar: Vec<String>,
}

/// The kind of an answer. The kinds that say more about an ID sort first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gist {
    Deleted,
    /// The ID is not deleted, but another spelling of it is.
    Similar,
    Absent,
    /// A set that may hold the ID could not be read.
    Unknown,
}

impl Answer {
    pub(super) fn blank() -> Answer {
        Answer {
            id: String::new(),
            deleted: false,
            entities: Vec::new(),
            since: None,
            similar: Vec::new(),
        }
    }

    /// Returns whether it differs from another in nothing but its ID.
    pub(crate) fn says_the_same_as(&self, other: &Answer) -> bool {
        let Answer {
            id: _,
            deleted,
            entities,
            since,
            similar,
        } = self;
        (*deleted, *since) == (other.deleted, other.since)
            && *entities == other.entities
            && *similar == other.similar
    }

    pub(crate) fn gist(&self) -> Gist {
        if self.deleted {
            Gist::Deleted
        } else if self.similar.is_empty() {
            Gist::Absent
        } else {
            Gist::Similar
        }
    }

    /// Returns the answer in words, such as `Deleted since 2 Mar 2026, 09:00 (user)`.
    pub fn verdict(&self) -> String {
        if self.deleted {
            let entities = listed(&self.entities);
            return match self.since {
                Some(since) => format!("Deleted since {} ({entities})", local_time(since)),
                None => format!("Deleted ({entities})"),
            };
        }
        if self.similar.is_empty() {
            return "Not in this set".into();
        }
        let similar = listed(&self.similar);
        format!("Not in this set, but a similar ID is: {similar}")
    }

    /// Returns one line to paste into a reply. `set` is the catalog's [title](Catalog::title).
    pub fn sentence(&self, set: &str) -> String {
        sentence(&self.id, &self.verdict(), set)
    }

    pub(crate) fn csv_row<'a>(&'a self, set: &'a SetColumns) -> CsvRow<'a> {
        CsvRow {
            entities: &self.entities,
            since: self.since,
            similar: &self.similar,
            ..CsvRow::new(&self.id, self.gist(), set)
        }
    }
}

pub(super) fn sentence(id: &str, verdict: &str, set: &str) -> String {
    format!("{id}: {verdict}. Set: {set}.")
}

/// The cells of a CSV export that say which set was asked.
#[derive(Clone)]
pub struct SetColumns {
    pub name: String,
    pub date: String,
}

impl SetColumns {
    pub fn of(catalog: &Catalog) -> SetColumns {
        SetColumns {
            name: catalog.name(),
            // A precision of 0 leaves out the fraction of a second.
            date: format!("{:.0}", catalog.date),
        }
    }
}

/// An answer as a row of a CSV export.
pub struct CsvRow<'a> {
    id: &'a str,
    gist: Gist,
    pub(super) entities: &'a [String],
    since: Option<Timestamp>,
    similar: &'a [String],
    set: &'a SetColumns,
}

impl<'a> CsvRow<'a> {
    pub const HEADER: [&'static str; 7] = [
        "id", "answer", "entity", "since", "similar", "set", "set_date",
    ];

    /// Returns a row that gives the kind of the answer, and no details.
    pub(super) fn new(id: &'a str, gist: Gist, set: &'a SetColumns) -> CsvRow<'a> {
        CsvRow {
            id,
            gist,
            entities: &[],
            since: None,
            similar: &[],
            set,
        }
    }

    /// Returns the cells, in the order of [`CsvRow::HEADER`].
    pub fn cells(&self) -> [Cow<'a, str>; 7] {
        let answer = match self.gist {
            Gist::Deleted => "deleted",
            Gist::Similar => "similar_in_set",
            Gist::Absent => "not_in_set",
            Gist::Unknown => "cannot_tell",
        };
        let since = self.since.map(|since| since.to_string());
        [
            Cow::from(self.id),
            Cow::from(answer),
            join_with_spaces(self.entities),
            Cow::from(since.unwrap_or_default()),
            join_with_spaces(self.similar),
            Cow::from(&self.set.name),
            Cow::from(&self.set.date),
        ]
    }
}

/// Joins words, without copying in the usual case that there is only one.
fn join_with_spaces(words: &[String]) -> Cow<'_, str> {
    match words {
        [only] => Cow::from(only),
        _ => Cow::from(words.join(" ")),
    }
}

//! Why a delete guard holds a result.

use std::fmt;

/// A test that a delete list or a release must pass before it is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Guard {
    /// A source that says what to keep has a concern.
    Concern,
    /// The whole index would go, or too large a share of it.
    Share,
    /// Nearly all of a host or top folder would go.
    Section,
    /// Most of what would go is the end of the index.
    Tail,
    /// The list of what still exists is older than the index.
    Stale,
    /// The index lacks most of what still exists.
    Foreign,
    /// A saved job would delete many times its usual number.
    Unusual,
    /// Entries still exist in another spelling, and the job does not say what becomes of them.
    NearMisses,
    /// A release would take too many IDs out of a set.
    TakesBack,
    /// The dataset has an entity type whose name differs only slightly from the one to write.
    SimilarEntity,
    /// A release would make most of the changes again that someone has undone.
    Undone,
    /// A dataset that the job has published to is gone.
    VanishedDataset,
}

impl Guard {
    /// Returns the words that head a hold in the window and in a report.
    ///
    /// A review workbook is read back by these, so a change makes older ones count for less.
    pub fn title(self) -> &'static str {
        match self {
            Guard::Concern => "A source is in doubt",
            Guard::Share => "Too much would go",
            Guard::Section => "A whole section would go",
            Guard::Tail => "The export looks cut short",
            Guard::Stale => "The export is old",
            Guard::Foreign => "The export looks like another index's",
            Guard::Unusual => "Far more than usual would go",
            Guard::NearMisses => "Near misses need a decision",
            Guard::TakesBack => "Too much would be taken back",
            Guard::SimilarEntity => "The entity type may be mistyped",
            Guard::Undone => "This was undone before",
            Guard::VanishedDataset => "The dataset is gone",
        }
    }
}

/// One guard's reason to hold a result.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Hold {
    /// The guard that tripped.
    pub guard: Guard,
    /// A clause such as `it would delete 40% of index.txt`. It quotes no entry, since the history
    /// and the record of releases keep it.
    pub cause: String,
    /// An entry from each side, by which a person can tell what went wrong.
    pub examples: Vec<Example>,
}

/// An entry that illustrates a hold.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Example {
    /// Where it stands, such as `index.txt, line 12`.
    pub place: String,
    /// The entry, cut short if it is long.
    pub entry: String,
}

impl Hold {
    pub(crate) fn new(guard: Guard, cause: impl Into<String>) -> Hold {
        Hold {
            guard,
            cause: cause.into(),
            examples: Vec::new(),
        }
    }

    /// Returns the cause as a sentence. One that starts with a file's name keeps that name's case.
    pub(crate) fn sentence(&self) -> String {
        match self.cause.strip_prefix("it ") {
            Some(rest) => format!("It {rest}."),
            None => format!("{}.", self.cause),
        }
    }

    /// Returns the causes of several holds as one clause.
    pub(crate) fn causes(holds: &[Hold]) -> String {
        let causes: Vec<&str> = holds.iter().map(|hold| hold.cause.as_str()).collect();
        causes.join("; ")
    }
}

impl fmt::Display for Example {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.place, self.entry)
    }
}

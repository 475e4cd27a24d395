//! What may make a result incomplete. Concerns travel with their table into every summary.

use serde::Serialize;

pub use crate::reading::ConcernKind;
use crate::value::words::counted;

/// Something about a source that may make any result from it incomplete.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Concern {
    /// What sort of thing it is.
    pub kind: ConcernKind,
    /// The name of the source that it is about.
    pub source: String,
    /// What is wrong, as a whole sentence.
    pub message: String,
    /// The user has accepted its kind for this source, so that it is only a note.
    #[serde(skip)]
    pub is_accepted: bool,
}

impl Concern {
    pub(crate) fn new(kind: ConcernKind, source: &str, message: String) -> Concern {
        Concern {
            kind,
            source: source.to_owned(),
            message,
            is_accepted: false,
        }
    }

    /// Returns the concern in words, with its source.
    pub fn sentence(&self) -> String {
        format!("{}: {}", self.source, self.message)
    }
}

/// Marks the concerns that are of these kinds as accepted, and no others.
pub(crate) fn mark_accepted(concerns: &mut [Concern], kinds: &[ConcernKind]) {
    for concern in concerns {
        concern.is_accepted = kinds.contains(&concern.kind);
    }
}

/// Returns a clause such as `2 concerns stand`, unless every one of them has been accepted.
pub(crate) fn standing_clause(concerns: &[&Concern]) -> Option<String> {
    let standing = concerns.iter().filter(|concern| !concern.is_accepted);
    match standing.count() as u64 {
        0 => None,
        1 => Some("1 concern stands".to_owned()),
        count => Some(format!("{} stand", counted(count, "concern"))),
    }
}

//! The verdicts that a key can get, and how many keys got each.

use serde::Serialize;

use crate::engine::Classes;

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
    /// Every status, in the order of their numbers.
    pub const ALL: [Status; 5] = [
        Status::Equal,
        Status::Tolerated,
        Status::Changed,
        Status::OnlyLeft,
        Status::OnlyRight,
    ];

    /// The classes of all stored keys but the equal ones.
    pub(crate) const NOT_EQUAL: Classes = Classes(!Classes::only(Status::Equal.class()).0);

    /// Returns the number under which the engine stores a key or a line with this status.
    pub(super) const fn class(self) -> u8 {
        self as u8
    }

    /// Returns the status of a stored key or line.
    pub(super) fn of_class(class: u8) -> Status {
        Status::ALL[usize::from(class)]
    }

    /// Returns the status of something that is not equal, given whether the first source has it
    /// and how many sources have it in all.
    pub(super) fn by_presence(in_first: bool, sources: usize) -> Status {
        if !in_first {
            Status::OnlyRight
        } else if sources == 1 {
            Status::OnlyLeft
        } else {
            Status::Changed
        }
    }

    /// Returns the word for it in reports and in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Status::Equal => "equal",
            Status::Tolerated => "tolerated",
            Status::Changed => "changed",
            Status::OnlyLeft => "only_left",
            Status::OnlyRight => "only_right",
        }
    }
}

/// The number of keys with each [`Status`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct KeyCounts {
    /// The keys whose rows all cancel.
    pub equal: u64,
    /// The keys that differ only within tolerance.
    pub tolerated: u64,
    /// The keys on which the first source and another disagree.
    pub changed: u64,
    /// The keys that only the first source has.
    pub only_left: u64,
    /// The keys that the first source lacks.
    pub only_right: u64,
    /// When rows are only grouped: the keys that the first source shares with another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared: Option<u64>,
}

impl KeyCounts {
    /// Returns the count for one status. Shared keys stand under [`Status::Changed`].
    pub fn get(&self, status: Status) -> u64 {
        match status {
            Status::Equal => self.equal,
            Status::Tolerated => self.tolerated,
            Status::Changed => self.shared.unwrap_or(self.changed),
            Status::OnlyLeft => self.only_left,
            Status::OnlyRight => self.only_right,
        }
    }

    /// Returns the number of all keys.
    pub fn total(&self) -> u64 {
        Status::ALL.into_iter().map(|status| self.get(status)).sum()
    }

    /// Returns the number of keys that are neither equal nor tolerated. It is zero when rows are
    /// only grouped, since nothing is judged then.
    pub fn differing(&self) -> u64 {
        if self.are_only_grouped() {
            0
        } else {
            self.changed + self.only_left + self.only_right
        }
    }

    /// Returns whether the rows were gathered by key without being judged.
    pub(crate) fn are_only_grouped(&self) -> bool {
        self.shared.is_some()
    }
}

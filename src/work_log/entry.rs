//! One line of the log, in the form in which it is stored.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::report::Role;

/// Each line has its own version, since programs of different ages may append to one log.
pub(super) const VERSION: u32 = 1;

/// Something that a person did.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(super) version: u32,
    pub at: Timestamp,
    /// The person's account name.
    pub by: String,
    pub kind: Kind,
    /// It was taken back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undone: bool,
    /// The rows, the key or the entry that it is about.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub subject: String,
    /// What the person wrote.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signed: Option<Box<Signed>>,
}

/// What sort of thing a person did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Match,
    Apart,
    Lesson,
    Note,
    Review,
    Spare,
    Signature,
}

/// What a signature was given for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Signed {
    pub role: Role,
    pub result: String,
    pub differences: u64,
    pub concerns: Vec<String>,
    pub basis: Basis,
}

/// Everything that a result rests on. The parts are kept apart to tell later which has changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Basis {
    pub inputs: Vec<InputFile>,
    /// The settings that are not at their defaults, by their keys in the job's file.
    pub settings: BTreeMap<String, String>,
    /// The SHA-256 of the decisions, notes or spares.
    pub work: String,
}

/// A file that a job has read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct InputFile {
    /// The position of its source, from 1. A carried report or a review follows the sources.
    pub source: usize,
    /// Its name, or its path within a folder of statements.
    pub name: String,
    pub sha256: String,
}

/// Returns the name of the account that runs the program, if the system knows it.
pub(crate) fn account_name() -> Option<String> {
    whoami::username().ok().filter(|name| !name.is_empty())
}

impl Entry {
    /// Returns an entry by this user at this time, about nothing yet.
    pub fn now(kind: Kind) -> Entry {
        let now = Timestamp::now();
        Entry {
            version: VERSION,
            at: Timestamp::from_second(now.as_second()).unwrap_or(now),
            by: account_name().unwrap_or_else(|| "unknown".to_owned()),
            kind,
            undone: false,
            subject: String::new(),
            text: String::new(),
            signed: None,
        }
    }

    /// Returns what was done, without who and when.
    pub fn in_words(&self) -> String {
        if let Some(signed) = &self.signed {
            return format!("Signed as {}: {}", signed.role.name(), signed.result);
        }
        let action = match (self.kind, self.undone) {
            (Kind::Match, false) => "Matched",
            (Kind::Match, true) => "Took back the match of",
            (Kind::Apart, false) => "Kept unmatched",
            (Kind::Apart, true) => "No longer kept unmatched",
            (Kind::Lesson, false) => "Taught that",
            (Kind::Lesson, true) => "Took back that",
            (Kind::Note, false) => "Noted on",
            (Kind::Note, true) => "Removed the note on",
            (Kind::Review, false) => "Reviewed",
            (Kind::Review, true) => "Took back the review of",
            (Kind::Spare, false) => "Spared",
            (Kind::Spare, true) => "Stopped sparing",
            (Kind::Signature, _) => "Signed",
        };
        if self.text.is_empty() {
            format!("{action} {}", self.subject)
        } else {
            format!("{action} {}: {}", self.subject, self.text)
        }
    }
}

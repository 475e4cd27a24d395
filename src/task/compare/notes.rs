//! A user's notes and "reviewed" marks, by key.
//!
//! A saved file names each key by [`saved_name`], and each reviewed state by [`fingerprint`]. Both
//! must keep their spelling to the byte: any change would detach the notes, or clear the marks,
//! that users have stored. `fixtures/frozen/compare-v1.notes.toml` is a sample.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Details, Status};
use crate::engine::Group;
use crate::error::Result;
use crate::format::Splitter;
use crate::schema::Schema;
use crate::value::text::trim;
use crate::value::words::hex;
use crate::whole_file::Document;
use crate::work_log::{Item, Kind, Work};

/// A fingerprint covers no more lines of a huge key, so that marking it does not hold the window.
const MOST_LINES_FINGERPRINTED: u64 = 10_000;
/// How much of the digest is saved.
const FINGERPRINT_BYTES: usize = 12;

/// All notes on a comparison, in the form in which they are saved.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    #[serde(default)]
    keys: BTreeMap<String, SavedNote>,
}

impl Document for Notes {
    const VERSION: u32 = 1;

    #[cfg(feature = "gui")]
    fn store(&self, path: &std::path::Path) -> Result<()> {
        crate::work_log::store(path, self)
    }
}

impl Work for Notes {
    fn items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for (key, SavedNote { note, reviewed }) in &self.keys {
            if !note.is_empty() {
                items.push(Item::new(Kind::Note, key, note));
            }
            if let Some(fingerprint) = reviewed {
                items.push(Item::new(Kind::Review, key, "").in_state(fingerprint));
            }
        }
        items
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct SavedNote {
    #[serde(skip_serializing_if = "String::is_empty")]
    note: String,
    /// The fingerprint of the rows that were reviewed.
    reviewed: Option<String>,
}

/// What the user has said about one key.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Note {
    pub text: String,
    /// Whether the key is marked as reviewed, and its rows have not changed since.
    pub is_reviewed: bool,
}

impl Notes {
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// Returns a key's note, which is blank if it has none.
    pub(super) fn get(&self, schema: &Schema, group: &Group) -> Result<Note> {
        let Some(saved) = self.keys.get(&saved_name(schema, group)?) else {
            return Ok(Note::default());
        };
        let is_reviewed = match &saved.reviewed {
            Some(reviewed) => *reviewed == fingerprint(schema, group)?,
            None => false,
        };
        Ok(Note {
            text: saved.note.clone(),
            is_reviewed,
        })
    }

    /// Replaces a key's note. A blank one is removed.
    #[cfg(feature = "gui")]
    pub(super) fn set(&mut self, schema: &Schema, group: &Group, note: &Note) -> Result<()> {
        let name = saved_name(schema, group)?;
        if *note == Note::default() {
            self.keys.remove(&name);
            return Ok(());
        }
        let mut saved = SavedNote {
            note: note.text.clone(),
            reviewed: None,
        };
        if note.is_reviewed {
            saved.reviewed = Some(fingerprint(schema, group)?);
        }
        self.keys.insert(name, saved);
        Ok(())
    }
}

/// Returns the name under which a key's note is saved. It is the key as its first row spells it,
/// so that notes outlast a change of rules. A row with a blank key goes by all of its text.
fn saved_name(schema: &Schema, group: &Group) -> Result<String> {
    let mut splitter = Splitter::default();
    group.with_first_row(|source, row| {
        let name = if schema.is_blank_key(group.key) {
            let cells = splitter.split(row.bytes, schema.sides[source].row_format);
            cells.as_line()
        } else {
            schema.written_key(source, row.bytes, &mut splitter)
        };
        Ok(String::from_utf8_lossy(trim(&name)).into_owned())
    })
}

/// Returns a digest of a key's counts, totals and reported rows. Line numbers are left out, so
/// that a mark stays when rows only move within their file.
fn fingerprint(schema: &Schema, group: &Group) -> Result<String> {
    let details = Details::read(group.details);
    let totals: Vec<String> = details.totals.iter().map(ToString::to_string).collect();
    let mut digest = Sha256::new();
    // Saved marks rest on this spelling of the two lists: `[1, 2] ["5.00", "7.50"]`.
    digest.update(format!("{:?} {totals:?}", details.rows));

    let key_is_equal = group.class == Status::Equal.class();
    let mut splitter = Splitter::default();
    group.each_line_in(0..MOST_LINES_FINGERPRINTED, |line| {
        // The window keeps the equal lines of a key that differs, and a command does not. Both
        // must arrive at the same fingerprint.
        if line.class == Status::Equal.class() && !key_is_equal {
            return Ok(());
        }
        for (source, row) in line.rows() {
            let cells = splitter.split(row.bytes, schema.sides[source].row_format);
            let text = cells.as_line();
            digest.update(format!("\n{source} {} ", text.len()));
            digest.update(text);
        }
        Ok(())
    })?;
    Ok(hex(&digest.finalize()[..FINGERPRINT_BYTES]))
}

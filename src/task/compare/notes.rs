//! A user's notes and "reviewed" marks, by key.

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

/// Keys stand as they are written, so that notes outlast a change of rules.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    #[serde(default)]
    keys: BTreeMap<String, Note>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Note {
    #[serde(skip_serializing_if = "String::is_empty")]
    note: String,
    /// The fingerprint of the rows that were reviewed.
    reviewed: Option<String>,
}

impl Notes {
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// Whether the key is reviewed as it now stands, and its note.
    pub fn get(&self, schema: &Schema, group: &Group) -> Result<(bool, &str)> {
        let Some(note) = self.keys.get(&name(schema, group)?) else {
            return Ok((false, ""));
        };
        Ok((
            note.reviewed.is_some() && note.reviewed == Some(fingerprint(schema, group)?),
            &note.note,
        ))
    }

    pub fn set(
        &mut self,
        schema: &Schema,
        group: &Group,
        reviewed: bool,
        note: &str,
    ) -> Result<()> {
        let (name, note) = (
            name(schema, group)?,
            Note {
                note: note.to_owned(),
                reviewed: reviewed.then(|| fingerprint(schema, group)).transpose()?,
            },
        );
        if note == Note::default() {
            self.keys.remove(&name)
        } else {
            self.keys.insert(name, note)
        };
        Ok(())
    }
}

/// A row with a blank key goes by all of its text.
fn name(schema: &Schema, group: &Group) -> Result<String> {
    let mut splitter = Splitter::default();
    group.with_first_row(|source, row| {
        let key = if schema.is_blank_key(group.key) {
            splitter
                .split(row.bytes, schema.sides[source].row_format)
                .as_line()
        } else {
            schema.written_key(source, row.bytes, &mut splitter)
        };
        Ok(String::from_utf8_lossy(trim(&key)).into_owned())
    })
}

/// Covers the key's counts and totals and the rows that are reported, but not their line numbers.
/// Of a huge key it covers the first rows, so that marking it takes no longer than showing it.
fn fingerprint(schema: &Schema, group: &Group) -> Result<String> {
    let mut splitter = Splitter::default();
    let details = Details::read(group.details);
    let mut digest = Sha256::new_with_prefix(format!(
        "{:?} {:?}",
        details.rows,
        details
            .totals
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
    ));
    group.each_line_in(0..10_000, |line| {
        for (source, row) in line
            .rows()
            .filter(|_| line.class != Status::Equal as u8 || group.class == Status::Equal as u8)
        {
            let text = splitter
                .split(row.bytes, schema.sides[source].row_format)
                .as_line();
            digest.update(format!("\n{source} {} ", text.len()));
            digest.update(text);
        }
        Ok(())
    })?;
    Ok(hex(&digest.finalize()[..12]))
}

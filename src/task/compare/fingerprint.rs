//! A digest of the values that a key showed when it was marked as reviewed.
//!
//! It must keep its spelling to the byte: any change would clear the marks that users have stored.

use std::collections::HashMap;

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use super::{Comparison, Details, Status};
use crate::engine::Group;
use crate::error::Result;
use crate::format::Splitter;
use crate::schema::Schema;
use crate::value::words::hex;

/// A key is large from this many lines on. tieout 0.1.0 covered no more than these.
const LINES_OF_A_LARGE_KEY: u64 = 10_000;
/// How much of the digest is saved.
const FINGERPRINT_BYTES: usize = 12;

/// A digest of a key's counts, totals and reported rows. Line numbers are left out, so that a mark
/// stays when rows only move within their file.
#[derive(Clone)]
pub struct Fingerprint {
    pub whole: String,
    /// What tieout 0.1.0 saved for a large key.
    of_first_lines: Option<String>,
}

/// The fingerprints of large keys, by key. The window asks for one in every frame.
#[derive(Default)]
pub struct KnownFingerprints(Mutex<HashMap<Vec<u8>, Fingerprint>>);

impl Fingerprint {
    pub fn of(comparison: &Comparison, group: &Group) -> Result<Fingerprint> {
        if group.line_count < LINES_OF_A_LARGE_KEY {
            return Fingerprint::compute(&comparison.schema, group);
        }
        let known = &comparison.fingerprints.0;
        if let Some(fingerprint) = known.lock().get(group.key) {
            return Ok(fingerprint.clone());
        }
        let fingerprint = Fingerprint::compute(&comparison.schema, group)?;
        known.lock().insert(group.key.to_vec(), fingerprint.clone());
        Ok(fingerprint)
    }

    pub fn matches(&self, saved: &str) -> bool {
        self.whole == saved || self.of_first_lines.as_deref() == Some(saved)
    }

    fn compute(schema: &Schema, group: &Group) -> Result<Fingerprint> {
        let details = Details::read(group.details);
        let totals: Vec<String> = details.totals.iter().map(ToString::to_string).collect();
        let mut digest = Sha256::new();
        // Saved marks rest on this spelling of the two lists: `[1, 2] ["5.00", "7.50"]`.
        digest.update(format!("{:?} {totals:?}", details.rows));

        let key_is_equal = group.class == Status::Equal.class();
        let mut splitter = Splitter::default();
        let mut line_count = 0;
        let mut of_first_lines = None;
        group.each_line(|line| {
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
            line_count += 1;
            if line_count == LINES_OF_A_LARGE_KEY {
                of_first_lines = Some(spelled(digest.clone()));
                // A mark on exactly these lines must not pass for one on the start of more.
                digest.update("\nwhole");
            }
            Ok(())
        })?;
        Ok(Fingerprint {
            whole: spelled(digest),
            of_first_lines,
        })
    }
}

fn spelled(digest: Sha256) -> String {
    hex(&digest.finalize()[..FINGERPRINT_BYTES])
}

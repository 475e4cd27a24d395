//! Finds the entries that someone has written a remark after, as in `u17, legal hold`.
//!
//! Such a line equals nothing in the index, and its entry would be deleted. It counts as a near
//! miss in what still exists, and protects its entry in a never-delete list.

use foldhash::HashMap;

use super::NEVER_DELETE;
use super::near_misses::NearEntry;
use crate::engine::View;
use crate::error::Result;
use crate::value::bytes::has_any_of;
use crate::value::text::trim;
use crate::workers::WorkerPool;

/// People annotate a few lines by hand. Beyond this many the file is not what it seems, and the
/// guard on foreign exports speaks. Taking the earliest keeps the result the same on any threads.
const MOST_ANNOTATED: usize = 10_000;
/// A longer line was not typed by a person.
const MOST_LINE_BYTES: usize = 400;

/// A line with a remark, in a source that says what to keep.
pub struct AnnotatedLine {
    /// The key without the remark.
    key: Vec<u8>,
    pub source: usize,
    pub entry: NearEntry,
}

/// The lines with a remark that one worker has seen, or all of them once they are merged.
#[derive(Default)]
pub struct AnnotatedLines(Vec<AnnotatedLine>);

impl AnnotatedLines {
    /// Takes a key that the index lacks.
    #[inline]
    pub fn see(&mut self, key: &[u8], source: usize, line: u64) {
        let Some(bare_key) = without_remark(key, source) else {
            return;
        };
        let text = key.to_vec();
        self.0.push(AnnotatedLine {
            key: bare_key.to_vec(),
            source,
            entry: NearEntry { line, text },
        });
        if self.0.len() >= 2 * MOST_ANNOTATED {
            self.keep_earliest();
        }
    }

    pub fn merge(&mut self, other: AnnotatedLines) {
        self.0.extend(other.0);
        self.keep_earliest();
    }

    /// The never-delete list comes first, so that it decides about a key that both sources have.
    fn keep_earliest(&mut self) {
        self.0
            .sort_by_key(|line| (std::cmp::Reverse(line.source), line.entry.line));
        self.0.truncate(MOST_ANNOTATED);
    }

    /// Returns, by key, the lines that name an entry of `list`.
    pub fn naming_any_of(
        self,
        list: &View,
        pool: &WorkerPool,
    ) -> Result<HashMap<Vec<u8>, AnnotatedLine>> {
        let mut by_key = HashMap::default();
        for line in self.0 {
            by_key.entry(line.key.clone()).or_insert(line);
        }
        let mut on_list = HashMap::default();
        if !by_key.is_empty() {
            list.store.each(list.classes, pool, |group| {
                on_list.extend(by_key.remove_entry(group.key));
                Ok(())
            })?;
        }
        Ok(on_list)
    }
}

/// Returns what stands before a tab, a comma, a semicolon, ` #`, ` (`, ` - ` or `: `. In a
/// never-delete list, where a mistake costs no entry, any space will do.
#[inline]
pub fn without_remark(key: &[u8], source: usize) -> Option<&[u8]> {
    if key.len() > MOST_LINE_BYTES {
        return None;
    }
    if !has_any_of(key, b" \t,;") {
        return None;
    }
    let first_space = memchr::memchr(b' ', key);
    let has_space = first_space.is_some();
    // An address may well hold a comma, but then it has no space.
    let commas_divide = has_space || !key.contains(&b'/');
    let start = (1..key.len()).find(|position| match key[*position..] {
        [b'\t', ..] | [b' ', b'#' | b'(', ..] | [b':', b' ', ..] | [b' ', b'-', b' ', ..] => true,
        [b',' | b';', ..] => commas_divide,
        _ => false,
    });
    let start = match source {
        NEVER_DELETE => start.or(first_space)?,
        _ => start?,
    };
    Some(trim(&key[..start]))
}

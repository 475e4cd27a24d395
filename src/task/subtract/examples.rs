//! The lines that a hold shows from each side.

use super::near_misses::NearEntry;
use super::{INDEX, STILL_EXISTS, Subtraction, Verdict};
use crate::engine::{Group, StoredRow, View};
use crate::error::{Example, Result};
use crate::format::{Block, Row, Splitter};
use crate::value::words::grouped;
use crate::workers::WorkerPool;

/// Addresses are long, and two spellings of one often differ only at its end.
const MOST_CHARACTERS_SHOWN: usize = 200;

/// A cover stays a page or two long.
const MOST_SAMPLED: usize = 20;

/// A row that is kept to be shown.
#[derive(Clone)]
pub struct Place {
    source: usize,
    line: u64,
    bytes: Vec<u8>,
}

impl Place {
    pub fn of(source: usize, row: StoredRow) -> Place {
        Place {
            source,
            line: row.line,
            bytes: row.bytes.to_vec(),
        }
    }

    /// Puts a row in `earliest`, unless that has one from an earlier line.
    #[inline]
    pub fn keep_earliest(earliest: &mut Option<Place>, source: usize, row: StoredRow) {
        if earliest.as_ref().is_none_or(|place| row.line < place.line) {
            *earliest = Some(Place::of(source, row));
        }
    }

    /// Returns whichever is on the earlier line.
    pub fn earlier(first: Option<Place>, second: Option<Place>) -> Option<Place> {
        first
            .into_iter()
            .chain(second)
            .min_by_key(|place| place.line)
    }
}

/// The first few entries of each kind that is missing but may not be on the list, in words.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Samples {
    pub near_misses: Vec<String>,
    pub spared: Vec<String>,
}

/// The first and the last row of what still exists. An empty source has neither.
#[derive(Default)]
pub struct ExistingEnds {
    pub first: Option<Place>,
    pub last: Option<Place>,
}

impl Subtraction {
    /// Returns the examples that show these rows, as far as there are any.
    pub(super) fn examples(&self, indexed: &Option<Place>, live: &Option<Place>) -> Vec<Example> {
        let mut examples = Vec::new();
        let mut splitter = Splitter::default();
        for place in indexed.iter().chain(live) {
            let entry = self
                .schema
                .written_key(place.source, &place.bytes, &mut splitter);
            let name = &self.tables[place.source].name;
            examples.push(Example {
                place: format!("{name}, line {}", grouped(place.line)),
                entry: shortened(&entry),
            });
        }
        examples
    }

    /// Returns the entries that a report's cover names.
    pub(super) fn samples(&self) -> Result<Samples> {
        let mut samples = Samples::default();
        let classes = Verdict::NearMiss.classes().with(Verdict::spared_classes());
        let mut splitter = Splitter::default();
        let mut buffer = Vec::new();
        for page in 0..self.store.page_count() {
            self.store
                .each_on_page(page, classes, &mut buffer, |group| {
                    let is_near_miss = group.class == Verdict::NearMiss as u8;
                    let sample = if is_near_miss {
                        &mut samples.near_misses
                    } else {
                        &mut samples.spared
                    };
                    if sample.len() == MOST_SAMPLED {
                        return Ok(());
                    }
                    let entry = group.with_first_row(|source, row| {
                        Ok(shortened(&self.schema.written_key(
                            source,
                            row.bytes,
                            &mut splitter,
                        )))
                    })?;
                    sample.push(if is_near_miss {
                        let existing = NearEntry::of_details(group.details);
                        format!("{entry} still exists as {}", shortened(&existing.text))
                    } else if group.details.is_empty() {
                        entry
                    } else {
                        format!("{entry} ({})", shortened(group.details))
                    });
                    Ok(())
                })?;
        }
        Ok(samples)
    }

    /// The last row is found only if it is wanted, since that takes reading all of them.
    pub(super) fn existing_ends(
        &self,
        wants_last: bool,
        pool: &WorkerPool,
    ) -> Result<ExistingEnds> {
        let place_of = |row: Row| Place {
            source: STILL_EXISTS,
            line: row.line,
            bytes: row.bytes.to_vec(),
        };
        let mut ends = ExistingEnds::default();
        let scan = self.tables[STILL_EXISTS].scan(pool)?;
        let mut block = Block::default();
        while (wants_last || ends.first.is_none())
            && let Some(batch) = scan.next_batch(&mut block)?
        {
            pool.check()?;
            if ends.first.is_none() {
                ends.first = batch.rows().next().map(place_of);
            }
            if wants_last && let Some(row) = batch.rows().last() {
                ends.last = Some(place_of(row));
            }
        }
        Ok(ends)
    }
}

/// Returns the earliest row of the index among the groups that are wanted.
pub(super) fn earliest_row(
    view: &View,
    is_wanted: impl Fn(&Group) -> bool + Sync,
    pool: &WorkerPool,
) -> Result<Option<Place>> {
    let found = view.store.visit(
        view.classes,
        pool,
        || None,
        |earliest, group| {
            if !is_wanted(group) {
                return Ok(());
            }
            group.with_first_row(|_, row| {
                Place::keep_earliest(earliest, INDEX, row);
                Ok(())
            })
        },
    )?;
    Ok(found.into_iter().fold(None, Place::earlier))
}

pub(super) fn shortened(entry: &[u8]) -> String {
    let text = String::from_utf8_lossy(entry);
    match text.char_indices().nth(MOST_CHARACTERS_SHOWN) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into_owned(),
    }
}

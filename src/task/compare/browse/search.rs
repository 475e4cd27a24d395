//! Finds and sorts the keys that answer a query.

use std::sync::Arc;

use super::key_reader::KeyReader;
use super::{Band, Order, Query};
use crate::engine::{Classes, Group, Line, Sink, View};
use crate::error::Result;
use crate::task::compare::{Comparison, Details, Notes, Status, changed_columns};
use crate::task::search::TextSearch;
use crate::workers::WorkerPool;

/// In a rank by line, the source stands above this many bits of line number.
const LINE_NUMBER_BITS: u32 = 56;

/// Returns the keys that answer a query, in its order.
pub fn find(
    comparison: &Comparison,
    query: &Query,
    notes: &Notes,
    pool: &WorkerPool,
) -> Result<View> {
    let classes = match query.status {
        Some(status) => Classes::only(status.class()),
        // Equal keys need no review.
        None if query.is_unreviewed && !query.has_equal_by_value => Status::NOT_EQUAL,
        None if query.search.trim().is_empty() && !query.has_equal_by_value => Status::NOT_EQUAL,
        None => Classes::ALL,
    };
    // The store is in key order and counts its keys by status, so this much takes no reading.
    let by_status_alone = Query {
        status: query.status,
        ..Query::default()
    };
    if *query == by_status_alone {
        return Ok(View::new(comparison.store.clone(), classes));
    }

    let new_searcher = || Searcher::new(comparison, query, notes);
    let store = &comparison.store;
    let found = store.derive(classes, pool, new_searcher, |searcher, group, out| {
        if searcher.accepts(group)? {
            out.rank = searcher.rank(group)?;
            searcher.write_entries(group, out)?;
        }
        Ok(())
    })?;
    Ok(View::new(Arc::new(found), classes))
}

/// One worker's means to test keys against a query.
struct Searcher<'a> {
    comparison: &'a Comparison,
    query: &'a Query,
    notes: &'a Notes,
    text: TextSearch,
    reader: KeyReader<'a>,
    entry_buffer: Vec<u8>,
}

impl<'a> Searcher<'a> {
    fn new(comparison: &'a Comparison, query: &'a Query, notes: &'a Notes) -> Searcher<'a> {
        Searcher {
            comparison,
            query,
            notes,
            text: TextSearch::new(&query.search),
            reader: KeyReader::new(&comparison.schema),
            entry_buffer: Vec::new(),
        }
    }

    /// Returns whether a key passes every filter.
    fn accepts(&mut self, group: &Group) -> Result<bool> {
        if let Some(column) = self.query.column
            && !Details::read(group.details).changed.contains(&column)
        {
            return Ok(false);
        }
        if self.query.has_equal_by_value && !Details::read(group.details).has_equal_by_value {
            return Ok(false);
        }
        if !self.text.is_in(group)? {
            return Ok(false);
        }
        if self.query.is_unreviewed && self.notes.get(self.comparison, group)?.is_reviewed {
            return Ok(false);
        }
        if let Some(band) = self.query.band
            && Band::of(self.reader.difference(group)?) != band
        {
            return Ok(false);
        }
        if let Some(days) = &self.query.days {
            let day = self.reader.day(group)?;
            return Ok(day.is_some_and(|day| days.contains(&day)));
        }
        Ok(true)
    }

    /// Returns the number by which a key is sorted, lowest first. Equal ranks go by key.
    fn rank(&mut self, group: &Group) -> Result<u64> {
        match self.query.order {
            Order::Key => Ok(0),
            Order::Line => group
                .with_first_row(|source, row| Ok(((source as u64) << LINE_NUMBER_BITS) | row.line)),
            Order::Size => {
                // The bits of positive floats are in the order of their values, so inverting them
                // puts the largest first. The float only orders the keys, and is never shown.
                let size = self.reader.difference(group)?.abs().to_f64();
                Ok(!size.to_bits())
            }
        }
    }

    /// Writes a key whole, or as one entry for each of its lines that the query is about.
    fn write_entries(&mut self, group: &Group, out: &mut impl Sink) -> Result<()> {
        if !self.query.each_line {
            return out.push(group.key, group.value);
        }
        group.each_line(|line| {
            if self.accepts_line(group, line) {
                out.push(group.key, group.with_only(line, &mut self.entry_buffer))?;
            }
            Ok(())
        })
    }

    fn accepts_line(&self, group: &Group, line: Line) -> bool {
        // The equal lines of a key that differs are kept only as context for its differences.
        let is_context =
            line.class == Status::Equal.class() && group.class != Status::Equal.class();
        if is_context && !self.query.has_equal_by_value {
            return false;
        }
        match self.query.column {
            Some(wanted) => changed_columns(line.note).any(|column| column == wanted),
            None => true,
        }
    }
}

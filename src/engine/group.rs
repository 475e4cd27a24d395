//! What is stored for one key: a class, the judge's details, and lines of rows side by side.
//!
//! A group's lines stand in its own record until they fill a page. Beyond that they go to a spill
//! file, and the record lists the pages, so that any line of a huge group is one read away.
//!
//! ```text
//! group:     class, details, number of lines, page list, the lines after the last page
//! page list: for each page, its address and its number of lines
//! line:      class, note, each row as (source, line number, bytes), END_OF_ROWS
//! ```

use std::ops::Range;

use super::encoding::{self, Reader};
use super::key_rows::StoredRow;
use super::record_list::Sink;
use super::spill::{PageAddress, SpillFile};
use crate::error::Result;

/// Stands in place of a source's number after a line's last row.
const END_OF_ROWS: u8 = 0xFF;
/// Stands in place of a class, before the records of a series.
pub(super) const SERIES: u8 = 0xFF;

/// A page is at least this many times as large as the page list so far, which keeps the list short.
const PAGE_TO_LIST_RATIO: usize = 8;

/// Encodes one group after another.
pub struct GroupWriter<'s> {
    spill: &'s SpillFile,
    page_bytes: usize,
    page_list: Vec<u8>,
    /// The lines that are not on a stored page.
    lines: Vec<u8>,
    line_count: u64,
    stored_line_count: u64,
    value: Vec<u8>,
    /// The records of a series that have not been passed on.
    series: Vec<u8>,
}

impl<'s> GroupWriter<'s> {
    /// The lines of large groups go to `spill`, which must be that of the store for the groups.
    pub fn new(spill: &'s SpillFile, page_bytes: usize) -> GroupWriter<'s> {
        GroupWriter {
            spill,
            page_bytes,
            page_list: Vec::new(),
            lines: Vec::new(),
            line_count: 0,
            stored_line_count: 0,
            value: Vec::new(),
            series: Vec::new(),
        }
    }

    /// Adds a line with at most one row from each source, in the order of the sources.
    #[inline]
    pub fn line<'r>(
        &mut self,
        class: u8,
        note: &[u8],
        rows: impl IntoIterator<Item = (usize, StoredRow<'r>)>,
    ) -> Result<()> {
        let full_bytes = (PAGE_TO_LIST_RATIO * self.page_list.len()).max(self.page_bytes);
        if self.lines.len() >= full_bytes {
            self.store_lines()?;
        }
        self.line_count += 1;
        write_line(&mut self.lines, class, note, rows);
        Ok(())
    }

    fn store_lines(&mut self) -> Result<()> {
        let address = self.spill.put(&self.lines)?;
        let lines_on_page = self.line_count - self.stored_line_count;
        self.page_list.extend(address.to_bytes());
        encoding::put_number(&mut self.page_list, lines_on_page);
        self.stored_line_count = self.line_count;
        self.lines.clear();
        Ok(())
    }

    /// Ends the group and passes it to `sink`. The writer is then ready for the next.
    #[inline]
    pub fn finish(
        &mut self,
        key: &[u8],
        class: u8,
        details: &[u8],
        sink: &mut dyn Sink,
    ) -> Result<()> {
        start_group(
            &mut self.value,
            class,
            details,
            self.line_count,
            &self.page_list,
        );
        let pushed = sink.push_joined(key, &self.value, &self.lines);
        self.discard();
        pushed
    }

    /// Ends the group as one of a *series*: groups in order of their keys, between which no other
    /// group's key lies. They pass a sorter as few records.
    #[inline]
    pub fn finish_in_series(
        &mut self,
        key: &[u8],
        class: u8,
        details: &[u8],
        sink: &mut dyn Sink,
    ) -> Result<()> {
        start_group(
            &mut self.value,
            class,
            details,
            self.line_count,
            &self.page_list,
        );
        encoding::put_record(&mut self.series, key, &self.value, &self.lines);
        self.discard();
        if self.series.len() > self.page_bytes / 2 {
            self.end_series(sink)?;
        }
        Ok(())
    }

    pub fn end_series(&mut self, sink: &mut dyn Sink) -> Result<()> {
        if !self.series.is_empty() {
            let (first_key, _) = encoding::record(&self.series);
            sink.push_joined(first_key, &[SERIES], &self.series)?;
            self.series.clear();
        }
        Ok(())
    }

    /// Forgets the lines since the last group ended.
    #[inline]
    pub fn discard(&mut self) {
        self.page_list.clear();
        self.lines.clear();
        self.line_count = 0;
        self.stored_line_count = 0;
    }
}

/// Replaces the contents of `value` with all of a group that comes before its lines.
#[inline]
fn start_group(value: &mut Vec<u8>, class: u8, details: &[u8], line_count: u64, page_list: &[u8]) {
    value.clear();
    value.push(class);
    encoding::put_bytes(value, details);
    encoding::put_number(value, line_count);
    encoding::put_bytes(value, page_list);
}

#[inline]
fn write_line<'r>(
    out: &mut Vec<u8>,
    class: u8,
    note: &[u8],
    rows: impl IntoIterator<Item = (usize, StoredRow<'r>)>,
) {
    out.push(class);
    encoding::put_bytes(out, note);
    for (source, row) in rows {
        out.push(source as u8);
        encoding::put_number(out, row.line);
        encoding::put_bytes(out, row.bytes);
    }
    out.push(END_OF_ROWS);
}

/// A stored group.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub key: &'a [u8],
    /// The whole record but for its key, to copy into another store.
    pub value: &'a [u8],
    /// The judge's verdict, by which a store can be filtered without reading it.
    pub class: u8,
    /// Whatever else the judge stored about the key.
    pub details: &'a [u8],
    pub line_count: u64,
    page_list: &'a [u8],
    last_lines: &'a [u8],
    spill: &'a SpillFile,
}

impl<'a> Group<'a> {
    /// The value of a group that is only a key: class 0, and no details, lines or pages.
    pub const EMPTY: &'static [u8] = &[0; 4];

    /// Returns the value of a group that is only a key and a class.
    pub fn empty(class: u8) -> [u8; 4] {
        [class, 0, 0, 0]
    }

    /// Returns the class in a group's value.
    #[inline]
    pub(super) fn class_of(value: &[u8]) -> u8 {
        value[0]
    }

    #[inline]
    pub(super) fn read(key: &'a [u8], value: &'a [u8], spill: &'a SpillFile) -> Group<'a> {
        let mut reader = Reader(value);
        let class = reader.byte();
        let details = reader.bytes();
        let line_count = reader.number();
        let page_list = reader.bytes();
        Group {
            key,
            value,
            class,
            details,
            line_count,
            page_list,
            last_lines: reader.0,
            spill,
        }
    }

    /// Converts the first row, given with its source. Returns the default if there is none.
    pub fn with_first_row<T: Default>(
        &self,
        mut convert: impl FnMut(usize, StoredRow) -> Result<T>,
    ) -> Result<T> {
        let mut converted = T::default();
        self.each_line_in(0..1, |line| {
            if let Some((source, row)) = line.rows().next() {
                converted = convert(source, row)?;
            }
            Ok(())
        })?;
        Ok(converted)
    }

    /// Builds and returns the value of a group like this one, but with just one of its lines.
    #[cfg(feature = "gui")]
    pub fn with_only<'v>(&self, line: Line, value: &'v mut Vec<u8>) -> &'v [u8] {
        start_group(value, self.class, self.details, 1, &[]);
        write_line(value, line.class, line.note, line.rows());
        value
    }

    #[inline]
    pub fn each_line(&self, visit: impl FnMut(Line) -> Result<()>) -> Result<()> {
        self.each_line_in(0..u64::MAX, visit)
    }

    /// Visits the lines at these positions, reading only their pages.
    #[inline]
    pub fn each_line_in(
        &self,
        wanted: Range<u64>,
        mut visit: impl FnMut(Line) -> Result<()>,
    ) -> Result<()> {
        let mut page_list = Reader(self.page_list);
        let mut page = Vec::new();
        let mut first_position = 0;
        while !page_list.0.is_empty() && first_position < wanted.end {
            let address = PageAddress::read(&mut page_list);
            let next_position = first_position + page_list.number();
            if next_position > wanted.start {
                self.spill.get(address, &mut page)?;
                visit_lines(&page, first_position, &wanted, &mut visit)?;
            }
            first_position = next_position;
        }
        visit_lines(self.last_lines, first_position, &wanted, &mut visit)
    }
}

/// Visits the wanted ones of some encoded lines, the first of which is at `position` in its group.
#[inline]
fn visit_lines(
    lines: &[u8],
    mut position: u64,
    wanted: &Range<u64>,
    visit: &mut impl FnMut(Line) -> Result<()>,
) -> Result<()> {
    let mut reader = Reader(lines);
    while !reader.0.is_empty() && position < wanted.end {
        let line = Line::read(&mut reader);
        if position >= wanted.start {
            visit(line)?;
        }
        position += 1;
    }
    Ok(())
}

/// Rows that belong side by side: at most one from each source.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// The judge's verdict on this line.
    pub class: u8,
    /// Whatever else the judge stored about the line.
    pub note: &'a [u8],
    rows: &'a [u8],
}

impl<'a> Line<'a> {
    #[inline]
    fn read(reader: &mut Reader<'a>) -> Line<'a> {
        let class = reader.byte();
        let note = reader.bytes();
        let rows = reader.0;
        // The next line starts after the rows.
        while next_row(reader).is_some() {}
        Line { class, note, rows }
    }

    /// Returns each row with its source.
    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = (usize, StoredRow<'a>)> + use<'a> {
        let mut reader = Reader(self.rows);
        std::iter::from_fn(move || next_row(&mut reader)).fuse()
    }
}

#[inline]
fn next_row<'a>(reader: &mut Reader<'a>) -> Option<(usize, StoredRow<'a>)> {
    let source = reader.byte();
    if source == END_OF_ROWS {
        return None;
    }
    let line = reader.number();
    let bytes = reader.bytes();
    Some((usize::from(source), StoredRow { line, bytes }))
}

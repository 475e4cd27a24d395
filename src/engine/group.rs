//! What is stored for one key: a class, the judge's details, and lines of rows side by side.
//!
//! A group's lines stand in its own record until they fill a page. Beyond that they go to the
//! spill, and the record lists the pages, so that any line of a huge group is one read away.

use std::ops::Range;

use super::key_rows::StoredRow;
use super::record_list::Sink;
use super::spill::{PageAddress, SpillFile};
use super::wire::{self, Reader};
use crate::error::Result;

pub struct GroupWriter<'s> {
    spill: &'s SpillFile,
    page_bytes: usize,
    /// Each shelved page's slot and number of lines.
    pages: Vec<u8>,
    lines: Vec<u8>,
    count: u64,
    shelved: u64,
    value: Vec<u8>,
}

impl<'s> GroupWriter<'s> {
    pub fn new(spill: &'s SpillFile, page_bytes: usize) -> GroupWriter<'s> {
        GroupWriter {
            spill,
            page_bytes,
            pages: Vec::new(),
            lines: Vec::new(),
            count: 0,
            shelved: 0,
            value: Vec::new(),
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
        // The pages grow with their number, which keeps their list short.
        if self.lines.len() >= self.page_bytes.max(self.pages.len() * 8) {
            self.pages.extend(self.spill.put(&self.lines)?.to_bytes());
            wire::put_number(&mut self.pages, self.count - self.shelved);
            self.shelved = self.count;
            self.lines.clear();
        }
        self.count += 1;
        write_line(&mut self.lines, class, note, rows);
        Ok(())
    }

    /// Ends the group, and is ready for the next.
    #[inline]
    pub fn finish(
        &mut self,
        key: &[u8],
        class: u8,
        details: &[u8],
        sink: &mut dyn Sink,
    ) -> Result<()> {
        write_head(&mut self.value, class, details, self.count, &self.pages);
        self.value.extend_from_slice(&self.lines);
        self.discard();
        sink.push(key, &self.value)
    }

    #[inline]
    pub fn discard(&mut self) {
        self.pages.clear();
        self.lines.clear();
        (self.count, self.shelved) = (0, 0);
    }
}

const END_OF_ROWS: u8 = 0xFF;

#[inline]
fn write_head(value: &mut Vec<u8>, class: u8, details: &[u8], lines: u64, pages: &[u8]) {
    value.clear();
    value.push(class);
    wire::put_bytes(value, details);
    wire::put_number(value, lines);
    wire::put_bytes(value, pages);
}

#[inline]
fn write_line<'r>(
    out: &mut Vec<u8>,
    class: u8,
    note: &[u8],
    rows: impl IntoIterator<Item = (usize, StoredRow<'r>)>,
) {
    out.push(class);
    wire::put_bytes(out, note);
    for (source, row) in rows {
        out.push(source as u8);
        wire::put_number(out, row.line);
        wire::put_bytes(out, row.bytes);
    }
    out.push(END_OF_ROWS);
}

#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub key: &'a [u8],
    /// The whole record but for its key, to copy into another store.
    pub value: &'a [u8],
    pub class: u8,
    pub details: &'a [u8],
    pub line_count: u64,
    pages: &'a [u8],
    lines: &'a [u8],
    spill: &'a SpillFile,
}

impl<'a> Group<'a> {
    /// The value of a group that is only a key.
    pub const EMPTY: &'static [u8] = &[0; 4];

    #[inline]
    pub(super) fn read(key: &'a [u8], value: &'a [u8], spill: &'a SpillFile) -> Group<'a> {
        let mut reader = Reader(value);
        let (class, details, line_count, pages) = (
            reader.byte(),
            reader.bytes(),
            reader.number(),
            reader.bytes(),
        );
        Group {
            key,
            value,
            class,
            details,
            line_count,
            pages,
            lines: reader.0,
            spill,
        }
    }

    /// Converts the first row, with its source.
    pub fn with_first_row<T: Default>(
        &self,
        mut convert: impl FnMut(usize, StoredRow) -> Result<T>,
    ) -> Result<T> {
        let mut first = T::default();
        self.each_line_in(0..1, |line| {
            line.rows()
                .take(1)
                .try_for_each(|(source, row)| convert(source, row).map(|own| first = own))
        })?;
        Ok(first)
    }

    /// For groups that hold just one row.
    pub fn first_row(&self) -> Result<Vec<u8>> {
        self.with_first_row(|_, row| Ok(row.bytes.to_vec()))
    }

    /// The value of a group like this one, but with just one of its lines.
    pub fn with_only<'v>(&self, line: Line, value: &'v mut Vec<u8>) -> &'v [u8] {
        write_head(value, self.class, self.details, 1, &[]);
        write_line(value, line.class, line.note, line.rows());
        value
    }

    #[inline]
    pub fn each_line(&self, visit: impl FnMut(Line) -> Result<()>) -> Result<()> {
        self.each_line_in(0..u64::MAX, visit)
    }

    #[inline]
    pub fn each_line_in(
        &self,
        wanted: Range<u64>,
        mut visit: impl FnMut(Line) -> Result<()>,
    ) -> Result<()> {
        let mut visit_page = |page: &[u8], first: u64| {
            let (mut reader, mut number) = (Reader(page), first);
            while !reader.0.is_empty() && number < wanted.end {
                let line = Line::read(&mut reader);
                if number >= wanted.start {
                    visit(line)?;
                }
                number += 1;
            }
            Ok(())
        };
        let (mut pages, mut page, mut first) = (Reader(self.pages), Vec::new(), 0);
        while !pages.0.is_empty() && first < wanted.end {
            let (slot, count) = (PageAddress::read(&mut pages), pages.number());
            if first + count > wanted.start {
                self.spill.get(slot, &mut page)?;
                visit_page(&page, first)?;
            }
            first += count;
        }
        visit_page(self.lines, first)
    }
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub class: u8,
    pub note: &'a [u8],
    rows: &'a [u8],
}

impl<'a> Line<'a> {
    #[inline]
    fn read(reader: &mut Reader<'a>) -> Line<'a> {
        let (class, note, rows) = (reader.byte(), reader.bytes(), reader.0);
        while next_row(reader).is_some() {}
        Line { class, note, rows }
    }

    /// Each row with its source.
    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = (usize, StoredRow<'a>)> + use<'a> {
        let mut reader = Reader(self.rows);
        std::iter::from_fn(move || next_row(&mut reader)).fuse()
    }
}

#[inline]
fn next_row<'a>(reader: &mut Reader<'a>) -> Option<(usize, StoredRow<'a>)> {
    let source = Some(reader.byte()).filter(|source| *source != END_OF_ROWS)?;
    Some((
        source.into(),
        StoredRow {
            line: reader.number(),
            bytes: reader.bytes(),
        },
    ))
}

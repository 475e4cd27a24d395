//! Marks a block with the `csv` crate's parser, where counting quotes would go wrong.

use std::cell::RefCell;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::{CHUNK_BYTES, Marks, bit_of};
use crate::format::delimited::dialect::{Delimiter, Dialect};

/// The parser has to write each cell's text somewhere. It takes a longer cell in several calls.
const DISCARD_BUFFER_BYTES: usize = 256;

/// The marks that can be a delimiter, and [`Delimiter::None`].
const DELIMITER_COUNT: usize = Delimiter::MARKS.len() + 1;

thread_local! {
    /// A parser for each delimiter. Building one takes microseconds, so each thread keeps its own.
    static READERS: RefCell<[Option<Reader>; DELIMITER_COUNT]> = RefCell::default();
}

/// Lends `work` a `csv` parser that is at the start of a record.
pub fn with_csv<T>(dialect: Dialect, work: impl FnOnce(&mut Reader) -> T) -> T {
    let delimiter = dialect.delimiter;
    READERS.with_borrow_mut(|readers| {
        let reader = readers[delimiter as usize]
            .get_or_insert_with(|| ReaderBuilder::new().delimiter(delimiter.byte()).build());
        reader.reset();
        // A parser that has read nothing strips a byte order mark, which here is part of a cell.
        reader.read_field(b"\n", &mut [0]);
        work(reader)
    })
}

/// Where in a record the parser stands.
#[derive(Clone, Copy, PartialEq)]
enum ParserState {
    RecordStart,
    /// It is just past a delimiter.
    CellStart,
    WithinCell,
}

impl Marks {
    /// Corrects the record ends and delimiters after counting. The line breaks stay as counted.
    #[cold]
    pub(super) fn rescan_with_csv(&mut self, bytes: &[u8], dialect: Dialect) {
        for chunk in &mut self.chunks {
            chunk.record_ends = 0;
            chunk.delimiters = 0;
        }
        with_csv(dialect, |reader| {
            let state = self.mark_cells(bytes, dialect, reader);
            self.open_quote = state == ParserState::WithinCell && is_inside_quotes(reader);
        });
        self.inner_breaks = self
            .chunks
            .iter()
            .any(|chunk| chunk.line_breaks != chunk.record_ends);
    }

    /// Marks the end of each cell that the parser finds, and returns where the parser is left.
    fn mark_cells(&mut self, bytes: &[u8], dialect: Dialect, reader: &mut Reader) -> ParserState {
        let mut discarded = [0; DISCARD_BUFFER_BYTES];
        let mut state = ParserState::RecordStart;
        let mut position = 0;
        while position < bytes.len() {
            // `csv` passes over empty lines, which here are records to be accounted for.
            if state == ParserState::RecordStart && matches!(bytes[position], b'\r' | b'\n') {
                let chunk = &mut self.chunks[position / CHUNK_BYTES];
                chunk.record_ends |= chunk.line_breaks & bit_of(position);
                position += 1;
                continue;
            }
            if dialect.padded && state != ParserState::WithinCell {
                position += spaces_before_quote(&bytes[position..]);
            }

            let (result, bytes_read, _) = reader.read_field(&bytes[position..], &mut discarded);
            position += bytes_read;
            let ReadFieldResult::Field { record_end } = result else {
                state = ParserState::WithinCell;
                continue;
            };
            // The last byte that the parser read is the one that ends the cell.
            let cell_end = position - 1;
            let chunk = &mut self.chunks[cell_end / CHUNK_BYTES];
            if record_end {
                chunk.record_ends |= bit_of(cell_end);
                state = ParserState::RecordStart;
            } else {
                chunk.delimiters |= bit_of(cell_end);
                state = ParserState::CellStart;
            }
        }
        state
    }
}

/// Returns the number of spaces at the start of a cell if a quote follows them, and otherwise 0.
fn spaces_before_quote(cell: &[u8]) -> usize {
    let spaces = cell.iter().take_while(|byte| **byte == b' ').count();
    match cell.get(spaces) {
        Some(b'"') => spaces,
        _ => 0,
    }
}

/// Returns whether a parser that is within a cell is inside quotes. It does not say so itself, but
/// only there does a line feed fail to end the cell.
fn is_inside_quotes(reader: &mut Reader) -> bool {
    let (result, _, _) = reader.read_field(b"\n", &mut [0; DISCARD_BUFFER_BYTES]);
    result == ReadFieldResult::InputEmpty
}

//! Reads a text from start to end, for the formats that parse it themselves.
//!
//! It gives only valid UTF-8, knows its line, and stops at a record that is too long, so that no
//! parser has to.

use std::cell::RefCell;
use std::io::{self, BufRead, Read};

use super::Text;
use super::input::{Stream, fill};
use crate::budget::{KIB, MIB};
use crate::error::{Error, LineFault, Result};
use crate::workers::WorkerPool;

const BUFFER_BYTES: usize = 64 * KIB;

pub struct TextReader<'a> {
    text: &'a Text,
    /// What messages call the file.
    name: &'a str,
    /// What they call its format, as in `camt`.
    format: &'static str,
    pool: &'a WorkerPool,
    stream: Stream,
    buffer: Vec<u8>,
    /// Offsets in the buffer, in rising order: up to where the lines have been counted, the bytes
    /// consumed, the bytes found valid, and the buffer filled.
    counted: usize,
    consumed: usize,
    valid: usize,
    filled: usize,
    line: u64,
    is_after_carriage_return: bool,
    /// The bytes consumed since [`TextReader::start_record`].
    record_bytes: usize,
    /// Why the last read failed. A library's parser would wrap an error beyond recovery.
    failure: Option<Error>,
}

impl<'a> TextReader<'a> {
    pub fn new(
        text: &'a Text,
        name: &'a str,
        format: &'static str,
        pool: &'a WorkerPool,
    ) -> Result<TextReader<'a>> {
        Ok(TextReader {
            text,
            name,
            format,
            pool,
            stream: text.stream(0, Some(pool.control.clone()))?,
            buffer: vec![0; BUFFER_BYTES],
            counted: 0,
            consumed: 0,
            valid: 0,
            filled: 0,
            line: 1,
            is_after_carriage_return: false,
            record_bytes: 0,
            failure: None,
        })
    }

    /// Returns the line of the next byte.
    pub fn line(&mut self) -> u64 {
        let bytes = &self.buffer[self.counted..self.consumed];
        for position in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            let is_after_return = match position.checked_sub(1) {
                Some(before) => bytes[before] == b'\r',
                None => self.is_after_carriage_return,
            };
            self.line += u64::from(bytes[position] == b'\r' || !is_after_return);
        }
        if let Some(last) = bytes.last() {
            self.is_after_carriage_return = *last == b'\r';
        }
        self.counted = self.consumed;
        self.line
    }

    /// Says that the parser holds nothing of what it has read so far.
    pub fn start_record(&mut self) {
        self.record_bytes = 0;
    }

    /// Returns the next byte without consuming it, unless the text has ended.
    pub fn peek(&mut self) -> Result<Option<u8>> {
        self.refill()?;
        Ok(self.buffer[self.consumed..self.valid].first().copied())
    }

    /// Reads up to the first of two bytes, and returns which ended the piece, unless the text did.
    pub fn read_piece(&mut self, ends: [u8; 2], piece: &mut String) -> Result<Option<u8>> {
        piece.clear();
        loop {
            self.refill()?;
            let bytes = &self.buffer[self.consumed..self.valid];
            let end = memchr::memchr2(ends[0], ends[1], bytes);
            let length = end.unwrap_or(bytes.len());
            piece.push_str(&String::from_utf8_lossy(&bytes[..length]));
            let end = end.map(|end| bytes[end]);
            self.consume(length + usize::from(end.is_some()));
            if end.is_some() || length == 0 {
                return Ok(end);
            }
        }
    }

    /// Reads the next line that is not empty, and returns its number unless the text has ended.
    pub fn read_line(&mut self, line: &mut String) -> Result<Option<u64>> {
        loop {
            let number = self.line();
            let end = self.read_piece([b'\n', b'\r'], line)?;
            if !line.is_empty() {
                return Ok(Some(number));
            }
            if end.is_none() {
                return Ok(None);
            }
        }
    }

    /// Makes the error for a parser's complaint at the present line, unless reading itself failed.
    pub fn malformed(&mut self, reason: impl ToString) -> Error {
        let line = self.line();
        self.malformed_on(line, reason)
    }

    pub fn malformed_on(&mut self, line: u64, reason: impl ToString) -> Error {
        let fault = LineFault::malformed(self.format, reason.to_string());
        self.fault_on(line, fault)
    }

    /// Makes the error for a file that ends before `missing`, such as `its closing balance`.
    pub fn cut_short(&mut self, missing: &str) -> Error {
        let line = self.line();
        self.fault_on(line, LineFault::CutShort(missing.into()))
    }

    pub fn fault_on(&mut self, line: u64, fault: LineFault) -> Error {
        let failure = self.failure.take();
        failure.unwrap_or_else(|| Error::line(self.name, line, fault))
    }

    /// Makes sure that there are bytes to consume, unless the text has ended.
    #[inline]
    fn refill(&mut self) -> Result<()> {
        if self.consumed < self.valid {
            return Ok(());
        }
        self.read_more()
    }

    fn read_more(&mut self) -> Result<()> {
        self.pool.check()?;
        let line = self.line();
        if self.record_bytes > self.pool.record_limit() {
            let fault = LineFault::TooLong(self.pool.record_limit() / MIB);
            return Err(Error::line(self.name, line, fault));
        }
        // What is left is the start of a character, or an invalid one.
        self.buffer.copy_within(self.valid..self.filled, 0);
        let left = self.filled - self.valid;
        let read = fill(&mut self.stream, &mut self.buffer[left..]);
        self.filled = left + read.map_err(|error| self.text.input().read_error(error))?;
        self.counted = 0;
        self.consumed = 0;
        self.valid = match simdutf8::compat::from_utf8(&self.buffer[..self.filled]) {
            Ok(_) => self.filled,
            Err(error) => error.valid_up_to(),
        };
        if self.valid == 0 && self.filled > 0 {
            let fault = LineFault::Undecodable(self.text.encoding_name());
            return Err(Error::line(self.name, line, fault));
        }
        Ok(())
    }
}

impl BufRead for TextReader<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if let Err(error) = self.refill() {
            self.failure = Some(error);
            return Err(io::ErrorKind::Other.into());
        }
        Ok(&self.buffer[self.consumed..self.valid])
    }

    #[inline]
    fn consume(&mut self, bytes: usize) {
        self.consumed += bytes;
        self.record_bytes += bytes;
    }
}

impl Read for TextReader<'_> {
    #[inline]
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(out)?;
        self.consume(read);
        Ok(read)
    }
}

/// Lends a reader to a parser that wants to own it, so that its line can still be asked for.
pub struct SharedReader<'r, 'a>(pub &'r RefCell<TextReader<'a>>);

impl Read for SharedReader<'_, '_> {
    #[inline]
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.borrow_mut().read(out)
    }
}

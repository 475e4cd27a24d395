//! A text file in any encoding, read as UTF-8.

use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8};

use super::blocks::TextBlocks;
use super::decode;
use super::dialect::Dialect;
use crate::budget::KIB;
use crate::control::Control;
use crate::error::{Error, FileFault, Result};
use crate::format::block::BlockSizes;
use crate::format::input::{Input, Stream};
use crate::format::{Choices, LEAST_SAMPLE_LINES, SAMPLE_BYTES};
use crate::workers::WorkerPool;

/// A format is recognised by this much of a text.
const RECOGNISED_BYTES: u64 = 16 * KIB as u64;

/// A file's bytes, and how they turn into text.
#[derive(Debug, Clone)]
pub struct Text {
    input: Input,
    /// `None` while all that has been read is ASCII.
    encoding: Option<&'static Encoding>,
    has_byte_order_mark: bool,
}

/// The first lines of a text.
pub struct TextStart {
    pub bytes: Vec<u8>,
    /// They are all that the file has.
    pub is_whole: bool,
}

impl Text {
    /// Opens a file that has no binary format.
    pub fn open(input: &Input, choices: &Choices, pool: &WorkerPool) -> Result<Text> {
        let start =
            read_start(input.stream(None)?, pool).map_err(|error| input.read_error(error))?;
        let mut text = Text::by_byte_order_mark(input, &start.bytes);
        if text.has_byte_order_mark {
            return Ok(text);
        }
        text.encoding = match choices.encoding {
            Some(label) => Some(encoding_named(label)?),
            None if is_binary(&start.bytes) => {
                return Err(Error::file_fault(choices.name, FileFault::NotText));
            }
            None => decode::detect(&start.bytes[..]).map_err(|error| input.read_error(error))?,
        };
        Ok(text)
    }

    /// Takes a file for text, only to look at its first characters.
    pub fn peek(input: &Input) -> Option<Text> {
        Some(Text::by_byte_order_mark(
            input,
            &input.unpacked_magic().ok()?,
        ))
    }

    fn by_byte_order_mark(input: &Input, start: &[u8]) -> Text {
        let marked = Encoding::for_bom(start).map(|(encoding, _)| encoding);
        Text {
            input: input.clone(),
            encoding: marked,
            has_byte_order_mark: marked.is_some(),
        }
    }

    /// Returns the text with its encoding settled, for a format that is read only once.
    ///
    /// Programs often declare a legacy encoding and write UTF-8, so a declaration says only which
    /// legacy encoding it is.
    pub fn with_known_encoding(&self, choices: &Choices) -> Result<Text> {
        let mut text = self.clone();
        if self.has_byte_order_mark || choices.encoding.is_some() {
            return Ok(text);
        }
        if text.encoding.is_none() {
            text.detect_encoding()?;
        }
        if text.encoding != Some(UTF_8) {
            text.encoding = decode::declared(&self.first_characters()?).or(text.encoding);
        }
        Ok(text)
    }

    /// Returns as much of its start as a format is recognised by.
    pub fn first_characters(&self) -> Result<String> {
        let mut bytes = Vec::new();
        let read = self
            .stream(0, None)?
            .take(RECOGNISED_BYTES)
            .read_to_end(&mut bytes);
        read.map_err(|error| self.input.read_error(error))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Returns the name of its encoding. Plain ASCII counts as UTF-8.
    pub fn encoding_name(&self) -> &'static str {
        self.encoding.unwrap_or(UTF_8).name()
    }

    /// Takes text that is known to be UTF-8.
    pub fn of_utf8(input: Input) -> Text {
        Text {
            input,
            encoding: Some(UTF_8),
            has_byte_order_mark: false,
        }
    }

    pub fn input(&self) -> &Input {
        &self.input
    }

    /// Returns the encoding, unless the file starts as ASCII and no more of it has been looked at.
    pub fn known_encoding(&self) -> Option<&'static Encoding> {
        self.encoding
    }

    pub fn has_byte_order_mark(&self) -> bool {
        self.has_byte_order_mark
    }

    pub fn set_encoding(&mut self, encoding: &'static Encoding) {
        self.encoding = Some(encoding);
    }

    /// Settles the encoding of a file that starts as ASCII, by reading on.
    pub fn detect_encoding(&mut self) -> Result<()> {
        let detected = decode::detect(self.input.stream(None)?);
        let detected = detected.map_err(|error| self.input.read_error(error))?;
        self.encoding = Some(detected.unwrap_or(UTF_8));
        Ok(())
    }

    pub fn start(&self, pool: &WorkerPool) -> Result<TextStart> {
        read_start(self.stream(0, None)?, pool).map_err(|error| self.input.read_error(error))
    }

    /// Starts a pass at the record that has this byte offset, and is on `first_line`.
    pub fn blocks(
        &self,
        dialect: Dialect,
        offset: usize,
        first_line: u64,
        sizes: BlockSizes,
        progress: Option<Control>,
    ) -> Result<TextBlocks> {
        Ok(TextBlocks::new(
            self.stream(offset, progress)?,
            dialect,
            first_line,
            sizes,
        ))
    }

    /// `offset` counts bytes of UTF-8, from after any byte order mark.
    pub fn stream(&self, offset: usize, progress: Option<Control>) -> Result<Stream> {
        let encoding = self.encoding.unwrap_or(UTF_8);
        let mut stream = decode::to_utf8(self.input.stream(progress)?, encoding);
        let mark_bytes = if self.has_byte_order_mark {
            '\u{feff}'.len_utf8()
        } else {
            0
        };
        let mut skipped = stream.by_ref().take((mark_bytes + offset) as u64);
        io::copy(&mut skipped, &mut io::sink()).map_err(|error| self.input.read_error(error))?;
        Ok(stream)
    }
}

fn encoding_named(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::Setting(format!(
            "\"{label}\" is not an encoding such as utf-8 or windows-1252"
        ))
    })
}

fn read_start(mut stream: Stream, pool: &WorkerPool) -> io::Result<TextStart> {
    let mut bytes = Vec::new();
    loop {
        let read = stream
            .by_ref()
            .take(SAMPLE_BYTES as u64)
            .read_to_end(&mut bytes)?;
        let is_whole = read < SAMPLE_BYTES;
        let line_breaks = memchr::memchr2_iter(b'\n', b'\r', &bytes).take(LEAST_SAMPLE_LINES);
        let has_enough_lines = line_breaks.count() == LEAST_SAMPLE_LINES;
        if is_whole || has_enough_lines || bytes.len() > 2 * pool.record_limit() {
            return Ok(TextStart { bytes, is_whole });
        }
    }
}

/// Text may hold the odd control code, but not one byte in 25. One in 200 is enough if there are
/// also zero bytes and the rest is not UTF-8.
pub fn is_binary(start: &[u8]) -> bool {
    // Tabs, line breaks, form feeds, the DOS end-of-file mark and escapes do not count.
    let is_control = |byte: &&u8| matches!(byte, 0..=8 | 14..=25 | 28..=31);
    let controls = start.iter().filter(is_control).count();
    start.starts_with(b"%PDF-")
        || controls * 25 > start.len()
        || (controls * 200 > start.len() && start.contains(&0) && str::from_utf8(start).is_err())
}

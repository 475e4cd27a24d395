//! Detects a text's encoding, and converts any encoding to UTF-8.

use std::io::{self, BufRead, BufReader, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use crate::budget::KIB;
use crate::format::input::Stream;

/// The encoding is judged from about this much of the lines that are not all ASCII.
const SAMPLE_BYTES: usize = 64 * KIB;

/// The buffer for finding those lines. A longer line is taken in pieces of this size.
const SAMPLING_BUFFER_BYTES: usize = 256 * KIB;

const DECODING_BUFFER_BYTES: usize = 64 * KIB;

/// No UTF-8 text contains this byte.
const INVALID_BYTE: u8 = 0xFF;

/// Returns the encoding of text that has no byte order mark, or `None` if it is all ASCII.
pub fn detect(stream: impl Read) -> io::Result<Option<&'static Encoding>> {
    let sample = sample_non_ascii_lines(stream)?;
    if sample.is_empty() {
        return Ok(None);
    }
    // chardetng never answers UTF-8 for a damaged UTF-8 file. Such a file has to end in an error
    // that names the line, and not be garbled as some other encoding.
    if is_mostly_utf8(&sample) {
        return Ok(Some(UTF_8));
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let is_whole_text = false;
    detector.feed(&without_lone_symbols(&sample), is_whole_text);
    Ok(Some(detector.guess(None, Utf8Detection::Deny)))
}

/// Returns the legacy encoding that the start of XML, a web page or OFX declares.
pub fn declared(start: &str) -> Option<&'static Encoding> {
    let start = start.to_ascii_lowercase();
    let mut declarations = ["encoding=", "charset=", "charset:"].into_iter();
    let (_, rest) = declarations.find_map(|key| start.split_once(key))?;
    let is_in_label =
        |character: char| character.is_ascii_alphanumeric() || "-_".contains(character);
    let label = rest
        .split(|character| !is_in_label(character))
        .find(|word| !word.is_empty())?;
    // OFX names a code page by its number alone.
    let by_number = || codepage::to_encoding_no_replacement(label.parse().ok()?);
    let encoding = Encoding::for_label_no_replacement(label.as_bytes()).or_else(by_number)?;
    (encoding.output_encoding() != UTF_8).then_some(encoding)
}

/// Blanks each byte beyond ASCII that stands by itself, as the `£` of `£23.10` does.
///
/// The detector weighs letters within words. It would count such a byte as a word of one letter,
/// and so prefer any encoding that has a letter there, such as the `Ł` of windows-1250.
fn without_lone_symbols(text: &[u8]) -> Vec<u8> {
    let may_be_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    let mut words = Vec::with_capacity(text.len());
    for run in text.chunk_by(|a, b| may_be_letter(a) && may_be_letter(b)) {
        match run {
            [lone] if !lone.is_ascii() => words.push(b' '),
            _ => words.extend_from_slice(run),
        }
    }
    words
}

/// Collects the first lines that have a byte beyond ASCII. The others say nothing about encodings.
fn sample_non_ascii_lines(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut stream = BufReader::with_capacity(SAMPLING_BUFFER_BYTES, stream);
    let mut sample = Vec::new();
    while sample.len() < SAMPLE_BYTES && !stream.fill_buf()?.is_empty() {
        if stream.buffer().is_ascii() {
            stream.consume(stream.buffer().len());
            continue;
        }
        let line_start = sample.len();
        let mut limited = stream.by_ref().take(SAMPLING_BUFFER_BYTES as u64);
        limited.read_until(b'\n', &mut sample)?;
        if sample[line_start..].is_ascii() {
            sample.truncate(line_start);
        }
    }
    Ok(sample)
}

/// Returns whether the text has at least as many valid characters beyond ASCII as invalid
/// sequences. Other encodings seldom give valid UTF-8 by chance.
fn is_mostly_utf8(text: &[u8]) -> bool {
    let mut valid_characters = 0;
    let mut invalid_sequences = 0;
    for chunk in text.utf8_chunks() {
        let characters = chunk.valid().chars();
        valid_characters += characters.filter(|character| !character.is_ascii()).count();
        if !chunk.invalid().is_empty() {
            invalid_sequences += 1;
        }
    }
    valid_characters >= invalid_sequences
}

/// Returns the stream as UTF-8.
///
/// Bytes that do not decode become [`INVALID_BYTE`], so the later check for UTF-8 reports them with
/// their line, like any other bad byte.
pub fn to_utf8(stream: Stream, encoding: &'static Encoding) -> Stream {
    if encoding == UTF_8 {
        return stream;
    }
    Box::new(BufReader::new(DecodingReader {
        input: BufReader::with_capacity(DECODING_BUFFER_BYTES, stream),
        decoder: Some(encoding.new_decoder_without_bom_handling()),
    }))
}

/// Converts a stream to UTF-8 as it is read. Every read must have room for a whole character, which
/// the `BufReader` around it ensures.
struct DecodingReader {
    input: BufReader<Stream>,
    /// This is `None` once the input has ended.
    decoder: Option<Decoder>,
}

impl Read for DecodingReader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        // Returning 0 would mean the end, so this goes on until a character is complete.
        while let Some(decoder) = &mut self.decoder {
            let input = self.input.fill_buf()?;
            let is_at_end = input.is_empty();
            // One byte is held back for `INVALID_BYTE`.
            let room = out.len() - 1;
            let (result, bytes_read, mut bytes_written) =
                decoder.decode_to_utf8_without_replacement(input, &mut out[..room], is_at_end);
            self.input.consume(bytes_read);
            match result {
                DecoderResult::Malformed(..) => {
                    out[bytes_written] = INVALID_BYTE;
                    bytes_written += 1;
                }
                DecoderResult::InputEmpty if is_at_end => self.decoder = None,
                DecoderResult::InputEmpty | DecoderResult::OutputFull => {}
            }
            if bytes_written > 0 {
                return Ok(bytes_written);
            }
        }
        Ok(0)
    }
}

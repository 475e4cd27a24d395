//! Any encoding to UTF-8.

use std::io::{self, BufRead, BufReader, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use crate::budget::KIB;
use crate::format::input::Stream;

/// The encoding of text that has no byte order mark, or `None` if it is all ASCII.
///
/// chardetng learns nothing from ASCII, so it gets only the lines that hold something else. It
/// never answers UTF-8 for a damaged UTF-8 file, which must be an error rather than garbled text.
pub fn detect(stream: impl Read) -> io::Result<Option<&'static Encoding>> {
    let mut stream = BufReader::with_capacity(256 * KIB, stream);
    let mut telling = Vec::new();
    while telling.len() < 64 * KIB && !stream.fill_buf()?.is_empty() {
        if stream.buffer().is_ascii() {
            stream.consume(stream.buffer().len());
            continue;
        }
        let before = telling.len();
        stream
            .by_ref()
            .take(256 * KIB as u64)
            .read_until(b'\n', &mut telling)?;
        if telling[before..].is_ascii() {
            telling.truncate(before);
        }
    }
    let sound: usize = telling
        .utf8_chunks()
        .map(|chunk| chunk.valid().bytes().filter(|byte| *byte >= 0xC0).count())
        .sum();
    let unsound = telling
        .utf8_chunks()
        .filter(|chunk| !chunk.invalid().is_empty())
        .count();
    if sound >= unsound {
        return Ok((!telling.is_empty()).then_some(UTF_8));
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&telling, false);
    Ok(Some(detector.guess(None, Utf8Detection::Deny)))
}

/// The stream as UTF-8. Bytes that do not decode become 0xFF, which is not UTF-8 either, so the
/// scanner reports them with their line like any other bad byte.
pub fn to_utf8(stream: Stream, encoding: &'static Encoding) -> Stream {
    if encoding == UTF_8 {
        return stream;
    }
    let input = BufReader::with_capacity(64 * KIB, stream);
    Box::new(BufReader::new(Decoding {
        input,
        decoder: Some(encoding.new_decoder_without_bom_handling()),
    }))
}

/// Needs room for a whole character in every read, which the `BufReader` around it ensures.
struct Decoding {
    input: BufReader<Stream>,
    decoder: Option<Decoder>,
}

impl Read for Decoding {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let input = self.input.fill_buf()?;
            let (last, room) = (input.is_empty(), out.len() - 1);
            let (result, read, mut written) =
                decoder.decode_to_utf8_without_replacement(input, &mut out[..room], last);
            self.input.consume(read);
            match result {
                DecoderResult::Malformed(..) => {
                    out[written] = 0xFF;
                    written += 1;
                }
                DecoderResult::InputEmpty if last => self.decoder = None,
                DecoderResult::InputEmpty | DecoderResult::OutputFull => {}
            }
            if written > 0 {
                return Ok(written);
            }
        }
        Ok(0)
    }
}

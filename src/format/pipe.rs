//! Copies a stream that can be read only once into a work file, and checks it on the way, so
//! that an endless line or endless noise is refused before it has filled the disk.

use std::io::{self, Read};
use std::path::Path;

use encoding_rs::Encoding;

use super::compression::Compression;
use super::delimited::text::is_binary;
use super::input::{Input, InputWriter, fill, magic_of, zstd_window_log};
use super::{SAMPLE_BYTES, is_binary_format};
use crate::budget::MIB;
use crate::error::{Error, FileFault, LineFault, Result};
use crate::workers::WorkerPool;

/// The limit on a record counts bytes of UTF-8, which take up to twice as many in UTF-16.
const MOST_BYTES_PER_RECORD_BYTE: usize = 2;

/// `name` is what messages call the stream. Only with a named encoding may it look like no text.
pub fn copy(
    stream: &mut (dyn Read + Send),
    path: &Path,
    name: &str,
    is_encoding_named: bool,
    pool: &WorkerPool,
) -> Result<Input> {
    let failure = Error::io("read", path);
    let mut out = InputWriter::new(pool);
    let mut first = [0; 4];
    let first_length = fill(stream, &mut first).map_err(&failure)?;
    let mut copying = Copying {
        stream: &mut (&first[..first_length]).chain(stream),
        out: &mut out,
    };
    let unpacked = Compression::of(first).unpack(&mut copying, zstd_window_log(pool));
    check(
        &mut unpacked.map_err(&failure)?,
        name,
        is_encoding_named,
        pool,
    )?;
    io::copy(&mut copying, &mut io::sink()).map_err(&failure)?;
    out.finish_as_given(path)
}

/// Writes what is read through it.
struct Copying<'a, 'p> {
    stream: &'a mut (dyn Read + Send),
    out: &'a mut InputWriter<'p>,
}

impl Read for Copying<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.stream.read(buffer)?;
        self.out.write(&buffer[..read]).map_err(io::Error::other)?;
        Ok(read)
    }
}

/// Reads for as long as there is anything to check.
fn check(
    unpacked: &mut dyn Read,
    name: &str,
    is_encoding_named: bool,
    pool: &WorkerPool,
) -> Result<()> {
    let mut buffer = vec![0; SAMPLE_BYTES];
    let mut next_piece = |buffer: &mut [u8]| match fill(unpacked, buffer) {
        Ok(read) => Ok(read),
        // Damage is reported when the copy is read, as it is for a file.
        Err(error) if is_from_unpacking(&error) => Ok(0),
        Err(error) => Err(Error::io("read", Path::new(name))(error)),
    };
    let mut read = next_piece(&mut buffer)?;
    let start = &buffer[..read];
    if is_binary_format(magic_of(start)) {
        return Ok(());
    }
    if !is_encoding_named && Encoding::for_bom(start).is_none() && is_binary(start) {
        return Err(Error::file_fault(name, FileFault::NotText));
    }

    let other_end = record_end_within_line(start);
    let mut line = 1;
    let mut record_bytes = 0;
    while read > 0 {
        pool.check()?;
        let piece = &buffer[..read];
        line += memchr::memchr_iter(b'\n', piece).count() as u64;
        record_bytes = match memchr::memrchr3(b'\n', b'\r', other_end, piece) {
            Some(end) => read - end - 1,
            None => record_bytes + read,
        };
        if record_bytes > MOST_BYTES_PER_RECORD_BYTE * pool.record_limit() {
            let fault = LineFault::TooLong(pool.record_limit() / MIB);
            return Err(Error::line(name, line, fault));
        }
        read = next_piece(&mut buffer)?;
    }
    Ok(())
}

fn is_from_unpacking(error: &io::Error) -> bool {
    let is_ours = error.get_ref().is_some_and(|inner| inner.is::<Error>());
    error.raw_os_error().is_none() && !is_ours
}

/// JSON, XML, OFX and BAI2 may be one line of any length. Returns what ends a part of that line.
fn record_end_within_line(start: &[u8]) -> u8 {
    let is_text = |byte: &u8| byte.is_ascii_graphic();
    match &start[start.iter().position(is_text).unwrap_or(0)..] {
        [b'{' | b'[', ..] => b',',
        [b'<', ..] | [b'O', b'F', b'X', ..] => b'>',
        [b'0', b'1', b',', ..] => b'/',
        _ => b'\n',
    }
}

//! A source's bytes, readable as often as a run needs them.
//!
//! The user's files are never mapped, since another program may truncate them. One handle is held
//! throughout, so a file that is replaced by name goes on being read as it was.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::budget::KIB;
use crate::control::Control;
use crate::error::{Error, FileFault, Result};
use crate::packed::MANIFEST;
use crate::platform::{self, Stamp, stamp};
use crate::value::words::hex;
use crate::workers::WorkerPool;

pub type Stream = Box<dyn Read + Send>;

/// About how much larger text gets when it is unpacked. It only sizes buffers.
const USUAL_COMPRESSION_RATIO: u64 = 6;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Compression {
    None,
    Gzip,
    Zstd,
}

impl Compression {
    fn of(magic: [u8; 4]) -> Compression {
        match magic {
            [0x1F, 0x8B, ..] => Compression::Gzip,
            [0x28, 0xB5, 0x2F, 0xFD] => Compression::Zstd,
            // A skippable frame, with which parallel compressors start.
            [0x50..=0x5F, 0x2A, 0x4D, 0x18] => Compression::Zstd,
            _ => Compression::None,
        }
    }
}

/// An open file, or a pipe's contents in the work folder.
#[derive(Debug, Clone)]
pub struct Input {
    pub path: PathBuf,
    pub file: Arc<File>,
    /// Its size as stored.
    pub bytes: u64,
    /// Its first four bytes, padded with zeros.
    pub magic: [u8; 4],
    /// It is the manifest of a dataset, whose folder it stands for.
    pub is_dataset: bool,
    pub stamp: Stamp,
    compression: Compression,
    /// The base 2 logarithm of the largest zstd window that the budget allows.
    zstd_window_log: u32,
}

impl Input {
    /// Opens a file or a dataset, or copies a named pipe into the work folder.
    pub fn open(path: &Path, pool: &WorkerPool) -> Result<Input> {
        let manifest = path.join(MANIFEST);
        if manifest.is_file() {
            let mut input = Input::open(&manifest, pool)?;
            input.is_dataset = true;
            return Ok(input);
        }
        if path.is_dir() {
            return Err(Error::file(path.display(), "is a folder, not a file"));
        }
        let mut file = File::open(path).map_err(Error::io("open", path))?;
        if file.metadata().is_ok_and(|metadata| metadata.is_file()) {
            Input::of_file(file, path, pool)
        } else {
            Input::of_pipe(&mut file, path, pool)
        }
    }

    /// Copies a stream that can be read only once into the work folder.
    pub fn of_pipe(stream: &mut dyn Read, path: &Path, pool: &WorkerPool) -> Result<Input> {
        let mut copy = InputWriter::new(pool)?;
        each_piece(stream, path, |bytes| copy.write(bytes))?;
        Input::of_file(copy.into_file()?, path, pool)
    }

    fn of_file(file: File, path: &Path, pool: &WorkerPool) -> Result<Input> {
        let mut magic = [0; 4];
        platform::read_at(&file, &mut magic, 0).map_err(Error::io("read", path))?;
        let metadata = file.metadata().map_err(Error::io("read", path))?;
        Ok(Input {
            path: path.to_owned(),
            file: Arc::new(file),
            bytes: metadata.len(),
            magic,
            is_dataset: false,
            stamp: stamp(&metadata),
            compression: Compression::of(magic),
            zstd_window_log: pool.shares().zstd_window().ilog2().min(31),
        })
    }

    /// Returns whether its path now holds something else than was opened.
    #[cfg(feature = "gui")]
    pub fn has_changed(&self) -> bool {
        !std::fs::metadata(&self.path).is_ok_and(|metadata| stamp(&metadata) == self.stamp)
    }

    /// Estimates its size with any compression undone.
    pub fn unpacked_bytes(&self) -> u64 {
        match self.compression {
            Compression::None => self.bytes,
            Compression::Gzip | Compression::Zstd => self.bytes * USUAL_COMPRESSION_RATIO,
        }
    }

    /// Returns the SHA-256 of the bytes as stored, in hexadecimal.
    pub fn sha256(&self, pool: &WorkerPool) -> Result<String> {
        let mut stored = self.stored(Some(pool.control.clone()));
        sha256(&mut stored, &self.path, || pool.check())
    }

    /// Starts to read, with any compression undone. Each stored byte advances `progress`.
    pub fn stream(&self, progress: Option<Control>) -> Result<Stream> {
        let stored = self.stored(progress);
        match self.compression {
            Compression::None => Ok(Box::new(stored)),
            Compression::Gzip => Ok(Box::new(flate2::read::MultiGzDecoder::new(stored))),
            Compression::Zstd => {
                let failure = Error::io("read", &self.path);
                let mut decoder = zstd::Decoder::new(stored).map_err(&failure)?;
                decoder
                    .window_log_max(self.zstd_window_log)
                    .map_err(&failure)?;
                Ok(Box::new(decoder))
            }
        }
    }

    /// Explains a failed read from [`Input::stream`].
    pub fn read_error(&self, error: io::Error) -> Error {
        match Error::io("read", &self.path)(error) {
            // An error that is not the system's comes from the decompressor.
            Error::Io { path, source, .. }
                if self.compression != Compression::None && source.raw_os_error().is_none() =>
            {
                if source.to_string().contains("too much memory") {
                    return Error::OverBudget(format!("unpacking {path}"));
                }
                let reason = "is cut short or damaged, and cannot be unpacked to its end";
                Error::file(path, format!("{reason} ({source})"))
            }
            error => error,
        }
    }

    fn stored(&self, progress: Option<Control>) -> StoredBytes {
        StoredBytes {
            input: self.clone(),
            offset: 0,
            progress,
        }
    }
}

/// Writes an input of tieout's own making into the work folder.
pub struct InputWriter<'p> {
    out: BufWriter<File>,
    pool: &'p WorkerPool,
}

impl<'p> InputWriter<'p> {
    pub fn new(pool: &'p WorkerPool) -> Result<InputWriter<'p>> {
        let out = BufWriter::with_capacity(pool.block_bytes(), pool.work.file()?);
        Ok(InputWriter { out, pool })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.pool.check()?;
        self.out.write_all(bytes).map_err(self.pool.work.failure())
    }

    /// Returns what was written, under the path of the source that it was made from.
    pub fn finish(self, path: &Path) -> Result<Input> {
        let pool = self.pool;
        let mut input = Input::of_file(self.into_file()?, path, pool)?;
        // Its first bytes may look like those of a compressed file.
        input.compression = Compression::None;
        Ok(input)
    }

    fn into_file(self) -> Result<File> {
        let failure = self.pool.work.failure();
        self.out
            .into_inner()
            .map_err(|error| failure(error.into_error()))
    }
}

/// Reads an input's file from its start, and fails at the end if the file has changed meanwhile.
struct StoredBytes {
    input: Input,
    offset: u64,
    progress: Option<Control>,
}

impl Read for StoredBytes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let input = &self.input;
        let read = platform::read_at(&input.file, buffer, self.offset)?;
        self.offset += read as u64;
        if let Some(progress) = &self.progress {
            progress.advance(read as u64);
        }
        let has_ended = read == 0 && !buffer.is_empty();
        // A file that only lost its name has a new status, and still the same bytes.
        if has_ended && !platform::is_same_content(stamp(&input.file.metadata()?), input.stamp) {
            let changed = Error::file_fault(input.path.display(), FileFault::Changed);
            return Err(io::Error::other(changed));
        }
        Ok(read)
    }
}

/// Returns a stream's SHA-256 in hexadecimal. An error from `check` stops the reading.
pub fn sha256(
    stream: &mut dyn Read,
    path: &Path,
    check: impl Fn() -> Result<()>,
) -> Result<String> {
    let mut digest = Sha256::new();
    each_piece(stream, path, |bytes| {
        digest.update(bytes);
        check()
    })?;
    Ok(hex(&digest.finalize()))
}

fn each_piece(
    stream: &mut dyn Read,
    path: &Path,
    mut visit: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut buffer = vec![0; 128 * KIB];
    loop {
        let read = fill(stream, &mut buffer).map_err(Error::io("read", path))?;
        if read == 0 {
            return Ok(());
        }
        visit(&buffer[..read])?;
    }
}

/// Reads until the buffer is full or the stream ends, and returns the number of bytes read.
pub fn fill(stream: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match stream.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(read) => filled += read,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

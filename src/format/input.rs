//! A source's bytes, readable as often as a run needs them.
//!
//! The user's files are never mapped, since another program may truncate them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use super::archive::check_expansion;
use super::compression::Compression;
use super::user_file::UserFile;
use crate::budget::{KIB, MIB, WorkFile};
use crate::control::Control;
use crate::error::{Error, FileFault, Result};
use crate::packed::MANIFEST;
use crate::platform::{self, Stamp, stamp};
use crate::value::words::hex;
use crate::workers::WorkerPool;

pub type Stream = Box<dyn Read + Send>;

const BUFFER_BYTES: usize = 128 * KIB;
/// About how much larger text gets when it is unpacked. It only sizes buffers.
const USUAL_COMPRESSION_RATIO: u64 = 6;

/// The window that every standard level of zstd fits in, as a base 2 logarithm.
const USUAL_ZSTD_WINDOW_LOG: u32 = (8 * MIB).ilog2();

/// What holds an input's bytes.
#[derive(Debug, Clone)]
enum Storage {
    File(Arc<UserFile>),
    /// A pipe's contents, or what tieout has made of a file, with the time at which it did so.
    Work(Arc<WorkFile>, SystemTime),
}

impl Storage {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        match self {
            Storage::File(file) => platform::read_at(&*file.handle()?, buffer, offset),
            Storage::Work(file, _) => file.read_at(buffer, offset),
        }
    }

    fn stamp(&self) -> io::Result<Stamp> {
        match self {
            Storage::File(file) => Ok(stamp(&file.handle()?.metadata()?)),
            Storage::Work(file, made_at) => Ok(platform::stamp_of_copy(file.length(), *made_at)),
        }
    }
}

/// An open file, or a work file that stands for one.
#[derive(Debug, Clone)]
pub struct Input {
    pub path: PathBuf,
    storage: Storage,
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
    /// The order in which the file's bytes are read, if several workers have written them.
    pieces: Option<Arc<[Range<u64>]>>,
}

impl Input {
    /// Opens a file or a dataset.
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
        let file = UserFile::open(path).map_err(Error::io("open", path))?;
        pool.hold(&file.held);
        Input::new(Storage::File(file.into()), path, zstd_window_log(pool))
    }

    /// Opens a file to look at its start. It is `None` for anything else, and for any failure.
    pub fn peek(path: &Path) -> Option<Input> {
        // Opening a named pipe would block until its other end is opened.
        let file = path.is_file().then(|| UserFile::open(path))?.ok()?;
        Input::new(Storage::File(file.into()), path, USUAL_ZSTD_WINDOW_LOG).ok()
    }

    /// Takes a file of tieout's own making, whose bytes are to be read in the order of `pieces`.
    pub(super) fn of_pieces(
        file: Arc<WorkFile>,
        pieces: Arc<[Range<u64>]>,
        path: &Path,
    ) -> Result<Input> {
        let storage = Storage::Work(file, SystemTime::now());
        Ok(Input {
            compression: Compression::None,
            pieces: Some(pieces),
            ..Input::new(storage, path, USUAL_ZSTD_WINDOW_LOG)?
        })
    }

    fn new(storage: Storage, path: &Path, zstd_window_log: u32) -> Result<Input> {
        let mut magic = [0; 4];
        storage
            .read_at(&mut magic, 0)
            .map_err(Error::io("read", path))?;
        let stamp @ [bytes, ..] = storage.stamp().map_err(Error::io("read", path))?;
        Ok(Input {
            path: path.to_owned(),
            storage,
            bytes: bytes as u64,
            magic,
            is_dataset: false,
            stamp,
            compression: Compression::of(magic),
            zstd_window_log,
            pieces: None,
        })
    }

    pub fn is_compressed(&self) -> bool {
        self.compression != Compression::None
    }

    /// Returns whether unpacking it may take a [`crate::budget::Shares::zstd_window`].
    pub fn is_zstd(&self) -> bool {
        self.compression == Compression::Zstd
    }

    /// Returns when it was last written. A pipe counts as written when it was read.
    pub fn time_written(&self) -> Option<SystemTime> {
        match &self.storage {
            Storage::File(file) => file.time_written,
            Storage::Work(_, made_at) => Some(*made_at),
        }
    }

    /// Returns a file with its bytes, for a format that is mapped.
    pub(super) fn file_to_map(&self, pool: &WorkerPool) -> Result<Arc<File>> {
        if let Storage::File(file) = &self.storage {
            return file.handle().map_err(Error::io("read", &self.path));
        }
        let mut copy = pool.work.file()?;
        io::copy(&mut self.stored(None), &mut copy).map_err(pool.work.failure())?;
        Ok(Arc::new(copy))
    }

    /// Returns its first four bytes with any compression undone.
    pub(super) fn unpacked_magic(&self) -> Result<[u8; 4]> {
        let mut magic = self.magic;
        if self.is_compressed() {
            magic = [0; 4];
            fill(&mut self.stream(None)?, &mut magic).map_err(|error| self.read_error(error))?;
        }
        Ok(magic)
    }

    /// Unpacks it into a work file, for a format that is not read from start to end.
    pub(super) fn unpacked(&self, name: &str, pool: &WorkerPool) -> Result<Input> {
        let mut out = InputWriter::new(pool);
        let mut unpacked_bytes = 0;
        let mut stream = self.stream(Some(pool.control.clone()))?;
        each_piece(
            &mut stream,
            |error| self.read_error(error),
            |bytes| {
                unpacked_bytes += bytes.len() as u64;
                check_expansion(name, self.bytes, unpacked_bytes)?;
                out.write(bytes)
            },
        )?;
        out.finish_as_given(&self.path)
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

    /// Starts to read, with any compression undone. Each stored byte advances `progress`.
    pub fn stream(&self, progress: Option<Control>) -> Result<Stream> {
        let stream = self
            .compression
            .unpack(self.stored(progress), self.zstd_window_log);
        stream.map_err(Error::io("read", &self.path))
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

    pub fn stored(&self, progress: Option<Control>) -> StoredBytes {
        StoredBytes {
            input: self.clone(),
            offset: 0,
            piece: 0,
            progress,
        }
    }
}

/// Writes an input of tieout's own making into a work file.
pub struct InputWriter<'p> {
    file: Arc<WorkFile>,
    buffer: Vec<u8>,
    pool: &'p WorkerPool,
}

impl<'p> InputWriter<'p> {
    pub fn new(pool: &'p WorkerPool) -> InputWriter<'p> {
        InputWriter {
            file: pool.work_file(),
            buffer: Vec::new(),
            pool,
        }
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() >= BUFFER_BYTES {
            self.file.append(&self.buffer)?;
            self.buffer.clear();
        }
        self.pool.check()
    }

    /// Returns what was written, under the path of the source that it was made from.
    pub fn finish(self, path: &Path) -> Result<Input> {
        let mut input = self.finish_as_given(path)?;
        // Its first bytes may look like those of a compressed file.
        input.compression = Compression::None;
        Ok(input)
    }

    /// Does the same for a copy of the user's bytes, which may be compressed.
    pub fn finish_as_given(self, path: &Path) -> Result<Input> {
        self.file.append(&self.buffer)?;
        let storage = Storage::Work(self.file, SystemTime::now());
        Input::new(storage, path, zstd_window_log(self.pool))
    }
}

/// Returns the base 2 logarithm of the largest zstd window that the budget allows.
pub(super) fn zstd_window_log(pool: &WorkerPool) -> u32 {
    pool.shares().zstd_window().ilog2().min(31)
}

/// Returns the first four bytes, padded with zeros.
pub(super) fn magic_of(start: &[u8]) -> [u8; 4] {
    std::array::from_fn(|position| start.get(position).copied().unwrap_or(0))
}

/// Reads an input's file from its start, and fails at the end if the file has changed meanwhile.
#[derive(Clone)]
pub struct StoredBytes {
    input: Input,
    /// It counts from the start of the present piece, if the input has pieces.
    offset: u64,
    piece: usize,
    progress: Option<Control>,
}

impl StoredBytes {
    /// Returns the part of the file that the next bytes are in.
    fn next_range(&mut self) -> Range<u64> {
        let Some(pieces) = &self.input.pieces else {
            return self.offset..u64::MAX;
        };
        while let Some(piece) = pieces.get(self.piece) {
            if piece.start + self.offset < piece.end {
                return piece.start + self.offset..piece.end;
            }
            self.piece += 1;
            self.offset = 0;
        }
        0..0
    }
}

impl Seek for StoredBytes {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        debug_assert!(self.input.pieces.is_none());
        let offset = match position {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(by) => self.input.bytes.checked_add_signed(by),
            SeekFrom::Current(by) => self.offset.checked_add_signed(by),
        };
        self.offset = offset.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.offset)
    }
}

impl Read for StoredBytes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let range = self.next_range();
        let length = (range.end - range.start).min(buffer.len() as u64) as usize;
        let input = &self.input;
        let read = input.storage.read_at(&mut buffer[..length], range.start)?;
        self.offset += read as u64;
        if let Some(progress) = &self.progress {
            progress.advance(read as u64);
        }
        let has_ended = read == 0 && !buffer.is_empty();
        // A file that only lost its name has a new status, and still the same bytes.
        if has_ended && !platform::is_same_content(input.storage.stamp()?, input.stamp) {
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
    each_piece(stream, Error::io("read", path), |bytes| {
        digest.update(bytes);
        check()
    })?;
    Ok(hex(&digest.finalize()))
}

fn each_piece(
    stream: &mut dyn Read,
    failure: impl Fn(io::Error) -> Error,
    mut visit: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut buffer = vec![0; BUFFER_BYTES];
    loop {
        let read = fill(stream, &mut buffer).map_err(&failure)?;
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

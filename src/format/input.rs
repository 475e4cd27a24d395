//! A source's bytes, readable as often as a run needs them.
//!
//! The user's files are never mapped, since another program may truncate them. One handle is held
//! throughout, so a file that is replaced by name goes on being read as it was.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::budget::KIB;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::packed::{self, MANIFEST};
use crate::platform::{self, Stamp, stamp};
use crate::reading::Source;
use crate::value::words::hex;
use crate::workers::WorkerPool;

pub type Stream = Box<dyn Read + Send>;

/// What a file's first bytes say that it is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Container {
    Plain,
    Gzip,
    Zstd,
    Workbook,
    Set,
    /// A folder, whose manifest stands for it.
    Dataset,
}

#[derive(Debug, Clone)]
pub struct Input {
    pub path: PathBuf,
    pub file: Arc<File>,
    pub bytes: u64,
    pub container: Container,
    pub stamp: Stamp,
    memory: usize,
}

impl Input {
    /// Opens a file, or drains a pipe into the work folder.
    pub fn open(source: &Source, pool: &WorkerPool) -> Result<Input> {
        let path = &source.path;
        if source.is_standard_input() {
            return Input::drain(&mut io::stdin().lock(), path, pool);
        }
        if path.join(MANIFEST).is_file() {
            return Ok(Input {
                container: Container::Dataset,
                ..Input::open(&Source::new(path.join(MANIFEST)), pool)?
            });
        }
        if path.is_dir() {
            return Err(Error::file(path.display(), "is a folder, not a file"));
        }
        let mut file = File::open(path).map_err(Error::io("open", path))?;
        if file.metadata().is_ok_and(|metadata| metadata.is_file()) {
            Input::of(file, path, pool)
        } else {
            Input::drain(&mut file, path, pool)
        }
    }

    pub fn drain(stream: &mut dyn Read, path: &Path, pool: &WorkerPool) -> Result<Input> {
        let mut spool = pool.work.file()?;
        pour(stream, path, |bytes| {
            pool.check()
                .and_then(|()| spool.write_all(bytes).map_err(pool.work.failure()))
        })?;
        Input::of(spool, path, pool)
    }

    /// Text of tieout's own making, in the work folder. `write` gives it line by line.
    pub fn of_lines(
        path: &Path,
        pool: &WorkerPool,
        write: impl FnOnce(&mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>,
    ) -> Result<Input> {
        let mut out = io::BufWriter::with_capacity(pool.block_bytes(), pool.work.file()?);
        write(&mut |line| {
            pool.check().and_then(|()| {
                out.write_all(line)
                    .and_then(|()| out.write_all(b"\n"))
                    .map_err(pool.work.failure())
            })
        })?;
        let origin = Input::of(
            out.into_inner()
                .map_err(|error| pool.work.failure()(error.into_error()))?,
            path,
            pool,
        )?;
        // Its first line may start like a compressed file.
        Ok(Input {
            container: Container::Plain,
            ..origin
        })
    }

    pub fn of(file: File, path: &Path, pool: &WorkerPool) -> Result<Input> {
        let mut magic = [0; 4];
        let metadata = platform::read_at(&file, &mut magic, 0)
            .and_then(|_| file.metadata())
            .map_err(Error::io("read", path))?;
        let container = match magic {
            [0x1F, 0x8B, ..] => Container::Gzip,
            [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => Container::Zstd,
            [b'P', b'K', 3, 4] | [0xD0, 0xCF, 0x11, 0xE0] => Container::Workbook,
            packed::MAGIC => Container::Set,
            _ => Container::Plain,
        };
        let (bytes, stamp) = (metadata.len(), stamp(&metadata));
        Ok(Input {
            path: path.to_owned(),
            file: Arc::new(file),
            bytes,
            container,
            stamp,
            memory: pool.memory,
        })
    }

    pub fn has_changed(&self) -> bool {
        !std::fs::metadata(&self.path).is_ok_and(|metadata| stamp(&metadata) == self.stamp)
    }

    /// The bytes as stored. Each one read advances `progress`.
    pub fn stored(&self, progress: Option<Control>) -> Stored {
        Stored {
            origin: self.clone(),
            offset: 0,
            progress,
        }
    }

    pub fn sha256(&self, pool: &WorkerPool) -> Result<String> {
        sha256(
            &mut self.stored(Some(pool.control.clone())),
            &self.path,
            || pool.check(),
        )
    }

    /// The bytes with any compression undone.
    pub fn stream(&self, progress: Option<Control>) -> Result<Stream> {
        let stored = self.stored(progress);
        Ok(match self.container {
            Container::Gzip => Box::new(flate2::read::MultiGzDecoder::new(stored)),
            Container::Zstd => {
                let mut decoder =
                    zstd::Decoder::new(stored).map_err(Error::io("read", &self.path))?;
                // Every standard level fits a window of 8 MiB; `--long` archives need a larger budget.
                decoder
                    .window_log_max((self.memory / 8).ilog2().clamp(23, 31))
                    .map_err(Error::io("read", &self.path))?;
                Box::new(decoder)
            }
            _ => Box::new(stored),
        })
    }

    /// For `map_err` on a read from [`Input::stream`].
    pub fn failure(&self) -> impl Fn(io::Error) -> Error + '_ {
        |error| match Error::io("read", &self.path)(error) {
            Error::Io { path, source, .. }
                if self.container != Container::Plain && source.raw_os_error().is_none() =>
            {
                if source.to_string().contains("too much memory") {
                    return Error::OverBudget(format!("unpacking {path}"));
                }
                Error::file(
                    path,
                    format!(
                        "is cut short or damaged, and cannot be unpacked to its end ({source})"
                    ),
                )
            }
            error => error,
        }
    }
}

/// In hexadecimal. `check` may stop it.
pub fn sha256(
    stream: &mut dyn Read,
    path: &Path,
    check: impl Fn() -> Result<()>,
) -> Result<String> {
    let mut digest = Sha256::new();
    pour(stream, path, |bytes| check().map(|()| digest.update(bytes)))?;
    Ok(hex(&digest.finalize()))
}

/// Hands a stream to `take`, piece by piece.
fn pour(
    stream: &mut dyn Read,
    path: &Path,
    mut take: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut buffer = vec![0; 128 * KIB];
    loop {
        match fill(stream, &mut buffer).map_err(Error::io("read", path))? {
            0 => return Ok(()),
            read => take(&buffer[..read])?,
        }
    }
}

pub struct Stored {
    origin: Input,
    offset: u64,
    progress: Option<Control>,
}

impl Read for Stored {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let origin = &self.origin;
        let read = platform::read_at(&origin.file, buffer, self.offset)?;
        self.offset += read as u64;
        if let Some(progress) = &self.progress {
            progress.advance(read as u64);
        }
        // A file that only lost its name has a new status, and still the same bytes.
        if read == 0
            && !buffer.is_empty()
            && stamp(&origin.file.metadata()?)[..2] != origin.stamp[..2]
        {
            return Err(io::Error::other(Error::file(
                origin.path.display(),
                "has changed since it was opened. Run again once it is complete",
            )));
        }
        Ok(read)
    }
}

/// Reads until the buffer is full or the stream ends.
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

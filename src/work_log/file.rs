//! The log's file: one JSON object a line, only ever appended to.
//!
//! A writer holds a lock, so that two accounts' lines never mix. A crash can leave the last line
//! torn. The next writer ends that line before its own, and readers count it and pass over it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::entry::{Entry, VERSION};
use crate::error::{Error, Result};
use crate::reading::LOG_ENDING;
use crate::sharing;

/// A log, which need not exist yet.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Log {
    pub path: PathBuf,
}

/// A log that nobody else can write to until this is dropped.
pub(crate) struct LockedLog<'a> {
    file: File,
    path: &'a Path,
}

impl Log {
    /// Returns the log of the job in this file.
    pub fn of_job(job_file: &Path) -> Log {
        Log {
            path: job_file.with_extension(LOG_ENDING),
        }
    }

    /// Returns the log of a document such as `march.notes.toml`, which is that of `march.toml`.
    pub fn of_work(document: &Path) -> Log {
        Log::of_job(&document.with_extension(""))
    }

    /// Waits for any other writer, and creates the log if there is none.
    pub fn lock(&self) -> Result<LockedLog<'_>> {
        let path = &self.path;
        let file = sharing::open_lock_file(path).map_err(Error::io("write", path))?;
        match file.lock() {
            // Some network folders have no locks, and a log without one is better than none.
            Err(error) if error.kind() != ErrorKind::Unsupported => {
                Err(Error::io("lock", path)(error))
            }
            _ => Ok(LockedLog { file, path }),
        }
    }

    /// Gives each entry in order, and returns the number of lines that could not be read.
    pub fn each(&self, mut visit: impl FnMut(Entry)) -> Result<u64> {
        let mut unreadable = 0;
        self.each_line(|line| match parse(line) {
            Some(entry) => visit(entry),
            None => unreadable += 1,
        })?;
        Ok(unreadable)
    }

    /// Gives each signature in order. This is much quicker than reading every entry.
    pub fn each_signature(&self, mut visit: impl FnMut(Entry)) -> Result<()> {
        let finder = memchr::memmem::Finder::new(b"\"signed\"");
        self.each_line(|line| {
            if finder.find(line).is_some()
                && let Some(entry) = parse(line)
            {
                visit(entry);
            }
        })
    }

    fn each_line(&self, mut visit: impl FnMut(&[u8])) -> Result<()> {
        let failure = Error::io("read", &self.path);
        let file = match File::open(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            opened => opened.map_err(&failure)?,
        };
        // Without the lock, a line that is being written would only look torn.
        let _ = file.lock_shared();
        let mut reader = BufReader::new(file);
        let mut line = Vec::new();
        while reader.read_until(b'\n', &mut line).map_err(&failure)? > 0 {
            if !line.trim_ascii().is_empty() {
                visit(&line);
            }
            line.clear();
        }
        Ok(())
    }
}

fn parse(line: &[u8]) -> Option<Entry> {
    let entry: Entry = serde_json::from_slice(line).ok()?;
    (1..=VERSION).contains(&entry.version).then_some(entry)
}

impl LockedLog<'_> {
    /// Appends the entries, and returns once they are on disk.
    pub fn append(&mut self, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        self.write(entries).map_err(Error::io("write", self.path))
    }

    fn write(&mut self, entries: impl IntoIterator<Item = Entry>) -> io::Result<()> {
        let is_torn = self.seek_to_end()?.is_some_and(|last| last != b'\n');
        let mut out = BufWriter::new(&self.file);
        if is_torn {
            out.write_all(b"\n")?;
        }
        for entry in entries {
            serde_json::to_writer(&mut out, &entry)?;
            out.write_all(b"\n")?;
        }
        out.flush()?;
        self.file.sync_data()
    }

    /// Returns the last byte, if there is any.
    fn seek_to_end(&mut self) -> io::Result<Option<u8>> {
        if self.file.seek(SeekFrom::End(0))? == 0 {
            return Ok(None);
        }
        let mut last = [0];
        self.file.seek(SeekFrom::End(-1))?;
        self.file.read_exact(&mut last)?;
        Ok(Some(last[0]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::work_log::Kind;

    fn append(log: &Log, subjects: &[&str]) {
        let entries = subjects.iter().map(|subject| Entry {
            subject: subject.to_string(),
            ..Entry::now(Kind::Spare)
        });
        log.lock().unwrap().append(entries).unwrap();
    }

    fn subjects(log: &Log) -> (Vec<String>, u64) {
        let mut subjects = Vec::new();
        let unreadable = log.each(|entry| subjects.push(entry.subject)).unwrap();
        (subjects, unreadable)
    }

    #[test]
    fn a_log_that_is_cut_at_any_byte_loses_only_its_torn_line() {
        let folder = tempfile::tempdir().unwrap();
        let log = Log::of_job(&folder.path().join("job.toml"));
        append(&log, &["first", "sécond\nline"]);
        let whole = std::fs::read(&log.path).unwrap();
        let first_end = whole.iter().position(|byte| *byte == b'\n').unwrap();
        for cut in 0..=whole.len() {
            std::fs::write(&log.path, &whole[..cut]).unwrap();
            append(&log, &["next"]);
            assert!(std::fs::read(&log.path).unwrap().starts_with(&whole[..cut]));
            let kept = usize::from(cut >= first_end) + usize::from(cut >= whole.len() - 1);
            let (subjects, unreadable) = subjects(&log);
            assert_eq!(subjects[..kept], ["first", "sécond\nline"][..kept]);
            assert_eq!(subjects[kept..], ["next"]);
            assert!(unreadable <= 1);
        }
    }

    #[test]
    fn writers_at_the_same_time_lose_and_mix_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let log = Log::of_job(&folder.path().join("job.toml"));
        std::thread::scope(|scope| {
            for writer in ["a", "b", "c", "d"] {
                let log = &log;
                scope.spawn(move || (0..5).for_each(|_| append(log, &[writer; 500])));
            }
        });
        let (subjects, unreadable) = subjects(&log);
        assert_eq!((subjects.len(), unreadable), (10_000, 0));
        for batch in subjects.chunks(500) {
            assert!(batch.iter().all(|writer| *writer == batch[0]));
        }
    }

    #[test]
    fn a_job_and_its_documents_share_one_log() {
        let log = Log::of_job(Path::new("2026.03.toml"));
        assert_eq!(log.path, Path::new("2026.03.log.jsonl"));
        assert_eq!(Log::of_work(Path::new("2026.03.notes.toml")), log);
    }
}

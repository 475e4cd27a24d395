//! The files that a run has read, and their checksums as they were then.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::OnceLock;

use crate::error::{Error, Result, SignFault};
use crate::format::sha256;
use crate::job::Job;
use crate::platform::{self, Stamp};
use crate::work_log::InputFile;
use crate::workers::WorkerPool;

/// The files as they were just before a run. Few runs need the checksums, so those are taken
/// later, and count only for a file whose stamp is still the same.
#[derive(Default)]
pub(in crate::job) struct InputsRead {
    files: Vec<FileRead>,
    checksums: OnceLock<Vec<String>>,
}

struct FileRead {
    source: usize,
    name: String,
    path: PathBuf,
    /// A pipe has none.
    stamp: Option<Stamp>,
}

impl InputsRead {
    /// Looks at the files that the job would read now.
    pub fn of(job: &Job) -> InputsRead {
        let mut files = Vec::new();
        for (number, source) in (1..).zip(job.inputs()) {
            let source = source.resolved().unwrap_or(source);
            for (name, path) in source.files() {
                let mut file = FileRead {
                    source: number,
                    name,
                    path,
                    stamp: None,
                };
                if !source.is_standard_input() {
                    file.stamp = file.stamp_now();
                }
                files.push(file);
            }
        }
        InputsRead {
            files,
            checksums: OnceLock::new(),
        }
    }

    #[cfg(feature = "gui")]
    pub fn stamps(&self) -> Vec<Option<Stamp>> {
        self.files.iter().map(|file| file.stamp).collect()
    }

    /// Returns each file's SHA-256. It is blank for one that has changed since the run.
    pub fn checksums(&self, pool: &WorkerPool) -> Result<Vec<InputFile>> {
        let checksums = match self.checksums.get() {
            Some(checksums) => checksums,
            None => {
                let count = self.files.len() as u64;
                pool.control
                    .begin("Fingerprinting the files", count, 0.0..1.0);
                let checksums = pool.map(self.files.iter(), |file| file.checksum(pool))?;
                self.checksums.get_or_init(|| checksums)
            }
        };
        let mut inputs = Vec::new();
        for (file, checksum) in self.files.iter().zip(checksums) {
            let sha256 = if file.is_as_read() { checksum } else { "" };
            inputs.push(InputFile {
                source: file.source,
                name: file.name.clone(),
                sha256: sha256.to_owned(),
            });
        }
        Ok(inputs)
    }

    /// Fails unless the job would read these very files now, and none has changed.
    pub fn check_same_as(&self, job: &Job) -> Result<(), SignFault> {
        if let Some(file) = self.files.iter().find(|file| file.stamp.is_none()) {
            let name = file.name.clone();
            return Err(SignFault::NotAFile { name });
        }
        let now = InputsRead::of(job).files;
        for (these, those) in [(&self.files, &now), (&now, &self.files)] {
            for (index, file) in these.iter().enumerate() {
                if !those.get(index).is_some_and(|other| file.is_same_as(other)) {
                    let name = file.name.clone();
                    return Err(SignFault::InputChanged { name });
                }
            }
        }
        Ok(())
    }
}

impl FileRead {
    fn stamp_now(&self) -> Option<Stamp> {
        let metadata = fs::metadata(&self.path).ok()?;
        metadata.is_file().then(|| platform::stamp(&metadata))
    }

    /// The paths are not compared, since a saved job spells them in its own way.
    fn is_same_as(&self, other: &FileRead) -> bool {
        (self.source, &self.name, self.stamp) == (other.source, &other.name, other.stamp)
    }

    fn is_as_read(&self) -> bool {
        self.stamp.is_some() && self.stamp_now() == self.stamp
    }

    fn checksum(&self, pool: &WorkerPool) -> Result<String> {
        pool.control.advance(1);
        if !self.is_as_read() {
            return Ok(String::new());
        }
        let mut file = File::open(&self.path).map_err(Error::io("open", &self.path))?;
        sha256(&mut file, &self.path, || pool.check())
    }
}

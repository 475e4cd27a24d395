//! Replaces a file on Windows, where a rename fails for as long as some program is reading the old
//! file. `atomic-write-file` tries only once, and then leaves the new file behind.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::SHARING_VIOLATION;

/// A service or a virus scanner that reads the file is done well within this time.
const PATIENCE: Duration = Duration::from_secs(2);

const RETRY_INTERVAL: Duration = Duration::from_millis(10);

/// A new file that takes its name when it is committed, and is removed otherwise.
pub struct Replacement {
    file: NamedTempFile,
    target: PathBuf,
}

impl Replacement {
    pub fn open(target: &Path) -> io::Result<Replacement> {
        let (Some(folder), Some(name)) = (target.parent(), target.file_name()) else {
            return Err(io::ErrorKind::IsADirectory.into());
        };
        let prefix = OsString::from_iter([".".as_ref(), name, ".".as_ref()]);
        // The library's own way to create it would mark the file as temporary for good.
        let file = tempfile::Builder::new()
            .prefix(&prefix)
            .make_in(folder, |path| File::create_new(path))?;
        Ok(Replacement {
            file,
            target: target.to_owned(),
        })
    }

    pub fn as_file(&self) -> &File {
        self.file.as_file()
    }

    pub fn as_file_mut(&mut self) -> &mut File {
        self.file.as_file_mut()
    }

    pub fn commit(self) -> io::Result<()> {
        self.as_file().sync_all()?;
        let path = self.file.into_temp_path();
        let started = Instant::now();
        loop {
            match fs::rename(&path, &self.target) {
                Err(error) if may_pass(&error) && started.elapsed() < PATIENCE => {
                    std::thread::sleep(RETRY_INTERVAL);
                }
                result => return result,
            }
        }
    }
}

fn may_pass(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::PermissionDenied
        || error.raw_os_error() == Some(SHARING_VIOLATION)
}

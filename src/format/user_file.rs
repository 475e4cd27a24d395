//! One of the user's files, which is held open only while that is in nobody's way.
//!
//! While the handle is held, a file that is replaced by name goes on being read as it was. After
//! that, each read opens the file anew, and fails if it has changed.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use crate::error::{Error, FileFault};
use crate::paths::absolute;
use crate::platform::{self, Stamp, stamp};
use crate::workers::HeldFile;

#[derive(Debug)]
pub(super) struct UserFile {
    pub held: Arc<HeldFile>,
    path: PathBuf,
    stamp: Stamp,
    pub time_written: Option<SystemTime>,
}

impl UserFile {
    pub fn open(path: &Path) -> io::Result<UserFile> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        Ok(UserFile {
            held: Arc::new(HeldFile::new(Some(file.into()))),
            path: absolute(path),
            stamp: stamp(&metadata),
            time_written: metadata.modified().ok(),
        })
    }

    pub fn handle(&self) -> io::Result<Arc<File>> {
        if let Some(file) = &*self.held.lock() {
            return Ok(Arc::clone(file));
        }
        let file = File::open(&self.path)?;
        if !platform::is_same_content(stamp(&file.metadata()?), self.stamp) {
            return Err(io::Error::other(Error::file_fault(
                self.path.display(),
                FileFault::Changed,
            )));
        }
        Ok(file.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_was_let_go_is_read_again_only_if_it_is_unchanged() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.csv");
        std::fs::write(&path, "one").unwrap();
        let file = UserFile::open(&path).unwrap();
        *file.held.lock() = None;
        assert_eq!(io::read_to_string(file.handle().unwrap()).unwrap(), "one");

        std::fs::write(&path, "another").unwrap();
        assert!(file.handle().unwrap_err().to_string().contains("changed"));
    }
}

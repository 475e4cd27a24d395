//! Groups and modes for files that several accounts use.
//!
//! A folder is shared if its group or everyone may write to it, unless it is sticky as `/tmp` is.
//! What is made in one is opened to the same accounts, whatever the umask. On Windows new files
//! take their folder's access rules by themselves.
//!
//! Some file systems have no groups or modes, and nobody can give a file to a group that they are
//! not in. The file is of use all the same, so no failure to change either is an error.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::paths::folder_of;

/// What other accounts must be able to do with something new in a shared folder.
#[derive(Clone, Copy)]
enum Use {
    Read,
    Lock,
    /// Everything that they can do with the shared folder itself.
    Publish,
}

/// Opens a file to lock, and creates it if it does not exist.
pub fn open_lock_file(path: &Path) -> io::Result<File> {
    // Windows cannot lock a file that is only open for appending.
    let mut options = File::options();
    options.read(true).write(true);
    match options.clone().create_new(true).open(path) {
        Ok(file) => {
            share(&file, &folder_of(path), Use::Lock);
            Ok(file)
        }
        // Another account's lock file may be open only to reading, which is enough to lock it.
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            options.open(path).or_else(|_| File::open(path))
        }
        Err(error) => File::open(path).or(Err(error)),
    }
}

/// Creates a folder and any that lead to it. In a shared folder they are shared too.
pub fn create_folder(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    let parent = folder_of(path);
    if parent != path {
        create_folder(&parent)?;
    }
    fs::create_dir_all(path)?;
    if let Ok(folder) = File::open(path) {
        share(&folder, &parent, Use::Publish);
    }
    Ok(())
}

/// Gives a new file at `path` the group and mode of its `predecessor`. If there is none, those
/// who share its folder can read it.
pub fn inherit_access(file: &File, path: &Path, predecessor: &Path) {
    share(file, &folder_of(path), Use::Read);
    copy_access(file, predecessor);
}

#[cfg(unix)]
pub use unix::copy_access;
#[cfg(unix)]
use unix::share;

#[cfg(not(unix))]
pub fn copy_access(_file: &File, _predecessor: &Path) {}
#[cfg(not(unix))]
fn share(_file: &File, _folder: &Path, _needed: Use) {}

#[cfg(unix)]
mod unix {
    use std::fs::{self, File, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    use std::path::Path;

    use super::Use;

    const STICKY: u32 = 0o1000;
    const SET_GROUP_ID: u32 = 0o2000;
    const GROUP_ALL: u32 = 0o070;
    const OTHERS_ALL: u32 = 0o007;
    const ANYONE_READS: u32 = 0o444;
    const ANYONE_WRITES: u32 = 0o222;

    /// Gives a file the group and mode of its predecessor, if that exists. Root keeps the owner
    /// too, so that a service can still read a file that only it could.
    pub fn copy_access(file: &File, predecessor: &Path) {
        let Ok(old) = fs::metadata(predecessor) else {
            return;
        };
        let _ = fchown(file, None, Some(old.gid()));
        let _ = file.set_permissions(old.permissions());
        let _ = fchown(file, Some(old.uid()), None);
    }

    /// Opens a new file or folder to the accounts that share `folder`, if any do.
    pub(super) fn share(file: &File, folder: &Path, needed: Use) {
        let (Ok(folder), Ok(new)) = (fs::metadata(folder), file.metadata()) else {
            return;
        };
        let mut sharers = 0;
        for class in [GROUP_ALL, OTHERS_ALL] {
            if folder.mode() & class & ANYONE_WRITES != 0 {
                sharers |= class;
            }
        }
        if sharers == 0 || folder.mode() & STICKY != 0 {
            return;
        }
        let granted = match needed {
            Use::Read => sharers & ANYONE_READS,
            Use::Lock => sharers & (ANYONE_READS | ANYONE_WRITES),
            Use::Publish => folder.mode() & (sharers | SET_GROUP_ID),
        };
        let _ = fchown(file, None, Some(folder.gid()));
        let _ = file.set_permissions(Permissions::from_mode(new.mode() | granted));
    }
}

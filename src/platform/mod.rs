//! Everything that differs between operating systems, and a hint that only some processors take.

#[cfg(windows)]
mod windows_replacement;

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};

#[cfg(unix)]
pub use atomic_write_file::AtomicWriteFile as Replacement;
#[cfg(windows)]
pub use windows_replacement::Replacement;

/// The error of Windows for a file that another program has open.
const SHARING_VIOLATION: i32 = 32;

/// Whether a file that is open for reading can keep another program from saving over it.
pub const OPEN_FILES_BLOCK_WRITERS: bool = cfg!(windows);

/// Reads at an offset, so that threads can share one handle.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, buffer, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, buffer, offset);
}

/// Fills the buffer from an offset, or fails if the file ends first.
pub fn read_exact_at(file: &File, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
    while !buffer.is_empty() {
        let read = read_at(file, buffer, offset)?;
        if read == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        buffer = &mut buffer[read..];
        offset += read as u64;
    }
    Ok(())
}

/// Writes all of the bytes at an offset.
pub fn write_all_at(file: &File, mut bytes: &[u8], mut offset: u64) -> io::Result<()> {
    while !bytes.is_empty() {
        #[cfg(unix)]
        let written = std::os::unix::fs::FileExt::write_at(file, bytes, offset)?;
        #[cfg(windows)]
        let written = std::os::windows::fs::FileExt::seek_write(file, bytes, offset)?;
        if written == 0 {
            return Err(io::ErrorKind::WriteZero.into());
        }
        bytes = &bytes[written..];
        offset += written as u64;
    }
    Ok(())
}

/// Creates a folder that only its owner can enter. On Windows the user's profile already is one.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Returns zeroed memory whose pages are mapped all at once, where the system can do that. It is
/// several times as fast as a page fault for each.
pub fn touched_memory(bytes: usize) -> io::Result<memmap2::MmapMut> {
    memmap2::MmapOptions::new().len(bytes).populate().map_anon()
}

/// Asks for huge pages, which are several times as fast to get as ordinary ones, where the system
/// has them.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn prefer_huge_pages(memory: &memmap2::MmapMut) {
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
}

/// Sets disk space aside for writes to come, which makes them faster. A failure is ignored: the
/// writes report a full disk themselves.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn reserve(file: &File, offset: u64, bytes: u64) {
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fallocate(file, rustix::fs::FallocateFlags::empty(), offset, bytes);
}

/// What the button says that copies a command, which on Windows suits only one of two shells.
#[cfg(feature = "gui")]
pub const COPY_COMMAND_LABEL: &str = if cfg!(windows) {
    "Copy as PowerShell command"
} else {
    "Copy as command"
};

/// Quotes one argument of a command for the platform's shell, which on Windows is PowerShell.
#[cfg(feature = "gui")]
pub fn quote_argument(argument: &str) -> String {
    if cfg!(windows) {
        return quote_for_powershell(argument);
    }
    let quoted = shlex::Quoter::new().allow_nul(true).quote(argument);
    quoted.unwrap_or_default().into_owned()
}

#[cfg(feature = "gui")]
fn quote_for_powershell(argument: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "-_./\\:=".contains(character);
    if !argument.is_empty() && argument.chars().all(is_plain) {
        return argument.to_owned();
    }
    // PowerShell takes curly quotes for straight ones, so those are doubled too.
    let escaped = argument
        .replace('\'', "''")
        .replace('‘', "‘‘")
        .replace('’', "’’");
    format!("'{escaped}'")
}

/// Creates a file that only its owner can read, unless it exists.
pub fn create_private_file(path: &Path) -> io::Result<()> {
    // Closing any handle on a file drops the whole process's locks on it, so one that exists is
    // not opened.
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        Err(error) => Err(error),
        Ok(_) => Ok(()),
    }
}

/// A file's size, time of last write and time of last status change, in that order. It changes
/// whenever the file's bytes do, and sometimes when they do not. The journal stores it as it is.
pub type Stamp = [i64; 3];

/// Returns whether two stamps have the same size and time of last write, whatever their statuses.
pub fn is_same_content(first: Stamp, second: Stamp) -> bool {
    let [size, written, _] = first;
    let [other_size, other_written, _] = second;
    size == other_size && written == other_written
}

/// Returns a file's stamp. Where there is a time of last status change, it catches a copy that
/// has kept the size and the time of what it replaced.
pub fn stamp(metadata: &fs::Metadata) -> Stamp {
    let [size, written, _] =
        stamp_of_copy(metadata.len(), metadata.modified().unwrap_or(UNIX_EPOCH));
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        metadata
            .ctime()
            .wrapping_mul(1_000_000_000)
            .wrapping_add(metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = 0;
    [size, written, changed]
}

/// Returns a stamp for bytes that are no file of the user's, and so have no status.
pub fn stamp_of_copy(size: u64, written: SystemTime) -> Stamp {
    let written = written.duration_since(UNIX_EPOCH).unwrap_or_default();
    [size as i64, written.as_nanos() as i64, 0]
}

/// Starts to fetch the item at `at` into the cache. Past the end it does no harm.
#[inline]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch<T>(items: &[T], at: usize) {
    // SAFETY: every such processor has the instruction, which reads nothing and cannot fault.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(at).cast());
    }
}

/// Returns whether another program holds the file open, as a spreadsheet on Windows does.
/// Elsewhere that does not stop a file from being replaced.
pub fn is_in_use(path: &Path) -> bool {
    cfg!(windows)
        && File::options()
            .write(true)
            .open(path)
            .is_err_and(|error| error.raw_os_error() == Some(SHARING_VIOLATION))
}

/// Leaves a file to its owner alone. On Windows the user's profile sees to that.
#[cfg(feature = "gui")]
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn make_private(file: &File) -> io::Result<()> {
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    Ok(())
}

/// Keeps Windows from opening a console for the command.
#[cfg_attr(not(feature = "gui"), expect(dead_code))]
pub fn without_console(command: &mut Command) -> &mut Command {
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW);
    }
    command
}

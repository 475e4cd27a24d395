//! Everything that differs between operating systems, and a hint that only some processors take.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;

/// Reads at an offset, so that threads can share one handle.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, buffer, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, buffer, offset);
}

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

/// Zeroed memory whose pages come all at once, where the system can do that: it is several times as
/// fast as a fault for each.
pub fn touched_memory(bytes: usize) -> io::Result<memmap2::MmapMut> {
    memmap2::MmapOptions::new().len(bytes).populate().map_anon()
}

/// Sets disk space aside for writes to come, which makes them faster. They report a full disk themselves.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn reserve(file: &File, offset: u64, bytes: u64) {
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fallocate(file, rustix::fs::FallocateFlags::empty(), offset, bytes);
}

/// One argument of a command, as the platform's shell (PowerShell on Windows) must get it.
pub fn quote_argument(argument: &str) -> String {
    let is_plain = !argument.is_empty()
        && argument
            .chars()
            .all(|character| character.is_alphanumeric() || "-_./\\:=".contains(character));
    match cfg!(windows) {
        true if is_plain => argument.to_owned(),
        true => format!(
            "'{}'",
            argument
                .replace('\'', "''")
                .replace('‘', "‘‘")
                .replace('’', "’’")
        ),
        false => shlex::Quoter::new()
            .allow_nul(true)
            .quote(argument)
            .unwrap_or_default()
            .into_owned(),
    }
}

/// Creates a file that only its owner can read, unless it exists.
pub fn create_private_file(path: &Path) -> io::Result<()> {
    // Closing any handle on a file drops the whole process's locks on it, so one that exists is not opened.
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        created => created.map(drop),
    }
}

/// Changes whenever a file's bytes do, and sometimes when they do not.
pub type Stamp = [i64; 3];

/// A file's size and times. Where there is a time of last status change, it catches a copy that
/// has kept the size and the time of what it replaced.
pub fn stamp(metadata: &fs::Metadata) -> Stamp {
    let modified = metadata
        .modified()
        .ok()
        .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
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
    [
        metadata.len() as i64,
        modified.unwrap_or_default().as_nanos() as i64,
        changed,
    ]
}

/// Starts to fetch the item at `at` into the cache. Past the end it does no harm.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch<T>(items: &[T], at: usize) {
    // SAFETY: every such processor has the instruction, which reads nothing and cannot fault.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(at).cast());
    }
}

/// Whether another program holds the file open, as a spreadsheet on Windows does. Elsewhere that stops nothing.
pub fn is_in_use(path: &Path) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    cfg!(windows)
        && File::options()
            .write(true)
            .open(path)
            .is_err_and(|error| error.raw_os_error() == Some(SHARING_VIOLATION))
}

/// Leaves a file to its owner alone. On Windows the user's profile sees to that.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn make_private(file: &File) -> io::Result<()> {
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    Ok(())
}

pub fn without_console(command: &mut Command) -> &mut Command {
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW);
    }
    command
}

//! How much memory, how many threads and which disk a job may use.

mod options;
mod row_memory;
mod shares;
mod work_file;

use std::fmt;
use std::fs::File;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

pub(crate) use row_memory::{LargeShare, RowMemory, SlabSupply};
pub(crate) use shares::Shares;
pub(crate) use work_file::WorkFile;

use crate::error::{Error, Result};
use crate::platform;

pub(crate) const KIB: usize = 1 << 10;
pub(crate) const MIB: usize = 1 << 20;

/// What a job may use. Whatever is left out has a default that suits the machine.
///
/// ```
/// let budget = tieout::Budget::default().with_memory("64MiB".parse()?);
/// assert_eq!(budget.memory_bytes(), 64 << 20);
/// # Ok::<(), tieout::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Budget {
    /// The cap on memory: at least 4 MiB. Default: 1 GiB, or a quarter of the machine if less.
    pub memory: Option<ByteSize>,
    /// Default: one for each core. Fewer are used if the memory cannot feed them all.
    pub threads: Option<usize>,
    /// Where rows go that do not fit. Default: the user's cache folder, since `/tmp` is often
    /// memory.
    pub temp_dir: Option<PathBuf>,
    #[serde(skip)]
    pub(crate) row_memory: RowMemory,
}

impl Budget {
    /// The smallest memory budget, in bytes.
    pub const LEAST_MEMORY: usize = 4 * MIB;

    /// The cap on memory, with the default filled in.
    pub fn memory_bytes(&self) -> usize {
        static DEFAULT: LazyLock<usize> = LazyLock::new(|| {
            let mut system = sysinfo::System::new();
            system.refresh_memory();
            let machine = system
                .cgroup_limits()
                .map_or(system.total_memory(), |limits| limits.total_memory);
            (machine / 4).clamp(64 << 20, 1 << 30) as usize
        });
        self.memory.map_or_else(
            || *DEFAULT,
            |size| usize::try_from(size.0).unwrap_or(usize::MAX),
        )
    }

    /// The number of workers that a job gets.
    pub fn thread_count(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.threads
            .unwrap_or_else(cores)
            .min(self.memory_bytes() / (2 * MIB))
            .clamp(1, 256)
    }

    pub(crate) fn work_folder(&self) -> WorkFolder {
        WorkFolder(
            self.temp_dir
                .clone()
                .unwrap_or_else(crate::home::spill_folder),
        )
    }
}

/// The folder that takes what does not fit in memory.
#[derive(Debug, Clone)]
pub(crate) struct WorkFolder(PathBuf);

impl WorkFolder {
    /// A private file with no name, so that it is gone after a crash.
    pub fn file(&self) -> Result<File> {
        platform::create_private_folder(&self.0)
            .and_then(|()| tempfile::tempfile_in(&self.0))
            .map_err(self.failure())
    }

    pub fn path(&self) -> &std::path::Path {
        &self.0
    }

    pub fn failure(&self) -> impl Fn(std::io::Error) -> Error + '_ {
        Error::work_folder(&self.0)
    }
}

/// A number of bytes, written as `256MiB`, `5MB` or `2G`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ByteSize(pub u64);

impl FromStr for ByteSize {
    type Err = Error;

    fn from_str(text: &str) -> Result<ByteSize> {
        let size = text
            .parse::<bytesize::ByteSize>()
            .map(|size| ByteSize(size.0));
        size.map_err(|_| Error::Setting(format!("\"{text}\" is not a size such as 256MiB or 2GB")))
    }
}

impl fmt::Display for ByteSize {
    /// Exact, so that it reads back as the same size.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1_000_000, "MB")];
        let (size, unit) = units
            .into_iter()
            .find(|(size, _)| self.0.is_multiple_of(*size))
            .unwrap_or((1, "B"));
        write!(f, "{}{unit}", self.0 / size)
    }
}

impl TryFrom<String> for ByteSize {
    type Error = Error;

    fn try_from(text: String) -> Result<ByteSize> {
        text.parse()
    }
}

impl From<ByteSize> for String {
    fn from(size: ByteSize) -> String {
        size.to_string()
    }
}

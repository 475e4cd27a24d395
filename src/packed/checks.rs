//! When each set of a dataset was last found to need no change.
//!
//! A job that has nothing to publish makes no release. Without this record, a set that is checked
//! every night could not be told from one whose job has stopped.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Entry, PackedDeletionSet, checksum_text};
use crate::error::Result;
use crate::whole_file::{self, Document};

const FILE_NAME: &str = ".checked.toml";

#[derive(Default, Serialize, Deserialize)]
pub struct Checks {
    #[serde(default, rename = "entity")]
    by_entity: BTreeMap<String, Check>,
}

#[derive(Serialize, Deserialize)]
struct Check {
    at: Timestamp,
    /// The set that was checked. The time says nothing about any other.
    checksum: String,
}

impl Document for Checks {
    const VERSION: u32 = 1;
}

impl Checks {
    pub fn path_in(folder: &Path) -> PathBuf {
        folder.join(FILE_NAME)
    }

    /// Reads a dataset's checks. If that fails there are none, and its sets only seem older.
    pub fn read(folder: &Path) -> Checks {
        whole_file::load_or_default(&Checks::path_in(folder)).unwrap_or_default()
    }

    /// Records that a set needs no change now. The caller must hold the dataset's lock.
    pub fn record(folder: &Path, entry: &Entry) -> Result<()> {
        let check = Check {
            at: Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default(),
            checksum: entry.checksum.clone(),
        };
        let mut checks = Checks::read(folder);
        checks.by_entity.insert(entry.entity_type.clone(), check);
        let path = Checks::path_in(folder);
        whole_file::write_shared_bytes(&path, whole_file::as_toml(&path, &checks)?.as_bytes())
    }

    /// Returns when this very set was last checked.
    pub fn time_of(&self, set: &PackedDeletionSet) -> Option<Timestamp> {
        let check = self.by_entity.get(set.entity_type())?;
        (check.checksum == checksum_text(set.checksum())).then_some(check.at)
    }
}

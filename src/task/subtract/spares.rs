//! The entries that people have spared, as they are stored beside a job.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::whole_file::Document;
use crate::work_log::{Item, Kind, Work};

/// Spares that were made in the window or by a reviewer. The job's own count as well.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Spares {
    /// Each entry's note.
    pub spared: BTreeMap<String, String>,
}

impl Document for Spares {
    const VERSION: u32 = 1;
}

impl Work for Spares {
    fn items(&self) -> Vec<Item> {
        let spared = self.spared.iter();
        spared
            .map(|(entry, note)| Item::new(Kind::Spare, entry, note))
            .collect()
    }
}

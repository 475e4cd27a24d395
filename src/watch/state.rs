//! What the crawler and the indexer say in the journal.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::job::{Companion, Job};
use crate::journal::{Item, Journal, Wait};
use crate::platform::{self, Stamp};
use crate::reading::Source;

/// The most waiting changes that are read to name their files.
const MOST_CHANGES_NAMED: usize = 1000;

/// The job's own file and every file that it reads, each with its stamp.
pub type Stamps = BTreeMap<PathBuf, Stamp>;

/// Returns the stamps of a saved job's files as they are now. A file that is missing or cannot be
/// listed is left out, and it is for the run to say why.
pub fn stamps(job_path: &Path) -> Stamps {
    let mut paths = vec![job_path.to_owned()];
    if let Ok(job) = Job::load(job_path) {
        for source in job.inputs() {
            if let Ok(source) = source.resolved() {
                paths.extend(source.files().into_iter().map(|(_, path)| path));
            }
        }
        paths.extend(job.saved_companion_path(Companion::Decisions));
        paths.extend(job.saved_companion_path(Companion::Spares));
        paths.extend(job.sign_of_vanished_dataset());
    }
    let mut stamps = Stamps::new();
    for path in paths {
        if let Ok(metadata) = std::fs::metadata(&path) {
            stamps.insert(path, platform::stamp(&metadata));
        }
    }
    stamps
}

/// The files at one moment, all of them whole.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct State {
    pub stamps: Stamps,
    /// Each file's SHA-256.
    pub digests: BTreeMap<PathBuf, String>,
    /// The files that are new, changed or gone since the state before.
    pub changed: Vec<PathBuf>,
}

/// One job's part of the journal.
pub struct Channel {
    pub journal: Journal,
    /// The saved job's path.
    pub job: PathBuf,
    /// The tag of every state.
    pub state_tag: String,
    /// The further tag of a state in which some file's contents changed.
    change_tag: String,
    /// The tag of the items in which the indexer says up to which key it has caught up.
    position_tag: String,
}

impl Channel {
    pub fn new(journal: Journal, job: PathBuf) -> Channel {
        Channel {
            journal,
            state_tag: format!("state:{}", job.display()),
            change_tag: format!("change:{}", job.display()),
            position_tag: format!("position:{}", job.display()),
            job,
        }
    }

    pub fn write(&self, state: &State) -> Result<()> {
        let mut tags = vec![self.state_tag.as_str()];
        if !state.changed.is_empty() {
            tags.push(&self.change_tag);
        }
        let value = serde_json::to_vec(state).unwrap_or_default();
        self.journal.write(&value, &tags)?;
        Ok(())
    }

    /// Returns the newest state's key, and that state. Before the first, it is 0 and no files.
    pub fn newest(&self) -> Result<(u64, State)> {
        match self.journal.head(1, Some(&self.state_tag))?.first() {
            Some(item) => Ok((item.key, state_of(item))),
            None => Ok((0, State::default())),
        }
    }

    /// Returns up to `n` changes that the indexer has not moved past.
    pub fn changes(&self, n: usize) -> Result<Vec<Item>> {
        self.journal
            .read_tag(self.position()?, &self.change_tag, n, &Wait::default())
    }

    /// Returns the key of the last state that a run dealt with.
    pub fn position(&self) -> Result<u64> {
        match self.journal.head(1, Some(&self.position_tag))?.first() {
            Some(item) => Ok(serde_json::from_slice(&item.value).unwrap_or(0)),
            None => Ok(0),
        }
    }

    /// Records that the indexer has taken in every change up to this key.
    pub fn move_to(&self, key: u64) -> Result<()> {
        self.journal
            .replace(key.to_string().as_bytes(), &[&self.position_tag])?;
        self.forget_before(key)
    }

    /// Forgets the states before this one. No change among them may be waiting.
    pub fn forget_before(&self, key: u64) -> Result<()> {
        self.journal.forget_before(key, &self.state_tag)
    }

    /// Returns the names of the files in the changes that the indexer has not moved past.
    pub fn waiting(&self) -> Result<Vec<String>> {
        let mut names = BTreeSet::new();
        for item in self.changes(MOST_CHANGES_NAMED)? {
            for path in state_of(&item).changed {
                names.insert(Source::new(path).name());
            }
        }
        Ok(names.into_iter().collect())
    }
}

/// An item that cannot be read counts as a state without files, so that every file is new again.
fn state_of(item: &Item) -> State {
    serde_json::from_slice(&item.value).unwrap_or_default()
}

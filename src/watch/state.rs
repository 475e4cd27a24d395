//! What the crawler and the indexer say in the journal.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::job::Job;
use crate::journal::{Item, Journal, Wait};
use crate::platform::{self, Stamp};

/// The job's own file and every file that it reads, each with its stamp.
pub type Stamps = BTreeMap<PathBuf, Stamp>;

/// A file that is missing or cannot be listed is left out, and it is for the run to say why.
pub fn stamps(job: &PathBuf) -> Stamps {
    let loaded = Job::load(job).ok();
    let (sources, decisions) = loaded
        .map(|job| (job.inputs(), job.companion("decisions")))
        .unwrap_or_default();
    let files = |source: crate::reading::Source| match source.path.is_dir() {
        true if source.is_statements() => crate::reading::list(&source.path)
            .unwrap_or_default()
            .into_iter()
            .filter(|file| file.is_statement())
            .map(|file| file.path)
            .collect(),
        true => vec![source.path.join(crate::packed::MANIFEST)],
        false => vec![source.path],
    };
    let paths = sources
        .iter()
        .filter_map(|source| source.resolved().ok())
        .flat_map(files)
        .chain([job.clone()])
        .chain(decisions);
    paths
        .filter_map(|path| {
            Some((
                path.clone(),
                platform::stamp(&std::fs::metadata(path).ok()?),
            ))
        })
        .collect()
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
    pub job: PathBuf,
    /// Every state has the first tag, and a state with changes the second too.
    pub state_tag: String,
    change_tag: String,
    position_tag: String,
}

impl Channel {
    pub fn new(journal: Journal, job: PathBuf) -> Channel {
        let [state_tag, change_tag, position_tag] =
            ["state", "change", "position"].map(|kind| format!("{kind}:{}", job.display()));
        Channel {
            journal,
            job,
            state_tag,
            change_tag,
            position_tag,
        }
    }

    pub fn write(&self, state: &State) -> Result<()> {
        let tags = [self.state_tag.as_str(), &self.change_tag];
        self.journal
            .write(
                &serde_json::to_vec(state).unwrap_or_default(),
                &tags[..1 + usize::from(!state.changed.is_empty())],
            )
            .map(drop)
    }

    /// The newest state, and its key.
    pub fn newest(&self) -> Result<(u64, State)> {
        Ok(self
            .journal
            .head(1, Some(&self.state_tag))?
            .first()
            .map(|item| (item.key, read(item)))
            .unwrap_or_default())
    }

    /// Up to `n` changes that the indexer has not moved past.
    pub fn changes(&self, n: usize) -> Result<Vec<Item>> {
        let position = self
            .journal
            .head(1, Some(&self.position_tag))?
            .first()
            .and_then(|item| serde_json::from_slice(&item.value).ok());
        self.journal
            .read_tag(position.unwrap_or(0), &self.change_tag, n, &Wait::default())
    }

    pub fn move_to(&self, key: u64) -> Result<()> {
        self.journal
            .write(key.to_string().as_bytes(), &[&self.position_tag])
            .map(drop)
    }

    pub fn waiting(&self) -> Result<Vec<String>> {
        let names: BTreeSet<_> = self
            .changes(1000)?
            .iter()
            .flat_map(|item| read(item).changed)
            .map(|path| crate::reading::Source::new(path).name())
            .collect();
        Ok(names.into_iter().collect())
    }
}

fn read(item: &Item) -> State {
    serde_json::from_slice(&item.value).unwrap_or_default()
}

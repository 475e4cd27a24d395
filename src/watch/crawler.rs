//! Looks at a job's files, and writes an item once they have changed and then stayed the same.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::state::{Channel, Stamps, State, stamps};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::format::sha256;

pub struct Crawler<'a> {
    channel: &'a Channel,
    /// How long the files must stay the same to count as whole.
    settle: Duration,
    /// The newest state in the journal.
    written: State,
    /// The stamps at the last look that differed from that state.
    seen: Option<Stamps>,
    /// When those stamps were first seen.
    seen_since: Instant,
}

impl<'a> Crawler<'a> {
    pub fn new(channel: &'a Channel, settle: Duration) -> Result<Crawler<'a>> {
        let (_, written) = channel.newest()?;
        Ok(Crawler {
            channel,
            settle,
            written,
            seen: None,
            seen_since: Instant::now(),
        })
    }

    /// Looks at the files, and returns whether the journal now has them as they are.
    pub fn look(&mut self, control: &Control) -> Result<bool> {
        let current = stamps(&self.channel.job);
        if current == self.written.stamps {
            return Ok(true);
        }
        // Only its own clock is trusted: a file server's may be minutes off.
        if self.seen.as_ref() != Some(&current) {
            self.seen = Some(current.clone());
            self.seen_since = Instant::now();
        }
        if self.seen_since.elapsed() < self.settle {
            return Ok(false);
        }
        self.seen = None;

        let digests = self.digests(&current, control)?;
        // A file that changed while it was read has a digest of neither its old nor its new bytes.
        if stamps(&self.channel.job) != current {
            return Ok(false);
        }
        let state = State {
            changed: self.changed_files(&digests),
            stamps: current,
            digests,
        };
        self.channel.write(&state)?;
        self.written = state;
        Ok(true)
    }

    /// Returns each file's digest. Only the files with a new stamp are read.
    fn digests(&self, stamps: &Stamps, control: &Control) -> Result<BTreeMap<PathBuf, String>> {
        let mut digests = BTreeMap::new();
        for (path, stamp) in stamps {
            let digest = match self.written.digests.get(path) {
                Some(known) if self.written.stamps.get(path) == Some(stamp) => known.clone(),
                _ => digest_of(path, control)?,
            };
            digests.insert(path.clone(), digest);
        }
        Ok(digests)
    }

    /// Returns the files that are new, have other bytes, or are gone. A touch is no change.
    fn changed_files(&self, digests: &BTreeMap<PathBuf, String>) -> Vec<PathBuf> {
        let before = &self.written.digests;
        let new_or_changed = digests
            .keys()
            .filter(|path| digests.get(*path) != before.get(*path));
        let gone = before.keys().filter(|path| !digests.contains_key(*path));
        new_or_changed.chain(gone).cloned().collect()
    }
}

/// A file that cannot be read has an empty digest: a state like any other, which the run reports.
fn digest_of(path: &Path, control: &Control) -> Result<String> {
    let Ok(mut file) = File::open(path) else {
        return Ok(String::new());
    };
    match sha256(&mut file, path, || control.check()) {
        Ok(digest) => Ok(digest),
        Err(Error::Cancelled) => Err(Error::Cancelled),
        Err(_) => Ok(String::new()),
    }
}

//! Looks at a job's files, and writes an item when they have changed and come to rest.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::state::{Channel, Stamps, State, stamps};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::format::sha256;

pub struct Crawler<'a> {
    channel: &'a Channel,
    settle: Duration,
    /// What the journal last heard.
    known: State,
    /// What was last seen, and since when it has been so.
    seen: Option<(Stamps, Instant)>,
}

impl<'a> Crawler<'a> {
    pub fn new(channel: &'a Channel, settle: Duration) -> Result<Crawler<'a>> {
        Ok(Crawler {
            channel,
            settle,
            known: channel.newest()?.1,
            seen: None,
        })
    }

    /// Returns whether the journal now has the files as they are.
    pub fn look(&mut self, control: &Control) -> Result<bool> {
        let now = stamps(&self.channel.job);
        if now == self.known.stamps {
            return Ok(true);
        }
        // Only its own clock is trusted: a file server's may be minutes off.
        let since = self
            .seen
            .take()
            .filter(|(seen, _)| *seen == now)
            .map_or_else(Instant::now, |(_, since)| since);
        if since.elapsed() < self.settle {
            self.seen = Some((now, since));
            return Ok(false);
        }
        let digest = |path: &PathBuf| match self
            .known
            .digests
            .get(path)
            .filter(|_| self.known.stamps.get(path) == now.get(path))
        {
            Some(known) => Ok((path.clone(), known.clone())),
            None => match std::fs::File::open(path)
                .map_err(Error::io("open", path))
                .and_then(|mut file| sha256(&mut file, path, || control.check()))
            {
                Err(Error::Cancelled) => Err(Error::Cancelled),
                // That a file cannot be read is a state like any other, which the run will report.
                digest => Ok((path.clone(), digest.unwrap_or_default())),
            },
        };
        let mut state = State {
            digests: now.keys().map(digest).collect::<Result<_>>()?,
            stamps: now,
            changed: Vec::new(),
        };
        if stamps(&self.channel.job) != state.stamps {
            return Ok(false);
        }
        let paths = state.digests.keys().chain(
            self.known
                .digests
                .keys()
                .filter(|path| !state.digests.contains_key(*path)),
        );
        state.changed = paths
            .filter(|path| state.digests.get(*path) != self.known.digests.get(*path))
            .cloned()
            .collect();
        self.channel.write(&state)?;
        self.known = state;
        Ok(true)
    }
}

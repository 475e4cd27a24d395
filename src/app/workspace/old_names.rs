//! What the Compare and Match screens still call. Delete each item with its last caller.

use std::ops::{Index, IndexMut};
use std::path::PathBuf;

use super::Workspace;
use crate::error::Result;
use crate::home::Home;
use crate::job::{Companion, Job, Suggestions};

impl Workspace {
    /// Stands for [`Job::companion_path`].
    pub fn companion(job: &Job, kind: &str, home: &Home) -> Result<PathBuf> {
        let companion = match kind {
            "notes" => Companion::Notes,
            _ => Companion::Decisions,
        };
        job.companion_path(companion, home)
    }
}

/// `suggests[0]` stands for `suggests.key`, and `suggests[1]` for `suggests.sum`.
impl Index<usize> for Suggestions {
    type Output = bool;

    fn index(&self, position: usize) -> &bool {
        if position == 0 { &self.key } else { &self.sum }
    }
}

impl IndexMut<usize> for Suggestions {
    fn index_mut(&mut self, position: usize) -> &mut bool {
        if position == 0 {
            &mut self.key
        } else {
            &mut self.sum
        }
    }
}

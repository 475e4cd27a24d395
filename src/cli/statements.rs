//! `tieout statements`

use std::path::PathBuf;

use super::options::{JobOptions, OutputOptions};
use crate::error::Result;
use crate::job::{Job, Task};
use crate::task::statements::Statements;

/// Merge a folder of overlapping statements, so that each row counts once
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tieout statements downloads/ --from 2026-01-01 --to 2026-03-31 -o first-quarter.csv"
)]
pub struct Arguments {
    folder: PathBuf,
    /// Write the restated rows in place of the merged ones
    #[arg(long)]
    restated: bool,
    /// Move the overshadowed files to the subfolder "archive"
    #[arg(long)]
    archive: bool,
    #[command(flatten)]
    job: JobOptions,
}

impl Arguments {
    pub fn job(&self) -> Result<(Job, &OutputOptions)> {
        let task = Task::Statements(Statements {
            restated: self.restated,
            archive: self.archive,
        });
        Ok((
            self.job.job(task, std::slice::from_ref(&self.folder))?,
            &self.job.output,
        ))
    }
}

//! `tieout pack`

use std::path::PathBuf;

use super::options::{JobOptions, OutputOptions, PublishOptions};
use crate::error::Result;
use crate::job::{Job, Task};

/// Write a list of IDs as a packed set, or add it to a dataset
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tieout pack ids.txt --entity user -o deleted/")]
pub struct Arguments {
    /// One ID a line, or a table with --key
    list: PathBuf,
    /// The column that holds the IDs
    #[arg(long, value_name = "COL")]
    key: Option<String>,
    #[command(flatten)]
    publish: PublishOptions,
    #[command(flatten)]
    job: JobOptions,
}

impl Arguments {
    pub fn job(&self) -> Result<(Job, &OutputOptions)> {
        let mut job = self.job.job(Task::Pack, std::slice::from_ref(&self.list))?;
        job.key.extend(self.key.clone());
        self.publish.apply(&mut job);
        Ok((job, &self.job.output))
    }
}

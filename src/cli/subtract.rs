//! `tieout subtract`

use std::path::PathBuf;

use super::options::{JobOptions, KeyOptions, OutputOptions, PublishOptions};
use crate::error::Result;
use crate::job::{Job, Task};
use crate::task::subtract::Subtract;

/// Write what one file has and another lacks
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tieout subtract index.txt still-exists.txt -o delete.txt\n\nExit code: 0 when done, 2 for an error, 3 if a delete guard held the result."
)]
pub struct Arguments {
    /// What is in the index
    #[arg(value_name = "A")]
    index: PathBuf,
    /// What still exists
    #[arg(value_name = "B")]
    source: PathBuf,
    /// Count copies: "a a b" minus "a" is "a b"
    #[arg(long)]
    each: bool,
    /// Keep entries that still exist but for case, a trailing slash, http or https, www., a #section or ?utm_ tracking
    #[arg(long)]
    keep_near_misses: bool,
    /// Keep whatever this file lists
    #[arg(long, value_name = "FILE")]
    never_delete: Option<PathBuf>,
    /// Keep this entry
    #[arg(long, value_name = "ENTRY")]
    spare: Vec<String>,
    /// Write the result even if a delete guard would hold it
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    key: KeyOptions,
    #[command(flatten)]
    publish: PublishOptions,
    #[command(flatten)]
    job: JobOptions,
}

impl Arguments {
    pub fn job(&self) -> Result<(Job, &OutputOptions)> {
        let spared = self
            .spare
            .iter()
            .map(|entry| (entry.clone(), String::new()))
            .collect();
        let files: Vec<_> = [&self.index, &self.source]
            .into_iter()
            .chain(&self.never_delete)
            .cloned()
            .collect();
        let mut job = self.job.job(
            Task::Subtract(Subtract {
                each: self.each,
                keep_near_misses: self.keep_near_misses,
                spared,
            }),
            &files,
        )?;
        self.key.apply(&mut job)?;
        self.publish.apply(&mut job);
        job.publish.force = self.force;
        Ok((job, &self.job.output))
    }
}

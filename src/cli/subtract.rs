//! `tieout subtract`

use std::path::PathBuf;

use super::Exit;
use super::options::{JobOptions, KeyOptions};
use crate::error::Result;
use crate::job::Task;
use crate::subtract::Subtract;

/// Write what one file has and another lacks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tieout subtract index.txt still-exists.txt -o delete.txt")]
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
    #[command(flatten)]
    key: KeyOptions,
    #[command(flatten)]
    job: JobOptions,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let mut job = self.job.job(Task::Subtract(Subtract { each: self.each }), &[self.index, self.source])?;
        self.key.apply(&mut job)?;
        super::run::run(&job, self.job.json)
    }
}

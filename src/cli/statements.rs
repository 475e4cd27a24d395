//! `tieout statements`

use std::path::PathBuf;

use super::job_flags::{Invocation, JobFlags};
use crate::error::Result;
use crate::task::statements::Statements;

const AFTER_HELP: &str = "\
Example:
  tieout statements downloads/ --from 2026-01-01 --to 2026-03-31 -o first-quarter.csv";

/// Merge a folder of overlapping statements, so that each row counts once
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    folder: PathBuf,
    #[command(flatten)]
    flags: JobFlags<Statements>,
}

impl Arguments {
    pub fn invocation(&self) -> Result<Invocation> {
        self.flags.invocation([&self.folder])
    }
}

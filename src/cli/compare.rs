//! `tieout compare`

use std::path::PathBuf;

use super::job_flags::{Invocation, JobFlags};
use crate::error::Result;
use crate::task::compare::Compare;

const AFTER_HELP: &str = "\
Example:
  tieout compare march.csv april.csv --key account --sum balance -o changes.csv

Exit code: 0 for no differences, 1 for differences, 2 for an error.";

/// Show what differs between two or more files
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
#[command(mut_arg("by-total", |flag| flag.requires("sum").conflicts_with("group")))]
pub struct Arguments {
    /// The first is the baseline; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    flags: JobFlags<Compare>,
}

impl Arguments {
    pub fn invocation(&self) -> Result<Invocation> {
        self.flags.invocation(&self.files)
    }
}

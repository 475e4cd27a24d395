//! `tieout compare`

use std::path::PathBuf;

use super::job_flags::{Invocation, JobFlags};
use crate::error::Result;
use crate::task::compare::Compare;

const AFTER_HELP: &str = "\
Examples:
  tieout compare march.csv april.csv --key account --sum balance -o changes.csv
  tieout compare open.csv moves.csv close.csv --key account --roll-forward balance,amount,balance

Exit code: 0 for no differences, 1 for differences, 2 for an error.";

/// Show what differs between two or more files
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
#[command(mut_arg("by-total", |flag| flag.requires("sum").conflicts_with("group")))]
#[command(mut_arg("roll-forward", |flag| flag.conflicts_with_all(["sum", "by-total", "group"])))]
pub struct Arguments {
    /// The first is the baseline; - is standard input. To roll forward: opening, movements, closing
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

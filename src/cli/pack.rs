//! `tieout pack`

use std::path::PathBuf;

use super::job_flags::{Invocation, JobFlags};
use crate::error::Result;
use crate::task::pack::Pack;

const AFTER_HELP: &str = "\
Example:
  tieout pack ids.txt --entity user -o deleted/";

/// Write a list of IDs as a packed set, or add it to a dataset
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// One ID a line, or a table with --key
    list: PathBuf,
    #[command(flatten)]
    flags: JobFlags<Pack>,
}

impl Arguments {
    pub fn invocation(&self) -> Result<Invocation> {
        self.flags.invocation([&self.list])
    }
}

//! `tieout subtract`

use std::path::PathBuf;

use super::job_flags::{Invocation, JobFlags};
use crate::error::Result;
use crate::task::subtract::Subtract;

const AFTER_HELP: &str = "\
Example:
  tieout subtract index.txt still-exists.txt -o delete.txt

Exit code: 0 when done, 2 for an error, 3 if a delete guard held the result.";

/// Write what one file has and another lacks
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// What is in the index
    #[arg(value_name = "A")]
    index: PathBuf,
    /// What still exists
    #[arg(value_name = "B")]
    source: PathBuf,
    #[command(flatten)]
    flags: JobFlags<Subtract>,
}

impl Arguments {
    pub fn invocation(&self) -> Result<Invocation> {
        self.flags.invocation([&self.index, &self.source])
    }
}

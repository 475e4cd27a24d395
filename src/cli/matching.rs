//! `tieout match`

use std::path::PathBuf;

use super::job_flags::{Invocation, JobFlags};
use crate::error::Result;
use crate::task::matching::Match;

const AFTER_HELP: &str = "\
Example:
  tieout match bank.csv ledger.csv --tolerance 5 --carry february.csv -o march.xlsx

Exit code: 0 if everything is matched, 1 for open items or amount breaks, 2 for an error.";

/// Match a bank statement to a ledger that shares no key with it
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
// These two mean little for a reference, but a saved job may have them.
#[command(mut_arg("ignore-case", |flag| flag.hide(true)))]
#[command(mut_arg("uri", |flag| flag.hide(true)))]
pub struct Arguments {
    bank: PathBuf,
    ledger: PathBuf,
    #[command(flatten)]
    flags: JobFlags<Match>,
}

impl Arguments {
    pub fn invocation(&self) -> Result<Invocation> {
        self.flags.invocation([&self.bank, &self.ledger])
    }
}

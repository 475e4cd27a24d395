//! `tieout sign`

use std::path::PathBuf;

use super::flags::{self, Flags};
use super::{Exit, console};
use crate::budget::Budget;
use crate::error::Result;
use crate::job::Job;
use crate::report::Role;

const AFTER_HELP: &str = "\
Example:
  tieout sign month-end.toml --as preparer

It runs the job without writing its outputs, and signs with your account name. A later change to
an input, a setting or a decision voids the signature. This is a record, not authentication.";

/// Sign off a saved job
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    #[arg(value_name = "JOB.toml")]
    job: PathBuf,
    /// A reviewer signs after the preparer, from another account
    #[arg(long = "as", value_name = "ROLE")]
    role: RoleName,
    #[command(flatten)]
    budget: Flags<Budget>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RoleName {
    Preparer,
    Reviewer,
}

impl Arguments {
    pub fn run(&self) -> Result<Exit> {
        let mut job = Job::load(&self.job)?;
        flags::read_options(&self.budget.matches, job.budget.declare())?;
        let role = match self.role {
            RoleName::Preparer => Role::Preparer,
            RoleName::Reviewer => Role::Reviewer,
        };
        let signature = console::with_progress(|control| job.sign(role, control))?;
        console::say(&format!("{}.", signature.result));
        for concern in &signature.concerns {
            console::say(&format!("  Concern in {concern}"));
        }
        console::say(&signature.sentence());
        if !job.outputs.is_empty() {
            console::say("  Reports show it once the job has run again.");
        }
        Ok(Exit::Done)
    }
}

//! `tieout undo`

use std::path::PathBuf;

use serde_json::json;

use super::flags::{self, Flags};
use super::{Exit, console, releases};
use crate::budget::Budget;
use crate::error::Result;
use crate::packed::Dataset;

const AFTER_HELP: &str = "\
Example:
  tieout undo deleted/

The undo is a release too, so a second undo makes the first release again.";

/// Reverse a dataset's last release
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// A dataset's folder
    dataset: PathBuf,
    /// Reverse the last release of this entity type [default: the last of any]
    #[arg(long, value_name = "NAME")]
    entity: Option<String>,
    /// Print the new release as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    budget: Flags<Budget>,
}

impl Arguments {
    pub fn run(&self) -> Result<Exit> {
        let mut budget = Budget::default();
        flags::read_options(&self.budget.matches, budget.declare())?;
        let folder = releases::dataset_folder(&self.dataset)?;
        let release = console::with_progress(|control| {
            Dataset::undo(&folder, self.entity.as_deref(), &budget, control)
        })?;
        console::say(&format!("{}.", release.sentence()));
        if self.json {
            let releases = releases::as_json(&[release]);
            console::print_json(&json!({"releases": releases, "concerns": []}))?;
        }
        Ok(Exit::Done)
    }
}

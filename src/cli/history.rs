//! `tieout history`

use super::{Exit, console};
use crate::error::Result;
use crate::home::Home;
use crate::job::{History, Run};
use crate::value::words::local_time;
use crate::watch;

/// List past runs, oldest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tieout history --last 10")]
pub struct Arguments {
    /// List only this many of the newest
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    /// Print the runs as JSON
    #[arg(long)]
    json: bool,
    /// Forget all runs
    #[arg(long, conflicts_with_all = ["last", "json"])]
    clear: bool,
}

/// Returns a run as one line: its time, how it ended, its job, its message and its concerns.
pub fn line(run: &Run) -> String {
    let mut line = format!(
        "{}  {:6}  {}: {}",
        local_time(run.at),
        format!("{:?}", run.outcome).to_lowercase(),
        run.job,
        super::wording::run_message(run)
    );
    if let Some(concerns) = run.concerns_clause() {
        line += &format!(". Concern: {concerns}");
    }
    line
}

impl Arguments {
    pub fn run(&self) -> Result<Exit> {
        let home = Home::of_user();
        if self.clear {
            watch::clear_history(&home)?;
        }
        let history = History::open(&home)?;
        let mut runs = history.runs(self.last.unwrap_or(usize::MAX))?;
        if self.json {
            // The settings are kept only so that the window can open a run again.
            for run in &mut runs {
                run.settings = None;
            }
            console::print_json(&serde_json::json!({"runs": runs}))?;
        } else {
            console::print_lines(runs.iter().map(line))?;
        }
        Ok(Exit::Done)
    }
}

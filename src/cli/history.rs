//! `tieout history`

use super::{Exit, console};
use crate::error::Result;
use crate::home::Home;
use crate::job::{History, Run};
use crate::value::words::local_time;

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

pub fn line(run: &Run) -> String {
    format!(
        "{}  {:6}  {}: {}",
        local_time(run.at),
        format!("{:?}", run.outcome).to_lowercase(),
        run.job,
        super::wording::run_message(run)
    )
}

impl Arguments {
    pub fn run(&self) -> Result<Exit> {
        let history = History::open(&Home::of_user())?;
        if self.clear {
            history.clear()?;
        }
        let runs: Vec<_> = history
            .runs(self.last.unwrap_or(usize::MAX))?
            .into_iter()
            .map(|run| Run {
                settings: None,
                ..run
            })
            .collect();
        if self.json {
            console::print_json(&serde_json::json!({"runs": runs}))
        } else {
            console::print_lines(runs.iter().map(line))
        }
        .map(|()| Exit::Done)
    }
}

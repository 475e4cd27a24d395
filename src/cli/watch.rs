//! `tieout watch`

use std::path::PathBuf;
use std::time::Duration;

use super::{Exit, console, history};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::home::Home;
use crate::job::{Ending, Run};
use crate::watch::{Pace, Watch};

/// Looking more often than this would keep a core busy.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);

/// About four months. A longer time is a mistake, and could overflow a clock that it is added to.
const MOST_SECONDS: f64 = 1e7;

const AFTER_HELP: &str = "\
Example:
  tieout watch prune.toml --once

With --once, the exit code is 1 if a concern stands in a comparison or a match,
2 if the run failed, and 3 if it was held. It stays 2 or 3 until the job or its
files change, or another run of the job writes its outputs.";

/// Run a saved job whenever its files change
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    #[arg(value_name = "JOB.toml")]
    job: PathBuf,
    /// Look once, catch up and end, for cron or Task Scheduler
    #[arg(long)]
    once: bool,
    /// The time between looks [default: 2]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    interval: Option<Duration>,
    /// Take a file as whole once it has not changed for this long [default: 3]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    settle: Option<Duration>,
}

fn seconds(text: &str) -> Result<Duration> {
    match text.parse::<f64>() {
        Ok(seconds) if (0.0..MOST_SECONDS).contains(&seconds) => {
            Ok(Duration::from_secs_f64(seconds))
        }
        _ => Err(Error::Setting(format!(
            "\"{text}\" is not a number of seconds"
        ))),
    }
}

impl Arguments {
    pub fn run(&self) -> Result<Exit> {
        let Some(watch) = Watch::open(&self.job, &Home::of_user(), self.pace())? else {
            let taken = Error::file(self.job.display(), "is being watched by another process");
            // For a scheduler it is no failure that the job is already being kept up to date.
            if self.once {
                console::say(&format!("{taken}."));
                return Ok(Exit::Done);
            }
            return Err(taken);
        };
        if self.once {
            return look_once(watch);
        }
        console::say(&format!(
            "Watching {}. Ctrl+C stops it.",
            self.job.display()
        ));
        super::say_damage();
        if let Some(run) = watch.stopped_at()? {
            say_run(&run);
        }
        watch.run(&Control::default(), say_run)?;
        Ok(Exit::Done)
    }

    fn pace(&self) -> Pace {
        let mut pace = Pace::default();
        if let Some(interval) = self.interval {
            pace.interval = interval.max(SHORTEST_INTERVAL);
        }
        if let Some(settle) = self.settle {
            pace.settle = settle;
        }
        pace
    }
}

fn look_once(watch: Watch) -> Result<Exit> {
    if let Some(run) = watch.once(&Control::default())? {
        say_run(&run);
        return Ok(exit_of(&run));
    }
    if let Some(run) = watch.stopped_at()? {
        console::say("Nothing has changed since this run, so it still stands:");
        say_run(&run);
        return Ok(exit_of(&run));
    }
    console::say("No change since the last run, or a file is still being written.");
    Ok(Exit::Done)
}

fn say_run(run: &Run) {
    super::say_damage();
    console::say(&history::line(run));
    for hold in &run.holds {
        for example in &hold.examples {
            console::say(&format!("  {example}"));
        }
    }
}

fn exit_of(run: &Run) -> Exit {
    match run.outcome {
        Ending::Failed => Exit::Failed,
        Ending::Held => Exit::Held,
        Ending::Done if run.is_in_doubt => Exit::Differences,
        Ending::Done => Exit::Done,
    }
}

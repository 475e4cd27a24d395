//! `tieout watch`

use std::path::PathBuf;
use std::time::Duration;

use super::{Exit, console, history};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::home::Home;
use crate::job::Ending;
use crate::watch::{Pace, Watch};

/// Run a saved job whenever its files change
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tieout watch prune.toml --once\n\nWith --once, the exit code is 2 if the run failed and 3 if it was held."
)]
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
    let duration = text
        .parse()
        .ok()
        .filter(|seconds| *seconds < 1e7)
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| Error::Setting(format!("\"{text}\" is not a number of seconds")))
}

impl Arguments {
    pub fn run(&self) -> Result<Exit> {
        let (usual, control) = (Pace::default(), Control::default());
        let pace = Pace {
            interval: self
                .interval
                .unwrap_or(usual.interval)
                .max(Duration::from_millis(10)),
            settle: self.settle.unwrap_or(usual.settle),
        };
        let Some(watch) = Watch::open(&self.job, &Home::of_user(), pace)? else {
            let taken = Error::file(self.job.display(), "is being watched by another process");
            if !self.once {
                return Err(taken);
            }
            console::say(&format!("{taken}."));
            return Ok(Exit::Done);
        };
        if !self.once {
            console::say(&format!(
                "Watching {}. Ctrl+C stops it.",
                self.job.display()
            ));
            return watch
                .run(&control, |run| console::say(&history::line(run)))
                .map(|()| Exit::Done);
        }
        let run = watch.once(&control)?;
        console::say(
            &run.as_ref()
                .map_or("No change that has come to rest.".into(), history::line),
        );
        Ok(match run.map(|run| run.outcome) {
            Some(Ending::Failed) => Exit::Failed,
            Some(Ending::Held) => Exit::Held,
            _ => Exit::Done,
        })
    }
}

//! `tieout run`, and the running of every command's job.

use std::io::IsTerminal;
use std::path::PathBuf;

use super::options::{BudgetOptions, OutputOptions};
use super::{Exit, console};
use crate::control::Control;
use crate::error::Result;
use crate::home::Home;
use crate::job::{History, Job, Run, Starter};

/// Run a saved job
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tieout run month-end.toml\n\nIt exits as the job's own command would. Options given here replace the job's."
)]
pub struct Arguments {
    #[arg(value_name = "JOB.toml")]
    job: PathBuf,
    /// Write a delete list even if a guard would hold it
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    budget: BudgetOptions,
}

impl Arguments {
    pub fn job(&self) -> Result<(Job, &OutputOptions)> {
        let mut job = Job::load(&self.job)?;
        job.publish.force = self.force;
        self.output.apply(&mut job);
        job.budget = self.budget.over(job.budget);
        Ok((job, &self.output))
    }
}

pub fn run_or_save(job: &Job, options: &OutputOptions) -> Result<Exit> {
    if let Some(path) = &options.save {
        job.check()?;
        job.save(path)?;
        console::say(&format!("Saved the job as {}.", path.display()));
        return Ok(Exit::Done);
    }
    let at = jiff::Timestamp::now();
    let result = console::with_progress(|control| job.run(control));
    let run = Run::of(
        job,
        Starter::Command,
        at,
        result.as_ref(),
        result.as_ref().map_or(&[], |outcome| &outcome.job.outputs),
    );
    History::try_to_record(&Home::of_user(), &run).inspect(|warning| console::say(warning));
    let outcome = result?;
    let summary = outcome.summary();
    if options.json {
        console::print_json(&summary)?;
    } else if job.outputs.is_empty() {
        console::print(|out| {
            outcome.write_to(out, std::io::stdout().is_terminal(), &Control::default())
        })?;
    }
    console::say(&format!("{}.", summary.headline()));
    summary
        .details()
        .iter()
        .for_each(|line| console::say(&format!("  {line}")));
    outcome
        .releases()
        .iter()
        .for_each(|release| console::say(&format!("{}.", release.sentence())));
    Ok(if summary.has_differences() {
        Exit::Differences
    } else {
        Exit::Done
    })
}

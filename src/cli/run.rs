//! Runs a job and tells of its outcome.

use std::io::IsTerminal;

use super::{Exit, console};
use crate::control::Control;
use crate::error::Result;
use crate::job::Job;

pub fn run(job: &Job, json: bool) -> Result<Exit> {
    let outcome = console::with_progress(|control| job.run(control))?;
    let summary = outcome.summary();
    if json {
        console::print_json(&summary)?;
    } else if job.outputs.is_empty() {
        console::print(|out| outcome.write_to(out, std::io::stdout().is_terminal(), &Control::default()))?;
    }
    console::say(&format!("{}.", summary.headline()));
    summary.details().iter().for_each(|line| console::say(&format!("  {line}")));
    Ok(if summary.has_differences() { Exit::Differences } else { Exit::Done })
}

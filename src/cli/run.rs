//! `tieout run`, and the running of every command's job.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use serde::Serialize;

use super::flags::{self, Flags};
use super::job_flags::{Invocation, OutputFlags};
use super::{Exit, console, reading_flags, releases};
use crate::budget::Budget;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::home::Home;
use crate::job::{Job, Outcome, ResultUse, Starter, Summary, Task};
use crate::options::name_of;
use crate::report::{Format, Signature};
use crate::table::Concern;
use crate::task::matching::{FLIPPED_SIGNS_WARNING, ROWS_ONLY_REMARK};
use crate::task::subtract::DeleteLimit;

const AFTER_HELP: &str = "\
Example:
  tieout run month-end.toml

It exits as the job's own command would. Options given here replace the job's.";

/// Run a saved job
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    #[arg(value_name = "JOB.toml")]
    job: PathBuf,
    /// Write a delete list even if a guard would hold it
    #[arg(long)]
    force: bool,
    /// Keep a delete list's near misses
    #[arg(long, conflicts_with = "delete_near_misses")]
    keep_near_misses: bool,
    /// Delete them
    #[arg(long)]
    delete_near_misses: bool,
    /// Hold a delete list only if more than this would go
    #[arg(long, value_name = "25%|N")]
    max_delete: Option<DeleteLimit>,
    /// Delete only what this reviewed workbook lists and does not keep
    #[arg(long, value_name = "BOOK.xlsx")]
    reviewed: Option<PathBuf>,
    /// Take concerns of this kind as notes, in all sources or with a prefix such as 2= in one
    #[arg(long, value_name = "KIND")]
    accept: Vec<String>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    budget: Flags<Budget>,
}

impl Arguments {
    pub fn invocation(&self) -> Result<Invocation> {
        let mut job = Job::load(&self.job)?;
        job.publish.force = self.force;
        self.change_delete_list(&mut job)?;
        reading_flags::add_values("accept", &self.accept, &mut job.sources)?;
        flags::read_options(&self.budget.matches, job.budget.declare())?;
        Ok(Invocation::new(job, self.output.clone()))
    }

    /// Applies the flags that answer a hold.
    fn change_delete_list(&self, job: &mut Job) -> Result<()> {
        let decides_near_misses = self.keep_near_misses || self.delete_near_misses;
        let Task::Subtract(options) = &mut job.task else {
            if decides_near_misses || self.max_delete.is_some() || self.reviewed.is_some() {
                return Err(Error::file(
                    self.job.display(),
                    "makes no delete list, so these options do not apply",
                ));
            }
            return Ok(());
        };
        if decides_near_misses {
            options.keep_near_misses = self.keep_near_misses;
            options.delete_near_misses = self.delete_near_misses;
        }
        options.max_delete = self.max_delete.or(options.max_delete);
        if let Some(reviewed) = &self.reviewed {
            options.reviewed = Some(reviewed.clone());
            // The job may have written that very workbook, which is now an input.
            job.outputs
                .retain(|output| !same_file::is_same_file(output, reviewed).unwrap_or(false));
        }
        Ok(())
    }
}

pub fn run_or_save(Invocation { job, output }: &Invocation) -> Result<Exit> {
    if let Some(path) = &output.save {
        job.check()?;
        job.save(path)?;
        console::say(&format!("Saved the job as {}.", path.display()));
        return Ok(Exit::Done);
    }
    let outcome = run_and_record(job)?;
    if output.json {
        print_json(job, &outcome)?;
    } else if job.outputs.is_empty() {
        let for_terminal = io::stdout().is_terminal();
        console::print(|out| outcome.write_to(out, for_terminal, &Control::default()))?;
    }
    say_summary(&outcome);
    if outcome.summary().has_differences() {
        Ok(Exit::Differences)
    } else {
        Ok(Exit::Done)
    }
}

/// A summary, with what only some jobs have.
#[derive(Serialize)]
struct JobSummary<'a> {
    #[serde(flatten)]
    summary: Summary<'a>,
    #[serde(flatten)]
    published: Option<Published>,
    /// Only a saved job can be signed.
    #[serde(skip_serializing_if = "Option::is_none")]
    signatures: Option<&'a [Signature]>,
}

#[derive(Serialize)]
struct Published {
    releases: serde_json::Value,
    publishing_remarks: Vec<String>,
}

fn print_json(job: &Job, outcome: &Outcome) -> Result<()> {
    let can_publish = matches!(job.task, Task::Subtract(_) | Task::Pack);
    console::print_json(&JobSummary {
        summary: outcome.summary(),
        published: can_publish.then(|| Published {
            releases: releases::as_json(outcome.releases()),
            publishing_remarks: outcome.publishing_remarks(),
        }),
        signatures: job.location.is_some().then(|| outcome.signatures()),
    })
}

/// Runs the job, and adds the run to the history whether or not it succeeds.
fn run_and_record(job: &Job) -> Result<Outcome> {
    let attempt = job.attempt(Starter::Command, || {
        console::with_progress(|control| job.run_for(ResultUse::OwnOutputs, control, || Ok(())))
    });
    if let Some(warning) = attempt.record(&Home::of_user()) {
        console::say(&warning);
    }
    if let Err(Error::Held(_)) = &attempt.result {
        for path in &job.outputs {
            if Format::of(path).is_ok_and(Format::is_for_review) {
                console::say(&format!("Wrote {}, for review only.", path.display()));
            }
        }
    }
    attempt.result
}

/// Adds the flag that answers a warning, which the core does not name.
fn with_flag_hint(line: String) -> String {
    if line == FLIPPED_SIGNS_WARNING {
        return format!("{} (--flip-sign 2).", line.trim_end_matches('.'));
    }
    if line.ends_with(ROWS_ONLY_REMARK) {
        return format!("{} (see --closing).", line.trim_end_matches('.'));
    }
    line
}

fn how_to_accept(concerns: &[&Concern]) -> String {
    let kinds: BTreeSet<_> = concerns.iter().map(|concern| concern.kind).collect();
    let mut flags = Vec::new();
    for name in kinds.iter().filter_map(name_of) {
        flags.push(format!("--accept {name}"));
    }
    format!("If that is as it should be, add {}.", flags.join(" "))
}

fn say_summary(outcome: &Outcome) {
    let summary = outcome.summary();
    console::say(&format!("{}.", summary.headline()));
    for line in summary.details() {
        console::say(&format!("  {}", with_flag_hint(line)));
    }
    for concern in summary.accepted_concerns() {
        console::say(&format!("  Accepted in {}", concern.sentence()));
    }
    for concern in summary.concerns() {
        console::say(&format!("  Concern in {}", concern.sentence()));
    }
    if summary.is_in_doubt() {
        console::say(&format!("  {}", how_to_accept(&summary.concerns())));
    }
    for release in outcome.releases() {
        console::say(&format!("{}.", release.sentence()));
    }
    for remark in outcome.publishing_remarks() {
        console::say(&format!("  {remark}"));
    }
    for signature in outcome.signatures() {
        console::say(&signature.sentence());
    }
}

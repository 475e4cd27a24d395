//! The flags of a command that makes a job.

use std::marker::PhantomData;
use std::path::PathBuf;

use clap::{Args, Command, FromArgMatches};

use super::filter_flags::Filters;
use super::flags::{self, FlagGroup, Flags};
use super::{filter_flags, folder_flags, reading_flags};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::reading::Reading;
use crate::task::Definition;

/// Every flag of the command for the task `T`.
pub type JobFlags<T> = Flags<JobOf<T>>;

pub struct JobOf<T>(PhantomData<T>);

/// A job that a command has made, and what to do with it.
pub struct Invocation {
    pub job: Job,
    pub output: OutputFlags,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Write the result here. The ending picks the format: .csv, .xlsx, .html, .txt, .dat, or /
    /// for a dataset
    #[arg(short, long, value_name = "OUT")]
    output: Vec<PathBuf>,
    /// Print the summary as JSON in place of the result
    #[arg(long)]
    pub json: bool,
    /// Write the job to this file, and do not run it
    #[arg(long, value_name = "JOB.toml")]
    pub save: Option<PathBuf>,
}

impl Invocation {
    /// Replaces the job's outputs, if the flags name any. `-` stands for standard output.
    pub fn new(mut job: Job, output: OutputFlags) -> Invocation {
        if !output.output.is_empty() {
            job.outputs.clone_from(&output.output);
            job.outputs.retain(|path| path.as_os_str() != "-");
        }
        Invocation { job, output }
    }
}

impl<T: Definition + Default> FlagGroup for JobOf<T> {
    fn add_to(mut command: Command) -> Command {
        let mut job = Job::new(T::default().default_task(), Vec::<PathBuf>::new());
        command = flags::add_options(command, None, &job.declare_task());
        command = flags::add_options(command, Some("Packed sets"), &job.declare_packing());
        command = OutputFlags::augment_args(command);
        command = Reading::add_to(command);
        command = Filters::add_to(command);
        command = folder_flags::add_to(command);
        Budget::add_to(command)
    }
}

impl<T: Definition + Default> JobFlags<T> {
    /// Returns the job that the flags make of these files.
    pub fn invocation(
        &self,
        files: impl IntoIterator<Item = impl Into<PathBuf>>,
    ) -> Result<Invocation> {
        let matches = &self.matches;
        let mut job = Job::new(T::default().default_task(), files);
        // The task's options come first, since one of them may add a source.
        flags::read_options(matches, job.declare_task())?;
        flags::read_options(matches, job.declare_packing())?;
        reading_flags::read(matches, &mut job.sources)?;
        folder_flags::read(matches, &mut job.sources)?;
        filter_flags::read(matches, &mut job)?;
        flags::read_options(matches, job.budget.declare())?;
        let output = OutputFlags::from_arg_matches(matches)
            .map_err(|error| Error::Setting(error.to_string()))?;
        Ok(Invocation::new(job, output))
    }
}

//! The command line: arguments in, a [`Job`](crate::Job) run, an exit code out.

mod command_line;
mod compare;
mod console;
mod folder_options;
mod inspect;
mod lookup;
mod options;
mod pack;
mod run;
mod statements;
mod subtract;
mod verify;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

pub(crate) use command_line::command_line;

use crate::error::{Error, Result};
use crate::job::Job;

/// Reconciles files of any size. Without a command, it opens the window.
#[derive(Parser)]
#[command(name = "tieout", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Example:\n  tieout compare march.csv april.csv --key account --sum balance")]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Files, a job or a set to open in the window
    files: Vec<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    Inspect(inspect::Arguments),
    Compare(compare::Arguments),
    Subtract(subtract::Arguments),
    Pack(pack::Arguments),
    Lookup(lookup::Arguments),
    Verify(verify::Arguments),
    Statements(statements::Arguments),
    Run(run::Arguments),
}

impl Command {
    /// The job that the command stands for, if it is one of those.
    fn job(&self) -> Option<Result<(Job, &options::OutputOptions)>> {
        match self {
            Command::Compare(arguments) => Some(arguments.job()),
            Command::Subtract(arguments) => Some(arguments.job()),
            Command::Pack(arguments) => Some(arguments.job()),
            Command::Statements(arguments) => Some(arguments.job()),
            Command::Run(arguments) => Some(arguments.job()),
            _ => None,
        }
    }

    fn run(&self) -> Result<Exit> {
        match self {
            Command::Inspect(arguments) => arguments.run(),
            Command::Lookup(arguments) => arguments.run(),
            Command::Verify(arguments) => arguments.run(),
            _ => self
                .job()
                .expect("every other command makes a job")
                .and_then(|(job, options)| run::run_or_save(&job, options)),
        }
    }
}

/// How a command ended, short of an error.
#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    Differences = 1,
}

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let result = arguments.command.map_or_else(|| open_window(arguments.files), |command| command.run());
    match result {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            console::say(&format!("tieout: {error}"));
            ExitCode::from(if matches!(error, Error::Held(_)) { 3 } else { 2 })
        }
    }
}

fn open_window(files: Vec<PathBuf>) -> Result<Exit> {
    // A mistyped command must not open a window in the middle of a script.
    if let Some(missing) = files.iter().find(|file| !file.exists()) {
        return Err(Error::file(missing.display(), "is neither a file nor a command. See tieout --help"));
    }
    #[cfg(feature = "gui")]
    return crate::app::open(files).map(|()| Exit::Done);
    #[cfg(not(feature = "gui"))]
    Err(Error::Setting("this build has no window. See tieout --help for the commands".into()))
}

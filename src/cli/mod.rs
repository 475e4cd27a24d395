//! The command line: arguments in, a [`Job`](crate::Job) run, an exit code out.

mod command_line;
mod compare;
mod console;
mod folder_options;
mod history;
mod inspect;
mod lookup;
mod matching;
mod options;
mod pack;
mod run;
mod shell_files;
mod statements;
mod subtract;
mod verify;
mod watch;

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
    Match(matching::Arguments),
    Run(run::Arguments),
    Watch(watch::Arguments),
    History(history::Arguments),
    ShellFiles(shell_files::Arguments),
}

impl Command {
    /// The job that the command stands for, if it is one of those.
    fn job(&self) -> Option<Result<(Job, &options::OutputOptions)>> {
        match self {
            Command::Compare(arguments) => Some(arguments.job()),
            Command::Subtract(arguments) => Some(arguments.job()),
            Command::Pack(arguments) => Some(arguments.job()),
            Command::Statements(arguments) => Some(arguments.job()),
            Command::Match(arguments) => Some(arguments.job()),
            Command::Run(arguments) => Some(arguments.job()),
            _ => None,
        }
    }

    fn run(&self) -> Result<Exit> {
        match self {
            Command::Inspect(arguments) => arguments.run(),
            Command::Lookup(arguments) => arguments.run(),
            Command::Verify(arguments) => arguments.run(),
            Command::ShellFiles(arguments) => arguments.run(),
            Command::Watch(arguments) => arguments.run(),
            Command::History(arguments) => arguments.run(),
            _ => self
                .job()
                .expect("every other command makes a job")
                .and_then(|(job, options)| run::run_or_save(&job, options)),
        }
    }
}

/// How a command ended.
#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    Differences = 1,
    Failed = 2,
    Held = 3,
}

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let result = arguments.command.map_or_else(|| open_window(arguments.files), |command| command.run());
    let exit = result.unwrap_or_else(|error| {
        console::say(&format!("tieout: {error}"));
        if matches!(error, Error::Held(_)) { Exit::Held } else { Exit::Failed }
    });
    ExitCode::from(exit as u8)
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

//! The command line: arguments in, a [`Job`](crate::Job) run, an exit code out.

mod compare;
mod console;
mod inspect;
mod options;
mod run;
mod subtract;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Error, Result};

/// Reconciles files of any size. Without a command, it opens the window.
#[derive(Parser)]
#[command(name = "tieout", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Example:\n  tieout compare march.csv april.csv --key account --sum balance")]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Files to open in the window
    files: Vec<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    Inspect(inspect::Arguments),
    Compare(compare::Arguments),
    Subtract(subtract::Arguments),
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
    let result = match arguments.command {
        Some(Command::Inspect(arguments)) => arguments.run(),
        Some(Command::Compare(arguments)) => arguments.run(),
        Some(Command::Subtract(arguments)) => arguments.run(),
        None => open_window(arguments.files),
    };
    match result {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            console::say(&format!("tieout: {error}"));
            ExitCode::from(2)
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

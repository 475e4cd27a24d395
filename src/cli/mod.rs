//! The command line: arguments in, a [`Job`](crate::Job) run, an exit code out.

mod compare;
mod console;
mod filter_flags;
mod flags;
mod folder_flags;
mod history;
mod inspect;
mod job_flags;
mod lookup;
mod matching;
mod pack;
mod reading_flags;
mod releases;
mod run;
mod shell_files;
mod sign;
mod statements;
mod subtract;
#[cfg(test)]
mod tests;
mod undo;
mod verify;
mod watch;
mod wording;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Error, Result};
use job_flags::Invocation;

/// Reconciles files of any size. Without a command, it opens the window.
#[derive(Parser)]
#[command(name = "tieout", version, args_conflicts_with_subcommands = true)]
#[command(
    after_help = "Example:\n  tieout compare march.csv april.csv --key account --sum balance"
)]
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
    Releases(releases::Arguments),
    Undo(undo::Arguments),
    Statements(statements::Arguments),
    Match(matching::Arguments),
    Run(run::Arguments),
    Sign(sign::Arguments),
    Watch(watch::Arguments),
    History(history::Arguments),
    ShellFiles(shell_files::Arguments),
}

impl Command {
    /// Returns the job that the command stands for, if it stands for one.
    fn invocation(&self) -> Option<Result<Invocation>> {
        match self {
            Command::Compare(arguments) => Some(arguments.invocation()),
            Command::Subtract(arguments) => Some(arguments.invocation()),
            Command::Pack(arguments) => Some(arguments.invocation()),
            Command::Statements(arguments) => Some(arguments.invocation()),
            Command::Match(arguments) => Some(arguments.invocation()),
            Command::Run(arguments) => Some(arguments.invocation()),
            _ => None,
        }
    }

    fn run(&self) -> Result<Exit> {
        match self {
            Command::Inspect(arguments) => arguments.run(),
            Command::Lookup(arguments) => arguments.run(),
            Command::Verify(arguments) => arguments.run(),
            Command::Releases(arguments) => arguments.run(),
            Command::Undo(arguments) => arguments.run(),
            Command::ShellFiles(arguments) => arguments.run(),
            Command::Sign(arguments) => arguments.run(),
            Command::Watch(arguments) => arguments.run(),
            Command::History(arguments) => arguments.run(),
            _ => {
                let invocation = self
                    .invocation()
                    .expect("every other command makes a job")?;
                run::run_or_save(&invocation)
            }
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
    let result = match arguments.command {
        Some(command) => command.run(),
        None => open_window(arguments.files),
    };
    say_damage();
    let exit = match result {
        Ok(exit) => exit,
        Err(error) => {
            console::say(&format!("tieout: {}", wording::error(&error)));
            match error {
                Error::Held(_) => Exit::Held,
                _ => Exit::Failed,
            }
        }
    };
    ExitCode::from(exit as u8)
}

/// Starts the `tieout` program beside this one, for a launcher that has no console to give it.
///
/// If the program fails, a message box says why.
#[cfg(feature = "gui")]
pub fn launch() -> ExitCode {
    let ended = std::env::current_exe().and_then(|launcher| {
        let mut command = std::process::Command::new(launcher.with_file_name("tieout"));
        crate::platform::without_console(&mut command)
            .args(std::env::args_os().skip(1))
            .output()
    });
    let reason = match ended {
        Ok(output) if output.status.success() => return ExitCode::SUCCESS,
        Ok(output) if output.stderr.is_empty() => {
            format!("tieout has stopped ({}).", output.status)
        }
        Ok(output) => String::from_utf8_lossy(&output.stderr).into_owned(),
        Err(error) => format!("The program tieout.exe cannot be started: {error}"),
    };
    crate::app::show_failure(reason.trim());
    ExitCode::from(Exit::Failed as u8)
}

fn say_damage() {
    for notice in crate::watch::take_damage_notices(&crate::home::Home::of_user()) {
        console::say(&format!("Warning: {notice}"));
    }
}

fn open_window(files: Vec<PathBuf>) -> Result<Exit> {
    // A mistyped command must not open a window in the middle of a script.
    if let Some(missing) = files.iter().find(|file| !file.exists()) {
        return Err(Error::file(
            missing.display(),
            "is neither a file nor a command. See tieout --help",
        ));
    }
    #[cfg(feature = "gui")]
    return crate::app::open(files).map(|()| Exit::Done);
    #[cfg(not(feature = "gui"))]
    Err(Error::Setting(
        "this build has no window. See tieout --help for the commands".into(),
    ))
}

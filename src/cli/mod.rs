//! The command line: arguments in, a [`Job`](crate::Job) run, an exit code out.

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
mod wording;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Error, Result};
use crate::job::Job;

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
    let result = arguments
        .command
        .map_or_else(|| open_window(arguments.files), |command| command.run());
    let exit = result.unwrap_or_else(|error| {
        console::say(&format!("tieout: {}", wording::error(&error)));
        if matches!(error, Error::Held(_)) {
            Exit::Held
        } else {
            Exit::Failed
        }
    });
    ExitCode::from(exit as u8)
}

/// Starts the program that stands beside this one, for a launcher that has no console to give it.
pub fn launch() -> std::io::Result<()> {
    let mut command = std::process::Command::new(std::env::current_exe()?.with_file_name("tieout"));
    crate::platform::without_console(&mut command)
        .args(std::env::args_os().skip(1))
        .status()
        .map(drop)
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

#[cfg(test)]
mod tests {
    use super::*;

    fn job_of(arguments: &[String]) -> Job {
        Arguments::parse_from(arguments)
            .command
            .unwrap()
            .job()
            .unwrap()
            .unwrap()
            .0
    }

    #[test]
    fn a_jobs_command_parses_to_the_same_job() {
        let commands = [
            r#"tieout compare "it's a.csv" ./-b.csv --key '"a, b",c' --sum=-x --by-total --ignore m,n --text t --tolerance 'a b=0.50' --map 'x=$y'
               --ignore-case --decimal 2=comma --header none --sheet 1=2=x --flip-sign 2 --keep-footer=1 --memory 5MB --threads 3 -o r.xlsx"#,
            "tieout subtract a b --never-delete c --spare=-1 --spare 'x y' --keep-near-misses --uri --entity doc --replace -o set/ --delimiter 3=tab",
            "tieout match a b --days 5 --tolerance 1.50 --carry c.csv --skip sum,near --column amount=net --column bank.reference=none",
            "tieout statements src --from 2026-01-01 --period a=..2026-02-01 --account a=x --replaces a=b --account-column none --restated",
        ];
        for command in commands {
            let job = job_of(&shlex::split(command).unwrap());
            assert_eq!(job_of(&job.arguments()), job);
        }
    }
}

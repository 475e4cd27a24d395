//! Faults that strike at a random moment of a run.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Output};
use std::time::Instant;

use super::{Files, SMALL_BUDGET, WRITING_COMMANDS, with_earlier_outputs, written_files};
use crate::folder::Folder;

/// Every command reads one of these.
const FIRST_SOURCES: [&str; 2] = ["a.csv", "s/a.csv"];

const TRIALS_PER_COMMAND: usize = 4;

/// Runs each command several times, and lets `strike` harm it at a random moment.
///
/// Asserts that each run gives the whole new output, or else leaves the old one intact. Returns the
/// runs that left the old one, of which there must be some.
fn failed_runs_under(strike: impl Fn(&Folder, &Child)) -> Vec<Output> {
    let folder = with_earlier_outputs();
    let mut sources = Files::new();
    for name in FIRST_SOURCES {
        sources.insert(folder.path(name), folder.read(name).into_bytes());
    }
    let mut random = fastrand::Rng::with_seed(2);
    let mut failed_runs = Vec::new();
    for command in WRITING_COMMANDS {
        if !writes_same_bytes_each_time(command) {
            continue;
        }
        let arguments = format!("{command} {SMALL_BUDGET}");
        restore(&sources);
        let old_files = written_files(&folder);
        let started = Instant::now();
        assert!(folder.run(&arguments).code < 2, "{command}");
        let whole_run = started.elapsed();
        let new_files = written_files(&folder);
        assert!(old_files != new_files, "{command}");

        for _ in 0..TRIALS_PER_COMMAND {
            restore(&old_files);
            restore(&sources);
            let child = spawn_as_from_a_terminal(folder.command(&arguments));
            std::thread::sleep(whole_run.mul_f64(random.f64()));
            strike(&folder, &child);
            let output = child.wait_with_output().unwrap();

            remove_hidden_outputs(&folder, &new_files, &output);
            let files = written_files(&folder);
            if files == old_files {
                failed_runs.push(output);
            } else {
                assert!(files == new_files, "{command}");
            }
        }
    }
    assert!(!failed_runs.is_empty());
    failed_runs
}

/// Workbooks, web pages and datasets record when they were written.
fn writes_same_bytes_each_time(command: &str) -> bool {
    let endings = [".csv", ".txt", ".dat"];
    endings.iter().any(|ending| command.ends_with(ending))
}

fn restore(files: &Files) {
    for (path, bytes) in files {
        fs::write(path, bytes).unwrap();
    }
}

/// Tests that a script starts in the background ignore Ctrl-C, and their children would too.
fn spawn_as_from_a_terminal(mut command: Command) -> Child {
    // SAFETY: `signal` is among the calls allowed between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        });
    }
    command.spawn().unwrap()
}

/// A finished output gets a hidden name just before its own, and a kill can fall in between.
/// Asserts that any file beyond the `expected` ones is such an output, and removes it.
fn remove_hidden_outputs(folder: &Folder, expected: &Files, output: &Output) {
    for (path, bytes) in written_files(folder) {
        if expected.contains_key(&path) {
            continue;
        }
        let name = path.file_name().unwrap().to_string_lossy();
        assert!(name.starts_with('.'), "{name} is not hidden");
        assert!(was_killed(output), "{name} is left by a run that ended");
        let is_whole = expected.values().any(|whole| *whole == bytes);
        assert!(is_whole, "{name} is part of an output");
        fs::remove_file(&path).unwrap();
    }
}

fn was_killed(output: &Output) -> bool {
    output.status.code().is_none()
}

fn send_signal(signal: &str, child: &Child) {
    let script = format!("kill -{signal} {}", child.id());
    let status = Command::new("sh").args(["-c", &script]).status().unwrap();
    assert!(status.success());
}

/// Cuts a source short inside a quote, so that it is also refused by a run that has not opened it.
fn cut_short(folder: &Folder, name: &str) {
    let first_row_start = "date,reference,amount\n".len() as u64;
    let file = File::options().write(true).open(folder.path(name)).unwrap();
    file.write_all_at(b"\"", first_row_start).unwrap();
    // This is within the first row.
    file.set_len(40).unwrap();
}

#[test]
fn a_kill_or_ctrl_c_leaves_the_old_output_or_the_whole_new_one() {
    for signal in ["KILL", "INT"] {
        for run in failed_runs_under(|_, child| send_signal(signal, child)) {
            assert!(was_killed(&run), "{signal}: {}", run.status);
        }
    }
}

#[test]
fn a_source_that_is_cut_short_in_mid_run_is_a_clear_error() {
    let failed_runs = failed_runs_under(|folder, _| {
        for name in FIRST_SOURCES {
            cut_short(folder, name);
        }
    });
    for run in failed_runs {
        let message = String::from_utf8_lossy(&run.stderr);
        assert_eq!(run.status.code(), Some(2), "{message}");
        assert!(message.contains("a.csv"), "{message}");
    }
}

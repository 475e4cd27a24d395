//! Whatever goes wrong, the last output stands and no part of a file is left behind.

#[cfg(target_os = "linux")]
mod mid_run;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

use walkdir::WalkDir;

use crate::folder::{Folder, lines};

/// Every command that writes, with every format.
const WRITING_COMMANDS: [&str; 11] = [
    "compare a.csv b.csv --key reference -o out/r.csv",
    "compare a.csv b.csv --key reference -o out/r.xlsx",
    "compare a.csv b.csv --key reference -o out/r.html",
    "compare a.csv b.csv --key reference -o out/r.txt",
    "subtract a.csv b.csv --key reference --force -o out/d.txt",
    "subtract a.csv b.csv --key reference --force --entity doc -o out/d.dat",
    "pack a.csv --key reference --entity doc -o out/p.dat",
    "pack a.csv --key reference --entity doc -o out/set/",
    "match a.csv b.csv -o out/m.csv",
    "match a.csv b.csv -o out/m.xlsx",
    "statements s -o out/s.csv",
];

/// Under this budget, every command spills the large inputs to disk.
#[cfg(unix)]
const SMALL_BUDGET: &str = "--memory 4MiB --temp-dir spill";

const LARGE_INPUT_ROWS: usize = 30_000;

/// The bytes of some files, by their paths.
type Files = BTreeMap<PathBuf, Vec<u8>>;

/// Returns a table in which the reference of every other row is moved by `shift`.
fn transactions(rows: usize, shift: usize) -> String {
    let body = lines(0..rows, |row| {
        let day = row % 28 + 1;
        let number = 2 * row + shift * (row % 2);
        // Two primes shuffle the references, so that the rows are not in key order.
        let reference = number * 7919 % 1_000_003;
        format!("2026-01-{day:02},R{reference},{row}.50")
    });
    format!("date,reference,amount\n{body}")
}

/// Writes two tables that share half of their references, and a folder with one statement.
fn write_inputs(folder: &Folder, rows: usize) {
    folder.write("a.csv", transactions(rows, 0));
    folder.write("b.csv", transactions(rows, 1));
    folder.write("s/a.csv", transactions(rows, 0));
}

/// Returns a folder with every output of small inputs, and with large inputs in their place.
fn with_earlier_outputs() -> Folder {
    let folder = Folder::with(&[]);
    fs::create_dir(folder.path("out")).unwrap();
    fs::create_dir(folder.path("spill")).unwrap();
    write_inputs(&folder, 10);
    for command in WRITING_COMMANDS {
        assert!(folder.run(command).code < 2, "{command}");
    }
    write_inputs(&folder, LARGE_INPUT_ROWS);
    folder
}

/// Returns the outputs, and any spill files that were left behind.
///
/// The tests compare these with `assert!`, since `assert_eq!` would print every byte.
fn written_files(folder: &Folder) -> Files {
    let mut files = Files::new();
    for name in ["out", "spill"] {
        for entry in WalkDir::new(folder.path(name)) {
            let entry = entry.unwrap();
            if entry.file_type().is_file() {
                files.insert(entry.path().to_owned(), fs::read(entry.path()).unwrap());
            }
        }
    }
    files
}

/// Runs a command with a limit on the size of any file, which stands in for a full disk.
#[cfg(unix)]
fn run_with_full_disk(folder: &Folder, arguments: &str) -> std::process::Output {
    let script = format!("trap '' XFSZ; ulimit -f 64; exec \"$0\" {arguments}");
    std::process::Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_tieout")])
        .current_dir(folder.path(""))
        .env("TIEOUT_HOME", folder.path("home"))
        .output()
        .unwrap()
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_a_clear_error() {
    let folder = with_earlier_outputs();
    let before = written_files(&folder);
    for command in WRITING_COMMANDS {
        for budget in [SMALL_BUDGET, "--temp-dir spill"] {
            let arguments = format!("{command} {budget}");
            let output = run_with_full_disk(&folder, &arguments);
            let message = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), Some(2), "{arguments}: {message}");
            assert!(message.contains("too large"), "{arguments}: {message}");
            assert!(!message.contains("os error"), "{arguments}: {message}");
            assert!(!message.contains("panicked"), "{arguments}: {message}");
            assert!(written_files(&folder) == before, "{arguments}");
        }
    }
}

#[test]
fn only_a_job_that_does_not_fit_its_budget_needs_the_temporary_folder() {
    let folder = with_earlier_outputs();
    // No folder can be made where this file is.
    folder.write("blocked", "");
    for command in WRITING_COMMANDS {
        let run = folder.run(&format!("{command} --memory 2GiB --temp-dir blocked"));
        assert!(run.code < 2, "{command}: {}", run.err);
    }
    folder.fails(
        "compare a.csv b.csv --key reference --memory 4MiB --temp-dir blocked",
        &["blocked"],
    );
}

#[test]
fn an_output_that_cannot_be_replaced_is_refused_and_a_locked_one_is_never_left_in_part() {
    let folder = with_earlier_outputs();
    for command in WRITING_COMMANDS {
        let output_name = command.rsplit(' ').next().unwrap();
        let is_dataset = output_name.ends_with('/');
        if !is_dataset {
            check_read_only_output(&folder, command, output_name);
            check_locked_output(&folder, command, output_name);
        }
    }
}

fn check_read_only_output(folder: &Folder, command: &str, output_name: &str) {
    let path = folder.path(output_name);
    let before = written_files(folder);
    let writable = path.metadata().unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    fs::set_permissions(&path, read_only).unwrap();
    folder.fails(command, &["is read-only"]);
    assert!(written_files(folder) == before, "{command}");
    fs::set_permissions(&path, writable).unwrap();
}

/// A system may or may not let a locked file be replaced. Either way its holder reads the old
/// bytes, and the command fails just if it has changed nothing.
fn check_locked_output(folder: &Folder, command: &str, output_name: &str) {
    let path = folder.path(output_name);
    let before = written_files(folder);
    let mut locked = File::open(&path).unwrap();
    locked.lock().unwrap();
    let run = folder.run(command);
    let mut seen_by_holder = Vec::new();
    locked.read_to_end(&mut seen_by_holder).unwrap();
    drop(locked);

    assert!(seen_by_holder == before[&path], "{command}");
    let has_failed = run.code == 2;
    let is_unchanged = written_files(folder) == before;
    assert_eq!(has_failed, is_unchanged, "{command}: {}", run.err);
}

#[test]
fn input_past_a_limit_is_refused_under_the_least_budget() {
    let too_many_names: Vec<_> = (0..16_385).map(|n| format!("c{n}")).collect();
    let folder = Folder::with(&[
        ("a.csv", "id\n1\n"),
        ("wide.csv", &too_many_names.join(",")),
        ("long.csv", &format!("id\n{}", "x".repeat(3 << 20))),
    ]);
    // These are 12 MB of different texts, all of which a reader of the workbook has to hold.
    let long_texts = (0..400).map(|n| format!("{n:030000}"));
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook
        .add_worksheet()
        .write_column(0, 0, long_texts)
        .unwrap();
    workbook.save(folder.path("big.xlsx")).unwrap();
    for (sources, words) in [
        ("wide.csv", "more than 16384 columns"),
        ("long.csv", "longer than 1 MiB"),
        ("big.xlsx", "does not fit in the memory budget"),
        (&"a.csv ".repeat(32), "2 to 32 sources"),
    ] {
        folder.fails(&format!("compare a.csv {sources} --memory 4MiB"), &[words]);
    }
}

#[test]
fn a_closed_pipe_ends_the_command_without_a_crash() {
    let folder = Folder::with(&[]);
    write_inputs(&folder, LARGE_INPUT_ROWS);
    for command in [
        "compare a.csv b.csv",
        "subtract a.csv b.csv --key reference --force",
        "match a.csv b.csv",
        "statements s",
        "inspect a.csv --rows",
    ] {
        let mut child = folder.command(command).spawn().unwrap();
        let mut pipe = child.stdout.take().unwrap();
        pipe.read_exact(&mut [0; 10]).unwrap();
        drop(pipe);
        let output = child.wait_with_output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(0..=2)), "{command}");
        assert!(!message.contains("panicked"), "{command}: {message}");
    }
}

#[cfg(unix)]
#[test]
fn an_input_under_another_name_is_never_written() {
    let folder = Folder::pair("date,amount\n2026-01-01,1\n", "date,amount\n2026-01-01,2\n");
    fs::hard_link(folder.path("a.csv"), folder.path("hard.csv")).unwrap();
    std::os::unix::fs::symlink("b.csv", folder.path("soft.csv")).unwrap();
    for command in ["compare", "subtract", "match"] {
        for output in ["hard.csv", "soft.csv"] {
            folder.fails(
                &format!("{command} a.csv b.csv -o {output}"),
                &["never replaces an input"],
            );
        }
    }
}

#[cfg(unix)]
#[test]
fn what_the_program_keeps_is_private() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::pair("id\n1\n", "id\n2\n");
    folder.run("compare a.csv b.csv -o r.csv --save job.toml");
    folder.run("watch job.toml --once");
    for name in ["home", "home/history.db", "home/journal.db"] {
        let mode = folder.path(name).metadata().unwrap().permissions().mode();
        let group_and_others = 0o077;
        assert_eq!(mode & group_and_others, 0, "{name}");
    }
}

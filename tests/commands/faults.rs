//! Whatever goes wrong, the last output stands and no part of a file is left behind.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;
use std::process::Stdio;

use crate::folder::{Folder, lines};

/// Every command that writes, with every format. Each spills, under this budget.
const WRITERS: [&str; 11] = [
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
#[cfg(unix)]
const BUDGET: &str = "--memory 4MiB --temp-dir spill";

fn write_inputs(folder: &Folder, rows: usize) {
    let row = |side: usize| {
        move |n: usize| {
            format!(
                "2026-01-{:02},R{},{n}.50",
                n % 28 + 1,
                (2 * n + side * (n % 2)) * 7919 % 1_000_003
            )
        }
    };
    for (name, side) in [("a.csv", 0), ("b.csv", 1), ("s/a.csv", 0)] {
        folder.write(
            name,
            format!("date,reference,amount\n{}", lines(0..rows, row(side))),
        );
    }
}

/// Small inputs have been run to give every output, and large ones now stand in their place.
fn with_earlier_outputs() -> Folder {
    let folder = Folder::with(&[]);
    ["out", "spill"]
        .into_iter()
        .for_each(|name| std::fs::create_dir(folder.path(name)).unwrap());
    write_inputs(&folder, 10);
    WRITERS
        .iter()
        .for_each(|command| assert!(folder.run(command).code < 2, "{command}"));
    write_inputs(&folder, 30_000);
    folder
}

fn written(folder: &Folder) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = ["out", "spill"]
        .into_iter()
        .flat_map(|name| walkdir::WalkDir::new(folder.path(name)))
        .map(Result::unwrap);
    files
        .filter(|file| file.file_type().is_file())
        .map(|file| (file.path().to_owned(), std::fs::read(file.path()).unwrap()))
        .collect()
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_a_clear_error() {
    let folder = with_earlier_outputs();
    let before = written(&folder);
    for (command, budget) in WRITERS
        .iter()
        .flat_map(|command| [(command, BUDGET), (command, "--temp-dir spill")])
    {
        // No file may grow past this, which is how a disk fills without one of its own.
        let script = format!("trap '' XFSZ; ulimit -f 64; exec \"$0\" {command} {budget}");
        let mut shell = std::process::Command::new("sh");
        shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_tieout")])
            .current_dir(folder.path(""))
            .env("TIEOUT_HOME", folder.path("home"));
        let output = shell.output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2)
                && said.contains("too large")
                && !said.contains("os error")
                && !said.contains("panicked"),
            "{command} {budget}: {said}"
        );
        assert!(written(&folder) == before, "{command}");
    }
}

/// Tests that a script starts in the background ignore Ctrl-C, and their children would too.
#[cfg(target_os = "linux")]
fn as_from_a_terminal(mut command: std::process::Command) -> std::process::Command {
    use std::os::unix::process::CommandExt;
    // SAFETY: `signal` is among the calls allowed between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        });
    }
    command
}

/// Runs a command that writes a CSV or a list, again and again with `harm` done to it at random moments.
/// Each run must give the whole result, or else fail with the old one intact.
#[cfg(target_os = "linux")]
fn survives(
    harm: impl Fn(&Folder, &mut std::process::Child),
    check_failure: impl Fn(&std::process::Output),
) {
    let (folder, mut rng, mut failures) = (with_earlier_outputs(), fastrand::Rng::with_seed(2), 0);
    let restore = |files: &BTreeMap<PathBuf, Vec<u8>>| {
        files
            .iter()
            .for_each(|(path, bytes)| std::fs::write(path, bytes).unwrap())
    };
    let inputs = ["a.csv", "s/a.csv"]
        .map(|name| (folder.path(name), folder.read(name).into_bytes()))
        .into();
    // Only these give the same bytes every time.
    for command in WRITERS.iter().filter(|command| {
        [".csv", ".txt", ".dat"]
            .iter()
            .any(|ending| command.ends_with(ending))
    }) {
        restore(&inputs);
        let (old, started) = (written(&folder), std::time::Instant::now());
        assert!(folder.run(&format!("{command} {BUDGET}")).code < 2);
        let (took, new) = (started.elapsed(), written(&folder));
        for _ in 0..4 {
            [&old, &inputs].into_iter().for_each(restore);
            let mut child = as_from_a_terminal(folder.command(&format!("{command} {BUDGET}")))
                .spawn()
                .unwrap();
            std::thread::sleep(took.mul_f64(rng.f64()));
            harm(&folder, &mut child);
            let (output, mut now) = (child.wait_with_output().unwrap(), written(&folder));
            // A finished file gets a hidden name just before its own, and a kill can fall in between.
            for (path, bytes) in now.extract_if(.., |path, _| !new.contains_key(path)) {
                assert!(
                    path.file_name()
                        .unwrap()
                        .as_encoded_bytes()
                        .starts_with(b"."),
                    "{command}"
                );
                assert!(
                    output.status.code().is_none() && new.values().any(|whole| *whole == bytes),
                    "{command}"
                );
                std::fs::remove_file(path).unwrap();
            }
            assert!(old != new && (now == old || now == new), "{command}");
            if now == old {
                check_failure(&output);
                failures += 1;
            }
        }
    }
    assert!(failures > 0);
}

#[cfg(target_os = "linux")]
#[test]
fn a_kill_or_ctrl_c_leaves_the_old_output_or_the_whole_new_one() {
    for signal in ["KILL", "INT"] {
        let send = |_: &Folder, child: &mut std::process::Child| {
            assert!(
                std::process::Command::new("sh")
                    .args(["-c", &format!("kill -{signal} {}", child.id())])
                    .status()
                    .unwrap()
                    .success()
            );
        };
        survives(send, |output| assert_eq!(output.status.code(), None));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_source_that_is_cut_short_in_mid_run_is_a_clear_error() {
    // It is cut inside a quote, so that it is also refused if the run has not opened it yet.
    let cut = |folder: &Folder, _: &mut _| {
        for name in ["a.csv", "s/a.csv"] {
            let file = std::fs::File::options()
                .write(true)
                .open(folder.path(name))
                .unwrap();
            std::os::unix::fs::FileExt::write_all_at(&file, b"\"", 22)
                .and_then(|()| file.set_len(40))
                .unwrap();
        }
    };
    survives(cut, |output| {
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && said.contains("a.csv"),
            "{said}"
        );
    });
}

#[test]
fn an_output_that_cannot_be_replaced_is_refused_and_a_locked_one_is_never_left_in_part() {
    let folder = with_earlier_outputs();
    for command in WRITERS.iter().filter(|command| !command.ends_with('/')) {
        let path = folder.path(command.rsplit(' ').next().unwrap());
        let (before, writable) = (written(&folder), path.metadata().unwrap().permissions());
        let mut read_only = writable.clone();
        read_only.set_readonly(true);
        std::fs::set_permissions(&path, read_only).unwrap();
        folder.fails(command, &["is read-only"]);
        assert!(written(&folder) == before);
        std::fs::set_permissions(&path, writable).unwrap();

        let mut held = std::fs::File::open(&path).unwrap();
        held.lock().unwrap();
        let (run, mut old) = (folder.run(command), Vec::new());
        held.read_to_end(&mut old).unwrap();
        drop(held);
        assert!(
            old == before[&path] && (run.code == 2) == (written(&folder) == before),
            "{command}: {}",
            run.err
        );
    }
}

#[test]
fn input_past_a_limit_is_refused_under_the_least_budget() {
    let wide = (0..16_385)
        .map(|n| format!("c{n}"))
        .collect::<Vec<_>>()
        .join(",");
    let folder = Folder::with(&[
        ("a.csv", "id\n1\n"),
        ("wide.csv", &wide),
        ("long.csv", &format!("id\n{}", "x".repeat(3 << 20))),
    ]);
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet()
        .write_column(0, 0, (0..400).map(|n| format!("{n:030000}")))
        .unwrap();
    book.save(folder.path("big.xlsx")).unwrap();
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
    write_inputs(&folder, 30_000);
    for command in [
        "compare a.csv b.csv",
        "subtract a.csv b.csv --force",
        "match a.csv b.csv",
        "statements s",
        "inspect a.csv --rows",
    ] {
        let mut child = folder
            .command(command)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdout
            .take()
            .unwrap()
            .read_exact(&mut [0; 10])
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(
            matches!(output.status.code(), Some(0..=2))
                && !String::from_utf8_lossy(&output.stderr).contains("panicked"),
            "{command}"
        );
    }
}

#[cfg(unix)]
#[test]
fn an_input_under_another_name_is_never_written() {
    let folder = Folder::pair("date,amount\n2026-01-01,1\n", "date,amount\n2026-01-01,2\n");
    std::fs::hard_link(folder.path("a.csv"), folder.path("hard.csv")).unwrap();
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
        assert_eq!(
            folder.path(name).metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{name}"
        );
    }
}

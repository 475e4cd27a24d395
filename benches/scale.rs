//! Times a comparison and a match of shuffled files over sizes, budgets and threads, through the
//! library and the command. Then it times a very wide table, and how long each kind of job takes to
//! stop.
//!
//! `cargo bench --no-default-features --bench scale [-- MOST_ROWS]`

mod common;

use std::fs;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use common::{Fallible, best_of, run_command, write_pair};
use tieout::{ByteSize, Control, Error, Job, Task};

/// The size at which budgets and threads are varied too.
const FULL_ROWS: u64 = 10_000_000;

const WIDE_COLUMNS: u32 = 4000;

/// How many moments of a run are tried for cancelling it.
const CANCEL_POINTS: u32 = 20;

fn main() -> Fallible<()> {
    let most_rows = std::env::args()
        .find_map(|argument| argument.parse().ok())
        .unwrap_or(FULL_ROWS);
    let folder = tempfile::tempdir()?;
    time_sizes(folder.path(), most_rows)?;
    time_matches(folder.path(), most_rows.min(FULL_ROWS))?;
    time_wide_table(folder.path())?;
    time_stops(folder.path())
}

fn time_matches(folder: &Path, most_rows: u64) -> Fallible<()> {
    let arguments = "match a.csv b.csv --memory 256MiB -o out.csv";
    let mut last = None;
    let mut rows = 100;
    while rows <= most_rows {
        let mut job = Job::new(
            Task::Match(Default::default()),
            &write_pair(folder, rows, 100)?,
        );
        job.budget.memory = Some(ByteSize(256 << 20));
        let library = time_job(job)?;
        let command = best_of(|| run_command(folder, arguments))?;
        let growth = growth(last.replace(command), command);
        println!("match {rows} rows: library {library:.1?}, command {command:.1?}{growth}");
        rows *= 10;
    }
    Ok(())
}

fn growth(last: Option<Duration>, time: Duration) -> String {
    match last {
        Some(last) => format!(", {:.1}x the last", time.div_duration_f64(last)),
        None => String::new(),
    }
}

fn time_wide_table(folder: &Path) -> Fallible<()> {
    let mut header = "date".to_owned();
    let mut row = "2026-01-31".to_owned();
    // Each name has words of its own, so that no debit has a credit of the same kind.
    let letters = |number: u32| {
        number
            .to_string()
            .bytes()
            .map(|digit| char::from(digit + 49))
            .collect::<String>()
    };
    for number in 0..WIDE_COLUMNS / 2 {
        header += &format!(",Debit {0}x,Credit {0}y", letters(number));
        row += &format!(",{number}.50,");
    }
    fs::write(
        folder.join("wide.csv"),
        format!("{header}\n{}", format!("{row}\n").repeat(20)),
    )?;
    let time = best_of(|| run_command(folder, "inspect wide.csv"))?;
    println!("open {WIDE_COLUMNS} debit and credit columns: {time:.1?}");
    Ok(())
}

fn time_sizes(folder: &Path, most_rows: u64) -> Fallible<()> {
    let arguments = "compare a.csv b.csv --key reference --memory 256MiB -o out.csv";
    let mut last = None;
    let mut rows = 100;
    while rows <= most_rows {
        let files = write_pair(folder, rows, 100)?;
        let library = time_comparison(&files, 256, None)?;
        let command = best_of(|| run_command(folder, arguments))?;
        let growth = growth(last.replace(command), command);
        println!("{rows} rows: library {library:.1?}, command {command:.1?}{growth}");
        if rows == FULL_ROWS {
            for mebibytes in [16, 64, 1024, 4096] {
                let one = time_comparison(&files, mebibytes, Some(1))?;
                let two = time_comparison(&files, mebibytes, Some(2))?;
                println!("  {mebibytes} MiB: one thread {one:.1?}, two {two:.1?}");
            }
        }

        rows *= 10;
    }
    Ok(())
}

fn time_comparison(
    files: &[PathBuf; 2],
    mebibytes: u64,
    threads: Option<usize>,
) -> Fallible<Duration> {
    let mut job = Job::new(Task::Compare(Default::default()), files);
    job.key = vec!["reference".into()];

    job.budget.memory = Some(ByteSize(mebibytes << 20));
    job.budget.threads = threads;
    time_job(job)
}

fn time_job(mut job: Job) -> Fallible<Duration> {
    job.outputs = vec![job.sources[0].path.with_file_name("out.csv")];
    best_of(|| {
        job.run(&Control::default())?;
        Ok(())
    })
}

fn time_stops(folder: &Path) -> Fallible<()> {
    let time_stop = |name: &str, task: Task, files: &[PathBuf], output: &str| -> Fallible<()> {
        let mut job = Job::new(task, files);
        job.key = vec!["reference".into()];
        job.outputs = vec![folder.join(output)];
        job.publish.entity = Some("entry".into());
        job.publish.force = true;
        println!("cancel {name}: at worst {:.0?}", longest_stop(&job)?);
        Ok(())
    };
    let files = write_pair(folder, 5_000_000, 1)?;
    let statements = [folder.join("statements")];
    fs::create_dir(&statements[0])?;
    fs::copy(&files[0], statements[0].join("a.csv"))?;

    let compare = Task::Compare(Default::default());
    let subtract = Task::Subtract(Default::default());
    let matching = Task::Match(Default::default());
    let merge = Task::Statements(Default::default());
    time_stop(
        "compare, all different, 5,000,000 rows",
        compare.clone(),
        &files,
        "out.csv",
    )?;
    time_stop("subtract, 5,000,000 rows", subtract, &files, "out.dat")?;
    time_stop("pack, 5,000,000 rows", Task::Pack, &files[..1], "out.dat")?;
    time_stop("match, 5,000,000 rows", matching, &files, "out.csv")?;
    time_stop("statements, 5,000,000 rows", merge, &statements, "out.csv")?;

    let files = write_pair(folder, 200_000, 1)?;
    time_stop("a workbook of 400,000 rows", compare, &files, "out.xlsx")
}

/// Returns the longest wait for a job that is cancelled at evenly spaced moments of its run.
fn longest_stop(job: &Job) -> Fallible<Duration> {
    let started = Instant::now();
    job.run(&Control::default())?;
    let whole = started.elapsed();
    let mut longest = Duration::ZERO;
    for point in 0..CANCEL_POINTS {
        longest = longest.max(wait_for_stop(job, whole * point / CANCEL_POINTS)?);
    }
    Ok(longest)
}

/// Cancels a job after `delay`, and returns how long it then takes to end.
fn wait_for_stop(job: &Job, delay: Duration) -> Fallible<Duration> {
    let control = Control::default();
    thread::scope(|scope| {
        let running = scope.spawn(|| match job.run(&control) {
            Ok(_) | Err(Error::Cancelled) => Ok(()),
            Err(error) => Err(error),
        });
        thread::sleep(delay);
        control.cancel();
        let asked = Instant::now();
        running.join().expect("a job catches its panics")?;
        Ok(asked.elapsed())
    })
}

//! Times one comparison of shuffled files over sizes, budgets and threads, through the library and the
//! command, and then how long each kind of job takes to stop.
//!
//! `cargo bench --no-default-features --bench scale [-- MOST_ROWS]`

mod common;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use common::{Fallible, best_of, run_command, write_pair};
use tieout::{Budget, ByteSize, Control, Error, Job, Task};

fn compare(files: &[PathBuf; 2], mebibytes: u64, threads: Option<usize>) -> Job {
    let mut job = Job::new(Task::Compare(Default::default()), files);
    job.key = vec!["reference".into()];
    job.outputs = vec![files[0].with_file_name("out.csv")];
    job.budget = Budget {
        memory: Some(ByteSize(mebibytes << 20)),
        threads,
        temp_dir: None,
    };
    job
}

fn time(job: &Job) -> Fallible<Duration> {
    best_of(|| Ok(job.run(&Control::default()).map(drop)?))
}

/// The longest wait for a job that is cancelled at each twentieth of its run.
fn longest_stop(job: &Job) -> Fallible<Duration> {
    let (started, mut longest) = (Instant::now(), Duration::ZERO);
    job.run(&Control::default())?;
    let whole = started.elapsed();
    for step in 0..20 {
        let control = Control::default();
        let (ended, waited) = std::thread::scope(|scope| {
            let running = scope.spawn(|| job.run(&control).map(drop));
            std::thread::sleep(whole * step / 20);
            control.cancel();
            let asked = Instant::now();
            (
                running.join().expect("a job catches its panics"),
                asked.elapsed(),
            )
        });
        ended.or_else(|error| {
            if matches!(error, Error::Cancelled) {
                Ok(())
            } else {
                Err(error)
            }
        })?;
        longest = longest.max(waited);
    }
    Ok(longest)
}

fn time_stops(folder: &Path) -> Fallible<()> {
    let with = |task, files: &[PathBuf], output: &str| {
        let mut job = Job::new(task, files);
        (job.key, job.outputs) = (vec!["reference".into()], vec![folder.join(output)]);
        (job.publish.entity, job.publish.force) = (Some("entry".into()), true);
        job
    };
    let files = write_pair(folder, 5_000_000, 1)?;
    std::fs::create_dir(folder.join("statements"))?;
    std::fs::copy(&files[0], folder.join("statements/a.csv"))?;
    for (name, job) in [
        (
            "compare, all different",
            with(Task::Compare(Default::default()), &files, "out.csv"),
        ),
        (
            "subtract",
            with(Task::Subtract(Default::default()), &files, "out.dat"),
        ),
        ("pack", with(Task::Pack, &files[..1], "out.dat")),
        (
            "match",
            with(Task::Match(Default::default()), &files, "out.csv"),
        ),
        (
            "statements",
            with(
                Task::Statements(Default::default()),
                &[folder.join("statements")],
                "out.csv",
            ),
        ),
    ] {
        println!(
            "cancel {name}, 5,000,000 rows: at worst {:.0?}",
            longest_stop(&job)?
        );
    }
    let job = with(
        Task::Compare(Default::default()),
        &write_pair(folder, 200_000, 1)?,
        "out.xlsx",
    );
    println!(
        "cancel a workbook of 400,000 rows: at worst {:.0?}",
        longest_stop(&job)?
    );
    Ok(())
}

fn main() -> Fallible<()> {
    let most = std::env::args()
        .find_map(|argument| argument.parse().ok())
        .unwrap_or(10_000_000);
    let (folder, mut before) = (tempfile::tempdir()?, None::<Duration>);
    for rows in (2..)
        .map(|power| 10u64.pow(power))
        .take_while(|rows| *rows <= most)
    {
        let files = write_pair(folder.path(), rows, 100)?;
        let library = time(&compare(&files, 256, None))?;
        let command = best_of(|| {
            run_command(
                folder.path(),
                "compare a.csv b.csv --key reference --memory 256MiB -o out.csv",
            )
        })?;
        let growth = before
            .replace(command)
            .map(|before| format!(", {:.1}x the last", command.div_duration_f64(before)));
        println!(
            "{rows} rows: library {library:.1?}, command {command:.1?}{}",
            growth.unwrap_or_default()
        );
        for mebibytes in [16, 64, 1024, 4096]
            .into_iter()
            .filter(|_| rows == 10_000_000)
        {
            let [one, two] = [1, 2].map(|threads| time(&compare(&files, mebibytes, Some(threads))));
            println!(
                "  {mebibytes} MiB: one thread {:.1?}, two {:.1?}",
                one?, two?
            );
        }
    }
    time_stops(folder.path())
}

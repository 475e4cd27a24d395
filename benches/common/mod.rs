//! Inputs and timers that the benchmarks share.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

/// Writes `a.csv` and `b.csv`, with the same references in two orders. One amount in `one_in`
/// differs.
pub fn write_pair(folder: &Path, rows: u64, one_in: u64) -> Fallible<[PathBuf; 2]> {
    let first = folder.join("a.csv");
    let second = folder.join("b.csv");
    write_accounts(&first, rows, 2_654_435_761, None)?;
    write_accounts(&second, rows, 1_500_450_271, Some(one_in))?;
    Ok([first, second])
}

/// Stepping by a `prime` visits every number once, in a shuffled order.
fn write_accounts(path: &Path, rows: u64, prime: u64, change_one_in: Option<u64>) -> Fallible<()> {
    let mut out = BufWriter::new(File::create(path)?);
    writeln!(out, "reference,holder,date,amount")?;
    for step in 0..rows {
        let number = step * prime % rows;
        let holder = number % 977;
        let month = 1 + number % 12;
        let day = 1 + number / 12 % 28;
        let cents = number % 100;
        let mut amount = number % 999_983;
        if change_one_in.is_some_and(|one_in| number.is_multiple_of(one_in)) {
            amount += 1 + number % 89;
        }
        writeln!(
            out,
            "R{number:09},Holder {holder},2026-{month:02}-{day:02},{amount}.{cents:02}"
        )?;
    }
    // Otherwise the system would still be writing the file while a run is timed.
    out.into_inner()?.sync_all()?;
    Ok(())
}

/// Returns the shortest of three times.
pub fn best_of(mut work: impl FnMut() -> Fallible<()>) -> Fallible<Duration> {
    let mut best = Duration::MAX;
    for _ in 0..3 {
        let started = Instant::now();
        work()?;
        best = best.min(started.elapsed());
    }
    Ok(best)
}

/// Runs the program in `folder`. Finding differences is no failure.
pub fn run_command(folder: &Path, arguments: &str) -> Fallible<()> {
    let ended = Command::new(env!("CARGO_BIN_EXE_tieout"))
        .args(arguments.split(' '))
        .current_dir(folder)
        .env("TIEOUT_HOME", folder.join("home"))
        .output()?;
    if matches!(ended.status.code(), Some(0 | 1)) {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&ended.stderr).into())
    }
}

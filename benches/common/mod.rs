//! Inputs and timers that the benchmarks share.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

/// Writes `a.csv` and `b.csv`, with the same references in two orders. One amount in `one_in` differs.
pub fn write_pair(folder: &Path, rows: u64, one_in: u64) -> Fallible<[PathBuf; 2]> {
    let files = ["a.csv", "b.csv"].map(|name| folder.join(name));
    // Stepping by a prime visits every number once.
    for ((shift, prime), path) in (0..).zip([2_654_435_761, 1_500_450_271]).zip(&files) {
        let mut out = std::io::BufWriter::new(std::fs::File::create(path)?);
        writeln!(out, "reference,holder,date,amount")?;
        for n in (0..rows).map(|step| step * prime % rows) {
            let amount = n % 999_983 + shift * u64::from(n % one_in == 0) * (1 + n % 89);
            writeln!(
                out,
                "R{n:09},Holder {},2026-{:02}-{:02},{amount}.{:02}",
                n % 977,
                1 + n % 12,
                1 + n / 12 % 28,
                n % 100
            )?;
        }
        out.into_inner()?.sync_all()?;
    }
    Ok(files)
}

pub fn best_of(mut work: impl FnMut() -> Fallible<()>) -> Fallible<Duration> {
    (0..3).try_fold(Duration::MAX, |best, _| {
        let started = Instant::now();
        work().map(|()| best.min(started.elapsed()))
    })
}

pub fn run_command(folder: &Path, arguments: &str) -> Fallible<()> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tieout"));
    let ended = command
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

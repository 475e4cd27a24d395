//! Made-up files that are built into the program, to try each task on.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::error::{Error, Result};
use crate::home::Home;

/// The files of one task's sample, oldest first.
pub type Sample = &'static [SampleFile];

pub struct SampleFile {
    /// Its path below `fixtures/` in the source, and below `samples/` in the user's folder.
    name: &'static str,
    bytes: &'static [u8],
}

macro_rules! fixture {
    ($name:literal) => {
        SampleFile {
            name: $name,
            bytes: include_bytes!(concat!("../../fixtures/", $name)),
        }
    };
}

pub const ACCOUNTS: Sample = &[
    fixture!("accounts-march.csv"),
    fixture!("accounts-april.csv"),
];
pub const ROLL_FORWARD: Sample = &[
    fixture!("roll-forward/opening.csv"),
    fixture!("roll-forward/movements.csv"),
    fixture!("roll-forward/closing.csv"),
];
pub const MONTH_END: Sample = &[
    fixture!("month-end/bank-march.csv"),
    fixture!("month-end/ledger-march.csv"),
];
const NEXT_MONTH_END: Sample = &[
    fixture!("month-end/bank-april.csv"),
    fixture!("month-end/ledger-april.csv"),
];
pub const DELETE_LIST: Sample = &[fixture!("index.txt"), fixture!("still-exists.txt")];
pub const STATEMENTS: Sample = &[
    fixture!("statements/january.csv"),
    fixture!("statements/last-60-days.csv"),
    fixture!("statements/january-corrected.csv"),
    fixture!("statements/april.csv"),
];
pub const SET: Sample = &[fixture!("frozen/users-v2.dat")];

/// The time of a sample's first file, in Unix seconds: 1 May 2026, after the dates in the samples.
const FIRST_FILE_TIME: Duration = Duration::from_secs(1_777_600_000);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Writes a sample into the user's folder, and returns the paths of its files.
pub fn unpack(sample: Sample, home: &Home) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    let mut modified = UNIX_EPOCH + FIRST_FILE_TIME;
    for file in sample {
        let path = home.file(&format!("samples/{}", file.name))?;
        let is_intact = fs::read(&path).is_ok_and(|present| present == file.bytes);
        if !is_intact {
            write_dated(&path, file.bytes, modified).map_err(Error::io("write", &path))?;
        }
        paths.push(path);
        // Statements are ordered by their files' times, so each is newer than the one before.
        modified += DAY;
    }
    Ok(paths)
}

/// Returns next month's file for one of the Match sample's, and `None` for any other file.
pub fn month_after(path: &Path, home: &Home) -> Option<PathBuf> {
    let is_it = |file: &SampleFile| home.path_of(&format!("samples/{}", file.name)) == path;
    let side = MONTH_END.iter().position(is_it)?;
    unpack(NEXT_MONTH_END, home).ok()?.into_iter().nth(side)
}

fn write_dated(path: &Path, bytes: &[u8], modified: SystemTime) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    file.set_modified(modified)
}

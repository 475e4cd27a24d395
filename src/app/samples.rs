//! Made-up files that travel with the program, to try each task on.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use crate::error::{Error, Result};
use crate::home::Home;

pub type Sample = &'static [(&'static str, &'static [u8])];

macro_rules! sample {
    ($($name:literal),*) => {
        &[$(($name, include_bytes!(concat!("../../fixtures/", $name)))),*]
    };
}

pub const ACCOUNTS: Sample = sample!("accounts-march.csv", "accounts-april.csv");
pub const MONTH_END: Sample = sample!("bank.csv", "ledger.csv");
pub const DELETE_LIST: Sample = sample!("index.txt", "still-exists.txt");
/// Oldest first.
pub const STATEMENTS: Sample = sample!(
    "statements/january.csv",
    "statements/last-60-days.csv",
    "statements/january-corrected.csv",
    "statements/april.csv"
);
pub const SET: Sample = sample!("frozen/users-v2.dat");

/// Writes a sample into the user's folder, and gives the paths.
pub fn unpack(sample: Sample, home: &Home) -> Result<Vec<PathBuf>> {
    let write = |(day, (name, bytes)): (u64, &(&str, &[u8]))| {
        let path = home.file(&format!("samples/{name}"))?;
        if !std::fs::read(&path).is_ok_and(|present| present == *bytes) {
            // Statements are ordered by their times, so each file is a day newer than the one before.
            let time = UNIX_EPOCH + Duration::from_secs(1_777_600_000 + day * 86_400);
            File::create(&path)
                .and_then(|mut file| file.write_all(bytes).and_then(|()| file.set_modified(time)))
                .map_err(Error::io("write", &path))?;
        }
        Ok(path)
    };
    (0..).zip(sample).map(write).collect()
}

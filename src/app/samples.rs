//! Made-up files that travel with the program, to try each task on.

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::home::Home;

pub type Sample = &'static [(&'static str, &'static [u8])];

macro_rules! sample {
    ($($name:literal),*) => {
        &[$(($name, include_bytes!(concat!("../../fixtures/", $name)))),*]
    };
}

pub const ACCOUNTS: Sample = sample!("accounts-march.csv", "accounts-april.csv");
pub const DELETE_LIST: Sample = sample!("index.txt", "still-exists.txt");
pub const SET: Sample = sample!("frozen/users-v2.dat");

/// Writes a sample into the user's folder, and gives the paths.
pub fn unpack(sample: Sample, home: &Home) -> Result<Vec<PathBuf>> {
    let write = |(name, bytes): &(&str, &[u8])| {
        let path = home.file(&format!("samples/{name}"))?;
        if !std::fs::read(&path).is_ok_and(|present| present == *bytes) {
            std::fs::write(&path, bytes).map_err(Error::io("write", &path))?;
        }
        Ok(path)
    };
    sample.iter().map(write).collect()
}

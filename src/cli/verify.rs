//! `tieout verify`

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Exit, console};
use crate::error::Result;
use crate::lookup::Catalog;
use crate::packed::{Dataset, PackedDeletionSet, checksum_text};
use crate::value::words::counted;

/// Check every byte of a packed set, or of a dataset and its record of releases
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tieout verify deleted/")]
pub struct Arguments {
    /// A .dat file, or a dataset's folder
    set: PathBuf,
    /// Check only this entity type
    #[arg(long, value_name = "NAME")]
    entity: Option<String>,
    /// Print what was checked as JSON
    #[arg(long)]
    json: bool,
}

impl Arguments {
    pub fn run(&self) -> Result<Exit> {
        let catalog = Catalog::open(&self.set, self.entity.as_deref())?;
        let sets = catalog.sets();
        for set in sets {
            set.verify()?;
        }
        let mut release_count = 0;
        if catalog.path.is_dir() {
            release_count = Dataset::verify_releases(&catalog.path, self.entity.as_deref())?;
        }
        if self.json {
            let sets: Vec<Value> = sets.iter().map(as_json).collect();
            let summary = json!({"sets": sets, "releases": release_count, "concerns": []});
            console::print_json(&summary)?;
        } else {
            let mut lines: Vec<String> = sets.iter().map(as_line).collect();
            if release_count > 0 {
                let releases = counted(release_count as u64, "release");
                lines.push(format!("The record of releases: sound, {releases}"));
            }
            console::print_lines(lines)?;
        }
        Ok(Exit::Done)
    }
}

fn as_json(set: &PackedDeletionSet) -> Value {
    json!({
        "entity": set.entity_type(),
        "count": set.identifier_count(),
        "version": set.version(),
        "checksum": checksum_text(set.checksum()),
    })
}

fn as_line(set: &PackedDeletionSet) -> String {
    format!(
        "{}: sound, {}, format version {}, {}",
        set.entity_type(),
        counted(set.identifier_count() as u64, "ID"),
        set.version(),
        checksum_text(set.checksum())
    )
}

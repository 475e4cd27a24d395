//! `tieout verify`

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Exit, console};
use crate::error::Result;
use crate::lookup::Catalog;
use crate::packed::{PackedDeletionSet, checksum_text};
use crate::value::words::counted;

/// Check every byte of a packed set or dataset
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
        if self.json {
            let sets: Vec<Value> = sets.iter().map(as_json).collect();
            console::print_json(&json!({"sets": sets}))?;
        } else {
            console::print_lines(sets.iter().map(as_line))?;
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

//! `tieout verify`

use std::path::PathBuf;

use serde_json::json;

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
        catalog
            .sets()
            .iter()
            .try_for_each(PackedDeletionSet::verify)?;
        let facts = catalog.sets().iter().map(|set| {
            (
                set.entity_type(),
                set.identifier_count() as u64,
                set.version(),
                checksum_text(set.checksum()),
            )
        });
        if self.json {
            let sets = facts.map(|(entity, count, version, checksum)| {
json!({"entity": entity, "count": count, "version": version, "checksum": checksum})
});
            console::print_json(&json!({"sets": sets.collect::<Vec<_>>()}))?;
        } else {
            console::print_lines(facts.map(|(entity, count, version, checksum)| {
                format!(
                    "{entity}: sound, {}, format version {version}, {checksum}",
                    counted(count, "ID")
                )
            }))?;
        }
        Ok(Exit::Done)
    }
}

//! `tieout releases`

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Exit, console};
use crate::error::{Error, Result};
use crate::lookup::Catalog;
use crate::packed::{Dataset, Release};
use crate::value::words::local_time;

/// List a dataset's releases, oldest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tieout releases deleted/")]
pub struct Arguments {
    /// A dataset's folder
    dataset: PathBuf,
    /// List only those of this entity type
    #[arg(long, value_name = "NAME")]
    entity: Option<String>,
    /// Print the releases as JSON
    #[arg(long)]
    json: bool,
}

impl Arguments {
    pub fn run(&self) -> Result<Exit> {
        let mut releases = Dataset::releases(dataset_folder(&self.dataset)?)?;
        if let Some(entity) = &self.entity {
            releases.retain(|release| release.entity == *entity);
        }
        if self.json {
            console::print_json(&json!({"releases": as_json(&releases), "concerns": []}))?;
        } else if releases.is_empty() {
            console::say("No release is on record.");
        } else {
            console::print_lines(releases.iter().map(as_line))?;
        }
        Ok(Exit::Done)
    }
}

/// Returns the folder of the dataset that a path means.
pub fn dataset_folder(path: &Path) -> Result<PathBuf> {
    let folder = Catalog::root(path);
    if folder.is_file() {
        let reason = "is a single file, and only a dataset's folder has releases";
        return Err(Error::file(path.display(), reason));
    }
    Ok(folder)
}

/// Returns releases as every command prints them.
pub fn as_json(releases: &[Release]) -> Value {
    let mut list = Vec::new();
    for release in releases {
        list.push(json!({
            "at": release.at,
            "by": release.by,
            "command": release.kind(),
            "entity": release.entity,
            "dataset_version": release.dataset_version,
            "sources": release.sources,
            "sha256": release.sha256,
            "added": release.added,
            "removed": release.removed,
            "count": release.count,
            "replaced": release.replaced,
            "overridden": release.overridden,
        }));
    }
    Value::Array(list)
}

fn as_line(release: &Release) -> String {
    let mut line = format!(
        "{}  {}  {}: {} ({})",
        local_time(release.at),
        release.account(),
        release.entity,
        release.counts_in_words(),
        release.origin_in_words()
    );
    if !release.overridden.is_empty() {
        line += &format!(". Overridden: {}", release.overridden.join("; "));
    }
    line
}

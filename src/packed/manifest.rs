//! A dataset's `manifest.json`. Replacing it is what publishes a release.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{Error, Result, SetFault};
use crate::value::words::hex;
use crate::whole_file;

pub const MANIFEST: &str = "manifest.json";

/// The fields stand in ascending order, as the checksum needs them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Manifest {
    dataset_version: String,
    pub entity_types: Vec<Entry>,
    format_version: u32,
    generator_version: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    manifest_checksum: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Entry {
    pub checksum: String,
    pub entity_type: String,
    pub file_name: String,
    pub identifier_count: u64,
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Manifest> {
        let path = folder.join(MANIFEST);
        let text = std::fs::read(&path).map_err(Error::io("read", &path))?;
        Manifest::parse(&text).map_err(|fault| Error::Set {
            file: path.display().to_string(),
            fault,
        })
    }

    fn parse(text: &[u8]) -> Result<Manifest, SetFault> {
        let value: serde_json::Value = serde_json::from_slice(text).map_err(|error| {
            if error.is_eof() {
                SetFault::Truncated
            } else {
                SetFault::Malformed("it is not JSON")
            }
        })?;
        if let Some(version) = value["formatVersion"]
            .as_u64()
            .filter(|version| *version != 1)
        {
            return Err(SetFault::UnknownVersion(version as u32));
        }
        let manifest: Manifest = serde_json::from_value(value)
            .map_err(|_| SetFault::Malformed("it lacks a key, or has an unknown one"))?;
        let entries = &manifest.entity_types;
        let is_bare =
            |name: &str| !matches!(name, "" | "." | "..") && !name.contains(['/', '\\', ':']);
        match () {
            () if manifest.manifest_checksum != manifest.checksum() => Err(SetFault::BadChecksum),
            () if manifest.dataset_version.parse::<Timestamp>().is_err() => {
                Err(SetFault::Malformed("its datasetVersion is not an instant"))
            }
            () if !entries.iter().all(|entry| is_bare(&entry.file_name)) => {
                Err(SetFault::Malformed("a fileName points outside the dataset"))
            }
            () if entries
                .iter()
                .map(|entry| &entry.entity_type)
                .collect::<foldhash::HashSet<_>>()
                .len()
                < entries.len() =>
            {
                Err(SetFault::Malformed("it repeats an entity type"))
            }
            () => Ok(manifest),
        }
    }

    pub fn write(folder: &Path, version: Timestamp, entity_types: Vec<Entry>) -> Result<()> {
        let generator_version = format!("{}-tieout", env!("CARGO_PKG_VERSION"));
        let unsigned = Manifest {
            dataset_version: version.to_string(),
            entity_types,
            format_version: 1,
            generator_version,
            manifest_checksum: String::new(),
        };
        whole_file::write_bytes(
            &folder.join(MANIFEST),
            &Manifest {
                manifest_checksum: unsigned.checksum(),
                ..unsigned
            }
            .json(),
        )
    }

    pub fn version(&self) -> Timestamp {
        self.dataset_version.parse().unwrap_or_default()
    }

    pub fn entry(&self, entity_type: &str) -> Option<&Entry> {
        self.entity_types
            .iter()
            .find(|entry| entry.entity_type == entity_type)
    }

    fn checksum(&self) -> String {
        format!(
            "sha256:{}",
            hex(&Sha256::digest(
                Manifest {
                    manifest_checksum: String::new(),
                    ..self.clone()
                }
                .json()
            ))
        )
    }

    fn json(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("strings and numbers always serialise")
    }
}

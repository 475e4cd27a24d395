//! A dataset's `manifest.json`. Replacing it is what publishes a release.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{Error, Result, SetFault};
use crate::value::words::hex;
use crate::whole_file;

pub const MANIFEST: &str = "manifest.json";

const FORMAT_VERSION: u32 = 1;

/// The end of the `generatorVersion` that tieout writes.
const GENERATOR_SUFFIX: &str = "-tieout";

/// The list of a dataset's current sets.
///
/// The checksum is that of the JSON with sorted keys, so the fields here and in [`Entry`] must stay
/// in alphabetical order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Manifest {
    /// An instant. It is kept as text because the checksum covers its exact spelling.
    dataset_version: String,
    pub entity_types: Vec<Entry>,
    format_version: u32,
    generator_version: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    manifest_checksum: String,
}

/// The current set of one entity type.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Entry {
    pub checksum: String,
    pub entity_type: String,
    pub file_name: String,
    pub identifier_count: u64,
}

impl Manifest {
    /// Reads and checks the manifest of the dataset in `folder`.
    pub fn read(folder: &Path) -> Result<Manifest> {
        let path = folder.join(MANIFEST);
        let text = std::fs::read(&path).map_err(Error::io("read", &path))?;
        Manifest::parse(&text).map_err(|fault| Error::Set {
            file: path.display().to_string(),
            fault,
        })
    }

    /// Lets `read` open what the current manifest names, without the publishers' lock.
    ///
    /// A publisher may clear a release away meanwhile. So if `read` fails and the manifest has
    /// changed, the newer one is tried.
    pub fn with_current<T>(folder: &Path, read: impl Fn(&Manifest) -> Result<T>) -> Result<T> {
        let mut manifest = Manifest::read(folder)?;
        loop {
            let error = match read(&manifest) {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            let current = Manifest::read(folder)?;
            if current == manifest {
                return Err(error);
            }
            manifest = current;
        }
    }

    fn parse(text: &[u8]) -> Result<Manifest, SetFault> {
        let json: serde_json::Value = match serde_json::from_slice(text) {
            Ok(json) => json,
            Err(error) if error.is_eof() => return Err(SetFault::Truncated),
            Err(_) => return Err(SetFault::Malformed("it is not JSON")),
        };
        // The version comes first, because a newer format may have other keys.
        if let Some(version) = json["formatVersion"].as_u64()
            && version != u64::from(FORMAT_VERSION)
        {
            return Err(SetFault::UnknownVersion(version as u32));
        }
        let Ok(manifest) = Manifest::deserialize(json) else {
            return Err(SetFault::Malformed("it lacks a key, or has an unknown one"));
        };
        manifest.check()?;
        Ok(manifest)
    }

    fn check(&self) -> Result<(), SetFault> {
        if self.manifest_checksum != self.compute_checksum() {
            return Err(SetFault::BadChecksum);
        }
        if self.dataset_version.parse::<Timestamp>().is_err() {
            return Err(SetFault::Malformed("its datasetVersion is not an instant"));
        }
        for entry in &self.entity_types {
            if !is_bare_file_name(&entry.file_name) {
                return Err(SetFault::Malformed("a fileName points outside the dataset"));
            }
        }
        let distinct_names: foldhash::HashSet<_> = self.entity_type_names().collect();
        if distinct_names.len() < self.entity_types.len() {
            return Err(SetFault::Malformed("it repeats an entity type"));
        }
        Ok(())
    }

    /// Replaces the manifest in `folder` in one step, which publishes these sets.
    pub fn write(folder: &Path, version: Timestamp, entity_types: Vec<Entry>) -> Result<()> {
        let mut manifest = Manifest {
            dataset_version: version.to_string(),
            entity_types,
            format_version: FORMAT_VERSION,
            generator_version: format!("{}{GENERATOR_SUFFIX}", env!("CARGO_PKG_VERSION")),
            manifest_checksum: String::new(),
        };
        manifest.manifest_checksum = manifest.compute_checksum();
        whole_file::write_shared_bytes(&folder.join(MANIFEST), &manifest.to_json())
    }

    /// Returns the `datasetVersion`, which was checked when the manifest was read.
    pub fn version(&self) -> Timestamp {
        self.dataset_version.parse().unwrap_or_default()
    }

    pub fn entry(&self, entity_type: &str) -> Option<&Entry> {
        self.entity_types
            .iter()
            .find(|entry| entry.entity_type == entity_type)
    }

    /// Returns an entity type's entry, or an error that names those in the dataset at `folder`.
    pub fn required_entry(&self, entity_type: &str, folder: &Path) -> Result<&Entry> {
        self.entry(entity_type).ok_or_else(|| {
            let present: Vec<_> = self.entity_type_names().collect();
            Error::Set {
                file: folder.display().to_string(),
                fault: SetFault::WrongEntityType {
                    expected: entity_type.into(),
                    found: present.join(", ").into(),
                },
            }
        })
    }

    /// Returns whether tieout wrote it, and not another program.
    pub fn is_by_tieout(&self) -> bool {
        self.generator_version.ends_with(GENERATOR_SUFFIX)
    }

    pub fn entity_type_names(&self) -> impl Iterator<Item = &str> {
        self.entity_types
            .iter()
            .map(|entry| entry.entity_type.as_str())
    }

    /// Returns the digest of the manifest without its `manifestChecksum` key.
    fn compute_checksum(&self) -> String {
        let mut without_checksum = self.clone();
        without_checksum.manifest_checksum.clear();
        let digest = Sha256::digest(without_checksum.to_json());
        format!("sha256:{}", hex(&digest))
    }

    fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("strings and numbers always serialise")
    }
}

/// Returns whether a name stays within its folder, on every operating system.
pub(super) fn is_bare_file_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '\\', ':'])
}

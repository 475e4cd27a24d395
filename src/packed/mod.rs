//! Packed deletion sets and datasets, in the format of `msayson/deletion-checker-java`.
//!
//! `docs/formats.md` gives the layout.

mod bloom;
mod checks;
mod dataset;
mod index;
mod layout;
mod manifest;
mod record_check;
mod release;
mod releases;
mod search;
mod set;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use checks::Checks;
pub use dataset::Dataset;
pub(crate) use layout::{MAGIC, check_entity_type};
pub(crate) use manifest::{Entry, MANIFEST, Manifest};
pub(crate) use release::NamedSet;
pub use release::{Release, ReleaseKind};
pub(crate) use releases::RECORD;
pub(crate) use releases::Releases;
pub use set::PackedDeletionSet;
pub(crate) use set::{Access, checksum_text};
pub(crate) use writer::{VisitId, WrittenSet, write_set};

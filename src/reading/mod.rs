//! What a file's cells mean: its layout, its notations and its signs.

pub mod column;
pub mod evidence;
mod folder;
pub mod footer;
pub mod header;
pub mod layout;
pub mod options;
mod pattern;
pub mod sample;
pub mod signed;
pub(crate) mod vocabulary;

pub use column::Kind;
pub(crate) use column::{Column, Notation, agreed};
pub(crate) use evidence::Evidence;
pub(crate) use folder::{ARCHIVE, Listed, has_changed, list};
pub use folder::{Correction, FolderReading};
pub(crate) use layout::Expectation;
pub(crate) use options::{DatasetEntity, declare_dataset_entity};
pub use options::{Header, Reading, Source};
pub(crate) use signed::ValueCells;

//! Bytes to rows: opening a source, working out its layout, and splitting it.

mod blocks;
mod cells;
mod column;
mod decode;
mod evidence;
mod folder;
mod footer;
mod header;
mod ids;
mod inspect;
mod layout;
mod learn;
mod marks;
mod origin;
mod pattern;
mod reading;
mod sample;
mod scan;
mod signed;
mod summary;
mod table;
#[cfg_attr(not(target_arch = "x86_64"), path = "no_vector.rs")]
mod vector;
pub(crate) mod vocabulary;
mod workbook;

pub(crate) use blocks::{Block, Row};
pub(crate) use cells::{Cells, Splitter, write_cells, write_quoted_if};
pub use column::Kind;
pub(crate) use column::{Column, Notation, agreed};
pub(crate) use evidence::Evidence;
pub(crate) use folder::{ARCHIVE, Listed, has_changed, list};
pub use folder::{Correction, FolderReading};
pub use inspect::{ColumnReport, Inspection, Preview, PreviewLine};
pub(crate) use inspect::{inspect, preview};
pub(crate) use layout::Expect;
pub(crate) use learn::Learnt;
pub(crate) use marks::Dialect;
pub(crate) use origin::sha256;
pub use reading::{Delimiter, Header, Reading, Source};
pub(crate) use scan::{Scan, Tally};
pub use scan::{SkipReason, Skipped};
pub(crate) use signed::Place;
pub use summary::SourceSummary;
pub(crate) use table::Table;
pub(crate) use workbook::rows_sheet;

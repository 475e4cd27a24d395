//! A file's bytes as rows of cells.

pub mod cells;
pub mod delimited;
pub mod id_set;
pub mod input;
pub mod workbook;

pub(crate) use cells::{Cells, Splitter, write_cells, write_quoted_if};
pub(crate) use delimited::blocks::{Block, Row};
pub use delimited::dialect::Delimiter;
pub(crate) use delimited::dialect::Dialect as RowFormat;
pub(crate) use input::sha256;
pub(crate) use workbook::rows_sheet;

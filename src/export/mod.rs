//! Results to files and streams.

mod compare_rows;
pub(crate) mod csv;
mod list;
mod ordered;
mod output;
mod report;
pub(crate) mod safe;
mod subtract_rows;

pub(crate) use compare_rows::CompareRows;
pub(crate) use csv::write_csv;
pub(crate) use list::{Entries, first_key, write_list};
pub(crate) use ordered::Destination;
pub use output::Format;
pub(crate) use output::{check_output, write_whole};
pub(crate) use report::Report;
pub(crate) use subtract_rows::SubtractRows;

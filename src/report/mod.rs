//! Results to files and streams.

mod answers;
pub(crate) mod csv;
mod html;
mod list;
mod ordered;
mod output;
mod report;
pub(crate) mod safe;
mod xlsx;

pub(crate) use answers::{AnswerForm, write_replies};
pub(crate) use csv::write_csv;
pub(crate) use html::write_html;
pub(crate) use list::{Entries, write_list};
pub(crate) use ordered::Destination;
pub use output::Format;
pub(crate) use output::{check_output, names_folder, write_whole};
pub(crate) use report::{Cover, Holds, Report, RowWriter, Section, SourceColumns};
pub(crate) use xlsx::write_xlsx;

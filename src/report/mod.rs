//! Results to files and streams.

mod answers;
mod cover;
pub(crate) mod csv;
mod html;
mod list;
mod ordered;
mod output;
mod papers;
mod replies;
mod rows;
pub(crate) mod safe;
mod signature;
mod source_columns;
mod wide_print;
mod xlsx;

pub(crate) use answers::{AnswerCounts, AnswerForm, AnswerWriter};
pub(crate) use cover::{Cover, EXAMPLE_LABEL, Section};
pub(crate) use csv::{CsvTarget, write_csv};
pub(crate) use html::{write_html, write_papers_html};
pub(crate) use list::{Entries, List, write_list};
pub(crate) use ordered::Destination;
pub use output::Format;
pub(crate) use output::{check_output, names_folder, write_whole};
pub(crate) use papers::{
    Entry, Line, LineStyle, LineWriter, ListColumn, Listing, Papers, Statement, Value,
};
pub(crate) use replies::{replies_json, write_replies};
pub(crate) use rows::{Holds, Report, RowWriter};
pub(crate) use signature::time_in_words;
pub use signature::{Role, Signature};
pub(crate) use source_columns::{SourceColumns, source_heading};
pub(crate) use xlsx::write_xlsx;

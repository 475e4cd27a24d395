//! Results to files and streams.

mod answers;
mod compare_rows;
pub(crate) mod csv;
mod html;
mod list;
mod match_rows;
mod ordered;
mod output;
mod report;
pub(crate) mod safe;
mod statement_rows;
mod subtract_rows;
mod xlsx;

pub(crate) use answers::{AnswerForm, write_replies};
pub(crate) use compare_rows::CompareRows;
pub(crate) use csv::write_csv;
pub(crate) use html::write_html;
pub(crate) use list::{Entries, write_list};
pub(crate) use match_rows::MatchRows;
pub(crate) use ordered::Destination;
pub use output::Format;
pub(crate) use output::{check_output, names_folder, write_whole};
pub(crate) use report::{Cover, Report, Section};
pub(crate) use statement_rows::StatementRows;
pub(crate) use subtract_rows::SubtractRows;
pub(crate) use xlsx::write_xlsx;

//! What a file's undeclared cells mean: where its table is, and its notations and signs.

mod candidate;
mod column;

mod balance_columns;
mod delimiter;
mod evidence;
mod folder;
mod footer;
mod header;
mod id_header;
mod id_split;
mod layout;
mod notation;
mod odd_lines;
pub mod options;
mod part_names;
mod parts;
mod pattern;
mod sample;
mod signed;
mod skipping;
mod steps;

pub use crate::format::ConcernKind;
pub(crate) use balance_columns::{
    NamedNet, find_nets, find_own_direction, find_trade_side, has_split_marks,
};
pub use column::Kind;
pub(crate) use column::{Column, are_plainly_quantities};
pub(crate) use evidence::{Evidence, Example};
#[cfg(feature = "gui")]
pub(crate) use folder::has_changed;
pub(crate) use folder::{ARCHIVE, LOG_ENDING, Listed, has_file, list, tables_in_zip, zip_around};
pub use folder::{Correction, FolderReading};
pub(crate) use id_header::is_name_of_ids;
pub(crate) use layout::{Expectation, Layout};
pub(crate) use notation::{DirectionMarks, Notation, agreed, settle_notations};
pub(crate) use odd_lines::{Scrutiny, is_statistic, label_of};
pub(crate) use options::{DatasetEntity, declare_dataset_entity};
pub use options::{Header, Reading, Source};
pub(crate) use part_names::{Exports, natural_order};
pub(crate) use sample::content_of;
pub(crate) use signed::{ValueCells, counts_things, find_currency, find_net, find_signed_amount};
pub(crate) use skipping::SortedLines;
pub use skipping::{SkipReason, Skipped};
pub(crate) use steps::Condition;
pub use steps::{Extract, Filter, Step};
#[cfg(feature = "gui")]
pub(crate) use steps::{ShortForm, StepKind};

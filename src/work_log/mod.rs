//! The log beside a job: who decided, noted, spared and signed what, and when.
//!
//! Nothing tells the log what a person did. Its entries are found by comparing a document with
//! the one that it replaces, so no way of changing one can pass it by.

mod entry;
mod file;
mod recent;
mod work;

pub(crate) use entry::{Basis, Entry, InputFile, Kind, Signed, account_name};
pub(crate) use file::Log;
#[cfg(feature = "gui")]
pub(crate) use recent::Recent;
pub(crate) use work::{Item, Work, edit};
#[cfg(feature = "gui")]
pub(crate) use work::{carry_over, store};

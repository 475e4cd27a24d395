//! What a job can do with its tables.

pub(crate) mod compare;
pub(crate) mod matching;
mod search;
pub(crate) mod statements;
pub(crate) mod subtract;

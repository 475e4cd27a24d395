//! What one source has and another lacks: the delete list.

mod judge;
mod subtractor;
mod summary;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use subtractor::{Difference, Subtractor};
pub use summary::SubtractSummary;

use crate::control::Crew;
use crate::engine::{self, Store};
use crate::error::{Error, Restart, Result};
use crate::schema::{self, Request, Schema};
use crate::source::{Delimiter, Table};
use judge::{Counts, Remover};

/// How the second source is taken from the first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Subtract {
    /// Counts copies: `a a b` minus `a` is `a b`.
    pub each: bool,
}

/// A finished subtraction. Each group is a key, with one line for each entry to write.
pub(crate) struct Subtraction {
    pub schema: Schema,
    pub store: Arc<Store>,
    pub summary: SubtractSummary,
    /// The first source's header as it stands in the file, unless that source is a list.
    pub header: Option<Vec<u8>>,
    pub is_list: bool,
    pub options: Subtract,
}

pub(crate) fn subtract(
    tables: &mut [Table],
    request: &Request,
    options: &Subtract,
    crew: &Crew,
) -> Result<Subtraction> {
    match run(tables, request, options, crew) {
        // Keys are text here, so only an encoding can surprise.
        Err(Error::Restart(Restart::Surprise)) => {
            tables.iter_mut().try_for_each(Table::learn_encoding)?;
            run(tables, request, options, crew)
        }
        result => result,
    }
}

fn run(tables: &[Table], request: &Request, options: &Subtract, crew: &Crew) -> Result<Subtraction> {
    let (index, schema) = (&tables[0], Schema::new(tables, request)?);
    let dialect = index.dialect();
    let is_list = !dialect.quotes
        || (index.columns.len() == 1 && !index.has_header() && (dialect.sheet || dialect.delimiter == Delimiter::None));
    let done =
        engine::correlate(|| schema::feeds(tables, &schema, crew), || Remover::new(options.each, is_list), crew)?;
    let counts = done.judges.into_iter().fold(Counts::default(), |all, judge| all.merged(judge.counts));
    let summary = SubtractSummary::new(&schema, done.feeds.into_iter().map(|feed| feed.finish().0), counts);
    let header = (index.has_header() && !is_list).then(|| index.header().to_vec());
    Ok(Subtraction { store: Arc::new(done.store), summary, header, is_list, options: options.clone(), schema })
}

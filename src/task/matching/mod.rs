//! Matches a bank statement to a ledger that shares no key with it.
//!
//! Each stage sorts the rows that are still open by what its passes need to see together (the
//! reference, the amount, the day), so only one such group at a time has to fit in memory.

mod assign;
mod carry;
mod columns;
mod decisions;
mod item;
mod pairs;
mod passes;
mod proof;
mod query;
mod read;
mod results;
mod stages;
mod subsets;
mod summary;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use columns::MatchColumns;
pub(crate) use columns::Role;
pub(crate) use decisions::{Decisions, Note};
pub(crate) use item::Item;
pub(crate) use query::Query;
pub(crate) use results::{Found, SIDES};
pub use summary::{AgeBand, MatchSide, MatchStatus, MatchSummary};

use crate::engine::Store;
use crate::error::{Error, Result};
use crate::reading::{Kind, ValueCells};
use crate::schema::Schema;
use crate::table::Table;
use crate::value::{Amount, DateOrder, TextRules};
use crate::workers::WorkerPool;
use columns::Layout;

/// Beyond a year, a date says nothing about which rows belong together.
pub(crate) const MOST_DAYS: u16 = 366;

/// One way for rows to match. They are tried in this order, each on what the last left.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Pass {
    /// The same reference and amount, at any distance
    Reference,
    /// The same reference, and equal totals
    Total,
    /// The same amount and date
    Date,
    /// The same amount, within some days
    Near,
    /// An entry and its reversal on one side
    Reversal,
    /// The same reference, and another amount
    Break,
    /// A few rows that add up to one, as a suggestion
    Sum,
}

impl Pass {
    pub(crate) const ALL: [Pass; 7] = [
        Pass::Reference,
        Pass::Total,
        Pass::Date,
        Pass::Near,
        Pass::Reversal,
        Pass::Break,
        Pass::Sum,
    ];

    pub(crate) fn words(self) -> &'static str {
        [
            "reference and amount",
            "reference and total",
            "amount and date",
            "amount and nearby date",
            "reversal",
            "reference alone",
            "rows that add up",
        ][self as usize]
    }
}

/// How a bank statement (the first source) is matched to a ledger (the second).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Match {
    /// How far apart the dates of rows may be that match on their amount alone.
    pub days: u16,
    /// Rows with one reference whose amounts differ by no more than this are tolerated.
    pub tolerance: Amount,
    /// The passes that are turned off.
    pub skip: BTreeSet<Pass>,
    /// The report of an earlier match, whose open items join this one.
    pub carry: Option<PathBuf>,
    /// The bank's and the ledger's.
    pub columns: [MatchColumns; 2],
}

impl Default for Match {
    fn default() -> Match {
        Match {
            days: 3,
            tolerance: Amount::ZERO,
            skip: BTreeSet::new(),
            carry: None,
            columns: Default::default(),
        }
    }
}

/// A finished match.
pub(crate) struct Matching {
    pub schema: Schema,
    /// Each match, and each open item, is one group. What needs a look comes first.
    pub store: Arc<Store>,
    pub summary: MatchSummary,
    /// Those that it has followed.
    pub decisions: Decisions,
    /// The most cells that any row has beyond its source's columns.
    pub overflow: usize,
    /// By source and [`Role`].
    places: [[Option<ValueCells>; 5]; 2],
}

pub(crate) fn match_up(
    tables: &mut [Table],
    options: &Match,
    rules: TextRules,
    decisions: &Decisions,
    pool: &WorkerPool,
) -> Result<Matching> {
    if options.days > MOST_DAYS || options.tolerance.is_negative() {
        return Err(Error::Setting(format!(
            "--days can be 0 to {MOST_DAYS}, and --tolerance 0 or more"
        )));
    }
    tables
        .iter_mut()
        .try_for_each(|table| table.examine_all_rows(pool))?;
    let layout = Layout::new(tables, &options.columns, rules, pool)?;
    let run = |layout: &Layout| stages::run(tables, layout, options, decisions, pool);
    let matching = run(&layout)?;

    // A guessed notation stands only if the other one would change nothing.
    for column in [layout.date(), layout.amount()] {
        let fields = || column.fields.iter().flatten();
        let doubtful: Vec<_> = fields()
            .filter_map(|field| Some(field.doubt.as_ref()?.source))
            .collect();
        for (field, doubt) in fields().filter_map(|field| Some((field, field.doubt.as_ref()?))) {
            let is_suspicion = field.has_twin && field.notation.other_order == Some(DateOrder::Ymd);
            let sources = if field.has_twin && !is_suspicion {
                &doubtful[..]
            } else {
                &[doubt.source]
            };
            let schema = layout.schema.read_the_other_way(sources, column.kind);
            let (ours, other) = (
                &matching.summary,
                run(&Layout {
                    schema,
                    ..layout.clone()
                })?
                .summary,
            );
            let matters = match column.kind {
                Kind::Date => {
                    other.open_rows() < ours.open_rows()
                        || (!field.has_twin && other.rows != ours.rows)
                }
                _ => other.sources != ours.sources,
            };
            if matters {
                return Err(column.kind.question(doubt.clone()));
            }
        }
    }
    Ok(matching)
}

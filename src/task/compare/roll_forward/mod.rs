//! A roll-forward: each key's opening balance plus its movements must give its closing balance.
//!
//! It is a comparison with a judge of its own. The first source has the opening balances, the last
//! has the closing balances, and all between have movements.

mod hint;
mod judge;
mod net_table;
mod report_rows;
#[cfg(feature = "gui")]
mod setup;
mod shortcut;
#[cfg(test)]
mod tests;
mod totals;
mod wording;

pub(crate) use hint::Suspect;
pub(super) use report_rows::AccountRows;
#[cfg(feature = "gui")]
pub(crate) use setup::{amount_choices, likely_amount, suggest_key};
pub use totals::RollForwardTotals;
pub(super) use totals::difference_of;

use super::Compare;
use super::counts::Counts;
use super::run::Pass;
use crate::engine::{self, Correlated};
use crate::error::{Result, SettingFault};
use crate::reading::Kind;
use crate::schema::{self, Purpose, Request, Schema, TableFeed};
use crate::table::{SourceSummary, Table};
use crate::value::Amount;
use crate::value::text::fold_name;
use crate::workers::WorkerPool;
use judge::AccountJudge;
use shortcut::Shortcut;

impl Compare {
    /// Returns whether it is a roll-forward, which compares no cells.
    pub(crate) fn rolls_forward(&self) -> bool {
        !self.roll_forward.is_empty()
    }

    pub(super) fn roll_forward_request(&self, shared: Request) -> Result<Request> {
        if self.sum.is_some() || self.by_total || self.group {
            return Err(SettingFault::RollForwardWithOtherMode.into());
        }
        for (column, size) in &self.tolerance {
            if !self.is_rolled_forward(column) || size.is_negative() {
                let column = column.clone();
                return Err(SettingFault::RollForwardTolerance { column }.into());
            }
        }
        Ok(Request {
            purpose: Purpose::RollForward,
            text: self.text.clone(),
            amounts: self.roll_forward.clone(),
            ..shared
        })
    }

    fn is_rolled_forward(&self, column: &str) -> bool {
        let folded = fold_name(column);
        self.roll_forward.iter().any(|own| fold_name(own) == folded)
    }

    /// Returns the largest difference to tolerate. Any of the amount columns may name it.
    fn roll_forward_tolerance(&self) -> Amount {
        self.tolerance.values().copied().min().unwrap_or_default()
    }
}

/// Judges every key, but for those that the shortcut proves equal.
pub(super) fn pass(
    tables: &[Table],
    schema: &Schema,
    options: &Compare,
    pool: &WorkerPool,
) -> Result<Pass> {
    let new_judge = || AccountJudge::new(schema, options, pool);
    let mut shortcut = None;
    if pool.allows_shortcut && !options.all {
        shortcut = Shortcut::take(tables, schema, pool)?;
    }
    let Some(shortcut) = shortcut else {
        let done = engine::correlate(|| schema::feeds(tables, schema, pool), new_judge, pool)?;
        return finish(done, schema, |feeds| {
            feeds.into_iter().map(TableFeed::finish).collect()
        });
    };
    let open = || shortcut.feeds_of_open_keys(tables, schema, pool);
    let done = engine::correlate(open, new_judge, pool)?;
    let mut pass = finish(done, schema, |_| shortcut.sources.clone())?;
    pass.counts.keys[super::Status::Equal as usize] += shortcut.equal_keys;
    Ok(pass)
}

fn finish<F>(
    done: Correlated<F, AccountJudge>,
    schema: &Schema,
    summarise: impl FnOnce(Vec<F>) -> Vec<SourceSummary>,
) -> Result<Pass> {
    let mut counts = Counts::new(schema);
    for judge in done.judges {
        counts = counts.merged(judge.counts)?;
    }
    // The rest of a file may show that `1.1` and `1.10` are two codes, and not one number.
    let is_number = |position: &usize| schema.columns[*position].kind == Kind::Amount;
    counts.leaned_on_sample = schema.key.iter().any(is_number);
    Ok(Pass {
        store: done.store,
        sources: summarise(done.feeds),
        counts,
    })
}

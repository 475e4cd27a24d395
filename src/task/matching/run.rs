//! Runs a match, and tests each guessed notation against the other one.

use super::columns::Layout;
use super::{Decisions, MOST_DAYS, Match, MatchSummary, Matching, stages};
use crate::error::{Result, SettingFault};
use crate::schema::doubt::{Figures, Trials, Use, UsedColumn};
use crate::table::Table;
use crate::value::TextRules;
use crate::workers::WorkerPool;

pub(crate) fn match_up(
    tables: &mut [Table],
    options: &Match,
    rules: TextRules,
    decisions: &Decisions,
    pool: &WorkerPool,
) -> Result<Matching> {
    if options.days > MOST_DAYS || options.tolerance.is_negative() {
        return Err(SettingFault::MatchLimits {
            most_days: MOST_DAYS,
        }
        .into());
    }
    for table in tables.iter_mut() {
        table.examine_all_rows(pool)?;
    }
    let layout = Layout::new(tables, &options.columns, rules, pool)?;
    let matching = stages::run(tables, &layout, options, decisions, pool)?;

    let may_explain_differences = matching
        .summary
        .sources
        .iter()
        .all(|side| side.open_rows > 0);
    let amount = layout.schema.columns.len() - 1;
    let used = [
        UsedColumn {
            position: amount - 1,
            how: Use::Paired,
            may_explain_differences,
        },
        UsedColumn {
            position: amount,
            how: Use::Measured,
            may_explain_differences,
        },
    ];
    Trials::plan(&layout.schema, &used).run(&matching.summary, |schema| {
        let layout = Layout {
            schema,
            ..layout.clone()
        };
        Ok(stages::run(tables, &layout, options, decisions, pool)?.summary)
    })?;
    Ok(matching)
}

impl Figures for MatchSummary {
    /// The ages of open items do not count: no row's status and no total depends on them.
    fn differ_from(&self, other: &MatchSummary) -> bool {
        self.rows != other.rows || self.sources != other.sources
    }

    fn agree_better_than(&self, other: &MatchSummary) -> bool {
        self.open_rows() < other.open_rows()
    }
}

//! Runs a match, and tests each guessed notation against the other one.

use super::options::MOST_DAYS;
use super::reading_plan::ReadingPlan;
use super::rules::Categories;
use super::stages::Stages;
use super::{Decisions, Match, MatchSummary, Matching};
use crate::error::{Error, Result, SettingFault};
use crate::schema::doubt::{Figures, Trials, Use, UsedColumn};
use crate::table::Table;
use crate::value::TextRules;
use crate::workers::WorkerPool;

pub(super) fn match_up(
    tables: &mut [Table],
    options: &Match,
    rules: TextRules,
    decisions: &Decisions,
    pool: &WorkerPool,
) -> Result<Matching> {
    if options.days > Some(MOST_DAYS) || options.tolerance.is_negative() {
        let most_days = MOST_DAYS;
        return Err(SettingFault::MatchLimits { most_days }.into());
    }
    let categories = Categories::new(&options.categories)?;
    for table in tables.iter_mut() {
        table.examine_all_rows(pool)?;
    }
    let plan = ReadingPlan::new(tables, &options.columns, rules, pool)?;
    let stages = Stages {
        tables,
        plan: &plan,
        options,
        categories: &categories,
        decisions,
        pool,
    };
    let matching = stages.run()?;

    let used = used_columns(&plan, &matching.summary);
    Trials::plan(&plan.schema, &used).run(&matching.summary, |schema| {
        let trial = Stages {
            plan: &plan.with_schema(schema),
            ..stages
        };
        Ok(trial.run()?.summary)
    })?;
    if !matching.summary.unexplained.is_zero() {
        return Err(Error::Unexplained(matching.summary.unexplained));
    }
    Ok(matching)
}

/// Returns the columns whose notation bears on the result: the date and the amount.
fn used_columns(plan: &ReadingPlan, summary: &MatchSummary) -> [UsedColumn; 2] {
    // Another notation can give more matches only if both sides have rows left.
    let may_explain_differences = summary.sources.iter().all(|side| side.open_rows > 0);
    [
        UsedColumn {
            position: plan.date_position(),
            how: Use::Paired,
            may_explain_differences,
        },
        UsedColumn {
            position: plan.amount_position(),
            how: Use::Measured,
            may_explain_differences,
        },
    ]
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

//! Runs a match, and tests each guessed notation against the other one.

use super::columns::Layout;
use super::{Decisions, MOST_DAYS, Match, Matching, stages};
use crate::error::{Result, SettingFault};
use crate::reading::Kind;
use crate::table::Table;
use crate::value::{DateOrder, TextRules};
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

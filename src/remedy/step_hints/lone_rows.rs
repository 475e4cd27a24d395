//! The rows that only one source has are those with one value, such as closed accounts.

use super::StepHint;
use super::trial::{FEWEST_VALUES, by_frequency, holds_values};
use crate::control::Control;
use crate::error::Result;
use crate::job::{Job, inspect_rows};
use crate::reading::{Filter, Step};
use crate::table::{ColumnSample, RowSample};
use crate::task::compare::Comparison;
use crate::workers::WorkerPool;

const LEAST_PERCENT: usize = 90;
/// Each candidate takes a pass over the source.
const MOST_CANDIDATES: usize = 2;

/// A source's rows that have no partner, and some that have.
pub struct LoneRows<'a> {
    pub source: usize,
    pub lone: &'a RowSample,
    pub paired: &'a RowSample,
}

impl LoneRows<'_> {
    pub fn hint(
        &self,
        job: &Job,
        result: &Comparison,
        control: &Control,
    ) -> Result<Option<StepHint>> {
        let columns = self.lone.columns.iter().zip(&self.paired.columns);
        let candidates =
            columns.filter_map(|(lone, paired)| Some((&lone.name, telling_value(lone, paired)?)));
        for (column, value) in candidates.take(MOST_CANDIDATES) {
            if self.is_only_in_lone_rows(column, value, job, result, control)? {
                let text = format!(
                    "The rows whose {column} is \"{value}\" are only in {}, \
                     and are all or nearly all of the rows that only it has.",
                    result.schema.sides[self.source].name
                );
                let step = Step::DropRows(Filter::is(column, [value]));
                return Ok(Some(StepHint::new(text, self.source, vec![step])));
            }
        }
        Ok(None)
    }

    /// The source is read again, since a result need not keep its equal rows.
    fn is_only_in_lone_rows(
        &self,
        column: &str,
        value: &str,
        job: &Job,
        result: &Comparison,
        control: &Control,
    ) -> Result<bool> {
        let names = &result.schema.sides[self.source].column_names;
        let Some(position) = names.iter().position(|name| name == column) else {
            return Ok(false);
        };
        // A filter takes no notice of letter case.
        let value = value.to_lowercase();
        let has_value = |cell: &str| cell.to_lowercase() == value;
        let mut rows = 0;
        inspect_rows(&job.sources[self.source], &job.budget, control, |cells| {
            rows += u64::from(cells.get(position).is_some_and(|cell| has_value(cell)));
            Ok(())
        })?;
        let pool = WorkerPool::new(&job.budget, control)?;
        Ok(rows == result.count_lone_rows(self.source, position, has_value, &pool)?)
    }
}

/// Returns the value that nearly all lone rows have, if none of the paired ones does.
fn telling_value<'c>(lone: &'c ColumnSample, paired: &ColumnSample) -> Option<&'c str> {
    let (value, rows) = by_frequency(&lone.cells).into_iter().next()?;
    let is_usual = rows >= FEWEST_VALUES && rows * 100 >= lone.cells.len() * LEAST_PERCENT;
    let is_telling = !value.is_empty() && !holds_values(lone) && !paired.cells.contains(value);
    (is_usual && is_telling).then_some(value)
}

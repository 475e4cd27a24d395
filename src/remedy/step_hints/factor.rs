//! One column of amounts is the other times a constant, as cents are to euros.

use super::StepHint;
use super::trial::{FEWEST_VALUES, Trial, by_frequency, mended_cells};
use crate::reading::{Kind, Step};
use crate::table::ColumnSample;
use crate::value::Amount;
use crate::value::text::is_nothing;

const MOST_RATIOS_TRIED: usize = 50;

pub fn find(trial: &Trial) -> Option<StepHint> {
    if !trial.are_rows_paired || !holds_amounts(trial.wanted) {
        return None;
    }
    let mut columns = trial
        .own_columns()
        .filter(|(_, column)| holds_amounts(column));
    columns.find_map(|(_, column)| {
        let by = factor(trial, column)?;
        let step = Step::Multiply {
            column: column.name.clone(),
            by,
            into: trial.target(column),
        };
        Some(trial.hint(&column.name, &format!("multiplied by {by}"), vec![step]))
    })
}

/// A step cannot multiply a word, and a number with a leading zero is a code.
fn holds_amounts(column: &ColumnSample) -> bool {
    let is_code = |cell: &str| matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let mut cells = column.cells.iter().zip(&column.amounts);
    column.kind != Kind::Date
        && cells.all(|(cell, amount)| match amount {
            Some(_) => !is_code(cell),
            None => is_nothing(cell.as_bytes()),
        })
}

fn factor(trial: &Trial, column: &ColumnSample) -> Option<Amount> {
    let by = commonest_ratio(column, trial.wanted)?;
    if is_for_the_other_side(by, column, trial) {
        return None;
    }
    let multiply = |amount: &Option<Amount>| (*amount)?.times(by).ok();
    let made: Vec<_> = column.amounts.iter().map(multiply).collect();
    let before = trial.partner.map(|partner| &partner.amounts[..]);
    let mended = mended_cells(before, &made, &trial.wanted.amounts)?;
    let mut values: Vec<_> = mended.iter().map(|row| made[*row]).collect();
    values.sort();
    values.dedup();
    (values.len() >= FEWEST_VALUES).then_some(by)
}

/// Cents are better made euros than the reverse, since the totals are then in euros.
fn is_for_the_other_side(by: Amount, column: &ColumnSample, trial: &Trial) -> bool {
    let mut amounts = column.amounts.iter().flatten();
    let has_decimals = amounts.any(|amount| amount.scale() > 0);
    trial.can_change_theirs && has_decimals && by.abs() == Amount::new(100, 0)
}

/// A ratio is only a candidate, so it may pass through a float. The test of it is exact.
fn commonest_ratio(ours: &ColumnSample, theirs: &ColumnSample) -> Option<Amount> {
    let pairs = ours.amounts.iter().zip(&theirs.amounts);
    let ratios = pairs.filter_map(|(ours, theirs)| {
        let (ours, theirs) = ((*ours)?, (*theirs)?);
        let is_telling = !ours.is_zero() && !theirs.is_zero() && ours != theirs;
        is_telling.then(|| format!("{:.9}", theirs.to_f64() / ours.to_f64()))
    });
    let (ratio, _) = by_frequency(ratios.take(MOST_RATIOS_TRIED))
        .into_iter()
        .next()?;
    let ratio: Amount = ratio.parse().ok()?;
    (!ratio.is_zero()).then(|| ratio.without_trailing_zeros())
}

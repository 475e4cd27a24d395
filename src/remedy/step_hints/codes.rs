//! One column has one code wherever the other has another, as `S1` for `Savings`.

use std::collections::BTreeMap;

use super::StepHint;
use super::trial::{Trial, by_frequency, distinct, holds_values, mended_cells};
use crate::reading::Step;
use crate::table::ColumnSample;

/// The user must be able to read the pairs before accepting them.
const MOST_CODES: usize = 40;
/// In a column with fewer rows for each value, such as names, any two values go together.
const LEAST_ROWS_PER_CODE: usize = 5;
const FEWEST_ROWS_OF_A_CODE: usize = 3;
const LEAST_AGREEING_PERCENT: usize = 80;
/// The codes must miss this many times fewer rows than the commonest meaning alone would.
const LEAST_GAIN: usize = 3;

pub fn find(trial: &Trial) -> Option<StepHint> {
    if !trial.are_rows_paired || !holds_codes(trial.wanted) {
        return None;
    }
    let mut columns = trial
        .own_columns()
        .filter(|(_, column)| holds_codes(column));
    columns.find_map(|(_, column)| {
        let codes = codes_of(column, trial.wanted);
        if !explains(&codes, column, trial) || is_for_the_other_side(&codes, column, trial) {
            return None;
        }
        let pairs = codes
            .iter()
            .map(|(code, meaning)| format!("{code} for {meaning}"));
        let how = format!("which has {}", pairs.collect::<Vec<_>>().join(", "));
        let step = Step::Translate {
            column: column.name.clone(),
            table: Default::default(),
            codes,
            into: trial.target(column),
        };
        Some(trial.hint(&column.name, &how, vec![step]))
    })
}

fn holds_codes(column: &ColumnSample) -> bool {
    let codes = distinct(&column.cells).len();
    let filled = column.cells.iter().filter(|cell| !cell.is_empty()).count();
    (2..=MOST_CODES).contains(&codes)
        && codes * LEAST_ROWS_PER_CODE <= filled
        && !holds_values(column)
}

/// Returns each code that nearly always stands beside one other. A value that both sides have is
/// left alone: `open` beside `closed` is a change, and no other word for it.
fn codes_of(ours: &ColumnSample, theirs: &ColumnSample) -> BTreeMap<String, String> {
    let pairs = by_frequency(ours.cells.iter().zip(&theirs.cells));
    let rows_where = |test: &dyn Fn(&String, &String) -> bool| -> usize {
        let passing = pairs
            .iter()
            .filter(|((code, meaning), _)| test(code, meaning));
        passing.map(|(_, rows)| rows).sum()
    };
    let mut codes = BTreeMap::new();
    for &((code, meaning), rows) in &pairs {
        let is_usual = rows >= FEWEST_ROWS_OF_A_CODE
            && rows * 100 >= rows_where(&|own, _| own == code) * LEAST_AGREEING_PERCENT;
        if is_usual
            && !code.is_empty()
            && !meaning.is_empty()
            && rows_where(&|own, _| own == meaning) == 0
        {
            codes.insert(code.clone(), meaning.clone());
        }
    }
    codes
}

fn explains(codes: &BTreeMap<String, String>, column: &ColumnSample, trial: &Trial) -> bool {
    let wanted = &trial.wanted.cells;
    let translate = |cell: &String| codes.get(cell).unwrap_or(cell).clone();
    let made: Vec<_> = column.cells.iter().map(translate).collect();
    let before = trial.partner.map(|partner| &partner.cells[..]);
    let missed = made
        .iter()
        .zip(wanted)
        .filter(|(made, wanted)| made != wanted)
        .count();
    let commonest = by_frequency(wanted).first().map_or(0, |(_, rows)| *rows);
    // A branch gives its region, but that does not make them one column.
    let is_one_to_one = distinct(codes.values()).len() == codes.len();
    !codes.is_empty()
        && (trial.partner.is_some() || is_one_to_one)
        && missed * LEAST_GAIN < wanted.len() - commonest
        && mended_cells(before, &made, wanted).is_some()
}

/// Words read better in a result than their codes do, where either side could be translated.
fn is_for_the_other_side(
    codes: &BTreeMap<String, String>,
    column: &ColumnSample,
    trial: &Trial,
) -> bool {
    let code_bytes: usize = codes.keys().map(String::len).sum();
    let meaning_bytes: usize = codes.values().map(String::len).sum();
    let is_reversible = codes_of(trial.wanted, column).len() == codes.len();
    trial.can_change_theirs && code_bytes > meaning_bytes && is_reversible
}

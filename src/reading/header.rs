//! Finds the line that names the columns, and so where the data starts.
//!
//! Each early record is tried as the header against the rows below it. Choosing one skips all
//! above it, so a record is ruled out if anything above it looks like one of those rows.

use crate::reading::sample::{Class, Record, Shape, shapes};
use crate::reading::vocabulary::{IDENTIFIER, is_column_name, words_of};
use crate::value::text::fold_name;

const MOST_LINES_ABOVE: usize = 100;
const ROWS_JUDGED: usize = 20;

/// Positions among the sample's records.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Start {
    /// Names that stand out from the rows below, or that the user asked for.
    Header(usize),
    /// Words above more words.
    DoubtfulHeader(usize),
    Data(usize),
}

/// `names` are columns that the user has named: a line that holds them is the header.
pub fn find_in_table(records: &[Record], names: &[String]) -> Start {
    let mut best: Option<(f32, Start)> = None;
    let mut full_rows = 0;
    for (at, record) in records.iter().enumerate().take(MOST_LINES_ABOVE) {
        if let Some((score, start)) = judge(records, at, names)
            && best.is_none_or(|(best, _)| score > best)
        {
            best = Some((score, start));
        }
        // Well into the table, no header can follow.
        full_rows = if record.filled > 2 && at > 0 && record.classes == records[at - 1].classes {
            full_rows + 1
        } else {
            0
        };
        if full_rows > 8
            || best.is_some_and(
                |(
                    _,
                    Start::Header(header) | Start::DoubtfulHeader(header) | Start::Data(header),
                )| { at > header + 30 },
            )
        {
            break;
        }
    }
    best.map_or_else(|| Start::Data(first_row(records)), |(_, start)| start)
}

fn judge(records: &[Record], at: usize, names: &[String]) -> Option<(f32, Start)> {
    let record = &records[at];
    let asked = holds_names(record, names);
    // A column may be named after a year or a day, but not after an amount.
    let values = || {
        record
            .columns()
            .filter(|column| record.class(*column).is_value())
    };
    let is_period = |column| {
        record.class(column) == Class::Date
            || matches!(record.cell(column).parse(), Ok(1990..=2100))
    };
    let first = record.columns().next()?;
    if !asked
        && values().next().is_some()
        && !(is_column_name(record.cell(first)) && values().all(is_period))
    {
        return None;
    }
    let below = &records[at + 1..records.len().min(at + 1 + ROWS_JUDGED)];
    let shapes = shapes(below);
    let weight = |named: bool| -> f32 {
        shapes
            .iter()
            .enumerate()
            .filter(|(column, _)| !named || record.class(*column) != Class::Blank)
            .map(|(_, shape)| shape.fill)
            .sum()
    };
    let coverage = if below.is_empty() {
        1.0
    } else {
        weight(true) / weight(false)
    };
    let known = record
        .columns()
        .filter(|column| is_column_name(record.cell(*column)))
        .count() as f32
        / record.filled as f32;
    let stands_out = |(column, shape): (usize, &Shape)| {
        let cell = record.cell(column);
        record.class(column) == Class::Text
            && cell.contains(char::is_alphabetic)
            && (shape.class.is_value() || (shape.always_digits && !has_digit(cell)))
    };
    let contrast = shapes.iter().enumerate().any(stands_out);
    let resembles_rows = record.columns().any(|column| {
        let cell = record.cell(column);
        let recurs = below
            .iter()
            .any(|row| row.cell(column) == cell && row.cells != record.cells);
        recurs
            || cell.contains("://")
            || (has_digit(cell) && shapes.get(column).is_some_and(|shape| shape.always_digits))
    });
    let is_lone_cell =
        record.filled == 1 && (shapes.len() > 2 || record.cells.len() == 1 && shapes.len() > 1);
    let years: Vec<_> = values()
        .filter_map(|column| record.cell(column).parse::<i32>().ok())
        .collect();
    let names_years =
        years.len() > 1 && years.windows(2).all(|pair| pair[0].abs_diff(pair[1]) == 1);
    let plain =
        asked || names_years || known >= 0.5 || (contrast && (known > 0.0 || !resembles_rows));
    if (coverage < 0.5
        || is_lone_cell
        || (!plain && (resembles_rows || (at > 0 && below.is_empty()))))
        && !(asked && record.filled > 1)
    {
        return None;
    }
    // The same names further up start a table of their own, which is no title.
    if records[..at].iter().any(|above| {
        is_another_header(record, above)
            && above.filled * 2 > record.filled
            && shared_names(above, record) == above.filled
    }) {
        return None;
    }
    let rows_above = records[..at]
        .iter()
        .filter(|above| above.cells != record.cells && is_row(above, record, &shapes))
        .count();
    if rows_above > 0 && !(record.after_gap && rows_above <= 8 && (asked || known >= 0.5)) {
        return None;
    }
    let score = coverage
        + known / 2.0
        + f32::from(asked) / 2.0
        + 0.3 * f32::from(contrast)
        + 0.1 * f32::from(record.after_gap)
        + 0.02 * record.filled.min(10) as f32;
    // A repeated header, or a second table, must beat the first clearly.
    let score = score - if below.is_empty() && at > 0 { 0.3 } else { 0.0 } - 0.001 * at as f32;
    let repeats = records[..at]
        .iter()
        .any(|above| above.cells == record.cells);
    (!repeats).then_some((
        score,
        if plain {
            Start::Header(at)
        } else {
            Start::DoubtfulHeader(at)
        },
    ))
}

fn shared_names(a: &Record, b: &Record) -> usize {
    a.columns()
        .filter(|column| {
            b.cells
                .iter()
                .any(|cell| fold_name(cell) == fold_name(a.cell(*column)))
        })
        .count()
}

/// Whether a row is most of the header's names, but not in the header's places.
pub fn is_another_header(row: &Record, header: &Record) -> bool {
    let is_in_place = || {
        row.used() == header.used()
            && row
                .columns()
                .all(|column| fold_name(row.cell(column)) == fold_name(header.cell(column)))
    };
    let is_words =
        row.filled > 1 && row.filled <= 200 && row.classes.iter().all(|class| !class.is_value());
    is_words
        && shared_names(row, header) > 1
        && shared_names(row, header) * 2 >= row.filled
        && !is_in_place()
}

fn has_digit(cell: &str) -> bool {
    cell.contains(|character: char| character.is_ascii_digit())
}

fn holds_names(record: &Record, names: &[String]) -> bool {
    let mut names = names
        .iter()
        .filter(|name| name.trim().parse::<usize>().is_err())
        .peekable();
    names.peek().is_some()
        && names.all(|name| {
            record
                .cells
                .iter()
                .any(|cell| fold_name(cell) == fold_name(name))
        })
}

/// Whether `record` could be a row of the table with this header and these shapes.
fn is_row(record: &Record, header: &Record, shapes: &[Shape]) -> bool {
    let typed = || {
        shapes
            .iter()
            .enumerate()
            .filter(|(_, shape)| shape.class.is_value() && shape.fill > 0.5)
    };
    let fitting = typed()
        .filter(|(column, shape)| record.class(*column) == shape.class)
        .count();
    let usual: f32 = if shapes.is_empty() {
        header.filled as f32
    } else {
        shapes.iter().map(|shape| shape.fill).sum()
    };
    let is_label = record
        .columns()
        .next()
        .is_some_and(|first| record.cell(first).ends_with(':'));
    record.filled as f32 > 0.7 * usual
        && fitting * 2 >= typed().count() + usize::from(typed().count() == 2)
        && !is_label
}

/// Without a header, only a plain title is passed over: text, in few cells, above dated rows.
fn first_row(records: &[Record]) -> usize {
    let shapes = shapes(records);
    let is_title = |record: &&Record| {
        let fits = |column: usize| {
            shapes
                .get(column)
                .is_some_and(|shape| shape.class.is_value() && shape.class == record.class(column))
        };
        record.filled * 2 < shapes.len() && !record.columns().any(fits)
    };
    if shapes.iter().any(|shape| shape.class == Class::Date) {
        records.iter().take_while(is_title).count()
    } else {
        0
    }
}

/// A list's first line is a header if the user named it, or if it is a column's name and the
/// entries are not.
pub fn find_in_list(records: &[Record], names: &[String]) -> Start {
    if let Some(at) = records
        .iter()
        .take(MOST_LINES_ABOVE)
        .position(|record| holds_names(record, names))
        && (at == 0 || records[at].after_gap)
    {
        return Start::Header(at);
    }
    let Some((first, entries)) = records.split_first() else {
        return Start::Data(0);
    };
    let cell = first.cell(0);
    let is_wordy = |cell: &str| {
        cell.chars()
            .all(|character| character.is_alphabetic() || " _-".contains(character))
    };
    let stands_out = is_wordy(cell)
        && entries
            .iter()
            .filter(|entry| is_wordy(entry.cell(0)))
            .count()
            * 10
            <= entries.len();
    let words = words_of(cell);
    let names_ids = words.len() <= 3 && words.last().is_some_and(|last| IDENTIFIER.is(last));
    match stands_out {
        true if names_ids => Start::Header(0),
        true if !entries.is_empty() && words.len() == 1 && is_column_name(cell) => Start::Header(0),
        true if !entries.is_empty() => Start::DoubtfulHeader(0),
        _ if is_wordy(cell) && is_column_name(cell) => Start::DoubtfulHeader(0),
        _ => Start::Data(0),
    }
}

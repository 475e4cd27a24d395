//! Chooses how a text file is split, by trying each likely dialect on its first lines.

use super::candidate::Candidate;
use super::header::Start;
use super::id_split::{
    has_trailing_delimiters, is_all_quoted, is_list_of_addresses, is_list_split_by_chance,
    is_plainly_table,
};
use super::layout::Expectation;
use super::options::Reading;
use super::sample::Record;
use crate::format::{Block, Delimiter, Dialect, TextStart};

/// How many delimiters are looked at to see whether spaces follow them.
const DELIMITERS_JUDGED: usize = 2000;

// A dialect's score is the sum of three parts, each from 0 to 1: whether it finds a header, the
// share of rows as wide as the first, and the share of cells that are free of other delimiters.

const DOUBTFUL_HEADER_SCORE: f32 = 0.5;
/// For passing over lines at the top. A wrong delimiter can make a true header look like a title.
const SKIPPED_LINES_PENALTY: f32 = 0.3;

/// Splits the start of a text in the way that fits it best.
pub fn split_text(
    start: &TextStart,
    reading: &Reading,
    expectation: &Expectation,
    is_named_as_table: bool,
) -> Candidate {
    let text = &start.bytes[..];
    let declared = declared_delimiter(text);
    let split = |mut dialect: Dialect| {
        dialect.escapes_formulas = expectation.list && dialect.quotes;
        let block = Block::of_text(text, dialect, start.is_whole);
        Candidate::new(
            block,
            usize::from(declared.is_some()),
            reading.header,
            expectation,
        )
    };

    match reading.delimiter.or(declared) {
        Some(Delimiter::None) => return split(Dialect::LIST),
        Some(delimiter) => {
            let candidates = dialects(text, delimiter).into_iter().map(split);
            let best = best(candidates, f32::MIN, expectation);
            return best.unwrap_or_else(|| split(Dialect::table(delimiter)));
        }
        None => {}
    }
    let expects_list = expectation.list && !is_named_as_table;
    let has_no_key = expectation.list && expectation.names.is_empty();

    // Where a list is expected, only a header that holds the key's name makes the file a table.
    let needs_header = expects_list && !expectation.names_a_position();
    let mut tables = Vec::new();
    for delimiter in Delimiter::MARKS {
        if !text.contains(&delimiter.byte()) {
            continue;
        }
        for candidate in dialects(text, delimiter).into_iter().map(split) {
            if expectation.list && has_trailing_delimiters(&candidate) {
                return candidate;
            }
            let is_table = if has_no_key && expects_list {
                is_plainly_table(&candidate)
            } else if has_no_key {
                !is_list_split_by_chance(&candidate)
            } else {
                let has_header = matches!(candidate.start, Start::Header(_));
                let is_list = expectation.list && is_list_of_addresses(&candidate);
                has_header || !(needs_header || is_list)
            };
            if is_table {
                tables.push(candidate);
            }
        }
    }
    if let Some(table) = best(tables.into_iter(), 0.0, expectation) {
        return table;
    }
    if !is_named_as_table {
        let list = split(Dialect::LIST);
        if !expects_list || !is_all_quoted(&list) {
            return list;
        }
    }
    split(Dialect::table(Delimiter::None))
}

/// Returns the delimiter that a first line such as `sep=;` declares.
fn declared_delimiter(text: &[u8]) -> Option<Delimiter> {
    let text = text.strip_prefix(b"\"").unwrap_or(text);
    let (word, rest) = text.split_at_checked(4)?;
    if !word.eq_ignore_ascii_case(b"sep=") {
        return None;
    }
    Delimiter::MARKS
        .into_iter()
        .find(|delimiter| rest.first() == Some(&delimiter.byte()))
}

/// Returns the dialects to try for a delimiter. The padded one comes first, and only if spaces
/// stand before some quote or after nearly every delimiter.
fn dialects(text: &[u8], delimiter: Delimiter) -> Vec<Dialect> {
    let mut delimiters = 0;
    let mut spaced_delimiters = 0;
    let mut has_spaced_quote = false;
    for position in memchr::memchr_iter(delimiter.byte(), text).take(DELIMITERS_JUDGED) {
        let rest = &text[position + 1..];
        delimiters += 1;
        if rest.starts_with(b" ") {
            spaced_delimiters += 1;
            has_spaced_quote |= rest.trim_ascii_start().starts_with(b"\"");
        }
    }
    let plain = Dialect::table(delimiter);
    if has_spaced_quote || spaced_delimiters * 10 >= delimiters * 9 {
        vec![
            Dialect {
                padded: true,
                ..plain
            },
            plain,
        ]
    } else {
        vec![plain]
    }
}

/// Returns the first of the candidates with the highest score, if that is above `least_score`.
fn best(
    candidates: impl Iterator<Item = Candidate>,
    least_score: f32,
    expectation: &Expectation,
) -> Option<Candidate> {
    let mut best = None;
    let mut best_score = least_score;
    for candidate in candidates {
        let score = score(&candidate, expectation);
        if score > best_score {
            best = Some(candidate);
            best_score = score;
        }
    }
    best
}

/// Returns 0 for a split that gives no table.
fn score(candidate: &Candidate, expectation: &Expectation) -> f32 {
    let table = &candidate.records[candidate.start.position()..];
    let Some(first) = table.first() else {
        return 0.0;
    };
    let split_share = share(table, |record| record.cells.len() > 1);
    let even_share = share(table, |record| record.cells.len() == first.cells.len());
    let has_header = matches!(candidate.start, Start::Header(_));
    let is_list = first.cells.len() < 2
        || (!has_header && (split_share < 0.5 || is_split_by_chance(candidate, table, even_share)));
    // A user who names a column by its position has said that there are columns.
    if split_share == 0.0 || (is_list && !expectation.names_a_position()) {
        return 0.0;
    }

    let header_score = match candidate.start {
        Start::Header(_) => 1.0,
        Start::DoubtfulHeader(_) => DOUBTFUL_HEADER_SCORE,
        Start::Data(_) => 0.0,
    };
    let penalty = if candidate.start.position() > 0 {
        SKIPPED_LINES_PENALTY
    } else {
        0.0
    };
    header_score + even_share + clean_share(table) - penalty
}

/// Returns whether the lines are web addresses or sentences, which hold commas and semicolons.
fn is_split_by_chance(candidate: &Candidate, table: &[Record], even_share: f32) -> bool {
    let is_address = |cell: &str| cell.contains("://") && !cell.contains(' ');
    let are_addresses = candidate.block.format().delimiter() != Some(Delimiter::Tab)
        && table.iter().all(|record| is_address(record.cell(0)));
    let has_values = table
        .iter()
        .flat_map(|record| &record.classes)
        .any(|class| class.is_value());
    are_addresses || (even_share < 0.8 && !has_values)
}

fn share(records: &[Record], test: impl Fn(&Record) -> bool) -> f32 {
    records.iter().filter(|record| test(record)).count() as f32 / records.len() as f32
}

/// Returns the share of the filled cells that are values, or hold no delimiter and no quote.
fn clean_share(records: &[Record]) -> f32 {
    let mut cells = 0;
    let mut clean_cells = 0;
    for record in records {
        for column in record.filled_columns() {
            cells += 1;
            let has_mark = record.cell(column).contains(['\t', ';', '|', ',', '"']);
            if record.class(column).is_value() || !has_mark {
                clean_cells += 1;
            }
        }
    }
    clean_cells as f32 / cells as f32
}

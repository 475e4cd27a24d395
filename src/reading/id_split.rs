//! Tells a list of IDs from a table.
//!
//! IDs may hold any delimiter, so a line is split only if all the first lines agree on it.

use super::candidate::Candidate;
use super::header::Start;
use super::id_header::is_table_header;
use super::sample::Record;
use crate::format::Delimiter;
use crate::value::is_rounded_number;

/// Returns whether the lines of a file that is named as a list are the rows of a table.
pub fn is_plainly_table(candidate: &Candidate) -> bool {
    let [first, rows @ ..] = &candidate.records[..] else {
        return false;
    };
    let is_even = rows.iter().all(|row| row.cells.len() == first.cells.len());
    let has_tabs = candidate.block.format().delimiter() == Some(Delimiter::Tab);
    is_even && first.used() > 1 && !rows.is_empty() && (has_tabs || has_plain_header(candidate))
}

/// Returns whether a file that is named as a table is a list, whose entries only hold a delimiter.
pub fn is_list_split_by_chance(candidate: &Candidate) -> bool {
    match candidate.block.format().delimiter() {
        // As in `auth0|5f7c8ec7`.
        Some(Delimiter::Bar) => !has_plain_header(candidate) && !candidate.is_one_column(),
        // As in `1,23457E+11`, which has to be refused as what it is.
        Some(Delimiter::Comma) => candidate
            .block
            .rows()
            .any(|row| is_rounded_number(row.bytes)),
        _ => false,
    }
}

/// Returns whether the lines are web addresses, of which only some hold the delimiter.
pub fn is_list_of_addresses(candidate: &Candidate) -> bool {
    let records = &candidate.records;
    let is_address = |record: &Record| {
        record.cell(0).contains("://") && !record.cells.iter().any(|cell| cell.contains(' '))
    };
    candidate.block.format().delimiter() != Some(Delimiter::Tab)
        && records.iter().any(|record| record.cells.len() == 1)
        && records.iter().all(is_address)
}

/// Returns whether each line is one entry and then a delimiter, which the last line may lack.
pub fn has_trailing_delimiters(candidate: &Candidate) -> bool {
    let [above_last @ .., _] = &candidate.records[..] else {
        return false;
    };
    let ends_in_delimiter = |record: &Record| record.cells.len() > 1;
    !above_last.is_empty() && candidate.is_one_column() && above_last.iter().all(ends_in_delimiter)
}

/// Returns whether every line of a list is in quotes, as an export that quotes all cells has them.
pub fn is_all_quoted(list: &Candidate) -> bool {
    let mut lines = list.block.rows().filter(|row| !row.bytes.is_empty());
    list.records.len() > 1 && lines.all(|row| matches!(row.bytes, [b'"', .., b'"']))
}

fn has_plain_header(candidate: &Candidate) -> bool {
    match candidate.start {
        Start::Header(position) | Start::DoubtfulHeader(position) => {
            is_table_header(&candidate.records[position..], 0)
        }
        Start::Data(_) => false,
    }
}

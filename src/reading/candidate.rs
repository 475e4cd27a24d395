//! The start of a file, split in one way, and where its table starts if that way is right.

use super::header::{self, Start};
use super::layout::Expectation;
use super::options::Header;
use super::sample::{self, Record};
use crate::format::Block;

/// How many records below the header are judged.
const RECORDS_JUDGED: usize = 160;
/// Fewer are judged of a very wide table, to keep that quick, but never fewer than these.
const CELLS_JUDGED: usize = 20_000;
const LEAST_RECORDS_JUDGED: usize = 8;

/// One way to split a file's first lines.
pub struct Candidate {
    pub block: Block,
    /// The first records of the block that are not blank.
    pub records: Vec<Record>,

    /// The number of records that only declare the delimiter, as `sep=;` does.
    pub declarations: usize,
    pub start: Start,
}

impl Candidate {
    /// `chosen_header` is where the user has said that the header is.
    pub fn new(
        block: Block,
        declarations: usize,
        chosen_header: Option<Header>,
        expectation: &Expectation,
    ) -> Candidate {
        let header_line = chosen_header.map_or(0, u64::from);
        let mut records = Vec::new();

        let mut judged_records = 0;
        let mut judged_cells = 0;
        for record in sample::records(block.rows()) {
            if record.line > header_line {
                judged_records += 1;
                judged_cells += record.cells.len();
            }
            let has_enough = judged_records > RECORDS_JUDGED || judged_cells > CELLS_JUDGED;
            if has_enough && judged_records > LEAST_RECORDS_JUDGED {
                break;
            }
            records.push(record);
        }

        let declarations = declarations.min(records.len());
        let table = &records[declarations..];
        let start = match chosen_header {
            Some(Header::None) => Start::Data(0),
            Some(Header::Line(line)) => match table.iter().position(|record| record.line == line) {
                Some(position) => Start::Header(position),
                None => Start::Data(0),
            },
            None if is_one_column(&records) => header::find_in_list(table, &expectation.names),
            None => header::find_in_table(table, &expectation.names),
        };
        Candidate {
            block,
            records,

            declarations,
            start: start.below(declarations),
        }
    }

    pub fn is_one_column(&self) -> bool {
        is_one_column(&self.records)
    }

    /// Returns the line of a second header with other names, or of the title right above it.
    pub fn second_table(&self) -> Option<u64> {
        let Start::Header(position) = self.start else {
            return None;
        };
        let header = &self.records[position];
        // Each of the two tables must have a row.
        let rows = self.records.get(position + 2..)?;
        let second = rows
            .iter()
            .position(|row| header::is_another_header(row, header))?;
        if second + 1 == rows.len() {
            return None;
        }
        match rows[..second].last() {
            Some(title) if title.filled == 1 && title.after_gap => Some(title.line),
            _ => Some(rows[second].line),
        }
    }
}

fn is_one_column(records: &[Record]) -> bool {
    records.iter().all(|record| record.used() == 1)
}

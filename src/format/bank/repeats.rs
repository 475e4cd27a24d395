//! Finds the entries of interim reports that another report or a statement in the file has too.
//!
//! A statement's entry is the one that counts, since the balances bear it out. It may come later
//! than the report, so this goes over the rows once they are all written.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use super::entry::RowIdentity;
use crate::error::Result;
use crate::format::TypedRows;
use crate::value::Currency;
use crate::workers::WorkerPool;

/// What remembering one entry takes, beside the texts of its keys.
const BYTES_PER_ENTRY: usize = 512;

#[derive(Default)]
pub struct Repeats {
    /// The numbers of the rows that are repeats, from 0.
    pub rows: Vec<u64>,
    pub counts_by_account: BTreeMap<(String, Currency), u64>,
    /// The lines of the entries that may be repeats, and still count.
    pub doubtful_lines: Vec<u64>,
    /// The reports have more entries than the budget has room for, so nothing was found out.
    pub is_over_budget: bool,
}

/// How often the entries with one bank reference, day and amount have come.
#[derive(Default)]
struct Copies {
    counted: u64,
    report: usize,
    in_report: u64,
}

/// The entries so far with one day and amount.
struct Alike {
    first_report: usize,
    lacks_reference: bool,
}

/// `reports` has the numbers of the rows of each interim report, in order.
pub fn find(rows: &TypedRows, reports: &[Range<u64>], pool: &WorkerPool) -> Result<Repeats> {
    let _room = pool.large_share()?;
    let mut repeats = Repeats::default();
    let mut copies: HashMap<String, Copies> = HashMap::default();
    let mut is_day_in_statement: HashMap<String, bool> = HashMap::default();
    let mut held_bytes = 0;
    each_booked(rows, reports, pool, |entry, report| {
        if report.is_some() && !repeats.is_over_budget {
            let key = entry.identity.key();
            held_bytes += BYTES_PER_ENTRY + 3 * key.len();
            repeats.is_over_budget = held_bytes > pool.shares().workbook();
            copies.entry(key).or_default();
            is_day_in_statement.insert(entry.identity.day.clone(), false);
        }
    })?;
    if repeats.is_over_budget {
        return Ok(repeats);
    }

    each_booked(rows, reports, pool, |entry, report| {
        if report.is_none()
            && let Some(is_in_statement) = is_day_in_statement.get_mut(&entry.identity.day)
        {
            *is_in_statement = true;
            if let Some(copies) = copies.get_mut(&entry.identity.key()) {
                copies.counted += 1;
            }
        }
    })?;

    let mut alike: HashMap<(String, String), Alike> = HashMap::default();
    each_booked(rows, reports, pool, |entry, report| {
        let Some(report) = report else {
            return;
        };
        let identity = entry.identity;
        let lacks_reference = identity.entry_id.is_empty();
        let copies = copies.entry(identity.key()).or_default();
        if !lacks_reference && copies.is_repeat_in(report) {
            repeats.rows.push(entry.number);
            *repeats
                .counts_by_account
                .entry(identity.account)
                .or_default() += 1;
            return;
        }
        // A statement has all of its day, though perhaps under other references or in batches.
        let is_in_statement = is_day_in_statement[&identity.day];
        let alike = alike
            .entry((identity.day, identity.amount))
            .or_insert(Alike {
                first_report: report,
                lacks_reference,
            });
        alike.lacks_reference |= lacks_reference;
        if is_in_statement || (alike.lacks_reference && alike.first_report != report) {
            repeats.doubtful_lines.push(entry.line);
        }
    })?;
    Ok(repeats)
}

impl Copies {
    /// Takes one more. Equal entries within one report are different payments.
    fn is_repeat_in(&mut self, report: usize) -> bool {
        if self.report != report {
            self.report = report;
            self.in_report = 0;
        }
        self.in_report += 1;
        let is_repeat = self.in_report <= self.counted;
        self.counted = self.counted.max(self.in_report);
        is_repeat
    }
}

struct BookedEntry {
    number: u64,
    line: u64,
    identity: RowIdentity,
}

/// Visits each booked entry with the position of its report, unless it is a statement's.
fn each_booked(
    rows: &TypedRows,
    reports: &[Range<u64>],
    pool: &WorkerPool,
    mut visit: impl FnMut(BookedEntry, Option<usize>),
) -> Result<()> {
    let mut number = 0;
    rows.each_row(pool, |row| {
        if let Some(identity) = RowIdentity::of(&row.cells) {
            let position = reports.partition_point(|report| report.end <= number);
            let report = reports
                .get(position)
                .filter(|report| report.contains(&number));
            let line = row.line;
            visit(
                BookedEntry {
                    number,
                    line,
                    identity,
                },
                report.map(|_| position),
            );
        }
        number += 1;
        pool.check()
    })
}

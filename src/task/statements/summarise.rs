//! Works out a merged folder's summary from its timelines and its rows.

use std::collections::BTreeSet;
use std::ops::Range;

use super::account::{Account, Piece};
use super::balance::RunningBalance;
use super::download::Download;
use super::folder::Folder;
use super::judge::Tally;
use super::record::{DayKey, RowDetails};
use super::{
    AccountSummary, BalanceBreak, Fate, Period, StatementFile, StatementPiece, StatementsSummary,
};
use crate::engine::wire::Reader;
use crate::engine::{Classes, Store};
use crate::error::Result;
use crate::value::date_of_day;
use crate::workers::WorkerPool;

/// A summary stays small however many rows were restated. A report can have them all.
const MOST_RESTATED_PLACES: usize = 1000;

pub fn summarise(
    folder: &Folder,
    accounts: &[Account],
    store: &Store,
    tally: &Tally,
    pool: &WorkerPool,
) -> Result<StatementsSummary> {
    let mut summary = StatementsSummary {
        rows: tally.kept_rows,
        restated_rows: tally.restated_rows,
        restated: Vec::new(),
        overshadowed: Vec::new(),
        incomplete: Vec::new(),
        not_read: Vec::new(),
        accounts: Vec::new(),
        concerns: Vec::new(),
    };
    for account in accounts {
        if folder.wants_account(&account.name) {
            summary.accounts.push(summarise_account(account, folder));
        }
    }
    list_unused_files(&mut summary, folder, accounts);
    follow_rows(&mut summary, folder, store, pool)?;

    // A file that is no statement by its ending, such as a PDF, was never going to have rows.
    let mut unread_statements = Vec::new();
    for listed in &folder.listing {
        if folder.find_file(&listed.name).is_none() {
            summary.not_read.push(listed.name.clone());
            if listed.is_statement() {
                unread_statements.push(listed.name.clone());
            }
        }
    }
    summary.concerns = summary.find_concerns(&folder.source.name(), &unread_statements);
    Ok(summary)
}

fn summarise_account(account: &Account, folder: &Folder) -> AccountSummary {
    let mut summary = AccountSummary {
        name: account.name.clone(),
        pieces: Vec::new(),
        gaps: Vec::new(),
        balance_breaks: Vec::new(),
        exports: Vec::new(),
    };
    let pieces = account.pieces();
    for piece in &pieces {
        if let Some(period) = wanted_period(&piece.days, folder) {
            let files = file_names(&account.downloads[piece.owner], folder);
            summary.pieces.push(StatementPiece { period, files });
        }
    }
    for days in uncovered_days(&pieces, folder) {
        if let Some(period) = wanted_period(&days, folder) {
            summary.gaps.push(period);
        }
    }
    for download in &account.downloads {
        summary.exports.push(StatementFile {
            covers: StatementPiece {
                period: Period::of(&download.days),
                files: file_names(download, folder),
            },
            rows: download.rows,
            complete: download.is_complete,
        });
    }
    summary
}

fn file_names(download: &Download, folder: &Folder) -> Vec<String> {
    let names = download.files.iter().map(|file| folder.file_name(*file));
    names.map(str::to_owned).collect()
}

/// Returns those of some days that were asked for, if any were.
fn wanted_period(days: &Range<i32>, folder: &Folder) -> Option<Period> {
    let wanted = folder.wanted_days();
    let common = days.start.max(wanted.start)..days.end.min(wanted.end);
    (!common.is_empty()).then(|| Period::of(&common))
}

/// Returns the days between the pieces, and those before and after them that were asked for by
/// date. Some of the ranges are empty.
fn uncovered_days(pieces: &[Piece], folder: &Folder) -> Vec<Range<i32>> {
    let wanted = folder.wanted_days();
    let mut uncovered = Vec::new();
    // Without a first day that was asked for, nothing is missing before the first piece.
    let mut next_start = folder.options().from.map(|_| wanted.start);
    for piece in pieces {
        if let Some(start) = next_start {
            uncovered.push(start..piece.days.start);
        }
        next_start = Some(piece.days.end);
    }
    if let Some(start) = next_start
        && folder.options().to.is_some()
    {
        uncovered.push(start..wanted.end);
    }
    uncovered
}

/// Lists the incomplete and the overshadowed files. That goes by all accounts and days, even those
/// that were not asked for, because overshadowed files may be archived.
fn list_unused_files(summary: &mut StatementsSummary, folder: &Folder, accounts: &[Account]) {
    let mut owning: BTreeSet<usize> = BTreeSet::new();
    let mut incomplete: BTreeSet<usize> = BTreeSet::new();
    for account in accounts {
        for piece in account.pieces() {
            owning.extend(&account.downloads[piece.owner].files);
        }
        for download in &account.downloads {
            if !download.is_complete {
                incomplete.extend(&download.files);
            }
        }
    }
    for file in 0..folder.files.len() {
        let name = folder.file_name(file).to_owned();
        if incomplete.contains(&file) {
            summary.incomplete.push(name);
        } else if !owning.contains(&file) {
            summary.overshadowed.push(name);
        }
    }
}

/// Goes through the rows in order, to list the restated ones and the breaks in the balances.
fn follow_rows(
    summary: &mut StatementsSummary,
    folder: &Folder,
    store: &Store,
    pool: &WorkerPool,
) -> Result<()> {
    let mut account = 0;
    let mut balance = RunningBalance::default();
    store.each(Classes::ALL, pool, |group| {
        let row = RowDetails::read(&mut Reader(group.details));
        let file_name = || folder.file_name(row.place.file).to_owned();
        if group.class == Fate::Restated.class() {
            if summary.restated.len() < MOST_RESTATED_PLACES {
                summary.restated.push((file_name(), row.place.line));
            }
            return Ok(());
        }
        let key = DayKey::read(group.key);
        // Byte by byte, since some processors are very slow to compare empty strings in one step.
        while summary.accounts[account]
            .name
            .bytes()
            .ne(key.account.bytes())
        {
            account += 1;
            balance = RunningBalance::default();
        }
        if let Some(mismatch) = balance.follow(&row)? {
            summary.accounts[account].balance_breaks.push(BalanceBreak {
                date: date_of_day(key.day),
                file: file_name(),
                line: row.place.line,
                expected: mismatch.expected,
                found: mismatch.found,
            });
        }
        Ok(())
    })
}

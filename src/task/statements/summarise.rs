//! Works out a merged folder's summary from its timelines and its rows.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::account::Account;
use super::balance::{BalanceCheck, RunningBalance};
use super::download::Download;
use super::folder::Folder;
use super::gaps::find_gaps;
use super::judge::Tally;
use super::record::{DayKey, RowDetails};
use super::{AccountSummary, Fate, Period, StatementFile, StatementPiece, StatementsSummary};
use crate::engine::wire::Reader;
use crate::engine::{Classes, Store};
use crate::error::Result;
use crate::format::bank::OPEN_START;
use crate::table::{Balances, Concern, ConcernKind};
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
        not_read: folder.not_read.clone(),
        pending: Vec::new(),
        prepared: Default::default(),
        accounts: Vec::new(),
        concerns: Vec::new(),
        balances: Balances::default(),
    };
    let mut wanted: Vec<_> = accounts.iter().collect();
    wanted.retain(|account| folder.wants_account(&account.name));
    let checks = follow_rows(&mut summary, folder, &wanted, store, pool)?;
    if let [only] = &checks[..] {
        summary.balances = only.balances;
    }
    for (account, check) in wanted.iter().zip(checks) {
        summary
            .accounts
            .push(summarise_account(account, check, folder));
    }
    list_unused_files(&mut summary, folder, accounts, tally);

    summary.concerns = summary.find_concerns(&folder.source.name(), &folder.unread);
    summary
        .concerns
        .extend(concerns_of_files(folder, &wanted, tally));
    for account in wanted {
        summary
            .concerns
            .extend(concerns_of_unsure_days(account, folder));
    }
    Ok(summary)
}

/// Returns a concern for each day on which a row was kept that may have been cancelled.
fn concerns_of_unsure_days(account: &Account, folder: &Folder) -> Vec<Concern> {
    let mut concerns = Vec::new();
    for download in &account.downloads {
        let mut told_days = BTreeSet::new();
        for unsure in &download.unsure_days {
            if !folder.wanted_days().contains(&unsure.day) || !told_days.insert(unsure.day) {
                continue;
            }
            let message = format!(
                "{} lacks a row that {} has on {}. It is kept, since the files do not show \
                 whether it was cancelled or booked earlier.",
                folder.file_name(download.first_file()),
                folder.file_name(account.downloads[unsure.older].first_file()),
                date_of_day(unsure.day),
            );
            concerns.push(Concern::new(
                ConcernKind::Incomplete,
                &folder.source.name(),
                message,
            ));
        }
    }
    concerns
}

/// Returns whether an earlier file that gives rows has the same break, on days that the two share.
fn is_break_told(
    concern: &Concern,
    file: usize,
    folder: &Folder,
    accounts: &[&Account],
    tally: &Tally,
) -> bool {
    let wording = without_line_number(&concern.message);
    let is_same = |other: &Concern| without_line_number(&other.message) == wording;
    tally.files_with_kept_rows.range(..file).any(|&earlier| {
        folder.files[earlier].concerns.iter().any(is_same)
            && accounts
                .iter()
                .any(|account| files_overlap(account, earlier, file))
    })
}

fn without_line_number(message: &str) -> String {
    static LINE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)line \d+").expect("the pattern is valid"));
    LINE.replace(message, "").into_owned()
}

fn files_overlap(account: &Account, first: usize, second: usize) -> bool {
    if !account.has_file(first) || !account.has_file(second) {
        return false;
    }
    let first = &account.downloads[account.part(first).download].days;
    let second = &account.downloads[account.part(second).download].days;
    first.start < second.end && second.start < first.end
}

/// Names two interim files that both give rows on the same days, and in which nothing would show a
/// repeat, since they name their entries in different ways.
fn doubled_days(account: &Account, folder: &Folder, tally: &Tally) -> Option<String> {
    let mut by_naming: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for file in tally.files_with_kept_rows.iter().copied() {
        if folder.files[file].is_interim() && account.has_file(file) {
            by_naming
                .entry(folder.files[file].naming)
                .or_default()
                .push(file);
        }
    }
    while let Some((_, files)) = by_naming.pop_first() {
        for file in files {
            let mut others = by_naming.values().flatten();
            if let Some(other) = others.find(|other| files_overlap(account, file, **other)) {
                let (file, other) = (folder.file_name(file), folder.file_name(*other));
                return Some(format!(
                    "{file} and {other} are interim reports of the same days, and an entry may count \
                     twice until the statement is there."
                ));
            }
        }
    }
    None
}

/// Returns the files' own concerns. A wrong total or balance is none in a file that gives no row.
fn concerns_of_files(folder: &Folder, accounts: &[&Account], tally: &Tally) -> Vec<Concern> {
    let mut concerns = Vec::new();
    let source = folder.source.name();
    let doubled = accounts
        .iter()
        .find_map(|account| doubled_days(account, folder, tally));
    concerns.extend(doubled.map(|message| Concern::new(ConcernKind::Incomplete, &source, message)));
    let has_amounts = folder.files.iter().any(|file| file.layout.amount.is_some());
    for (position, file) in folder.files.iter().enumerate() {
        if has_amounts
            && file.layout.amount.is_none()
            && tally.files_with_kept_rows.contains(&position)
        {
            let message = format!("{} has no column of amounts.", file.entry.listed.name);
            concerns.push(Concern::new(ConcernKind::Incomplete, &source, message));
        }
        for concern in &file.concerns {
            let is_relevant = match concern.kind {
                _ if file.open_end.as_ref() == Some(&concern.message) => {
                    tally.files_with_kept_rows.contains(&position)
                        && !accounts
                            .iter()
                            .any(|account| account.has_file_after(position))
                }
                _ if concern.message == OPEN_START => {
                    tally.files_with_kept_rows.contains(&position)
                        && !accounts
                            .iter()
                            .any(|account| account.has_file_before(position))
                }
                ConcernKind::NotRead => accounts.iter().any(|account| account.has_file(position)),
                ConcernKind::BalanceBreak => {
                    tally.files_with_kept_rows.contains(&position)
                        && !is_break_told(concern, position, folder, accounts, tally)
                }
                _ => tally.files_with_kept_rows.contains(&position),
            };
            if is_relevant {
                concerns.push(Concern::new(concern.kind, &source, concern.sentence()));
            }
        }
    }
    concerns
}

fn summarise_account(account: &Account, check: BalanceCheck, folder: &Folder) -> AccountSummary {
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
    for days in find_gaps(account, &pieces, &check, folder) {
        if let Some(period) = wanted_period(&days, folder) {
            summary.gaps.push(period);
        }
    }
    summary.balance_breaks = check.breaks;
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

/// Lists the incomplete and the overshadowed files. That goes by all accounts and days, even those
/// that were not asked for, because overshadowed files may be archived.
fn list_unused_files(
    summary: &mut StatementsSummary,
    folder: &Folder,
    accounts: &[Account],
    tally: &Tally,
) {
    let mut owning = tally.files_with_extra_rows.clone();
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

/// Goes through the rows in order, to list the restated ones and check each account's balances.
fn follow_rows(
    summary: &mut StatementsSummary,
    folder: &Folder,
    accounts: &[&Account],
    store: &Store,
    pool: &WorkerPool,
) -> Result<Vec<BalanceCheck>> {
    let mut checks = Vec::new();
    let Some(first) = accounts.first() else {
        return Ok(checks);
    };
    let mut balance = RunningBalance::new(first);
    store.each(Classes::ALL, pool, |group| {
        let row = RowDetails::read(&mut Reader(group.details));
        if group.class == Fate::Restated.class() {
            if summary.restated.len() < MOST_RESTATED_PLACES {
                let file_name = folder.file_name(row.place.file).to_owned();
                summary.restated.push((file_name, row.place.line));
            }
            return Ok(());
        }
        let key = DayKey::read(group.key);
        // Byte by byte, since some processors are very slow to compare empty strings in one step.
        while accounts[checks.len()].name.bytes().ne(key.account.bytes()) {
            let next = RunningBalance::new(accounts[checks.len() + 1]);
            checks.push(std::mem::replace(&mut balance, next).finish(folder)?);
        }
        balance.follow(key.day, &row)
    })?;
    checks.push(balance.finish(folder)?);
    for account in &accounts[checks.len()..] {
        checks.push(RunningBalance::new(account).finish(folder)?);
    }
    Ok(checks)
}

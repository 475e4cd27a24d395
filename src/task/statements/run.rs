//! The steps of merging a folder of statements.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::account::{Account, accounts_of};
use super::folder::Folder;
use super::judge::{DayJudge, Tally};
use super::merged::OriginColumns;
use super::pending::Lookout;
use super::read::{read_rows, read_rows_and_copies};
use super::summarise::summarise;
use super::{Merged, Statements};
use crate::engine::{Grouping, Store};
use crate::error::Result;
use crate::reading::{Skipped, Source};
use crate::table::mark_accepted;
use crate::workers::WorkerPool;

/// Merges a folder. It fails with a question if two of its files overlap in a doubtful way.
pub(crate) fn merge(source: &Source, pool: &WorkerPool) -> Result<Merged> {
    let folder = Folder::open(source, pool)?;
    let rows = read_rows_and_copies(&folder, pool)?;
    let mut accounts = accounts_of(&folder, rows.coverages)?;
    let origin_columns = OriginColumns {
        has_account: accounts.len() > 1 && folder.account_column.is_none(),
    };

    let (mut store, mut tally) =
        judge_days(rows.grouping, &folder, &accounts, origin_columns, pool)?;
    // Only the rows show where a download really starts. That is rare enough to read them again.
    while move_starts(&mut accounts, &tally, &folder)? {
        drop(store);
        let grouping = read_rows(&folder, &Lookout::default(), pool)?.grouping;
        (store, tally) = judge_days(grouping, &folder, &accounts, origin_columns, pool)?;
    }
    for (downloads, conflict) in &tally.conflicts {
        conflict.check(*downloads, &folder, &accounts[downloads.account])?;
    }
    for given_back in &tally.given_back_days {
        accounts[given_back.account].give_back(given_back.day, given_back.owner);
    }
    let mut summary = summarise(&folder, &accounts, &store, &tally, pool)?;
    summary.pending = pending_entries(&rows.unbooked, &folder, &accounts, &summary.overshadowed);
    mark_accepted(&mut summary.concerns, &source.reading.accept);

    Ok(Merged {
        names_as_read: Vec::new(),
        summary,
        store: Arc::new(store),
        columns: origin_columns.after(&folder.columns.all),
        origin_columns,
        notation: folder.merged_notation(),
        respelled_columns: rows.respelled_columns,
        listing: folder.listing,
        options: Statements::default(),
    })
}

/// Returns the file and the line of each entry that is not booked yet.
fn pending_entries(
    unbooked: &[Vec<Skipped>],
    folder: &Folder,
    accounts: &[Account],
    overshadowed: &[String],
) -> Vec<(String, u64)> {
    let mut pending = Vec::new();
    for (file, entries) in unbooked.iter().enumerate() {
        let name = folder.file_name(file).to_owned();
        // What a superseded file has as pending is out of date.
        let is_superseded = overshadowed.binary_search(&name).is_ok()
            && accounts.iter().any(|account| account.has_file(file));
        if !is_superseded {
            pending.extend(entries.iter().map(|entry| (name.clone(), entry.line)));
        }
    }
    pending
}

/// Keeps downloads from covering the days of their late charges, and returns whether any did.
fn move_starts(accounts: &mut [Account], tally: &Tally, folder: &Folder) -> Result<bool> {
    let mut starts = Vec::new();
    for (downloads, conflict) in &tally.conflicts {
        if let Some(start) = conflict.real_start(*downloads, folder, &accounts[downloads.account]) {
            starts.push((downloads.account, start));
        }
    }
    let mut moved = BTreeSet::new();
    for (account, start) in starts {
        let download = &mut accounts[account].downloads[start.download];
        let correction = folder.correction(download.first_file());
        let is_given = correction.is_some_and(|correction| correction.from.is_some());
        if !is_given && download.days.start < start.day {
            download.days.start = start.day;
            download.unsure_days.extend(start.unsure_days);
            moved.insert(account);
        }
    }
    for &position in &moved {
        let account = &mut accounts[position];
        let downloads = std::mem::take(&mut account.downloads);
        *account = Account::new(account.name.clone(), downloads, folder)?;
    }
    Ok(!moved.is_empty())
}

/// Returns the kept and the restated rows in order, and what the judges have counted.
fn judge_days(
    grouping: Grouping,
    folder: &Folder,
    accounts: &[Account],
    origin_columns: OriginColumns,
    pool: &WorkerPool,
) -> Result<(Store, Tally)> {
    pool.control.begin("Merging", grouping.bytes(), 0.7..0.9);
    let judged = grouping.judge(|| DayJudge::new(folder, accounts, origin_columns, pool))?;
    let mut tally = Tally::default();
    for judge in judged.judges {
        tally.add(judge.tally);
    }
    Ok((judged.kept.into_store()?, tally))
}

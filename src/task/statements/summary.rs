//! What a folder of statements came to.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use jiff::civil::Date;
use serde::Serialize;

use super::Fate;
use super::entries::Account;
use super::files::Folder;
use super::merge::Counts;
use super::rows::{Record, split_key};
use crate::engine::{Classes, Store};
use crate::error::Result;
use crate::value::words::{counted, first_few, grouped};
use crate::value::{Amount, date_of_day, day_of};
use crate::workers::WorkerPool;

/// Some days, with both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Period {
    /// The first day.
    pub from: Date,
    /// The last day.
    pub to: Date,
}

impl Period {
    pub(crate) fn of(days: &Range<i32>) -> Period {
        Period {
            from: date_of_day(days.start),
            to: date_of_day(days.end - 1),
        }
    }

    pub(crate) fn days(&self) -> Range<i32> {
        day_of(self.from)..day_of(self.to) + 1
    }
}

impl std::fmt::Display for Period {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.from == self.to {
            self.from.fmt(f)
        } else {
            write!(f, "{} to {}", self.from, self.to)
        }
    }
}

/// Days whose rows come from one export.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StatementPiece {
    /// The days.
    #[serde(flatten)]
    pub period: Period,
    /// The export's file, or all its parts.
    pub files: Vec<String>,
}

/// One export of one account, whether or not it owns any day.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StatementFile {
    /// What it covers, and its file or parts.
    #[serde(flatten)]
    pub covers: StatementPiece,
    /// Its rows of this account.
    pub rows: u64,
    /// Whether all its parts are there.
    pub complete: bool,
}

/// A place where the running balance does not carry over from one file to the next.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct BalanceBreak {
    /// The date of the first balance after the break.
    pub date: Date,
    /// That balance's file.
    pub file: String,
    /// And its line.
    pub line: u64,
    /// What the rows before it add up to.
    pub expected: Amount,
    /// What it says.
    pub found: Amount,
}

/// One account's timeline.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AccountSummary {
    /// Empty if nothing names it.
    pub name: String,
    /// In time order.
    pub pieces: Vec<StatementPiece>,
    /// The days between pieces that no file covers.
    pub gaps: Vec<Period>,
    /// In time order.
    pub balance_breaks: Vec<BalanceBreak>,
    /// Oldest version first.
    pub exports: Vec<StatementFile>,
}

/// The figures of a folder of statements. Files go by their paths within it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StatementsSummary {
    /// The merged rows.
    pub rows: u64,
    /// The superseded rows that have no equal in the file that owns their day.
    pub restated_rows: u64,
    /// The file and line of the first thousand of those.
    pub restated: Vec<(String, u64)>,
    /// The files that own no day.
    pub overshadowed: Vec<String>,
    /// The parts of exports that lack other parts. Their rows are not used.
    pub incomplete: Vec<String>,
    /// The files that are no tables, or have no rows.
    pub not_read: Vec<String>,
    /// By name.
    pub accounts: Vec<AccountSummary>,
}

impl StatementsSummary {
    pub(super) fn new(
        folder: &Folder,
        accounts: &BTreeMap<String, Account>,
        store: &Store,
        counts: Counts,
        pool: &WorkerPool,
    ) -> Result<StatementsSummary> {
        let name = |file: usize| folder.files[file].listed.name.clone();
        let wanted = folder.days();
        let clipped = |days: Range<i32>| {
            Some(days.start.max(wanted.start)..days.end.min(wanted.end))
                .filter(|days| !days.is_empty())
        };
        let (mut in_use, mut incomplete, mut summaries) =
            (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for (account_name, account) in accounts {
            let files = |entry: usize| account.entries[entry].spans.iter().map(|span| span.file);
            let piece = |days: &Range<i32>, entry: usize| StatementPiece {
                period: Period::of(days),
                files: files(entry).map(name).collect(),
            };
            let pieces = account.pieces();
            in_use.extend(pieces.iter().flat_map(|(_, entry)| files(*entry)));
            incomplete.extend(
                (0..account.entries.len())
                    .filter(|entry| !account.entries[*entry].is_complete)
                    .flat_map(files),
            );
            // Days that were asked for are gaps too if they lie before the first file or after the last.
            let (first, last) = (
                pieces.first().map_or(wanted.end, |(days, _)| days.start),
                pieces.last().map_or(wanted.end, |(days, _)| days.end),
            );
            let outside = [
                folder.options().from.map(|_| wanted.start..first),
                folder.options().to.map(|_| last..wanted.end),
            ]
            .map(|days| days.filter(|days| days.end < i32::MAX));
            let between = pieces
                .windows(2)
                .map(|pair| Some(pair[0].0.end..pair[1].0.start));
            let export = |(at, entry): (usize, &super::entries::Entry)| StatementFile {
                covers: piece(&entry.days, at),
                rows: entry.spans.iter().map(|span| span.rows).sum(),
                complete: entry.is_complete,
            };
            summaries.push(AccountSummary {
                name: account_name.clone(),
                gaps: [outside[0].clone()]
                    .into_iter()
                    .chain(between)
                    .chain([outside[1].clone()])
                    .flatten()
                    .filter_map(clipped)
                    .map(|days| Period::of(&days))
                    .collect(),
                pieces: pieces
                    .iter()
                    .filter_map(|(days, entry)| Some(piece(&clipped(days.clone())?, *entry)))
                    .collect(),
                balance_breaks: Vec::new(),
                exports: account.entries.iter().enumerate().map(export).collect(),
            });
        }
        summaries.retain(|account| {
            folder
                .options()
                .only_account
                .as_ref()
                .is_none_or(|only| *only == account.name)
        });
        let is_read = |listed: &&crate::reading::Listed| {
            folder
                .files
                .binary_search_by(|file| file.listed.name.cmp(&listed.name))
                .is_ok()
        };
        let mut summary = StatementsSummary {
            rows: counts.kept,
            restated_rows: counts.restated,
            restated: Vec::new(),
            overshadowed: (0..folder.files.len())
                .filter(|file| !in_use.contains(file) && !incomplete.contains(file))
                .map(name)
                .collect(),
            incomplete: incomplete.into_iter().map(name).collect(),
            not_read: folder
                .listing
                .iter()
                .filter(|listed| !is_read(listed))
                .map(|listed| listed.name.clone())
                .collect(),
            accounts: summaries,
        };
        summary.follow_rows(store, &name, pool).map(|()| summary)
    }

    /// Lists the restated rows, and checks that each balance carries over from the file before.
    fn follow_rows(
        &mut self,
        store: &Store,
        name: &dyn Fn(usize) -> String,
        pool: &WorkerPool,
    ) -> Result<()> {
        // The account, the last balance with its file, and the amounts since.
        let (mut account, mut last, mut since) = (0, None::<(Amount, usize)>, Amount::ZERO);
        store.each(Classes::ALL, pool, |group| {
            let ((own_account, day), record) = (split_key(group.key), Record::read(group.details));
            if group.class == Fate::Restated as u8 {
                self.restated
                    .extend((self.restated.len() < 1000).then(|| (name(record.file), record.line)));
                return Ok(());
            }
            // Some processors are very slow to compare an empty string in one step.
            while self.accounts[account].name.bytes().ne(own_account.bytes()) {
                (account, last) = (account + 1, None);
            }
            since = since.plus(record.amount.unwrap_or_default())?;
            let Some(found) = record.balance else {
                return Ok(());
            };
            if let Some((before, _)) = last
                .replace((found, record.file))
                .filter(|(_, file)| *file != record.file)
            {
                // A card's balance rises with what is spent.
                let expected = before.plus(since)?;
                let is_broken = found != expected && found != before.minus(since)?;
                self.accounts[account]
                    .balance_breaks
                    .extend(is_broken.then(|| BalanceBreak {
                        date: date_of_day(day),
                        file: name(record.file),
                        line: record.line,
                        expected,
                        found,
                    }));
            }
            since = Amount::ZERO;
            Ok(())
        })
    }

    /// As `58 rows from 3 files; 1 restated`.
    pub fn headline(&self) -> String {
        let files: BTreeSet<_> = self
            .accounts
            .iter()
            .flat_map(|account| &account.pieces)
            .flat_map(|piece| &piece.files)
            .collect();
        let accounts = if self.accounts.len() > 1 {
            format!(" of {}", counted(self.accounts.len() as u64, "account"))
        } else {
            String::new()
        };
        let restated = if self.restated_rows > 0 {
            format!("; {} restated", grouped(self.restated_rows))
        } else {
            String::new()
        };
        format!(
            "{} from {}{accounts}{restated}",
            counted(self.rows, "row"),
            counted(files.len() as u64, "file")
        )
    }

    /// What needs a look, a sentence each.
    pub fn remarks(&self) -> Vec<String> {
        let some_of = |what: &str, items: &[String], all: u64| {
            (all > 0).then(|| format!("{what}: {}.", first_few(items, all)))
        };
        let some = |what: &str, items: Vec<String>| some_of(what, &items, items.len() as u64);
        let gaps = self.accounts.iter().flat_map(|account| {
            account.gaps.iter().map(|gap| {
                if self.accounts.len() > 1 {
                    format!("{gap} ({})", account.name)
                } else {
                    gap.to_string()
                }
            })
        });
        let breaks = self
            .accounts
            .iter()
            .flat_map(|account| &account.balance_breaks);
        let breaks = breaks.map(|at| {
            format!(
                "{} in {}, line {} ({} where {} was due)",
                at.date,
                at.file,
                at.line,
                at.found.grouped(),
                at.expected.grouped()
            )
        });
        let restated: Vec<_> = self
            .restated
            .iter()
            .map(|(file, line)| format!("{file}, line {line}"))
            .collect();
        let remarks = [
            some("The balance breaks", breaks.collect()),
            some(
                "Not used, as other parts are missing",
                self.incomplete.clone(),
            ),
            some("No file covers", gaps.collect()),
            some_of("Restated", &restated, self.restated_rows),
            some("Overshadowed", self.overshadowed.clone()),
            some("Not read", self.not_read.clone()),
        ];
        remarks.into_iter().flatten().collect()
    }
}

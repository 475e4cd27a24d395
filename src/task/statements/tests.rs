//! Tests of merging that need a small budget, or a look at the folder's table.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, SystemTime};

use fastrand::Rng;

use super::{Fate, Merged, merge};
use crate::budget::MIB;
use crate::format::Splitter;
use crate::reading::Source;
use crate::table::ConcernKind;
use crate::value::date_of_day;
use crate::workers::WorkerPool;

const HEADER: &str = "date,payee,amount";
const SMALL_BUDGET: usize = 100_000;
const HOUR: u64 = 3600;

fn write_file(folder: &Path, name: &str, text: &str, modified_seconds: u64) {
    let path = folder.join(name);
    fs::write(&path, text).unwrap();
    let file = fs::File::options().write(true).open(path).unwrap();
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(modified_seconds);
    file.set_modified(time).unwrap();
}

/// Returns the rows of one fate in order, each as its cells with commas between them.
fn rows_of(merged: &Merged, fate: Fate) -> Vec<String> {
    let mut splitter = Splitter::default();
    let rows = merged.view(fate).map(0..u64::MAX, |group| {
        let mut cells = Vec::new();
        merged.each_reported_cell(group, &mut splitter, |_, text, _| {
            cells.push(String::from_utf8_lossy(text).into_owned());
        })?;
        Ok(cells.join(","))
    });
    rows.unwrap()
}

/// Cuts rows with these sorted days into downloads. Some cover all days whole between them, and
/// the others start and end anywhere.
fn random_downloads(days: &[i32], random: &mut Rng) -> Vec<Range<usize>> {
    let mut downloads = Vec::new();
    let mut start = 0;
    while start < days.len() {
        let last_day = days[random.usize(start..days.len())];
        let end = days.partition_point(|day| *day <= last_day);
        downloads.push(start..end);
        start = end;
    }
    for _ in 0..random.usize(..6) {
        let start = random.usize(..days.len());
        downloads.push(start..random.usize(start..days.len()) + 1);
    }
    random.shuffle(&mut downloads);
    downloads
}

#[test]
fn overlapping_downloads_give_back_the_history() {
    for seed in 0..80 {
        let mut random = Rng::with_seed(seed);
        let mut days: Vec<_> = (0..random.usize(1..120))
            .map(|_| 20_000 + random.i32(..).rem_euclid(40))
            .collect();
        days.sort();
        // With so few payees and amounts, many days have the same payment twice.
        let mut history = Vec::new();
        for day in &days {
            let date = date_of_day(*day);
            let shop = random.u8(..3);
            history.push(format!("{date},Shop {shop},-{}.50", random.u8(..2)));
        }

        let folder = tempfile::tempdir().unwrap();
        let downloads = random_downloads(&days, &mut random);
        // Files that were copied together have times that say nothing about their order.
        let seconds_apart = if random.bool() { 1 } else { HOUR };
        for (number, positions) in (0..).zip(downloads) {
            let mut rows = history[positions].to_vec();
            if random.bool() {
                rows.reverse();
            }
            let text = format!("{HEADER}\n{}", rows.join("\n"));
            let name = format!("{number}.csv");
            write_file(folder.path(), &name, &text, number * seconds_apart);
        }

        let memory = random.choice([SMALL_BUDGET, 64 * MIB]).unwrap();
        let pool = WorkerPool::for_test(memory, 2);
        let merged = merge(&Source::new(folder.path()), &pool)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let mut found = Vec::new();
        for row in rows_of(&merged, Fate::Kept) {
            let without_origin: Vec<_> = row.split(',').take(3).collect();
            found.push(without_origin.join(","));
        }
        assert!(found.is_sorted_by_key(|row| &row[..10]));
        found.sort();
        history.sort();
        assert_eq!(found, history, "seed {seed}");
        assert_eq!(merged.summary.restated_rows, 0, "seed {seed}");
    }
}

#[test]
fn the_shortcut_for_agreed_days_changes_nothing() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let mut days: Vec<_> = (0..random.usize(1..80))
            .map(|_| 20_000 + random.i32(0..20))
            .collect();
        days.sort();
        let history: Vec<_> = days
            .iter()
            .map(|day| format!("{},Shop {},-1.50", date_of_day(*day), random.u8(..9)))
            .collect();
        let folder = tempfile::tempdir().unwrap();
        for (number, positions) in (0..).zip(random_downloads(&days, &mut random)) {
            let mut rows = history[positions].to_vec();
            let odd_row = random.usize(..rows.len());
            match random.u8(..6) {
                0 => rows[odd_row].push('1'),
                1 => rows.swap(odd_row, odd_row.saturating_sub(1)),
                2 => rows.reverse(),
                _ => {}
            }
            let text = format!("{HEADER}\n{}", rows.join("\n"));
            write_file(
                folder.path(),
                &format!("{number}.csv"),
                &text,
                number * HOUR,
            );
        }
        let outcome = |allows_shortcut| {
            let mut pool = WorkerPool::for_test(64 * MIB, 2);
            pool.allows_shortcut = allows_shortcut;
            let merged =
                merge(&Source::new(folder.path()), &pool).map_err(|error| error.to_string())?;
            let rows = [Fate::Kept, Fate::Restated].map(|fate| rows_of(&merged, fate));
            Ok::<_, String>((rows, format!("{:?}", merged.summary)))
        };
        assert_eq!(outcome(true), outcome(false), "seed {seed}");
    }
}

#[test]
fn a_day_that_is_too_large_for_memory_is_merged_like_any_other() {
    // Half of the rows are one payment, so that its copies alone are too many as well.
    let mut day = String::new();
    for number in 0..3000 {
        day += &format!("2026-01-05,Shop {number},-1.50\n2026-01-05,Toll,-2.00\n");
    }
    let folder = tempfile::tempdir().unwrap();
    let older = format!("{HEADER}\n{day}2026-01-05,Toll,-2.00\n");
    let newer = format!("{HEADER}\n{day}2026-01-05,Refund,9.00\n");
    write_file(folder.path(), "older.csv", &older, 0);
    write_file(folder.path(), "newer.csv", &newer, HOUR);

    let mut expected = Vec::new();
    for (line, row) in (2..).zip(newer.lines().skip(1)) {
        expected.push(format!("{row},newer.csv,{line}"));
    }
    for memory in [SMALL_BUDGET, 64 * MIB] {
        let pool = WorkerPool::for_test(memory, 2);
        let merged = merge(&Source::new(folder.path()), &pool).unwrap();
        assert!(rows_of(&merged, Fate::Kept) == expected);
        assert_eq!(
            rows_of(&merged, Fate::Restated),
            ["2026-01-05,Toll,-2.00,older.csv,6002"]
        );
    }
}

#[test]
fn concerns_travel_with_the_table() {
    let folder = tempfile::tempdir().unwrap();
    for (name, row) in [
        ("a.csv", "2026-01-02,5.00,105.00"),
        ("b.csv", "2026-01-09,-2.00,90.00"),
        ("c 1 of 2.csv", "2026-01-10,1.00,91.00"),
        ("quiet.csv", ""),
        ("letter.pdf", ""),
    ] {
        let text = format!("date,amount,balance\n{row}\n");
        write_file(folder.path(), name, &text, 0);
    }
    write_file(folder.path(), "empty.csv", "", 0);
    let source = Source::new(folder.path());
    let pool = WorkerPool::for_test(64 * MIB, 2);
    let merged = merge(&source, &pool).unwrap();
    let concerns = merged.table(&source, &pool).unwrap().concerns();
    assert_eq!(concerns, merged.summary.concerns);

    let kinds: Vec<_> = concerns.iter().map(|concern| concern.kind).collect();
    let expected = [
        ConcernKind::BalanceBreak,
        ConcernKind::Incomplete,
        ConcernKind::Gap,
        ConcernKind::NotRead,
    ];
    assert_eq!(kinds, expected);
    assert_eq!(concerns[3].message, "Not read: empty.csv.");
    assert_eq!(
        merged.summary.not_read,
        ["empty.csv", "letter.pdf", "quiet.csv"]
    );
}

#[test]
fn the_table_has_the_folders_opening_and_closing_balance() {
    let folder = tempfile::tempdir().unwrap();
    for (name, rows) in [
        ("a.csv", "2026-01-02,-2.00,103.00\n2026-01-02,5.00,105.00"),
        ("b.csv", "2026-01-09,-4.00,98.00\n2026-01-09,-1.00,102.00"),
    ] {
        let text = format!("date,amount,balance\n{rows}\n");
        write_file(folder.path(), name, &text, 0);
    }
    let source = Source::new(folder.path());
    let pool = WorkerPool::for_test(64 * MIB, 2);
    let table = merge(&source, &pool)
        .unwrap()
        .table(&source, &pool)
        .unwrap();
    assert_eq!(table.balances.opening, "100".parse().ok());
    assert_eq!(table.balances.closing, "98".parse().ok());
    assert_eq!(table.concerns(), []);
}

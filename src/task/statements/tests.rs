use std::time::{Duration, SystemTime};

use super::*;
use crate::value::date_of_day;

/// Cuts a known history, twins and all, into downloads that may start and end in mid-day.
#[test]
fn overlapping_downloads_give_back_the_history() {
    for seed in 0..80 {
        let (mut random, folder) = (fastrand::Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let mut days: Vec<_> = (0..random.usize(1..120))
            .map(|_| 20_000 + random.i32(..).rem_euclid(40))
            .collect();
        days.sort();
        let history: Vec<_> = days
            .iter()
            .map(|day| {
                format!(
                    "{},Shop {},-{}.50",
                    date_of_day(*day),
                    random.u8(..3),
                    random.u8(..2)
                )
            })
            .collect();
        // Some downloads cover all days whole between them, and the others are cut anywhere.
        let (mut downloads, mut start) = (Vec::new(), 0);
        while start < days.len() {
            let last_day = days[random.usize(start..days.len())];
            let end = days.partition_point(|day| *day <= last_day);
            downloads.push(std::mem::replace(&mut start, end)..end);
        }
        for _ in 0..random.usize(..6) {
            let start = random.usize(..days.len());
            downloads.push(start..random.usize(start..days.len()) + 1);
        }
        random.shuffle(&mut downloads);
        let copied_together = random.bool();
        for (at, rows) in downloads.into_iter().enumerate() {
            let (mut rows, path) = (
                history[rows].to_vec(),
                folder.path().join(format!("{at}.csv")),
            );
            if random.bool() {
                rows.reverse();
            }
            std::fs::write(&path, format!("date,payee,amount\n{}", rows.join("\n"))).unwrap();
            let time = SystemTime::UNIX_EPOCH
                + Duration::from_secs(at as u64 * if copied_together { 1 } else { 3600 });
            std::fs::File::options()
                .write(true)
                .open(path)
                .unwrap()
                .set_modified(time)
                .unwrap();
        }

        let merged = merge(
            &Source::new(folder.path()),
            &WorkerPool::for_test([100_000, 64_000_000][random.usize(..2)], 2),
        )
        .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let row = |group: &crate::engine::Group| {
            Ok(Splitter::default()
                .split(&group.first_row()?, RowFormat::COMMAS)
                .texts()[..3]
                .join(","))
        };
        let (mut got, mut want) = (
            merged.view(Fate::Kept).map(0..u64::MAX, row).unwrap(),
            history,
        );
        assert!(got.is_sorted_by_key(|row| &row[..10]));
        got.sort();
        want.sort();
        assert_eq!(
            (got, merged.summary.restated_rows),
            (want, 0),
            "seed {seed}"
        );
    }
}

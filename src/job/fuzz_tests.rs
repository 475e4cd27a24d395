//! Damaged files give a result or an error, and never a panic. `TIEOUT_FUZZ_SECONDS` makes each
//! test go on for that long, and a failure names its seed.

use std::time::Instant;

use fastrand::Rng;

use super::{Job, Summary, Task};
use crate::error::Error;
use crate::packed::PackedDeletionSet;
use crate::value::{DateOrder, Decimal, read_amount, read_date};

const TOKENS: [&str; 30] = [
    "\"",
    "\"\"",
    ",",
    ";",
    "\t",
    "\r",
    "\n",
    "\r\n",
    "\0",
    "\u{feff}",
    "\u{a0}",
    "−",
    "€",
    "(",
    ")",
    "-",
    ".",
    "/",
    ":",
    " ",
    "0",
    "99999999999999999999",
    "E+308",
    "CR",
    "Total",
    "sep=;\n",
    "Mär",
    "T24:00",
    "+14:00",
    "年",
];

fn fuzz(samples: &[&[u8]], rounds: u64, check: impl Fn(&[u8])) {
    let seconds =
        std::env::var("TIEOUT_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let started = Instant::now();
    for seed in (0..).take_while(|seed| *seed < rounds || started.elapsed().as_secs() < seconds) {
        let mut rng = Rng::with_seed(seed);
        let mut bytes = rng.choice(samples).unwrap().to_vec();
        for _ in 0..rng.usize(1..8) {
            let at = rng.usize(..=bytes.len());
            let span = at..bytes.len().min(at + rng.usize(..12).pow(rng.u32(..3)));
            let new = match rng.u8(..5) {
                0 => Vec::new(),
                1 => bytes[span.clone()].repeat(rng.usize(2..5)),
                2 => span.clone().map(|_| rng.u8(..)).collect(),
                _ => rng.choice(TOKENS).unwrap().into(),
            };
            bytes.splice(span, new);
        }
        let checked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(&bytes)));
        assert!(checked.is_ok(), "seed {seed}: {}", bytes.escape_ascii());
    }
}

#[test]
fn an_amount_that_is_read_is_written_and_read_back() {
    fuzz(
        &[
            b"-1,234.56",
            b"(1.234,56 EUR)",
            b"$12 CR",
            b"1'000.5-",
            b"1.5E+3",
        ],
        20_000,
        |cell| {
            for written in [Decimal::Point, Decimal::Comma]
                .into_iter()
                .filter_map(|mark| read_amount(cell, mark))
            {
                let text = written.amount.to_string();
                assert_eq!(
                    read_amount(text.as_bytes(), Decimal::Point).map(|again| again.amount),
                    Some(written.amount)
                );
            }
        },
    );
}

#[test]
fn any_date_that_is_read_has_a_day() {
    fuzz(
        &[
            b"2026-03-31",
            b"31/03/26 23:59",
            b"Mar 5, 2026",
            b"20260331",
            b"2026-03-31T10:00:00.5+02:00",
        ],
        20_000,
        |cell| {
            for order in [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd] {
                let day = read_date(cell).map(|written| written.moment(order).day());
                assert_eq!(
                    day.map(|day| crate::value::day_of(crate::value::date_of_day(day))),
                    day
                );
            }
        },
    );
}

#[test]
fn a_damaged_table_equals_itself_and_its_match_is_explained() {
    let (folder, bank) = (
        tempfile::tempdir().unwrap(),
        include_bytes!("../../fixtures/bank.csv"),
    );
    let (path, other) = (folder.path().join("a.csv"), folder.path().join("b.csv"));
    std::fs::write(&other, bank).unwrap();
    fuzz(
        &[
            bank,
            include_bytes!("../../fixtures/ledger.csv"),
            include_bytes!("../../fixtures/statement.csv"),
        ],
        150,
        |bytes| {
            std::fs::write(&path, bytes).unwrap();
            let compare = || Task::Compare(Default::default());
            for (task, second) in [
                (compare(), &path),
                (compare(), &other),
                (Task::Match(Box::default()), &other),
            ] {
                match Job::new(task, [&path, second])
                    .run(&Default::default())
                    .as_ref()
                    .map(|outcome| outcome.summary())
                {
                    Ok(Summary::Match(summary)) => assert!(summary.unexplained.is_zero()),
                    Ok(summary) => assert!(second != &path || !summary.has_differences()),
                    Err(error) => assert!(
                        !matches!(error, Error::Panic(_) | Error::Restart(_)),
                        "{error}"
                    ),
                }
            }
        },
    );
}

#[test]
fn a_damaged_set_is_refused() {
    let (folder, whole) = (
        tempfile::tempdir().unwrap(),
        include_bytes!("../../fixtures/frozen/users-v2.dat"),
    );
    let path = folder.path().join("set.dat");
    fuzz(&[whole], 300, |bytes| {
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(PackedDeletionSet::open(&path, None).is_ok(), bytes == whole);
    });
}

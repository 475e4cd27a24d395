//! Damaged files give a result or an error, and never a panic. `TIEOUT_FUZZ_SECONDS` makes each
//! test go on for that long, and a failure names its seed.

use std::fs;
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use fastrand::Rng;

use super::{Job, Summary, Task};
use crate::error::Error;
use crate::packed::PackedDeletionSet;
use crate::value::{DateOrder, Decimal, date_of_day, day_of, read_amount, read_date};

/// Text that means something to one of the readers, and so is likely to mislead it.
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

/// Checks at least `rounds` damaged copies of the samples.
fn fuzz(samples: &[&[u8]], rounds: u64, check: impl Fn(&[u8])) {
    let seconds = match std::env::var("TIEOUT_FUZZ_SECONDS") {
        Ok(seconds) => seconds.parse().unwrap(),
        Err(_) => 0,
    };
    let started = Instant::now();
    let mut seed = 0;
    while seed < rounds || started.elapsed().as_secs() < seconds {
        let mut random = Rng::with_seed(seed);
        let mut bytes = random.choice(samples).unwrap().to_vec();
        for _ in 0..random.usize(1..8) {
            damage(&mut bytes, &mut random);
        }
        let checked = panic::catch_unwind(AssertUnwindSafe(|| check(&bytes)));
        assert!(checked.is_ok(), "seed {seed}: {}", bytes.escape_ascii());
        seed += 1;
    }
}

/// Drops, repeats or replaces a stretch of bytes. Most stretches are short.
fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    let start = random.usize(..=bytes.len());
    let length = random.usize(..12).pow(random.u32(..3));
    let span = start..bytes.len().min(start + length);
    let replacement = match random.u8(..5) {
        0 => Vec::new(),
        1 => bytes[span.clone()].repeat(random.usize(2..5)),
        2 => span.clone().map(|_| random.u8(..)).collect(),
        _ => random.choice(TOKENS).unwrap().into(),
    };
    bytes.splice(span, replacement);
}

#[test]
fn an_amount_that_is_read_is_written_and_read_back() {
    let samples: [&[u8]; 5] = [
        b"-1,234.56",
        b"(1.234,56 EUR)",
        b"$12 CR",
        b"1'000.5-",
        b"1.5E+3",
    ];
    fuzz(&samples, 20_000, |cell| {
        for mark in [Decimal::Point, Decimal::Comma] {
            if let Some(written) = read_amount(cell, mark) {
                let text = written.amount.to_string();
                let again = read_amount(text.as_bytes(), Decimal::Point).unwrap();
                assert_eq!(again.amount, written.amount);
            }
        }
    });
}

#[test]
fn any_date_that_is_read_has_a_day() {
    let samples: [&[u8]; 5] = [
        b"2026-03-31",
        b"31/03/26 23:59",
        b"Mar 5, 2026",
        b"20260331",
        b"2026-03-31T10:00:00.5+02:00",
    ];
    fuzz(&samples, 20_000, |cell| {
        let Some(written) = read_date(cell) else {
            return;
        };
        for order in [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd] {
            let day = written.moment(order).day();
            assert_eq!(day_of(date_of_day(day)), day);
        }
    });
}

#[test]
fn a_damaged_table_equals_itself_and_its_match_is_explained() {
    let bank = include_bytes!("../../fixtures/bank.csv");
    let ledger = include_bytes!("../../fixtures/ledger.csv");
    let statement = include_bytes!("../../fixtures/statement.csv");
    let folder = tempfile::tempdir().unwrap();
    let damaged = folder.path().join("a.csv");
    let sound = folder.path().join("b.csv");
    fs::write(&sound, bank).unwrap();
    let compare = Task::Compare(Default::default());
    let jobs = [
        Job::new(compare.clone(), [&damaged, &damaged]),
        Job::new(compare, [&damaged, &sound]),
        Job::new(Task::Match(Box::default()), [&damaged, &sound]),
    ];
    fuzz(&[bank, ledger, statement], 150, |bytes| {
        fs::write(&damaged, bytes).unwrap();
        for job in &jobs {
            check_run(job);
        }
    });
}

fn check_run(job: &Job) {
    let outcome = match job.run(&Default::default()) {
        Ok(outcome) => outcome,
        Err(error @ (Error::Panic(_) | Error::Cancelled | Error::Unexplained { .. })) => {
            panic!("{error}")
        }
        Err(_) => return,
    };
    if let Summary::Match(summary) = outcome.summary() {
        assert!(summary.unexplained.is_zero());
    } else if let Summary::Compare(summary) = outcome.summary()
        && job.sources[0] == job.sources[1]
    {
        // The damage may well raise a concern, but no row can differ from itself.
        assert_eq!(summary.keys.differing(), 0);
    }
}

#[test]
fn a_damaged_set_is_refused() {
    let whole = include_bytes!("../../fixtures/frozen/users-v2.dat");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("set.dat");
    fuzz(&[whole], 300, |bytes| {
        fs::write(&path, bytes).unwrap();
        assert_eq!(PackedDeletionSet::open(&path, None).is_ok(), bytes == whole);
    });
}

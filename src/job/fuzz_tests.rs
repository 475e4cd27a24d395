//! Damaged files give a result or an error, and never a panic.

use std::fs;

use super::{Job, Summary, Task};
use crate::error::Error;
use crate::fuzzing::fuzz;
use crate::packed::PackedDeletionSet;
use crate::value::{DateOrder, Decimal, date_of_day, day_of, read_amount, read_date};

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

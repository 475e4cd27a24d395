use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;

use super::results::ResultGroup;
use super::side::{ItemSide, PerSide};
use super::{MatchStatus, Matching};
use crate::engine::{Classes, Group};
use crate::job::{Job, Task};
use crate::value::{Amount, date_of_day};

struct BookRow {
    text: String,
    /// The rows of one transaction are a true match.
    transaction: usize,
}

type Books = PerSide<Vec<BookRow>>;

/// 1 January 2026.
const FIRST_DAY: i32 = 20_454;

/// Makes a year with posting delays, recurring amounts, batches, fees, and missing references and
/// rows.
fn generate_books(seed: u64, transactions: usize) -> Books {
    let mut rng = Rng::with_seed(seed);
    let mut books = Books::default();
    for transaction in 0..transactions {
        add_transaction(&mut books, transaction, &mut rng);
    }
    rng.shuffle(&mut books.bank);
    rng.shuffle(&mut books.ledger);
    books
}

fn add_transaction(books: &mut Books, transaction: usize, rng: &mut Rng) {
    use ItemSide::{Bank, Ledger};
    let percentile = rng.u8(0..100);
    let party = rng.usize(0..40);
    let is_weekly = percentile >= 85;
    let day;
    let cents;
    let reference;
    if is_weekly {
        day = FIRST_DAY + (party % 7 + 7 * rng.usize(0..52)) as i32;
        cents = -2500 * (1 + party as i64);
        reference = String::new();
    } else {
        day = FIRST_DAY + rng.i32(0..364);
        cents = rng.i64(1000..900_000) * if rng.bool() { 1 } else { -1 };
        reference = format!("R{transaction}");
    }
    let posted = day + rng.i32(0..4);
    let mut add = |side: ItemSide, day: i32, reference: &str, text: &str, cents: i64| {
        let date = date_of_day(day);
        let amount = Amount::new(cents.into(), 2);
        let text = format!("{date},{reference},{text} party{party},{amount}");
        books[side].push(BookRow { text, transaction });
    };
    match percentile {
        0..2 => {}
        4..10 => {
            add(Ledger, day, &reference, "Part", cents / 3);
            add(Ledger, day, &reference, "Part", cents - cents / 3);
        }
        _ => add(Ledger, day, &reference, "Invoice", cents),
    }
    match percentile {
        0..2 => add(Bank, posted, &reference, "Charge", cents),
        2..4 => {}
        10..14 => add(Bank, posted, &reference, "Transfer", cents - 150),
        14..24 => add(Bank, posted, "NONREF", "Transfer", cents),
        24..30 => add(Bank, posted, "", &format!("Paid {reference}"), cents),
        _ => add(Bank, posted, &reference, "Transfer", cents),
    }
}

fn run(books: &Books, memory: &str, threads: usize) -> Arc<Matching> {
    let folder = tempfile::tempdir().unwrap();
    let paths = ItemSide::BOTH.map(|side| {
        let mut text = String::from("date,reference,description,amount\n");
        for row in &books[side] {
            text += &row.text;
            text += "\n";
        }
        let path = folder.path().join(format!("{}.csv", side.name()));
        std::fs::write(&path, text).unwrap();
        path
    });
    let mut job = Job::new(Task::Match(Box::default()), paths);
    job.budget.memory = Some(memory.parse().unwrap());
    job.budget.threads = Some(threads);
    job.run(&Default::default()).unwrap().findings().unwrap()
}

/// A match or an open item, with the texts of its rows.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SpelledGroup {
    status: MatchStatus,
    rows: Vec<String>,
}

/// Returns the groups in sorted order, having checked that each row is in just one.
fn checked_groups(books: &Books, matching: &Matching) -> Vec<SpelledGroup> {
    let mut uses = PerSide::from_fn(|side| vec![0; books[side].len()]);
    let spell = |group: &Group| {
        let group = ResultGroup::new(group);
        let mut rows = Vec::new();
        group.each_item(|item| {
            // The first row is on line 2.
            let position = item.row().line as usize - 2;
            uses[item.side][position] += 1;
            rows.push(books[item.side][position].text.clone());
            Ok(())
        })?;
        let status = group.status();
        Ok(SpelledGroup { status, rows })
    };
    let mut groups = matching.view(Classes::ALL).map(0..u64::MAX, spell).unwrap();
    assert!(uses.bank.iter().chain(&uses.ledger).all(|uses| *uses == 1));
    assert!(matching.summary.unexplained.is_zero());
    groups.sort();
    groups
}

fn assert_same_at_any_budget_or_order(mut books: Books) {
    let roomy = checked_groups(&books, &run(&books, "256MiB", 1));
    books.bank.reverse();
    books.ledger.reverse();
    assert!(roomy == checked_groups(&books, &run(&books, "4MiB", 3)));
}

#[test]
fn every_row_is_in_one_place_and_nothing_is_unexplained_at_any_budget_or_order() {
    for (seed, transactions) in (0..).zip([30, 300, 3000, 20_000]) {
        assert_same_at_any_budget_or_order(generate_books(seed, transactions));
    }
}

#[test]
fn a_group_that_the_engine_puts_on_disk_is_matched_like_one_in_memory() {
    let mut books = Books::default();
    for transaction in 0..4000 {
        for (side, delay) in ItemSide::BOTH.into_iter().zip([1, 0]) {
            let date = date_of_day(FIRST_DAY + delay + transaction as i32 / 100);
            let text = format!("{date},,member {transaction},9.99");
            books[side].push(BookRow { text, transaction });
        }
    }
    assert_same_at_any_budget_or_order(books);
}

/// Returns books of `rows` a side in which no amount of one side is on the other.
fn unmatched_books(rows: usize) -> Books {
    let mut rng = Rng::with_seed(3);
    let mut books = Books::default();
    for transaction in 0..rows {
        for (side, cents) in ItemSide::BOTH.into_iter().zip([1, 3]) {
            let date = date_of_day(FIRST_DAY + rng.i32(0..100));
            let amount = Amount::new(rng.i128(1..100_000_000) * 4 + cents, 2);
            let text = format!("{date},,{}{},{amount}", side.name(), rng.lowercase());
            books[side].push(BookRow { text, transaction });
        }
    }
    books
}

#[test]
fn batches_are_found_in_every_window_and_when_they_fit_in_none() {
    let mut books = unmatched_books(9000);
    let mut expected_rows = Vec::new();
    for (day, wage_count) in [(5, 60), (40, 30_000), (70, 700), (95, 90)] {
        let wages = (0..wage_count).map(|wage| -(150_001 + 7 * wage + i128::from(day)));
        let mut add = |side: ItemSide, day: i32, text: String, cents: i128| {
            let text = format!(
                "{},{text},{}",
                date_of_day(FIRST_DAY + day),
                Amount::new(cents, 2)
            );
            books[side].push(BookRow {
                text,
                transaction: 0,
            });
        };
        add(
            ItemSide::Bank,
            day + 1,
            ",BACS BULK".into(),
            wages.clone().sum(),
        );
        for cents in wages {
            add(ItemSide::Ledger, day, ",Net pay".into(), cents);
        }
        expected_rows.push(wage_count as usize + 1);
    }
    let groups = checked_groups(&books, &run(&books, "16MiB", 2));
    let matched = groups
        .iter()
        .filter(|group| group.status == MatchStatus::Matched);
    let payrolls = matched.filter(|group| group.rows[0].contains("BACS"));
    let rows: Vec<usize> = payrolls.map(|group| group.rows.len()).collect();
    assert_eq!(rows, expected_rows);
    assert_same_at_any_budget_or_order(books);
}

#[test]
fn among_many_thousands_of_one_amount_and_day_each_name_finds_its_own() {
    let mut rng = Rng::with_seed(5);
    let mut words = |count: usize| -> Vec<String> {
        (0..count)
            .map(|_| (0..7).map(|_| rng.lowercase()).collect())
            .collect()
    };
    let [first_names, surnames] = [words(100), words(120)];
    let mut books = Books::default();
    for transaction in 0..first_names.len() * surnames.len() {
        let first = &first_names[transaction % first_names.len()];
        let last = &surnames[transaction / first_names.len()];
        let texts = [
            format!("DD {last} {first}").to_uppercase(),
            format!("{first} {last}"),
        ];
        for (side, text) in ItemSide::BOTH.into_iter().zip(texts) {
            // Each side lacks some members.
            if transaction % 100 != transaction / 100 % 50 + 50 * side.source() {
                let text = format!("2026-03-02,,{text},9.99");
                books[side].push(BookRow { text, transaction });
            }
        }
    }
    let (right, made, true_matches) = score(&books);
    assert!(
        right == made && right * 100 >= true_matches * 99,
        "{right} of {made} and {true_matches}"
    );
}

#[test]
fn automatic_matches_are_right_and_nearly_all_are_found() {
    let (right, made, true_matches) = score(&generate_books(9, 12_000));
    assert!(
        right * 1000 >= made * 999 && right * 100 >= true_matches * 97,
        "{right} of {made} and {true_matches}"
    );
}

/// Returns how many firm matches are right, how many were made, and how many are true.
fn score(books: &Books) -> (usize, usize, usize) {
    let mut transactions = BTreeMap::<usize, Vec<String>>::new();
    for row in books.bank.iter().chain(&books.ledger) {
        let rows = transactions.entry(row.transaction).or_default();
        rows.push(row.text.clone());
    }
    // Recurring transactions can have equal rows, so the true matches are counted by their texts.
    let mut unfound = BTreeMap::<Vec<String>, usize>::new();
    for mut rows in transactions.into_values().filter(|rows| rows.len() > 1) {
        rows.sort();
        *unfound.entry(rows).or_default() += 1;
    }
    let true_matches: usize = unfound.values().sum();

    let mut made = 0;
    let mut right = 0;
    for mut group in checked_groups(books, &run(books, "64MiB", 2)) {
        if group.status.counts_as_open() {
            continue;
        }
        made += 1;
        group.rows.sort();
        if let Some(left) = unfound.get_mut(&group.rows)
            && *left > 0
        {
            *left -= 1;
            right += 1;
        }
    }
    (right, made, true_matches)
}

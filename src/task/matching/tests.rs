use std::collections::BTreeMap;

use fastrand::Rng;

use super::assign::{self, Node};
use super::*;
use crate::engine::Classes;
use crate::job::{Job, Task};
use crate::value::{Amount, date_of_day};
use crate::workers::WorkerPool;

/// The most pairs and then the least distance, by trying everything.
fn best(bank: &[Node], ledger: &mut [Node], days: u32) -> (u32, i64) {
    let Some((first, rest)) = bank.split_first() else {
        return (0, 0);
    };
    let mut found = best(rest, ledger, days);
    for at in 0..ledger.len() {
        let distance = first.day.abs_diff(ledger[at].day);
        if ledger[at].spare > 0 && first.fits(&ledger[at]) && distance <= days {
            ledger[at].spare -= 1;
            let (pairs, saved) = best(rest, ledger, days);
            found = found.max((pairs + 1, saved - i64::from(distance)));
            ledger[at].spare += 1;
        }
    }
    found
}

#[test]
fn near_dates_give_the_most_pairs_and_then_the_least_distance() {
    let pool = WorkerPool::for_test(4 << 20, 1);
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let node = |_| Node {
            day: rng.i32(0..12),
            half: rng.u8(0..2),
            has_reference: rng.u8(0..4) == 0,
            spare: rng.u32(1..3),
        };
        let mut nodes: Vec<_> = (0..8).map(node).collect();
        nodes.sort_by_key(|node| node.day);
        let bank: Vec<_> = nodes
            .iter()
            .filter(|node| node.half == 0)
            .flat_map(|node| vec![*node; node.spare as usize])
            .collect();
        let expected = best(&bank, &mut nodes.clone(), 3);
        let flows = assign::most_pairs(&mut nodes, 3, &pool).unwrap();
        let distance = |flow: &assign::Flow| {
            i64::from(nodes[flow.ends[0]].day.abs_diff(nodes[flow.ends[1]].day) * flow.pairs)
        };
        assert_eq!(
            (
                flows.iter().map(|flow| flow.pairs).sum(),
                -flows.iter().map(distance).sum::<i64>()
            ),
            expected,
            "seed {seed}"
        );
    }
}

/// Each side's rows, with the number of the transaction that each belongs to.
type Books = [Vec<(String, usize)>; 2];

/// A year with posting delays, recurring amounts, batches, fees, missing references and missing rows.
fn books(seed: u64, transactions: usize) -> Books {
    let (mut rng, mut books) = (Rng::with_seed(seed), Books::default());
    for truth in 0..transactions {
        let (kind, party) = (rng.u8(0..100), rng.usize(0..40));
        let is_recurring = kind >= 85;
        let day = if is_recurring {
            (party % 7 + 7 * rng.usize(0..52)) as i32
        } else {
            rng.i32(0..364)
        } + 20_454;
        let cents = if is_recurring {
            -2500 * (1 + party as i64)
        } else {
            rng.i64(1000..900_000) * if rng.bool() { 1 } else { -1 }
        };
        let reference = if is_recurring {
            String::new()
        } else {
            format!("R{truth}")
        };
        let mut add = |side: usize, day: i32, reference: &str, text: &str, cents: i64| {
            let (date, amount) = (date_of_day(day), Amount::new(cents.into(), 2));
            books[side].push((
                format!("{date},{reference},{text} party{party},{amount}"),
                truth,
            ));
        };
        let posted = day + rng.i32(0..4);
        match kind {
            0..2 => add(0, posted, &reference, "Charge", cents),
            2..4 => add(1, day, &reference, "Invoice", cents),
            4..10 => [cents / 3, cents - cents / 3]
                .into_iter()
                .for_each(|part| add(1, day, &reference, "Part", part)),
            _ => add(1, day, &reference, "Invoice", cents),
        }
        match kind {
            0..4 => {}
            10..14 => add(0, posted, &reference, "Transfer", cents - 150),
            14..24 => add(0, posted, "NONREF", "Transfer", cents),
            24..30 => add(0, posted, "", &format!("Paid {reference}"), cents),
            _ => add(0, posted, &reference, "Transfer", cents),
        }
    }
    books.iter_mut().for_each(|rows| rng.shuffle(rows));
    books
}

fn run(books: &Books, memory: u64, threads: usize) -> Arc<Matching> {
    let folder = tempfile::tempdir().unwrap();
    let paths = SIDES.map(|side| folder.path().join(format!("{side}.csv")));
    for (path, rows) in paths.iter().zip(books) {
        let rows: Vec<_> = rows.iter().map(|(row, _)| &row[..]).collect();
        std::fs::write(
            path,
            format!("date,reference,description,amount\n{}\n", rows.join("\n")),
        )
        .unwrap();
    }
    let mut job = Job::new(Task::Match(Box::default()), paths);
    (job.budget.memory, job.budget.threads) =
        (Some(format!("{memory}MiB").parse().unwrap()), Some(threads));
    job.run(&Default::default()).unwrap().findings().unwrap()
}

/// Each group's status, and its rows by side and position.
fn groups(matching: &Matching) -> Vec<(MatchStatus, Vec<(usize, usize)>)> {
    let group = |group: &crate::engine::Group| {
        let mut rows = Vec::new();
        Found(group).each(|item| {
            rows.push((item.side.into(), item.row().1 as usize - 2));
            Ok(())
        })?;
        Ok((Found(group).status(), rows))
    };
    matching.view(Classes::ALL).map(0..u64::MAX, group).unwrap()
}

#[test]
fn every_row_is_in_one_place_and_nothing_is_unexplained_at_any_budget_or_order() {
    for seed in 0..4 {
        let mut books = books(seed, [30, 300, 3000, 20_000][seed as usize]);
        let spelled = |books: &Books, matching: &Matching| {
            let mut rows: Vec<_> = groups(matching)
                .into_iter()
                .flat_map(|(_, rows)| rows)
                .collect();
            rows.sort();
            assert!(
                rows.into_iter()
                    .eq((0..2).flat_map(|side| (0..books[side].len()).map(move |at| (side, at))))
            );
            assert!(matching.summary.unexplained.is_zero());
            let texts = |rows: Vec<(usize, usize)>| {
                rows.iter()
                    .map(|(side, at)| books[*side][*at].0.clone())
                    .collect::<Vec<_>>()
            };
            let mut all: Vec<_> = groups(matching)
                .into_iter()
                .map(|(status, rows)| (status, texts(rows)))
                .collect();
            all.sort();
            all
        };
        let roomy = spelled(&books, &run(&books, 256, 1));
        books.iter_mut().for_each(|rows| rows.reverse());
        assert!(roomy == spelled(&books, &run(&books, 4, 3)), "seed {seed}");
    }
}

#[test]
fn automatic_matches_are_right_and_nearly_all_are_found() {
    let books = books(9, 12_000);
    let mut truths = BTreeMap::<usize, Vec<&str>>::new();
    books
        .iter()
        .flatten()
        .for_each(|(row, truth)| truths.entry(*truth).or_default().push(row));
    let mut true_matches = BTreeMap::<Vec<&str>, usize>::new();
    for mut rows in truths.into_values().filter(|rows| rows.len() > 1) {
        rows.sort();
        *true_matches.entry(rows).or_default() += 1;
    }
    let (all, mut made, mut right) = (true_matches.values().sum::<usize>(), 0, 0);
    for (_, rows) in groups(&run(&books, 64, 2))
        .into_iter()
        .filter(|(status, _)| !MatchStatus::UNSETTLED.has(*status as u8))
    {
        let mut rows: Vec<_> = rows
            .into_iter()
            .map(|(side, at)| &books[side][at].0[..])
            .collect();
        rows.sort();
        made += 1;
        if let Some(left) = true_matches.get_mut(&rows).filter(|left| **left > 0) {
            (*left, right) = (*left - 1, right + 1);
        }
    }
    println!("{right} right of {made} made, of {all} true");
    assert!(right * 1000 >= made * 999 && right * 100 >= all * 95);
}

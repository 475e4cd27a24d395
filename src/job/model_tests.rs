//! The engine against a plain model in memory, over random rows, orders, budgets and threads.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;
use crate::engine::{Classes, View};
use crate::task::compare::{Details, SplitLine, Status};

type Rows = Vec<(String, String, i64)>;

/// Rows of (key, note, cents). Some runs have one giant key, and some have long keys or notes.
fn sources(random: &mut Rng, count: usize) -> Vec<Rows> {
    let (rows, keys) = (random.usize(..9000), 1 + random.usize(..6000));
    let (giant, stem, drift) = (
        random.u8(..4) == 0,
        "k".repeat([1, 1, 40, 600][random.usize(..4)]),
        [0, 1, 30, 100][random.usize(..4)],
    );
    let row = |random: &mut Rng| {
        let key = if giant && random.bool() {
            7
        } else {
            random.usize(..keys)
        };
        (
            format!("{stem}{key}"),
            ["a", "b,c", "é \"d\"", "e\nf", "longer words"][random.usize(..5)].to_owned(),
            random.i64(-3..300),
        )
    };
    let base: Rows = (0..rows / (1 + stem.len() / 200))
        .map(|_| row(random))
        .collect();
    let order = random.u8(..4);
    let source = |_| {
        let kept: Rows = base
            .iter()
            .filter(|_| random.u8(..100) >= drift)
            .cloned()
            .collect();
        let mut rows = [
            kept,
            (0..base.len() * drift as usize / 100)
                .map(|_| row(random))
                .collect(),
        ]
        .concat();
        random.shuffle(&mut rows);
        if order > 0 {
            rows.sort_by(|a, b| a.0.cmp(&b.0));
        }
        if order == 1 && !rows.is_empty() {
            rows.rotate_left(1);
        }
        rows
    };
    (0..count).map(source).collect()
}

/// With `respell`, the later sources have other delimiters, column orders and decimal marks.
fn open(
    sources: &[Rows],
    respell: bool,
    folder: &tempfile::TempDir,
    pool: &WorkerPool,
) -> Vec<Table> {
    let write = |(at, rows): (usize, &Rows)| {
        let (path, other) = (folder.path().join(format!("{at}.csv")), respell && at > 0);
        let mut out = csv::WriterBuilder::new()
            .delimiter(if other { b';' } else { b',' })
            .from_path(&path)
            .unwrap();
        let amount = |cents: i64| {
            crate::Amount::new(cents.into(), 2)
                .to_string()
                .replace('.', if other { "," } else { "." })
        };
        for mut record in [["id", "note", "amount"].map(String::from)]
            .into_iter()
            .chain(
                rows.iter()
                    .map(|row| [row.0.clone(), row.1.clone(), amount(row.2)]),
            )
        {
            record.rotate_left(usize::from(other));
            out.write_record(record).unwrap();
        }
        Source::new(path)
    };
    Table::open_all(
        &sources.iter().enumerate().map(write).collect::<Vec<_>>(),
        |_| Expectation::default(),
        pool,
    )
    .unwrap()
}

fn random_pool(random: &mut Rng) -> WorkerPool {
    WorkerPool::for_test(
        [200_000, 1_000_000, 64_000_000][random.usize(..3)],
        random.usize(1..5),
    )
}

/// Each key's rows, source by source.
fn grouped(sources: &[Rows]) -> BTreeMap<String, Vec<Vec<(String, i64)>>> {
    let mut groups = BTreeMap::new();
    for (source, rows) in sources.iter().enumerate() {
        for (key, note, cents) in rows {
            groups
                .entry(key.clone())
                .or_insert_with(|| vec![Vec::new(); sources.len()])[source]
                .push((note.clone(), *cents));
        }
    }
    groups
}

/// What is left of each side once the rows that all sides have are taken out, sorted.
fn left_over(sides: &[Vec<(String, i64)>]) -> Vec<Vec<(String, i64)>> {
    let mut copies = BTreeMap::new();
    for (source, side) in sides.iter().enumerate() {
        side.iter()
            .for_each(|row| copies.entry(row).or_insert_with(|| vec![0; sides.len()])[source] += 1);
    }
    let side = |source: usize| {
        copies
            .iter()
            .flat_map(|(row, counts)| {
                vec![(*row).clone(); counts[source] - counts.iter().min().unwrap()]
            })
            .collect()
    };
    (0..sides.len()).map(side).collect()
}

#[test]
fn comparing_equals_the_model() {
    for seed in 0..60 {
        let (random, folder) = (&mut Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let count = if seed % 4 == 3 { 3 } else { 2 };
        let (sources, pool) = (sources(random, count), random_pool(random));
        let options = Compare {
            sum: Some("amount".into()),
            all: seed % 5 == 4,
            ..Compare::default()
        };
        let request = options
            .request(Request {
                key: vec!["id".into()],
                ..Request::default()
            })
            .unwrap();
        let got = compare::compare(
            &mut open(&sources, random.bool(), &folder, &pool),
            &request,
            &options,
            random.bool(),
            &pool,
        )
        .unwrap();

        let groups = grouped(&sources);
        let verdict = |(key, sides): (&String, &Vec<Vec<_>>)| {
            let status = match sides.iter().filter(|side| !side.is_empty()).count() {
                _ if sides[0].is_empty() => Status::OnlyRight,
                1 => Status::OnlyLeft,
                _ => Status::Changed,
            };
            let totals: Vec<i64> = sides
                .iter()
                .map(|side| side.iter().map(|row: &(String, i64)| row.1).sum())
                .collect();
            Some((key.clone(), status, left_over(sides), totals))
                .filter(|(_, _, rest, _)| rest.iter().any(|side| !side.is_empty()))
        };
        let want: Vec<_> = groups.iter().filter_map(verdict).collect();

        let cents = |amount: crate::Amount| amount.units_at(2).unwrap() as i64;
        let stored =
            View::new(got.store.clone(), Status::NOT_EQUAL).map(0..u64::MAX, |group| {
                let mut sides = vec![Vec::new(); count];
                for line in SplitLine::all_in(&got.schema, group, 0..u64::MAX)?
                    .iter()
                    .filter(|line| line.status != Status::Equal)
                {
                    for (source, side) in sides.iter_mut().enumerate() {
                        let cell = |column: usize| line.cell(&got.schema.shown[column], source);
                        side.extend(cell(1).zip(cell(2)).map(|(note, amount)| {
                            (note.to_owned(), cents(amount.parse().unwrap()))
                        }));
                    }
                }
                sides.iter_mut().for_each(|side| side.sort());
                let totals = Details::read(group.details)
                    .totals
                    .iter()
                    .map(|totals| cents(totals.single().unwrap()))
                    .collect();
                Ok((
                    String::from_utf8_lossy(group.key).into_owned(),
                    Status::ALL[usize::from(group.class)],
                    sides,
                    totals,
                ))
            });
        assert!(stored.unwrap() == want, "seed {seed}");
        assert_eq!(
            got.summary.keys.equal as usize,
            groups.len() - want.len(),
            "seed {seed}"
        );
        assert_eq!(
            got.store.count() as usize,
            if options.all {
                groups.len()
            } else {
                want.len()
            },
            "seed {seed}"
        );
        assert!(got.summary.unexplained.unwrap().is_zero(), "seed {seed}");
        for (source, (rows, summary)) in sources.iter().zip(got.summary.sources).enumerate() {
            let unmatched = want
                .iter()
                .map(|(_, _, rest, _)| rest[source].len() as u64)
                .sum();
            assert_eq!(
                (summary.rows, summary.unmatched_rows),
                (rows.len() as u64, Some(unmatched)),
                "seed {seed}"
            );
            assert_eq!(
                cents(summary.sum.unwrap().single().unwrap()),
                rows.iter().map(|row| row.2).sum::<i64>(),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn subtracting_equals_the_model() {
    for seed in 100..140 {
        let (random, folder) = (&mut Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let (sources, pool, each) = (sources(random, 2), random_pool(random), random.bool());
        let request = Request {
            key: vec!["id".into()],
            purpose: Purpose::Ids,
            ..Request::default()
        };
        let (options, depth) = (
            Subtract {
                each,
                ..Subtract::default()
            },
            [Depth::List, Depth::Review][random.usize(..2)],
        );
        let got = subtract::subtract(
            &open(&sources, random.bool(), &folder, &pool),
            &request,
            &options,
            depth,
            &pool,
        )
        .unwrap();

        let left = |sides: &[Vec<_>]| {
            if each || sides[1].is_empty() {
                sides[0].len().saturating_sub(sides[1].len()) as u64
            } else {
                0
            }
        };
        let want: Vec<_> = grouped(&sources)
            .into_iter()
            .map(|(key, sides)| (key.into_bytes(), left(&sides)))
            .filter(|(_, rows)| *rows > 0)
            .collect();
        let stored = View::new(got.store.clone(), Classes::ALL).map(0..u64::MAX, |group| {
            Ok((group.key.to_vec(), group.line_count))
        });
        assert!(stored.unwrap() == want, "seed {seed}");
        assert_eq!(
            got.summary.result,
            want.iter().map(|(_, rows)| rows).sum::<u64>(),
            "seed {seed}"
        );
    }
}

#[test]
fn the_subtractor_equals_a_set_difference_on_any_bytes() {
    let random = &mut Rng::with_seed(5);
    let mut items = |count| {
        (0..count)
            .map(|_| {
                (0..random.usize(..9))
                    .map(|_| [0, 1, b'\n', 0xFF][random.usize(..4)])
                    .collect()
            })
            .collect::<Vec<Vec<u8>>>()
    };
    let (have, take) = (items(300_000), items(40_000));
    let subtractor = crate::Subtractor::new(std::env::temp_dir(), 4 << 20);
    let got = subtractor
        .subtract(
            have.iter().map(Ok::<_, Error>),
            take.iter().map(Ok::<_, Error>),
        )
        .unwrap();
    let [have, take] = [have, take].map(std::collections::BTreeSet::from_iter);
    assert!(got.map(Result::unwrap).eq(have.difference(&take).cloned()));

    let failing = [Ok("a"), Err(std::io::Error::other("the crawl broke off"))];
    assert!(matches!(
        subtractor.subtract([Ok::<_, Error>("b")], failing),
        Err(Error::Iterator(_))
    ));
}

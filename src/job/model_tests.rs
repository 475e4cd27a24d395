//! The engine against a plain model in memory, over random rows, orders, budgets and threads.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::*;
use crate::Amount;
use crate::engine::{Classes, Group, Store, View};
use crate::error::Error;
use crate::schema::Purpose;
use crate::table::Table;
use crate::task::Definition;
use crate::task::Findings;
use crate::task::compare::{self, Compare, Comparison, Details, SplitLine, Status};
use crate::task::subtract::{self, Depth, Subtract};
use crate::workers::WorkerPool;

const NOTES: [&str; 5] = ["a", "b,c", "é \"d\"", "e\nf", "longer words"];
const TOLERANCE_CENTS: i64 = 2;

/// A row without its key.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Posting {
    note: String,
    cents: i64,
}

#[derive(Clone)]
struct KeyedPosting {
    key: String,
    posting: Posting,
}

/// One key's postings, source by source.
type Sides = Vec<Vec<Posting>>;

#[derive(Clone, Copy)]
enum RowOrder {
    Shuffled,
    Sorted,
    /// The merge gets as far as the last line before it has to give up.
    SortedButForLastRow,
}

/// What the sources of one run have in common.
struct Shape {
    key_count: usize,
    key_prefix: String,
    /// Half of all rows have one key, which is then too large for a small budget.
    has_large_key: bool,
    /// How many rows each source loses, gains and alters.
    drift_percent: usize,
    order: RowOrder,
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

impl Shape {
    fn random(random: &mut Rng) -> Shape {
        use RowOrder::*;
        Shape {
            key_count: random.usize(1..=6000),
            key_prefix: "k".repeat(pick(random, &[1, 1, 40, 600])),
            has_large_key: random.u8(..4) == 0,
            drift_percent: pick(random, &[0, 1, 30, 100]),
            order: pick(random, &[Shuffled, Sorted, Sorted, SortedButForLastRow]),
        }
    }

    fn row(&self, random: &mut Rng) -> KeyedPosting {
        let number = if self.has_large_key && random.bool() {
            7
        } else {
            random.usize(..self.key_count)
        };
        KeyedPosting {
            key: format!("{}{number}", self.key_prefix),
            posting: Posting {
                note: pick(random, &NOTES).to_owned(),
                cents: random.i64(-3..300),
            },
        }
    }

    /// Returns a drifted copy of `base`. Rows are altered so slightly that the options matter.
    fn source(&self, base: &[KeyedPosting], random: &mut Rng) -> Vec<KeyedPosting> {
        let mut rows = Vec::new();
        for row in base {
            if random.usize(..100) < self.drift_percent {
                continue;
            }
            let mut row = row.clone();
            if random.usize(..100) < self.drift_percent {
                if random.bool() {
                    row.posting.cents += random.i64(1..=2 * TOLERANCE_CENTS);
                } else {
                    row.posting.note = pick(random, &NOTES).to_owned();
                }
            }
            rows.push(row);
        }
        for _ in 0..base.len() * self.drift_percent / 100 {
            rows.push(self.row(random));
        }
        random.shuffle(&mut rows);
        if !matches!(self.order, RowOrder::Shuffled) {
            rows.sort_by(|a, b| a.key.cmp(&b.key));
        }
        if matches!(self.order, RowOrder::SortedButForLastRow) && !rows.is_empty() {
            rows.rotate_left(1);
        }
        rows
    }
}

/// Random sources, written to files, and a random budget to run them in.
struct Trial {
    seed: u64,
    random: Rng,
    sources: Vec<Vec<KeyedPosting>>,
    files: Vec<Source>,
    pool: WorkerPool,
    _folder: tempfile::TempDir,
}

impl Trial {
    fn new(seed: u64, source_count: usize, most_rows: usize) -> Trial {
        let mut random = Rng::with_seed(seed);
        let shape = Shape::random(&mut random);
        let row_count = random.usize(..most_rows) / (1 + shape.key_prefix.len() / 200);
        let base: Vec<_> = (0..row_count).map(|_| shape.row(&mut random)).collect();
        let folder = tempfile::tempdir().unwrap();
        let is_respelled = random.bool();
        let mut sources = Vec::new();
        let mut files = Vec::new();
        for source in 0..source_count {
            let rows = shape.source(&base, &mut random);
            let path = folder.path().join(format!("{source}.csv"));
            if is_respelled && source > 0 {
                write_csv(&rows, &CONTINENTAL, &path);
            } else {
                write_csv(&rows, &ENGLISH, &path);
            }
            sources.push(rows);
            files.push(Source::new(path));
        }
        let memory = pick(&mut random, &[200_000, 1_000_000, 64_000_000]);
        Trial {
            seed,
            pool: WorkerPool::for_test(memory, random.usize(1..5)),
            random,
            sources,
            files,
            _folder: folder,
        }
    }

    fn tables(&self) -> Vec<Table> {
        Table::open_all(&self.files, |_| Expectation::default(), &self.pool).unwrap()
    }

    fn by_key(&self) -> BTreeMap<String, Sides> {
        let mut keys = BTreeMap::new();
        for (source, rows) in self.sources.iter().enumerate() {
            for row in rows {
                let no_rows = || vec![Vec::new(); self.sources.len()];
                let sides = keys.entry(row.key.clone()).or_insert_with(no_rows);
                sides[source].push(row.posting.clone());
            }
        }
        keys
    }

    fn compare(&self, options: &Compare, context: bool) -> Comparison {
        let base = Request {
            key: vec!["id".into()],
            ..Request::default()
        };
        let request = options.request(base).unwrap();
        compare::compare(&mut self.tables(), &request, options, context, &self.pool).unwrap()
    }

    fn subtract(&self, options: &Subtract, depth: Depth) -> subtract::Subtraction {
        let request = Request {
            key: vec!["id".into()],
            purpose: Purpose::Ids,
            ..Request::default()
        };
        let settings = subtract::Settings {
            request: &request,
            options,
            spares: &Default::default(),
            earlier_lists: None,
            depth,
        };
        subtract::subtract(&self.tables(), settings, &self.pool).unwrap()
    }
}

struct Dialect {
    delimiter: u8,
    decimal_mark: &'static str,
    /// How many columns move from the start to the end.
    rotation: usize,
}

const ENGLISH: Dialect = Dialect {
    delimiter: b',',
    decimal_mark: ".",
    rotation: 0,
};

const CONTINENTAL: Dialect = Dialect {
    delimiter: b';',
    decimal_mark: ",",
    rotation: 1,
};

fn write_csv(rows: &[KeyedPosting], dialect: &Dialect, path: &std::path::Path) {
    let mut out = csv::WriterBuilder::new()
        .delimiter(dialect.delimiter)
        .from_path(path)
        .unwrap();
    let mut write = |mut cells: [&str; 3]| {
        cells.rotate_left(dialect.rotation);
        out.write_record(cells).unwrap();
    };
    write(["id", "note", "amount"]);
    for KeyedPosting { key, posting } in rows {
        let amount = Amount::new(posting.cents.into(), 2).to_string();
        write([
            key,
            &posting.note,
            &amount.replace('.', dialect.decimal_mark),
        ]);
    }
}

fn cents(amount: Amount) -> i64 {
    amount.units_at(2).unwrap() as i64
}

/// What a comparison says about a key that is not equal.
#[derive(Debug, PartialEq)]
struct Finding {
    status: Status,
    /// The postings that did not cancel, sorted, and without their notes unless those are compared.
    left_over: Sides,
    total_cents: Vec<i64>,
}

fn as_compared(mut postings: Vec<Posting>, options: &Compare) -> Vec<Posting> {
    if options.by_total || !options.ignore.is_empty() {
        for posting in &mut postings {
            posting.note.clear();
        }
    }
    postings.sort();
    postings
}

/// Returns what is left of each side once the postings that all sides have are taken out.
fn cancel(sides: &Sides) -> Sides {
    let mut copies = BTreeMap::new();
    for (source, side) in sides.iter().enumerate() {
        for posting in side {
            copies.entry(posting).or_insert(vec![0; sides.len()])[source] += 1;
        }
    }
    let mut left_over = vec![Vec::new(); sides.len()];
    for (posting, counts) in copies {
        let cancelled = counts.iter().min().unwrap();
        for (side, count) in left_over.iter_mut().zip(&counts) {
            side.extend(vec![posting.clone(); count - cancelled]);
        }
    }
    left_over
}

/// Whether each sorted side can be paired with the first within the tolerance.
fn can_pair_within_tolerance(sides: &Sides) -> bool {
    let is_near = |(a, b): (&Posting, &Posting)| {
        a.note == b.note && (a.cents - b.cents).abs() <= TOLERANCE_CENTS
    };
    let first = &sides[0];
    sides
        .iter()
        .all(|side| side.len() == first.len() && side.iter().zip(first).all(is_near))
}

/// The model's verdict: `None` for an equal key.
fn expected_finding(sides: &Sides, options: &Compare) -> Option<Finding> {
    let mut left_over: Sides = sides
        .iter()
        .map(|side| as_compared(side.clone(), options))
        .collect();
    if !options.group {
        left_over = cancel(&left_over);
    }
    if left_over.iter().all(Vec::is_empty) {
        return None;
    }
    let total_cents: Vec<i64> = sides
        .iter()
        .map(|side| side.iter().map(|posting| posting.cents).sum())
        .collect();
    let gaps = total_cents.iter().map(|sum| (sum - total_cents[0]).abs());
    let widest_gap = gaps.max().unwrap();
    let present = sides.iter().filter(|side| !side.is_empty()).count();
    let is_everywhere = present == sides.len();
    if options.by_total && is_everywhere && widest_gap == 0 {
        return None;
    }
    let is_near = if options.by_total {
        is_everywhere && widest_gap <= TOLERANCE_CENTS
    } else {
        !options.group && can_pair_within_tolerance(&left_over)
    };
    let status = if sides[0].is_empty() {
        Status::OnlyRight
    } else if present == 1 {
        Status::OnlyLeft
    } else if is_near && !options.tolerance.is_empty() {
        Status::Tolerated
    } else {
        Status::Changed
    };
    Some(Finding {
        status,
        left_over,
        total_cents,
    })
}

fn stored_finding(comparison: &Comparison, group: &Group) -> Result<Finding> {
    let schema = &comparison.schema;
    let mut left_over = vec![Vec::new(); schema.sides.len()];
    for line in SplitLine::all_in(schema, group, 0..u64::MAX)? {
        if line.status == Status::Equal {
            continue;
        }
        for (source, side) in left_over.iter_mut().enumerate() {
            if let Some(note) = line.cell(&schema.shown[1], source)
                && let Some(amount) = line.cell(&schema.shown[2], source)
            {
                side.push(Posting {
                    note: note.to_owned(),
                    cents: cents(amount.parse().unwrap()),
                });
            }
        }
    }
    let totals = Details::read(group.details).totals;
    Ok(Finding {
        status: Status::ALL[usize::from(group.class)],
        left_over: left_over
            .into_iter()
            .map(|side| as_compared(side, &comparison.options))
            .collect(),
        total_cents: totals
            .iter()
            .map(|totals| cents(totals.single().unwrap()))
            .collect(),
    })
}

fn check_comparison(mut trial: Trial, options: &Compare) {
    let context = trial.random.bool();
    let got = trial.compare(options, context);
    let case = format!("seed {} with {options:?}", trial.seed);

    let keys = trial.by_key();
    let mut expected = Vec::new();
    for (key, sides) in &keys {
        if let Some(finding) = expected_finding(sides, options) {
            expected.push((key.clone(), finding));
        }
    }
    let stored = View::new(got.store.clone(), Status::NOT_EQUAL).map(0..u64::MAX, |group| {
        let key = String::from_utf8_lossy(group.key).into_owned();
        Ok((key, stored_finding(&got, group)?))
    });
    let stored = stored.unwrap();
    assert_eq!(stored.len(), expected.len(), "{case}");
    for ((stored_key, stored), (key, expected)) in stored.iter().zip(&mut expected) {
        // Several rows a side are paired greedily, which may miss a pairing within tolerance.
        let may_be_missed = !options.by_total && expected.left_over[0].len() > 1;
        if may_be_missed && (expected.status, stored.status) == (Status::Tolerated, Status::Changed)
        {
            expected.status = Status::Changed;
        }
        assert_eq!((stored_key, stored), (&*key, &*expected), "{case}");
    }

    let equal_keys = keys.len() - expected.len();
    assert_eq!(got.summary.keys.equal as usize, equal_keys, "{case}");
    let kept_equal_keys = if options.all { equal_keys } else { 0 };
    let kept_keys = expected.len() + kept_equal_keys;
    assert_eq!(got.store.count() as usize, kept_keys, "{case}");
    assert!(got.summary.unexplained.unwrap().is_zero(), "{case}");
    for (source, summary) in got.summary.sources.into_iter().enumerate() {
        let rows = &trial.sources[source];
        let unmatched_rows = expected
            .iter()
            .map(|(_, finding)| finding.left_over[source].len() as u64)
            .sum();
        let sum: i64 = rows.iter().map(|row| row.posting.cents).sum();
        assert_eq!(summary.rows, rows.len() as u64, "{case}");
        assert_eq!(summary.unmatched_rows, Some(unmatched_rows), "{case}");
        assert_eq!(cents(summary.sum.unwrap().single().unwrap()), sum, "{case}");
    }
}

fn source_count(seed: u64) -> usize {
    if seed % 4 == 3 { 3 } else { 2 }
}

fn summing() -> Compare {
    Compare {
        sum: Some("amount".into()),
        ..Compare::default()
    }
}

/// Returns a mix of the options on which the verdict branches.
fn random_options(random: &mut Rng) -> Compare {
    let mut options = summing();
    options.all = random.u8(..5) == 0;
    match random.u8(..5) {
        0 => options.group = true,
        1 | 2 => options.by_total = true,
        _ => {}
    }
    if random.bool() {
        let tolerance = Amount::new(TOLERANCE_CENTS.into(), 2);
        options.tolerance.insert("amount".into(), tolerance);
    }
    if random.bool() {
        options.ignore.push("note".into());
    }
    options
}

#[test]
fn comparing_equals_the_model() {
    for seed in 0..60 {
        let mut options = summing();
        options.all = seed % 5 == 4;
        check_comparison(Trial::new(seed, source_count(seed), 9000), &options);
    }
}

#[test]
fn comparing_by_total_in_groups_with_a_tolerance_or_ignoring_a_column_equals_the_model() {
    for seed in 200..300 {
        let mut trial = Trial::new(seed, source_count(seed), 2500);
        let options = random_options(&mut trial.random);
        check_comparison(trial, &options);
    }
}

/// Returns everything that a store holds about each group, as text. The rows that cancelled
/// stand in a fixed order, as theirs depends on which of them the engine took out.
fn contents(store: &std::sync::Arc<Store>) -> Vec<String> {
    let describe = |group: &Group| {
        let mut text = format!("{:?} {} {:?}", group.key, group.class, group.details);
        let mut cancelled = Vec::new();
        group.each_line(|line| {
            if line.class == Status::Equal as u8 {
                cancelled.extend(line.rows().map(|row| format!("{row:?}")));
            } else {
                let rows: Vec<_> = line.rows().collect();
                text += &format!(" {} {:?} {rows:?}", line.class, line.note);
            }
            Ok(())
        })?;
        cancelled.sort();
        Ok(text + &cancelled.concat())
    };
    let view = View::new(store.clone(), Classes::ALL);
    view.map(0..u64::MAX, describe).unwrap()
}

#[test]
fn the_shortcut_for_identical_rows_changes_no_result() {
    for seed in 400..440 {
        let mut trial = Trial::new(seed, source_count(seed), 1500);
        let compare = random_options(&mut trial.random);
        let context = trial.random.bool();
        let subtract = Subtract {
            each: trial.random.bool(),
            ..Subtract::default()
        };
        let results = |trial: &Trial| {
            let compared = trial.compare(&compare, context);
            let subtracted = trial.subtract(&subtract, Depth::Quick);
            let holds = subtracted.holds().to_vec();
            let groups = [contents(&compared.store), contents(&subtracted.store)].concat();
            ((compared.summary, subtracted.summary, holds), groups)
        };
        let (summaries, groups) = results(&trial);
        trial.pool.allows_shortcut = false;
        let (plain_summaries, plain_groups) = results(&trial);
        assert_eq!(summaries, plain_summaries, "seed {seed}");
        assert_eq!(groups.len(), plain_groups.len(), "seed {seed}");
        for (group, plain) in groups.iter().zip(&plain_groups) {
            assert_eq!(group, plain, "seed {seed}");
        }
    }
}

#[test]
fn subtracting_equals_the_model() {
    for seed in 100..140 {
        let mut trial = Trial::new(seed, 2, 9000);
        let options = Subtract {
            each: trial.random.bool(),
            ..Subtract::default()
        };
        let depth = pick(
            &mut trial.random,
            &[Depth::List, Depth::Quick, Depth::Exact],
        );
        let got = trial.subtract(&options, depth);

        let mut expected = Vec::new();
        for (key, sides) in trial.by_key() {
            let surplus = sides[0].len().saturating_sub(sides[1].len()) as u64;
            if surplus > 0 && (options.each || sides[1].is_empty()) {
                expected.push((key.into_bytes(), surplus));
            }
        }
        let stored = View::new(got.store.clone(), Classes::ALL).map(0..u64::MAX, |group| {
            Ok((group.key.to_vec(), group.line_count))
        });
        assert!(stored.unwrap() == expected, "seed {seed}");
        let lines: u64 = expected.iter().map(|(_, lines)| lines).sum();
        assert_eq!(got.summary.result, lines, "seed {seed}");
    }
}

fn random_byte_strings(random: &mut Rng, count: usize) -> Vec<Vec<u8>> {
    let mut strings = vec![Vec::new(); count];
    for string in &mut strings {
        for _ in 0..random.usize(..9) {
            string.push(pick(random, &[0, 1, b'\n', 0xFF]));
        }
    }
    strings
}

#[test]
fn the_subtractor_equals_a_set_difference_on_any_bytes() {
    let mut random = Rng::with_seed(5);
    let have = random_byte_strings(&mut random, 300_000);
    let take = random_byte_strings(&mut random, 40_000);
    let subtractor = crate::Subtractor::new(std::env::temp_dir(), 4 << 20);
    let got = subtractor
        .subtract(
            have.iter().map(Ok::<_, Error>),
            take.iter().map(Ok::<_, Error>),
        )
        .unwrap();
    let [have, take] = [have, take].map(BTreeSet::from_iter);
    assert!(got.map(Result::unwrap).eq(have.difference(&take).cloned()));

    let failing = [Ok("a"), Err(std::io::Error::other("the crawl broke off"))];
    assert!(matches!(
        subtractor.subtract([Ok::<_, Error>("b")], failing),
        Err(Error::Iterator(_))
    ));
}

//! Holds a roll-forward, with and without its shortcut, to a plain model.

use std::collections::BTreeMap;
use std::fmt::Write;

use fastrand::Rng;

use super::shortcut::Shortcut;
use crate::budget::{KIB, MIB};
use crate::reading::{Expectation, Source};
use crate::schema::{Request, Schema};
use crate::table::Table;
use crate::task::compare::{Compare, Comparison, Status, compare};
use crate::value::Amount;
use crate::workers::WorkerPool;

/// Some files, and what each key's amounts in them net to in each currency.
struct Model {
    /// The rows of each file.
    files: Vec<Vec<String>>,
    nets: BTreeMap<String, BTreeMap<&'static str, Amount>>,
}

impl Model {
    fn new(random: &mut Rng) -> Model {
        let mut model = Model {
            files: vec![Vec::new(); random.usize(3..5)],
            nets: BTreeMap::new(),
        };
        for number in 0..random.usize(100..250) {
            model.add_account(&key_of(number, random), random);
        }
        let is_sorted = random.bool();
        for rows in &mut model.files {
            if is_sorted {
                rows.sort();
            } else {
                random.shuffle(rows);
            }
        }
        model
    }

    fn add_account(&mut self, key: &str, random: &mut Rng) {
        let closing = self.files.len() - 1;
        let currencies: &[&'static str] = match random.u8(..6) {
            0 => &["EUR", "USD"],
            1 => &["USD"],
            _ => &["EUR"],
        };
        for currency in currencies {
            let mut balance = Amount::ZERO;
            for _ in 0..random.usize(1..6) {
                let amount = any_amount(random);
                balance = balance.plus(amount).unwrap();
                self.add_row(random.usize(..closing), key, amount, currency);
            }
            match random.u8(..16) {
                0 => {}
                1 => self.add_row(closing, key, any_amount(random), currency),
                2 => self.add_row(closing, key, balance, "CHF"),
                _ => self.add_row(closing, key, balance, currency),
            }
        }
    }

    fn add_row(&mut self, file: usize, key: &str, amount: Amount, currency: &'static str) {
        self.files[file].push(format!("{key},{amount},{currency}"));
        let is_closing = file == self.files.len() - 1;
        let by_currency = self.nets.entry(key.trim().to_owned()).or_default();
        let net = by_currency.entry(currency).or_default();
        *net = net.plus(if is_closing { -amount } else { amount }).unwrap();
    }

    fn wrong_keys(&self) -> Vec<String> {
        let mut keys = Vec::new();
        for (key, by_currency) in &self.nets {
            if by_currency.values().any(|net| !net.is_zero()) {
                keys.push(key.clone());
            }
        }
        keys
    }

    fn open(&self, folder: &tempfile::TempDir, pool: &WorkerPool) -> Vec<Table> {
        let mut tables = Vec::new();
        for (number, rows) in self.files.iter().enumerate() {
            let mut text = "account,amount,currency\n".to_owned();
            for row in rows {
                writeln!(text, "{row}").unwrap();
            }
            let path = folder.path().join(format!("{number}.csv"));
            std::fs::write(&path, text).unwrap();
            tables.push(Table::open(&Source::new(path), &Expectation::default(), pool).unwrap());
        }
        tables
    }
}

/// The long keys differ only in the middle, which the table does not hold in its entries.
fn key_of(number: usize, random: &mut Rng) -> String {
    match random.u8(..7) {
        _ if number == 0 => String::new(),
        0 => format!("k{}", number % 90),
        1 => format!("AC{number:04}"),
        2 => format!(" AC{number:010} "),
        3 => format!("branch-north-{number:04}-current-account"),
        4 => format!("{0}{number}{0}", "x".repeat(140)),
        _ => format!("AC{number:010}"),
    }
}

fn any_amount(random: &mut Rng) -> Amount {
    let units = random.i128(-90_000..90_000);
    match random.u8(..30) {
        0 => Amount::new(0, 2),
        1 => Amount::new(units, 0),
        2 => Amount::new(units, 4),
        3 => Amount::new(units, 8),
        // Two of these are too much for the table, and one of the next is.
        4 | 5 => Amount::new(900_000_000_000_000 + units, 2),
        6 => Amount::new(units * 1_000_000_000_000, 2),
        _ => Amount::new(units, 2),
    }
}

fn changed_keys(comparison: &Comparison, pool: &WorkerPool) -> Vec<String> {
    let by_worker = comparison
        .store
        .visit(Status::NOT_EQUAL, pool, Vec::new, |keys, group| {
            keys.push(String::from_utf8_lossy(group.key).replace('\0', ""));
            Ok(())
        });
    let mut keys = by_worker.unwrap().concat();
    keys.sort();
    keys
}

#[test]
fn the_result_is_the_models_with_the_shortcut_without_it_and_when_it_gives_up() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..8 {
        let mut random = Rng::with_seed(seed);
        let model = Model::new(&mut random);
        let options = Compare {
            roll_forward: vec!["amount".to_owned(); model.files.len()],
            ..Compare::default()
        };
        let shared = Request {
            key: vec!["account".to_owned()],
            ..Request::default()
        };
        let request = options.roll_forward_request(shared).unwrap();
        let mut summaries = Vec::new();
        // Under the second budget, the workers must hand in their tables on the way.
        let cases = [
            (4 * MIB, true),
            (400 * KIB, true),
            (32 * KIB, true),
            (MIB, false),
        ];
        for (memory, allows_shortcut) in cases {
            let mut pool = WorkerPool::for_test(memory, random.usize(1..5));
            pool.allows_shortcut = allows_shortcut;
            let mut tables = model.open(&folder, &pool);
            let comparison = compare(&mut tables, &request, &options, false, &pool).unwrap();
            assert_eq!(
                changed_keys(&comparison, &pool),
                model.wrong_keys(),
                "seed {seed}"
            );
            assert_eq!(comparison.summary.keys.total(), model.nets.len() as u64);

            let schema = Schema::new(&tables, &request).unwrap();
            let shortcut = Shortcut::take(&tables, &schema, &pool).unwrap();
            let proven = shortcut.map_or(0, |shortcut| shortcut.equal_keys);
            assert_eq!(
                proven > 20,
                memory > 32 * KIB,
                "seed {seed}, {memory} bytes"
            );
            summaries.push(comparison.summary);
        }
        assert!(summaries.iter().all(|summary| *summary == summaries[0]));
    }
}

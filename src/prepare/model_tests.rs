//! Random steps on random tables, against a plain model that takes one step at a time.

use std::collections::BTreeMap;
use std::path::Path;

use fastrand::Rng;
use regex::Regex;

use super::{Manner, apply};
use crate::budget::MIB;
use crate::reading::{Expectation, Extract, Filter, Source, Step, ValueCells};
use crate::table::Table;
use crate::value::Amount;
use crate::workers::WorkerPool;

const TEXTS: [&str; 12] = [
    "", "", "ab", "AB", "x-1", "7", "a+b%21", "é-ü", "q,\"r\"", "k\nl", "x-y-z", "abcdefgh",
];
const CODES: [(&str, &str); 3] = [("7", "seven"), ("x-1", "one"), ("é-ü", "7")];
/// The model holds amounts with this many decimals, which is more than its steps can give them.
const SCALE: u8 = 18;

#[derive(Debug, Clone, PartialEq)]
enum Cell {
    Text(String),
    Number(Option<i128>),
}

#[derive(Clone)]
struct ModelRow {
    line: u64,
    cells: BTreeMap<String, Cell>,
    is_dropped: bool,
}

impl ModelRow {
    fn text(&self, column: &str) -> String {
        match &self.cells[column] {
            Cell::Text(text) => text.trim().to_owned(),
            Cell::Number(_) => unreachable!("steps on text get columns of text"),
        }
    }

    fn number(&self, column: &str) -> Option<i128> {
        match self.cells[column] {
            Cell::Number(number) => number,
            Cell::Text(_) => unreachable!("steps on amounts get columns of amounts"),
        }
    }

    fn passes(&self, filter: &Filter) -> bool {
        let Some(column) = &filter.column else {
            return Some(self.text("day")) >= filter.from && Some(self.text("day")) <= filter.to;
        };
        if let Some(least) = &filter.from {
            return self
                .number(column)
                .is_some_and(|number| number >= units_of(least));
        }
        let text = self.text(column).to_lowercase();
        filter.is.contains(&text)
            || filter.contains.iter().any(|part| text.contains(part))
            || filter.blank == Some(text.is_empty())
    }
}

fn units_of(text: &str) -> i128 {
    text.parse::<Amount>().unwrap().units_at(SCALE).unwrap()
}

fn part_of(text: &str, extract: &Extract) -> Option<String> {
    let characters: Vec<char> = text.chars().collect();
    match extract {
        Extract {
            first: Some(count), ..
        } => Some(characters.iter().take(*count).collect()),
        Extract {
            last: Some(count), ..
        } => Some(
            characters[characters.len().saturating_sub(*count)..]
                .iter()
                .collect(),
        ),
        Extract {
            before: Some(mark), ..
        } => text.split(mark).next().map(str::to_owned),
        Extract {
            after: Some(mark), ..
        } => text.split_once(mark).map(|(_, rest)| rest.to_owned()),
        Extract { pattern, .. } => {
            Some(Regex::new(pattern.as_ref()?).unwrap().captures(text)?[1].to_owned())
        }
    }
}

/// Returns the cell that a step gives a row. `above` is the last text that was not blank.
fn cell_after(step: &Step, row: &ModelRow, above: &mut String) -> Cell {
    let column = step.columns()[0];
    let text = match step {
        Step::Multiply { by, .. } => {
            return Cell::Number(
                row.number(column)
                    .map(|number| number * by.units_at(2).unwrap() / 100),
            );
        }
        Step::Add { minus, .. } => {
            let (added, taken) = (row.number(column), row.number(&minus[0]));
            return Cell::Number(
                added
                    .or(taken)
                    .map(|_| added.unwrap_or(0) - taken.unwrap_or(0)),
            );
        }
        Step::Join { columns, with, .. }
            if columns.iter().any(|column| !row.text(column).is_empty()) =>
        {
            Vec::from_iter(columns.iter().map(|column| row.text(column))).join(with)
        }
        Step::FillDown { .. } => {
            if !row.text(column).is_empty() && !row.is_dropped {
                *above = row.text(column);
            }
            above.clone()
        }
        _ if row.text(column).is_empty() => String::new(),
        Step::Pad { width, .. } => format!("{:0>1$}", row.text(column), usize::from(*width)),
        Step::Extract(extract) => match part_of(&row.text(column), extract) {
            None if step.target().is_none_or(|target| target == column) => row.text(column),
            part => part.unwrap_or_default(),
        },
        Step::Replace {
            text: Some(text),
            with,
            ..
        } => row.text(column).replace(text, with),
        Step::Replace {
            pattern: Some(pattern),
            with,
            ..
        } => Regex::new(pattern)
            .unwrap()
            .replace_all(&row.text(column), with)
            .into_owned(),
        Step::DecodeUrl { .. } => {
            percent_encoding::percent_decode_str(&row.text(column).replace('+', " "))
                .decode_utf8()
                .unwrap()
                .into_owned()
        }
        _ => {
            let code = CODES.iter().find(|(code, _)| *code == row.text(column));
            code.map_or(row.text(column), |(_, meaning)| (*meaning).to_owned())
        }
    };
    Cell::Text(text.trim().to_owned())
}

fn take_step(step: &Step, rows: &mut [ModelRow]) {
    let mut above = String::new();
    for row in rows {
        match step {
            Step::KeepRows(filter) => row.is_dropped |= !row.passes(filter),
            Step::DropRows(filter) => row.is_dropped |= row.passes(filter),
            _ => {
                let cell = cell_after(step, row, &mut above);
                row.cells
                    .insert(step.target().unwrap_or(step.columns()[0]).to_owned(), cell);
            }
        }
    }
}

/// The columns that a random step can choose from, to which it may add one.
struct Columns {
    texts: Vec<String>,
    amounts: Vec<String>,
}

fn random_step(random: &mut Rng, columns: &mut Columns, table: &Path) -> Step {
    let choice = random.u8(..15);
    let known = if choice < 3 {
        &mut columns.amounts
    } else {
        &mut columns.texts
    };
    let mut pick = || random.choice(known.iter()).unwrap().clone();
    let (column, other) = (pick(), pick());
    let filter = Filter {
        column: Some(column.clone()),
        ..Filter::default()
    };
    let into = match random.u8(..4) {
        0 => Some(format!("{}{}", known[0], known.len())),
        1 => Some(other.clone()),
        _ => None,
    };
    let mut extract = Extract {
        column: column.clone(),
        into: into.clone(),
        ..Extract::default()
    };
    match random.u8(..5) {
        0 => extract.first = Some(2),
        1 => extract.last = Some(3),
        2 => extract.before = Some("-".into()),
        3 => extract.after = Some("-".into()),
        _ => extract.pattern = Some("[ax](.)".into()),
    }
    let step = match choice {
        0 => Step::Multiply {
            column,
            by: Amount::new(random.choice([1, -100, 250, 10_000]).unwrap(), 2),
            into,
        },
        1 => Step::Add {
            plus: vec![column],
            minus: vec![other],
            into,
        },
        2 => Step::KeepRows(Filter {
            from: Some("-2.5".into()),
            ..filter
        }),
        3 => Step::DropRows(Filter {
            is: vec!["ab".into(), "seven".into()],
            ..filter
        }),
        4 => Step::KeepRows(Filter {
            contains: vec!["-".into(), "b".into()],
            ..filter
        }),
        5 => Step::DropRows(Filter {
            blank: Some(true),
            ..filter
        }),
        6 => Step::KeepRows(Filter::booked(
            "2026-03-05".parse().ok(),
            "2026-03-22".parse().ok(),
        )),
        7 => Step::FillDown { column, into },
        8 => Step::Pad {
            column,
            width: 4,
            with: '0',
            into,
        },
        9 => Step::Join {
            columns: vec![column, other],
            with: "/".into(),
            into,
        },
        10 => Step::Extract(extract),
        11 => Step::Replace {
            column,
            text: Some("-".into()),
            pattern: None,
            with: "$1".into(),
            into,
        },
        12 => Step::Replace {
            column,
            text: None,
            pattern: Some("(.)b".into()),
            with: "<$1>".into(),
            into,
        },
        13 => Step::DecodeUrl { column, into },
        _ => Step::Translate {
            column,
            table: table.to_owned(),
            codes: Default::default(),
            into,
        },
    };
    if let Some(target) = step
        .target()
        .filter(|target| !known.iter().any(|name| name == target))
    {
        known.push(target.to_owned());
    }
    step
}

fn random_table(random: &mut Rng, path: &Path) -> Vec<ModelRow> {
    let mut file = csv::Writer::from_path(path).unwrap();
    file.write_record(["day", "s", "t", "amount", "fee"])
        .unwrap();
    let mut rows = Vec::new();
    let mut line = 2;
    // The longer tables have several blocks, with stretches of blanks that cross their ends.
    for number in 0..random.choice([30, 300, 5000]).unwrap() {
        let day = format!("2026-03-{:02}", random.u8(1..29));
        let first = if number / 1500 == 1 {
            ""
        } else {
            random.choice(TEXTS).unwrap()
        };
        let second = random.choice(TEXTS).unwrap();
        let mut amount = || Amount::new(random.i128(-900..9000), random.u8(..3)).to_string();
        let (amount, fee) = (
            amount(),
            if number % 3 == 0 {
                amount()
            } else {
                String::new()
            },
        );
        file.write_record([&day, first, second, &amount, &fee])
            .unwrap();
        let number_in = |text: &str| Cell::Number((!text.is_empty()).then(|| units_of(text)));
        let cells = [
            ("day", Cell::Text(day)),
            ("s", Cell::Text(first.into())),
            ("t", Cell::Text(second.into())),
            ("amount", number_in(&amount)),
            ("fee", number_in(&fee)),
        ];
        let cells = cells.map(|(name, cell)| (name.to_owned(), cell)).into();
        rows.push(ModelRow {
            line,
            cells,
            is_dropped: false,
        });
        line += 1 + format!("{first}{second}").matches('\n').count() as u64;
    }
    rows
}

#[test]
fn steps_equal_the_plain_model() {
    let folder = tempfile::tempdir().unwrap();
    let (path, codes) = (folder.path().join("a.csv"), folder.path().join("codes.csv"));
    let pairs: String = CODES
        .map(|(code, meaning)| format!("{code},{meaning}\n"))
        .concat();
    std::fs::write(&codes, pairs).unwrap();
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let mut rows = random_table(&mut random, &path);
        let mut columns = Columns {
            texts: vec!["s".into(), "t".into()],
            amounts: vec!["amount".into(), "fee".into()],
        };
        let steps = Vec::from_iter(
            (0..random.u8(1..7)).map(|_| random_step(&mut random, &mut columns, &codes)),
        );
        for step in &steps {
            take_step(step, &mut rows);
        }

        let pool = WorkerPool::for_test(MIB, random.usize(1..4));
        let as_read = Table::open(&Source::new(&path), &Expectation::default(), &pool).unwrap();
        let table = apply(as_read, &steps, Manner::WHOLE, &pool).unwrap();
        let mut expected = rows.iter().filter(|row| !row.is_dropped);
        let scan = table.scan(&pool).unwrap();
        scan.each_row(&pool, |row| {
            let model = expected.next().expect("no row is made up");
            let mut cells = BTreeMap::new();
            for (position, name) in table.column_names().into_iter().enumerate() {
                let text = row.cells.text(position).trim().to_owned();
                let cell = if columns.amounts.contains(&name) {
                    Cell::Number((!text.is_empty()).then(|| units_of(&text)))
                } else {
                    Cell::Text(text)
                };
                cells.insert(name, cell);
            }
            assert_eq!(
                (row.line, &cells),
                (model.line, &model.cells),
                "seed {seed}: {steps:?}"
            );
            Ok(())
        })
        .unwrap();
        assert!(expected.next().is_none(), "seed {seed}: {steps:?}");

        let dropped = rows.iter().filter(|row| row.is_dropped);
        assert_eq!(
            scan.summary().prepared.dropped_rows.unwrap_or(0),
            dropped.clone().count() as u64
        );
        let last_amounts = columns.amounts.last().unwrap();
        let field = table.settled_amounts(ValueCells::Cell(table.require(last_amounts).unwrap()));
        let total = table
            .dropped_total(&field, &pool)
            .unwrap()
            .unwrap_or_default();
        let expected_total = dropped.filter_map(|row| row.number(last_amounts)).sum();
        assert_eq!(
            total.get(Default::default()),
            Amount::new(expected_total, SCALE),
            "seed {seed}: {steps:?}"
        );
    }
}

//! Holds both readers, at any number of workers, to a plain model.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::budget::MIB;
use crate::format::{Choices, DeclaredLayout, Input, Records, open};
use crate::workers::WorkerPool;

type Row = BTreeMap<String, String>;

/// `rarity` lets new fields turn up all through a file.
fn document(random: &mut Rng, depth: usize, rarity: u32) -> Value {
    let mut members = Map::new();
    for _ in 0..random.usize(1..5) {
        let name = match random.u32(..rarity) {
            0 => format!("rare{}", random.u8(..)),
            _ => format!("f{}", random.u8(..4)),
        };
        let value = match random.u8(..7) {
            0 => Value::Null,
            1 if depth < 2 => document(random, depth + 1, rarity),
            2 => json!([random.u8(..), "a b"]),
            3 => json!(f64::from(random.i16(..)) / 4.0),
            4 => json!("a \"b\"\né"),
            _ => json!(random.u64(..)),
        };
        members.insert(name, value);
    }
    Value::Object(members)
}

fn flatten(value: &Value, path: &str, row: &mut Row) {
    match value {
        Value::Null => {}
        Value::Object(members) => {
            for (name, member) in members {
                flatten(member, &super::fields::path_of(path, name), row);
            }
        }
        Value::String(text) => drop(row.insert(path.to_owned(), text.clone())),
        other => drop(row.insert(path.to_owned(), other.to_string())),
    }
}

/// Returns the columns, and each row's cells that are not blank.
fn read(text: &str, only_columns: &[String], threads: usize) -> (Vec<String>, Vec<Row>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), text).unwrap();
    let pool = WorkerPool::for_test(MIB, threads);
    let choices = Choices {
        only_columns,
        ..Choices::default()
    };
    let contents = open(&Input::open(file.path(), &pool).unwrap(), &choices, &pool).unwrap();
    let (Records::Typed(typed), DeclaredLayout::Fields(names)) =
        (contents.records, contents.layout)
    else {
        panic!("it is not read as documents");
    };
    let mut rows = Vec::new();
    let visited = typed.each_row(&pool, |row| {
        let cells = names.iter().cloned().zip(row.cells.texts());
        rows.push(cells.filter(|(_, cell)| !cell.is_empty()).collect());
        Ok(())
    });
    visited.unwrap();
    (names, rows)
}

#[test]
fn documents_give_the_same_rows_and_columns_however_they_are_read() {
    for seed in 0..4 {
        let mut random = Rng::with_seed(seed);
        let documents: Vec<Value> = (0..3000).map(|_| document(&mut random, 0, 500)).collect();
        let mut expected = vec![Row::new(); documents.len()];
        for (document, row) in documents.iter().zip(&mut expected) {
            flatten(document, "", row);
        }
        let lines: String = documents
            .iter()
            .map(|document| format!("{document}\n"))
            .collect();
        let answer =
            serde_json::to_string_pretty(&json!({"took": 3, "page": {"hits": documents}})).unwrap();

        let alone = read(&lines, &[], 1);
        assert!(alone.1 == expected, "seed {seed}");
        assert!(read(&lines, &[], 4) == alone, "seed {seed}");
        assert!(read(&answer, &[], 1) == alone, "seed {seed}");

        let wanted = ["f1".to_owned(), "f2.f0".to_owned()];
        let (_, some) = read(&lines, &wanted, 3);
        assert_eq!(some.len(), expected.len());
        for (found, whole) in some.iter().zip(&expected) {
            assert!(
                wanted.iter().all(|name| found.get(name) == whole.get(name)),
                "seed {seed}"
            );
        }
    }
}

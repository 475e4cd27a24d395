//! The count of cells that are equal in value but written differently.

use serde_json::{Value, json};

use crate::folder::{Folder, lines};

/// Returns the counts, which must be the same however the comparison is run.
#[track_caller]
fn counts(a: &str, b: &str, key: &str) -> Value {
    let folder = Folder::pair(a, b);
    let count = |options: &str| {
        folder.json(&format!("compare a.csv b.csv {key} {options}"))["equal_by_value"].clone()
    };
    let counts = count("");
    assert_eq!(count("--all"), counts);
    assert_eq!(count("--threads 1 --memory 16MiB"), counts);
    counts
}

#[test]
fn each_column_has_its_count_and_a_changed_cell_is_not_in_it() {
    let a = "id,day,amount\nA,2026-01-31,10.00\nB,2026-01-30,5.00\nC,2026-01-29,7.00\n";
    let b = "id,day,amount\nA,2026-01-31,10.0\nB,30 Jan 2026,6.00\nC,2026-01-29,7\n";
    let reordered = "amount,id,day\n10.0,A,2026-01-31\n6.00,B,30 Jan 2026\n7,C,2026-01-29\n";
    assert_eq!(counts(a, b, "--key id"), json!({"amount": 2, "day": 1}));
    assert_eq!(
        counts(a, reordered, "--key id"),
        json!({"amount": 2, "day": 1})
    );
    assert_eq!(counts(a, b, ""), json!({"amount": 2}));
    assert_eq!(counts(a, reordered, ""), json!({"amount": 2}));
    assert_eq!(counts(a, a, "--key id"), json!({}));
    let said = Folder::pair(a, b).run("compare a.csv b.csv --key id").err;
    assert!(
        said.contains("written differently: 2 cells in amount and 1 cell in day."),
        "{said}"
    );
}

#[test]
fn the_order_of_a_keys_rows_does_not_matter() {
    let a = "id,amount\nA,1.0\nA,1.00\nA,1.00\n";
    for order in [
        ["1.0", "1.00", "1"],
        ["1", "1.0", "1.00"],
        ["1.00", "1", "1.0"],
    ] {
        let b = format!(
            "id,amount\n{}",
            lines(0..3, |row| format!("A,{}", order[row]))
        );
        let reordered = format!(
            "amount,id\n{}",
            lines(0..3, |row| format!("{},A", order[row]))
        );
        assert_eq!(counts(a, &b, "--key id"), json!({"amount": 1}));
        assert_eq!(counts(a, &reordered, "--key id"), json!({"amount": 1}));
    }
}

#[test]
fn a_large_key_is_counted_like_any_other() {
    let a = lines(0..60_000, |row| format!("A,{}.50", row / 2));
    let b = lines((0..60_000).rev(), |row| {
        format!("A,{}.{}", row / 2, if row % 3 == 0 { "5" } else { "50" })
    });
    let counts = counts(
        &format!("id,amount\n{a}"),
        &format!("id,amount\n{b}"),
        "--key id",
    );
    assert_eq!(counts, json!({"amount": 20_000}));
}

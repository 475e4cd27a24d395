use std::sync::Arc;

use super::{Band, Insight, KeyList, Note, Order, Query};
use crate::budget::Budget;
use crate::control::Control;
use crate::job::{Job, Task};
use crate::task::compare::{Compare, Comparison, Fix, Notes, Status};
use crate::workers::WorkerPool;

/// Compares files that have a column `id` and these others, by `id`.
fn compare(other_columns: &str, files: &[&str]) -> Arc<Comparison> {
    let folder = tempfile::tempdir().unwrap();
    let mut paths = Vec::new();
    for (number, rows) in files.iter().enumerate() {
        let path = folder.path().join(format!("{number}.csv"));
        std::fs::write(&path, format!("id,{other_columns}\n{rows}")).unwrap();
        paths.push(path);
    }
    let mut job = Job::new(Task::Compare(Compare::default()), paths);
    job.key = vec!["id".to_owned()];
    job.run(&Control::default()).unwrap().findings().unwrap()
}

fn fixes(other_columns: &str, files: &[&str]) -> Vec<Fix> {
    let comparison = compare(other_columns, files);
    let insight = Insight::of(&comparison, &Budget::default(), &Control::default()).unwrap();
    insight.hints.into_iter().map(|hint| hint.fix).collect()
}

fn keys(comparison: &Arc<Comparison>, query: Query) -> Vec<String> {
    let control = Control::default();
    let pool = WorkerPool::new(&Budget::default(), &control).unwrap();
    let list = KeyList::find(comparison.clone(), &query, &Notes::default(), &pool).unwrap();
    let rows = list.rows(0..list.count(), &Notes::default()).unwrap();
    rows.into_iter().map(|row| row.key).collect()
}

#[test]
fn keys_that_nearly_meet_get_a_hint() {
    assert_eq!(fixes("memo", &["007,x\n", "7,x\n"]), [Fix::IgnoreZeros]);
    assert_eq!(fixes("memo", &["ab,x\n", "AB,x\n"]), [Fix::IgnoreCase]);
    assert_eq!(fixes("memo", &["ab,x\nAB,x\n", "cd,x\n"]), []);
}

#[test]
fn a_hint_must_explain_most_changes_in_its_column() {
    assert_eq!(fixes("amount", &["a,1.50\n", "a,-1.50\n"]), [Fix::FlipSign]);
    assert_eq!(fixes("memo", &["a,x\n", "a,X\n"]), [Fix::IgnoreCase]);
    assert_eq!(fixes("memo", &["a,x\nb,y\n", "a,X\nb,z\n"]), []);
}

#[test]
fn a_tolerance_is_offered_from_three_cents_on() {
    let first = "a,1.00\nb,2.00\nc,3.00\n";
    assert_eq!(fixes("amount", &[first, "a,1.01\nb,2.01\nc,3.00\n"]), []);
    assert_eq!(
        fixes("amount", &[first, "a,1.01\nb,2.01\nc,2.99\n"]),
        [Fix::Tolerate("amount".into(), "0.01".parse().unwrap())]
    );
}

#[test]
fn two_sources_that_agree_do_not_make_a_third_a_near_miss() {
    assert_eq!(fixes("memo", &["a,x\n", "a,x\n", "a,y\n"]), []);
    assert_eq!(
        fixes("memo", &["a,x\n", "a,x\n", "a,X\n"]),
        [Fix::IgnoreCase]
    );
    let agreed = "a,1.00\nb,2.00\nc,3.00\n";
    assert_eq!(
        fixes("amount", &[agreed, agreed, "a,-1.00\nb,-2.00\nc,-3.00\n"]),
        []
    );
}

#[test]
fn a_query_filters_and_sorts_the_keys() {
    let comparison = compare(
        "amount",
        &[
            "c,1.00\nb,9.00\na,5.00\n",
            "a,5.50\nb,2.00\nc,3.00\nd,1.00\n",
        ],
    );
    let changed_by = |order| Query {
        status: Some(Status::Changed),
        order,
        ..Query::default()
    };
    assert_eq!(keys(&comparison, Query::default()), ["a", "b", "c", "d"]);
    assert_eq!(keys(&comparison, changed_by(Order::Line)), ["c", "b", "a"]);
    assert_eq!(keys(&comparison, changed_by(Order::Size)), ["b", "c", "a"]);
    let in_band = Query {
        band: Some(Band::of("-2".parse().unwrap())),
        ..Query::default()
    };
    assert_eq!(keys(&comparison, in_band), ["c"]);
}

#[test]
fn a_mark_on_a_large_key_covers_its_last_row() {
    let rows_up_to = |last: &str| format!("{}a,{last}\n", "a,x\n".repeat(10_050));
    let list_with = |last| KeyList::of_differences(compare("memo", &[&rows_up_to(last), "a,w\n"]));
    let note = Note {
        text: String::new(),
        is_reviewed: true,
    };
    let mut notes = Notes::default();
    list_with("y").set_note(0, &note, &mut notes).unwrap();
    let is_reviewed = |last| {
        list_with(last).rows(0..1, &notes).unwrap()[0]
            .note
            .is_reviewed
    };
    assert!(is_reviewed("y"));
    assert!(!is_reviewed("z"));
}

#[test]
fn a_mark_clears_when_its_rows_change_and_the_text_stays() {
    let list_against = |second| KeyList::of_differences(compare("memo", &["a,x\n", second]));
    let note = Note {
        text: "Asked".to_owned(),
        is_reviewed: true,
    };
    let mut notes = Notes::default();
    list_against("a,y\n")
        .set_note(0, &note, &mut notes)
        .unwrap();

    let note_against = |second| {
        list_against(second)
            .rows(0..1, &notes)
            .unwrap()
            .remove(0)
            .note
    };
    assert_eq!(note_against("b,z\na,y\n"), note);
    let after_change = note_against("a,z\n");
    assert_eq!(after_change.text, "Asked");
    assert!(!after_change.is_reviewed);
}

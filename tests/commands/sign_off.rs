//! Signing a saved job off, and what voids a signature.

use std::fs;

use serde_json::{Value, json};

use crate::folder::{Folder, fixture};

const BANK: &str = "Date,Description,Amount\n2026-03-02,Rent,-9.00\n2026-03-30,Charge,-5.00\n";
const LEDGER: &str = "Date,Description,Amount\n2026-03-02,Rent,-9.00\n";

/// Saves a command as `job.toml`, and signs it as its preparer.
fn prepare(folder: &Folder, command: &str) {
    assert_eq!(folder.run(&format!("{command} --save job.toml")).code, 0);
    assert_eq!(folder.run("sign job.toml --as preparer").code, 0);
    assert_eq!(changes(folder), json!([]));
}

fn prepared_match() -> Folder {
    let folder = Folder::with(&[("bank.csv", BANK), ("ledger.csv", LEDGER)]);
    prepare(&folder, "match bank.csv ledger.csv");
    folder
}

fn signatures(folder: &Folder) -> Value {
    folder.json("run job.toml")["signatures"].clone()
}

/// Returns what has changed since the preparer signed.
fn changes(folder: &Folder) -> Value {
    let preparer = &signatures(folder)[0];
    assert_eq!(preparer["holds"], preparer["changes"] == json!([]));
    preparer["changes"].clone()
}

fn edit(folder: &Folder, name: &str, from: &str, to: &str) {
    let text = folder.read(name);
    assert!(text.contains(from), "{name} lacks {from}");
    folder.write(name, text.replace(from, to));
}

/// A test has only one account, so what it has signed so far is put down to another.
fn sign_over_to(folder: &Folder, other: &str) {
    let name = &signatures(folder)[0]["name"];
    let (from, to) = (format!("\"by\":{name}"), format!("\"by\":\"{other}\""));
    edit(folder, "job.log.jsonl", &from, &to);
}

#[test]
fn a_signature_records_what_was_open_and_is_void_while_an_input_differs() {
    let folder = prepared_match();
    let preparer = &signatures(&folder)[0];
    assert_eq!(preparer["role"], "preparer");
    assert_eq!(preparer["differences"], 1);
    assert!(preparer["at"].as_str().unwrap().ends_with('Z'));

    edit(&folder, "bank.csv", "Charge", "Change");
    assert_eq!(changes(&folder), json!(["bank.csv has changed"]));
    folder.stops(
        "run job.toml -o out.csv",
        1,
        &["Prepared by", "VOID: bank.csv"],
    );
    folder.write("bank.csv", BANK);
    assert_eq!(changes(&folder), json!([]));
}

#[test]
fn only_a_saved_job_has_signatures() {
    let folder = Folder::with(&[("bank.csv", BANK), ("ledger.csv", LEDGER)]);
    let summary = folder.json("match bank.csv ledger.csv");
    assert!(summary.get("signatures").is_none());
    folder.run("match bank.csv ledger.csv --save job.toml");
    assert_eq!(signatures(&folder), json!([]));
    assert!(!folder.path("job.log.jsonl").exists());
}

#[test]
fn settings_and_decisions_void_it_but_the_budget_and_the_outputs_do_not() {
    let folder = prepared_match();
    folder.run("match bank.csv ledger.csv --memory 64MiB --threads 1 -o out.csv --save job.toml");
    assert_eq!(changes(&folder), json!([]));

    folder.run("match bank.csv ledger.csv --tolerance 0.05 --save job.toml");
    let changed = "the setting tolerance has changed from its default to \"0.05\"";
    assert_eq!(changes(&folder), json!([changed]));

    folder.run("match bank.csv ledger.csv --date-order 2=ymd --save job.toml");
    assert!(changes(&folder).to_string().contains("of source 2"));

    folder.run("match bank.csv ledger.csv --save job.toml");
    let decisions = fixture("frozen/match-v2.decisions.toml");
    folder.write("job.decisions.toml", decisions);
    let changed = "the decisions or notes have changed";
    assert_eq!(changes(&folder), json!([changed]));
}

#[test]
fn moving_the_whole_folder_voids_nothing() {
    let folder = Folder::with(&[("march/in/a.csv", BANK), ("march/in/b.csv", LEDGER)]);
    folder.run("compare march/in/a.csv march/in/b.csv --save march/job.toml");
    folder.run("sign march/job.toml --as preparer");
    fs::rename(folder.path("march"), folder.path("done")).unwrap();
    let summary = folder.json("run done/job.toml");
    assert_eq!(summary["signatures"][0]["holds"], true);
}

#[test]
fn a_reviewer_is_another_person_and_signs_after_the_preparer() {
    let folder = Folder::with(&[("bank.csv", BANK), ("ledger.csv", LEDGER)]);
    folder.run("match bank.csv ledger.csv --save job.toml");
    folder.fails("sign job.toml --as reviewer", &["preparer's signature"]);
    folder.run("sign job.toml --as preparer");
    folder.fails("sign job.toml --as reviewer", &["another person"]);

    sign_over_to(&folder, "anna");
    folder.write("ledger.csv", BANK);
    folder.fails("sign job.toml --as reviewer", &["preparer's signature"]);
    folder.write("ledger.csv", LEDGER);
    assert_eq!(folder.run("sign job.toml --as reviewer").code, 0);
    folder.fails("sign job.toml --as preparer", &["another person"]);
    let both = signatures(&folder);
    assert_eq!(both[1]["role"], "reviewer");
    assert_eq!(both[1]["holds"], true);
    assert_eq!(both[0]["digest"], both[1]["digest"]);

    // Preparing it again does not bring the review back.
    folder.write("ledger.csv", BANK);
    assert_eq!(folder.run("sign job.toml --as preparer").code, 0);
    let both = signatures(&folder);
    assert_eq!([&both[0]["holds"], &both[1]["holds"]], [true, false]);
}

#[test]
fn a_job_that_fails_is_held_or_reads_a_pipe_is_not_signed() {
    let folder = Folder::with(&[("a.txt", "a\n"), ("b.txt", "")]);
    folder.run("subtract a.txt b.txt -o out.txt --save job.toml");
    folder.stops("sign job.toml --as preparer", 3, &["everything"]);
    fs::remove_file(folder.path("b.txt")).unwrap();
    folder.fails("sign job.toml --as preparer", &["b.txt"]);
    folder.run("compare a.txt - --save job.toml");
    let piped = folder.run_with_input("sign job.toml --as preparer", "a\n");
    assert_eq!(piped.code, 2);
    assert!(!folder.path("job.log.jsonl").exists() && !folder.path("out.txt").exists());
}

#[test]
fn a_pattern_a_folder_and_a_carried_report_are_covered() {
    let folder = Folder::with(&[("in/bank-1.csv", BANK), ("ledger.csv", LEDGER)]);
    prepare(&folder, "match in/bank-*.csv ledger.csv");
    fs::rename(folder.path("in/bank-1.csv"), folder.path("in/bank-2.csv")).unwrap();
    assert!(changes(&folder).to_string().contains("bank-2.csv is new"));

    prepare(&folder, "statements in");
    folder.write("in/bank-3.csv", LEDGER.replace("03-02", "04-02"));
    assert_eq!(changes(&folder), json!(["bank-3.csv is new as source 1"]));

    folder.run("match in/bank-2.csv ledger.csv -o march.csv");
    prepare(&folder, "match in/bank-3.csv ledger.csv --carry march.csv");
    edit(&folder, "march.csv", "Charge", "Change");
    assert_eq!(changes(&folder), json!(["march.csv has changed"]));
}

#[test]
fn notes_spares_and_packed_lists_are_covered() {
    let folder = Folder::with(&[("a.txt", "a\nb\nc\n"), ("b.txt", "a\nb\n")]);
    prepare(&folder, "pack a.txt --entity doc -o set.dat");
    prepare(&folder, "compare a.txt b.txt");
    folder.write("job.notes.toml", "version = 1\n[keys.c]\nnote = 'Late'\n");
    assert!(changes(&folder).to_string().contains("notes"));
    prepare(&folder, "subtract a.txt b.txt");
    folder.write("job.spares.toml", "version = 1\n[spared]\nc = ''\n");
    assert_eq!(changes(&folder), json!(["the spared entries have changed"]));
}

#[test]
fn a_report_shows_the_signatures_and_the_log() {
    let folder = Folder::with(&[("a.csv", BANK), ("b.csv", LEDGER)]);
    prepare(&folder, "compare a.csv b.csv -o out.html");
    sign_over_to(&folder, "<anna>");
    folder.run("run job.toml");
    let page = folder.read("out.html");
    for words in ["Prepared by", "&lt;anna&gt;", "Signed as preparer"] {
        assert!(page.contains(words), "{words}");
    }
    assert!(!page.contains("VOID"));
    folder.write("b.csv", BANK);
    folder.run("run job.toml");
    assert!(folder.read("out.html").contains("VOID: b.csv has changed"));
}

#[test]
fn signing_after_a_torn_line_only_appends() {
    let folder = prepared_match();
    let torn = folder.read("job.log.jsonl")[..100].to_owned();
    folder.write("job.log.jsonl", &torn);
    assert_eq!(signatures(&folder), json!([]));
    folder.run("sign job.toml --as preparer");
    assert_eq!(changes(&folder), json!([]));
    assert!(folder.read("job.log.jsonl").starts_with(&torn));
}

#[test]
fn the_frozen_log_opens_whole_and_its_signatures_hold() {
    let folder = Folder::with(&[]);
    for name in ["toml", "notes.toml", "log.jsonl"] {
        let frozen = fixture(&format!("frozen/signed-v1.{name}"));
        folder.write(&format!("job.{name}"), frozen);
    }
    folder.write("a.csv", BANK);
    folder.write("b.csv", LEDGER);
    let both = signatures(&folder);
    assert_eq!([&both[0]["name"], &both[1]["name"]], ["anna", "ben"]);
    assert_eq!([&both[0]["holds"], &both[1]["holds"]], [true, true]);
    let page = folder.read("out.html");
    assert!(page.contains("Noted on Charge: Book in April") && !page.contains("cannot be read"));
}

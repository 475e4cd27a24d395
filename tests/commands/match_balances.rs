//! The sign and the currency of a closing balance, from a file or typed.

use serde_json::{Value, json};

use crate::folder::Folder;

const ONE_ROW: &str = "Date,Description,Amount\n2026-03-02,Alpha,100.00\n";
const MATCH: &str = "match bank.csv ledger.csv";

fn files(bank: &str, ledger: &str) -> Folder {
    Folder::with(&[("bank.csv", bank), ("ledger.csv", ledger)])
}

fn closing(folder: &Folder, options: &str) -> Value {
    folder.json(&format!("{MATCH} {options}"))["closing"].clone()
}

#[test]
fn flipping_turns_a_balance_only_if_the_file_shows_that_it_follows_the_rows() {
    let sides = "Date,Description,Debit,Credit,Balance\n2026-03-02,Alpha,100.00,,";
    let signed = "Date,Description,Amount,Balance\n2026-03-02,Alpha,-100.00,";
    let opened = |opening: &str, balance: &str| {
        let line = format!("\n2026-03-01,Opening balance,,{opening}\n");
        signed.replace('\n', &line) + balance
    };
    for (ledger, expected) in [
        (format!("{sides}600.00"), "600.00"),
        (format!("{sides}-600.00"), "-600.00"),
        (format!("{sides}600.00 Dr"), "600.00"),
        (format!("{sides}600.00 Cr"), "-600.00"),
        (format!("{sides}\n,Closing balance,,,600.00"), "600.00"),
        (format!("{sides}\n,Closing balance,,,600.00 Dr"), "600.00"),
        (format!("{sides}\n,Closing balance,600.00,,"), "600.00"),
        (format!("{signed}600.00"), "600.00"),
        (format!("{signed}\n,Closing balance,,600.00"), "600.00"),
        (opened("-500.00", "-600.00"), "600.00"),
        (opened("500.00", "600.00"), "600.00"),
    ] {
        let folder = files(ONE_ROW, &format!("{ledger}\n"));
        let found = closing(&folder, &format!("--flip-sign 2 --closing 1={expected}"));
        assert_eq!(found["ledger"], expected, "{ledger}");
        assert_eq!(found["unreconciled"], "0.00", "{ledger}");
    }
    let command = format!("{MATCH} --flip-sign 2 --closing 1=600 -o r.csv");
    files(ONE_ROW, &format!("{signed}-600.00\n")).stops(&command, 1, &["other sign"]);
}

#[test]
fn a_typed_mark_is_read_by_its_side() {
    let folder = files(ONE_ROW, ONE_ROW);
    for (typed, bank, ledger) in [
        ("100.00DR", "-100.00", "100.00"),
        ("100cr", "100.00", "-100.00"),
        ("100OD", "-100.00", "-100.00"),
        ("C$100", "100.00", "100.00"),
    ] {
        let found = closing(&folder, &format!("--closing 1={typed} --closing 2={typed}"));
        assert_eq!(
            [&found["bank"], &found["ledger"]],
            [bank, ledger],
            "{typed}"
        );
    }
    folder.fails(&format!("{MATCH} --closing 2=-100DR"), &["an amount"]);

    folder.run(&format!(
        "{MATCH} --closing 1=7 --closing 2=8 --save j.toml"
    ));
    folder.write("j.toml", folder.read("j.toml").replace("\"8\"", "\"7 DR\""));
    assert_eq!(folder.json("run j.toml")["closing"]["unreconciled"], "0.00");
}

#[test]
fn balances_in_two_currencies_are_refused() {
    let in_dollars = ONE_ROW.replace("100.00", "100.00 USD");
    for file in [ONE_ROW, &in_dollars] {
        let folder = files(file, file);
        let command = format!("{MATCH} --closing 1=100USD --closing 2=100EUR");
        folder.fails(&command, &["different currencies"]);
        let found = closing(&folder, "--closing 1=100USD --closing 2=$100");
        assert_eq!(found["unreconciled"], "0.00");
    }
}

#[test]
fn an_overdraft_and_a_lone_balance_above_the_header_are_read() {
    let bank = "Date,Description,Amount,Balance\n\
                2026-03-02,Alpha,100.00,50.00\n2026-03-10,Beta,-300.00,250.00 OD\n";
    let ledger = "Closing balance,-250.00\n\nDate,Description,Debit,Credit\n\
                  2026-03-02,Alpha,100.00,\n2026-03-10,Beta,,300.00\n";
    let expected = json!({"bank": "-250.00", "ledger": "-250.00", "unreconciled": "0.00"});
    assert_eq!(closing(&files(bank, ledger), "--flip-sign 2"), expected);
}

#[test]
fn respelling_an_amount_voids_no_signature() {
    let folder = files(ONE_ROW, ONE_ROW);
    folder.run(&format!(
        "{MATCH} --tolerance 1 --closing 1=830 --save j.toml"
    ));
    assert_eq!(folder.run("sign j.toml --as preparer").code, 0);
    for (from, to, holds) in [
        ("\"1\"", "\"1.00\"", true),
        ("\"830\"", "\"830.00\"", true),
        ("\"830.00\"", "\"8300\"", false),
    ] {
        let job = folder.read("j.toml");
        assert!(job.contains(from));
        folder.write("j.toml", job.replace(from, to));
        assert_eq!(folder.json("run j.toml")["signatures"][0]["holds"], holds);
    }
}

#[test]
fn the_journal_names_no_file_as_the_account() {
    let folder = files(&format!("{ONE_ROW}2026-03-30,Charge,-5.00\n"), ONE_ROW);
    folder.run(&format!("{MATCH} --journal post.csv"));
    assert!(folder.read("post.csv").contains("2026-03-30,Bank,,5.00"));
}

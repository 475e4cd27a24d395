//! Matching a camt entry by the payments that it lists.

use crate::bank_folders::document;
use crate::folder::Folder;
use crate::matching::{book, matches};

/// Makes a statement from debits that are separated by `;`. Each is its day of March 2026 and its
/// payments, as in `9,480.50 Harbour Fuel,250.00 Maple Print`, and starts one line further down.
fn statement(entries: &str) -> String {
    let mut text = String::from("<Stmt><Acct><Id><IBAN>DE01</IBAN></Id></Acct>\n");
    for entry in entries.split(';') {
        let (day, payments) = entry.split_once(',').unwrap();
        let mut cents = 0;
        let mut details = String::new();
        for payment in payments.split(',') {
            let (amount, words) = payment.split_once(' ').unwrap();
            cents += amount.replace('.', "").parse::<u64>().unwrap();
            details += &format!(
                "<TxDtls><Amt Ccy='EUR'>{amount}</Amt><RmtInf><Ustrd>{words}</Ustrd></RmtInf>\
                 </TxDtls>"
            );
        }
        text += &format!(
            "<Ntry><Amt Ccy='EUR'>{}.{:02}</Amt><CdtDbtInd>DBIT</CdtDbtInd><BookgDt>\
             <Dt>2026-03-{day:0>2}</Dt></BookgDt><NtryDtls>{details}</NtryDtls></Ntry>\n",
            cents / 100,
            cents % 100
        );
    }
    document("Stmt", &(text + "</Stmt>"))
}

fn matched(bank: &str, ledger: &str, options: &str) -> String {
    let files = [
        ("bank.csv", &statement(bank)[..]),
        ("ledger.csv", &book(ledger)[..]),
    ];
    matches(&Folder::with(&files), options)
}

const BATCH: &str = "9,480.50 Harbour Fuel INV-2044,250.00 Maple Print INV-2045";

#[test]
#[rustfmt::skip]
fn a_batch_takes_the_rows_of_its_payments() {
    for (others, expected) in [
        ("8,,Maple Print,-250", "matched b1 l1 l2"),
        ("8,,Oak Legal,-250;8,,Maple Print,-250", "matched b1 l1 l3, open l2"),
        ("8,INV-2046,Maple Print,-250;8,INV-2045,Maple Print,-250", "matched b1 l1 l3, open l2"),
        ("8,,Maple Print,-250;28,,Maple Print,-250", "matched b1 l1 l2, open l3"),
        ("28,INV-2045,x,-250", "matched b1 l1 l2"),
        ("28,,Maple Print,-250", "suggested b1 l1 l2"),
        ("8,,Oak Legal,-250", "suggested b1 l1 l2"),
        ("8,INV-2046,Maple Print,-250", "suggested b1 l1 l2"),
        ("8,,Maple Print,-250;9,,Maple Print,-250", "open l2, suggested b1 l1 l3"),
    ] {
        let ledger = format!("7,,Harbour Fuel,-480.50;{others}");
        assert_eq!(matched(BATCH, &ledger, ""), expected, "{others}");
    }
}

#[test]
fn rows_without_names_need_telling_amounts() {
    let ledger = "7,,Petrol,-480.50;8,,Flyers,-250";
    assert_eq!(matched(BATCH, ledger, ""), "matched b1 l1 l2");
    assert_eq!(
        matched(BATCH, ledger, "--flip-sign 1"),
        "open b1, open l1, open l2"
    );
    assert_eq!(
        matched(BATCH, &ledger.replace('-', ""), "--flip-sign 1"),
        "matched b1 l1 l2"
    );
    assert_eq!(
        matched(BATCH, ledger, "--skip sum"),
        "open b1, open l1, open l2"
    );
    let round = "9,100.00 Harbour Fuel,250.00 Maple Print";
    assert_eq!(
        matched(round, "7,,Petrol,-100;8,,Flyers,-250", ""),
        "suggested b1 l1 l2"
    );
}

#[test]
fn a_batch_leaves_other_entries_their_rows() {
    let bank = format!("{BATCH};9,250.00 Oak Legal");
    let found = matched(&bank, "7,,Harbour Fuel,-480.50;8,,Oak Legal,-250", "");
    assert!(
        found.contains("matched b2 l2") && !found.contains("matched b1"),
        "{found}"
    );
    let with_total = "7,,Petrol,-480.50;8,,Flyers,-250;9,,Payment run,-730.50";
    assert_eq!(
        matched(BATCH, with_total, ""),
        "open l3, suggested b1 l1 l2"
    );
}

#[test]
fn a_batch_that_is_posted_as_one_row_matches_that() {
    assert_eq!(
        matched(BATCH, "9,,Payment run,-730.50", ""),
        "matched b1 l1"
    );
}

#[test]
fn a_folder_and_its_merged_rows_keep_their_batches() {
    let ledger = book("2,,Harbour Fuel,-480.50;8,,Maple Print,-250");
    let folder = Folder::with(&[("s/9.xml", &statement(BATCH)), ("ledger.csv", &ledger)]);
    folder.run("statements s -o merged.csv");
    for bank in ["s", "merged.csv"] {
        let report = folder.run(&format!("match {bank} ledger.csv")).out;
        assert!(
            report.contains("the batch lists these 2 payments"),
            "{report}"
        );
    }
}

#[test]
fn equal_batches_go_by_their_dates() {
    let bank = "9,70.10 Ada Lind,70.10 Bo Falk;16,70.10 Ada Lind,70.10 Bo Falk";
    let ledger = "8,,Ada Lind,-70.10;8,,Bo Falk,-70.10;15,,Ada Lind,-70.10;15,,Bo Falk,-70.10";
    assert_eq!(
        matched(bank, ledger, ""),
        "matched b1 l2 l1, matched b2 l4 l3"
    );
}

#[test]
fn hundreds_of_payments_are_found_among_other_rows() {
    let mut bank = String::from("9");
    let mut ledger = String::new();
    for number in 0..900 {
        // A third of the rows have one amount, and only their invoices tell them apart.
        let amount = if number % 3 == 0 { 50 } else { 100 + number };
        ledger += &format!("{},,INV-{},-{amount}.25;", 3 + number % 7, 7000 + number);
        if number % 2 == 0 {
            bank += &format!(",{amount}.25 INV-{}", 7000 + number);
        }
    }
    let found = matched(&bank, &ledger, "");
    let batch = found
        .split(", ")
        .next()
        .unwrap()
        .strip_prefix("matched b1 l");
    let mut rows: Vec<u32> = batch
        .unwrap()
        .split(" l")
        .map(|row| row.parse().unwrap())
        .collect();
    rows.sort_unstable();
    assert_eq!(rows, Vec::from_iter((1..900).step_by(2)));
}

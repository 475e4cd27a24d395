//! The proof from the closing balances, and what is carried from month to month.

use serde_json::{Value, json};

use crate::folder::Folder;

/// Writes both files from rows that are separated by `;`, such as `03-05,R1,Rent,-9.00`.
pub fn write_month(folder: &Folder, bank: &str, ledger: &str) {
    for (name, rows) in [("bank.csv", bank), ("ledger.csv", ledger)] {
        let mut text = String::from("Date,Reference,Description,Amount\n");
        for row in rows.split_terminator(';') {
            text += &format!("2026-{row}\n");
        }
        folder.write(name, text);
    }
}

pub fn month(bank: &str, ledger: &str) -> Folder {
    let folder = Folder::with(&[]);
    write_month(&folder, bank, ledger);
    folder
}

fn summary(folder: &Folder, options: &str) -> Value {
    folder.json(format!("match bank.csv ledger.csv {options}").trim())
}

/// Returns the statuses that have rows, with their number.
fn statuses(summary: &Value) -> String {
    let rows = summary["rows"].as_object().unwrap().iter();
    let rows = rows.filter(|(_, count)| **count != 0);
    let mut words: Vec<_> = rows.map(|(name, n)| format!("{name} {n}")).collect();
    words.sort();
    words.join(", ")
}

fn with_balances(bank: [&str; 2], ledger: [&str; 2]) -> Folder {
    let file = |[rent, sale]: [&str; 2]| {
        format!("Date,Description,Amount,Balance\n2026-04-02,Rent,{rent}\n2026-04-05,Sale,{sale}\n")
    };
    Folder::with(&[("bank.csv", &file(bank)), ("ledger.csv", &file(ledger))])
}

const BANK: [&str; 2] = ["-100.00,250.00", "20.00,270.00"];

#[test]
fn balances_that_the_items_do_not_explain_are_a_concern() {
    let folder = with_balances(BANK, ["-100.00,300.00", "20.00,320.00"]);
    let found = summary(&folder, "");
    let closing = json!({"bank": "270.00", "ledger": "320.00", "unreconciled": "-50.00"});
    assert_eq!(found["closing"], closing);
    assert_eq!(found["concerns"][0]["kind"], "unreconciled");
    let command = "match bank.csv ledger.csv -o r.csv";
    folder.stops(command, 1, &["Unreconciled: -50.00", "opening balances"]);
    for remedy in ["--accept unreconciled", "--closing 2=270"] {
        assert_eq!(folder.run(&format!("{command} {remedy}")).code, 0);
    }
    folder.stops(&format!("{command} --closing 2=-270"), 1, &["other sign"]);
}

#[test]
fn a_balance_takes_the_sign_of_its_rows_as_they_are_matched() {
    for (ledger, options) in [
        (["100.00,-250.00", "-20.00,-270.00"], "--flip-sign 2"),
        (["100.00,250.00", "-20.00,270.00"], "--flip-sign 2"),
        (["-100.00,-250.00", "20.00,-270.00"], ""),
        (["100.00,", "-20.00,"], "--flip-sign 2 --closing 2=270.00"),
    ] {
        let found = summary(&with_balances(BANK, ledger), options);
        assert_eq!(found["closing"]["ledger"], "270.00", "{ledger:?}");
        assert_eq!(found["concerns"], json!([]));
    }
}

#[test]
fn one_balance_proves_nothing_and_says_what_the_other_should_be() {
    let folder = month(
        "04-02,,Rent,-9.00",
        "04-02,,Rent,-9.00;04-29,,Cheque,-30.00",
    );
    assert_eq!(summary(&folder, "--closing 1=900")["closing"], Value::Null);
    for (typed, expected) in [
        ("1=900", "the ledger should close at 870.00"),
        ("ledger=870", "the bank should close at 900.00"),
    ] {
        let command = format!("match bank.csv ledger.csv -o r.csv --closing {typed}");
        folder.stops(&command, 1, &[expected, "only the rows"]);
    }
    folder.fails("match bank.csv ledger.csv --closing 3=1", &["2= for the"]);
}

#[test]
fn each_currency_has_its_own_balances() {
    let file = "Date,Amount,Currency\n2026-04-02,5.00,EUR\n2026-04-03,7.00,USD\n";
    let folder = Folder::with(&[("bank.csv", file), ("ledger.csv", file)]);
    folder.fails(
        "match bank.csv ledger.csv --closing 1=5",
        &["each currency"],
    );
    let typed = "--closing 1=5EUR --closing 2=6EUR --closing 1=8USD --closing 2=7USD";
    let found = summary(&folder, typed);
    let left = &found["closing"]["unreconciled_by_currency"];
    assert_eq!(*left, json!({"EUR": "-1.00", "USD": "1.00"}));
}

#[test]
fn differences_are_carried_for_three_months_and_clear_when_posted() {
    for report in ["csv", "xlsx"] {
        let folder = month(
            "03-10,FX1,Supplier,-550.00;03-11,S1,Sale,99.98",
            "03-10,FX1,Supplier,-500.00;03-11,S1,Sale,100.00",
        );
        let run = |options: &str| summary(&folder, &format!("--tolerance 1 {options}"));
        run(&format!("-o march.{report}"));

        write_month(&folder, "04-02,R2,Rent,-9.00", "04-02,R2,Rent,-9.00");
        let april = run(&format!(
            "--carry march.{report} -o april.{report} --closing 1=0 --closing 2=50.02"
        ));
        assert_eq!(statuses(&april), "amount_break 1, matched 2, tolerated 1");
        assert_eq!(april["closing"]["unreconciled"], "0.00");
        let bank = &april["sources"][0];
        assert_eq!([&bank["rows"], &bank["carried_rows"]], [1, 2]);
        assert_eq!([&bank["sum"], &bank["carried_sum"]], ["-9.00", "-50.02"]);

        for (postings, expected) in [
            ("05-06,FX1,Loss,-50.00", "matched 2, tolerated 1"),
            ("05-06,,Exchange loss,-50.00", "matched 2, tolerated 1"),
            ("05-06,JE-77,Loss,-50.00;05-06,,Rounding,-0.02", "matched 4"),
            ("05-06,,Supplier Ltd,-50.00", "matched 2, tolerated 1"),
            ("05-06,,Window cleaner,-50.00", "suggested 2, tolerated 1"),
            ("05-06,,Window cleaner,-50.02", "suggested 3"),
            (
                "05-06,,Window cleaner,-50.00;05-07,,Fee,-50.00",
                "matched 2, open 1, tolerated 1",
            ),
            ("05-06,,Write-off,-50.02", "matched 3"),
            (
                "05-06,FX1,Void,500.00;05-06,FX1,Again,-550.00",
                "matched 3, tolerated 1",
            ),
            ("05-06,,Cheque 4471,-50.00", "suggested 2, tolerated 1"),
            (
                "05-06,FX1,Supplier,-500.00",
                "amount_break 1, open 1, tolerated 1",
            ),
        ] {
            write_month(&folder, "", postings);
            let may = run(&format!("--carry april.{report}"));
            assert_eq!(statuses(&may), expected, "{postings}");
        }
    }
}

#[test]
fn a_repeated_row_counts_once_and_equal_rows_keep_their_number() {
    let charge = "03-30,,Charge,-5.00;";
    for (in_march, in_april, open) in [(1, 1, 1), (2, 1, 2), (1, 2, 2), (2, 0, 2)] {
        let folder = month(&charge.repeat(in_march), "");
        summary(&folder, "-o march.xlsx");
        write_month(&folder, &charge.repeat(in_april), "");
        let found = summary(&folder, "--carry march.xlsx");
        assert_eq!(found["sources"][0]["open_rows"], open);
    }
}

#[test]
fn the_running_balance_tells_a_second_payment_from_a_repeat() {
    let bank = |balance| format!("Date,Description,Amount,Balance\n2026-03-30,Fee,-5,{balance}\n");
    let folder = month("", "");
    folder.write("bank.csv", bank("95.00"));
    summary(&folder, "-o march.csv");
    for (balance, open) in [("95.0", 1), ("90.00", 2)] {
        folder.write("bank.csv", bank(balance));
        let found = summary(&folder, "--carry march.csv");
        assert_eq!(found["sources"][0]["open_rows"], open);
    }
}

#[test]
fn a_break_whose_rows_are_exported_again_counts_once() {
    let (bank, ledger) = ("03-10,FX1,Supplier,-550.00", "03-10,FX1,Supplier,-500.00");
    let folder = month(bank, ledger);
    summary(&folder, "-o march.csv");
    for (bank, ledger) in [(bank, ledger), (bank, ""), ("", ledger)] {
        write_month(&folder, bank, ledger);
        let found = summary(&folder, "--carry march.csv");
        assert_eq!(statuses(&found), "amount_break 2");
        assert_eq!(found["within_matches"], "-50.00");
    }
}

#[test]
fn the_entries_to_post_clear_their_items_though_the_bank_has_no_references() {
    let folder = month("", "03-10,INV-10055,Sale,500.00");
    let header = "Date,Description,Amount\n";
    let rows = "2026-01-02,CASH ATM,-25.00\n2026-03-12,RECEIPT INV-10055,485.00\n";
    folder.write("bank.csv", format!("{header}{rows}"));
    summary(&folder, "-o march.csv");
    for fee in ["INV-10055,Fee", ",Fee on invoice 10055", "JE-77,Fee"] {
        write_month(
            &folder,
            "",
            &format!("04-30,{fee},-15.00;04-30,,Cash ATM,-25.00"),
        );
        folder.write("bank.csv", header);
        let april = summary(&folder, "--carry march.csv");
        assert_eq!(statuses(&april), "matched 4", "{fee}");
    }
}

/// Carries March's bank rows into April, and returns April's folder with its report in `april.csv`.
fn april_after(march_bank: &str, bank: &str, ledger: &str) -> (Folder, Value) {
    let folder = month(march_bank, "");
    summary(&folder, "-o march.csv");
    write_month(&folder, bank, ledger);
    let april = summary(&folder, "--carry march.csv -o april.csv");
    (folder, april)
}

#[test]
fn a_posting_clears_the_carried_charge_unless_it_is_dated_like_this_months() {
    for (posted, left_open) in [("04-02", "04-22"), ("03-22", "04-22"), ("04-23", "03-22")] {
        let charge = |day: &str| format!("{day},,Account charge,-18.50");
        let (folder, april) = april_after(&charge("03-22"), &charge("04-22"), &charge(posted));
        assert_eq!(statuses(&april), "matched 2, open 1", "{posted}");
        let report = folder.read("april.csv");
        let open = report.lines().find(|line| line.starts_with("open"));
        assert!(open.unwrap().contains(left_open), "{report}");
    }
}

#[test]
fn equal_carried_rows_each_clear_against_a_posting() {
    let twice = |day: &str| format!("{day},,Parking,-4.00;").repeat(2);
    let (_, april) = april_after(&twice("03-15"), &twice("04-17"), &twice("04-02"));
    assert_eq!(statuses(&april), "matched 4, open 2");
}

#[test]
fn carried_rows_that_are_posted_in_one_sum_are_suggested() {
    let fees = "03-10,,Wire fee,-8.39;03-22,,Account charge,-18.50";
    let posting = "04-02,,Bank charges March,-26.89";
    let (_, april) = april_after(fees, "", posting);
    assert_eq!(statuses(&april), "suggested 3");
    let (_, april) = april_after(&format!("{fees};03-25,,Shop,-7.00"), "", posting);
    assert_eq!(statuses(&april), "open 1, suggested 3");
}

#[test]
fn a_sum_that_names_the_category_of_carried_rows_clears_them() {
    let folder = month("", "04-02,,Bank charges March,-26.89");
    let report = "status,source,Description,match_date,match_amount,match_category\n\
                  open,1,Wire,2026-03-10,-8.39,Bank charges\n\
                  open,1,Account,2026-03-22,-18.50,Bank charges\n\
                  open,1,Shop,2026-03-25,-7.00,\n";
    folder.write("march.csv", report);
    let april = summary(&folder, "--carry march.csv");
    assert_eq!(statuses(&april), "matched 3, open 1");
}

#[test]
fn a_ledger_that_opens_where_the_last_closed_repeats_nothing() {
    let ledger = |parking: &str, sale: &str| {
        format!(
            "Date,Description,Amount,Balance\n2026-03-31,Parking,-4.00,{parking}\n\
             2026-03-31,Sale,70.00,{sale}\n"
        )
    };
    let folder = month("", "");
    folder.write("ledger.csv", ledger("97.00", "167.00"));
    summary(&folder, "-o march.csv");
    // In the second, a posting that was dated back has moved the balances.
    for (parking, sale, open) in [("163.00", "233.00", 4), ("87.00", "157.00", 2)] {
        folder.write("ledger.csv", ledger(parking, sale));
        let found = summary(&folder, "--carry march.csv");
        assert_eq!(found["sources"][1]["open_rows"], open);
    }
}

#[test]
fn an_amount_from_a_workbook_keeps_its_decimals() {
    let folder = month("", "03-20,,Cheque,-77.00");
    summary(&folder, "-o march.xlsx");
    write_month(&folder, "", "");
    summary(&folder, "--carry march.xlsx -o april.csv");
    assert!(folder.read("april.csv").contains("2026-03-20,-77.00,yes"));
}

#[test]
fn a_repeat_of_a_matched_row_is_set_aside_month_after_month() {
    for report in ["csv", "xlsx"] {
        let folder = month("03-31,,Rent,-40.00", "03-28,,Rent,-40.00");
        summary(&folder, &format!("-o 0.{report}"));
        let sale = "04-05,,Sale,70.00";
        for (turn, bank, ledger, rows, sum) in [
            (0, format!("03-31,,Rent,-40.00;{sale}"), sale, 1, "-40.00"),
            (1, format!("03-31,,Rent,-40.00;{sale}"), "", 2, "30.00"),
        ] {
            write_month(&folder, &bank, ledger);
            let options = format!("--carry {turn}.{report} -o {}.{report}", turn + 1);
            let found = summary(&folder, &format!("{options} --journal j{turn}.csv"));
            let bank = &found["sources"][0];
            let counts = ["rows", "reconciled_rows", "open_rows"].map(|name| &bank[name]);
            assert_eq!(counts, [2, rows, 0]);
            assert_eq!([&bank["sum"], &bank["reconciled_sum"]], ["30.00", sum]);
            assert_eq!(
                [&found["unexplained"], &found["within_matches"]],
                ["0.00"; 2]
            );
            assert!(!folder.read(&format!("j{turn}.csv")).contains("Rent"));
        }
    }
}

#[test]
fn a_posting_that_is_dated_back_is_no_repeat_of_its_matched_equal() {
    let (parking, sale) = ("03-15,,Parking,-4.00;", "03-20,,Sale,70.00");
    let folder = month(
        &format!("{parking}{parking}{sale}"),
        &format!("{parking}{sale}"),
    );
    summary(&folder, "-o march.csv");
    write_month(&folder, "", parking);
    assert_eq!(
        statuses(&summary(&folder, "--carry march.csv")),
        "matched 2"
    );
}

#[test]
fn a_suggested_posting_of_a_difference_can_be_accepted() {
    let folder = month("03-31,R1,Moreau,480.00", "03-31,R1,Moreau,500.00");
    summary(&folder, "-o march.csv");
    write_month(&folder, "", "04-28,,Sundry,-20.00");
    folder.run("match bank.csv ledger.csv --carry march.csv --save job.toml");
    assert_eq!(statuses(&folder.json("run job.toml")), "suggested 2");
    let names = "'bank|2026-03-31|-20|||r1|moreau', 'ledger|2026-04-28|-20||||sundry'";
    folder.write(
        "job.decisions.toml",
        format!("version = 2\nmatches = [[{names}]]\n"),
    );
    assert_eq!(statuses(&folder.json("run job.toml")), "matched 2");
}

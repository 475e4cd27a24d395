use serde_json::json;

use crate::folder::{Folder, fixture, lines};

/// Makes both files from rows that are separated by `;`. A row that starts `5,` is of 5 March 2026.
pub fn books(bank: &str, ledger: &str) -> Folder {
    Folder::with(&[("bank.csv", &book(bank)), ("ledger.csv", &book(ledger))])
}

pub fn book(rows: &str) -> String {
    let mut text = String::from("date,reference,description,amount\n");
    for row in rows.split_terminator(';') {
        let (day, rest) = row.split_once(',').unwrap();
        text += &format!("2026-03-{day:0>2},{rest}\n");
    }
    text
}

/// Returns each match as its status and its rows, where `b1` is the bank's first row.
pub fn matches(folder: &Folder, options: &str) -> String {
    let run = folder.run(format!("match bank.csv ledger.csv {options}").trim());
    let mut groups: Vec<String> = Vec::new();
    let mut number_above = "";
    for row in run.out.lines().skip(1) {
        let cells: Vec<&str> = row.split(',').collect();
        let [status, number, source, line, ..] = cells[..] else {
            panic!("too few cells in {row}");
        };
        // An open item has no number, and stands alone.
        if number.is_empty() || number != number_above {
            groups.push(status.to_owned());
        }
        number_above = number;
        let side = if source == "1" { 'b' } else { 'l' };
        let row_number = line.parse::<u32>().unwrap() - 1;
        *groups.last_mut().unwrap() += &format!(" {side}{row_number}");
    }
    assert!(!groups.is_empty(), "{}", run.err);
    groups.sort();
    groups.join(", ")
}

#[test]
fn each_pass_finds_its_own() {
    let cases = [
        ("28,A1,x,5", "1,a1,y,5.00", "", "matched b1 l1"),
        ("2,R,x,5;28,R,x,5", "27,R,y,5", "", "matched b2 l1, open b1"),
        ("9,D,x,9", "1,D,y,4;2,D,z,5", "", "matched b1 l1 l2"),
        (
            "9,NONREF,paid INV-7.,5",
            "1,INV-7,y,5;9,NONREF,y,6",
            "",
            "matched b1 l1, open l2",
        ),
        (
            "3,,x,5;6,,x,5",
            "1,,y,5;4,,y,5",
            "--days 2",
            "matched b1 l1, matched b2 l2",
        ),
        ("", "1,C,x,5;9,C,void,-5", "", "reversed l1 l2"),
        (
            "9,A,x,98;9,B,x,90",
            "1,A,y,100;1,B,y,100",
            "--tolerance 2",
            "amount_break b2 l2, tolerated b1 l1",
        ),
        ("9,,x,9", "8,,y,4;8,,z,5", "", "suggested b1 l1 l2"),
        (
            "9,,x,9",
            "8,,y,4;8,,z,5",
            "--skip sum",
            "open b1, open l1, open l2",
        ),
        ("1,1003,x,5", "1,1004,y,5", "", "matched b1 l1"),
        (
            "1,T9,x,5;1,,for A7,6",
            "1,A6,y,5;1,A7,y,7;1,A8,y,6",
            "",
            "amount_break b2 l2, matched b1 l1, open l3",
        ),
        (
            "1,1003,x,5;2,9,x,7",
            "1,1004,y,5;2,9,y,7",
            "",
            "matched b2 l2, open b1, open l1",
        ),
    ];
    for (bank, ledger, options, expected) in cases {
        assert_eq!(
            matches(&books(bank, ledger), options),
            expected,
            "{bank} and {ledger}"
        );
    }
}

#[test]
fn a_tie_is_settled_by_the_description_or_only_suggested() {
    let cases = [
        (
            "5,,Card Fuel,5;5,,Card Paper,5",
            "5,,paper,5;5,,van fuel,5",
            "matched b1 l2, matched b2 l1",
        ),
        (
            "5,,Card Paper,5",
            "4,,fuel,5;6,,paper,5",
            "matched b1 l2, open l1",
        ),
        (
            "5,,Card,5",
            "5,,fuel,5;5,,paper,5",
            "open l2, suggested b1 l1",
        ),
        (
            "5,,Card,5;6,,Cash,5",
            "5,,fuel,5;5,,paper,5",
            "matched b1 b2 l1 l2",
        ),
        ("5,,Card,5", "5,,gym,5;5,,gym,5", "matched b1 l1, open l2"),
    ];
    for (bank, ledger, expected) in cases {
        assert_eq!(
            matches(&books(bank, ledger), ""),
            expected,
            "{bank} and {ledger}"
        );
    }
    assert!(!matches(&books("2,,x,5;4,,x,5", "1,,y,5;3,,y,5;5,,y,5"), "").contains("matched"));
}

#[test]
fn accounts_and_currencies_stay_apart_but_cost_accounts_do_not() {
    let pair = |column: &str, bank: [&str; 2], ledger: [&str; 2]| {
        let file = |[a, b]: [&str; 2]| {
            format!("date,amount,{column}\n2026-03-01,5.00,{a}\n2026-03-02,5.00,{b}\n")
        };
        matches(
            &Folder::with(&[("bank.csv", &file(bank)), ("ledger.csv", &file(ledger))]),
            "--column description=none",
        )
    };
    assert_eq!(
        pair("account", ["DE1", "DE2"], ["DE 2", "de1"]),
        "matched b1 l2, matched b2 l1"
    );
    assert_eq!(
        pair("currency", ["EUR", "USD"], ["USD", "EUR"]),
        "matched b1 l2, matched b2 l1"
    );
    assert_eq!(
        pair("account", ["DE1", "DE1"], ["Rent", "Fuel"]),
        "matched b1 l1, matched b2 l2"
    );
}

#[test]
fn the_proof_has_balances_and_flipped_signs_are_pointed_out() {
    let folder = Folder::with(&[
        ("bank.csv", &fixture("bank.csv")),
        ("ledger.csv", &fixture("ledger.csv")),
    ]);
    let summary = folder.json("match bank.csv ledger.csv --tolerance 15");
    assert_eq!(
        [&summary["within_matches"], &summary["unexplained"]],
        ["-102.00", "0.00"]
    );
    assert_eq!(
        [
            &summary["sources"][0]["opening_balance"],
            &summary["sources"][0]["closing_balance"]
        ],
        ["18420.35", "14180.71"]
    );
    assert_eq!(
        summary["ages"][4],
        json!({"age": "Over 90 days", "rows": 1, "gross": "140.00"})
    );
    assert_eq!(summary["agrees_better_flipped"], false);
    folder.stops(
        "match bank.csv ledger.csv --flip-sign 2 -o r.csv",
        1,
        &["signs flipped (--flip-sign 2)."],
    );
}

#[test]
fn open_items_are_carried_into_the_next_month() {
    for report in ["march.csv", "march.xlsx"] {
        let folder = books("2,1,x,7", "2,1,y,7;30,2,=late,-1234.50");
        assert_eq!(
            folder
                .run(&format!("match bank.csv ledger.csv -o {report}"))
                .code,
            1
        );
        folder.write(
            "bank.csv",
            "Datum;Referenz;Betrag\n14.04.2026;2;-1.234,50\n",
        );
        folder.write("ledger.csv", "date,reference,description,amount\n");
        let run = folder.run(&format!("match bank.csv ledger.csv --carry {report}"));
        assert!(
            run.code == 0
                && run.out.contains(",'=late,")
                && run.out.contains("reference and amount"),
            "{}{}",
            run.out,
            run.err
        );
        folder.fails(
            &format!("match bank.csv ledger.csv --carry {report} -o {report}"),
            &["never replaces an input"],
        );
        folder.fails(
            "match bank.csv ledger.csv --carry bank.csv",
            &["not the report of a match"],
        );
    }
}

#[test]
fn the_frozen_decisions_are_followed() {
    let names = [
        "bank.csv",
        "ledger.csv",
        "frozen/match-v1.toml",
        "frozen/match-v1.decisions.toml",
    ];
    let folder = Folder::with(&[]);
    for name in names {
        folder.write(name, fixture(name));
    }
    let rows = folder.run("run frozen/match-v1.toml").out;
    assert_eq!(rows.matches(",by hand,").count(), 2, "{rows}");
    assert!(
        rows.lines()
            .any(|row| row.starts_with("open,") && row.contains("Payroll"))
    );
    assert!(rows.contains(",Bank charge,Book in April"));
}

#[test]
fn a_spreadsheets_day_numbers_are_dates() {
    let folder = books("", "2,,x,5;9,,x,5");
    folder.write("bank.csv", "Date,Amount\n46090,5.00\n");
    assert_eq!(matches(&folder, ""), "matched b1 l2, open l1");
}

#[test]
fn a_match_is_the_same_on_any_number_of_threads() {
    // The ledger is a day late, and lacks other rows and references than the bank.
    let book = |days_late: usize| {
        let row = |number: usize| {
            let reference = if number % 3 == days_late {
                String::new()
            } else {
                format!("R{number}")
            };
            let day = 1 + days_late + number / 800;
            let amount = number % 7000;
            format!("2026-03-{day:02},{reference},for R{number},{amount}.00,{number}.00")
        };
        let rows = lines((0..20_000).filter(|number| number % 97 != days_late), row);
        format!("date,reference,description,amount,balance\n{rows}")
    };
    let folder = Folder::with(&[("bank.csv", &book(0)), ("ledger.csv", &book(1))]);
    let [one, many] = [1, 6].map(|threads| {
        folder.run(&format!(
            "match bank.csv ledger.csv --memory 16MiB --threads {threads}"
        ))
    });
    assert!(one.out.lines().count() > 39_000 && one.out == many.out);
    assert_eq!(one.err, many.err);
}

#[test]
fn open_items_are_carried_from_every_sheet_of_a_workbook() {
    let folder = books("9,A,x,5", "9,B,y,6");
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().set_name("Statement").unwrap();
    for (name, amount) in [("Rows", "1.00"), ("Rows 2", "2.00")] {
        let rows = [
            ["status", "source", "match_date", "match_amount"],
            ["open", "1", "2026-02-01", amount],
        ];
        book.add_worksheet()
            .set_name(name)
            .unwrap()
            .write_row_matrix(0, 0, rows)
            .unwrap()
            .set_hidden(true);
    }
    book.save(folder.path("february.xlsx")).unwrap();
    assert_eq!(
        folder.json("match bank.csv ledger.csv --carry february.xlsx")["sources"][0]["carried_sum"],
        "3.00"
    );
}

#[test]
fn a_missing_column_is_an_error_that_names_the_option() {
    let folder = books("9,A,x,5", "");
    folder.write("ledger.csv", "date,description\n2026-03-09,y\n");
    folder.fails(
        "match bank.csv ledger.csv",
        &["has no column of amounts", "--column ledger.amount=NAME"],
    );
}

#[test]
fn a_carried_row_is_reported_as_it_was_written() {
    for row in ["X,late,5", r#"X,"late, ""very"" late",5"#] {
        let folder = books("2,1,x,7", &format!("2,1,y,7;30,{row}"));
        folder.run("match bank.csv ledger.csv -o march.csv");
        folder.write("ledger.csv", book("2,1,y,7"));
        let run = folder.run("match bank.csv ledger.csv --carry march.csv");
        assert!(run.out.contains(row), "{}{}", run.out, run.err);
    }
}

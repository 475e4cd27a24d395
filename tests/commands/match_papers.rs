//! A match's statement, its lists and its entries to post.

use calamine::{Data, Reader, Xlsx};

use crate::folder::{Folder, fixture, fixture_path, lines};
use crate::match_closing::{month, write_month};

/// It has one item under each heading, and a batch.
fn march() -> Folder {
    month(
        "03-10,FX1,Supplier,-550.00;03-12,D18,Deposit,30.00;03-31,,=Charge,-5.50;03-31,,Interest,1.2",
        "03-10,FX1,Supplier,-500.00;03-11,D18,Monday,10.00;03-12,D18,Tuesday,20.00;\
         01-20,4471,<b>Cheque,-140.00;03-31,D19,Takings,88.00",
    )
}

const MATCH: &str = "match bank.csv ledger.csv --closing 1=1000 --closing 2=1002.30";
const FEES: &str = r#"--category 'contains="charge", category="Bank fees"'"#;

fn open(folder: &Folder, name: &str) -> Xlsx<std::io::BufReader<std::fs::File>> {
    calamine::open_workbook(folder.path(name)).unwrap()
}

/// Returns each row of a sheet as its cells that hold anything, with `|` between them.
fn rows_on(folder: &Folder, name: &str, sheet: &str) -> Vec<String> {
    let range = open(folder, name).worksheet_range(sheet).unwrap();
    let text_of = |row: &[Data]| {
        let cells = row.iter().map(Data::to_string);
        let cells: Vec<_> = cells.filter(|cell| !cell.is_empty()).collect();
        cells.join("|")
    };
    range.rows().map(text_of).collect()
}

fn assert_has_in_order(rows: &[String], expected: &[&str]) {
    let mut rest = rows.iter();
    for part in expected {
        assert!(rest.any(|row| row.contains(part)), "{part} in {rows:#?}");
    }
}

#[test]
fn the_first_sheet_is_the_statement_and_its_totals_are_formulas() {
    let folder = march();
    folder.run(&format!(
        "{MATCH} {FEES} --entity 'Acme Ltd' --period-end 2026-04-01 -o m.xlsx"
    ));
    let mut book = open(&folder, "m.xlsx");
    let sheets = ["Statement", "Open items", "Matches", "Evidence", "Rows"];
    assert_eq!(book.sheet_names(), sheets);
    let rows = rows_on(&folder, "m.xlsx", "Statement");
    let expected = [
        "Entity|Acme Ltd",
        "Account|Bank (bank.csv)",
        "Bank closing balance|1000",
        "Deposits in transit|88",
        "Outstanding payments|-140",
        "Adjusted bank balance|948",
        "Ledger closing balance|1002.3",
        "Receipts not yet posted|1.2",
        "Payments not yet posted|-5.5",
        "Differences within matches|-50",
        "Adjusted ledger balance|948",
        "Unreconciled|0",
        "4471|<b>Cheque|71|-140",
        "=Charge|Bank fees|1|-5.5",
        "bank -550.00, ledger -500.00|22|-50",
        "Bank fees|1|-5.5",
        "Uncategorised|2|-48.8",
        "61 to 90 days|1|140",
        "Prepared by|Name|Signature|Date",
        "Reviewed by|Name|Signature|Date",
    ];
    assert_has_in_order(&rows, &expected);

    let row_of = |label| rows.iter().position(|row| row.starts_with(label)).unwrap();
    let [first, total] = ["Bank closing", "Adjusted bank"].map(row_of);
    let formulas = book.worksheet_formula("Statement").unwrap();
    let expected = format!("ROUND(SUM(F{}:F{total}),2)", first + 1);
    assert_eq!(formulas.get_value((total as u32, 5)), Some(&expected));
    let values = book.worksheet_range("Statement").unwrap();
    assert_eq!(values[(total, 5)], Data::Float(948.0));

    let matches = rows_on(&folder, "m.xlsx", "Matches");
    let expected = [
        "FX1, Supplier|-500|-50|same reference",
        "D18, Monday|10|",
        "D18, Tuesday|20",
    ];
    assert_has_in_order(&matches, &expected);
    assert!(matches[2].contains("D18, Deposit|30") && !matches[3].contains("Deposit"));
    assert_eq!(rows_on(&folder, "m.xlsx", "Open items").len(), 6);
}

#[test]
fn the_page_has_the_same_statement_and_keeps_text_as_text() {
    let folder = march();
    folder.run(&format!("{MATCH} -o m.html"));
    let page = folder.read("m.html");
    for part in ["Adjusted bank balance", ">948.00<", "&lt;b&gt;", "SHA-256"] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("<b>"));
}

#[test]
fn the_heading_comes_from_the_files() {
    let folder = Folder::with(&[
        ("bank.csv", "Date,IBAN,Amount\n2026-03-02,DE89 3704,5.00\n"),
        ("ledger.csv", "Date,Company,Amount\n2026-03-02,Acme,5.00\n"),
    ]);
    folder.run("match bank.csv ledger.csv -o m.xlsx");
    let rows = rows_on(&folder, "m.xlsx", "Statement");
    assert_has_in_order(&rows, &["Entity|Acme", "Account|DE89 3704", "Unexplained"]);
}

#[test]
fn a_long_heading_ends_with_one_line_for_the_rest() {
    let folder = month("", "");
    let rows = lines(1..=1010, |number| format!("2026-03-01,Sale,{number}.00"));
    folder.write("ledger.csv", format!("Date,Description,Amount\n{rows}"));
    folder.run("match bank.csv ledger.csv -o m.xlsx");
    let rows = rows_on(&folder, "m.xlsx", "Statement");
    assert_has_in_order(&rows, &["10 more items", "Total of 1,010 items|510555"]);
    assert_eq!(rows_on(&folder, "m.xlsx", "Open items").len(), 1011);
}

#[test]
fn a_void_signature_shows_as_void_above_a_line_to_sign() {
    let folder = march();
    folder.run(&format!("{MATCH} -o m.xlsx --save j.toml"));
    folder.run("sign j.toml --as preparer");
    folder.run("run j.toml");
    let signed = rows_on(&folder, "m.xlsx", "Statement").join("\n");
    assert!(signed.contains(" UTC") && !signed.contains("Prepared by|Name"));
    write_month(&folder, "", "03-01,,Sale,1.00");
    folder.run("run j.toml");
    let rows = rows_on(&folder, "m.xlsx", "Statement");
    assert_has_in_order(&rows, &["VOID", "Prepared by|Name"]);
}

#[test]
fn the_journal_balances_and_is_kept_in_a_saved_job() {
    let folder = march();
    folder.run(&format!(
        "{MATCH} {FEES} --account-name 1010 --journal post.csv --save j.toml"
    ));
    assert!(folder.read("j.toml").contains("journal = \"post.csv\""));
    folder.run("run j.toml");
    assert_eq!(
        folder.read("post.csv"),
        "\u{feff}entry,date,account,debit,credit,currency,reference,description,note\n\
         1,2026-03-31,Bank fees,5.50,,,,'=Charge,\n\
         1,2026-03-31,1010,,5.50,,,'=Charge,\n\
         2,2026-03-31,1010,1.20,,,,Interest,\n\
         2,2026-03-31,Uncategorised,,1.20,,,Interest,\n\
         3,2026-03-10,Uncategorised,50.00,,,FX1,Difference: Supplier,\n\
         3,2026-03-10,1010,,50.00,,FX1,Difference: Supplier,\n"
    );
    for (options, words) in [
        ("--journal bank.csv", "never replaces an input"),
        ("--journal post.xlsx", "must end in .csv"),
        ("--journal r.csv -o ./r.csv", "both the report and"),
    ] {
        folder.fails(&format!("{MATCH} {options}"), &[words]);
    }
}

#[test]
fn released_reports_are_carried_with_their_breaks_and_notes() {
    for report in ["match-v1.csv", "match-v1.xlsx"] {
        let folder = Folder::with(&[]);
        for name in ["bank.csv", "ledger.csv"] {
            folder.write(name, fixture(name).lines().next().unwrap());
        }
        std::fs::copy(
            fixture_path(&format!("frozen/{report}")),
            folder.path(report),
        )
        .unwrap();
        let found = folder.json(&format!(
            "match bank.csv ledger.csv --carry {report} --journal post.csv"
        ));
        assert_eq!(found["difference"], "395.42", "{found}");
        assert_eq!(found["within_matches"], "-102.00");
        let journal = folder.read("post.csv");
        assert!(journal.contains("Bank charge,18.50,") && journal.contains("Book in April"));
    }
}

#[test]
fn the_note_of_any_row_of_a_break_is_carried_with_its_difference() {
    let folder = month("", "");
    folder.write(
        "march.csv",
        "status,match,source,Description,match_date,match_amount,match_category,match_note\n\
         amount_break,1,1,Supplier,2026-03-10,-550.00,,\n\
         amount_break,1,2,Supplier,2026-03-10,-500.00,Exchange loss,Ask Kim\n",
    );
    let april = folder.json("match bank.csv ledger.csv --carry march.csv -o april.xlsx");
    assert_eq!(april["lost_decisions"], serde_json::json!([]));
    folder.run("match bank.csv ledger.csv --carry april.xlsx --journal post.csv");
    let debit = "Exchange loss,50.00,,,,Difference: Supplier,Ask Kim";
    assert!(folder.read("post.csv").contains(debit));
}

#[test]
fn a_posting_that_names_last_month_clears_that_month_s_fee_and_not_the_new_one() {
    for posted_on in ["15", "28", "30"] {
        let folder = Folder::with(&[
            (
                "march.csv",
                "status,source,Party,Description,match_date,match_amount\n\
                 open,1,Northbank,Kontofuehrung,2026-03-31,-18.50\n",
            ),
            (
                "bank.csv",
                "Date,Party,Description,Amount\n2026-04-02,Koch,Rent,-900.00\n\
                 2026-04-30,Northbank,Kontofuehrung,-18.50\n",
            ),
            (
                "ledger.csv",
                &format!(
                    "Date,Party,Description,Amount\n2026-04-02,Koch,Rent,-900.00\n\
                     2026-04-{posted_on},Northbank,Bank charges March,-18.50\n"
                ),
            ),
        ]);
        folder.run("match bank.csv ledger.csv --carry march.csv -o out.csv");
        let out = folder.read("out.csv");
        let left: Vec<_> = out
            .lines()
            .skip(1)
            .filter(|line| !line.starts_with("matched"))
            .collect();
        assert!(
            matches!(left[..], [fee] if fee.contains("2026-04-30")),
            "{out}"
        );
    }
}

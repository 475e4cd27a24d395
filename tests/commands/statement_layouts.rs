//! Folders whose files differ in layout, or have totals and balances of their own.

use serde_json::json;

use crate::folder::Folder;

#[test]
fn files_are_merged_by_meaning() {
    let folder = Folder::with(&[
        (
            "s/1.csv",
            "Date,Description,Amount\n2026-01-02,Rent,-1500.00\n2026-01-20,Pay,70.00\n",
        ),
        (
            "s/2.csv",
            "Betrag;Verwendungszweck;Datum\n70,00;Pay;20.01.2026\n-1.200,50;Roof;30.01.2026\n",
        ),
        (
            "s/3.csv",
            "Day,Details,Paid out,Paid in\n30 Jan 2026,Roof,1200.50,\n3 Feb 2026,Tip,,4.00\n",
        ),
        (
            "s/4.csv",
            "date,D/C,memo,amount\n2026-02-03,CR,Tip,4.00\n2026-02-09,DR,Bus,6.00\n",
        ),
        (
            "ledger.csv",
            "date,description,amount\n2026-01-02,Rent,-1500\n2026-01-20,Pay,70\n\
             2026-01-30,Roof,-1200.5\n2026-02-03,Tip,4\n2026-02-09,Bus,-6\n",
        ),
    ]);
    let report = folder.run("statements s").out;
    assert!(
        report.starts_with("Date,Description,Amount,file,line\n"),
        "{report}"
    );
    let summary = folder.json("statements s");
    assert_eq!(
        json!([
            summary["rows"],
            summary["restated_rows"],
            summary["concerns"]
        ]),
        json!([5, 0, []])
    );
    let run = folder.run("compare s ledger.csv --key description --sum amount");
    assert_eq!(run.code, 0, "{}{}", run.out, run.err);
    let flipped = folder.json("compare s ledger.csv --key description --sum amount --flip-sign 1");
    assert_eq!(flipped["sources"][0]["sum"], "2632.50");
}

#[test]
fn signs_that_a_balance_proved_hold_for_the_folder() {
    let header = "date,payee,debit,credit,balance";
    let january = format!(
        "{header}\n2026-01-02,A,50.00,,150.00\n2026-01-05,B,,20.00,130.00\n\
         2026-01-09,C,7.00,,137.00\n"
    );
    let february = format!("{header}\n2026-02-02,D,,30.00,107.00\n");
    let folder = Folder::with(&[("s/1.csv", &january), ("s/2.csv", &february)]);
    let summary = folder.json("compare s s --key payee --sum amount");
    assert_eq!(summary["sources"][0]["sum"], "7.00");
    assert_eq!(summary["concerns"], json!([]));
}

#[test]
fn a_currency_in_a_heading_stays_with_its_rows() {
    let folder = Folder::with(&[
        ("s/1.csv", "date,payee,Amount (EUR)\n2026-01-02,A,5.00\n"),
        ("s/2.csv", "date,payee,Amount (USD)\n2026-01-03,B,7.00\n"),
    ]);
    let report = folder.run("statements s").out;
    assert!(
        report.contains("A,5.00 EUR") && report.contains("B,7.00 USD"),
        "{report}"
    );
}

#[test]
fn one_layout_does_not_settle_the_dates_of_another() {
    let folder = Folder::with(&[
        ("s/1.csv", "Date,Amount\n01/13/2026,1.00\n"),
        ("s/2.csv", "Fecha;Importe\n03/02/2026;2,00\n"),
    ]);
    folder.fails("statements s", &["2.csv", "--date-order"]);
}

#[test]
fn codes_stay_as_written() {
    let folder = Folder::with(&[
        (
            "s/1.csv",
            "date;amount;version;branch;ref\n2026-01-02;1,50;3.100;12;12345678901234567890\n",
        ),
        (
            "s/2.csv",
            "date,amount,version,branch,ref\n2026-01-03,2.50,3.10,007,20260103\n",
        ),
    ]);
    let report = folder.run("statements s").out;
    assert!(
        report.contains(",3.100,12,12345678901234567890,"),
        "{report}"
    );
    assert!(report.contains(",3.10,007,20260103,"), "{report}");

    folder.run("statements s -o merged.xlsx");
    let rows = folder.run("inspect merged.xlsx --sheet 2 --rows").out;
    assert!(rows.contains(r#""3.10","007","20260103""#), "{rows}");
    assert!(
        rows.contains(r#""3.100","12","12345678901234567890""#),
        "{rows}"
    );
}

#[test]
fn a_files_own_break_is_told_once_and_not_after_a_reissue() {
    let rows = "2,-1.00,99.00 3,-2.00,97.00 4,-3.00,94.00 5,-4.00,90.00 6,-5.00,";
    let wrong = format!("{rows}58.00");
    let right = format!("{rows}85.00");
    let header = "date,amount,balance";
    let next = ("next.csv", "7,-6.00,79.00");
    let folder = crate::statements::downloads(header, &[("a.csv", &wrong), next]);
    let concerns = folder.json("statements s")["concerns"].take();
    assert_eq!(concerns.as_array().unwrap().len(), 1, "{concerns}");
    let message = concerns[0]["message"].as_str().unwrap();
    assert!(
        message.starts_with("a.csv: The balance breaks"),
        "{message}"
    );

    let folder =
        crate::statements::downloads(header, &[("a.csv", &wrong), ("b.csv", &right), next]);
    assert_eq!(folder.json("statements s")["concerns"], json!([]));
}

#[test]
fn balance_lines_bridge_a_gap_or_show_a_missing_statement() {
    let statement = |date: &str, opening: u32| {
        let closing = opening - 5;
        format!(
            "date,payee,amount\n,Opening balance,{opening}.00\n{date},A,-5.00\n\
             ,Closing balance,{closing}.00\n"
        )
    };
    let folder = Folder::with(&[
        ("s/1.csv", &statement("2026-01-05", 100)),
        ("s/2.csv", &statement("2026-04-06", 95)),
    ]);
    assert_eq!(folder.json("statements s")["concerns"], json!([]));
    folder.write("s/2.csv", statement("2026-04-06", 60));
    let concerns = folder.json("statements s")["concerns"].take();
    assert_eq!(
        json!([concerns[0]["kind"], concerns[1]["kind"]]),
        json!(["balance_break", "gap"])
    );
}

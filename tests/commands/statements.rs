//! `tieout statements`, and a folder as another command's source.

use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::folder::Folder;

pub const PLAIN: &str = "date,payee,amount";
const SECONDS_PER_DAY: u64 = 86_400;

/// Writes files into the folder `s`, each a day newer than the one before.
///
/// Spaces part a file's rows. Each row starts with its day of January 2026, as in `5,Shop,-54`.
pub fn downloads(header: &str, files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(&[]);
    for (number, (name, rows)) in (1..).zip(files) {
        let mut text = format!("{header}\n");
        for row in rows.split(' ') {
            let (day, rest) = row.split_once(',').unwrap();
            text += &format!("2026-01-{day:0>2},{rest}\n");
        }
        folder.write(&format!("s/{name}"), text);
        set_time(&folder, name, number * SECONDS_PER_DAY);
    }
    folder
}

pub fn set_time(folder: &Folder, name: &str, seconds: u64) {
    let file = std::fs::File::options()
        .write(true)
        .open(folder.path(&format!("s/{name}")))
        .unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))
        .unwrap();
}

#[test]
fn each_row_remembers_its_file_and_a_reissue_says_what_it_changed() {
    let folder = downloads(
        PLAIN,
        &[
            ("jan.csv", "2,Rent,-9 5,Shop,-54 8,Cafe,-3"),
            ("fix.csv", "8,Cafe,-3 8,Cafe,-3 5,Shop,-45 2,Rent,-9"),
            ("late.csv", "20,Pay,7"),
        ],
    );
    let want = "date,payee,amount,file,line\n\
        2026-01-02,Rent,-9,fix.csv,5\n\
        2026-01-05,Shop,-45,fix.csv,4\n\
        2026-01-08,Cafe,-3,fix.csv,3\n\
        2026-01-08,Cafe,-3,fix.csv,2\n\
        2026-01-20,Pay,7,late.csv,2\n";
    assert_eq!(folder.run("statements s").out, want);
    assert!(
        folder
            .run("statements s --restated")
            .out
            .ends_with("line\n2026-01-05,Shop,-54,jan.csv,3\n")
    );
    let summary = folder.json("statements s --from 2026-01-06 --to 2026-01-27");
    assert_eq!(
        summary["accounts"][0]["gaps"],
        json!([
            {"from": "2026-01-09", "to": "2026-01-19"},
            {"from": "2026-01-21", "to": "2026-01-27"},
        ])
    );
    assert_eq!(summary["rows"], 3);

    folder.fails("statements s -o s/merged.csv", &["inside"]);
    folder.write("s/archive/jan.csv", "an earlier one");
    folder.run("statements s --archive");
    assert!(folder.read("s/archive/(2) jan.csv").contains("-54"));
    assert_eq!(folder.read("s/archive/jan.csv"), "an earlier one");
    assert_eq!(folder.run("statements s").out, want);
}

#[test]
fn a_folder_is_a_source() {
    let folder = downloads(
        PLAIN,
        &[
            ("a.csv", "2,Rent,-9.00 5,Shop,-5.00"),
            ("b.csv", "5,Shop,-5.00 7,Pay,20.00"),
        ],
    );
    folder.write(
        "ledger.csv",
        "amount,date,payee,memo\n-5,2026-01-05,Shop,x\n20,2026-01-07,Pay,y\n",
    );
    assert_eq!(folder.run("compare s ledger.csv --from 2026-01-03").code, 0);
    assert!(
        folder
            .run("compare s ledger.csv")
            .out
            .contains("2026-01-02,Rent,-9.00,a.csv,2")
    );
}

#[test]
fn a_download_cut_in_mid_day_loses_nothing() {
    let folder = downloads(
        PLAIN,
        &[("old.csv", "2,A,1 5,B,2 5,C,3"), ("new.csv", "5,C,3 6,D,4")],
    );
    let summary = folder.json("statements s");
    assert_eq!(summary["rows"], 4);
    assert_eq!(summary["restated_rows"], 0);
    assert_eq!(summary["accounts"][0]["pieces"][0]["to"], "2026-01-05");
}

#[test]
fn parts_count_only_together() {
    let folder = downloads(
        PLAIN,
        &[
            ("old.csv", "2,A,1 5,B,2 9,C,3"),
            ("new part 1 of 2.csv", "2,A,1 5,B,2"),
        ],
    );
    assert_eq!(
        folder.json("statements s")["incomplete"],
        json!(["new part 1 of 2.csv"])
    );
    folder.write(
        "s/new part 2 of 2.csv",
        "date,payee,amount\n2026-01-05,B,2\n2026-01-09,C,3\n",
    );
    let summary = folder.json("statements s");
    assert_eq!(summary["rows"], 4);
    assert_eq!(summary["overshadowed"], json!(["old.csv"]));
}

#[test]
fn accounts_are_told_apart_in_three_ways() {
    let first = "2,A,1 9,B,2";
    let second = "3,C,5 9,B,2";
    let by_subfolder = downloads(PLAIN, &[("x/a.csv", first), ("y/b.csv", second)]);
    let by_line = downloads(
        &format!("Account no.,111\n\n{PLAIN}"),
        &[("a.csv", first), ("b.csv", second)],
    );
    by_line.write("s/b.csv", by_line.read("s/b.csv").replace("111", "222"));
    let by_column = downloads(
        "date,account,amount",
        &[("a.csv", "2,X,1 9,X,2"), ("b.csv", "3,Y,5 9,Y,2")],
    );
    for folder in [by_subfolder, by_line, by_column] {
        let summary = folder.json("statements s");
        assert_eq!(summary["rows"], 4);
        assert_eq!(summary["accounts"].as_array().unwrap().len(), 2);
    }
    let by_year = downloads(PLAIN, &[("2025/a.csv", first), ("2026/b.csv", first)]);
    assert_eq!(by_year.json("statements s")["rows"], 2);
}

#[test]
fn doubtful_overlaps_are_asked_about_and_the_answer_is_kept() {
    let folder = downloads(
        PLAIN,
        &[("a.csv", "2,A,1 9,B,2"), ("b.csv", "1,C,5 12,D,6")],
    );
    folder.fails("statements s", &["a.csv", "b.csv", "share no rows"]);
    folder.run("statements s --account b.csv=savings --save job.toml");
    assert_eq!(folder.json("run job.toml")["rows"], 4);

    let folder = downloads(
        PLAIN,
        &[
            ("a.csv", "2,A,1 5,B,2 9,C,3"),
            ("b.csv", "2,A,1 5,B,7 9,C,3"),
        ],
    );
    set_time(&folder, "b.csv", SECONDS_PER_DAY + 50);
    folder.fails("statements s", &["which is newer"]);
    assert_eq!(
        folder.json("statements s --replaces a.csv=b.csv")["overshadowed"],
        json!(["b.csv"])
    );

    let folder = downloads(
        PLAIN,
        &[
            ("a.csv", "2,A,1 5,B,2 7,C,3 9,D,4"),
            ("b.csv", "2,A,1 9,D,4 12,E,5"),
        ],
    );
    folder.fails(
        "statements s",
        &["2 days", "--period \"b.csv=2026-01-09..\""],
    );
    assert_eq!(
        folder.json("statements s --period b.csv=2026-01-09..")["rows"],
        5
    );
}

#[test]
fn a_running_balance_must_carry_over() {
    let folder = downloads(
        "date,amount,balance",
        &[
            ("a.csv", "2,5.00,105.00 2,5.00,100.00"),
            ("b.csv", "4,-1.00,104.00"),
            ("c.csv", "9,-2.00,90.00"),
        ],
    );
    let want = json!([
        {"date": "2026-01-09", "file": "c.csv", "line": 2, "expected": "102.00", "found": "90.00"},
    ]);
    assert_eq!(
        folder.json("statements s")["accounts"][0]["balance_breaks"],
        want
    );
}

#[test]
fn one_file_settles_the_dates_of_all() {
    let folder = Folder::with(&[("s/a.csv", "date,amount\n02/01/2026,1\n")]);
    folder.fails("statements s", &["a.csv", "--date-order"]);
    folder.write("s/b.csv", "date,amount\n02/13/2026,2\n");
    assert_eq!(
        folder.json("statements s")["accounts"][0]["gaps"],
        json!([{"from": "2026-02-02", "to": "2026-02-12"}])
    );
}

#[test]
fn a_row_is_the_same_whatever_else_its_file_holds() {
    for (rest, more) in [
        ("Cafe,-3.50,-", "Cafe,-3.50,1.50"),
        ("Cafe,-3.50€,", "Hotel,-90.00£,"),
    ] {
        let rows = format!("2,{rest} 3,{rest} 4,{rest}");
        let folder = downloads(
            "date,payee,amount,fee",
            &[("old.csv", &rows), ("new.csv", &format!("{rows} 5,{more}"))],
        );
        let summary = folder.json("statements s");
        assert_eq!(summary["rows"], 4, "{more}");
        assert_eq!(summary["restated_rows"], 0, "{more}");
    }
}

#[test]
fn the_remark_counts_every_restated_row() {
    let rows = |amount: u32| {
        (0..1500)
            .map(|n| format!(" 2,P{n},-{amount}"))
            .collect::<String>()
    };
    let folder = downloads(
        PLAIN,
        &[
            ("old.csv", &format!("1,A,1{}", rows(1))),
            ("new.csv", &format!("1,A,1{}", rows(2))),
        ],
    );
    assert!(folder.run("statements s").err.contains("and 1,495 more."));
}

#[test]
fn an_error_in_a_folders_row_names_its_own_file_and_line() {
    let folder = downloads(
        PLAIN,
        &[
            ("a.csv", "2,A,1.00 3,B,2.00 4,C,3.00"),
            ("b.csv", "5,D,4.00 6,E,unknown 7,F,6.00"),
        ],
    );
    folder.write("ledger.csv", "date,payee,amount\n2026-01-02,A,1.00\n");
    folder.fails(
        "compare s ledger.csv --key payee --sum amount",
        &["s/b.csv, line 3", "unknown"],
    );
}

#[test]
fn a_workbooks_number_keeps_its_value_among_files_with_decimal_commas() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["date", "payee", "amount"]).unwrap();
    sheet.write_row(1, 0, ["2026-01-04", "Fuel"]).unwrap();
    sheet.write(1, 2, 1.125).unwrap();
    let folder = Folder::with(&[
        (
            "s/a.csv",
            "date;payee;amount\n2026-01-02;Cafe;3,50\n2026-01-03;Rent;1.125\n",
        ),
        (
            "ledger.csv",
            "date,payee,amount\n\
            2026-01-02,Cafe,3.5\n2026-01-03,Rent,1125\n2026-01-04,Fuel,1.125\n",
        ),
    ]);
    folder.write("s/b.xlsx", book.save_to_buffer().unwrap());

    let run = folder.run("compare s ledger.csv --key payee --sum amount");
    assert_eq!(run.code, 0, "{}{}", run.out, run.err);
    assert_eq!(
        folder.run("statements s").out,
        "date,payee,amount,file,line\n\
        2026-01-02,Cafe,\"3,50\",a.csv,2\n\
        2026-01-03,Rent,1.125,a.csv,3\n\
        2026-01-04,Fuel,1.1250,b.xlsx,2\n"
    );
}

#[test]
fn only_the_statements_report_respells_a_file_with_another_notation() {
    let folder = Folder::with(&[
        (
            "s/a.csv",
            "date;payee;amount\n01/12/2026;A;1,250\n01/13/2026;B;2,50\n",
        ),
        ("s/b.csv", "date,payee,amount\n14/01/2026,C,3.50\n"),
        ("ledger.csv", "date,payee,amount\n2026-01-12,A,1.25\n"),
    ]);
    assert_eq!(
        folder.run("statements s").out,
        "date,payee,amount,file,line\n\
        2026-01-12,A,1.2500,a.csv,2\n\
        2026-01-13,B,\"2,50\",a.csv,3\n\
        14/01/2026,C,3.50,b.csv,2\n"
    );
    let run = folder.run("compare s ledger.csv --key payee");
    assert!(run.out.contains("01/13/2026,B"), "{}", run.out);
    assert!(!run.out.contains(",A,"), "{}", run.out);
}

#[test]
fn a_gap_is_a_concern_and_a_letter_is_not() {
    let folder = downloads(PLAIN, &[("a.csv", "2,A,1"), ("b.csv", "3,B,2")]);
    folder.write("s/letter.pdf", "%PDF");
    assert_eq!(folder.json("statements s")["concerns"], json!([]));
    assert_eq!(
        folder.json("statements s --to 2026-01-05")["concerns"],
        json!([{
            "kind": "gap",
            "source": "s",
            "message": "No file covers: 2026-01-04 to 2026-01-05.",
        }])
    );
}

//! Which rows a newer statement removes, and which days between statements are missing.

use serde_json::json;

use crate::folder::Folder;
use crate::statements::{PLAIN, downloads};

/// Returns the second cell of each merged row, sorted, with spaces between them.
fn payees(folder: &Folder, options: &str) -> String {
    let run = folder.run(&format!("statements s{options}"));
    assert_eq!(run.code, 0, "{}", run.err);
    let rows = run.out.lines().skip(1);
    let mut payees: Vec<_> = rows.map(|row| row.split(',').nth(1).unwrap()).collect();
    payees.sort();
    payees.join(" ")
}

fn merged(older: &str, newer: &str) -> String {
    payees(
        &downloads(PLAIN, &[("old.csv", older), ("new.csv", newer)]),
        "",
    )
}

#[test]
fn a_late_charge_removes_no_older_row() {
    let older = "2,A,1 15,B,2 17,C,3 19,D,4 20,E,5";
    for late_day in [10, 15, 18, 19, 20] {
        let newer = format!("{late_day},Late,9 20,E,5 24,F,6 30,G,7");
        assert_eq!(merged(older, &newer), "A B C D E F G Late", "{late_day}");
    }
}

#[test]
fn a_correction_on_a_downloads_first_day_still_replaces_the_row() {
    assert_eq!(
        merged("2,A,1 9,B,54 12,C,3", "9,B,45 12,C,3 20,D,4"),
        "A B C D"
    );
    assert_eq!(merged("2,A,1 9,B,2 12,C,3", "2,X,7 9,B,2 12,C,3"), "B C X");
}

#[test]
fn statements_that_are_cut_by_posting_date_are_joined() {
    let first = "2,A,1 14,B,2 16,C,3";
    for second in ["13,D,4 16,E,5 28,F,6", "16,D,4 20,E,5 28,F,6"] {
        assert_eq!(merged(first, second), "A B C D E F");
        assert_eq!(merged(second, first), "A B C D E F");
    }
}

#[test]
fn a_late_charge_breaks_no_balance() {
    let folder = downloads(
        "date,payee,amount,balance",
        &[
            ("a.csv", "2,A,-1.00,99.00 14,B,-2.00,97.00 16,C,-3.00,94.00"),
            (
                "b.csv",
                "18,D,-4.00,90.00 13,E,-5.00,85.00 28,F,-6.00,79.00",
            ),
        ],
    );
    assert_eq!(payees(&folder, ""), "A B C D E F");
    assert_eq!(folder.json("statements s")["concerns"], json!([]));
}

#[test]
fn two_cards_with_only_a_fee_in_common_are_a_question() {
    for (blue, gold) in [
        ("2,Fee,5 5,A,1 9,B,2", "2,Fee,5 5,C,3 9,D,4"),
        ("2,A,1 9,B,2 30,Fee,5", "4,C,3 11,D,4 30,Fee,5"),
        ("2,Fee,5 5,A,1", "2,Fee,5 9,D,4 4,E,3"),
    ] {
        let folder = downloads(PLAIN, &[("blue.csv", blue), ("gold.csv", gold)]);
        folder.fails("statements s", &["share few rows", "--account"]);
    }
}

#[test]
fn the_advised_period_keeps_a_back_dated_row() {
    let folder = downloads(
        PLAIN,
        &[
            ("a.csv", "2,A,1 5,B,2 7,C,3 9,D,4"),
            ("b.csv", "2,A,1 3,Late,8 9,D,4 12,E,5"),
        ],
    );
    assert_eq!(
        payees(&folder, " --period b.csv=2026-01-09.."),
        "A B C D E Late"
    );
}

#[test]
fn pending_rows_that_were_booked_since_do_not_count() {
    let older = "2,A,1,Booked 8,Hotel,9,Pending 10,B,2,Booked 14,Fuel,1,Pending";
    let newer = "10,B,2,Booked 12,Hotel,9,Booked 13,Fuel,60,Booked 11,Taxi,4,Pending";
    let header = "date,payee,amount,status";
    for files in [
        [("a.csv", older), ("b.csv", newer)],
        [("b.csv", newer), ("a.csv", older)],
    ] {
        assert_eq!(
            payees(&downloads(header, &files), ""),
            "A B Fuel Hotel Taxi"
        );
    }

    let folder = Folder::with(&[
        (
            "s/a.csv",
            "date,payee,amount\nPending,Hotel,9\n2026-01-10,B,2\n2026-01-02,A,1\n",
        ),
        (
            "s/b.csv",
            "date,payee,amount\nPending,Taxi,4\n2026-01-12,Hotel,9\n",
        ),
    ]);
    assert_eq!(payees(&folder, ""), "A B Hotel Taxi");
}

#[test]
fn a_row_without_a_posting_date_is_pending() {
    let folder = downloads(
        "date,payee,amount,posted",
        &[
            ("a.csv", "2,A,1,2026-01-03 8,Hotel,9, 9,B,2,2026-01-10"),
            ("b.csv", "8,Hotel,9,2026-01-12 14,C,3,2026-01-15"),
        ],
    );
    assert_eq!(payees(&folder, ""), "A B C Hotel");
}

#[test]
fn the_time_of_day_tells_two_equal_payments_apart() {
    let folder = Folder::with(&[
        (
            "s/a.csv",
            "date,payee,amount\n2026-01-02 08:00,A,1\n2026-01-05 09:00,Cafe,3\n",
        ),
        (
            "s/b.csv",
            "date,payee,amount\n2026-01-05 15:00,Cafe,3\n2026-01-09 08:00,B,2\n",
        ),
    ]);
    assert_eq!(payees(&folder, ""), "A B Cafe Cafe");
}

#[test]
fn subfolders_that_are_periods_are_no_accounts() {
    let rows = "2,A,1 9,B,2";
    for (first, second, accounts) in [
        ("January", "Feb 2026", 1),
        ("2026/01", "2026/02 März", 1),
        ("Q1", "202604", 1),
        ("Statements 2025", "FY26", 1),
        ("Visa 2026", "Giro 2026", 2),
        ("4711", "0815", 2),
    ] {
        let first_file = format!("{first}/a.csv");
        let second_file = format!("{second}/a.csv");
        let folder = downloads(PLAIN, &[(&first_file, rows), (&second_file, rows)]);
        assert_eq!(folder.json("statements s")["rows"], 2 * accounts, "{first}");
    }
}

#[test]
fn quiet_days_between_monthly_statements_are_no_gap_but_a_missing_month_is() {
    let folder = Folder::with(&[("s/terms.pdf", "%PDF")]);
    for month in 1..=4 {
        let mut text = format!("{PLAIN}\n");
        for day in [4, 9, 14, 18, 23, 27] {
            text += &format!("2026-0{month}-{day:02},Shop,-{day}.00\n");
        }
        folder.write(&format!("s/{month}.csv"), text);
    }
    let concerns =
        || folder.json("statements s --from 2026-01-01 --to 2026-04-30")["concerns"].take();
    assert_eq!(concerns(), json!([]));
    std::fs::remove_file(folder.path("s/2.csv")).unwrap();
    assert_eq!(
        concerns()[0]["message"],
        "No file covers: 2026-01-28 to 2026-03-03."
    );
}

#[test]
fn a_card_download_that_has_only_some_rows_of_its_first_days_removes_none() {
    let older = "2,A,1 10,B,2 10,Late,9 11,C,3 12,D,4 12,E,5 15,F,6 20,G,7";
    let newer = "10,Late,9 12,E,5 15,F,6 20,G,7 29,H,8";
    assert_eq!(merged(older, newer), "A B C D E F G H Late");
    let in_posting_order = "12,E,5 10,Late,9 10,B,2 12,D,4 15,F,6 20,G,7 29,H,8";
    assert_eq!(merged(older, in_posting_order), "A B C D E F G H Late");
}

#[test]
fn one_row_that_is_gone_from_the_middle_is_restated() {
    let older = "2,A,1 10,B,2 11,C,3 12,Void,4 15,D,5";
    assert_eq!(merged(older, "10,B,2 11,C,3 15,D,5 29,E,6"), "A B C D E");
}

#[test]
fn a_row_that_may_have_been_booked_earlier_stays_and_is_a_concern_in_any_task() {
    let older = ("old.csv", "2,A,1 10,Late,9 11,B,2 12,C,3 15,D,4");
    let newer = "10,Late,9 12,C,3 15,D,4 29,E,5";
    let folder = downloads(PLAIN, &[older, ("new.csv", newer)]);
    assert_eq!(payees(&folder, ""), "A B C D E Late");
    let run = folder.run("compare s s");
    assert_eq!(run.code, 1);
    assert!(run.err.contains("old.csv has on 2026-01-11"), "{}", run.err);
    assert_eq!(
        payees(&folder, " --replaces new.csv=old.csv"),
        "A C D E Late"
    );
    let settled = folder.json("statements s --period new.csv=2026-01-12..");
    assert_eq!(settled["rows"], 6);
    assert_eq!(settled["concerns"], json!([]));

    let named = downloads(PLAIN, &[older, ("20260110_20260131.csv", newer)]);
    assert_eq!(payees(&named, ""), "A C D E Late");
}

#[test]
fn a_balance_proves_that_a_row_of_the_first_week_was_cancelled() {
    let folder = downloads(
        "date,payee,amount,balance",
        &[
            (
                "a.csv",
                "2,A,1.00,11.00 10,B,2.00,13.00 11,Void,4.00,17.00 12,C,3.00,20.00",
            ),
            ("b.csv", "10,B,2.00,13.00 12,C,3.00,16.00 29,D,5.00,21.00"),
        ],
    );
    assert_eq!(payees(&folder, ""), "A B C D");
    assert_eq!(folder.json("statements s")["concerns"], json!([]));
}

#[test]
fn a_pending_row_gives_way_to_one_booked_copy_in_its_own_file() {
    for (rows, expected) in [
        ("2,A,1,Booked 8,Inn,9,Pending 10,Inn,9,Booked", "A Inn"),
        ("8,Inn,9,Booked 8,Inn,9,Pending 8,Inn,9,Pending", "Inn Inn"),
        (
            "7,Inn,9,Booked 8,Inn,9,Pending 9,Taxi,9,Booked",
            "Inn Inn Taxi",
        ),
        (
            "7,Bus,2,Booked 8,Bus,2,Booked 8,Bus,2,Pending",
            "Bus Bus Bus",
        ),
    ] {
        let folder = downloads("date,payee,amount,status", &[("a.csv", rows)]);
        assert_eq!(payees(&folder, ""), expected, "{rows}");
    }
}

#[test]
fn an_earlier_pending_row_stays_until_a_later_file_covers_its_day_or_has_it() {
    let older = ("a.csv", "2,A,1,Booked 8,Inn,9,Pending 9,B,2,Booked");
    for (newer, expected) in [
        ("12,C,3,Booked", "A B C Inn"),
        ("12,Inn,11,Booked", "A B Inn"),
        ("12,C,3,Booked 12,Inn,9,Pending", "A B C Inn"),
        ("12,C,3,Booked 8,Inn,9,Pending", "A B C Inn"),
        ("2,A,1,Booked 9,B,2,Booked 12,C,3,Booked", "A B C"),
    ] {
        let folder = downloads("date,payee,amount,status", &[older, ("b.csv", newer)]);
        assert_eq!(payees(&folder, ""), expected, "{newer}");
    }
}

#[test]
fn a_break_that_two_files_hold_is_told_once() {
    let shared = "5,C,-3.00,94.00 6,D,4.00,98.00 7,E,-5.00,80.00 8,F,-6.00,74.00";
    let older = format!("2,A,-1.00,99.00 3,B,-2.00,97.00 {shared}");
    let newer = format!("{shared} 9,G,-7.00,67.00");
    let folder = downloads(
        "date,payee,amount,balance",
        &[("a.csv", &older), ("b.csv", &newer)],
    );
    let concerns = folder.json("statements s")["concerns"].take();
    assert_eq!(concerns.as_array().unwrap().len(), 1, "{concerns}");
    assert_eq!(concerns[0]["kind"], "balance_break");
}

#[test]
fn sparse_statements_that_follow_month_by_month_have_no_gap() {
    let folder = Folder::with(&[]);
    let write = |month: u32, days: &[u32]| {
        let mut text = format!("{PLAIN}\n");
        for day in days {
            text += &format!("2026-0{month}-{day:02},Shop,-{day}.00\n");
        }
        folder.write(&format!("s/{month}.csv"), text);
    };
    for month in 1..=3 {
        write(month, &[8, 10, 13, 15, 17]);
    }
    assert_eq!(folder.json("statements s")["concerns"], json!([]));
    // A busy file that stops early is not the whole month.
    write(2, &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    assert_eq!(folder.json("statements s")["concerns"][0]["kind"], "gap");
}

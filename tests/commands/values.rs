//! Comparing by value, and asking where a guess would decide.

use serde_json::json;

use crate::compare::verdicts;
use crate::folder::{Folder, lines};

const BY_ID: &str = "compare a.csv b.csv --key id";
const BY_ID_WITH_SUM: &str = "compare a.csv b.csv --key id --sum amount";

/// Returns the verdicts on two files that are compared by `id`.
fn verdicts_by_id(first: &str, second: &str) -> String {
    verdicts(&Folder::pair(first, second), "--key id")
}

#[test]
fn codes_and_whole_number_keys_are_text() {
    let codes = Folder::pair("id,branch\na,007\n", "id,branch\na,7\n");
    assert_eq!(verdicts(&codes, "--key id"), "1 changed");
    assert_eq!(verdicts(&codes, "--key id --ignore-zeros"), "1 equal");

    assert_eq!(
        verdicts_by_id("id,n\n+49,1\n", "id,n\n49,1\n"),
        "1 only left, 1 only right"
    );
    assert_eq!(
        verdicts_by_id("id,n\n49.10,1\n", "id,n\n49.1,1\n"),
        "1 only left, 1 only right"
    );

    let versions = Folder::pair("id,v\na,1.10\n", "id,v\na,1.1\n");
    assert_eq!(verdicts(&versions, "--key id"), "1 changed");
    let prices = Folder::pair("id,price\na,1.10\n", "id,price\na,1.1\n");
    assert_eq!(verdicts(&prices, "--key id"), "1 equal");
    assert_eq!(verdicts(&prices, "--key id --text price"), "1 changed");
}

#[test]
fn lone_columns_on_both_sides_are_asked_about() {
    let folder = Folder::pair("id,Balance,memo\n1,5.00,x\n", "id,Notiz,Saldo\n1,x,6.00\n");
    folder.fails(BY_ID, &["--map \"Balance=Saldo\"", "--ignore"]);
    let both_paired = "--key id --map balance=saldo --map memo=Notiz";
    assert_eq!(verdicts(&folder, both_paired), "1 changed");
    let one_ignored = "--key id --map memo=Notiz --ignore Saldo";
    assert_eq!(verdicts(&folder, one_ignored), "1 equal");
}

#[test]
fn lone_columns_of_three_files_are_paired_by_their_values() {
    let folder = Folder::with(&[
        ("a.csv", "id,name,balance\nk1,Ann,1.50\nk2,Bob,2.50\n"),
        ("b.csv", "id,Saldo,Kunde\nk1,1.5,Ann\nk2,2.5,Bob\n"),
        ("c.csv", "id,client,solde\nk1,Ann,1.50\nk2,Bob,2.75\n"),
    ]);
    let mut command = "compare a.csv b.csv c.csv --key id".to_owned();
    folder.fails(
        &command,
        &["--map \"name=Kunde\"", "--map \"balance=Saldo\""],
    );
    command += " --map name=Kunde --map balance=Saldo";
    folder.fails(
        &command,
        &["--map \"name=client\"", "--map \"balance=solde\""],
    );
    command += " --map name=client --map balance=solde";
    let keys = &folder.json(&command)["keys"];
    assert_eq!([&keys["equal"], &keys["changed"]], [1, 1]);
    folder.fails(&format!("{command} --map name=nom"), &["no column \"nom\""]);
}

#[test]
fn currencies_are_never_equal_or_added_together() {
    let folder = Folder::pair(
        "id,amount\n1,$5.00\n2,€7.00\n",
        "id,amount\n1,5.00 USD\n2,£7.00\n",
    );
    let summary = folder.json(BY_ID_WITH_SUM);
    assert_eq!(summary["keys"]["changed"], 1);
    assert!(summary["difference"].is_null());
    assert_eq!(
        summary["difference_by_currency"],
        json!({"EUR": "7.00", "GBP": "-7.00", "USD": "0.00"})
    );

    let folder = Folder::pair(
        "id,ccy,amount\n1,EUR,5\n1,USD,1\n",
        "id,ccy,amount\n1,EUR,6\n",
    );
    assert_eq!(
        verdicts(&folder, "--key id --sum amount --by-total"),
        "1 changed"
    );
}

#[test]
fn tolerance_covers_amounts_and_days() {
    let folder = Folder::pair(
        "id,date,amount\n1,2026-03-01,1.00\n2,2026-03-01,1.00\n",
        "id,date,amount\n1,2026-03-03,1.05\n2,2026-03-04,1.00\n",
    );
    let two_days = "--key id --tolerance date=2,amount=0.05";
    assert_eq!(verdicts(&folder, two_days), "1 tolerated, 1 changed");

    let three_days = folder.run(&format!("{BY_ID} --tolerance date=3,amount=0.05"));
    assert_eq!(three_days.code, 0);

    let by_total = "--key id --sum amount --by-total --tolerance amount=0.05";
    assert_eq!(verdicts(&folder, by_total), "1 equal, 1 tolerated");
}

#[test]
fn a_doubtful_date_is_asked_about_only_if_it_decides() {
    let doubtful = "id,date\n1,01/02/2026\n";
    let folder = Folder::pair("id,date\n1,2026-01-02\n", doubtful);
    folder.fails(BY_ID, &["b.csv, line 2", "01/02/2026", "--date-order"]);
    assert_eq!(verdicts(&folder, "--key id --date-order mdy"), "1 equal");

    let neither_reading = "id,date\n1,2026-07-07\n";
    assert_eq!(verdicts_by_id(neither_reading, doubtful), "1 changed");

    let same_text_month_first = "id,date\n1,01/02/2026\n2,01/13/2026\n";
    assert_eq!(
        verdicts_by_id(same_text_month_first, doubtful),
        "1 equal, 1 only left"
    );

    let other_text_day_first = "id,date\n1,02/01/2026\n2,13/01/2026\n";
    Folder::pair(other_text_day_first, doubtful).fails(BY_ID, &["--date-order"]);
}

#[test]
fn the_same_bytes_differ_in_files_of_different_orders() {
    let day_first = "id,date\n1,01/02/2026\n2,13/02/2026\n";
    let month_first = "id,date\n1,01/02/2026\n2,02/13/2026\n";
    assert_eq!(verdicts_by_id(day_first, month_first), "1 equal, 1 changed");
}

#[test]
fn a_doubtful_amount_is_asked_about_only_if_it_decides() {
    let folder = Folder::pair("id;amount\n1;1.234\n", "id;amount\n1;1.234\n");
    assert_eq!(verdicts(&folder, "--key id"), "1 equal");
    folder.fails(BY_ID_WITH_SUM, &["1.234", "--decimal"]);
    let summary = folder.json(&format!("{BY_ID_WITH_SUM} --decimal comma"));
    assert_eq!(summary["sources"][0]["sum"], "1234");
}

/// Returns a file with `usual` in 40,000 rows, which is well past what is read on opening, and then
/// a row with `last`.
fn long_file(usual: &str, last: &str) -> String {
    let rows = lines(0..40_000, |number| format!("k{number};{usual}"));
    format!("id;value\n{rows}z;{last}\n")
}

#[test]
fn a_late_row_settles_the_decimal_mark() {
    let file = long_file("1.000", "2,50");
    let summary = Folder::pair(&file, &file).json(&format!("{BY_ID} --sum value"));
    assert_eq!(summary["sources"][0]["sum"], "40000002.50");
}

#[test]
fn a_late_row_settles_the_order_of_dates() {
    let month_first = long_file("01/02/2026", "01/13/2026");
    let year_first = long_file("2026-01-02", "2026-01-13");
    let day_first = long_file("01/02/2026", "13/01/2026");
    assert_eq!(verdicts_by_id(&month_first, &year_first), "40001 equal");
    assert_eq!(
        verdicts_by_id(&month_first, &day_first),
        "1 equal, 40000 changed"
    );
}

#[test]
fn a_late_code_makes_a_column_text() {
    let first = long_file("5", "007");
    let second = long_file("5.0", "007");
    assert_eq!(verdicts_by_id(&first, &second), "1 equal, 40000 changed");
}

#[test]
fn a_late_amount_makes_a_column_one_of_amounts() {
    let after_blanks = Folder::pair(&long_file("", "5,0"), &long_file("", "5"));
    assert_eq!(verdicts(&after_blanks, "--key id"), "40001 equal");

    let in_two_currencies = Folder::pair(&long_file("5", "$5"), &long_file("5", "€5"));
    assert_eq!(
        verdicts(&in_two_currencies, "--key id"),
        "40000 equal, 1 changed"
    );

    let in_the_key = Folder::pair(&long_file("5", "7,5"), &long_file("5", "7,50"));
    assert_eq!(verdicts(&in_the_key, "--key value --ignore id"), "2 equal");
}

/// Returns a folder whose second file is the first with more rows.
fn earlier_and_later_export(earlier: &str, more_rows: &str) -> Folder {
    Folder::pair(earlier, &format!("{earlier}{more_rows}"))
}

#[track_caller]
fn assert_sums(folder: &Folder, first_sum: &str, second_sum: &str) {
    let summary = folder.json(BY_ID_WITH_SUM);
    assert_eq!(summary["sources"][0]["sum"], first_sum);
    assert_eq!(summary["sources"][1]["sum"], second_sum);
    assert_eq!(summary["unexplained"], "0.00");
}

#[test]
fn exports_of_one_system_are_signed_alike() {
    let debit_and_credit = "id,Debit,Credit\na,10.00,\nb,-3.00,\n";
    let folder = earlier_and_later_export(debit_and_credit, "c,-1.00,\n");
    assert_sums(&folder, "-7.00", "-6.00");

    let credit_marks = "id,amount\na,100.00\nb,30.00 CR\n";
    let folder = earlier_and_later_export(credit_marks, "c,1.00\n");
    assert_sums(&folder, "70.00", "71.00");

    let with_directions = "id,Amount,Type\na,10.00,DEBIT\nb,50.00,CREDIT\n";
    for odd_row in ["c,-3.00,DEBIT\n", "c,1.00,FEE\n"] {
        let folder = earlier_and_later_export(with_directions, odd_row);
        assert_eq!(verdicts(&folder, "--key id"), "2 equal, 1 only right");
        folder.fails(BY_ID_WITH_SUM, &["b.csv", "Type", "--text"]);
    }
}

#[test]
fn an_amount_cut_by_its_own_comma_is_not_added_up() {
    let folder = Folder::pair("id,amount\na,1,005.00\nb,6.00\nc,6.00\n", "id,amount\n");
    folder.fails(
        "compare a.csv b.csv --sum amount",
        &["a.csv, line 2", "more cells"],
    );
}

#[test]
fn a_guess_that_the_other_file_belies_is_asked_about() {
    let dates = Folder::pair(
        "id,d\na,26/03/15\nb,26/03/16\n",
        "id,d\na,2026-03-15\nb,2026-03-16\n",
    );
    dates.fails(BY_ID, &["--date-order"]);

    let amounts = Folder::pair(
        "id;n\na;1,234\nb;5.50\nc;6,50\n",
        "id;n\na;1234\nb;5.50\nc;6.50\n",
    );
    amounts.fails(BY_ID, &["--decimal"]);
}

#[test]
fn a_late_minus_changes_what_an_early_credit_mark_means() {
    let unsigned_rows = lines(0..15_000, |number| format!("r{number},10.00"));
    let file = format!("id,amount\nc,5.00 CR\n{unsigned_rows}n,-3.00\n");
    let summary = Folder::pair(&file, &file).json(BY_ID_WITH_SUM);
    assert_eq!(summary["sources"][0]["sum"], "150002.00");
}

#[test]
fn a_no_break_space_is_a_space_unless_the_column_is_text_by_request() {
    let folder = Folder::pair("id,name\na,Acme\u{a0}Ltd\n", "id,name\na,Acme Ltd\n");
    assert_eq!(verdicts(&folder, "--key id"), "1 equal");
    assert_eq!(verdicts(&folder, "--key id --text name"), "1 changed");
}

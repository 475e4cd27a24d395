//! Comparing by value, and asking where a guess would decide.

use serde_json::json;

use crate::folder::{Folder, lines};

#[test]
fn codes_and_whole_number_keys_are_text() {
    assert_eq!(
        Folder::pair("id,branch\na,007\n", "id,branch\na,7\n").keys("--key id"),
        [0, 0, 1, 0, 0]
    );
    assert_eq!(
        Folder::pair("id,branch\na,007\n", "id,branch\na,7\n").keys("--key id --ignore-zeros"),
        [1, 0, 0, 0, 0]
    );
    assert_eq!(
        Folder::pair("id,n\n+49,1\n", "id,n\n49,1\n").keys("--key id"),
        [0, 0, 0, 1, 1]
    );
    assert_eq!(
        Folder::pair("id,n\n49.0,1\n", "id,n\n49,1\n").keys("--key id"),
        [1, 0, 0, 0, 0]
    );
    assert_eq!(
        Folder::pair("id,v\na,1.10\n", "id,v\na,1.1\n").keys("--key id --text v"),
        [0, 0, 1, 0, 0]
    );
}

#[test]
fn lone_columns_on_both_sides_are_asked_about() {
    let folder = Folder::pair("id,Balance,memo\n1,5.00,x\n", "id,Notiz,Saldo\n1,x,6.00\n");
    folder.fails(
        "compare a.csv b.csv --key id",
        &["--map \"Balance=Saldo\"", "--ignore"],
    );
    assert_eq!(
        folder.keys("--key id --map balance=saldo --map memo=Notiz"),
        [0, 0, 1, 0, 0]
    );
    assert_eq!(
        folder.keys("--key id --map memo=Notiz --ignore Saldo"),
        [1, 0, 0, 0, 0]
    );
}

#[test]
fn currencies_are_never_equal_or_added_together() {
    let folder = Folder::pair(
        "id,amount\n1,$5.00\n2,€7.00\n",
        "id,amount\n1,5.00 USD\n2,£7.00\n",
    );
    let summary = folder.json("compare a.csv b.csv --key id --sum amount");
    assert_eq!(
        json!([summary["keys"]["changed"], summary["difference"]]),
        json!([1, null])
    );
    assert_eq!(
        summary["difference_by_currency"],
        json!({"EUR": "7.00", "GBP": "-7.00", "USD": "0.00"})
    );

    let folder = Folder::pair(
        "id,ccy,amount\n1,EUR,5\n1,USD,1\n",
        "id,ccy,amount\n1,EUR,6\n",
    );
    assert_eq!(
        folder.keys("--key id --sum amount --by-total"),
        [0, 0, 1, 0, 0]
    );
}

#[test]
fn tolerance_covers_amounts_and_days() {
    let folder = Folder::pair(
        "id,date,amount\n1,2026-03-01,1.00\n2,2026-03-01,1.00\n",
        "id,date,amount\n1,2026-03-03,1.05\n2,2026-03-04,1.00\n",
    );
    assert_eq!(
        folder.keys("--key id --tolerance date=2,amount=0.05"),
        [0, 1, 1, 0, 0]
    );
    assert_eq!(
        folder
            .run("compare a.csv b.csv --key id --tolerance date=3,amount=0.05")
            .code,
        0
    );
    assert_eq!(
        folder.keys("--key id --sum amount --by-total --tolerance amount=0.05"),
        [1, 1, 0, 0, 0]
    );
}

#[test]
fn a_doubtful_date_is_asked_about_only_if_it_decides() {
    let doubtful = "id,date\n1,01/02/2026\n";
    let folder = Folder::pair("id,date\n1,2026-01-02\n", doubtful);
    folder.fails(
        "compare a.csv b.csv --key id",
        &["b.csv, line 2", "01/02/2026", "--date-order"],
    );
    assert_eq!(folder.keys("--key id --date-order mdy"), [1, 0, 0, 0, 0]);
    assert_eq!(
        Folder::pair("id,date\n1,2026-07-07\n", doubtful).keys("--key id"),
        [0, 0, 1, 0, 0]
    );
    assert_eq!(
        Folder::pair("id,date\n1,01/02/2026\n2,01/13/2026\n", doubtful).keys("--key id"),
        [1, 0, 0, 1, 0]
    );
    Folder::pair("id,date\n1,02/01/2026\n2,13/01/2026\n", doubtful)
        .fails("compare a.csv b.csv --key id", &["--date-order"]);
}

#[test]
fn the_same_bytes_differ_in_files_of_different_orders() {
    let folder = Folder::pair(
        "id,date\n1,01/02/2026\n2,13/02/2026\n",
        "id,date\n1,01/02/2026\n2,02/13/2026\n",
    );
    assert_eq!(folder.keys("--key id"), [1, 0, 1, 0, 0]);
}

#[test]
fn a_doubtful_amount_is_asked_about_only_if_it_decides() {
    let folder = Folder::pair("id;amount\n1;1.234\n", "id;amount\n1;1.234\n");
    assert_eq!(folder.keys("--key id"), [1, 0, 0, 0, 0]);
    folder.fails(
        "compare a.csv b.csv --key id --sum amount",
        &["1.234", "--decimal"],
    );
    assert_eq!(
        folder.json("compare a.csv b.csv --key id --sum amount --decimal comma")["sources"][0]["sum"],
        "1234"
    );
}

/// Two files of 40,000 rows, which is well past what is read on opening, and then a last row.
fn long_pair(cells: [&str; 2], last: [&str; 2]) -> Folder {
    let [a, b] = [0, 1].map(|side| {
        format!(
            "id;value\n{}z;{}\n",
            lines(0..40_000, |n| format!("k{n};{}", cells[side])),
            last[side]
        )
    });
    Folder::pair(&a, &b)
}

#[test]
fn a_late_row_overturns_the_first_guess() {
    let sum = long_pair(["1.000"; 2], ["2,50"; 2]).json("compare a.csv b.csv --key id --sum value");
    assert_eq!(sum["sources"][0]["sum"], "40000002.50");
    assert_eq!(
        long_pair(["01/02/2026", "2026-01-02"], ["01/13/2026", "2026-01-13"]).keys("--key id"),
        [40_001, 0, 0, 0, 0]
    );
    assert_eq!(
        long_pair(["01/02/2026"; 2], ["01/13/2026", "13/01/2026"]).keys("--key id"),
        [1, 0, 40_000, 0, 0]
    );
    assert_eq!(
        long_pair(["5", "5.0"], ["007"; 2]).keys("--key id"),
        [1, 0, 40_000, 0, 0]
    );
    assert_eq!(
        long_pair([""; 2], ["5,0", "5"]).keys("--key id"),
        [40_001, 0, 0, 0, 0]
    );
    assert_eq!(
        long_pair(["5"; 2], ["$5", "€5"]).keys("--key id"),
        [40_000, 0, 1, 0, 0]
    );
    assert_eq!(
        long_pair(["5"; 2], ["7,5", "7,50"]).keys("--key value --ignore id"),
        [2, 0, 0, 0, 0]
    );
}

#[test]
fn exports_of_one_system_are_signed_alike() {
    let sums = |a: &str, more: &str| {
        let summary = Folder::pair(a, &format!("{a}{more}"))
            .json("compare a.csv b.csv --key id --sum amount");
        json!([
            summary["sources"][0]["sum"],
            summary["sources"][1]["sum"],
            summary["unexplained"]
        ])
    };
    assert_eq!(
        sums("id,Debit,Credit\na,10.00,\nb,-3.00,\n", "c,-1.00,\n"),
        json!(["-7.00", "-6.00", "0.00"])
    );
    assert_eq!(
        sums("id,amount\na,100.00\nb,30.00 CR\n", "c,1.00\n"),
        json!(["70.00", "71.00", "0.00"])
    );
    let typed = "id,Amount,Type\na,10.00,DEBIT\nb,50.00,CREDIT\n";
    for odd in ["c,-3.00,DEBIT\n", "c,1.00,FEE\n"] {
        let folder = Folder::pair(typed, &format!("{typed}{odd}"));
        assert_eq!(folder.keys("--key id"), [2, 0, 0, 0, 1]);
        folder.fails(
            "compare a.csv b.csv --key id --sum amount",
            &["b.csv", "Type", "--text"],
        );
    }
}

#[test]
fn an_amount_cut_by_its_own_comma_is_not_added_up() {
    Folder::pair("id,amount\na,1,005.00\nb,6.00\nc,6.00\n", "id,amount\n").fails(
        "compare a.csv b.csv --sum amount",
        &["a.csv, line 2", "more cells"],
    );
}

#[test]
fn a_guess_that_the_other_file_belies_is_asked_about() {
    Folder::pair(
        "id,d\na,26/03/15\nb,26/03/16\n",
        "id,d\na,2026-03-15\nb,2026-03-16\n",
    )
    .fails("compare a.csv b.csv --key id", &["--date-order"]);
    Folder::pair(
        "id;n\na;1,234\nb;5.50\nc;6,50\n",
        "id;n\na;1234\nb;5.50\nc;6.50\n",
    )
    .fails("compare a.csv b.csv --key id", &["--decimal"]);
}

#[test]
fn a_late_minus_changes_what_an_early_credit_mark_means() {
    let text = format!(
        "id,amount\nc,5.00 CR\n{}n,-3.00\n",
        lines(0..15_000, |n| format!("r{n},10.00"))
    );
    let summary = Folder::pair(&text, &text).json("compare a.csv b.csv --key id --sum amount");
    assert_eq!(summary["sources"][0]["sum"], "150002.00");
}

#[test]
fn a_no_break_space_is_a_space_unless_the_column_is_text_by_request() {
    let folder = Folder::pair("id,name\na,Acme\u{a0}Ltd\n", "id,name\na,Acme Ltd\n");
    assert_eq!(
        [folder.keys("--key id"), folder.keys("--key id --text name")],
        [[1, 0, 0, 0, 0], [0, 0, 1, 0, 0]]
    );
}

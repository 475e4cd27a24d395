//! Signs, currencies and codes are read on evidence, and a file's balances prove its reading.

use serde_json::{Value, json};

use crate::folder::{Folder, lines};

const LEDGER: &str = "date,memo,amount\n2026-03-13,Sales,1500.00\n2026-03-16,Grocer,-42.10\n\
                      2026-03-18,Power,-80.25\n2026-03-19,Refund,5.00\n";

/// Returns the total that a match takes from a statement, and its concerns' messages.
fn total_of(statement: &str) -> Value {
    let summary = Folder::pair(statement, LEDGER).json("match a.csv b.csv");
    let messages: Vec<_> = summary["concerns"]
        .as_array()
        .unwrap()
        .iter()
        .map(|concern| &concern["message"])
        .collect();
    json!([summary["sources"][0]["sum"], messages])
}

/// Writes the ledger's rows with other cells after the memo, oldest first and then newest first.
fn both_orders(columns: &str, cells: [&str; 4]) -> [String; 2] {
    let starts = [
        "2026-03-13,Sales",
        "2026-03-16,Grocer",
        "2026-03-18,Power",
        "2026-03-19,Refund",
    ];
    let mut rows: Vec<_> = starts
        .iter()
        .zip(cells)
        .map(|(start, cells)| format!("{start},{cells}\n"))
        .collect();
    let oldest_first = format!("Date,Details,{columns}\n{}", rows.concat());
    rows.reverse();
    [
        oldest_first,
        format!("Date,Details,{columns}\n{}", rows.concat()),
    ]
}

#[test]
fn the_running_balance_settles_the_signs_in_either_order() {
    let forms = [
        (
            "Amount,Mark,Balance",
            [
                "1500.00,K,1600.00",
                "42.10,N,1557.90",
                "80.25,N,1477.65",
                "5.00,K,1482.65",
            ],
        ),
        (
            "Amount,Kind,Balance",
            [
                "1500.00,Giro,1600.00",
                "42.10,Card,1557.90",
                "80.25,Order,1477.65",
                "5.00,Giro,1482.65",
            ],
        ),
        (
            "Debit,Credit,Balance",
            [
                "1500.00,,1600.00",
                ",42.10,1557.90",
                ",80.25,1477.65",
                "5.00,,1482.65",
            ],
        ),
        (
            "Debit,Credit,Balance",
            [
                ",1500.00,1600.00",
                "42.10,,1557.90",
                "80.25,,1477.65",
                ",5.00,1482.65",
            ],
        ),
        (
            "Amount,Dr/Cr,Balance",
            [
                "1500.00,Dr,1600.00",
                "42.10,Cr,1557.90",
                "80.25,Cr,1477.65",
                "5.00,Dr,1482.65",
            ],
        ),
        (
            "Amount,Fee,Balance",
            [
                "1500.00,0.00,1600.00",
                "-40.10,2.00,1557.90",
                "-80.25,0.00,1477.65",
                "5.00,0.00,1482.65",
            ],
        ),
        // What is owed on a card rises with what is paid out.
        (
            "Paid out,Paid in,Balance",
            [
                ",1500.00,500.00",
                "42.10,,542.10",
                "80.25,,622.35",
                ",5.00,617.35",
            ],
        ),
        (
            "Amount,Balance",
            [
                "1500.00,1600.00",
                "-42.10,",
                "-80.25,1477.65",
                "5.00,1482.65",
            ],
        ),
    ];
    for (columns, cells) in forms {
        for statement in both_orders(columns, cells) {
            assert_eq!(total_of(&statement), json!(["1382.65", []]), "{statement}");
        }
    }
}

#[test]
fn a_balance_that_breaks_is_a_concern_with_its_line() {
    let [oldest_first, newest_first] = both_orders(
        "Amount,Balance",
        [
            "1500.00,1600.00",
            "-42.10,1557.90",
            "-80.25,1477.65",
            "5.00,1400.00",
        ],
    );
    let message = |line: u64| {
        format!(
            "The balance breaks at line {line}: that row starts from 1,395.00, but the rows before it lead to 1,477.65."
        )
    };
    assert_eq!(total_of(&oldest_first), json!(["1382.65", [message(5)]]));
    assert_eq!(total_of(&newest_first), json!(["1382.65", [message(2)]]));
}

#[test]
fn a_break_is_found_beside_rows_that_come_to_nothing() {
    let loop_of_rows =
        "2026-03-02,-50.00,950.00\n2026-03-03,-20.00,930.00\n2026-03-04,70.00,1000.00\n";
    for rows in [
        format!("{loop_of_rows}2026-03-05,-5.00,990.00\n"),
        format!("2026-03-01,-5.00,990.00\n{loop_of_rows}"),
    ] {
        let folder = Folder::with(&[("a.csv", &format!("date,amount,balance\n{rows}"))]);
        assert!(
            folder.concerns("a.csv").starts_with("balance_break"),
            "{rows}"
        );
    }
}

#[test]
fn a_break_far_down_a_large_file_is_found_by_a_comparison() {
    let rows = lines((1..30_000).filter(|number| *number != 25_000), |number| {
        format!("K{number},2026-03-02,1.00,{number}.00")
    });
    let text = format!("id,date,amount,balance\n{rows}");
    let summary = Folder::pair(&text, &text).json("compare a.csv b.csv --key id");
    assert!(
        summary["concerns"][0]["message"]
            .as_str()
            .unwrap()
            .contains("line 25001")
    );
}

#[test]
fn balances_that_are_sound_or_do_not_run_raise_nothing() {
    for text in [
        "date,invoice,amount,balance\n2026-03-01,A1,100.00,0.00\n2026-03-02,A2,80.00,30.00\n2026-03-03,A3,20.00,20.00\n",
        "date,account,amount,balance\n2026-03-01,Giro,1.00,11.00\n2026-03-01,Savings,2.00,52.00\n\
         2026-03-02,Giro,3.00,14.00\n2026-03-02,Savings,4.00,56.00\n2026-03-03,Giro,1.00,15.00\n2026-03-04,Giro,2.00,17.00\n",
        "date,memo,amount,balance\n2026-03-02,C,3.00,16.00\n2026-03-02,D,4.00,20.00\n2026-03-01,A,1.00,11.00\n2026-03-01,B,2.00,13.00\n",
    ] {
        assert_eq!(
            Folder::with(&[("a.csv", text)]).json("inspect a.csv")["concerns"],
            json!([]),
            "{text}"
        );
    }
}

fn sum_of(text: &str) -> Value {
    let summary = Folder::pair(text, text).json("compare a.csv b.csv --key id --sum amount");
    let source = &summary["sources"][0];
    if source["sum_by_currency"].is_null() {
        source["sum"].clone()
    } else {
        source["sum_by_currency"].clone()
    }
}

#[test]
fn a_column_gives_signs_only_on_evidence() {
    for (column, sum) in [
        ("type", "10.00"),
        ("Debit/Credit", "10.00"),
        ("card type", "30.00"),
        ("funding", "30.00"),
    ] {
        assert_eq!(
            sum_of(&format!(
                "id,{column},amount\n1,Debit,10.00\n2,Credit,20.00\n"
            )),
            sum,
            "{column}"
        );
    }
    assert_eq!(
        sum_of("id,x,amount\n1,CR,90.00\n2,DR,40.00\n3,DR,30.00\n4,DR,-5.00\n"),
        "25.00"
    );
    assert_eq!(
        sum_of("id,x,amount\n1,CR,90.00\n2,DR,-40.00\n3,DR,-30.00\n"),
        "20.00"
    );

    let folder = Folder::pair(
        "id,type,amount\n1,Deposit,1.00\n2,Debit,2.00\n",
        "id,type,amount\n1,Credit,1.00\n2,Debit,2.00\n",
    );
    assert_eq!(
        folder.json("compare a.csv b.csv --key id")["changed_columns"],
        json!({"type": 1})
    );
}

#[test]
fn what_comes_late_in_a_file_counts_as_if_it_came_first() {
    let credits = lines(0..20_000, |number| format!("{number},,1.00"));
    let debits = lines(20_000..25_000, |number| format!("{number},-1.00,"));
    assert_eq!(
        sum_of(&format!("id,debit,credit\n{credits}{debits}")),
        "15000.00"
    );

    let blank = lines(0..20_000, |number| format!("{number},1.00,"));
    let late = sum_of(&format!("id,amount,unit\n{blank}A1,5.00,USD\nA2,7,JPY\n"));
    assert_eq!(
        late,
        sum_of(&format!("id,amount,unit\nA1,5.00,USD\nA2,7,JPY\n{blank}"))
    );
    assert_eq!(late["USD"], "5.00");
}

#[test]
fn one_stray_cell_gives_no_currency_to_the_rest() {
    assert_eq!(
        sum_of("id,amount,currency\n1,1.00,\n2,2.00,\n3,5.00,USD\n")["USD"],
        "5.00"
    );
    let folder = Folder::pair("id,amount,currency\n1,1.00,USD\n2,2.00,\n3,5.00,USD\n", "");
    let summary = folder.run("compare a.csv a.csv --key id --sum amount").err;
    assert!(summary.contains("total 8.00 USD"), "{summary}");
}

#[test]
fn only_what_is_plainly_a_quantity_is_compared_by_value() {
    let is_equal = |name: &str, ours: &str, theirs: &str| {
        let folder = Folder::pair(
            &format!("id,{name}\n1,{ours}\n2,7.25\n"),
            &format!("id,{name}\n1,{theirs}\n2,7.25\n"),
        );
        folder.keys("--key id")[0] == 2
    };
    for name in ["price", "Unit cost", "Account balance", "Menge"] {
        assert!(is_equal(name, "3.10", "3.1"), "{name}");
    }
    for name in ["version", "Cost centre", "GL account", "x"] {
        assert!(!is_equal(name, "3.10", "3.1"), "{name}");
    }
    assert!(is_equal("x", "3.00", "3"));
    assert!(is_equal("x", "-3.10", "-3.1"));
    assert!(!is_equal("account", "4000.00", "4000"));
    assert!(!is_equal("x", "+4930123", "4930123"));
    assert!(!is_equal("x", "PEN300", "300"));
}

#[test]
fn a_line_break_in_a_cell_is_the_same_on_every_system() {
    let folder = Folder::pair(
        "id,address\n1,\"Mill Lane\nYork\"\n",
        "id,address\r\n1,\"Mill Lane\r\nYork\"\r\n",
    );
    assert_eq!(folder.keys("--key id"), [1, 0, 0, 0, 0]);
    assert_eq!(folder.keys("--key id --text address"), [0, 0, 1, 0, 0]);
}

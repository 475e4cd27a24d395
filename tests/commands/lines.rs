//! Which lines are rows: totals, balances, headings and notes, in files of any length.

use serde_json::{Value, json};

use crate::folder::{Folder, lines};

/// Returns the rows of `a.csv`, their total and the kinds of its concerns, as a comparison finds
/// them.
fn read(text: &str, options: &str) -> Value {
    let folder = Folder::pair(text, text);
    let summary = folder.json(&format!("compare a.csv b.csv --sum amount {options}"));
    let concerns = summary["concerns"].as_array().unwrap().iter();
    let kinds: Vec<_> = concerns
        .filter(|concern| concern["source"] == "a.csv")
        .map(|concern| &concern["kind"])
        .collect();
    json!([
        summary["sources"][0]["rows"],
        summary["sources"][0]["sum"],
        kinds
    ])
}

const STATEMENT: &str =
    "date,payee,amount\n2026-03-01,Cafe,-4.50\n2026-03-02,Wages,1000.00\n2026-03-03,Rent,-500.00\n";

#[test]
fn a_total_is_skipped_at_any_length() {
    for count in [2, 200, 20_000] {
        let total = format!("{count}0.00");
        let expected = json!([count, total, []]);
        let named = lines(0..count, |_| "Corner shop,10.00".into());
        let coded = lines(0..count, |number| format!("K{number},2026-03-02,10.00"));
        for text in [
            format!("customer,amount\n{named}Total,{total}\n"),
            format!("customer,amount\n{named},{total}\n"),
            format!("customer,amount\n{named}Grand total,{total}\n\nPrinted on Monday\n"),
            format!("id,date,amount\n{coded}Summe,2026-03-31,{total}\n"),
            format!("id,date,amount\n{coded},Yht.,{total}\n"),
        ] {
            assert_eq!(
                read(&text, ""),
                expected,
                "{}",
                text.lines().last().unwrap()
            );
        }
    }
}

#[test]
fn subtotals_at_several_levels_are_skipped() {
    let text = "team,name,amount\nNorth,Ann,1.00\nNorth,Bo,2.00\nNorth Total,,3.00\nSouth,Cy,4.00\n\
                South Total,,4.00\nTotal,,7.00\n";
    assert_eq!(read(text, ""), json!([3, "7.00", []]));

    let group = |first: usize| lines(first..first + 9000, |number| format!("K{number},sale,1.00"));
    let text = format!(
        "id,memo,amount\n{},Subtotal,9000.00\n{}",
        group(0),
        group(9000)
    );
    assert_eq!(read(&text, "--key id"), json!([18_000, "18000.00", []]));
}

#[test]
fn totals_of_debits_and_of_each_currency_are_skipped() {
    let text = format!("{STATEMENT},Total debits,504.50\n,Total credits,1000.00\n");
    assert_eq!(read(&text, ""), json!([3, "495.50", []]));

    let text = "id,amount,currency\nA1,1.00,EUR\nA2,2.00,USD\nA3,4.00,EUR\nTotal,5.00,EUR\nTotal,2.00,USD\n";
    let summary = Folder::pair(text, text).json("compare a.csv b.csv --key id --sum amount");
    assert_eq!(
        summary["sources"][0]["sum_by_currency"],
        json!({"EUR": "5.00", "USD": "2.00"})
    );
    assert_eq!(summary["concerns"], json!([]));
}

#[test]
fn a_total_that_does_not_add_up_is_a_concern() {
    assert_eq!(
        read(&format!("{STATEMENT}Total,,600.00\n"), ""),
        json!([3, "495.50", ["total_mismatch"]])
    );
    let trial_balance = "account,amount\n1000,5.00\n2000,-3.00\n4000,-2.00\nTotal,0.00\n";
    assert_eq!(read(trial_balance, ""), json!([3, "0.00", []]));
    assert_eq!(
        read(&trial_balance.replace("2000,-3.00\n", ""), ""),
        json!([2, "3.00", ["total_mismatch"]])
    );
    // This one could be a customer, so it stays a row.
    let text = "customer,amount\nAnn,10.00\nBo,20.00\nTotal,50.00\n";
    assert_eq!(read(text, ""), json!([3, "80.00", ["total_mismatch"]]));
}

#[test]
fn rows_that_only_look_like_totals_stay_and_raise_nothing() {
    for (text, rows, sum) in [
        (
            "supplier,amount\nEsso,25.00\nTotal,70.00\nVolvo,5.00\n",
            3,
            "100.00",
        ),
        (
            "supplier,amount\nEsso,25.00\nShell,50.00\nTotal,30.00\n",
            3,
            "105.00",
        ),
        (
            "id,supplier,amount\n1,Shell,10.00\n2,Esso,25.00\n3,Total,70.00\n",
            3,
            "105.00",
        ),
        (
            "invoice,paid,amount\nA1,2026-03-01,50.00\nA2,2026-03-02,50.00\nA3,,100.00\n",
            3,
            "200.00",
        ),
        (
            "item,amount\nTurnover,900.00\nCosts,-400.00\nOpening balance,5.00\n",
            3,
            "505.00",
        ),
        ("sku,amount\nA1,1.00\nA2,2.00\nGift card 5,\n", 3, "3.00"),
        (
            &format!("{STATEMENT}2026-03-04,New Balance,-90.00\n"),
            4,
            "405.50",
        ),
        (
            &format!("{STATEMENT}2026-03-04,Total Energies,495.50\n"),
            4,
            "991.00",
        ),
    ] {
        assert_eq!(read(text, ""), json!([rows, sum, []]), "{text}");
    }
}

#[test]
fn opening_and_closing_lines_are_balances_and_are_checked() {
    let (header, rows) = STATEMENT.split_once('\n').unwrap();
    let statement = |closing: &str| {
        format!(
            "{header}\n2026-03-01,Balance b/f,100.00\n{rows}2026-03-31,Closing balance,{closing}\n"
        )
    };
    assert_eq!(read(&statement("595.50"), ""), json!([3, "495.50", []]));
    assert_eq!(
        read(&statement("590.00"), ""),
        json!([3, "495.50", ["balance_break"]])
    );

    let above = |closing: &str| {
        format!("Opening balance:,100.00\nClosing balance:,{closing}\n\n{STATEMENT}")
    };
    assert_eq!(read(&above("595.50"), ""), json!([3, "495.50", []]));
    assert_eq!(
        read(&above("1.00"), ""),
        json!([3, "495.50", ["balance_break"]])
    );
}

#[test]
fn a_heading_among_dated_rows_is_skipped_with_its_reason() {
    let text = STATEMENT.replace("2026-03-02", "Cleared items\n2026-03-02");
    let found = Folder::with(&[("a.csv", &text)]).json("inspect a.csv");
    assert_eq!(
        found["skipped"],
        json!([{"line": 3, "reason": "a heading"}])
    );
}

#[test]
fn the_user_can_turn_any_line_into_a_row_or_the_reverse() {
    let text = format!("Carried over,,7.00\n\n{STATEMENT}Total,,495.50\n");
    assert_eq!(read(&text, ""), json!([3, "495.50", []]));
    assert_eq!(
        read(&text, "--row 'Total||495.50'"),
        json!([4, "991.00", []])
    );
    assert_eq!(
        read(
            &text,
            "--row 'Carried over||7.00' --not-row 'Total||495.50'"
        ),
        json!([4, "502.50", []])
    );
    assert_eq!(
        read(STATEMENT, "--not-row '2026-03-01|Cafe|-4.50'"),
        json!([2, "500.00", []])
    );
}

#[test]
fn a_total_settles_a_doubtful_decimal_mark() {
    let text = "name;amount\nAnn;1.250\nBo;500\nTotal;1.750\n";
    assert_eq!(read(text, ""), json!([2, "1750", []]));
}

#[test]
fn a_row_that_equals_the_sum_above_it_by_chance_stays() {
    for (text, rows, sum) in [
        (
            "name,week,amount\nAnn,1,20\n,2,20\n,3,40\nBo,1,35\n,2,38\n",
            5,
            "153",
        ),
        (
            "name,year,amount\nWest,2024,30\n,2025,55\nEast,2024,15\n,2026,100\n",
            4,
            "200",
        ),
        (
            "supplier,amount\nEsso,1.00\nShell,2.50\nTotal Tools,3.50\nZed,5.00\n",
            4,
            "12.00",
        ),
        (
            "date,memo,amount\n2026-03-01,Tea,1.00\n2026-03-02,Bus,2.00\n,Pending,3.00\n",
            3,
            "6.00",
        ),
    ] {
        assert_eq!(read(text, ""), json!([rows, sum, []]), "{text}");
    }
}

#[test]
fn a_total_needs_no_known_word_and_may_stand_on_top() {
    let (header, rows) = STATEMENT.split_once('\n').unwrap();
    for text in [
        format!("{STATEMENT},Kopā,495.50\n"),
        format!("{STATEMENT},Net movement,495.50\n"),
        format!("{STATEMENT}Total,,495.50\nCount,,3\n"),
        format!("{header}\n,Total,495.50\n{rows}"),
        "region,amount\nTotal,495.50\nEast,400.00\nWest,90.00\nNorth,5.50\n".to_owned(),
        "region,amount\nEast,400.00\nWest,90.00\nNorth,5.50\nAll,495.50\n".to_owned(),
    ] {
        assert_eq!(read(&text, ""), json!([3, "495.50", []]), "{text}");
    }
    let months = format!(
        "{STATEMENT},March,495.50\n2026-04-01,Tea,1.00\n2026-04-02,Bus,2.00\n,April,3.00\n"
    );
    assert_eq!(read(&months, ""), json!([5, "498.50", []]));
}

#[test]
fn every_sum_on_a_total_line_is_tested_but_no_average() {
    let payroll = |total: &str| {
        format!(
            "id,rate,gross,amount\nE1,10.00,100.00,80.00\nE2,20.00,200.00,160.00\nTotal,15.00,300.00,{total}\n"
        )
    };
    assert_eq!(read(&payroll("240.00"), ""), json!([2, "240.00", []]));
    assert_eq!(
        read(&payroll("250.00"), ""),
        json!([2, "240.00", ["total_mismatch"]])
    );
}

#[test]
fn a_posting_that_is_called_a_balance_is_a_row() {
    for (text, rows, sum) in [
        (
            "invoice,date,memo,amount\nI-1,2026-03-01,Deposit,1.00\nI-2,2026-03-14,Closing balance,4.00\n\
          I-3,2026-03-15,Design,7.00\n",
            3,
            "12.00",
        ),
        (
            "date,account,memo,amount\n2026-01-01,Cash,Opening balance,5.00\n2026-01-01,Equity,Opening balance,-5.00\n\
          2026-01-15,Cash,Sale,4.00\n2026-01-15,Sales,Sale,-3.00\n",
            4,
            "1.00",
        ),
        (
            &format!("{STATEMENT}2026-03-30,Previous balance,4.50\n"),
            4,
            "500.00",
        ),
        // The statement's own account, which every row has, makes no posting of its balance.
        (
            "account,date,memo,amount\n4711,2026-03-01,Opening balance,9.00\n4711,2026-03-02,Tea,-1.00\n\
          4711,2026-03-03,Bus,-2.00\n",
            2,
            "-3.00",
        ),
    ] {
        assert_eq!(read(text, ""), json!([rows, sum, []]), "{text}");
    }
}

#[test]
fn balances_hold_across_pages_sides_and_accounts() {
    let (header, rows) = STATEMENT.split_once('\n').unwrap();
    for (text, count, sum) in [
        (format!("{header}\n2026-03-01,Previous balance,9.00\n{rows}2026-03-31,New balance,504.50\n"), 3, "495.50"),
        (format!("{STATEMENT},Carried forward,495.50\n,Brought forward,495.50\n2026-03-09,Tea,-1.00\n"), 4, "494.50"),
        ("date,memo,debit,credit\n2026-03-01,Balance b/d,100.00,\n2026-03-02,Shop,,10.00\n2026-03-03,Sale,25.00,\n\
          2026-03-31,Balance c/d,,115.00\n,Total,125.00,125.00\n".to_owned(), 2, "-15.00"),
        ("date,memo,amount,balance\nChecking\n,Opening balance,,10.00\n2026-03-13,Tea,-1.00,9.00\n2026-03-14,Pay,2.00,11.00\n\
          Savings\n,Opening balance,,50.00\n2026-03-15,Interest,1.00,51.00\n2026-03-16,Gift,2.00,53.00\n".to_owned(), 4, "4.00"),
    ] {
        assert_eq!(read(&text, ""), json!([count, sum, []]), "{text}");
    }
}

#[test]
fn a_missing_row_shows_in_a_statement_that_ends_where_it_began() {
    let text = "date,memo,amount,balance\n2026-03-13,Tea,-10.00,-10.00\n2026-03-14,Bus,-5.00,-15.00\n\
                2026-03-20,Refund,2.00,-20.00\n2026-03-28,Payment,20.00,0.00\n";
    assert_eq!(read(text, ""), json!([4, "7.00", ["balance_break"]]));
}

#[test]
fn no_entry_of_a_keep_list_is_skipped() {
    let index = "name\nAnn\nCy\nOpening balance\nTotal Tools\nOld\n";
    let live = "name,joined,fee\nOpening balance,2026-03-01,1.00\nAnn,2026-03-02,2.00\nCy,,\nTotal Tools,,3.00\n";
    let summary = Folder::pair(index, live).json("subtract a.csv b.csv --key name");
    assert_eq!(summary["result"], 1);

    let live = "id,fee\nA1,1.00\nA2,2.00\nOld stock\n";
    let summary =
        Folder::pair("id\nA1\nOld stock\nA9\n", live).json("subtract a.csv b.csv --key id");
    assert_eq!(summary["result"], 1);
}

#[test]
fn money_in_and_out_is_found_under_other_names_and_signs() {
    for (names, credit) in [
        ("Payments,Receipts", "250.00"),
        ("Charges,Payments", "250.00"),
        ("Spent,Received", "250.00"),
        ("Debit,Credit", "-250.00"),
    ] {
        let text = format!(
            "date,memo,{names}\n2026-03-02,Shop,10.00,\n2026-03-13,Pay,,{credit}\n2026-03-14,Rent,75.50,\n"
        );
        assert_eq!(read(&text, ""), json!([3, "164.50", []]), "{text}");
    }
    let proven = "date,memo,Menot,Tulot,balance\n2026-03-02,Shop,10.00,,90.00\n2026-03-13,Pay,,250.00,340.00\n\
                  2026-03-14,Rent,75.50,,264.50\n";
    assert_eq!(read(proven, ""), json!([3, "164.50", []]));
}

//! Which lines are rows: totals, balances, headings and notes, in files of any length.

use serde_json::{Value, json};

use crate::folder::{Folder, lines};

/// Returns the rows of `a.csv`, their total and the kinds of its concerns, as a comparison finds them.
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

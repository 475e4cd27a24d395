//! Opening balances plus movements must give the closing balances.

use serde_json::json;

use crate::folder::{Folder, fixture, lines};

const ROLL: &str = "compare o.csv m.csv c.csv --key account --roll-forward balance,amount,balance";
const HEADER: &str = "status,account,opening,movements,expected,closing,difference,hint\n";

fn files(opening: &str, movements: &str, closing: &str) -> Folder {
    Folder::with(&[("o.csv", opening), ("m.csv", movements), ("c.csv", closing)])
}

/// Returns a folder with these rows under the usual headers.
fn rows(opening: &str, movements: &str, closing: &str) -> Folder {
    files(
        &format!("account,balance\n{opening}"),
        &format!("account,amount\n{movements}"),
        &format!("account,balance\n{closing}"),
    )
}

/// Returns the report's lines after its header.
fn report(folder: &Folder, options: &str) -> Vec<String> {
    let run = folder.run(&format!("{ROLL} {options}"));
    assert!(run.code < 2, "{}", run.err);
    run.out.lines().skip(1).map(str::to_owned).collect()
}

#[track_caller]
fn assert_agrees(folder: &Folder, command: &str) {
    let run = folder.run(command);
    assert_eq!(run.code, 0, "{}{}", run.out, run.err);
}

#[test]
fn three_of_the_samples_accounts_are_wrong_and_the_proof_ties() {
    let folder = files(
        &fixture("roll-forward/opening.csv"),
        &fixture("roll-forward/movements.csv"),
        &fixture("roll-forward/closing.csv"),
    );
    let run = folder.run(ROLL);
    assert_eq!((run.code, run.out.lines().count()), (1, 4));
    assert!(run.out.starts_with(HEADER));
    let headline = "3 of 300 accounts do not roll forward, by 1,104.20 in all";
    assert!(run.err.contains(headline), "{}", run.err);

    let summary = folder.json(ROLL);
    assert_eq!(summary["keys"]["equal"], 297);
    assert_eq!(summary["difference"], "1104.20");
    assert_eq!(summary["unexplained"], "0.00");
    assert_eq!(summary["notes"], json!([]));
}

#[test]
fn a_missing_account_counts_as_zero_and_several_rows_add_up() {
    let folder = rows(
        "A,1.00\nA,2.00\nGone,4.00\nLost,7.00\n",
        "Gone,-4.00\nNew,9.00\n",
        "A,2.50\nA,0.50\nNew,9.00\n",
    );
    assert_eq!(
        report(&folder, "--all"),
        [
            "equal,A,3.00,0.00,3.00,3.00,0.00,",
            "equal,Gone,4.00,-4.00,0.00,0.00,0.00,",
            "changed,Lost,7.00,0.00,7.00,0.00,7.00,\"Not in c.csv, so taken as zero there.\"",
            "equal,New,0.00,9.00,9.00,9.00,0.00,",
        ]
    );
    assert_eq!(report(&folder, "").len(), 1);
    assert_eq!(
        folder.json(ROLL)["roll_forward"],
        json!({"opening": "14.00", "movements": "5.00", "expected": "19.00", "closing": "12.00"})
    );
}

#[test]
fn a_movement_that_explains_the_difference_is_pointed_out() {
    let hint_for = |closing: &str| {
        let closing = format!("A,{closing}\n");
        let folder = rows("A,100.00\n", "A,7.00\nA,-20.00\nA,7.00\n", &closing);
        report(&folder, "").concat()
    };
    let left_out = "so the closing balance may lack it: -20.00 on line 3 of m.csv.";
    assert!(hint_for("114.00").contains(left_out));
    assert!(hint_for("134.00").contains("the wrong sign: -20.00 on line 3"));
    assert!(hint_for("74.00").contains("booked twice: -20.00 on line 3"));
    assert!(hint_for("87.00").contains("In all, 2 movements have this amount."));
    assert!(hint_for("93.00").ends_with(",93.00,1.00,"));
}

#[test]
fn rows_without_an_account_are_reported_together() {
    let folder = rows("A,1.00\n", "A,1.00\n,5.00\n,6.00\n", "A,2.00\n");
    let expected = "changed,,0.00,11.00,11.00,0.00,11.00,These rows name no account.";
    assert_eq!(report(&folder, ""), [expected]);
}

#[test]
fn currencies_are_never_netted() {
    let folder = files(
        "account,balance,currency\nA,10.00,EUR\nA,1.00,CHF\nB,5.00,USD\n",
        "account,amount,currency\nA,2.00,USD\nB,1.00,USD\n",
        "account,balance,currency\nA,12.00,EUR\nA,1.00,CHF\nB,6.00,USD\n",
    );
    let report = report(&folder, "");
    assert_eq!(report.len(), 2);
    assert_eq!(report[0], "changed,A,EUR,10.00,0.00,10.00,12.00,-2.00,");
    assert!(report[1].starts_with("changed,A,USD,0.00,2.00,2.00,0.00,2.00,"));
    assert!(report[1].contains("2.00 USD on line 2"));
}

#[test]
fn movements_get_their_signs_as_in_any_sum() {
    let folder = rows("A,10.00\nB,0.00\n", "", "A,7.00\nB,5.00\n");
    folder.write("m.csv", "account,debit,credit\nA,3.00,\nB,,5.00\n");
    assert_agrees(&folder, ROLL);
    folder.write(
        "m.csv",
        "account,amount,type\nA,3.00,debit\nB,5.00,credit\n",
    );
    assert_agrees(&folder, ROLL);
    folder.write("m.csv", "account,amount\nA,3.00\nB,-5.00\n");
    let advice = "The totals would agree if the signs of m.csv were flipped.";
    assert!(folder.run(ROLL).err.contains(advice));
    assert_agrees(&folder, &format!("{ROLL} --flip-sign 2"));
}

#[test]
fn each_file_may_have_its_own_columns_and_its_own_name_for_the_key() {
    let folder = files(
        "account,holder,start\nA,Alder,1.00\n",
        "ref,acct,value\n1,A,2.00\n",
        "number,branch,end\nA,North,7.00\n",
    );
    folder.write("fees.csv", "account,fee\nA,4.00\n");
    let command = "compare o.csv m.csv fees.csv c.csv --key account \
                   --map account=acct --map account=number --roll-forward start,value,fee,end";
    assert_agrees(&folder, command);
    assert_agrees(&folder, &format!("{command} --save job.toml"));
    assert!(folder.read("job.toml").contains("roll_forward = ["));
    let headline = "Opening plus movements gives closing in 1 account";
    assert!(folder.run("run job.toml").err.contains(headline));
}

#[test]
fn a_signature_holds_until_an_amount_column_changes() {
    let closing = "account,balance,available\nA,2.00,2.00\n";
    let folder = files(
        "account,balance\nA,1.00\n",
        "account,amount\nA,1.00\n",
        closing,
    );
    assert_agrees(&folder, &format!("{ROLL} --save job.toml"));
    assert_agrees(&folder, "sign job.toml --as preparer");
    let holds = || folder.json("run job.toml")["signatures"][0]["holds"].clone();
    assert_eq!(holds(), true);
    let other = "--key account --roll-forward balance,amount,available --save job.toml";
    assert_agrees(&folder, &format!("compare o.csv m.csv c.csv {other}"));
    assert_eq!(holds(), false);
}

#[test]
fn a_period_applies_to_the_movements_alone() {
    let folder = files(
        "account,date,balance\nA,2026-02-28,1.00\n",
        "account,date,amount\nA,2026-03-15,2.00\nA,2026-04-15,40.00\n",
        "account,balance\nA,3.00\n",
    );
    let summary = folder.json(&format!("{ROLL} --from 2026-03-01 --to 2026-03-31"));
    assert_eq!(summary["keys"]["equal"], 1);
    assert_eq!(summary["sources"][1]["dropped_sum"], "40.00");
    let numbered = folder.json(&format!("{ROLL} --to 2026-03-31 --from 1:2026-03-01"));
    assert_eq!(numbered["difference"], "-1.00");
}

#[test]
fn a_tolerance_may_name_any_amount_column() {
    let folder = rows("A,1.00\nB,1.00\n", "A,1.00\n", "A,2.01\nB,1.02\n");
    let keys = |options: &str| folder.json(&format!("{ROLL} {options}"))["keys"].clone();
    assert_eq!(keys("--tolerance amount=0.01")["tolerated"], 1);
    assert_eq!(keys("--tolerance balance=0.02")["tolerated"], 2);
    folder.fails(
        &format!("{ROLL} --tolerance account=1"),
        &["amount columns"],
    );
}

#[test]
fn a_doubtful_decimal_mark_is_a_question() {
    let folder = files(
        "account,balance\nA,1.00\n",
        "account;amount\nA;1.250\n",
        "account,balance\nA,1251.00\n",
    );
    folder.fails(ROLL, &["1.250", "--decimal"]);
    assert_agrees(&folder, &format!("{ROLL} --decimal 2=comma"));
}

#[test]
fn a_wrong_setting_or_cell_is_named() {
    let folder = rows("A,1.00\n", "A,1.00\n", "A,2.00\nB,3.00\nC,lots\n");
    let with = |options: &str| format!("compare o.csv m.csv c.csv {options}");
    folder.fails(ROLL, &["c.csv", "balance", "lots"]);
    folder.fails(
        &with("--roll-forward balance,amount,balance"),
        &["needs a key"],
    );
    folder.fails(
        &with("--key account --roll-forward balance"),
        &["each of its 3 files"],
    );
    folder.fails(
        &with("--key account --roll-forward balance,sum,balance"),
        &["m.csv", "sum"],
    );
    folder.fails(&format!("{ROLL} --sum balance"), &["--sum"]);
    folder.fails(
        "compare o.csv c.csv --key account --roll-forward balance,balance",
        &["3 to"],
    );
}

#[test]
fn the_page_speaks_of_balances() {
    let folder = rows("A,100.00\n", "A,7.00\n", "A,100.00\n");
    assert_eq!(folder.run(&format!("{ROLL} -o r.html -o r.xlsx")).code, 1);
    let page = folder.read("r.html");
    for words in [
        "Opening balances in o.csv",
        "Plus the movements in m.csv",
        "Expected closing balances",
        "Out of balance",
        "equals the difference",
    ] {
        assert!(page.contains(words), "{words}");
    }
    assert!(!page.contains("Only in"));
    assert!(folder.rows("r.xlsx --sheet Rows")[0].starts_with("Out of balance|A|100"));
}

#[test]
fn more_accounts_than_the_budget_can_net_give_the_same_result() {
    let folder = rows(
        &lines(0..12_000, |number| format!("A{number},1.00")),
        &lines((0..12_000).rev(), |number| format!("A{number},{number}.50")),
        &lines(1..12_000, |number| format!("A{number},{}.50", number + 1)),
    );
    let in_memory = report(&folder, "");
    assert_eq!(in_memory.len(), 1);
    assert_eq!(report(&folder, "--memory 4MiB"), in_memory);
}

/// Rolls one trial balance forward, and returns the accounts that are out of balance.
fn wrong_accounts(trial_balance: &str, amounts: &str) -> Vec<String> {
    let folder = Folder::with(&[("t.csv", trial_balance)]);
    let run = folder.run(&format!(
        "compare t.csv t.csv t.csv --key account --roll-forward {amounts}"
    ));
    assert!(run.code < 2, "{}", run.err);
    let accounts = run.out.lines().skip(1);
    accounts
        .map(|line| line.split([',', ';']).nth(1).unwrap().to_owned())
        .collect()
}

#[test]
fn each_balance_takes_its_sign_from_its_own_marks() {
    // Account 1 has changed sides without a movement, and account 3 by one.
    let layouts = [
        "account,start,S/H,Soll,Haben,end,S/H\n\
         1,10.00,S,,,10.00,H\n2,2.50,H,,0.50,3.00,H\n3,1.00,S,,3.00,2.00,H\n4,,,7.25,,7.25,S\n",
        "account,S/H,start,Soll,Haben,S/H,end\n\
         1,S,10.00,,,H,10.00\n2,H,2.50,,0.50,H,3.00\n3,S,1.00,,3.00,H,2.00\n4,,,7.25,,S,7.25\n",
        "account,start,S,H,Soll,Haben,end,S,H\n\
         1,10.00,S,,,,10.00,,H\n2,2.50,,H,,0.50,3.00,,H\n3,1.00,S,,,3.00,2.00,,H\n\
         4,,,,7.25,,7.25,S,\n",
        "account,start,end,Debit,Credit,End Dr/Cr,Start Dr/Cr\n\
         1,10.00,10.00,,,Cr,Dr\n2,2.50,3.00,,0.50,Cr,Cr\n3,1.00,2.00,,3.00,Cr,Dr\n\
         4,,7.25,7.25,,Dr,\n",
    ];
    for layout in layouts {
        assert_eq!(
            wrong_accounts(layout, "start,amount,end"),
            ["1"],
            "{layout}"
        );
    }
}

#[test]
fn each_part_takes_its_own_pair_of_debits_and_credits() {
    let trial_balance = "account,opening debit,opening credit,period debit,period credit,\
                         closing debit,closing credit\n\
                         1,10.00,,2.00,,19.99,\n2,,2.50,,0.50,,3.00\n3,3.00,,,3.00,,\n";
    for amounts in ["amount,amount,amount", "opening,period,closing"] {
        assert_eq!(wrong_accounts(trial_balance, amounts), ["1"]);
    }

    let months =
        "account,may debit,may credit,june debit,june credit\n1,1.00,,2.00,\n2,,1.00,,2.00\n";
    let run = Folder::with(&[("t.csv", months)])
        .run("compare t.csv t.csv t.csv --key account --roll-forward amount,amount,amount");
    assert_eq!(run.code, 2);
    assert!(run.err.contains("several pairs"), "{}", run.err);
}

#[test]
fn a_period_goes_by_the_posting_date() {
    let folder = files(
        "account,balance\nA,1.00\n",
        "Document Date,Posting Date,account,amount\n\
         2026-02-25,2026-03-02,A,2.00\n2026-03-30,2026-04-01,A,9.00\n",
        "account,balance\nA,3.00\n",
    );
    assert_agrees(
        &folder,
        &format!("{ROLL} --from 2026-03-01 --to 2026-03-31"),
    );
}

#[test]
fn quantities_and_converted_balances_have_no_currency() {
    let folder = files(
        "account,Bestand,currency,balance,local\nA,100,USD,11.00,10.00\nB,50,GBP,8.50,10.00\n",
        "account,quantity,amount\nA,10,1.00\n",
        "account,Bestand,currency,balance,local\nA,110,USD,12.10,11.00\nB,50,GBP,8.50,10.00\n",
    );
    for amounts in ["Bestand,quantity,Bestand", "local,amount,local"] {
        let command = format!("compare o.csv m.csv c.csv --key account --roll-forward {amounts}");
        assert_agrees(&folder, &command);
    }
}

#[test]
fn subtotals_that_start_with_an_account_number_are_no_movements() {
    let folder = files(
        "account,balance\n1001,1.00\n",
        "date,account,amount\n2026-03-02,1001,1.50\n2026-03-03,1001,0.50\n,1001 Total,2.00\n\
         2026-03-15,1002,4.00\n2026-03-16,1002,1.00\n,1002 Total,5.00\n",
        "account,balance\n1001,3.00\n1002,5.00\n",
    );
    assert_agrees(&folder, ROLL);
}

#[test]
fn units_that_were_sold_are_taken_off() {
    let folder = files(
        "account,units\nA,100\nB,50\n",
        "account,side,quantity,price\nA,BUY,10,1.50\nB,SELL,20,2.50\n",
        "account,units\nA,110\nB,30\n",
    );
    let command = "compare o.csv m.csv c.csv --key account --roll-forward units,quantity,units";
    assert_agrees(&folder, command);
}

#[test]
fn one_accounts_closing_line_and_the_next_ones_opening_line_are_no_page_break() {
    let folder = files(
        "account,balance\n1001,-2.00\n1002,3.00\n",
        "date,account,text,amount,balance\n\
         2026-03-01,1001,Opening balance,,-2.00\n2026-03-15,1001,a,-1.00,-3.00\n\
         2026-03-31,1001,Closing balance,,-3.00\n2026-03-01,1002,Opening balance,,3.00\n\
         2026-03-20,1002,b,4.00,7.00\n2026-03-21,1002,c,1.00,8.00\n\
         2026-03-31,1002,Closing balance,,8.00\n",
        "account,balance\n1001,-3.00\n1002,8.00\n",
    );
    assert_agrees(&folder, ROLL);
}

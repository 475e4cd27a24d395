//! Folders and zips of statements in the banks' own formats.
//!
//! Days are those of March 2026, whose 2nd is a Monday. Spaces part a file's entries, each of which
//! is its day, its text, its amount and perhaps the bank's reference, as in `5,Shop,-54,id7`.

use serde_json::{Value, json};

use crate::folder::{Folder, zipped};
use crate::statements::set_time;

struct Entry<'a> {
    day: u8,
    text: &'a str,
    amount: i32,
    id: &'a str,
}

fn entries(rows: &str) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    for row in rows.split_whitespace() {
        let cells: Vec<&str> = row.split(',').collect();
        entries.push(Entry {
            day: cells[0].parse().unwrap(),
            text: cells[1],
            amount: cells[2].parse().unwrap(),
            id: cells.get(3).unwrap_or(&""),
        });
    }
    entries
}

fn closing(opening: i32, rows: &str) -> i32 {
    opening + entries(rows).iter().map(|entry| entry.amount).sum::<i32>()
}

/// Returns one day's `Stmt`, `Rpt` or `Ntfctn`. An entry whose text is `Pending` is that.
fn camt_part(kind: &str, account: &str, day: u8, opening: Option<i32>, rows: &str) -> String {
    let (account, currency) = account.split_once(' ').unwrap();
    let money = |amount: i32| {
        let sign = if amount < 0 { "DBIT" } else { "CRDT" };
        format!(
            "<Amt Ccy='{currency}'>{}</Amt><CdtDbtInd>{sign}</CdtDbtInd>",
            amount.abs()
        )
    };
    let date = format!("2026-03-{day:02}");
    let mut text = format!(
        "<{kind}><FrToDt><FrDtTm>{date}T00:00:00</FrDtTm><ToDtTm>{date}T23:59:59</ToDtTm></FrToDt>\
         <Acct><Id><IBAN>{account}</IBAN></Id><Ccy>{currency}</Ccy></Acct>\n"
    );
    if let Some(opening) = opening {
        for (code, amount) in [("OPBD", opening), ("CLBD", closing(opening, rows))] {
            text += &format!(
                "<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>{}\
                 <Dt><Dt>{date}</Dt></Dt></Bal>\n",
                money(amount)
            );
        }
    }
    for Entry {
        day,
        text: words,
        amount,
        id,
    } in entries(rows)
    {
        let status = if words == "Pending" { "PDNG" } else { "BOOK" };
        text += &format!(
            "<Ntry>{}<Sts>{status}</Sts><BookgDt><Dt>2026-03-{day:02}</Dt></BookgDt>\
             <AcctSvcrRef>{id}</AcctSvcrRef><AddtlNtryInf>{words}</AddtlNtryInf></Ntry>\n",
            money(amount)
        );
    }
    text + &format!("</{kind}>")
}

pub fn document(container: &str, parts: &str) -> String {
    format!("<Document><BkToCstmr{container}>{parts}</BkToCstmr{container}></Document>")
}

fn camt053(day: u8, opening: i32, rows: &str) -> String {
    document(
        "Stmt",
        &camt_part("Stmt", "DE01 EUR", day, Some(opening), rows),
    )
}

fn camt052(day: u8, rows: &str) -> String {
    document("AcctRpt", &camt_part("Rpt", "DE01 EUR", day, None, rows))
}

fn camt054(day: u8, rows: &str) -> String {
    document(
        "DbtCdtNtfctn",
        &camt_part("Ntfctn", "DE01 EUR", day, None, rows),
    )
}

fn swift(head: &str, rows: &str, foot: &str) -> String {
    let mut text = format!(":20:X\n:25:DE01\n:28C:1\n{head}\n");
    for Entry {
        day,
        text: words,
        amount,
        ..
    } in entries(rows)
    {
        let mark = if amount < 0 { 'D' } else { 'C' };
        text += &format!(
            ":61:2603{day:02}{mark}{},NTRFNONREF\n:86:{words}\n",
            amount.abs()
        );
    }
    text + foot + "-\n"
}

/// Its opening balance bears the date of the day before.
fn mt940(day: u8, opening: i32, rows: &str) -> String {
    let head = format!(":60F:C2603{:02}EUR{opening},", day - 1);
    swift(
        &head,
        rows,
        &format!(":62F:C2603{day:02}EUR{},\n", closing(opening, rows)),
    )
}

fn mt942(day: u8, rows: &str) -> String {
    swift(&format!(":34F:EUR0,\n:13D:2603{day:02}1200+0100"), rows, "")
}

fn ofx(from: u8, to: u8, opening: i32, rows: &str) -> String {
    let mut text = format!(
        "OFXHEADER:100\n\n<OFX><STMTRS><CURDEF>EUR<BANKACCTFROM><ACCTID>DE01</BANKACCTFROM>\
         <BANKTRANLIST><DTSTART>202603{from:02}<DTEND>202603{to:02}\n"
    );
    for Entry {
        day,
        text: name,
        amount,
        ..
    } in entries(rows)
    {
        text += &format!(
            "<STMTTRN><DTPOSTED>202603{day:02}<TRNAMT>{amount}<FITID>{name}<NAME>{name}</STMTTRN>\n"
        );
    }
    let closing = closing(opening, rows);
    text + &format!(
        "</BANKTRANLIST><LEDGERBAL><BALAMT>{closing}\
         <DTASOF>202603{to:02}</LEDGERBAL></STMTRS></OFX>"
    )
}

/// Writes the files `s/1`, `s/2` and so on, each newer than the one before.
fn folder_of(files: &[String]) -> Folder {
    let folder = Folder::with(&[]);
    for (number, text) in (1u64..).zip(files) {
        folder.write(&format!("s/{number}"), text);
        set_time(&folder, &number.to_string(), number * 3600);
    }
    folder
}

/// Returns the merged amounts, followed by the kind of each concern.
#[track_caller]
fn merged_by(folder: &Folder, arguments: &str) -> String {
    let command = format!("statements {arguments}");
    let summary = folder.json(&command);
    let out = folder.run(&command).out;
    let mut rows = out.lines().map(|row| row.split(',').collect::<Vec<_>>());
    let amount = rows
        .next()
        .unwrap()
        .iter()
        .position(|name| *name == "amount")
        .unwrap();
    let mut words: Vec<&str> = rows
        .map(|row| row[amount].trim_end_matches(".00"))
        .collect();
    let concerns = summary["concerns"].as_array().unwrap().iter();
    words.extend(concerns.map(|concern| concern["kind"].as_str().unwrap()));
    words.join(" ")
}

#[track_caller]
fn merges(files: &[String], expected: &str) {
    assert_eq!(merged_by(&folder_of(files), "s"), expected);
}

fn summary(files: &[String]) -> Value {
    folder_of(files).json("statements s")
}

#[test]
fn daily_statements_follow_one_another() {
    for day in [camt053, mt940] {
        let (monday, tuesday) = (|| day(2, 100, "2,A,5"), || day(3, 105, "3,B,7"));
        merges(&[tuesday(), monday(), day(4, 112, "4,C,-2")], "5 7 -2");
        merges(&[monday(), tuesday(), monday()], "5 7");
        merges(&[monday(), day(9, 105, "9,C,1")], "5 1");
        merges(&[monday(), day(5, 112, "5,C,1")], "5 1 balance_break gap");
        merges(&[monday(), day(3, 105, ""), day(4, 105, "4,C,1")], "5 1");
        merges(&[monday(), day(3, 112, "")], "5 balance_break");
        merges(&[day(3, 105, "")], "");
    }
}

#[test]
fn statements_of_one_day_are_chained_by_their_balances() {
    let part = |opening, rows| mt940(2, opening, rows);
    merges(
        &[part(112, "2,B,7"), part(105, "2,B,7"), part(100, "2,A,5")],
        "5 7 7",
    );
    merges(
        &[part(100, "2,A,5"), part(105, "2,B,7"), part(100, "2,A,5")],
        "5 7",
    );
    merges(
        &[part(100, "2,A,5"), part(112, "2,C,1")],
        "5 1 balance_break",
    );
    merges(&[part(100, "2,A,5"), part(100, "2,A,5 2,B,7")], "5 7");
    merges(
        &[part(100, "2,A,5 2,B,-5"), part(100, "2,A,5 2,B,-5 2,C,1")],
        "5 -5 1",
    );
    let page = || part(100, "2,A,5").replace(":62F:", ":62M:");
    merges(&[page(), part(105, "2,B,7")], "5 7");
    merges(&[page()], "5 incomplete");
}

#[test]
fn an_entry_dated_outside_its_statement_removes_nothing() {
    let (monday, tuesday) = (|| mt940(2, 100, "2,A,5"), || mt940(3, 105, "3,B,7"));
    merges(
        &[monday(), tuesday(), mt940(4, 112, "2,Fee,-1 4,C,3")],
        "5 -1 7 3",
    );
    merges(&[monday(), tuesday(), mt940(4, 112, "2,Fee,-1")], "5 -1 7");
    merges(
        &[
            mt940(2, 99, "2,A,5 4,F,1"),
            tuesday(),
            mt940(4, 112, "4,C,3"),
        ],
        "5 7 1 3",
    );
}

#[test]
fn an_account_that_is_swept_daily_counts_each_day_once() {
    let swept = |day| mt940(day, 0, &format!("{day},In,5 {day},Out,-5"));
    let both = ofx(2, 3, 0, "2,In,5 2,Out,-5 3,In,5 3,Out,-5");
    merges(&[swept(2), swept(3), swept(2)], "5 -5 5 -5");
    merges(
        &[both, ofx(3, 4, 0, "3,In,5 3,Out,-5 4,C,1")],
        "5 -5 5 -5 1",
    );
}

#[test]
fn overlapping_downloads_and_formats_count_once() {
    let early = || ofx(1, 10, 100, "2,A,5 9,B,7");
    merges(&[early(), ofx(5, 20, 105, "9,B,7 16,C,-2")], "5 7 -2");
    merges(
        &[early(), ofx(18, 20, 150, "19,C,-2")],
        "5 7 -2 balance_break gap",
    );
    merges(&[camt053(2, 100, "2,A,5"), mt940(2, 100, "2,Other,5")], "5");

    let folder = folder_of(&[camt053(3, 105, "3,B,7"), camt053(4, 112, "4,C,-2")]);
    folder.write(
        "s/a.csv",
        "date,description,amount\n2026-03-02,A,5\n2026-03-03,B,7\n",
    );
    assert_eq!(merged_by(&folder, "s"), "5 7 -2");
}

#[test]
fn interim_files_count_only_until_a_statement_has_their_day() {
    for interim in [camt052, camt054, mt942] {
        let monday = || camt053(2, 100, "2,A,5");
        merges(&[monday(), interim(2, "2,X,2 2,Y,3")], "5");
        merges(
            &[monday(), interim(3, "3,B,7"), interim(3, "3,B,7 3,C,1")],
            "5 7 1",
        );
        merges(
            &[monday(), interim(3, "3,B,7"), interim(3, "3,C,1")],
            "5 7 1",
        );
        merges(
            &[monday(), interim(3, "3,B,7"), camt053(4, 112, "4,C,1")],
            "5 7 1",
        );
        merges(
            &[monday(), interim(3, "3,B,7"), camt053(4, 105, "4,B,7")],
            "5 7",
        );
        merges(
            &[monday(), interim(3, "3,B,7"), camt053(4, 98, "4,C,1")],
            "5 7 1 balance_break",
        );
    }
    merges(
        &[camt052(3, "3,B,7,id1"), camt054(3, "3,Bee,7,id1 3,B,7,id2")],
        "7 7",
    );
}

#[test]
fn pending_entries_are_listed_until_a_statement_has_their_day() {
    let report = || camt052(3, "3,B,7 3,Pending,9");
    merges(&[report()], "7");
    assert_eq!(summary(&[report()])["pending"], json!([["1", 3]]));
    let later = summary(&[report(), camt053(3, 0, "3,B,7 3,C,9")]);
    assert!(later["pending"][0].is_null(), "{later}");
}

#[test]
fn each_account_and_currency_is_merged_apart() {
    let file = |day, opening| {
        let part = |account, amount| {
            camt_part(
                "Stmt",
                account,
                day,
                Some(opening * amount),
                &format!("{day},A,{amount}"),
            )
        };
        let parts = [
            part("DE01 EUR", 1),
            part("DE01 USD", 2),
            part("DE02 EUR", 3),
        ];
        document("Stmt", &parts.concat())
    };
    let folder = folder_of(&[file(2, 0), file(3, 1)]);
    assert_eq!(merged_by(&folder, "s"), "1 1 2 2 3 3");
    assert_eq!(merged_by(&folder, "s --only-account 'DE01 USD'"), "2 2");
    assert_eq!(merged_by(&folder, "s/1 --only-account DE02"), "3");
    folder.fails(
        "statements s --only-account DE01",
        &["DE01 EUR, DE01 USD and DE02"],
    );
}

#[test]
fn a_folder_a_zip_and_part_of_a_file_are_sources() {
    let folder = folder_of(&[camt053(4, 112, "4,C,-2")]);
    let days = [
        ("a.xml", camt053(2, 100, "2,A,5")),
        ("b.xml", camt053(3, 105, "3,B,7")),
    ];
    folder.write("s/days.zip", zipped(&days));
    folder.write(
        "month.ofx",
        ofx(1, 31, 95, "1,Z,5 2,A,5 3,B,7 4,C,-2 9,D,1"),
    );
    let rows = "2026-03-02,A,5\n2026-03-03,B,7\n2026-03-04,C,-2\n";
    folder.write("ledger.csv", format!("date,description,amount\n{rows}"));
    assert_eq!(merged_by(&folder, "s"), "5 7 -2");
    assert_eq!(merged_by(&folder, "s/days.zip"), "5 7");
    assert_eq!(merged_by(&folder, "s/days.zip --from 2026-03-03"), "7");
    for task in ["match", "compare"] {
        let code = |sources| folder.run(&format!("{task} {sources}")).code;
        assert_eq!(code("s ledger.csv"), 0);
        assert_eq!(code("s/days.zip ledger.csv"), 1);
        assert_eq!(code("month.ofx ledger.csv"), 1);
        assert_eq!(
            code("month.ofx ledger.csv --from 2026-03-02 --to 2026-03-04"),
            0
        );
    }
    for sources in [
        "s ledger.csv",
        "month.ofx ledger.csv --from 2026-03-02 --to 2026-03-04",
    ] {
        let summary = folder.json(&format!("match {sources} --closing 2=110"));
        assert_eq!(summary["closing"]["bank"], "110.00");
    }
}

#[test]
fn interim_reports_whose_repeats_cannot_be_seen_are_a_concern() {
    let folder = Folder::with(&[
        ("in/a-1", &camt052(3, "3,B,7")),
        ("in/a-2", &camt054(3, "3,Bee,7")),
    ]);
    assert!(folder.concerns("in").contains("may count twice"));
    assert!(folder.concerns("in --parts 1").contains("may count twice"));
    folder.write("in/a-2", camt054(4, "4,Bee,7"));
    assert_eq!(folder.concerns("in") + &folder.concerns("in --parts 1"), "");
}

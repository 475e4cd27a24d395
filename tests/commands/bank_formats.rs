//! camt, MT940, OFX and BAI2, as banks really write them.

use serde_json::json;

use crate::folder::{Folder, fixture};

const CAMT: &str = "statement.camt053.xml";
const MT940: &str = "statement.mt940";
const MT942: &str = "interim.mt942";
const OFX: &str = "statement.ofx";
const BAI2: &str = "statement.bai2";

fn changed(name: &str, old: &str, new: &str) -> String {
    let text = fixture(&format!("formats/{name}"));
    assert!(text.contains(old), "{old}");
    text.replacen(old, new, 1)
}

/// Returns the named cells of a text's rows, with `|` between cells and `; ` between rows.
#[track_caller]
fn cells(text: &str, names: &str) -> String {
    let folder = Folder::with(&[("a", text)]);
    let found = folder.json("inspect a");
    let columns = found["columns"].as_array().unwrap();
    let position = |name| columns.iter().position(|column| column["name"] == name);
    let positions: Vec<_> = names
        .split(' ')
        .map(|name| position(name).unwrap())
        .collect();
    let rows = folder.rows("a").into_iter().map(|row| {
        let cells: Vec<_> = row.split('|').collect();
        Vec::from_iter(positions.iter().map(|position| cells[*position])).join("|")
    });
    Vec::from_iter(rows).join("; ")
}

#[track_caller]
fn concerns(text: &str) -> String {
    Folder::with(&[("a", text)]).concerns("a")
}

#[test]
fn every_format_gives_the_same_entries_and_counts_the_pending_one() {
    let entries = "2026-03-02|1250.00|EUR|INV-2041|Shelving|B-1; 2026-03-09|-86.40|EUR|CL-7731|Catering|B-2; \
                   2026-03-16|730.50|EUR||Collected payments|B-3; 2026-03-31|-12.00|EUR||Account fee|B-4";
    for (name, format, opening, closing, pending_line) in [
        (CAMT, "camt.053", Some("1000.00"), Some("2882.10"), Some(74)),
        (MT940, "MT940", Some("1000.00"), Some("2882.10"), None),
        (MT942, "MT942", None, None, Some(14)),
        (OFX, "OFX", None, Some("2882.10"), None),
        ("statement-xml.ofx", "OFX", None, Some("2882.10"), Some(28)),
        (BAI2, "BAI2", Some("1000.00"), Some("2882.10"), None),
    ] {
        let text = fixture(&format!("formats/{name}"));
        assert_eq!(
            cells(&text, "date amount currency reference description entry_id"),
            entries
        );
        if name != BAI2 {
            assert_eq!(
                cells(&text, "counterparty"),
                "Orchard Books; Café Lumière; ; "
            );
        }
        let found = Folder::with(&[("a", &text)]).json("inspect a");
        let skipped =
            Vec::from_iter(pending_line.map(|line| json!({"line": line, "reason": "pending"})));
        let facts = [
            "format",
            "opening_balance",
            "closing_balance",
            "skipped",
            "concerns",
        ];
        assert_eq!(
            json!(facts.map(|fact| &found[fact])),
            json!([format, opening, closing, skipped, []])
        );
    }
}

#[test]
fn balances_and_totals_that_do_not_add_up_are_concerns() {
    for (name, old, new, expected) in [
        (
            CAMT,
            "2882.10",
            "2882.11",
            "balance_break: Line 13 gives a closing balance of 2,882.11",
        ),
        (
            CAMT,
            "1980.50",
            "1980.00",
            "total_mismatch: Line 19 gives 1,980.00 as the sum of credits",
        ),
        (
            CAMT,
            "Ntries>4",
            "Ntries>6",
            "total_mismatch: Line 18 gives 6 as the number of entries",
        ),
        (
            MT940,
            "D86,4",
            "D86,5",
            "2,882.10, but the opening balance and the entries lead to 2,882.00",
        ),
        (MT942, "D86,4", "D86,5", "total_mismatch: Line 16"),
        (BAI2, "495,8640", "495,8650", "total_mismatch: Line 10"),
        (BAI2, "16,495", "16,195", "balance_break: Line 8"),
        (
            BAI2,
            "TESTBANK,1,",
            "TESTBANK,4,",
            "incomplete: The group at line 2 is only a test",
        ),
        (
            OFX,
            "INFO",
            "ERROR",
            "incomplete: Line 12 says that the bank could not give",
        ),
    ] {
        let found = concerns(&changed(name, old, new));
        assert!(found.contains(expected), "{found}");
    }
    let twice = fixture("formats/statement.mt940").repeat(2);
    assert!(concerns(&twice).contains("A statement is missing, or is there twice"));
}

#[test]
fn a_malformed_entry_is_an_error_with_its_line() {
    for (name, old, new, line) in [
        (CAMT, "86.40", "86 euros", "line 36"),
        (CAMT, "DBIT", "OUT", "line 35"),
        (CAMT, "</Ntry>", "</Entry>", "line 34"),
        (MT940, "0309D86,4", "0309X86,4", "line 7"),
        (MT940, ":62F:", ":20:NEXT\n:62F:", "line 13"),
        (OFX, "-86.40", "none", "line 22"),
        (BAI2, "495,8640", "495,86x0", "line 9"),
        (BAI2, "16,495", "16,801", "line 9"),
    ] {
        Folder::with(&[("a", &changed(name, old, new))]).fails("inspect a", &[line]);
    }
}

fn camt(statement: &str) -> String {
    format!("<Document><BkToCstmrStmt><Stmt>{statement}</Stmt></BkToCstmrStmt></Document>")
}

fn camt_debit(rest: &str) -> String {
    let start =
        "<Amt Ccy='EUR'>5</Amt><CdtDbtInd>DBIT</CdtDbtInd><ValDt><Dt>2026-03-02</Dt></ValDt>";
    format!("<Ntry>{start}{rest}</Ntry>")
}

#[test]
fn camt_entries_are_read_in_every_version() {
    let parties = "<NtryDtls><TxDtls><RltdPties><Dbtr><Nm>Payer</Nm></Dbtr><Cdtr><Nm>R & D</Nm></Cdtr></RltdPties></TxDtls></NtryDtls>";
    let payments = "<NtryDtls><TxDtls><Amt Ccy='EUR'>1</Amt></TxDtls><TxDtls><Amt Ccy='EUR'>2</Amt></TxDtls></NtryDtls>";
    for (rest, expected) in [
        ("<Sts>BOOK</Sts>", "2026-03-02|-5.00||"),
        ("<Sts>PDNG</Sts>", ""),
        ("<Sts><Cd>INFO</Cd></Sts>", ""),
        (
            "<BookgDt><DtTm>2026-03-03T23:30:00-08:00</DtTm></BookgDt>",
            "2026-03-03|-5.00||",
        ),
        (
            "<BookgDt><DtTm>2026-03-03T00:10:00</DtTm></BookgDt>",
            "2026-03-03|-5.00||",
        ),
        (parties, "2026-03-02|-5.00|R & D|"),
        (
            &format!("<RvslInd>true</RvslInd>{parties}"),
            "2026-03-02|-5.00|Payer|",
        ),
        (payments, "2026-03-02|-5.00||-1.00; -2.00"),
    ] {
        assert_eq!(
            cells(&camt(&camt_debit(rest)), "date amount counterparty batch"),
            expected
        );
    }
    let batch = cells(&fixture("formats/statement.camt053.xml"), "batch");
    assert!(
        batch.contains("480.50 Harbour Fuel INV-2044 Counter; 250.00 Maple Print INV-2045 Stools")
    );
}

#[test]
fn camt_has_any_container_and_either_opening_balance() {
    let entry = camt_debit("");
    for (message, container, format) in [
        ("BkToCstmrAcctRpt", "Rpt", "camt.052"),
        ("BkToCstmrStmtV01", "Stmt", "camt.053"),
        ("BkToCstmrDbtCdtNtfctn", "Ntfctn", "camt.054"),
    ] {
        let full = format!("<c:{container}>{entry}</c:{container}>");
        let text =
            format!("<c:{message} xmlns:c='urn:c'>{full}<c:{container}/>{full}</c:{message}>");
        let found = Folder::with(&[("a", &text)]).json("inspect a");
        assert_eq!(json!([found["format"], found["rows"]]), json!([format, 2]));
    }
    let balance = |code, amount| {
        format!(
            "<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp><Amt Ccy='EUR'>{amount}</Amt><CdtDbtInd>DBIT</CdtDbtInd></Bal>"
        )
    };
    for codes in [&["OPBD"][..], &["PRCD"], &["PRCD", "OPBD"]] {
        let openings = String::from_iter(codes.iter().map(|code| balance(*code, 1)));
        let text = camt(&(openings + &balance("CLBD", 6) + &balance("CLAV", 9) + &entry));
        let found = Folder::with(&[("a", &text)]).json("inspect a");
        let facts = ["opening_balance", "closing_balance", "concerns"].map(|fact| &found[fact]);
        assert_eq!(json!(facts), json!(["-1.00", "-6.00", []]));
    }
}

fn mt940(entries: &str) -> String {
    format!(":20:1\n:25:77\n:60F:C251230EUR0,\n:61:{entries}\n:62F:C260302EUR0,\n")
}

#[test]
fn mt940_marks_dates_and_amounts() {
    for (entry, expected) in [
        ("2603020302RC5,NTRF", "2026-03-02|2026-03-02|-5.00"),
        ("2603020302RD5,NTRF", "2026-03-02|2026-03-02|5.00"),
        ("2603020302DR79,7NTRF", "2026-03-02|2026-03-02|-79.70"),
        ("2603020302CD5,NTRF", "2026-03-02|2026-03-02|5.00"),
        ("2603020302RCR5,NTRF", "2026-03-02|2026-03-02|-5.00"),
        ("2512310102C5,NTRF", "2026-01-02|2025-12-31|5.00"),
        ("2601021231C5,NTRF", "2025-12-31|2026-01-02|5.00"),
        (
            "260302    C000000000005,00NTRF",
            "2026-03-02|2026-03-02|5.00",
        ),
        ("260302C5NTRF", "2026-03-02|2026-03-02|5.00"),
        ("2602300301C5,NTRF", "2026-03-01|2026-02-28|5.00"),
    ] {
        assert_eq!(cells(&mt940(entry), "date value_date amount"), expected);
    }
}

#[test]
fn mt940_gives_the_party_wherever_it_stands() {
    for (rest, expected) in [
        ("NONREF", "|||"),
        ("R-1//B-1\n:86:Rent\n:86:for March", "||R-1|Rent for March"),
        (
            "NONREF\n:86:166?20Rent?3\n2Maple Pr\nint?31123",
            "Maple Print|123||Rent",
        ),
        ("NONREF\n:86:000>20Rent>32Maple Print", "Maple Print|||Rent"),
        (
            "EREF\nNL02TEST0000000001\n:86:/EREF/R-1/NAME/Maple Print",
            "Maple Print|NL02TEST0000000001|R-1|",
        ),
        (
            "NONREF          Maple Print\n:86:Rent",
            "Maple Print|||Rent",
        ),
        (
            "0123\nMaple Print\n:86:0123 Maple Print\nRent",
            "Maple Print|0123||Rent",
        ),
        (
            "NONREF\n:NS:Private\n:86:Paid at 10\n:20:30",
            "|||Paid at 10 :20:30",
        ),
    ] {
        let text = mt940(&format!("260302C5,NTRF{rest}"));
        assert_eq!(
            cells(
                &text,
                "counterparty counterparty_account reference description"
            ),
            expected
        );
    }
}

#[test]
fn mt940_is_found_within_whatever_surrounds_it() {
    let plain = fixture("formats/statement.mt940");
    let page_break = ":62M:C260309EUR2163,6\n-\n:20:2\n:25:NL20TEST0123456789\n:60M:C260309EUR2163,6\n:61:260316";
    for text in [
        format!(
            "{{1:F01TESTNL2A}}{{2:O940}}{{4:\n{}}}{{5:}}",
            plain.trim_end()
        ),
        format!(":940:\n{plain}"),
        format!("Dear customer,\nhere is your statement.\n\u{1}{plain}\u{3}"),
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "@@"),
        changed(MT940, "\n-\n", ""),
        changed(MT940, "\n-\n", "\n:86:About the statement\n"),
        changed(MT940, ":61:260316", page_break),
    ] {
        assert_eq!(
            cells(&text, "amount description"),
            cells(&plain, "amount description")
        );
        assert_eq!(concerns(&text), "");
    }
}

#[test]
fn ofx_is_read_whatever_its_header_says() {
    let ofx = |header: &str, rest: &str| {
        let entry = format!("<STMTTRN><DTPOSTED>20260302000000[+13:NZDT]{rest}</STMTTRN>");
        format!("{header}<OFX><DTSERVER>00000000<STMTRS><CURDEF>USD{entry}</STMTRS></OFX>")
    };
    for (header, rest, expected) in [
        (
            "<?xml version='1.0'?>",
            "<TRNAMT>-5,5<NAME>R&D",
            "-5.50|R&D",
        ),
        (
            "OFXHEADER:100\n",
            "<TRNAMT>+005</TRNAMT><NAME>R&amp;D</NAME>",
            "5.00|R&D",
        ),
        (
            "",
            "<TRNAMT> 1.2345 <NAME><![CDATA[A <B>]]></NAME>",
            "1.2345|A <B>",
        ),
        (
            "",
            "<MEMO><FITID></FITID><TRNAMT>5<NAME>1 < 2",
            "5.00|1 < 2",
        ),
    ] {
        assert_eq!(
            cells(&ofx(header, rest), "date amount counterparty"),
            format!("2026-03-02|{expected}")
        );
    }
    let text = ofx(
        "OFXHEADER:100\nENCODING:USASCII\nCHARSET:1252\n\n",
        "<TRNAMT>5<NAME>~",
    );
    let folder = Folder::with(&[]);
    folder.write(
        "a",
        Vec::from_iter(
            text.bytes()
                .map(|byte| if byte == b'~' { 0x80 } else { byte }),
        ),
    );
    assert!(folder.rows("a")[0].contains("|€|"));

    let card = "<CCSTMTRS><CURDEF>USD<ACCTID>9<STMTTRN><DTPOSTED>20260302<TRNAMT>5</STMTTRN></CCSTMTRS></OFX>";
    assert!(cells(&changed(OFX, "</OFX>", card), "account currency").ends_with("789|EUR; 9|USD"));
}

#[test]
fn bai2_funds_texts_and_currencies() {
    let bai2 = |group_currency: &str, records: &str| {
        format!(
            "01,A,B,260303,0600,1,,,2/\n02,B,A,1,260302,,{group_currency},/\n{records}\n49,500,3/\n98,500,1,5/\n99,500,1,7/\n"
        )
    };
    for (currency, records, expected) in [
        ("", "03,7,/\n16,399,500,,,,Rent", "5.00|USD|Rent"),
        ("CAD", "03,7,/\n16,400,500,Z,,,Rent/", "-5.00|CAD|Rent"),
        ("CAD", "03,7,JPY/\n16,930,500,0,,,Rent", "500|JPY|Rent"),
        ("", "03,7,/\n16,970,500,S,1,2,3,,,Rent", "-5.00|USD|Rent"),
        (
            "",
            "03,7,/\n16,115,500,D,2,0,200,1,300,,,Rent",
            "5.00|USD|Rent",
        ),
        (
            "",
            "03,7,,100,200,1,S,1,2/\n88,2,400,100,1,V,260302,/\n16,115,200,,,,Rent",
            "2.00|USD|Rent",
        ),
        (
            "",
            "03,7,/\n16,115,500,,,,Rent, 03/2026\n88,https://a.example",
            "5.00|USD|Rent, 03/2026 https://a.example",
        ),
        (
            "",
            "03,7,/ 16,890,,,,,Notice/ 16,115,500,,,,Rent/",
            "5.00|USD|Rent",
        ),
        (
            "",
            "03,6,/\n49,,2/\n03,7,/\n16,115,500,,,,Rent",
            "5.00|USD|Rent",
        ),
    ] {
        let text = bai2(currency, records);
        assert_eq!(
            cells(&text, "date amount currency description"),
            format!("2026-03-02|{expected}")
        );
        assert_eq!(concerns(&text), "");
    }
}

#[test]
fn an_entry_that_reports_repeat_counts_once() {
    let entry = ":61:260302C5,NTRFX//B1\n";
    let report = |entries: &str| format!(":20:1\n:25:A\n:34F:EUR0,\n{entries}-\n");
    let statement = format!(":20:1\n:25:A\n:60F:C260301EUR0,\n{entry}:62F:C260302EUR5,\n-\n");
    let without_id = report(":61:260302C5,NTRFX\n");
    for (text, amounts, is_doubtful) in [
        (
            report(entry) + &report(&entry.repeat(2)),
            "5.00; 5.00",
            false,
        ),
        (report(entry) + &statement, "5.00", false),
        (statement.clone() + &report(entry), "5.00", false),
        (without_id.repeat(2), "5.00; 5.00", true),
        (without_id.clone() + &statement, "5.00; 5.00", true),
    ] {
        assert_eq!(cells(&text, "amount"), amounts, "{text}");
        assert_eq!(
            concerns(&text).contains("count twice"),
            is_doubtful,
            "{text}"
        );
    }
}

#[test]
fn an_ofx_entry_is_a_balance_where_the_figures_bear_that_out() {
    let file = |opening: &str| {
        let entry = |amount, memo| {
            format!("<STMTTRN><DTPOSTED>20260302<TRNAMT>{amount}<MEMO>{memo}</STMTTRN>\n")
        };
        let entries = entry(opening, "Saldo anterior") + &entry("7.00", "Balance transfer");
        format!(
            "<OFX><STMTRS><CURDEF>BRL\n{entries}<LEDGERBAL><BALAMT>27.00</LEDGERBAL></STMTRS></OFX>"
        )
    };
    assert_eq!(cells(&file("20.00"), "amount"), "7.00");
    assert_eq!(concerns(&file("20.00")), "");
    assert!(concerns(&file("21.00")).contains("Line 2 is named as a balance"));
}

#[test]
fn a_report_is_tested_against_its_interim_balance_and_needs_its_first_page() {
    let report = |page: u32, interim: u32| {
        let balance = |code, amount| {
            format!("<Bal><Tp><Cd>{code}</Cd></Tp><Amt Ccy=\"EUR\">{amount}</Amt></Bal>")
        };
        let balances = balance("PRCD", 10) + &balance("ITBD", interim);
        format!(
            "<Document><BkToCstmrAcctRpt><PgNb>{page}</PgNb><Rpt>{balances}</Rpt></BkToCstmrAcctRpt></Document>"
        )
    };
    assert_eq!(concerns(&report(1, 10)), "");
    assert!(concerns(&report(1, 11)).starts_with("balance_break"));
    assert!(concerns(&report(2, 10)).contains("starts in another file"));
}

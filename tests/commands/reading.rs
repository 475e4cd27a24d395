//! One statement, saved in every way that people save it.

use std::io::Write;

use serde_json::json;

use crate::folder::{Folder, fixture, lines};

fn statement() -> Vec<Vec<String>> {
    let text = fixture("statement.csv");
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(text.as_bytes());
    reader
        .records()
        .map(|record| record.unwrap().iter().map(str::to_owned).collect())
        .collect()
}

fn saved(rows: &[Vec<String>], delimiter: u8) -> String {
    let mut out = csv::WriterBuilder::new()
        .delimiter(delimiter)
        .flexible(true)
        .from_writer(Vec::new());
    rows.iter().for_each(|row| out.write_record(row).unwrap());
    String::from_utf8(out.into_inner().unwrap()).unwrap()
}

/// The statement with one column's cells rewritten.
fn respelled(column: usize, spell: impl Fn(&str) -> String) -> Vec<Vec<String>> {
    let mut rows = statement();
    rows[1..]
        .iter_mut()
        .for_each(|row| row[column] = spell(&row[column]));
    rows
}

#[track_caller]
fn assert_reads_as_clean(name: &str, bytes: impl AsRef<[u8]>) {
    let folder = Folder::with(&[("clean.csv", &fixture("statement.csv"))]);
    folder.write(name, &bytes);
    for key in [" --key ref", " --key date,amount", ""] {
        let summary = folder.json(&format!("compare clean.csv {name} --sum amount{key}"));
        let got = json!([
            summary["keys"]["equal"],
            summary["sources"][1]["rows"],
            summary["difference"]
        ]);
        assert_eq!(
            got,
            json!([8, 8, "0.00"]),
            "{key} on:\n{}",
            String::from_utf8_lossy(bytes.as_ref())
        );
    }
}

#[test]
fn any_delimiter_and_line_end() {
    for delimiter in *b",;\t|" {
        let text = saved(&statement(), delimiter);
        for end in ["\n", "\r\n", "\r"] {
            assert_reads_as_clean("b.txt", text.replace('\n', end));
        }
        assert_reads_as_clean("b.csv", format!("sep={}\n{text}", char::from(delimiter)));
        assert_reads_as_clean(
            "b.csv",
            text.replace('\n', &format!("{}\n", char::from(delimiter))),
        );
    }
}

#[test]
fn padded_and_guarded_cells() {
    assert_reads_as_clean("b.csv", saved(&statement(), b';').replace(';', "  ; "));
    assert_reads_as_clean(
        "b.csv",
        fixture("statement.csv")
            .replace(',', ", ")
            .replace(",  ", ", "),
    );
    assert_reads_as_clean(
        "b.csv",
        saved(&respelled(0, |cell| format!("=\"{cell}\"")), b','),
    );
    assert_reads_as_clean(
        "b.csv",
        fixture("statement.csv")
            .replace("R-1001", "=\"R-1001\"")
            .replace('é', "e\u{301}"),
    );
}

#[test]
fn lines_around_the_table() {
    let clean = fixture("statement.csv");
    let (header, rows) = clean.split_once('\n').unwrap();
    for above in [
        "Statement, March\n\n",
        "Account:,DE00 1234\nFrom:,2026-03-01\nBalance:,12.00\n",
        "Statement,,,\n,,,\n",
        "Account,From\n17,2026-03-01\n\n",
        "Booking,,Party,\n",
    ] {
        assert_reads_as_clean("b.csv", format!("{above}{clean}"));
    }
    for below in [
        "Total,,,10463.46\n",
        ",,Closing balance,1.00\n,,,\n",
        ",,,10463.46\n",
        "\nAll figures are provisional.\nPage 1 of 1",
        "\nRows:,8\n",
        header,
    ] {
        assert_reads_as_clean("b.csv", format!("{clean}{below}"));
    }
    assert_reads_as_clean(
        "b.csv",
        clean.replace("\nR-1004", &format!("\n\n,,,\n  \n{header}\nR-1004")),
    );
    assert_reads_as_clean("b.csv", rows);
}

#[test]
fn every_skipped_line_is_listed() {
    let folder = Folder::with(&[(
        "a.csv",
        "Konto;17\n\nDatum;;Betrag;Betrag\n31.03.2026;x;-18,40;1\n;;;\n01.04.2026;y;1.000,00;2\nSumme;;981,60;\n",
    )]);
    let found = folder.json("inspect a.csv");
    let reasons = [
        (1, "above the header"),
        (2, "empty"),
        (5, "empty"),
        (7, "a total"),
    ];
    assert_eq!(
        found["skipped"],
        json!(reasons.map(|(line, reason)| json!({"line": line, "reason": reason})))
    );
    let columns: Vec<_> = found["columns"]
        .as_array()
        .unwrap()
        .iter()
        .map(|column| json!([column["name"], column["first"], column["sum"]]))
        .collect();
    assert_eq!(
        json!(columns),
        json!([
            ["Datum", "2026-03-31", null],
            ["column 2", null, null],
            ["Betrag", null, "981.60"],
            ["Betrag (2)", null, "3"]
        ])
    );
}

#[test]
fn a_line_that_may_be_data_is_kept() {
    for last in [
        "2026-03-09,Total,5.00",
        "Pending,Total Energies,5.00",
        "2026-03-0",
        ",continues the text above,",
    ] {
        let folder = Folder::with(&[(
            "a.csv",
            &format!("date,payee,amount\n2026-03-01,A shop,1.00\n2026-03-02,B shop,2.00\n{last}\n"),
        )]);
        assert_eq!(folder.json("inspect a.csv")["rows"], 3, "{last}");
    }
    let folder = Folder::pair(
        "supplier,amount\nShell,1.00\nTotal,7.00\n",
        "Pending,Shop,3.00\n2026-03-01,Rent,1.00\n",
    );
    assert_eq!(
        json!([
            folder.json("inspect a.csv")["rows"],
            folder.json("inspect b.csv")["rows"]
        ]),
        json!([2, 2])
    );
}

#[test]
fn a_ragged_row_keeps_all_its_cells() {
    let folder = Folder::pair("id,memo\n1,a\n2,b,c\n3\n", "id,memo\n1,a,\n2,b,d\n3,\n");
    assert_eq!(
        folder.run("inspect a.csv --rows").out,
        "[\"1\",\"a\"]\n[\"2\",\"b\",\"c\"]\n[\"3\",\"\"]\n"
    );
    assert!(
        folder
            .run("compare a.csv b.csv --key id")
            .out
            .ends_with("changed\nchanged,1,3,2,b,c,extra cells\nchanged,2,3,2,b,d,extra cells\n")
    );
}

#[test]
fn any_amount_notation() {
    let grouped = |mark: &str, point: &str, size: &str| {
        let (whole, cents) = size.split_once('.').unwrap();
        let (thousands, units) = whole.split_at(whole.len().saturating_sub(3));
        format!(
            "{thousands}{}{units}{point}{cents}",
            if thousands.is_empty() { "" } else { mark }
        )
    };
    let forms = [
        ("#", "-#"),
        ("#", "(#)"),
        ("#", "#-"),
        ("# CR", "# DR"),
        ("+#", "−#"),
        ("€#", "-€#"),
        ("# EUR", "-# EUR"),
    ];
    for ((mark, point), (credit, debit)) in [(",", "."), (".", ","), (" ", ","), ("'", ".")]
        .into_iter()
        .cycle()
        .zip(forms.into_iter().cycle())
        .take(14)
    {
        let spell = |cell: &str| {
            if cell.starts_with('-') { debit } else { credit }
                .replace('#', &grouped(mark, point, cell.trim_start_matches('-')))
        };
        assert_reads_as_clean("b.csv", saved(&respelled(3, spell), b';'));
    }
}

#[test]
fn debit_and_credit_or_a_direction() {
    let split = |names: [&str; 2], cells: &dyn Fn(bool, &str) -> [String; 2]| {
        let mut rows = statement();
        for (at, row) in rows.iter_mut().enumerate() {
            let amount = row.pop().unwrap();
            row.extend(if at == 0 {
                names.map(String::from)
            } else {
                cells(amount.starts_with('-'), amount.trim_start_matches('-'))
            });
        }
        assert_reads_as_clean("b.csv", saved(&rows, b','));
    };
    split(["Money out", "Money in"], &|debit, size| {
        if debit { [size, ""] } else { ["0.00", size] }.map(String::from)
    });
    split(["Haben", "Soll"], &|debit, size| {
        if debit {
            [String::new(), format!("-{size}")]
        } else {
            [size.into(), String::new()]
        }
    });
    split(["Amount", "D/C"], &|debit, size| {
        [size, if debit { "D" } else { "C" }].map(String::from)
    });
}

#[test]
fn any_date_notation() {
    for form in [
        "%d/%m/%Y",
        "%-m/%-d/%y",
        "%d.%m.%y",
        "%Y%m%d",
        "%-d %b %Y",
        "%B %-d, %Y",
        "%Y/%m/%d 00:00:00",
        "%d-%b-%y",
    ] {
        assert_reads_as_clean(
            "b.csv",
            saved(
                &respelled(1, |cell| {
                    cell.parse::<jiff::civil::Date>()
                        .unwrap()
                        .strftime(form)
                        .to_string()
                }),
                b',',
            ),
        );
    }
}

#[test]
fn any_encoding_or_compression() {
    let clean = fixture("statement.csv");
    let units = || {
        format!("\u{feff}{clean}")
            .encode_utf16()
            .collect::<Vec<_>>()
    };
    assert_reads_as_clean("b.csv", format!("\u{feff}{clean}"));
    assert_reads_as_clean(
        "b.csv",
        units()
            .into_iter()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert_reads_as_clean(
        "b.csv",
        units()
            .into_iter()
            .flat_map(u16::to_be_bytes)
            .collect::<Vec<_>>(),
    );
    assert_reads_as_clean("b.csv", encoding_rs::WINDOWS_1252.encode(&clean).0);
    assert_reads_as_clean("b.csv.zst", zstd::encode_all(clean.as_bytes(), 3).unwrap());
    let members: Vec<u8> = clean.as_bytes().chunks(100).flat_map(gzip).collect();
    assert_reads_as_clean("b.csv.gz", &members);

    let folder = Folder::with(&[]);
    folder.write("cut.csv.gz", &members[..members.len() - 12]);
    folder.fails("inspect cut.csv.gz", &["cut.csv.gz", "cut short"]);
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn the_first_accent_may_come_late_and_bad_bytes_are_an_error() {
    let text = format!(
        "id,name\n{}late,Müller Bäckerei für Süßes\n",
        lines(0..60_000, |n| format!("{n},plain"))
    );
    let folder = Folder::pair(&text, "");
    folder.write("b.csv", encoding_rs::WINDOWS_1252.encode(&text).0);
    assert_eq!(folder.keys("--key id"), [60_001, 0, 0, 0, 0]);
    folder.write("b.csv", [text.as_bytes(), b"bad,\xff\n"].concat());
    folder.fails("compare a.csv b.csv", &["b.csv, line 60003", "UTF-8"]);
}

#[test]
fn a_workbooks_sheet() {
    use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
    let mut book = Workbook::new();
    book.add_worksheet().set_name("Empty").unwrap();
    let sheet = book.add_worksheet().set_name("March").unwrap();
    sheet.write(0, 0, "Statement").unwrap();
    for (row, cells) in (2..).zip(statement()) {
        sheet.write_row(row, 0, &cells).unwrap();
        if let Ok(amount) = cells[3].parse::<f64>() {
            let date = ExcelDateTime::parse_from_str(&cells[1]).unwrap();
            sheet
                .write_with_format(row, 1, &date, &Format::new().set_num_format("dd/mm/yyyy"))
                .unwrap()
                .write(row, 3, amount * 3.0 / 3.0)
                .unwrap();
        }
    }
    let codes = book
        .add_worksheet()
        .set_name("Codes")
        .unwrap()
        .write_row(0, 0, ["id", "size"])
        .unwrap();
    codes
        .write_with_format(1, 0, 42, &Format::new().set_num_format("00000"))
        .unwrap()
        .write(1, 1, 0.1 + 0.2)
        .unwrap();
    let bytes = book.save_to_buffer().unwrap();
    assert_reads_as_clean("b.xlsx", &bytes);

    let folder = Folder::with(&[]);
    folder.write("b.xlsx", bytes);
    assert_eq!(folder.json("inspect b.xlsx")["header_line"], 3);
    assert_eq!(
        folder.run("inspect b.xlsx --sheet codes --rows").out,
        "[\"00042\",\"0.3\"]\n"
    );
    assert!(
        folder
            .run("compare b.xlsx b.xlsx")
            .err
            .contains("only the sheet March is read, and not Codes")
    );
    folder.fails("subtract b.xlsx b.xlsx", &["several sheets", "--sheet"]);
    folder.fails(
        "inspect b.xlsx --sheet April",
        &["April", "Empty, March and Codes"],
    );
}

#[test]
fn each_guess_can_be_corrected_for_one_source() {
    let folder = Folder::pair("id,amount\n1,5.00\n", "id,amount\n1,-5.00\n");
    assert_eq!(folder.keys("--key id --flip-sign 2"), [1, 0, 0, 0, 0]);
    assert_eq!(folder.json("inspect a.csv --header none")["rows"], 2);
    assert_eq!(
        folder.json("inspect a.csv --delimiter none --header 1")["columns"][0]["name"],
        "id,amount"
    );
    folder.fails("compare a.csv b.csv --decimal 3=comma", &["no source 3"]);
}

#[test]
fn totals_of_every_wording_and_subtotals_are_not_rows() {
    let rows = "Date,Description,Amount\n2026-03-01,Coffee,-4.50\n2026-03-02,Salary,1000.00\n2026-03-03,Rent,-500.00\n";
    for last in [
        "Grand Total,3 items,495.50",
        "2026-03-31,Closing balance,495.50",
        "Yhteensä,,495.50",
        "Subtotal March,,495.50\n2026-04-01,Tea,0.00\nTotal for April,,0.00",
    ] {
        assert_eq!(
            Folder::with(&[("a.csv", &format!("{rows}{last}\n"))]).json("inspect a.csv")["columns"]
                [2]["sum"],
            "495.50",
            "{last}"
        );
    }
}

#[test]
fn a_second_table_is_asked_about() {
    let text = "Pending\nDate,Description,Amount\n2026-03-04,Shop,-20.00\n\nPosted\nDate,Description,Amount,Balance\n2026-03-01,Cafe,-4.50,10.00\n2026-03-02,Cafe,-1.00,9.00\n";
    let folder = Folder::with(&[("a.csv", text)]);
    folder.fails("inspect a.csv", &["line 5", "--header"]);
    assert_eq!(
        json!([
            folder.json("inspect a.csv --header 2")["rows"],
            folder.json("inspect a.csv --header 6")["rows"]
        ]),
        json!([1, 2])
    );
}

#[test]
fn columns_may_be_named_after_years() {
    let folder = Folder::with(&[(
        "a.csv",
        "Account,2024,2025\nRent,100.00,110.00\nFood,50.00,60.00\n",
    )]);
    assert_eq!(folder.json("inspect a.csv")["columns"][1]["sum"], "150.00");
}

#[test]
fn legacy_encodings_are_told_apart_in_short_and_long_files() {
    use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};
    for (encoding, row) in [
        (WINDOWS_1252, "Grocer,-£23.10"),
        (WINDOWS_1252, "Café Rouge (£),£ 4.50"),
        (WINDOWS_1250, "Opłata za usługę Łódź,4.50"),
        (WINDOWS_1251, "Перевод с карты в магазин,4.50"),
        (SHIFT_JIS, "振込手数料のお支払い,450"),
        (GBK, "转账手续费支付,4.50"),
    ] {
        for count in [3, 300] {
            let text = format!("payee,amount\n{}", format!("{row}\n").repeat(count));
            let folder = Folder::with(&[("b.csv", &text)]);
            folder.write("a.csv", encoding.encode(&text).0);
            let summary = folder.json("compare a.csv b.csv --key payee");
            assert_eq!(summary["keys"]["equal"], 1, "{row}, {count} rows");
        }
    }
}

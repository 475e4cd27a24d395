//! Workbooks: number formats, formulas, other sheets and limits.

use std::io::Write;

use rust_xlsxwriter::{Format, Workbook};
use serde_json::json;

use crate::folder::{Folder, fixture_path, zipped};

const NAMES: [&str; 6] = ["id", "ref", "rate", "price", "balance", "noise"];
const CODES: [&str; 6] = [
    "00000",
    "\"INV-\"0000",
    "0.0%",
    "#,##0.00 [$€-407]",
    "0.00\" Cr\";0.00\" Dr\"",
    "0.00",
];
/// `fixtures/number-formats.xls` has these too, in the same formats.
const NUMBERS: [[f64; 6]; 2] = [
    [42.0, 7.0, 0.125, 1.125, 100.0, 10_030.1 - 10_000.0],
    [43.0, 8.0, 0.07, -20.0, -50.5, 0.1 + 0.2],
];
const SHOWN: &str = r#"["00042","INV-0007","12.5%","1.125 €","100.00 Cr","30.10"]
["00043","INV-0008","7.0%","-20.00 €","50.50 Dr","0.30"]
"#;

/// The number styles `n0` to `n5`, which are [`CODES`] in the terms of an `.ods`.
const ODS_NUMBER_STYLES: &str = r#"
<number:number-style style:name="n0"><number:number number:min-integer-digits="5"/>
</number:number-style>
<number:number-style style:name="n1"><number:text>INV</number:text>
  <number:number number:min-integer-digits="4">
  <number:embedded-text number:position="4">-</number:embedded-text></number:number>
</number:number-style>
<number:percentage-style style:name="n2"><number:number number:decimal-places="1"/>
  <number:text>%</number:text></number:percentage-style>
<number:currency-style style:name="n3">
  <number:number number:decimal-places="2" number:grouping="true"/><number:text> </number:text>
  <number:currency-symbol>&#8364;</number:currency-symbol></number:currency-style>
<number:number-style style:name="credit"><number:number number:decimal-places="2"/>
  <number:text> Cr</number:text></number:number-style>
<number:number-style style:name="n4"><number:number number:decimal-places="2"/>
  <number:text> Dr</number:text>
  <style:map style:condition="value()&gt;=0" style:apply-style-name="credit"/></number:number-style>
<number:number-style style:name="n5"><number:number number:decimal-places="2"/>
</number:number-style>"#;

/// Returns an `.ods` with one sheet, `Data`.
fn ods(styles: &str, rows: &str) -> Vec<u8> {
    let table = format!(r#"<table:table table:name="Data">{rows}</table:table>"#);
    zipped(&[
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        (
            "styles.xml",
            &format!("<office:styles>{styles}</office:styles>"),
        ),
        ("content.xml", &table),
    ])
}

fn ods_row(repeats: u32, cells: &str) -> String {
    format!(r#"<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>"#)
}

fn ods_texts(texts: &[&str]) -> String {
    let cell = |text| format!("<table:table-cell><text:p>{text}</text:p></table:table-cell>");
    texts.iter().map(cell).collect()
}

fn formatted_ods() -> Vec<u8> {
    let mut styles = ODS_NUMBER_STYLES.to_owned();
    let mut table = String::new();
    for column in 0..NAMES.len() {
        styles += &format!(
            r#"<style:style style:name="c{column}" style:family="table-cell"
                style:data-style-name="n{column}"/>"#
        );
        table += &format!(r#"<table:table-column table:default-cell-style-name="c{column}"/>"#);
    }
    table += &ods_row(1, &ods_texts(&NAMES));
    for row in NUMBERS {
        let cells = row.map(|number| format!(r#"<table:table-cell office:value="{number}"/>"#));
        table += &ods_row(1, &cells.concat());
    }
    ods(&styles, &table)
}

fn formatted_xlsx() -> Vec<u8> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, NAMES).unwrap();
    for (row, numbers) in (1..).zip(NUMBERS) {
        for (column, (number, code)) in (0..).zip(numbers.into_iter().zip(CODES)) {
            let format = Format::new().set_num_format(code);
            sheet
                .write_with_format(row, column, number, &format)
                .unwrap();
        }
    }
    book.save_to_buffer().unwrap()
}

fn old_workbook() -> Vec<u8> {
    std::fs::read(fixture_path("number-formats.xls")).unwrap()
}

#[test]
fn what_a_format_shows_counts_in_every_kind_of_workbook() {
    let folder = Folder::with(&[(
        "plain.csv",
        "id,ref,rate,price,balance,noise\n\
         00042,INV-0007,12.5%,1.125,100,30.10\n00043,INV-0008,7.0%,-20,-50.5,0.30\n",
    )]);
    folder.write("a.xlsx", formatted_xlsx());
    folder.write("a.xls", old_workbook());
    folder.write("a.ods", formatted_ods());
    for name in ["a.xlsx", "a.xls", "a.ods"] {
        assert_eq!(
            folder.run(&format!("inspect {name} --rows")).out,
            SHOWN,
            "{name}"
        );
        let compare = format!("compare {name} plain.csv --key id --sum price --decimal 1=comma");
        let summary = folder.json(&compare);
        assert_eq!(summary["sources"][0]["sum"], "-18.875", "{name}");
        assert_eq!(folder.run(&compare).code, 0, "{name}");
    }
}

#[test]
fn a_formula_without_a_result_names_its_place() {
    let folder = Folder::with(&[]);
    folder.write("a.xls", old_workbook());
    let formula = r#"<table:table-cell table:formula="of:=1+2"/>"#;
    let rows = ods_row(1, &ods_texts(&["amount"])) + &ods_row(3, "") + &ods_row(1, formula);
    folder.write("a.ods", ods("", &rows));
    let fault = "no stored result";
    folder.fails(
        "inspect a.xls --sheet Sums",
        &["a.xls, sheet Sums, line 2", fault],
    );
    folder.fails("inspect a.ods", &["a.ods, sheet Data, line 5", fault]);
}

#[test]
fn an_encrypted_workbook_is_called_that() {
    let folder = Folder::with(&[]);
    let manifest = "<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>";
    folder.write("a.ods", zipped(&[("META-INF/manifest.xml", manifest)]));
    let password_record = [0x2F, 0, 2, 0, 0, 0];
    for (name, stream) in [("a.xlsx", "EncryptedPackage"), ("a.xls", "Workbook")] {
        let mut file = cfb::create(folder.path(name)).unwrap();
        file.create_stream(stream)
            .unwrap()
            .write_all(&password_record)
            .unwrap();
        file.flush().unwrap();
    }
    for name in ["a.xlsx", "a.xls", "a.ods"] {
        folder.fails(&format!("inspect {name}"), &["is encrypted", "password"]);
    }
}

#[test]
fn repeats_count_against_the_budget_unless_they_are_blank() {
    let folder = Folder::with(&[]);
    let ones = |columns: u32| {
        format!(r#"<table:table-cell table:number-columns-repeated="{columns}" office:value="1"/>"#)
    };
    let blanks = r#"<table:table-cell table:number-columns-repeated="16384"/>"#;
    let header = ods_row(1, &ods_texts(&["debit", "credit"]));
    let rows = header + &ods_row(2, &(ones(2) + blanks)) + &ods_row(1_048_000, blanks);
    folder.write("usual.ods", ods("", &rows));
    folder.write("huge.ods", ods("", &ods_row(800_000, &ones(200))));
    assert_eq!(
        folder.run("inspect usual.ods --rows --memory 4MiB").out,
        "[\"1\",\"1\"]\n".repeat(2)
    );
    folder.fails("inspect huge.ods --memory 64MiB", &["memory budget"]);
}

#[test]
fn only_a_visible_sheet_with_more_of_the_table_is_a_concern() {
    let header = ["date", "payee", "amount"];
    let row = ["2026-01-05", "Acme", "12.50"];
    let mut book = Workbook::new();
    for (name, rows) in [
        ("Jan", vec![header, row]),
        (
            "Feb",
            vec![["February", "", ""], ["Payee", "Date", "Amount"], row],
        ),
        ("Mar", vec![header]),
        ("Codes", vec![["code", "payee", "city"], row]),
        ("Page 3", vec![row]),
        ("Old", vec![header, row]),
    ] {
        let sheet = book.add_worksheet().set_name(name).unwrap();
        sheet
            .write_row_matrix(0, 0, rows)
            .unwrap()
            .set_hidden(name == "Old");
    }
    let folder = Folder::with(&[]);
    book.save(folder.path("a.xlsx")).unwrap();
    let message = "Only the sheet Jan is read, but the table seems to go on in Feb and Page 3.";
    assert_eq!(
        folder.json("inspect a.xlsx")["concerns"],
        json!([{"kind": "not_read", "source": "a.xlsx", "message": message}])
    );
    assert_eq!(
        folder.json("inspect a.xlsx --sheet Jan")["concerns"],
        json!([])
    );
}

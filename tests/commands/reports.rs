//! Reports as workbooks and as web pages.

use std::fs::File;
use std::io::BufReader;

use calamine::{Data, Reader, Xlsx};
use sha2::{Digest, Sha256};

use crate::folder::{Folder, lines};

type Workbook = Xlsx<BufReader<File>>;

/// Returns two files with cells that a spreadsheet or a browser would take for more than text.
fn files_with_awkward_cells() -> Folder {
    Folder::pair(
        "id,memo,amount\n007,=1+2,\"1,234.50\"\n008,<script>x</script>,1234567890123456.78\n",
        "id,memo,amount\n007,=1+2,-5\n",
    )
}

fn open_workbook(folder: &Folder, name: &str) -> Workbook {
    calamine::open_workbook(folder.path(name)).unwrap()
}

/// Returns the text of each cell on a sheet that is not empty, row by row.
fn texts_on(workbook: &mut Workbook, sheet: &str) -> Vec<String> {
    let range = workbook.worksheet_range(sheet).unwrap();
    range
        .used_cells()
        .map(|(_, _, cell)| cell.to_string())
        .collect()
}

fn text_cell(text: &str) -> Data {
    Data::String(text.into())
}

fn sha256_in_hex(text: &str) -> String {
    let digest = Sha256::digest(text);
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn a_workbook_has_ids_as_text_and_amounts_as_numbers() {
    let folder = files_with_awkward_cells();
    folder.run("compare a.csv b.csv --key id --sum amount -o out.xlsx");
    let mut workbook = open_workbook(&folder, "out.xlsx");
    let rows = workbook.worksheet_range("Rows").unwrap();
    assert_eq!(
        rows[1][..7],
        [
            text_cell("Changed"),
            text_cell("007"),
            text_cell("amount"),
            Data::Float(1234.5),
            Data::Float(-5.0),
            Data::Float(1239.5),
            text_cell("=1+2"),
        ]
    );
    assert_eq!(
        rows[2][3],
        text_cell("1234567890123456.78"),
        "a number that Excel would round stays text"
    );
    assert!(workbook.worksheet_formula("Rows").unwrap().is_empty());
}

#[test]
fn a_workbook_says_what_it_was_made_from() {
    let folder = files_with_awkward_cells();
    folder.run("compare a.csv b.csv --key id --sum amount -o out.xlsx");
    let summary = texts_on(&mut open_workbook(&folder, "out.xlsx"), "Summary").join("|");
    let digest = sha256_in_hex(&folder.read("b.csv"));
    for fact in [
        &format!("Source 2: b.csv|Size in bytes|27|SHA-256|{digest}|Rows|1|Control total|-5"),
        "Unexplained|0|",
        "Key|id",
        "Program|tieout ",
    ] {
        assert!(summary.contains(fact), "{fact} is not in {summary}");
    }
}

#[test]
fn a_workbook_goes_on_past_the_last_row_of_a_sheet() {
    // A sheet has 1,048,576 rows, and this result has four more with its header.
    let ids = lines(0..1_048_580, |number| format!("{number:07}"));
    let folder = Folder::with(&[("a.txt", &ids), ("b.txt", "0000000\n")]);
    folder.run("subtract a.txt b.txt -o out.xlsx");
    let second_sheet = texts_on(&mut open_workbook(&folder, "out.xlsx"), "Rows 2");
    let (header, entries) = second_sheet.split_at(4);
    assert_eq!(header, ["Keep", "Note", "Entry", "Remark"]);
    assert_eq!(entries, ["1048576", "1048577", "1048578", "1048579"]);
}

#[test]
fn a_page_escapes_its_cells() {
    let folder = files_with_awkward_cells();
    folder.run("compare a.csv b.csv --key id -o out.html");
    let page = folder.read("out.html");
    assert!(page.contains("<td>&lt;script&gt;x&lt;/script&gt;</td>"));
    assert!(page.contains("<td class=\"n c\">-5</td>"));
    assert!(!page.contains("<script"));
}

#[test]
fn a_page_says_when_it_is_cut() {
    let folder = files_with_awkward_cells();
    let command = "compare a.csv b.csv --key id -o out.html";
    folder.run(command);
    assert!(!folder.read("out.html").contains("only the first"));

    let rows = lines(0..10_001, |number| format!("k{number},x,1"));
    folder.write("a.csv", format!("id,memo,amount\n{rows}"));
    folder.run(command);
    assert!(
        folder
            .read("out.html")
            .contains("only the first 10,000 rows")
    );
}

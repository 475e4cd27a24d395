//! Workbooks and pages.

use calamine::{Data, Reader};

use crate::folder::{Folder, lines};

fn hostile() -> Folder {
    Folder::pair(
        "id,memo,amount\n007,=1+2,\"1,234.50\"\n008,<script>x</script>,1234567890123456.78\n",
        "id,memo,amount\n007,=1+2,-5\n",
    )
}

#[test]
fn a_workbook_has_ids_as_text_amounts_as_numbers_and_its_provenance() {
    let folder = hostile();
    folder.run("compare a.csv b.csv --key id --sum amount -o out.xlsx");
    let mut book: calamine::Xlsx<_> = calamine::open_workbook(folder.path("out.xlsx")).unwrap();
    let rows = book.worksheet_range("Rows").unwrap();
    let text = |text: &str| Data::String(text.into());
    assert_eq!(
        rows[1][..6],
        [
            text("changed"),
            Data::Float(1.0),
            Data::Float(2.0),
            text("007"),
            text("=1+2"),
            Data::Float(1234.5)
        ]
    );
    assert_eq!(
        rows[3][5],
        text("1234567890123456.78"),
        "a number that Excel would round stays text"
    );
    assert!(book.worksheet_formula("Rows").unwrap().is_empty());

    let summary = book
        .worksheet_range("Summary")
        .unwrap()
        .used_cells()
        .map(|(_, _, cell)| cell.to_string())
        .collect::<Vec<_>>()
        .join("|");
    let digest: String = <sha2::Sha256 as sha2::Digest>::digest(folder.read("b.csv"))
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    for fact in [
        &format!("Source 2: b.csv|Size in bytes|27|SHA-256|{digest}|Rows|1|Control total|-5"),
        "Unexplained: 0.00",
        "Key|id",
        "Program|tieout ",
    ] {
        assert!(summary.contains(fact), "{fact} is not in {summary}");
    }
}

#[test]
fn a_workbook_goes_on_past_the_last_row_of_a_sheet() {
    let folder = Folder::with(&[
        ("a.txt", &lines(0..1_048_580, |n| format!("{n:07}"))),
        ("b.txt", "0000000\n"),
    ]);
    folder.run("subtract a.txt b.txt -o out.xlsx");
    let mut book: calamine::Xlsx<_> = calamine::open_workbook(folder.path("out.xlsx")).unwrap();
    let last: Vec<_> = book
        .worksheet_range("Rows 2")
        .unwrap()
        .used_cells()
        .map(|(_, _, cell)| cell.to_string())
        .collect();
    assert_eq!(last, ["1048577", "1048578", "1048579"]);
}

#[test]
fn a_page_escapes_its_cells_and_says_when_it_is_cut() {
    let folder = hostile();
    folder.run("compare a.csv b.csv --key id -o out.html");
    let page = folder.read("out.html");
    assert!(
        page.contains("<td>&lt;script&gt;x&lt;/script&gt;</td>")
            && page.contains("<td class=\"n c\">-5</td>")
    );
    assert!(!page.contains("<script") && !page.contains("only the first"));
    folder.write(
        "a.csv",
        format!(
            "id,memo,amount\n{}",
            lines(0..10_001, |n| format!("k{n},x,1"))
        ),
    );
    folder.run("compare a.csv b.csv --key id -o out.html");
    assert!(
        folder
            .read("out.html")
            .contains("only the first 10,000 rows")
    );
}

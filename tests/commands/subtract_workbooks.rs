//! Subtracting workbooks.
//!
//! A workbook's rows are held with a tag byte before each cell, and have no text of their own to
//! copy to an output. The outputs expected here are those that release 0.1.0 gives.

use std::fs;

use rust_xlsxwriter::Workbook;

use crate::folder::Folder;

/// Tags start at this byte, which UTF-8 never holds.
const FIRST_TAG: u8 = 0xF8;

const LIST: &[&[&str]] = &[
    &["u-1"],
    &["a,b"],
    &["say \"hi\""],
    &["\"q\""],
    &["zoë"],
    &["7"],
    &["u-2"],
    &["x;y"],
];

const TABLE: &[&[&str]] = &[
    &["id", "name, full", "amount"],
    &["u-1", "Al", "1"],
    &["a,b", "Smith, Sons", "1.125"],
    &["say \"hi\"", "two\nlines", "-2"],
    &["\"q\"", "", "3"],
    &["zoë", "6\" nail", "4"],
    &["7", "Bo", "5"],
    &["x;y", "Cy", "6"],
];

/// What is left of [`TABLE`], as CSV.
const DELETED_ROWS: &str = r#"id,"name, full",amount
"""q""",,3
7,Bo,5
"a,b","Smith, Sons",1.125
"say ""hi""","two
lines",-2
zoë,"6"" nail",4
"#;

/// Writes a workbook of one sheet. A cell that reads as a number becomes a number cell.
fn write_workbook(folder: &Folder, name: &str, rows: &[&[&str]]) {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    for (row, cells) in (0..).zip(rows) {
        for (column, cell) in (0..).zip(*cells) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, *cell).unwrap(),
            };
        }
    }
    workbook.save(folder.path(name)).unwrap();
}

/// Returns a folder with these rows in `index.xlsx`, and two IDs that still exist in `keep.xlsx`.
fn folder_with_index(rows: &[&[&str]]) -> Folder {
    let folder = Folder::with(&[]);
    write_workbook(&folder, "index.xlsx", rows);
    write_workbook(&folder, "keep.xlsx", &[&["u-1"], &["x;y"]]);
    folder
}

#[track_caller]
fn text_without_tags(bytes: &[u8]) -> String {
    let has_tag = bytes.iter().any(|byte| *byte >= FIRST_TAG);
    assert!(!has_tag, "a tag is in {}", bytes.escape_ascii());
    String::from_utf8(bytes.to_vec()).unwrap()
}

/// Runs the subtraction, which must succeed, and returns its standard output.
#[track_caller]
fn printed(folder: &Folder, options: &str) -> String {
    let arguments = format!("subtract index.xlsx keep.xlsx {options}");
    let output = folder.command(&arguments).output().unwrap();
    let messages = text_without_tags(&output.stderr);
    assert!(output.status.success(), "{messages}");
    text_without_tags(&output.stdout)
}

/// Runs the subtraction into a text file, and returns that.
#[track_caller]
fn exported(folder: &Folder, options: &str, file_name: &str) -> String {
    printed(folder, &format!("{options} -o {file_name}"));
    text_without_tags(&fs::read(folder.path(file_name)).unwrap())
}

/// Runs the subtraction into a packed set, and returns its IDs. Only they are searched for tags,
/// since the set's filter and checksum may hold any byte.
#[track_caller]
fn packed_ids(folder: &Folder, options: &str) -> Vec<String> {
    printed(folder, &format!("{options} --entity doc -o out.dat"));
    let catalog = tieout::Catalog::open(folder.path("out.dat"), Some("doc")).unwrap();
    catalog.sets()[0].iter().map(text_without_tags).collect()
}

#[test]
fn a_workbook_of_one_column_is_a_list() {
    let folder = folder_with_index(LIST);
    let ids = ["\"q\"", "7", "a,b", "say \"hi\"", "u-2", "zoë"];
    let list = ids.join("\n") + "\n";
    assert_eq!(printed(&folder, ""), list);
    assert_eq!(exported(&folder, "", "out.txt"), list);
    assert_eq!(
        exported(&folder, "", "out.csv"),
        "\u{feff}\"\"\"q\"\"\"\n7\n\"a,b\"\n\"say \"\"hi\"\"\"\nu-2\nzoë\n"
    );
    assert_eq!(packed_ids(&folder, ""), ids);
}

#[test]
fn a_workbook_with_a_key_gives_its_rows_as_csv_or_its_ids() {
    let folder = folder_with_index(TABLE);
    let ids = ["\"q\"", "7", "a,b", "say \"hi\"", "zoë"];
    assert_eq!(printed(&folder, "--key id"), DELETED_ROWS);
    assert_eq!(
        exported(&folder, "--key id", "out.txt"),
        ids.join("\n") + "\n"
    );
    assert_eq!(
        exported(&folder, "--key id", "out.csv"),
        format!("\u{feff}{DELETED_ROWS}")
    );
    assert_eq!(packed_ids(&folder, "--key id"), ids);
}

#[test]
fn a_line_break_in_a_lists_id_fits_only_csv_and_a_packed_set() {
    let folder = folder_with_index(&[&["u-1"], &["u-2"], &["two\nlines"], &["u-3"]]);
    for output in ["", "-o out.txt"] {
        folder.fails(
            &format!("subtract index.xlsx keep.xlsx {output}"),
            &["index.xlsx, line 3", "line break"],
        );
    }
    assert!(!folder.path("out.txt").exists());
    assert_eq!(
        exported(&folder, "", "out.csv"),
        "\u{feff}\"two\nlines\"\nu-2\nu-3\n"
    );
    assert_eq!(packed_ids(&folder, ""), ["two\nlines", "u-2", "u-3"]);
}

#[test]
fn a_line_break_in_a_tables_key_is_quoted_in_rows_and_refused_in_a_list() {
    let mut rows = TABLE.to_vec();
    rows.push(&["two\nlines", "Di", "7"]);
    let folder = folder_with_index(&rows);
    assert_eq!(
        printed(&folder, "--key id"),
        DELETED_ROWS.replace("zoë", "\"two\nlines\",Di,7\nzoë")
    );
    folder.fails(
        "subtract index.xlsx keep.xlsx --key id -o out.txt",
        &["index.xlsx, line 9", "line break"],
    );
}

#[test]
fn no_tag_reaches_a_web_page() {
    let page = exported(&folder_with_index(TABLE), "--key id", "out.html");
    assert!(page.contains("<tr><td>a,b</td><td>Smith, Sons</td><td>1.125</td><td></td></tr>"));
    // A tag that was decoded as text would show as the replacement character.
    assert!(!page.contains(char::REPLACEMENT_CHARACTER));
}

//! What the window says about how files are read, and how the user overrules it.

use crate::user::User;

const ROWS: &str = "id,amount\nK1,1.00\nK2,2.00\n";

#[test]
fn a_concern_is_accepted_and_taken_back() {
    let rows = "date,description,amount\n2026-05-04,Rent,-700.00\n2026-05-06,Fees,950.50\n";
    let wrong_total = format!("{rows},Total,999.00\n");
    let mut user = User::with_files(&[("a.csv", rows), ("b.csv", &wrong_total)]);
    user.click("Run: Compare");
    user.sees("but 1 concern stands");
    user.sees("Concern in b.csv");
    user.click("Accept");
    user.sees("No differences");
    user.sees("Accepted in b.csv");
    user.click("Take back");
    user.sees_no("No differences");
    user.click("History");
    user.sees("Concern, What was read agrees");
}

#[test]
fn a_tick_skips_a_row_and_a_click_elsewhere_does_not() {
    let longer = format!("{ROWS}K3,4.00\n");
    let mut user = User::with_files(&[("a.csv", ROWS), ("b.csv", &longer)]);
    user.click("4, K3, 4.00");
    user.sees_no("Skipped, as chosen");
    user.tick("4, K3, 4.00");
    user.sees("Skipped, as chosen");
    user.click("Run: Compare");
    user.sees("No differences in 2");
    user.click("‹ Files and settings");
    user.tick("Skipped, as chosen");
    user.sees("ticked, 4, K3");
    user.sees_no("Undo");
}

#[test]
fn a_total_at_the_end_of_a_long_file_is_made_a_row_and_back() {
    let mut rows = "id,amount\n".to_owned();
    for number in 0..30_000 {
        rows += &format!("K{number},1.00\n");
    }
    let with_total = format!("{rows}Total,30000.00\n");
    let mut user = User::with_files(&[("a.csv", &rows), ("b.csv", &with_total)]);
    user.click("Skipped lines of Second file");
    user.tick("Skipped, a total");
    user.sees("ticked, 30,002, Total");
    user.click("Run: Compare");
    user.sees("1 of 30,001");
    user.click("‹ Files and settings");
    user.click("Undo 1 choice");
    user.sees("Skipped, a total");
}

#[test]
fn a_title_above_the_header_is_made_a_row() {
    let titled = format!("Monthly export\n\n{ROWS}");
    let mut user = User::with_files(&[("a.csv", ROWS), ("b.csv", &titled)]);
    user.click("Skipped lines of Second file");
    user.tick("Skipped, above the header");
    user.sees("ticked, 1, Monthly export");
    user.click("Skipped lines of Second file");
    user.tick("ticked, 1, Monthly export");
    user.sees("Skipped, above the header");
}

#[test]
fn rows_that_are_equal_only_by_value_can_be_shown() {
    let respelled = "id,amount\nK1,1.00\nK2,2.0\n";
    let mut user = User::with_files(&[("a.csv", ROWS), ("b.csv", respelled)]);
    user.click("Run: Compare");
    user.sees("written differently: 1 cell in amount");
    user.click("1 Cell written differently");
    user.sees("Equal, K2");
    user.sees_no("Equal, K1");
}

#[test]
fn a_delete_list_asks_for_a_key_where_none_suggests_itself() {
    let mut user = User::new();
    user.write("index.csv", "city,type\nOslo,a\nOslo,a\nOslo,a\nRome,a\n");
    user.write("live.csv", "city,type\nOslo,a\nOslo,a\n");
    user.click("Start Delete list");
    user.enter_path("In the index", "index.csv");
    user.enter_path("Still exists", "live.csv");
    user.sees("an edited row would count as deleted");
    user.click("Use whole rows");
    user.click("Run: Make the list");
    user.sees("Delete 1 of 2");
}

#[test]
fn every_format_has_a_preview() {
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/formats");
    for (name, cells, has_pending) in [
        ("statement.camt053.xml", "-86.40, EUR, CL-7731", true),
        ("statement.mt940", "-86.40, EUR, CL-7731", false),
        ("interim.mt942", "-86.40, EUR, CL-7731", true),
        ("statement.ofx", "-86.40, EUR, CL-7731", false),
        ("statement-xml.ofx", "-86.40, EUR, CL-7731", true),
        ("statement.bai2", "-86.40, EUR, CL-7731", false),
        ("documents.json", "doc-1, Oak shelf, 129.90", false),
        ("documents.jsonl", "doc-1, Oak shelf, 129.90", false),
        ("accounts.parquet", "1002, Café Lumière, -86.40", false),
        ("sitemap-index.xml", "https://shop.example/stool", false),
        ("web-page.xls", "Catering, -86,40", false),
        ("spreadsheet-ml.xls", "Catering, -86.40", false),
    ] {
        let path = std::path::absolute(fixtures.join(name)).unwrap();
        let user = User::in_folder(tempfile::tempdir().unwrap(), &[path.to_str().unwrap()]);
        user.sees(cells);
        if has_pending {
            user.sees("Skipped, pending");
        }
    }
}

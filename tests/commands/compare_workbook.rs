//! A comparison's workbook and page, as a person reads them.

use calamine::{Data, Reader, Xlsx};

use crate::folder::{Folder, lines};

fn cells_of(folder: &Folder, sheet: &str) -> Vec<Vec<Data>> {
    let mut book: Xlsx<_> = calamine::open_workbook(folder.path("out.xlsx")).unwrap();
    let range = book.worksheet_range(sheet).unwrap();
    range.rows().map(<[Data]>::to_vec).collect()
}

/// Runs a comparison, and returns the lines of its sheet of rows with `|` between their cells.
fn rows_of(folder: &Folder, arguments: &str) -> Vec<String> {
    folder.run(&format!("compare {arguments} -o out.xlsx"));
    let mut rows = Vec::new();
    for row in cells_of(folder, "Rows") {
        let texts: Vec<String> = row.iter().map(Data::to_string).collect();
        rows.push(texts.join("|"));
    }
    rows
}

#[test]
fn old_and_new_stand_on_one_line() {
    let folder = Folder::pair(
        "id,name,amount\n01,Ash,10.00\n02,Elm,5.00\n03,Oak,1.00\n",
        "id,name,amount\n01,Ash,12.50\n03,Oak,1.0\n04,Yew,2.00\n",
    );
    assert_eq!(
        rows_of(&folder, "a.csv b.csv --key id --sum amount --all"),
        [
            "Status|id|What changed|amount in a.csv|amount in b.csv|\
             Difference in amount: a.csv less b.csv|name|Line in a.csv|Line in b.csv",
            "Changed|01|amount|10|12.5|-2.5|Ash|2|2",
            "Only in a.csv|02||5||5|Elm|3|",
            "Equal|03||1|1||Oak|4|3",
            "Only in b.csv|04|||2|-2|Yew||4",
        ]
    );
    let difference = vec![Data::String("Difference".into()), Data::Float(0.5)];
    assert!(cells_of(&folder, "Summary").contains(&difference));
}

#[test]
fn dates_are_dates_and_an_ignored_column_shows_both_cells() {
    let folder = Folder::pair(
        "id,due,status\n1,2026-03-01,x\n",
        "id,due,status\n1,2026-03-05,y\n",
    );
    let rows = rows_of(&folder, "a.csv b.csv --key id --ignore status");
    assert!(rows[0].contains("|due in a.csv|due in b.csv|status in a.csv|status in b.csv|"));
    assert!(rows[1].ends_with("|x|y|2|2"));
    assert!(matches!(cells_of(&folder, "Rows")[1][3], Data::DateTime(_)));
}

#[test]
fn a_third_file_has_its_own_columns() {
    let folder = Folder::pair("id,amount\nx,1.00\ny,2.00\n", "id,amount\nx,1.00\ny,2.00\n");
    folder.write("c.csv", "id,amount\nx,4.00\nz,3.00\n");
    assert_eq!(
        rows_of(&folder, "a.csv b.csv c.csv --key id --sum amount")[1..],
        [
            "Changed|x|amount|1|1|4||-3|2|2|2",
            "Changed|y|Not in c.csv|2|2|||2|3|3|",
            "Not in a.csv|z||||3||-3|||3",
        ]
    );
}

#[test]
fn a_repeated_key_has_its_totals_once() {
    let folder = Folder::pair(
        "id,amount\nx,1.00\nx,2.00\nx,9.00\n",
        "id,amount\nx,1.00\nx,2.50\n",
    );
    assert_eq!(
        rows_of(&folder, "a.csv b.csv --key id --sum amount")[1..],
        [
            "Changed|x|amount|2|2.5|-0.5|12|3.5|8.5|3|3",
            "Extra row in a.csv|x||9||9||||4|",
        ]
    );
    assert_eq!(
        rows_of(&folder, "a.csv b.csv --key id --sum amount --by-total"),
        [
            "Status|id|Total in a.csv|Total in b.csv|Difference in total: a.csv less b.csv|\
             File|Line|amount",
            "Changed|x|12|3.5|8.5|a.csv|3|2",
            "Changed|x||||a.csv|4|9",
            "Changed|x||||b.csv|3|2.5",
        ]
    );
}

#[test]
fn debit_and_credit_are_totalled_as_one_amount() {
    let folder = Folder::pair("id,debit,credit\nx,5.00,\n", "id,debit,credit\nx,,2.00\n");
    let rows = rows_of(&folder, "a.csv b.csv --key id --sum amount");
    assert!(rows[1].ends_with("|-5|2|-7|2|2"), "{rows:?}");
}

#[test]
fn currencies_are_never_netted() {
    let folder = Folder::pair(
        "id,amount,currency\nx,5.00,EUR\n",
        "id,amount,currency\nx,5.00,USD\n",
    );
    let rows = rows_of(&folder, "a.csv b.csv --key id --sum amount");
    assert!(rows[1].contains("|5.00 EUR and -5.00 USD|"), "{rows:?}");
}

#[test]
fn a_table_too_wide_to_stand_side_by_side_has_a_line_for_each_row() {
    let line = |word: &str| {
        let cells: Vec<_> = (0..8200).map(|number| format!("{word}{number}")).collect();
        cells.join(",")
    };
    let file = |word| format!("id,{}\nk,{}\n", line("c"), line(word));
    let folder = Folder::pair(&file("x"), &file("y"));
    let rows = rows_of(&folder, "a.csv b.csv --key id");
    assert!(rows[2].starts_with("Changed|k|b.csv|2|y0|y1|"));
}

#[test]
fn the_keys_read_back_as_they_were() {
    let ids = lines(0..3, |number| format!("00{number},x"));
    let folder = Folder::pair(&format!("id,memo\n{ids}"), "id,memo\n000,x\n001,y\n");
    folder.write("none.csv", "id\nother\n");
    folder.run("compare a.csv b.csv --key id -o out.xlsx");
    folder.run("subtract out.xlsx none.csv --key id --force -o ids.txt");
    assert_eq!(folder.read("ids.txt"), "001\n002\n");
}

#[test]
fn a_wide_page_prints_each_cell_after_its_heading() {
    let names = ",n1,n2,n3,n4,n5,n6,n7,n8,n9,</style>";
    let file = |cell: &str| format!("id{names}\nk{}\n", cell.repeat(10));
    let folder = Folder::pair(&file(",x"), &file(",y"));
    folder.run("compare a.csv b.csv --key id -o out.html");
    let page = folder.read("out.html");
    assert!(page.contains("<th>n1 in a.csv</th><th>n1 in b.csv</th>"));
    assert!(page.contains("td:nth-child(2)::before{content:\"id: \"}"));
    assert_eq!(page.matches("</style>").count(), 2);
}

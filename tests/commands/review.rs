//! A delete list's way to a reviewer and back, and listing another column than the key.

use calamine::{Reader, Xlsx, open_workbook};
use rust_xlsxwriter::Workbook;

use crate::folder::{Folder, lines};

type Rows = Vec<Vec<String>>;

fn sheet(folder: &Folder, name: &str) -> Rows {
    let mut book: Xlsx<_> = open_workbook(folder.path("review.xlsx")).unwrap();
    let range = book.worksheet_range(name).unwrap();
    let rows = range.rows();
    rows.map(|row| row.iter().map(ToString::to_string).collect())
        .collect()
}

/// Saves the workbook again as a reviewer would, with its rows edited.
fn review(folder: &Folder, edit: impl FnOnce(&mut Rows)) {
    let mut rows = sheet(folder, "Rows");
    edit(&mut rows);
    let mut book = Workbook::new();
    for (name, rows) in [("Summary", sheet(folder, "Summary")), ("Rows", rows)] {
        let sheet = book.add_worksheet().set_name(name).unwrap();
        sheet.write_row_matrix(0, 0, rows).unwrap();
    }
    book.save(folder.path("review.xlsx")).unwrap();
}

fn keep(rows: &mut Rows, entry: &str, note: &str) {
    let row = rows
        .iter_mut()
        .find(|row| row.iter().any(|cell| cell == entry));
    let row = row.unwrap();
    row[0] = "✓".into();
    row[1] = note.into();
}

#[test]
fn the_workbook_has_the_index_s_columns_its_near_misses_and_its_hold() {
    let folder = Folder::pair("id,Note\n007,James\n=1+1,Sum\n9,Live\n", "id\n7\n9\n");
    folder.stops(
        "subtract a.csv b.csv --key id -o review.xlsx",
        3,
        &["for review only"],
    );
    assert_eq!(
        sheet(&folder, "Rows"),
        [
            ["Keep", "Note", "id", "Note (source)", "Remark"],
            ["", "", "007", "James", "Near miss. Still exists as 7"],
            ["", "", "=1+1", "Sum", ""],
        ]
    );
    let summary = sheet(&folder, "Summary").concat().join("|");
    assert!(summary.contains("Held, and not released||Near misses need a decision"));

    // The reviewer has seen the near miss, so it needs no other decision.
    let run = folder.run("subtract a.csv b.csv --key id --reviewed review.xlsx");
    assert_eq!(run.out, "id,Note\n007,James\n=1+1,Sum\n", "{}", run.err);

    let keeping = "subtract a.csv b.csv --key id --keep-near-misses";
    folder.run(&format!("{keeping} -o review.xlsx"));
    let summary = folder.json(&format!("{keeping} --reviewed review.xlsx"));
    assert_eq!(
        [&summary["near_misses"], &summary["reviewed"]["unreviewed"]],
        [1, 0]
    );
}

#[test]
fn only_what_was_listed_not_kept_and_is_still_missing_goes() {
    let folder = Folder::with(&[
        (
            "index.txt",
            "-1\n0012\nback\nkept\nlive\nnew\nstruck\ntotal\n",
        ),
        ("live.txt", "live\nnew\n"),
    ]);
    folder.run("subtract index.txt live.txt -o review.xlsx");
    review(&folder, |rows| {
        keep(rows, "kept", "");
        rows.retain(|row| row[2] != "struck");
        rows[1..].reverse();
        rows[1][1] = "A note without a mark".into();
        for row in rows.iter_mut() {
            row.reverse();
        }
        rows.insert(0, vec!["Checked on Friday".into()]);
    });
    folder.write("live.txt", "live\nback\n");
    let run = folder.run("subtract index.txt live.txt --reviewed review.xlsx");
    assert_eq!(run.out, "-1\n0012\ntotal\n", "{}", run.err);
    assert!(
        run.err
            .contains("2 entries that the workbook does not list")
    );
    assert!(run.err.contains("removed 1 row from review.xlsx"));
    assert!(
        run.err
            .contains("no mark under Keep: total (\"A note without a mark")
    );
    folder.fails(
        "subtract index.txt live.txt --spare kept -o review.xlsx",
        &["marks or notes"],
    );

    folder.write("live.txt", "live\n12\n");
    let reviewed = "subtract index.txt live.txt --reviewed review.xlsx";
    folder.stops(reviewed, 3, &["another spelling"]);
    folder.write("live.txt", "");
    folder.stops(reviewed, 3, &["everything"]);
    folder.fails(
        "subtract index.txt live.txt --reviewed index.txt",
        &["no column \"Keep\""],
    );
}

#[test]
fn a_reviewer_s_marks_release_a_held_job_and_outlast_the_night() {
    let id = |number| format!("d{number}");
    let folder = Folder::with(&[
        ("index.txt", &lines(0..40, id)),
        ("live.txt", &lines(0..10, id)),
    ]);
    folder.run("subtract index.txt live.txt -o review.xlsx -o delete.txt --save job.toml");
    folder.stops("run job.toml", 3, &["Too much would go"]);
    review(&folder, |rows| keep(rows, "d17", "Legal hold"));

    // The next night must not write over the only copy of the marks.
    folder.fails("run job.toml", &["review.xlsx has a reviewer's marks"]);
    assert_eq!(folder.run("run job.toml --reviewed review.xlsx").code, 0);
    assert_eq!(folder.read("delete.txt").lines().count(), 29);
    assert!(
        folder
            .read("job.spares.toml")
            .contains("d17 = \"Legal hold\"")
    );

    folder.write("index.txt", "d1\nd2\nd17\nd18\n");
    assert_eq!(folder.run("run job.toml").code, 0);
    assert_eq!(folder.read("delete.txt"), "d18\n");
}

#[test]
fn a_mark_counts_on_any_sheet_and_in_any_column_for_marks() {
    let folder = Folder::with(&[("index.txt", "a\nb\nc\nlive\n"), ("live.txt", "live\n")]);
    let mut book = Workbook::new();
    for (name, rows) in [
        (
            "Rows",
            vec![
                ["Keep", "Entry", "Keep (legal)"],
                ["", "a", ""],
                ["", "b", "x"],
                ["", "c", ""],
            ],
        ),
        ("Rows (2)", vec![["Keep", "Entry", ""], ["x", "a", ""]]),
        ("Thoughts", vec![["All fine", "", ""]]),
        ("Empty", Vec::new()),
    ] {
        let sheet = book.add_worksheet().set_name(name).unwrap();
        sheet.write_row_matrix(0, 0, rows).unwrap();
    }
    book.save(folder.path("review.xlsx")).unwrap();
    let run = folder.run("subtract index.txt live.txt --reviewed review.xlsx");
    assert_eq!(run.out, "c\n", "{}", run.err);
}

#[test]
fn an_entry_can_be_spared_or_protected_by_its_listed_id() {
    let folder = Folder::with(&[
        ("index.csv", "id,url\n1,/a\n2,/b\n3,/c\n4,/d\n"),
        ("live.txt", "1\n"),
        ("never.txt", "/B/\n"),
    ]);
    let options = "--key id --list url --never-delete never.txt --spare /c";
    let run = folder.run(&format!("subtract index.csv live.txt {options}"));
    assert_eq!(run.out, "/d\n", "{}", run.err);
    assert!(run.err.contains("never.txt protects 1 entry"));
}

#[test]
fn a_listed_id_goes_only_if_all_of_its_rows_do() {
    let folder = Folder::with(&[
        (
            "index.csv",
            "doc,url\n1,/live\n1,/moved\n2,/gone\n2,/gone-too\n3,/moved\n3,/old\n,/none\n4,/last\n",
        ),
        ("live.txt", "/live\n"),
    ]);
    let subtract = "subtract index.csv live.txt --key url --list doc";
    let run = folder.run(subtract);
    assert_eq!(run.out, "2\n4\n", "{}", run.err);
    assert!(run.err.contains("for want of a doc: 1 row"));

    let publish = format!("{subtract} --entity doc -o set/");
    folder.run(&publish);
    folder.write("live.txt", "/live\n/gone\n");
    folder.run(&publish);
    assert_eq!(folder.run("lookup set 4").code, 0);
    assert_eq!(folder.run("lookup set 2").code, 1);
    folder.fails(
        "subtract index.csv live.txt --key url --list dok",
        &["no column \"dok\""],
    );
}

#[test]
fn a_note_that_says_to_keep_an_entry_keeps_it_without_a_mark() {
    let folder = Folder::with(&[("index.txt", "a\nb\nc\nlive\n"), ("live.txt", "live\n")]);
    folder.run("subtract index.txt live.txt -o review.xlsx");
    review(&folder, |rows| {
        rows[1][1] = "KEEP - legal matter".into();
        rows[2][1] = "Please don't delete".into();
        rows[3][1] = "ok to delete".into();
    });
    let run = folder.run("subtract index.txt live.txt --reviewed review.xlsx");
    assert_eq!(run.out, "c\n", "{}", run.err);
}

//! How lists and tables of IDs are read: no entry is lost, and none is changed.

use rust_xlsxwriter::Workbook;

use crate::folder::{Folder, lines};

/// Runs a subtraction of two files, which must succeed, and returns what it prints.
#[track_caller]
fn deleted(index: (&str, &str), keep: (&str, &str), options: &str) -> String {
    let folder = Folder::with(&[index, keep]);
    printed(&folder, &format!("{} {} {options}", index.0, keep.0))
}

#[track_caller]
fn printed(folder: &Folder, arguments: &str) -> String {
    let run = folder.run(&format!("subtract {arguments}"));
    assert_eq!(run.code, 0, "{arguments}: {}", run.err);
    run.out
}

/// Packs a file, which must succeed, and returns the IDs of the set.
#[track_caller]
pub fn packed(folder: &Folder, arguments: &str) -> Vec<String> {
    let run = folder.run(&format!("pack {arguments} --entity doc -o packed.dat"));
    assert_eq!(run.code, 0, "{arguments}: {}", run.err);
    let catalog = tieout::Catalog::open(folder.path("packed.dat"), None).unwrap();
    let ids = catalog.sets()[0].iter();
    ids.map(|id| String::from_utf8_lossy(id).into()).collect()
}

/// Writes a workbook with a summary, and a sheet of rows for each text. Bars separate the cells.
fn write_report(folder: &Folder, sheets: &[&str]) {
    let mut book = Workbook::new();
    let summary = book.add_worksheet().set_name("Summary").unwrap();
    summary.write(0, 0, "3 entries to delete").unwrap();
    for (name, text) in ["Rows", "Rows 2"].into_iter().zip(sheets) {
        let sheet = book.add_worksheet().set_name(name).unwrap();
        for (row, line) in (0..).zip(text.lines()) {
            sheet.write_row(row, 0, line.split('|')).unwrap();
        }
    }
    book.save(folder.path("review.xlsx")).unwrap();
}

#[test]
fn the_first_line_of_what_is_kept_is_an_entry() {
    for first in [
        "api-key",
        "id",
        "url",
        "Document ID",
        "name",
        "# notes",
        "Total",
    ] {
        let index = format!("p1\np2\np3\n{first}\n");
        let keep = format!("{first}\np1\np2\n");
        for name in ["keep.txt", "keep.csv"] {
            let folder = Folder::with(&[("i.txt", &index), (name, &keep), ("b.txt", "p1\n")]);
            for options in ["", "--key 1"] {
                assert_eq!(printed(&folder, &format!("i.txt {name} {options}")), "p3\n");
            }
            let never = format!("i.txt b.txt --never-delete {name}");
            assert_eq!(printed(&folder, &never), "p3\n");
            packed(&folder, "i.txt");
            let asked = folder.json(&format!("lookup packed.dat --from {name}"));
            assert_eq!(asked["results"][0]["id"], first);
        }
    }
}

#[test]
fn no_row_of_a_keep_table_is_skipped_unless_it_is_named_as_the_header() {
    let index = ("index.txt", "bob\ncarol\nemail\ntotal\ndave\n");
    for (keep, key) in [
        (
            "email,never\nbob,2026-01-05\ncarol,2026-02-07\ntotal,\n",
            "1",
        ),
        ("email,price\nbob,1.50\ncarol,2.25\ntotal,3.75\n", "1"),
        (
            "id,price\nemail,1.00\nbob,1.50\ncarol,2.25\ntotal,4.75\n",
            "id",
        ),
        (
            "email\nbob,2026-01-05,a\ncarol,2026-02-07,b\n\ntotal\n",
            "1",
        ),
    ] {
        let options = format!("--key {key}");
        assert_eq!(
            deleted(index, ("keep.csv", keep), &options),
            "dave\n",
            "{keep}"
        );
    }
}

#[test]
fn only_a_plain_header_is_dropped_from_the_index_and_pack_asks_about_it() {
    for header in ["id", "url", "Document ID", "user_id", "Order number"] {
        let list = format!("{header}\np1\np2\n");
        let keep = format!("{header}\np1\n");
        let folder = Folder::with(&[("list.txt", &list), ("keep.txt", &keep)]);
        let run = folder.run("subtract list.txt keep.txt");
        assert_eq!(run.out, "p2\n");
        assert!(
            run.err.contains("line 1 (taken for a header)"),
            "{}",
            run.err
        );
        let pack = "pack list.txt --entity doc -o s.dat";
        folder.fails(pack, &[header, "--header 1", "--header none"]);
        assert_eq!(packed(&folder, "list.txt --header 1"), ["p1", "p2"]);
        assert_eq!(packed(&folder, "list.txt --header none").len(), 3);
    }
    for entry in ["api-key", "access-code", "admin", "voter-id"] {
        let list = format!("{entry}\np1\np2\n");
        for name in ["list.txt", "list.csv"] {
            let folder = Folder::with(&[(name, &list), ("keep.txt", "p1\np2\n")]);
            assert_eq!(
                printed(&folder, &format!("{name} keep.txt")),
                format!("{entry}\n")
            );
            assert_eq!(packed(&folder, name).len(), 3);
        }
    }
    let folder = Folder::pair("id,name\n1,Al\n", "alice,never\nbob,2026-01-05\n");
    assert_eq!(packed(&folder, "a.csv --key id"), ["1"]);
    folder.fails("pack a.csv --key 1 --entity doc -o s.dat", &["--header 1"]);
    assert_eq!(packed(&folder, "b.csv --key 1"), ["alice", "bob"]);
}

#[test]
fn what_tieout_wrote_reads_back_with_the_same_ids() {
    let mut ids = vec![
        "=1+2",
        "+x",
        "-xQ3b4",
        "@alice",
        "'@bob",
        "''=c",
        "'tis",
        "\tt",
        "\t=t",
        "a,b",
        "a;b",
        "a|b",
        "say \"hi\"",
        "\"q\"",
        "007",
        "12345678901234567891",
        "-5",
        "=\"01\"",
        "-",
        "zoë",
    ];
    ids.sort();
    let live = lines(0..40, |n| format!("live{n}"));
    let index = format!("{live}{}\n", ids.join("\n"));
    let folder = Folder::with(&[("index.txt", &index), ("live.txt", &live)]);
    let list = printed(&folder, "index.txt live.txt --force");
    for own in ["own.csv", "own.xlsx"] {
        printed(&folder, &format!("index.txt live.txt --force -o {own}"));
        assert_eq!(packed(&folder, own), ids, "{own}");
        assert_eq!(
            printed(&folder, &format!("index.txt live.txt --never-delete {own}")),
            ""
        );
        assert_eq!(printed(&folder, &format!("{own} index.txt")), "");
        let as_keep_list = printed(&folder, &format!("index.txt {own} --force"));
        assert_eq!(as_keep_list.len(), live.len(), "{as_keep_list}");
        let as_index = printed(&folder, &format!("{own} live.txt --force"));
        assert_eq!(as_index.len(), list.len(), "{as_index}");
        let asked = folder.json(&format!("lookup packed.dat --from {own}"));
        assert_eq!(asked["results"].as_array().unwrap().len(), ids.len());
    }
}

#[test]
fn an_apostrophe_in_a_foreign_keep_list_keeps_either_id() {
    let index = ("index.txt", "a\n@bob\n'@carol\ngone\n");
    assert_eq!(
        deleted(index, ("keep.csv", "a\r\n'@bob\r\n'@carol\r\n"), ""),
        "gone\n"
    );
}

#[test]
fn a_review_workbook_reads_as_its_entries_over_all_sheets() {
    let folder = Folder::with(&[("index.txt", "id\na\nb\nid\nd\n")]);
    let header = "Keep|Note|Entry|Remark";
    let first = format!("{header}\n|why?|id\n||a|near miss");
    for sheets in [[&first[..], &format!("{header}\n||b")], ["a\nid", "b"]] {
        write_report(&folder, &sheets);
        assert_eq!(packed(&folder, "review.xlsx"), ["a", "b", "id"]);
        assert_eq!(printed(&folder, "index.txt review.xlsx"), "d\n");
    }
    let header = "Keep|Note|id|Note (source)|Remark";
    write_report(
        &folder,
        &[&format!("{header}\n||a|x"), &format!("{header}\n||b|y")],
    );
    assert_eq!(packed(&folder, "review.xlsx --key id"), ["a", "b"]);
    assert_eq!(packed(&folder, "review.xlsx --key note"), ["x", "y"]);

    write_report(&folder, &[&first, "Keep|Note|Entry|Remark\nx||b"]);
    let pack = "pack review.xlsx --entity doc -o s.dat";
    folder.fails(pack, &["1 row marked under Keep", "subtract", "--reviewed"]);
    folder.fails(&format!("{pack} --key Entry"), &["--reviewed"]);
}

#[test]
fn tables_need_a_key_and_whole_rows_are_all_their_columns() {
    let index = ",title,doc_id\n0,Old,1\n1,Same,2\n2,Gone,3\n3,Same,4\n";
    let keep = ",title,doc_id\n0,New,1\n1,Same,2\n3,Same,4\n";
    for ending in ["csv", "txt"] {
        let (a, b) = (format!("a.{ending}"), format!("b.{ending}"));
        let folder = Folder::with(&[(&a, index), (&b, keep)]);
        for options in ["", "--each"] {
            folder.fails(
                &format!("subtract {a} {b} {options}"),
                &["--key \"doc_id\""],
            );
        }
        let by_id = printed(&folder, &format!("{a} {b} --key doc_id"));
        assert_eq!(by_id, ",title,doc_id\n2,Gone,3\n");
        let whole = printed(&folder, &format!("{a} {b} --key title,doc_id"));
        assert_eq!(whole, ",title,doc_id\n2,Gone,3\n0,Old,1\n");
    }
    let folder = Folder::with(&[
        ("a.txt", "1\tOld\n2\tSame\n"),
        ("b.txt", "1\tNew\n2\tSame\n"),
    ]);
    folder.fails("subtract a.txt b.txt", &["--key"]);
}

#[test]
fn ids_that_hold_a_delimiter_are_still_a_list() {
    let pages = (
        "index.csv",
        "url,n\n\"http://x.example/a,1\",1\nhttp://x.example/b,2\n",
    );
    let crawl = ("keep.txt", "http://x.example/a,1\nhttp://x.example/b\n");
    assert_eq!(deleted(pages, crawl, "--key 1"), "url,n\n");
    for (kept, gone) in [
        (
            "https://x.example/a,1\nhttps://x.example/b\n",
            "https://x.example/c,d\n",
        ),
        ("auth0|a1\nauth0|b2\n", "google|c3\n"),
    ] {
        for name in ["index.txt", "index.csv"] {
            let index = format!("{kept}{gone}");
            assert_eq!(deleted((name, &index), ("keep.csv", kept), ""), gone);
        }
    }
}

#[test]
fn ordinary_exports_lose_no_entry() {
    let index = ("index.txt", "17\n49\n50\n51\n");
    for keep in [
        "\u{feff}17\r\n\r\n49\r\n50",
        "\"id\"\n\"17\"\n\"49\"\n\"50\"\n",
        "17,\n49,\n50\n",
        "id;;\n17;;\n49;;\n50;;\n",
        "17.0\n49.0\n50.0\n",
        "id\n17.0\n\"\"\n49.0\n50.0\n",
        "17\r49\r50\r",
    ] {
        for name in ["keep.txt", "keep.csv"] {
            assert_eq!(deleted(index, (name, keep), ""), "51\n", "{name}: {keep}");
        }
    }
    let frame = ("keep.csv", ",id\n0,17.0\n1,49.0\n2,\n3,50.0\n");
    assert_eq!(deleted(index, frame, "--key id"), "51\n");
    let titled = ("keep.csv", "Live users\n\nid\n17\n49\n50\n");
    assert_eq!(deleted(index, titled, "--key id"), "51\n");
    let numbers = lines(1..60_000, |n| n.to_string());
    let folder = Folder::pair(&numbers, &format!("{numbers}60000.0\n"));
    folder.fails("subtract a.csv b.csv", &["b.csv, line 60000", "60000.0"]);
    // Among versions, `2.0` is an ID of its own.
    let versions = ("index.txt", "1.0\n1.5\n2.0\n");
    assert_eq!(deleted(versions, ("keep.txt", "1.0\n2.0\n"), ""), "1.5\n");
}

#[test]
fn a_rounded_id_stops_the_run_wherever_it_stands() {
    let sound = lines(0..60_000, |n| format!("{n}00")) + "12e45678\n1E5\n";
    let folder = Folder::with(&[("sound.txt", &sound)]);
    assert_eq!(printed(&folder, "sound.txt sound.txt"), "");
    for cell in ["1.23457E+11", "1,23457E+11", "1e+05"] {
        folder.write("bad.csv", format!("{sound}{cell}\n7\n"));
        for command in [
            "subtract sound.txt bad.csv",
            "subtract bad.csv sound.txt",
            "subtract bad.csv bad.csv",
            "subtract sound.txt sound.txt --never-delete bad.csv",
            "pack bad.csv --entity doc -o s.dat",
        ] {
            folder.fails(command, &["bad.csv, line 60003", cell]);
        }
    }
    folder.write("bad.csv", "1,23457E+11\n2,23457E+11\n");
    folder.fails("subtract sound.txt bad.csv", &["line 1", "1,23457E+11"]);
    assert_eq!(
        packed(&folder, "bad.csv --row 1,23457E+11 --row 2,23457E+11").len(),
        2
    );

    // Only the column of IDs counts.
    folder.write("sizes.csv", "id,size\n7,1.5E+11\n");
    assert_eq!(packed(&folder, "sizes.csv --key id"), ["7"]);

    let mut book = Workbook::new();
    let numbers = [123456789012345.0, 1234567890123456789.0];
    book.add_worksheet().write_column(0, 0, numbers).unwrap();
    book.save(folder.path("ids.xlsx")).unwrap();
    folder.fails(
        "subtract sound.txt ids.xlsx",
        &["ids.xlsx, line 2", "rounded"],
    );
}

#[test]
fn long_ids_that_end_in_zeros_stop_the_run_only_with_proof() {
    let index = "5\n1234567890123456789\n2234567890123456789\n";
    let folder = Folder::pair(index, "5\n1234567890123450000\n");
    folder.fails(
        "subtract a.csv b.csv",
        &["b.csv, line 2", "1234567890123450000"],
    );
    folder.write("b.csv", "5\n1234567890123460000\n");
    folder.fails("subtract a.csv b.csv", &["b.csv, line 2"]);

    let neighbours = ("index.txt", "1000000000000000\n1000000000000001\n");
    let keep = ("keep.txt", "1000000000000000\n");
    assert_eq!(deleted(neighbours, keep, ""), "1000000000000001\n");
}

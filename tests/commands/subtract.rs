//! Subtracting lists and tables. The guards and the packed outputs are tested in `sets.rs`.

use crate::folder::{Folder, lines};

#[test]
fn a_list_gives_each_spelling_once_and_exactly() {
    let folder = Folder::with(&[
        ("a.txt", "=b,1\nKept\nx\nX\n=b,1\n\"q\n"),
        ("b.txt", "\u{feff} kept\r\n\r\n"),
    ]);
    assert_eq!(
        folder.run("subtract a.txt b.txt --ignore-case").out,
        "\"q\n=b,1\nX\nx\n"
    );
    assert_eq!(
        folder.json("subtract a.txt b.txt --ignore-case")["result"],
        4
    );
}

#[test]
fn each_counts_copies() {
    let folder = Folder::with(&[("a.txt", "a\nb\na\nc\n"), ("b.txt", "a\nc\nc\n")]);
    assert_eq!(folder.run("subtract a.txt b.txt --each").out, "a\nb\n");
}

#[test]
fn a_table_gives_its_header_and_rows_or_a_list_of_ids() {
    let folder = Folder::with(&[
        ("a.csv", "name;id\n\"Al\";7\nBo;8\nCy;7\n"),
        ("b.txt", "8\n"),
    ]);
    assert_eq!(
        folder.run("subtract a.csv b.txt --key id").out,
        "name;id\n\"Al\";7\nCy;7\n"
    );
    folder.run("subtract a.csv b.txt --key id -o out.txt -o out.csv");
    assert_eq!(folder.read("out.txt"), "7\n");
    assert_eq!(folder.read("out.csv"), "\u{feff}name,id\nAl,7\nCy,7\n");
    folder.fails("subtract a.csv b.txt", &["b.txt is a list", "--key"]);
}

#[test]
fn a_list_refuses_an_id_with_a_line_break() {
    let folder = Folder::pair("id,n\nkept,1\n\"gone\nlive\",2\n", "id,n\nkept,1\nlive,1\n");
    folder.fails(
        "subtract a.csv b.csv --key id -o out.txt",
        &["a.csv, line 3", "line break"],
    );
    assert!(!folder.path("out.txt").exists());
}

#[test]
fn a_pipe_that_is_unsorted_in_its_last_line_gives_the_right_result() {
    let folder = Folder::with(&[("a.txt", &lines(1..200_000, |n| format!("{n:06}")))]);
    let input = lines((3..200_000).chain([1]), |n| format!("{n:06}"));
    let run = folder.run_with_input("subtract a.txt - --memory 4MiB", &input);
    assert_eq!(run.out, "000002\n");
}

#[test]
fn only_a_plain_header_is_not_an_entry() {
    let folder = Folder::with(&[
        ("plain.txt", "URL\nu-1\nu-2\n"),
        ("words.txt", "admin\nu-1\nu-2\n"),
        ("keep.txt", "u-1\n"),
        ("keep.csv", "admin\nu-1\n"),
    ]);
    assert_eq!(folder.run("subtract plain.txt keep.txt").out, "u-2\n");
    assert_eq!(
        folder.run("subtract words.txt keep.txt").out,
        "admin\nu-2\n"
    );
    assert_eq!(folder.run("subtract words.txt keep.csv").out, "u-2\n");
}

#[test]
fn a_keep_list_saved_by_a_spreadsheet_keeps_its_entries() {
    let folder = Folder::with(&[(
        "a.txt",
        "http://x.example/a,1\nhttp://x.example/b\nhttp://x.example/c\n",
    )]);
    for name in ["keep.txt", "keep.csv"] {
        folder.write(name, "\"http://x.example/a,1\"\r\nhttp://x.example/b\r\n");
        assert_eq!(
            folder.run(&format!("subtract a.txt {name}")).out,
            "http://x.example/c\n"
        );
    }
    folder.write("keep.csv", "http://x.example/a,1\nhttp://x.example/b\n");
    assert_eq!(
        folder.run("subtract a.txt keep.csv").out,
        "http://x.example/c\n"
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::with(&[
        ("a.txt", &lines(0..100_000, |n| n.to_string())),
        ("b.txt", "1\n"),
    ]);
    let mut child = folder
        .command("subtract a.txt b.txt --force")
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}

#[test]
fn no_line_of_a_keep_list_is_lost_to_a_guess() {
    let folder = Folder::with(&[("a.txt", "u1\nu2\ntotal\nu4\n")]);
    for (keep, key) in [
        ("u1\nu2\ntotal,on hold\n", "1"),
        ("id,name\nu1,A\nu2,B\ntotal,\n", "id"),
        ("u1\n\nid,name,since\nu2,B,x\ntotal,C,y\n", "id"),
    ] {
        folder.write("keep.csv", keep);
        let run = folder.run(&format!("subtract a.txt keep.csv --key {key}"));
        assert_eq!(run.out, "u4\n", "{keep}");
    }

    // In each of these, the ID of line 3 may stand in another column than the header says.
    let doubtful = [
        "name,id\nA,u1\nSmith, Sons,u2\n",
        "id,name\nu1,A\nname,id\nB,u2\n",
        "id,name\nu1,A\nid,name,why\nu2,B,x\nu3,C,y\n",
    ];
    for keep in doubtful {
        folder.write("keep.csv", keep);
        folder.fails("subtract a.txt keep.csv --key id", &["keep.csv", "line 3"]);
    }
}

#[test]
fn sparing_an_entry_does_not_lift_the_guard_on_everything() {
    let folder = Folder::with(&[
        ("index.txt", "a\nb\nc\n"),
        ("empty.txt", ""),
        ("never.txt", "a\n"),
    ]);
    for option in ["--spare a", "--never-delete never.txt", "--spare a --each"] {
        folder.stops(
            &format!("subtract index.txt empty.txt {option}"),
            3,
            &["everything in index.txt that is not spared"],
        );
    }
    assert_eq!(
        folder.run("subtract index.txt never.txt --spare a").out,
        "b\nc\n"
    );
}

#[test]
fn a_spared_entry_that_is_not_on_the_list_is_named() {
    let folder = Folder::pair("a\nb\nc\n", "c\n");
    let run = folder.run("subtract a.csv b.csv --header none --spare a --spare B");
    assert_eq!(run.out, "b\n");
    let warning = "Spared, but not on the list: B.";
    assert!(run.err.contains(warning), "{}", run.err);
}

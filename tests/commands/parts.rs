//! An export in several files, read as one source.

use std::io::{Cursor, Write};
use std::time::{Duration, SystemTime};

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::folder::{Folder, lines};

fn lists() -> Folder {
    Folder::with(&[
        ("index.txt", "a\nb\nc\nd\n"),
        ("part-0.txt", "a\n"),
        ("part-1.txt", "b"),
        ("part-2.txt", "c\n"),
    ])
}

#[track_caller]
fn prints(folder: &Folder, arguments: &str, expected: &str) {
    let run = folder.run(arguments);
    assert_eq!((run.code, &run.out[..]), (0, expected), "{}", run.err);
}

#[test]
fn numbered_files_are_a_question_with_two_answers() {
    let folder = lists();
    let answers = ["part-0.txt", "--parts 2", "--newest 2"];
    for task in ["subtract", "compare", "match"] {
        folder.fails(&format!("{task} index.txt 'part-*'"), &answers);
    }
    folder.fails("inspect 'part-*'", &["--parts 1"]);
    prints(&folder, "subtract index.txt 'part-*' --parts 2", "d\n");
    prints(
        &folder,
        "subtract index.txt 'part-*' --newest 2 --force",
        "a\nb\nd\n",
    );
    let named = "subtract index.txt part-0.txt --part 2=part-1.txt --part 2=part-2.txt";
    prints(&folder, named, "d\n");
    let summary = folder.json("compare index.txt 'part-*' --parts 2");
    assert_eq!(summary["sources"][1]["name"], "part-0.txt and 2 more");
    assert_eq!(folder.run("compare 'part-*' 'part-*'").code, 1);
    folder.fails("inspect part-0.txt --part part-0.txt", &["twice"]);
}

#[test]
fn a_missing_part_holds_a_delete_list() {
    let folder = lists();
    std::fs::remove_file(folder.path("part-1.txt")).unwrap();
    let command = "subtract index.txt 'part-*' --parts 2";
    folder.stops(command, 3, &["missing parts"]);
    assert!(
        folder
            .concerns("'part-*' --parts 1")
            .contains("go up to 2, but leave out 1")
    );
    prints(&folder, &format!("{command} --accept incomplete"), "b\nd\n");
}

#[test]
fn the_oldest_part_is_the_age_of_a_keep_list() {
    let folder = lists();
    // A few entries may go whatever the age.
    folder.write("index.txt", lines(0..200, |number| format!("k{number}")));
    let part = std::fs::File::options()
        .write(true)
        .open(folder.path("part-1.txt"));
    let month_ago = SystemTime::now() - Duration::from_secs(30 * 24 * 3600);
    part.unwrap().set_modified(month_ago).unwrap();
    folder.stops("subtract index.txt 'part-*' --parts 2", 3, &["older"]);
}

#[test]
fn a_header_may_be_in_every_part_or_only_in_the_first() {
    let folder = Folder::with(&[
        (
            "all.csv",
            "name,town\nAnn,Ulm\nBob,Rome\nCity,Name Town\nDi,Oslo\n",
        ),
        ("xaa", "name,town\nAnn,Ulm\n"),
        ("xab", "Bob,Rome\nCity,Name Town\n"),
        ("xac", ""),
        ("xad", "town;name\nOslo;Di\n"),
    ]);
    let summary = folder.json("compare all.csv 'x*' --parts 2 --key name");
    assert_eq!(summary["keys"]["equal"], 4, "{summary}");
    assert_eq!(summary["sources"][1]["rows"], 4);
}

#[test]
fn parts_of_any_format_unite_their_columns() {
    let folder = Folder::with(&[
        ("out/_SUCCESS", ""),
        ("out/.part-0.crc", "?"),
        ("out/part-0.json", "{\"id\":\"a\",\"amount\":1.50}\n"),
        (
            "out/part-1.json",
            "{\"note\":\"late\",\"id\":\"b\",\"amount\":2.25}\n",
        ),
        (
            "out/part-2.csv",
            "Export\n\nid,amount\nc,1.00\nd,3.00\nTotal,4.00",
        ),
        ("out/part-3.csv", "id,amount\ne,0.10\n"),
    ]);
    let found = folder.json("inspect out --parts 1");
    assert_eq!(found["rows"], 5);
    assert_eq!(found["columns"][1]["sum"], "7.85");
    assert_eq!(found["columns"][2]["name"], "note");
    assert_eq!(found["skipped"][2], json!({"line": 8, "reason": "a total"}));
    assert_eq!(found["concerns"], json!([]));
}

#[test]
fn an_error_names_the_part_and_its_own_line() {
    let rows = "id,amount\na,1.00\nb,2.00\n";
    let folder = Folder::with(&[
        ("all.csv", rows),
        ("e-1.csv", rows),
        ("e-2.csv", "id,amount\nc,1.00\n1.23457E+17,2.00\n"),
    ]);
    let command = "subtract all.csv 'e-*' --parts 2 --key id";
    folder.fails(command, &["e-2.csv, line 3"]);
    folder.write("e-2.csv", "id,amount\nc,1.00\nd,1.00\ne,1.00\nf,1,000.00\n");
    folder.fails(command, &["e-2.csv, line 5"]);
    folder.write("e-2.csv", "town,people\nUlm,120000\n");
    folder.fails(
        "inspect 'e-*' --parts 1",
        &["e-2.csv has other columns than e-1.csv"],
    );
}

#[test]
fn balances_go_on_from_part_to_part() {
    let header = "date,description,amount,balance\n";
    let first = format!("{header}2026-03-01,Fees,50.00,150.00\n2026-03-02,Rent,-20.00,130.00\n");
    let second = format!("{header}2026-03-03,Tax,-5.00,125.00\n2026-03-04,Fees,1.00,126.00\n");
    let folder = Folder::with(&[("s-1.csv", &first), ("s-2.csv", &second)]);
    let found = folder.json("inspect 's-*' --parts 1");
    assert_eq!(found["opening_balance"], "100.00");
    assert_eq!(found["closing_balance"], "126.00");
    assert_eq!(found["concerns"], json!([]));
    folder.write("s-2.csv", second.replace(",12", ",22"));
    let found = folder.json("inspect 's-*' --parts 1");
    let message = "s-1.csv ends with a balance of 130.00, but s-2.csv starts with 230.00.";
    assert_eq!(found["concerns"][0]["message"], message);
}

#[test]
fn a_zip_is_read_whole_or_by_one_file() {
    let folder = lists();
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("1.txt", "a\nb\n"), ("2.txt", "c\n"), ("README.md", "d\n")] {
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    folder.write("live.zip", zip.finish().unwrap().into_inner());
    folder.fails("subtract index.txt live.zip", &["--parts 2", "--sheet 2="]);
    prints(&folder, "subtract index.txt live.zip --parts 2", "d\n");
    prints(
        &folder,
        "subtract index.txt live.zip --sheet 2=1.txt",
        "c\nd\n",
    );
}

#[test]
fn lists_in_parts_keep_the_rules_for_ids() {
    let folder = Folder::with(&[
        ("index-1.txt", "x,y\n\"q\"\nb\n"),
        ("index-2.txt", "name\nu,v\nu,v\n"),
        ("live-1.txt", "q\n"),
        ("live-2.txt", "\"b\"\n"),
    ]);
    let command = "subtract 'index-*' 'live-*' --parts 1 --parts 2";
    prints(&folder, command, "name\nu,v\nx,y\n");
    folder.write("n.txt", "1\n2\n3\n");
    folder.write("f-1.txt", "1.0\n");
    folder.write("f-2.txt", "2.0\n");
    prints(&folder, "subtract n.txt 'f-*' --parts 2", "3\n");
}

#[test]
fn thousands_of_parts_are_read_in_order() {
    let folder = Folder::with(&[]);
    for number in 1..=2100 {
        folder.write(&format!("ids-{number}.txt"), format!("k{number}\n"));
    }
    let found = folder.json("inspect 'ids-*' --parts 1");
    let names = lines(1..=2100, |number| format!("ids-{number}.txt"));
    assert_eq!(found["parts"], json!(Vec::from_iter(names.lines())));
    assert_eq!(
        (&found["rows"], &found["concerns"]),
        (&json!(2100), &json!([]))
    );
}

#[test]
fn every_part_is_an_input() {
    let folder = lists();
    let command = "subtract index.txt part-0.txt --part 2=part-1.txt --part 2=part-2.txt";
    folder.fails(&format!("{command} -o part-2.txt"), &["part-2.txt"]);
    assert_eq!(folder.read("part-2.txt"), "c\n");
    prints(&folder, &format!("{command} -o report.html"), "");
    let digest = Sha256::digest("a\nbc\n");
    let checksum: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    assert!(folder.read("report.html").contains(&checksum));

    let index =
        "<sitemapindex><sitemap><loc>https://x.example/pages.txt</loc></sitemap></sitemapindex>";
    folder.write("sitemap.xml", index);
    folder.write("pages.txt", "https://x.example/a\n");
    folder.fails(
        "subtract index.txt sitemap.xml -o pages.txt",
        &["pages.txt"],
    );
}

/// Returns the concerns about these texts as the parts of one export.
fn concerns_of_parts(first: &str, second: &str) -> String {
    Folder::with(&[("p-1", first), ("p-2", second)]).concerns("p-1 --part p-2")
}

#[test]
fn pages_of_an_answer_are_judged_together() {
    for (first, second, expected) in [
        (r#""numFound":2"#, r#""numFound":2"#, ""),
        (r#""numFound":3"#, r#""numFound":3"#, "It has 2 of the 3"),
        (r#""has_more":true"#, r#""has_more":false"#, ""),
        (r#""has_more":true"#, r#""has_more":true"#, "more results"),
    ] {
        let page = |field| format!(r#"{{{field},"docs":[{{"id":"a"}}]}}"#);
        let found = concerns_of_parts(&page(first), &page(second));
        assert!(
            found.contains(expected) && found.is_empty() == expected.is_empty(),
            "{found}"
        );
    }
}

#[test]
fn statements_in_parts_chain_by_account() {
    let statement = |account: &str, [start, end]: [char; 2], opening: u32| {
        format!(
            ":20:1\n:25:{account}\n:60{start}:C260301EUR{opening},\n:61:260302C1,NTRFX\n\
             :62{end}:C260302EUR{},\n-\n",
            opening + 1
        )
    };
    let whole = |account, opening| statement(account, ['F', 'F'], opening);
    assert_eq!(concerns_of_parts(&whole("A", 10), &whole("B", 50)), "");
    let found = concerns_of_parts(
        &(whole("A", 10) + &whole("B", 50)),
        &(whole("A", 11) + &whole("B", 60)),
    );
    assert!(
        found.starts_with("gap: In p-2: The statement at line 9 starts from 60.00"),
        "{found}"
    );
    let (first, last) = (
        statement("A", ['F', 'M'], 10),
        statement("A", ['M', 'F'], 11),
    );
    assert_eq!(concerns_of_parts(&first, &last), "");
    assert!(concerns_of_parts(&whole("B", 50), &last).contains("starts in another file"));
}

#[test]
fn partition_folders_are_columns() {
    let files = [
        ("town=Den%20Haag/a.csv", "id,amount\na,1.00\n"),
        (
            "town=__HIVE_DEFAULT_PARTITION__/a.csv",
            "id,amount\nb,2.00\n",
        ),
    ];
    let folder = Folder::with(&[]);
    folder.write("all.zip", crate::folder::zipped(&files));
    let mut rows = folder.rows("all.zip --parts 1");
    rows.sort();
    assert_eq!(rows, ["a|1.00|Den Haag", "b|2.00|"]);
}

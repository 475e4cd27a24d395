//! Packing, publishing, the delete guards and lookups.

use std::fs;
use std::process::Child;

use serde_json::{Value, json};

use crate::folder::{Folder, fixture_path, lines};

/// Returns the IDs of a set, in order, with spaces between them.
fn listed(folder: &Folder, set: &str) -> String {
    let catalog = tieout::Catalog::open(folder.path(set), Some("doc")).unwrap();
    let ids: Vec<_> = catalog.sets()[0]
        .iter()
        .map(String::from_utf8_lossy)
        .collect();
    ids.join(" ")
}

/// Subtracts two lists, given with spaces between their IDs, into the dataset `set/`.
fn publish(folder: &Folder, index: &str, source: &str, options: &str) {
    folder.write("index.txt", index.replace(' ', "\n"));
    folder.write("source.txt", source.replace(' ', "\n"));
    let run = folder.run(&format!(
        "subtract index.txt source.txt --entity doc -o set/ {options}"
    ));
    assert_eq!(run.code, 0, "{}", run.err);
}

fn dataset_bytes(folder: &Folder) -> u64 {
    let files = fs::read_dir(folder.path("set")).unwrap();
    files
        .map(|file| file.unwrap().metadata().unwrap().len())
        .sum()
}

fn is_running(child: &mut Child) -> bool {
    child.try_wait().unwrap().is_none()
}

/// Returns a list with the first pages of a big host and of a small one.
fn pages_of_two_hosts(big_host_pages: usize, small_host_pages: usize) -> String {
    let big = lines(0..big_host_pages, |n| {
        format!("https://big.example/docs/{n}")
    });
    let small = lines(0..small_host_pages, |n| {
        format!("https://small.example/docs/{n}")
    });
    big + &small
}

#[test]
fn packing_gives_the_frozen_bytes_and_the_frozen_dataset_opens() {
    let folder = Folder::with(&[("ids.txt", "zoë-7\r\nu-42\nu-17\n\nu-23\nu-18\nu-17")]);
    folder.run("pack ids.txt --entity user -o users.dat");
    assert_eq!(
        fs::read(folder.path("users.dat")).unwrap(),
        fs::read(fixture_path("frozen/users-v2.dat")).unwrap()
    );

    let catalog = tieout::Catalog::open(fixture_path("frozen/dataset"), None).unwrap();
    let since: Vec<_> = catalog
        .look_up(&["u-17", "u-42", "o-1"])
        .iter()
        .map(|answer| answer.since.unwrap().to_string())
        .collect();
    assert_eq!(
        since,
        [
            "2027-01-02T08:59:17Z",
            "2027-01-02T08:59:19Z",
            "2027-01-02T08:59:17Z"
        ]
    );
}

#[test]
fn ids_are_stored_as_written() {
    let folder = Folder::with(&[
        ("ids.txt", "é\ne\u{301}\n007\n7\n\"q\"\nA\na\n"),
        ("ids.csv", "n,id\n1,b\n2,\n3,\"a,c\"\n"),
    ]);
    folder.run("pack ids.txt --entity doc -o a.dat");
    assert_eq!(listed(&folder, "a.dat"), "\"q\" 007 7 A a e\u{301} é");
    folder.run("pack ids.csv --key id --entity doc -o b.dat");
    assert_eq!(listed(&folder, "b.dat"), "a,c b");
    folder.fails("pack ids.csv --entity doc -o b.dat", &["--key", "n, id"]);
    folder.fails("pack ids.txt -o b.dat", &["--entity"]);
}

#[test]
fn a_set_is_a_source() {
    let folder = Folder::with(&[("ids.txt", "id\nb\nc\n"), ("other.txt", "c\nd\n")]);
    folder.run("pack ids.txt --header none --entity doc -o a.dat -o set/");
    assert_eq!(folder.run("subtract a.dat other.txt").out, "b\nid\n");
    assert_eq!(folder.json("compare set a.dat")["keys"]["equal"], 3);
    folder.fails(
        "subtract set other.txt --entity doc -o set/",
        &["never replaces an input"],
    );
}

#[test]
fn a_dataset_adds_restores_and_leaves_other_types_alone() {
    let folder = Folder::with(&[("users.txt", "a\n")]);
    folder.run("pack users.txt --entity user -o set/");
    publish(&folder, "a b c D e", "a b", "");
    publish(&folder, "a b", "a d", "--ignore-case");
    assert_eq!(listed(&folder, "set"), "b c e");
    publish(&folder, "a f", "a", "--spare c --spare f");
    assert_eq!(listed(&folder, "set"), "b e");
    publish(&folder, "a g", "a", "--replace");
    assert_eq!(listed(&folder, "set"), "g");
    assert_eq!(
        folder.json("lookup set a")["results"][0]["entities"],
        json!(["user"])
    );
    assert_eq!(
        folder.json("verify set")["sets"].as_array().unwrap().len(),
        2
    );
}

#[test]
fn a_dataset_grows_with_its_changes_and_not_with_its_releases() {
    let folder = Folder::with(&[("ids.txt", &lines(0..20_000, |n| format!("doc-{n}")))]);
    folder.run("pack ids.txt --entity doc -o set/");
    let first_bytes = dataset_bytes(&folder);
    let manifest = folder.read("set/manifest.json");
    folder.run("pack ids.txt --entity doc -o set/");
    assert_eq!(
        folder.read("set/manifest.json"),
        manifest,
        "the same IDs are no release"
    );
    for release in 0..8 {
        folder.run_with_input("pack - --entity doc -o set/", format!("new-{release}\n"));
    }
    // The current set and the one before it stay, and each release adds a little.
    let last_bytes = dataset_bytes(&folder);
    assert!(
        last_bytes < first_bytes * 21 / 10,
        "{last_bytes} against {first_bytes}"
    );
}

#[test]
fn publishers_at_once_lose_nothing_and_readers_see_whole_releases() {
    let folder = Folder::with(&[]);
    for n in 0..7 {
        folder.write(&format!("{n}.txt"), format!("a{n}\nb{n}\n"));
    }
    folder.run("pack 0.txt --entity doc -o set/");
    let mut publishers = Vec::new();
    for n in 1..7 {
        let mut command = folder.command(&format!("pack {n}.txt --entity doc -o set/"));
        publishers.push(command.spawn().unwrap());
    }
    while publishers.iter_mut().any(is_running) {
        // Each release adds two IDs, so an odd count would be half of one.
        assert!(listed(&folder, "set").split(' ').count().is_multiple_of(2));
    }
    assert_eq!(
        listed(&folder, "set"),
        "a0 a1 a2 a3 a4 a5 a6 b0 b1 b2 b3 b4 b5 b6"
    );
}

#[test]
fn the_guards_hold_until_forced() {
    let folder = Folder::with(&[
        ("index.txt", &pages_of_two_hosts(2000, 101)),
        ("none.txt", ""),
    ]);
    folder.stops(
        "subtract index.txt none.txt",
        3,
        &["everything", "none.txt", "--force"],
    );

    let to_set = "subtract index.txt source.txt --entity doc -o a.dat";
    folder.write("source.txt", pages_of_two_hosts(2000, 0));
    folder.stops(to_set, 3, &["all of small.example"]);

    // 210 of 2,101 is just under a tenth, and 211 just over.
    folder.write("source.txt", pages_of_two_hosts(1880, 11));
    assert_eq!(folder.run(to_set).code, 0);
    folder.write("source.txt", pages_of_two_hosts(1880, 10));
    folder.stops(
        "subtract index.txt source.txt --entity doc -o set/ -o b.txt",
        3,
        &["211 of 2,101"],
    );
    assert!(!folder.path("set").exists());
    assert!(!folder.path("b.txt").exists());

    folder.run("subtract index.txt source.txt --entity doc -o set/ --force");
    let releases = folder.read("set/releases.toml");
    assert!(releases.contains("overridden = [\"it would delete 10.0%"));
}

#[test]
fn near_misses_and_the_never_delete_list_are_kept() {
    let folder = Folder::with(&[(
        "index.txt",
        "http://x.example/A\nhttp://x.example/b\nhttp://x.example/c\nhttp://x.example/d\nok\n",
    )]);
    folder.write("source.txt", "https://www.x.example/a/\nok\n");
    folder.write("never.txt", "http://x.example/c\n");
    let command = "subtract index.txt source.txt --keep-near-misses --never-delete never.txt";
    assert_eq!(
        folder.run(command).out,
        "http://x.example/b\nhttp://x.example/d\n"
    );
    let summary = folder.json(command);
    assert_eq!(summary["kept"], 3);
    assert_eq!(summary["near_misses"], 1);
    assert_eq!(summary["spared"], 1);
    assert_eq!(summary["only_in_source"], 1);
}

#[test]
fn uri_rules_export_every_spelling_of_the_index() {
    let folder = Folder::with(&[
        (
            "index.txt",
            "HTTP://X.example/%7Ea\nhttp://x.example:80/~a\nhttp://x.example/b\n",
        ),
        ("source.txt", "http://X.EXAMPLE/./b\n"),
    ]);
    folder.run("subtract index.txt source.txt --uri --entity doc -o a.dat");
    assert_eq!(
        listed(&folder, "a.dat"),
        "HTTP://X.example/%7Ea http://x.example:80/~a"
    );
}

#[test]
fn a_lookup_answers_in_order_and_names_similar_ids() {
    let folder = Folder::with(&[("ids.txt", "MiXed-1\n00042\nhttps://x.example/a/\n=1+2\n")]);
    folder.run("pack ids.txt --entity doc -o set/");
    let run = folder.run_with_input(
        "lookup set mixed-1 --from - --json -o answers.csv",
        "42\n“=1+2”\u{200b}\nhttp://X.example/a\nother\n",
    );
    assert_eq!(run.code, 1);
    let printed: Value = serde_json::from_str(&run.out).unwrap();
    let mut deleted_and_similar = Vec::new();
    for answer in printed["results"].as_array().unwrap() {
        deleted_and_similar.push(json!([answer["deleted"], answer["similar"][0]]));
    }
    let expected = [
        json!([false, "MiXed-1"]),
        json!([false, "00042"]),
        json!([true, null]),
        json!([false, "https://x.example/a/"]),
        json!([false, null]),
    ];
    assert_eq!(deleted_and_similar, expected);
    let exported = folder.read("answers.csv");
    assert!(exported.contains("\n'=1+2,deleted,doc,20"));

    assert_eq!(folder.run("lookup set 00042").code, 0);
    folder.fails("lookup set 1 --entity user", &["doc, not user"]);

    // This changes the count of IDs that the manifest states.
    folder.write(
        "set/manifest.json",
        folder.read("set/manifest.json").replace(":4}", ":5}"),
    );
    folder.fails("lookup set 00042", &["manifest.json", "checksum"]);
}

#[test]
fn a_batch_has_the_same_answers_under_any_budget_and_an_empty_one_writes_nothing() {
    let ids = lines(0..12_000, |n| format!("UsEr-{n}"));
    let asked = lines(0..12_000, |n| format!("user-{n}\n"));
    let folder = Folder::with(&[
        ("ids.txt", &ids),
        ("asked.txt", &asked),
        ("none.txt", "\n"),
        ("old.csv", "kept"),
    ]);
    folder.run("pack ids.txt --entity user -o s.dat");
    for budget in ["--memory 4MiB", "--memory 1GiB --threads 3"] {
        let printed = folder.json(&format!("lookup s.dat --from asked.txt {budget}"));
        let answers = printed["results"].as_array().unwrap();
        assert_eq!(answers.len(), 12_000, "{budget}");
        for (position, answer) in answers.iter().enumerate() {
            assert_eq!(answer["similar"], json!([format!("UsEr-{position}")]));
        }
    }
    folder.fails("lookup s.dat --from none.txt -o old.csv", &["no IDs"]);
    assert_eq!(folder.read("old.csv"), "kept");
}

#[test]
fn a_section_tracking_or_an_escape_makes_a_near_miss_and_another_page_does_not() {
    let index = "\
        https://x.example/0\n\
        https://x.example/1\n\
        https://x.example/2a-b\n\
        https://x.example/3\n\
        https://x.example/4#/one\n\
        https://x.example/5\n\
        order#1\n";
    let source = "\
        https://x.example/0/#top\n\
        https://x.example/1?utm_source=a&utm_term=b\n\
        https://x.example/2a%2Db\n\
        https://x.example/3?id=2\n\
        https://x.example/4#/two\n\
        https://x.example/5?utm_x=1&id=2\n\
        order#2\n";
    let deleted = "\
        https://x.example/3\n\
        https://x.example/4#/one\n\
        https://x.example/5\n\
        order#1\n";
    let folder = Folder::with(&[("index.txt", index), ("source.txt", source)]);
    let run = folder.run("subtract index.txt source.txt --keep-near-misses");
    assert_eq!(run.out, deleted);
}

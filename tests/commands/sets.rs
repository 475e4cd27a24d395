//! Packing, publishing, the delete guards and lookups.

use serde_json::json;

use crate::folder::{Folder, fixture_path, lines};

/// The IDs of a set, in order, with spaces between them.
fn listed(folder: &Folder, set: &str) -> String {
    let catalog = tieout::Catalog::open(folder.path(set), Some("doc")).unwrap();
    catalog.sets()[0]
        .iter()
        .map(|id| String::from_utf8_lossy(id))
        .collect::<Vec<_>>()
        .join(" ")
}

fn publish(folder: &Folder, index: &str, source: &str, options: &str) {
    folder.write("index.txt", index.replace(' ', "\n"));
    folder.write("source.txt", source.replace(' ', "\n"));
    let run = folder
        .run(format!("subtract index.txt source.txt --entity doc -o set/ {options}").trim_end());
    assert_eq!(run.code, 0, "{}", run.err);
}

#[test]
fn packing_gives_the_frozen_bytes_and_the_frozen_dataset_opens() {
    let folder = Folder::with(&[("ids.txt", "zoë-7\r\nu-42\nu-17\n\nu-23\nu-18\nu-17")]);
    folder.run("pack ids.txt --entity user -o users.dat");
    assert_eq!(
        std::fs::read(folder.path("users.dat")).unwrap(),
        std::fs::read(fixture_path("frozen/users-v2.dat")).unwrap()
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
    let size = || {
        std::fs::read_dir(folder.path("set"))
            .unwrap()
            .map(|entry| entry.unwrap().metadata().unwrap().len())
            .sum::<u64>()
    };
    folder.run("pack ids.txt --entity doc -o set/");
    let (first, manifest) = (size(), folder.read("set/manifest.json"));
    folder.run("pack ids.txt --entity doc -o set/");
    assert_eq!(
        folder.read("set/manifest.json"),
        manifest,
        "the same IDs are no release"
    );
    for release in 0..8 {
        folder.run_with_input("pack - --entity doc -o set/", &format!("new-{release}\n"));
    }
    assert!(size() < first * 21 / 10, "{} against {first}", size());
}

#[test]
fn publishers_at_once_lose_nothing_and_readers_see_whole_releases() {
    let folder = Folder::with(&[]);
    (0..7).for_each(|n| folder.write(&format!("{n}.txt"), format!("a{n}\nb{n}\n")));
    folder.run("pack 0.txt --entity doc -o set/");
    let mut publishers: Vec<_> = (1..7)
        .map(|n| {
            folder
                .command(&format!("pack {n}.txt --entity doc -o set/"))
                .spawn()
                .unwrap()
        })
        .collect();
    while publishers
        .iter_mut()
        .any(|publisher| publisher.try_wait().unwrap().is_none())
    {
        assert!(listed(&folder, "set").split(' ').count().is_multiple_of(2));
    }
    assert_eq!(
        listed(&folder, "set"),
        "a0 a1 a2 a3 a4 a5 a6 b0 b1 b2 b3 b4 b5 b6"
    );
}

#[test]
fn the_guards_hold_until_forced() {
    let host =
        |host: &'static str, count| lines(0..count, move |n| format!("https://{host}/docs/{n}"));
    let folder = Folder::with(&[
        (
            "index.txt",
            &(host("big.example", 2000) + &host("small.example", 101)),
        ),
        ("none.txt", ""),
    ]);
    folder.stops(
        "subtract index.txt none.txt",
        3,
        &["everything", "none.txt", "--force"],
    );
    folder.write("source.txt", host("big.example", 2000));
    folder.stops(
        "subtract index.txt source.txt --entity doc -o a.dat",
        3,
        &["all of small.example"],
    );
    assert_eq!(folder.run("subtract index.txt source.txt -o a.txt").code, 0);
    folder.write(
        "source.txt",
        host("big.example", 1880) + &host("small.example", 11),
    );
    assert_eq!(
        folder
            .run("subtract index.txt source.txt --entity doc -o a.dat")
            .code,
        0
    );
    folder.write(
        "source.txt",
        host("big.example", 1880) + &host("small.example", 10),
    );
    folder.stops(
        "subtract index.txt source.txt --entity doc -o set/ -o b.txt",
        3,
        &["211 of 2,101"],
    );
    assert!(!folder.path("set").exists() && !folder.path("b.txt").exists());
    folder.run("subtract index.txt source.txt --entity doc -o set/ --force");
    assert!(
        folder
            .read("set/releases.toml")
            .contains("overridden = [\"it would delete 10.0%")
    );
}

#[test]
fn near_misses_and_the_never_delete_list_are_kept() {
    let folder = Folder::with(&[(
        "index.txt",
        "http://x.example/A\nhttp://x.example/b\nhttp://x.example/c\nhttp://x.example/d\nok\n",
    )]);
    folder.write("source.txt", "https://www.x.example/a/\nok\n");
    folder.write("never.txt", "http://x.example/c\n");
    let options = "subtract index.txt source.txt --keep-near-misses --never-delete never.txt";
    assert_eq!(
        folder.run(options).out,
        "http://x.example/b\nhttp://x.example/d\n"
    );
    let summary = folder.json(options);
    assert_eq!(
        json!([
            summary["kept"],
            summary["near_misses"],
            summary["spared"],
            summary["only_in_source"]
        ]),
        json!([3, 1, 1, 1])
    );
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
    let results: serde_json::Value = serde_json::from_str(&run.out).unwrap();
    let got: Vec<_> = results["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| json!([result["deleted"], result["similar"][0]]))
        .collect();
    assert_eq!(
        (run.code, json!(got)),
        (
            1,
            json!([
                [false, "MiXed-1"],
                [false, "00042"],
                [true, null],
                [false, "https://x.example/a/"],
                [false, null]
            ])
        )
    );
    assert!(
        folder
            .read("answers.csv")
            .contains("\n'=1+2,deleted,doc,20")
    );
    assert_eq!(folder.run("lookup set 00042").code, 0);
    folder.fails("lookup set 1 --entity user", &["doc, not user"]);
    folder.write(
        "set/manifest.json",
        folder.read("set/manifest.json").replace(":4}", ":5}"),
    );
    folder.fails("lookup set 00042", &["manifest.json", "checksum"]);
}

#[test]
fn a_batch_has_the_same_answers_under_any_budget_and_an_empty_one_writes_nothing() {
    let (ids, asked) = (
        lines(0..12_000, |n| format!("UsEr-{n}")),
        lines(0..12_000, |n| format!("user-{n}\n")),
    );
    let folder = Folder::with(&[
        ("ids.txt", &ids),
        ("asked.txt", &asked),
        ("none.txt", "\n"),
        ("old.csv", "kept"),
    ]);
    folder.run("pack ids.txt --entity user -o s.dat");
    for budget in ["--memory 4MiB", "--memory 1GiB --threads 3"] {
        let answers = folder.json(&format!("lookup s.dat --from asked.txt {budget}"));
        let has_similar = answers["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|answer| answer["similar"].is_array());
        assert!(has_similar.eq((0..12_000).map(|n| n < 10_000)), "{budget}");
    }
    folder.fails("lookup s.dat --from none.txt -o old.csv", &["no IDs"]);
    assert_eq!(folder.read("old.csv"), "kept");
}

#[test]
fn a_section_tracking_or_an_escape_makes_a_near_miss_and_another_page_does_not() {
    let pages = |ends: [&str; 6]| {
        lines(0..6, |n| format!("https://x.example/{n}{}", ends[n])) + "order#1\n"
    };
    let source = pages([
        "/#top",
        "?utm_source=a&utm_term=b",
        "a%2Db",
        "?id=2",
        "#/two",
        "?utm_x=1&id=2",
    ])
    .replace("#1", "#2");
    let folder = Folder::with(&[
        ("index.txt", &pages(["", "", "a-b", "", "#/one", ""])),
        ("source.txt", &source),
    ]);
    let deleted = "https://x.example/3\nhttps://x.example/4#/one\nhttps://x.example/5\norder#1\n";
    assert_eq!(
        folder
            .run("subtract index.txt source.txt --keep-near-misses")
            .out,
        deleted
    );
}

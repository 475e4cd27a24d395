//! Looking up a ticket, the age of a set, and what a picked file means.

use std::fs;

use serde_json::{Value, json};
use tieout::Catalog;

use crate::folder::{Folder, fixture_path, lines};

/// Returns a folder with the dataset `ds`, in which 45 is both a user and, with 3 and 10, an order.
fn shop() -> Folder {
    let folder = Folder::with(&[("users.txt", "45\n77\n"), ("orders.txt", "3\n10\n45\n")]);
    folder.run("pack users.txt --entity user -o ds/");
    folder.run("pack orders.txt --entity order -o ds/");
    folder
}

/// Moves the time of an entity type's only release back to 2 March 2020.
fn backdate(folder: &Folder, entity: &str) {
    let mut record: toml::Table = folder.read("ds/releases.toml").parse().unwrap();
    for release in record["release"].as_array_mut().unwrap() {
        if release["entity"].as_str() == Some(entity) {
            release["at"] = "2020-03-02T08:00:00Z".into();
        }
    }
    folder.write("ds/releases.toml", record.to_string());
}

#[test]
fn a_ticket_is_answered_by_the_entity_types_that_it_names() {
    let folder = shop();
    let ticket = "At 10:45, 3 weeks ago, I asked about orders 45 and 77.";
    let run = folder.run_with_input("lookup ds --ticket - --json -o out.csv", ticket);
    let printed: Value = serde_json::from_str(&run.out).unwrap();
    assert_eq!(run.code, 1);
    assert_eq!(printed["results"][0]["entities"], json!(["order"]));
    assert_eq!(
        printed["results"][1],
        json!({"id": "77", "deleted": false, "asked_as": "order"})
    );
    assert_eq!(
        printed["set_aside"][1],
        json!({"text": "3", "reason": "count"})
    );
    assert!(
        run.err.contains("10:45 (a time), 3 (a count)"),
        "{}",
        run.err
    );
    assert!(folder.read("out.csv").contains("\n77,not_in_set,order,"));

    let run = folder.run_with_input("lookup ds 3 --ticket -", ticket);
    assert!(run.out.contains("\n3: Deleted") && !run.err.contains("a count"));

    let run = folder.run_with_input("lookup ds --entity user --ticket -", ticket);
    assert_eq!((run.code, run.out.as_str()), (1, ""));
    assert!(run.err.contains("No ID was found"));
}

#[test]
fn a_ticket_may_have_any_usual_encoding() {
    let folder = shop();
    folder.write(
        "windows.txt",
        b"Please erase user 77\x92s data, it\x92s urgent",
    );
    let utf16 = "\u{feff}user 77".encode_utf16().flat_map(u16::to_le_bytes);
    folder.write("utf16.txt", utf16.collect::<Vec<u8>>());
    for name in ["windows.txt", "utf16.txt"] {
        let run = folder.run(&format!("lookup ds --ticket {name}"));
        assert!(
            run.code == 0 && run.out.starts_with("77: Deleted"),
            "{}",
            run.err
        );
    }
    folder.fails("lookup ds --ticket none.txt", &["none.txt"]);
}

#[test]
fn a_reply_for_a_customer_has_a_time_zone_and_claims_no_more_than_is_known() {
    let folder = shop();
    backdate(&folder, "order");
    folder.write("ticket.txt", "What of orders 45, 46 and 010?");
    let mut command = folder.command("lookup ds --ticket ticket.txt --reply");
    let output = command.env("TZ", "CET-1").output().unwrap();
    let time = "2 March 2020 at 09:00 CET (UTC+01:00)";
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        format!(
            "We can confirm that order 45 has been deleted. This was recorded on {time}.\n\
             As of {time}, we have no record that order 46 has been deleted.\n\
             As of {time}, we have no record that order 010 has been deleted. \
             Please check that it is written exactly as it was given to you.\n"
        )
    );
    let both = folder.run("lookup ds 45 --reply").out;
    assert!(both.contains("show that order 45 and user 45 have been deleted."));
}

#[test]
fn an_entity_type_is_old_until_a_run_has_checked_it() {
    let folder = shop();
    backdate(&folder, "user");
    let printed = folder.json("lookup ds 1");
    assert_eq!(printed["entity_types"][0]["old"], false);
    assert_eq!(printed["entity_types"][1]["old"], true);
    assert_eq!(printed["warnings"].as_array().unwrap().len(), 1);
    assert!(
        folder
            .run("lookup ds 1")
            .err
            .contains("Warning: The set of user IDs is")
    );
    assert!(
        !folder
            .run("lookup ds 1 --entity order")
            .err
            .contains("Warning")
    );
    assert!(
        folder
            .run("lookup ds 1 --entity user")
            .out
            .contains("Mar 2020")
    );

    let manifest = folder.read("ds/manifest.json");
    folder.run("pack users.txt --entity user -o ds/");
    assert_eq!(folder.read("ds/manifest.json"), manifest);
    let printed = folder.json("lookup ds 1");
    assert_eq!(printed["warnings"], json!([]));
    assert_eq!(
        printed["entity_types"][1]["released_at"],
        "2020-03-02T08:00:00Z"
    );
}

#[test]
fn the_frozen_record_of_checks_is_read() {
    let folder = Folder::with(&[]);
    for file in fs::read_dir(fixture_path("frozen/dataset"))
        .unwrap()
        .flatten()
    {
        let name = format!("ds/{}", file.file_name().display());
        folder.write(&name, fs::read(file.path()).unwrap());
    }
    let checks = fs::read(fixture_path("frozen/checked-v1.toml")).unwrap();
    folder.write("ds/.checked.toml", checks);
    let ages = &folder.json("lookup ds u-17")["entity_types"];
    assert_eq!(ages[0]["checked_at"], Value::Null);
    assert_eq!(ages[1]["checked_at"], "2027-01-02T10:00:00Z");
}

#[test]
fn any_file_of_a_dataset_means_the_dataset() {
    let folder = shop();
    folder.write("more.txt", "99\n");
    folder.run("pack more.txt --entity user -o ds/");
    for file in fs::read_dir(folder.path("ds")).unwrap().flatten() {
        let name = file.file_name().into_string().unwrap();
        if name.starts_with('.') {
            continue;
        }
        let run = folder.run(&format!("lookup ds/{name} 3 77 99"));
        assert!(
            run.code == 0 && run.err.contains("part of a dataset"),
            "{name}"
        );
        if name.ends_with(".dat") {
            let verified = folder.json(&format!("verify ds/{name}"));
            assert_eq!(verified["sets"].as_array().unwrap().len(), 1);
        }
    }
    // A set that merely lies in the same folder is its own.
    folder.run("pack more.txt --entity user -o ds/mine.dat");
    assert_eq!(folder.run("lookup ds/mine.dat 77").code, 1);
}

fn random_id(random: &mut fastrand::Rng, alphabet: &str) -> String {
    let characters: Vec<char> = alphabet.chars().collect();
    let length = random.usize(2..7);
    (0..length)
        .map(|_| characters[random.usize(..characters.len())])
        .collect()
}

#[test]
fn an_answer_is_the_same_alone_and_anywhere_in_any_batch() {
    let mut random = fastrand::Rng::with_seed(3);
    for alphabet in ["abc01/", "ABC01/", "aAbBc01", "aAéÉßk0"] {
        let folder = Folder::with(&[]);
        for _release in 0..2 {
            let ids: Vec<_> = (0..2500)
                .map(|_| random_id(&mut random, alphabet))
                .collect();
            folder.write("ids.txt", ids.join("\n"));
            assert_eq!(
                folder
                    .run("pack ids.txt --header none --entity doc -o ds/")
                    .code,
                0
            );
        }
        let asked_alphabet = format!(
            "{alphabet}{}{}",
            alphabet.to_uppercase(),
            alphabet.to_lowercase()
        );
        let mut cases = Vec::new();
        for _ in 0..100 {
            let id = random_id(&mut random, &asked_alphabet);
            // A catalog that has just been opened has made no shortcut yet.
            let alone = Catalog::open(folder.path("ds"), None)
                .unwrap()
                .look_up(&[&id]);
            cases.push((id, json!(alone[0])));
        }
        assert!(cases.iter().any(|(_, answer)| answer["similar"].is_array()));

        let batch: Vec<_> = (0..11_000)
            .map(|_| &cases[random.usize(..cases.len())])
            .collect();
        let ids: Vec<_> = batch.iter().map(|(id, _)| id.as_str()).collect();
        folder.write("asked.txt", ids.join("\n"));
        for budget in ["--memory 4MiB", "--memory 1GiB --threads 3"] {
            let printed = folder.json(&format!("lookup ds --from asked.txt {budget}"));
            for (position, (_, alone)) in batch.iter().enumerate() {
                assert_eq!(printed["results"][position], *alone, "{budget}");
            }
        }
    }
}

#[test]
fn a_batch_gives_the_same_answers_to_a_file_and_as_json_in_one_run() {
    let ids = |step: usize| lines((0..40_000).step_by(step), |number| format!("user-{number}"));
    let folder = Folder::with(&[("deleted.txt", &ids(3)), ("asked.txt", &ids(2))]);
    folder.run("pack deleted.txt --entity user -o set.dat");
    let printed = folder.json("lookup set.dat --from asked.txt -o answers.csv");
    let results = printed["results"].as_array().unwrap();
    let written = folder.read("answers.csv");
    assert_eq!((results.len(), written.lines().count()), (20_000, 20_001));
    for (position, (result, row)) in results.iter().zip(written.lines().skip(1)).enumerate() {
        let id = format!("user-{}", 2 * position);
        let is_deleted = position % 3 == 0;
        assert_eq!(
            (&result["id"], &result["deleted"]),
            (&json!(id), &json!(is_deleted))
        );
        assert_eq!(
            row.starts_with(&format!("{id},deleted,")),
            is_deleted,
            "{row}"
        );
    }
}

#[test]
fn a_page_is_found_as_a_browser_copies_it_and_the_reply_does_not_deny_its_deletion() {
    let pages = "https://s.example/café\nhttps://s.example/m%C3%BCde\nhttps://s.example/Ab\n";
    let folder = Folder::with(&[("pages.txt", pages)]);
    folder.run("pack pages.txt --entity page -o ds/");
    for (asked, held) in [
        ("https://s.example/caf%C3%A9", "https://s.example/café"),
        ("https://s.example/müde", "https://s.example/m%C3%BCde"),
        (
            "https://s.example/Ab?utm_source=mail",
            "https://s.example/Ab",
        ),
    ] {
        let answer = &folder.json(&format!("lookup ds {asked}"))["results"][0];
        assert_eq!(
            (&answer["deleted"], &answer["similar"][0]),
            (&json!(false), &json!(held))
        );
        let reply = folder.run(&format!("lookup ds {asked} --reply")).out;
        assert!(
            reply.contains(&format!("{held} has been deleted, which")),
            "{reply}"
        );
    }
    // In another letter case it may be someone else's page.
    let reply = folder.run("lookup ds https://s.example/ab --reply").out;
    assert!(
        reply.contains("no record") && !reply.contains("/Ab"),
        "{reply}"
    );
}

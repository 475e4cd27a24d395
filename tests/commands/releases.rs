//! The guards on a release, its record, and undoing it.

use std::fs;

use serde_json::json;
use tieout::{Catalog, Dataset};

use crate::folder::{Folder, fixture_path, lines};

const NIGHTLY: &str = "subtract index.txt live.txt --entity user -o ds/";

fn users(numbers: impl IntoIterator<Item = usize>) -> String {
    lines(numbers, |n| format!("u{n:05}"))
}

/// Returns the IDs of the dataset's users, with spaces between them.
fn deleted(folder: &Folder) -> String {
    let dataset = Dataset::open(folder.path("ds"), &["user"]).unwrap();
    let ids: Vec<_> = dataset.sets()[0]
        .iter()
        .map(String::from_utf8_lossy)
        .collect();
    ids.join(" ")
}

#[track_caller]
fn succeeds(folder: &Folder, command: &str) -> String {
    let run = folder.run(command);
    assert_eq!(run.code, 0, "{}", run.err);
    run.err
}

#[track_caller]
fn pack(folder: &Folder, ids: &str, options: &str) -> String {
    folder.write("ids.txt", ids.replace(' ', "\n"));
    succeeds(
        folder,
        &format!("pack ids.txt --entity user -o ds/ {options}"),
    )
}

#[track_caller]
fn subtract(folder: &Folder, index: &str, live: &str, options: &str) -> String {
    folder.write("index.txt", index.replace(' ', "\n"));
    folder.write("live.txt", live.replace(' ', "\n"));
    succeeds(folder, &format!("{NIGHTLY} {options}"))
}

fn copy_of_frozen(dataset: &str) -> Folder {
    let folder = Folder::with(&[]);
    fs::create_dir(folder.path("ds")).unwrap();
    for file in fs::read_dir(fixture_path(&format!("frozen/{dataset}"))).unwrap() {
        let file = file.unwrap();
        let copy = folder.path("ds").join(file.file_name());
        fs::write(copy, fs::read(file.path()).unwrap()).unwrap();
    }
    folder
}

#[test]
fn a_stale_export_is_held_for_every_output_and_an_override_is_recorded() {
    let folder = Folder::with(&[
        ("index.txt", &users(0..4000)),
        ("live.txt", &users((0..4000).filter(|n| n % 20 != 0))),
    ]);
    succeeds(&folder, &format!("{NIGHTLY} -o last.dat"));
    let stale = "subtract live.txt index.txt --entity user";
    let words = ["take back", "200 of 200", "u00000", "--force"];
    folder.stops(&format!("{stale} -o list.txt -o ds/"), 3, &words);
    assert!(!folder.path("list.txt").exists());
    folder.stops(&format!("{stale} -o ds/"), 3, &words);
    folder.stops(&format!("{stale} -o last.dat"), 3, &words);

    let release = &folder.json(&format!("{stale} -o ds/ --force"))["releases"][0];
    assert_eq!(release["removed"], 200);
    assert!(release["overridden"].to_string().contains("200 of 200"));

    // The next night's list has other IDs altogether, which is no reason to hold it.
    folder.write("next.txt", users((0..4000).filter(|n| n % 20 > 1)));
    succeeds(
        &folder,
        "subtract live.txt next.txt --entity user -o last.dat",
    );
}

#[test]
fn replacing_is_held_above_a_tenth_and_a_hundred() {
    let folder = Folder::with(&[("all.txt", &users(0..2000)), ("few.txt", &users(201..2000))]);
    succeeds(&folder, "pack all.txt --entity user -o ds/ -o a.dat");
    folder.stops(
        "pack few.txt --entity user --replace -o ds/",
        3,
        &["201 of 2,000"],
    );
    folder.stops("pack few.txt --entity user -o a.dat", 3, &["201 of 2,000"]);
    succeeds(&folder, "pack few.txt --entity user -o a.dat --force");
    pack(&folder, &users(200..2000), "--replace");
}

#[test]
fn a_slip_in_the_entity_type_is_held() {
    let folder = Folder::with(&[]);
    pack(&folder, "a", "");
    for slip in ["User", "users", "USER_S"] {
        folder.stops(
            &format!("pack ids.txt --entity {slip} -o ds/"),
            3,
            &["\"user\""],
        );
    }
    succeeds(&folder, "pack ids.txt --entity user2 -o ds/");
    succeeds(&folder, "pack ids.txt --entity User -o ds/ --force");
    succeeds(&folder, "pack ids.txt --entity User -o ds/");
}

#[test]
fn what_was_packed_outlives_every_subtraction() {
    let folder = Folder::with(&[]);
    subtract(&folder, "a b c k", "k", "");
    assert!(pack(&folder, "b", "").contains("0 added"));
    let said = subtract(&folder, "d k", "a b k", "");
    assert!(said.contains("Not taken back"), "{said}");
    assert_eq!(deleted(&folder), "b c d");
    subtract(&folder, "e k", "k", "--replace");
    assert_eq!(deleted(&folder), "b e");

    pack(&folder, "e", "");
    succeeds(&folder, "undo ds");
    subtract(&folder, "k", "b e k", "");
    assert_eq!(deleted(&folder), "b");
}

#[test]
fn a_change_of_protection_is_told() {
    let folder = Folder::with(&[]);
    subtract(&folder, "a b c k", "k", "");
    let protected = "0 added, 0 taken back, 2 newly protected, 3 in all";
    let lifted = "0 added, 0 taken back, 2 no longer protected, 3 in all";
    assert!(pack(&folder, "a b", "").contains(protected));
    assert!(succeeds(&folder, "undo ds").contains(lifted));
    let listed = folder.run("releases ds").out;
    assert!(
        listed.contains(protected) && listed.contains(lifted),
        "{listed}"
    );
    assert!(pack(&folder, "c y", "").contains("1 added, 0 taken back, 1 newly protected"));
    assert!(pack(&folder, "z", "").contains("1 added, 0 taken back, 5 in all"));

    // Version 1 of the record did not count the protected IDs.
    let folder = Folder::with(&[]);
    subtract(&folder, "a b k", "k", "");
    let record = folder.read("ds/releases.toml");
    folder.write("ds/releases.toml", record.replace("protected = 0\n", ""));
    assert!(pack(&folder, "a", "").contains("protection changed"));
}

#[test]
fn an_undo_reverses_redoes_and_holds_a_repeat() {
    let folder = Folder::with(&[]);
    pack(&folder, "a", "");
    subtract(&folder, "b c d k", "k", "");
    succeeds(&folder, "pack ids.txt --entity order -o ds/");
    succeeds(&folder, "undo ds --entity user");
    assert_eq!(deleted(&folder), "a");
    folder.stops(NIGHTLY, 3, &["repeat 3 of the 3 changes", "undid"]);
    succeeds(&folder, "undo ds");
    assert_eq!(deleted(&folder), "a b c d");
    succeeds(&folder, "undo ds");
    pack(&folder, "z", "");
    folder.stops(NIGHTLY, 3, &["undid"]);
    // A mended export repeats little of what was undone.
    subtract(&folder, "b c d k", "c d k", "");
    assert_eq!(deleted(&folder), "a b z");

    succeeds(&folder, "undo ds --entity order");
    assert_eq!(folder.json("verify ds")["sets"][0]["count"], 0);
    folder.fails("undo ds --entity page", &["order, user"]);
}

#[test]
fn the_record_says_who_made_a_release_from_what() {
    let folder = Folder::with(&[]);
    pack(&folder, "abc", "");
    let release = &folder.json("releases ds")["releases"][0];
    assert_eq!(release["by"], json!(whoami::username().ok()));
    assert_eq!(release["command"], "pack");
    let sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(release["sha256"], json!([sha256]));
    assert!(pack(&folder, &"x".repeat(37), "").contains("DeletionChecker"));
    assert!(!pack(&folder, &"x".repeat(36), "--replace").contains("DeletionChecker"));
}

#[test]
fn a_dataset_of_version_1_is_undone_and_published_to() {
    let folder = copy_of_frozen("dataset");
    succeeds(&folder, "verify ds");
    let all = deleted(&folder);
    pack(&folder, "new", "--replace");
    succeeds(&folder, "undo ds");
    assert!(folder.read("ds/releases.toml").starts_with("version = 2"));
    // The undo gives each ID its date and its protection back.
    let answers = Catalog::open(folder.path("ds"), None)
        .unwrap()
        .look_up(&["u-17"]);
    assert_eq!(
        answers[0].since.unwrap().to_string(),
        "2027-01-02T08:59:17Z"
    );
    subtract(&folder, "k", "k u-17 u-42", "");
    assert_eq!(deleted(&folder), all);
    succeeds(&folder, "verify ds");

    let folder = copy_of_frozen("dataset");
    assert!(succeeds(&folder, "undo ds").contains("3 taken back, 2 in all"));
    succeeds(&folder, "verify ds");
}

#[test]
fn a_take_back_of_version_1_is_undone_only_while_the_set_before_is_there() {
    for keeps_previous_set in [true, false] {
        let folder = Folder::with(&[]);
        subtract(&folder, "a b k", "k", "");
        subtract(&folder, "c k", "a k", "");
        let record = folder.read("ds/releases.toml");
        let newer_keys = ["by", "command", "sha256", "protected", "removed_file"];
        let mut old: Vec<_> = record.lines().collect();
        old.retain(|line| !newer_keys.iter().any(|key| line.starts_with(key)));
        old[0] = "version = 1";
        folder.write("ds/releases.toml", old.join("\n"));
        if keeps_previous_set {
            succeeds(&folder, "undo ds");
            subtract(&folder, "k", "b k", "");
            assert_eq!(deleted(&folder), "a");
        } else {
            succeeds(&folder, "pack live.txt --entity order -o ds/");
            folder.fails("undo ds --entity user", &["not on record"]);
        }
    }
}

#[test]
fn the_frozen_dataset_of_version_2_keeps_its_protection_and_its_undo() {
    let folder = copy_of_frozen("dataset-v2");
    assert_eq!(folder.json("verify ds")["releases"], 4);
    assert_eq!(deleted(&folder), "u-1 u-2 u-3");
    folder.write("index.txt", "k\nu-4\n");
    folder.write("live.txt", "k\nu-2\n");
    folder.stops(NIGHTLY, 3, &["undid"]);
    subtract(&folder, "k", "k u-1 u-3", "");
    assert_eq!(deleted(&folder), "u-1 u-2");
}

#[test]
fn a_damaged_record_is_found_and_never_overwritten() {
    let folder = copy_of_frozen("dataset-v2");
    folder.write("ids.txt", "new\n");
    let sound = folder.read("ds/releases.toml");
    for damaged in [
        "junk".to_owned(),
        "version = 2\n".to_owned(),
        sound[..sound.rfind("[[release]]").unwrap()].to_owned(),
        sound.replacen("added = 2", "added = 3", 1),
        sound.replacen("checksum = \"crc32c:", "checksum = \"crc32c:0", 1),
    ] {
        folder.write("ds/releases.toml", &damaged);
        for command in [
            "verify ds",
            "undo ds",
            "pack ids.txt --entity user -o ds/ --force",
        ] {
            folder.fails(command, &["releases.toml"]);
        }
        assert_eq!(folder.read("ds/releases.toml"), damaged);
        succeeds(&folder, "lookup ds u-1");
    }
    folder.write("ds/releases.toml", &sound);
    let name = sound
        .split('"')
        .find(|part| part.starts_with("removed-ids"))
        .unwrap();
    fs::remove_file(folder.path("ds").join(name)).unwrap();
    folder.fails("verify ds", &["releases.toml", name]);

    // Without a record, any ID may be a takedown.
    fs::remove_file(folder.path("ds/releases.toml")).unwrap();
    succeeds(&folder, "verify ds");
    folder.fails("undo ds", &["not on record"]);
    subtract(&folder, "k x", "k u-3", "");
    assert_eq!(deleted(&folder), "u-1 u-2 u-3 x");
    succeeds(&folder, "undo ds");
    succeeds(&folder, "verify ds");
}

#[test]
fn a_crash_before_the_manifest_leaves_the_release_before() {
    let folder = Folder::with(&[]);
    pack(&folder, "a", "");
    let manifest = folder.read("ds/manifest.json");
    pack(&folder, "b", "");
    folder.write("ds/manifest.json", manifest);
    assert_eq!(folder.json("verify ds")["releases"], 1);
    pack(&folder, "c", "");
    assert_eq!(deleted(&folder), "a c");
}

#[cfg(unix)]
#[test]
fn files_take_the_access_of_a_shared_folder_or_of_what_they_replace() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[]);
    let mode = |name: &str| {
        fs::metadata(folder.path(name))
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    let set_mode = |name: &str, mode| {
        fs::set_permissions(folder.path(name), fs::Permissions::from_mode(mode)).unwrap();
    };
    let current_set = || {
        let manifest = folder.read("ds/manifest.json");
        format!(
            "ds/{}",
            manifest
                .split('"')
                .find(|part| part.ends_with(".dat"))
                .unwrap()
        )
    };
    set_mode(".", 0o770);
    pack(&folder, "a", "");
    assert_eq!(mode("ds") & 0o070, 0o070);
    assert_eq!(mode("ds/.lock") & 0o060, 0o060);
    set_mode("ds/manifest.json", 0o660);
    set_mode(&current_set(), 0o640);
    pack(&folder, "b", "");
    assert_eq!(mode("ds/manifest.json"), 0o660);
    assert_eq!(mode(&current_set()), 0o640);

    symlink("target.dat", folder.path("link.dat")).unwrap();
    succeeds(&folder, "pack ids.txt --entity user -o link.dat");
    assert!(folder.path("link.dat").is_symlink());
    assert_eq!(mode("target.dat"), mode("ids.txt"));
}

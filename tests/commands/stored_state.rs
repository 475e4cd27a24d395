//! The history and the journal stay small, and their damage stops nothing.

use std::fs;

use serde_json::json;
use tieout::journal::Journal;

use crate::folder::{Folder, lines};

const ONCE: &str = "watch job.toml --once --settle 0";

/// Returns a folder whose watch has run once.
fn watched_folder() -> Folder {
    let folder = Folder::with(&[("a.txt", "a\nb\n"), ("b.txt", "a\nb\n")]);
    folder.run("compare a.txt b.txt -o out.csv --save job.toml");
    assert_eq!(folder.run(ONCE).code, 0);
    folder
}

/// Overwrites a database from this offset on, and takes its log away.
fn damage(folder: &Folder, name: &str, offset: usize) {
    let path = folder.path(&format!("home/{name}"));
    rusqlite::Connection::open(&path)
        .unwrap()
        .execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
        .unwrap();
    let mut bytes = fs::read(&path).unwrap();
    bytes[offset..].fill(0xA5);
    fs::write(path, bytes).unwrap();
}

/// The header is read when the file is opened, and the later pages only by a query.
const OFFSETS: [usize; 2] = [0, 4096];

#[test]
fn a_damaged_history_is_set_aside_and_that_is_said_once() {
    for offset in OFFSETS {
        for command in ["compare a.txt b.txt", "history", ONCE] {
            let folder = watched_folder();
            folder.write("a.txt", "b\na\n");
            damage(&folder, "history.db", offset);
            let run = folder.run(command);
            assert_eq!(run.code, 0, "{command}: {}", run.err);
            assert!(
                run.err.contains("The history was damaged"),
                "{command}: {}",
                run.err
            );
            assert!(folder.path("home/history.damaged.db").is_file());

            let run = folder.run("history --json");
            assert_eq!(run.err, "");
            assert_eq!(run.out.contains("done"), command != "history");
        }
    }
}

#[test]
fn clearing_a_damaged_history_leaves_no_copy_of_it() {
    for offset in OFFSETS {
        let folder = watched_folder();
        damage(&folder, "history.db", offset);
        damage(&folder, "journal.db", offset);
        let run = folder.run("history --clear");
        assert_eq!(run.code, 0, "{}", run.err);
        assert!(!folder.path("home/history.damaged.db").exists());
        assert_eq!(folder.json("history"), json!({"runs": []}));
    }
}

#[test]
fn a_watch_whose_journal_is_damaged_runs_its_job_again() {
    for offset in OFFSETS {
        let folder = watched_folder();
        damage(&folder, "journal.db", offset);
        fs::remove_file(folder.path("out.csv")).unwrap();
        folder.stops(ONCE, 0, &["watched files was damaged"]);
        assert!(folder.path("out.csv").is_file());
        folder.stops(ONCE, 0, &["No change"]);
    }
}

#[test]
fn the_log_of_the_history_does_not_grow_with_the_runs() {
    let folder = Folder::with(&[("a.txt", "a\n")]);
    for _ in 0..60 {
        folder.run("compare a.txt a.txt");
        let log = fs::metadata(folder.path("home/history.db-wal"));
        assert!(log.map_or(0, |log| log.len()) <= 256 << 10);
    }
    assert_eq!(
        folder.json("history --last 100")["runs"]
            .as_array()
            .unwrap()
            .len(),
        60
    );
}

#[test]
fn the_journal_keeps_only_what_a_watch_still_needs() {
    let folder = watched_folder();
    let items = || {
        let journal = Journal::open(folder.path("home/journal.db")).unwrap();
        journal.head(1000, None).unwrap().len()
    };
    let at_first = items();
    for round in 0..12 {
        // Every other round only touches the file.
        folder.write("a.txt", lines(0..round / 2 + 1, |n| format!("x{n}")));
        assert!(folder.run(ONCE).code < 2);
    }
    assert!(items() <= at_first + 1, "{} after {at_first}", items());
}

#[test]
fn a_history_that_has_lost_a_table_is_set_aside() {
    let folder = watched_folder();
    let history = rusqlite::Connection::open(folder.path("home/history.db")).unwrap();
    history.execute_batch("DROP TABLE items").unwrap();
    drop(history);
    let run = folder.run("history");
    assert!(run.code == 0 && run.err.contains("damaged"), "{}", run.err);
}

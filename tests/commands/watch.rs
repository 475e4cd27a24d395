//! Watching, and the history.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::json;
use tieout::journal::{Journal, Wait};
use tieout::{Ending, History, Home};

use crate::folder::{Folder, fixture_path, lines};

const ONCE: &str = "watch job.toml --once --settle 0";

/// Writes one day's lists. Each day one more entry has gone from the source, and the one that went
/// the day before has left the index.
fn write_lists(folder: &Folder, day: usize) {
    folder.write("index.txt", lines(day..3000, |n| format!("doc-{n}")));
    folder.write("source.txt", lines(day + 1..3000, |n| format!("doc-{n}")));
}

fn folder_with_publishing_job() -> Folder {
    let folder = Folder::with(&[]);
    write_lists(&folder, 0);
    folder.run("subtract index.txt source.txt --entity doc -o set/ --save job.toml");
    folder
}

fn release_count(folder: &Folder) -> usize {
    let releases = folder.read("set/releases.toml");
    releases.matches("[[release]]").count()
}

#[test]
fn killed_at_any_moment_a_watcher_ends_with_the_same_dataset() {
    const DAYS: usize = 100;
    let undisturbed = folder_with_publishing_job();
    let killed = folder_with_publishing_job();
    let mut random = fastrand::Rng::with_seed(7);
    for day in 0..DAYS {
        write_lists(&undisturbed, day);
        let started = Instant::now();
        assert_eq!(undisturbed.run(ONCE).code, 0);
        let whole_run = started.elapsed();

        write_lists(&killed, day);
        let mut watcher = killed.command("watch job.toml --settle 0").spawn().unwrap();
        // The kill comes at any moment of the run, or a little after it.
        std::thread::sleep(whole_run.mul_f64(random.f64() * 1.2));
        watcher.kill().unwrap();
        watcher.wait().unwrap();
        assert_eq!(killed.run(ONCE).code, 0);

        let expected = undisturbed.json("verify set");
        assert_eq!(killed.json("verify set"), expected, "day {day}");
        assert_eq!(
            release_count(&killed),
            release_count(&undisturbed),
            "day {day}"
        );
    }
    assert_eq!(release_count(&undisturbed), DAYS);
}

#[test]
fn a_pattern_gives_the_newest_file_and_the_one_before() {
    let folder = Folder::with(&[
        ("p-2026-03-02.csv", "id,n\na,2\n"),
        ("p-2026-03-01.csv", "id,n\na,1\n"),
    ]);
    folder.run("compare p-*.csv p-*.csv --key id -o out-{date}.csv --save job.toml");
    assert_eq!(folder.run(ONCE).code, 0);
    folder.write("p-2026-03-03.csv", "id,n\na,3\n");
    folder.run(ONCE);

    let runs = &folder.json("history")["runs"];
    assert_eq!(runs[0]["job"], "job.toml");
    assert_eq!(runs[0]["by"], "watch");
    assert_eq!(runs[0]["counts"], json!({"rows": 2, "differences": 1}));
    let output_path = runs[1]["outputs"][0].as_str().unwrap();
    assert!(output_path.contains("out-20"));
    let output = fs::read_to_string(output_path).unwrap();
    assert!(output.ends_with("changed,1,2,a,2,n\nchanged,2,2,a,3,n\n"));

    folder.fails("compare p-*.csv p-*.csv -o p-new.csv", &["p-*.csv"]);
}

#[test]
fn a_watched_list_has_the_strict_guards() {
    let folder = Folder::with(&[
        ("a.txt", &lines(0..1000, |n| format!("d{n}"))),
        ("b.txt", &lines(0..500, |n| format!("d{n}"))),
    ]);
    folder.run("subtract a.txt b.txt -o out.txt --save job.toml");
    folder.stops(ONCE, 3, &["held", "50.0%"]);
    assert!(!folder.path("out.txt").exists());
}

#[test]
fn the_history_holds_no_cells_and_can_be_cleared() {
    let folder = Folder::pair(
        "id,amount\nsecret-id,secret-cell\nb,1\nc,2\n",
        "id,amount\n",
    );
    folder.run("compare a.csv b.csv --key id");
    folder.run("compare a.csv b.csv --key id --sum amount");
    let history = folder.json("history");
    assert_eq!(history["runs"][0]["outcome"], "done");
    assert_eq!(history["runs"][1]["outcome"], "failed");
    let failure = history["runs"][1]["message"].as_str().unwrap();
    assert!(failure.contains("line 2"));
    assert!(!history.to_string().contains("secret"));

    folder.run("history --clear");
    assert_eq!(folder.json("history"), json!({"runs": []}));
}

#[test]
fn the_history_holds_no_spared_entry() {
    let folder = Folder::with(&[("a.txt", "secret\nb\nc\n"), ("b.txt", "c\n")]);
    assert_eq!(folder.run("subtract a.txt b.txt --spare secret").out, "b\n");
    let history = folder.json("history");
    assert_eq!(history["runs"][0]["outcome"], "done");
    assert!(!history.to_string().contains("secret"));
    let stored = History::open(&Home::at(folder.path("home"))).unwrap();
    let reopened = stored.runs(1).unwrap()[0].reopen().unwrap();
    assert!(!format!("{reopened:?}").contains("secret"));
}

#[test]
fn a_run_succeeds_without_a_history() {
    let folder = Folder::with(&[
        ("a.txt", "a\n"),
        ("home", "a file, where the folder should be"),
    ]);
    let run = folder.run("compare a.txt a.txt");
    assert_eq!(run.code, 0);
    assert!(run.err.contains("not in the history"), "{}", run.err);
}

#[test]
fn processes_that_write_at_once_get_keys_that_are_unique_and_rising() {
    const WRITERS: usize = 24;
    let folder = Folder::with(&[("a.txt", "a\n")]);
    let mut writers = Vec::new();
    for _ in 0..WRITERS {
        writers.push(folder.command("compare a.txt a.txt").spawn().unwrap());
    }
    fs::create_dir_all(folder.path("home")).unwrap();
    let journal = Journal::open(folder.path("home/history.db")).unwrap();
    let wait = Wait {
        at_least: 1,
        timeout: Some(Duration::from_secs(60)),
        ..Wait::default()
    };

    // A reader that follows along would miss any key that came in below one it has seen.
    let mut last_key = 0;
    let mut items_seen = 0;
    while items_seen < WRITERS {
        let items = journal.read(last_key, 5, &wait).unwrap();
        assert!(!items.is_empty());
        for item in items {
            assert!(item.key > last_key);
            last_key = item.key;
            items_seen += 1;
        }
    }
    for mut writer in writers {
        assert!(writer.wait().unwrap().success());
    }
    assert_eq!(journal.head(2 * WRITERS, None).unwrap().len(), WRITERS);
}

#[test]
fn the_frozen_history_opens_whole() {
    let folder = Folder::with(&[]);
    folder.write(
        "home/history.db",
        fs::read(fixture_path("frozen/history-v1.db")).unwrap(),
    );
    let history = History::open(&Home::at(folder.path("home"))).unwrap();
    let runs = history.runs(9).unwrap();
    let endings: Vec<_> = runs.iter().map(|run| run.outcome).collect();
    assert_eq!(endings, [Ending::Done, Ending::Held]);
    assert_eq!(runs[0].counts["differences"], 1);
    assert_eq!(runs[0].reopen().unwrap().key, ["id"]);
}

#[test]
fn a_run_that_could_not_write_is_tried_again() {
    let folder = Folder::with(&[("a.csv", "id\n1\n"), ("b.csv", "id\n2\n"), ("out/x", "")]);
    folder.run("compare a.csv b.csv -o out/r.csv --save job.toml");
    fs::rename(folder.path("out"), folder.path("away")).unwrap();
    assert_eq!(folder.run("watch job.toml --once").code, 2);
    fs::rename(folder.path("away"), folder.path("out")).unwrap();
    folder.run("watch job.toml --once");
    assert!(folder.read("out/r.csv").contains("only_left"));
}

/// Returns a folder whose watch is held, since half of the index would go.
fn folder_with_held_watch(output: &str) -> Folder {
    let folder = Folder::with(&[
        ("a.txt", &lines(0..1000, |n| format!("d{n}"))),
        ("b.txt", &lines(0..500, |n| format!("d{}", 2 * n))),
    ]);
    folder.run(&format!(
        "subtract a.txt b.txt --entity doc -o {output} --save job.toml"
    ));
    folder.stops(ONCE, 3, &["held", "50.0%", "a.txt, line"]);
    folder
}

fn run_count(folder: &Folder) -> usize {
    folder.json("history")["runs"].as_array().unwrap().len()
}

#[test]
fn a_held_watch_stays_held_until_a_run_writes_its_outputs() {
    for output in ["set/", "out.txt", "out-{date}-{time}.txt"] {
        let folder = folder_with_held_watch(output);
        folder.stops(ONCE, 3, &["still stands", "50.0%"]);
        assert_eq!(run_count(&folder), 1);

        folder.run("history --clear");
        assert_eq!(folder.run("run job.toml --force -o other.txt").code, 0);
        folder.stops(ONCE, 3, &["50.0%"]);

        assert_eq!(folder.run("run ./job.toml --force").code, 0);
        folder.run("history --clear");
        folder.stops(ONCE, 0, &["No change"]);
    }
}

#[test]
fn a_held_watch_runs_again_on_a_new_timestamp_and_passes_on_a_good_export() {
    let folder = folder_with_held_watch("set/");
    folder.write("b.txt", folder.read("b.txt"));
    folder.stops(ONCE, 3, &["50.0%"]);
    assert_eq!(run_count(&folder), 2);

    folder.write("b.txt", lines(1..1000, |n| format!("d{n}")));
    folder.stops(ONCE, 0, &["done"]);
    folder.write("b.txt", folder.read("b.txt"));
    folder.stops(ONCE, 0, &["No change"]);
}

#[test]
fn a_failed_watch_fails_until_it_is_mended() {
    let folder = folder_with_publishing_job();
    assert_eq!(folder.run(ONCE).code, 0);
    fs::remove_file(folder.path("source.txt")).unwrap();
    folder.fails(ONCE, &["source.txt"]);
    folder.fails(ONCE, &["still stands", "source.txt"]);
    write_lists(&folder, 1);
    assert_eq!(folder.run(ONCE).code, 0);

    let job = folder.read("job.toml");
    folder.write("job.toml", "not a job");
    folder.fails(ONCE, &["job.toml"]);
    folder.fails(ONCE, &["job.toml"]);
    assert_eq!(run_count(&folder), 4);
    folder.write("job.toml", job);
    folder.stops(ONCE, 0, &["done"]);
}

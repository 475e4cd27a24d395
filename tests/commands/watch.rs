//! Watching, and the history.

use std::time::{Duration, Instant};

use serde_json::json;
use tieout::journal::{Journal, Wait};

use crate::folder::{Folder, fixture_path, lines};

const ONCE: &str = "watch job.toml --once --settle 0";

#[test]
fn killed_at_any_moment_a_watcher_ends_with_the_same_dataset() {
    // Each day, one more entry has gone from the source, and the one before has left the index.
    let day = |folder: &Folder, day: usize| {
        folder.write("index.txt", lines(day..3000, |n| format!("doc-{n}")));
        folder.write("source.txt", lines(day + 1..3000, |n| format!("doc-{n}")));
    };
    let [calm, troubled] = [(); 2].map(|()| Folder::with(&[]));
    for folder in [&calm, &troubled] {
        day(folder, 0);
        folder.run("subtract index.txt source.txt --entity doc -o set/ --save job.toml");
    }
    let dataset = |folder: &Folder| {
        (
            folder.json("verify set"),
            folder
                .read("set/releases.toml")
                .matches("[[release]]")
                .count(),
        )
    };
    let mut random = fastrand::Rng::with_seed(7);
    for number in 0..100 {
        day(&calm, number);
        let started = Instant::now();
        assert_eq!(calm.run(ONCE).code, 0);
        let whole_run = started.elapsed();

        day(&troubled, number);
        let mut watcher = troubled
            .command("watch job.toml --settle 0")
            .spawn()
            .unwrap();
        std::thread::sleep(whole_run.mul_f64(random.f64() * 1.2));
        watcher.kill().and_then(|()| watcher.wait()).unwrap();
        assert_eq!(troubled.run(ONCE).code, 0);
        assert_eq!(dataset(&troubled), dataset(&calm), "day {number}");
    }
    assert_eq!(dataset(&calm).1, 100);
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
    let runs = folder.json("history")["runs"].clone();
    let output = std::fs::read_to_string(runs[1]["outputs"][0].as_str().unwrap()).unwrap();
    assert!(
        output.ends_with("changed,1,2,a,2,n\nchanged,2,2,a,3,n\n")
            && runs[1]["outputs"][0].as_str().unwrap().contains("out-20")
    );
    assert_eq!(
        json!([runs[0]["job"], runs[0]["by"], runs[0]["counts"]]),
        json!(["job.toml", "watch", {"rows": 2, "differences": 1}])
    );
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
fn the_history_holds_no_cells_can_be_cleared_and_is_not_needed() {
    let folder = Folder::pair(
        "id,amount\nsecret-id,secret-cell\nb,1\nc,2\n",
        "id,amount\n",
    );
    folder.run("compare a.csv b.csv --key id");
    folder.run("compare a.csv b.csv --key id --sum amount");
    let history = folder.json("history");
    assert_eq!(
        json!([history["runs"][0]["outcome"], history["runs"][1]["outcome"]]),
        json!(["done", "failed"])
    );
    assert!(
        !history.to_string().contains("secret")
            && history["runs"][1]["message"]
                .as_str()
                .unwrap()
                .contains("line 2")
    );
    folder.run("history --clear");
    assert_eq!(folder.json("history"), json!({"runs": []}));

    let folder = Folder::with(&[
        ("a.txt", "a\n"),
        ("home", "a file, where the folder should be"),
    ]);
    let run = folder.run("compare a.txt a.txt");
    assert!(
        run.code == 0 && run.err.contains("not in the history"),
        "{}",
        run.err
    );
}

#[test]
fn processes_that_write_at_once_get_keys_that_are_unique_and_rising() {
    let folder = Folder::with(&[("a.txt", "a\n")]);
    let writers: Vec<_> = (0..24)
        .map(|_| folder.command("compare a.txt a.txt").spawn().unwrap())
        .collect();
    std::fs::create_dir_all(folder.path("home")).unwrap();
    let journal = Journal::open(folder.path("home/history.db")).unwrap();
    // A reader that follows along would miss any key that came in below one it has seen.
    let (mut keys, wait) = (
        vec![0],
        Wait {
            at_least: 1,
            timeout: Some(Duration::from_secs(60)),
            ..Wait::default()
        },
    );
    while keys.len() <= writers.len() {
        let items = journal.read(keys[keys.len() - 1], 5, &wait).unwrap();
        assert!(!items.is_empty());
        keys.extend(items.iter().map(|item| item.key));
    }
    writers
        .into_iter()
        .for_each(|mut writer| assert!(writer.wait().unwrap().success()));
    assert!(keys.is_sorted_by(|a, b| a < b) && journal.head(99, None).unwrap().len() == 24);
}

#[test]
fn the_frozen_history_opens_whole() {
    let folder = Folder::with(&[]);
    folder.write(
        "home/history.db",
        std::fs::read(fixture_path("frozen/history-v1.db")).unwrap(),
    );
    let runs = tieout::History::open(&tieout::Home::at(folder.path("home")))
        .unwrap()
        .runs(9)
        .unwrap();
    assert_eq!(
        runs.iter().map(|run| run.outcome).collect::<Vec<_>>(),
        [tieout::Ending::Done, tieout::Ending::Held]
    );
    assert_eq!(
        (runs[0].counts["differences"], runs[0].reopen().unwrap().key),
        (1, vec!["id".to_owned()])
    );
}

#[test]
fn a_run_that_could_not_write_is_tried_again() {
    let folder = Folder::with(&[("a.csv", "id\n1\n"), ("b.csv", "id\n2\n"), ("out/x", "")]);
    folder.run("compare a.csv b.csv -o out/r.csv --save job.toml");
    std::fs::rename(folder.path("out"), folder.path("away")).unwrap();
    assert_eq!(folder.run("watch job.toml --once").code, 2);
    std::fs::rename(folder.path("away"), folder.path("out")).unwrap();
    folder.run("watch job.toml --once");
    assert!(folder.read("out/r.csv").contains("only_left"));
}

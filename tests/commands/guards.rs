//! The guards that hold a delete list, and the nights that they must let pass.

use std::time::{Duration, SystemTime};

use fastrand::Rng;

use crate::folder::{Folder, lines};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const SUBTRACT: &str = "subtract index.txt live.txt";

fn id(number: usize) -> String {
    format!("d{number:05}")
}

/// Makes an index of this many IDs, of which those that pass a test still exist.
fn folder_with(count: usize, exists: impl Fn(usize) -> bool) -> Folder {
    let live = lines((0..count).filter(|number| exists(*number)), id);
    Folder::with(&[("index.txt", &lines(0..count, id)), ("live.txt", &live)])
}

fn age(folder: &Folder, name: &str, age: Duration) {
    let file = std::fs::File::options().write(true).open(folder.path(name));
    file.unwrap().set_modified(SystemTime::now() - age).unwrap();
}

#[track_caller]
fn deletes(folder: &Folder, arguments: &str, entries: usize) {
    let run = folder.run(arguments);
    assert_eq!(
        (run.code, run.out.lines().count()),
        (0, entries),
        "{}",
        run.err
    );
}

#[test]
fn the_share_is_held_just_past_each_limit() {
    let lacking = |count, lost: usize| folder_with(count, move |number| number >= lost);
    for (count, passes) in [(20, 10), (12, 10), (150, 75), (500, 100), (2000, 200)] {
        deletes(&lacking(count, passes), SUBTRACT, passes);
        lacking(count, passes + 1).stops(SUBTRACT, 3, &["Too much would go", "--max-delete"]);
    }
}

#[test]
fn a_hold_keeps_back_every_output_but_those_for_review() {
    let folder = folder_with(1000, |number| number % 2 == 0);
    for output in ["d.txt", "d.csv", "d.dat", "d/"] {
        let words = ["index.txt, line 2: d00001", "live.txt, line 1: d00000"];
        folder.stops(&format!("{SUBTRACT} --entity doc -o {output}"), 3, &words);
        assert!(!folder.path(output).exists());
    }
    folder.stops(
        &format!("{SUBTRACT} -o d.txt -o d.html -o d.xlsx"),
        3,
        &["for review only"],
    );
    assert!(folder.read("d.html").contains("Held, and not released"));
    assert!(folder.path("d.xlsx").exists() && !folder.path("d.txt").exists());
    // The history has the cause, and no entry.
    let history = folder.run("history --json").out;
    assert!(history.contains("50.0% of index.txt") && !history.contains("d00001"));
}

#[test]
fn a_job_keeps_its_own_limit() {
    let folder = folder_with(1000, |number| number % 4 > 0);
    deletes(&folder, &format!("{SUBTRACT} --max-delete 250"), 250);
    folder.stops(
        &format!("{SUBTRACT} --max-delete 24.9%"),
        3,
        &["the limit is 24.9%"],
    );
    folder.fails(
        &format!("{SUBTRACT} --max-delete 0.25"),
        &["a share such as 25%"],
    );
    folder.run(&format!("{SUBTRACT} --max-delete 25% --save job.toml"));
    deletes(&folder, "run job.toml", 250);
    folder.stops("run job.toml --max-delete 5", 3, &["the limit is 5"]);

    folder.write("live.txt", "");
    folder.stops(&format!("{SUBTRACT} --max-delete 5000"), 3, &["everything"]);
    deletes(&folder, &format!("{SUBTRACT} --max-delete 100%"), 1000);
}

#[test]
fn nine_tenths_of_a_large_folder_are_held() {
    let folder_losing = |entries: usize, lost: usize| {
        let other = lines(0..3000, |page| format!("media/{page}.png"));
        let blog = |pages| lines(pages, |page| format!("blog/{page}"));
        let index = blog(0..entries) + &other;
        Folder::with(&[
            ("index.txt", &index),
            ("live.txt", &(blog(lost..entries) + &other)),
        ])
    };
    folder_losing(200, 180).stops(SUBTRACT, 3, &["nearly all of blog/, 180 of 200"]);
    folder_losing(101, 91).stops(SUBTRACT, 3, &["blog/0"]);
    deletes(&folder_losing(200, 179), SUBTRACT, 179);
    deletes(&folder_losing(100, 100), SUBTRACT, 100);
}

#[test]
fn a_missing_tail_is_held_in_any_order_of_the_export() {
    let mut shuffled: Vec<usize> = (1..=3000).collect();
    Rng::with_seed(1).shuffle(&mut shuffled);
    let number = |number: usize| number.to_string();
    let any_case = |number: usize| format!("{}{number:05}", ["d", "D"][number % 2]);
    for (index, live) in [
        (
            lines(shuffled.clone(), id),
            lines(shuffled[..2850].to_vec(), id),
        ),
        (lines(shuffled.clone(), id), lines(1..=2850, id)),
        (lines(shuffled.clone(), number), lines(1..=2850, number)),
        (lines(shuffled.clone(), any_case), lines(1..=2850, any_case)),
    ] {
        let folder = Folder::with(&[("index.txt", &index), ("live.txt", &live)]);
        folder.stops(
            SUBTRACT,
            3,
            &["the last 150 entries", "live.txt, line 2,850"],
        );
    }
    // To lose the oldest entries is what a retention rule does.
    deletes(&folder_with(3000, |number| number >= 150), SUBTRACT, 150);
    deletes(&folder_with(3000, |number| number < 2900), SUBTRACT, 100);
}

#[test]
fn an_old_or_foreign_export_is_held() {
    let folder = folder_with(3000, |number| number % 20 > 0);
    age(&folder, "live.txt", DAY - Duration::from_secs(600));
    deletes(&folder, SUBTRACT, 150);
    age(&folder, "live.txt", 3 * DAY);
    folder.stops(SUBTRACT, 3, &["live.txt is 3 days older than index.txt"]);

    let foreign = lines(0..4000, |number| format!("order-{number}"));
    folder.write("live.txt", folder.read("live.txt") + &foreign);
    folder.stops(
        SUBTRACT,
        3,
        &["lacks 58.4% of the entries in live.txt", "order-0"],
    );
}

#[test]
fn near_misses_are_held_until_the_job_decides() {
    let folder = Folder::with(&[
        (
            "index.txt",
            "a/b.html\n0042\ngone\nKey\nkey\nshared\nshared/\n",
        ),
        ("live.txt", "a/b\n42\nkey\nshared\n"),
    ]);
    folder.stops(SUBTRACT, 3, &["3 entries", "line 2: 0042", "line 2: 42"]);
    let kept = folder.run(&format!("{SUBTRACT} --keep-near-misses"));
    assert_eq!(kept.out, "Key\ngone\n");
    deletes(&folder, &format!("{SUBTRACT} --delete-near-misses"), 5);
    folder.fails(
        &format!("{SUBTRACT} --keep-near-misses --delete-near-misses"),
        &["both"],
    );
}

#[test]
fn a_never_delete_list_protects_other_spellings_or_says_that_it_protects_nothing() {
    let folder = Folder::with(&[
        ("index.txt", "https://x.example/Terms/\ngone\nlive\n"),
        ("live.txt", "live\n"),
        ("never.txt", "http://www.x.example/terms\n"),
    ]);
    let protecting = format!("{SUBTRACT} --never-delete never.txt");
    for option in ["", "--force", "--delete-near-misses"] {
        assert_eq!(folder.run(&format!("{protecting} {option}")).out, "gone\n");
    }
    for (never, words) in [
        ("", "is empty"),
        ("other\n", "protects nothing"),
        ("live\n", "protects 1 entry"),
    ] {
        folder.write("never.txt", never);
        let run = folder.run(&protecting);
        assert!(run.err.contains(words), "{}", run.err);
    }
}

#[test]
fn a_remark_after_an_entry_does_not_lose_it() {
    let folder = Folder::with(&[
        ("index.txt", "u1\nu2\nu3\nu4\nu5\nu6\n/a\n"),
        ("live.txt", "u1\nu2,on hold\nu3\n/a,1\nu9\n"),
        ("never.txt", "u4  # the auditor's\nu5 ask first\n"),
    ]);
    let protecting = format!("{SUBTRACT} --never-delete never.txt");
    folder.stops(&protecting, 3, &["line 2: u2,on hold"]);
    assert_eq!(
        folder.run(&format!("{protecting} --keep-near-misses")).out,
        "/a\nu6\n"
    );
}

#[test]
fn a_cell_in_quotes_can_be_spared() {
    let folder = Folder::with(&[
        ("index.csv", "id,n\n\"\"\"q\"\"\",1\nx,2\ny,3\n"),
        ("live.txt", "y\n"),
    ]);
    let run = folder.run("subtract index.csv live.txt --key id --spare '\"q\"'");
    assert_eq!(run.out, "id,n\nx,2\n");
}

#[test]
fn an_erased_id_does_not_return_because_one_of_another_case_exists() {
    let folder = Folder::with(&[("index.txt", "xAb3\nxaB3\n"), ("live.txt", "xaB3\n")]);
    let publish = format!("{SUBTRACT} --keep-near-misses --entity user -o set/");
    folder.run(&publish);
    folder.write("index.txt", "xaB3\n");
    folder.run(&publish);
    assert_eq!(folder.run("lookup set xAb3").code, 0);
}

#[test]
fn a_vanished_dataset_is_held_also_if_the_job_was_only_saved() {
    let folder = folder_with(10, |number| number > 0);
    let publish = format!("{SUBTRACT} --entity doc -o set/");
    folder.run(&publish);
    folder.run(&format!("{publish} --save job.toml"));
    std::fs::remove_dir_all(folder.path("set")).unwrap();
    folder.stops("run job.toml", 3, &["has vanished"]);
    folder.stops("watch job.toml --once --settle 0", 3, &["has vanished"]);
    assert!(!folder.path("set").exists());
    assert_eq!(folder.run("run job.toml --force").code, 0);
    assert_eq!(folder.run("watch job.toml --once --settle 0").code, 0);

    std::fs::remove_dir_all(folder.path("set")).unwrap();
    folder.stops("watch job.toml --once --settle 0", 3, &["has vanished"]);
}

#[test]
fn what_an_index_keeps_from_earlier_nights_hides_no_cut_export() {
    let folder = folder_with(10_000, |_| true);
    folder.run(&format!("{SUBTRACT} --save job.toml"));
    let export = |night: usize, end| lines((0..end).filter(|number| number % 500 >= night), id);
    for night in 1..=20 {
        folder.write("live.txt", export(night, 10_000));
        deletes(&folder, "run job.toml", 20 * night);
    }
    folder.write("live.txt", export(20, 9700));
    folder.stops(
        "run job.toml",
        3,
        &["the last 300 entries", "usually deletes 20"],
    );
}

#[test]
fn an_old_export_takes_back_no_more_than_a_hundred() {
    let folder = folder_with(30_000, |number| number % 12 > 0);
    let publish = format!("{SUBTRACT} --entity doc -o set/");
    folder.run(&publish);
    folder.write("index.txt", folder.read("live.txt"));
    folder.write(
        "live.txt",
        lines(
            (0..30_000).filter(|number| number % 12 > 0 || *number < 1212),
            id,
        ),
    );
    age(&folder, "live.txt", 30 * DAY);
    folder.stops(&publish, 3, &["take back 101 IDs", "30 days older"]);
}

#[test]
fn a_confirmed_list_is_not_unusual_again_and_two_set_a_new_habit() {
    let folder = folder_with(9000, |number| number % 900 > 0);
    let lacking = |remainder| lines((0..9000).filter(|number| number % 30 != remainder), id);
    folder.run(&format!("{SUBTRACT} --save job.toml"));
    deletes(&folder, "run job.toml", 10);
    folder.write("live.txt", lacking(1));
    folder.stops(
        "run job.toml",
        3,
        &["300 entries, and this job usually deletes 10"],
    );
    deletes(&folder, "run job.toml --force", 300);
    deletes(&folder, "run job.toml", 300);

    folder.write("live.txt", lacking(2));
    folder.stops("run job.toml", 3, &["usually deletes 10"]);
    deletes(&folder, "run job.toml --force", 300);
    folder.write("live.txt", lacking(3));
    deletes(&folder, "run job.toml", 300);
}

/// A system whose documents come and go, and the index that follows it.
struct System {
    random: Rng,
    next_id: usize,
    index: Vec<usize>,
    /// What existed on each night so far.
    exports: Vec<Vec<usize>>,
}

impl System {
    const SIZE: usize = 6000;

    fn new(seed: u64) -> System {
        let documents: Vec<usize> = (0..System::SIZE).collect();
        System {
            random: Rng::with_seed(seed),
            next_id: System::SIZE,
            index: documents.clone(),
            exports: vec![documents],
        }
    }

    /// Lets a day pass, and returns what truly exists. A Monday has the weekend's changes too.
    fn next_day(&mut self, usual: usize) -> Vec<usize> {
        let days = if self.exports.len().is_multiple_of(7) {
            2
        } else {
            1
        };
        let changes = days * self.random.usize(usual * 3 / 4..=usual * 5 / 4);
        let mut live = self.exports.last().unwrap().clone();
        for _ in 0..changes {
            live.remove(self.random.usize(..live.len()));
            live.push(self.next_id);
            self.index.push(self.next_id);
            self.next_id += 1;
        }
        self.exports.push(live.clone());
        live
    }

    /// Returns an export that is cut, stale, foreign, holed or empty.
    fn broken(&mut self, live: &[usize]) -> Vec<usize> {
        let lost = self.random.usize(50..900);
        match self.random.u8(..5) {
            0 => live[..live.len() - lost].to_vec(),
            1 => self.exports[self.exports.len().saturating_sub(self.random.usize(3..20))].clone(),
            2 => live.iter().map(|number| number + 70_000).collect(),
            3 => [&live[..1000], &live[1000 + lost..]].concat(),
            _ => Vec::new(),
        }
    }
}

#[test]
fn in_two_hundred_nights_every_bad_one_is_held_and_no_ordinary_one() {
    for (seed, usual) in [(1, 15), (2, 60)] {
        let folder = Folder::with(&[]);
        folder.run(&format!("{SUBTRACT} -o delete.txt --save job.toml"));
        let mut system = System::new(seed);
        let mut bad_nights_held = 0;
        let mut is_bad = false;
        for night in 0..200 {
            let live = system.next_day(usual);
            // A bad night's deletions are left for the next, by when the export has been mended.
            is_bad = night > 0 && !is_bad && system.random.u8(..4) == 0;
            let export = if is_bad {
                system.broken(&live)
            } else {
                live.clone()
            };
            folder.write("index.txt", lines(system.index.clone(), id));
            folder.write("live.txt", lines(export.clone(), id));
            let run = folder.run("run job.toml");

            let is_lost = |number: &&usize| export.binary_search(number).is_err();
            let lost = system.index.iter().filter(is_lost).count();
            if !is_bad {
                assert_eq!(run.code, 0, "seed {seed}, night {night}: {}", run.err);
                assert_eq!(folder.read("delete.txt").lines().count(), lost);
                system.index = live;
            } else if lost > 100 && lost > 5 * usual {
                assert_eq!(run.code, 3, "seed {seed}, night {night}: {}", run.err);
                bad_nights_held += 1;
            }
        }
        assert!(bad_nights_held > 20);
    }
}

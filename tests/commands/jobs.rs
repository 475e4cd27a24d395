//! Saved jobs.

use crate::folder::{Folder, fixture};

#[test]
fn a_saved_job_runs_from_anywhere_and_moves_with_its_files() {
    let folder = Folder::with(&[
        ("work/data/a.csv", "id,n\n1,1\n"),
        ("work/data/b.csv", "id;n\n1;2\n"),
        ("work/jobs/.keep", ""),
    ]);
    let saved = folder.run(
        "compare work/data/a.csv work/data/b.csv --key id -o work/out.csv \
         --save work/jobs/job.toml",
    );
    assert_eq!(saved.code, 0);
    assert!(!folder.path("work/out.csv").exists(), "saving runs nothing");
    let job = folder.read("work/jobs/job.toml");
    assert!(job.starts_with("version = 2\n"));
    assert!(job.contains("path = \"../data/a.csv\""));

    std::fs::rename(folder.path("work"), folder.path("moved")).unwrap();
    assert_eq!(folder.run("run moved/jobs/job.toml").code, 1);
    assert!(folder.read("moved/out.csv").contains("changed,2,2,1,2,n"));
}

#[test]
fn a_saved_job_keeps_a_datasets_slash_and_never_its_force() {
    let folder = Folder::with(&[("a.txt", "a\n"), ("b.txt", "")]);
    folder.run("subtract a.txt b.txt --entity doc -o set/ --force --save job.toml");
    folder.stops("run job.toml", 3, &["everything"]);
    assert_eq!(folder.run("run job.toml --force").code, 0);
    assert!(folder.path("set/manifest.json").exists());
}

#[test]
fn a_job_file_that_is_wrong_says_where() {
    let folder = Folder::with(&[
        ("newer.toml", "version = 3\n"),
        ("typo.toml", "version = 1\nkey = []\nkyes = 1\n"),
        ("a.csv", "id\n"),
    ]);
    folder.fails("run newer.toml", &["version 3", "newer"]);
    folder.fails("run typo.toml", &["typo.toml", "line 3", "kyes"]);
    folder.fails(
        "compare a.csv a.csv --save a.csv",
        &["never replaces an input"],
    );
}

#[test]
fn the_frozen_jobs_and_notes_open_whole() {
    let folder = Folder::with(&[]);
    let files = [
        "accounts-march.csv",
        "accounts-april.csv",
        "index.txt",
        "still-exists.txt",
        "frozen/compare-v1.toml",
        "frozen/compare-v1.notes.toml",
        "frozen/subtract-v1.toml",
    ];
    for name in files {
        folder.write(name, fixture(name));
    }
    let report = folder.run("run frozen/compare-v1.toml").out;
    assert!(report.contains("tolerated,1,"), "{report}");
    assert!(report.contains(",yes,Interest for March\n"), "{report}");
    let summary = folder.json("run frozen/subtract-v1.toml");
    assert_eq!(summary["spared"], 1);
    assert_eq!(summary["near_misses"], 3);

    for name in ["frozen/compare-v1.toml", "frozen/subtract-v1.toml"] {
        let job = tieout::Job::load(folder.path(name)).unwrap();
        job.save(folder.path(name)).unwrap();
        assert_eq!(tieout::Job::load(folder.path(name)).unwrap(), job);
    }
}

#[test]
fn a_frozen_job_of_version_2_follows_its_spares_and_its_record() {
    let folder = Folder::with(&[]);
    for name in [
        "index.txt",
        "still-exists.txt",
        "frozen/subtract-v2.toml",
        "frozen/subtract-v2.spares.toml",
        "frozen/subtract-v2.runs.toml",
    ] {
        folder.write(name, fixture(name));
    }
    folder.stops(
        "run frozen/subtract-v2.toml",
        3,
        &["deleted that this job publishes to has vanished"],
    );
    let summary = folder.json("run frozen/subtract-v2.toml --force");
    assert_eq!(summary["spared"], 1);
    assert!(
        folder
            .read("frozen/subtract-v2.runs.toml")
            .contains("new_entries = [12, 9, ")
    );
}

#[test]
fn saving_replaces_only_a_job() {
    let others = [("Cargo.toml", "[package]\n"), ("notes.toml", "not TOML")];
    let folder = Folder::with(&others);
    folder.write("a.csv", "id\n1\n");
    for (name, text) in others {
        folder.fails(
            &format!("compare a.csv a.csv --save {name}"),
            &["not a job file"],
        );
        assert_eq!(folder.read(name), text);
    }
    folder.run("compare a.csv a.csv --save job.toml");
    folder.run("compare a.csv a.csv --key id --save job.toml");
    assert!(folder.read("job.toml").contains("key = [\"id\"]"));
}

#[test]
fn a_pattern_ignores_letter_case() {
    let folder = Folder::with(&[
        ("März_2026-03-30.csv", "id\nold\n"),
        ("MÄRZ_2026-03-31.CSV", "id\nnew\n"),
    ]);
    assert_eq!(folder.run("inspect märz_*.csv --rows").out, "[\"new\"]\n");
}

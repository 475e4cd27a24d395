use std::fs;

use super::*;
use crate::job::{Ending, Task};

struct WatchedJob {
    folder: tempfile::TempDir,
    watch: Watch,
}

impl WatchedJob {
    /// Watches a job that subtracts `source.txt` from `a b c d e`.
    fn new() -> WatchedJob {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        fs::write(path("index.txt"), "a\nb\nc\nd\ne\n")
            .and_then(|()| fs::write(path("source.txt"), "a\n"))
            .unwrap();
        let job = Job {
            outputs: vec![path("out.txt")],
            ..Job::new(
                Task::Subtract(Default::default()),
                [path("index.txt"), path("source.txt")],
            )
        };
        job.save(path("job.toml")).unwrap();
        let watch = Watch::open(
            path("job.toml"),
            &Home::at(path("home")),
            Pace {
                interval: TICK,
                settle: Duration::ZERO,
            },
        )
        .unwrap()
        .unwrap();
        WatchedJob { folder, watch }
    }

    /// Rewrites the list of entries that still exist.
    fn keep(&self, entries: &str) {
        fs::write(
            self.folder.path().join("source.txt"),
            entries.replace(' ', "\n"),
        )
        .unwrap();
    }

    fn deleted(&self) -> String {
        fs::read_to_string(self.folder.path().join("out.txt"))
            .unwrap_or_default()
            .replace('\n', "")
    }

    fn once(&self) -> Option<Ending> {
        self.watch
            .once(&Control::default())
            .unwrap()
            .map(|run| run.outcome)
    }
}

/// Waits up to a minute for a condition, and fails the test if it does not come.
fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(
            started.elapsed() < Duration::from_secs(60),
            "waited in vain"
        );
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Stops a running watch even if the test fails, as the test would otherwise wait for it for ever.
struct CancelOnDrop<'a>(&'a Control);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[test]
fn the_crawler_goes_on_while_the_indexer_is_stalled_and_one_run_catches_up() {
    let job = WatchedJob::new();
    let control = Control::default();
    let watch = &job.watch;
    let changes_noted = || watch.channel.changes(9).unwrap().len();
    watch.set_paused(true);
    std::thread::scope(|scope| {
        let _cancel = CancelOnDrop(&control);
        scope.spawn(|| watch.run(&control, |_| ()).unwrap());
        wait_until(|| changes_noted() >= 1);
        job.keep("a b");
        wait_until(|| changes_noted() >= 2);
        job.keep("a b c");
        wait_until(|| changes_noted() >= 3);
        wait_until(|| {
            state::stamps(&watch.channel.job) == watch.channel.newest().unwrap().1.stamps
        });
        assert_eq!(job.deleted(), "");
        assert!(watch.waiting().unwrap().contains(&"source.txt".to_owned()));

        watch.set_paused(false);
        wait_until(|| watch.waiting().unwrap().is_empty());
    });
    assert_eq!(job.deleted(), "de");
    assert_eq!(watch.history.runs(9).unwrap().len(), 1);
}

#[test]
fn a_file_that_is_copied_in_slowly_is_read_only_when_whole() {
    let job = WatchedJob::new();
    let control = Control::default();
    let settle = Duration::from_millis(30);
    let mut crawler = Crawler::new(&job.watch.channel, settle).unwrap();
    let mut indexer = Indexer::new(&job.watch.channel, &job.watch.history);
    for part in ["a", "a b", "a b c"] {
        job.keep(part);
        assert!(!crawler.look(&control).unwrap() && indexer.catch_up(&control).unwrap().is_none());
        std::thread::sleep(settle);
    }
    assert!(crawler.look(&control).unwrap());
    // It starts to grow again between the look and the run.
    job.keep("a b c d");
    assert!(indexer.catch_up(&control).unwrap().is_none() && job.deleted().is_empty());
    assert_eq!(
        (job.once(), job.deleted().as_str()),
        (Some(Ending::Done), "e")
    );
}

#[test]
fn a_touch_is_no_change_and_a_bad_run_leaves_the_last_good_output() {
    let job = WatchedJob::new();
    assert_eq!(job.once(), Some(Ending::Done));
    job.keep("a ");
    assert_eq!(job.once(), None);
    job.keep("");
    assert_eq!(job.once(), Some(Ending::Held));
    fs::remove_file(job.folder.path().join("source.txt")).unwrap();
    assert_eq!(
        (job.once(), job.once(), job.deleted().as_str()),
        (Some(Ending::Failed), None, "bcde")
    );
    job.keep("a e");
    assert_eq!(
        (job.once(), job.deleted().as_str()),
        (Some(Ending::Done), "bcd")
    );
}

#[test]
fn a_job_has_one_watcher_whatever_its_home() {
    let job = WatchedJob::new();
    assert!(
        Watch::open(
            job.folder.path().join("job.toml"),
            &Home::at(job.folder.path().join("other")),
            Pace::default()
        )
        .unwrap()
        .is_none()
    );
}

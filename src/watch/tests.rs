use std::fs;

use super::*;
use crate::job::{Ending, Task};

struct Scene {
    folder: tempfile::TempDir,
    watch: Watch,
}

impl Scene {
    /// A job that takes `source.txt` from `a b c d e`.
    fn new() -> Scene {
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
                interval: NAP,
                settle: Duration::ZERO,
            },
        )
        .unwrap()
        .unwrap();
        Scene { folder, watch }
    }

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

#[test]
fn the_crawler_goes_on_while_the_indexer_is_stalled_and_one_run_catches_up() {
    let (scene, control) = (Scene::new(), Control::default());
    let until = |is_so: &dyn Fn() -> bool| {
        (0..6000)
            .find(|_| {
                is_so() || {
                    std::thread::sleep(Duration::from_millis(10));
                    false
                }
            })
            .is_some()
    };
    scene.watch.set_paused(true);
    let all_came = std::thread::scope(|scope| {
        scope.spawn(|| scene.watch.run(&control, |_| ()).unwrap());
        let noted =
            |count: usize| until(&|| scene.watch.channel.changes(9).unwrap().len() >= count);
        let all_noted = noted(1)
            && (2..).zip(["a b", "a b c"]).all(|(count, entries)| {
                scene.keep(entries);
                noted(count)
            })
            && until(&|| {
                state::stamps(&scene.watch.channel.job)
                    == scene.watch.channel.newest().unwrap().1.stamps
            });
        let was_waiting = scene.deleted().is_empty()
            && scene
                .watch
                .waiting()
                .unwrap()
                .contains(&"source.txt".to_owned());
        scene.watch.set_paused(false);
        let caught_up = until(&|| scene.watch.waiting().unwrap().is_empty());
        control.cancel();
        [all_noted, was_waiting, caught_up]
    });
    assert_eq!(
        (
            all_came,
            scene.deleted().as_str(),
            scene.watch.history.runs(9).unwrap().len()
        ),
        ([true; 3], "de", 1)
    );
}

#[test]
fn a_file_that_is_copied_in_slowly_is_read_only_when_whole() {
    let (scene, control) = (Scene::new(), Control::default());
    let (channel, settle) = (&scene.watch.channel, Duration::from_millis(30));
    let (mut crawler, mut indexer) = (
        Crawler::new(channel, settle).unwrap(),
        Indexer::new(channel, &scene.watch.history),
    );
    for part in ["a", "a b", "a b c"] {
        scene.keep(part);
        assert!(!crawler.look(&control).unwrap() && indexer.catch_up(&control).unwrap().is_none());
        std::thread::sleep(settle);
    }
    assert!(crawler.look(&control).unwrap());
    // It starts to grow again between the look and the run.
    scene.keep("a b c d");
    assert!(indexer.catch_up(&control).unwrap().is_none() && scene.deleted().is_empty());
    assert_eq!(
        (scene.once(), scene.deleted().as_str()),
        (Some(Ending::Done), "e")
    );
}

#[test]
fn a_touch_is_no_change_and_a_bad_run_leaves_the_last_good_output() {
    let scene = Scene::new();
    assert_eq!(scene.once(), Some(Ending::Done));
    scene.keep("a ");
    assert_eq!(scene.once(), None);
    scene.keep("");
    assert_eq!(scene.once(), Some(Ending::Held));
    fs::remove_file(scene.folder.path().join("source.txt")).unwrap();
    assert_eq!(
        (scene.once(), scene.once(), scene.deleted().as_str()),
        (Some(Ending::Failed), None, "bcde")
    );
    scene.keep("a e");
    assert_eq!(
        (scene.once(), scene.deleted().as_str()),
        (Some(Ending::Done), "bcd")
    );
}

#[test]
fn a_job_has_one_watcher_whatever_its_home() {
    let scene = Scene::new();
    assert!(
        Watch::open(
            scene.folder.path().join("job.toml"),
            &Home::at(scene.folder.path().join("other")),
            Pace::default()
        )
        .unwrap()
        .is_none()
    );
}

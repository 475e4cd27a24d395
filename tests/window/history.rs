//! The History screen and its watches.

use std::time::Duration;

use egui_kittest::kittest::Queryable;
use tieout::{Control, Home, Job, Pace, Task, Watch};

use crate::user::User;

#[test]
fn a_watch_changes_the_answer_in_look_up_and_a_held_run_leads_to_its_review() {
    let mut user = User::new();
    user.write("index.txt", "a\nb\nc\n");
    user.write("source.txt", "a\nb\n");
    let mut job = Job::new(
        Task::Subtract(Default::default()),
        [user.path("index.txt"), user.path("source.txt")],
    );
    job.outputs = vec![user.path("set/")];
    job.publish.entity = Some("doc".into());
    job.save(user.path("prune.toml")).unwrap();

    user.click("Go to History");
    user.enter_path("Job to watch", "prune.toml");
    user.waits_for("Published, Delete 1 of 3");
    user.click("Go to Look up");
    user.enter_path("Set or dataset", "set");
    user.fill("IDs", "b");
    user.sees("Not in this set");
    user.write("source.txt", "a\n");
    user.waits_for("Deleted since");

    user.click("Go to History");
    user.click("Pause prune.toml");
    user.write("source.txt", "");
    user.waits_for("Waiting: source.txt");
    user.click("Resume prune.toml");
    user.waits_for("Held, it would");
    user.click("Stop prune.toml");
    user.click("Review");
    user.sees("Too much would go");

    user.click("Go to History");
    user.waits_for("Window");
    user.click("Clear…");
    user.click("Forget them");
    user.sees_no("Held, it would");
}

#[test]
fn a_watch_that_was_held_while_the_window_was_closed_shows_until_the_list_is_published() {
    let user = User::new();
    user.write("index.txt", "a\nb\nc\n");
    user.write("source.txt", "");
    let mut job = Job::new(
        Task::Subtract(Default::default()),
        [user.path("index.txt"), user.path("source.txt")],
    );
    job.outputs = vec![user.path("set/")];
    job.publish.entity = Some("doc".into());
    job.save(user.path("prune.toml")).unwrap();
    let pace = Pace::default().with_settle(Duration::ZERO);
    let watch = Watch::open(user.path("prune.toml"), &Home::at(user.path("home")), pace);
    let watch = watch.unwrap().unwrap();
    let folder = user.close();
    watch.once(&Control::default()).unwrap();

    let mut user = User::in_folder(folder, &[]);
    user.waits_for("The watch of prune.toml was held");
    user.click("Go to Look up");
    user.click("Watch held");
    user.sees("Delete 3 of 3");
    assert!(watch.stopped_at().unwrap().is_some());

    user.click("Export…");
    user.click("I have checked");
    user.click("Save");
    user.sees("Published doc: 3 added");
    assert!(watch.stopped_at().unwrap().is_none());
}

const PAIR: [(&str, &str); 2] = [("a.csv", "id,n\na,1\nb,2\n"), ("b.csv", "id,n\na,1\nb,3\n")];

#[test]
fn start_shows_how_a_saved_job_last_ended() {
    let mut user = User::with_files(&PAIR);
    user.click("Run: Compare");
    user.click("Job…");
    user.click("Save the job…");
    user.enter_path("Save to", "monthly.toml");
    user.press(egui::Key::F5);
    user.click("Go to Start");
    user.waits_for("1 of 2 keys differs");
    user.sees("Preview");
    std::fs::remove_file(user.path("monthly.toml")).unwrap();
    user.waits_for("The file is missing");
}

#[test]
fn a_damaged_history_is_set_aside_with_a_notice() {
    let folder = User::with_files(&PAIR).close();
    std::fs::create_dir_all(folder.path().join("home")).unwrap();
    std::fs::write(folder.path().join("home/history.db"), [b'x'; 8192]).unwrap();
    let mut user = User::in_folder(folder, &["a.csv", "b.csv"]);
    user.click("Run: Compare");
    user.waits_for("The history was damaged");
    user.click("Dismiss");
    user.sees_no("damaged");
    user.click("Go to History");
    user.waits_for("1 of 2 keys differs");
}

#[test]
fn a_run_or_an_export_that_cannot_be_recorded_says_so_and_moves_nothing() {
    let mut user = User::with_files(&PAIR);
    std::fs::create_dir_all(user.path("home/history.db")).unwrap();
    user.click("Run: Compare");
    user.sees("not in the history");
    let place_of_export = |user: &User| user.window.get_by_label("Export…").rect();
    let with_notice = place_of_export(&user);
    user.click("Dismiss");
    user.sees_no("not in the history");
    assert_eq!(place_of_export(&user), with_notice);

    assert!(user.export("out.csv").contains("changed"));
    user.sees("not in the history");
}

//! The History screen and its watches.

use std::time::Duration;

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
    user.waits_for("Done, Delete 1 of 3");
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
    user.click("Write");
    user.sees("Published doc: 3 added");
    assert!(watch.stopped_at().unwrap().is_none());
}

use crate::user::User;

#[test]
fn a_watch_changes_the_answer_in_look_up_and_a_held_run_leads_to_its_review() {
    let mut user = User::new();
    let folder = user.folder.path().to_owned();
    let keep = |entries: &str| std::fs::write(folder.join("source.txt"), entries).unwrap();
    user.write("index.txt", "a\nb\nc\n");
    keep("a\nb\n");
    let mut job = tieout::Job::new(
        tieout::Task::Subtract(Default::default()),
        [user.path("index.txt"), user.path("source.txt")],
    );
    (job.outputs, job.publish.entity) = (vec![user.path("set/")], Some("doc".into()));
    job.save(user.path("prune.toml")).unwrap();

    user.click("Go to History");
    user.enter_path("Job to watch", "prune.toml");
    user.waits_for("Done, Delete 1 of 3");
    user.click("Go to Look up");
    user.enter_path("Set or dataset", "set");
    user.fill("IDs", "b");
    user.sees("Not in this set");
    keep("a\n");
    user.waits_for("Deleted since");

    user.click("Go to History");
    user.click("Pause prune.toml");
    keep("");
    user.waits_for("Waiting: source.txt");
    user.click("Resume prune.toml");
    user.waits_for("Held, it would");
    user.click("Stop prune.toml");
    user.click("Review");
    user.sees("Held for your confirmation");

    user.click("Go to History");
    user.waits_for("Window");
    user.click("Clear…");
    user.click("Forget them");
    user.sees_no("Held, it would");
}

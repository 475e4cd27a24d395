//! Publishing from the window, a dataset's releases, and the outputs of a saved job.

use egui::{Key, Modifiers};
use tieout::{Control, Dataset, Job, Task};

use crate::user::User;

/// Returns a user with a delete list of `b` and `c`, beside a dataset in which `z` is deleted.
fn reviewing() -> User {
    let mut user = User::new();
    user.write("takedown.txt", "z\n");
    let mut job = Job::new(Task::Pack, [user.path("takedown.txt")]);
    job.outputs = vec![user.path("ds/")];
    job.publish.entity = Some("user".into());
    job.run(&Control::default()).unwrap();

    user.write("index.txt", "a\nb\nc\n");
    user.write("live.txt", "a\n");
    user.click("Start Delete list");
    user.enter_path("In the index", "index.txt");
    user.enter_path("Still exists", "live.txt");
    user.click("Run: Make the list");
    user
}

fn start_publishing(user: &mut User, entity: &str) {
    user.click("Export…");
    let path = user.path("ds/").display().to_string();
    user.fill("Export to", &path);
    user.fill("Entity type", entity);
}

#[test]
fn a_release_is_previewed_published_undone_and_then_held() {
    let mut user = reviewing();
    start_publishing(&mut user, "Users");
    user.sees("user (1)");
    user.sees("The entity type may be mistyped");
    user.click("Use user");
    user.sees("Adds 2, takes back 0, and leaves 3 in all");
    user.sees_no("I have checked");
    user.click("Save");

    user.click("Releases…");
    user.sees("subtract of index.txt and live.txt");
    user.sees("SHA-256");
    user.click("Undo this release…");
    assert_eq!(Dataset::releases(user.path("ds")).unwrap().len(), 2);
    user.click("Undo it");
    user.sees("0 added, 2 taken back, 1 in all");
    user.click("Close");

    start_publishing(&mut user, "user");
    user.sees("This was undone before");
    user.click("I have checked");
    user.click("Save");
    assert_eq!(
        Dataset::releases(user.path("ds")).unwrap()[3]
            .overridden
            .len(),
        1
    );

    user.click("Go to Look up");
    user.click("Releases of");
    user.sees("Overridden: it would repeat");
}

#[test]
fn an_export_is_offered_as_an_output_and_never_becomes_one_by_itself() {
    let mut user = reviewing();
    start_publishing(&mut user, "user");
    user.click("Save");
    user.press_with(Modifiers::COMMAND, Key::S);
    user.click("Add the last export");
    user.enter_path("Save to", "nightly.toml");
    let saved = user.read("nightly.toml");
    assert!(saved.contains("outputs = [\"ds/\"]") && saved.contains("entity = \"user\""));

    user.click("Export…");
    user.enter_path("Export to", "review.xlsx");
    assert!(user.path("review.xlsx").exists());
    user.press_with(Modifiers::COMMAND, Key::S);
    user.sees("Add the last export, review.xlsx");
    user.click("Replace");
    assert_eq!(user.read("nightly.toml"), saved);
}

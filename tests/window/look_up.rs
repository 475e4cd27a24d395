//! The Look up screen.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use tieout::{Control, Job, Task};

use crate::user::User;

fn pack(user: &User, entity: &str, ids: &str, output: &str) {
    user.write("ids.txt", ids);
    let mut job = Job::new(Task::Pack, [user.path("ids.txt")]);
    job.outputs = vec![user.path(output)];
    job.publish.entity = Some(entity.into());
    job.run(&Control::default()).unwrap();
}

#[test]
fn an_agent_pastes_a_ticket_narrows_it_and_copies_a_reply() {
    let mut user = User::new();
    pack(&user, "user", "45\n77\n", "ds/");
    pack(&user, "order", "3\n45\n", "ds/");
    user.click("Go to Look up");
    user.enter_path("Set or dataset", "ds/releases.toml");
    user.sees("releases.toml is part of a dataset");
    user.sees("2 IDs of type user, released");
    user.sees_no("days old");

    user.fill("IDs", "At 10:45, 3 weeks ago, I asked about order 77.");
    user.sees("Not in this set (order)");
    user.sees("Not taken for IDs: 10:45 (a time), 3 (a count)");
    let reply = user.copy_with("Copy a reply");
    assert!(reply.ends_with(", we have no record that order 77 has been deleted."));

    user.click("Look up anyway…");
    user.click("3 (a count)");
    user.sees("1 of 2 IDs deleted");
    user.click("Look up anyway…");

    user.fill("IDs", "45");
    user.sees("(order and user)");
    user.click("Entity type to ask");
    user.click("Only user");
    user.sees("(user)");
    user.sees_no("(order and user)");
}

#[test]
fn an_old_set_has_a_warning() {
    let mut user = User::new();
    pack(&user, "user", "u-1\n", "users.dat");
    let file = File::options().write(true).open(user.path("users.dat"));
    let month_ago = SystemTime::now() - Duration::from_secs(30 * 24 * 60 * 60);
    file.unwrap().set_modified(month_ago).unwrap();
    user.click("Go to Look up");
    user.enter_path("Set or dataset", "users.dat");
    user.sees("The set of user IDs is 30 days old");
}

#[test]
fn the_private_copy_goes_to_the_configured_work_folder() {
    let user = User::new();
    pack(&user, "user", "u-1\n", "users.dat");
    user.write("work", "a file, where the work folder should be");
    let folder = user.close();
    let settings = format!(
        "version = 1\n[budget]\ntemp_dir = '{}'\n",
        folder.path().join("work").display()
    );
    fs::write(folder.path().join("home/settings.toml"), settings).unwrap();
    let user = User::in_folder(folder, &["users.dat"]);
    user.sees(&user.path("work").display().to_string());
}

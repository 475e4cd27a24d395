//! The Delete list screen, and the Look up screen that reads what it publishes.

use egui::{Key, Modifiers};
use tieout::{Control, Job, Task};

use crate::user::User;

/// Returns a user who has made a delete list from two lists with these texts.
fn reviewing(index: &str, source: &str) -> User {
    let mut user = User::new();
    user.write("index.txt", index);
    user.write("source.txt", source);
    make_the_list(&mut user, "index.txt", "source.txt");
    user
}

fn make_the_list(user: &mut User, index_name: &str, source_name: &str) {
    user.click("Start Delete list");
    user.enter_path("In the index", index_name);
    user.enter_path("Still exists", source_name);
    user.click("Run: Make the list");
}

#[test]
fn a_reviewer_checks_spares_publishes_and_support_looks_up() {
    let mut user = reviewing(
        "https://a.example/x/1\nhttps://a.example/x/2\nhttps://a.example/y/3\n\
         https://b.example/4\nhttps://b.example/5\n",
        "https://a.example/x/1\nhttp://b.example/5/\n",
    );
    user.sees("Delete 4 of 5 (80.0%), keep 1; 1 only in source.txt");
    user.sees("Still exists as http://b.example/5/");
    user.click("Keep them");
    user.click("a.example/y/: 100% of 1");
    user.sees_no("https://b.example/4");
    user.click("3, https://a.example/y/3");
    user.fill("Note", "Legal hold");
    user.click("Spare this entry");
    user.sees("Delete 2 of 5");
    user.click("1 Spared");
    user.sees("Spared. Legal hold");
    assert_eq!(
        user.export("delete.txt"),
        "https://a.example/x/2\nhttps://b.example/4\n"
    );

    user.click("Export…");
    user.click("Dataset");
    user.fill("Entity type", "doc");
    user.click("Save");
    user.sees("Published doc: 2 added");
    user.click("Go to Look up");
    user.type_text(" \"https://b.example/4\"");
    user.sees("Deleted since");
    user.type_text("\nhttps://A.example/x/2\nhttps://b.example/5");
    user.sees("1 of 3 IDs deleted");
    user.sees("but a similar ID is: https://a.example/x/2");
    assert!(
        user.export("answers.csv")
            .contains("\nhttps://b.example/5,not_in_set,")
    );
    user.fill(
        "IDs",
        "Hello, is https://b.example/4 gone? And https://b.example/5.",
    );
    user.sees("Not taken for IDs: Hello, is, gone and And.");
    user.sees("1 of 2 IDs deleted");
    user.click("1 Not in this set");
    user.sees_no("Deleted since");
    user.fill("IDs", "https://a");
    user.click("Browse by prefix");
    user.sees("1 deleted ID");
}

#[test]
fn a_large_share_needs_a_confirmation() {
    let ids = |count| (0..count).map(|n| format!("doc-{n}\n")).collect::<String>();
    let mut user = reviewing(&ids(1000), &ids(500));
    user.sees("Too much would go");
    user.fill("Search", "DOC-77");
    user.sees("Spare all 10 shown");
    user.fill("Search", " ");
    user.click("Random sample");
    user.sees("50 entries shown");
    user.click("Export…");
    user.enter_path("Export to", "delete.txt");
    assert!(!user.path("delete.txt").exists());
    user.click("I have checked");
    user.click("Save");
    assert_eq!(user.read("delete.txt").lines().count(), 500);
}

#[test]
fn spares_are_stored_as_they_are_made_and_follow_the_job() {
    let mut user = reviewing("a/1\na/2\nb/1\nb/2\nc/x\nc/y\nd/1\nlive\n", "live\nnew\n");
    user.click("a/: 100% of 2");
    user.fill("Note", "Moved");
    user.click("Spare all 2 shown");
    user.sees("Delete 5 of 8");
    user.sees("5 entries shown");

    let mut user = user.restart();
    make_the_list(&mut user, "index.txt", "source.txt");
    user.sees("Delete 5 of 8");
    user.press_with(Modifiers::COMMAND, Key::S);
    user.enter_path("Save to", "prune.toml");
    user.click("3, b/1");
    user.press_with(Modifiers::SHIFT, Key::ArrowDown);
    user.click("Spare these 2");
    user.fill("Search", "c/");
    user.click("Spare all 2 shown");
    user.click("6 Spared");
    user.click("6, c/y");
    user.click("Stop sparing this entry");

    // The job has not been saved again.
    let outcome = Job::load(user.path("prune.toml"))
        .unwrap()
        .run(&Control::default());
    assert_eq!(outcome.unwrap().summary().differences(), 2);
    assert!(
        user.read("prune.spares.toml")
            .contains("\"a/2\" = \"Moved\"")
    );
    user.fill("Search", " ");
    user.click("1 Not in the index");
    user.sees("2, new");
}

#[test]
fn a_reviewer_s_marks_come_back_and_are_no_part_of_the_saved_job() {
    let mut user = User::new();
    user.write("index.csv", "url,doc\n/a,1\n/b,2\n/c,3\n/d,4\n");
    user.write("live.csv", "url\n/a\n");
    user.write("back.csv", "Keep,Note,url,doc\nx,Contract,/b,2\n,,/c,3\n");
    make_the_list(&mut user, "index.csv", "live.csv");
    user.sees("5, /d, 4");
    user.click("Files and settings");
    user.click("Column to list");
    user.click("doc");
    user.click("Run: Make the list");
    user.click("Reviewer's marks…");
    user.enter_path("Reviewed workbook", "back.csv");
    user.sees("1 Not reviewed");
    assert_eq!(user.export("delete.txt"), "3\n");

    user.press_with(Modifiers::COMMAND, Key::S);
    user.enter_path("Save to", "prune.toml");
    assert!(!user.read("prune.toml").contains("reviewed"));
    user.click("End the review");
    user.sees("Delete 2 of 4");
    user.click("1 Spared");
    user.sees("Spared. Contract");
}

#[test]
fn look_up_reopens_its_sets_and_follows_their_files() {
    let folder = tempfile::tempdir().unwrap();
    let list = folder.path().join("ids.txt");
    let set = folder.path().join("ids.dat");
    let pack = |ids: &str| {
        std::fs::write(&list, ids).unwrap();
        let mut job = Job::new(Task::Pack, [&list]);
        job.outputs = vec![set.clone()];
        job.publish.entity = Some("user".into());
        job.run(&Control::default()).unwrap();
    };
    pack("u-1\n");
    let mut user = User::in_folder(folder, &["ids.dat"]).restart();
    user.type_text("u-2");
    user.sees("Not in this set");
    pack("u-1\nu-2\n");
    user.waits_for("Deleted (user)");
    let file = std::fs::File::options().write(true).open(&set).unwrap();
    file.set_len(40).unwrap();
    user.waits_for("Cannot tell");
    user.sees("truncated");
}

#[test]
fn columns_of_different_names_are_paired_by_their_values_or_by_two_clicks() {
    let mut user = User::new();
    user.write(
        "index.csv",
        "no,url\n1,https://a.example/1\n2,https://a.example/2\n",
    );
    user.write("crawl.csv", "Type,Address\nhtml,https://a.example/2\n");
    make_the_list(&mut user, "index.csv", "crawl.csv");
    user.sees("Delete 1 of 2");
    user.click("Files and settings");
    user.click("no in In the index");
    user.click("Type in Still exists");
    user.click("Run: Make the list");
    user.sees("by no");
    user.sees("Delete 2 of 2");
}

#[test]
fn a_limit_that_is_no_number_says_so_until_it_is_mended() {
    let mut user = User::new();
    user.write("index.txt", "a\nb\n");
    user.write("live.txt", "a\n");
    user.click("Start Delete list");
    user.enter_path("In the index", "index.txt");
    user.enter_path("Still exists", "live.txt");
    user.click("More…");
    user.fill("Most to delete", "plenty");
    user.press(Key::Enter);
    user.sees("such as");
    user.fill("Most to delete", "25%");
    user.press(Key::Enter);
    user.sees_no("such as");
}

//! Signing the result in sight, the log, and opening an export.

use egui::Key;
use egui_kittest::kittest::Queryable;

use crate::user::User;

const OLD: &str = "id,amount\n1,10.00\n2,20.00\n3,30.00\n";
const NEW: &str = "id,amount\n1,10.00\n2,25.00\n3,30.00\n";

fn compared() -> User {
    let mut user = User::with_files(&[("old.csv", OLD), ("new.csv", NEW)]);
    user.press(Key::F5);
    user
}

fn sign(user: &mut User) {
    user.click("Sign…");
    user.click("Save and sign as preparer");
    user.sees("Prepared by");
}

fn log_lines(user: &User, name: &str) -> Vec<serde_json::Value> {
    let log = user.read(name);
    let lines = log.lines().map(|line| serde_json::from_str(line).unwrap());
    lines.collect()
}

#[test]
fn two_clicks_save_and_sign_and_a_later_mark_voids_the_signature() {
    let mut user = compared();
    sign(&mut user);
    let job = tieout::Job::load(user.path("compare.toml")).unwrap();
    let outcome = job.run(&Default::default()).unwrap();
    assert!(outcome.signatures()[0].holds);
    assert!(user.export("signed.html").contains("Prepared by"));

    user.press(Key::F4);
    assert!(user.export("void.html").contains("VOID"));
    user.click("Signature void…");
    user.sees("Void: the notes or review marks have changed.");
    user.click("Sign as preparer");
    user.click("Prepared by");
    user.sees("A reviewer opens this job under their own account");
    user.sees_no("Sign as reviewer");
}

#[test]
fn work_from_before_the_first_save_keeps_its_who_and_when() {
    let mut user = compared();
    user.press(Key::F4);
    let notes = std::fs::read_dir(user.path("home/notes")).unwrap();
    let mut paths = notes.map(|file| file.unwrap().path());
    let log = paths.find(|path| path.extension().unwrap() == "jsonl");
    let log = log.unwrap();
    let mut entry = log_lines(&user, log.to_str().unwrap()).remove(0);
    entry["by"] = "anna".into();
    entry["at"] = "2026-04-01T08:00:00Z".into();
    std::fs::write(log, format!("{entry}\n")).unwrap();

    sign(&mut user);
    let lines = log_lines(&user, "compare.log.jsonl");
    assert_eq!((lines.len(), &lines[0]), (2, &entry));
    user.click("Prepared by");
    user.sees("Reviewed 2");
    user.sees("anna");
}

#[test]
fn a_result_whose_file_has_changed_is_not_signed() {
    let mut user = compared();
    user.write("new.csv", &format!("{NEW}4,1.00\n"));
    user.click("Sign…");
    user.sees("new.csv has changed since this run");
    user.sees_no("sign as preparer");
}

#[test]
fn a_reviewer_signs_what_another_account_has_prepared() {
    let mut user = compared();
    sign(&mut user);
    let mut entry = log_lines(&user, "compare.log.jsonl").remove(0);
    entry["by"] = "anna".into();
    user.write("compare.log.jsonl", &format!("{entry}\n"));
    let mut user = User::in_folder(user.close(), &["compare.toml"]);
    user.click("Prepared by anna…");
    user.click("Sign as reviewer");
    user.sees("Signed by anna and");
    user.write("new.csv", OLD);
    user.waits_for("Signature void…");
}

#[test]
fn a_match_and_a_folder_of_statements_can_be_signed() {
    for screen in ["Match", "Statements"] {
        let mut user = User::new();
        user.click(&format!("Go to {screen}"));
        user.click("Try a sample");
        user.press(Key::F5);
        sign(&mut user);
    }
}

#[test]
fn an_export_can_be_opened_and_the_offer_moves_nothing() {
    let mut user = compared();
    let place = |user: &User| user.window.get_by_label("Search").rect();
    let before = place(&user);
    user.export("out.csv");
    assert_eq!(place(&user), before);
    user.click("Open it");
    user.waits_for("could not be opened");
}

#[test]
fn a_spare_is_logged_and_voids_a_delete_lists_signature() {
    let folder = tempfile::tempdir().unwrap();
    let files = ["index.txt", "exists.txt"].map(|name| folder.path().join(name));
    std::fs::write(&files[0], "a\nb\nc\nd\ngone\n").unwrap();
    std::fs::write(&files[1], "a\nb\nc\nd\n").unwrap();
    let job = tieout::Job::new(tieout::Task::Subtract(Default::default()), files);
    job.save(folder.path().join("job.toml")).unwrap();
    let mut user = User::in_folder(folder, &["job.toml"]);
    user.click("Sign…");
    user.click("Sign as preparer");
    user.fill("Search", "gone");
    user.click("Spare all 1 shown");
    user.click("Signature void…");
    user.sees("the spared entries have changed");
    user.sees("Spared gone");
}

#[test]
fn a_decision_voids_a_matchs_signature_until_it_is_undone() {
    let folder = tempfile::tempdir().unwrap();
    let files = ["fixtures/bank.csv", "fixtures/ledger.csv"];
    let job = tieout::Job::new(tieout::Task::Match(Box::default()), files);
    let job_file = folder.path().join("job.toml");
    job.save(&job_file).unwrap();
    let holds_for_a_command = || {
        let job = tieout::Job::load(&job_file).unwrap();
        job.run(&Default::default()).unwrap().signatures()[0].holds
    };
    let mut user = User::in_folder(folder, &["job.toml"]);
    user.click("Sign…");
    user.click("Sign as preparer");
    user.click("Suggested");
    user.click("Accept");
    user.waits_for("Signature void…");
    assert!(!holds_for_a_command());
    user.click("Undo");
    user.waits_for("Prepared by");
    assert!(holds_for_a_command());

    user.click("Suggested");
    user.click("Accept");
    user.click("Signature void…");
    user.sees("Took back the match of bank 2026-03-27 210");
    user.click("Sign as preparer");
    assert!(holds_for_a_command());
    let page = user.export("signed.html");
    assert!(page.contains("Signed as preparer") && !page.contains("VOID"));
}

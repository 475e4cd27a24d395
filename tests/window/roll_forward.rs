//! The Compare screen as a roll-forward.

use egui::Key;

use crate::user::{COPY_COMMAND, User};

const OPENING: &str = "account,holder,balance\nA1,Alder,10.00\nA2,Birch,20.00\n";
const MOVEMENTS: &str = "ref,acct,debit,credit\nT1,A1,3.00,\nT2,A2,,5.00\nT3,A2,,1.50\n";
const CLOSING: &str = "number,available,balance\nA1,7.00,7.00\nA2,26.50,25.00\n";

/// Returns a user who has made a roll-forward of these three files.
fn set_up(closing: &str) -> User {
    let files = [("o.csv", OPENING), ("m.csv", MOVEMENTS), ("c.csv", closing)];
    let mut user = User::with_files(&files);
    user.click("Switch to roll-forward");
    user
}

#[test]
fn the_sample_shows_its_three_wrong_accounts_with_their_rows() {
    let mut user = User::new();
    user.click("Sample of Roll-forward");
    user.sees("3 of 300 accounts do not roll forward");
    user.sees("Out of balance, AC-10290");
    user.sees("equals the difference");
    user.sees("1250.00, T5");
    user.sees_no("Only in");
    user.fill("Search", "AC-11144");
    user.sees("is half the difference");
    user.sees_no("Out of balance, AC-10290");
}

#[test]
fn the_key_and_the_amounts_arrive_filled_in_and_can_be_changed() {
    let mut user = set_up(CLOSING);
    user.click("Run: Roll forward");
    user.sees("Out of balance, A2, 20.00, 6.50, 26.50, 25.00, 1.50, A movement equals");
    user.click("Files and settings");
    user.click("Amount column of Closing");
    user.click("available");
    user.click("Run: Roll forward");
    user.sees("Opening plus movements gives closing in 2 accounts");
}

#[test]
fn more_movements_go_between_opening_and_closing() {
    let mut user = set_up(CLOSING);
    user.write("fees.csv", "account,amount\nA2,-1.50\n");
    user.click("Add movements");
    user.enter_path("Movements 2", "fees.csv");
    user.click("Run: Roll forward");
    user.sees("Opening plus movements gives closing in 2 accounts");
    user.click("Files and settings");
    user.click("Remove");
    user.click("Run: Roll forward");
    user.sees("1 of 2 accounts does not roll forward");
}

#[test]
fn headers_pair_a_key_that_nothing_suggests() {
    let files = [
        ("o.csv", "account,balance\nA1,0.00\n"),
        ("m.csv", "acct,amount\nB2,4.00\n"),
        ("c.csv", "number,balance\nB2,4.00\n"),
    ];
    let mut user = User::with_files(&files);
    user.click("Switch to roll-forward");
    user.sees("not chosen yet");
    user.click("account in Opening, first rows");
    user.click("acct in Movements, first rows");
    user.click("number in Closing, first rows");
    user.click("Run: Roll forward");
    user.sees("Opening plus movements gives closing in 2 accounts");
}

#[test]
fn a_comparison_of_two_files_switches_and_switches_back() {
    let closing = OPENING.replace("20.00", "21.00");
    let mut user = User::with_files(&[("o.csv", OPENING), ("c.csv", &closing)]);
    user.click("Switch to roll-forward");
    user.sees("Drop a file here");
    user.click("Switch to compare");
    user.click("Run: Compare");
    user.sees("1 of 2 accounts differs, by -1.00 in all");
}

#[test]
fn a_note_and_a_mark_are_exported_and_the_command_is_copied() {
    let mut user = set_up(CLOSING);
    user.click("Run: Roll forward");
    user.fill("Note", "Posted late");
    user.press(Key::F4);
    let report = user.export("out.csv");
    assert!(report.contains("changed,A2,20.00,6.50,26.50,25.00,1.50,"));
    assert!(report.trim_end().ends_with("yes,Posted late"), "{report}");
    user.click("Job");
    let command = user.copy_with(COPY_COMMAND);
    assert!(command.contains("balance,amount,balance"), "{command}");
}

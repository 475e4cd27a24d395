//! Reviewing a comparison: selections, marks, the filter and the progress.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use crate::user::User;

const MARCH: &str = "account,holder,balance\n\
    A1,Alder,1.00\nA2,Birch,2.00\nA3,Cedar,3.00\nA4,Birch,4.00\nA5,Elm,5.00\n";

/// Returns a user before five accounts that have all changed.
fn compared() -> User {
    let april = MARCH.replace(".00", ".50");
    let mut user = User::with_files(&[("march.csv", MARCH), ("april.csv", &april)]);
    user.click("Run: Compare");
    user
}

fn click_with(user: &mut User, modifiers: Modifiers, account: &str) {
    let name = format!("Changed, {account}");
    let row = user.window.get_by_label_contains(&name);
    row.click_modifiers(modifiers);
    user.wait();
}

#[test]
fn shift_and_ctrl_select_what_is_marked() {
    let mut user = compared();
    user.sees("0 of 5 reviewed");
    user.fill("Note", "Asked");
    click_with(&mut user, Modifiers::SHIFT, "A3");
    click_with(&mut user, Modifiers::COMMAND, "A5");
    click_with(&mut user, Modifiers::COMMAND, "A2");
    user.sees("3 accounts selected");
    assert_eq!(user.copy_from("Keys").lines().count(), 1 + 3);
    user.fill("Note for each", "Interest");
    user.click("Mark as reviewed");
    user.sees("3 of 5 reviewed");
    user.sees("A1, Reviewed. Asked; Interest");
    user.sees("A5, Reviewed. Interest");
    user.sees_no("A2, Reviewed");

    user.press(Key::F4);
    user.sees("0 of 5 reviewed");
    user.sees("A1, Asked; Interest");
}

#[test]
fn select_all_leaves_what_a_search_hides() {
    let mut user = compared();
    user.fill("Search", "birch");
    user.focus("Keys");
    user.press_with(Modifiers::COMMAND, Key::A);
    user.press(Key::F4);
    user.sees("2 of 5 reviewed");
    user.click("Clear filters");
    user.click("Not reviewed");
    user.sees("3 accounts shown");
    user.click("Export…");
    user.click("Only what is shown: not reviewed");
    user.enter_path("Export to", "open.txt");
    assert_eq!(user.read("open.txt"), "A1\nA3\nA5\n");
    assert!(
        user.export("all.html")
            .contains("<dt>Not reviewed</dt><dd>3</dd>")
    );
}

#[test]
fn the_filter_moves_on_to_the_next_key_and_takes_back_what_changes() {
    let mut user = compared();
    user.click("Not reviewed");
    user.click("Changed, A3");
    user.press(Key::F4);
    user.press(Key::F4);
    user.sees("Changed, A1");
    user.sees_no("Changed, A4");
    user.focus("Keys");
    user.press_with(Modifiers::COMMAND, Key::A);
    user.click("Mark as reviewed");
    user.sees("5 of 5 reviewed");
    user.sees("0 accounts shown");

    let april = user.read("april.csv").replace("4.50", "44.50");
    user.write("april.csv", &april);
    user.press(Key::F5);
    user.sees("4 of 5 reviewed");
    user.sees("Changed, A4");
}

//! Preparing a source: the menus, the forms, the list and the live preview.

use crate::user::{COPY_COMMAND, User};

const CORE: &str =
    "BR,ACCT,PROD,STAT,BAL_CENTS\n12,0001,S1,A,1050\n12,0002,C1,A,-200\n14,0001,S1,X,999\n";
const REPORT: &str = "account,product,balance\n12-0001,Savings,10.50\n12-0002,Current,-2.25\n";

fn two_systems() -> User {
    let user = User::with_files(&[("core.csv", CORE), ("report.csv", REPORT)]);
    user.write("products.csv", "code,name\nS1,Savings\nC1,Current\n");
    user
}

fn start(user: &mut User, column: &str, kind: &str) {
    user.click(&format!("Steps for {column} of"));
    user.click(kind);
}

#[test]
fn two_systems_are_brought_into_one_shape() {
    let mut user = two_systems();
    start(&mut user, "BR", "Join columns…");
    user.click("Further column after");
    user.click("ACCT");
    user.fill("Between the parts", "-");
    user.fill("New column", "account");
    user.sees("1050, 12-0001");
    user.click("Done");

    start(&mut user, "STAT", "Drop rows…");
    user.sees("It needs a value to look for");
    user.fill("Value 1", "x");
    user.sees("drops 1 row");
    user.click("Done");

    start(&mut user, "PROD", "Translate by a table…");
    user.enter_path("Table of codes", "products.csv");
    user.fill("New column", "product");
    user.click("Done");

    start(&mut user, "BAL_CENTS", "Multiply…");
    user.fill("Factor", "a hundredth");
    user.sees("The factor must be a number");
    user.fill("Factor", "0.01");
    user.fill("New column", "balance");
    user.click("Done");

    user.click("Run: Compare");
    user.sees("1 of 2 accounts differs, by 0.25 in all");
    user.sees("1 row dropped, total 9.99");
}

#[test]
fn a_menu_offers_the_steps_that_suit_its_column() {
    let mut user = two_systems();
    user.click("Steps for balance of");
    user.sees("Multiply…");
    user.sees_no("Pad with zeros…");
    user.sees_no("Fill down…");
}

#[test]
fn steps_are_edited_reordered_and_removed() {
    let mut user = two_systems();
    start(&mut user, "PROD", "Take a part…");
    user.fill("Number of characters", "1");
    user.click("Done");
    start(&mut user, "PROD", "Pad with zeros…");
    user.fill("Length", "3");
    user.click("Done");
    user.sees("00S, A");

    user.click("Move up step 2");
    user.sees("0001, 0, A");
    user.click("2. Take the first 1 character");
    user.fill("Number of characters", "2");
    user.sees("0S, A");
    user.click("Cancel");
    user.sees("0001, 0, A");
    user.click("Remove step 2");
    user.sees("0S1, A");
}

#[test]
fn a_filter_is_copied_as_flags_and_other_steps_as_a_run() {
    let mut user = User::with_files(&[("a.csv", CORE), ("b.csv", CORE)]);
    start(&mut user, "STAT", "Keep rows…");
    user.click("Pick…");
    user.click("A");
    user.click("Pick…");
    user.click("Done");
    user.click("Job…");
    let command = user.copy_with(COPY_COMMAND);
    assert!(
        command.contains("--where") && command.contains("2:STAT=A"),
        "{command}"
    );

    start(&mut user, "PROD", "Pad with zeros…");
    user.click("Done");
    user.click("Job…");
    user.click(COPY_COMMAND);
    user.sees("is run from its file");
    user.enter_path("Save to", "job.toml");
    assert!(user.read("job.toml").contains("width = 8"));
    user.click("Job…");
    let command = user.copy_with(COPY_COMMAND);
    assert!(
        command.starts_with("tieout run ") && command.contains("job.toml"),
        "{command}"
    );
}

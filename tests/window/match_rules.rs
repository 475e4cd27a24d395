//! Rules, categories, learned names and reasons on the Match screen.

use egui::Key;

use crate::matching::tick_first_row;
use crate::user::{COPY_COMMAND, User};

const HEADER: &str = "date,lot,description,amount\n";

/// Returns a user at the set-up of a match of these rows.
fn user_with(bank: &str, ledger: &str) -> User {
    let mut user = User::new();
    user.write("bank.csv", &format!("{HEADER}{bank}"));
    user.write("ledger.csv", &format!("{HEADER}{ledger}"));
    user.click("Go to Match");
    user.enter_path("Bank", "bank.csv");
    user.enter_path("Ledger", "ledger.csv");
    user
}

fn user_at_result(bank: &str, ledger: &str) -> User {
    let mut user = user_with(bank, ledger);
    user.click("Run: Match");
    user
}

fn choose(user: &mut User, drop_down: &str, choice: &str) {
    user.click(drop_down);
    user.click(choice);
}

const PAYOUT: &str = "2026-03-04,a,PAYOUT,90.00\n";
const SALES: &str = "2026-03-02,A,Sale,60.00\n2026-03-02,A,Sale,40.00\n";

#[test]
fn a_rule_is_written_changed_and_saved() {
    let mut user = user_at_result(PAYOUT, SALES);
    user.sees("3 open items");
    user.click("Rules…");
    user.click("Add a rule…");
    user.fill("Name of the rule", "Payouts");
    choose(&mut user, "What the rule matches", "a total of ledger rows");
    user.click("A total for each day");
    user.click("Add a pair of columns");
    user.click("Add a pair of columns");
    user.sees("Choose a column");
    user.click("Remove: pair 2");
    choose(&mut user, "Column 1 of the bank", "Bank: date");
    choose(&mut user, "Column 1 of the ledger", "Ledger: lot");
    // A list that is opened again must not be behind the dialog.
    choose(&mut user, "Column 1 of the bank", "Bank: lot");
    user.fill("Words in the bank's row", "payout");
    user.fill("Words in the ledger's row", "sale");
    user.fill("Days that the rule allows", "2");
    user.fill("Amount that the rule allows", "1");
    user.fill("Percent that the rule allows", "100");
    user.sees("A rule needs a percentage");
    user.fill("Percent that the rule allows", "10%");
    user.click("Keep this rule");
    user.sees("added up by day, where lot = lot");
    user.click("Done");
    user.click("3 Within tolerance");
    user.sees("rule 1 (Payouts), 2 ledger rows, 10.00 apart, 2 days later");

    user.click("Rules…");
    user.click("Edit: rule 1");
    user.fill("Name of the rule", "Dropped");
    user.click("Cancel");
    user.click("Edit: rule 1");
    user.click("Suggest them to me");
    user.click("Keep this rule");
    user.click("Done");
    user.sees("1 Suggested");

    user.click("Job…");
    let command = user.copy_with(COPY_COMMAND);
    assert!(
        command.contains("--rule") && command.contains("Payouts"),
        "{command}"
    );
    user.press(Key::Escape);
    user.click("Save the rules…");
    user.enter_path("Save to", "job.toml");
    user.sees_no("Save the rules…");
    assert!(
        user.read("job.toml")
            .contains("[[task.match.rules]]\nname = \"Payouts\"")
    );
}

#[test]
fn rules_are_reordered_and_removed_also_before_a_run() {
    let mut user = user_with("2026-03-04,,x,9.00\n", "2026-03-04,,y,9.00\n");
    user.click("Rules…");
    for name in ["Early", "Late"] {
        user.click("Add a rule…");
        user.fill("Name of the rule", name);
        user.click("Keep this rule");
    }
    user.click("Up: rule 2");
    user.click("Done");
    user.click("Run: Match");
    user.sees("rule 1 (Late)");
    user.click("Rules…");
    user.sees("Found 1");
    user.sees("Found nothing");
    user.click("Down: rule 1");
    user.sees("rule 1 (Early)");
    user.click("Remove: rule 1");
    user.sees("rule 1 (Late)");
    user.click("Done");
    user.click("Undo");
    user.sees("rule 1 (Early)");
}

#[test]
fn one_click_gives_a_category_to_lines_like_this() {
    let bank = "2026-03-01,,FEE 02/2026 ACCOUNT 4471,-7.00\n\
                2026-03-31,,FEE 03/2026 ACCOUNT 4471,-8.00\n\
                2026-03-31,,FEE ACCOUNT REFUND,2.00\n";
    let mut user = user_at_result(bank, SALES);
    let count = |user: &mut User, name: &str, text: &str| user.export(name).matches(text).count();
    tick_first_row(&mut user, "Open at the bank, rows");
    user.fill("Category", "Bank fee");
    user.click("Always for lines like this");
    assert_eq!(count(&mut user, "1.csv", ",Bank fee,"), 2);

    user.click("Rules…");
    user.click("Categories (1)");
    user.fill("Name: category 1", "Charges");
    user.click("Learned names");
    user.click("Categories (1)");
    choose(&mut user, "Money: category 1", "In or out");
    user.click("Done");
    assert_eq!(count(&mut user, "2.csv", ",Charges,"), 3);

    user.click("Rules…");
    user.fill("Words: category 1", "refund");
    user.click("Done");
    assert_eq!(count(&mut user, "3.csv", ",Charges,"), 1);

    user.click("Rules…");
    user.click("Remove: category 1");
    user.sees("No categories yet");
    user.sees_no("Charges");
}

const FUEL: &str = "2026-03-04,,CARD HARBOUR FUEL 0412,-64.00\n";
const PETROL: &str = "2026-03-02,,Petrol,-64.00\n";

#[track_caller]
fn sees_learned(user: &mut User, text: &str) {
    user.click("Rules…");
    user.click("Learned names");
    user.sees(text);
    user.click("Done");
}

#[test]
fn a_lesson_comes_and_goes_with_its_decision() {
    let mut user = user_at_result(FUEL, PETROL);
    user.click("Unmatch");
    sees_learned(&mut user, "does not go with");
    user.click("Undo");
    sees_learned(&mut user, "Nothing learned yet");

    user.click("Unmatch");
    user.click("2 Open");
    tick_first_row(&mut user, "Open at the bank, rows");
    tick_first_row(&mut user, "Open in the ledger, rows");
    user.click("Release");
    user.sees("2 Matched");
    sees_learned(&mut user, "Nothing learned yet");
    user.click("Undo");

    tick_first_row(&mut user, "Open at the bank, rows");
    tick_first_row(&mut user, "Open in the ledger, rows");
    user.click("Match these");
    user.click("Rules…");
    user.click("Learned names (1)");
    user.sees("goes with");
    user.sees("2 days later");
    user.click("Forget: HARBOUR FUEL and Petrol");
    user.sees("Nothing learned yet");
    user.sees("2 Matched");
}

#[test]
fn rows_without_names_teach_nothing() {
    let mut user = user_at_result("2026-03-04,,CARD 0412,-64.00\n", PETROL);
    user.click("Unmatch");
    sees_learned(&mut user, "Nothing learned yet");
}

#[test]
fn rejecting_a_partys_other_amount_casts_no_doubt_on_its_delay() {
    let mut user = user_at_result(FUEL, "2026-03-02,,Harbour Fuel,-46.00\n");
    user.click("Reject");
    sees_learned(&mut user, "Nothing learned yet");
}

#[test]
fn an_accepted_suggestion_is_a_firm_match_next_month() {
    let ledger = format!("{PETROL}2026-02-27,,Stationery,-64.00\n");
    let mut user = user_at_result(FUEL, &ledger);
    user.click("1 Suggested");
    user.sees("It could also be ledger line 3");
    user.click("Accept");
    user.click("Job…");
    user.click("Save the job…");
    user.enter_path("Save to", "job.toml");
    assert!(user.read("job.decisions.toml").starts_with("version = 2\n"));

    let bank = "2026-04-09,,CARD HARBOUR FUEL 0977,-51.00\n";
    let ledger = "2026-04-08,,Stationery,-51.00\n2026-04-07,,Petrol,-51.00\n";
    user.write("april-bank.csv", &format!("{HEADER}{bank}"));
    user.write("april-ledger.csv", &format!("{HEADER}{ledger}"));
    user.click("Files and settings");
    user.enter_path("Bank", "april-bank.csv");
    user.enter_path("Ledger", "april-ledger.csv");
    user.click("Run: Match");
    user.sees("2 Matched");
    user.sees("Stationery");
    user.sees_no("Petrol");
}

#[test]
fn an_open_row_says_that_it_was_probably_entered_twice() {
    let row = "2026-03-02,,Harbour Fuel,-64.17\n";
    let user = user_at_result(row, &row.repeat(2));
    user.sees("probably entered twice");
}

#[test]
fn days_apart_are_learned_unless_given() {
    let mut user = user_with(FUEL, PETROL);
    for (days, figure) in [("1", "2 Open"), (" ", "2 Matched")] {
        user.fill("Days apart", days);
        user.press(Key::Enter);
        user.click("Run: Match");
        user.sees(figure);
        user.click("Files and settings");
    }
}

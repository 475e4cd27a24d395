//! Searching, ticking and deciding on the Match screen, and going on to the next month.

use egui::{Key, Modifiers};

use crate::matching::tick_first_row;
use crate::user::User;

const BANK_LIST: &str = "Open at the bank, rows";
const LEDGER_LIST: &str = "Open in the ledger, rows";
const HEADER: &str = "date,lot,description,amount\n";
const FEES: &str = "2026-03-01,a,Account fee,-7\n\
                    2026-03-02,b,Card fee,-5615.4\n\
                    2026-03-03,c,Interest,2\n";
const SALE: &str = "2026-03-02,d,Sale,60.00\n";

fn match_files(user: &mut User, bank: &str, ledger: &str) {
    user.enter_path("Bank", bank);
    user.enter_path("Ledger", ledger);
    user.click("Run: Match");
}

fn user_with(bank: &str, ledger: &str) -> User {
    let mut user = User::new();
    user.write("bank.csv", &format!("{HEADER}{bank}"));
    user.write("ledger.csv", &format!("{HEADER}{ledger}"));
    user.click("Go to Match");
    match_files(&mut user, "bank.csv", "ledger.csv");
    user
}

fn tick_all(user: &mut User, list: &str) {
    user.focus(list);
    user.press_with(Modifiers::COMMAND, Key::A);
}

fn annotate(user: &mut User, field: &str, text: &str) {
    user.fill(field, text);
    user.press(Key::Enter);
}

#[test]
fn a_list_is_sorted_searched_and_given_more_columns() {
    let mut user = user_with(FEES, SALE);
    user.click(&format!("Amount in {BANK_LIST}"));
    user.click("Columns of the bank");
    user.click("lot");
    user.press(Key::Escape);
    tick_all(&mut user, BANK_LIST);
    let copied = user.copy_from(BANK_LIST);
    let first = copied.lines().nth(1).unwrap();
    assert!(first.contains("-5,615.40\"\tCard fee\tb"), "{copied}");

    user.fill("Search the bank", "5,615.40");
    user.sees("Open at the bank: 1 item");
    user.sees("Open in the ledger: 1 item");
    user.fill("Search the bank", " ");
    user.click("Ranges of the bank");
    user.fill("Dates from", "2026-03-02");
    user.sees("Open at the bank: 2 items");
    user.fill("Amounts to", "10");
    user.sees("Open at the bank: 1 item");
}

#[test]
fn a_note_leaves_ticked_rows_alone_that_a_search_hides() {
    let mut user = user_with(FEES, SALE);
    tick_first_row(&mut user, BANK_LIST);
    user.press_with(Modifiers::SHIFT, Key::End);
    user.sees("3 rows ticked");
    annotate(&mut user, "Note", "First");
    user.fill("Search the bank", "fee");
    user.sees("2 rows ticked (1 hidden");
    annotate(&mut user, "Note", "Second");
    let report = user.export("report.csv");
    let counts = [",First,", ",Second,"].map(|note| report.matches(note).count());
    assert_eq!(counts, [1, 2], "{report}");
}

#[test]
fn enter_takes_the_best_candidate_but_never_a_difference() {
    let bank = "2026-03-04,,TRANSFER GARCIA,100.00\n2026-03-05,,TRANSFER OKAFOR,495.00\n";
    let ledger = "2025-03-01,,Garcia,60.00\n\
                  2025-03-02,,Garcia,40.00\n\
                  2025-03-03,,Okafor,500.00\n";
    let mut user = user_with(bank, ledger);
    tick_first_row(&mut user, BANK_LIST);
    user.sees("Candidate 1: 2 rows add up, Garcia");
    user.press(Key::Enter);
    user.sees("3 Matched");

    tick_first_row(&mut user, BANK_LIST);
    user.press(Key::Enter);
    user.press(Key::Enter);
    user.sees("2 rows ticked");
    user.click("Match with this difference");
    user.click("1 Amount break");
    user.sees("TRANSFER OKAFOR, Okafor");
    annotate(&mut user, "Category", "Bank fee");
    assert_eq!(user.export("report.csv").matches(",Bank fee,").count(), 2);
}

#[test]
fn decisions_follow_the_books_to_other_names_and_no_further() {
    let ledger = format!("{SALE}2026-03-01,,Stamps,-1\n2026-03-03,,Paper,-3.33\n");
    let mut user = user_with(FEES, &ledger);
    tick_first_row(&mut user, BANK_LIST);
    tick_first_row(&mut user, LEDGER_LIST);
    user.click("Match with this difference");

    user.write("bank (1).csv", &user.read("bank.csv"));
    user.write("ledger (1).csv", &user.read("ledger.csv"));
    user.write("other.csv", &format!("{HEADER}2026-03-02,,Rent,-900\n"));
    let changed = user.read("ledger.csv").replace("Stamps,-1", "Stamps,-111");
    user.write("ledger (2).csv", &changed);
    let mut user = user.restart();
    user.click("Go to Match");
    match_files(&mut user, "bank (1).csv", "ledger (1).csv");
    user.sees("1 Amount break");

    user.click("Files and settings");
    match_files(&mut user, "bank.csv", "other.csv");
    user.sees_no("was not applied");

    user.click("Files and settings");
    match_files(&mut user, "bank.csv", "ledger (2).csv");
    user.sees("the ledger's row (2026-03-01, -1.00, stamps) has changed or is gone");
    user.click("Forget it");
    user.sees_no("was not applied");
}

#[test]
fn the_sample_goes_from_march_to_april_and_leaves_march_as_it_was() {
    let mut user = User::new();
    user.click("Go to Match");
    user.click("Try a sample");
    user.click("Run: Match");
    user.sees("Unreconciled: 0.00");
    user.sees("probably entered twice");
    user.click(" Suggested");
    user.click("Accept all");
    user.sees("0 Suggested");
    user.click("Job…");
    user.click("Save the job…");
    user.enter_path("Save to", "books.toml");
    let march = [user.read("books.toml"), user.read("books.decisions.toml")];

    user.click("Start next month…");
    user.click("Carry and match");
    user.sees("bank-april.csv");
    user.sees("Unreconciled: 0.00");
    user.sees("carried");
    user.sees_no("was not applied");
    let april = user.read("books-2026-04.toml");
    assert!(april.contains("books.carried.csv"), "{april}");
    let taught = user.read("books-2026-04.decisions.toml");
    assert!(taught.contains("HARBOUR FUEL") && taught.contains("matches = []"));
    assert_eq!(
        march,
        [user.read("books.toml"), user.read("books.decisions.toml")]
    );
}

#[test]
fn what_a_decision_teaches_moves_no_row_until_it_is_asked_for() {
    let bank = "2026-03-04,,CARD HARBOUR FUEL 0412,-64.00\n\
                2026-03-19,,CARD HARBOUR FUEL 0977,-51.00\n";
    let ledger = "2026-03-02,,Petrol,-64.00\n2026-03-01,,Stationery,-64.00\n\
                  2026-03-17,,Petrol,-51.00\n2026-03-16,,Stationery,-51.00\n";
    let mut user = user_with(bank, ledger);
    tick_all(&mut user, LEDGER_LIST);
    user.click("2 Suggested");
    user.click("Accept");
    user.sees("1 Suggested");
    user.click("Show what was learned");
    user.sees("4 Matched");
    user.click("2 Open");
    user.sees("ticked, 2026-03-01");

    user.click("Undo");
    user.click("2 Suggested");
    user.click("Accept");
    let report = user.export("report.csv");
    assert!(!report.contains("suggested"), "{report}");
    user.sees("4 Matched");
}

//! The Match screen.

use egui::Key;

use crate::user::User;

const BANK: &str = include_str!("../../fixtures/bank.csv");
const LEDGER: &str = include_str!("../../fixtures/ledger.csv");

pub fn tick_first_row(user: &mut User, grid: &str) {
    user.focus(grid);
    user.press(Key::Home);
    user.press(Key::Space);
}

#[test]
fn a_month_end_is_finished_by_hand_and_outlasts_a_new_export() {
    let mut user = User::new();
    let bank = format!("{BANK}2026-03-31,,Card Garden centre,-45.67,14135.04\n");
    let ledger = format!("{LEDGER}2026-03-30,,Garden centre,45.76,\n");
    user.write("bank.csv", &bank);
    user.write("ledger.csv", &ledger);
    user.click("Go to Match");
    user.enter_path("Bank", "bank.csv");
    user.enter_path("Ledger", "ledger.csv");
    // The refund comes too late for this, and so is left to be matched by hand.
    user.fill("Days apart", "7");
    user.press(Key::Enter);
    user.click("Run: Match");
    user.sees("7 open items, 1 suggestion and 2 amount breaks");
    user.sees("Unexplained: 0.00");

    user.fill("Search the bank", "210.00");
    user.fill("Search the ledger", "210.00");
    tick_first_row(&mut user, "Open at the bank, rows");
    tick_first_row(&mut user, "Open in the ledger, rows");
    user.click("Match these");
    user.fill("Search the bank", "charge");
    tick_first_row(&mut user, "Open at the bank, rows");
    user.fill("Category", "Fees");
    user.press(Key::Enter);
    user.fill("Search the bank", " ");

    user.click("1 Suggested");
    user.sees("two digits swapped");
    user.sees("No other row comes close.");
    user.click("Reject");
    user.sees("7 open items and 2 amount breaks");
    user.click("Undo");
    user.click("Accept");
    user.sees("5 open items and 3 amount breaks");

    // The new export has the same rows in reverse, in the European notation.
    let mut rows: Vec<_> = ledger.lines().collect();
    rows[1..].reverse();
    user.write(
        "ledger.csv",
        &rows.join("\n").replace(',', ";").replace('.', ","),
    );
    user.press(Key::F5);
    user.sees("5 open items and 3 amount breaks");
    let report = user.export("march.csv");
    assert_eq!(report.matches(",by hand,").count(), 4, "{report}");
    assert_eq!(report.matches(",Fees,").count(), 1, "{report}");
}

#[test]
fn a_typed_balance_ends_the_proof_and_the_entries_go_out_with_the_report() {
    let mut user = User::new();
    user.write("bank.csv", BANK);
    user.write("ledger.csv", LEDGER);
    user.click("Go to Match");
    user.enter_path("Bank", "bank.csv");
    user.enter_path("Ledger", "ledger.csv");
    user.click("Run: Match");
    user.sees("the ledger should close at 13,785.29");

    for (typed, shown) in [
        ("soon", "Type an amount"),
        ("13,700", "leave 85.29 unreconciled"),
        ("13,785.29 CR", "leave 27,570.58 unreconciled"),
        ("13,785.29 DR", "Unreconciled: 0.00"),
        ("13,700", "leave 85.29 unreconciled"),
        ("13785,29", "Unreconciled: 0.00"),
    ] {
        user.focus("Type the ledger closing balance");
        user.press_with(egui::Modifiers::COMMAND, Key::A);
        user.type_text(typed);
        user.press(Key::Enter);
        user.sees(shown);
    }
    user.click("Heading…");
    user.fill("Account", "1010");
    user.press(Key::Enter);
    user.press(Key::Escape);

    user.click("Export…");
    user.click("Also the entries to post, as CSV");
    user.enter_path("Export to", "march.html");
    user.sees("The entries to post are in march-journal.csv");
    assert!(user.read("march.html").contains("Adjusted bank balance"));
    assert!(user.read("march-journal.csv").contains(",1010,,18.50,"));
}

use egui::Key;

use crate::user::User;

#[test]
fn a_month_end_is_finished_by_hand_and_outlasts_a_new_export() {
    let (bank, ledger) = (
        include_str!("../../fixtures/bank.csv"),
        include_str!("../../fixtures/ledger.csv"),
    );
    let mut user = User::new();
    user.write("bank.csv", bank);
    user.write("ledger.csv", ledger);
    user.click("Go to Match");
    user.enter_path("Bank", "bank.csv");
    user.enter_path("Ledger", "ledger.csv");
    user.click("Run: Match");
    user.sees("7 open items, 1 suggestion and 2 amount breaks");
    user.sees("Unexplained: 0.00");

    user.fill("Search", "210.00");
    for grid in ["Open at the bank, rows", "Open in the ledger, rows"] {
        user.focus(grid);
        user.press(Key::Home);
        user.press(Key::Space);
    }
    user.click("Match these");
    user.fill("Search", "charge");
    user.focus("Open at the bank, rows");
    user.press(Key::Home);
    user.press(Key::Space);
    user.fill("Category", "Fees");
    user.press(Key::Enter);
    user.fill("Search", " ");

    user.click("3 Suggested");
    user.click("Reject");
    user.sees("8 open items and 2 amount breaks");
    user.click("Undo");
    user.click("Accept");
    user.sees("5 open items and 2 amount breaks");

    let mut rows: Vec<_> = ledger.lines().collect();
    rows[1..].reverse();
    user.write(
        "ledger.csv",
        &rows.join("\n").replace(',', ";").replace('.', ","),
    );
    user.press(Key::F5);
    user.sees("5 open items and 2 amount breaks");
    let report = user.export("march.csv");
    assert_eq!(
        (
            report.matches(",by hand,").count(),
            report.matches(",Fees,").count()
        ),
        (5, 1),
        "{report}"
    );
}

use egui::Key;

use crate::user::User;

const MARCH: &str = "account,holder,balance\nA1,Alder,10.00\nA2,Birch,20.00\nA3,Cedar,30.00\n";
const APRIL: &str = "account,holder,balance\nA4,Delta,1.00\nA2,Birch,25.50\nA1,Alder,10\n";

pub fn compared() -> User {
    let mut user = User::with(&[("march.csv", MARCH), ("april.csv", APRIL)]);
    user.click("Run: Compare");
    user
}

#[test]
fn two_files_and_one_click_give_a_result() {
    let user = compared();
    user.sees("3 of 4 accounts differ, by 23.50 in all");
    user.sees("Changed, A2, -5.50, 20.00 › 25.50, Birch");
    user.sees("3, Birch, 25.50");
}

#[test]
fn the_figures_filter_and_the_filter_exports() {
    let mut user = compared();
    user.click("1 Only in april.csv");
    user.sees("Only in april.csv, A4");
    user.sees_no("Changed, A2");
    user.click("Equal: 25.0%");
    user.sees("Equal, A1");
    assert_eq!(user.export("whole.txt"), "A2\nA3\nA4\n");
    user.click("Export…");
    user.click("Only what is shown");
    user.enter_path("Export to", "shown.csv");
    assert!(user.read("shown.csv").ends_with("equal,2,4,A1,Alder,10,,,,\n"));
}

#[test]
fn paths_are_typed_headers_pick_the_key_and_sides_swap() {
    let mut user = User::with(&[]);
    std::fs::write(user.path("march.csv"), MARCH).unwrap();
    std::fs::write(user.path("april.csv"), APRIL).unwrap();
    user.enter_path("First file", "march.csv");
    user.enter_path("Second file", "missing.csv");
    user.sees("Cannot open");
    user.enter_path("Second file", "april.csv");
    user.sees("2, A4, Delta, 1.00");
    user.click("holder in First file");
    user.click("Swap sides");
    user.press(Key::F5);
    user.sees("april.csv and march.csv, by holder");
    user.sees("by -23.50 in all");
}

#[test]
fn questions_are_answered_with_a_click() {
    let mut user = User::with(&[
        ("a.csv", "id,date,Balance\nx1,2026-01-02,5.00\n"),
        ("b.csv", "id;date;Saldo\nx1;01/02/2026;5,00\n"),
    ]);
    user.click("Use these pairs");
    user.click("Run: Compare");
    user.click("2 January 2026");
    user.sees("No differences in 1 key");
}

#[test]
fn a_guess_is_a_control_with_a_live_preview() {
    let mut user = User::with(&[("a.csv", "Statement\n\nid,amount\n1,5.00\n2,1.00\nTotal,6.00\n")]);
    user.sees("Skipped, a total");
    user.click("Reading of First file");
    user.click("Read totals and notes at the end as rows");
    user.sees("6, Total, 6.00");
    user.click("Separator");
    user.click("None: a list");
    user.sees("one entry a line");
}

#[test]
fn the_grids_reach_their_last_rows_exactly() {
    let rows = |shift: usize| {
        format!("id,n\n{}", (0..150_000).map(|n| format!("k{:06},{}\n", n.max(100_000), n + shift)).collect::<String>())
    };
    let mut user = User::with(&[("a.csv", &rows(0)), ("b.csv", &rows(500_000))]);
    user.click("id in First file");
    user.click("Run: Compare");
    user.sees("100,001 rows");
    user.click("Rows in a.csv");
    user.press(Key::End);
    user.sees("100,001, 99999");
    user.click("Changed, k100001");
    user.press(Key::End);
    user.sees("Changed, k149999");
}

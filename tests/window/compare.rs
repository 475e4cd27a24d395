//! The Compare screen, and what all task screens share: sources, saved jobs and settings.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use crate::user::User;

const MARCH: &str = "account,holder,balance\nA1,Alder,10.00\nA2,Birch,20.00\nA3,Cedar,30.00\n";
const APRIL: &str = "account,holder,balance\nA4,Delta,1.00\nA2,Birch,25.50\nA1,Alder,10\n";

/// Returns a user who has compared March with April.
fn compared() -> User {
    let mut user = User::with_files(&[("march.csv", MARCH), ("april.csv", APRIL)]);
    user.click("Run: Compare");
    user
}

#[test]
fn two_files_and_one_click_give_a_result() {
    let user = compared();
    user.sees("3 of 4 accounts differ, by 23.50 in all");
    user.sees("Changed, A2, -5.50, 20.00 › 25.50, Birch");
    user.sees("3, 25.50, Birch");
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
    assert!(
        user.read("shown.csv")
            .ends_with("equal,2,4,A1,Alder,10,,,,\n")
    );
}

#[test]
fn paths_are_typed_headers_pick_the_key_and_sides_swap() {
    let mut user = User::new();
    user.click("Start Compare");
    user.write("march.csv", MARCH);
    user.write("april.csv", APRIL);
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
    let mut user = User::with_files(&[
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
    let mut user = User::with_files(&[(
        "a.csv",
        "Statement\n\nid,amount\n1,5.00\n2,1.00\nTotal,6.00\n",
    )]);
    user.sees("Skipped, a total");
    user.click("Reading of First file");
    user.click("Read totals and notes at the end as rows");
    user.sees("6, Total, 6.00");
    user.click("Delimiter");
    user.click("None: a list");
    user.sees("one entry a line");
}

#[test]
fn the_grids_reach_their_last_rows_exactly() {
    // The first 100,001 rows share one key, and each of the others has its own.
    let file_counting_from = |first_value: usize| {
        let mut text = String::from("id,n\n");
        for row in 0..150_000 {
            text += &format!("k{:06},{}\n", row.max(100_000), first_value + row);
        }
        text
    };
    let mut user = User::with_files(&[
        ("a.csv", &file_counting_from(0)),
        ("b.csv", &file_counting_from(500_000)),
    ]);
    user.click("id in First file");
    user.click("Run: Compare");
    user.sees("100,001 rows");
    user.focus("Rows in a.csv");
    user.press(Key::End);
    user.sees("100,001, 99999");
    user.click("Changed, k100001");
    user.press(Key::End);
    user.sees("Changed, k149999");
}

#[test]
fn an_analyst_searches_sorts_filters_by_chart_and_copies() {
    let mut user = User::new();
    user.click("Sample of Compare");
    user.sees("24 accounts shown");
    user.fill("Search", "harbour TEXTILES");
    user.sees("Changed, 0040015321");
    user.click("Clear filters");
    user.click("First less second in Keys");
    user.press(Key::F8);
    user.press_with(Modifiers::SHIFT, Key::F8);
    assert!(
        user.copy_from("Keys")
            .contains("\nOnly in accounts-march.csv\t0040016007\t\"38,709.67\"\t")
    );
    user.click("status: 5");
    user.sees("5 accounts shown");
    user.click("Clear filters");
    user.click("10,000 to 100,000: 2 accounts");
    user.sees("2 accounts shown");
    user.click("Clear filters");
    user.click("View…");
    user.click("Every row, side by side");
    user.click("Hide unchanged columns");
    user.fill("Row number", "24");
    user.sees_no("EUR, EUR");
    user.sees("24 rows shown");
}

#[test]
fn each_explanation_offers_its_fix() {
    let mut first = String::from("id,amount,updated_at\n");
    let mut second = first.clone();
    for number in 1..=8 {
        first += &format!("00{number},{number}.50,mon\n");
        second += &format!("{number},-{number}.50,tue\n");
    }
    let mut user = User::with_files(&[("a.csv", &first), ("b.csv", &second)]);
    user.click("Run: Compare");
    user.sees("16 unmatched keys differ only in leading zeros");
    user.click("Ignore leading zeros");
    user.sees("In 8 rows, amount is equal but for its sign");
    user.click("Flip the signs of b.csv");
    user.sees("updated_at differs in every row");
    user.click("Ignore it");
    user.sees("No differences in 8 keys");
}

#[test]
fn a_saved_job_keeps_its_notes_and_takes_next_months_file() {
    let mut user = compared();
    user.click("Reviewed");
    user.fill("Note", "Interest, confirmed");
    user.press_with(Modifiers::COMMAND, Key::S);
    user.enter_path("Save to", "month.toml");
    assert!(
        user.export("report.csv")
            .contains(",yes,\"Interest, confirmed\"\n")
    );

    let mut user = user.restart();
    user.click("month");
    user.sees("Changed, A2, Reviewed. Interest, confirmed");
    user.write("april.csv", &APRIL.replace("25.50", "126.50"));
    user.waits_for("Changed since this run: april.csv");
    user.click("Run again");
    user.sees("Changed, A2, Interest, confirmed");

    user.write("may.csv", "account,holder\nA1,Alder\n");
    user.click("Files and settings");
    user.enter_path("Second file", "may.csv");
    user.sees("may.csv has no column \"balance\"");
    user.click("Go on without balance");
    user.click("Run: Compare");
    user.sees("2 of 3 accounts differ");
}

#[test]
fn the_theme_is_remembered_in_private() {
    let mut user = User::new();
    user.click("Appearance…");
    user.click("Theme");
    user.click("Light");
    let user = user.restart();
    assert_eq!(user.window.ctx.theme(), egui::Theme::Light);
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        const GROUP_AND_OTHERS: u32 = 0o077;
        let settings = user.path("home/settings.toml").metadata().unwrap();
        assert_eq!(settings.mode() & GROUP_AND_OTHERS, 0);
    }
}

#[test]
fn notes_outlive_a_run_that_fails() {
    let mut user = compared();
    user.fill("Note", "Interest");
    user.write("april.csv", &format!("{APRIL}\"open"));
    user.press(Key::F5);
    user.sees("never closed");
    user.write("april.csv", APRIL);
    user.press(Key::F5);
    user.sees("Changed, A2, Interest");
}

#[test]
fn a_path_that_was_typed_and_left_is_the_one_that_runs() {
    let mut user = User::with_files(&[("a.csv", MARCH), ("b.csv", MARCH)]);
    user.write("c.csv", &MARCH.replace("30.00", "31.00"));
    user.fill("Second file", &user.path("c.csv").display().to_string());
    user.press_with(Modifiers::COMMAND, Key::Num3);
    user.press_with(Modifiers::COMMAND, Key::Num1);
    user.click("Run: Compare");
    user.sees("1 of 3 accounts differ");
}

#[test]
fn a_small_window_still_has_rows_and_no_control_on_top_of_another() {
    let mut user = User::new();
    user.resize(880.0, 424.0);
    user.click("Sample of Compare");
    // The fifth row, which needs the page to be higher than the window.
    user.sees("0040015321");
    let place = |name| user.window.get_by_label(name).rect();
    assert!(place("Not reviewed").right() < place("View…").left());
    assert!(place("Export…").right() < 880.0);
    user.sees_no("0 of 24 reviewed");
}

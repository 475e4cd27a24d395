//! The Statements screen.

use egui::vec2;
use egui_kittest::kittest::Queryable;

use crate::user::User;

#[test]
fn a_range_is_dragged_and_exported_and_a_restated_row_leads_to_its_files() {
    let mut user = User::new();
    user.click("Sample of Statements");
    user.sees("from 3 files; 1 restated");
    user.sees("No file covers 2026-03-");
    let timeline = user.window.get_by_label("Timeline of the files").rect();
    let last_third = timeline.right_center() - vec2(timeline.width() / 3.0, 0.0);
    let end = timeline.right_center() - vec2(4.0, 0.0);
    user.drag(last_third, end);
    user.click("Export…");
    user.click("Only what is shown");
    user.enter_path("Export to", "range.csv");
    let range = user.read("range.csv");
    let rows: Vec<_> = range.lines().skip(1).collect();
    assert!(!rows.is_empty());
    assert!(rows.iter().all(|row| row.starts_with("2026-04-")));
    user.fill("Search", "no such payee");
    user.sees(": 0 rows");
    user.fill("Search", " ");

    user.click("Timeline of the files");
    user.click("1 Restated");
    user.sees("january-corrected.csv, line");
    user.click("Compare the two files");
    user.sees("january.csv and january-corrected.csv");
    user.click("Go to Statements");
    user.click(" Rows");
    user.click("Archive 1 file");
    assert!(
        user.path("home/samples/statements/archive/january.csv")
            .exists()
    );
    user.sees_no("1 restated");
}

#[test]
fn a_doubtful_overlap_is_settled_with_a_click() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("s")).unwrap();
    for (name, rows) in [
        ("s/a.csv", "2026-01-02,1\n2026-01-09,2\n"),
        ("s/b.csv", "2026-01-01,5\n2026-01-12,6\n"),
    ] {
        std::fs::write(folder.path().join(name), format!("date,amount\n{rows}")).unwrap();
    }
    let mut user = User::in_folder(folder, &["s"]);
    user.sees("Use b.csv, and drop the rows of a.csv for those days");
    user.click("They are different accounts");
    user.sees("4 rows from 2 files of 2 accounts");
}

#[test]
fn a_comparison_keeps_the_one_account_that_the_job_takes() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("s")).unwrap();
    let rows = "date,account,amount\n2026-01-02,Giro,1.00\n2026-01-03,Visa,2.00\n";
    std::fs::write(folder.path().join("s/a.csv"), rows).unwrap();
    let ledger = "date,account,amount\n2026-01-03,Visa,2.00\n";
    std::fs::write(folder.path().join("ledger.csv"), ledger).unwrap();
    let saved = std::process::Command::new(env!("CARGO_BIN_EXE_tieout"))
        .args([
            "statements",
            "s",
            "--only-account",
            "Visa",
            "--save",
            "job.toml",
        ])
        .current_dir(folder.path())
        .env("TIEOUT_HOME", folder.path().join("home"))
        .output();
    assert!(saved.unwrap().status.success());

    let mut user = User::in_folder(folder, &["job.toml"]);
    user.sees("1 row from 1 file");
    user.click("Compare with…");
    user.enter_path("Second file", "ledger.csv");
    user.click("Run: Compare");
    user.sees("No differences");
}

fn user_with_statements(files: &[(&str, &str)]) -> User {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("s")).unwrap();
    let now = std::time::SystemTime::now();
    for (days, (name, text)) in (0..).zip(files.iter().rev()) {
        let path = folder.path().join("s").join(name);
        std::fs::write(&path, text).unwrap();
        let file = std::fs::File::options().write(true).open(path).unwrap();
        file.set_modified(now - std::time::Duration::from_secs(days * 86_400))
            .unwrap();
    }
    User::in_folder(folder, &["s"])
}

#[test]
fn a_balance_break_is_an_item_that_leads_to_its_row() {
    let mut user = user_with_statements(&[
        (
            "jan.csv",
            "date,payee,amount,balance\n2026-01-02,Early,10.00,110.00\n2026-01-15,Rent,-5.00,105.00\n2026-01-30,Late,20.00,125.00\n",
        ),
        (
            "feb.csv",
            "date,payee,amount,balance\n2026-02-02,Broken,1.00,146.00\n2026-02-15,Rent,-5.00,141.00\n2026-02-27,Last,2.00,143.00\n",
        ),
    ]);
    user.sees("feb.csv, line 2, shows 146.00, but 126.00 was expected");
    user.sees("Early");
    user.click("Show the rows");
    user.sees("Late");
    user.sees_no("Early");
    user.sees("Broken");
}

#[test]
fn a_restated_row_shows_its_old_and_its_new_value() {
    let statement = |fee| {
        format!(
            "date,payee,amount\n2026-01-02,Rent,-500.00\n2026-01-05,Pay,900.00\n2026-01-09,Shop,-7.00\n\
            2026-01-15,Fee,{fee}\n2026-01-15,Bus,-2.00\n2026-01-20,Cafe,-3.00\n2026-01-30,Gym,-30.00\n"
        )
    };
    let mut user = user_with_statements(&[
        ("old.csv", &statement("-12.50")),
        ("new.csv", &statement("-13.75")),
    ]);
    user.sees("changed or withdrawn 1 row");
    user.click("Show the rows");
    user.sees("-12.50");
    user.sees("-13.75");
    user.sees("new.csv, line 5");
}

#[test]
fn the_two_files_of_a_restated_row_are_compared_on_the_days_that_both_cover() {
    let statement = |days: std::ops::Range<usize>, fee: &str| {
        let mut text = "date,payee,amount\n".to_owned();
        for day in days {
            let amount = if day == 15 { fee } else { "-1.00" };
            text += &format!("2026-01-{day:02},Shop {day},{amount}\n");
        }
        text
    };
    let mut user = user_with_statements(&[
        ("old.csv", &statement(1..21, "-12.50")),
        ("new.csv", &statement(11..31, "-13.75")),
    ]);
    user.click("1 Restated");
    user.click("Compare the two files");
    user.waits_for("old.csv: 10 rows");
    user.sees("new.csv: 10 rows");
}

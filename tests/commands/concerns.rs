//! No all-clear while a concern stands, and the balances that files state.

use serde_json::json;

use crate::folder::Folder;

const ROWS: &str = "date,description,amount\n2026-05-04,Rent,-700.00\n2026-05-06,Fees,950.50\n";

/// Returns two files with the same rows. The second has a total that does not add up.
fn with_wrong_total() -> Folder {
    Folder::pair(ROWS, &format!("{ROWS},Total,999.00\n"))
}

fn statement(opening: &str, closing: &str) -> String {
    format!(
        "date,description,amount\n2026-05-01,Opening balance,{opening}\n\
         2026-05-04,Rent,-700.00\n2026-05-06,Fees,950.50\n2026-05-31,Closing balance,{closing}\n"
    )
}

#[test]
fn a_concern_fails_a_comparison_and_a_match_until_it_is_accepted() {
    let folder = with_wrong_total();
    for (verb, all_clear) in [
        ("compare", "No differences"),
        ("match", "Everything is matched"),
    ] {
        for (options, code) in [
            ("", 1),
            ("--accept gap", 1),
            ("--accept 1=total_mismatch", 1),
            ("--accept 2=total_mismatch", 0),
            ("--accept gap --accept total_mismatch", 0),
        ] {
            let run = folder.run(&format!("{verb} a.csv b.csv {options}"));
            assert_eq!(run.code, code, "{verb} {options}: {}", run.err);
            assert_eq!(run.err.contains(all_clear), code == 0, "{}", run.err);
            assert!(run.err.contains("999.00"), "{}", run.err);
        }
    }
    let accepted = folder.json("compare a.csv b.csv --accept total_mismatch");
    assert_eq!(accepted["concerns"], json!([]));
    assert_eq!(accepted["accepted_concerns"][0]["source"], "b.csv");
    assert_eq!(folder.run("inspect b.csv").code, 0);
    folder.fails("compare a.csv b.csv --accept all", &["gap, incomplete"]);
}

#[test]
fn saved_jobs_watches_reports_and_the_history_know_of_concerns() {
    let folder = with_wrong_total();
    folder.run("compare a.csv b.csv -o out.html --save job.toml");
    assert_eq!(folder.run("watch job.toml --once --settle 0").code, 1);
    assert_eq!(folder.run("run job.toml").code, 1);
    let page = folder.read("out.html");
    assert!(page.contains("<h2>Concerns</h2>") && !page.contains("No differences"));
    let runs = folder.json("history");
    let expected = json!([{"kind": "total_mismatch", "source": "b.csv"}]);
    assert_eq!(runs["runs"][1]["concerns"], expected);
    assert!(!runs.to_string().contains("999"));

    assert_eq!(folder.run("run job.toml --accept 2=total_mismatch").code, 0);
    assert!(folder.read("out.html").contains("<dt>Accepted</dt>"));
    folder.run("compare a.csv b.csv --accept total_mismatch --save accepting.toml");
    assert_eq!(folder.run("run accepting.toml").code, 0);
}

#[test]
fn a_concern_about_what_still_exists_holds_a_delete_list() {
    let folder = Folder::pair(
        "id,amount\nK1,1.00\nK2,2.00\nK3,4.00\n",
        "id,amount\nK1,1.00\nK2,2.00\nTotal,7.00\n",
    );
    let subtract = "subtract a.csv b.csv --key id";
    folder.stops(subtract, 3, &["still exist", "b.csv", "total_mismatch"]);
    for release in ["--force", "--accept total_mismatch"] {
        let run = folder.run(&format!("{subtract} {release}"));
        assert!(run.code == 0 && run.out.contains("K3"), "{}", run.err);
    }
}

#[test]
fn equal_rows_between_other_balances_are_no_all_clear() {
    let folder = Folder::pair(
        &statement("1000.00", "1250.50"),
        &statement("2000.00", "2250.50"),
    );
    assert_eq!(folder.run("compare a.csv b.csv").code, 1);
    let summary = folder.json("compare a.csv b.csv");
    assert_eq!(summary["sources"][1]["closing_balance"], "2250.50");
    assert_eq!(
        summary["concerns"][0]["message"],
        "Its opening balance is 2,000.00, but that of a.csv is 1,000.00."
    );
    assert_eq!(
        folder
            .run("compare a.csv b.csv --accept balance_mismatch")
            .code,
        0
    );
    folder.write("b.csv", statement("1000", "1250.5"));
    assert_eq!(folder.run("compare a.csv b.csv").code, 0);
    folder.write("b.csv", ROWS);
    assert_eq!(folder.run("compare a.csv b.csv").code, 0);
    assert_eq!(
        folder.json("match a.csv b.csv")["sources"][0]["opening_balance"],
        "1000.00"
    );
}

#[test]
fn a_running_balance_gives_the_ends_and_is_not_added_up_nor_are_codes() {
    let text = "date,document,amount,balance\n2026-05-04,4711,-700.00,300.00\n\
                2026-05-06,4712,950.50,1250.50\n2026-05-07,4713,-0.50,1250.00\n";
    let folder = Folder::with(&[("a.csv", text), ("bank/may.csv", text)]);
    for source in ["a.csv", "bank"] {
        let found = folder.json(&format!("inspect {source}"));
        assert_eq!(found["opening_balance"], "1000.00", "{source}");
        assert_eq!(found["closing_balance"], "1250.00");
        assert_eq!(
            found["columns"][1],
            json!({"name": "document", "kind": "text"})
        );
        assert_eq!(found["columns"][2]["sum"], "250.00");
        assert_eq!(found["columns"][3]["kind"], "amount");
        assert_eq!(found["columns"][3].get("sum"), None);
    }
}

//! A match's own rules, its categories, and what it has learned.

use crate::folder::{Folder, fixture, lines};

/// Makes both files from rows that are separated by `;`. A row that starts `5,` is of 5 March 2026.
fn books(bank: &str, ledger: &str) -> Folder {
    let book = |rows: &str| {
        let mut text = String::from("date,batch,description,amount\n");
        for row in rows.split_terminator(';') {
            let (day, rest) = row.split_once(',').unwrap();
            text += &format!("2026-03-{day:0>2},{rest}\n");
        }
        text
    };
    Folder::with(&[("bank.csv", &book(bank)), ("ledger.csv", &book(ledger))])
}

/// Runs a command, and returns these columns of each row of its report.
fn report<const N: usize>(folder: &Folder, command: &str, names: [&str; N]) -> Vec<[String; N]> {
    let run = folder.run(command);
    assert!(run.code < 2, "{}", run.err);
    let mut reader = csv::Reader::from_reader(run.out.as_bytes());
    let header = reader.headers().unwrap().clone();
    let positions = names.map(|name| header.iter().position(|title| title == name).unwrap());
    let rows = reader.records().map(Result::unwrap);
    rows.map(|row| positions.map(|position| row[position].to_owned()))
        .collect()
}

/// Returns each match that a rule has made as its status and its rows: `b1` is the bank's first.
fn by_rules(folder: &Folder, rules: &[&str]) -> String {
    let flags: String = rules
        .iter()
        .map(|rule| format!(" --rule '{rule}'"))
        .collect();
    let command = format!("match bank.csv ledger.csv{flags}");
    let columns = ["match_pass", "status", "match", "source", "line"];
    let mut rows = report(folder, &command, columns);
    rows.retain(|[pass, ..]| pass == "rule");
    let mut matches = Vec::new();
    for rows in rows.chunk_by(|a, b| a[2] == b[2]) {
        let mut words = rows[0][1].clone();
        for [.., source, line] in rows {
            let side = if source == "1" { 'b' } else { 'l' };
            words += &format!(" {side}{}", line.parse::<u32>().unwrap() - 1);
        }
        matches.push(words);
    }
    matches.sort();
    matches.join(", ")
}

#[track_caller]
fn check(bank: &str, ledger: &str, rule: &str, expected: &str) {
    let rule = rule.replace("BATCH", r#"columns=[{bank="batch", ledger="Batch"}]"#);
    assert_eq!(by_rules(&books(bank, ledger), &[&rule]), expected);
}

#[test]
fn columns_agree_but_for_case_and_spacing() {
    check("1,a b,x,5", "28,AB,y,5;1,c,y,5", "BATCH", "matched b1 l1");
    check("1,a,x,5", "1,b,y,5", "BATCH", "");
    check("1,,x,5", "1,,y,5", "BATCH", "");
    check("1,007,x,5", "1,7,y,5;1,a,y,6", "BATCH", "");
}

#[test]
fn words_keep_a_rule_to_some_rows() {
    let rule = r#"bank_contains="fuel harb", ledger_contains="petrol""#;
    let bank = "1,,HARBOUR 0412 FUEL,5;1,,BIOFUEL HARBOUR,5";
    check(bank, "1,,Paper,5;9,,Petrol,5", rule, "matched b1 l2");
}

#[test]
fn days_and_allowances_hold_exactly() {
    check("4,,x,5", "1,,y,5", "days=3", "matched b1 l1");
    check("1,,x,5", "5,,y,5", "days=3", "");
    check(
        "1,,x,9.50",
        "1,,y,10",
        r#"tolerance="0.5""#,
        "tolerated b1 l1",
    );
    check("1,,x,9.49", "1,,y,10", r#"tolerance="0.5""#, "");
    check(
        "1,,x,97.50",
        "1,,y,100",
        r#"percent="2.5""#,
        "tolerated b1 l1",
    );
    check("1,,x,97.49", "1,,y,100", r#"percent="2.5""#, "");
    check("1,,x,-1", "1,,y,1", r#"tolerance="5""#, "");
    check("1,,x,5", "1,,y,5", "suggest=true", "suggested b1 l1");
}

#[test]
fn a_side_is_added_up_by_key_or_by_day() {
    let several = "1,a,y,4;2,a,y,5;2,b,y,9";
    check(
        "3,a,x,9",
        several,
        r#"BATCH, group="ledger""#,
        "matched b1 l1 l2",
    );
    check(
        several,
        "3,a,x,9",
        r#"BATCH, group="bank""#,
        "matched b1 b2 l1",
    );
    let per_day = r#"group="ledger", per_day=true, days=1"#;
    check(
        "2,,x,4;3,,x,14",
        several,
        per_day,
        "matched b1 l1, matched b2 l2 l3",
    );
}

#[test]
fn a_tie_is_left_to_what_comes_later() {
    check("1,,x,5", "1,,y,5;2,,z,5", "days=3", "");
    check("1,,x,5;1,,x,5", "1,,y,5", "days=3", "");
    check(
        "2,,x,5;9,,x,5",
        "1,,y,5;8,,y,5",
        "days=3",
        "matched b1 l1, matched b2 l2",
    );

    let folder = books("2,,Garcia,50", "1,,Okafor,50;1,,Garcia,50");
    let command = "match bank.csv ledger.csv --rule days=3";
    let rows = report(&folder, command, ["status", "description"]);
    assert_eq!(rows[0], ["open", "Okafor"]);
    assert_eq!(rows[2], ["matched", "Garcia"]);
}

#[test]
fn rules_are_followed_in_order_and_named_in_the_reason() {
    let folder = books("2,a,x,5", "2,b,y,5;9,a,y,4.90");
    let by_batch = r#"name="Fees", columns=[{bank="2", ledger="2"}], tolerance="1""#;
    assert_eq!(by_rules(&folder, &["days=0", by_batch]), "matched b1 l1");
    assert_eq!(by_rules(&folder, &[by_batch, "days=0"]), "tolerated b1 l2");

    let command = format!("match bank.csv ledger.csv --rule '{by_batch}'");
    let [why] = report(&folder, &command, ["match_why"]).pop().unwrap();
    assert_eq!(why, "rule 1 (Fees), 0.10 apart, 7 days earlier");
    folder.run(&format!("{command} -o report.html"));
    let cover = folder.read("report.html");
    assert!(cover.contains("1. Fees: Match one bank row"), "{cover}");
}

#[test]
fn a_rule_never_matches_across_currencies() {
    let book = |currency| format!("date,amount,currency\n2026-03-01,5.00,{currency}\n");
    let folder = Folder::with(&[("bank.csv", &book("EUR")), ("ledger.csv", &book("USD"))]);
    assert_eq!(by_rules(&folder, &["days=3"]), "");
}

#[test]
fn a_rule_that_cannot_be_followed_is_named() {
    let folder = books("1,,x,5", "1,,y,5");
    let cases = [
        (
            r#"columns=[{bank="batch", ledger="lot"}]"#,
            "\"lot\", which ledger.csv",
        ),
        ("days=400", "366 days"),
        (r#"tolerance="-1""#, "below 0"),
        (r#"percent="100""#, "under 100"),
        ("per_day=true", "a side to group"),
        (r#"bank_contains="*""#, "a word or a number"),
    ];
    for (rule, words) in cases {
        let command = format!("match bank.csv ledger.csv --rule days=1 --rule '{rule}'");
        folder.fails(&command, &["rule 2", words]);
    }
    folder.fails("match bank.csv ledger.csv --rule dys=1", &["--rule", "dys"]);
    folder.fails(
        r#"match bank.csv ledger.csv --category 'contains="", category="Fee"'"#,
        &["category rule 1"],
    );
}

#[test]
fn rules_give_one_result_for_any_order_budget_and_threads() {
    const BATCHES: usize = 6000;
    let day = |batch: usize| format!("2026-03-{:02}", 1 + batch % 28);
    // Every seventh payout stands twice, which is a tie.
    let payouts = (0..BATCHES).chain((0..BATCHES).step_by(7));
    let bank = lines(payouts, |n| format!("{},b {n},Payout,{}", day(n), 99 + n));
    let ledger = lines(0..2 * BATCHES, |row| {
        let n = row / 2;
        format!("{},B{n},Sale,{}", day(n), [60, 40 + n][row % 2])
    });
    let folder = Folder::with(&[]);
    let mut results = Vec::new();
    for (is_reversed, budget) in [(false, "--threads 1"), (true, "--threads 3 --memory 16MiB")] {
        for (name, text) in [("bank.csv", &bank), ("ledger.csv", &ledger)] {
            let mut rows: Vec<&str> = text.lines().collect();
            if is_reversed {
                rows.reverse();
            }
            folder.write(name, format!("date,lot,text,amount\n{}\n", rows.join("\n")));
        }
        let rule = r#"columns=[{bank="lot", ledger="lot"}], group="ledger", tolerance="1""#;
        let command = format!("match bank.csv ledger.csv --rule '{rule}' {budget}");
        let mut rows = report(&folder, &command, ["match_pass", "status", "lot", "amount"]);
        rows.retain(|[pass, ..]| pass == "rule");
        results.push(rows);
    }
    assert_eq!(results[0].len(), 3 * (BATCHES - BATCHES.div_ceil(7)));
    assert!(results[0] == results[1]);
}

const FEES: &str = r#"--category 'contains="account fee", money="out", category="Bank fee"'"#;

fn statuses(folder: &Folder, options: &str) -> Vec<String> {
    let command = format!("match bank.csv ledger.csv {options}");
    report(folder, &command, ["status"]).concat()
}

#[test]
fn a_category_goes_to_open_lines_of_its_side_sign_and_words() {
    let bank = "1,,FEE 03/26 ACCOUNT 12,-7;2,,Account fee refund,3;3,,Account coffee,-11";
    let folder = books(bank, "4,,Account fee,-400");
    let command = format!("match bank.csv ledger.csv {FEES}");
    let categories = report(&folder, &command, ["match_category"]).concat();
    assert_eq!(categories, ["Bank fee", "", "", ""]);
    assert_eq!(statuses(&folder, FEES), ["open"; 4]);
}

#[test]
fn a_line_with_a_category_still_matches_once_it_is_posted() {
    let folder = books("30,,Account fee,-18.50", "30,,Bank charges,-18.50");
    let command = format!("match bank.csv ledger.csv {FEES}");
    let rows = report(&folder, &command, ["status", "match_category"]);
    assert_eq!(rows, [["matched", ""]; 2]);
}

#[test]
fn a_line_with_a_category_is_in_no_sum_and_no_weak_suggestion() {
    let cases = [
        ("9,,Account fee,-118.57", "8,,Account fee,-118.75"),
        ("9,,Account fee,-118.57", "8,,Paper,-100.20;8,,Paper,-18.37"),
        ("9,,Account fee,-18.50", "8,,Paper,-18.50;9,,Stamps,-18.50"),
    ];
    for (bank, ledger) in cases {
        let folder = books(bank, ledger);
        let is_all_open = |options| statuses(&folder, options).iter().all(|it| it == "open");
        assert!(!is_all_open(""), "{ledger}");
        assert!(is_all_open(FEES), "{ledger}");
    }
}

#[test]
fn a_lesson_decides_next_months_tie() {
    let folder = books(
        "9,,HARBOUR FUEL 0517,-64;9,,QUILL STORES 0517,-64",
        "7,,Stationery,-64;7,,Petrol,-64",
    );
    folder.run("match bank.csv ledger.csv --save job.toml");
    let has_pair = |ledger: &str| {
        let pair = [["matched", "HARBOUR FUEL 0517"], ["matched", ledger]];
        let rows = report(&folder, "run job.toml", ["status", "description", "match"]);
        let mut matches = rows.chunk_by(|a, b| a[2] == b[2]);
        matches.any(|rows| rows.iter().map(|row| &row[..2]).eq(&pair))
    };
    assert!(!has_pair("Petrol") && !has_pair("Stationery"));
    for ledger in ["Petrol", "Stationery"] {
        let lesson = format!("bank = 'HARBOUR FUEL'\nledger = '{ledger}'\ndays = 2\n");
        let decisions = format!("version = 2\n[[lessons]]\n{lesson}is_match = true\n");
        folder.write("job.decisions.toml", decisions);
        assert!(has_pair(ledger), "{ledger}");
    }
}

#[test]
fn a_decision_that_no_longer_applies_is_listed_unless_it_is_another_months() {
    let folder = Folder::with(&[]);
    let job_file = "frozen/match-v1.toml";
    for name in ["bank.csv", job_file] {
        folder.write(name, fixture(name));
    }
    let ledger = fixture("ledger.csv").replace("Claim settled", "Claim paid");
    folder.write("ledger.csv", ledger);
    let decisions = fixture("frozen/match-v1.decisions.toml")
        + "[notes.'bank|2026-03-20|-1||||gone']\nnote = 'Ask'\n"
        + "[notes.'bank|2025-12-20|-1||||old']\nnote = 'Done'\n";
    folder.write("frozen/match-v1.decisions.toml", decisions);

    let summary = folder.json(&format!("run {job_file}"));
    let lost = summary["lost_decisions"].as_array().unwrap();
    assert_eq!(lost.len(), 2, "{summary}");
    let reason = lost[0]["reason"].as_str().unwrap();
    assert!(
        reason.contains("ledger's row (2026-03-19, 210.00"),
        "{reason}"
    );
    assert!(lost[1]["decision"].as_str().unwrap().contains("Ask"));
    assert_eq!(summary["broken_decisions"], 1);
}

#[test]
fn the_frozen_job_with_rules_and_lessons_opens_whole() {
    let folder = Folder::with(&[]);
    let job_file = "frozen/match-v2.toml";
    for name in [
        "bank.csv",
        "ledger.csv",
        job_file,
        "frozen/match-v2.decisions.toml",
    ] {
        folder.write(name, fixture(name));
    }
    let columns = ["Description", "status", "match_category", "match_why"];
    let rows = report(&folder, &format!("run {job_file}"), columns);
    let row_of = |text: &str| rows.iter().find(|row| row[0].contains(text)).unwrap();
    assert!(row_of("terminal")[3].starts_with("rule 1 (Card takings), 2 ledger rows"));
    assert_eq!(row_of("abroad")[1], "suggested");
    assert_eq!(row_of("account charge")[2], "Bank fee");
    // Its own note stands above the rule for money in.
    assert_eq!(row_of("Interest earned")[2], "Interest");
    assert_eq!(row_of("Insurance refund")[1], "matched");
    assert_ne!(row_of("Window cleaning")[1], "matched");

    let job = tieout::Job::load(folder.path(job_file)).unwrap();
    job.save(folder.path(job_file)).unwrap();
    assert_eq!(tieout::Job::load(folder.path(job_file)).unwrap(), job);
}

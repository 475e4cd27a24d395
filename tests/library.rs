//! The library, through its public items alone.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::civil::date;
use tieout::{
    Amount, Budget, Compare, Control, Correction, DateOrder, Decimal, Delimiter, Header, Job,
    Match, Outcome, Publish, Reading, ResultCell, Source, Statements, Subtract, Task,
};

fn write(folder: &Path, name: &str, text: &str) -> PathBuf {
    let path = folder.join(name);
    fs::write(&path, text).unwrap();
    path
}

fn run(job: &Job) -> Outcome {
    job.run(&Control::default()).unwrap()
}

fn amount(text: &str) -> Amount {
    text.parse().unwrap()
}

fn texts(row: &[ResultCell]) -> Vec<String> {
    row.iter().map(|cell| cell.text().to_owned()).collect()
}

#[test]
fn every_tasks_rows_are_those_of_its_csv_report() {
    let accounts = ["fixtures/accounts-march.csv", "fixtures/accounts-april.csv"];
    let lists = ["fixtures/index.txt", "fixtures/still-exists.txt"];
    let books = ["fixtures/bank.csv", "fixtures/ledger.csv"];
    let mut compare = Job::new(
        Task::Compare(Compare::default().with_sum("balance")),
        accounts,
    );
    compare.key = vec!["account".into()];
    let statements = tempfile::tempdir().unwrap();
    fs::copy(
        "fixtures/statement.csv",
        statements.path().join("march.csv"),
    )
    .unwrap();
    let mut subtract = Subtract::default();
    subtract.keep_near_misses = true;
    let jobs = [
        compare,
        Job::load("fixtures/frozen/compare-v1.toml").unwrap(),
        Job::new(Task::Subtract(subtract), lists),
        Job::new(Task::Match(Box::default()), books),
        Job::new(Task::Statements(Statements::default()), [statements.path()]),
    ];
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.csv");
    for mut job in jobs {
        job.outputs = vec![report.clone()];
        let outcome = run(&job);
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .from_path(&report)
            .unwrap();
        let mut written: Vec<Vec<String>> = reader.deserialize().map(Result::unwrap).collect();

        let columns = outcome.columns().unwrap();
        if !columns.is_empty() {
            assert_eq!(written.remove(0), columns);
        }
        let rows: Vec<_> = outcome.rows().map(|row| texts(&row.unwrap())).collect();
        assert!(!rows.is_empty());
        assert_eq!(rows, written, "{:?}", job.task);
    }
}

#[test]
fn cells_have_their_text_as_written_and_their_own_sources_values() {
    let folder = tempfile::tempdir().unwrap();
    let german = "id;booked;amount;memo\n007;31.01.2026;1.234,50 EUR;=A1\n";
    let english = "id,booked,amount,memo\n007,2026-01-31,1234.75 EUR,=A1\n";
    let files = [
        write(folder.path(), "a.csv", german),
        write(folder.path(), "b.csv", english),
    ];
    let mut job = Job::new(Task::Compare(Compare::default()), files);
    job.key = vec!["id".into()];
    let outcome = run(&job);

    let columns = [
        "status", "source", "line", "id", "booked", "amount", "memo", "changed",
    ];
    assert_eq!(outcome.columns().unwrap(), columns);
    let rows: Vec<_> = outcome.rows().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 2);
    let [_, source, line, id, booked, total, memo, _] = &rows[0][..] else {
        panic!("{rows:?}");
    };
    assert_eq!((source.number(), line.number()), (Some(1), Some(2)));
    assert_eq!((id.text(), id.amount(), id.number()), ("007", None, None));
    assert_eq!(booked.text(), "31.01.2026");
    assert_eq!(booked.date(), Some(date(2026, 1, 31)));
    assert_eq!(total.text(), "1.234,50 EUR");
    assert_eq!(total.amount(), Some(amount("1234.50")));
    assert_eq!(total.currency().unwrap().as_str(), "EUR");
    assert!(total.is_changed() && !booked.is_changed());
    assert_eq!(memo.text(), "=A1");
    assert_eq!(rows[1][5].amount(), Some(amount("1234.75")));
}

#[test]
fn a_key_larger_than_the_budget_streams_and_can_be_left_early() {
    const ROWS: usize = 60_000;
    let folder = tempfile::tempdir().unwrap();
    let mut text = String::from("id,memo\n");
    for number in 0..ROWS {
        writeln!(text, "same,memo {number:090}").unwrap();
    }
    let first = write(folder.path(), "a.csv", &text);
    let second = write(folder.path(), "b.csv", "id,memo\nother,memo\n");
    let mut job = Job::new(Task::Compare(Compare::default()), [first, second]);
    job.key = vec!["id".into()];
    job.budget = Budget::default()
        .with_memory("4MiB".parse().unwrap())
        .with_temp_dir(folder.path());
    let outcome = run(&job);

    assert_eq!(outcome.rows().take(3).count(), 3);
    let rows = outcome.rows();
    drop(outcome);
    assert_eq!(rows.map(Result::unwrap).count(), ROWS + 1);
}

#[test]
fn a_packed_list_has_no_rows() {
    let folder = tempfile::tempdir().unwrap();
    let mut job = Job::new(Task::Pack, ["fixtures/index.txt"]);
    job.publish = Publish::default().with_entity("page");
    job.outputs = vec![folder.path().join("pages.dat")];
    let outcome = run(&job);
    assert!(outcome.columns().unwrap().is_empty());
    assert!(outcome.rows().next().is_none());
}

#[test]
fn options_are_built_by_methods_or_by_assignment_and_survive_saving() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = dunce::canonicalize(temporary.path()).unwrap();
    let mut reading = Reading::default()
        .with_delimiter(Delimiter::Semicolon)
        .with_header(Header::Line(3))
        .with_decimal(Decimal::Comma)
        .with_date_order(DateOrder::Dmy)
        .with_sheet("March");
    let mut correction = Correction::default();
    correction.from = Some(date(2026, 3, 1));
    reading.folder.files.insert("march.csv".into(), correction);

    let compare = Compare::default()
        .with_sum("total")
        .with_ignored("memo")
        .with_text("code")
        .with_tolerance("total", amount("0.05"));
    let mut matching = Match::default()
        .with_days(5)
        .with_tolerance(amount("1.50"))
        .with_carry(folder.join("february.csv"));
    matching.columns[1].amount = Some("Net".into());
    let subtract = Subtract::default().with_spared("/home", "The front page");

    for task in [
        Task::Compare(compare),
        Task::Match(Box::new(matching)),
        Task::Subtract(subtract),
    ] {
        let mut job = Job::new(task, [folder.join("a.csv")]);
        job.sources
            .push(Source::new(folder.join("b.csv")).with_reading(reading.clone()));
        job.rules.ignore_zeros = true;
        job.budget = Budget::default().with_threads(2);
        job.save(folder.join("job.toml")).unwrap();

        let loaded = Job::load(folder.join("job.toml")).unwrap();
        assert_eq!(loaded.task, job.task);
        assert_eq!(loaded.sources, job.sources);
        assert_eq!(loaded.rules, job.rules);
        assert_eq!(loaded.budget, job.budget);
    }
}

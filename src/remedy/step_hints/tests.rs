use std::fs;

use super::*;
use crate::control::Control;
use crate::error::{Error, Question};
use crate::home::Home;
use crate::job::{EqualKeys, History, Job, Suggestions, Task};
use crate::task::compare::Comparison;

/// A comparison of two files.
struct Case {
    job: Job,
    home: Home,
    _folder: tempfile::TempDir,
}

fn table(header: &str, rows: impl Iterator<Item = usize>, row: impl Fn(usize) -> String) -> String {
    rows.fold(format!("{header}\n"), |text, number| {
        text + &row(number) + "\n"
    })
}

/// Returns a number that seems to have nothing to do with its row.
fn scattered(row: usize) -> usize {
    (row * row * 31 + row * 7919) % 100_003 + 1
}

fn euros(cents: usize) -> String {
    format!("{}.{:02}", cents / 100, cents % 100)
}

impl Case {
    fn new(files: [String; 2], key: &[&str]) -> Case {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["a.csv", "b.csv"].map(|name| folder.path().join(name));
        for (path, text) in paths.iter().zip(files) {
            fs::write(path, text).unwrap();
        }
        let mut job = Job::new(Task::Compare(Default::default()), paths);
        job.key = key.iter().map(|name| name.to_string()).collect();
        Case {
            job,
            home: Home::at(folder.path().join("home")),
            _folder: folder,
        }
    }

    /// Makes two files of 100 rows, the second in reverse.
    fn of(headers: [&str; 2], key: &[&str], row: impl Fn(usize) -> [String; 2]) -> Case {
        let first = table(headers[0], 0..100, |number| row(number)[0].clone());
        let second = table(headers[1], (0..100).rev(), |number| row(number)[1].clone());
        Case::new([first, second], key)
    }

    /// The same, with the key `id` and one more column.
    fn of_column(name: &str, cells: impl Fn(usize) -> [String; 2]) -> Case {
        let header = format!("id,{name}");
        Case::of([&header; 2], &["id"], |row| {
            cells(row).map(|cell| format!("k{row},{cell}"))
        })
    }

    fn at_setup(&self) -> Vec<StepHint> {
        let control = Control::default();
        let survey = self.job.survey(&[], Suggestions::NONE, &control).unwrap();
        self.job
            .step_hints_of_setup(&survey.all_opened(), true, &control)
            .unwrap()
    }

    fn of_result_with(&self, equal_keys: EqualKeys) -> Vec<StepHint> {
        let control = Control::default();
        let review = self
            .job
            .run_for_review(equal_keys, &self.home, &control)
            .unwrap();
        let result = review.outcome.findings::<Comparison>().unwrap();
        self.job.step_hints_of_result(&result, &control).unwrap()
    }

    fn of_result(&self) -> Vec<StepHint> {
        self.of_result_with(EqualKeys::Kept)
    }

    /// Accepts the only hint, and returns its steps in words after their source's position.
    #[track_caller]
    fn accept(&mut self, find: fn(&Case) -> Vec<StepHint>) -> String {
        let hints = find(self);
        let [
            StepHint {
                remedy: remedy @ Remedy::AddSteps { source, steps, .. },
                ..
            },
        ] = &hints[..]
        else {
            panic!("not one hint: {hints:?}");
        };
        self.job.apply(remedy);
        let sentences: Vec<_> = steps.iter().map(Step::sentence).collect();
        format!("{source}: {}", sentences.join("; "))
    }

    fn differences(&self) -> u64 {
        self.job
            .run(&Control::default())
            .unwrap()
            .summary()
            .differences()
    }

    fn suggested_pairs(&self) -> Vec<String> {
        let Err(Error::Question(question)) = self.job.run(&Control::default()) else {
            panic!("no question");
        };
        let Question::Unpaired { suggested, .. } = *question else {
            panic!("another question");
        };
        let mut pairs: Vec<_> = suggested.iter().map(|(a, b)| format!("{a}={b}")).collect();
        pairs.sort();
        pairs
    }
}

#[test]
fn a_factor_is_found_and_leaves_the_true_differences() {
    let mut cents = Case::of_column("amount", |row| {
        [
            euros(scattered(row)),
            (scattered(row) + usize::from(row < 3)).to_string(),
        ]
    });
    assert_eq!(cents.accept(Case::of_result), "1: Multiply amount by 0.01");
    assert_eq!(cents.differences(), 3);
    assert_eq!(cents.of_result(), []);

    let mut thousands = Case::of_column("amount", |row| {
        [euros(scattered(row)), format!("-{}0", scattered(row))]
    });
    assert_eq!(
        thousands.accept(Case::of_result),
        "0: Multiply amount by -1000"
    );
    assert_eq!(thousands.differences(), 0);
}

#[test]
fn no_factor_comes_of_a_minority_or_of_one_value() {
    let minority = Case::of_column("amount", |row| {
        let factor = if row < 30 { 100 } else { 1 };
        [euros(scattered(row)), euros(scattered(row) * factor)]
    });
    assert_eq!(minority.of_result(), []);
    assert_eq!(minority.of_result_with(EqualKeys::Counted), []);
    let raised_fee = Case::of_column("fee", |_| ["5.00".into(), "10.00".into()]);
    assert_eq!(raised_fee.of_result(), []);
}

#[test]
fn joined_columns_become_the_key_at_setup() {
    let mut case = Case::of(["co,br,no,v", "ref,v"], &[], |row| {
        let (company, branch) = (["DE", "FR"][row % 2], 10 + row % 7);
        [
            format!("{company},{branch},{},x", row * 3),
            format!("{company} / {branch} / {:05},x", row * 3),
        ]
    });
    assert_eq!(
        case.accept(Case::at_setup),
        "0: Pad no with \"0\" to 5 characters; Join co, br and no with \" / \", as ref"
    );
    assert_eq!(case.job.key, ["ref"]);
    assert_eq!(case.differences(), 0);
}

#[test]
fn a_key_of_the_same_name_is_joined_in_place() {
    let mut case = Case::of(["acct,v", "br,acct,v"], &["acct"], |row| {
        let branch = 10 + row % 7;
        [
            format!("{branch}{row:04},x"),
            format!("{branch},{row:04},x"),
        ]
    });
    assert_eq!(case.at_setup(), case.of_result());
    assert_eq!(case.accept(Case::of_result), "1: Join br and acct, as acct");
    assert_eq!(case.differences(), 0);
}

#[test]
fn a_join_is_found_between_the_starts_of_long_files() {
    let parts = |row: usize| (10 + row % 7, row);
    let first = table("br,no,memo", 0..30_000, |row| {
        format!("{},{:06},{}", parts(row).0, parts(row).1, "x".repeat(200))
    });
    let shuffled = (0..30_000).map(|row| row * 7919 % 30_000);
    let second = table("account,memo", shuffled, |row| {
        format!("{}-{:06},{}", parts(row).0, parts(row).1, "x".repeat(200))
    });
    let mut case = Case::new([first, second], &[]);
    assert_eq!(
        case.accept(Case::at_setup),
        "0: Join br and no with \"-\", as account"
    );
}

#[test]
fn no_join_comes_of_parts_from_other_rows_or_of_numbers_that_count_up() {
    let other_rows = Case::of(["br,no", "account,v"], &[], |row| {
        [
            format!("{},{row:04}", 10 + row % 7),
            format!("{}-{row:04},x", 10 + (row + 1) % 7),
        ]
    });
    assert_eq!(other_rows.at_setup(), []);
    let counting = Case::of(["floor,room", "id,v"], &[], |row| {
        [
            format!("{},{}", 1 + scattered(row) % 9, scattered(row) / 9 % 10),
            format!("{row},x"),
        ]
    });
    assert_eq!(counting.at_setup(), []);
}

#[test]
fn a_prefix_or_a_suffix_is_taken_off() {
    let mut key = Case::of(["id,v"; 2], &["id"], |row| {
        [format!("{row},x"), format!("A.{row},x")]
    });
    assert_eq!(
        key.accept(Case::of_result),
        r"1: Remove the pattern ^A\. from id"
    );
    assert_eq!(key.differences(), 0);

    let mut column = Case::of_column("user", |row| {
        [format!("u{row}@example.org"), format!("u{}", row.max(2))]
    });
    assert_eq!(
        column.accept(Case::of_result),
        r"0: Remove the pattern @example\.org$ from user"
    );
    assert_eq!(column.differences(), 2);

    let mut lone = Case::of(["no,v", "invoice,v"], &[], |row| {
        [format!("{},x", row * 7), format!("RÉ{}/26,x", row * 7)]
    });
    assert_eq!(
        lone.accept(Case::at_setup),
        "1: Remove the pattern ^RÉ|/26$ from invoice, as no"
    );
    assert_eq!(lone.differences(), 0);
}

#[test]
fn no_prefix_comes_of_other_numbers_or_parts_keys_that_match() {
    let next_hundred = Case::of(["id,v"; 2], &["id"], |row| {
        [format!("{row},x"), format!("{},x", row + 100)]
    });
    assert_eq!(next_hundred.of_result(), []);
    let next_series = Case::of(["id,v"; 2], &["id"], |row| {
        [
            format!("{},x", row + 10_000),
            format!("{},x", row + 510_000),
        ]
    });
    assert_eq!(next_series.of_result(), []);
    let mostly_shared = Case::of(["id,v"; 2], &["id"], |row| {
        [
            format!("A{row},x"),
            format!("{}{row},x", if row < 10 { "" } else { "A" }),
        ]
    });
    assert_eq!(mostly_shared.of_result(), []);
    let row_numbers = Case::of(["line,v", "invoice,v"], &[], |row| {
        [format!("{},x", row + 1), format!("INV{},x", row + 1)]
    });
    assert_eq!(row_numbers.at_setup(), []);
}

fn products() -> Case {
    Case::of_column("product", |row| {
        let meant = if row < 4 { row + 1 } else { row };
        [
            ["Savings", "Current", "Loan"][meant % 3].into(),
            ["S1", "C1", "L9"][row % 3].into(),
        ]
    })
}

#[test]
fn codes_are_translated_and_the_rows_that_break_them_still_differ() {
    let mut case = products();
    assert_eq!(
        case.accept(Case::of_result),
        "1: Translate product: C1 to Current, L9 to Loan, S1 to Savings"
    );
    assert_eq!(case.differences(), 4);
    assert_eq!(case.of_result(), []);
}

#[test]
fn codes_are_saved_with_a_job_but_not_in_the_history() {
    let mut case = products();
    case.accept(Case::of_result);
    let saved: Job = toml::from_str(&toml::to_string(&case.job).unwrap()).unwrap();
    assert_eq!(saved, case.job);

    case.of_result();
    let runs = History::open(&case.home).unwrap().runs(10).unwrap();
    assert_eq!(runs.len(), 2);
    for run in runs {
        assert!(!format!("{run:?}").contains("Savings"));
        let job = run.reopen().unwrap();
        let is_refused = matches!(job.run(&Control::default()), Err(Error::Step { .. }));
        assert_eq!(is_refused, !job.sources[1].prepare.is_empty());
    }
}

#[test]
fn no_codes_come_of_names_amounts_changes_or_chance() {
    let pick = |words: [&str; 2], number: usize| words[number % 2].to_owned();
    for case in [
        Case::of_column("name", |row| {
            [format!("p{row}"), format!("q{}", scattered(row))]
        }),
        Case::of_column("fee", |row| {
            [pick(["1.50", "2.00"], row), pick(["1.75", "2.10"], row)]
        }),
        Case::of_column("status", |row| {
            [pick(["open", "closed"], row), "closed".into()]
        }),
        Case::of_column("status", |row| {
            [pick(["on", "off"], row), pick(["off", "on"], row)]
        }),
        Case::of_column("month", |_| ["March".into(), "April".into()]),
        Case::of_column("kind", |row| {
            [pick(["a", "b"], row), pick(["x", "y"], row / 2)]
        }),
        Case::of_column("kind", |row| {
            [
                pick(["a", "b"], row),
                pick(["x", "y"], usize::from(row < 6)),
            ]
        }),
    ] {
        assert_eq!(case.of_result(), []);
    }
}

/// Makes files of which only the first has the rows below 20.
fn with_status(is_closed: fn(usize) -> bool) -> Case {
    let status = |row| if is_closed(row) { "X" } else { "A" };
    let first = table("id,stat,v", 0..100, |row| {
        format!("k{row},{},1", status(row))
    });
    let second = table("id,v", 20..100, |row| format!("k{row},1"));
    Case::new([first, second], &["id"])
}

#[test]
fn lone_rows_are_dropped_only_by_a_value_that_no_other_row_has() {
    let mut case = with_status(|row| row < 19);
    assert_eq!(case.of_result_with(EqualKeys::Counted), case.of_result());
    assert_eq!(
        case.accept(Case::of_result),
        "0: Drop the rows where stat is \"X\""
    );
    assert_eq!(case.differences(), 1);

    for case in [with_status(|row| row < 21), with_status(|row| row < 12)] {
        assert_eq!(case.of_result(), []);
        assert_eq!(case.of_result_with(EqualKeys::Counted), []);
    }
}

#[test]
fn columns_pair_by_their_values_however_those_are_spelled() {
    let case = Case::of(["id,Branch,a,b,c", "id;CUST_NM;x;y;z"], &["id"], |row| {
        let (day, amount, other) = (13 + row % 15, euros(scattered(row)), euros(row * 3));
        let with_comma = |amount: &str| amount.replace('.', ",");
        [
            format!(
                "{row},{},2026-03-{day},{amount},{other}",
                ["North", "South"][row % 2]
            ),
            format!(
                "{row};P{row};{};{};{day}.03.2026",
                with_comma(&other),
                with_comma(&amount)
            ),
        ]
    });
    assert_eq!(case.suggested_pairs(), ["a=z", "b=y", "c=x"]);
}

#[test]
fn long_files_pair_by_shapes_and_codes() {
    let memo = "x".repeat(400);
    let first = table("id,memo,a,b,c,d", 0..12_000, |row| {
        let (region, colour) = (["N", "S"][row % 2], ["red", "blue"][row / 2 % 2]);
        format!("{row},{memo},AB-{row:06},{region},{colour},p{row}@example.org")
    });
    let second = table("id,memo,w,x,y,z", 20_000..32_000, |row| {
        let (region, size) = (["N", "S"][row % 2], ["big", "small"][row / 2 % 2]);
        format!("{row},{memo},{size},{region},{row} Main Street,AB-{row:06}")
    });
    assert_eq!(
        Case::new([first, second], &["id"]).suggested_pairs(),
        ["a=z", "b=x"]
    );
}

#[test]
fn no_step_comes_of_wide_tables_of_random_numbers() {
    let mut random = fastrand::Rng::with_seed(1);
    let files = ["a", "b"].map(|file| {
        let names: Vec<_> = (0..4_000).map(|column| format!("{file}{column}")).collect();
        let mut text = format!("id,{}\n", names.join(","));
        for row in 0..60 {
            let cells = (0..4_000).map(|column| random.usize(..[5, 100, 10_000][column % 3]));
            let cells: Vec<_> = cells.map(|cell| cell.to_string()).collect();
            text += &format!("k{row},{}\n", cells.join(","));
        }
        text
    });
    let mut case = Case::new(files, &["id"]);
    assert_eq!(case.at_setup(), []);
    case.job.key.clear();
    assert_eq!(case.at_setup(), []);
}

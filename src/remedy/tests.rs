use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::*;
use crate::control::Control;
use crate::error::{Error, FileFault};
use crate::job::Outcome;

const DAY: Duration = Duration::from_secs(86_400);

/// The files of one test.
struct Files(tempfile::TempDir);

impl Files {
    fn new() -> Files {
        Files(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    fn job(&self, task: Task, first: &str, second: &str) -> Job {
        Job::new(
            task,
            [self.write("a.csv", first), self.write("b.csv", second)],
        )
    }

    /// Compares two tables by `id`, and perhaps adds up a column.
    fn comparison(&self, first: &str, second: &str, sum: Option<&str>) -> Job {
        let options = Compare {
            sum: sum.map(String::from),
            ..Compare::default()
        };
        let mut job = self.job(Task::Compare(options), first, second);
        job.key = vec!["id".into()];
        job
    }

    /// Merges two statements, the second `newer_by` that much. In a row, `05` is 5 January 2026.
    fn statements(&self, first: &str, second: &str, newer_by: Duration) -> Job {
        for (name, rows, delay) in [
            ("a.csv", first, Duration::ZERO),
            ("b.csv", second, newer_by),
        ] {
            let mut text = "date,payee,amount\n".to_owned();
            for row in rows.split(' ') {
                text += &format!("2026-01-{row}\n");
            }
            let file = File::options()
                .write(true)
                .open(self.write(name, &text))
                .unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + DAY + delay)
                .unwrap();
        }
        Job::new(Task::Statements(Default::default()), [self.0.path()])
    }

    /// Writes a workbook with the sheets `Old` and `New`, each a table of one row.
    fn workbook(&self) -> PathBuf {
        let mut book = rust_xlsxwriter::Workbook::new();
        for name in ["Old", "New"] {
            let sheet = book.add_worksheet().set_name(name).unwrap();
            sheet.write_column(0, 0, ["id", name]).unwrap();
        }
        book.save(self.path("book.xlsx")).unwrap();
        self.path("book.xlsx")
    }
}

fn subtract() -> Task {
    Task::Subtract(Default::default())
}

fn run(job: &Job) -> Outcome {
    job.run(&Control::default()).unwrap()
}

fn error_of(job: &Job) -> Error {
    job.run(&Control::default())
        .err()
        .expect("the job should fail")
}

/// Checks that the job fails, and that each remedy alone lets it run. It returns the remedies.
fn cures(job: &Job) -> Vec<Remedy> {
    cures_for(job, &error_of(job))
}

/// Checks the same for a fault that is given, and that the job's own error is about that file.
fn cures_of_fault(job: &Job, file: &str, fault: FileFault) -> Vec<Remedy> {
    let message = error_of(job).to_string();
    assert!(message.starts_with(file), "{message}");
    cures_for(job, &Error::file_fault(file, fault))
}

fn cures_for(job: &Job, error: &Error) -> Vec<Remedy> {
    let remedies = job.remedies(error);
    for remedy in &remedies {
        let mut cured = job.clone();
        assert!(cured.apply(remedy));
        if let Err(error) = cured.run(&Control::default()) {
            panic!("{remedy:?} left: {error}");
        }
    }
    remedies
}

fn names<const N: usize>(names: [&str; N]) -> Vec<String> {
    names.map(String::from).into()
}

fn replace(newer: &str, older: &str) -> Remedy {
    Remedy::ReplaceFile {
        folder: 0,
        newer: newer.into(),
        older: older.into(),
    }
}

#[test]
fn either_decimal_mark_settles_a_doubtful_amount() {
    let files = Files::new();
    let job = files.comparison("id;net\n1;5\n", "id;net\n1;1.234\n", Some("net"));
    let set = |decimal| Remedy::SetDecimalMark { source: 1, decimal };
    assert_eq!(cures(&job), [set(Decimal::Point), set(Decimal::Comma)]);
}

#[test]
fn only_the_orders_that_give_a_date_are_offered() {
    let files = Files::new();
    let job = files.comparison("id,date\n1,2026-01-02\n", "id,date\n1,01/02/2026\n", None);
    let set = |order| Remedy::SetDateOrder { source: 1, order };
    assert_eq!(cures(&job), [set(DateOrder::Dmy), set(DateOrder::Mdy)]);
}

#[test]
fn statements_that_share_nothing_are_of_two_accounts_or_replace_each_other() {
    let files = Files::new();
    let job = files.statements("02,A,1 09,B,2", "02,C,3 09,D,4", DAY);
    let separate = Remedy::SeparateAccount {
        folder: 0,
        file: "b.csv".into(),
    };
    assert_eq!(
        cures(&job),
        [
            separate,
            replace("b.csv", "a.csv"),
            replace("a.csv", "b.csv")
        ]
    );
}

#[test]
fn statements_of_the_same_time_can_be_put_in_either_order() {
    let files = Files::new();
    let job = files.statements(
        "02,A,1 05,B,2 09,C,3",
        "02,A,1 05,B,7 09,C,3",
        Duration::ZERO,
    );
    let cures = cures(&job);
    assert!(matches!(
        cures[..],
        [
            Remedy::SeparateAccount { .. },
            Remedy::ReplaceFile { .. },
            Remedy::ReplaceFile { .. }
        ]
    ));
}

#[test]
fn a_statement_with_a_back_dated_row_gets_its_real_start() {
    let files = Files::new();
    let job = files.statements("02,A,1 05,B,2 07,C,3 09,D,4", "02,A,1 09,D,4 12,E,5", DAY);
    let start = Remedy::SetStart {
        folder: 0,
        file: "b.csv".into(),
        day: jiff::civil::date(2026, 1, 9),
    };
    assert_eq!(
        cures(&job),
        [start, replace("b.csv", "a.csv"), replace("a.csv", "b.csv")]
    );
}

#[test]
fn lone_columns_are_paired_or_left_out() {
    let files = Files::new();
    let job = files.comparison("id,Balance,memo\n1,5.00,x\n", "id,Saldo\n1,6.00\n", None);
    let partners = BTreeMap::from([
        ("Balance".into(), Some("Saldo".into())),
        ("memo".into(), None),
    ]);
    assert_eq!(cures(&job), [Remedy::PairColumns { partners }]);
}

#[test]
fn what_is_paired_for_a_delete_list_becomes_its_key() {
    let files = Files::new();
    let mut job = files.job(subtract(), "doc,size\na,1\nb,2\n", "name,owner\na,x\n");
    assert_eq!(cures(&job).len(), 1);
    let partners = BTreeMap::from([("doc".into(), Some("name".into())), ("size".into(), None)]);
    job.apply(&Remedy::PairColumns { partners });
    assert_eq!(job.key, ["doc"]);
    assert_eq!(run(&job).summary().differences(), 1);
}

#[test]
fn the_likely_key_comes_first_and_whole_rows_last() {
    let files = Files::new();
    let job = files.job(
        subtract(),
        "title,id\nA,1\nB,2\nC,3\n",
        "title,id\nA,1\nB,2\n",
    );
    let key = |name: &str| Remedy::SetKey {
        column: name.into(),
    };
    let whole_rows = Remedy::UseWholeRows {
        columns: names(["title", "id"]),
    };
    assert_eq!(cures(&job), [key("id"), key("title"), whole_rows]);
}

#[test]
fn a_first_line_is_packed_or_left_out() {
    let files = Files::new();
    let mut job = Job::new(Task::Pack, [files.write("ids.txt", "id\n1\n")]);
    job.outputs = vec![files.path("ids.dat")];
    job.publish.entity = Some("doc".into());
    let set = |header| Remedy::SetHeader { source: 0, header };
    assert_eq!(cures(&job), [set(Header::Line(1)), set(Header::None)]);
}

#[test]
fn more_memory_lets_a_long_record_through() {
    let files = Files::new();
    let long = format!("id,memo\n1,{}\n", "x".repeat(3 << 19));
    let mut job = files.comparison("id,memo\n1,x\n", &long, None);
    job.budget.memory = Some(ByteSize(8 << 20));
    assert_eq!(
        cures(&job),
        [Remedy::RaiseMemory {
            memory: ByteSize(256 << 20)
        }]
    );
}

#[test]
fn a_column_with_a_word_among_its_amounts_is_not_added_up() {
    let files = Files::new();
    let job = files.comparison("id,net\n1,5.00\n2,oops\n", "id,net\n1,5.00\n", Some("net"));
    assert_eq!(cures(&job), [Remedy::StopAddingUp]);
}

#[test]
fn a_column_that_a_file_lacks_is_forgotten() {
    let files = Files::new();
    let job = files.comparison("id,net\n1,5.00\n", "id,net\n1,5.00\n", Some("gross"));
    assert_eq!(
        cures(&job),
        [Remedy::ForgetColumn {
            column: "gross".into()
        }]
    );
}

#[test]
fn a_sheet_is_picked_for_the_source_that_asked_for_a_missing_one() {
    let files = Files::new();
    let book = files.workbook();
    let mut job = Job::new(Task::Compare(Compare::default()), [&book, &book]);
    job.sources[0].reading.sheet = Some("Old".into());
    job.sources[1].reading.sheet = Some("Gone".into());
    let fault = FileFault::NoSuchSheet {
        wanted: "Gone".into(),
        sheets: names(["Old", "New"]),
    };
    let pick = |sheet: &str| Remedy::PickSheet {
        source: 1,
        sheet: sheet.into(),
    };
    assert_eq!(
        cures_of_fault(&job, "book.xlsx", fault),
        [pick("Old"), pick("New")]
    );
}

#[test]
fn a_sheet_is_picked_for_a_keep_list_that_has_several() {
    let files = Files::new();
    let job = Job::new(
        subtract(),
        [files.write("a.csv", "id\nOld\nNew\n"), files.workbook()],
    );
    let fault = FileFault::SeveralSheets {
        sheets: names(["Old", "New"]),
    };
    assert_eq!(cures_of_fault(&job, "book.xlsx", fault).len(), 2);
}

#[test]
fn one_entity_type_of_a_dataset_is_picked() {
    let files = Files::new();
    let ids = files.write("ids.txt", "a1\nb2\n");
    for entity_type in ["doc", "user"] {
        let mut pack = Job::new(Task::Pack, [&ids]);
        pack.outputs = vec![files.path("deleted/")];
        pack.publish.entity = Some(entity_type.into());
        run(&pack);
    }
    let job = Job::new(subtract(), [ids, files.path("deleted")]);
    let fault = FileFault::SeveralEntityTypes {
        entity_types: names(["doc", "user"]),
    };
    assert_eq!(cures_of_fault(&job, "deleted", fault).len(), 2);
}

#[test]
fn a_list_is_given_the_column_that_it_goes_with() {
    let files = Files::new();
    let job = files.job(subtract(), "id,name\na1,x\nb2,y\n", "a1\nx\n");
    let fault = FileFault::ListNeedsKey {
        table: "a.csv".into(),
        columns: names(["id", "name"]),
    };
    let key = |column: &str| Remedy::SetKey {
        column: column.into(),
    };
    assert_eq!(
        cures_of_fault(&job, "b.csv", fault),
        [key("id"), key("name")]
    );
}

#[test]
fn amounts_of_unclear_sign_are_added_up_as_written_or_not_at_all() {
    let files = Files::new();
    let typed = "id,Amount,Type\na,10.00,DEBIT\nb,50.00,CREDIT\n";
    let job = files.comparison(typed, &format!("{typed}c,1.00,FEE\n"), Some("Amount"));
    let fault = FileFault::UnclearSign {
        direction: "Type".into(),
        amount: "Amount".into(),
    };
    let as_text = Remedy::CompareAsText {
        column: "Type".into(),
    };
    assert_eq!(
        cures_of_fault(&job, "b.csv", fault),
        [as_text, Remedy::StopAddingUp]
    );
}

#[test]
fn each_hint_removes_the_difference_that_it_is_about() {
    let cent = "0.01".parse().unwrap();
    for (first, second, fix) in [
        ("a,1.00,x", "a,1.00,y", Fix::Ignore("memo".into())),
        ("007,1.00,x", "7,1.00,x", Fix::IgnoreZeros),
        ("a,1.00,x", "A,1.00,x", Fix::IgnoreCase),
        ("a,1.00,x", "a,-1.00,x", Fix::FlipSign),
        ("a,1.00,x", "a,1.01,x", Fix::Tolerate("amount".into(), cent)),
    ] {
        let files = Files::new();
        let table = |row| format!("id,amount,memo\n{row}\n");
        let mut job = files.comparison(&table(first), &table(second), None);
        assert!(run(&job).summary().has_differences(), "{fix:?}");
        job.apply(&fix.clone().into());
        assert!(!run(&job).summary().has_differences(), "{fix:?}");
    }
}

#[test]
fn what_would_change_nothing_is_neither_offered_nor_applied() {
    let files = Files::new();
    let mut job = files.job(subtract(), "a\n", "b\n");
    assert!(!job.apply(&Remedy::StopAddingUp));
    assert!(!job.apply(&Remedy::FlipSign { source: 9 }));
    let fault = FileFault::UnstatedCurrency {
        column: "net".into(),
    };
    assert_eq!(job.remedies(&Error::file_fault("a.csv", fault)), []);
}

#[test]
fn no_source_is_guessed_between_two_files_of_one_name() {
    let job = Job::new(subtract(), ["march/deleted", "april/deleted"]);
    let fault = FileFault::SeveralEntityTypes {
        entity_types: names(["doc"]),
    };
    let error = Error::file_fault("deleted", fault);
    assert_eq!(job.remedies(&error), []);
    let pick = Remedy::PickEntityType {
        source: 1,
        entity_type: "doc".into(),
    };
    assert_eq!(job.remedies(&error.of_source(1)), [pick]);
}

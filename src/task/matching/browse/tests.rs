use std::fmt::Write;
use std::sync::Arc;

use fastrand::Rng;

use super::{Board, Decision, Filter, ItemField, ItemRow, Order, Query, ResultList};
use crate::control::Control;
use crate::job::{Job, Task};
use crate::task::matching::{Decisions, ItemSide, Match, MatchStatus, Matching};
use crate::workers::WorkerPool;

struct Books {
    job: Job,
    pool: WorkerPool,
    _folder: tempfile::TempDir,
}

impl Books {
    fn new(bank: &str, ledger: &str) -> Books {
        let folder = tempfile::tempdir().unwrap();
        let files = [("bank.csv", bank), ("ledger.csv", ledger)].map(|(name, rows)| {
            let path = folder.path().join(name);
            std::fs::write(&path, format!("date,reference,description,amount\n{rows}")).unwrap();
            path
        });
        let options = Match::default().with_tolerance("0.5".parse().unwrap());
        let job = Job::new(Task::Match(Box::new(options)), files);
        Books {
            pool: WorkerPool::new(&job.budget, &Control::default()).unwrap(),
            job,
            _folder: folder,
        }
    }

    fn run(&self, decisions: &Decisions) -> Arc<Board> {
        let outcome = self
            .job
            .compute_with(decisions.clone(), &Control::default());
        Arc::new(Board::new(outcome.unwrap().findings::<Matching>().unwrap()))
    }

    /// Returns a board on which every row is open.
    fn all_open(mut self) -> (Books, Arc<Board>) {
        if let Task::Match(options) = &mut self.job.task {
            options.skip.extend(crate::Pass::ALL);
        }
        let board = self.run(&Decisions::default());
        (self, board)
    }

    fn list(&self, board: &Arc<Board>, query: &Query) -> ResultList {
        ResultList::find(board.clone(), query, &Decisions::default(), &self.pool).unwrap()
    }

    fn groups(&self, board: &Arc<Board>, status: MatchStatus) -> Vec<u64> {
        self.list(board, &Query::all(status)).groups_at(0..u64::MAX)
    }

    /// Returns every group as its status and the sorted names of its rows.
    fn contents(&self, board: &Arc<Board>) -> Vec<(MatchStatus, Vec<String>)> {
        let mut contents = Vec::new();
        for status in MatchStatus::ALL {
            for id in self.groups(board, status) {
                let rows = board.items_of_matches(&[id], 0..u64::MAX).unwrap();
                let mut names: Vec<_> = rows.into_iter().map(|row| row.name).collect();
                names.sort();
                contents.push((status, names));
            }
        }
        contents.sort();
        contents
    }
}

fn open_at(side: ItemSide) -> Query {
    Query {
        side: Some(side),
        ..Query::all(MatchStatus::Open)
    }
}

fn rows_of(list: &ResultList) -> Vec<ItemRow> {
    let groups = list.groups_at(0..u64::MAX);
    list.board.open_items(&groups).unwrap()
}

fn lines_of(rows: &[ItemRow]) -> Vec<u64> {
    rows.iter().map(ItemRow::line).collect()
}

/// The rows have no names, so that no decision teaches anything about others.
fn books_of_every_status() -> Books {
    let (mut bank, mut ledger) = (String::new(), String::new());
    for number in 0..60 {
        let date = format!("2026-0{}-{:02}", 1 + number % 4, 1 + number % 27);
        let whole = 1000 * 3_i64.pow(number / 4) + 173 * i64::from(number * number);
        let reference = format!("INV-{}", 7000 + 13 * number);
        let in_ledger = match number % 6 {
            0 => Some(format!("{whole}.3")),
            1 => Some(format!("{}.10", whole + 25)),
            2 => None,
            _ => Some(format!("{whole}.1")),
        };
        writeln!(bank, "{date},{reference},,{whole}.10").unwrap();
        if let Some(amount) = in_ledger {
            writeln!(ledger, "{date},{reference},,{amount}").unwrap();
        }
    }
    Books::new(&bank, &ledger)
}

#[test]
fn a_board_after_any_decisions_is_what_a_whole_run_gives() {
    let books = books_of_every_status();
    let mut rng = Rng::with_seed(1);
    let mut decisions = Decisions::default();
    let mut board = books.run(&decisions);
    for step in 0..30 {
        let status = rng.choice(MatchStatus::ALL).unwrap();
        let mut groups = books.groups(&board, status);
        rng.shuffle(&mut groups);
        groups.truncate(rng.usize(2..5));
        let decision = match status {
            MatchStatus::Open => Decision::Match(groups),
            _ if step % 3 == 0 && status == MatchStatus::Suggested => Decision::Accept(groups),
            _ => Decision::KeepApart(groups),
        };
        board = Arc::new(board.decide(&decision, &mut decisions).unwrap());

        let model = books.run(&decisions);
        assert_eq!(books.contents(&board), books.contents(&model), "{step}");
        let as_text = |board: &Board| serde_json::to_string(&board.summary).unwrap();
        assert_eq!(as_text(&board), as_text(&model), "{step}");
        assert_eq!(board.summary, model.summary, "{step}");
    }
}

#[test]
fn a_list_sorts_numbers_by_value_and_text_in_any_case() {
    let bank = "2026-03-03,10,card payment b,-5\n\
                2026-03-01,9,CARD PAYMENT C,5615.4\n\
                2026-03-02,,Card payment A,-5.25\n";
    let (books, board) = Books::new(bank, "2026-03-02,,x,1\n").all_open();
    let lines_by = |by, is_descending| {
        let mut query = open_at(ItemSide::Bank);
        query.order = Order { by, is_descending };
        lines_of(&rows_of(&books.list(&board, &query)))
    };
    assert_eq!(lines_by(ItemField::Date, false), [3, 4, 2]);
    assert_eq!(lines_by(ItemField::Amount, false), [4, 2, 3]);
    assert_eq!(lines_by(ItemField::Description, true), [3, 2, 4]);
    assert_eq!(lines_by(ItemField::Source(1), false), [3, 2, 4]);

    let lines_with = |filter: Filter| {
        let mut query = open_at(ItemSide::Bank);
        query.filter = filter;
        lines_of(&rows_of(&books.list(&board, &query)))
    };
    for search in ["5,615.40", "5.615,40", "5615.40", "5,615", "payment c"] {
        let filter = Filter {
            search: search.into(),
            ..Filter::default()
        };
        assert_eq!(lines_with(filter), [3], "{search}");
    }
    let filter = Filter {
        least_amount: Filter::typed_amount("5.10"),
        first_date: "2026-03-02".parse().ok(),
        ..Filter::default()
    };
    assert_eq!(lines_with(filter), [4]);
}

#[test]
fn candidates_are_ranked_by_amount_names_and_dates_and_include_batches() {
    let bank = "2026-03-10,,TRANSFER GARCIA CATERING,300.00\n";
    let ledger = "2026-03-10,,Okafor Motors,300.00\n\
                  2026-03-04,,Garcia Catering,300.00\n\
                  2026-03-08,,Garcia Catering,120.00\n\
                  2026-03-07,,Garcia Catering,180.00\n\
                  2026-02-02,,Garcia Catering,305.00\n\
                  2026-03-10,,Novak Joinery,301.00\n";
    let (books, board) = Books::new(bank, ledger).all_open();
    let ticked = rows_of(&books.list(&board, &open_at(ItemSide::Bank)));
    let others = books.list(&board, &open_at(ItemSide::Ledger));
    let mut found = Vec::new();
    for candidate in others.candidates_for(&ticked, &books.pool).unwrap() {
        let mut lines = lines_of(&board.open_items(&candidate.groups).unwrap());
        lines.sort_unstable();
        found.push((lines, candidate.is_exact));
    }
    assert_eq!(found[0], (vec![3], true), "{found:?}");
    assert!(found.contains(&(vec![4, 5], true)), "{found:?}");
    assert_eq!(found[3..], [(vec![6], false)], "{found:?}");
}

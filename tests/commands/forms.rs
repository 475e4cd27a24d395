//! One table, written in many forms. Its rows and its total are the same in all of them, and one
//! changed cell is always found.

use fastrand::Rng;
use rust_xlsxwriter::Workbook;
use serde_json::json;

use crate::folder::Folder;

const OPENING_CENTS: i64 = 1_000_000;
const PAYEES: [&str; 5] = [
    "Grocer",
    "Smith, Jones",
    "Café \"Nord\"",
    "Total Energies",
    "Wages",
];

#[derive(Clone)]
struct Booking {
    reference: String,
    date: jiff::civil::Date,
    payee: &'static str,
    cents: i64,
    balance_cents: i64,
}

#[derive(Debug, Clone, Copy)]
enum Signs {
    Signed,
    DebitAndCredit,
    Marked,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Container {
    Csv,
    Workbook,
    Folder,
}

#[derive(Debug, Clone, Copy)]
struct Form {
    signs: Signs,
    container: Container,
    is_shuffled: bool,
    has_title: bool,
    has_total: bool,
    has_balance_lines: bool,
    has_running_balance: bool,
}

/// Returns bookings over up to 60 days, in order. Both signs occur.
fn bookings(count: usize, random: &mut Rng) -> Vec<Booking> {
    let mut balance_cents = OPENING_CENTS;
    let mut bookings = Vec::new();
    for number in 0..count {
        let cents = random.i64(1..90_000) * if number % 2 == 0 { 1 } else { -1 };
        balance_cents += cents;
        let days = jiff::Span::new().days((number * count.min(60) / count) as i64);
        bookings.push(Booking {
            reference: format!("R{number}"),
            date: jiff::civil::date(2026, 3, 1) + days,
            payee: random.choice(PAYEES).unwrap(),
            cents,
            balance_cents,
        });
    }
    bookings
}

fn money(cents: i64) -> String {
    let sign = if cents < 0 { "-" } else { "" };
    format!("{sign}{}.{:02}", cents.abs() / 100, cents.abs() % 100)
}

impl Form {
    fn line(self, start: [&str; 3], cents: i64, balance: &str) -> Vec<String> {
        let mut cells = start.map(str::to_owned).to_vec();
        let size = money(cents.abs());
        match self.signs {
            Signs::Signed => cells.push(money(cents)),
            Signs::DebitAndCredit if cents < 0 => cells.extend([size, String::new()]),
            Signs::DebitAndCredit => cells.extend([String::new(), size]),
            Signs::Marked => cells.extend([size, if cents < 0 { "DR" } else { "CR" }.into()]),
        }
        if self.has_running_balance {
            cells.push(balance.into());
        }
        cells
    }

    fn header(self) -> Vec<String> {
        let mut names = vec!["ref", "date", "payee"];
        names.extend(match self.signs {
            Signs::Signed => &["amount"][..],
            Signs::DebitAndCredit => &["debit", "credit"],
            Signs::Marked => &["amount", "D/C"],
        });
        if self.has_running_balance {
            names.push("balance");
        }
        names.into_iter().map(str::to_owned).collect()
    }

    /// Returns every line of a file with these bookings.
    fn lines(self, bookings: &[Booking], random: &mut Rng) -> Vec<Vec<String>> {
        let opening = bookings[0].balance_cents - bookings[0].cents;
        let total: i64 = bookings.iter().map(|booking| booking.cents).sum();
        let mut rows = Vec::new();
        for booking in bookings {
            let start = [&booking.reference, &booking.date.to_string(), booking.payee];
            rows.push(self.line(start, booking.cents, &money(booking.balance_cents)));
        }
        if self.is_shuffled {
            random.shuffle(&mut rows);
        }

        let mut lines = Vec::new();
        if self.has_title {
            lines.extend([vec!["Statement of account".to_owned()], vec![String::new()]]);
        }
        lines.push(self.header());
        let balance_line =
            |label: &str, cents: i64| self.line(["", "", label], cents, &money(cents));
        if self.has_balance_lines {
            lines.push(balance_line("Opening balance", opening));
        }
        lines.extend(rows);
        if self.has_total {
            lines.push(self.line(["Total", "", ""], total, ""));
        }
        if self.has_balance_lines {
            lines.push(balance_line("Closing balance", opening + total));
        }
        lines
    }

    /// Writes the bookings under this name, and returns the source to give the program.
    fn write(self, name: &str, bookings: &[Booking], folder: &Folder, random: &mut Rng) -> String {
        match self.container {
            Container::Csv => {
                folder.write(&format!("{name}.csv"), csv(&self.lines(bookings, random)));
                format!("{name}.csv")
            }
            Container::Workbook => {
                folder.write(
                    &format!("{name}.xlsx"),
                    workbook(&self.lines(bookings, random)),
                );
                format!("{name}.xlsx")
            }
            Container::Folder => {
                let middle = bookings[bookings.len() / 2].date;
                let (early, late) =
                    bookings.split_at(bookings.partition_point(|booking| booking.date <= middle));
                folder.write(
                    &format!("{name}/early.csv"),
                    csv(&self.lines(early, random)),
                );
                folder.write(&format!("{name}/late.csv"), csv(&self.lines(late, random)));
                name.to_owned()
            }
        }
    }
}

fn csv(lines: &[Vec<String>]) -> Vec<u8> {
    let mut out = csv::WriterBuilder::new()
        .flexible(true)
        .from_writer(Vec::new());
    for line in lines {
        out.write_record(line).unwrap();
    }
    out.into_inner().unwrap()
}

fn workbook(lines: &[Vec<String>]) -> Vec<u8> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    for (row, line) in (0..).zip(lines) {
        for (column, cell) in (0..).zip(line) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, cell).unwrap(),
            };
        }
    }
    book.save_to_buffer().unwrap()
}

fn check(count: usize, form: Form, random: &mut Rng) {
    let folder = Folder::with(&[]);
    let mut bookings = bookings(count, random);
    let total: i64 = bookings.iter().map(|booking| booking.cents).sum();
    let plain = Form {
        signs: Signs::Signed,
        container: Container::Csv,
        is_shuffled: false,
        has_title: false,
        has_total: false,
        has_balance_lines: false,
        has_running_balance: false,
    };
    let ours = form.write("ours", &bookings, &folder, random);
    let mut compare_with = |bookings: &[Booking]| {
        let theirs = plain.write("theirs", bookings, &folder, random);
        folder.json(&format!("compare {ours} {theirs} --key ref --sum amount"))
    };

    let same = compare_with(&bookings);
    let sum: tieout::Amount = same["sources"][0]["sum"].as_str().unwrap().parse().unwrap();
    assert_eq!(sum, money(total).parse().unwrap(), "{count} rows, {form:?}");
    let figures = json!([
        same["sources"][0]["rows"],
        same["keys"]["equal"],
        same["concerns"]
    ]);
    assert_eq!(figures, json!([count, count, []]), "{count} rows, {form:?}");

    let changed = &mut bookings[count * 2 / 3];
    if form.is_shuffled {
        changed.cents += 1;
    } else {
        changed.payee = "Somebody else";
    }
    let keys = &compare_with(&bookings)["keys"];
    assert_eq!(
        json!([keys["equal"], keys["changed"]]),
        json!([count - 1, 1]),
        "{count} rows, {form:?}"
    );
}

/// Tries each container with each way to write signs, `rounds` times, with the rest chosen by
/// chance.
fn check_forms(count: usize, rounds: u64) {
    for seed in 0..rounds {
        let mut random = Rng::with_seed(seed + count as u64);
        for container in [Container::Csv, Container::Workbook, Container::Folder] {
            for signs in [Signs::Signed, Signs::DebitAndCredit, Signs::Marked] {
                let form = Form {
                    signs,
                    container,
                    is_shuffled: random.bool(),
                    has_title: random.bool(),
                    has_total: random.bool(),
                    has_balance_lines: random.bool(),
                    has_running_balance: random.bool(),
                };
                check(count, form, &mut random);
            }
        }
    }
}

#[test]
fn three_rows_are_the_same_in_every_form() {
    check_forms(3, 12);
}

#[test]
fn three_hundred_rows_are_the_same_in_every_form() {
    check_forms(300, 6);
}

#[test]
fn thirty_thousand_rows_are_the_same_in_every_form() {
    check_forms(30_000, 1);
}

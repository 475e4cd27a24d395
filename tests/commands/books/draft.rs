//! Collects the rows of both sides, and writes them as two files with their true matches.

use std::collections::HashMap;

use fastrand::Rng;

use super::calendar::Day;

/// A bank statement and a ledger, as CSV, and the matches between them.
pub struct Books {
    pub bank: String,
    pub ledger: String,
    pub truth: Vec<TrueMatch>,
}

/// Rows that belong together. The heading is line 1.
pub struct TrueMatch {
    /// What sort of match this is. It starts with `~` if the two sides' amounts are unequal.
    pub kind: &'static str,
    pub bank_lines: Vec<usize>,
    pub ledger_lines: Vec<usize>,
}

#[derive(Clone)]
pub struct Row {
    pub day: Day,
    /// The value date, for a bank that states one.
    pub value_day: Day,
    /// Money in is positive on both sides.
    pub cents: i64,
    pub text: String,
    pub reference: String,
}

impl Row {
    pub fn new(day: Day, cents: i64, text: impl Into<String>) -> Row {
        Row {
            day,
            value_day: day,
            cents,
            text: text.into(),
            reference: String::new(),
        }
    }

    pub fn with_reference(mut self, reference: String) -> Row {
        self.reference = reference;
        self
    }

    pub fn amount(&self) -> String {
        let sign = if self.cents < 0 { "-" } else { "" };
        format!("{sign}{}", unsigned_amount(self.cents))
    }

    /// Returns the cell of a column that holds only money in.
    pub fn money_in(&self) -> String {
        if self.cents < 0 {
            return String::new();
        }
        unsigned_amount(self.cents)
    }

    /// Returns the cell of a column that holds only money out.
    pub fn money_out(&self) -> String {
        if self.cents >= 0 {
            return String::new();
        }
        unsigned_amount(self.cents)
    }
}

pub fn total_cents(rows: &[Row]) -> i64 {
    rows.iter().map(|row| row.cents).sum()
}

fn unsigned_amount(cents: i64) -> String {
    format!("{}.{:02}", cents.abs() / 100, cents.abs() % 100)
}

/// The columns of one file.
pub struct Layout {
    pub headings: &'static [&'static str],
    /// Returns the cells of a row, given the row and its line.
    pub cells: fn(&Row, usize) -> Vec<String>,
}

/// A row, and the position among the true matches of the one that it belongs to.
struct Entry {
    row: Row,
    true_match: Option<usize>,
}

/// Books that are being made.
///
/// The statement holds the days of the period only. The ledger ends with it, but may start
/// earlier. A match that loses a row in this way leaves its other rows open.
pub struct Draft {
    days: Day,
    bank: Vec<Entry>,
    ledger: Vec<Entry>,
    truth: Vec<TrueMatch>,
}

impl Draft {
    pub fn new(days: Day) -> Draft {
        Draft {
            days,
            bank: Vec::new(),
            ledger: Vec::new(),
            truth: Vec::new(),
        }
    }

    /// Adds a bank row and the ledger rows that it settles.
    pub fn add_match(&mut self, kind: &'static str, bank: Row, ledger: Vec<Row>) {
        let is_whole =
            (0..self.days).contains(&bank.day) && ledger.iter().all(|row| row.day < self.days);
        let mut true_match = None;
        if is_whole {
            true_match = Some(self.truth.len());
            self.truth.push(TrueMatch {
                kind,
                bank_lines: Vec::new(),
                ledger_lines: Vec::new(),
            });
        }
        self.push_bank(bank, true_match);
        for row in ledger {
            self.push_ledger(row, true_match);
        }
    }

    pub fn add_bank_only(&mut self, row: Row) {
        self.push_bank(row, None);
    }

    pub fn add_ledger_only(&mut self, row: Row) {
        self.push_ledger(row, None);
    }

    fn push_bank(&mut self, row: Row, true_match: Option<usize>) {
        if (0..self.days).contains(&row.day) {
            self.bank.push(Entry { row, true_match });
        }
    }

    fn push_ledger(&mut self, row: Row, true_match: Option<usize>) {
        if row.day < self.days {
            self.ledger.push(Entry { row, true_match });
        }
    }

    pub fn finish(mut self, rng: &mut Rng, bank: &Layout, ledger: &Layout) -> Books {
        let bank = write(rng, self.bank, bank, |position, line| {
            self.truth[position].bank_lines.push(line);
        });
        let ledger = write(rng, self.ledger, ledger, |position, line| {
            self.truth[position].ledger_lines.push(line);
        });
        Books {
            bank,
            ledger,
            truth: self.truth,
        }
    }
}

/// Returns one side as CSV. Each matched row is reported as its match's position and its line.
fn write(
    rng: &mut Rng,
    mut entries: Vec<Entry>,
    layout: &Layout,
    mut report: impl FnMut(usize, usize),
) -> String {
    // The order within a day must not give the matches away.
    rng.shuffle(&mut entries);
    entries.sort_by_key(|entry| entry.row.day);
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(layout.headings).unwrap();
    for (line, entry) in (2..).zip(entries) {
        let cells = (layout.cells)(&entry.row, line);
        writer.write_record(cells).unwrap();
        if let Some(position) = entry.true_match {
            report(position, line);
        }
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

/// Keeps books decidable, by keeping apart in time the rows that only their dates tell apart.
pub struct Spacing {
    fewest_days_apart: Day,
    days_taken: HashMap<(String, i64), Vec<Day>>,
}

impl Spacing {
    pub fn new(fewest_days_apart: Day) -> Spacing {
        Spacing {
            fewest_days_apart,
            days_taken: HashMap::new(),
        }
    }

    /// Takes a day for an amount under a name, unless they have one too near. Returns if it did.
    pub fn take(&mut self, name: &str, cents: i64, day: Day) -> bool {
        let taken = self.days_taken.entry((name.to_owned(), cents)).or_default();
        let is_near = |other: &Day| (other - day).abs() < self.fewest_days_apart;
        if taken.iter().any(is_near) {
            return false;
        }
        taken.push(day);
        true
    }
}

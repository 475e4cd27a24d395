//! Measures what `match` prints against the true matches.
//!
//! A match is right if it holds exactly the rows of a true one. Rows that are equal in every cell
//! stand for each other. A true match is found by a firm match; if its amounts are unequal, a
//! suggestion is enough.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use super::draft::Books;

/// How many cases of a number went well.
#[derive(Default)]
pub struct Share {
    pub part: usize,
    pub whole: usize,
}

impl Share {
    pub fn reaches(&self, fraction: f64) -> bool {
        self.part as f64 >= fraction * self.whole as f64
    }

    fn count(&mut self, went_well: bool) {
        self.part += usize::from(went_well);
        self.whole += 1;
    }
}

impl fmt::Display for Share {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let percent = 100.0 * self.part as f64 / self.whole.max(1) as f64;
        write!(formatter, "{percent:.2}% of {}", self.whole)
    }
}

#[derive(Default)]
pub struct Score {
    pub firm_right: Share,
    pub found: Share,
    pub suggestions_right: Share,
    found_by_kind: BTreeMap<&'static str, Share>,
}

impl fmt::Display for Score {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{} firm matches right, {} true matches found, {} suggestions right",
            self.firm_right, self.found, self.suggestions_right
        )?;
        for (kind, found) in &self.found_by_kind {
            write!(formatter, "\n  {kind}: {found} found")?;
        }
        Ok(())
    }
}

/// Firm matches sort first, so that a suggestion cannot take a true match from one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Firm,
    Suggested,
}

#[derive(Default)]
struct PrintedMatch {
    bank_lines: Vec<usize>,
    ledger_lines: Vec<usize>,
}

/// The cells of each row of a file.
struct Rows(Vec<Vec<String>>);

impl Rows {
    fn read(text: &str) -> Rows {
        let mut rows = Vec::new();
        for record in csv::Reader::from_reader(text.as_bytes()).records() {
            rows.push(record.unwrap().iter().map(str::to_owned).collect());
        }
        Rows(rows)
    }

    /// Returns the rows at these lines, sorted, so that equal rows give an equal result.
    fn at(&self, lines: &[usize]) -> Vec<&Vec<String>> {
        // The first row is on line 2.
        let mut rows: Vec<_> = lines.iter().map(|line| &self.0[line - 2]).collect();
        rows.sort();
        rows
    }
}

/// Returns the printed matches by their tier and number.
fn printed_matches(printed: &str) -> BTreeMap<(Tier, String), PrintedMatch> {
    let mut matches: BTreeMap<_, PrintedMatch> = BTreeMap::new();
    for row in Rows::read(printed).0 {
        let [status, number, source, line, ..] = &row[..] else {
            panic!("too few cells in {row:?}");
        };
        let tier = match status.as_str() {
            "open" => continue,
            "suggested" => Tier::Suggested,
            _ => Tier::Firm,
        };
        let printed_match = matches.entry((tier, number.clone())).or_default();
        let line = line.parse().unwrap();
        match source.as_str() {
            "1" => printed_match.bank_lines.push(line),
            "2" => printed_match.ledger_lines.push(line),
            _ => panic!("an unknown source in {row:?}"),
        }
    }
    matches
}

/// Scores the CSV that `match` printed for these books.
pub fn score(books: &Books, printed: &str) -> Score {
    let bank = Rows::read(&books.bank);
    let ledger = Rows::read(&books.ledger);
    let mut score = Score::default();

    let mut kinds_left: HashMap<_, Vec<&str>> = HashMap::new();
    for truth in &books.truth {
        let rows = (bank.at(&truth.bank_lines), ledger.at(&truth.ledger_lines));
        kinds_left.entry(rows).or_default().push(truth.kind);
        score.found.whole += 1;
        score.found_by_kind.entry(truth.kind).or_default().whole += 1;
    }

    for ((tier, _), made) in printed_matches(printed) {
        let rows = (bank.at(&made.bank_lines), ledger.at(&made.ledger_lines));
        let kind = kinds_left.get_mut(&rows).and_then(Vec::pop);
        match tier {
            Tier::Firm => score.firm_right.count(kind.is_some()),
            Tier::Suggested => score.suggestions_right.count(kind.is_some()),
        }
        if let Some(kind) = kind
            && (tier == Tier::Firm || kind.starts_with('~'))
        {
            score.found.part += 1;
            score.found_by_kind.entry(kind).or_default().part += 1;
        }
    }
    score
}

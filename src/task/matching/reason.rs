//! Why rows were matched, in a few words.

use super::item::{Item, NO_DAY, bank_less_ledger};
use super::side::ItemSide;
use crate::error::Result;
use crate::value::Amount;
use crate::value::words::{counted, excerpt, listed};

/// Why the rows of a match by hand are together.
pub const BY_HAND: &str = "your decision";
/// A suggestion names this many of its rivals at most.
pub const MOST_RIVALS: usize = 3;
/// A fee is no more than this share of the amount.
pub const MOST_FEE_SHARE: f64 = 0.05;
/// A rival of more rows than this is named by their number.
const MOST_LINES_NAMED: usize = 5;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reason {
    /// Such as `same amount, Garcia, 2 days later`.
    pub why: String,
    /// The rows that a suggestion could have had instead.
    pub rivals: String,
}

impl Reason {
    pub fn new(why: impl Into<String>) -> Reason {
        Reason {
            why: why.into(),
            rivals: String::new(),
        }
    }

    /// Adds a clause, unless it is empty.
    #[must_use]
    pub fn and(mut self, clause: &str) -> Reason {
        if !clause.is_empty() {
            self.why.push_str(", ");
            self.why.push_str(clause);
        }
        self
    }

    /// Adds how long after the ledger the bank has it.
    #[must_use]
    pub fn and_delay(self, days: i32) -> Reason {
        self.and(&delay_in_words(days))
    }

    /// Adds the delay between the last rows of both sides, if those have dates.
    #[must_use]
    pub fn and_delay_of(self, items: &[Item]) -> Reason {
        let last_day = |side: ItemSide| {
            let of_side = items.iter().filter(|item| item.side == side);
            of_side
                .map(|item| item.day)
                .max()
                .filter(|&day| day != NO_DAY)
        };
        match (last_day(ItemSide::Bank), last_day(ItemSide::Ledger)) {
            (Some(bank), Some(ledger)) => self.and_delay(bank - ledger),
            _ => self,
        }
    }

    /// Adds a rival: one row, or several of one side.
    pub fn add_rival(&mut self, rows: &[Item]) {
        if !self.rivals.is_empty() {
            self.rivals.push_str("; ");
        }
        let side = rows[0].side.name();
        let line_of = |item: &Item| item.row().line.to_string();
        self.rivals += &match rows {
            [row] => {
                let date = row.date().map(|date| date.to_string());
                let text = row.texts().find(|text| !text.is_empty()).map(excerpt);
                let facts: Vec<String> = date.into_iter().chain(text).collect();
                format!("{side} line {} ({})", line_of(row), facts.join(", "))
            }
            _ if rows.len() <= MOST_LINES_NAMED => {
                let lines: Vec<String> = rows.iter().map(line_of).collect();
                format!("{side} lines {}", listed(&lines))
            }
            _ => format!("{} {side} lines from {}", rows.len(), line_of(&rows[0])),
        };
    }
}

/// Returns how long after the ledger the bank has something, as in `2 days later`.
pub fn delay_in_words(days: i32) -> String {
    if days == 0 {
        return "same day".to_owned();
    }
    let direction = if days > 0 { "later" } else { "earlier" };
    format!("{} {direction}", counted(days.unsigned_abs().into(), "day"))
}

/// The totals of the two sides of a match, which differ.
pub struct Gap {
    bank: Amount,
    ledger: Amount,
    bank_less_ledger: Amount,
}

impl Gap {
    pub fn of(items: &[Item]) -> Result<Gap> {
        let mut ledger = Amount::ZERO;
        for item in items.iter().filter(|item| item.side == ItemSide::Ledger) {
            ledger = ledger.plus(item.amount)?;
        }
        let bank_less_ledger = bank_less_ledger(items)?;
        Ok(Gap {
            bank: ledger.plus(bank_less_ledger)?,
            ledger,
            bank_less_ledger,
        })
    }

    #[cfg(feature = "gui")]
    pub fn between(bank: Amount, ledger: Amount) -> Result<Gap> {
        Ok(Gap {
            bank,
            ledger,
            bank_less_ledger: bank.minus(ledger)?,
        })
    }

    pub fn size(&self) -> Amount {
        self.bank_less_ledger.abs()
    }

    /// Returns its size as a share of the ledger's total.
    fn share(&self) -> f64 {
        self.size().to_f64() / self.ledger.abs().to_f64()
    }

    /// Returns whether a fee or a slip of the hand would explain it.
    pub fn is_near(&self) -> bool {
        self.share() <= MOST_FEE_SHARE || self.has_swapped_digits()
    }

    fn has_swapped_digits(&self) -> bool {
        let scale = self.bank.scale().max(self.ledger.scale());
        match (self.bank.units_at(scale), self.ledger.units_at(scale)) {
            (Some(bank), Some(ledger)) => with_swapped_digits(ledger).any(|units| units == bank),
            _ => false,
        }
    }

    /// Returns its likely cause.
    pub fn cause(&self) -> String {
        let size = self.size().grouped();
        if self.bank == -self.ledger {
            return "the sign is reversed".to_owned();
        }
        if self.has_swapped_digits() {
            return format!("two digits swapped ({size} apart)");
        }
        if self.share() > MOST_FEE_SHARE {
            let word = if self.bank.abs() < self.ledger.abs() {
                "less"
            } else {
                "more"
            };
            return format!("{size} {word} at the bank");
        }
        let percent = format!("{:.2}", 100.0 * self.share());
        let percent = percent.trim_end_matches('0').trim_end_matches('.');
        if percent == "0" {
            format!("{size} apart, perhaps by rounding")
        } else if self.bank_less_ledger.is_negative() {
            format!("perhaps a fee of {size} ({percent}%)")
        } else {
            format!("perhaps a discount or an exchange gain of {size} ({percent}%)")
        }
    }
}

/// Returns each other number of the same length that has two neighbouring digits swapped.
pub fn with_swapped_digits(units: i128) -> impl Iterator<Item = i128> {
    let digits = units.unsigned_abs().checked_ilog10().unwrap_or(0);
    (0..digits).filter_map(move |position| {
        let place = 10i128.pow(position);
        let lower = units / place % 10;
        let upper = units / place / 10 % 10;
        let would_start_with_zero = position + 1 == digits && lower == 0;
        if lower == upper || would_start_with_zero {
            return None;
        }
        units.checked_add(9 * (lower - upper) * place)
    })
}

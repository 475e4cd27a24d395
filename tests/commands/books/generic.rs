//! A firm's cash account, in which descriptions say next to nothing.
//!
//! Amounts, dates and some references have to decide, and the ledger has a bookkeeper's slips.

use fastrand::Rng;

use super::calendar::{Day, date, is_weekend, working_day_from, written};
use super::draft::{Books, Draft, Layout, Row, Spacing};
use super::random::{cents_between, chance, pick, pick_favouring_first};

const BANK: Layout = Layout {
    headings: &[
        "Date",
        "Description",
        "Check or Ref #",
        "Withdrawals",
        "Deposits",
    ],
    cells: |row, _| {
        let date = written(row.day, "%m/%d/%y");
        let reference = row.reference.clone();
        vec![
            date,
            row.text.clone(),
            reference,
            row.money_out(),
            row.money_in(),
        ]
    },
};
const LEDGER: Layout = Layout {
    headings: &["GL Date", "Document No.", "Memo", "Net Amount"],
    cells: |row, _| {
        let date = written(row.day, "%Y-%m-%d");
        vec![date, row.reference.clone(), row.text.clone(), row.amount()]
    },
};

/// A way of moving money.
struct Channel {
    bank_text: &'static str,
    ledger_texts: &'static [&'static str],
    sign: i64,
    numbering: Numbering,
}

#[derive(Clone, Copy, PartialEq)]
enum Numbering {
    None,
    Check,
    Ach,
    Wire,
}

/// The most used come first.
const CHANNELS: [Channel; 8] = [
    channel(
        "DEPOSIT",
        &["Deposit", "Customer payment"],
        1,
        Numbering::None,
    ),
    channel(
        "CHECK PAID",
        &["Vendor payment", "Refund"],
        -1,
        Numbering::Check,
    ),
    channel(
        "ACH DEBIT",
        &["Vendor payment", "Utilities"],
        -1,
        Numbering::None,
    ),
    channel(
        "ACH CREDIT",
        &["Customer payment", "Receipt"],
        1,
        Numbering::Ach,
    ),
    channel("INCOMING WIRE", &["Customer payment"], 1, Numbering::Wire),
    channel(
        "POS PURCHASE",
        &["Expense", "Supplies"],
        -1,
        Numbering::None,
    ),
    channel("OUTGOING WIRE", &["Vendor payment"], -1, Numbering::Wire),
    channel(
        "ONLINE TRANSFER",
        &["Transfer", "Payroll"],
        -1,
        Numbering::None,
    ),
];

const fn channel(
    bank_text: &'static str,
    ledger_texts: &'static [&'static str],
    sign: i64,
    numbering: Numbering,
) -> Channel {
    Channel {
        bank_text,
        ledger_texts,
        sign,
        numbering,
    }
}

const ROUND_DOLLARS: [i64; 10] = [500, 250, 1_000, 100, 750, 1_500, 300, 2_000, 2_500, 5_000];
const WIRE_FEE_CENTS: [i64; 3] = [1_500, 2_500, 3_500];
/// How many days after the ledger's date the bank books a row, before weekends are skipped.
const SHIFTS: [Day; 12] = [-3, -2, -1, -1, 0, 0, 0, 1, 1, 2, 2, 3];

struct Generator {
    rng: Rng,
    draft: Draft,
    /// Keeps equal amounts apart, wherever references do not tell them apart.
    spacing: Spacing,
    last_check: i64,
    last_ach: i64,
    last_wire: i64,
}

pub fn books(seed: u64, days: Day) -> Books {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        draft: Draft::new(days),
        spacing: Spacing::new(9),
        last_check: 20_416,
        last_ach: 561_200,
        last_wire: 88_130,
    };
    for day in 0..days {
        generator.add_bank_charges(day);
        if !is_weekend(day) {
            for _ in 0..generator.rng.u8(8..20) {
                generator.add_transaction(day);
            }
        }
    }
    generator.draft.finish(&mut generator.rng, &BANK, &LEDGER)
}

impl Generator {
    fn add_bank_charges(&mut self, day: Day) {
        let rng = &mut self.rng;
        let booked = working_day_from(day);
        if date(day).day() == 25 {
            let interest = Row::new(booked, rng.i64(150..1_900), "INTEREST");
            self.draft.add_bank_only(interest);
        }
        if chance(rng, 0.15) {
            let fee = Row::new(booked, -*pick(rng, &[500, 1_200, 1_800]), "SERVICE CHARGE");
            self.draft.add_bank_only(fee);
        }
    }

    fn add_transaction(&mut self, day: Day) {
        let channel = pick_favouring_first(&mut self.rng, &CHANNELS);
        let is_round = chance(&mut self.rng, 0.2);
        let size = if is_round {
            pick_favouring_first(&mut self.rng, &ROUND_DOLLARS) * 100
        } else {
            cents_between(&mut self.rng, 6_000, 900_000)
        };
        let cents = channel.sign * size;
        // Checks all have numbers, so any number of them can have one amount at one time.
        let is_check = channel.numbering == Numbering::Check;
        if !is_check && !self.spacing.take("", cents, day) {
            return;
        }

        let booked = working_day_from(day + pick(&mut self.rng, &SHIFTS));
        let ledger_text = *pick_favouring_first(&mut self.rng, channel.ledger_texts);
        let mut bank = Row::new(booked, cents, channel.bank_text);
        let mut ledger = Row::new(day, cents, ledger_text);
        let kind = self.add_references(channel.numbering, &mut bank, &mut ledger);
        // A slip in a round amount's row would leave nothing to know the row by.
        if is_round {
            self.draft.add_match(kind, bank, vec![ledger]);
        } else if channel.numbering == Numbering::Wire && chance(&mut self.rng, 0.1) {
            bank.cents -= pick(&mut self.rng, &WIRE_FEE_CENTS);
            self.draft.add_match("~fee", bank, vec![ledger]);
        } else {
            self.add_with_slips(kind, bank, ledger);
        }
    }

    /// Writes the next number as each side does, and returns the kind of match that this makes.
    fn add_references(
        &mut self,
        numbering: Numbering,
        bank: &mut Row,
        ledger: &mut Row,
    ) -> &'static str {
        match numbering {
            Numbering::None => return "no reference",
            Numbering::Check => {
                self.last_check += 1;
                bank.reference = format!("{:010}", self.last_check);
                ledger.reference = format!("CHK-{}", self.last_check);
            }
            Numbering::Ach => {
                self.last_ach += self.rng.i64(1..400);
                ledger.reference = format!("AR/{}", self.last_ach);
                if chance(&mut self.rng, 0.4) {
                    return "one reference";
                }
                bank.reference = format!("AR{}", self.last_ach);
            }
            Numbering::Wire => {
                self.last_wire += self.rng.i64(1..30);
                bank.reference = format!("WT {}", self.last_wire);
                ledger.reference = format!("wt-{}", self.last_wire);
            }
        }
        "reference"
    }

    fn add_with_slips(&mut self, mut kind: &'static str, bank: Row, mut ledger: Row) {
        let rng = &mut self.rng;
        match rng.u16(..1_000) {
            0..15 => return self.draft.add_ledger_only(ledger),
            15..22 => return self.draft.add_bank_only(bank),
            22..29 => self.draft.add_ledger_only(ledger.clone()),
            29..34 => {
                // Posted again so much later that the first posting is plainly the true one.
                let mut again = ledger.clone();
                again.day = working_day_from(ledger.day + rng.i32(14..28));
                self.draft.add_ledger_only(again);
            }
            34..42 => {
                let swapped = swap_digits(rng, &ledger.cents.to_string());
                ledger.cents = swapped.parse().unwrap();
                if ledger.cents != bank.cents {
                    kind = "~swapped digits";
                }
            }
            42..72 if !bank.reference.is_empty() => {
                let mistyped = swap_digits(rng, &ledger.reference);
                if mistyped != ledger.reference {
                    kind = "mistyped reference";
                }
                ledger.reference = mistyped;
            }
            _ => {}
        }
        self.draft.add_match(kind, bank, vec![ledger]);
    }
}

/// Swaps two neighbours among the last four digits that end a text. The two may be equal.
fn swap_digits(rng: &mut Rng, text: &str) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    let second = characters.len() - rng.usize(1..=3);
    characters.swap(second - 1, second);
    characters.into_iter().collect()
}

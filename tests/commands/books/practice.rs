//! A clinic's account: insurers, patients, card takings, cheques, rent and payroll.
//!
//! The ledger has a row for each patient's payment, where the bank often has one for many.

use fastrand::Rng;
use jiff::civil::Weekday;

use super::calendar::{Day, date, is_weekend, working_day_from, working_days_after, written};
use super::draft::{Books, Draft, Layout, Row, Spacing, total_cents};
use super::names::{bank_spelling, shuffled_pairs};
use super::random::{cents_between, chance, digits, pick, pick_favouring_first};

const BANK: Layout = Layout {
    headings: &["Posted", "Bank Description", "Debit", "Credit"],
    cells: |row, _| {
        let date = written(row.day, "%m/%d/%Y");
        vec![date, row.text.clone(), row.money_out(), row.money_in()]
    },
};
const LEDGER: Layout = Layout {
    headings: &["Entry Date", "Particulars", "Amt"],
    cells: |row, _| vec![written(row.day, "%m/%d/%Y"), row.text.clone(), row.amount()],
};

/// An insurer's name in the ledger, its alias at the bank, and its usual delay in working days.
const INSURERS: [(&str, &str, i32); 6] = [
    ("Bluewater Health Plan", "BWHP CLAIMS", 1),
    ("Medicare Part B", "NORVANTA GOV SVCS", 2),
    ("Granite Mutual", "GRANITE MUT INS", 4),
    ("Evergreen Care", "ECARE ADMIN LLC", 0),
    ("State Medicaid", "TREAS DHS MMIS", 6),
    ("Teachers' Benefit Trust", "PAYSPRING TPA", 3),
];

/// No two start with the same letter, so an initial and a surname are enough to know a patient.
const FIRST_NAMES: &str = "Amara Bruno Celeste Dmitri Esther Farid Gwen Hiroshi Ingrid Jamal \
    Keiko Leon Marisol Nadia Oscar Priya Rosalind Samuel Tobias Wendy";
const SURNAMES: &str = "Adeyemi Baptiste Cho Delgado Eriksen Fitzgerald Goldberg Haddad Iyer \
    Jankowski Kowalczyk Lindgren Mbeki Nguyen O'Connell Petrakis Quintero Rahman Stavros \
    Thibodeaux Ueda Villanueva Wojcik Xiong Yilmaz Zimmerman Ashworth Brandt Crowley Dufresne";
const PATIENTS: usize = 320;
const CO_PAYMENT_CENTS: [i64; 5] = [2_500, 2_000, 3_000, 4_000, 5_000];

struct Processor {
    cards: &'static [&'static str],
    bank_text: &'static str,
    most_payments_a_day: u8,
    /// The fee that is kept back from each settlement, in hundredths of a percent.
    fee_basis_points: i64,
}

const PROCESSORS: [Processor; 2] = [
    Processor {
        cards: &["Visa", "Mastercard"],
        bank_text: "MERCHANT BANKCD DEP 4471902",
        most_payments_a_day: 9,
        fee_basis_points: 0,
    },
    Processor {
        cards: &["Amex"],
        bank_text: "AMEX SETTLEMENT 1180345",
        most_payments_a_day: 2,
        fee_basis_points: 290,
    },
];

#[derive(Clone)]
struct Patient {
    ledger_name: String,
    bank_text: String,
    co_payment_cents: i64,
}

impl Patient {
    fn new(rng: &mut Rng, first_name: &str, surname: &str) -> Patient {
        let initial = &first_name[..1];
        let bank_text = match rng.u8(..4) {
            0 => format!("Zelle from {first_name} {surname}"),
            1 => format!("Zelle from {surname} {first_name}"),
            2 => format!("Online pmt {initial} {surname}"),
            _ => format!("Bill pay {surname} {initial}"),
        };
        Patient {
            ledger_name: format!("{surname}, {first_name}"),
            bank_text: bank_spelling(&bank_text, 28),
            co_payment_cents: *pick_favouring_first(rng, &CO_PAYMENT_CENTS),
        }
    }
}

struct Generator {
    rng: Rng,
    draft: Draft,
    days: Day,
    patients: Vec<Patient>,
    /// Keeps a patient's equal payments further apart than a transfer can take.
    spacing: Spacing,
}

pub fn books(seed: u64, days: Day) -> Books {
    let mut rng = Rng::with_seed(seed);
    let mut patients = Vec::new();
    for (first_name, surname) in &shuffled_pairs(&mut rng, FIRST_NAMES, SURNAMES)[..PATIENTS] {
        patients.push(Patient::new(&mut rng, first_name, surname));
    }
    let mut generator = Generator {
        rng,
        draft: Draft::new(days),
        days,
        patients,
        spacing: Spacing::new(5),
    };
    generator.add_insurers();
    generator.add_transfers();
    for processor in &PROCESSORS {
        generator.add_card_takings(processor);
    }
    generator.add_cheques();
    generator.add_outgoings();
    generator.draft.finish(&mut generator.rng, &BANK, &LEDGER)
}

impl Generator {
    fn add_insurers(&mut self) {
        let rng = &mut self.rng;
        for (name, alias, usual_delay) in INSURERS {
            let sends_trace = chance(rng, 0.7);
            for day in 0..self.days {
                if is_weekend(day) || chance(rng, 0.45) {
                    continue;
                }
                // Insurers pay the same scheduled fee for a lone visit.
                let cents = if chance(rng, 0.15) {
                    *pick(rng, &[8_640, 12_750, 18_500])
                } else {
                    cents_between(rng, 6_000, 700_000)
                };
                if !self.spacing.take(name, cents, day) {
                    continue;
                }
                let delay = usual_delay + i32::from(chance(rng, 0.2));
                let booked = working_days_after(day, delay);
                let mut bank = Row::new(booked, cents, format!("{alias} HCCLAIMPMT"));
                let mut ledger = Row::new(day, cents, format!("Remittance - {name}"));
                let mut kind = "insurer";
                if sends_trace {
                    let trace = digits(rng, 9);
                    bank.text += &format!(" TRN*1*{trace}");
                    if chance(rng, 0.5) {
                        ledger.text += &format!(" EFT {trace}");
                        kind = "insurer with trace";
                    }
                }
                self.draft.add_match(kind, bank, vec![ledger]);
            }
        }
    }

    /// Returns a patient and their ledger row, unless they have paid the same too recently.
    fn patient_payment(&mut self, day: Day, method: &str) -> Option<(Patient, Row)> {
        let patient = pick_favouring_first(&mut self.rng, &self.patients).clone();
        let cents = if chance(&mut self.rng, 0.75) {
            patient.co_payment_cents
        } else {
            cents_between(&mut self.rng, 1_200, 45_000)
        };
        if !self.spacing.take(&patient.ledger_name, cents, day) {
            return None;
        }
        let row = Row::new(day, cents, format!("{method} - {}", patient.ledger_name));
        Some((patient, row))
    }

    fn add_transfers(&mut self) {
        for day in 0..self.days {
            for _ in 0..self.rng.u8(..=most_payments(day, 11)) {
                let Some((patient, ledger)) = self.patient_payment(day, "Transfer") else {
                    continue;
                };
                let booked = working_days_after(day, self.rng.i32(0..=2));
                let bank = Row::new(booked, ledger.cents, patient.bank_text);
                match self.rng.u8(..100) {
                    0 => self.draft.add_bank_only(bank),
                    1 => self.draft.add_ledger_only(ledger),
                    _ => self.draft.add_match("patient", bank, vec![ledger]),
                }
            }
        }
    }

    /// Settles each day's cards on the next working day, so Monday has Friday's to Sunday's.
    fn add_card_takings(&mut self, processor: &Processor) {
        let mut takings = Vec::new();
        for day in 0..self.days {
            let most = most_payments(day, processor.most_payments_a_day);
            for _ in 0..self.rng.u8(most / 3..=most) {
                let card = pick(&mut self.rng, processor.cards);
                if let Some((_, row)) = self.patient_payment(day, card) {
                    takings.push(row);
                }
            }
            if takings.is_empty() || is_weekend(day + 1) {
                continue;
            }
            let gross = total_cents(&takings);
            let fee = (gross * processor.fee_basis_points + 5_000) / 10_000;
            let kind = if fee == 0 { "cards" } else { "~cards less fee" };
            let bank = Row::new(day + 1, gross - fee, processor.bank_text);
            self.draft
                .add_match(kind, bank, std::mem::take(&mut takings));
        }
        for row in takings {
            self.draft.add_ledger_only(row);
        }
    }

    /// Takes the cheques that are in the drawer to the bank on Tuesday and Friday mornings.
    fn add_cheques(&mut self) {
        let rng = &mut self.rng;
        let mut drawer = Vec::new();
        for day in 0..self.days {
            let is_bank_day = matches!(date(day).weekday(), Weekday::Tuesday | Weekday::Friday);
            if is_bank_day && !drawer.is_empty() && chance(rng, 0.9) {
                let bank = Row::new(day, total_cents(&drawer), "BRANCH DEPOSIT");
                self.draft
                    .add_match("cheques", bank, std::mem::take(&mut drawer));
            }
            for _ in 0..rng.u8(..=most_payments(day, 3)) {
                let name = &pick(rng, &self.patients).ledger_name;
                let text = format!("Check {} - {name}", digits(rng, 4));
                drawer.push(Row::new(day, cents_between(rng, 1_500, 60_000), text));
            }
        }
        for row in drawer {
            self.draft.add_ledger_only(row);
        }
    }

    fn add_outgoings(&mut self) {
        for day in 0..self.days {
            if date(day).day() == 1 {
                let bank = Row::new(working_day_from(day), -685_000, "CEDAR PLAZA PROP ACH");
                let ledger = Row::new(day, bank.cents, "Rent, suite 210");
                self.draft.add_match("rent", bank, vec![ledger]);
            }
            // Pay day is every other Friday, and the bureau draws the money the day before.
            if date(day).weekday() == Weekday::Friday && day / 7 % 2 == 0 {
                let wages = -self.rng.i64(1_450_000..1_600_000);
                for (cents, bank_text, ledger_text) in [
                    (wages, "WAGEWRIGHT NET PAY", "Payroll"),
                    (wages * 31 / 100, "WAGEWRIGHT TAX IMPOUND", "Payroll taxes"),
                ] {
                    let bank = Row::new(day - 1, cents, bank_text);
                    let ledger = Row::new(day, cents, ledger_text);
                    self.draft.add_match("payroll", bank, vec![ledger]);
                }
            }
        }
    }
}

/// Returns the most payments that a day can have, given the most on a working day.
fn most_payments(day: Day, on_working_day: u8) -> u8 {
    if is_weekend(day) {
        on_working_day / 3
    } else {
        on_working_day
    }
}

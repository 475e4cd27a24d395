//! Payables: suppliers' invoices, against payments that name the supplier and nothing else.
//!
//! A payment settles up to five documents, each 5 to 45 days old. The ledger starts with the
//! documents that were open on the first day.

use fastrand::Rng;

use super::calendar::{Day, is_weekend, working_day_from, written};
use super::draft::{Books, Draft, Layout, Row, Spacing, total_cents};
use super::names::{bank_spelling, shuffled_pairs};
use super::random::{cents_between, chance, digits, pick};

const BANK: Layout = Layout {
    headings: &["Buchungstag", "Buchungstext", "Betrag", "Währung"],
    cells: |row, _| {
        let date = written(row.day, "%d.%m.%Y");
        vec![date, row.text.clone(), row.amount(), "EUR".to_owned()]
    },
};
const LEDGER: Layout = Layout {
    headings: &["Posting Date", "Supplier Name", "Invoice No", "Amount"],
    cells: |row, _| {
        let date = written(row.day, "%Y-%m-%d");
        vec![date, row.text.clone(), row.reference.clone(), row.amount()]
    },
};

const FOUNDERS: &str = "Böttcher Jäger Krüger Weißmann Schönfeld Lefèvre Béranger Côté \
    Façon Muñoz Ibáñez García Gonçalves Araújo Sjöberg Åkesson Møller Dvořák Černý \
    Vermeulen Dijkstra Bellini Castellano Hartwig Lindqvist Novotny Oberholzer Pichler \
    Rasmussen Tessier";
const TRADES: &str = "Metallbau Logistik Verpackung Électricité Papeterie Química Transportes \
    Werkzeuge Hydraulik Textil Kunststoffe Bürobedarf";
const LEGAL_FORMS: [&str; 10] = [
    "GmbH",
    "GmbH & Co. KG",
    "AG",
    "S.A.",
    "S.A.R.L.",
    "S.L.",
    "B.V.",
    "S.p.A.",
    "AB",
    "s.r.o.",
];

/// How many suppliers there are of each size, and the chance of an invoice on a working day.
const SIZES: [(usize, f64); 4] = [(4, 0.6), (24, 0.25), (60, 0.08), (40, 0.012)];
const YOUNGEST_PAID_DAYS: Day = 5;
const OLDEST_PAID_DAYS: Day = 45;
const MOST_DOCUMENTS_PAID: usize = 5;
const NAME_WIDTH: usize = 27;

struct Supplier {
    name: String,
    bank_text: String,
    /// The age at which an invoice falls due, which sets off a payment.
    terms_days: Day,
    most_cents: i64,
    number_prefix: &'static str,
    last_number: i64,
    /// The invoices that are yet to be paid, oldest first.
    open: Vec<Row>,
}

impl Supplier {
    fn new(rng: &mut Rng, firm: &str) -> Supplier {
        let name = format!("{firm} {}", pick(rng, &LEGAL_FORMS));
        let mut payee = if chance(rng, 0.3) { firm } else { &name }.to_owned();
        if chance(rng, 0.5) {
            payee = payee
                .replace('ä', "ae")
                .replace('ö', "oe")
                .replace('ü', "ue");
        }
        let method = pick(rng, &["SEPA-UEBERWEISUNG", "ONLINE-UEBERWEISUNG"]);
        Supplier {
            name,
            bank_text: format!("{method} {}", bank_spelling(&payee, NAME_WIDTH)),
            terms_days: *pick(rng, &[7, 14, 14, 21, 30, 30, 38]),
            most_cents: *pick(rng, &[250_000, 600_000, 1_500_000]),
            number_prefix: pick::<&str>(rng, &["RE-", "F", "INV", "25/", ""]),
            last_number: digits(rng, 5),
            open: Vec::new(),
        }
    }

    fn document(&mut self, rng: &mut Rng, day: Day, cents: i64) -> Row {
        self.last_number += rng.i64(1..60);
        let prefix = if cents > 0 { "CN-" } else { self.number_prefix };
        Row::new(day, cents, &self.name).with_reference(format!("{prefix}{}", self.last_number))
    }

    fn send_invoice(&mut self, rng: &mut Rng, draft: &mut Draft, spacing: &mut Spacing, day: Day) {
        let cents = if chance(rng, 0.06) {
            rng.i64(1..=12) * 10_000
        } else {
            cents_between(rng, 2_500, self.most_cents)
        };
        if !spacing.take(&self.name, cents, day) {
            return;
        }
        let invoice = self.document(rng, day, -cents);
        if chance(rng, 0.03) {
            // It is in dispute, and is never paid.
            draft.add_ledger_only(invoice);
        } else {
            self.open.push(invoice);
        }
    }

    /// Takes the invoices for a day's payment, if one is made.
    fn take_invoices(&mut self, rng: &mut Rng, day: Day) -> Vec<Row> {
        let Some(oldest) = self.open.first() else {
            return Vec::new();
        };
        let age = day - oldest.day;
        // The next working day can be three days away.
        let is_last_chance = age + 3 > OLDEST_PAID_DAYS;
        if !is_last_chance && (age < self.terms_days || chance(rng, 0.6)) {
            return Vec::new();
        }
        let mut most = *pick(rng, &[1, 1, 1, 2, 2, 3, 4, MOST_DOCUMENTS_PAID]);
        if is_last_chance {
            most = most.max(3);
        }
        let mut taken = Vec::new();
        for invoice in std::mem::take(&mut self.open) {
            let is_payable = day - invoice.day >= YOUNGEST_PAID_DAYS;
            let is_passed_over = !is_last_chance && chance(rng, 0.2);
            if taken.len() < most && is_payable && !is_passed_over {
                taken.push(invoice);
            } else {
                self.open.push(invoice);
            }
        }
        taken
    }

    fn pay(&mut self, rng: &mut Rng, draft: &mut Draft, day: Day) {
        let mut documents = self.take_invoices(rng, day);
        // What was paid before the first day is in neither file.
        if documents.is_empty() || day < 0 {
            return;
        }
        let mut kind = if documents.len() == 1 {
            "single"
        } else {
            "batch"
        };
        if documents.len() < MOST_DOCUMENTS_PAID && chance(rng, 0.04) {
            let invoice = &documents[0];
            let issued = rng.i32(invoice.day..=day - YOUNGEST_PAID_DAYS);
            let cents = rng.i64(500..-invoice.cents / 2);
            documents.push(self.document(rng, issued, cents));
            kind = "with credit note";
        }
        let total = total_cents(&documents);
        draft.add_match(kind, Row::new(day, total, &self.bank_text), documents);
    }
}

pub fn books(seed: u64, days: Day) -> Books {
    let rng = &mut Rng::with_seed(seed);
    let mut draft = Draft::new(days);
    // Two equal invoices of a supplier are never payable on the same day.
    let mut spacing = Spacing::new(OLDEST_PAID_DAYS);
    let mut firms = shuffled_pairs(rng, FOUNDERS, TRADES);
    for (count, invoice_chance) in SIZES {
        for (founder, trade) in firms.drain(..count) {
            let mut supplier = Supplier::new(rng, &format!("{founder} {trade}"));
            for day in -OLDEST_PAID_DAYS..days {
                if is_weekend(day) {
                    continue;
                }
                if chance(rng, invoice_chance) {
                    supplier.send_invoice(rng, &mut draft, &mut spacing, day);
                }
                supplier.pay(rng, &mut draft, day);
            }
            for invoice in supplier.open {
                draft.add_ledger_only(invoice);
            }
        }
    }
    for _ in 0..3 {
        let (founder, trade) = firms.remove(0);
        add_retainer(rng, &mut draft, &format!("{founder} {trade}"), days);
    }
    draft.finish(rng, &BANK, &LEDGER)
}

/// Adds a supplier who bills one amount every 30 days, and is paid before billing it again.
fn add_retainer(rng: &mut Rng, draft: &mut Draft, firm: &str, days: Day) {
    let mut supplier = Supplier::new(rng, firm);
    let cents = -rng.i64(3..=12) * 10_000;
    for day in (rng.i32(0..10)..days).step_by(30) {
        let invoice = supplier.document(rng, day, cents);
        let paid = working_day_from(day + rng.i32(16..=20));
        let payment = Row::new(paid, cents, &supplier.bank_text);
        draft.add_match("retainer", payment, vec![invoice]);
    }
}

//! One department's expenses, against the statement of a card account that the whole firm uses.
//!
//! Most bank lines belong to no ledger row, though they share merchants and round amounts with it.

use fastrand::Rng;

use super::calendar::{Day, is_weekend, working_days_after, written};
use super::draft::{Books, Draft, Layout, Row, Spacing};
use super::names::{bank_spelling, shuffled_pairs};
use super::random::{cents_between, chance, digits, pick, pick_favouring_first};

const BANK: Layout = Layout {
    headings: &["Seq No", "Posting Date", "Transaction Details", "Amount"],
    cells: |row, line| {
        let serial = (7_310_000 + line).to_string();
        let date = written(row.day, "%m/%d/%Y");
        vec![serial, date, row.text.clone(), row.amount()]
    },
};
const LEDGER: Layout = Layout {
    headings: &["Expense Date", "Merchant", "Amount (USD)"],
    cells: |row, _| vec![written(row.day, "%Y-%m-%d"), row.text.clone(), row.amount()],
};

const OWNERS: &str = "Abernathy Birchwood Calloway Dunmore Eastgate Finnegan's Galloway Hartley's \
    Ironside Juniper Kessler Larkspur McAllister Nakamura O'Rourke Pinnacle Quimby Redfern \
    Sorensen Tidewater Underhill Vasquez Whitlock Yardley";
const TRADES: &str = "Hardware Bakery Printworks Couriers Stationers Electronics Catering Florist \
    Parking Taxi Lumber Roasters Deli Locksmiths Uniforms";
const TOWNS: [&str; 6] = [
    "TACOMA WA",
    "OLYMPIA WA",
    "SALEM OR",
    "BOISE ID",
    "SPOKANE WA",
    "EUGENE OR",
];
const PROCESSORS: [&str; 8] = ["SQ *", "SQ *", "TST* ", "PAYPAL *", "SP ", "", "", ""];
const ROUND_DOLLARS: [i64; 10] = [20, 50, 25, 100, 10, 40, 75, 150, 200, 500];

const DEPARTMENT_MERCHANTS: usize = 70;
const OTHER_MERCHANTS: usize = 130;
/// The width of a card network's field for a merchant's name, with the processor's prefix.
const NAME_WIDTH: usize = 22;

struct Merchant {
    name: String,
    processor: &'static str,
    /// What follows the name at each of the merchant's stores.
    store_suffixes: Vec<String>,
    most_cents: i64,
}

impl Merchant {
    fn new(rng: &mut Rng, name: String) -> Merchant {
        let mut store_suffixes = Vec::new();
        match rng.u8(..3) {
            0 => store_suffixes.push(String::new()),
            1 => store_suffixes.push(format!(" {}", pick(rng, &TOWNS))),
            _ => {
                for _ in 0..3 {
                    store_suffixes.push(format!(" #{} {}", digits(rng, 4), pick(rng, &TOWNS)));
                }
            }
        }
        Merchant {
            name,
            processor: pick::<&str>(rng, &PROCESSORS),
            store_suffixes,
            most_cents: *pick(rng, &[4_000, 15_000, 40_000, 120_000]),
        }
    }

    fn price(&self, rng: &mut Rng) -> i64 {
        if chance(rng, 0.25) {
            return pick_favouring_first(rng, &ROUND_DOLLARS) * 100;
        }
        cents_between(rng, 350, self.most_cents)
    }

    fn bank_row(&self, rng: &mut Rng, day: Day, cents: i64) -> Row {
        let name = bank_spelling(&format!("{}{}", self.processor, self.name), NAME_WIDTH);
        let text = format!("{name}{}", pick(rng, &self.store_suffixes));
        let delay = *pick(rng, &[0, 1, 1, 1, 2, 2]);
        Row::new(working_days_after(day, delay), cents, text)
    }

    fn ledger_row(&self, rng: &mut Rng, day: Day, cents: i64) -> Row {
        let text = match rng.u8(..12) {
            0 => self.name.to_lowercase(),
            1 => format!("{}, Inc.", self.name),
            2 => format!("{} - receipt to follow", self.name),
            _ => self.name.clone(),
        };
        Row::new(day, cents, text)
    }
}

pub fn books(seed: u64, days: Day) -> Books {
    let rng = &mut Rng::with_seed(seed);
    let mut merchants = Vec::new();
    let names = shuffled_pairs(rng, OWNERS, TRADES);
    for (owner, trade) in &names[..DEPARTMENT_MERCHANTS + OTHER_MERCHANTS] {
        merchants.push(Merchant::new(rng, format!("{owner} {trade}")));
    }
    let (shared, others) = merchants.split_at(DEPARTMENT_MERCHANTS);

    let mut draft = Draft::new(days);
    // A charge posts within four days, so one that recurs after five cannot be mistaken for it.
    let mut spacing = Spacing::new(5);
    for day in 0..days {
        let purchases = if is_weekend(day) {
            rng.u8(4..14)
        } else {
            rng.u8(25..45)
        };
        for _ in 0..purchases {
            let is_department = chance(rng, 0.27);
            let merchant = if is_department || chance(rng, 0.3) {
                pick_favouring_first(rng, shared)
            } else {
                pick_favouring_first(rng, others)
            };
            let is_refund = chance(rng, 0.01);
            let price = merchant.price(rng);
            if !spacing.take(&merchant.name, price, day) {
                continue;
            }
            let cents = if is_refund { price } else { -price };
            let bank = merchant.bank_row(rng, day, cents);
            if !is_department {
                draft.add_bank_only(bank);
                continue;
            }
            let ledger = merchant.ledger_row(rng, day, cents);
            if chance(rng, 0.04) {
                // It was paid with another card.
                draft.add_ledger_only(ledger);
            } else if price % 100 == 0 {
                draft.add_match("round", bank, vec![ledger]);
            } else {
                draft.add_match("plain", bank, vec![ledger]);
            }
        }
    }
    draft.finish(rng, &BANK, &LEDGER)
}

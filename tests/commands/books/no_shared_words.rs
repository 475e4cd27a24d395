//! A household's books, in which the bank names merchants and the ledger names categories.
//!
//! No word is on both sides. Which merchant goes with which category, and how late each one is
//! booked, has to be learned from the rows whose amounts leave no doubt.

use fastrand::Rng;

use super::calendar::{Day, date, working_days_after, written};
use super::draft::{Books, Draft, Layout, Row, Spacing};
use super::random::{cents_between, chance, pick, pick_favouring_first};

const BANK: Layout = Layout {
    headings: &[
        "Booking date",
        "Value date",
        "Narrative",
        "Paid out",
        "Paid in",
    ],
    cells: |row, _| {
        let booked = written(row.day, "%d/%m/%Y");
        let valued = written(row.value_day, "%d/%m/%Y");
        vec![
            booked,
            valued,
            row.text.clone(),
            row.money_out(),
            row.money_in(),
        ]
    },
};
const LEDGER: Layout = Layout {
    headings: &["Date", "Details", "Amount"],
    cells: |row, _| vec![written(row.day, "%d %b %Y"), row.text.clone(), row.amount()],
};

enum Prices {
    /// Any amount between two, in cents.
    Between(i64, i64),
    /// One of a few amounts, and the first most often.
    Listed(&'static [i64]),
}
use Prices::{Between, Listed};

/// A merchant's name, categories (the usual one first), visits a year and prices.
type Shop = (&'static str, &'static [&'static str], u32, Prices);

/// Merchants whose value date is the day of the purchase, so that a price may recur daily.
const DAILY_SHOPS: [Shop; 4] = [
    ("COPPER KETTLE", &["Coffee"], 190, Listed(&[320, 380, 640])),
    (
        "BEAN THERE 07",
        &["Coffee", "Lunch"],
        90,
        Listed(&[320, 350, 750]),
    ),
    ("METROLINE TAP", &["Bus fare"], 230, Listed(&[200, 380])),
    ("QUAYSIDE NCP", &["Parking"], 70, Listed(&[200, 350, 500])),
];

/// Merchants whose value date is only the booking date again.
const SHOPS: [Shop; 20] = [
    (
        "HARBOUR FUEL 0412",
        &["Petrol", "Snacks"],
        50,
        Between(300, 9_000),
    ),
    (
        "MOORGATE SERV STN",
        &["Petrol"],
        40,
        Listed(&[2_000, 3_000, 4_000, 5_000]),
    ),
    (
        "FRESHWAY 2281",
        &["Groceries", "Household"],
        190,
        Between(400, 16_000),
    ),
    ("PENNYWISE STORES", &["Groceries"], 140, Between(200, 7_000)),
    (
        "J PATEL & SONS",
        &["Groceries", "Snacks"],
        130,
        Between(100, 2_500),
    ),
    ("CRUMBS LTD", &["Lunch"], 110, Between(350, 1_400)),
    (
        "WOK THIS WAY",
        &["Takeaway", "Lunch"],
        50,
        Listed(&[1_250, 750, 2_000, 2_450]),
    ),
    ("ZOOMEATS*ORDER", &["Takeaway"], 60, Between(1_200, 5_500)),
    (
        "THE DROVERS ARMS",
        &["Pub", "Eating out"],
        80,
        Between(480, 8_000),
    ),
    (
        "TRATTORIA LUCIA",
        &["Eating out"],
        30,
        Listed(&[5_000, 6_000, 4_500, 8_000]),
    ),
    (
        "WELLSPRING CHEM",
        &["Medicine", "Toiletries"],
        50,
        Listed(&[990, 499, 999, 1_299]),
    ),
    (
        "PARCELHUB MKTPLACE",
        &["Household", "Gifts"],
        130,
        Between(300, 12_000),
    ),
    (
        "INKWELL & QUIRE",
        &["Books", "Gifts"],
        40,
        Listed(&[999, 899, 1_299, 2_000]),
    ),
    (
        "NAILS N PLANKS 118",
        &["Repairs", "Garden"],
        50,
        Between(250, 20_000),
    ),
    (
        "LINK ATM HIGH ST",
        &["Cash"],
        60,
        Listed(&[2_000, 5_000, 3_000, 10_000]),
    ),
    (
        "NORTHERN RAILWAYS",
        &["Train"],
        50,
        Listed(&[1_250, 2_450, 640]),
    ),
    ("AQUADOME LEISURE", &["Swimming"], 50, Listed(&[500, 750])),
    (
        "SUMUP *K OLDROYD",
        &["Haircut"],
        15,
        Listed(&[2_000, 3_000]),
    ),
    ("PAWS N CLAWS", &["Dog food"], 40, Between(600, 6_000)),
    (
        "THREADBARE 5530",
        &["Clothes"],
        35,
        Listed(&[1_999, 2_999, 999, 4_500]),
    ),
];

/// Each month's payments: the bank's text, the category, the day of the month and the cents.
const MONTHLY: [(&str, &str, i8, i64); 11] = [
    ("SO ASHGROVE LETTINGS", "Rent", 1, -115_000),
    ("DD BOROUGH OF ELMSTEAD", "Council tax", 1, -16_800),
    ("DD PEAKFORM", "Gym", 3, -3_000),
    ("FLIXORA.COM", "Television", 6, -999),
    ("TUNEBOX P1A77", "Music", 8, -999),
    ("NIMBUSDRIVE", "Photo backup", 11, -200),
    ("DD VOLTWISE", "Electricity", 15, -9_400),
    ("DD TALKLINE", "Mobile phone", 18, -2_000),
    ("DD SHIELDSURE", "Car insurance", 20, -4_500),
    ("DD FIBRENEST", "Broadband", 22, -2_999),
    ("BGC HALDANE ENGINEERING", "Salary", 26, 524_618),
];

pub fn books(seed: u64, days: Day) -> Books {
    let rng = &mut Rng::with_seed(seed);
    let mut draft = Draft::new(days);
    add_daily_shops(rng, &mut draft, days);
    add_shops(rng, &mut draft, days);
    for day in 0..days {
        for (name, category, day_of_month, cents) in MONTHLY {
            if date(day).day() == day_of_month {
                let bank = Row::new(working_days_after(day, 0), cents, name);
                draft.add_match("monthly", bank, vec![Row::new(day, cents, category)]);
            }
        }
    }
    draft.finish(rng, &BANK, &LEDGER)
}

fn add_daily_shops(rng: &mut Rng, draft: &mut Draft, days: Day) {
    let mut spacing = Spacing::new(1);
    for shop in &DAILY_SHOPS {
        let (name, ..) = shop;
        let delay = rng.i32(1..=2);
        for ledger in visits(rng, &mut spacing, shop, days) {
            let mut bank = Row::new(working_days_after(ledger.day, delay), ledger.cents, *name);
            bank.value_day = ledger.day;
            add_purchase(rng, draft, "daily", bank, ledger);
        }
    }
}

fn add_shops(rng: &mut Rng, draft: &mut Draft, days: Day) {
    // The longest delay, of four working days, can span six days.
    let mut spacing = Spacing::new(6);
    for shop in &SHOPS {
        let (name, _, _, prices) = shop;
        let kind = match prices {
            Between(..) => "any price",
            Listed(_) => "listed price",
        };
        let usual_delay = rng.i32(0..=3);
        for ledger in visits(rng, &mut spacing, shop, days) {
            let delay = usual_delay + i32::from(chance(rng, 0.15));
            let bank = Row::new(working_days_after(ledger.day, delay), ledger.cents, *name);
            add_purchase(rng, draft, kind, bank, ledger);
        }
    }
}

/// Returns the ledger's rows for one merchant.
fn visits(rng: &mut Rng, spacing: &mut Spacing, shop: &Shop, days: Day) -> Vec<Row> {
    let (_, categories, visits_a_year, prices) = shop;
    let mut rows = Vec::new();
    for day in 0..days {
        if !chance(rng, f64::from(*visits_a_year) / 365.0) {
            continue;
        }
        let price = match prices {
            Between(least, most) => cents_between(rng, *least, *most),
            Listed(prices) => *pick_favouring_first(rng, prices),
        };
        // The bank's line could stand for any of the merchant's categories.
        if categories.iter().all(|name| spacing.take(name, price, day)) {
            let category = if chance(rng, 0.4) {
                categories[0]
            } else {
                pick(rng, categories)
            };
            rows.push(Row::new(day, -price, category));
        }
    }
    rows
}

/// Adds a purchase, which now and then was not written down, or was paid in cash.
fn add_purchase(rng: &mut Rng, draft: &mut Draft, kind: &'static str, bank: Row, ledger: Row) {
    match rng.u8(..100) {
        0..2 => draft.add_bank_only(bank),
        2..4 => draft.add_ledger_only(ledger),
        _ => draft.add_match(kind, bank, vec![ledger]),
    }
}

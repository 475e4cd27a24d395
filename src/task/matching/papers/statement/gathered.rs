//! The outstanding items, sorted under their headings and added up by category and by age.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::task::matching::MatchStatus;
use crate::task::matching::papers::Noted;
use crate::task::matching::papers::outstanding::OutstandingItem;
use crate::task::matching::proof::Outstanding;
use crate::task::matching::side::ItemSide;
use crate::task::matching::tally::{AGE_RANGES, age_range_of_days};
use crate::value::{Amount, Currency};
use crate::workers::WorkerPool;

/// A heading lists this many items of all currencies, and then one line for the rest. Nobody signs
/// a longer statement, and it has to fit in memory.
const MOST_LISTED: usize = 1000;
/// A longer text is cut on the statement. The list of open items has it whole.
const MOST_TEXT_BYTES: usize = 300;
/// Past this many categories, the rest are added up as one.
const MOST_CATEGORIES: usize = 500;
const OTHER_CATEGORIES: &str = "Other categories";

#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub count: u64,
    pub amount: Amount,
}

impl Sum {
    fn add(&mut self, amount: Amount) -> Result<()> {
        self.count += 1;
        self.amount = self.amount.plus(amount)?;
        Ok(())
    }
}

#[derive(Default)]
pub struct HeadingItems {
    /// In order of date.
    pub listed: Vec<OutstandingItem>,
    pub unlisted: Sum,
}

#[derive(Default)]
pub struct Gathered {
    pub items: BTreeMap<(Currency, Outstanding), HeadingItems>,
    /// By the side that they adjust.
    pub categories: BTreeMap<(Currency, ItemSide), BTreeMap<String, Sum>>,
    /// The open and suggested rows, without regard to sign.
    pub ages: BTreeMap<Currency, [(&'static str, Sum); AGE_RANGES.len()]>,
    pub has_suggestions: bool,
    listed_by_kind: BTreeMap<Outstanding, usize>,
}

impl Gathered {
    pub fn from(noted: &Noted, pool: &WorkerPool) -> Result<Gathered> {
        let mut gathered = Gathered::default();
        noted.each_outstanding(pool, |item| {
            gathered.has_suggestions |= item.status == MatchStatus::Suggested;
            gathered.add_to_category(&item)?;
            if item.status.counts_as_open() {
                gathered.add_to_age(&item)?;
            }
            gathered.list(item)
        })?;
        for items in gathered.items.values_mut() {
            items
                .listed
                .sort_by_key(|item| (item.date.is_none(), item.date));
        }
        Ok(gathered)
    }

    fn add_to_category(&mut self, item: &OutstandingItem) -> Result<()> {
        let key = (item.currency, item.kind.adjusts());
        let categories = self.categories.entry(key).or_default();
        let mut name = item.category();
        if categories.len() >= MOST_CATEGORIES && !categories.contains_key(name) {
            name = OTHER_CATEGORIES;
        }
        let sum = categories.entry(name.to_owned()).or_default();
        sum.add(item.amount)
    }

    fn add_to_age(&mut self, item: &OutstandingItem) -> Result<()> {
        let none = Sum {
            count: 0,
            amount: Amount::new(0, item.amount.scale()),
        };
        let ages = self.ages.entry(item.currency);
        let ages = ages.or_insert_with(|| AGE_RANGES.map(|range| (range.name, none)));
        let (_, sum) = &mut ages[age_range_of_days(item.age_days.unwrap_or(0))];
        sum.add(item.amount.abs())
    }

    fn list(&mut self, mut item: OutstandingItem) -> Result<()> {
        let items = self.items.entry((item.currency, item.kind)).or_default();
        let listed = self.listed_by_kind.entry(item.kind).or_default();
        if *listed == MOST_LISTED {
            return items.unlisted.add(item.amount);
        }
        *listed += 1;
        for text in [
            &mut item.reference,
            &mut item.details,
            &mut item.account,
            &mut item.note.note,
        ] {
            if text.len() > MOST_TEXT_BYTES {
                *text = format!("{}…", &text[..text.floor_char_boundary(MOST_TEXT_BYTES)]);
            }
        }
        items.listed.push(item);
        Ok(())
    }
}

//! Says which part of a result to list, and in which order.

use jiff::civil::Date;

use crate::task::matching::item::Item;
use crate::task::matching::{ItemSide, MatchStatus};
use crate::task::search::TextSearch;
use crate::value::{Amount, Decimal, read_amount};

#[derive(Debug, Clone, PartialEq)]
pub struct Query {
    pub status: MatchStatus,
    pub side: Option<ItemSide>,
    /// A position in the summary's ages.
    pub age_band: Option<usize>,
    pub filter: Filter,
    /// It goes by the first item of each group.
    pub order: Order,
}

impl Query {
    /// Returns a query for everything of one status, by date.
    pub fn all(status: MatchStatus) -> Query {
        Query {
            status,
            side: None,
            age_band: None,
            filter: Filter::default(),
            order: Order::default(),
        }
    }
}

/// Something that a list can show of an item.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum ItemField {
    #[default]
    Date,
    Amount,
    Party,
    Description,
    Reference,
    /// The column at this position of its source.
    Source(usize),
    /// What is odd about it, its category and its note.
    Remarks,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Order {
    pub by: ItemField,
    pub is_descending: bool,
}

/// What the user is looking for. The ranges include their ends.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filter {
    pub search: String,
    pub first_date: Option<Date>,
    pub last_date: Option<Date>,
    /// The two bounds take no notice of an amount's sign, unless one of them is below zero.
    pub least_amount: Option<Amount>,
    pub most_amount: Option<Amount>,
}

impl Filter {
    /// Returns the amount that someone means by `text`, with a decimal point or else a comma.
    pub fn typed_amount(text: &str) -> Option<Amount> {
        typed_amounts(text).next()
    }

    pub fn has_ranges(&self) -> bool {
        let has_dates = self.first_date.is_some() || self.last_date.is_some();
        has_dates || self.least_amount.is_some() || self.most_amount.is_some()
    }

    fn is_in_ranges(&self, item: &Item) -> bool {
        let bounds = [self.least_amount, self.most_amount];
        let is_signed = bounds.into_iter().flatten().any(Amount::is_negative);
        let amount = if is_signed {
            item.amount
        } else {
            item.amount.abs()
        };
        let is_on_or_after = |first| item.date().is_some_and(|date| date >= first);
        let is_on_or_before = |last| item.date().is_some_and(|date| date <= last);
        self.least_amount.is_none_or(|least| amount >= least)
            && self.most_amount.is_none_or(|most| amount <= most)
            && self.first_date.is_none_or(is_on_or_after)
            && self.last_date.is_none_or(is_on_or_before)
    }
}

fn typed_amounts(text: &str) -> impl Iterator<Item = Amount> {
    let readings = [Decimal::Point, Decimal::Comma].into_iter();
    readings.filter_map(|decimal| Some(read_amount(text.trim().as_bytes(), decimal)?.amount))
}

/// One worker's test of items against a filter.
pub(super) struct Sieve<'f> {
    filter: &'f Filter,
    text: TextSearch,
    /// What the search is worth as an amount, in either notation.
    amounts: Vec<Amount>,
}

impl<'f> Sieve<'f> {
    pub fn new(filter: &'f Filter) -> Sieve<'f> {
        Sieve {
            filter,
            text: TextSearch::new(&filter.search),
            amounts: typed_amounts(&filter.search).collect(),
        }
    }

    pub fn passes(&mut self, item: &Item) -> bool {
        self.filter.is_in_ranges(item) && self.has_search(item)
    }

    /// A row is found by its cells as written, and by its amount and date as the window has them.
    fn has_search(&mut self, item: &Item) -> bool {
        let search = self.filter.search.trim();
        if search.is_empty() || self.text.is_in_row(item.row().bytes) {
            return true;
        }
        if self.amounts.contains(&item.amount) || self.amounts.contains(&item.amount.abs()) {
            return true;
        }
        let is_figure = |byte: u8| byte.is_ascii_digit() || b",.-".contains(&byte);
        if !search.bytes().all(is_figure) {
            return false;
        }
        let amount = item.currency().with_decimals(item.amount).grouped();
        let is_in_date = |date: Date| search.contains('-') && date.to_string().starts_with(search);
        amount.contains(search) || item.date().is_some_and(is_in_date)
    }
}

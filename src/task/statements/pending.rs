//! Finds the pending rows that the folder also has as booked rows, or as pending in a later file.
//!
//! The two may bear different dates, so they do not meet when a day is judged. A folder with
//! pending rows is therefore read twice: once to find them, and once to look out for their copies.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::HashSet;

use super::account::Account;
use super::coverage::Coverage;
use super::record::RowPlace;
use crate::value::Amount;

/// A pending row is booked within this many days, if ever.
const MOST_DAYS_PENDING: i32 = 14;

/// A pending row without a date was made up to this many days before its file's last.
const MOST_DAYS_UNDATED: i32 = 5;

/// What a row keeps when it is booked.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Payment {
    /// The day that it is merged under.
    pub day: i32,
    /// The day of purchase, unless the row has no date.
    pub dated: Option<i32>,
    pub amount: Option<Amount>,
    /// In lower case. It is empty if the file has none.
    pub description: String,
}

impl Payment {
    /// Returns whether the two have one amount, and one description contains the other.
    fn is_like(&self, other: &Payment) -> bool {
        self.amount == other.amount
            && (self.description.contains(&other.description)
                || other.description.contains(&self.description))
    }

    /// Returns whether the amount or the description is the same. Booking may change either.
    fn resembles(&self, other: &Payment) -> bool {
        self.amount == other.amount
            || (!self.description.is_empty() && self.description == other.description)
    }
}

#[derive(Debug, Clone)]
pub struct PendingPayment {
    pub place: RowPlace,
    pub payment: Payment,
}

/// Which booked rows may be copies of pending ones.
#[derive(Default)]
pub struct Lookout {
    days: HashSet<i32>,
    amounts: BTreeSet<Option<Amount>>,
    descriptions: HashSet<String>,
}

impl Lookout {
    pub fn for_pending_rows(coverages: &[Coverage]) -> Lookout {
        let mut lookout = Lookout::default();
        for coverage in coverages {
            for PendingPayment { payment, .. } in &coverage.pending {
                let last_day = coverage.days_with_rows.last().unwrap_or(&payment.day);
                lookout.days.extend(days_around(payment, last_day + 1));
                lookout.amounts.insert(payment.amount);
                if !payment.description.is_empty() {
                    lookout.descriptions.insert(payment.description.clone());
                }
            }
        }
        lookout
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.days.is_empty()
    }

    #[inline]
    pub fn has_day(&self, day: i32) -> bool {
        !self.is_empty() && self.days.contains(&day)
    }

    pub fn wants(&self, booked: &Payment) -> bool {
        self.amounts.contains(&booked.amount) || self.descriptions.contains(&booked.description)
    }
}

/// Returns the days that say anything about a row that was still pending when its file ended.
fn days_around(pending: &Payment, file_end: i32) -> Range<i32> {
    pending.day - MOST_DAYS_PENDING..pending.day.max(file_end) + MOST_DAYS_PENDING
}

/// Returns the places of those pending rows of an account that another row stands for.
pub fn find_superseded(account: &Account) -> HashSet<RowPlace> {
    let mut superseded = HashSet::default();
    let booked = booked_payments(account);
    for (position, download) in account.downloads.iter().enumerate() {
        if download.pending.is_empty() {
            continue;
        }
        // A booked row stands for only one of a download's pending rows.
        let mut unused = booked.clone();
        let mut still_pending = later_pending_payments(account, position);
        for PendingPayment { place, payment } in &download.pending {
            let days = days_around(payment, download.days.end);
            let is_habit = is_habit(payment, &booked, &days);
            let is_in_later_file = |other: &Payment| {
                account.latest != Some(position)
                    && other.day >= download.days.end.max(payment.day)
                    && days.contains(&other.day)
            };
            let is_copy = |other: &Payment| {
                let is_in_time = !is_habit && is_dated_after(other, payment);
                other.is_like(payment)
                    && (is_in_later_file(other) || (is_in_time && days.contains(&other.day)))
            };
            let is_changed_copy =
                |other: &Payment| is_in_later_file(other) && other.resembles(payment);
            // On its own day, the later file's pending row is merged with this one.
            let is_still_pending = |other: &Payment| {
                other.day > payment.day && other.is_like(payment) && days.contains(&other.day)
            };
            if take_first(&mut unused, is_copy)
                || take_first(&mut still_pending, is_still_pending)
                || take_first(&mut unused, is_changed_copy)
            {
                superseded.insert(*place);
            }
        }
    }
    superseded
}

/// Returns the booked rows that were looked out for, each as often as any one download has it.
fn booked_payments(account: &Account) -> Vec<&Payment> {
    let mut most_copies: BTreeMap<&Payment, usize> = BTreeMap::new();
    for download in account.downloads.iter().filter(|one| one.is_complete) {
        let mut copies: BTreeMap<&Payment, usize> = BTreeMap::new();
        for payment in &download.booked_like_pending {
            *copies.entry(payment).or_default() += 1;
        }
        for (payment, count) in copies {
            let most = most_copies.entry(payment).or_default();
            *most = count.max(*most);
        }
    }
    let mut payments = Vec::new();
    for (payment, count) in most_copies {
        payments.extend(std::iter::repeat_n(payment, count));
    }
    payments
}

fn later_pending_payments(account: &Account, position: usize) -> Vec<&Payment> {
    let later = account.downloads_after(position);
    let pending = later.flat_map(|download| &download.pending);
    pending.map(|pending| &pending.payment).collect()
}

/// Returns whether a payment is made again and again, like a fare. One more is then no copy.
fn is_habit(pending: &Payment, booked: &[&Payment], days: &Range<i32>) -> bool {
    let mut alike = booked.to_vec();
    alike.retain(|other| days.contains(&other.day) && other.is_like(pending));
    alike.len() > 1 && alike.iter().any(|other| other.day < pending.day)
}

/// Returns whether a booked row is dated no earlier than a pending one.
fn is_dated_after(booked: &Payment, pending: &Payment) -> bool {
    let earliest = pending.dated.unwrap_or(pending.day - MOST_DAYS_UNDATED);
    booked.dated >= Some(earliest)
}

/// Removes the first payment that fits, and returns whether there was one.
fn take_first(payments: &mut Vec<&Payment>, fits: impl Fn(&Payment) -> bool) -> bool {
    let Some(position) = payments.iter().position(|payment| fits(payment)) else {
        return false;
    };
    payments.remove(position);
    true
}

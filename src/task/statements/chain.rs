//! Joins the statements that have rows on the same days, and yet are no versions of each other.
//!
//! A bank may issue several statements a day, or date an entry outside its statement's period. The
//! balances show that such files follow one another, and they become one download.

use std::collections::VecDeque;

use super::coverage::Coverage;
use super::folder::Folder;
use super::stated::{EdgeDay, Stated};

/// In order of their last days, a file's neighbour in a chain is no further away than this.
const MOST_FILES_APART: usize = 200;

/// A statement that has rows, and is not interim.
struct Link {
    coverage: Coverage,
    stated: Stated,
    first: EdgeDay,
    last: EdgeDay,
    /// Its last statement goes on in another file.
    is_page: bool,
}

/// Statements in order of booking. It has at least one.
type Chain = VecDeque<Link>;

/// Groups one account's whole files into downloads, each with its files in order of booking.
pub fn chain(files: Vec<Coverage>, folder: &Folder) -> Vec<Vec<Coverage>> {
    let mut downloads = Vec::new();
    let mut links = Vec::new();
    for coverage in files {
        let stated = coverage.stated.clone();
        if let Some(stated) = stated.filter(|stated| !stated.facts.is_interim)
            && let Some((first, last)) = stated.first.clone().zip(stated.last.clone())
        {
            links.push(Link {
                is_page: folder.files[coverage.file].open_end.is_some(),
                coverage,
                stated,
                first,
                last,
            });
        } else {
            downloads.push(vec![coverage]);
        }
    }
    links.sort_by_key(|link| link.last.day);
    let links = without_copies(links, folder, &mut downloads);

    let mut chains = links.into_iter().map(|link| Chain::from([link])).collect();
    for goes_on in [goes_on_same_day, is_other_part_of_day, goes_on_next_period] {
        chains = join(chains, goes_on);
    }
    for chain in chains {
        split_between_days(chain, &mut downloads);
    }
    downloads
}

/// Of a file that was downloaded twice, only the newer copy stays a link.
fn without_copies(
    links: Vec<Link>,
    folder: &Folder,
    downloads: &mut Vec<Vec<Coverage>>,
) -> Vec<Link> {
    let time_of = |link: &Link| folder.files[link.coverage.file].entry.listed.modified;
    let mut kept: Vec<Link> = Vec::new();
    for mut link in links {
        let earlier = kept.iter_mut().rev();
        let mut of_day = earlier.take_while(|other| other.last.day == link.last.day);
        let Some(copy) = of_day.find(|other| other.is_copy_of(&link)) else {
            kept.push(link);
            continue;
        };
        if time_of(&link) > time_of(copy) {
            std::mem::swap(copy, &mut link);
        }
        downloads.push(vec![link.coverage]);
    }
    kept
}

impl Link {
    fn is_copy_of(&self, other: &Link) -> bool {
        self.stated.has_balances_of(&other.stated)
            && self.coverage.rows == other.coverage.rows
            && self.first == other.first
            && self.last == other.last
    }

    /// Rows that two files both have, and that come to nothing, let their balances chain although
    /// the files overlap.
    fn leads_to(&self, next: &Link) -> bool {
        let (last, first) = (&self.last, &next.first);
        self.stated.leads_to(&next.stated)
            && !((last.sum.is_zero() || first.sum.is_zero()) && last.shares_row_with(first))
    }
}

/// Returns the two links that would meet.
fn meeting<'c>(before: &'c Chain, after: &'c Chain) -> (&'c Link, &'c Link) {
    (&before[before.len() - 1], &after[0])
}

fn goes_on_same_day(before: &Chain, after: &Chain) -> bool {
    let (link, next) = meeting(before, after);
    // The pages of one statement need not be in order of date.
    let is_next_page = link.is_page && link.last.day > next.first.day;
    (link.last.day == next.first.day || is_next_page) && link.leads_to(next)
}

/// Returns whether both are statements of one day, with others missing between them. A statement
/// that was issued again would have one of its balances still.
fn is_other_part_of_day(before: &Chain, after: &Chain) -> bool {
    let day = before[0].first.day;
    let last_day_stated = |link: &Link| link.stated.days().map(|days| days.end);
    let is_of_day = |link: &Link| {
        let facts = &link.stated.facts;
        let states_opening = facts.opening.is_some() && !facts.is_opening_derived;
        let ends_alike = last_day_stated(link) == last_day_stated(&before[0]);
        link.first.day == day && link.last.day == day && states_opening && ends_alike
    };
    let are_distinct = |a: &Link, b: &Link| {
        a.stated.facts.opening != b.stated.facts.opening
            && a.stated.facts.closing != b.stated.facts.closing
            && !a.first.shares_row_with(&b.first)
    };
    after.iter().chain(before).all(is_of_day)
        && before
            .iter()
            .all(|a| after.iter().all(|b| are_distinct(a, b)))
}

fn goes_on_next_period(before: &Chain, after: &Chain) -> bool {
    let (link, next) = meeting(before, after);
    let Some(((_, end), (next_start, next_end))) =
        link.stated.facts.period.zip(next.stated.facts.period)
    else {
        return false;
    };
    end <= next_start && end < next_end && link.leads_to(next)
}

/// Joins each chain to those that go on from it, and to those that it goes on from.
fn join(chains: Vec<Chain>, goes_on: fn(&Chain, &Chain) -> bool) -> Vec<Chain> {
    let mut waiting: Vec<_> = chains.into_iter().map(Some).collect();
    let mut joined = Vec::new();
    for start in 0..waiting.len() {
        let Some(mut chain) = waiting[start].take() else {
            continue;
        };
        let mut position = start;
        while let Some(next) = take_near(&mut waiting, &mut position, |next| goes_on(&chain, next))
        {
            chain.extend(next);
        }
        position = start;
        while let Some(earlier) = take_near(&mut waiting, &mut position, |earlier| {
            goes_on(earlier, &chain)
        }) {
            for link in earlier.into_iter().rev() {
                chain.push_front(link);
            }
        }
        joined.push(chain);
    }
    joined
}

/// Takes the first chain near a position that fits, and moves the position there.
fn take_near(
    waiting: &mut [Option<Chain>],
    position: &mut usize,
    fits: impl Fn(&Chain) -> bool,
) -> Option<Chain> {
    let start = position.saturating_sub(MOST_FILES_APART);
    let end = waiting.len().min(*position + MOST_FILES_APART);
    *position = (start..end).find(|other| waiting[*other].as_ref().is_some_and(&fits))?;
    waiting[*position].take()
}

/// Cuts a chain wherever all rows before the cut are on earlier days than all rows after it.
fn split_between_days(chain: Chain, downloads: &mut Vec<Vec<Coverage>>) {
    let mut earliest_from = vec![i32::MAX; chain.len() + 1];
    for (position, link) in chain.iter().enumerate().rev() {
        earliest_from[position] = link.first.day.min(earliest_from[position + 1]);
    }
    let mut latest = i32::MIN;
    let mut files = Vec::new();
    for (position, link) in chain.into_iter().enumerate() {
        latest = latest.max(link.last.day);
        files.push(link.coverage);
        if latest < earliest_from[position + 1] {
            downloads.push(std::mem::take(&mut files));
        }
    }
}

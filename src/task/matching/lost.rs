//! Finds the decisions that can no longer be applied, and says why.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use jiff::civil::Date;
use serde::Serialize;

use super::decisions::{Decisions, UnmadeMatch};
use super::results::ResultGroup;
use super::side::{ItemSide, PerSide};
use crate::engine::{Classes, Store};
use crate::error::Result;
use crate::value::words::{counted, excerpt, listed};
use crate::value::{Amount, Currency};
use crate::workers::WorkerPool;

/// A sentence names this many rows at most.
const MOST_ROWS_NAMED: usize = 3;

/// Something that was decided by hand, and that the run could not follow.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct LostDecision {
    /// Such as `The match by hand of` and its rows.
    pub decision: String,
    /// Why it was not applied.
    pub reason: String,
    #[serde(skip)]
    pub(super) subject: Subject,
}

/// Where [`Decisions`] has a lost one.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Subject {
    Match(Vec<String>),
    Apart(String),
    Note(String),
}

impl LostDecision {
    /// Returns the decision and the reason in one sentence.
    pub fn sentence(&self) -> String {
        format!("{} was not applied: {}.", self.decision, self.reason)
    }

    pub(super) fn is_match(&self) -> bool {
        matches!(self.subject, Subject::Match(_))
    }
}

/// Returns the lost decisions. Those on rows of dates that the files do not cover belong to
/// another month, and are not lost.
pub(super) fn find(
    decisions: &Decisions,
    unmade: &[UnmadeMatch],
    store: &Store,
    pool: &WorkerPool,
) -> Result<Vec<LostDecision>> {
    let mut missing: HashSet<&str> = decisions.apart().collect();
    missing.extend(decisions.notes().map(|(name, _)| name));
    if missing.is_empty() && unmade.is_empty() {
        return Ok(Vec::new());
    }
    let periods = strike_out_present(&mut missing, store, pool)?;
    let is_in_period = |name: &str| {
        let row = NamedRow::of(name);
        let period = periods[row.side].as_ref();
        row.date
            .is_none_or(|date| period.is_some_and(|period| period.contains(&date)))
    };

    let mut lost = Vec::new();
    for UnmadeMatch { names, gone } in unmade {
        if gone.len() < names.len() || names.iter().all(|name| is_in_period(name)) {
            lost.push(lost_match(names, gone));
        }
    }
    let is_lost = |name: &str| missing.contains(name) && is_in_period(name);
    let mut lose = |decision, subject| {
        lost.push(LostDecision {
            decision,
            reason: "that row has changed or is gone".to_owned(),
            subject,
        });
    };
    for name in decisions.apart().filter(|name| is_lost(name)) {
        let decision = format!("Keeping {} unmatched", NamedRow::of(name).in_words());
        lose(decision, Subject::Apart(name.to_owned()));
    }
    for (name, note) in decisions.notes() {
        let words = format!("{} {}", note.category, note.note);
        if is_lost(name) && !words.trim().is_empty() {
            let row = NamedRow::of(name).in_words();
            let decision = format!("The note \"{}\" on {row}", words.trim());
            lose(decision, Subject::Note(name.to_owned()));
        }
    }
    Ok(lost)
}

/// Takes the names that some row has out of `names`, and returns the dates that each file covers.
fn strike_out_present(
    names: &mut HashSet<&str>,
    store: &Store,
    pool: &WorkerPool,
) -> Result<PerSide<Option<RangeInclusive<Date>>>> {
    // Spelling a name is slow, so the amount is tested first.
    let mut amounts: Vec<Amount> = names.iter().map(|name| NamedRow::of(name).amount).collect();
    amounts.sort();
    let mut periods = PerSide::<Option<RangeInclusive<Date>>>::default();
    store.each(Classes::ALL, pool, |group| {
        ResultGroup::new(group).each_item(|item| {
            if amounts.binary_search(&item.amount).is_ok() {
                names.remove(item.name().as_str());
            }
            if let Some(date) = item.date().filter(|_| !item.is_carried()) {
                let period = periods[item.side].get_or_insert(date..=date);
                *period = date.min(*period.start())..=date.max(*period.end());
            }
            Ok(())
        })
    })?;
    Ok(periods)
}

fn lost_match(names: &[String], gone: &[String]) -> LostDecision {
    let reason = match gone.len() {
        0 => "its rows are now in different accounts or currencies".to_owned(),
        count if count == names.len() => "all its rows have changed or are gone".to_owned(),
        1 => format!("{} has changed or is gone", rows_in_words(gone)),
        _ => format!("{} have changed or are gone", rows_in_words(gone)),
    };
    let mut subjects = names.to_vec();
    if gone.len() < names.len() {
        subjects.retain(|name| !gone.contains(name));
    }
    if subjects.is_empty() {
        subjects = names.to_vec();
    }
    LostDecision {
        decision: format!("The match by hand of {}", rows_in_words(&subjects)),
        reason,
        subject: Subject::Match(names.to_vec()),
    }
}

fn rows_in_words(names: &[String]) -> String {
    let named = names.iter().take(MOST_ROWS_NAMED);
    let mut rows: Vec<String> = named.map(|name| NamedRow::of(name).in_words()).collect();
    if names.len() > MOST_ROWS_NAMED {
        rows.push(counted((names.len() - MOST_ROWS_NAMED) as u64, "more row"));
    }
    listed(&rows)
}

/// What a row's name in the decisions tells of it.
struct NamedRow<'n> {
    side: ItemSide,
    date: Option<Date>,
    amount: Amount,
    currency: Currency,
    text: &'n str,
}

impl NamedRow<'_> {
    fn of(name: &str) -> NamedRow<'_> {
        let mut parts = name.splitn(7, '|');
        let [
            side,
            date,
            amount,
            currency,
            _account,
            reference,
            description,
        ] = std::array::from_fn(|_| parts.next().unwrap_or_default());
        let is_bank = side == ItemSide::Bank.name();
        NamedRow {
            side: if is_bank {
                ItemSide::Bank
            } else {
                ItemSide::Ledger
            },
            date: date.parse().ok(),
            amount: amount.parse().unwrap_or_default(),
            currency: Currency::named(&currency.to_uppercase()),
            text: if description.is_empty() {
                reference
            } else {
                description
            },
        }
    }

    fn in_words(&self) -> String {
        let mut facts: Vec<String> = self.date.iter().map(Date::to_string).collect();
        facts.push(self.currency.with_decimals(self.amount).grouped());
        if !self.text.is_empty() {
            facts.push(excerpt(self.text.as_bytes()));
        }
        format!("the {}'s row ({})", self.side.name(), facts.join(", "))
    }
}

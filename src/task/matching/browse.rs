//! A match's result as the window sees it: lists of typed rows.

use std::ops::Range;
use std::sync::Arc;

use jiff::civil::Date;

use super::item::Item;
use super::results::ResultGroup;
use super::tally::age_range_of;
use super::{
    CategoryRule, ColumnRole, Decisions, Direction, ItemSide, MatchStatus, Matching, Note, PerSide,
    wording,
};
use crate::engine::{Classes, Group, View};
use crate::error::Result;
use crate::format::Splitter;
use crate::task::Extras;
use crate::task::search::TextSearch;
use crate::value::{Amount, Currency, day_of};
use crate::workers::WorkerPool;

/// Says which part of a result to show.
#[derive(Debug, Clone, PartialEq)]
pub struct Query {
    pub status: MatchStatus,
    pub side: Option<ItemSide>,
    /// A position in the summary's ages.
    pub age_band: Option<usize>,
    pub search: String,
}

/// One row of a source, or one carried item.
#[derive(Debug, Clone, Default)]
pub struct ItemRow {
    /// The position, in the whole result, of its match or of itself as an open item.
    pub group: u64,
    /// What decisions call it.
    pub name: String,
    pub side: ItemSide,
    pub line: u64,
    pub date: Option<Date>,
    pub amount: Amount,
    pub currency: Currency,
    pub description: String,
    /// As its source spells it.
    pub reference: String,
    pub is_carried: bool,
    /// Why it is in its match, or what is odd about it if it is open.
    pub why: String,
    /// The words that name its other party.
    pub(super) party: String,
    /// The words that lines like it have.
    kind: String,
    category_by_rule: String,
    book: Vec<u8>,
}

impl ItemRow {
    /// Returns whether it has words by which to know lines like it.
    pub fn has_lasting_words(&self) -> bool {
        !self.kind.is_empty()
    }

    /// Returns a rule that gives lines like it a category, if it has lasting words.
    pub fn rule_for_category(&self, category: &str) -> Option<CategoryRule> {
        let mut rule = CategoryRule::new(self.side.into(), &self.kind, category);
        rule.money = Direction::of(self.amount);
        self.has_lasting_words().then_some(rule)
    }
}

/// One match, in a line.
#[derive(Debug, Clone)]
pub struct MatchRow {
    pub number: u64,
    pub status: MatchStatus,
    pub first_item: ItemRow,
    pub totals: PerSide<Amount>,
    pub bank_less_ledger: Amount,
}

/// The matches, or the open items, that fit a query.
#[derive(Clone)]
pub struct ResultList {
    matching: Arc<Matching>,
    view: View,
}

impl ResultList {
    /// Returns a list with nothing in it, to show until the first query is answered.
    pub fn empty(matching: Arc<Matching>) -> ResultList {
        let view = matching.view(Classes(0));
        ResultList { matching, view }
    }

    /// Finds the matches or open items in which some row fits the query.
    pub fn find(matching: Arc<Matching>, query: &Query, pool: &WorkerPool) -> Result<ResultList> {
        let mut view = matching.view(Classes::only(query.status.class()));
        let text = query.search.trim();
        if query.side.is_some() || query.age_band.is_some() || !text.is_empty() {
            let last_day = matching.summary.as_of.map(day_of);
            view = view.select(
                pool,
                || TextSearch::new(text),
                |search, group, _rank| query.fits(group, search, last_day),
            )?;
        }
        Ok(ResultList { matching, view })
    }

    pub fn count(&self) -> u64 {
        self.view.count()
    }

    /// Returns the open items at these positions of a list of open items.
    pub fn open_items(&self, positions: Range<u64>) -> Result<Vec<ItemRow>> {
        self.view.map(positions, |group| self.first_item(group))
    }

    /// Returns the matches at these positions of a list of matches.
    pub fn matches(&self, positions: Range<u64>) -> Result<Vec<MatchRow>> {
        self.view.map(positions, |group| self.match_row(group))
    }

    /// Returns some items of the match at `position`. The bank's come first.
    pub fn items_of_match(&self, position: u64, items: Range<u64>) -> Result<Vec<ItemRow>> {
        let of_match = |group: &Group| self.item_rows(group, items.clone());
        let mut found = self.view.map(position..position + 1, of_match)?;
        Ok(found.pop().unwrap_or_default())
    }

    /// Returns the number of the match at `position` and how many items it has, reading none.
    pub fn match_heading(&self, position: u64) -> Result<Option<MatchHeading>> {
        let mut found = self.view.map(position..position + 1, |group| {
            let stored = ResultGroup::new(group);
            let [why, rivals] = stored.why_and_rivals().map(str::to_owned);
            Ok(MatchHeading {
                number: stored.numbering().matches,
                why,
                rivals,
                item_count: group.line_count,
            })
        })?;
        Ok(found.pop())
    }

    fn match_row(&self, group: &Group) -> Result<MatchRow> {
        let stored = ResultGroup::new(group);
        let mut totals = PerSide::<Amount>::default();
        stored.each_item(|item| {
            totals[item.side] = totals[item.side].plus(item.amount)?;
            Ok(())
        })?;
        Ok(MatchRow {
            number: stored.numbering().matches,
            status: stored.status(),
            first_item: self.first_item(group)?,
            totals,
            bank_less_ledger: totals.bank.minus(totals.ledger)?,
        })
    }

    fn first_item(&self, group: &Group) -> Result<ItemRow> {
        Ok(self.item_rows(group, 0..1)?.pop().unwrap_or_default())
    }

    fn item_rows(&self, group: &Group, positions: Range<u64>) -> Result<Vec<ItemRow>> {
        let stored = ResultGroup::new(group);
        let matching = &self.matching;
        let [why, _rivals] = stored.why_and_rivals();
        let mut rows = Vec::new();
        stored.each_item_in(positions, |item| {
            rows.push(ItemRow {
                group: stored.numbering().groups,
                name: item.name(),
                side: item.side,
                line: item.row().line,
                date: item.date(),
                amount: item.amount,
                currency: item.currency(),
                description: String::from_utf8_lossy(item.description()).into_owned(),
                reference: matching.reference_as_written(&item),
                is_carried: item.is_carried(),
                why: why.to_owned(),
                party: wording::party_of(&item, matching.plan.party_text(item.side)),
                kind: wording::kind_of(&item),
                category_by_rule: matching.category_by_rule(&item, stored.status()).to_owned(),
                book: item.book().to_vec(),
            });
            Ok(())
        })?;
        Ok(rows)
    }
}

/// What stands above the items of one match.
#[derive(Debug, Clone)]
pub struct MatchHeading {
    pub number: u64,
    pub why: String,
    /// The rows that a suggestion could have had instead.
    pub rivals: String,
    pub item_count: u64,
}

impl Query {
    fn fits(&self, group: &Group, search: &mut TextSearch, last_day: Option<i32>) -> Result<bool> {
        let has_text = search.is_in(group)?;
        let mut fits = false;
        ResultGroup::new(group).each_item(|item| {
            let age_band = age_range_of(&item, last_day);
            // An amount is also found as the window spells it, whatever its source's notation.
            fits |= self.side.is_none_or(|side| side == item.side)
                && self.age_band.is_none_or(|wanted| wanted == age_band)
                && (has_text || item.amount.grouped().contains(self.search.trim()));
            Ok(())
        })?;
        Ok(fits)
    }
}

/// Returns what rows would differ by if they were matched, or `None` if they cannot be.
///
/// Rows of different accounts or currencies cannot.
pub fn difference_if_matched(rows: &[&ItemRow]) -> Option<Amount> {
    let mut bank_less_ledger = Amount::ZERO;
    for row in rows {
        if row.book != rows[0].book {
            return None;
        }
        bank_less_ledger = match row.side {
            ItemSide::Bank => bank_less_ledger.plus(row.amount).ok()?,
            ItemSide::Ledger => bank_less_ledger.minus(row.amount).ok()?,
        };
    }
    Some(bank_less_ledger)
}

/// How much of a result an export holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ExportScope {
    Whole,
    /// The open items, the suggestions, and the matches whose sides differ.
    OpenItems,
}

impl Matching {
    /// Returns what an export takes beyond the result. `decisions` has the newest notes.
    pub fn export_extras(&self, scope: ExportScope, decisions: &Decisions) -> Extras {
        let mut extras = Extras {
            decisions: decisions.clone(),
            ..Extras::default()
        };
        if scope == ExportScope::OpenItems {
            let view = self.view(MatchStatus::classes(&MatchStatus::OUTSTANDING));
            extras.part = Some((view, "what is outstanding".to_owned()));
        }
        extras
    }

    /// Returns a row's note in `newer`, or else the one that it was carried with, or else a rule's.
    pub fn note_of(&self, row: &ItemRow, newer: &Decisions) -> Note {
        let note = newer.note(&row.name).or(self.decisions.note(&row.name));
        note.cloned().unwrap_or_else(|| Note {
            category: row.category_by_rule.clone(),
            note: String::new(),
        })
    }

    fn reference_as_written(&self, item: &Item) -> String {
        match self.plan.column(item.side, ColumnRole::Reference) {
            Some(column) => self
                .plan
                .cells_of(item, &mut Splitter::default())
                .text(column),
            None => String::new(),
        }
    }
}

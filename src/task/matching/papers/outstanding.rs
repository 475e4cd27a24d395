//! All that stands between the closing balances: each open row, and each match's difference.

use jiff::civil::Date;

use super::Noted;
use crate::error::Result;
use crate::format::Splitter;
use crate::task::matching::MatchStatus;
use crate::task::matching::columns::ColumnRole;
use crate::task::matching::decisions::Note;
use crate::task::matching::item::Item;
use crate::task::matching::proof::Outstanding;
use crate::task::matching::results::ResultGroup;
use crate::task::matching::side::PerSide;
use crate::value::{Amount, Currency, day_of};
use crate::workers::WorkerPool;

/// What an item without a category is listed and posted under.
const NO_CATEGORY: &str = "Uncategorised";

pub struct OutstandingItem {
    pub kind: Outstanding,
    pub status: MatchStatus,
    pub date: Option<Date>,
    /// At the period's end.
    pub age_days: Option<i32>,
    pub currency: Currency,
    /// For a difference, the bank less the ledger.
    pub amount: Amount,
    pub reference: String,
    pub details: String,
    /// It is empty unless the match keeps accounts apart.
    pub account: String,
    pub note: Note,
    /// What the match has to say about it, such as that it is suggested.
    pub remark: String,
    /// Such as `bank line 12`.
    pub place: String,
}

impl OutstandingItem {
    /// Returns its category, or else what it is listed and posted under.
    pub fn category(&self) -> &str {
        match self.note.category.trim() {
            "" if self.status == MatchStatus::Tolerated => self.status.label(),
            "" => NO_CATEGORY,
            category => category,
        }
    }
}

impl Noted<'_> {
    /// Visits the open items, the suggested ones and then the differences, each in order of date.
    pub(super) fn each_outstanding(
        &self,
        pool: &WorkerPool,
        mut visit: impl FnMut(OutstandingItem) -> Result<()>,
    ) -> Result<()> {
        let classes = MatchStatus::classes(&MatchStatus::OUTSTANDING);
        let mut splitter = Splitter::default();
        self.matching.store.each(classes, pool, |group| {
            let group = ResultGroup::new(group);
            if group.status().counts_as_open() {
                group.each_item(|item| visit(self.describe(&item, group, &mut splitter)?))
            } else {
                visit(self.difference_of(group, &mut splitter)?)
            }
        })
    }

    fn describe(
        &self,
        item: &Item,
        group: ResultGroup,
        splitter: &mut Splitter,
    ) -> Result<OutstandingItem> {
        let matching = self.matching;
        let status = group.status();
        let [why, _rivals] = group.why_and_rivals();
        let remark = match group.match_number() {
            Some(number) if status == MatchStatus::Suggested => {
                format!("suggested in match {number}")
            }
            _ => why.to_owned(),
        };
        let note = self.decisions.note(&item.name()).cloned();
        let end_day = matching.summary.as_of.map(day_of);
        let mut written = |role| matching.plan.text_as_written(item, role, splitter);
        Ok(OutstandingItem {
            kind: Outstanding::of_open(item),
            status,
            date: item.date(),
            age_days: item.date().and(end_day).map(|end| end - item.day),
            currency: item.currency(),
            amount: self.padded(item.amount, item.currency())?,
            reference: written(ColumnRole::Reference),
            account: written(ColumnRole::Account),
            details: self.details_of(item),
            note: note.unwrap_or_else(|| Note {
                category: matching.category_by_rule(item, status).to_owned(),
                note: String::new(),
            }),
            remark,
            place: place_of(item),
        })
    }

    /// Describes a match by its first row, with the first reference and note that any row has.
    fn difference_of(
        &self,
        group: ResultGroup,
        splitter: &mut Splitter,
    ) -> Result<OutstandingItem> {
        let mut first: Option<OutstandingItem> = None;
        let mut totals = PerSide::<Amount>::default();
        let mut rows = 0;
        group.each_item(|item| {
            rows += 1;
            totals[item.side] = totals[item.side].plus(item.amount)?;
            let row = self.describe(&item, group, splitter)?;
            let Some(first) = &mut first else {
                first = Some(row);
                return Ok(());
            };
            if first.note == Note::default() {
                first.note = row.note;
            }
            if first.reference.is_empty() {
                first.reference = row.reference;
            }
            Ok(())
        })?;
        let mut difference = first.expect("a match has a row");
        let padded = |amount| self.padded(amount, difference.currency);
        let [bank, ledger] = [padded(totals.bank)?, padded(totals.ledger)?];
        difference.kind = Outstanding::Differences;
        difference.amount = bank.minus(ledger)?;
        // A difference that is carried stands alone, and its reason says so.
        if rows > 1 {
            let [bank, ledger] = [bank, ledger].map(Amount::grouped);
            let number = group.numbering().matches;
            difference.remark = format!("match {number}: bank {bank}, ledger {ledger}");
        }
        Ok(difference)
    }
}

fn place_of(item: &Item) -> String {
    if item.is_carried() {
        return "carried".to_owned();
    }
    format!("{} line {}", item.side.name(), item.row().line)
}

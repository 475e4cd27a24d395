//! Items and matches as typed rows.

use std::sync::Arc;

use jiff::civil::Date;

use super::board::BoardGroup;
use super::query::ItemField;
use crate::error::Result;
use crate::format::Splitter;
use crate::task::matching::item::{DESCRIPTION_TEXT, Item};
use crate::task::matching::{
    CategoryRule, ColumnRole, Direction, ItemSide, MatchStatus, Matching, PerSide, wording,
};
use crate::value::words::grouped;
use crate::value::{Amount, Currency};

/// One row of a source, or one carried item.
#[derive(Debug, Clone)]
pub struct ItemRow {
    /// The ID of its match, or of itself as an open item.
    pub group: u64,
    pub status: MatchStatus,
    /// What decisions call it.
    pub name: String,
    pub side: ItemSide,
    pub date: Option<Date>,
    pub amount: Amount,
    /// Why it is in its match, or what is odd about it if it is open.
    pub why: String,
    /// The position of the text that is known to hold its party.
    party_text: Option<usize>,
    pub(super) bytes: Arc<[u8]>,
}

impl ItemRow {
    pub(super) fn new(item: &Item, group: BoardGroup, matching: &Matching) -> ItemRow {
        let [why, _rivals] = group.why_and_rivals();
        ItemRow {
            group: group.id(),
            status: group.status(),
            name: item.name(),
            side: item.side,
            date: item.date(),
            amount: item.amount,
            why: why.to_owned(),
            party_text: matching.plan.party_text(item.side),
            bytes: item.bytes.into(),
        }
    }

    pub(super) fn item(&self) -> Item<'_> {
        Item::read(&self.bytes)
    }

    pub fn line(&self) -> u64 {
        self.item().row().line
    }

    pub fn currency(&self) -> Currency {
        self.item().currency()
    }

    pub fn is_carried(&self) -> bool {
        self.item().is_carried()
    }

    /// Returns the words that name its other party.
    pub(in crate::task::matching) fn party(&self) -> String {
        wording::party_of(&self.item(), self.party_text)
    }

    /// Returns a rule that gives lines like it a category, if it has words to know them by.
    pub fn rule_for_category(&self, category: &str) -> Option<CategoryRule> {
        let kind = wording::kind_of(&self.item());
        let mut rule = CategoryRule::new(self.side.into(), &kind, category);
        rule.money = Direction::of(self.amount);
        (!kind.is_empty()).then_some(rule)
    }
}

/// One match, in a line.
#[derive(Debug, Clone)]
pub struct MatchRow {
    pub number: Option<u64>,
    pub first_item: ItemRow,
    pub item_count: u64,
    /// What each side's rows are called. It is empty for a side that has none.
    pub names: PerSide<String>,
    pub totals: PerSide<Amount>,
    pub bank_less_ledger: Amount,
    /// The rows that a suggestion could have had instead.
    pub rivals: String,
}

impl MatchRow {
    pub(super) fn new(group: BoardGroup, matching: &Matching) -> Result<MatchRow> {
        let mut first_item = None;
        let mut names = PerSide::<String>::default();
        let mut counts = PerSide::<u64>::default();
        let mut totals = PerSide::<Amount>::default();
        group.each_item(|item| {
            first_item.get_or_insert_with(|| ItemRow::new(&item, group, matching));
            if counts[item.side] == 0 {
                names[item.side] = matching.title_of(&item);
            }
            counts[item.side] += 1;
            totals[item.side] = totals[item.side].plus(item.amount)?;
            Ok(())
        })?;
        for side in ItemSide::BOTH {
            if counts[side] > 1 {
                names[side] += &format!(" and {} more", grouped(counts[side] - 1));
            }
        }
        let [_why, rivals] = group.why_and_rivals();
        Ok(MatchRow {
            number: group.match_number(),
            first_item: first_item.expect("every group has an item"),
            item_count: group.item_count(),
            names,
            totals,
            bank_less_ledger: match group.status() {
                // A row that was reconciled already has no partner, and differs from none.
                MatchStatus::Matched => Amount::ZERO,
                _ => totals.bank.minus(totals.ledger)?,
            },
            rivals: rivals.to_owned(),
        })
    }
}

impl Matching {
    /// Returns the fields that a list of one side's items starts with.
    pub fn usual_fields(&self, side: ItemSide) -> Vec<ItemField> {
        let mut fields = vec![ItemField::Date, ItemField::Amount];
        if self.own_party_text(side).is_some() {
            fields.push(ItemField::Party);
        }
        fields.push(ItemField::Description);
        if self.plan.column(side, ColumnRole::Reference).is_some() {
            fields.push(ItemField::Reference);
        }
        fields
    }

    /// Returns a field as the window shows it, and with `Remarks` only what the run has to say.
    pub fn text_of(&self, row: &ItemRow, field: ItemField) -> String {
        let item = row.item();
        let cell = |column| {
            let mut splitter = Splitter::default();
            self.plan.cells_of(&item, &mut splitter).text(column)
        };
        match field {
            ItemField::Date => row.date.map(|date| date.to_string()).unwrap_or_default(),
            ItemField::Amount => self.money(row.amount, item.currency()),
            ItemField::Party => self.party_cell(&item),
            ItemField::Description => String::from_utf8_lossy(item.description()).into_owned(),
            ItemField::Reference => {
                let column = self.plan.column(item.side, ColumnRole::Reference);
                column.map(cell).unwrap_or_default()
            }
            ItemField::Source(column) => cell(column),
            ItemField::Remarks => row.why.clone(),
        }
    }

    /// Returns an amount with its currency's decimals, and its code if the match has several.
    pub fn money(&self, amount: Amount, currency: Currency) -> String {
        let text = currency.with_decimals(amount).grouped();
        let has_several_currencies = self.summary.difference.single().is_none();
        if has_several_currencies && currency != Currency::UNSTATED {
            return format!("{text} {currency}");
        }
        text
    }

    /// Returns the position of the text that holds the party, unless that is the description.
    fn own_party_text(&self, side: ItemSide) -> Option<usize> {
        let position = self.plan.party_text(side);
        position.filter(|position| *position != DESCRIPTION_TEXT)
    }

    fn party_cell(&self, item: &Item) -> String {
        let position = self.own_party_text(item.side);
        let text = position.and_then(|position| item.texts().nth(position));
        String::from_utf8_lossy(text.unwrap_or_default()).into_owned()
    }

    /// Returns a row's party and description, or failing those any text that it has.
    fn title_of(&self, item: &Item) -> String {
        let party = self.party_cell(item);
        let text = item.texts().find(|text| !text.is_empty());
        let text = String::from_utf8_lossy(text.unwrap_or_default());
        if text.contains(&party) {
            return text.into_owned();
        }
        format!("{party}: {text}")
    }
}

/// Returns what rows would differ by if they were matched, or `None` if they cannot be.
///
/// Rows of different accounts or currencies cannot.
pub fn difference_if_matched(rows: &[ItemRow]) -> Option<Amount> {
    let mut bank_less_ledger = Amount::ZERO;
    for row in rows {
        if row.item().book() != rows[0].item().book() {
            return None;
        }
        bank_less_ledger = match row.side {
            ItemSide::Bank => bank_less_ledger.plus(row.amount).ok()?,
            ItemSide::Ledger => bank_less_ledger.minus(row.amount).ok()?,
        };
    }
    Some(bank_less_ledger)
}

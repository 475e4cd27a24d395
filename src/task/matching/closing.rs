//! The closing balances that a proof ends at: those that were typed, or else the files' own.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::MatchSide;
use super::side::{ItemSide, PerSide};
use crate::error::{Error, Result, SettingFault};
use crate::table::{ConcernKind, Table};
use crate::value::{Amount, Currency, Decimal, Totals, read_amount};

/// A closing balance that was typed, such as `900.00` or `-12.50 EUR`.
///
/// It has the sign that it has in the proof: money in raises it, also on a side that is flipped.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TypedBalance {
    pub(crate) amount: Amount,
    pub(crate) currency: Currency,
}

impl FromStr for TypedBalance {
    type Err = Error;

    fn from_str(text: &str) -> Result<TypedBalance> {
        let cell = text.trim().as_bytes();
        let written = read_amount(cell, Decimal::Point).or(read_amount(cell, Decimal::Comma));
        // What `CR` means depends on whose books it stands in.
        match written.filter(|written| !written.is_credit) {
            Some(written) => Ok(TypedBalance {
                amount: written.amount,
                currency: written.currency,
            }),
            None => Err(Error::Setting(format!("\"{text}\" is not an amount"))),
        }
    }
}

impl fmt::Display for TypedBalance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(format!("{} {}", self.amount, self.currency).trim_end())
    }
}

impl TryFrom<String> for TypedBalance {
    type Error = Error;

    fn try_from(text: String) -> Result<TypedBalance> {
        text.parse()
    }
}

impl From<TypedBalance> for String {
    fn from(balance: TypedBalance) -> String {
        balance.to_string()
    }
}

/// The closing balances that were typed: for each side, one for each currency at most.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TypedBalances {
    /// On the bank's statement.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bank: Vec<TypedBalance>,
    /// In the ledger.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ledger: Vec<TypedBalance>,
}

impl TypedBalances {
    pub(crate) fn is_empty(&self) -> bool {
        self.bank.is_empty() && self.ledger.is_empty()
    }

    pub(crate) fn of(&self, side: ItemSide) -> &[TypedBalance] {
        match side {
            ItemSide::Bank => &self.bank,
            ItemSide::Ledger => &self.ledger,
        }
    }

    pub(crate) fn of_mut(&mut self, side: ItemSide) -> &mut Vec<TypedBalance> {
        match side {
            ItemSide::Bank => &mut self.bank,
            ItemSide::Ledger => &mut self.ledger,
        }
    }

    /// Adds a balance, in place of any other of its side and currency.
    pub(crate) fn set(&mut self, side: ItemSide, balance: TypedBalance) {
        let balances = self.of_mut(side);
        balances.retain(|known| known.currency != balance.currency);
        balances.push(balance);
    }
}

/// What is known of one side's balances, each with the sign that it has in the proof.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SideBalances {
    pub opening: Totals,
    pub closing_in_file: Totals,
    pub closing_typed: Totals,
    /// The job takes balances that do not reconcile as a note.
    pub accepts_unreconciled: bool,
}

impl SideBalances {
    pub fn of_both(
        sides: &PerSide<MatchSide>,
        tables: &[Table],
        typed: &TypedBalances,
    ) -> Result<PerSide<SideBalances>> {
        let mut of_match = sides.bank.sum_with_carried()?;
        of_match.add_all(&sides.ledger.sum_with_carried()?)?;
        PerSide::try_from_fn(|side| {
            let table = &tables[side.source()];
            let own_sum = sides[side].own_sum();
            let in_file = if own_sum.iter().len() > 0 {
                &own_sum
            } else {
                &of_match
            };
            let mut balances = SideBalances::of_file(table, &own_sum, only_currency(in_file))?;
            for balance in typed.of(side) {
                let currency = currency_meant(balance.currency, in_file, &of_match);
                let currency =
                    currency.filter(|currency| balances.closing_typed.stated(*currency).is_none());
                let Some(currency) = currency else {
                    let side = side.name();
                    return Err(SettingFault::BalanceNeedsCurrency { side }.into());
                };
                balances.closing_typed.add(currency, balance.amount)?;
            }
            Ok(balances)
        })
    }

    /// Takes a file's balances, unless its rows are in several currencies.
    fn of_file(table: &Table, sum: &Totals, currency: Option<Currency>) -> Result<SideBalances> {
        let accepted = &table.source.reading.accept;
        let mut balances = SideBalances {
            accepts_unreconciled: accepted.contains(&ConcernKind::Unreconciled),
            ..SideBalances::default()
        };
        let Some(currency) = currency else {
            return Ok(balances);
        };
        let is_reversed = runs_against_rows(table, sum.get(currency))?;
        let signed = |balance: Amount| if is_reversed { -balance } else { balance };
        if let Some(opening) = table.balances.opening {
            balances.opening.add(currency, signed(opening))?;
        }
        if let Some(closing) = table.balances.closing {
            balances.closing_in_file.add(currency, signed(closing))?;
        }
        Ok(balances)
    }

    pub fn closing(&self, currency: Currency) -> Option<Amount> {
        let typed = self.closing_typed.stated(currency);
        typed.or(self.closing_in_file.stated(currency))
    }
}

/// Returns whether a file's balance falls as its rows, read as the match reads them, bring money in.
fn runs_against_rows(table: &Table, sum: Amount) -> Result<bool> {
    let balances = table.balances;
    if let (Some(opening), Some(closing)) = (balances.opening, balances.closing) {
        let change = closing.minus(opening)?;
        if !sum.is_zero() && change.abs() == sum.abs() {
            return Ok(change != sum);
        }
    }
    Ok(balances.is_debt != table.source.reading.flip_sign)
}

fn only_currency(totals: &Totals) -> Option<Currency> {
    let mut currencies = totals.iter().map(|(currency, _)| currency);
    let first = currencies.next().unwrap_or_default();
    currencies.next().is_none().then_some(first)
}

/// Returns the currency of a typed balance as the rows name it, or `None` if that is in doubt.
fn currency_meant(written: Currency, in_file: &Totals, of_match: &Totals) -> Option<Currency> {
    if of_match.stated(written).is_some() {
        return Some(written);
    }
    if written == Currency::UNSTATED {
        return only_currency(in_file);
    }
    if only_currency(of_match) == Some(Currency::UNSTATED) {
        return Some(Currency::UNSTATED);
    }
    let currencies = of_match.iter().map(|(currency, _)| currency);
    let mut meant = currencies.filter(|other| written.can_mean(*other) || other.can_mean(written));
    match (meant.next(), meant.next()) {
        // An account may have had no rows in one of its currencies.
        (None, _) => Some(written),
        (Some(currency), None) => Some(currency),
        (Some(_), Some(_)) => None,
    }
}

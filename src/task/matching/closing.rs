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

impl TypedBalance {
    /// Returns whether it names no currency that rules this one out.
    #[cfg(feature = "gui")]
    pub(crate) fn may_be_in(&self, currency: Currency) -> bool {
        may_be_same(self.currency, currency)
    }

    /// Reads a balance that may be marked `DR`, `CR` or `OD`. Money in the bank is a credit in the
    /// bank's books and a debit in the ledger.
    pub(crate) fn read(text: &str, side: ItemSide) -> Result<TypedBalance> {
        let Some((mark, rest)) = split_mark(text) else {
            return text.parse();
        };
        let unmarked = rest.parse::<TypedBalance>().ok();
        let mut balance = unmarked
            .filter(|balance| !balance.amount.is_negative())
            .ok_or_else(|| not_an_amount(text))?;
        let is_overdrawn = match mark {
            BalanceMark::Debit => side == ItemSide::Bank,
            BalanceMark::Credit => side == ItemSide::Ledger,
            BalanceMark::Overdrawn => true,
        };
        if is_overdrawn {
            balance.amount = -balance.amount;
        }
        Ok(balance)
    }
}

enum BalanceMark {
    Debit,
    Credit,
    Overdrawn,
}

/// Returns a balance's mark, and its text without that.
fn split_mark(text: &str) -> Option<(BalanceMark, String)> {
    let text = text.trim().trim_end_matches('.');
    text.split(|letter: char| !letter.is_alphabetic())
        .find_map(|word| {
            // A single letter elsewhere belongs to a currency, as in `C$`.
            let is_last = text.ends_with(word);
            let mark = match (word.to_uppercase().as_str(), is_last) {
                ("DR" | "DB", _) | ("D" | "S", true) => BalanceMark::Debit,
                ("CR", _) | ("C" | "H", true) => BalanceMark::Credit,
                ("OD", _) => BalanceMark::Overdrawn,
                _ => return None,
            };
            let (before, after) = text.rsplit_once(word)?;
            Some((mark, format!("{before}{}", after.trim_start_matches('.'))))
        })
}

fn not_an_amount(text: &str) -> Error {
    Error::Setting(format!("\"{text}\" is not an amount"))
}

impl FromStr for TypedBalance {
    type Err = Error;

    fn from_str(text: &str) -> Result<TypedBalance> {
        let cell = text.trim().as_bytes();
        let written = read_amount(cell, Decimal::Point).or(read_amount(cell, Decimal::Comma));
        // What a mark means depends on whose books it stands in.
        match written.filter(|_| split_mark(text).is_none()) {
            Some(written) => Ok(TypedBalance {
                amount: written.amount,
                currency: written.currency,
            }),
            None => Err(not_an_amount(text)),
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
#[serde(try_from = "WrittenBalances")]
#[non_exhaustive]
pub struct TypedBalances {
    /// On the bank's statement.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bank: Vec<TypedBalance>,
    /// In the ledger.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ledger: Vec<TypedBalance>,
}

/// The balances as a job's file has them, where each is read by its side.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenBalances {
    bank: Vec<String>,
    ledger: Vec<String>,
}

impl TryFrom<WrittenBalances> for TypedBalances {
    type Error = Error;

    fn try_from(written: WrittenBalances) -> Result<TypedBalances> {
        let mut balances = TypedBalances::default();
        for (side, texts) in ItemSide::BOTH
            .into_iter()
            .zip([written.bank, written.ledger])
        {
            for text in texts {
                balances.of_mut(side).push(TypedBalance::read(&text, side)?);
            }
        }
        Ok(balances)
    }
}

impl TypedBalances {
    /// Returns whether the two sides share no currency, in a match whose rows are all `of_rows`.
    pub(crate) fn are_in_two_currencies(&self, of_rows: Currency) -> bool {
        let meant = |balance: &TypedBalance| match balance.currency {
            Currency::UNSTATED => of_rows,
            named => named,
        };
        let shares_one = self.bank.iter().any(|bank| {
            let mut ledger = self.ledger.iter();
            ledger.any(|ledger| may_be_same(meant(bank), meant(ledger)))
        });
        !self.bank.is_empty() && !self.ledger.is_empty() && !shares_one
    }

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
        if only_currency(&of_match).is_some_and(|only| typed.are_in_two_currencies(only)) {
            return Err(SettingFault::BalancesInTwoCurrencies.into());
        }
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
        // An assumed one was worked back by the rows' signs before any flipping.
        let is_unsound =
            table.balances.is_opening_assumed && table.source.reading.flip_sign != is_reversed;
        if let Some(opening) = table.balances.opening.filter(|_| !is_unsound) {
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
/// Where the file does not show that, the balance stands as it is written.
fn runs_against_rows(table: &Table, sum: Amount) -> Result<bool> {
    let balances = table.balances;
    if let (Some(opening), Some(closing)) = (balances.opening, balances.closing)
        && !balances.is_opening_assumed
    {
        let change = closing.minus(opening)?;
        if !sum.is_zero() && change.abs() == sum.abs() {
            return Ok(change != sum);
        }
    }
    Ok(balances.has_known_direction && balances.is_debt != table.source.reading.flip_sign)
}

fn may_be_same(one: Currency, other: Currency) -> bool {
    let is_open = one == Currency::UNSTATED || other == Currency::UNSTATED;
    is_open || one == other || one.can_mean(other) || other.can_mean(one)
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

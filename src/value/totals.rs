//! Sums that keep currencies apart.

use std::collections::BTreeMap;
use std::fmt;

use serde::ser::{SerializeMap, Serializer};

use super::{Amount, Currency};
use crate::error::{Error, Result};

/// More than exist: past this, the column taken for currencies holds something else.
const MOST_CURRENCIES: usize = 1000;

/// One exact total for each currency, in the order of their codes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Totals(Vec<(Currency, Amount)>);

impl Totals {
    #[inline]
    pub(crate) fn add(&mut self, currency: Currency, amount: Amount) -> Result<()> {
        match self.0.iter_mut().find(|(known, _)| *known == currency) {
            Some((_, total)) => *total = total.plus(amount)?,
            None => self.insert(currency, amount)?,
        }
        Ok(())
    }

    fn insert(&mut self, currency: Currency, amount: Amount) -> Result<()> {
        if self.0.len() == MOST_CURRENCIES {
            return Err(Error::Setting(format!(
                "the amounts are in more than {MOST_CURRENCIES} currencies"
            )));
        }
        self.0.insert(
            self.0.partition_point(|(known, _)| *known < currency),
            (currency, amount),
        );
        Ok(())
    }

    pub(crate) fn add_all(&mut self, other: &Totals) -> Result<()> {
        other
            .iter()
            .try_for_each(|(currency, amount)| self.add(currency, amount))
    }

    pub(crate) fn take_all(&mut self, other: &Totals) -> Result<()> {
        other
            .iter()
            .try_for_each(|(currency, amount)| self.add(currency, -amount))
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// These totals less `other`, currency by currency.
    pub fn minus(&self, other: &Totals) -> Result<Totals> {
        let mut difference = self.clone();
        difference.take_all(other)?;
        Ok(difference)
    }

    /// Each currency with its total.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Currency, Amount)> + '_ {
        self.0.iter().copied()
    }

    /// The total in one currency.
    pub fn get(&self, currency: Currency) -> Amount {
        self.iter()
            .find(|(known, _)| *known == currency)
            .map_or(Amount::ZERO, |(_, amount)| amount)
    }

    /// The total, unless there are several currencies.
    pub fn single(&self) -> Option<Amount> {
        match self.0[..] {
            [] => Some(Amount::ZERO),
            [(_, amount)] => Some(amount),
            _ => None,
        }
    }

    /// Whether the total is zero in every currency.
    pub fn is_zero(&self) -> bool {
        self.iter().all(|(_, amount)| amount.is_zero())
    }

    /// Like its display, but without a currency that goes without saying.
    pub(crate) fn brief(&self) -> String {
        self.single()
            .map_or_else(|| self.to_string(), Amount::grouped)
    }

    /// The size of the largest total, whatever its currency. It serves for ranking only.
    pub(crate) fn largest(&self) -> Amount {
        self.iter()
            .map(|(_, amount)| amount)
            .max_by_key(|amount| amount.abs())
            .unwrap_or_default()
    }
}

impl fmt::Display for Totals {
    /// As `1,204.10 EUR and -3.00 USD`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each = self.iter().map(|(currency, amount)| {
            format!("{} {currency}", amount.grouped())
                .trim_end()
                .to_owned()
        });
        let each: Vec<_> = each.collect();
        f.pad(&if each.is_empty() {
            "0".to_owned()
        } else {
            super::words::listed(&each)
        })
    }
}

impl FromIterator<(Currency, Amount)> for Totals {
    /// Each currency must come once.
    fn from_iter<I: IntoIterator<Item = (Currency, Amount)>>(each: I) -> Totals {
        let mut each: Vec<_> = each.into_iter().collect();
        each.sort();
        Totals(each)
    }
}

/// One currency gives `"name": "1.50"`. Several give `"name": null` and `"name_by_currency"`.
pub(crate) fn serialize_totals<S: Serializer>(
    name: &str,
    totals: Option<&Totals>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    if let Some(totals) = totals {
        map.serialize_entry(name, &totals.single())?;
        if totals.single().is_none() {
            let each: BTreeMap<_, _> = totals
                .iter()
                .map(|(currency, amount)| (currency.to_string(), amount))
                .collect();
            map.serialize_entry(&format!("{name}_by_currency"), &each)?;
        }
    }
    map.end()
}

/// Defines functions for `serialize_with` that write totals under a name.
macro_rules! totals_fields {
    ($($function:ident: $name:literal),*) => {$(
        fn $function<'t, S: serde::Serializer>(
            totals: impl Into<Option<&'t Totals>>,
            serializer: S,
        ) -> std::result::Result<S::Ok, S::Error> {
            $crate::value::serialize_totals($name, totals.into(), serializer)
        }
    )*};
}

pub(crate) use totals_fields;

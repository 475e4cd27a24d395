//! Sums that keep currencies apart.

use std::collections::BTreeMap;
use std::fmt;

use serde::ser::{SerializeMap, Serializer};

use super::words::listed;
use super::{Amount, Currency};
use crate::error::{Error, Result};

/// This is more currencies than exist. Past it, the currency column must hold something else.
const MAX_CURRENCIES: usize = 1000;

/// One exact total for each currency, in the order of their codes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Totals(Vec<(Currency, Amount)>);

impl Totals {
    #[inline]
    pub(crate) fn add(&mut self, currency: Currency, amount: Amount) -> Result<()> {
        // There is nearly always just one currency, so a scan beats a binary search.
        for (known, total) in &mut self.0 {
            if *known == currency {
                *total = total.plus(amount)?;
                return Ok(());
            }
        }
        self.add_new_currency(currency, amount)
    }

    fn add_new_currency(&mut self, currency: Currency, amount: Amount) -> Result<()> {
        if self.0.len() == MAX_CURRENCIES {
            return Err(Error::Setting(format!(
                "the amounts are in more than {MAX_CURRENCIES} currencies"
            )));
        }
        let position = self.0.partition_point(|(known, _)| *known < currency);
        self.0.insert(position, (currency, amount));
        Ok(())
    }

    /// Adds `other`, currency by currency.
    pub(crate) fn add_all(&mut self, other: &Totals) -> Result<()> {
        for (currency, amount) in other.iter() {
            self.add(currency, amount)?;
        }
        Ok(())
    }

    /// Subtracts `other`, currency by currency.
    pub(crate) fn take_all(&mut self, other: &Totals) -> Result<()> {
        for (currency, amount) in other.iter() {
            self.add(currency, -amount)?;
        }
        Ok(())
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// Returns these totals less `other`, currency by currency.
    pub fn minus(&self, other: &Totals) -> Result<Totals> {
        let mut difference = self.clone();
        difference.take_all(other)?;
        Ok(difference)
    }

    /// Returns each currency with its total.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Currency, Amount)> + '_ {
        self.0.iter().copied()
    }

    /// Returns the total in one currency, which is zero if there is no amount in it.
    pub fn get(&self, currency: Currency) -> Amount {
        self.stated(currency).unwrap_or(Amount::ZERO)
    }

    /// Returns the total in one currency, if there is any amount in it.
    pub(crate) fn stated(&self, currency: Currency) -> Option<Amount> {
        let (_, amount) = self.iter().find(|(known, _)| *known == currency)?;
        Some(amount)
    }

    /// Returns the total, unless there are several currencies.
    pub fn single(&self) -> Option<Amount> {
        match self.0[..] {
            [] => Some(Amount::ZERO),
            [(_, amount)] => Some(amount),
            _ => None,
        }
    }

    /// Returns whether the total is zero in every currency.
    pub fn is_zero(&self) -> bool {
        self.iter().all(|(_, amount)| amount.is_zero())
    }

    /// Returns the totals as text, naming the currencies only if there are several.
    #[cfg(feature = "gui")]
    pub(crate) fn brief(&self) -> String {
        match self.single() {
            Some(total) => total.grouped(),
            None => self.to_string(),
        }
    }

    /// Returns the total that is furthest from zero, whatever its currency. It serves for ranking.
    #[cfg(feature = "gui")]
    pub(crate) fn largest(&self) -> Amount {
        self.iter()
            .map(|(_, amount)| amount)
            .max_by_key(|amount| amount.abs())
            .unwrap_or_default()
    }
}

impl fmt::Display for Totals {
    /// Writes the totals as in `1,204.10 EUR and -3.00 USD`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.pad("0");
        }
        let mut phrases = Vec::new();
        for (currency, amount) in self.iter() {
            let phrase = format!("{} {currency}", amount.grouped());
            phrases.push(phrase.trim_end().to_owned());
        }
        f.pad(&listed(&phrases))
    }
}

impl FromIterator<(Currency, Amount)> for Totals {
    /// Collects totals in any order. Each currency must come only once.
    fn from_iter<I: IntoIterator<Item = (Currency, Amount)>>(totals: I) -> Totals {
        let mut totals: Vec<_> = totals.into_iter().collect();
        totals.sort();
        Totals(totals)
    }
}

/// Serialises totals as a map, to be flattened into a summary.
///
/// One currency gives `"name": "1.50"`. Several give `"name": null` and `"name_by_currency"`.
pub(crate) fn serialize_totals<S: Serializer>(
    name: &str,
    totals: Option<&Totals>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    let Some(totals) = totals else {
        return map.end();
    };
    let single = totals.single();
    map.serialize_entry(name, &single)?;
    if single.is_none() {
        let by_currency: BTreeMap<_, _> = totals
            .iter()
            .map(|(currency, amount)| (currency.to_string(), amount))
            .collect();
        map.serialize_entry(&format!("{name}_by_currency"), &by_currency)?;
    }
    map.end()
}

/// Defines, for each `function: "name"`, a function that calls [`serialize_totals`] with that name.
///
/// Serde's `serialize_with` takes only a function's path, so each field needs its own function.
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

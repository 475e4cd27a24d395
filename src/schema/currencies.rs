//! The currencies of one column across all sources.

use crate::value::Currency;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Currencies {
    /// Each currency as written, and what it means here: `$` is `USD` if no other dollar occurs.
    meanings: Vec<(Currency, Currency)>,
    /// The column's currency if it has just one. An amount that states none is in that.
    only: Currency,
    pub several: bool,
}

impl Currencies {
    pub fn of(mut written: Vec<Currency>) -> Currencies {
        written.sort();
        written.dedup();
        written.retain(|currency| *currency != Currency::UNSTATED);
        let meaning = |sign: Currency| {
            let mut codes = written.iter().filter(|code| sign.can_mean(**code));
            codes
                .next()
                .filter(|_| codes.next().is_none())
                .map_or(sign, |code| *code)
        };
        let meanings: Vec<_> = written
            .iter()
            .map(|currency| (*currency, meaning(*currency)))
            .collect();
        let several = meanings
            .iter()
            .any(|(_, meaning)| *meaning != meanings[0].1);
        Currencies {
            only: meanings
                .first()
                .filter(|_| !several)
                .map(|(_, only)| *only)
                .unwrap_or_default(),
            meanings,
            several,
        }
    }

    /// What a written currency means, or `None` if it has not been seen before.
    #[inline]
    pub fn meaning(&self, written: Currency) -> Option<Currency> {
        if written == Currency::UNSTATED {
            return Some(self.only);
        }
        self.meanings
            .iter()
            .find(|(known, _)| *known == written)
            .map(|(_, meaning)| *meaning)
    }
}

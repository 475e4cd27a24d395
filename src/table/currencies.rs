//! The currencies of one column, and what each of their spellings means there.

use crate::value::Currency;

/// The currencies that a column has shown, in one source or in all that it is compared with.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Currencies {
    spellings: Vec<Spelling>,
    /// The column's currency if it has just one. An amount that states none is in that.
    only: Currency,
    pub has_several: bool,
}

#[derive(Debug, Clone, PartialEq)]
struct Spelling {
    written: Currency,
    meaning: Currency,
}

impl Currencies {
    pub fn of(mut written: Vec<Currency>) -> Currencies {
        written.sort();
        written.dedup();
        written.retain(|currency| *currency != Currency::UNSTATED);
        let spellings: Vec<_> = written
            .iter()
            .map(|currency| Spelling {
                written: *currency,
                meaning: meaning_among(*currency, &written),
            })
            .collect();
        let first = spellings
            .first()
            .map_or(Currency::UNSTATED, |spelling| spelling.meaning);
        let has_several = spellings.iter().any(|spelling| spelling.meaning != first);
        let only = if has_several {
            Currency::UNSTATED
        } else {
            first
        };
        Currencies {
            spellings,
            only,
            has_several,
        }
    }

    /// Leaves amounts that state no currency without one, apart from those that do.
    pub fn keep_unstated_apart(&mut self) {
        self.only = Currency::UNSTATED;
        self.has_several = true;
    }

    /// Returns a number that only this meaning has, or `None` if it has not been seen before.
    #[inline]
    pub fn number_of(&self, meaning: Currency) -> Option<usize> {
        if meaning == Currency::UNSTATED {
            return Some(self.spellings.len());
        }
        let mut spellings = self.spellings.iter();
        spellings.position(|spelling| spelling.meaning == meaning)
    }

    /// Returns what a written currency means, or `None` if it has not been seen before.
    #[inline]
    pub fn meaning(&self, written: Currency) -> Option<Currency> {
        if written == Currency::UNSTATED {
            return Some(self.only);
        }
        let spelling = self
            .spellings
            .iter()
            .find(|spelling| spelling.written == written)?;
        Some(spelling.meaning)
    }
}

/// A sign such as `$` means `USD` if that is the only dollar in the column, and else stays a sign.
fn meaning_among(sign: Currency, all: &[Currency]) -> Currency {
    let mut codes = all.iter().filter(|code| sign.can_mean(**code));
    match (codes.next(), codes.next()) {
        (Some(only), None) => *only,
        _ => sign,
    }
}

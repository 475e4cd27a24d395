//! Judges for all parts together what each says about pages and accounts.

use std::collections::BTreeMap;

use crate::format::bank::{AccountFacts, OPEN_START, StatementFacts, gap_message};
use crate::format::{ConcernKind, Facts, Paging};
use crate::table::Balances;
use crate::value::Currency;

#[derive(Default)]
pub struct Pages {
    paging: Option<Paging>,
    /// The parts in a bank's format, with their names.
    statements: Vec<(String, StatementFacts)>,
    accounts: BTreeMap<(String, Currency), AccountFacts>,
}

impl Pages {
    pub fn add(&mut self, name: &str, facts: &Facts) {
        if let Some(next) = facts.paging {
            self.paging.get_or_insert_default().add(next);
        }
        let Some(statement) = &facts.statement else {
            return;
        };
        for account in &statement.accounts {
            let key = (account.account.clone(), account.currency);
            let united = self.accounts.entry(key).or_default();
            united.add_part(account, self.statements.len());
        }
        self.statements.push((name.to_owned(), statement.clone()));
    }

    /// Returns the balances that the parts state, if they are all of one account.
    pub fn balances(&self) -> Balances {
        match self.accounts.values().next() {
            Some(only) if self.accounts.len() == 1 => Balances::stated(only),
            _ => Balances::default(),
        }
    }

    pub fn concerns(&self) -> Vec<(ConcernKind, String)> {
        let shortfall = self.paging.and_then(Paging::shortfall);
        let mut concerns = Vec::from_iter(shortfall.map(|text| (ConcernKind::Incomplete, text)));
        for (part, (name, _)) in self.statements.iter().enumerate() {
            for message in self.missing_pages(part) {
                concerns.push((ConcernKind::Incomplete, format!("In {name}: {message}")));
            }
        }
        for account in self.accounts.values() {
            for (before, after) in account.chain.gaps() {
                let (name, _) = &self.statements[after.part];
                let message = gap_message(before, after, account.currency);
                concerns.push((ConcernKind::Gap, format!("In {name}: {message}")));
            }
        }
        concerns.extend(
            self.doubled_days()
                .map(|message| (ConcernKind::Incomplete, message)),
        );
        concerns
    }

    /// Names the first interim report whose days another part has too. Parts are only joined, so an
    /// entry that both have counts twice.
    fn doubled_days(&self) -> Option<String> {
        for (part, (name, statement)) in self.statements.iter().enumerate() {
            for own in statement.accounts.iter().filter(|own| own.is_interim) {
                let overlaps = |other: &AccountFacts| {
                    own.period
                        .zip(other.period)
                        .is_some_and(|(ours, theirs)| ours.0 <= theirs.1 && theirs.0 <= ours.1)
                };
                if self.in_other_parts(own, part).any(overlaps) {
                    return Some(format!(
                        "{name} is an interim report of days that another part has too, so an entry may \
                         count twice. Read them as a folder of statements."
                    ));
                }
            }
        }
        None
    }

    /// Returns a part's concerns about pages that no other part has either.
    fn missing_pages(&self, part: usize) -> Vec<&str> {
        let (_, statement) = &self.statements[part];
        let mut lacks_start = false;
        let mut lacks_end = false;
        for own in &statement.accounts {
            if own.break_before.is_some() {
                let mut others = self.in_other_parts(own, part);
                lacks_start |= !others.any(|other| other.break_after == own.break_before);
            }
            if own.break_after.is_some() && own.account == statement.last_account {
                let mut others = self.in_other_parts(own, part);
                lacks_end |= !others.any(|other| other.break_before == own.break_after);
            }
        }
        let open_end = statement.open_end.as_deref().filter(|_| lacks_end);
        lacks_start
            .then_some(OPEN_START)
            .into_iter()
            .chain(open_end)
            .collect()
    }

    fn in_other_parts(
        &self,
        own: &AccountFacts,
        part: usize,
    ) -> impl Iterator<Item = &AccountFacts> {
        let others = self.statements[..part]
            .iter()
            .chain(&self.statements[part + 1..]);
        others
            .flat_map(|(_, statement)| &statement.accounts)
            .filter(|other| other.account == own.account && other.currency == own.currency)
    }
}

//! How the options of a match are read from text and written back.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use clap::ValueEnum;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::columns::ColumnRole;
use super::options::MOST_DAYS;
use super::side::ItemSide;
use super::{CategoryRule, Match, MatchColumns, MatchRule, Pass, TypedBalance, TypedBalances};
use crate::options::{self, Choice, Expected, Field, Form};
use crate::value::Amount;

/// The most days between rows that match on their amount. A report lists even the default.
pub(super) struct Days<'a>(pub &'a mut Option<u16>);

impl Field for Days<'_> {
    fn form(&self) -> Form {
        Form::Single
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        let Ok(days) = options::text_of(value)?.parse() else {
            return Err(Expected(format!("a number from 0 to {MOST_DAYS}")));
        };
        *self.0 = Some(days);
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        self.0.iter().map(u16::to_string).collect()
    }

    fn in_words(&self) -> Vec<String> {
        vec![match *self.0 {
            Some(days) => format!("up to {days}"),
            None => "as learned from the files".to_owned(),
        }]
    }
}

/// The largest difference that is tolerated. A report lists even a tolerance of 0.
pub(super) struct Tolerance<'a>(pub &'a mut Amount);

impl Field for Tolerance<'_> {
    fn form(&self) -> Form {
        Form::Single
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        *self.0 = options::parse(options::text_of(value)?)?;
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        if *self.0 == Match::default().tolerance {
            return Vec::new();
        }
        vec![self.0.to_string()]
    }

    fn in_words(&self) -> Vec<String> {
        vec![self.0.grouped()]
    }
}

/// The closing balances that were typed, each as `1=900.00` or `ledger=-12.50 EUR`.
pub(super) struct ClosingBalances<'a>(pub &'a mut TypedBalances);

impl Field for ClosingBalances<'_> {
    fn form(&self) -> Form {
        Form::Repeated
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        let expected = || Expected("1= for the bank or 2= for the ledger, and an amount".into());
        let assignments = options::assignments(options::text_of(value)?);
        for (target, text) in assignments.map_err(|_| expected())? {
            let side = match target {
                "1" | "bank" => ItemSide::Bank,
                "2" | "ledger" => ItemSide::Ledger,
                _ => return Err(expected()),
            };
            let balance = TypedBalance::read(text, side).map_err(|_| expected())?;
            self.0.set(side, balance);
        }
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        let mut values = Vec::new();
        for (number, side) in (1..).zip(ItemSide::BOTH) {
            for balance in self.0.of(side) {
                values.push(format!("{number}={balance}"));
            }
        }
        values
    }

    fn in_words(&self) -> Vec<String> {
        let mut words = Vec::new();
        for side in ItemSide::BOTH {
            for balance in self.0.of(side) {
                words.push(format!("{} {balance}", side.name()));
            }
        }
        words
    }
}

/// The passes that are turned off.
pub(super) struct SkippedPasses<'a>(pub &'a mut BTreeSet<Pass>);

impl Field for SkippedPasses<'_> {
    fn form(&self) -> Form {
        Form::Choices(
            Pass::ALL
                .iter()
                .filter_map(Pass::to_possible_value)
                .collect(),
        )
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        let mut pass: Option<Pass> = None;
        Choice(&mut pass).read(value)?;
        self.0.extend(pass);
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        self.0.iter().filter_map(options::name_of).collect()
    }

    fn in_words(&self) -> Vec<String> {
        self.0.iter().map(|pass| pass.words().to_owned()).collect()
    }
}

/// The columns that the user has named, as `amount=Net` for both sides or `bank.amount=Net`.
pub(super) struct NamedColumns<'a>(pub &'a mut [MatchColumns; 2]);

impl NamedColumns<'_> {
    /// Sets the column of `target`, which is a role or a side's role. Returns whether it is either.
    fn name_column(&mut self, target: &str, column: &str) -> bool {
        let mut is_known = false;
        for side in ItemSide::BOTH {
            for role in ColumnRole::ALL {
                if target == role.name() || target == qualified_name(side, role) {
                    *self.0[side.source()].get_mut(role) = Some(column.to_owned());
                    is_known = true;
                }
            }
        }
        is_known
    }
}

fn qualified_name(side: ItemSide, role: ColumnRole) -> String {
    format!("{}.{}", side.name(), role.name())
}

impl Field for NamedColumns<'_> {
    fn form(&self) -> Form {
        Form::Repeated
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        for (target, column) in options::assignments(options::text_of(value)?)? {
            if !self.name_column(target, column) {
                let roles = ColumnRole::ALL.map(ColumnRole::name).join(", ");
                return Err(Expected(format!(
                    "a column for one of {roles}, perhaps after bank. or ledger."
                )));
            }
        }
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        let mut values = Vec::new();
        for side in ItemSide::BOTH {
            for role in ColumnRole::ALL {
                if let Some(column) = self.0[side.source()].get(role) {
                    values.push(format!("{}={column}", qualified_name(side, role)));
                }
            }
        }
        values
    }
}

/// Rules of one kind. Each is written as an inline table of TOML, with the keys that a job has.
pub(super) struct RuleList<'a, R>(pub &'a mut Vec<R>);

pub(super) trait ListedRule: Serialize + DeserializeOwned {
    /// Returns it for a report's cover. `number` is its place in the list, from 1.
    fn sentence(&self, number: usize) -> String;
}

impl ListedRule for MatchRule {
    fn sentence(&self, number: usize) -> String {
        match self.name.trim() {
            "" => format!("{number}. {}.", self.in_words()),
            name => format!("{number}. {name}: {}.", self.in_words()),
        }
    }
}

impl ListedRule for CategoryRule {
    fn sentence(&self, number: usize) -> String {
        format!("{number}. {}: {}.", self.category, self.lines_in_words())
    }
}

impl<R: ListedRule> Field for RuleList<'_, R> {
    fn form(&self) -> Form {
        Form::Repeated
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        let text = options::text_of(value)?.trim();
        let table = if text.starts_with('{') {
            text.to_owned()
        } else {
            format!("{{{text}}}")
        };
        let parsed = toml::de::ValueDeserializer::parse(&table).and_then(R::deserialize);
        self.0.push(parsed.map_err(|error| {
            let fault = error.message().trim();
            Expected(format!(
                "settings such as key=\"text\", with commas between ({fault})"
            ))
        })?);
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        let mut values = Vec::new();
        for rule in self.0.iter() {
            let mut table = String::new();
            let written = rule.serialize(toml::ser::ValueSerializer::new(&mut table));
            written.expect("a rule holds only what TOML can");
            values.push(table);
        }
        values
    }

    fn in_words(&self) -> Vec<String> {
        if self.0.is_empty() {
            return Vec::new();
        }
        // As one item, since commas between whole sentences would read badly.
        let sentences = (1..).zip(self.0.iter());
        let sentences = sentences.map(|(number, rule)| rule.sentence(number));
        vec![sentences.collect::<Vec<_>>().join(" ")]
    }
}

/// A switch for a rule that holds whether or not it is given.
pub(super) struct AlwaysOn;

impl Field for AlwaysOn {
    fn form(&self) -> Form {
        Form::Switch
    }

    fn read(&mut self, _: &OsStr) -> Result<(), Expected> {
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        Vec::new()
    }

    fn in_words(&self) -> Vec<String> {
        vec!["yes".into()]
    }
}

//! The columns that the user has paired by hand, as one option.

use std::collections::BTreeMap;
use std::ffi::OsStr;

use crate::options::{self, Expected, Field, Form};
use crate::schema::mapped_pairs;

/// Each column's first partner, and its further ones.
pub(crate) struct ColumnMap<'a> {
    pub map: &'a mut BTreeMap<String, String>,
    pub also_map: &'a mut BTreeMap<String, Vec<String>>,
}

impl ColumnMap<'_> {
    pub fn pairs(&self) -> impl Iterator<Item = (&String, &String)> {
        mapped_pairs(self.map, self.also_map)
    }

    /// Gives a column one more partner. Those that it has are for other sources, and stay.
    pub fn add(&mut self, column: &str, partner: &str) {
        if self
            .pairs()
            .any(|(first, other)| first == column && other == partner)
        {
            return;
        }
        if self.map.contains_key(column) {
            let further = self.also_map.entry(column.to_owned()).or_default();
            further.push(partner.to_owned());
        } else {
            self.map.insert(column.to_owned(), partner.to_owned());
        }
    }

    /// Keeps only some pairs. A further partner moves up in place of a first one.
    pub fn retain(&mut self, keeps: impl Fn(&str, &str) -> bool) {
        self.map.retain(|first, other| keeps(first, other));
        for (first, further) in std::mem::take(self.also_map) {
            for other in further.iter().filter(|other| keeps(&first, other)) {
                self.add(&first, other);
            }
        }
    }
}

impl Field for ColumnMap<'_> {
    fn form(&self) -> Form {
        Form::Repeated
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        for (column, partner) in options::assignments(options::text_of(value)?)? {
            self.add(column, partner);
        }
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        self.pairs()
            .map(|(first, other)| format!("{first}={other}"))
            .collect()
    }

    fn in_words(&self) -> Vec<String> {
        self.pairs()
            .map(|(first, other)| format!("{first} with {other}"))
            .collect()
    }
}

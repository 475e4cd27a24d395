//! Decides which column of each source is the same column.
//!
//! Source by source, a column joins a pair because the user says so, else by its name, else by its
//! position or its role. What is left starts a pair of its own.

use std::collections::{BTreeSet, HashMap};

use super::offers::{NET_NAME, Offer, offers};
use super::{Request, mapped_pairs};
use crate::error::{Error, FileFault, Result};
use crate::reading::{Column, ValueCells};
use crate::table::Table;
use crate::value::text::fold_name;
use crate::value::vocabulary::AMOUNT;

/// One value, and the cells in which each source has it.
#[derive(Debug, Clone)]
pub(super) struct Pair {
    pub name: String,
    pub cells: Vec<Option<ValueCells>>,
}

impl Pair {
    pub fn empty(name: String, sources: usize) -> Pair {
        Pair {
            name,
            cells: vec![None; sources],
        }
    }

    /// Returns the column that speaks for it in each source that has one.
    pub fn main_columns<'t>(&self, tables: &'t [Table]) -> Vec<&'t Column> {
        let sources = self.cells.iter().zip(tables);
        sources
            .filter_map(|(cells, table)| table.main_column((*cells)?))
            .collect()
    }

    /// Returns whether it only says where some source's merged rows are from.
    pub fn is_origin_column(&self, tables: &[Table]) -> bool {
        let mut sources = self.cells.iter().zip(tables);
        sources
            .any(|(cells, table)| cells.is_some_and(|cells| table.is_origin_column(cells.first())))
    }

    fn starts_at(&self, source: usize, column: usize) -> bool {
        self.cells[source].is_some_and(|cells| cells.first() == column)
    }
}

/// The pairs of all of a job's columns.
pub(super) struct Pairing<'a> {
    tables: &'a [Table],
    pub pairs: Vec<Pair>,
}

impl<'a> Pairing<'a> {
    pub fn new(tables: &'a [Table], request: &Request) -> Result<Pairing<'a>> {
        let mut pairing = Pairing {
            tables,
            pairs: Vec::new(),
        };
        // Lists go last, as they pair with whichever column turns out to be the key.
        let mut sources: Vec<_> = (0..tables.len()).collect();
        sources.sort_by_key(|source| pairing.is_list_among_tables(*source));
        let mappings: Vec<_> = mapped_pairs(&request.map, &request.also_map).collect();
        let mut used_mappings = BTreeSet::new();
        for source in sources {
            let mut offers = offers(tables, source, request)?;
            for (first, other) in mappings.iter().copied() {
                if pairing.join_mapped(source, &mut offers, first, other) {
                    used_mappings.insert((first, other));
                }
            }
            // A list's made-up name must not tie it to a table's nameless first column.
            if !pairing.is_list_among_tables(source) || tables[source].columns[0].is_named {
                pairing.join_by_name(source, &mut offers);
            }
            offers.retain(|offer| {
                !pairing.join(pairing.partner(source, offer, request), source, offer)
            });
            pairing.start_pairs(source, offers, request)?;
        }

        // A partner that some source has may be unused only because another one came first.
        let is_settled = |first: &String, other: &String| {
            used_mappings.contains(&(first, other))
                || (used_mappings.iter().any(|(used, _)| *used == first)
                    && tables.iter().any(|table| table.find(other).is_some()))
        };
        if let Some((first, other)) = mappings
            .iter()
            .find(|(first, other)| !is_settled(first, other))
        {
            return Err(match pairing.position(first) {
                None => tables[0].unknown_column(first),
                Some(_) => tables[tables.len() - 1].unknown_column(other),
            });
        }
        pairing.extend_nameless_columns();
        Ok(pairing)
    }

    /// Finds the pair that a setting names.
    pub fn find(&self, name: &str) -> Result<usize> {
        self.position(name)
            .ok_or_else(|| self.first_table().unknown_column(name))
    }

    pub fn find_all(&self, names: &[String]) -> Result<Vec<usize>> {
        names.iter().map(|name| self.find(name)).collect()
    }

    /// Finds a pair that every source must have a part in.
    pub fn find_shared(&self, name: &str) -> Result<usize> {
        let position = self.find(name)?;
        match self.pairs[position].cells.iter().position(Option::is_none) {
            Some(source) => Err(self.tables[source].unknown_column(name)),
            None => Ok(position),
        }
    }

    /// Finds the pair to add up. Where all sources keep their debits and credits apart, `amount`
    /// names their net, for which this adds a pair.
    pub fn find_sum(&mut self, name: &str) -> Result<usize> {
        let nets: Vec<_> = self.tables.iter().map(Table::net).collect();
        let has_pair = self
            .pairs
            .iter()
            .any(|pair| fold_name(&pair.name) == NET_NAME || pair.cells[0] == nets[0]);
        if fold_name(name) == NET_NAME && !has_pair && nets.iter().all(Option::is_some) {
            self.pairs.push(Pair {
                name: NET_NAME.into(),
                cells: nets,
            });
        }
        self.find_shared(name)
    }

    /// Returns the first source with several columns, or else the very first.
    fn first_table(&self) -> &'a Table {
        self.tables
            .iter()
            .find(|table| table.columns.len() > 1)
            .unwrap_or(&self.tables[0])
    }

    fn is_list_among_tables(&self, source: usize) -> bool {
        self.tables[source].columns.len() == 1 && self.first_table().columns.len() > 1
    }

    /// Puts an offer in a pair that has none of its source's yet, and returns whether it could.
    fn join(&mut self, pair: Option<usize>, source: usize, offer: &Offer) -> bool {
        match pair {
            Some(pair) if self.pairs[pair].cells[source].is_none() => {
                self.pairs[pair].cells[source] = Some(offer.cells);
                true
            }
            _ => false,
        }
    }

    /// Follows the user's word that two names are one column, whichever way round it was given.
    fn join_mapped(
        &mut self,
        source: usize,
        offers: &mut Vec<Offer>,
        first: &str,
        other: &str,
    ) -> bool {
        for (paired_name, offered_name) in [(first, other), (other, first)] {
            let pair = self.position(paired_name);
            let offer = find_offer(offers, &self.tables[source], offered_name);
            if let (Some(_), Some(offer)) = (pair, offer) {
                let has_joined = self.join(pair, source, &offers[offer]);
                if has_joined {
                    offers.remove(offer);
                }
                return has_joined;
            }
        }
        false
    }

    fn join_by_name(&mut self, source: usize, offers: &mut Vec<Offer>) {
        let pair_of_name: HashMap<_, _> = self
            .pairs
            .iter()
            .enumerate()
            .map(|(position, pair)| (fold_name(&pair.name), position))
            .collect();
        offers.retain(|offer| {
            let pair = pair_of_name.get(&fold_name(&offer.name)).copied();
            !self.join(pair, source, offer)
        });
    }

    /// Finds the pair for an offer whose name has found none.
    fn partner(&self, source: usize, offer: &Offer, request: &Request) -> Option<usize> {
        let table = &self.tables[source];
        let first_source = self.pairs.first()?.cells.iter().position(Option::is_some)?;
        let first_table = &self.tables[first_source];
        if table.columns.len() == 1 {
            let key = match &request.key[..] {
                [name] => self.position(name),
                _ => None,
            };
            return key.or((self.pairs.len() == 1).then_some(0));
        }

        let column = offer.cells.first();
        let is_key_by_position = request.key.contains(&(column + 1).to_string());
        if !table.has_header() || !first_table.has_header() || is_key_by_position {
            return self.pair_at(first_source, column);
        }

        // One source's debit and credit go with the other's amount, whatever else that is called.
        let is_amount = |name: &str, cells: ValueCells| cells.is_net() || AMOUNT.in_name(name);
        let theirs = first_table.signed_amount()?;
        let is_our_amount =
            table.signed_amount() == Some(offer.cells) && is_amount(&offer.name, offer.cells);
        if !is_our_amount || !(theirs.is_net() || offer.cells.is_net()) {
            return None;
        }
        self.pairs.iter().position(|pair| {
            pair.cells[first_source] == Some(theirs) && is_amount(&pair.name, theirs)
        })
    }

    fn start_pairs(&mut self, source: usize, offers: Vec<Offer>, request: &Request) -> Result<()> {
        if self.is_list_among_tables(source) && !offers.is_empty() && request.key.len() != 1 {
            let table = self.first_table();
            let fault = FileFault::ListNeedsKey {
                table: table.name.clone(),
                columns: table.column_names(),
            };
            return Err(Error::file_fault(&self.tables[source].name, fault));
        }
        for offer in offers {
            let mut pair = Pair::empty(offer.name, self.tables.len());
            pair.cells[source] = Some(offer.cells);
            self.pairs.push(pair);
        }
        Ok(())
    }

    /// Gives a nameless last column to the sources whose rows end before it. They have it too, and
    /// only leave it empty.
    fn extend_nameless_columns(&mut self) {
        for pair in &mut self.pairs {
            let nameless = pair
                .cells
                .iter()
                .zip(self.tables)
                .find_map(|(cells, table)| {
                    let column = cells.as_ref()?.first();
                    (!table.columns[column].is_named).then_some(column)
                });
            let Some(column) = nameless else {
                continue;
            };
            for (cells, table) in pair.cells.iter_mut().zip(self.tables) {
                if cells.is_none() && (2..=column).contains(&table.columns.len()) {
                    *cells = Some(ValueCells::Cell(column));
                }
            }
        }
    }

    /// Finds the pair that has this name, or else a column of this name or position in any source.
    fn position(&self, name: &str) -> Option<usize> {
        let folded = fold_name(name);
        if let Some(position) = self
            .pairs
            .iter()
            .position(|pair| fold_name(&pair.name) == folded)
        {
            return Some(position);
        }
        let mut tables = self.tables.iter().enumerate();
        let by_column = tables
            .clone()
            .find_map(|(source, table)| self.pair_at(source, table.find(name)?));
        if by_column.is_some() || folded != NET_NAME {
            return by_column;
        }
        // Any amount that is made of two columns answers to `amount`.
        tables.find_map(|(source, table)| {
            let amount = table.signed_amount().filter(|cells| !cells.is_one_cell())?;
            self.pair_at(source, amount.first())
        })
    }

    fn pair_at(&self, source: usize, column: usize) -> Option<usize> {
        self.pairs
            .iter()
            .position(|pair| pair.starts_at(source, column))
    }
}

fn find_offer(offers: &[Offer], table: &Table, name: &str) -> Option<usize> {
    let by_name = offers
        .iter()
        .position(|offer| fold_name(&offer.name) == fold_name(name));
    by_name.or_else(|| {
        let column = table.find(name)?;
        offers
            .iter()
            .position(|offer| offer.cells.first() == column)
    })
}

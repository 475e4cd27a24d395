//! Decides which column of each source is the same column.

use super::{Purpose, Request};
use crate::error::{Error, Question, Result};
use crate::reading::vocabulary::{self, AMOUNT, words_of};
use crate::reading::{Kind, ValueCells};
use crate::table::Table;
use crate::value::text::fold_name;

/// The name of the one amount that a debit and a credit column give.
const SIGNED: &str = "amount";

/// A column as one source offers it.
#[derive(Debug, Clone)]
struct Offer {
    name: String,
    place: ValueCells,
}

/// One column, and where each source has it.
#[derive(Debug, Clone)]
pub struct Pair {
    pub name: String,
    pub places: Vec<Option<ValueCells>>,
}

pub struct Pairing<'a> {
    tables: &'a [Table],
    pub pairs: Vec<Pair>,
}

impl<'a> Pairing<'a> {
    pub fn new(tables: &'a [Table], request: &Request) -> Result<Pairing<'a>> {
        let mut pairing = Pairing {
            tables,
            pairs: Vec::new(),
        };
        let mut mapped = vec![false; request.map.len()];
        // Lists go last, as they pair with whichever column turns out to be the key.
        let is_list = |table: &Table| {
            table.columns.len() == 1 && tables.iter().any(|other| other.columns.len() > 1)
        };
        let mut order: Vec<_> = (0..tables.len()).collect();
        order.sort_by_key(|source| is_list(&tables[*source]));
        for source in order {
            let table = &tables[source];
            let mut offers = offers(tables, source, request)?;
            for ((first, other), mapped) in request.map.iter().zip(&mut mapped) {
                // Either way round will do.
                let found =
                    [(first, other), (other, first)]
                        .into_iter()
                        .find_map(|(known, new)| {
                            Some((pairing.position(known)?, find(&offers, table, new)?))
                        });
                if let Some((pair, offer)) =
                    found.filter(|(pair, _)| pairing.pairs[*pair].places[source].is_none())
                {
                    pairing.pairs[pair].places[source] = Some(offers.remove(offer).place);
                    *mapped = true;
                }
            }
            let by_name: std::collections::HashMap<_, _> = pairing
                .pairs
                .iter()
                .enumerate()
                .map(|(at, pair)| (fold_name(&pair.name), at))
                .collect();
            offers.retain(|offer| {
                !pairing.fill(by_name.get(&fold_name(&offer.name)).copied(), source, offer)
            });
            offers.retain(|offer| {
                !pairing.fill(pairing.partner(source, offer, request), source, offer)
            });
            if is_list(table) && !offers.is_empty() && request.key.len() != 1 {
                let wide = tables
                    .iter()
                    .find(|table| table.columns.len() > 1)
                    .unwrap_or(table);
                let columns = wide.column_names().join(", ");
                return Err(Error::file(
                    &table.name,
                    format!(
                        "is a list. Name with --key the one column of {} that it goes with: {columns}",
                        wide.name
                    ),
                ));
            }
            for offer in offers {
                let places = (0..tables.len())
                    .map(|other| (other == source).then_some(offer.place))
                    .collect();
                pairing.pairs.push(Pair {
                    name: offer.name,
                    places,
                });
            }
        }
        if let Some(((first, other), _)) =
            request.map.iter().zip(mapped).find(|(_, mapped)| !mapped)
        {
            return Err(if pairing.position(first).is_none() {
                tables[0].unknown_column(first)
            } else {
                tables[tables.len() - 1].unknown_column(other)
            });
        }
        pairing.pair_unnamed_tails();
        Ok(pairing)
    }

    fn fill(&mut self, pair: Option<usize>, source: usize, offer: &Offer) -> bool {
        let free = pair
            .map(|pair| &mut self.pairs[pair].places[source])
            .filter(|place| place.is_none());
        free.map(|place| *place = Some(offer.place)).is_some()
    }

    /// The pair for a column whose name has found none.
    fn partner(&self, source: usize, offer: &Offer, request: &Request) -> Option<usize> {
        let table = &self.tables[source];
        let first = self
            .pairs
            .first()?
            .places
            .iter()
            .position(Option::is_some)?;
        let [column, _] = offer.place.columns();
        let at_position = || {
            self.pairs.iter().position(|pair| {
                pair.places[first].is_some_and(|place| place.columns()[0] == column)
            })
        };
        let is_net = |place: &ValueCells| matches!(place, ValueCells::Net { .. });
        let is_signed = |name: &str, place: &ValueCells| is_net(place) || AMOUNT.in_name(name);
        if table.columns.len() == 1 {
            let key = request.key.first().and_then(|key| self.position(key));
            key.filter(|_| request.key.len() == 1)
                .or((self.pairs.len() == 1).then_some(0))
        } else if !table.has_header()
            || !self.tables[first].has_header()
            || request.key.contains(&(column + 1).to_string())
        {
            at_position()
        } else if table.signed_amount() == Some(offer.place) && is_signed(&offer.name, &offer.place)
        {
            let theirs = self.tables[first]
                .signed_amount()
                .filter(|theirs| is_net(theirs) || is_net(&offer.place))?;
            self.pairs.iter().position(|pair| {
                pair.places[first] == Some(theirs) && is_signed(&pair.name, &theirs)
            })
        } else {
            None
        }
    }

    /// A nameless column that one source leaves empty is still that source's column.
    fn pair_unnamed_tails(&mut self) {
        for pair in &mut self.pairs {
            let mut places = pair
                .places
                .iter()
                .zip(self.tables)
                .filter_map(|(place, table)| Some((place.as_ref()?.columns()[0], table)));
            if let Some((column, _)) = places.find(|(column, table)| !table.columns[*column].named)
            {
                let lacking = pair
                    .places
                    .iter_mut()
                    .zip(self.tables)
                    .filter(|(place, table)| {
                        place.is_none() && table.columns.len() > 1 && column >= table.columns.len()
                    });
                lacking.for_each(|(place, _)| *place = Some(ValueCells::Cell(column)));
            }
        }
    }

    /// The pair that has this name in any source, or this position in the first that has pairs.
    fn position(&self, name: &str) -> Option<usize> {
        let folded = fold_name(name);
        let holding = |source: usize, column: usize| {
            self.pairs.iter().position(|pair| {
                pair.places[source].is_some_and(|place| place.columns()[0] == column)
            })
        };
        let in_source = |(source, table): (usize, &Table)| holding(source, table.find(name)?);
        let signed = |(source, table): (usize, &Table)| {
            holding(
                source,
                table
                    .signed_amount()
                    .filter(|place| folded == SIGNED && !matches!(place, ValueCells::Cell(_)))?
                    .columns()[0],
            )
        };
        let tables = || self.tables.iter().enumerate();
        self.pairs
            .iter()
            .position(|pair| fold_name(&pair.name) == folded)
            .or_else(|| tables().find_map(in_source))
            .or_else(|| tables().find_map(signed))
    }

    pub fn find(&self, name: &str) -> Result<usize> {
        self.position(name).ok_or_else(|| {
            self.tables
                .iter()
                .find(|table| table.columns.len() > 1)
                .unwrap_or(&self.tables[0])
                .unknown_column(name)
        })
    }

    /// A column that every source must have.
    pub fn find_shared(&self, name: &str) -> Result<usize> {
        let at = self.find(name)?;
        self.pairs[at]
            .places
            .iter()
            .position(Option::is_none)
            .map_or(Ok(at), |source| {
                Err(self.tables[source].unknown_column(name))
            })
    }

    /// The column to add up. Where all sources keep their debits and credits, that is a new one.
    pub fn find_sum(&mut self, name: &str) -> Result<usize> {
        let places: Vec<_> = self.tables.iter().map(Table::net).collect();
        let is_kept_apart = places[0].is_some()
            && !self
                .pairs
                .iter()
                .any(|pair| fold_name(&pair.name) == SIGNED || pair.places[0] == places[0]);
        if fold_name(name) == SIGNED && is_kept_apart && places.iter().all(Option::is_some) {
            self.pairs.push(Pair {
                name: SIGNED.into(),
                places,
            });
        }
        self.find_shared(name)
    }

    /// Asks if two sources each have filled columns that the other lacks.
    pub fn check_lone_columns(&self, ignored: &[usize]) -> Result<()> {
        let lone = |here: usize, there: usize| -> Vec<(&Pair, Kind)> {
            let table = &self.tables[here];
            let pairs = self
                .pairs
                .iter()
                .enumerate()
                .filter(|(at, pair)| !ignored.contains(at) && pair.places[there].is_none());
            let columns = pairs.filter_map(|(_, pair)| {
                Some((pair, table.columns.get(pair.places[here]?.columns()[0])?))
            });
            columns
                .filter(|(_, column)| column.evidence.filled > 0 || !table.complete)
                .map(|(pair, column)| (pair, column.kind()))
                .collect()
        };
        for other in 1..self.tables.len() {
            let (left, right) = (lone(0, other), lone(other, 0));
            if !left.is_empty() && !right.is_empty() {
                let names = |lone: &[(&Pair, Kind)]| {
                    lone.iter().map(|(pair, _)| pair.name.clone()).collect()
                };
                let files = [0, other].map(|source| self.tables[source].name.clone());
                return Err(Question::Unpaired {
                    files,
                    left: names(&left),
                    right: names(&right),
                    suggested: likely_pairs(&left, &right),
                }
                .into());
            }
        }
        Ok(())
    }
}

/// A source's columns, with those that give one signed amount joined, unless the user has named
/// them or every source has the same debit and credit columns.
fn offers(tables: &[Table], source: usize, request: &Request) -> Result<Vec<Offer>> {
    let table = &tables[source];
    let mut offers: Vec<_> = table
        .columns
        .iter()
        .enumerate()
        .map(|(at, column)| Offer {
            name: column.name.clone(),
            place: ValueCells::Cell(at),
        })
        .collect();
    let named = request
        .key
        .iter()
        .chain(request.map.keys())
        .chain(request.map.values())
        .chain(&request.text)
        .chain(&request.sum)
        .chain(request.tolerance.keys());
    let is_named = |column: usize| named.clone().any(|name| table.find(name) == Some(column));
    let everyone_has = |column: usize| {
        tables
            .iter()
            .all(|other| other.find(&table.columns[column].name).is_some())
    };
    let is_positional = tables
        .iter()
        .any(|table| !table.has_header() && table.columns.len() > 1);
    match table
        .signed_amount()
        .filter(|_| request.purpose != Purpose::Ids)
    {
        Some(place @ ValueCells::Net { debit, credit, .. })
            if !(is_named(debit)
                || is_named(credit)
                || is_positional
                || everyone_has(debit) && everyone_has(credit)) =>
        {
            offers[debit] = Offer {
                name: SIGNED.into(),
                place,
            };
            offers.remove(credit);
        }
        Some(place @ ValueCells::Directed { amount, direction })
            if !is_named(direction)
                && !request
                    .text
                    .iter()
                    .any(|name| table.find(name) == Some(amount)) =>
        {
            // Another export of the same system has directions too, but also signs or other words.
            let has_directions = |other: &&Table| {
                other
                    .find(&table.columns[direction].name)
                    .is_some_and(|at| other.columns[at].evidence.directions != [0, 0])
            };
            let is_unsigned = |other: &Table| {
                other.find(&table.columns[amount].name).is_some_and(|at| {
                    other.columns[at].evidence.negative
                        < other
                            .find(&table.columns[direction].name)
                            .map_or(0, |at| other.columns[at].evidence.directions[0])
                })
            };
            if let Some(other) = tables.iter().filter(has_directions).find(|other| {
                matches!(other.signed_amount(), Some(ValueCells::Cell(_)))
                    && is_unsigned(other)
                    && other.column_names() == table.column_names()
            }) {
                let (amount, direction) =
                    (&table.columns[amount].name, &table.columns[direction].name);
                let doubt = format!(
                    "has negative amounts or unknown words in {direction}, so it is unclear whether {direction} gives {amount} its sign. To add it up as written, say --text \"{direction}\""
                );
                return if request.sum.is_some() {
                    Err(Error::file(&other.name, doubt))
                } else {
                    Ok(offers)
                };
            }
            offers[amount].place = place;
            // Its words differ between systems, and the sign already says all that they do.
            if !tables.iter().any(|other| {
                other.find(&table.columns[direction].name).is_some()
                    && !matches!(other.signed_amount(), Some(ValueCells::Directed { .. }))
            }) {
                offers.remove(direction);
            }
        }
        _ => {}
    }
    Ok(offers)
}

fn find(offers: &[Offer], table: &Table, name: &str) -> Option<usize> {
    let by_name = offers
        .iter()
        .position(|offer| fold_name(&offer.name) == fold_name(name));
    by_name.or_else(|| {
        offers
            .iter()
            .position(|offer| Some(offer.place.columns()[0]) == table.find(name))
    })
}

/// Pairs lone columns by kind, by what their names mean, and then by order.
fn likely_pairs(left: &[(&Pair, Kind)], right: &[(&Pair, Kind)]) -> Vec<(String, String)> {
    use vocabulary::{ACCOUNT, BALANCE, CURRENCY, DATE, DESCRIPTION, IDENTIFIER, REFERENCE};
    let meanings = |name: &str| {
        [
            DATE,
            AMOUNT,
            BALANCE,
            CURRENCY,
            REFERENCE,
            DESCRIPTION,
            ACCOUNT,
            IDENTIFIER,
        ]
        .map(|words| words.in_name(name))
    };
    let describe = |lone: &[(&Pair, Kind)]| {
        lone.iter()
            .take(100)
            .map(|(pair, kind)| (*kind, meanings(&pair.name), words_of(&pair.name)))
            .collect::<Vec<_>>()
    };
    let (ours, theirs) = (describe(left), describe(right));
    let mut scored = Vec::new();
    for (a, (kind, meaning, words)) in ours.iter().enumerate() {
        for (b, (their_kind, their_meaning, their_words)) in theirs.iter().enumerate() {
            let shares_meaning = meaning
                .iter()
                .zip(their_meaning)
                .any(|(ours, theirs)| *ours && *theirs);
            scored.push((
                kind != their_kind,
                !shares_meaning,
                !words.iter().any(|word| their_words.contains(word)),
                a.abs_diff(b),
                a,
                b,
            ));
        }
    }
    scored.sort();
    let mut chosen: Vec<(usize, usize)> = Vec::new();
    for (other_kind, .., a, b) in scored {
        if (!other_kind || chosen.is_empty())
            && chosen.iter().all(|taken| taken.0 != a && taken.1 != b)
        {
            chosen.push((a, b));
        }
    }
    chosen
        .into_iter()
        .map(|(a, b)| (left[a].0.name.clone(), right[b].0.name.clone()))
        .collect()
}

//! Which column of each source holds what.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::item::Fields;
use crate::error::{Error, Result};
use crate::format::Cells;
use crate::reading::vocabulary::{self, DESCRIPTION, REFERENCE, Words, words_of};
use crate::reading::{Column, Kind, ValueCells};
use crate::schema::{PairedColumn, Schema};
use crate::table::Table;
use crate::value::TextRules;
use crate::workers::WorkerPool;

/// A column with more values than this holds other parties' accounts.
const MOST_ACCOUNTS: usize = 10_000;

/// One source's columns, by name or by position from 1. `None` takes the suggestion, and `none`
/// says that there is no such column.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct MatchColumns {
    pub date: Option<String>,
    pub amount: Option<String>,
    pub reference: Option<String>,
    pub description: Option<String>,
    pub account: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Date,
    Amount,
    Reference,
    Description,
    Account,
}

impl Role {
    pub const ALL: [Role; 5] = [
        Role::Date,
        Role::Amount,
        Role::Reference,
        Role::Description,
        Role::Account,
    ];

    pub fn name(self) -> &'static str {
        ["date", "amount", "reference", "description", "account"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Date", "Amount", "Reference", "Description", "Account"][self as usize]
    }

    /// An account column is only a candidate, until the other source shares its values.
    pub fn suggested(self, table: &Table) -> Option<ValueCells> {
        let (amount, date) = (table.signed_amount(), table.date_column());
        let is_free = |at: &usize| {
            let is_amount = amount.is_some_and(|place| place.contains(*at));
            !is_amount && Some(*at) != date && !table.is_origin_column(*at)
        };
        let free = || (0..table.columns.len()).filter(is_free);
        let filled = || free().filter(|at| table.columns[*at].evidence.filled > 0);
        // The earlier a word stands in its list, the surer it is.
        let best = |words: Words| {
            let rank =
                |column: &Column| Some((column.evidence.filled == 0, words.rank_in(&column.name)?));
            free()
                .filter_map(|at| Some((rank(&table.columns[at])?, at)))
                .min()
        };
        let is_prose =
            |column: &Column| column.kind() == Kind::Text && words_of(&column.name) != ["currency"];
        match self {
            Role::Amount => return amount,
            Role::Date => date,
            Role::Reference => best(REFERENCE)
                .map(|(_, at)| at)
                .filter(|at| !vocabulary::DATE.in_name(&table.columns[*at].name)),
            Role::Description => best(DESCRIPTION).map(|(_, at)| at).or_else(|| {
                filled().find(|at| {
                    is_prose(&table.columns[*at])
                        && !vocabulary::is_identifier(&table.columns[*at].name)
                })
            }),
            Role::Account => {
                filled().find(|at| vocabulary::names_own_account(&table.columns[*at].name))
            }
        }
        .map(ValueCells::Cell)
    }
}

impl MatchColumns {
    pub(crate) fn get_mut(&mut self, role: Role) -> &mut Option<String> {
        let MatchColumns {
            date,
            amount,
            reference,
            description,
            account,
        } = self;
        [date, amount, reference, description, account]
            .into_iter()
            .nth(role as usize)
            .expect("each role has a field")
    }

    pub(crate) fn get(&self, role: Role) -> Option<&str> {
        [
            &self.date,
            &self.amount,
            &self.reference,
            &self.description,
            &self.account,
        ][role as usize]
            .as_deref()
    }

    fn value_cells(&self, role: Role, table: &Table) -> Result<Option<ValueCells>> {
        let Some(name) = self.get(role) else {
            return Ok(role.suggested(table));
        };
        let Some(column) = table.find(name) else {
            return if name == "none" {
                Ok(None)
            } else {
                Err(table.unknown_column(name))
            };
        };
        // Either of a debit and a credit column stands for both.
        let signed = table
            .signed_amount()
            .filter(|place| role == Role::Amount && place.contains(column));
        Ok(signed.or(Some(ValueCells::Cell(column))))
    }
}

/// How the rows of both sources are read.
#[derive(Clone)]
pub(super) struct Layout {
    /// Its last two columns are the date and the amount.
    pub schema: Schema,
    /// By source and [`Role`].
    pub places: [[Option<ValueCells>; 5]; 2],
    pub rules: TextRules,
}

impl Layout {
    pub fn new(
        tables: &[Table],
        chosen: &[MatchColumns; 2],
        rules: TextRules,
        pool: &WorkerPool,
    ) -> Result<Layout> {
        let mut places = [[None; 5]; 2];
        for (side, role) in (0..2).flat_map(|side| Role::ALL.map(|role| (side, role))) {
            let (table, name) = (&tables[side], role.name());
            places[side][role as usize] = chosen[side].value_cells(role, table)?;
            let has_rows = table
                .columns
                .iter()
                .any(|column| column.evidence.filled > 0);
            if places[side][role as usize].is_none()
                && matches!(role, Role::Date | Role::Amount)
                && has_rows
            {
                let option = format!("--column {}.{name}=NAME", super::SIDES[side]);
                return Err(Error::file(
                    &table.name,
                    format!("has no column of {name}s. Choose it under Columns, or with {option}"),
                ));
            }
        }
        let of = |role: Role| places.map(|own| own[role as usize]);
        let schema = Schema::of_dated_amounts(tables, of(Role::Date), of(Role::Amount))?;
        let is_chosen = chosen.iter().any(|columns| columns.account.is_some());
        let has_accounts = match of(Role::Account) {
            [Some(bank), Some(ledger)] => is_chosen || share_values(tables, [bank, ledger], pool)?,
            _ => false,
        };
        if !has_accounts {
            places
                .iter_mut()
                .for_each(|own| own[Role::Account as usize] = None);
        }
        Ok(Layout {
            schema,
            places,
            rules: TextRules {
                ignore_case: true,
                ..rules
            },
        })
    }

    pub fn date(&self) -> &PairedColumn {
        &self.schema.columns[self.schema.columns.len() - 2]
    }

    pub fn amount(&self) -> &PairedColumn {
        &self.schema.columns[self.schema.columns.len() - 1]
    }

    /// Fills in the account, the reference and the description.
    pub fn read_texts(&self, side: usize, cells: &Cells, fields: &mut Fields) {
        let cell = |role: Role| {
            self.places[side][role as usize]
                .map(|place| cells.value(place.first()))
                .unwrap_or_default()
        };
        plain_account(&cell(Role::Account), &mut fields.account);
        self.plain_reference(&cell(Role::Reference), &mut fields.reference);
        fields.description.clear();
        fields
            .description
            .extend_from_slice(&cell(Role::Description));
    }

    /// Leaves `out` empty for a placeholder.
    pub fn plain_reference(&self, cell: &[u8], out: &mut Vec<u8>) {
        const PLACEHOLDERS: [&[u8]; 12] = [
            b"",
            b"nonref",
            b"noref",
            b"noreference",
            b"na",
            b"none",
            b"null",
            b"nil",
            b"notprovided",
            b"unknown",
            b"ohne",
            b"keine",
        ];
        // Ignoring case always builds its result in `out`.
        self.rules.normalise(cell, out);
        let letters = || {
            out.iter()
                .filter(|byte| !byte.is_ascii_punctuation() && !b" 0".contains(byte))
        };
        if PLACEHOLDERS
            .iter()
            .any(|placeholder| letters().eq(*placeholder))
        {
            out.clear();
        }
    }
}

/// An IBAN is the same with and without its spaces.
fn plain_account(cell: &[u8], out: &mut Vec<u8>) {
    out.clear();
    out.extend(
        cell.iter()
            .filter(|byte| !b" -".contains(byte))
            .map(u8::to_ascii_uppercase),
    );
}

/// Whether both columns name the same accounts. A ledger's is often one of costs, such as Rent.
fn share_values(tables: &[Table], places: [ValueCells; 2], pool: &WorkerPool) -> Result<bool> {
    let values = pool.map(tables.iter().zip(places), |(table, place)| {
        let (mut seen, mut account) = (BTreeSet::new(), Vec::new());
        table.scan(pool)?.each_row(pool, |row| {
            plain_account(&row.cells.value(place.first()), &mut account);
            if seen.len() <= MOST_ACCOUNTS && !account.is_empty() && !seen.contains(&account) {
                seen.insert(account.clone());
            }
            Ok(())
        })?;
        Ok(seen)
    })?;
    Ok(!values[0].is_disjoint(&values[1]) && values.iter().all(|seen| seen.len() <= MOST_ACCOUNTS))
}

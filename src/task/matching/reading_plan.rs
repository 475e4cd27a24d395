//! How the rows of both sources are read into items.

use std::collections::{BTreeMap, BTreeSet};

use super::columns::{ColumnRole, MatchColumns};
use super::item::{Item, ItemValues};
use super::references;
use super::side::{ItemSide, PerSide};
use super::texts::FurtherColumns;
use crate::engine::encoding;
use crate::error::{Error, FileFault, Result};
use crate::format::{Cells, RowFormat, Splitter};
use crate::reading::ValueCells;
use crate::schema::Schema;
use crate::table::{Field, Table};
use crate::value::{Currency, TextRules};
use crate::workers::WorkerPool;

/// A column with more values than this holds other parties' accounts.
const MOST_ACCOUNTS: usize = 10_000;

/// Names and references stand at the start of a cell. The rest of a long one is not read.
const MOST_OTHER_TEXT_BYTES: usize = 2000;
/// Further from a row's own date, another is that of something else, such as a birth.
const MOST_DAYS_TO_OTHER_DATE: u32 = 366;

/// What exports write where there is no reference, without case, spaces, zeros and punctuation.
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

/// The cells of one source that have each role.
#[derive(Clone, Copy)]
struct RoleCells {
    date: Option<ValueCells>,
    amount: Option<ValueCells>,
    reference: Option<ValueCells>,
    description: Option<ValueCells>,
    account: Option<ValueCells>,
}

impl RoleCells {
    fn new(side: ItemSide, table: &Table, chosen: &MatchColumns) -> Result<RoleCells> {
        let mut columns = table.columns.iter();
        let has_rows = columns.any(|column| column.evidence.filled > 0);
        let find = |role: ColumnRole| {
            let cells = chosen.find(role, table)?;
            if cells.is_none() && role.is_required() && has_rows {
                let fault = FileFault::NoMatchColumn {
                    side: side.name(),
                    role: role.name(),
                };
                return Err(Error::file_fault(&table.name, fault));
            }
            Ok(cells)
        };
        Ok(RoleCells {
            date: find(ColumnRole::Date)?,
            amount: find(ColumnRole::Amount)?,
            reference: find(ColumnRole::Reference)?,
            description: find(ColumnRole::Description)?,
            account: find(ColumnRole::Account)?,
        })
    }

    #[inline]
    fn get(&self, role: ColumnRole) -> Option<ValueCells> {
        match role {
            ColumnRole::Date => self.date,
            ColumnRole::Amount => self.amount,
            ColumnRole::Reference => self.reference,
            ColumnRole::Description => self.description,
            ColumnRole::Account => self.account,
        }
    }
}

/// The columns of both sources, and how their values are compared.
#[derive(Clone)]
pub struct ReadingPlan {
    /// Its last two columns are the date and the amount.
    pub schema: Schema,
    cells: PerSide<RoleCells>,
    further: PerSide<FurtherColumns>,
    reference_rules: TextRules,
}

impl ReadingPlan {
    pub fn new(
        tables: &[Table],
        chosen: &[MatchColumns; 2],
        rules: TextRules,
        pool: &WorkerPool,
    ) -> Result<ReadingPlan> {
        let PerSide {
            mut bank,
            mut ledger,
        } = PerSide::try_from_fn(|side| {
            RoleCells::new(side, &tables[side.source()], &chosen[side.source()])
        })?;
        let dates = [bank.date, ledger.date];
        let schema = Schema::of_dated_amounts(tables, dates, [bank.amount, ledger.amount])?;

        let is_account_chosen = chosen.iter().any(|columns| columns.account.is_some());
        let keeps_accounts_apart = match (bank.account, ledger.account) {
            (Some(bank), Some(ledger)) => {
                is_account_chosen || share_accounts(tables, PerSide { bank, ledger }, pool)?
            }
            _ => false,
        };
        if !keeps_accounts_apart {
            bank.account = None;
            ledger.account = None;
        }
        let cells = PerSide { bank, ledger };
        let further = PerSide::from_fn(|side| {
            let source = side.source();
            FurtherColumns::find(&tables[source], &chosen[source], |role| {
                cells[side].get(role)
            })
        });
        let mut plan = ReadingPlan {
            schema,
            cells,
            further,
            reference_rules: TextRules {
                ignore_case: true,
                ..rules
            },
        };
        plan.share_order_of_dates();
        Ok(plan)
    }

    /// Returns the same plan with other notations.
    pub fn with_schema(&self, schema: Schema) -> ReadingPlan {
        let mut plan = ReadingPlan {
            schema,
            ..self.clone()
        };
        plan.share_order_of_dates();
        plan
    }

    /// Reads each other date in the order of its side's first, unless its own cells show theirs.
    fn share_order_of_dates(&mut self) {
        for side in ItemSide::BOTH {
            let order = self.date_field(side).map(|date| date.notation.order);
            if let (Some(order), Some(other)) = (order, &mut self.further[side].other_date)
                && other.doubt.is_some()
            {
                other.notation.order = order;
            }
        }
    }

    /// Returns the position of the date among the schema's columns.
    pub fn date_position(&self) -> usize {
        self.schema.columns.len() - 2
    }

    /// Returns the position of the amount among the schema's columns.
    pub fn amount_position(&self) -> usize {
        self.schema.columns.len() - 1
    }

    pub fn date_field(&self, side: ItemSide) -> Option<&Field> {
        self.schema.columns[self.date_position()].fields[side.source()].as_ref()
    }

    pub fn amount_field(&self, side: ItemSide) -> Option<&Field> {
        self.schema.columns[self.amount_position()].fields[side.source()].as_ref()
    }

    /// Returns the currency of an amount that is written with this one.
    pub fn meaning_of(&self, written: Currency) -> Currency {
        self.schema.columns[self.amount_position()].meaning_of(written)
    }

    /// Returns the position of the column that has a role on one side.
    #[inline]
    pub fn column(&self, side: ItemSide, role: ColumnRole) -> Option<usize> {
        self.cells[side].get(role).map(ValueCells::first)
    }

    /// Returns the position, among the texts of a side's rows, of the one that holds the party.
    pub fn party_text(&self, side: ItemSide) -> Option<usize> {
        self.further[side].party_text
    }

    /// Returns the cells of the row that an item was made from.
    pub fn cells_of<'a>(&self, item: &Item<'a>, splitter: &'a mut Splitter) -> Cells<'a> {
        let format = if item.is_carried() {
            RowFormat::Typed
        } else {
            self.schema.sides[item.side.source()].row_format
        };
        splitter.split(item.row().bytes, format)
    }

    /// Returns an item's cell in some role as its source spells it, or nothing if it has none.
    pub fn text_as_written(
        &self,
        item: &Item,
        role: ColumnRole,
        splitter: &mut Splitter,
    ) -> String {
        match self.column(item.side, role) {
            Some(column) => self.cells_of(item, splitter).text(column),
            None => String::new(),
        }
    }

    /// Returns the names of one side's columns, by the names of their roles.
    pub fn column_names(&self, side: ItemSide, table: &Table) -> BTreeMap<&'static str, String> {
        let mut names = BTreeMap::new();
        for role in ColumnRole::ALL {
            if let Some(cells) = self.cells[side].get(role) {
                names.insert(role.name(), table.name_of(cells));
            }
        }
        names
    }

    /// Fills in the account and the texts from a row of `values.side`, whose day is known.
    pub fn read_texts(&self, cells: &Cells, values: &mut ItemValues) {
        let side = values.side;
        let text = |role: ColumnRole| match self.column(side, role) {
            Some(position) => cells.value(position),
            None => Default::default(),
        };
        normalise_account(&text(ColumnRole::Account), &mut values.account);
        self.normalise_reference(&text(ColumnRole::Reference), &mut values.reference);
        let description = text(ColumnRole::Description);
        values.description.clear();
        values.description.extend_from_slice(&description);
        values.other_texts.clear();
        for &position in &self.further[side].texts {
            let cell = cells.value(position);
            encoding::put_bytes(
                &mut values.other_texts,
                &cell[..cell.len().min(MOST_OTHER_TEXT_BYTES)],
            );
        }
        let mut keys = std::mem::take(&mut values.reference_keys);
        references::write_keys(values.texts(), side.source(), values.day, &mut keys);
        values.reference_keys = keys;
    }

    /// Fills in the other date from a row of `values.side`, whose day is known.
    pub fn read_other_day(&self, cells: &Cells, values: &mut ItemValues) -> Result<()> {
        values.other_day = None;
        let Some(field) = &self.further[values.side].other_date else {
            return Ok(());
        };
        if let Some(moment) = field.moment(cells)?
            && moment.day().abs_diff(values.day) <= MOST_DAYS_TO_OTHER_DATE
        {
            values.other_day = Some(moment.day());
        }
        Ok(())
    }

    /// Puts a reference in `out` as it is compared, or leaves `out` empty for a placeholder.
    fn normalise_reference(&self, cell: &[u8], out: &mut Vec<u8>) {
        // The rules ignore case, and so always build their result in `out`.
        self.reference_rules.normalise(cell, out);
        if is_placeholder(out) {
            out.clear();
        }
    }
}

fn is_placeholder(reference: &[u8]) -> bool {
    let is_filler = |byte: u8| byte.is_ascii_punctuation() || byte == b' ' || byte == b'0';
    let letters = reference.iter().filter(|byte| !is_filler(**byte));
    PLACEHOLDERS
        .iter()
        .any(|placeholder| letters.clone().eq(*placeholder))
}

/// Puts an account in `out` as it is compared: an IBAN is the same with and without its spaces.
fn normalise_account(cell: &[u8], out: &mut Vec<u8>) {
    out.clear();
    for &byte in cell {
        if byte != b' ' && byte != b'-' {
            out.push(byte.to_ascii_uppercase());
        }
    }
}

/// Returns whether both columns name the same accounts. A ledger's often has costs, such as Rent.
fn share_accounts(tables: &[Table], cells: PerSide<ValueCells>, pool: &WorkerPool) -> Result<bool> {
    let accounts = pool.map(ItemSide::BOTH.into_iter(), |side| {
        accounts_in(&tables[side.source()], cells[side].first(), pool)
    })?;
    let bank = &accounts[ItemSide::Bank.source()];
    let ledger = &accounts[ItemSide::Ledger.source()];
    Ok(!bank.is_disjoint(ledger) && bank.len().max(ledger.len()) <= MOST_ACCOUNTS)
}

/// Returns the accounts in a column, up to one more than [`MOST_ACCOUNTS`].
fn accounts_in(table: &Table, column: usize, pool: &WorkerPool) -> Result<BTreeSet<Vec<u8>>> {
    let mut accounts = BTreeSet::new();
    let mut account = Vec::new();
    table.scan(pool)?.each_row(pool, |row| {
        normalise_account(&row.cells.value(column), &mut account);
        if accounts.len() <= MOST_ACCOUNTS && !account.is_empty() && !accounts.contains(&account) {
            accounts.insert(account.clone());
        }
        Ok(())
    })?;
    Ok(accounts)
}

//! One column across all sources: its kind, its currencies, and how each source writes it.

use super::doubt::Guess;
use super::habits;
use super::ids::IgnoredMarks;
use super::pairing::Pair;
use crate::error::{Error, FileFault, Result};
use crate::format::{Cells, RowFormat};
use crate::reading::{Column, Kind, ValueCells, are_plainly_quantities, counts_things};
use crate::table::{Currencies, Field, Money, Table};
use crate::value::vocabulary::is_identifier;
use crate::value::{Amount, Currency, TextRules};

/// What the settings make of one column.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Role {
    pub is_key: bool,
    /// It is named in the key, or no key is named.
    pub may_be_key: bool,
    pub is_summed: bool,
    pub has_tolerance: bool,
    /// It is read as this, whatever it holds.
    pub kind: Option<Kind>,
}

/// The same column of each source that has it.
#[derive(Debug, Clone, PartialEq)]
pub struct PairedColumn {
    pub name: String,
    pub kind: Kind,
    /// How each source's rows give its value.
    pub fields: Vec<Option<Field>>,
    pub rules: TextRules,
    pub tolerance: Option<Amount>,
    /// The column has several currencies, so that an amount is equal only with its own.
    pub compares_currency: bool,
    /// Flipping the sign of the second source would reach this column.
    pub can_flip: bool,
    /// Its numbers name things, and so stay text in a workbook.
    pub is_identifier: bool,
    /// It is text by the majority of its first cells, which the rest of the file may overturn.
    pub text_by_sample: bool,
    /// How it is read rests on what its files lack, so their starts are not enough to go by.
    pub(super) needs_all_rows: bool,
    /// It is text only because its first cells are all blank or whole numbers. A fraction or a date
    /// further down is a surprise.
    pub(super) text_for_now: bool,
    pub(super) ignored_marks: IgnoredMarks,
    /// A no-break space counts as a space, and Windows's line break as any other. They do not in
    /// IDs, or where the user asks for text.
    pub(super) folds_spaces: bool,
    /// Some source's cells declare their own notations.
    pub(super) has_typed_cells: bool,
    /// The sources whose notation is a guess.
    pub(super) guesses: Vec<Guess>,
}

impl PairedColumn {
    /// Takes one table's column by itself, with the currencies that it shares with other tables.
    pub fn alone(
        table: &Table,
        cells: ValueCells,
        kind: Kind,
        currencies: &Currencies,
    ) -> PairedColumn {
        let mut field = Field::new(table, cells, kind);
        field.currencies = currencies.clone();
        PairedColumn {
            name: field.name.clone(),
            kind,
            fields: vec![Some(field)],
            rules: TextRules::default(),
            tolerance: None,
            compares_currency: currencies.has_several,
            can_flip: false,
            is_identifier: false,
            needs_all_rows: false,
            text_by_sample: false,
            text_for_now: false,
            ignored_marks: IgnoredMarks::default(),
            folds_spaces: false,
            has_typed_cells: table.row_format() == RowFormat::Typed,
            guesses: Vec::new(),
        }
    }

    pub(super) fn new(
        pair: &Pair,
        tables: &[Table],
        role: Role,
        rules: TextRules,
    ) -> Result<PairedColumn> {
        let columns = pair.main_columns(tables);
        let are_lists = tables.iter().all(Table::is_list) && !role.is_summed && !role.has_tolerance;
        let kind = if are_lists {
            Kind::Text
        } else {
            kind_of(pair, &columns, role)
        };
        let mut fields = fields_of(pair, tables, kind, role);
        let guesses = habits::share_notations(&mut fields, tables, kind);
        habits::share_debit_signs(&mut fields, tables);
        let compares_currency =
            kind == Kind::Amount && share_currencies(&mut fields, pair, tables, role)?;

        let has_stray_currency = kind == Kind::Amount && rests_on_one_cell(&fields, tables);
        let only_whole = are_whole_numbers(&columns);
        let text_by_sample = kind == Kind::Text
            && role.kind.is_none()
            && !are_lists
            && !have_codes(&columns)
            && tables.iter().any(|table| !table.is_fully_examined);
        // A key that is text for want of a telling cell is never compared by value, so nothing
        // would show that a later cell makes it a quantity.
        let has_fractions = |column: &&Column| {
            column.kind() == Kind::Amount && column.evidence.has_more_than_whole_numbers()
        };
        let may_be_quantity_key =
            text_by_sample && role.may_be_key && columns.iter().any(has_fractions);
        // Zeros and URIs are about identifiers, and case is about all text.
        let mut own_rules = rules;
        if !role.is_key && kind != Kind::Text {
            own_rules.ignore_zeros = false;
            own_rules.uri = false;
        }
        let is_second_amount = tables
            .get(1)
            .is_some_and(|table| table.signed_amount() == pair.cells[1]);
        Ok(PairedColumn {
            name: pair.name.clone(),
            kind,
            fields,
            rules: own_rules,
            tolerance: None,
            compares_currency,
            can_flip: role.is_summed || is_second_amount,
            is_identifier: only_whole && !role.is_summed && is_identifier(&pair.name),
            needs_all_rows: may_be_quantity_key || has_stray_currency,
            text_by_sample,
            text_for_now: text_by_sample && only_whole,
            ignored_marks: IgnoredMarks::default(),
            folds_spaces: role.kind.is_none(),
            has_typed_cells: tables
                .iter()
                .any(|table| table.row_format() == RowFormat::Typed),
            guesses,
        })
    }

    pub fn value_cells(&self, source: usize) -> Option<ValueCells> {
        self.fields[source].as_ref().map(|field| field.value_cells)
    }

    /// Returns a row's amount, or `None` if it is blank or its source lacks the column.
    #[inline]
    pub fn amount(&self, source: usize, cells: &Cells, line: u64) -> Result<Option<Money>> {
        match &self.fields[source] {
            Some(field) => field.amount(cells, line),
            None => Ok(None),
        }
    }

    /// Returns a row's date, or `None` if it has none or its source lacks the column.
    #[cfg(feature = "gui")]
    pub fn moment(&self, source: usize, cells: &Cells) -> Result<Option<crate::value::Moment>> {
        match &self.fields[source] {
            Some(field) => field.moment(cells),
            None => Ok(None),
        }
    }

    /// Returns the currency of an amount that is written with this one.
    pub fn meaning_of(&self, written: Currency) -> Currency {
        let field = self.fields.iter().flatten().next();
        field
            .and_then(|field| field.currencies.meaning(written))
            .unwrap_or(written)
    }

    /// Returns whether a cell of `source` means what the same text means in the first source.
    pub fn reads_alike(&self, source: usize) -> bool {
        self.has_same_reading(source) && (self.kind == Kind::Text || !self.has_typed_cells)
    }

    /// Returns the same, for cells that also have the same declared type.
    pub fn has_same_reading(&self, source: usize) -> bool {
        let (Some(first), Some(other)) = (&self.fields[0], &self.fields[source]) else {
            return false;
        };
        match self.kind {
            Kind::Text => true,
            Kind::Date => {
                first.notation.order == other.notation.order
                    && first.has_serial_dates == other.has_serial_dates
            }
            Kind::Amount => {
                first.notation.decimal == other.notation.decimal
                    && first.notation.credit_is_negative == other.notation.credit_is_negative
                    && first.notation.marks == other.notation.marks
                    && first.flips_sign == other.flips_sign
                    && first.currency_column == other.currency_column
                    && first.currency_in_name == other.currency_in_name
            }
        }
    }

    pub(super) fn stop_checking(&mut self) {
        self.text_for_now = false;
        for field in self.fields.iter_mut().flatten() {
            field.stop_checking();
        }
    }

    /// Leaves only what decides the meaning of its cells.
    pub(super) fn forget_doubts(&mut self) {
        self.stop_checking();
        self.text_by_sample = false;
        self.guesses.clear();
        for field in self.fields.iter_mut().flatten() {
            field.doubt = None;
            field.notation.decimal_is_open = false;
            field.notation.other_order = None;
        }
    }
}

/// Decides how the sources' columns are compared, which must be one way for all.
fn kind_of(pair: &Pair, columns: &[&Column], role: Role) -> Kind {
    if let Some(kind) = role.kind {
        return kind;
    }
    if role.is_summed
        || pair
            .cells
            .iter()
            .flatten()
            .any(|cells| !cells.is_one_cell())
    {
        return Kind::Amount;
    }
    // Beside `31.03.2026` in one source, `20260331` in another is a date too.
    let has_plain_dates = |column: &&Column| {
        column.kind() == Kind::Date && column.evidence.compact_dates < column.evidence.dates
    };
    if columns.iter().any(has_plain_dates) {
        return Kind::Date;
    }
    let are_ids = role.is_key && are_whole_numbers(columns);
    if are_ids || have_codes(columns) || columns.iter().all(|column| column.kind() == Kind::Text) {
        return Kind::Text;
    }
    if columns
        .iter()
        .all(|column| column.kind() == Kind::Date || column.evidence.filled == 0)
    {
        Kind::Date
    } else if role.has_tolerance || are_plainly_quantities(columns) {
        Kind::Amount
    } else {
        Kind::Text
    }
}

/// Returns whether some source has numbers with leading zeros.
fn have_codes(columns: &[&Column]) -> bool {
    columns
        .iter()
        .any(|column| column.evidence.leading_zeros > 0 && column.kind() != Kind::Date)
}

fn are_whole_numbers(columns: &[&Column]) -> bool {
    columns
        .iter()
        .all(|column| column.evidence.whole == column.evidence.filled)
}

fn fields_of(pair: &Pair, tables: &[Table], kind: Kind, role: Role) -> Vec<Option<Field>> {
    // A currency column is looked for only where it matters. Otherwise it is compared by itself.
    let some_source_names_currency = pair.main_columns(tables).iter().any(|column| {
        !column.evidence.currencies.is_empty() || Currency::in_name(&column.name).is_some()
    });
    let is_count = pair
        .main_columns(tables)
        .iter()
        .any(|column| counts_things(&column.name));
    let needs_currency =
        (role.is_summed && !is_count) || (kind == Kind::Amount && some_source_names_currency);

    let mut fields = Vec::new();
    for (source, (table, cells)) in tables.iter().zip(&pair.cells).enumerate() {
        let Some(cells) = *cells else {
            fields.push(None);
            continue;
        };
        let mut field = Field::new(table, cells, kind);
        field.name.clone_from(&pair.name);
        field.flips_sign |= role.is_summed && table.source.reading.flip_sign;
        if let Some(doubt) = &mut field.doubt {
            doubt.source = source;
        }
        let own_column = table.main_column(cells);
        if needs_currency && own_column.is_none_or(|column| column.evidence.currencies.is_empty()) {
            field.currency_column = table.currency_of(cells.first().min(table.columns.len() - 1));
        }
        fields.push(Some(field));
    }
    fields
}

/// Returns whether just one cell of a source names a currency, and others beside it name none. One
/// stray cell is no word on the rest.
fn rests_on_one_cell(fields: &[Option<Field>], tables: &[Table]) -> bool {
    let mut has_stray_cell = false;
    for (field, table) in fields.iter().zip(tables) {
        let Some(field) = field else {
            continue;
        };
        let mut amounts = 0;
        let mut stating_cells = 0;
        for column in field
            .value_cells
            .columns()
            .chain(field.currency_column)
            .filter_map(|position| table.columns.get(position))
        {
            amounts += column.evidence.amounts;
            stating_cells += column.evidence.amounts_with_currency + column.evidence.currency_codes;
        }
        if field.currency_in_name != Currency::UNSTATED
            || stating_cells > 1
            || (stating_cells == 1 && amounts == 1)
        {
            return false;
        }
        has_stray_cell |= stating_cells == 1;
    }
    has_stray_cell
}

/// Gives every field the currencies of all, and returns whether currencies are to be compared.
fn share_currencies(
    fields: &mut [Option<Field>],
    pair: &Pair,
    tables: &[Table],
    role: Role,
) -> Result<bool> {
    let mut written = Vec::new();
    let mut silent_table = None;
    for (field, table) in fields.iter().zip(tables) {
        let Some(field) = field else {
            continue;
        };
        let own = field.written_currencies(table);
        let has_amounts = table
            .main_column(field.value_cells)
            .is_some_and(|column| column.evidence.amounts > 0);
        if own.is_empty() && has_amounts {
            silent_table.get_or_insert(table);
        }
        written.extend(own);
    }
    let mut currencies = Currencies::of(written);
    let has_several = currencies.has_several;
    if rests_on_one_cell(fields, tables) {
        currencies.keep_unstated_apart();
    }
    if let Some(table) = silent_table
        && role.is_summed
        && has_several
    {
        let fault = FileFault::UnstatedCurrency {
            column: pair.name.clone(),
        };
        return Err(Error::file_fault(&table.name, fault));
    }
    for field in fields.iter_mut().flatten() {
        field.currencies = currencies.clone();
    }
    Ok(currencies.has_several)
}

//! What one source's column tells about another's: exports of the same system have the same habits.

use super::doubt::{Basis, Guess};
use crate::format::Delimiter;
use crate::reading::{Evidence, Kind, Notation, ValueCells};
use crate::table::{Field, Table};
use crate::value::DateOrder;

/// The marks with which a file writes its cells and its dates. Exports of one system share them.
#[derive(Clone, Copy, PartialEq)]
struct Form {
    delimiter: Delimiter,
    date_separator: u8,
}

/// How one source writes a column, before it has learnt from the others.
struct Habit {
    source: usize,
    notation: Notation,
    /// `None` if no cell shows anything, as when all amounts are whole.
    form: Option<Form>,
    /// The column shows both notations, and so follows no one system.
    is_mixed: bool,
}

impl Habit {
    fn of(source: usize, field: &Field, table: &Table, kind: Kind) -> Habit {
        let no_cells = Evidence::default();
        let seen = table
            .main_column(field.value_cells)
            .map_or(&no_cells, |column| &column.evidence);
        let shows_notation = match kind {
            Kind::Date => seen.has_dates_without_order(),
            _ => seen.shows_decimal_mark() || seen.either_mark.is_some(),
        };
        // Typed rows go by the conventions of a file with commas.
        let delimiter = table.row_format().delimiter().unwrap_or(Delimiter::Comma);
        Habit {
            source,
            notation: field.notation.clone(),
            form: shows_notation.then_some(Form {
                delimiter,
                date_separator: seen.date_separator,
            }),
            is_mixed: (seen.decimal_points > 0 && seen.decimal_commas > 0)
                || !seen.allows_some_order(),
        }
    }

    fn is_open(&self, kind: Kind) -> bool {
        match kind {
            Kind::Date => self.notation.other_order.is_some(),
            _ => self.notation.decimal_is_open,
        }
    }
}

/// Starts each field that cannot settle its notation from that of a source with the same form, and
/// returns the guesses that are left. Borrowing lifts no doubt: [`super::doubt`] still tests it.
pub(super) fn share_notations(
    fields: &mut [Option<Field>],
    tables: &[Table],
    kind: Kind,
) -> Vec<Guess> {
    let mut habits = Vec::new();
    for (source, (field, table)) in fields.iter().zip(tables).enumerate() {
        if let Some(field) = field {
            habits.push(Habit::of(source, field, table, kind));
        }
    }

    let mut guesses = Vec::new();
    for (habit, field) in habits.iter().zip(fields.iter_mut().flatten()) {
        let mut alike = habits.iter().filter(|other| {
            other.source != habit.source && (habit.form.is_none() || other.form == habit.form)
        });
        let shares_form = alike.clone().next().is_some() && !habit.is_mixed;
        if habit.is_open(kind)
            && let Some(settled) = alike.find(|other| !other.is_open(kind))
        {
            adopt(&mut field.notation, &settled.notation);
        }

        let basis = if field.doubt.is_some() {
            if shares_form {
                Basis::SharedForm
            } else {
                Basis::Nothing
            }
        } else if kind == Kind::Date
            && suspect_year_first(field, habit.source, &tables[habit.source])
        {
            Basis::Convention
        } else {
            continue;
        };
        guesses.push(Guess {
            source: habit.source,
            basis,
        });
    }
    guesses
}

fn adopt(notation: &mut Notation, settled: &Notation) {
    notation.decimal = settled.decimal;
    if notation.other_order == Some(settled.order) {
        notation.other_order = Some(notation.order);
        notation.order = settled.order;
    }
}

/// Puts a doubt on a date such as `26/03/15`, which is taken day first but could be year first.
/// Returns whether it has.
fn suspect_year_first(field: &mut Field, source: usize, table: &Table) -> bool {
    let Some(column) = table.main_column(field.value_cells) else {
        return false;
    };
    let Some(example) = &column.evidence.either_order else {
        return false;
    };
    let is_suspect = table.is_fully_examined
        && table.source.reading.date_order.is_none()
        && column.evidence.allows(DateOrder::Ymd)
        && field.notation.order != DateOrder::Ymd;
    if is_suspect {
        let mut doubt = table.doubt(column, example);
        doubt.source = source;
        field.doubt = Some(doubt);
        field.notation.other_order = Some(DateOrder::Ymd);
    }
    is_suspect
}

/// Judges together whether debits are written with a minus, if the sources name the column alike
/// and one of them shows both signs. Otherwise a reversal could turn just that file's signs round.
pub(super) fn share_debit_signs(fields: &mut [Option<Field>], tables: &[Table]) {
    share_proven_signs(fields, tables);
    let mut debits = Vec::new();
    for (field, table) in fields.iter().zip(tables) {
        if let Some(ValueCells::Net { debit, .. }) = field.as_ref().map(|field| field.value_cells) {
            debits.push(&table.columns[debit]);
        }
    }
    let are_named_alike = debits.iter().all(|column| column.name == debits[0].name);
    let some_has_both_signs = debits
        .iter()
        .any(|column| column.evidence.negative > 0 && column.evidence.positive > 0);
    if !are_named_alike || !some_has_both_signs {
        return;
    }
    let negative: u64 = debits.iter().map(|column| column.evidence.negative).sum();
    let positive: u64 = debits.iter().map(|column| column.evidence.positive).sum();
    for field in fields.iter_mut().flatten() {
        if let ValueCells::Net {
            debits_negative, ..
        } = &mut field.value_cells
        {
            // Debits without a sign are the more usual, so a minus needs a clear majority.
            *debits_negative = negative > 2 * positive;
        }
    }
}

/// Where one source's balances have shown what its debits or its marks mean, they mean the same in
/// a source that names the columns alike and has no balances to say otherwise.
fn share_proven_signs(fields: &mut [Option<Field>], tables: &[Table]) {
    let mut sources = fields.iter().zip(tables);
    let Some((Some(proven), proven_table)) = sources.find(|(field, table)| {
        let is_joined = field
            .as_ref()
            .is_some_and(|field| !field.value_cells.is_one_cell());
        is_joined && table.has_proven_signs()
    }) else {
        return;
    };
    let proven = proven.clone();
    let names = proven_table.name_of(proven.value_cells);
    for (field, table) in fields
        .iter_mut()
        .zip(tables)
        .filter(|(_, table)| !table.has_proven_signs())
    {
        let Some(field) = field
            .as_mut()
            .filter(|field| !field.value_cells.is_one_cell())
        else {
            continue;
        };
        if table.name_of(field.value_cells) != names {
            continue;
        }
        field.notation.marks.clone_from(&proven.notation.marks);
        if let (
            ValueCells::Net { is_reversed, .. },
            ValueCells::Net {
                is_reversed: proven,
                ..
            },
        ) = (&mut field.value_cells, proven.value_cells)
        {
            *is_reversed = proven;
        }
    }
}

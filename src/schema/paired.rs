//! Settles one paired column: its kind, its currencies, and each source's notation.

use super::currencies::Currencies;
use super::field::{Field, PairedColumn};
use super::pairing::Pair;
use crate::error::{Doubt, Error, Result};
use crate::reading::vocabulary::is_identifier;
use crate::reading::{Column, Kind, ValueCells};
use crate::table::Table;
use crate::value::{Currency, DateOrder, TextRules};

/// What the settings make of one column.
#[derive(Debug, Clone, Copy, Default)]
pub struct Role {
    /// It is named in the key.
    pub key: bool,
    /// It is read as this, whatever it holds.
    pub kind: Option<Kind>,
    pub sum: bool,
}

/// The sources' own columns behind a pair.
pub(super) fn sources_of<'a>(
    pair: &'a Pair,
    tables: &'a [Table],
) -> impl Iterator<Item = &'a Column> + Clone {
    pair.places
        .iter()
        .zip(tables)
        .filter_map(|(place, table)| main_column((*place)?, table))
}

/// The column that speaks for a place: of a debit and a credit column, the one that shows more.
pub(super) fn main_column(place: ValueCells, table: &Table) -> Option<&Column> {
    let [first, second] = place.columns();
    let columns = [
        first,
        if matches!(place, ValueCells::Net { .. }) {
            second
        } else {
            first
        },
    ];
    columns
        .into_iter()
        .filter_map(|at| table.columns.get(at))
        .max_by_key(|column| (column.doubt(Kind::Amount).is_some(), column.evidence.filled))
}

impl PairedColumn {
    /// One table's column, for work that compares it with no other.
    pub fn alone(table: &Table, place: ValueCells, kind: Kind, rules: TextRules) -> PairedColumn {
        let pair = Pair {
            name: table.columns[place.columns()[0]].name.clone(),
            places: vec![Some(place)],
        };
        let role = Role {
            kind: Some(kind),
            ..Role::default()
        };
        PairedColumn::new(&pair, std::slice::from_ref(table), role, rules)
            .expect("only a sum over several sources can fail")
    }

    pub fn new(
        pair: &Pair,
        tables: &[Table],
        role: Role,
        rules: TextRules,
    ) -> Result<PairedColumn> {
        let columns = || sources_of(pair, tables);
        let provisional = tables.iter().any(|table| !table.complete);
        let has_codes = columns()
            .any(|column| column.evidence.leading_zeros > 0 && column.kind() != Kind::Date);
        let only_whole = columns().all(|column| column.evidence.whole == column.evidence.filled);
        let is_spelled_date = |column: &Column| {
            column.kind() == Kind::Date && column.evidence.compact_dates < column.evidence.dates
        };
        let kind = match () {
            () if role.kind.is_some() => role.kind.unwrap_or(Kind::Text),
            () if role.sum
                || pair
                    .places
                    .iter()
                    .flatten()
                    .any(|place| !matches!(place, ValueCells::Cell(_))) =>
            {
                Kind::Amount
            }
            () if columns().any(is_spelled_date) => Kind::Date,
            () if has_codes
                || (role.key && only_whole)
                || columns().all(|column| column.kind() == Kind::Text) =>
            {
                Kind::Text
            }
            () if columns()
                .all(|column| column.kind() == Kind::Date || column.evidence.filled == 0) =>
            {
                Kind::Date
            }
            () => Kind::Amount,
        };
        let names_currency = columns().any(|column| {
            !column.evidence.currencies.is_empty() || Currency::in_name(&column.name).is_some()
        });
        let field = |(source, table): (usize, &Table)| {
            Some(Field::new(
                pair.places[source]?,
                source,
                table,
                kind,
                role.sum,
                names_currency,
            ))
        };
        let mut fields: Vec<_> = tables.iter().enumerate().map(field).collect();
        borrow_notations(&mut fields, tables, kind);
        pool_debit_signs(&mut fields, tables);

        let stated = |(field, table): (&Option<Field>, &Table)| -> Vec<Currency> {
            let Some(field) = field.as_ref().filter(|_| kind == Kind::Amount || role.sum) else {
                return Vec::new();
            };
            let cells = field
                .place
                .columns()
                .into_iter()
                .chain(field.currency_cell)
                .filter_map(|at| table.columns.get(at));
            cells
                .flat_map(|column| column.evidence.currencies.clone())
                .chain(Some(field.stated_currency).filter(|stated| *stated != Currency::UNSTATED))
                .collect()
        };
        let stated: Vec<_> = fields.iter().zip(tables).map(stated).collect();
        let currencies = Currencies::of(stated.concat());
        let has_amounts = |source: usize| {
            pair.places[source]
                .and_then(|place| main_column(place, &tables[source]))
                .is_some_and(|column| column.evidence.amounts > 0)
        };
        let silent =
            (0..tables.len()).find(|source| stated[*source].is_empty() && has_amounts(*source));
        if let Some(source) = silent.filter(|_| role.sum && currencies.several) {
            return Err(Error::file(
                &tables[source].name,
                format!(
                    "does not say which currency each {} is in, while another file has several. They cannot be added up",
                    pair.name
                ),
            ));
        }
        for (source, field) in fields
            .iter_mut()
            .enumerate()
            .filter(|(source, _)| kind == Kind::Date && tables[*source].complete)
        {
            if let Some(field) = field {
                field.suspect_year_first(source, &tables[source]);
            }
        }
        let is_open = provisional && kind == Kind::Text && role.kind.is_none() && !has_codes;
        Ok(PairedColumn {
            name: pair.name.clone(),
            kind,
            fields,
            // Zeros and URIs are about identifiers, and case is about all text.
            rules: if role.key || kind == Kind::Text {
                rules
            } else {
                TextRules {
                    ignore_case: rules.ignore_case,
                    ..TextRules::default()
                }
            },
            any_space: role.kind.is_none(),
            tolerance: None,
            compares_currency: currencies.several && (silent.is_none() || tables.len() > 2),
            currencies,
            can_flip: role.sum
                || tables
                    .get(1)
                    .is_some_and(|table| table.signed_amount() == pair.places[1]),
            is_identifier: only_whole && !role.sum && is_identifier(&pair.name),
            text_for_now: is_open && only_whole,
            text_by_sample: is_open,
        })
    }
}

impl Field {
    /// `26/03/15` is taken day first, unless year first turns out to make more rows agree.
    fn suspect_year_first(&mut self, source: usize, table: &Table) {
        let Some(column) = main_column(self.place, table)
            .filter(|_| self.doubt.is_none() && table.source.reading.date_order.is_none())
        else {
            return;
        };
        if let Some((line, cell)) = column.evidence.either_order.clone().filter(|_| {
            column.evidence.against[DateOrder::Ymd as usize] == 0
                && self.notation.order != DateOrder::Ymd
        }) {
            self.doubt = Some(Doubt {
                source,
                file: table.name.clone(),
                line,
                column: column.name.clone(),
                cell,
            });
            (self.notation.other_order, self.has_twin) = (Some(DateOrder::Ymd), true);
        }
    }

    fn new(
        place: ValueCells,
        source: usize,
        table: &Table,
        kind: Kind,
        is_summed: bool,
        names_currency: bool,
    ) -> Field {
        let missing = Column::default();
        let column = main_column(place, table).unwrap_or(&missing);
        let (seen, needs_currency) = (
            &column.evidence,
            is_summed || (kind == Kind::Amount && names_currency),
        );
        let doubt = |(line, cell)| Doubt {
            source,
            file: table.name.clone(),
            line,
            column: column.name.clone(),
            cell,
        };
        let is_amount = table
            .signed_amount()
            .is_some_and(|amount| amount.columns().contains(&place.columns()[0]));
        Field {
            place,
            notation: column.notation.clone(),
            flip_sign: table.source.reading.flip_sign && (is_amount || is_summed),
            serial_dates: seen.serials > 0 && seen.serials == seen.amounts,
            currency_cell: table
                .currency_of(place.columns()[0].min(table.columns.len() - 1))
                .filter(|_| needs_currency && seen.currencies.is_empty()),
            stated_currency: Currency::in_name(&column.name).unwrap_or_default(),
            sample: (!table.complete).then(|| Box::new(seen.clone())),
            doubt: column.doubt(kind).map(doubt),
            has_twin: false,
        }
    }
}

/// A column that cannot settle its notation starts from that of a source which writes it in the
/// same form, as another export of the same system does. Its doubt remains, and is put to the test.
fn borrow_notations(fields: &mut [Option<Field>], tables: &[Table], kind: Kind) {
    let form = |field: &Field, table: &Table| {
        let seen = &main_column(field.place, table)?.evidence;
        let shows_any = if kind == Kind::Date {
            seen.years != [0, 0]
        } else {
            seen.marks != [0, 0] || seen.either_mark.is_some()
        };
        Some((table.row_format().delimiter, seen.date_separator)).filter(|_| shows_any)
    };
    let is_open = |field: &Field| {
        if kind == Kind::Date {
            field.notation.other_order.is_some()
        } else {
            field.notation.decimal_is_open
        }
    };
    let known: Vec<_> = fields
        .iter()
        .zip(tables)
        .map(|(field, table)| {
            field
                .clone()
                .map(|field| (field.clone(), form(&field, table)))
        })
        .collect();
    for (source, field) in fields.iter_mut().enumerate() {
        let (Some(field), Some((_, own_form))) = (
            field.as_mut().filter(|field| is_open(field)),
            &known[source],
        ) else {
            continue;
        };
        let others = known
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != source)
            .filter_map(|(_, other)| other.as_ref());
        let twins: Vec<_> = others
            .filter(|(_, form)| form == own_form || own_form.is_none())
            .map(|(twin, _)| twin)
            .collect();
        // A column that shows both notations follows no one system.
        let is_mixed = main_column(field.place, &tables[source]).is_some_and(|own| {
            own.evidence.marks[0].min(own.evidence.marks[1]) > 0
                || !own.evidence.against.contains(&0)
        });
        field.has_twin = !twins.is_empty() && !is_mixed;
        if let Some(twin) = twins.into_iter().find(|twin| !is_open(twin)) {
            field.notation.decimal = twin.notation.decimal;
            if field.notation.other_order == Some(twin.notation.order) {
                field.notation.other_order = Some(std::mem::replace(
                    &mut field.notation.order,
                    twin.notation.order,
                ));
            }
        }
    }
}

/// Whether debits are written with a minus is a habit of the system, so exports that name the
/// column alike and show both signs are judged together.
fn pool_debit_signs(fields: &mut [Option<Field>], tables: &[Table]) {
    let debit_column = |(field, table): (&Option<Field>, &Table)| {
        if let ValueCells::Net { debit, .. } = field.as_ref()?.place {
            Some(table.columns[debit].clone())
        } else {
            None
        }
    };
    let debits: Vec<_> = fields.iter().zip(tables).filter_map(debit_column).collect();
    if debits.iter().all(|column| column.name == debits[0].name)
        && debits
            .iter()
            .any(|column| column.evidence.negative.min(column.evidence.positive) > 0)
    {
        let [negative, positive] = debits.iter().fold([0; 2], |all, column| {
            [
                all[0] + column.evidence.negative,
                all[1] + column.evidence.positive,
            ]
        });
        for field in fields.iter_mut().flatten() {
            if let ValueCells::Net {
                debits_negative, ..
            } = &mut field.place
            {
                *debits_negative = negative > 2 * positive;
            }
        }
    }
}

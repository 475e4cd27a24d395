//! Makes a [`Schema`] from opened sources and the user's settings.

use super::currencies::Currencies;
use super::field::{Field, Paired};
use super::pairing::{Pair, Pairing};
use super::{Purpose, Request, Schema, Shown, Side};
use crate::error::{Doubt, Error, Result};
use crate::source::vocabulary::{self, is_identifier};
use crate::source::{Column, Kind, Place, Table};
use crate::value::words::listed;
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

impl Schema {
    pub fn new(tables: &[Table], request: &Request) -> Result<Schema> {
        let mut pairing = Pairing::new(tables, request)?;
        let mut key = request.key.iter().map(|name| pairing.find_shared(name)).collect::<Result<Vec<_>>>()?;
        let own_pairs = pairing.pairs.len();
        let sum = request.sum.as_ref().map(|name| pairing.find_sum(name)).transpose()?;
        let all = |names: &[String]| names.iter().map(|name| pairing.find(name)).collect::<Result<Vec<_>>>();
        let (mut ignored, text) = (all(&request.ignore)?, all(&request.text)?);
        // Where a row of merged statements is from is shown, but never compared.
        let is_origin = |pair: &Pair| {
            pair.places
                .iter()
                .zip(tables)
                .any(|(place, table)| place.is_some_and(|place| table.is_origin_column(place.columns()[0])))
        };
        ignored.extend((0..own_pairs).filter(|at| is_origin(&pairing.pairs[*at]) && !key.contains(at)));
        if let Some(at) = key.iter().chain(&sum).find(|at| ignored.contains(at)) {
            return Err(Error::Setting(format!(
                "column {} is ignored, so it cannot be the key or be added up",
                pairing.pairs[*at].name
            )));
        }
        let whole_row = key.is_empty();
        if request.purpose == Purpose::Rows || whole_row {
            pairing.check_lone_columns(&ignored)?;
        }
        let role = |at| Role {
            key: key.contains(&at),
            kind: (text.contains(&at) || request.purpose == Purpose::Ids).then_some(Kind::Text),
            sum: sum == Some(at),
        };
        let mut columns = pairing
            .pairs
            .iter()
            .enumerate()
            .map(|(at, pair)| Paired::new(pair, tables, role(at), request.rules))
            .collect::<Result<Vec<_>>>()?;
        for (name, tolerance) in &request.tolerance {
            let at = pairing.find_shared(name)?;
            let is_empty = sources_of(&pairing.pairs[at], tables).all(|column| column.evidence.filled == 0);
            if (columns[at].kind == Kind::Text && !is_empty) || key.contains(&at) || tolerance.is_negative() {
                return Err(Error::Setting(format!(
                    "a tolerance needs a column of amounts or dates outside the key, and a size of 0 or more: {name}={tolerance}"
                )));
            }
            // A tolerance on the sum of debits and credits is one on each.
            let parts = columns[at].place(0).map(Place::columns);
            for column in columns.iter_mut().filter(|column| {
                column.place(0).is_some_and(|place| parts.is_some_and(|parts| parts.contains(&place.columns()[0])))
            }) {
                column.tolerance = Some(*tolerance);
            }
        }

        let is_shared = |at: &usize| columns[*at].fields.iter().all(Option::is_some);
        let used: Vec<_> = (0..own_pairs)
            .filter(|at| !ignored.contains(at) && (is_shared(at) || request.purpose == Purpose::Groups))
            .collect();
        if whole_row {
            let is_measured = |at: &usize| {
                columns[*at].tolerance.is_some() || (request.purpose == Purpose::Totals && sum == Some(*at))
            };
            key = used.iter().copied().filter(|at| is_shared(at) && !is_measured(at)).collect();
        }
        if key.is_empty() {
            return Err(Error::Setting("no column is left to tell the rows apart. Name one with --key".into()));
        }
        let compared = match request.purpose {
            Purpose::Totals => sum.into_iter().collect(),
            _ => used.into_iter().filter(|at| !key.contains(at)).collect(),
        };
        let side = |(source, table): (usize, &Table)| {
            let fields = |at: &usize| columns[*at].fields[source].as_ref();
            let reach =
                |field: &Field| field.place.columns().into_iter().chain(field.currency_cell).max().unwrap_or(0) + 1;

            let width =
                (0..columns.len()).filter_map(|at| fields(&at)).map(reach).fold(table.columns.len(), usize::max);
            Side { name: table.name.clone(), dialect: table.dialect(), width }
        };
        let sides = tables.iter().enumerate().map(side).collect();
        let mut notes = if request.purpose == Purpose::Ids {
            Vec::new()
        } else {
            notes(tables, &columns, &ignored, sum, request.purpose)
        };
        let read_by_value = key
            .iter()
            .map(|at| &columns[*at])
            .filter(|column| !whole_row && column.kind == Kind::Amount && !vocabulary::AMOUNT.in_name(&column.name));
        notes.extend(read_by_value.map(|column| {
            format!(
                "The key {} is compared by value, so 1.1 is 1.10. Compare it as text if those are codes.",
                column.name
            )
        }));
        let shown = shown(tables, &pairing.pairs[..own_pairs]);
        Ok(Schema {
            sides,
            columns,
            shown,
            key,
            compared,
            sum,
            whole_row,
            blank_keys_apart: request.purpose != Purpose::Groups,
            guards_keys: request.purpose == Purpose::Ids,
            loose_keys: false,
            notes,
        })
    }
}

/// The sources' own columns behind a pair.
fn sources_of<'a>(pair: &'a Pair, tables: &'a [Table]) -> impl Iterator<Item = &'a Column> + Clone {
    pair.places.iter().zip(tables).filter_map(|(place, table)| main_column((*place)?, table))
}

/// The column that speaks for a place: of a debit and a credit column, the one that shows more.
fn main_column(place: Place, table: &Table) -> Option<&Column> {
    let [first, second] = place.columns();
    let columns = [first, if matches!(place, Place::Net { .. }) { second } else { first }];
    columns
        .into_iter()
        .filter_map(|at| table.columns.get(at))
        .max_by_key(|column| (column.doubt(Kind::Amount).is_some(), column.evidence.filled))
}

impl Paired {
    /// One table's column, for work that compares it with no other.
    pub fn alone(table: &Table, place: Place, kind: Kind, rules: TextRules) -> Paired {
        let pair = Pair { name: table.columns[place.columns()[0]].name.clone(), places: vec![Some(place)] };
        let role = Role { kind: Some(kind), ..Role::default() };
        Paired::new(&pair, std::slice::from_ref(table), role, rules).expect("only a sum over several sources can fail")
    }

    pub fn new(pair: &Pair, tables: &[Table], role: Role, rules: TextRules) -> Result<Paired> {
        let columns = || sources_of(pair, tables);
        let provisional = tables.iter().any(|table| !table.complete);
        let has_codes = columns().any(|column| column.evidence.leading_zeros > 0 && column.kind() != Kind::Date);
        let only_whole = columns().all(|column| column.evidence.whole == column.evidence.filled);
        let is_spelled_date =
            |column: &Column| column.kind() == Kind::Date && column.evidence.compact_dates < column.evidence.dates;
        let kind = match () {
            () if role.kind.is_some() => role.kind.unwrap_or(Kind::Text),
            () if role.sum || pair.places.iter().flatten().any(|place| !matches!(place, Place::Cell(_))) => {
                Kind::Amount
            }
            () if columns().any(is_spelled_date) => Kind::Date,
            () if has_codes || (role.key && only_whole) || columns().all(|column| column.kind() == Kind::Text) => {
                Kind::Text
            }
            () if columns().all(|column| column.kind() == Kind::Date || column.evidence.filled == 0) => Kind::Date,
            () => Kind::Amount,
        };
        let names_currency =
            columns().any(|column| !column.evidence.currencies.is_empty() || Currency::in_name(&column.name).is_some());
        let field = |(source, table): (usize, &Table)| {
            Some(Field::new(pair.places[source]?, source, table, kind, role.sum, names_currency))
        };
        let mut fields: Vec<_> = tables.iter().enumerate().map(field).collect();
        borrow_notations(&mut fields, tables, kind);
        pool_debit_signs(&mut fields, tables);

        let stated = |(field, table): (&Option<Field>, &Table)| -> Vec<Currency> {
            let Some(field) = field.as_ref().filter(|_| kind == Kind::Amount || role.sum) else { return Vec::new() };
            let cells =
                field.place.columns().into_iter().chain(field.currency_cell).filter_map(|at| table.columns.get(at));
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
        let silent = (0..tables.len()).find(|source| stated[*source].is_empty() && has_amounts(*source));
        if let Some(source) = silent.filter(|_| role.sum && currencies.several) {
            return Err(Error::file(
                &tables[source].name,
                format!(
                    "does not say which currency each {} is in, while another file has several. They cannot be added up",
                    pair.name
                ),
            ));
        }
        for (source, field) in
            fields.iter_mut().enumerate().filter(|(source, _)| kind == Kind::Date && tables[*source].complete)
        {
            if let Some(field) = field {
                field.suspect_year_first(source, &tables[source]);
            }
        }
        let is_open = provisional && kind == Kind::Text && role.kind.is_none() && !has_codes;
        Ok(Paired {
            name: pair.name.clone(),
            kind,
            fields,
            // Zeros and URIs are about identifiers, and case is about all text.
            rules: if role.key || kind == Kind::Text {
                rules
            } else {
                TextRules { ignore_case: rules.ignore_case, ..TextRules::default() }
            },
            tolerance: None,
            compares_currency: currencies.several && (silent.is_none() || tables.len() > 2),
            currencies,
            can_flip: role.sum || tables.get(1).is_some_and(|table| table.signed_amount() == pair.places[1]),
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
        if let Some((line, cell)) =
            column.evidence.either_order.clone().filter(|_| {
                column.evidence.against[DateOrder::Ymd as usize] == 0 && self.notation.order != DateOrder::Ymd
            })
        {
            self.doubt = Some(Doubt { source, file: table.name.clone(), line, column: column.name.clone(), cell });
            (self.notation.other_order, self.has_twin) = (Some(DateOrder::Ymd), true);
        }
    }

    fn new(place: Place, source: usize, table: &Table, kind: Kind, is_summed: bool, names_currency: bool) -> Field {
        let missing = Column::default();
        let column = main_column(place, table).unwrap_or(&missing);
        let (seen, needs_currency) = (&column.evidence, is_summed || (kind == Kind::Amount && names_currency));
        let doubt = |(line, cell)| Doubt { source, file: table.name.clone(), line, column: column.name.clone(), cell };
        let is_amount = table.signed_amount().is_some_and(|amount| amount.columns().contains(&place.columns()[0]));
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
        let shows_any =
            if kind == Kind::Date { seen.years != [0, 0] } else { seen.marks != [0, 0] || seen.either_mark.is_some() };
        Some((table.dialect().delimiter, seen.date_separator)).filter(|_| shows_any)
    };
    let is_open = |field: &Field| {
        if kind == Kind::Date { field.notation.other_order.is_some() } else { field.notation.decimal_is_open }
    };
    let known: Vec<_> = fields
        .iter()
        .zip(tables)
        .map(|(field, table)| field.clone().map(|field| (field.clone(), form(&field, table))))
        .collect();
    for (source, field) in fields.iter_mut().enumerate() {
        let (Some(field), Some((_, own_form))) = (field.as_mut().filter(|field| is_open(field)), &known[source]) else {
            continue;
        };
        let others =
            known.iter().enumerate().filter(|(other, _)| *other != source).filter_map(|(_, other)| other.as_ref());
        let twins: Vec<_> =
            others.filter(|(_, form)| form == own_form || own_form.is_none()).map(|(twin, _)| twin).collect();
        // A column that shows both notations follows no one system.
        let is_mixed = main_column(field.place, &tables[source]).is_some_and(|own| {
            own.evidence.marks[0].min(own.evidence.marks[1]) > 0 || !own.evidence.against.contains(&0)
        });
        field.has_twin = !twins.is_empty() && !is_mixed;
        if let Some(twin) = twins.into_iter().find(|twin| !is_open(twin)) {
            field.notation.decimal = twin.notation.decimal;
            if field.notation.other_order == Some(twin.notation.order) {
                field.notation.other_order = Some(std::mem::replace(&mut field.notation.order, twin.notation.order));
            }
        }
    }
}

/// Whether debits are written with a minus is a habit of the system, so exports that name the
/// column alike and show both signs are judged together.
fn pool_debit_signs(fields: &mut [Option<Field>], tables: &[Table]) {
    let debit_column = |(field, table): (&Option<Field>, &Table)| {
        if let Place::Net { debit, .. } = field.as_ref()?.place { Some(table.columns[debit].clone()) } else { None }
    };
    let debits: Vec<_> = fields.iter().zip(tables).filter_map(debit_column).collect();
    if debits.iter().all(|column| column.name == debits[0].name)
        && debits.iter().any(|column| column.evidence.negative.min(column.evidence.positive) > 0)
    {
        let [negative, positive] = debits
            .iter()
            .fold([0; 2], |all, column| [all[0] + column.evidence.negative, all[1] + column.evidence.positive]);
        for field in fields.iter_mut().flatten() {
            if let Place::Net { debits_negative, .. } = &mut field.place {
                *debits_negative = negative > 2 * positive;
            }
        }
    }
}

/// The columns of a report: the first source's in its order, and then what the others add.
pub(super) fn shown(tables: &[Table], pairs: &[Pair]) -> Vec<Shown> {
    let mut shown: Vec<Shown> = Vec::new();
    let mut positions = std::collections::HashMap::new();
    for (source, table) in tables.iter().enumerate() {
        let mut pair_of = vec![None; table.columns.len()];
        for (at, place) in pairs.iter().enumerate().filter_map(|(at, pair)| Some((at, pair.places[source]?))) {
            for (part, column) in
                place.columns().into_iter().enumerate().filter(|(_, column)| *column < table.columns.len())
            {
                let own = if matches!(place, Place::Net { .. }) {
                    part + 1
                } else {
                    3 * part * usize::from(place.columns()[0] != column)
                };
                pair_of[column] = pair_of[column].filter(|(_, own)| *own == 0).or(Some((at, own)));
            }
        }
        for (column, (own, identity)) in table.columns.iter().zip(pair_of).enumerate() {
            let at = *positions.entry(identity.ok_or((source, column))).or_insert(shown.len());
            if at == shown.len() {
                let clashes = shown.iter().any(|other| other.name == own.name);
                let name = if clashes { format!("{} ({})", own.name, table.name) } else { own.name.clone() };
                shown.push(Shown { name, cells: vec![None; tables.len()], paired: identity.map(|(at, _)| at) });
            }
            shown[at].cells[source] = Some(column);
        }
    }
    // A nameless column that a source was not seen to have may still turn up in a later row.
    for column in &mut shown {
        for (cell, place) in
            column.cells.iter_mut().zip(column.paired.iter().flat_map(|at| &pairs[*at].places)).zip(tables).filter_map(
                |((cell, place), table)| Some((cell, place.filter(|place| place.columns()[0] >= table.columns.len())?)),
            )
        {
            *cell = Some(place.columns()[0]);
        }
    }
    shown
}

fn notes(tables: &[Table], columns: &[Paired], ignored: &[usize], sum: Option<usize>, purpose: Purpose) -> Vec<String> {
    let mut notes = Vec::new();
    for (source, table) in tables.iter().enumerate() {
        let is_lone = |(at, column): &(usize, &Paired)| {
            !ignored.contains(at) && column.fields[source].is_some() && column.fields.iter().any(Option::is_none)
        };
        let lone: Vec<_> = columns.iter().enumerate().filter(is_lone).map(|(_, column)| &column.name).collect();
        if !lone.is_empty() && purpose == Purpose::Rows {
            notes.push(format!(
                "Not compared, as only {} has {}: {}.",
                table.name,
                if lone.len() == 1 { "it" } else { "them" },
                listed(&lone)
            ));
        }
        if let (Some(sheets), [_, ..]) = (&table.sheets, table.unread_sheets()) {
            notes.push(format!(
                "Of {}, only the sheet {} is read, and not {}.",
                table.name,
                sheets.chosen,
                listed(table.unread_sheets())
            ));
        }
        for (at, column) in columns.iter().enumerate() {
            if column.fields[source].as_ref().is_some_and(|field| field.notation.credit_is_negative)
                && column.kind == Kind::Amount
            {
                notes.push(format!(
                    "In {}, only some of {} is marked CR, and that counts as negative.",
                    table.name, column.name
                ));
            }
            let Some(field) = &column.fields[source] else { continue };
            let name = |at: usize| &table.columns[at].name;
            match field.place {
                Place::Net { debit, credit, .. } => {
                    notes.push(format!("In {}, {} is {} less {}.", table.name, column.name, name(credit), name(debit)))
                }
                Place::Directed { amount, direction } => {
                    notes.push(format!("In {}, {} takes its sign from {}.", table.name, name(amount), name(direction)))
                }
                Place::Cell(_) => {}
            }
            let by_convention = main_column(field.place, table).filter(|own| {
                sum == Some(at) && own.evidence.marks == [0, 0] && table.source.reading.decimal.is_none()
            });
            if let Some((_, cell)) =
                by_convention.and_then(|own| own.evidence.either_mark.as_ref()).filter(|_| field.doubt.is_none())
            {
                let value = crate::value::read_amount(cell.as_bytes(), field.notation.decimal)
                    .map(|written| written.amount)
                    .unwrap_or_default();
                notes.push(format!("In {}, \"{cell}\" is read as {value}.", table.name));
            }
        }
    }
    notes
}

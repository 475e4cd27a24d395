//! Which decimal mark and which date order a column is written with.
//!
//! A cell that can be read in only one way is read that way. For the others the answer comes from,
//! in this order: the format, the column's own cells, the user, the file's other columns, and
//! convention. What none of these settles is left open, for [`crate::schema::doubt`] to put to the
//! test.

use super::column::{Column, Kind};
use super::evidence::Evidence;
use super::options::Reading;
use crate::format::CellType;
use crate::value::vocabulary::Direction;
use crate::value::{DateOrder, Decimal, Mark, WrittenAmount, read_amount};

/// How a column's undeclared cells are read, where they could be read in two ways.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Notation {
    pub decimal: Decimal,
    /// Nothing says which decimal mark it has, so `decimal` is a guess.
    pub decimal_is_open: bool,
    pub order: DateOrder,
    /// The order that the dates could have instead, if `order` is a guess.
    pub other_order: Option<DateOrder>,
    /// Only refunds are marked, with `CR`, as on many card statements.
    pub credit_is_negative: bool,
    /// What the cells of the direction column mean, where the file's balances have shown that.
    pub marks: Option<DirectionMarks>,
    /// The direction column has only the debits' marks.
    pub unmarked_is_credit: bool,
}

/// The cells of a direction column that stand for money going out, and for money coming in.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct DirectionMarks {
    pub out: Vec<Vec<u8>>,
    pub into: Vec<Vec<u8>>,
}

impl Notation {
    /// Reads a trimmed cell of the direction column that goes with these amounts.
    pub fn read_direction(&self, cell: &[u8]) -> Option<Direction> {
        if self.unmarked_is_credit && cell.is_empty() {
            return Some(Direction::Credit);
        }
        let Some(marks) = &self.marks else {
            return Direction::of_cell(cell);
        };
        if marks.out.iter().any(|mark| mark == cell) {
            Some(Direction::Debit)
        } else {
            marks
                .into
                .iter()
                .any(|mark| mark == cell)
                .then_some(Direction::Credit)
        }
    }

    /// Reads a trimmed cell as an amount with its sign.
    #[inline]
    pub fn read_amount(&self, cell: &[u8], cell_type: CellType) -> Option<WrittenAmount> {
        let mut written = read_declared_amount(cell, cell_type, self.decimal)?;
        if written.is_credit && self.credit_is_negative {
            written.amount = -written.amount;
        }
        Some(written)
    }
}

/// Reads an amount with the decimal mark that its format declares, or else with `otherwise`.
#[inline]
pub fn read_declared_amount(
    cell: &[u8],
    cell_type: CellType,
    otherwise: Decimal,
) -> Option<WrittenAmount> {
    match cell_type {
        CellType::Amount(decimal) => {
            let mut written = read_amount(cell, decimal)?;
            // Its mark is not in doubt, and says nothing about the cells that were typed as text.
            written.mark = Mark::Absent;
            Some(written)
        }
        CellType::Text => None,
        CellType::Undeclared | CellType::Date(_) => read_amount(cell, otherwise),
    }
}

/// Sets the notation of each of a table's columns.
pub fn settle_notations(columns: &mut [Column], reading: &Reading, usual_decimal: Option<Decimal>) {
    let mut shown_decimals = Vec::new();
    let mut shown_orders = Vec::new();
    for column in columns.iter() {
        match column.kind() {
            Kind::Amount => shown_decimals.extend(own_decimal(&column.evidence)),
            Kind::Date => shown_orders.extend(agreed(possible_orders(&column.evidence, None))),
            Kind::Text => {}
        }
    }
    let file_decimal = agreed(shown_decimals).or(usual_decimal);
    let file_order = agreed(shown_orders);

    for column in columns {
        let seen = &column.evidence;
        let decimal = known_decimal(seen, reading.decimal, file_decimal);
        let orders = possible_orders(seen, reading.date_order);
        let order = known_order(seen, &orders, reading.date_order, file_order);
        column.notation = Notation {
            decimal: decimal.unwrap_or_default(),
            decimal_is_open: decimal.is_none(),
            order: order.or(orders.first().copied()).unwrap_or_default(),
            other_order: match order {
                Some(_) => None,
                None => Some(orders.last().copied().unwrap_or(DateOrder::Mdy)),
            },
            credit_is_negative: seen.negative == 0
                && (1..seen.positive).contains(&seen.marked_credits),
            marks: None,
            unmarked_is_credit: false,
        };
    }
}

/// Returns the decimal mark that a column's cells show, unless they show none or both.
fn own_decimal(seen: &Evidence) -> Option<Decimal> {
    match (seen.decimal_points, seen.decimal_commas) {
        (1.., 0) => Some(Decimal::Point),
        (0, 1..) => Some(Decimal::Comma),
        _ => None,
    }
}

fn known_decimal(
    seen: &Evidence,
    chosen: Option<Decimal>,
    file_decimal: Option<Decimal>,
) -> Option<Decimal> {
    if seen.shows_decimal_mark() {
        // A column that shows both marks follows no habit of its file.
        own_decimal(seen).or(chosen)
    } else {
        chosen.or(file_decimal)
    }
}

/// Returns the orders that read every date. A two-digit year comes first only if the user says so,
/// if nothing else fits, or if the dates themselves suggest it.
fn possible_orders(seen: &Evidence, chosen: Option<DateOrder>) -> Vec<DateOrder> {
    let mut orders = DateOrder::ALL.to_vec();
    orders.retain(|order| seen.allows(*order));
    if orders.len() > 1 && chosen != Some(DateOrder::Ymd) && !seen.suggests_year_first() {
        orders.retain(|order| *order != DateOrder::Ymd);
    }
    orders
}

fn known_order(
    seen: &Evidence,
    possible: &[DateOrder],
    chosen: Option<DateOrder>,
    file_order: Option<DateOrder>,
) -> Option<DateOrder> {
    if let [only] = possible {
        return Some(*only);
    }
    if let Some(chosen) = chosen
        && (possible.contains(&chosen) || possible.is_empty())
    {
        return Some(chosen);
    }
    // No country writes the month first with dots.
    let is_dotted = seen.date_separator == b'.' && !possible.contains(&DateOrder::Ymd);
    let usual_order = is_dotted.then_some(DateOrder::Dmy);
    file_order
        .or(usual_order)
        .filter(|order| possible.contains(order))
}

/// Returns the value if there is one and all are equal.
pub fn agreed<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Option<T> {
    let mut values = values.into_iter();
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}

//! What kind of column the evidence makes, and in which notation.

use serde::Serialize;

use crate::error::{Doubt, Error, Question};
use crate::format::Delimiter;
use crate::format::RowFormat;
use crate::reading::Reading;
use crate::reading::evidence::{Evidence, Example};
use crate::value::{DateOrder, Decimal, WrittenAmount, read_amount};

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Compared as written.
    Text,
    /// Compared by value, and can be added up.
    Amount,
    /// Compared by value.
    Date,
}

impl Kind {
    /// What to ask about a doubtful cell of this kind.
    pub(crate) fn question(self, doubt: Doubt) -> Error {
        if self == Kind::Date {
            Question::DateOrder(doubt)
        } else {
            Question::Decimal(doubt)
        }
        .into()
    }
}

#[derive(Debug, Clone, Default)]
pub struct Column {
    pub name: String,
    /// The name comes from the file.
    pub named: bool,
    pub evidence: Evidence,
    pub notation: Notation,
}

/// How a column's doubtful cells are read. A cell that can be read only one way is read that way.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Notation {
    pub decimal: Decimal,
    pub order: DateOrder,
    /// Nothing in the file or the settings says which decimal mark it has.
    pub decimal_is_open: bool,
    /// Only refunds are marked, with `CR`, as on many card statements.
    pub credit_is_negative: bool,
    /// The order that the dates could have instead.
    pub other_order: Option<DateOrder>,
}

impl Notation {
    #[inline(always)]
    pub fn read_amount(&self, cell: &[u8]) -> Option<WrittenAmount> {
        let written = read_amount(cell, self.decimal)?;
        Some(if written.is_credit && self.credit_is_negative {
            WrittenAmount {
                amount: -written.amount,
                ..written
            }
        } else {
            written
        })
    }
}

impl Column {
    /// Most cells decide, so that a `Pending` among dates does not make them text.
    pub fn kind(&self) -> Kind {
        let seen = &self.evidence;
        let has_one_order = seen.against.contains(&0);
        if seen.dates > 0
            && if seen.compact_dates == seen.dates {
                seen.dates >= seen.amounts && seen.dates * 2 > seen.filled && has_one_order
            } else {
                seen.dates * 2 >= seen.filled
            }
        {
            Kind::Date
        } else if seen.amounts > 0 && seen.amounts * 2 >= seen.filled && seen.leading_zeros == 0 {
            Kind::Amount
        } else {
            Kind::Text
        }
    }

    /// A cell whose value rests on a guess.
    pub fn doubt(&self, kind: Kind) -> Example {
        match kind {
            Kind::Amount if self.notation.decimal_is_open => self.evidence.either_mark.clone(),
            Kind::Date if self.notation.other_order.is_some() => self.evidence.either_order.clone(),
            _ => None,
        }
    }

    fn own_decimal(&self) -> Option<Decimal> {
        match self.evidence.marks {
            [(1..), 0] => Some(Decimal::Point),
            [0, (1..)] => Some(Decimal::Comma),
            _ => None,
        }
    }

    /// The orders that read every date. Two-digit years come first only if the user says so, if
    /// nothing else fits, or if the other readings would scatter the rows over many more years.
    fn orders(&self, asked: Option<DateOrder>) -> Vec<DateOrder> {
        let seen = &self.evidence;
        let mut orders: Vec<_> = DateOrder::ALL
            .into_iter()
            .filter(|order| seen.against[*order as usize] == 0)
            .collect();
        if orders.len() > 1
            && asked != Some(DateOrder::Ymd)
            && seen.years[0].count_ones() <= 2 * seen.years[1].count_ones()
        {
            orders.retain(|order| *order != DateOrder::Ymd);
        }
        orders
    }
}

/// Sets each column's notation from its own cells, else from the settings, else from the file's
/// other columns, else from convention. What none of these settles is left open.
pub fn settle_notations(columns: &mut [Column], reading: &Reading, row_format: RowFormat) {
    let of_kind = |kind| columns.iter().filter(move |column| column.kind() == kind);
    let file_decimal = agreed(of_kind(Kind::Amount).filter_map(Column::own_decimal));
    let file_order =
        agreed(of_kind(Kind::Date).filter_map(|column| agreed(column.orders(None).into_iter())));
    for column in columns {
        let seen = &column.evidence;
        let usual_decimal = (row_format.delimiter == Delimiter::Comma).then_some(Decimal::Point);
        let borrowed = file_decimal
            .or(usual_decimal)
            .filter(|_| seen.marks == [0, 0]);
        let decimal = column.own_decimal().or(reading.decimal).or(borrowed);

        let orders = column.orders(reading.date_order);
        let fits = |order: &DateOrder| orders.contains(order) || orders.is_empty();
        let usual_order = (seen.date_separator == b'.' && !orders.contains(&DateOrder::Ymd))
            .then_some(DateOrder::Dmy);
        let borrowed = file_order
            .or(usual_order)
            .filter(|order| orders.contains(order));
        let order = agreed(orders.iter().copied())
            .or(reading.date_order.filter(fits))
            .or(borrowed);
        let other_order = orders.last().copied().unwrap_or(DateOrder::Mdy);
        column.notation = Notation {
            decimal: decimal.unwrap_or_default(),
            order: order.or(orders.first().copied()).unwrap_or_default(),
            decimal_is_open: decimal.is_none(),
            credit_is_negative: seen.negative == 0
                && (1..seen.positive).contains(&seen.marked_credits),
            other_order: order.is_none().then_some(other_order),
        };
    }
}

/// The value, if there is just one.
pub fn agreed<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    values
        .next()
        .filter(|first| values.all(|value| value == *first))
}

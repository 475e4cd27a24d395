//! Searches, filters and sorts a comparison's keys.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Comparison, Details, Status, changed_columns};
use crate::engine::{Classes, Group, View};
use crate::error::Result;
use crate::format::Splitter;
use crate::reading::Kind;
use crate::schema::Schema;
use crate::task::search::TextSearch;
use crate::value::Amount;
use crate::workers::WorkerPool;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Order {
    #[default]
    Key,
    /// By source, and then by line.
    Line,
    /// The largest difference first.
    Size,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    /// `None` is every key that is not equal, or in a search every key.
    pub status: Option<Status>,
    pub search: String,
    /// The column that must have changed.
    pub column: Option<usize>,
    /// The [`band`] that the difference must be in.
    pub band: Option<i32>,
    pub days: Option<RangeInclusive<i32>>,
    pub order: Order,
    /// Each pair of rows stands alone, in place of each key.
    pub each_line: bool,
}

/// The power of ten that an amount's size is below, from 1 for under 0.1, with the amount's sign.
pub fn band(amount: Amount) -> i32 {
    let (units, scale) = amount.parts();
    units.unsigned_abs().checked_ilog10().map_or(0, |digits| {
        (digits as i32 - i32::from(scale) + 3).max(1) * units.signum() as i32
    })
}

/// Takes from a key what the charts and the filters go by.
pub struct Gauge<'a> {
    schema: &'a Schema,
    date: Option<usize>,
    splitter: Splitter,
}

impl<'a> Gauge<'a> {
    pub fn new(schema: &'a Schema) -> Gauge<'a> {
        let date = schema.columns.iter().position(|column| {
            column.kind == Kind::Date && column.fields.iter().all(Option::is_some)
        });
        Gauge {
            schema,
            date,
            splitter: Splitter::default(),
        }
    }

    pub fn date_name(&self) -> Option<&'a str> {
        self.date.map(|at| self.schema.column_name(at))
    }

    /// The key's difference in the summed column, or else in the first amount that changed.
    pub fn gap(&mut self, group: &Group) -> Result<Amount> {
        if let Some(difference) = Details::read(group.details).difference()? {
            return Ok(difference.largest());
        }
        let mut amounts = Vec::new();
        group.each_line_in(0..1, |line| {
            let Some(column) = changed_columns(line.note)
                .filter_map(|at| self.schema.columns.get(at))
                .find(|column| column.kind == Kind::Amount)
            else {
                return Ok(());
            };
            for (source, row) in line.rows() {
                let amount = column.amount(
                    source,
                    &self
                        .splitter
                        .split(row.bytes, self.schema.sides[source].row_format),
                    0,
                );
                amounts.extend(amount.ok().map(|amount| amount.unwrap_or_default().amount));
            }
            Ok(())
        })?;
        if let [first, second, ..] = amounts[..] {
            first.minus(second)
        } else {
            Ok(Amount::ZERO)
        }
    }

    /// The source, line and day of the key's first row.
    pub fn first_row(&mut self, group: &Group) -> Result<(usize, u64, Option<i32>)> {
        group.with_first_row(|source, row| {
            let cells = self
                .splitter
                .split(row.bytes, self.schema.sides[source].row_format);
            let moment = self
                .date
                .map(|at| self.schema.columns[at].moment(source, &cells))
                .transpose()?;
            Ok((
                source,
                row.line,
                moment.flatten().map(|moment| moment.day()),
            ))
        })
    }
}

impl Comparison {
    /// Each column that differs somewhere, with the number of keys; the most changed first.
    pub fn changed_columns(&self) -> Vec<(usize, u64)> {
        let mut columns: Vec<_> = self
            .counts
            .changed
            .iter()
            .copied()
            .enumerate()
            .filter(|(_, keys)| *keys > 0)
            .collect();
        columns.sort_by_key(|(_, keys)| std::cmp::Reverse(*keys));
        columns
    }

    pub fn find(&self, query: &Query, pool: &WorkerPool) -> Result<View> {
        let all = if query.search.trim().is_empty() {
            Status::NOT_EQUAL
        } else {
            Classes::ALL
        };
        let view = View::new(
            self.store.clone(),
            query
                .status
                .map_or(all, |status| Classes::only(status as u8)),
        );
        if *query
            == (Query {
                status: query.status,
                ..Query::default()
            })
        {
            return Ok(view);
        }
        let start = || {
            (
                TextSearch::new(&query.search),
                Gauge::new(&self.schema),
                Vec::new(),
            )
        };
        let store = self.store.derive(
            view.classes,
            pool,
            start,
            |(needle, gauge, value), group, ranked| {
                let has_column = |column| Details::read(group.details).changed.contains(&column);
                if !query.column.is_none_or(has_column) || !needle.is_in(group)? {
                    return Ok(());
                }
                let gap = if query.band.is_some() || query.order == Order::Size {
                    gauge.gap(group)?
                } else {
                    Amount::ZERO
                };
                let (source, line, day) = if query.days.is_some() || query.order == Order::Line {
                    gauge.first_row(group)?
                } else {
                    Default::default()
                };
                if query.band.is_some_and(|wanted| band(gap) != wanted)
                    || query
                        .days
                        .as_ref()
                        .is_some_and(|days| !day.is_some_and(|day| days.contains(&day)))
                {
                    return Ok(());
                }
                ranked.rank = match query.order {
                    Order::Key => 0,
                    Order::Line => (source as u64) << 56 | line,
                    // The bits of positive floats are in the order of their values.
                    Order::Size => !gap.abs().to_f64().to_bits(),
                };
                if !query.each_line {
                    return crate::engine::Sink::push(ranked, group.key, group.value);
                }
                group.each_line(|line| {
                    let is_wanted = (line.class != Status::Equal as u8
                        || group.class == line.class)
                        && query
                            .column
                            .is_none_or(|column| changed_columns(line.note).any(|at| at == column));
                    if is_wanted {
                        crate::engine::Sink::push(ranked, group.key, group.with_only(line, value))
                    } else {
                        Ok(())
                    }
                })
            },
        )?;
        Ok(View::new(Arc::new(store), view.classes))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn bands_are_signed_powers_of_ten() {
        let bands = ["0.00", "0.001", "0.09", "0.10", "-1", "9.99", "-10.00"]
            .map(|amount| super::band(amount.parse().unwrap()));
        assert_eq!(bands, [0, 1, 1, 2, -3, 3, -4]);
    }
}

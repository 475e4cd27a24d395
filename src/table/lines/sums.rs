//! The running sums of a table's rows, against which a line that may be a total is tested.

use crate::error::Result;
use crate::format::Cells;
use crate::table::{AmountCell, Field, Money};
use crate::value::{Amount, Currency, Totals};

/// A total may cover the rows since any of this many earlier totals or headings, or all rows.
const MOST_STARTS: usize = 200;

/// The sums of one value over some rows, by sign.
#[derive(Debug, Clone, Default)]
struct Flows {
    positive: Totals,
    negative: Totals,
}

impl Flows {
    fn net(&self) -> Result<Amount> {
        in_currency(&self.positive, None)?.plus(in_currency(&self.negative, None)?)
    }
}

/// The sums of all rows up to some line.
#[derive(Debug, Clone)]
struct Checkpoint {
    rows: u64,
    /// One for each field.
    flows: Vec<Flows>,
}

/// Which sum of a value a line may give.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Part {
    Whole,
    /// The whole, or just what came in or went out, and with either sign.
    Any,
}

/// Sums of some fields, from the first row and from each point at which a subtotal may start.
pub(super) struct Sums {
    pub fields: Vec<Field>,
    now: Checkpoint,
    starts: Vec<Checkpoint>,
    /// For each field, the size of its largest amount.
    largest: Vec<Amount>,
}

impl Sums {
    pub fn new(fields: Vec<Field>) -> Sums {
        let now = Checkpoint {
            rows: 0,
            flows: vec![Flows::default(); fields.len()],
        };
        Sums {
            largest: vec![Amount::ZERO; fields.len()],
            fields,
            starts: vec![now.clone()],
            now,
        }
    }

    pub fn rows(&self) -> u64 {
        self.now.rows
    }

    pub fn add_row(&mut self, cells: &Cells) -> Result<()> {
        self.now.rows += 1;
        for (position, field) in self.fields.iter().enumerate() {
            if let AmountCell::Amount(money) = field.read_amount(cells)? {
                self.largest[position] = self.largest[position].max(money.amount.abs());
                let flows = &mut self.now.flows[position];
                let side = if money.amount.is_negative() {
                    &mut flows.negative
                } else {
                    &mut flows.positive
                };
                side.add(money.currency, money.amount)?;
            }
        }
        Ok(())
    }

    /// Lets a later total start from here.
    pub fn mark_start(&mut self) {
        if self
            .starts
            .last()
            .is_some_and(|last| last.rows == self.now.rows)
        {
            return;
        }
        if self.starts.len() > MOST_STARTS {
            self.starts.remove(1);
        }
        self.starts.push(self.now.clone());
    }

    /// Returns the sum of a field over all rows so far, whatever their currencies.
    pub fn total(&self, field: usize) -> Result<Amount> {
        self.now.flows[field].net()
    }

    /// Returns the sum of all rows or of those since the last start, whichever is nearer to
    /// `stated`.
    pub fn nearest_sum(&self, field: usize, stated: Amount) -> Result<Amount> {
        let all = self.total(field)?;
        let last_start = self.starts.iter().rfind(|start| start.rows < self.now.rows);
        let Some(start) = last_start else {
            return Ok(all);
        };
        let recent = all.minus(start.flows[field].net()?)?;
        let is_nearer = recent.minus(stated)?.abs() < all.minus(stated)?.abs();
        Ok(if is_nearer { recent } else { all })
    }

    /// Returns the size of a field's largest amount so far.
    pub fn largest(&self, field: usize) -> Amount {
        self.largest[field]
    }

    /// Returns whether every amount of a field so far has had the same sign.
    pub fn has_one_sign(&self, field: usize) -> bool {
        let flows = &self.now.flows[field];
        flows.positive.is_zero() || flows.negative.is_zero()
    }

    /// Returns whether `count` is the number of rows since some start.
    pub fn is_row_count(&self, count: Amount) -> bool {
        self.starts
            .iter()
            .any(|start| count == Amount::new((self.now.rows - start.rows).into(), 0))
    }

    /// Returns the most rows, up to here, whose sum in a field is `stated`, if any have that sum.
    pub fn rows_adding_up_to(
        &self,
        stated: Money,
        field: usize,
        part: Part,
    ) -> Result<Option<u64>> {
        let now = &self.now.flows[field];
        // A total may be in its own currency, or run over all of them as a spreadsheet's does.
        let own_currency = Some(stated.currency).filter(|currency| *currency != Currency::UNSTATED);
        for start in self
            .starts
            .iter()
            .filter(|start| start.rows < self.now.rows)
        {
            let before = &start.flows[field];
            for currency in [own_currency, None] {
                let since = |now: &Totals, before: &Totals| {
                    in_currency(now, currency)?.minus(in_currency(before, currency)?)
                };
                let positive = since(&now.positive, &before.positive)?;
                let negative = since(&now.negative, &before.negative)?;
                let whole = positive.plus(negative)?;
                let adds_up = match part {
                    Part::Whole => stated.amount == whole,
                    Part::Any => [whole, positive, negative]
                        .iter()
                        .any(|sum| sum.abs() == stated.amount.abs()),
                };
                if adds_up {
                    return Ok(Some(self.now.rows - start.rows));
                }
            }
        }
        Ok(None)
    }
}

/// Returns the sum in one currency, or of all of them.
fn in_currency(totals: &Totals, currency: Option<Currency>) -> Result<Amount> {
    let mut sum = Amount::ZERO;
    for (own, amount) in totals.iter() {
        if currency.is_none_or(|currency| currency == own) {
            sum = sum.plus(amount)?;
        }
    }
    Ok(sum)
}

//! Adds up a column of a batch, for a source's control total.
//!
//! This sees every row, even those that cancel unparsed, so the usual amount has a fast path: one
//! cell such as `-1234.50`, added as a number of cents to a subtotal for its currency cell's bytes.

use super::{Field, Money};
use crate::error::Result;
use crate::format::{Cells, Row};
use crate::reading::ValueCells;
use crate::value::{Amount, Currency, Decimal, Totals, read_cents};

/// The subtotals are a hash table without probing. A currency whose slot is taken goes the slow
/// way.
const SUBTOTAL_SLOTS: usize = 64;

/// A currency cell of up to seven bytes and its length, packed into one number. It is 0 for none.
type CurrencyKey = u64;

/// The cents of the rows that have the same currency cell.
#[derive(Clone, Copy)]
struct Subtotal {
    key: CurrencyKey,
    currency: Currency,
    cents: i128,
}

/// An amount that is just one cell, taken as it stands.
#[derive(Clone, Copy)]
struct PlainAmount {
    column: usize,
    decimal: Decimal,
    currency_column: Option<usize>,
}

/// Reads one field of any rows, and the usual amount quickly.
pub struct AmountReader<'f> {
    field: &'f Field,
    plain: Option<PlainAmount>,
    /// What each currency cell has turned out to mean.
    currencies: [Option<(CurrencyKey, Currency)>; SUBTOTAL_SLOTS],
}

impl<'f> AmountReader<'f> {
    pub fn new(field: &'f Field) -> AmountReader<'f> {
        AmountReader {
            field,
            plain: PlainAmount::of(field),
            currencies: [None; SUBTOTAL_SLOTS],
        }
    }

    /// Returns what [`Field::amount`] does.
    #[inline]
    pub fn read(&mut self, cells: &Cells, line: u64) -> Result<Option<Money>> {
        let field = self.field;
        self.read_or(cells, || field.amount(cells, line))
    }

    /// Leaves any cell but the usual to `read_fully`.
    #[inline]
    pub fn read_or(
        &mut self,
        cells: &Cells,
        read_fully: impl FnOnce() -> Result<Option<Money>>,
    ) -> Result<Option<Money>> {
        let Some((cents, key)) = self.plain.and_then(|plain| plain.read(cells)) else {
            return read_fully();
        };
        let slot = &mut self.currencies[slot_of(key)];
        if let Some((known, currency)) = *slot
            && known == key
        {
            let amount = Amount::new(cents.into(), 2);
            return Ok(Some(Money { amount, currency }));
        }
        let money = read_fully()?;
        *slot = money.map(|money| (key, money.currency));
        Ok(money)
    }
}

/// The sum of one field over the rows so far.
pub struct RunningTotal<'f> {
    field: &'f Field,
    plain: Option<PlainAmount>,
    subtotals: [Option<Subtotal>; SUBTOTAL_SLOTS],
    /// Of the rows that have gone the slow way.
    totals: Totals,
}

impl<'f> RunningTotal<'f> {
    pub fn new(field: &'f Field) -> RunningTotal<'f> {
        RunningTotal {
            field,
            plain: PlainAmount::of(field),
            subtotals: [None; SUBTOTAL_SLOTS],
            totals: Totals::default(),
        }
    }

    /// Adds a row if its amount is of the usual form, and then returns that amount.
    #[inline(always)]
    pub fn add_quickly(&mut self, cells: &Cells) -> Option<Money> {
        let (cents, key) = self.plain?.read(cells)?;
        match &mut self.subtotals[slot_of(key)] {
            Some(subtotal) if subtotal.key == key => {
                subtotal.cents += i128::from(cents);
                Some(Money {
                    amount: Amount::new(cents.into(), 2),
                    currency: subtotal.currency,
                })
            }
            _ => None,
        }
    }

    /// Adds any row, and returns its amount. Any other cell but a blank is an error.
    pub fn add(&mut self, row: &Row) -> Result<Option<Money>> {
        if let Some(money) = self.add_quickly(&row.cells) {
            return Ok(Some(money));
        }
        // The first row of each currency goes the slow way, which finds out what its cell means.
        let Some(money) = self.field.amount(&row.cells, row.line)? else {
            return Ok(None);
        };
        if let Some((_, key)) = self.plain.and_then(|plain| plain.read(&row.cells)) {
            self.subtotals[slot_of(key)].get_or_insert(Subtotal {
                key,
                currency: money.currency,
                cents: 0,
            });
        }
        self.totals.add(money.currency, money.amount)?;
        Ok(Some(money))
    }

    pub fn finish(mut self) -> Result<Totals> {
        for subtotal in self.subtotals.iter().flatten() {
            self.totals
                .add(subtotal.currency, Amount::new(subtotal.cents, 2))?;
        }
        Ok(self.totals)
    }
}

impl PlainAmount {
    fn of(field: &Field) -> Option<PlainAmount> {
        let ValueCells::Cell(column) = field.value_cells else {
            return None;
        };
        if field.flips_sign || field.notation.credit_is_negative {
            return None;
        }
        Some(PlainAmount {
            column,
            decimal: field.notation.decimal,
            currency_column: field.currency_column,
        })
    }

    /// Returns a row's cents and its currency cell, if both are of the usual form.
    #[inline(always)]
    fn read(self, cells: &Cells) -> Option<(i64, CurrencyKey)> {
        let cents = read_cents(
            cells.raw(self.column),
            cells.window(self.column)?,
            self.decimal,
        )?;
        match self.currency_column {
            Some(column) => Some((cents, currency_key(cells, column)?)),
            None => Some((cents, 0)),
        }
    }
}

#[inline]
fn currency_key(cells: &Cells, column: usize) -> Option<CurrencyKey> {
    let length = cells.raw(column).len();
    if !(1..8).contains(&length) {
        return None;
    }
    // One load takes the eight bytes that end with the cell, and a shift drops those before it.
    let last_eight = u64::from_le_bytes(*cells.window(column)?.last_chunk()?);
    let cell = last_eight >> (8 * (8 - length));
    Some(cell << 8 | length as u64)
}

/// Hashes by multiplying with 2^64 divided by the golden ratio, and keeping the top bits.
#[inline]
fn slot_of(key: CurrencyKey) -> usize {
    (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SUBTOTAL_SLOTS.ilog2())) as usize
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;
    use crate::budget::MIB;
    use crate::reading::{Expectation, Kind, Source};
    use crate::table::{Batch, Table};
    use crate::workers::WorkerPool;

    #[test]
    fn the_total_equals_the_sum_of_the_amounts() {
        let currencies = [
            "EUR", "USD", "eur", "CHF", "GBP", "SEK", "JPY", "\"EUR\"", " USD", "",
        ];
        let odd_amounts = [
            "",
            "7",
            "1.5",
            "\"1,234.50\"",
            "(3.00)",
            "-0.00",
            "12345678901234567.89",
        ];
        let pool = WorkerPool::for_test(MIB, 1);
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut text = "id,amount,currency\n".to_owned();
            for id in 0..2000 {
                let amount = match random.u8(..10) {
                    0 => random.choice(odd_amounts).unwrap().to_owned(),
                    _ => Amount::new(random.i128(-900_000..900_000), 2).to_string(),
                };
                writeln!(
                    text,
                    "r{id},{amount},{}",
                    random.choice(currencies).unwrap()
                )
                .unwrap();
            }
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, text).unwrap();
            let table =
                Table::open(&Source::new(file.path()), &Expectation::default(), &pool).unwrap();
            let mut field = Field::new(&table, ValueCells::Cell(1), Kind::Amount);
            field.currency_column = random.bool().then_some(2);

            let check = |batch: &Batch| {
                let mut expected = Totals::default();
                for money in batch.amounts(&field)?.into_iter().flatten() {
                    expected.add(money.currency, money.amount)?;
                }
                let mut total = RunningTotal::new(&field);
                for row in batch.rows() {
                    total.add(&row)?;
                }
                assert_eq!(total.finish()?, expected, "seed {seed}");
                Ok(())
            };
            table.scan(&pool).unwrap().each_batch(&pool, check).unwrap();
        }
    }
}

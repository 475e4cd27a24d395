//! Takes a source's control total. It sees every row, so the usual amount has a lane of its own.

use super::{PairedColumn, Schema};
use crate::error::Result;
use crate::format::Row;
use crate::reading::ValueCells;
use crate::value::{Amount, Currency, Decimal, Totals, read_cents};

/// The hundredths of the rows that have the same bytes in their currency cell.
#[derive(Clone, Copy)]
struct Lane {
    cell: u64,
    currency: Currency,
    cents: i128,
}

#[inline(always)]
fn lane_of(cell: u64) -> usize {
    (cell.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 58) as usize
}

pub struct Adder<'a> {
    column: &'a PairedColumn,
    source: usize,
    file: &'a str,
    /// The amount's cell, its decimal mark and the currency's cell, if the amount is just one cell.
    plain: Option<(usize, Decimal, Option<usize>)>,
    lanes: [Option<Lane>; 64],
    totals: Totals,
}

impl<'a> Adder<'a> {
    /// `None` if nothing is added up.
    pub fn new(schema: &'a Schema, source: usize) -> Option<Adder<'a>> {
        let column = &schema.columns[schema.sum?];
        let field = column.fields[source].as_ref()?;
        let plain = match field.place {
            ValueCells::Cell(cell) if !field.flip_sign && !field.notation.credit_is_negative => {
                Some((cell, field.notation.decimal, field.currency_cell))
            }
            _ => None,
        };
        Some(Adder {
            column,
            source,
            file: &schema.sides[source].name,
            plain,
            lanes: [None; 64],
            totals: Totals::default(),
        })
    }

    /// Adds the amount if it is plain and has a lane.
    #[inline(always)]
    pub fn add_quickly(&mut self, row: &Row) -> bool {
        let Some((cents, cell)) = self.read_plainly(row) else {
            return false;
        };
        let Some(lane) = self.lanes[lane_of(cell)]
            .as_mut()
            .filter(|lane| lane.cell == cell)
        else {
            return false;
        };
        lane.cents += i128::from(cents);
        true
    }

    /// Opens a lane, if it can, for the rows that are like this.
    pub fn add(&mut self, row: Row) -> Result<()> {
        if !self.add_quickly(&row)
            && let Some((currency, amount)) =
                self.column
                    .amount(self.source, &row.cells, self.file, row.line)?
        {
            if let Some((_, cell)) = self.read_plainly(&row) {
                self.lanes[lane_of(cell)].get_or_insert(Lane {
                    cell,
                    currency,
                    cents: 0,
                });
            }
            self.totals.add(currency, amount)?;
        }
        Ok(())
    }

    /// The hundredths, and the currency cell as a number.
    #[inline(always)]
    fn read_plainly(&self, row: &Row) -> Option<(i64, u64)> {
        let (amount, decimal, currency) = self.plain?;
        let cents = read_cents(row.cells.raw(amount), row.cells.window(amount)?, decimal)?;
        let Some(currency) = currency else {
            return Some((cents, 0));
        };
        let length =
            Some(row.cells.raw(currency).len()).filter(|length| (1..8).contains(length))?;
        Some((
            cents,
            u64::from_le_bytes(*row.cells.window(currency)?.last_chunk()?) >> (64 - 8 * length)
                << 8
                | length as u64,
        ))
    }

    pub fn finish(mut self) -> Result<Totals> {
        self.lanes
            .iter()
            .flatten()
            .try_for_each(|lane| self.totals.add(lane.currency, Amount::new(lane.cents, 2)))?;
        Ok(self.totals)
    }
}

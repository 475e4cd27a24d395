//! Takes a source's control total. It sees every row, so the usual amount has a lane of its own.

use super::{Paired, Schema};
use crate::error::Result;
use crate::source::{Place, Row};
use crate::value::{Amount, Currency, Decimal, Totals, read_cents};

/// The hundredths of the rows that have the same bytes in their currency cell.
#[derive(Clone, Copy)]
struct Lane {
    cell: u64,
    currency: Currency,
    cents: i128,
}

pub struct Adder<'a> {
    column: &'a Paired,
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
            Place::Cell(cell) if !field.flip_sign => Some((cell, field.notation.decimal, field.currency_cell)),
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

    #[inline(always)]
    pub fn add(&mut self, row: Row) -> Result<()> {
        let Some((cents, cell)) = self.read_plainly(&row) else { return self.add_fully(row, None) };
        let at = (cell.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 58) as usize;
        match &mut self.lanes[at] {
            Some(lane) if lane.cell == cell => lane.cents += i128::from(cents),
            Some(_) => self.add_fully(row, None)?,
            None => self.add_fully(row, Some((at, cell)))?,
        }
        Ok(())
    }

    /// The hundredths, and the currency cell as a number.
    #[inline(always)]
    fn read_plainly(&self, row: &Row) -> Option<(i64, u64)> {
        let (amount, decimal, currency) = self.plain?;
        let cents = read_cents(row.cells.raw(amount), row.cells.window(amount)?, decimal)?;
        let Some(currency) = currency else { return Some((cents, 0)) };
        let length = Some(row.cells.raw(currency).len()).filter(|length| (1..8).contains(length))?;
        Some((
            cents,
            u64::from_le_bytes(*row.cells.window(currency)?.last_chunk()?) >> (64 - 8 * length) << 8 | length as u64,
        ))
    }

    /// Opens a lane, if given one, for the rows that are like this.
    #[inline(never)]
    fn add_fully(&mut self, row: Row, lane: Option<(usize, u64)>) -> Result<()> {
        let Some((currency, amount)) = self.column.amount(self.source, &row.cells, self.file, row.line)? else {
            return Ok(());
        };
        if let Some((at, cell)) = lane {
            self.lanes[at] = Some(Lane { cell, currency, cents: 0 });
        }
        self.totals.add(currency, amount)
    }

    pub fn finish(mut self) -> Result<Totals> {
        self.lanes.iter().flatten().try_for_each(|lane| self.totals.add(lane.currency, Amount::new(lane.cents, 2)))?;
        Ok(self.totals)
    }
}

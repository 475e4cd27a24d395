//! What a comparison stores about each key, beside its rows.

use super::roll_forward::{Suspect, difference_of};
use crate::engine::encoding::{self, Reader};
use crate::error::Result;
use crate::schema::Schema;
use crate::value::Totals;

// The bits of the one byte that holds the flags.
const HAS_EQUAL_BY_VALUE: u8 = 1;
const ROLLS_FORWARD: u8 = 2;
const HAS_SUSPECT: u8 = 4;

#[derive(Debug, Clone, Default)]
pub struct Details {
    /// The number of rows that each source has.
    pub rows: Vec<u64>,
    /// The columns that differ in any pair of rows, in order.
    pub changed: Vec<usize>,
    /// Some of its cells are equal only by value.
    pub has_equal_by_value: bool,
    /// Each source's total. Empty unless a column is added up.
    pub totals: Vec<Totals>,
    /// The totals are an opening balance, movements and a closing balance.
    pub rolls_forward: bool,
    /// In a roll-forward, a movement that would explain the difference.
    pub suspect: Option<Suspect>,
}

impl Details {
    /// Returns the details of a key without rows.
    pub fn new(schema: &Schema) -> Details {
        let sources = schema.sides.len();
        let summed_sources = if schema.sum.is_some() { sources } else { 0 };
        Details {
            rows: vec![0; sources],
            totals: vec![Totals::default(); summed_sources],
            ..Details::default()
        }
    }

    /// Replaces the contents of `out` with what [`Details::read`] reads.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.clear();
        out.push(self.rows.len() as u8);
        out.push(self.totals.len() as u8);
        let flag = |bit: u8, is_set: bool| if is_set { bit } else { 0 };
        out.push(
            flag(HAS_EQUAL_BY_VALUE, self.has_equal_by_value)
                | flag(ROLLS_FORWARD, self.rolls_forward)
                | flag(HAS_SUSPECT, self.suspect.is_some()),
        );
        for rows in &self.rows {
            encoding::put_number(out, *rows);
        }
        for totals in &self.totals {
            encoding::put_totals(out, totals);
        }
        if let Some(suspect) = &self.suspect {
            suspect.write(out);
        }
        write_columns(&self.changed, out);
    }

    pub fn read(bytes: &[u8]) -> Details {
        let mut reader = Reader(bytes);
        let sources = reader.byte();
        let summed_sources = reader.byte();
        let flags = reader.byte();
        let rows = (0..sources).map(|_| reader.number()).collect();
        let totals = (0..summed_sources).map(|_| reader.totals()).collect();
        let suspect = (flags & HAS_SUSPECT != 0).then(|| Suspect::read(&mut reader));
        Details {
            rows,
            totals,
            has_equal_by_value: flags & HAS_EQUAL_BY_VALUE != 0,
            rolls_forward: flags & ROLLS_FORWARD != 0,
            suspect,
            changed: changed_columns(reader.0).collect(),
        }
    }

    /// Returns the first source's total less the second's, if a column is added up. In a
    /// roll-forward, it is the expected balance less the closing balance.
    pub fn difference(&self) -> Result<Option<Totals>> {
        match &self.totals[..] {
            totals if self.rolls_forward => Ok(Some(difference_of(totals)?)),
            [first, second, ..] => Ok(Some(first.minus(second)?)),
            _ => Ok(None),
        }
    }
}

/// Appends a list of columns, as a line's note holds it.
#[inline]
pub fn write_columns(columns: &[usize], out: &mut Vec<u8>) {
    for column in columns {
        encoding::put_number(out, *column as u64);
    }
}

/// Returns the columns in a line's note: those in which its rows differ.
#[inline]
pub fn changed_columns(note: &[u8]) -> impl Iterator<Item = usize> {
    let mut reader = Reader(note);
    std::iter::from_fn(move || {
        if reader.0.is_empty() {
            return None;
        }
        Some(reader.number() as usize)
    })
}

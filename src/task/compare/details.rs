//! What a comparison stores about each key, beside its rows.

use crate::engine::encoding::{self, Reader};
use crate::error::Result;
use crate::schema::Schema;
use crate::value::Totals;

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
}

impl Details {
    /// Returns the details of a key without rows.
    pub fn new(schema: &Schema) -> Details {
        let sources = schema.sides.len();
        let summed_sources = if schema.sum.is_some() { sources } else { 0 };
        Details {
            rows: vec![0; sources],
            changed: Vec::new(),
            has_equal_by_value: false,
            totals: vec![Totals::default(); summed_sources],
        }
    }

    /// Replaces the contents of `out` with what [`Details::read`] reads.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.clear();
        out.push(self.rows.len() as u8);
        out.push(self.totals.len() as u8);
        out.push(u8::from(self.has_equal_by_value));
        for rows in &self.rows {
            encoding::put_number(out, *rows);
        }
        for totals in &self.totals {
            encoding::put_totals(out, totals);
        }
        write_columns(&self.changed, out);
    }

    pub fn read(bytes: &[u8]) -> Details {
        let mut reader = Reader(bytes);
        let sources = reader.byte();
        let summed_sources = reader.byte();
        let has_equal_by_value = reader.byte() != 0;
        let rows = (0..sources).map(|_| reader.number()).collect();
        let totals = (0..summed_sources).map(|_| reader.totals()).collect();
        Details {
            rows,
            totals,
            has_equal_by_value,
            changed: changed_columns(reader.0).collect(),
        }
    }

    /// Returns the first source's total less the second's, if a column is added up.
    pub fn difference(&self) -> Result<Option<Totals>> {
        match &self.totals[..] {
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

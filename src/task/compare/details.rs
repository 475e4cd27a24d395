//! What a comparison stores about each key, beside its rows.

use crate::engine::wire::{self, Reader};
use crate::error::Result;
use crate::value::Totals;

#[derive(Debug, Clone, Default)]
pub struct Details {
    /// The rows that each source has.
    pub rows: Vec<u64>,
    /// The columns that differ in any pair of rows, in order.
    pub changed: Vec<usize>,
    /// Each source's total, if a column is added up.
    pub totals: Vec<Totals>,
}

impl Details {
    pub fn clear(&mut self) {
        self.rows.fill(0);
        self.changed.clear();
        self.totals.iter_mut().for_each(Totals::clear);
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.clear();
        out.extend([self.rows.len() as u8, self.totals.len() as u8]);
        self.rows
            .iter()
            .for_each(|rows| wire::put_number(out, *rows));
        self.totals
            .iter()
            .for_each(|totals| wire::put_totals(out, totals));
        write_columns(&self.changed, out);
    }

    pub fn read(bytes: &[u8]) -> Details {
        let mut reader = Reader(bytes);
        let (sources, totals) = (reader.byte(), reader.byte());
        let rows = (0..sources).map(|_| reader.number()).collect();
        let totals = (0..totals).map(|_| reader.totals()).collect();
        Details {
            rows,
            totals,
            changed: changed_columns(reader.0).collect(),
        }
    }

    /// The first source's total less the second's.
    pub fn difference(&self) -> Result<Option<Totals>> {
        self.totals
            .first()
            .zip(self.totals.get(1))
            .map(|(left, right)| left.minus(right))
            .transpose()
    }
}

#[inline]
pub fn write_columns(columns: &[usize], out: &mut Vec<u8>) {
    columns
        .iter()
        .for_each(|column| wire::put_number(out, *column as u64));
}

/// The columns in a line's note.
#[inline]
pub fn changed_columns(note: &[u8]) -> impl Iterator<Item = usize> {
    let mut reader = Reader(note);
    std::iter::from_fn(move || (!reader.0.is_empty()).then(|| reader.number() as usize))
}

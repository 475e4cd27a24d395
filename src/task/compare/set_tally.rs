//! What a comparison notes of the sets of rows that the engine takes out of a key.

use super::details::Details;
use super::key_totals::KeyAdder;
use crate::engine::SourceRow;
use crate::engine::encoding::{self, Reader};
use crate::error::Result;
use crate::schema::Schema;
use crate::value::Totals;

/// The sets so far of one key.
pub struct SetTally<'a> {
    adder: KeyAdder<'a>,
    /// The rows that all sources together have in them.
    rows: u64,
    /// Each source's total. Empty unless a column is added up.
    totals: Vec<Totals>,
    pub has_equal_by_value: bool,
}

impl<'a> SetTally<'a> {
    pub fn new(schema: &'a Schema) -> SetTally<'a> {
        SetTally {
            adder: KeyAdder::new(schema),
            rows: 0,
            totals: Details::new(schema).totals,
            has_equal_by_value: false,
        }
    }

    #[inline]
    pub fn add(&mut self, set: &[SourceRow]) -> Result<()> {
        self.rows += set.len() as u64;
        if self.totals.is_empty() {
            return Ok(());
        }
        self.adder.add_set(set, &mut self.totals)
    }

    /// Appends it for [`add_tally`], unless it is empty, and leaves it empty.
    pub fn take(&mut self, out: &mut Vec<u8>) {
        if self.rows == 0 {
            return;
        }
        encoding::put_number(out, std::mem::take(&mut self.rows));
        out.push(std::mem::take(&mut self.has_equal_by_value).into());
        for totals in &mut self.totals {
            encoding::put_totals(out, totals);
            totals.clear();
        }
    }
}

/// Adds a stored tally to the details of its key.
pub fn add_tally(tally: &[u8], details: &mut Details) -> Result<()> {
    let mut reader = Reader(tally);
    let rows_of_each = reader.number() / details.rows.len() as u64;
    for rows in &mut details.rows {
        *rows += rows_of_each;
    }
    details.has_equal_by_value |= reader.byte() == 1;
    for totals in &mut details.totals {
        totals.add_all(&reader.totals())?;
    }
    Ok(())
}

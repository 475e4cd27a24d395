//! The verdict on one line of a comparison, gathered from the cells in which its rows differ.

use super::Status;
use super::pairs::{Difference, insert_in_order};
use crate::schema::Schema;
use crate::value::{read_amount, read_date};

#[derive(Default)]
pub struct LineVerdict {
    /// The columns in which any row differs from the first, in order.
    pub changed: Vec<usize>,
    is_beyond_tolerance: bool,
    /// On this line or an earlier one, cells have differed only because a sample showed their
    /// column to be text.
    pub leaned_on_sample: bool,
}

impl LineVerdict {
    #[inline]
    pub fn start_line(&mut self) {
        self.changed.clear();
        self.is_beyond_tolerance = false;
    }

    pub fn add(&mut self, difference: Difference, schema: &Schema) {
        insert_in_order(&mut self.changed, difference.column);
        self.is_beyond_tolerance |= !difference.is_tolerated(schema);
        let column = schema.columns.get(difference.column);
        if !self.leaned_on_sample && column.is_some_and(|column| column.text_by_sample) {
            self.leaned_on_sample = are_one_amount(difference.ours, difference.theirs)
                || may_be_one_date(difference.ours, difference.theirs);
        }
    }

    /// Returns the status of a line that has not cancelled, with rows from this many sources.
    #[inline]
    pub fn status(&self, first_source: usize, sources: usize, schema: &Schema) -> Status {
        if !self.is_beyond_tolerance && sources == schema.sides.len() {
            Status::Tolerated
        } else {
            Status::by_presence(first_source == 0, sources)
        }
    }
}

fn are_one_amount(ours: &[u8], theirs: &[u8]) -> bool {
    let amount = |cell| read_amount(cell, Default::default()).map(|written| written.amount);
    amount(ours).is_some_and(|ours| amount(theirs) == Some(ours))
}

/// Whether two cells are one date, with their days, months and years in any order.
fn may_be_one_date(ours: &[u8], theirs: &[u8]) -> bool {
    let (Some(ours), Some(theirs)) = (read_date(ours), read_date(theirs)) else {
        return false;
    };
    let mut our_readings = ours.orders.iter();
    our_readings.any(|reading| reading.is_some() && theirs.orders.contains(reading))
}

//! What a comparison counts while it judges keys.

use super::Status;
use crate::error::Result;
use crate::schema::Schema;
use crate::value::Totals;

/// The counts of one worker, or of all once they are merged.
#[derive(Debug, Clone, PartialEq)]
pub struct Counts {
    /// The number of keys with each status, indexed by [`Status`].
    pub keys: [u64; Status::ALL.len()],
    /// For each source, the number of rows that did not cancel, and their total.
    pub unmatched: Vec<(u64, Totals)>,
    /// For each column, the number of keys in which it differs. The last stands for extra cells.
    pub changed: Vec<u64>,
    /// For each column, the number of cells that are equal only by value.
    pub equal_by_value: Vec<u64>,
    /// The most cells that a judged row has beyond its source's columns.
    pub overflow: usize,
    /// Some verdict would change if the rest of a file showed a column to be of another kind.
    pub leaned_on_sample: bool,
}

impl Counts {
    pub fn new(schema: &Schema) -> Counts {
        Counts {
            keys: Default::default(),
            unmatched: vec![Default::default(); schema.sides.len()],
            changed: vec![0; schema.columns.len() + 1],
            equal_by_value: vec![0; schema.columns.len()],
            overflow: 0,
            leaned_on_sample: false,
        }
    }

    pub fn merged(mut self, other: Counts) -> Result<Counts> {
        add_each(&mut self.keys, &other.keys);
        add_each(&mut self.changed, &other.changed);
        add_each(&mut self.equal_by_value, &other.equal_by_value);
        for ((rows, totals), (more_rows, more_totals)) in
            self.unmatched.iter_mut().zip(other.unmatched)
        {
            *rows += more_rows;
            totals.add_all(&more_totals)?;
        }
        self.overflow = self.overflow.max(other.overflow);
        self.leaned_on_sample |= other.leaned_on_sample;
        Ok(self)
    }
}

fn add_each(counts: &mut [u64], more: &[u64]) {
    for (count, more) in counts.iter_mut().zip(more) {
        *count += more;
    }
}

//! Finds the day from which a new export covers the same ground as the last.
//!
//! Such an export repeats the rows of every day up to the last one's end. A lone row that equals
//! an older one is more likely a posting that was dated back.

use std::collections::BTreeMap;

/// Counts the rows of one side of a report, by their day.
#[derive(Default)]
pub struct Overlap(BTreeMap<i32, DayCount>);

#[derive(Default)]
struct DayCount {
    rows: u64,
    repeated: u64,
}

impl Overlap {
    pub fn count(&mut self, day: i32, is_repeated: bool) {
        let count = self.0.entry(day).or_default();
        count.rows += 1;
        count.repeated += u64::from(is_repeated);
    }

    /// Returns the first day from which most rows are repeated. Some may have been edited since.
    pub fn first_day(&self) -> Option<i32> {
        let (mut rows, mut repeated) = (0, 0);
        let mut first_day = None;
        for (day, count) in self.0.iter().rev() {
            rows += count.rows;
            repeated += count.repeated;
            if count.repeated > 0 && 2 * repeated > rows {
                first_day = Some(*day);
            }
        }
        first_day
    }
}

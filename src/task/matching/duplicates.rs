//! Flags the open rows that were probably entered twice.

use super::hashes::long_hash;
use super::item::{DESCRIPTION_TEXT, Item};

/// A row that reads the same after more days than this is a new payment.
const MOST_DAYS_APART: u32 = 3;
/// Where more rows read the same on different days, that is a habit.
const MOST_ALIKE: usize = 2;

/// Flags each open item that has the side, the amount and the words of one that is matched.
pub fn flag_duplicates(items: &mut [Item], is_taken: &[bool]) {
    if !is_taken.contains(&true) || !is_taken.contains(&false) {
        return;
    }
    let mut order: Vec<(u64, usize)> = items.iter().map(wording).zip(0..).collect();
    order.sort_unstable();
    for alike in order.chunk_by(|a, b| a.0 == b.0) {
        let most_days = if alike.len() <= MOST_ALIKE {
            MOST_DAYS_APART
        } else {
            0
        };
        for neighbours in alike.windows(2) {
            let [a, b] = [neighbours[0].1, neighbours[1].1];
            if is_taken[a] != is_taken[b] && items[a].day.abs_diff(items[b].day) <= most_days {
                let open = if is_taken[a] { b } else { a };
                items[open].trail.is_duplicate = true;
            }
        }
    }
}

/// Returns a hash of all that a second entry would repeat. It may have a new journal number.
fn wording(item: &Item) -> u64 {
    let mut hash = long_hash((item.side.source(), item.amount.to_f64().to_bits()));
    for (position, text) in item.texts().enumerate() {
        let is_serial = position != DESCRIPTION_TEXT && text.iter().any(u8::is_ascii_digit);
        if !is_serial {
            hash = long_hash((hash, text));
        }
    }
    hash
}

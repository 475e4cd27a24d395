//! The ways to group the rows of one side into batches.
//!
//! A *series* is the rows that have something in common, such as a party or a reference. A batch
//! is all of a series' rows on one day, or on a run of days.

use std::ops::Range;
use std::rc::Rc;

use super::window::Window;
use crate::task::matching::hashes::long_hash;
use crate::task::matching::side::ItemSide;

/// The commonest kinds of row are also tried in every combination, as two brands of card are
/// settled together and cheques apart.
const MOST_KINDS_COMBINED: usize = 4;
/// A kind takes part in that if at least one row in this many has it.
const MOST_ROWS_PER_ROW_OF_KIND: usize = 30;
/// This many columns of text are grouped by.
const MOST_TEXTS: usize = 6;

/// What the rows of a series have in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Way {
    Party,
    /// One of their texts.
    Text(usize),
    /// The letters of one of their texts, as `Net pay 1` and `Net pay 2` do.
    Letters(usize),
    Kind,
    /// One of several kinds.
    Kinds,
    Nothing,
}

/// The rows of a series on one day.
pub struct DayTotal {
    pub day: i32,
    pub units: i128,
    /// Its part of the series' rows.
    pub rows: Range<usize>,
}

pub struct Series {
    pub way: Way,
    /// The same in every round.
    pub id: u64,
    /// In order of day.
    pub rows: Rc<[usize]>,
    pub days: Vec<DayTotal>,
}

impl Series {
    /// Returns whether it has several rows on most of its days, as a till does.
    pub fn is_busy(&self) -> bool {
        2 * self.rows.len() >= 3 * self.days.len()
    }

    pub fn new(way: Way, id: u64, rows: Vec<usize>, window: &Window) -> Series {
        let mut days = Vec::new();
        let mut start = 0;
        for of_day in rows.chunk_by(|&a, &b| window.rows[a].day == window.rows[b].day) {
            days.push(DayTotal {
                day: window.rows[of_day[0]].day,
                units: of_day.iter().map(|&row| window.rows[row].units).sum(),
                rows: start..start + of_day.len(),
            });
            start += of_day.len();
        }
        Series {
            way,
            id,
            rows: rows.into(),
            days,
        }
    }
}

impl Window<'_, '_> {
    /// Visits the series of several rows of a side, way by way. No two have the same rows.
    pub fn each_way(&self, side: ItemSide, mut visit: impl FnMut(&[Series])) {
        let open = self.open_rows(side);
        let mut maker = SeriesMaker {
            window: self,
            side,
            seen: Default::default(),
            made: Vec::new(),
        };
        let mut group_by = |maker: &mut SeriesMaker,
                            way: Way,
                            value_of: &dyn Fn(usize) -> Option<u64>| {
            let mut keyed: Vec<(u64, usize)> = open
                .iter()
                .filter_map(|&row| Some((value_of(row)?, row)))
                .collect();
            keyed.sort_unstable();
            for alike in keyed
                .chunk_by(|a, b| a.0 == b.0)
                .filter(|alike| alike.len() > 1)
            {
                maker.add_with_signs(way, alike[0].0, alike.iter().map(|(_, row)| *row).collect());
            }
            visit(&std::mem::take(&mut maker.made));
        };

        group_by(&mut maker, Way::Party, &|row| {
            Some(self.parties.of_row[row] as u64)
        });
        let texts = open
            .first()
            .map_or(0, |&row| self.items[row].texts().count());
        for position in 0..texts.min(MOST_TEXTS) {
            let text_of = |row: usize| self.items[row].texts().nth(position);
            let hash_of = |row, keeps| hash_of_text(text_of(row)?, keeps);
            group_by(&mut maker, Way::Text(position), &|row| {
                hash_of(row, u8::is_ascii_alphanumeric)
            });
            group_by(&mut maker, Way::Letters(position), &|row| {
                hash_of(row, u8::is_ascii_alphabetic)
            });
        }
        group_by(&mut maker, Way::Kind, &|row| {
            Some(self.parties.kinds[row].into())
        });
        group_by(&mut maker, Way::Nothing, &|_| Some(0));
        maker.add_combined_kinds(&open);
        visit(&maker.made);
    }
}

/// Returns a hash of the bytes of a text that count, in any case, or `None` if it has none.
pub fn hash_of_text(text: &[u8], counts: fn(&u8) -> bool) -> Option<u64> {
    let letters = text.iter().filter(|byte| !byte.is_ascii() || counts(byte));
    letters.fold(None, |hash, byte| {
        let hash: u64 = hash.unwrap_or(0) ^ u64::from(byte.to_ascii_lowercase());
        Some(hash.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(23))
    })
}

struct SeriesMaker<'m, 'w, 'r> {
    window: &'m Window<'w, 'r>,
    side: ItemSide,
    /// The hashes of the rows of the series so far.
    seen: foldhash::HashSet<u64>,
    made: Vec<Series>,
}

impl SeriesMaker<'_, '_, '_> {
    /// Adds the series of `rows`, in which refunds are netted, and those of each sign.
    fn add_with_signs(&mut self, way: Way, value: u64, rows: Vec<usize>) {
        let (negative, positive) = rows
            .iter()
            .partition(|&&row| self.window.rows[row].units < 0);
        for (sign, rows) in [rows, negative, positive].into_iter().enumerate() {
            if rows.len() > 1 && self.seen.insert(long_hash(&rows)) {
                let id = long_hash((self.side.source(), way, value, sign));
                self.made.push(Series::new(way, id, rows, self.window));
            }
        }
    }

    fn add_combined_kinds(&mut self, open: &[usize]) {
        let kind_of = |row: &usize| self.window.parties.kinds[*row];
        let mut all: Vec<u32> = open.iter().map(kind_of).collect();
        all.sort_unstable();
        let mut kinds: Vec<&[u32]> = all.chunk_by(|a, b| a == b).collect();
        kinds.retain(|rows| rows.len() > 1 && rows.len() * MOST_ROWS_PER_ROW_OF_KIND >= open.len());
        kinds.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
        kinds.truncate(MOST_KINDS_COMBINED);
        for set in (0..1u32 << kinds.len()).filter(|set| set.count_ones() > 1) {
            let in_set = (0..kinds.len()).filter(|position| set >> position & 1 == 1);
            let mut chosen: Vec<u32> = in_set.map(|position| kinds[position][0]).collect();
            chosen.sort_unstable();
            let window = self.window;
            let rows = open
                .iter()
                .filter(|row| chosen.contains(&window.parties.kinds[**row]));
            self.add_with_signs(Way::Kinds, long_hash(&chosen), rows.copied().collect());
        }
    }
}

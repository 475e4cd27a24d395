//! How much the values of two columns have to do with each other, whatever the order of the rows.

use foldhash::{HashMap, HashSet};

use crate::reading::Kind;
use crate::table::ColumnSample;

/// With fewer cells, two columns may share no value and still be one.
const FEWEST_TELLING_CELLS: usize = 5;
/// A column holds codes if each value stands in this many rows on average.
const LEAST_ROWS_PER_CODE: usize = 4;
const LEAST_SHARED_PERCENT: usize = 20;
const LEAST_SHAPE_PERCENT: usize = 60;

/// What speaks for two columns being one, weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    /// Their values do not rule it out, but only their names can speak for it.
    Possible,
    /// They are of one kind and shape, and too little of them is known to expect more.
    Shape,
    /// They share this many tenths of their values.
    Values(usize),
}

/// What a column's sampled values are like.
pub(super) struct Profile {
    kind: Kind,
    meanings: HashSet<String>,
    /// By shape and number of digits.
    cells_by_shape: HashMap<(String, usize), usize>,
    filled: usize,
    is_whole: bool,
}

impl Profile {
    pub fn of(column: &ColumnSample, is_whole: bool) -> Profile {
        let mut profile = Profile {
            kind: column.kind,
            meanings: HashSet::default(),
            cells_by_shape: HashMap::default(),
            filled: 0,
            is_whole,
        };
        for row in 0..column.cells.len() {
            let meaning = column.meaning(row);
            if !meaning.is_empty() {
                profile.filled += 1;
                let digits = meaning.bytes().filter(u8::is_ascii_digit).count();
                *profile
                    .cells_by_shape
                    .entry((shape_of(&meaning), digits))
                    .or_default() += 1;
                profile.meanings.insert(meaning);
            }
        }
        profile
    }

    /// Returns `None` for two columns that plainly have nothing to do with each other.
    pub fn likeness(&self, other: &Profile) -> Option<Likeness> {
        let counts = [self.meanings.len(), other.meanings.len()];
        let (fewer, more) = (counts[0].min(counts[1]), counts[0].max(counts[1]));
        let are_few = self.filled.min(other.filled) < FEWEST_TELLING_CELLS;
        let are_equally_varied = more <= 2 * fewer;
        // A handful of small numbers is found among any row numbers.
        let has_few_codes = fewer * LEAST_ROWS_PER_CODE < self.filled.min(other.filled);
        if has_few_codes && !are_equally_varied && self.holds_codes() != other.holds_codes() {
            return None;
        }
        let shared = self.meanings.intersection(&other.meanings).count();
        if shared > 0 && shared * 100 >= fewer * LEAST_SHARED_PERCENT {
            return Some(Likeness::Values(20 * shared / (fewer + more)));
        }
        if self.kind != other.kind {
            return None;
        }
        // Even a file's start has most of its codes, but it may have only a few of its days.
        let are_codes = self.kind != Kind::Date && self.holds_codes() && other.holds_codes();
        let may_share_later = !(are_codes || (self.is_whole && other.is_whole));
        if are_few || (may_share_later && self.has_shapes_of(other)) {
            return Some(Likeness::Shape);
        }
        // Amounts and dates may all have changed, and codes may stand for others.
        (self.kind != Kind::Text || (are_codes && are_equally_varied)).then_some(Likeness::Possible)
    }

    fn holds_codes(&self) -> bool {
        self.meanings.len() * LEAST_ROWS_PER_CODE <= self.filled
    }

    fn has_shapes_of(&self, other: &Profile) -> bool {
        let mut common = 0;
        for (shape, cells) in &self.cells_by_shape {
            let theirs = other.cells_by_shape.get(shape).copied().unwrap_or(0);
            common += (cells * other.filled).min(theirs * self.filled);
        }
        common * 100 >= self.filled * other.filled * LEAST_SHAPE_PERCENT
    }
}

/// Returns a text with `9` for each run of digits and `a` for each run of letters.
pub fn shape_of(text: &str) -> String {
    let mut shape = String::new();
    for character in text.chars() {
        let class = match character {
            _ if character.is_numeric() => '9',
            _ if character.is_alphabetic() => 'a',
            mark => mark,
        };
        if !shape.ends_with(class) {
            shape.push(class);
        }
    }
    shape
}

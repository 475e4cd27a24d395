//! The rows that references link, with the keys that they share.

use super::{Forms, ReferenceKey};
use crate::task::matching::item::Item;
use crate::task::matching::sets::DisjointSets;
use crate::task::matching::side::PerSide;

/// A key is rare if neither side has it in more rows than this.
pub const MOST_ROWS_OF_RARE_KEY: usize = 3;

/// A key that several rows have.
pub struct SharedKey {
    /// The positions of its rows, in order of day.
    pub rows: Vec<usize>,
    pub is_rare: bool,
    /// It stands in the texts of several rows of both sides, as the number of a card does.
    pub is_standing: bool,
    /// It is rare and not standing, or else the reference cell of the many rows that have it.
    pub is_reference: bool,
    /// Those of its rows that write it in a form which is trusted.
    pub trusted_rows: Vec<usize>,
    /// It is the reference cell of rows of both sides.
    pub is_own_on_both_sides: bool,
}

pub struct LinkedRows<'a> {
    pub items: Vec<Item<'a>>,
    pub is_taken: Vec<bool>,
    /// Those with the fewest rows come first.
    pub keys: Vec<SharedKey>,
}

impl<'a> LinkedRows<'a> {
    pub fn new(items: Vec<Item<'a>>, forms: &Forms) -> LinkedRows<'a> {
        let mut written: Vec<(ReferenceKey, usize)> = Vec::new();
        for (row, item) in items.iter().enumerate() {
            written.extend(item.reference_keys().map(|key| (key, row)));
        }
        written.sort_by_key(|(key, _)| key.hash);
        let mut keys = Vec::new();
        for alike in written.chunk_by(|(a, _), (b, _)| a.hash == b.hash) {
            if alike.len() > 1 && !alike.iter().all(|(key, _)| key.is_mere_word()) {
                keys.push(SharedKey::new(alike, &items, forms));
            }
        }
        keys.sort_by_key(|key| key.rows.len());
        // A whole reference and its core are two keys of the same rows.
        keys.dedup_by(|later, earlier| {
            let is_same = later.rows == earlier.rows;
            if is_same {
                earlier.is_reference |= later.is_reference;
                if later.trusted_rows.len() > earlier.trusted_rows.len() {
                    earlier.trusted_rows = std::mem::take(&mut later.trusted_rows);
                }
                earlier.is_rare |= later.is_rare;
                earlier.is_standing &= later.is_standing;
                earlier.is_own_on_both_sides |= later.is_own_on_both_sides;
            }
            is_same
        });
        LinkedRows {
            is_taken: vec![false; items.len()],
            items,
            keys,
        }
    }

    /// Returns the positions of a key's rows that are still open.
    pub fn open_rows_of(&self, key: usize) -> Vec<usize> {
        let rows = self.keys[key].rows.iter().copied();
        rows.filter(|&row| !self.is_taken[row]).collect()
    }

    pub fn items_at(&self, rows: &[usize]) -> Vec<Item<'a>> {
        rows.iter().map(|&row| self.items[row]).collect()
    }

    /// Marks rows as matched, and returns their items.
    pub fn take(&mut self, rows: &[usize]) -> Vec<Item<'a>> {
        for &row in rows {
            self.is_taken[row] = true;
        }
        self.items_at(rows)
    }

    /// Returns the sets of open rows that the chosen keys connect across the two sides.
    pub fn connected_by(&self, is_chosen: impl Fn(&SharedKey) -> bool) -> Vec<Vec<usize>> {
        let mut sets = DisjointSets::new(self.items.len());
        for key in (0..self.keys.len()).filter(|&key| is_chosen(&self.keys[key])) {
            let rows = self.open_rows_of(key);
            if rows
                .iter()
                .any(|&row| self.items[row].side != self.items[rows[0]].side)
            {
                for &row in &rows {
                    sets.join(rows[0], row);
                }
            }
        }
        sets.sets_of_several()
    }
}

impl SharedKey {
    fn new(written: &[(ReferenceKey, usize)], items: &[Item], forms: &Forms) -> SharedKey {
        let mut rows = PerSide::<usize>::default();
        let mut own = PerSide::<usize>::default();
        for (key, row) in written {
            rows[items[*row].side] += 1;
            own[items[*row].side] += usize::from(key.is_own_reference());
        }
        let is_reference_of = |rows: usize, own: usize| rows - own <= MOST_ROWS_OF_RARE_KEY;
        let are_counters = matches!(written, [(a, _), (b, _)] if forms.are_counters(*a, *b));
        let is_standing = rows.bank.min(rows.ledger) > 1
            && !written.iter().any(|(key, _)| key.is_in_reference_cell());
        SharedKey {
            is_standing,
            rows: written.iter().map(|(_, row)| *row).collect(),
            is_rare: !is_standing && rows.bank.max(rows.ledger) <= MOST_ROWS_OF_RARE_KEY,
            is_reference: !is_standing
                && is_reference_of(rows.bank, own.bank)
                && is_reference_of(rows.ledger, own.ledger),
            trusted_rows: written
                .iter()
                .filter(|(key, _)| forms.is_trusted(*key) && !are_counters)
                .map(|(_, row)| *row)
                .collect(),
            is_own_on_both_sides: own.bank > 0 && own.ledger > 0,
        }
    }
}

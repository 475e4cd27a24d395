//! What each form of key has been worth in this run.
//!
//! A *form* is a way to write a key: a side, a column, the letters before it and its length. A
//! bank's serial numbers and a ledger's may well overlap, but the amounts of those rows then
//! differ. So the amounts show which forms are references, and which are just numbers.

use super::ReferenceKey;
use crate::task::matching::item::Item;

/// Forms that share a place are counted together.
const PLACES: usize = 1 << 12;
/// A form is trusted unless the amounts agree in less than this share of its keys.
const LEAST_TRUSTED_SHARE: f64 = 0.4;
/// It is proven once they agree in this many, and in this share.
const LEAST_PROVEN_KEYS: u32 = 4;
const LEAST_PROVEN_SHARE: f64 = 0.7;

#[derive(Clone, Copy, Default)]
struct FormCounts {
    keys: u32,
    /// The keys that the other side has too.
    shared: u32,
    /// Those of them whose amounts could be compared, and those whose amounts agreed.
    compared: u32,
    agreed: u32,
}

/// What has come of one key.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyOutcome {
    OneSided,
    /// Both sides have it, but their amounts say nothing, as when a payment names other keys too.
    Shared,
    Differs,
    Agrees,
}

pub struct Forms(Vec<FormCounts>);

impl Default for Forms {
    fn default() -> Forms {
        Forms(vec![FormCounts::default(); PLACES])
    }
}

impl Forms {
    pub(super) fn count(&mut self, key: ReferenceKey, outcome: KeyOutcome) {
        let counts = &mut self.0[usize::from(key.form) % PLACES];
        counts.keys += 1;
        counts.shared += u32::from(outcome != KeyOutcome::OneSided);
        counts.compared += u32::from(matches!(outcome, KeyOutcome::Differs | KeyOutcome::Agrees));
        counts.agreed += u32::from(outcome == KeyOutcome::Agrees);
    }

    pub(super) fn add_all(&mut self, other: &Forms) {
        for (counts, more) in self.0.iter_mut().zip(&other.0) {
            counts.keys += more.keys;
            counts.shared += more.shared;
            counts.compared += more.compared;
            counts.agreed += more.agreed;
        }
    }

    fn of(&self, key: ReferenceKey) -> FormCounts {
        self.0[usize::from(key.form) % PLACES]
    }

    /// Returns whether nothing speaks against taking keys of this form for references.
    pub(super) fn is_trusted(&self, key: ReferenceKey) -> bool {
        let counts = self.of(key);
        f64::from(counts.agreed + 1) >= LEAST_TRUSTED_SHARE * f64::from(counts.compared + 1)
    }

    /// Returns whether keys of this form have often brought equal amounts together.
    pub(super) fn is_proven(&self, key: ReferenceKey) -> bool {
        let counts = self.of(key);
        counts.agreed >= LEAST_PROVEN_KEYS
            && f64::from(counts.agreed) >= LEAST_PROVEN_SHARE * f64::from(counts.compared)
    }

    /// Returns whether two keys look like each system's own IDs, and have not proved to be more.
    pub(super) fn are_counters(&self, a: ReferenceKey, b: ReferenceKey) -> bool {
        a.is_of_another_counter_than(b) && !(self.is_proven(a) && self.is_proven(b))
    }

    /// Returns the set of a row's texts whose numbers have all turned out to be no references.
    pub fn texts_of_serial_numbers(&self, item: &Item) -> u32 {
        let mut distrusted = 0;
        let mut trusted = 0;
        for key in item.reference_keys().filter(|key| !key.is_own_reference()) {
            let texts = if self.is_trusted(key) {
                &mut trusted
            } else {
                &mut distrusted
            };
            *texts |= 1 << key.text;
        }
        distrusted & !trusted
    }

    /// Returns whether a row has a key of a form that the other side usually has too.
    pub fn has_known_reference(&self, item: &Item) -> bool {
        item.reference_keys().any(|key| {
            let counts = self.of(key);
            counts.agreed > 0
                && f64::from(counts.shared) >= LEAST_TRUSTED_SHARE * f64::from(counts.keys)
                && self.is_trusted(key)
        })
    }

    /// Returns whether two rows have numbers of one series of cheques or invoices, as far as their
    /// spelling and the other rows of their forms show.
    pub fn are_of_one_series(&self, a: &Item, b: &Item) -> bool {
        let may_be_shared = |key: &ReferenceKey| {
            let counts = self.of(*key);
            counts.keys < LEAST_PROVEN_KEYS || counts.agreed > 0
        };
        a.reference_keys().filter(may_be_shared).any(|of_a| {
            b.reference_keys()
                .filter(may_be_shared)
                .any(|of_b| of_a.is_of_one_series_with(of_b))
        })
    }

    /// Returns the keys of `a` and of `b` that are one reference, if there are any.
    pub fn shared_reference(&self, a: &Item, b: &Item) -> Option<[ReferenceKey; 2]> {
        for of_a in a.reference_keys().filter(|key| self.is_trusted(*key)) {
            for of_b in b.reference_keys().filter(|key| key.hash == of_a.hash) {
                let are_mere_words = of_a.is_mere_word() && of_b.is_mere_word();
                if self.is_trusted(of_b) && !are_mere_words && !self.are_counters(of_a, of_b) {
                    return Some([of_a, of_b]);
                }
            }
        }
        None
    }
}

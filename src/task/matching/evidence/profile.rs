//! A row, with what its texts say about it.

use super::Background;
use crate::task::matching::hashes::{long_hash, short_hash};
use crate::task::matching::item::{FIRST_OTHER_TEXT, Item, REFERENCE_TEXT};
use crate::task::matching::names::{Name, WordClass};
use crate::task::matching::trail::Claim;

/// A row is known to the companions by this many of its words.
const MOST_LINK_WORDS: usize = 8;

/// The rows that one row is like. What has held for those is expected of it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Context {
    /// Stands for the first word of its texts, such as `CARD` or `Cheque`.
    pub kind: u32,
    /// Stands for the name of the other party.
    pub party: u32,
    /// Stands for the party and the amount.
    pub payment: u32,
}

pub struct Profile<'i> {
    pub item: Item<'i>,
    pub name: Name,
    pub context: Context,
    /// The words that may go with words of the other side.
    pub link_words: Vec<u32>,
    /// It has a reference of a form that the other side uses too.
    pub has_known_reference: bool,
    /// Equal for rows of one side and amount that nothing but serial numbers tells apart.
    pub wording: u64,
    /// Stands for its side, day, texts and amount.
    pub fingerprint: u64,
}

impl<'i> Profile<'i> {
    pub(super) fn of(item: Item<'i>, background: &Background) -> Profile<'i> {
        let rarity = background.rarity;
        let mut name = Name::of(item.texts());
        name.ignore(|word| {
            usize::from(word.text) >= FIRST_OTHER_TEXT
                && rarity.is_everywhere(word, item.side)
                && !rarity.is_used_by(word, item.side.other())
        });
        let serial_texts = background.forms.texts_of_serial_numbers(&item);
        name.ignore_numbers(|word| {
            serial_texts >> word.text & 1 == 1 && !rarity.recurs(word, item.side)
        });
        let has_known_reference = background.forms.has_known_reference(&item);
        let link = if item.trail.claim == Claim::Nothing {
            0
        } else {
            item.trail.link
        };
        let mut wording = long_hash((link, item.trail.claim as u8, has_known_reference));
        let mut link_words = Vec::with_capacity(MOST_LINK_WORDS);
        for word in &name.words {
            let is_one_off = word.class == WordClass::Number && !rarity.recurs(word, item.side);
            if is_one_off || word.class == WordClass::Ignored {
                continue;
            }
            if word.class != WordClass::Minor || usize::from(word.text) != REFERENCE_TEXT {
                wording = long_hash((wording, word.hash));
            }
            let is_telling = !matches!(word.class, WordClass::Initial | WordClass::Minor);
            if is_telling && link_words.len() < MOST_LINK_WORDS && !link_words.contains(&word.hash)
            {
                link_words.push(word.hash);
            }
        }
        Profile {
            context: Context::of(&item, &name, background),
            fingerprint: long_hash((item.sort_key(), item.amount.to_f64().to_bits())),
            item,
            name,
            link_words,
            has_known_reference,
            wording,
        }
    }
}

impl Profile<'_> {
    /// Leaves out the numbers that are this row's own, so that it can stand for its party.
    pub fn ignore_own_numbers(&mut self, background: &Background) {
        let side = self.item.side;
        self.name
            .ignore_numbers(|word| !background.rarity.recurs(word, side));
    }

    pub(super) fn shares_key_with(&self, other: &Profile) -> bool {
        let mut keys = self.item.reference_keys();
        keys.any(|key| {
            other
                .item
                .reference_keys()
                .any(|other| other.hash == key.hash)
        })
    }
}

impl Context {
    fn of(item: &Item, name: &Name, background: &Background) -> Context {
        let rarity = background.rarity;
        let party_text = background.party_texts[item.side];
        // Sums do not depend on the order of the words.
        let mut of_column = 0u32;
        let mut of_known_names = 0u32;
        let mut of_all = 0u32;
        let mut kind = None;
        for (position, word) in name.words.iter().enumerate() {
            if !matches!(word.class, WordClass::Name | WordClass::Generic) {
                continue;
            }
            kind = kind.or(Some(word.hash));
            if Some(usize::from(word.text)) == party_text {
                of_column = of_column.wrapping_add(word.hash);
            }
            if name.is_repeat(position) {
                continue;
            }
            of_all = of_all.wrapping_add(word.hash);
            if word.class == WordClass::Name
                && (rarity.recurs(word, item.side) || rarity.is_used_by(word, item.side.other()))
            {
                of_known_names = of_known_names.wrapping_add(word.hash);
            }
        }
        let party = [of_column, of_known_names, of_all]
            .into_iter()
            .find(|sum| *sum != 0);
        Context {
            kind: short_hash((item.side.source(), "kind", kind)),
            party: short_hash((item.side.source(), "party", party)),
            payment: short_hash((item.side.source(), party, item.amount.to_f64().to_bits())),
        }
    }
}

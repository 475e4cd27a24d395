//! How alike the names of two rows are.

use super::name::{Name, Word};
use super::rarity::Rarity;
use super::words::WordClass;
use crate::task::matching::side::ItemSide;

/// A word is in another row if this share of its trigrams is.
const LEAST_SHARE_OF_TRIGRAMS: f32 = 0.6;
/// A shorter word needs all its trigrams.
const LEAST_LETTERS_TO_DIFFER: u8 = 5;
/// What a word counts for that is cut off or spelled otherwise, beside one that is the same.
const WEIGHT_IF_INEXACT: f32 = 0.75;
/// About one first name in ten starts with a given letter.
const RARITY_OF_INITIAL: f32 = 2.2;
/// Generic words, short numbers and months add no more than this each.
const MOST_RARITY_OF_LESSER_WORD: f32 = 4.0;
/// From this rarity on, what two rows share is their party, whatever else they say.
const RARITY_OF_A_PARTY: f32 = 4.0;
/// More adds nothing, and would overflow.
const MOST_RARITY: f32 = 24.0;

/// How far two rows name the same party.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    /// Both have names, and share none.
    Strangers,
    /// They share a word, and differ in another, as `Alder Foods` and `Alder Print` do.
    Partial,
    Full,
}

#[derive(Debug, Clone, Copy)]
pub struct Likeness {
    /// `None` if either row names nobody.
    pub agreement: Option<Agreement>,
    /// The rarity of all that they share.
    pub rarity: f32,
    /// The set of the ledger's words that the bank's row has too: names, and numbers beside them.
    pub shared_words: u32,
    /// Each row lacks a name of the other that its own file has elsewhere.
    pub both_name_others: bool,
}

impl Likeness {
    /// `rare_in` is the side whose rows rarity is counted among. `None` takes the stricter.
    pub fn of(bank: &Name, ledger: &Name, rarity: &Rarity, rare_in: Option<ItemSide>) -> Likeness {
        let weigher = Weigher { rarity, rare_in };
        let mut of_bank = weigher.find_words(bank, ledger);
        let mut of_ledger = weigher.find_words(ledger, bank);
        let initials = find_initials(&mut of_bank, &mut of_ledger)
            + find_initials(&mut of_ledger, &mut of_bank);
        let slips = find_slips(&mut of_bank, &mut of_ledger);
        let shared_rarity = of_bank.rarity.max(of_ledger.rarity);

        let agreement = weigher.agreement(&of_bank, &of_ledger, shared_rarity);
        let lesser = weigher
            .lesser_words(&of_bank)
            .min(weigher.lesser_words(&of_ledger));
        Likeness {
            agreement,
            rarity: (shared_rarity + initials + slips + lesser).min(MOST_RARITY),
            shared_words: of_ledger.words_to_quote(),
            both_name_others: agreement < Some(Agreement::Full)
                && of_bank.lacks_name_used_by(ItemSide::Ledger, rarity)
                && of_ledger.lacks_name_used_by(ItemSide::Bank, rarity),
        }
    }
}

fn has_names(name: &Name) -> bool {
    name.words.iter().any(|word| word.class == WordClass::Name)
}

/// Which words of one row stand in the other.
struct Found<'n> {
    name: &'n Name,
    /// The set of them all.
    words: u32,
    /// The set of those that are names or numbers, without repeats.
    names: u32,
    /// The rarity of those.
    rarity: f32,
}

impl Found<'_> {
    fn has(&self, position: usize) -> bool {
        self.words >> position & 1 == 1
    }

    /// Returns the positions of the words that were not found, and stand beside a name that was.
    fn missing_beside_name(&self) -> impl Iterator<Item = usize> {
        (0..self.name.words.len()).filter(|&position| {
            let mut neighbours = self.name.neighbours(position);
            !self.has(position) && neighbours.any(|other| self.names >> other & 1 == 1)
        })
    }

    fn words_to_quote(&self) -> u32 {
        let mut words = self.names;
        for position in self.short_numbers_beside_name() {
            words |= self.words & (1 << position);
        }
        words
    }

    fn has_any_of(&self, class: WordClass) -> bool {
        let mut words = self.name.words.iter().enumerate();
        words.any(|(position, word)| word.class == class && self.has(position))
    }

    /// Returns whether it has found a number that many payments have, as that of a card.
    fn has_recurring_number(&self, rarity: &Rarity) -> bool {
        self.name.words.iter().enumerate().any(|(position, word)| {
            word.class == WordClass::Number
                && self.has(position)
                && rarity.recurs(word, ItemSide::Bank)
        })
    }

    fn lacks_name_used_by(&self, side: ItemSide, rarity: &Rarity) -> bool {
        self.name.words.iter().enumerate().any(|(position, word)| {
            word.class == WordClass::Name && !self.has(position) && rarity.is_used_by(word, side)
        })
    }

    /// Returns the positions of numbers such as that in `Flat 12`, but not of those in a date.
    fn short_numbers_beside_name(&self) -> impl Iterator<Item = usize> {
        let words = &self.name.words;
        (0..words.len()).filter(move |&position| {
            let word = &words[position];
            let neighbours = || self.name.neighbours(position);
            word.class == WordClass::Minor
                && word.initial.is_ascii_digit()
                && word.letter_count <= 2
                && neighbours().any(|other| other < position && self.names >> other & 1 == 1)
                && neighbours().all(|other| words[other].class != WordClass::Minor)
        })
    }

    fn differs_in_short_number(&self) -> bool {
        self.short_numbers_beside_name()
            .any(|position| !self.has(position))
    }

    fn differs_beside_name(&self, rarity: &Rarity) -> bool {
        self.missing_beside_name().any(|position| {
            let word = &self.name.words[position];
            word.class == WordClass::Initial
                || (word.class == WordClass::Name && !rarity.is_boilerplate(word))
        })
    }
}

struct Weigher<'r> {
    rarity: &'r Rarity,
    rare_in: Option<ItemSide>,
}

impl Weigher<'_> {
    fn agreement(&self, bank: &Found, ledger: &Found, shared_rarity: f32) -> Option<Agreement> {
        let in_both = |holds: &dyn Fn(&Found) -> bool| holds(bank) && holds(ledger);
        let have_names = in_both(&|found| has_names(found.name));
        if bank.names | ledger.names == 0 {
            return have_names.then_some(Agreement::Strangers);
        }
        let differs_beside = in_both(&|found| found.differs_beside_name(self.rarity));
        let differs_in_rarer = shared_rarity < RARITY_OF_A_PARTY
            && in_both(&|found| self.lacks_rarer_name(found, shared_rarity));
        let differs_in_number = in_both(&|found| found.differs_in_short_number());
        let is_card_alone = have_names
            && in_both(&|found| !found.has_any_of(WordClass::Name))
            && bank.has_recurring_number(self.rarity);
        if differs_beside || differs_in_rarer || differs_in_number || is_card_alone {
            Some(Agreement::Partial)
        } else {
            Some(Agreement::Full)
        }
    }

    fn find_words<'n>(&self, name: &'n Name, other: &Name) -> Found<'n> {
        let mut found = Found {
            name,
            words: 0,
            names: 0,
            rarity: 0.0,
        };
        for (position, word) in name.words.iter().enumerate() {
            let is_name = matches!(word.class, WordClass::Name | WordClass::Number);
            if word.class == WordClass::Ignored {
                continue;
            }
            let rarity = if !other.has(word.hash) {
                self.rarity_by_trigrams(name, word, other)
                    .or_else(|| self.rarity_by_consonants(word, other))
            } else if is_name {
                Some(self.rarity.of_word(word, self.rare_in))
            } else {
                Some(0.0)
            };
            let Some(rarity) = rarity else {
                continue;
            };
            found.words |= 1 << position;
            if is_name && !name.is_repeat(position) {
                found.names |= 1 << position;
                found.rarity += rarity;
            }
        }
        found
    }

    /// Returns the rarity of a word that stands in `other` within a longer one, or nearly so.
    fn rarity_by_trigrams(&self, name: &Name, word: &Word, other: &Name) -> Option<f32> {
        let trigrams = name.trigrams_of(word);
        if trigrams.len() < 2 {
            return None;
        }
        let shared = || trigrams.iter().filter(|one| other.trigrams.contains(one));
        let share = shared().count() as f32 / trigrams.len() as f32;
        let may_differ = word.letter_count >= LEAST_LETTERS_TO_DIFFER;
        if share
            < if may_differ {
                LEAST_SHARE_OF_TRIGRAMS
            } else {
                1.0
            }
        {
            return None;
        }
        // A word's trigrams come and go together, so the rarest stands for them all.
        let rarities = shared().map(|trigram| self.rarity.of_trigram(*trigram, self.rare_in));
        Some(WEIGHT_IF_INEXACT * share * rarities.fold(0.0, f32::max))
    }

    fn rarity_by_consonants(&self, word: &Word, other: &Name) -> Option<f32> {
        let alike = other
            .words
            .iter()
            .find(|alike| word.is_contraction_with(alike))?;
        let rarities = [word, alike].map(|word| self.rarity.of_word(word, self.rare_in));
        Some(WEIGHT_IF_INEXACT * rarities[0].min(rarities[1]))
    }

    /// Returns whether a name that was not found is clearly rarer than all that was.
    fn lacks_rarer_name(&self, found: &Found, shared_rarity: f32) -> bool {
        found.name.words.iter().enumerate().any(|(position, word)| {
            word.class == WordClass::Name
                && !found.has(position)
                && self.rarity.of_word(word, self.rare_in) > shared_rarity + 1.0
        })
    }

    /// Returns the rarity of the generic words that were found, and of minor ones beside others.
    fn lesser_words(&self, found: &Found) -> f32 {
        let name = found.name;
        let mut rarest_generic = 0.0f32;
        let mut of_minor = 0.0;
        for (position, word) in name.words.iter().enumerate() {
            if !found.has(position) || name.is_repeat(position) {
                continue;
            }
            let rarity = || {
                self.rarity
                    .of_word(word, self.rare_in)
                    .min(MOST_RARITY_OF_LESSER_WORD)
            };
            let is_beside_found = || name.neighbours(position).any(|other| found.has(other));
            match word.class {
                WordClass::Generic => rarest_generic = rarest_generic.max(rarity()),
                WordClass::Minor | WordClass::Initial if is_beside_found() => of_minor += rarity(),
                _ => {}
            }
        }
        rarest_generic + of_minor
    }
}

/// Takes `Stel` in `Taylor Stel` for `Steel` in `Taylor Steel`, and returns the rarity that this
/// adds.
fn find_slips(a: &mut Found, b: &mut Found) -> f32 {
    let is_name =
        |found: &Found, position: usize| found.name.words[position].class == WordClass::Name;
    let slip = a
        .missing_beside_name()
        .filter(|&in_a| is_name(a, in_a))
        .find_map(|in_a| {
            let is_slip = |&in_b: &usize| {
                is_name(b, in_b) && a.name.words[in_a].is_slip_for(&b.name.words[in_b])
            };
            Some((in_a, b.missing_beside_name().find(is_slip)?))
        });
    let Some((in_a, in_b)) = slip else {
        return 0.0;
    };
    a.words |= 1 << in_a;
    b.words |= 1 << in_b;
    RARITY_OF_INITIAL
}

/// Takes `J` in `J Smith` for `John` in `John Smith`, and `Opt` for `Optics`, and returns the
/// rarity that this adds.
fn find_initials(short: &mut Found, long: &mut Found) -> f32 {
    let mut added = 0.0;
    for (position, word) in short.name.words.iter().enumerate() {
        let is_cut_off = short.names >> position & 1 == 1 && !long.name.has(word.hash);
        let is_initial = word.letter_count <= 2
            && matches!(word.class, WordClass::Name | WordClass::Initial)
            && short
                .missing_beside_name()
                .any(|missing| missing == position);
        if !is_initial && !is_cut_off {
            continue;
        }
        let starts_alike = |&other: &usize| long.name.words[other].initial == word.initial;
        let Some(other) = long.missing_beside_name().find(starts_alike) else {
            continue;
        };
        short.words |= 1 << position;
        long.words |= 1 << other;
        if is_initial {
            added = RARITY_OF_INITIAL;
        }
    }
    added
}

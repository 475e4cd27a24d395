//! Says whether the words of a ledger row show it to be the posting of a carried item.

use std::sync::LazyLock;

use crate::task::matching::decisions::Decisions;
use crate::task::matching::item::Item;
use crate::task::matching::names::{Name, WordClass};
use crate::task::matching::references::ReferenceKey;
use crate::task::matching::rules::{Categories, FoldedTexts, Phrase};
use crate::value::{date_of_day, month_number};

/// Words for a fee, a write-off, an exchange difference, a discount or a correction.
const ADJUSTMENT_WORDS: &str = "fee fees charge charges commission write writeoff writeoffs \
    written exchange fx forex loss losses gain gains difference differences diff variance rounding \
    discount discounts correction corrections corrected adjustment adjustments adj underpayment \
    overpayment shortfall gebühr gebühren bankgebühr bankgebühren spesen bankspesen skonto rabatt \
    differenz kursdifferenz kursverlust kursgewinn rundung korrektur ausbuchung abschreibung frais \
    écart escompte arrondi perte régularisation comisión comisiones descuento diferencia ajuste \
    redondeo commissione commissioni sconto differenza rettifica abbuono bankkosten korting \
    verschil koersverschil correctie afboeking tarifa desconto diferença 手数料 手续费 수수료";

static ADJUSTMENTS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let words = ADJUSTMENT_WORDS.split_whitespace();
    let words = words.flat_map(|word| name_of(word.as_bytes()).words);
    words.map(|word| word.hash).collect()
});

/// Knows the categories of items, from their notes and from the rules.
#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub decisions: &'a Decisions,
    pub categories: &'a Categories,
}

impl<'a> Wording<'a> {
    pub fn category_of(&self, item: &Item) -> Option<&'a str> {
        let own = self.decisions.note(&item.name());
        let own = own.map(|note| note.category.trim());
        own.filter(|category| !category.is_empty())
            .or_else(|| self.categories.of(item))
    }

    /// Returns whether a posting has a carried item's category, in its texts or as its own.
    pub fn names_category(&self, posting: &Item, carried: &Item) -> bool {
        self.category_of(carried).is_some_and(|category| {
            has_phrase(posting, category) || self.category_of(posting) == Some(category)
        })
    }

    /// Returns whether anything but its amount says that a row posts a difference.
    pub fn explains(&self, posting: &Item, difference: &Item) -> bool {
        is_adjustment(posting)
            || share_reference(posting, difference)
            || share_name(posting, difference)
            || self.names_category(posting, difference)
    }
}

/// Returns whether a posting has a carried item's description in some text, as the entries to post
/// do, or its words, or names the invoice or cheque that a difference names.
pub fn quotes(posting: &Item, carried: &Item) -> bool {
    has_phrase(posting, &String::from_utf8_lossy(carried.description()))
        || has_same_words(posting, carried)
        || (carried.is_difference() && share_document(posting, carried))
}

/// Returns whether a posting says that it is for the earlier month of a carried item, as
/// `Bank charges March` does in April. An item that names another month itself is for that one.
pub fn names_month_of(posting: &Item, carried: &Item) -> bool {
    let month_of = |item: &Item| date_of_day(item.day).month() as u32;
    let month = month_of(carried);
    month != month_of(posting)
        && named_months(posting) == [month]
        && named_months(carried).iter().all(|named| *named == month)
}

fn named_months(item: &Item) -> Vec<u32> {
    let mut months = Vec::new();
    for text in item.texts().map(String::from_utf8_lossy) {
        months.extend(
            text.split(|letter: char| !letter.is_alphabetic())
                .filter_map(month_number),
        );
    }
    months.dedup();
    months
}

/// The posting may leave out the bank's numbers, but may not have others.
pub fn has_same_words(posting: &Item, carried: &Item) -> bool {
    let posted = name_of(posting.description());
    let banked = name_of(carried.description());
    let mut needed = banked.words.iter();
    !posted.words.is_empty()
        && posted.words.iter().all(|word| banked.has(word.hash))
        && needed.all(|word| word.class == WordClass::Number || posted.has(word.hash))
}

/// Returns whether it has a word for a fee, a write-off or the like.
pub fn is_adjustment(item: &Item) -> bool {
    let words = Name::of(item.texts()).words;
    words.iter().any(|word| ADJUSTMENTS.contains(&word.hash))
}

/// Returns whether its description says more than what kind of payment it is.
pub fn has_name(item: &Item) -> bool {
    let words = name_of(item.description()).words;
    words.iter().any(|word| word.class == WordClass::Name)
}

/// Of a carried item's other texts, such as a type or a branch, any row might have a word.
pub fn share_name(posting: &Item, other: &Item) -> bool {
    let posted = Name::of(posting.texts());
    let words = name_of(other.description()).words;
    let mut names = words.iter().filter(|word| word.class == WordClass::Name);
    names.any(|word| posted.has(word.hash))
}

/// Returns whether any of their texts have a name in common.
pub fn share_any_name(posting: &Item, other: &Item) -> bool {
    let posted = Name::of(posting.texts());
    let words = Name::of(other.texts()).words;
    words
        .iter()
        .any(|word| word.class == WordClass::Name && posted.has(word.hash))
}

pub fn share_reference(posting: &Item, other: &Item) -> bool {
    let reference = posting.reference();
    (!reference.is_empty() && reference == other.reference()) || share_document(posting, other)
}

fn share_document(posting: &Item, other: &Item) -> bool {
    let is_named = |key: ReferenceKey| other.reference_keys().any(|own| own.hash == key.hash);
    let mut documents = posting.reference_keys().filter(|key| key.is_of_document());
    documents.any(is_named)
}

/// Returns whether a row names an invoice or a cheque, and so is likely a payment of its own.
pub fn is_document(item: &Item) -> bool {
    !item.is_difference() && item.reference_keys().any(ReferenceKey::is_of_document)
}

fn has_phrase(item: &Item, words: &str) -> bool {
    let phrase = Phrase::new(words);
    let mut texts = FoldedTexts::default();
    texts.fill(item.texts());
    !phrase.is_empty() && phrase.is_in(&texts)
}

fn name_of(text: &[u8]) -> Name {
    Name::of(std::iter::once(text))
}

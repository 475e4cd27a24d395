//! Tells the verb in `I will order 3` from the entity type in `will order 3 be deleted?`.

use super::context::counts_next_word;
use super::tokens::Line;
use super::vocabulary as words;

/// Nobody orders a quantity of more digits than this without saying of what.
const MOST_QUANTITY_DIGITS: usize = 4;

/// Returns whether the word before `index` is used as a verb, so that a quantity follows it.
pub fn follows_verb(line: &Line, index: usize) -> bool {
    let word = word_joined_before(line, index).to_lowercase();
    let without_prefix = word.rsplit('-').next().unwrap_or_default();
    if !words::ALSO_VERBS.has_noun(without_prefix) {
        return false;
    }
    let mut phrase_start = index - 1;
    while words::ADVERBS.has(&word_joined_before(line, phrase_start)) {
        phrase_start -= 1;
    }
    let lead = word_joined_before(line, phrase_start);
    if words::SUBJECTS.has(&lead) {
        return true;
    }
    // Only a subject leads to a verb that ends in `s`.
    if word.ends_with('s') {
        return false;
    }
    let has_quantity =
        counts_next_word(line, index) || words::AFTER_QUANTITY.has(line.word_after(index));
    if lead.is_empty() {
        return words::AFTER_QUANTITY.has(line.word_after(index));
    }
    let before_lead = word_joined_before(line, phrase_start - 1);
    let starts_clause = before_lead.is_empty() || words::CLAUSE_STARTS.has(&before_lead);
    if lead.eq_ignore_ascii_case("to") {
        let digits = line.tokens.get(index).map_or(0, |token| token.text.len());
        !words::BEFORE_TO_NOUN.has(&before_lead) && (has_quantity || digits <= MOST_QUANTITY_DIGITS)
    } else if words::MODALS.has(&lead) {
        !starts_clause || has_quantity
    } else if words::SUBJECTS_OR_OBJECTS.has(&lead) {
        starts_clause || words::MODALS.has(&before_lead)
    } else {
        lead.ends_with("'ll") || lead.ends_with("'d")
    }
}

/// Returns the word before `index` with plain apostrophes, or an empty text if a mark parts them.
fn word_joined_before(line: &Line, index: usize) -> String {
    if !line.gap(index).trim().is_empty() {
        return String::new();
    }
    line.word_before(index, 1).replace('’', "'")
}

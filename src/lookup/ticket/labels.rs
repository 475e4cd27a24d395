//! Reads what the words before a value call it, as in `order #45`, `user_id=7` or `/orders/45`.

use super::Reason;
use super::known::Known;
use super::tokens::Line;
use super::vocabulary::{self as words, is_form_of};

/// A label is sought this many words back, which is enough for `order with ID number 45`.
const MOST_LABEL_WORDS: usize = 4;

/// What a ticket calls a value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Label<'a> {
    /// An ID, of this entity type if the ticket names one.
    Id {
        entity: Option<&'a str>,
        is_plural: bool,
    },
    /// Something that is not asked about.
    Other(Reason),
}

impl<'a> Label<'a> {
    pub fn entity(self) -> Option<&'a str> {
        match self {
            Label::Id { entity, .. } => entity,
            Label::Other(_) => None,
        }
    }

    pub fn is_plural(self) -> bool {
        matches!(self, Label::Id { is_plural, .. } if is_plural)
    }
}

/// Returns the label of the word at `index`. Past the last word, it is that of what comes next.
pub fn label_at<'a>(line: &Line, index: usize, known: &Known<'a>) -> Option<Label<'a>> {
    let is_inner = line.tokens.get(index).is_some_and(|token| token.is_inner);
    let mut says_id = line.gap(index).ends_with('#') && !is_inner;
    let mut is_plural = false;
    for position in (0..index).rev().take(MOST_LABEL_WORDS) {
        let word = &line.tokens[position].text;
        let gap = line.gap(position + 1);
        if !is_inner && ends_phrase(word, gap) {
            break;
        }
        if is_link(line, position) {
            continue;
        }
        let mut parts = parts_of(word);
        let part_count = parts.len();
        while let Some(last) = parts.pop_if(|last| is_id_word(last)) {
            says_id |= words::ID.has(&last);
            is_plural |= last.ends_with('s');
        }
        if parts.is_empty() && part_count > 0 {
            continue;
        }
        if let Some(label) = label_of_name(&parts, is_plural, known) {
            return Some(label);
        }
        // A program's key says exactly what its value is: `request_id=45`, `"retries": 3`.
        let is_key = position + 1 == index && is_after_key(gap);
        if is_key || parts.len() < part_count {
            return Some(Label::Other(Reason::OtherKind));
        }
        break;
    }
    if !says_id {
        return None;
    }
    let stated_type = type_stated_after(line, index, known);
    Some(stated_type.unwrap_or(Label::Id {
        entity: None,
        is_plural,
    }))
}

/// Returns the label that a line gives to the lines below it, as `These orders are gone:` does.
pub fn heading_of<'a>(line: &Line, known: &Known<'a>) -> Option<Label<'a>> {
    let at_end = label_at(line, line.tokens.len(), known);
    let is_only_id = matches!(at_end, None | Some(Label::Id { entity: None, .. }));
    if !is_only_id || !line.end.trim_end().ends_with([':', '?']) {
        return at_end;
    }
    let mut named = Vec::new();
    for token in &line.tokens {
        let parts = parts_of(&token.text);
        let is_phone = words::PHONE.has(&token.text);
        if (token.text.ends_with('s') || is_phone)
            && !words::COMMON.has(&token.text)
            && let Some(label) = label_of_name(&parts, true, known)
            && !named.contains(&label)
        {
            named.push(label);
        }
    }
    match named[..] {
        [only] => Some(only),
        _ => at_end,
    }
}

/// Returns the entity type that a word such as `Orders` or `salesOrder` names.
pub fn entity_named<'a>(word: &str, known: &Known<'a>) -> Option<&'a str> {
    label_of_name(&parts_of(word), false, known)?.entity()
}

/// Returns whether a gap is that between a key and its value, in a query, a log or JSON.
pub fn is_after_key(gap: &str) -> bool {
    gap.starts_with('=') || gap.starts_with("\":") || gap.starts_with("':")
}

pub fn is_id_word(word: &str) -> bool {
    words::ID.has(word) || words::NUMBER.has(word)
}

/// Returns what a name says of a value. The name is given as its parts, without any `id`.
fn label_of_name<'a>(parts: &[String], is_plural: bool, known: &Known<'a>) -> Option<Label<'a>> {
    let noun = parts.last()?;
    if let Some(entity) = entity_ending(parts, known) {
        if known.sets_of(Some(entity)).next().is_none() {
            return Some(Label::Other(Reason::OtherKind));
        }
        return Some(Label::Id {
            entity: Some(entity),
            is_plural: is_plural || noun.ends_with('s'),
        });
    }
    let reason = if words::PHONE.has(noun) {
        Reason::Phone
    } else if words::MONEY.has(noun) {
        Reason::Amount
    } else if words::QUANTITY.has(noun) {
        Reason::Count
    } else if words::VERSION.has(noun) {
        Reason::Version
    } else if words::MONTHS.has(noun) {
        Reason::Date
    } else if words::NUMBERED_THINGS.has_noun(noun) {
        Reason::OtherKind
    } else {
        return None;
    };
    Some(Label::Other(reason))
}

/// Returns the entity type in which a name ends, or else the only one that is a synonym of it.
fn entity_ending<'a>(parts: &[String], known: &Known<'a>) -> Option<&'a str> {
    // The longest ending comes first, so that `sales_order` is not taken for `order`.
    for start in 0..parts.len() {
        let ending = parts[start..].concat();
        for entity in &known.entities {
            let name = bare_name(entity);
            if is_form_of(&ending, &name) || is_form_of(&name, &ending) {
                return Some(entity);
            }
        }
    }
    let noun = parts.last()?;
    let synonyms = words::SYNONYMS.iter().find(|list| list.has_noun(noun))?;
    let entities = known.entities.iter();
    let mut alike = entities.filter(|entity| synonyms.has_noun(&bare_name(entity)));
    let first = alike.next()?;
    alike.next().is_none().then_some(first)
}

/// Returns an entity type as one lower-case word: `sales_order_id` becomes `salesorder`.
fn bare_name(entity: &str) -> String {
    let mut parts = parts_of(entity);
    if parts.len() > 1 {
        parts.pop_if(|last| words::ID.has(last));
    }
    parts.concat()
}

/// Returns the label that follows an ID in a record, as in `{"id": 45, "type": "order"}`.
fn type_stated_after<'a>(line: &Line, index: usize, known: &Known<'a>) -> Option<Label<'a>> {
    let [key, value] = line.tokens.get(index + 1..index + 3)? else {
        return None;
    };
    if !words::TYPE_KEYS.has(&key.text) || key.gap.contains('}') || !is_after_key(&value.gap) {
        return None;
    }
    label_of_name(&parts_of(&value.text), false, known)
}

/// Returns whether the gap after a word parts it from what follows, as in `my order. 3 weeks`.
fn ends_phrase(word: &str, gap: &str) -> bool {
    let is_abbreviation = words::NUMBER.has(word) && gap.starts_with('.');
    let is_between_fields = gap.starts_with("\",") && gap.ends_with('"');
    !is_abbreviation && !is_between_fields && gap.contains(['.', ',', ';', '!', '?', ')', '}', ']'])
}

fn is_link(line: &Line, position: usize) -> bool {
    words::LINKS.has(&line.tokens[position].text)
        && (is_id_word(line.word_before(position, 1)) || is_id_word(line.word_after(position)))
}

/// Splits a name such as `customer_orderId` into its lower-case parts.
fn parts_of(name: &str) -> Vec<String> {
    // An address or a path is a value, whatever it ends in.
    if name.contains(['/', '@']) {
        return Vec::new();
    }
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for character in name.chars() {
        if character.is_uppercase() && follows_lower_case {
            spaced.push(' ');
        }
        follows_lower_case = character.is_lowercase();
        spaced.extend(character.to_lowercase());
    }
    let parts = spaced.split(|character: char| !character.is_alphanumeric());
    let mut parts: Vec<_> = parts.map(str::to_owned).collect();
    parts.retain(|part| !part.is_empty());
    parts
}

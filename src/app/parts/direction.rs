//! Puts Arabic and Hebrew text in the order in which it is to be drawn.
//!
//! egui draws each word of such a script from right to left, but sets the words themselves from
//! left to right. So the words are rearranged here, and their letters left as they are.

use std::borrow::Cow;

use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};

pub fn has_right_to_left(text: &str) -> bool {
    !text.is_ascii() && text.chars().any(is_right_to_left)
}

fn is_right_to_left(character: char) -> bool {
    matches!(bidi_class(character), BidiClass::R | BidiClass::AL)
}

/// Rearranges one line as the Unicode bidirectional algorithm does.
pub fn in_drawing_order(text: &str) -> Cow<'_, str> {
    if !has_right_to_left(text) {
        return Cow::Borrowed(text);
    }
    // The arrow between an old and a new value always points to the right.
    let parts: Vec<_> = text.split(ARROW).map(rearranged).collect();
    Cow::Owned(parts.join(ARROW))
}

pub const ARROW: &str = " › ";

fn rearranged(text: &str) -> String {
    if !has_right_to_left(text) {
        return text.to_owned();
    }
    let (levels, runs) = ParagraphBidiInfo::new(text, None).visual_runs(0..text.len());
    let mut drawn = String::with_capacity(text.len());
    for run in runs {
        if Level::is_ltr(&levels[run.start]) {
            drawn += &text[run];
            continue;
        }
        let characters: Vec<char> = text[run].chars().collect();
        let is_in_word = |character: char| {
            is_right_to_left(character) || bidi_class(character) == BidiClass::NSM
        };
        for piece in characters
            .chunk_by(|a, b| is_in_word(*a) && is_in_word(*b))
            .rev()
        {
            drawn.extend(piece.iter().copied().map(mirrored));
        }
    }
    drawn
}

fn mirrored(character: char) -> char {
    for [opening, closing] in [['(', ')'], ['[', ']'], ['{', '}'], ['<', '>'], ['«', '»']] {
        if character == opening {
            return closing;
        }
        if character == closing {
            return opening;
        }
    }
    character
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_change_places_and_numbers_keep_their_digits() {
        assert_eq!(in_drawing_order("אבג דהו"), "דהו אבג");
        assert_eq!(in_drawing_order("אבג 120 (דהו)"), "(דהו) 120 אבג");
        assert_eq!(
            in_drawing_order("Paid to شركة النور today"),
            "Paid to النور شركة today"
        );
        assert_eq!(in_drawing_order("אב גד › הו זח"), "גד אב › זח הו");
        assert_eq!(in_drawing_order("Müller (Köln)"), "Müller (Köln)");
    }
}

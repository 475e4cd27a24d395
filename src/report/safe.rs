//! Keeps a user's text from acting as a control code.

use std::borrow::Cow;

/// Unicode's symbols for the ASCII control codes start here, with `␀`, and are in the same order.
const FIRST_CONTROL_SYMBOL: u32 = 0x2400;

/// Replaces each control code with something visible, so that a terminal only shows the text.
///
/// Tabs and line breaks stay, but not a lone carriage return, which would overwrite its line.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control_code) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for (position, character) in text.char_indices() {
        if !is_control_code(character) || text[position..].starts_with("\r\n") {
            shown.push(character);
        } else if let Some(symbol) = control_symbol(character) {
            shown.push(symbol);
        } else {
            shown.extend(character.escape_unicode());
        }
    }
    Cow::Owned(shown)
}

fn is_control_code(character: char) -> bool {
    match character {
        '\t' | '\n' => false,
        // These override the direction of what follows, and can make it read as something else.
        '\u{202d}' | '\u{202e}' => true,
        _ => character.is_control(),
    }
}

/// Returns the symbol for one of the first 32 control codes, such as `␛` for escape.
fn control_symbol(character: char) -> Option<char> {
    match character {
        '\0'..='\x1f' => char::from_u32(FIRST_CONTROL_SYMBOL + u32::from(character)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_codes_become_visible() {
        assert_eq!(visible("\x1b[2Ja\rb\r\n\u{9b}\t"), "␛[2Ja␍b\r\n\\u{9b}\t");
    }
}

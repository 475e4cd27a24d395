//! Takes off what gets copied along with an ID.

use std::borrow::Cow;

use crate::value::text::is_invisible;

/// The marks that start an item of a list.
pub(super) const BULLETS: [&str; 3] = ["-", "*", "•"];

/// The quotes, brackets and list separators that get copied along with an ID.
const WRAPPING_MARKS: &str = "\"'`“”‘’„«»<>,;";

/// Returns the ID without its invisible characters and the spaces, quotes and commas around it.
pub fn cleaned(id: &str) -> Cow<'_, str> {
    if is_plainly_clean(id) {
        return Cow::Borrowed(id);
    }
    let is_wrapping = |character| is_invisible(character) || WRAPPING_MARKS.contains(character);
    let id = without_bullet(id.trim_matches(is_wrapping)).trim_matches(is_wrapping);
    // A space within an ID is part of it.
    id.chars()
        .filter(|character| character.is_whitespace() || !is_invisible(*character))
        .collect()
}

/// Returns whether the ID is visible ASCII with a letter or digit at each end, as nearly all are.
fn is_plainly_clean(id: &str) -> bool {
    let bytes = id.as_bytes();
    // With no early exit, the compiler can turn this loop into vector instructions.
    let mut is_visible = true;
    for byte in bytes {
        is_visible &= byte.is_ascii_graphic();
    }
    is_visible
        && bytes.first().is_some_and(u8::is_ascii_alphanumeric)
        && bytes.last().is_some_and(u8::is_ascii_alphanumeric)
}

fn without_bullet(item: &str) -> &str {
    match item.split_once(' ') {
        Some((first_word, rest)) if BULLETS.contains(&first_word) => rest,
        _ => item,
    }
}

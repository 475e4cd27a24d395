//! Writes numbers, lists and times as they appear in sentences.

/// The number of items that [`first_few`] names.
const NAMED_ITEMS: usize = 5;

/// The length to which [`excerpt`] cuts a cell.
const EXCERPT_CHARS: usize = 80;

/// Returns a count with commas between thousands.
pub fn grouped(count: u64) -> String {
    group_thousands(&count.to_string())
}

/// Puts commas between the thousands of a number such as `-1234.50`.
pub(super) fn group_thousands(number: &str) -> String {
    let first_digit = usize::from(number.starts_with('-'));
    let mut text = number.to_owned();
    let mut group_end = number.find('.').unwrap_or(number.len());
    while group_end > first_digit + 3 {
        group_end -= 3;
        text.insert(group_end, ',');
    }
    text
}

/// Returns a count with its noun, as in `1 row` or `1,200 rows`.
pub fn counted(count: u64, noun: &str) -> String {
    if count == 1 {
        format!("1 {noun}")
    } else {
        format!("{} {}", grouped(count), plural(noun))
    }
}

/// Returns the plural of a regular noun, such as `entry`, `match` or `row`.
fn plural(noun: &str) -> String {
    if let Some(stem) = noun.strip_suffix("ry") {
        format!("{stem}ries")
    } else if noun.ends_with("ch") || noun.ends_with("ss") {
        format!("{noun}es")
    } else {
        format!("{noun}s")
    }
}

/// Joins items as in `a, b and c`.
pub fn listed(items: &[impl AsRef<str>]) -> String {
    let items: Vec<_> = items.iter().map(AsRef::as_ref).collect();
    match items.as_slice() {
        [] => String::new(),
        [only] => only.to_string(),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

/// Names the first items of a list that has `total` in all, as in `a, b, c, d, e and 7 more`.
pub fn first_few(items: &[String], total: u64) -> String {
    let named = &items[..items.len().min(NAMED_ITEMS)];
    match total - named.len() as u64 {
        0 => listed(named),
        more => format!("{} and {} more", named.join(", "), grouped(more)),
    }
}

/// Does the same for a list that is there in full.
pub fn first_of_all(items: &[String]) -> String {
    first_few(items, items.len() as u64)
}

/// Returns a share as in `12.5%`. Rounding never makes a part look like nothing or everything.
pub fn percent(part: u64, whole: u64) -> String {
    if part == 0 {
        return "0%".into();
    }
    if part == whole {
        return "100%".into();
    }
    match part as f64 * 100.0 / whole.max(1) as f64 {
        ..0.1 => "under 0.1%".into(),
        99.9.. => "over 99.9%".into(),
        share => format!("{share:.1}%"),
    }
}

/// Returns the start of a cell, short enough for a message.
pub fn excerpt(cell: &[u8]) -> String {
    let text = String::from_utf8_lossy(cell);
    match text.char_indices().nth(EXCERPT_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into_owned(),
    }
}

/// Returns a time in the user's zone, as in `2 Mar 2026, 09:00`.
pub fn local_time(time: jiff::Timestamp) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system())
        .strftime("%-d %b %Y, %H:%M")
        .to_string()
}

/// Returns the bytes as lower-case hexadecimal digits.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

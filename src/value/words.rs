//! Numbers and lists in sentences.

/// A count with commas between thousands.
pub fn grouped(count: u64) -> String {
    grouped_digits(&count.to_string())
}

pub(super) fn grouped_digits(number: &str) -> String {
    let first = usize::from(number.starts_with('-'));
    let mut text = number.to_owned();
    let mut at = number.find('.').unwrap_or(number.len());
    while at > first + 3 {
        at -= 3;
        text.insert(at, ',');
    }
    text
}

/// As `1 row` or `1,200 rows`.
pub fn counted(count: u64, noun: &str) -> String {
    let plural = match noun.strip_suffix("ry") {
        _ if count == 1 => noun.to_owned(),
        Some(stem) => format!("{stem}ries"),
        None if noun.ends_with("ch") || noun.ends_with("ss") => format!("{noun}es"),
        None => format!("{noun}s"),
    };
    format!("{} {plural}", grouped(count))
}

/// As `a, b and c`.
pub fn listed(items: &[impl AsRef<str>]) -> String {
    let items: Vec<_> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// As `a, b, c, d, e and 7 more`, for the start of a list of `all`.
pub fn first_few(items: &[String], all: u64) -> String {
    let few = &items[..items.len().min(5)];
    match all - few.len() as u64 {
        0 => listed(few),
        more => format!("{} and {} more", few.join(", "), grouped(more)),
    }
}

/// A share as `12.5%`, which never shows a part as nothing or as everything.
pub fn percent(part: u64, whole: u64) -> String {
    match part as f64 * 100.0 / whole.max(1) as f64 {
        _ if part == 0 => "0%".into(),
        _ if part == whole => "100%".into(),
        ..0.1 => "under 0.1%".into(),
        99.9.. => "over 99.9%".into(),
        share => format!("{share:.1}%"),
    }
}

/// The start of a cell, short enough for a message.
pub fn excerpt(cell: &[u8]) -> String {
    let text = String::from_utf8_lossy(cell);
    match text.char_indices().nth(80) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.into_owned(),
    }
}

/// As `2 Mar 2026, 09:00`, where the user is.
pub fn local_time(at: jiff::Timestamp) -> String {
    at.to_zoned_datetime(jiff::tz::TimeZone::system())
        .strftime("%-d %b %Y, %H:%M")
        .to_string()
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

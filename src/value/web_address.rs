//! The parts of a web address that people add or drop without meaning another page.
//!
//! Unlike the rules in [`uri`](super::uri), these are only guesses. They serve to point out near
//! misses, and never make two IDs equal.

/// Returns a web address without `http://` or `https://`, `www.`, a `#section`, `?utm_` tracking
/// and trailing slashes.
pub fn without_web_trimmings(text: &[u8]) -> &[u8] {
    let mut address = text;
    for prefix in ["https://", "http://", "www."] {
        if let Some((start, rest)) = address.split_at_checked(prefix.len())
            && start.eq_ignore_ascii_case(prefix.as_bytes())
        {
            address = rest;
        }
    }
    // In an ID that is not a web address, `#` and `?` are ordinary characters.
    let is_web_address = address.len() < text.len();
    if is_web_address {
        address = without_section_or_tracking(address);
    }
    match address.iter().rposition(|byte| *byte != b'/') {
        Some(last) => &address[..=last],
        None => address,
    }
}

fn without_section_or_tracking(address: &[u8]) -> &[u8] {
    // An address has one query and one fragment at most, so only two marks need a look.
    for position in memchr::memchr2_iter(b'#', b'?', address).take(2) {
        let rest = &address[position + 1..];
        let is_same_page = if address[position] == b'#' {
            // After `#/` and `#!` comes the address of a page within an application.
            !matches!(rest, [b'/' | b'!', ..])
        } else {
            let mut parameters = rest.split(|byte| *byte == b'&');
            parameters.all(|parameter| parameter.starts_with(b"utm_"))
        };
        if is_same_page {
            return &address[..position];
        }
    }
    address
}

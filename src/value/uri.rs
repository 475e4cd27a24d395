//! Normalises URIs by RFC 3986: section 6.2.2, and the default port and empty path of 6.2.3.
//!
//! General URL parsers rewrite more than this, and each extra rule could make two documents one.

use memchr::memrchr;

/// Returns the normal form of a URI. `None` means that the text stays as it is, because it is not
/// a URI or is plainly normal already.
pub fn normalise(text: &[u8]) -> Option<Vec<u8>> {
    let (scheme, after_scheme) = split_scheme(text)?;
    if is_plainly_normal(scheme, after_scheme) {
        return None;
    }
    let mut out = scheme.to_ascii_lowercase();
    let default_port = default_port(&out);
    out.push(b':');

    let after_scheme = normalise_escapes(after_scheme);
    let (location, query_and_fragment) = split_before(&after_scheme, b"?#");
    if let Some(location) = location.strip_prefix(b"//") {
        let (authority, path) = split_before(location, b"/");
        write_authority(authority, default_port, &mut out);
        write_path(path, &mut out);
        // Only for the schemes that we know is an empty path sure to mean the root.
        if path.is_empty() && default_port.is_some() {
            out.push(b'/');
        }
    } else {
        write_path(location, &mut out);
    }
    out.extend_from_slice(query_and_fragment);
    Some(out)
}

/// Returns the scheme and what follows its colon, or `None` if the text starts with no scheme.
fn split_scheme(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let is_scheme_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    let end = text.iter().position(|byte| !is_scheme_byte(byte))?;
    if text[end] != b':' || !text[0].is_ascii_alphabetic() {
        return None;
    }
    Some((&text[..end], &text[end + 1..]))
}

/// Returns the port, with its colon, that a lower-case scheme uses unless told otherwise.
fn default_port(scheme: &[u8]) -> Option<&'static [u8]> {
    match scheme {
        b"http" | b"ws" => Some(b":80"),
        b"https" | b"wss" => Some(b":443"),
        b"ftp" => Some(b":21"),
        _ => None,
    }
}

/// Returns whether a URI has a lower-case scheme and host, no user or port, and a path without
/// escapes or dot segments. This quick test saves rebuilding nearly every URI.
fn is_plainly_normal(scheme: &[u8], after_scheme: &[u8]) -> bool {
    let is_plain = |byte: &u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-');
    let Some(location) = after_scheme.strip_prefix(b"//") else {
        return false;
    };
    let host_bytes = location.iter().take_while(|byte| is_plain(byte)).count();
    let path = &location[host_bytes..];
    if !scheme.iter().all(is_plain) || !path.starts_with(b"/") {
        return false;
    }
    // With no early exit, the compiler can turn this loop into vector instructions.
    let mut may_change = false;
    for (&previous, &byte) in path.iter().zip(&path[1..]) {
        may_change |= (byte == b'%') | ((previous == b'/') & (byte == b'.'));
    }
    !may_change
}

/// Splits the text before the first of `marks`. Without one, the second part is empty.
fn split_before<'a>(text: &'a [u8], marks: &[u8]) -> (&'a [u8], &'a [u8]) {
    let position = text.iter().position(|byte| marks.contains(byte));
    text.split_at(position.unwrap_or(text.len()))
}

/// Appends `//user@host:port`, with the host in lower case and without a default or empty port.
fn write_authority(authority: &[u8], default_port: Option<&[u8]>, out: &mut Vec<u8>) {
    let host_start = memrchr(b'@', authority).map_or(0, |position| position + 1);
    let (user, host_and_port) = authority.split_at(host_start);
    let host = default_port
        .and_then(|port| host_and_port.strip_suffix(port))
        .or(host_and_port.strip_suffix(b":"))
        .unwrap_or(host_and_port);
    out.extend_from_slice(b"//");
    out.extend_from_slice(user);
    // Lowering the host's case also lowers its escapes, which have to be raised again.
    out.extend(normalise_escapes(&host.to_ascii_lowercase()));
}

/// Appends a path. If it is absolute, its `.` and `..` segments are resolved.
fn write_path(path: &[u8], out: &mut Vec<u8>) {
    let Some(segments) = path.strip_prefix(b"/") else {
        out.extend_from_slice(path);
        return;
    };
    let path_start = out.len();
    for segment in segments.split(|byte| *byte == b'/') {
        match segment {
            b"." => {}
            b".." => {
                let last_slash = memrchr(b'/', &out[path_start..]).unwrap_or(0);
                out.truncate(path_start + last_slash);
            }
            _ => {
                out.push(b'/');
                out.extend_from_slice(segment);
            }
        }
    }
    // A path that ends with a dot segment names a folder.
    if path.ends_with(b"/.") || path.ends_with(b"/..") {
        out.push(b'/');
    }
}

/// Decodes the escapes of unreserved characters, and puts the other escapes in upper case.
fn normalise_escapes(mut text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    while let Some(&first) = text.first() {
        let Some(escaped) = decode_escape(text) else {
            out.push(first);
            text = &text[1..];
            continue;
        };
        let (escape, rest) = text.split_at(3);
        if escaped.is_ascii_alphanumeric() || b"-._~".contains(&escaped) {
            out.push(escaped);
        } else {
            out.extend(escape.iter().map(u8::to_ascii_uppercase));
        }
        text = rest;
    }
    out
}

/// Returns the byte that an escape such as `%7e` stands for, if the text starts with one.
fn decode_escape(text: &[u8]) -> Option<u8> {
    let [b'%', high, low, ..] = *text else {
        return None;
    };
    let high = char::from(high).to_digit(16)?;
    let low = char::from(low).to_digit(16)?;
    Some((high * 16 + low) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn normal(uri: &str) -> String {
        match normalise(uri.as_bytes()) {
            Some(bytes) => String::from_utf8(bytes).unwrap(),
            None => uri.to_owned(),
        }
    }

    #[test]
    fn safe_equivalences_apply() {
        let cases = [
            (
                "HTTP://Me@Example.COM:80/a/./b/../%7eC%2f?Q=%41#F",
                "http://Me@example.com/a/~C%2F?Q=A#F",
            ),
            ("https://example.com:443", "https://example.com/"),
            ("https://example.com/a/b/..", "https://example.com/a/"),
            ("https://example.com/../a", "https://example.com/a"),
        ];
        for (uri, expected) in cases {
            assert_eq!(normal(uri), expected);
        }
    }

    #[test]
    fn nothing_else_changes() {
        for uri in [
            "http://x.example:443/A/",
            "http://x.example/a//b?",
            "http://x.example/a\\b#",
            "urn:Isbn:1",
            "A%41",
            "http://x.example/.well/%zz",
        ] {
            assert_eq!(normal(uri), uri);
        }
    }
}

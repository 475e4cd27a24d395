//! The equivalences of RFC 3986, section 6.2.2, and a default port or empty path from 6.2.3.
//!
//! General URL parsers rewrite more than this, and each extra rule could make two documents one.

/// The normal form of a URI, or `None` if it already is normal or is no URI.
pub fn normalise(text: &[u8]) -> Option<Vec<u8>> {
    let colon = text
        .iter()
        .position(|byte| !(byte.is_ascii_alphanumeric() || b"+-.".contains(byte)))?;
    if text[colon] != b':' || !text[0].is_ascii_alphabetic() || is_plainly_normal(text, colon) {
        return None;
    }
    let mut out = text[..=colon].to_ascii_lowercase();
    let default_port: Option<&[u8]> = match &out[..] {
        b"http:" | b"ws:" => Some(b":80"),
        b"https:" | b"wss:" => Some(b":443"),
        b"ftp:" => Some(b":21"),
        _ => None,
    };
    let unescaped = unescape(&text[colon + 1..]);
    let mut rest = &unescaped[..];
    let has_host = rest.starts_with(b"//");
    if has_host {
        let authority;
        (authority, rest) = split_before(&rest[2..], b"/?#");
        let (user, host) =
            authority.split_at(memchr::memrchr(b'@', authority).map_or(0, |at| at + 1));
        let host = default_port
            .and_then(|port| host.strip_suffix(port))
            .or(host.strip_suffix(b":"))
            .unwrap_or(host);
        out.extend_from_slice(b"//");
        out.extend_from_slice(user);
        out.extend(unescape(&host.to_ascii_lowercase()));
    }
    let (path, tail) = split_before(rest, b"?#");
    match path {
        [] if has_host && default_port.is_some() => out.push(b'/'),
        [b'/', segments @ ..] => remove_dot_segments(segments, &mut out),
        _ => out.extend_from_slice(path),
    }
    out.extend_from_slice(tail);
    Some(out)
}

/// A quick test that spares nearly every URI the rebuilding.
fn is_plainly_normal(text: &[u8], colon: usize) -> bool {
    let Some(after) = text[colon..].strip_prefix(b"://") else {
        return false;
    };
    let plain = |byte: &u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-');
    let path = &after[after.iter().take_while(|byte| plain(byte)).count()..];
    let suspect = path
        .iter()
        .zip(path.iter().skip(1))
        .fold(false, |found, pair| {
            found | (*pair.1 == b'%') | (pair == (&b'/', &b'.'))
        });
    text[..colon].iter().all(plain) && path.starts_with(b"/") && !suspect
}

fn split_before<'a>(text: &'a [u8], marks: &[u8]) -> (&'a [u8], &'a [u8]) {
    text.split_at(
        text.iter()
            .position(|byte| marks.contains(byte))
            .unwrap_or(text.len()),
    )
}

/// Decodes the escapes of unreserved characters, and puts the others in upper case.
fn unescape(mut text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    let hex = |digit: u8| char::from(digit).to_digit(16);
    while let [byte, rest @ ..] = text {
        text = rest;
        if let (b'%', [high, low, after @ ..]) = (byte, rest)
            && let Some(value) = hex(*high)
                .zip(hex(*low))
                .map(|(high, low)| (high * 16 + low) as u8)
        {
            text = after;
            if value.is_ascii_alphanumeric() || b"-._~".contains(&value) {
                out.push(value);
            } else {
                out.extend([b'%', high.to_ascii_uppercase(), low.to_ascii_uppercase()]);
            }
        } else {
            out.push(*byte);
        }
    }
    out
}

fn remove_dot_segments(path: &[u8], out: &mut Vec<u8>) {
    let root = out.len();
    for segment in path.split(|byte| *byte == b'/') {
        match segment {
            b"." => {}
            b".." => out.truncate(root + memchr::memrchr(b'/', &out[root..]).unwrap_or(0)),
            _ => {
                out.push(b'/');
                out.extend_from_slice(segment);
            }
        }
    }
    if matches!(path.rsplit(|byte| *byte == b'/').next(), Some(b"." | b"..")) {
        out.push(b'/');
    }
}

#[cfg(test)]
mod tests {
    fn normal(uri: &str) -> String {
        super::normalise(uri.as_bytes())
            .map_or(uri.to_owned(), |bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn safe_equivalences_apply() {
        assert_eq!(
            normal("HTTP://Me@Example.COM:80/a/./b/../%7eC%2f?Q=%41#F"),
            "http://Me@example.com/a/~C%2F?Q=A#F"
        );
        assert_eq!(normal("https://example.com:443"), "https://example.com/");
        assert_eq!(
            normal("https://example.com/a/b/.."),
            "https://example.com/a/"
        );
        assert_eq!(normal("https://example.com/../a"), "https://example.com/a");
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

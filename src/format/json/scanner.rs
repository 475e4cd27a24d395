//! Steps through one JSON document, and checks its syntax on the way.
//!
//! Nearly all of a document is the text of its strings, which this passes sixteen bytes at a time,
//! more than twice as fast as serde_json. It only says whether a document is sound, and leaves it
//! to that library to say why one is not.

use wide::u8x16;

use crate::format::MOST_DEPTH;

/// Each method returns `None` at a fault. All but the first pass the spaces before their token.
pub struct Scanner<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Scanner<'a> {
        Scanner { text, offset: 0 }
    }

    /// Returns the first byte of the next token, unless the document has ended.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            let byte = self.byte()?;
            if byte > b' ' || !matches!(byte, b' ' | b'\t' | b'\n' | b'\r') {
                return Some(byte);
            }
            self.offset += 1;
        }
    }

    /// Passes the next token if it is this mark, and returns whether it is.
    #[inline(always)]
    pub fn take(&mut self, mark: u8) -> bool {
        let is_next = self.peek() == Some(mark);
        self.offset += usize::from(is_next);
        is_next
    }

    /// Passes these very bytes if they come next, and returns whether they do.
    #[inline(always)]
    pub fn take_bytes(&mut self, bytes: &[u8]) -> bool {
        self.peek();
        let rest = &self.text.as_bytes()[self.offset..];
        // They are few, so a loop is quicker than a call.
        let are_next = rest.len() >= bytes.len()
            && bytes.iter().zip(rest).all(|(ours, theirs)| ours == theirs);
        if are_next {
            self.offset += bytes.len();
        }
        are_next
    }

    /// Passes the comma or the bracket after a value, and returns whether more follows.
    #[inline(always)]
    pub fn has_more(&mut self, closing: u8) -> Option<bool> {
        let mark = self.peek()?;
        self.offset += 1;
        (mark == b',' || mark == closing).then_some(mark == b',')
    }

    /// Returns a field's name as it is written, and passes the colon after it.
    #[inline(always)]
    pub fn name(&mut self) -> Option<&'a str> {
        self.peek().filter(|first| *first == b'"')?;
        let start = self.offset;
        self.pass_string()?;
        let name = &self.text[start..self.offset];
        self.take(b':').then_some(name)
    }

    /// Returns a value as it is written. `depth` is that of the object or array around it.
    #[inline(always)]
    pub fn value(&mut self, depth: usize) -> Option<&'a str> {
        self.peek();
        let start = self.offset;
        self.pass_value(depth)?;
        Some(&self.text[start..self.offset])
    }

    #[inline(always)]
    pub fn pass_value(&mut self, depth: usize) -> Option<()> {
        match self.peek()? {
            b'"' => self.pass_string(),
            b'{' => self.pass_members(b'}', depth + 1),
            b'[' => self.pass_members(b']', depth + 1),
            b't' => self.take_bytes(b"true").then_some(()),
            b'f' => self.take_bytes(b"false").then_some(()),
            b'n' => self.take_bytes(b"null").then_some(()),
            _ => self.pass_number(),
        }
    }

    #[inline(always)]
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    /// Passes the next byte if it is one of these, with no space before it.
    #[inline(always)]
    fn take_any(&mut self, bytes: &[u8]) -> bool {
        let is_next = self.byte().is_some_and(|byte| bytes.contains(&byte));
        self.offset += usize::from(is_next);
        is_next
    }

    fn pass_members(&mut self, closing: u8, depth: usize) -> Option<()> {
        if depth > MOST_DEPTH {
            return None;
        }
        // A copy stays in registers.
        let mut scanner = Scanner {
            text: self.text,
            offset: self.offset + 1,
        };
        let mut has_more = !scanner.take(closing);
        while has_more {
            if closing == b'}' {
                scanner.name()?;
            }
            scanner.pass_value(depth)?;
            has_more = scanner.has_more(closing)?;
        }
        self.offset = scanner.offset;
        Some(())
    }

    #[inline(always)]
    fn pass_string(&mut self) -> Option<()> {
        let bytes = self.text.as_bytes();
        let mut offset = self.offset + 1;
        loop {
            offset = end_of_plain_text(bytes, offset)?;
            offset += match bytes[offset..] {
                [b'"', ..] => break,
                [
                    b'\\',
                    b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't',
                    ..,
                ] => 2,
                [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(u8::is_ascii_hexdigit) => {
                    6
                }
                _ => return None,
            };
        }
        self.offset = offset + 1;
        Some(())
    }

    #[inline(always)]
    fn pass_number(&mut self) -> Option<()> {
        self.take_any(b"-");
        if !self.take_any(b"0") {
            self.pass_digits()?;
        }
        if self.take_any(b".") {
            self.pass_digits()?;
        }
        if self.take_any(b"eE") {
            self.take_any(b"+-");
            self.pass_digits()?;
        }
        Some(())
    }

    #[inline(always)]
    fn pass_digits(&mut self) -> Option<()> {
        let rest = &self.text.as_bytes()[self.offset..];
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.offset += digits;
        (digits > 0).then_some(())
    }
}

/// Finds the next quote, backslash or control code.
#[inline(always)]
fn end_of_plain_text(bytes: &[u8], mut offset: usize) -> Option<usize> {
    let marks_in = |stretch: &[u8; 16]| {
        let stretch = u8x16::from_array(*stretch);
        let is_control = stretch.min(u8x16::splat(0x1F)).simd_eq(stretch);
        let is_mark = stretch.simd_eq(u8x16::splat(b'"')) | stretch.simd_eq(u8x16::splat(b'\\'));
        (is_mark | is_control).to_bitmask()
    };
    while let Some(stretch) = bytes[offset..].first_chunk() {
        match marks_in(stretch) {
            0 => offset += 16,
            marks => return Some(offset + marks.trailing_zeros() as usize),
        }
    }
    let rest = &bytes[offset..];
    let found = match bytes.last_chunk() {
        Some(last) => (marks_in(last) >> (16 - rest.len())).trailing_zeros() as usize,
        None => rest
            .iter()
            .position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?,
    };
    (found < rest.len()).then(|| offset + found)
}

#[cfg(test)]
mod tests {
    use serde::de::IgnoredAny;

    use super::*;
    use crate::fuzzing::fuzz;

    #[test]
    fn it_takes_just_what_the_library_takes() {
        let samples: [&[u8]; 3] = [
            br#"{"id":"a \"long\" text, which spans sixteen bytes \u00e9\\","n":[-0.5e+3,10,0,true,null]}"#,
            b" [ {\"a\" : { } , \"b\" : [ ] } , false , \"\xC3\xA9\" ] ",
            br#""ab""#,
        ];
        fuzz(&samples, 20_000, |bytes| {
            let text = String::from_utf8_lossy(bytes);
            let mut scanner = Scanner::new(&text);
            let is_sound = scanner.pass_value(0).is_some() && scanner.peek().is_none();
            assert_eq!(is_sound, serde_json::from_str::<IgnoredAny>(&text).is_ok());
        });
    }
}

//! Takes the text of a date or a time apart, from left to right.

/// A number, and how many digits it was written with.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub value: u32,
    pub digits: usize,
}

pub(super) struct Cursor<'a> {
    /// The text that has not been read yet.
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Cursor<'a> {
        Cursor { rest: text }
    }

    pub fn peek_byte(&self) -> Option<u8> {
        self.rest.bytes().next()
    }

    /// Skips the next character if it is one of these, and returns whether it was.
    #[inline]
    pub fn skip_char(&mut self, characters: &[char]) -> bool {
        let Some(rest) = self.rest.strip_prefix(characters) else {
            return false;
        };
        self.rest = rest;
        true
    }

    /// Skips characters for as long as they are among these.
    #[inline]
    pub fn skip_chars(&mut self, characters: &[char]) {
        self.rest = self.rest.trim_start_matches(characters);
    }

    pub fn skip_whitespace(&mut self) {
        self.rest = self.rest.trim_start();
    }

    /// Skips one of these words, if the text goes on with it.
    #[inline]
    pub fn skip_word(&mut self, words: &[&str]) {
        if let Some(rest) = words.iter().find_map(|word| self.rest.strip_prefix(word)) {
            self.rest = rest;
        }
    }

    /// Skips `word` in upper or lower case, and returns whether the text went on with it.
    #[inline]
    pub fn skip_in_any_case(&mut self, word: &str) -> bool {
        match self.rest.split_at_checked(word.len()) {
            Some((start, rest)) if start.eq_ignore_ascii_case(word) => {
                self.rest = rest;
                true
            }
            _ => false,
        }
    }

    /// Takes up to `max_digits` digits. Returns `None` if no digit comes next.
    pub fn take_number(&mut self, max_digits: usize) -> Option<Number> {
        let candidates = self.rest.bytes().take(max_digits);
        let digits = candidates.take_while(u8::is_ascii_digit).count();
        let value = self.rest[..digits].parse().ok()?;
        self.rest = &self.rest[digits..];
        Some(Number { value, digits })
    }

    /// Takes all the letters that come next.
    pub fn take_letters(&mut self) -> &'a str {
        let end = self.rest.find(|character: char| !character.is_alphabetic());
        let (letters, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        letters
    }
}

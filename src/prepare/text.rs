//! The steps that make one text of another.

use std::borrow::Cow;

use memchr::memmem;
use percent_encoding::percent_decode;
use regex::bytes::Regex;

use super::translation::Translation;
use crate::error::StepFault;
use crate::reading::Extract;

pub enum TextEdit {
    Pad { width: usize, with: char },
    First(usize),
    Last(usize),
    Before(String),
    After(String),
    Capture(Regex),
    ReplaceText { text: String, with: String },
    ReplacePattern { pattern: Regex, with: String },
    DecodeUrl,
    Translate(Translation),
}

/// What has come of an edit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Edited {
    Done,
    /// The cell lacks the part to take, or the table lacks the cell. Nothing is written.
    NotFound,
    /// Its escapes are of no text.
    Undecodable,
}

pub fn pattern(text: &str) -> Result<Regex, StepFault> {
    let refuse = |error: regex::Error| {
        let message = error.to_string();
        let reason = message.rsplit("error: ").next().unwrap_or(&message);
        StepFault::BadPattern(reason.trim().to_owned())
    };
    // The first refuses what could match a part of a character, which a cell must never hold.
    regex::Regex::new(text).map_err(refuse)?;
    Regex::new(text).map_err(refuse)
}

impl TextEdit {
    pub fn extract(extract: &Extract) -> Result<TextEdit, StepFault> {
        let mark = |mark: &Option<String>| mark.clone().filter(|mark| !mark.is_empty());
        let mut ways = Vec::new();
        ways.extend(extract.first.map(TextEdit::First));
        ways.extend(extract.last.map(TextEdit::Last));
        ways.extend(mark(&extract.before).map(TextEdit::Before));
        ways.extend(mark(&extract.after).map(TextEdit::After));
        if let Some(text) = mark(&extract.pattern) {
            ways.push(TextEdit::Capture(pattern(&text)?));
        }
        let only = ways.pop().filter(|_| ways.is_empty());
        only.ok_or(StepFault::NeedsOneOf(
            "first, last, before, after and pattern",
        ))
    }

    pub fn replace(
        text: Option<&str>,
        regex: Option<&str>,
        with: &str,
    ) -> Result<TextEdit, StepFault> {
        match (text, regex) {
            (Some(text), None) if !text.is_empty() => Ok(TextEdit::ReplaceText {
                text: text.to_owned(),
                with: with.to_owned(),
            }),
            (None, Some(regex)) if !regex.is_empty() => Ok(TextEdit::ReplacePattern {
                pattern: pattern(regex)?,
                with: with_closed_group_numbers(with),
            }),
            _ => Err(StepFault::NeedsOneOf("text and pattern")),
        }
    }

    /// Returns whether a blank cell has nothing to edit. A pattern such as `^$` can fill one.
    pub fn passes_blanks(&self) -> bool {
        !matches!(self, TextEdit::ReplacePattern { pattern, .. } if pattern.as_str().starts_with("^$"))
    }

    /// Appends what a trimmed cell becomes. It may stop early once that is beyond `most_bytes`.
    #[inline]
    pub fn apply(&self, cell: &[u8], most_bytes: usize, out: &mut Vec<u8>) -> Edited {
        let part: Option<&[u8]> = match self {
            TextEdit::Pad { width, with } => {
                for _ in character_starts(cell).count()..*width {
                    out.extend_from_slice(with.encode_utf8(&mut [0; 4]).as_bytes());
                }
                Some(cell)
            }
            TextEdit::First(count) => {
                Some(&cell[..character_starts(cell).nth(*count).unwrap_or(cell.len())])
            }
            TextEdit::Last(count) => Some(
                &cell[character_starts(cell)
                    .rev()
                    .take(*count)
                    .last()
                    .unwrap_or(cell.len())..],
            ),
            TextEdit::Before(mark) => {
                Some(&cell[..memmem::find(cell, mark.as_bytes()).unwrap_or(cell.len())])
            }
            TextEdit::After(mark) => {
                memmem::find(cell, mark.as_bytes()).map(|start| &cell[start + mark.len()..])
            }
            TextEdit::Capture(pattern) => pattern.captures(cell).and_then(|groups| {
                // Of several alternatives, only one has found anything.
                let first_group = groups.iter().skip(1).flatten().next();
                Some(
                    first_group
                        .or(groups.get(0).filter(|_| groups.len() == 1))?
                        .as_bytes(),
                )
            }),
            TextEdit::ReplaceText { text, with } => {
                let mut done = 0;
                for start in memmem::find_iter(cell, text) {
                    out.extend_from_slice(&cell[done..start]);
                    out.extend_from_slice(with.as_bytes());
                    done = start + text.len();
                    if out.len() > most_bytes {
                        break;
                    }
                }
                Some(&cell[done..])
            }
            TextEdit::ReplacePattern { pattern, with } => {
                Some(replace_pattern(cell, pattern, with, most_bytes, out))
            }
            TextEdit::DecodeUrl => return decode_url(cell, out),
            TextEdit::Translate(translation) => translation.of(cell, &mut Vec::new()),
        };
        match part {
            Some(part) => {
                out.extend_from_slice(part);
                Edited::Done
            }
            None => Edited::NotFound,
        }
    }
}

fn character_starts(text: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    (0..text.len()).filter(|offset| is_character_start(text, *offset))
}

fn is_character_start(text: &[u8], offset: usize) -> bool {
    text.get(offset)
        .is_none_or(|byte| !(0x80..0xC0).contains(byte))
}

/// Appends the cell up to the end of the last match, and returns the rest.
fn replace_pattern<'c>(
    cell: &'c [u8],
    pattern: &Regex,
    with: &str,
    most_bytes: usize,
    out: &mut Vec<u8>,
) -> &'c [u8] {
    let mut done = 0;
    for groups in pattern.captures_iter(cell) {
        let found = groups.get_match();
        if out.len() > most_bytes {
            break;
        }
        // An empty match may stand between any two bytes.
        if is_character_start(cell, found.start()) {
            out.extend_from_slice(&cell[done..found.start()]);
            groups.expand(with.as_bytes(), out);
            done = found.end();
        }
    }
    &cell[done..]
}

/// The library takes `$1_x` for a group named `1_x`, and writes nothing for it.
fn with_closed_group_numbers(with: &str) -> String {
    let reference = regex::Regex::new(r"\$\$|\$([0-9]+)").expect("the pattern is valid");
    let closed = reference.replace_all(with, |found: &regex::Captures| match found.get(1) {
        Some(number) => format!("${{{}}}", number.as_str()),
        None => "$$".to_owned(),
    });
    closed.into_owned()
}

fn decode_url(cell: &[u8], out: &mut Vec<u8>) -> Edited {
    for (position, piece) in cell.split(|byte| *byte == b'+').enumerate() {
        if position > 0 {
            out.push(b' ');
        }
        out.extend_from_slice(&Cow::from(percent_decode(piece)));
    }
    match str::from_utf8(out) {
        Ok(_) => Edited::Done,
        Err(_) => Edited::Undecodable,
    }
}

//! Takes apart a number format's code, such as `#,##0.00 "Dr";#,##0.00 "Cr"`.
//!
//! Libraries for these codes give the text on the screen, which is rounded and may lack its minus.
//! A reconciliation needs the parts instead, to put them around the exact number.

use std::cmp::Ordering;
use std::str::Chars;

use crate::value::Currency;

/// The fourth section of a code is for text.
const MOST_NUMBER_SECTIONS: usize = 3;

/// Spreadsheets allow no longer codes.
pub const MOST_CODE_CHARACTERS: usize = 255;

/// The part of a code that applies to some numbers, such as the negative ones.
#[derive(Debug, Clone, Default)]
pub struct Section {
    pub condition: Option<Condition>,
    pub prefix: String,
    /// What stands for the digits before the decimal point.
    pub slots: Vec<Slot>,
    pub has_point: bool,
    /// The decimals that are always shown, and the most that are.
    pub least_decimals: usize,
    pub most_decimals: usize,
    pub suffix: String,
    pub has_thousands: bool,
    pub is_percent: bool,
    /// It shows an exponent, a fraction or millions, so its digits are not those of the number.
    pub is_rescaled: bool,
}

/// One position among a section's digits.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Slot {
    DigitOrZero,
    DigitOrNothing,
    Literal(char),
}

/// A test such as `[>=100]`.
#[derive(Debug, Clone)]
pub struct Condition {
    accepted: &'static [Ordering],
    limit: f64,
}

impl Condition {
    fn parse(text: &str) -> Option<Condition> {
        let limit = text.trim_start_matches(['<', '>', '=']);
        let accepted: &[Ordering] = match text.strip_suffix(limit)? {
            "<" => &[Ordering::Less],
            "<=" => &[Ordering::Less, Ordering::Equal],
            "=" => &[Ordering::Equal],
            ">=" => &[Ordering::Greater, Ordering::Equal],
            ">" => &[Ordering::Greater],
            "<>" => &[Ordering::Less, Ordering::Greater],
            _ => return None,
        };
        let limit = limit.trim().parse().ok()?;
        Some(Condition { accepted, limit })
    }

    pub fn holds_for(&self, number: f64) -> bool {
        let order = number.partial_cmp(&self.limit);
        order.is_some_and(|order| self.accepted.contains(&order))
    }
}

/// Returns the sections that are for numbers. There is at least one.
pub fn parse(code: &str) -> Vec<Section> {
    let code: String = code.chars().take(MOST_CODE_CHARACTERS).collect();
    let mut rest = code.chars();
    let mut sections = vec![Section::parse(&mut rest)];
    while rest.next().is_some() && sections.len() < MOST_NUMBER_SECTIONS {
        let is_for_text = rest.as_str().contains('@') && !rest.as_str().contains(';');
        if is_for_text {
            break;
        }
        sections.push(Section::parse(&mut rest));
    }
    sections
}

impl Section {
    /// Reads up to the next `;`, which it leaves in `rest`.
    fn parse(rest: &mut Chars) -> Section {
        let mut section = Section::default();
        while !rest.as_str().starts_with(';')
            && let Some(character) = rest.next()
        {
            match character {
                '"' => section.add_literal(&take_until(rest, '"')),
                '\\' => section.add_literal(&rest.next().unwrap_or(' ').to_string()),
                // These pad the cell with the next character, or with a space of its width.
                '_' | '*' => {
                    rest.next();
                }
                '[' => section.add_bracket(&take_until(rest, ']')),
                '0' => section.add_digit(Slot::DigitOrZero),
                '#' | '?' | '@' => section.add_digit(Slot::DigitOrNothing),
                'G' | 'g' if take_word(rest, "eneral") => section.add_digit(Slot::DigitOrNothing),
                '.' if section.has_digits() || starts_with_digit(rest) => section.has_point = true,
                ',' if starts_with_digit(rest) => section.has_thousands = true,
                ',' | '/' if section.has_digits() => section.is_rescaled = true,
                'E' | 'e' if rest.as_str().starts_with(['+', '-']) => section.is_rescaled = true,
                '%' => {
                    section.is_percent = true;
                    section.add_literal("%");
                }
                other => section.add_literal(&other.to_string()),
            }
        }
        section.drop_literal_thousands_marks();
        section
    }

    pub fn has_digits(&self) -> bool {
        !self.slots.is_empty() || self.has_point
    }

    /// Returns whether there is text among its digits, as in `000-0000`.
    pub fn is_mask(&self) -> bool {
        let is_literal = |slot: &Slot| matches!(slot, Slot::Literal(_));
        self.slots.iter().any(is_literal)
    }

    fn add_literal(&mut self, text: &str) {
        if self.has_digits() {
            self.suffix.push_str(text);
        } else {
            self.prefix.push_str(text);
        }
    }

    fn add_digit(&mut self, slot: Slot) {
        if !self.has_point {
            // What seemed to follow the digits stands among them.
            self.slots.extend(self.suffix.drain(..).map(Slot::Literal));
            self.slots.push(slot);
            return;
        }
        self.most_decimals += 1;
        if slot == Slot::DigitOrZero {
            self.least_decimals = self.most_decimals;
        }
    }

    /// Takes in a currency such as `$€-407` or a condition. Colours mean nothing here.
    fn add_bracket(&mut self, text: &str) {
        if let Some(currency_and_locale) = text.strip_prefix('$') {
            let sign = currency_and_locale.split('-').next().unwrap_or_default();
            // With a sign that amounts are not read with, the cell would no longer be one.
            if Currency::known(sign.trim()).is_some() {
                self.add_literal(sign);
            }
        } else if let Some(condition) = Condition::parse(text) {
            self.condition = Some(condition);
        }
    }

    /// Some codes spell out their thousands marks, as `#\ ##0` and `##\,##\,##0` do.
    fn drop_literal_thousands_marks(&mut self) {
        let is_digit = |slot: &Slot| !matches!(slot, Slot::Literal(_));
        let is_mark = |slot: &Slot| match slot {
            Slot::Literal(mark) => mark.is_whitespace() || ",.'’".contains(*mark),
            Slot::DigitOrZero | Slot::DigitOrNothing => false,
        };
        let last_group = self.slots.iter().rev().take_while(|slot| is_digit(slot));
        if self.slots.first() == Some(&Slot::DigitOrNothing)
            && last_group.count() == 3
            && self.is_mask()
            && self
                .slots
                .iter()
                .all(|slot| is_digit(slot) || is_mark(slot))
        {
            self.slots.retain(is_digit);
            self.has_thousands = true;
        }
    }
}

fn take_until(rest: &mut Chars, end: char) -> String {
    rest.take_while(|character| *character != end).collect()
}

/// Skips `word` and returns true, if it comes next in any letter case.
fn take_word(rest: &mut Chars, word: &str) -> bool {
    match rest.as_str().split_at_checked(word.len()) {
        Some((start, after)) if start.eq_ignore_ascii_case(word) => {
            *rest = after.chars();
            true
        }
        _ => false,
    }
}

fn starts_with_digit(rest: &Chars) -> bool {
    rest.as_str().starts_with(['0', '#', '?'])
}

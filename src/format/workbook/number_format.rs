//! Writes a number with what its format shows around it, and with all of its real digits.

use super::cell::SheetCell;
use super::format_code::{self, Section, Slot};
use super::noise::{to_kept_digits, without_noise};
use crate::value::{Decimal, read_amount};

const MINUS_SIGNS: [char; 3] = ['-', '−', '–'];
/// Arrows and angle brackets only repeat the sign that the number has.
const SIGNS: [char; 12] = ['-', '−', '–', '+', '(', ')', '<', '>', '▲', '△', '▼', '▽'];

/// How a cell shows its number.
#[derive(Debug, Clone)]
pub struct NumberFormat {
    /// There is at least one.
    sections: Vec<Section>,
}

impl Default for NumberFormat {
    fn default() -> NumberFormat {
        NumberFormat::parse("General")
    }
}

impl NumberFormat {
    pub fn parse(code: &str) -> NumberFormat {
        NumberFormat {
            sections: format_code::parse(code),
        }
    }

    /// Returns the cell for a number in this format.
    pub fn show(&self, stored: f64) -> SheetCell {
        let number = self.section_for(stored).real_number(stored);
        let section = self.section_for(number);
        // An accounting format shows zero as a dash.
        let is_dash = number == 0.0 && self.sections.len() > 1 && section.prefix.ends_with('-');
        if section.is_rescaled || !section.has_digits() || is_dash {
            return SheetCell::number(plain_text(number));
        }
        let digits = section.digits(number.abs());
        let own_sign = if number < 0.0 { "-" } else { "" };
        if !section.is_mask() && !section.has_words() {
            let sign = self.sign_of_bare_number(number, section);
            return SheetCell::number(format!("{sign}{digits}"));
        }
        if !section.is_code()
            && let Some(text) = self.money_text(number, section, &digits)
        {
            return SheetCell::number(text);
        }
        let sign = if section.shows_minus() && self.sections.len() > 1 {
            ""
        } else {
            own_sign
        };
        let text = format!("{sign}{}{digits}{}", section.prefix, section.suffix);
        SheetCell::undeclared(text.trim().to_owned())
    }

    fn section_for(&self, number: f64) -> &Section {
        let (last, others) = self.sections.split_last().expect("there is a section");
        for (position, section) in others.iter().enumerate() {
            let applies = match &section.condition {
                Some(condition) => condition.holds_for(number),
                None if position > 0 => number < 0.0,
                None if others.len() > 1 => number > 0.0,
                None => number >= 0.0,
            };
            if applies {
                return section;
            }
        }
        last
    }

    /// A number keeps its sign even if only a colour shows it. It has the other one if the format
    /// marks the positive numbers as negative, as `(0.00);0.00` does.
    fn sign_of_bare_number(&self, number: f64, section: &Section) -> &'static str {
        let is_negative = if number == 0.0 {
            false
        } else if !self.section_for(number.abs()).shows_minus() {
            number < 0.0
        } else if self.sections.len() > 1 {
            section.shows_minus()
        } else {
            number > 0.0
        };
        if is_negative { "-" } else { "" }
    }

    /// Writes an amount with its currency and its `Dr` or `Cr`. Returns `None` if the section's
    /// words are something else.
    fn money_text(&self, number: f64, section: &Section, digits: &str) -> Option<String> {
        let mut before = without_signs(&section.prefix).trim_start().to_owned();
        let mut after = without_signs(&section.suffix).trim_end().to_owned();
        if section.has_point && is_direction(&before) {
            after = format!("{after} {}", before.trim());
            before.clear();
        }
        let mut sign = self.sign_of_bare_number(number, section);
        // A section of its own for negative numbers says in words which way they go.
        if self.sections.len() > 1 && after.split(' ').any(is_direction) {
            sign = "";
        }

        let text = format!("{sign}{before}{digits}{after}");
        let Some(written) = read_amount(text.as_bytes(), Decimal::Point) else {
            // This is money in a currency whose sign is not known, as in `"R" #,##0.00`.
            let has_cents = section.least_decimals == 2;
            let is_money = (section.has_thousands || has_cents) && after.is_empty();
            return is_money.then(|| format!("{sign}{digits}"));
        };
        // Beside a currency without cents, three decimals would be read as thousands.
        if digits.contains('.') && written.amount.scale() == 0 {
            return Some(format!("{sign}{before}{digits}0{after}"));
        }
        Some(text)
    }
}

impl Section {
    fn real_number(&self, stored: f64) -> f64 {
        if self.is_rescaled && stored.abs() < 1.0 {
            // Beside an exponent, a tiny number is meant.
            to_kept_digits(stored)
        } else if self.is_percent {
            without_noise(stored, self.most_decimals + 2)
        } else {
            without_noise(stored, self.most_decimals)
        }
    }

    /// Returns whether anything but signs and spaces stands around the digits.
    fn has_words(&self) -> bool {
        let mut characters = self.prefix.chars().chain(self.suffix.chars());
        characters.any(|character| !character.is_whitespace() && !SIGNS.contains(&character))
    }

    /// Returns whether it masks or pads a whole number, as is done with IDs and not with money.
    fn is_code(&self) -> bool {
        let zeros = self.slots.iter().filter(|slot| **slot == Slot::DigitOrZero);
        let is_bare_whole = !self.has_point && !self.has_thousands;
        let is_hyphenated =
            self.prefix.ends_with('-') && self.prefix.starts_with(char::is_alphabetic);
        self.is_mask() || (is_bare_whole && (zeros.count() > 1 || is_hyphenated))
    }

    fn shows_minus(&self) -> bool {
        let is_bracketed = self.prefix.contains('(') && self.suffix.contains(')');
        is_bracketed || self.prefix.contains(MINUS_SIGNS) || self.suffix.contains(MINUS_SIGNS)
    }

    /// Writes a number that is not negative, padded as the section says and never rounded.
    fn digits(&self, number: f64) -> String {
        let text = if self.is_percent {
            plain_text(to_kept_digits(number * 100.0))
        } else {
            plain_text(number)
        };
        let (whole, decimals) = text.split_once('.').unwrap_or((&text, ""));
        let whole = self.fill_slots(whole);
        // A bare whole number may be an ID in a column that was formatted as a whole.
        if decimals.is_empty() && (self.least_decimals == 0 || !self.has_words()) {
            return whole;
        }
        format!("{whole}.{decimals:0<width$}", width = self.least_decimals)
    }

    /// Puts digits into the slots from the right. Those that are left over go in front.
    fn fill_slots(&self, digits: &str) -> String {
        let mut digits = digits.chars().rev();
        let mut reversed = Vec::new();
        for slot in self.slots.iter().rev() {
            match slot {
                Slot::Literal(character) => reversed.push(*character),
                // Zeros in front of `0,000.00` are no code's, and would turn amounts into text.
                Slot::DigitOrZero if !self.has_thousands => {
                    reversed.push(digits.next().unwrap_or('0'));
                }
                Slot::DigitOrZero | Slot::DigitOrNothing => reversed.extend(digits.next()),
            }
        }
        reversed.extend(digits);
        reversed.iter().rev().collect()
    }
}

fn plain_text(number: f64) -> String {
    // Adding zero turns -0 into 0.
    (number + 0.0).to_string()
}

fn without_signs(text: &str) -> String {
    text.replace(SIGNS, "")
}

fn is_direction(word: &str) -> bool {
    let word = word.trim().trim_end_matches('.');
    let directions = ["dr", "db", "cr", "d", "c", "s", "h"];
    directions
        .iter()
        .any(|known| word.eq_ignore_ascii_case(known))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(cases: &[(&str, f64, &str)]) {
        for (code, number, expected) in cases {
            let shown = NumberFormat::parse(code).show(*number);
            assert_eq!(shown.text, *expected, "{number} as {code}");
        }
    }

    #[test]
    fn only_noise_is_dropped() {
        check(&[
            ("General", 0.1 + 0.2, "0.3"),
            ("General", 0.1 + 0.2 - 0.3, "0"),
            ("0.00", 0.3 - 0.1 - 0.2, "0"),
            ("0.00", 10_030.1 - 10_000.0, "30.10"),
            ("0.00", 10_001.225 - 10_000.1, "1.125"),
            ("0.00", 1.125, "1.125"),
            ("0.00", 1.00000001, "1.00000001"),
            ("0", 1.0 / 3.0, "0.333333333333333"),
            ("0.00", 12_345_678_901_234.56, "12345678901234.56"),
            ("0.00E+00", 1.5e-9, "0.0000000015"),
            ("#,##0.0,,\"M\"", 1_250_000.0, "1250000"),
            ("# ?/?", 1.5, "1.5"),
        ]);
    }

    #[test]
    fn codes_are_what_is_shown() {
        let phone = "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####";
        check(&[
            ("00000", 42.0, "00042"),
            ("00000;@", 1_234_567.0, "1234567"),
            ("000-0000", 12_345.0, "001-2345"),
            ("\"INV-\"0000", 12.0, "INV-0012"),
            ("\"C\"0000", 12.0, "C0012"),
            ("\"CR-\"0000", 12.0, "CR-0012"),
            ("\"USD-\"0000", 12.0, "USD-0012"),
            ("0000\"/A;B\"", 12.0, "0012/A;B"),
            (phone, 5_551_234.0, "555-1234"),
            (phone, 2_125_551_234.0, "(212) 555-1234"),
            ("0.00%", 0.07, "7.00%"),
            ("0%", -0.125, "-12.5%"),
            ("General\" kg\"", 2.5, "2.5 kg"),
            ("@", 12.0, "12"),
        ]);
    }

    #[test]
    fn money_keeps_its_currency_and_its_sign() {
        let accounting = "_(\"$\"* #,##0.00_);_(\"$\"* \\(#,##0.00\\);_(\"$\"* \"-\"??_);_(@_)";
        check(&[
            ("#,##0.00;[Red]#,##0.00", -1234.5, "-1234.50"),
            ("#,##0.00_);(#,##0.00)", -5.0, "-5"),
            ("0.00;–0.00", -5.5, "-5.50"),
            ("0.00;<0.00>", -5.5, "-5.50"),
            ("▲0.00;▼0.00", -5.5, "-5.50"),
            ("\"S/\" 0.00", 5.5, "5.50"),
            ("(0.00);0.00", 5.5, "-5.50"),
            ("(0.00);0.00", -5.5, "5.50"),
            ("##\\,##\\,##0.00", 12.5, "12.50"),
            (accounting, 1234.5, "$1234.50"),
            (accounting, -3.0, "-$3.00"),
            (accounting, 0.0, "0"),
            ("\"R\"#,##0;-\"R\"#,##0;\"R\"* \"-\"??", 0.0, "0"),
            ("\"R\"#,##0", 12.0, "12"),
            ("#,##0.00\\ [$€-407]", -1.125, "-1.125 €"),
            ("#,##0 \"JPY\"", 1.125, "1.1250 JPY"),
            ("[$R-1C09] #,##0.00", 2.5, "2.50"),
            ("\"R\" #,##0.00", -2.5, "-2.50"),
            ("0.00\" Dr\";0.00\" Cr\"", 5.0, "5.00 Dr"),
            ("0.00\" Dr\";0.00\" Cr\"", -5.0, "5.00 Cr"),
            ("\"Dr \"0.00", 5.0, "5.00 Dr"),
            (";;;", 5.0, "5"),
        ]);
    }
}

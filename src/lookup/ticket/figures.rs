//! Tells times, dates, amounts and other figures by the way they are written.

use std::sync::LazyLock;

use regex::Regex;

use super::Reason;
use crate::lookup::likeness::is_number;

pub const CURRENCY_SIGNS: [char; 6] = ['$', '€', '£', '¥', '₹', '%'];

/// How a figure is written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Figure {
    /// Digits only, so that the words around it must tell what it is.
    Number,
    /// Digits and commas, as in `100,200` or `45,10`: an amount, or else a list of numbers.
    WithCommas,
    /// A form that shows what it is.
    Evident(Reason),
}

const TIME: &str = r"\d{1,2}(:\d\d){1,2}([.,]\d+)?([ap]\.?m|h|z|utc|[+-]\d\d:?\d\d)?";
const DATE: &str = r"(\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.](\d\d|\d{4}))";
const MONTH: &str = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";

/// The first pattern that fits the whole of a word decides.
static PATTERNS: LazyLock<Vec<(Regex, Figure)>> = LazyLock::new(|| {
    let evident = [
        (Reason::Time, format!(r"{TIME}(-{TIME})?")),
        (Reason::Time, r"\d{1,2}(\.\d\d)?[ap]\.?m|\d\d?h\d\d".into()),
        (Reason::Date, format!("{DATE}(t{TIME})?")),
        (Reason::Date, r"\d\d?/(\d\d?|20\d\d)|20\d\d-\d\d".into()),
        (Reason::Date, format!(r"\d\d?[-/]{MONTH}[-/]\d+(:{TIME})?")),
        (Reason::Phone, r"\+\d[\d.-]*|(\d{3}[-.]){1,2}\d{4}".into()),
        (Reason::Amount, r"-?[$€£¥₹][\d.,]+k?|[\d.,]+[$€£¥₹%]".into()),
        (Reason::Amount, r"-\d+|-?\d+(,\d{3})*\.\d\d".into()),
        (Reason::Amount, r"\d{1,3}(\.\d{3})+,\d\d".into()),
        (Reason::Version, r"v\d+(\.\d+)*|\d+(\.\d+)+".into()),
        (Reason::Count, r"\d{1,4}(st|nd|rd|th|x|k|ms|s)".into()),
        (Reason::Count, r"\d{1,4}([kmg]b|kg|min|hrs?|-days?)".into()),
        (Reason::Unclear, r"\d+(-\d+)+".into()),
    ];
    let mut patterns = Vec::new();
    for (reason, pattern) in evident {
        patterns.push((whole_word(&pattern), Figure::Evident(reason)));
    }
    patterns.push((whole_word(r"\d{1,3}(,\d{3})+|\d+,\d\d"), Figure::WithCommas));
    patterns
});

fn whole_word(pattern: &str) -> Regex {
    Regex::new(&format!("(?i)^(?:{pattern})$")).expect("the patterns are valid")
}

impl Figure {
    /// Returns how a word is written, if it is a figure.
    pub fn of(word: &str) -> Option<Figure> {
        if is_number(word) {
            return Some(Figure::Number);
        }
        let unsigned = word
            .trim_start_matches(['+', '-', 'v', 'V'])
            .trim_start_matches(CURRENCY_SIGNS);
        if !unsigned.starts_with(|character: char| character.is_ascii_digit()) {
            return None;
        }
        let (_, figure) = PATTERNS.iter().find(|(regex, _)| regex.is_match(word))?;
        Some(*figure)
    }
}

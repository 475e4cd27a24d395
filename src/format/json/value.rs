//! A JSON value as a cell.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::format::{CellType, MOST_DEPTH};
use crate::value::Decimal;

/// A number with a larger exponent is no amount, and stays as it is written.
const MOST_EXPONENT: u32 = 40;

pub type Cell<'a> = (CellType, Cow<'a, str>);

/// An object's fields in their order, with each value as it is written.
pub struct Members<'a>(pub Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Members<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// Makes a cell of any valid value but null and an object.
///
/// A string may be an amount or a date, as the cell of a text file may. So may a whole number,
/// which unlike a spreadsheet's is exact at any length.
#[inline]
pub fn cell_of(value: &str) -> Cell<'_> {
    match value.as_bytes()[0] {
        b'"' => (CellType::Undeclared, text_of_string(value)),
        b't' | b'f' => (CellType::Undeclared, value.into()),
        b'[' => {
            let mut text = String::new();
            write_alike(value, 0, &mut text);
            (CellType::Text, text.into())
        }
        _ if !value.contains(['.', 'e', 'E']) => (CellType::Undeclared, value.into()),
        _ => {
            let plain = without_exponent(value).map_or(value.into(), Cow::Owned);
            (CellType::Amount(Decimal::Point), plain)
        }
    }
}

/// Returns the text of a valid string, which has its quotes.
#[inline]
pub fn text_of_string(string: &str) -> Cow<'_, str> {
    let inner = &string[1..string.len() - 1];
    if memchr::memchr(b'\\', inner.as_bytes()).is_none() {
        return inner.into();
    }
    // Half a surrogate pair, where a program has cut a title short, stands for no character.
    serde_json::from_str::<String>(string).map_or(inner.into(), Cow::Owned)
}

/// Returns a document with `null` for each `NaN`, which Python writes for a missing number, if it
/// has any.
#[cold]
pub fn without_nan(document: &str) -> Option<String> {
    let mut repaired = String::new();
    let mut copied = 0;
    let mut is_in_string = false;
    let mut bytes = document.bytes().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => {
                bytes.next();
            }
            b'N' if !is_in_string && offset >= copied && document[offset..].starts_with("NaN") => {
                repaired.push_str(&document[copied..offset]);
                repaired.push_str("null");
                copied = offset + "NaN".len();
            }
            _ => {}
        }
    }
    (copied > 0).then(|| repaired + &document[copied..])
}

/// Spells a value in one way, whatever its spaces, its escapes and the order of its fields.
fn write_alike(value: &str, depth: usize, out: &mut String) {
    let is_plain = !value.contains([' ', '\t', '\r', '\n', '\\', '{']);
    if is_plain || depth == MOST_DEPTH {
        out.push_str(value);
    } else if value.starts_with('"') {
        out.push_str(&serde_json::Value::from(text_of_string(value)).to_string());
    } else if let Ok(elements) = serde_json::from_str::<Vec<&RawValue>>(value) {
        out.push('[');
        for (position, element) in elements.iter().enumerate() {
            out.push_str(if position > 0 { "," } else { "" });
            write_alike(element.get(), depth + 1, out);
        }
        out.push(']');
    } else if let Ok(Members(mut members)) = serde_json::from_str(value) {
        members.sort_by(|a, b| a.0.cmp(&b.0));
        out.push('{');
        for (position, (name, member)) in members.into_iter().enumerate() {
            out.push_str(if position > 0 { "," } else { "" });
            out.push_str(&serde_json::Value::from(name).to_string());
            out.push(':');
            write_alike(member.get(), depth + 1, out);
        }
        out.push('}');
    } else {
        out.push_str(value);
    }
}

/// Moves the point of a number such as `1.5e-3`. Returns `None` if it has no usual exponent.
fn without_exponent(number: &str) -> Option<String> {
    let (mantissa, exponent) = number.split_once(['e', 'E'])?;
    let exponent = exponent
        .parse::<i32>()
        .ok()
        .filter(|exponent| exponent.unsigned_abs() <= MOST_EXPONENT)?;
    let sign = if mantissa.starts_with('-') { "-" } else { "" };
    let mantissa = mantissa.trim_start_matches('-');
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));

    let zeros = "0".repeat(MOST_EXPONENT as usize);
    let decimals = (fraction.len() as i64 - i64::from(exponent)).max(0) as usize;
    let digits = format!("{zeros}{whole}{fraction}{zeros}");
    let (before, after) =
        digits.split_at((zeros.len() + whole.len()).checked_add_signed(exponent as isize)?);
    let before = before.trim_start_matches('0');
    let before = if before.is_empty() { "0" } else { before };
    let point = if decimals > 0 { "." } else { "" };
    Some(format!("{sign}{before}{point}{}", &after[..decimals]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_keeps_all_that_it_says() {
        for (value, expected) in [
            ("90000000000000000001", "90000000000000000001"),
            ("0.10", "0.10"),
            ("1.50e2", "150"),
            ("1.505E+2", "150.5"),
            ("-25e-3", "-0.025"),
            ("0e5", "0"),
            ("1e999", "1e999"),
            (r#""a\/b \u00e9\n""#, "a/b é\n"),
            (r#""cut \ud83d""#, r"cut \ud83d"),
            (
                r#"[ 1.10, "a\/b", {"y": null, "x": [ ]} ]"#,
                r#"[1.10,"a/b",{"x":[],"y":null}]"#,
            ),
        ] {
            assert_eq!(cell_of(value).1, expected);
        }
    }
}

//! A cell of a web page: what its tag declares, and how two rows of them make one header.

use std::ops::Range;

use html5gum::StartTag;

use super::cell::SheetCell;
use super::noise::without_noise;

/// The most decimals that a number is taken to be shown with.
const MOST_SHOWN_DECIMALS: usize = 10;

/// A cell with text, and the room that it takes.
pub struct WebCell {
    pub columns: Range<usize>,
    pub tag: CellTag,
    pub cell: SheetCell,
}

/// What a `td` or a `th` says about its cell.
#[derive(Default)]
pub struct CellTag {
    pub rows: u32,
    is_heading: bool,
    /// Excel's `x:num`, which is blank where the text has all of the number.
    number: Option<String>,
}

impl CellTag {
    pub fn of(tag: &StartTag<()>) -> CellTag {
        CellTag {
            rows: span(tag, b"rowspan"),
            is_heading: &tag.name[..] == b"th",
            number: attribute(tag, b"x:num").map(str::to_owned),
        }
    }

    pub fn cell(&self, shown: String) -> SheetCell {
        let declared = self.number.as_deref().and_then(|number| {
            let number = if number.is_empty() { &shown } else { number };
            with_all_digits(&shown, number.parse().ok()?)
        });
        declared.map_or(SheetCell::undeclared(shown), SheetCell::number)
    }
}

/// Puts a number in the place of its rounded digits, and keeps any sign or currency around them.
/// Dates, percentages and codes with leading zeros are numbers to Excel too, and give `None`.
fn with_all_digits(shown: &str, stored: f64) -> Option<String> {
    let is_digit = |character: char| character.is_ascii_digit();
    let number = Some(without_noise(stored, 0)).filter(|number| number.is_finite())?;
    if shown.chars().all(|character| character == '#') {
        return Some(number.to_string());
    }
    let start = shown.find(is_digit)?;
    let end = shown.rfind(is_digit)? + 1;
    let digits: f64 = String::from_iter(shown.matches(is_digit)).parse().ok()?;
    let size = number.abs();
    let is_padded = shown[start..].starts_with('0') && shown[start + 1..].starts_with(is_digit);
    if is_padded || shown.contains('%') || shown[..start].ends_with(['.', ',']) {
        return None;
    }
    let decimals_shown = shown[..end]
        .rfind(['.', ','])
        .map_or(0, |mark| end - mark - 1);
    let decimals = [decimals_shown.min(MOST_SHOWN_DECIMALS), 0]
        .into_iter()
        .find(|decimals| (size * 10f64.powi(*decimals as i32) - digits).abs() < 0.501)?;
    let mut text = format!("{size:.decimals$}");
    if text.parse() != Ok(size) {
        text = size.to_string();
    }
    // A negative number may be shown only by its colour.
    let has_sign = shown.contains(['-', '−', '(']) || shown.ends_with("DR");
    let sign = if number < 0.0 && !has_sign { "-" } else { "" };
    Some(format!("{sign}{}{text}{}", &shown[..start], &shown[end..]))
}

pub fn is_hidden(tag: &StartTag<()>) -> bool {
    let style = attribute(tag, b"style")
        .unwrap_or_default()
        .to_ascii_lowercase();
    let hides = |rule: &str| {
        let rule = rule.split_once(':');
        rule.is_some_and(|(name, value)| {
            name.trim() == "display" && value.trim().starts_with("none")
        })
    };
    attribute(tag, b"hidden").is_some() || style.split(';').any(hides)
}

pub fn span(tag: &StartTag<()>, name: &[u8]) -> u32 {
    let count = attribute(tag, name).and_then(|value| value.parse::<u16>().ok());
    count.unwrap_or(1).max(1).into()
}

fn attribute<'a>(tag: &'a StartTag<()>, name: &[u8]) -> Option<&'a str> {
    Some(str::from_utf8(tag.attributes.get(name)?).ok()?.trim())
}

impl WebCell {
    fn may_be_name(&self) -> bool {
        self.tag.is_heading
            || !self
                .cell
                .text
                .contains(|character: char| character.is_ascii_digit())
    }
}

/// Returns whether a row has names that reach into the next row, beside names of groups.
pub fn is_upper_header(row: &[WebCell]) -> bool {
    row.iter().all(WebCell::may_be_name)
        && row.iter().any(|cell| cell.tag.rows == 2)
        && row
            .iter()
            .any(|cell| cell.tag.rows == 1 && cell.columns.len() > 1)
}

/// Moves the names of `upper` into the row below it, if that has names too. A group's name goes
/// before each of its own, as in `Amount Debit`.
pub fn join_headers(upper: &mut Vec<WebCell>, lower: &mut Vec<WebCell>) {
    if lower.is_empty() || !lower.iter().all(WebCell::may_be_name) {
        return;
    }
    let own_names = lower.len();
    for above in upper.drain(..) {
        let names = &mut lower[..own_names];
        let start = names.partition_point(|name| name.columns.start < above.columns.start);
        let end = names.partition_point(|name| name.columns.start < above.columns.end);
        for name in names.iter_mut().take(end).skip(start) {
            name.cell = SheetCell::undeclared(format!("{} {}", above.cell.text, name.cell.text));
        }
        if start >= end {
            lower.push(above);
        }
    }
}

//! Estimates the room that a text takes in a cell. Widths are in characters, which to a spreadsheet
//! are as wide as a digit.

use rust_xlsxwriter::{Worksheet, XlsxError};

/// The height of a line of the usual type, and the most that a row can have, in points.
const LINE_HEIGHT: f64 = 15.0;
const MAX_ROW_HEIGHT: f64 = 409.0;

pub fn text_width(text: &[u8]) -> usize {
    tenths_in(text).div_ceil(10)
}

fn tenths_in(text: &[u8]) -> usize {
    let tenths = |byte: &u8| match byte {
        b' ' | b'.' | b',' | b'i' | b'j' | b'l' | b'I' => 5,
        b'-' | b'f' | b'r' | b't' => 7,
        b'c' | b's' => 9,
        b'm' | b'w' | b'M' | b'W' | b'@' | b'%' => 17,
        b'A'..=b'Z' | b'&' => 13,
        _ => 10,
    };
    text.iter().map(tenths).sum()
}

/// Returns the parts of a line between which it can wrap.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_inclusive([' ', '-'])
}

/// Returns the number of lines that a text takes in a column. It errs towards too many, since
/// typefaces differ and the text may be bold.
pub fn line_count(text: &str, column_width: usize) -> usize {
    let room = 9 * column_width.max(1);
    let mut lines = 0;
    for line in text.split('\n') {
        lines += 1;
        let mut used = 0;
        for word in words(line) {
            if used > 0 && used + tenths_in(word.trim_end().as_bytes()) > room {
                lines += 1;
                used = 0;
            }
            // A word that is wider than the column is broken wherever it reaches the edge.
            let breaks = tenths_in(word.trim_end().as_bytes()).saturating_sub(1) / room;
            lines += breaks;
            used += tenths_in(word.as_bytes()) - breaks * room;
        }
    }
    lines
}

/// Makes a row high enough for its lines. Excel would do so by itself, but LibreOffice does not.
pub fn fit_row(sheet: &mut Worksheet, row: u32, lines: usize) -> Result<(), XlsxError> {
    if lines > 1 {
        sheet.set_row_height(row, MAX_ROW_HEIGHT.min(lines as f64 * LINE_HEIGHT))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::line_count;

    #[test]
    fn text_wraps_between_words_and_within_long_ones() {
        assert_eq!(line_count("1234 6789", 10), 1);
        assert_eq!(line_count("123456 123456 123456", 10), 3);
        assert_eq!(line_count(&"1".repeat(19), 10), 3);
        assert_eq!(line_count("1\n2", 10), 2);
    }
}

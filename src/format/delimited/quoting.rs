//! Takes the quotes off a cell of delimited text, and puts them on.

use std::borrow::Cow;

use super::dialect::Dialect;
use super::marks::with_csv;
use crate::value::bytes::has_any_of;
use crate::value::without_apostrophe;

/// Returns a cell without its quotes, and without the marks that keep it text in a spreadsheet.
pub fn unquote(raw: &[u8], dialect: Dialect) -> Cow<'_, [u8]> {
    match without_quotes(raw, dialect) {
        cell if !dialect.escapes_formulas => cell,
        Cow::Borrowed(cell) => Cow::Borrowed(without_apostrophe(cell)),
        Cow::Owned(cell) => Cow::Owned(without_apostrophe(&cell).to_vec()),
    }
}

/// Also takes off the `="…"` that keeps Excel from dropping zeros.
fn without_quotes(raw: &[u8], dialect: Dialect) -> Cow<'_, [u8]> {
    let cell = if dialect.padded {
        raw.trim_ascii_start()
    } else {
        raw
    };
    match cell {
        [b'"', inner @ .., b'"'] if !has_any_of(inner, b"\"") => Cow::Borrowed(inner),
        [b'"', ..] => {
            let unquoted = with_single_quotes(cell).unwrap_or_else(|| read_with_csv(cell, dialect));
            Cow::Owned(match text_of_formula(&unquoted) {
                Some(text) => text.to_vec(),
                None => unquoted,
            })
        }
        _ => Cow::Borrowed(text_of_formula(cell).unwrap_or(raw)),
    }
}

/// Returns the text of a cell in quotes, if every quote inside it is doubled.
pub fn with_single_quotes(cell: &[u8]) -> Option<Vec<u8>> {
    let mut rest = cell.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
    let mut text = Vec::with_capacity(rest.len());
    while let Some(position) = memchr::memchr(b'"', rest) {
        text.extend_from_slice(&rest[..=position]);
        rest = rest[position + 1..].strip_prefix(b"\"")?;
    }
    text.extend_from_slice(rest);
    Some(text)
}

fn read_with_csv(cell: &[u8], dialect: Dialect) -> Vec<u8> {
    let mut unquoted = vec![0; cell.len()];
    let (_, _, length) = with_csv(dialect, |reader| reader.read_field(cell, &mut unquoted));
    unquoted.truncate(length);
    unquoted
}

/// Returns the `001` of `="001"`.
fn text_of_formula(cell: &[u8]) -> Option<&[u8]> {
    match cell {
        [b'=', b'"', inner @ .., b'"'] if !inner.contains(&b'"') => Some(inner),
        _ => None,
    }
}

/// Appends a prefix and a cell, together in quotes if they need them.
#[inline]
pub fn write_quoted_if(needs_quotes: bool, prefix: &[u8], cell: &[u8], out: &mut Vec<u8>) {
    if !needs_quotes {
        out.extend_from_slice(prefix);
        out.extend_from_slice(cell);
        return;
    }
    out.push(b'"');
    out.extend_from_slice(prefix);
    let mut rest = cell;
    while let Some(position) = memchr::memchr(b'"', rest) {
        out.extend_from_slice(&rest[..=position]);
        out.push(b'"');
        rest = &rest[position + 1..];
    }
    out.extend_from_slice(rest);
    out.push(b'"');
}

/// Appends cells as one line of CSV, with no line end.
pub fn write_cells(cells: impl Iterator<Item = impl AsRef<[u8]>>, out: &mut Vec<u8>) {
    for (column, cell) in cells.enumerate() {
        if column > 0 {
            out.push(b',');
        }
        let cell = cell.as_ref();
        let needs_quotes = has_any_of(cell, b",\"\r\n");
        write_quoted_if(needs_quotes, b"", cell, out);
    }
}

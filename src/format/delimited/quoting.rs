//! Takes the quotes off a cell of delimited text, and puts them on.

use std::borrow::Cow;

use super::dialect::Dialect;
use super::marks::with_csv;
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
        [b'"', inner @ .., b'"'] if !inner.contains(&b'"') => Cow::Borrowed(inner),
        [b'"', ..] => {
            let mut unquoted = vec![0; cell.len()];
            let (_, _, length) = with_csv(dialect, |reader| reader.read_field(cell, &mut unquoted));
            let unquoted = &unquoted[..length];
            Cow::Owned(text_of_formula(unquoted).unwrap_or(unquoted).to_vec())
        }
        _ => Cow::Borrowed(text_of_formula(cell).unwrap_or(raw)),
    }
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
    let start = out.len();
    // At worst every byte is a quote, and is doubled.
    out.resize(start + 2 * cell.len(), 0);
    let (_, _, written) = csv_core::quote(cell, &mut out[start..], b'"', b'"', true);
    out.truncate(start + written);
    out.push(b'"');
}

/// Appends cells as one line of CSV, with no line end.
pub fn write_cells(cells: impl Iterator<Item = impl AsRef<[u8]>>, out: &mut Vec<u8>) {
    for (column, cell) in cells.enumerate() {
        if column > 0 {
            out.push(b',');
        }
        let cell = cell.as_ref();
        let needs_quotes = cell
            .iter()
            .any(|byte| matches!(byte, b',' | b'"' | b'\r' | b'\n'));
        write_quoted_if(needs_quotes, b"", cell, out);
    }
}

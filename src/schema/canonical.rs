//! Writes cells and rows in the form that equal ones share.

use super::{PairedColumn, Schema};
use crate::error::Result;
use crate::format::Cells;
use crate::reading::{Kind, ValueCells};
use crate::table::{AmountCell, Field};
use crate::value::bytes::{byte_table, has_any_of, is_ascii, is_digits};
use crate::value::text::{is_nothing, is_plain_script};
use crate::value::{
    Amount, Currency, DateOrder, Decimal, TextRules, canonical_cents, is_iso_day, read_amount,
    read_date,
};

/// Ends each cell of a canonical row. It is the lowest byte, so that rows sort cell by cell.
pub const CELL_END: u8 = 0;
/// Stands for a zero byte within a cell. UTF-8 never holds it.
const ESCAPED_ZERO: u8 = 0xFF;
/// Stands before each cell of the overflow, which together count as one cell.
const OVERFLOW_SEPARATOR: u8 = 0xFE;

/// A buffer that normalising may use.
#[derive(Default)]
pub struct Scratch(pub(super) Vec<u8>);

impl Schema {
    /// Appends a row's compared cells, and then any overflow.
    #[inline]
    pub fn write_row(
        &self,
        source: usize,
        cells: &Cells,
        out: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let has_zero = has_any_of(cells.row(), &[CELL_END]);
        for position in &self.compared {
            let start = out.len();
            self.columns[*position].write(source, cells, out, scratch)?;
            if has_zero {
                escape_zeros(&mut out[start..]);
            }
            out.push(CELL_END);
        }
        self.write_extra_cells(source, cells, out);
        Ok(())
    }

    /// Appends a row's overflow, as the last cell of its canonical form.
    #[inline]
    pub fn write_extra_cells(&self, source: usize, cells: &Cells, out: &mut Vec<u8>) {
        let start = out.len();
        self.write_overflow(source, cells, OVERFLOW_SEPARATOR, out);
        escape_zeros(&mut out[start..]);
    }

    #[inline]
    pub(super) fn write_overflow(
        &self,
        source: usize,
        cells: &Cells,
        separator: u8,
        out: &mut Vec<u8>,
    ) {
        let width = self.sides[source].width;
        if cells.count() > width {
            for column in width..cells.used() {
                out.push(separator);
                out.extend_from_slice(&cells.value(column));
            }
        }
    }
}

fn escape_zeros(cell: &mut [u8]) {
    for byte in cell {
        if *byte == CELL_END {
            *byte = ESCAPED_ZERO;
        }
    }
}

impl PairedColumn {
    /// Appends a row's cell in canonical form. One that is not of the column's kind counts as text.
    #[inline]
    pub fn write(
        &self,
        source: usize,
        cells: &Cells,
        out: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let Some(field) = &self.fields[source] else {
            return Ok(());
        };
        match self.form_in_place(field, cells) {
            Some(form) => out.extend_from_slice(form),
            None => self.build_form(field, cells, out, scratch)?,
        }
        Ok(())
    }

    /// Returns whether one of its cells could show that the start of a file has misled.
    pub fn may_surprise(&self) -> bool {
        self.kind != Kind::Text || self.text_for_now
    }

    /// Returns whether two canonical cells that differ are within the tolerance.
    pub fn tolerates(&self, first: &[u8], second: &[u8]) -> bool {
        let Some(tolerance) = self.tolerance else {
            return false;
        };
        self.distance(first, second)
            .is_some_and(|distance| distance <= tolerance)
    }

    /// Returns how far apart two canonical cells are, in money or in days.
    pub fn distance(&self, first: &[u8], second: &[u8]) -> Option<Amount> {
        match self.kind {
            Kind::Text => None,
            Kind::Date => {
                let days = canonical_day(first)?.abs_diff(canonical_day(second)?);
                Some(Amount::new(days.into(), 0))
            }
            Kind::Amount => {
                let (first_amount, first_currency) = canonical_amount(first)?;
                let (second_amount, second_currency) = canonical_amount(second)?;
                if first_currency != second_currency {
                    return None;
                }
                first_amount.minus(second_amount).ok().map(Amount::abs)
            }
        }
    }

    /// This is the fast path: the usual cell holds its canonical form, and can be no surprise.
    #[inline]
    fn form_in_place<'c>(&self, field: &Field, cells: &Cells<'c>) -> Option<&'c [u8]> {
        let ValueCells::Cell(column) = field.value_cells else {
            return None;
        };
        match self.kind {
            Kind::Text if self.rules == TextRules::default() => {
                let content = if self.text_for_now {
                    Content::Digits
                } else {
                    Content::PlainScript
                };
                bare_text(cells, column, content)
            }
            Kind::Date if is_iso_day(cells.raw(column)) => Some(cells.raw(column)),
            Kind::Amount if self.takes_amounts_as_written(field) => {
                canonical_cents(cells.raw(column))
            }
            _ => None,
        }
    }

    #[inline]
    fn takes_amounts_as_written(&self, field: &Field) -> bool {
        field.notation.decimal == Decimal::Point
            && !field.flips_sign
            && !field.notation.credit_is_negative
            && !self.compares_currency
            && field.currency_column.is_none()
            && field.currency_in_name == Currency::UNSTATED
    }

    fn build_form(
        &self,
        field: &Field,
        cells: &Cells,
        out: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let cell = cells.value(field.value_cells.first());
        match self.kind {
            Kind::Text => {
                if let Some(id) = self.ignored_marks.take_off(&cell) {
                    self.write_text(&id, out, scratch);
                    return Ok(());
                }
                if self.text_for_now && is_fraction_or_date(&cell, field.notation.decimal) {
                    return Err(field.surprised());
                }
            }
            Kind::Date => {
                if is_nothing(&cell) {
                    return Ok(());
                }
                if let Some(moment) = field.moment(cells)? {
                    moment.write_canonical(out);
                    return Ok(());
                }
            }
            Kind::Amount => match field.read_amount(cells)? {
                AmountCell::Blank => return Ok(()),
                AmountCell::Amount(money) => {
                    money.amount.write_canonical(out);
                    if self.compares_currency && money.currency != Currency::UNSTATED {
                        out.push(b' ');
                        out.extend_from_slice(money.currency.as_bytes());
                    }
                    return Ok(());
                }
                AmountCell::Unreadable { .. } => {
                    if let Some(second) = field.value_cells.second() {
                        out.extend_from_slice(&cells.value(second));
                        out.push(b'/');
                    }
                }
            },
        }
        self.write_text(&cell, out, scratch);
        Ok(())
    }

    fn write_text(&self, cell: &[u8], out: &mut Vec<u8>, scratch: &mut Scratch) {
        const NO_BREAK_SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];
        let text = self.rules.normalise(cell, &mut scratch.0);
        let may_have_odd_space =
            text.contains(&b'\r') || (!is_ascii(text) && !is_plain_script(text));
        if self.folds_spaces && may_have_odd_space {
            let spaced = String::from_utf8_lossy(text)
                .replace(NO_BREAK_SPACES, " ")
                .replace("\r\n", "\n");
            out.extend_from_slice(spaced.as_bytes());
        } else {
            out.extend_from_slice(text);
        }
    }
}

fn is_fraction_or_date(cell: &[u8], decimal: Decimal) -> bool {
    match read_amount(cell, decimal) {
        Some(written) => !written.whole,
        None => read_date(cell).is_some(),
    }
}

/// What a cell may hold and still be its own canonical form.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Digits,
    /// Characters that need no composing and are not invisible.
    PlainScript,
    /// Anything, since the whole row is known to be ASCII.
    Any,
}

/// Returns a cell without its quotes, if there is nothing more to trim, to unescape or to compose.
#[inline(always)]
pub(super) fn bare_text<'c>(
    cells: &Cells<'c>,
    column: usize,
    content: Content,
) -> Option<&'c [u8]> {
    let cell = match cells.raw(column) {
        [b'"', inner @ .., b'"'] if cells.may_be_quoted() && !has_any_of(inner, b"\"\r") => inner,
        // A typed cell holds its line breaks without any quotes.
        cell if !cells.may_be_quoted() && has_any_of(cell, b"\r") => return None,
        cell => cell,
    };
    // This leaves out control codes, the space, quotes, and the `=` of `="001"`.
    static BARE: [bool; 256] = byte_table!(b'#'..=b'<' | b'>'..=b'~' | 0x80..);
    let is_bare = |byte: &u8| BARE[usize::from(*byte)];
    if !is_bare(cell.first()?) || !is_bare(cell.last()?) {
        return None;
    }
    // An apostrophe at the start may only keep a formula text.
    if cell[0] == b'\'' {
        return None;
    }
    let is_canonical = match content {
        Content::Digits => is_digits(cell),
        Content::PlainScript => is_ascii(cell) || is_plain_script(cell),
        Content::Any => true,
    };
    is_canonical.then_some(cell)
}

fn canonical_day(cell: &[u8]) -> Option<i32> {
    Some(read_date(cell)?.moment(DateOrder::Ymd).day())
}

/// Returns the amount in a canonical cell, and the currency after it.
fn canonical_amount(cell: &[u8]) -> Option<(Amount, &[u8])> {
    let number_bytes = memchr::memchr(b' ', cell).unwrap_or(cell.len());
    let (number, currency) = cell.split_at(number_bytes);
    Some((read_amount(number, Decimal::Point)?.amount, currency))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::MIB;
    use crate::format::{CellType, RowFormat, Splitter, TypedRow};
    use crate::table::{Currencies, Table};
    use crate::workers::WorkerPool;

    #[test]
    fn a_form_that_is_found_in_place_equals_the_one_that_would_be_built() {
        let pieces = [
            "1", "20", "0", ".", ".50", ".00", ".07", "-", "2026-02-", "28", "30", "a", "\"", " ",
            "=", "é", "e\u{301}", "счёт", "\u{a0}",
        ];
        let table =
            Table::of_ids("ids", std::iter::empty(), &WorkerPool::for_test(MIB, 1)).unwrap();
        let mut random = fastrand::Rng::with_seed(8);
        let mut splitter = Splitter::default();
        let cases = [
            (Kind::Text, false),
            (Kind::Text, true),
            (Kind::Date, false),
            (Kind::Amount, false),
        ];
        for (kind, text_for_now) in cases {
            let mut column =
                PairedColumn::alone(&table, ValueCells::Cell(0), kind, &Currencies::default());
            column.text_for_now = text_for_now;
            let mut field = column.fields[0].clone().unwrap();
            let mut found_in_place = 0;
            for _ in 0..30_000 {
                column.folds_spaces = random.bool();
                field.flips_sign = random.u8(..4) == 0;
                let text: String = (0..random.usize(1..5))
                    .map(|_| random.choice(pieces).unwrap())
                    .collect();
                let mut typed = TypedRow::default();
                typed.push(CellType::Undeclared, text.as_bytes());
                let cells = match random.u8(..3) {
                    0 => splitter.split(text.as_bytes(), RowFormat::COMMAS),
                    1 => splitter.split(text.as_bytes(), RowFormat::LIST),
                    _ => splitter.split(typed.bytes(), RowFormat::Typed),
                };
                if let Some(form) = column.form_in_place(&field, &cells) {
                    let mut built = Vec::new();
                    column
                        .build_form(&field, &cells, &mut built, &mut Scratch::default())
                        .expect(&text);
                    assert_eq!(form, built, "{text}");
                    found_in_place += 1;
                }
            }
            assert!(found_in_place > 10, "{kind:?}");
        }
    }
}

//! Respells the cells that a report's reader would take for something else.
//!
//! A merged row keeps its cells as written, each with its own file's notation. A report has only
//! the text, and one notation for all rows. There, `1,234` or `01/02/2026` from a file with another
//! notation needs a spelling that can be read in only one way.

use super::folder::MergedNotation;
use crate::format::{CellType, RowFormat};
use crate::reading::{Column, Kind};
use crate::value::{Decimal, Mark, read_amount, read_date};

/// With this many decimals, an amount looks like a whole number with a thousands mark.
const AMBIGUOUS_SCALE: u8 = 3;

/// Returns whether a file's column may have cells that the merged notation would misread.
pub fn needs_respelling(column: &Column, row_format: RowFormat, merged: MergedNotation) -> bool {
    let seen = &column.evidence;
    match column.kind() {
        Kind::Amount => {
            // A workbook's numbers have a decimal point, whatever its text cells have.
            let has_other_numbers =
                row_format == RowFormat::Typed && merged.decimal != Decimal::Point;
            let has_other_text =
                column.notation.decimal != merged.decimal && seen.either_mark.is_some();
            has_other_numbers || has_other_text
        }
        Kind::Date => column.notation.order != merged.order && seen.either_order.is_some(),
        Kind::Text => false,
    }
}

/// Returns a trimmed cell of such a column, spelled so that the merged notation reads it rightly.
///
/// Every date is respelled, so that one file's dates all look alike.
pub fn respell(cell: &[u8], cell_type: CellType, merged: MergedNotation) -> Vec<u8> {
    match cell_type {
        CellType::Date(order) => {
            if let Some(written) = read_date(cell) {
                let mut canonical = Vec::new();
                written.moment(order).write_canonical(&mut canonical);
                return canonical;
            }
        }
        CellType::Amount(decimal) if decimal != merged.decimal => {
            if let Some(written) = read_amount(cell, decimal)
                && written.mark == Mark::Either
            {
                let mut text = written.amount.to_string();
                if written.amount.scale() == AMBIGUOUS_SCALE {
                    text.push('0');
                }
                return format!("{text} {}", written.currency).trim_end().into();
            }
        }
        CellType::Amount(_) | CellType::Text | CellType::Undeclared => {}
    }
    cell.to_vec()
}

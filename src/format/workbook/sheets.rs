//! A workbook's sheets, and whether one that is not read holds more of the table.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::value::text::fold_name;
use crate::value::{Decimal, read_amount, read_date};

/// A header is looked for in this many of an unread sheet's rows that are not empty.
const MOST_START_ROWS: usize = 50;

/// A header this wide is still the same table's with one column more or less.
const LEAST_NAMES_OF_SIMILAR_HEADERS: usize = 3;

/// A workbook's visible sheets, and the one that is read.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sheets {
    pub names: Vec<String>,
    pub chosen: String,
    /// The sheets that are read only if they are named.
    pub hidden: Vec<String>,
    /// The other visible sheets that hold anything. It is empty if the user chose the sheet.
    pub unread: Vec<String>,
    /// The first rows of each of those.
    pub(super) unread_starts: Vec<SheetStart>,
}

impl Sheets {
    /// Returns the unread sheets that have rows under this header, in any order of its columns,
    /// or such rows without it.
    pub fn unread_with_header(&self, header: &[String]) -> Vec<String> {
        let names = header.iter().filter(|name| !name.trim().is_empty());
        let header: Vec<_> = names.map(|name| hash_name(name)).collect();
        let mut sheets = Vec::new();
        for (sheet, start) in self.unread.iter().zip(&self.unread_starts) {
            if start.has_rows_under(&header) || start.continues(header.len()) {
                sheets.push(sheet.clone());
            }
        }
        sheets
    }
}

/// The first rows of a sheet, each as the hashes of its cells that are not blank.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SheetStart {
    rows: Vec<Vec<u64>>,
    last_row_index: Option<u32>,
    starts_with_date: bool,
    starts_with_amount: bool,
}

impl SheetStart {
    pub fn add(&mut self, row_index: u32, text: &str) {
        if text.trim().is_empty() {
            return;
        }
        match self.rows.last_mut() {
            Some(row) if self.last_row_index == Some(row_index) => row.push(hash_name(text)),
            _ => self.rows.push(vec![hash_name(text)]),
        }
        self.last_row_index = Some(row_index);
        if self.rows.len() == 1 {
            let cell = text.trim().as_bytes();
            if read_date(cell).is_some() {
                self.starts_with_date = true;
            } else if read_amount(cell, Decimal::Point).is_some() {
                self.starts_with_amount = true;
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.rows.len() > MOST_START_ROWS
    }

    /// Returns whether it starts with a booking and no header, as a statement's second page does.
    fn continues(&self, columns: usize) -> bool {
        let is_as_wide = |row: &Vec<u64>| row.len() <= columns && row.len() * 2 > columns;
        self.starts_with_date
            && self.starts_with_amount
            && self.rows.first().is_some_and(is_as_wide)
    }

    fn has_rows_under(&self, header: &[u64]) -> bool {
        let Some((_, above_last)) = self.rows.split_last() else {
            return false;
        };
        above_last.iter().any(|row| is_same_header(row, header))
    }
}

fn is_same_header(row: &[u64], header: &[u64]) -> bool {
    let shared = header.iter().filter(|name| row.contains(name)).count();
    let widest = row.len().max(header.len());
    shared >= widest || (shared + 1 == widest && shared >= LEAST_NAMES_OF_SIMILAR_HEADERS)
}

fn hash_name(name: &str) -> u64 {
    FixedState::default().hash_one(fold_name(name.trim()))
}

//! Makes a row of a document.

use serde::de::IgnoredAny;

use super::fields::{Field, Fields};
use super::scanner::Scanner;
use super::value::{Cell, cell_of, text_of_string};
use super::{NAME, fault_of};
use crate::error::LineFault;
use crate::format::{CellType, MOST_DEPTH, TypedRow};

/// The cells of the present document, by column. The next document uses the buffer again.
#[derive(Default)]
pub struct DocumentCells<'a> {
    cells: Vec<Option<Cell<'a>>>,
    has_field_twice: bool,
}

impl<'a> DocumentCells<'a> {
    /// Makes `row` of a document, and returns whether it could. It cannot for one that is damaged,
    /// that has a new field, or that has the first value of a field.
    #[inline]
    pub fn write(&mut self, document: &'a str, fields: &Fields, row: &mut TypedRow) -> bool {
        self.cells.clear();
        self.has_field_twice = false;
        let mut scanner = Scanner::new(document);
        if self.take_object(&mut scanner, &fields.root, 1).is_none() || scanner.peek().is_some() {
            return false;
        }
        row.clear();
        for cell in &self.cells {
            match cell {
                Some((cell_type, text)) => row.push(*cell_type, text.as_bytes()),
                None => row.push(CellType::Undeclared, b""),
            }
        }
        true
    }

    /// Does the same for any sound document, and adds its new fields.
    pub fn learn_and_write(
        &mut self,
        document: &'a str,
        fields: &mut Fields,
        row: &mut TypedRow,
    ) -> Result<(), LineFault> {
        if self.write(document, fields, row) {
            return Ok(());
        }
        serde_json::from_str::<IgnoredAny>(document).map_err(|error| fault_of(&error))?;
        fields.learn(document)?;
        if self.write(document, fields, row) {
            Ok(())
        } else if self.has_field_twice {
            Err(LineFault::malformed(
                NAME,
                "a document gives one field two values",
            ))
        } else {
            Err(LineFault::TooDeep(MOST_DEPTH))
        }
    }

    fn take_object(
        &mut self,
        scanner: &mut Scanner<'a>,
        object: &Field,
        depth: usize,
    ) -> Option<()> {
        scanner.take(b'{').then_some(())?;
        let mut has_more = !scanner.take(b'}');
        let mut position = 0;
        while has_more {
            // Most documents have their fields in one order.
            let likely = object.children.get(position);
            if !likely.is_some_and(|field| scanner.take_bytes(field.opening.as_bytes())) {
                position = object.find(&text_of_string(scanner.name()?))?;
            }
            let field = &object.children[position];
            position += 1;
            if field.is_passed_over {
                scanner.pass_value(depth)?;
            } else if scanner.peek()? == b'{' {
                self.take_object(scanner, field, depth + 1)?;
            } else {
                self.take_value(scanner.value(depth)?, field)?;
            }
            has_more = scanner.has_more(b'}')?;
        }
        Some(())
    }

    #[inline(always)]
    fn take_value(&mut self, value: &'a str, field: &Field) -> Option<()> {
        if value.starts_with('n') {
            return Some(());
        }
        let column = field.column?;
        let cell = Some(cell_of(value));
        if column >= self.cells.len() {
            self.cells.resize(column, None);
            self.cells.push(cell);
        } else if self.cells[column].is_none() || self.cells[column] == cell {
            self.cells[column] = cell;
        } else {
            self.has_field_twice = true;
            return None;
        }
        Some(())
    }
}

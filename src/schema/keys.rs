//! A row's key: in canonical form for the engine, and as written for people.
//!
//! The parts of a canonical key are joined by a zero byte, so that keys sort part by part.

use std::borrow::Cow;

use super::{Schema, Scratch};

use crate::error::Result;
use crate::format::{Cells, RowFormat, Splitter};
use crate::reading::ValueCells;
use crate::table::Table;
use crate::value::near_spelling::loose_form;
use crate::value::text::trim;

const PART_END: u8 = 0;
/// Within a part, this byte and [`PART_END`] are written as this byte and then themselves plus one.
const ESCAPE: u8 = 1;

impl Schema {
    /// Builds the key by which the engine groups a row.
    #[inline]
    pub fn key(
        &self,
        source: usize,
        cells: &Cells,
        built: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        self.exact_key(source, cells, built, scratch)?;
        if self.loose_keys {
            self.loosen(built, scratch);
        }
        Ok(())
    }

    /// Leaves of an exact key only what it shares with its near misses.
    #[inline]
    pub fn loosen(&self, key: &mut Vec<u8>, scratch: &mut Scratch) {
        if self.is_blank_key(key) {
            return;
        }
        if self.key.len() == 1 {
            loose_form(key, &mut scratch.0);
            std::mem::swap(key, &mut scratch.0);
            return;
        }
        for part in std::mem::take(key).split(|byte| *byte == PART_END) {
            key.extend_from_slice(loose_form(part, &mut scratch.0));
            key.push(PART_END);
        }
    }

    /// Builds a row's own key. A blank key is below all others, and equal only for equal rows.
    pub fn exact_key(
        &self,
        source: usize,
        cells: &Cells,
        built: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        built.clear();
        let needs_escapes =
            self.key.len() > 1 && memchr::memchr2(PART_END, ESCAPE, cells.row()).is_some();
        for (part, position) in self.key.iter().enumerate() {
            if part > 0 {
                built.push(PART_END);
            }
            let start = built.len();
            self.columns[*position].write(source, cells, built, scratch)?;
            if needs_escapes {
                escape_from(start, built);
            }
        }
        if self.whole_row {
            self.write_overflow(source, cells, PART_END, built);
        }

        // With nothing in any part, the key is just the bytes between them.
        let is_blank = built.len() < self.key.len();
        if is_blank {
            built.push(PART_END);
            if self.blank_keys_apart {
                self.write_row(source, cells, built, scratch)?;
            }
        }
        Ok(())
    }

    pub fn is_blank_key(&self, key: &[u8]) -> bool {
        key.get(..self.key.len())
            .is_some_and(|start| start.iter().all(|byte| *byte == PART_END))
    }

    /// Returns the positions of a source's cells that make up the key.
    pub fn key_cells(&self, source: usize) -> impl Iterator<Item = usize> {
        self.key
            .iter()
            .filter_map(move |position| self.columns[*position].value_cells(source))
            .flat_map(|cells| cells.columns())
    }

    /// Returns a schema that takes each part of a source's key from the column that its steps have
    /// made it of. It is only good for [`Schema::written_key`].
    pub fn with_keys_as_read(&self, source: usize, table: &Table) -> Schema {
        let mut schema = self.clone();
        for position in &self.key {
            if let Some(field) = &mut schema.columns[*position].fields[source]
                && table.traces().is_some()
                && let Some(origin) = table.origin_of(field.value_cells.first())
            {
                field.value_cells = ValueCells::Cell(origin);
            }
        }
        schema
    }

    /// Returns a row's key as the row spells it. A tab joins the parts.
    pub fn written_key<'a>(
        &self,
        source: usize,
        row: &'a [u8],
        splitter: &'a mut Splitter,
    ) -> Cow<'a, [u8]> {
        let cells = splitter.split(row, self.sides[source].row_format);
        if let [only] = self.key[..]
            && let Some(ValueCells::Cell(column)) = self.columns[only].value_cells(source)
        {
            return cells.get(column);
        }
        let mut parts = self.key_cells(source).map(|column| cells.get(column));
        let mut key = parts.next().unwrap_or_default();
        for part in parts {
            key.to_mut().push(b'\t');
            key.to_mut().extend_from_slice(&part);
        }
        key
    }

    /// Returns the key of text columns that [`Schema::written_key`] spells as `entry`.
    pub fn key_of_entry(&self, entry: &str) -> Vec<u8> {
        let mut splitter = Splitter::default();
        let mut scratch = Vec::new();
        let mut parts = Vec::new();
        for (written, position) in entry.splitn(self.key.len(), '\t').zip(&self.key) {
            // A list's entry is written with its quotes, and a table's cell without.
            let cell = match self.sides[0].row_format {
                RowFormat::LIST => splitter.split(written.as_bytes(), RowFormat::LIST).value(0),
                _ => Cow::Borrowed(written.as_bytes()),
            };
            let column = &self.columns[*position];
            let cell = trim(&cell);
            let id = column
                .ignored_marks
                .take_off(cell)
                .unwrap_or(Cow::Borrowed(cell));
            parts.push(column.rules.normalise(trim(&id), &mut scratch).to_vec());
        }
        parts.join(&PART_END)
    }
}

fn escape_from(start: usize, key: &mut Vec<u8>) {
    for byte in key.split_off(start) {
        if byte == PART_END || byte == ESCAPE {
            key.extend([ESCAPE, byte + 1]);
        } else {
            key.push(byte);
        }
    }
}

//! Finds the time zones of a file's columns.
//!
//! Parquet itself has only UTC. Arrow's writers keep their own schema beside it, as a flatbuffer in
//! base64. Just four of its fields matter here, which is too little for Arrow as a dependency.

use parquet::file::metadata::FileMetaData;

use crate::format::MOST_COLUMNS;

/// The positions of fields in the tables of Arrow's `Message.fbs` and `Schema.fbs`.
const MESSAGE_HEADER: usize = 2;
const SCHEMA_FIELDS: usize = 1;
const FIELD_TYPE_CODE: usize = 2;
const FIELD_TYPE: usize = 3;
const FIELD_CHILDREN: usize = 5;
const TIMESTAMP_ZONE: usize = 1;
const TIMESTAMP_CODE: u8 = 10;

/// Tables may refer to one another, so a damaged schema need not end.
const MOST_FIELDS: usize = 8 * MOST_COLUMNS;
const MOST_NAME_BYTES: usize = 64;

/// Returns for each column the name of its zone, if the file gives one.
pub fn names(file: &FileMetaData) -> Vec<Option<String>> {
    let columns = file.schema_descr().num_columns();
    let mut pairs = file.key_value_metadata().into_iter().flatten();
    let schema = pairs.find(|pair| pair.key == "ARROW:schema");
    let names = schema.and_then(|pair| names_in(&decode_base64(pair.value.as_ref()?)?));
    names
        .filter(|names| names.len() == columns)
        .unwrap_or_else(|| vec![None; columns])
}

/// The leaves of Arrow's schema are Parquet's columns, in the same order.
fn names_in(message: &[u8]) -> Option<Vec<Option<String>>> {
    // Its length comes first, and in newer files a marker before that.
    let message = message.strip_prefix(&[0xFF; 4]).unwrap_or(message);
    let buffer = Flatbuffer(message.get(4..)?);
    let schema = buffer.child(buffer.follow(0)?, MESSAGE_HEADER)?;
    let mut waiting = buffer.tables_last_first(schema, SCHEMA_FIELDS)?;
    let mut fields = waiting.len();
    let mut names = Vec::new();
    while let Some(field) = waiting.pop() {
        let children = buffer
            .tables_last_first(field, FIELD_CHILDREN)
            .unwrap_or_default();
        if children.is_empty() {
            names.push(buffer.zone_of(field));
        }
        fields += children.len();
        if fields > MOST_FIELDS {
            return None;
        }
        waiting.extend(children);
    }
    Some(names)
}

/// Tables, vectors and strings are known by their offsets.
struct Flatbuffer<'a>(&'a [u8]);

impl Flatbuffer<'_> {
    fn bytes<const N: usize>(&self, offset: usize) -> Option<[u8; N]> {
        self.0.get(offset..)?.first_chunk().copied()
    }

    fn number(&self, offset: usize) -> Option<usize> {
        Some(u32::from_le_bytes(self.bytes(offset)?) as usize)
    }

    fn follow(&self, offset: usize) -> Option<usize> {
        offset.checked_add(self.number(offset)?)
    }

    /// Returns the offset of a table's field, unless it is left out.
    fn field(&self, table: usize, position: usize) -> Option<usize> {
        let distance = i32::from_le_bytes(self.bytes(table)?).checked_neg()?;
        let index = table.checked_add_signed(distance as isize)?;
        let index_bytes = usize::from(u16::from_le_bytes(self.bytes(index)?));
        let entry = 4 + 2 * position;
        if entry >= index_bytes {
            return None;
        }
        let offset = usize::from(u16::from_le_bytes(self.bytes(index + entry)?));
        (offset > 0).then_some(table + offset)
    }

    fn child(&self, table: usize, position: usize) -> Option<usize> {
        self.follow(self.field(table, position)?)
    }

    fn tables_last_first(&self, table: usize, position: usize) -> Option<Vec<usize>> {
        let vector = self.child(table, position)?;
        let count = self.number(vector)?.min(MOST_FIELDS);
        (1..=count)
            .rev()
            .map(|number| self.follow(vector + 4 * number))
            .collect()
    }

    fn zone_of(&self, field: usize) -> Option<String> {
        if self.bytes(self.field(field, FIELD_TYPE_CODE)?)? != [TIMESTAMP_CODE] {
            return None;
        }
        let string = self.child(self.child(field, FIELD_TYPE)?, TIMESTAMP_ZONE)?;
        let length = self.number(string)?.min(MOST_NAME_BYTES);
        let name = str::from_utf8(self.0.get(string + 4..)?.get(..length)?).ok()?;
        (!name.is_empty()).then(|| name.to_owned())
    }
}

fn decode_base64(text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut bits = 0u32;
    let mut bit_count = 0;
    for digit in text.trim_end_matches('=').bytes() {
        let value = match digit {
            b'A'..=b'Z' => digit - b'A',
            b'a'..=b'z' => digit - b'a' + 26,
            b'0'..=b'9' => digit - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            _ => return None,
        };
        bits = bits << 6 | u32::from(value);
        bit_count += 6;
        if bit_count >= 8 {
            bit_count -= 8;
            bytes.push((bits >> bit_count) as u8);
        }
    }
    Some(bytes)
}

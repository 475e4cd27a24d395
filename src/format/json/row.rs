//! Makes a row of a document whose fields are all known.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::fault_of;
use super::fields::{Field, Fields};
use super::value::{Cell, cell_of};
use crate::error::LineFault;
use crate::format::{CellType, TypedRow};

/// The cells of the present document, by column. The next document uses the buffer again.
#[derive(Default)]
pub struct DocumentCells<'a>(Vec<Option<Cell<'a>>>);

impl<'a> DocumentCells<'a> {
    /// Makes `row` of a document. It also fails for one with a new field, or a field that is no
    /// object for the first time.
    pub fn write(
        &mut self,
        document: &'a str,
        fields: &Fields,
        row: &mut TypedRow,
    ) -> serde_json::Result<()> {
        self.0.clear();
        self.take_object(document, &fields.root)?;
        row.clear();
        for cell in &self.0 {
            match cell {
                Some((cell_type, text)) => row.push(*cell_type, text.as_bytes()),
                None => row.push(CellType::Undeclared, b""),
            }
        }
        Ok(())
    }

    /// Does the same for any document, and adds its new fields.
    pub fn learn_and_write(
        &mut self,
        document: &'a str,
        fields: &mut Fields,
        row: &mut TypedRow,
    ) -> Result<(), LineFault> {
        if self.write(document, fields, row).is_ok() {
            return Ok(());
        }
        fields.learn(document)?;
        self.write(document, fields, row)
            .map_err(|error| fault_of(&error))
    }

    fn take_object(&mut self, object: &'a str, field: &Field) -> serde_json::Result<()> {
        let mut deserializer = serde_json::Deserializer::from_str(object);
        deserializer.deserialize_map(Object { field, cells: self })?;
        deserializer.end()
    }

    #[inline]
    fn take_value(&mut self, value: &'a str, field: &Field) -> serde_json::Result<()> {
        let column = match (value.as_bytes()[0], field.column) {
            (b'n', _) => return Ok(()),
            (b'{', _) => return self.take_object(value, field),
            (_, Some(column)) => column,
            (_, None) => return Err(Error::custom("a field has no column yet")),
        };
        let cell = Some(cell_of(value));
        if column >= self.0.len() {
            self.0.resize(column, None);
            self.0.push(cell);
        } else if self.0[column].is_none() || self.0[column] == cell {
            self.0[column] = cell;
        } else {
            return Err(Error::custom("a document gives one field two values"));
        }
        Ok(())
    }
}

/// Reads the value of a field that has been nothing but an object or null so far.
struct Object<'c, 'a> {
    field: &'c Field,
    cells: &'c mut DocumentCells<'a>,
}

impl<'a> DeserializeSeed<'a> for Object<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Object<'_, 'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    #[inline]
    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<(), A::Error> {
        let mut name = Name {
            parent: self.field,
            likely: 0,
        };
        while let Some(position) = map.next_key_seed(name)? {
            name.likely = position + 1;
            let field = &self.field.children[position];
            if field.is_passed_over {
                map.next_value::<IgnoredAny>()?;
            } else if field.column.is_none() {
                let cells = &mut *self.cells;
                map.next_value_seed(Object { field, cells })?;
            } else {
                let value: &RawValue = map.next_value()?;
                self.cells
                    .take_value(value.get(), field)
                    .map_err(Error::custom)?;
            }
        }
        Ok(())
    }
}

/// Reads a field's name as its position among its parent's children.
#[derive(Clone, Copy)]
struct Name<'f> {
    parent: &'f Field,
    likely: usize,
}

impl<'de> DeserializeSeed<'de> for Name<'_> {
    type Value = usize;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Name<'_> {
    type Value = usize;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a field's name")
    }

    #[inline]
    fn visit_str<E: Error>(self, name: &str) -> Result<usize, E> {
        let position = self.parent.find(name, self.likely);
        position.ok_or_else(|| Error::custom("a field is new"))
    }
}

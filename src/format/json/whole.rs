//! Reads JSON that is not one document a line: an array, an object that holds one, or several
//! documents that span lines. It holds one document at a time.

use std::cell::RefCell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::fields::{Fields, path_of};
use super::paging::{Paging, Scalar, Signs};
use super::row::DocumentCells;
use super::value::cell_of;
use super::{NAME, fault_of};
use crate::error::{Error, FileFault, LineFault, Result};
use crate::format::text_reader::{SharedReader, TextReader};
use crate::format::{
    Choices, ConcernKind, Contents, DeclaredLayout, MOST_COLUMNS, MOST_DEPTH, Records, Text,
    TypedRow, TypedRows, TypedRowsWriter,
};
use crate::value::text::fold_name;
use crate::workers::WorkerPool;

/// Returns whether the first document has the array that the user has picked.
pub fn has_picked_array(text: &Text, choices: &Choices, pool: &WorkerPool) -> bool {
    let pass = Pass {
        text,
        choices,
        pool,
    };
    choices.sheet.is_some()
        && pass
            .outline()
            .is_ok_and(|outline| outline.picked(choices).is_some())
}

pub fn read(text: &Text, choices: &Choices, pool: &WorkerPool) -> Result<Contents> {
    let pass = Pass {
        text,
        choices,
        pool,
    };
    let is_array = text.first_characters()?.trim_start().starts_with('[');
    let outline = if is_array {
        Outline::default()
    } else {
        pass.outline()?
    };
    let mut rows = Rows::new(pool)?;
    match outline.array_of_rows(choices)? {
        Some(path) => pass.read_arrays(path, &mut rows)?,
        None if is_array => pass.read_arrays("", &mut rows)?,
        None => pass.read_documents(&mut rows)?,
    }

    let typed_rows = rows.out.finish(&text.input().path)?;
    let mut contents = contents_of(typed_rows, rows.fields);
    contents.facts.paging = rows.paging;
    if rows.is_partial {
        let message = "It says that its search did not cover everything.".into();
        contents
            .facts
            .concerns
            .push((ConcernKind::Incomplete, message));
    }
    Ok(contents)
}

/// Rows without any field are the entries of a list.
pub fn contents_of(rows: TypedRows, fields: Fields) -> Contents {
    let names = fields.into_column_names();
    let layout = if names.is_empty() {
        DeclaredLayout::List { name: None }
    } else {
        DeclaredLayout::Fields(names)
    };
    Contents::new(Records::Typed(rows), layout)
}

/// Takes documents, or else plain values.
struct Rows<'p> {
    fields: Fields,
    out: TypedRowsWriter<'p>,
    row: TypedRow,
    count: u64,
    is_list: bool,
    /// What the answers around the rows have said.
    paging: Option<Paging>,
    is_partial: bool,
}

impl<'p> Rows<'p> {
    fn new(pool: &'p WorkerPool) -> Result<Rows<'p>> {
        Ok(Rows {
            fields: Fields::default(),
            out: TypedRowsWriter::new(pool),
            row: TypedRow::default(),
            count: 0,
            is_list: false,
            paging: None,
            is_partial: false,
        })
    }

    /// Takes the value that the reader has just passed.
    fn add(&mut self, value: &str, reader: &mut TextReader) -> Result<()> {
        let line = reader.line() - memchr::memchr_iter(b'\n', value.as_bytes()).count() as u64;
        reader.start_record();
        if value == "null" {
            return Ok(());
        }
        let is_plain = !value.starts_with(['{', '[']);
        self.is_list |= is_plain && self.count == 0;
        self.count += 1;
        if self.is_list && is_plain {
            let (cell_type, text) = cell_of(value);
            self.row.clear();
            self.row.push(cell_type, text.as_bytes());
        } else if self.is_list || value.starts_with('[') {
            return Err(
                reader.malformed_on(line, "an array must hold objects, or else plain values")
            );
        } else {
            let written =
                DocumentCells::default().learn_and_write(value, &mut self.fields, &mut self.row);
            written.map_err(|fault| reader.fault_on(line, fault))?;
        }
        self.out.push_on_line(self.row.bytes(), line)
    }
}

/// What an object holds beside its arrays' elements.
#[derive(Default)]
struct Outline {
    arrays: Vec<Array>,
    /// It is an object of like objects, or holds one whose names are IDs.
    is_keyed: bool,
    holds_keyed: bool,
}

struct Array {
    path: String,
    holds: Elements,
}

/// The likeliest to be the rows come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Elements {
    Objects,
    /// It has none, as the answer to a search may.
    Unknown,
    PlainValues,
}

impl Outline {
    fn picked(&self, choices: &Choices) -> Option<&Array> {
        let picked = fold_name(choices.sheet?);
        self.arrays
            .iter()
            .find(|array| fold_name(&array.path) == picked)
    }

    /// Returns the path of the array that holds the rows, if one does.
    fn array_of_rows(&self, choices: &Choices) -> Result<Option<&str>> {
        let mut arrays: Vec<&Array> = self.arrays.iter().collect();
        if let Some(picked) = self.picked(choices) {
            return Ok(Some(&picked.path));
        }
        let has_documents = arrays.iter().any(|array| array.holds == Elements::Objects);
        if (self.is_keyed && !has_documents) || (self.holds_keyed && arrays.is_empty()) {
            let reason = "is an object of objects, which may be its rows or its columns. Save it as \
                          an array of objects, as pandas does with orient=\"records\"";
            return Err(Error::file(choices.name, reason));
        }
        arrays.sort_by_key(|array| array.holds);
        if arrays
            .first()
            .is_some_and(|first| first.holds == Elements::Objects)
        {
            arrays.retain(|array| array.holds == Elements::Objects);
        } else if arrays.iter().all(|array| array.holds == Elements::Unknown) {
            arrays.truncate(1);
        }
        if arrays.len() > 1 {
            let arrays = arrays.iter().map(|array| array.path.clone()).collect();
            return Err(Error::file_fault(
                choices.name,
                FileFault::SeveralArrays { arrays },
            ));
        }
        Ok(arrays.first().map(|array| &array.path[..]))
    }
}

/// Starts passes over the text.
struct Pass<'a> {
    text: &'a Text,
    choices: &'a Choices<'a>,
    pool: &'a WorkerPool,
}

impl<'a> Pass<'a> {
    fn reader(&self) -> Result<RefCell<TextReader<'a>>> {
        TextReader::new(self.text, self.choices.name, NAME, self.pool).map(RefCell::new)
    }

    fn outline(&self) -> Result<Outline> {
        let reader = self.reader()?;
        let mut deserializer = serde_json::Deserializer::from_reader(SharedReader(&reader));
        let mut walk = Walk::new(&reader, None);
        walk.value(&mut deserializer)?;
        // An object that others follow is a document like them.
        if deserializer.end().is_err() && walk.outline.picked(self.choices).is_none() {
            return Ok(Outline::default());
        }
        Ok(walk.outline)
    }

    /// Reads the array at `path`. Answers that were saved one after the other each have one.
    fn read_arrays(&self, path: &str, rows: &mut Rows<'a>) -> Result<()> {
        let reader = self.reader()?;
        let mut deserializer = serde_json::Deserializer::from_reader(SharedReader(&reader));
        let mut walk = Walk::new(&reader, Some((path, rows)));
        loop {
            walk.value(&mut deserializer)?;
            walk.end_answer()?;
            match deserializer.end() {
                Ok(()) => return Ok(()),
                Err(error) if error.is_io() => return Err(failure(&error, &reader)),
                Err(_) => walk.must_be_array = path.is_empty(),
            }
        }
    }

    fn read_documents(&self, rows: &mut Rows) -> Result<()> {
        let reader = self.reader()?;
        let deserializer = serde_json::Deserializer::from_reader(SharedReader(&reader));
        for document in deserializer.into_iter::<Box<RawValue>>() {
            let document = document.map_err(|error| failure(&error, &reader))?;
            rows.add(document.get(), &mut reader.borrow_mut())?;
        }
        Ok(())
    }
}

fn failure(error: &serde_json::Error, reader: &RefCell<TextReader>) -> Error {
    let mut reader = reader.borrow_mut();
    if error.is_eof() {
        return reader.cut_short("its last bracket");
    }
    let line = reader.line();
    reader.fault_on(line, fault_of(error))
}

/// Goes through a value and the objects within it, down to their arrays.
struct Walk<'w, 'a> {
    reader: &'w RefCell<TextReader<'a>>,
    /// The path of the array to read, and where its elements go.
    wanted: Option<(&'w str, &'w mut Rows<'a>)>,
    outline: Outline,
    path: String,
    depth: usize,
    must_be_array: bool,
    signs: Signs,
    /// The number of rows in the present answer, once its array has come.
    rows_in_answer: Option<u64>,
    /// The first name in the value that has just ended, if that is an object.
    first_name: Option<String>,
    /// Why it has stopped, where that is not for serde to say.
    failure: Option<Error>,
}

impl<'w, 'a> Walk<'w, 'a> {
    fn new(
        reader: &'w RefCell<TextReader<'a>>,
        wanted: Option<(&'w str, &'w mut Rows<'a>)>,
    ) -> Self {
        Walk {
            reader,
            wanted,
            outline: Outline::default(),
            path: String::new(),
            depth: 0,
            must_be_array: false,
            signs: Signs::default(),
            rows_in_answer: None,
            first_name: None,
            failure: None,
        }
    }

    fn value<'de>(
        &mut self,
        deserializer: impl Deserializer<'de, Error = serde_json::Error>,
    ) -> Result<()> {
        let result = DeserializeSeed::deserialize(&mut *self, deserializer);
        result.map_err(|error| {
            self.failure
                .take()
                .unwrap_or_else(|| failure(&error, self.reader))
        })
    }

    fn end_answer(&mut self) -> Result<()> {
        let Some((path, rows)) = self.wanted.as_mut().filter(|(path, _)| !path.is_empty()) else {
            return Ok(());
        };
        let Some(count) = self.rows_in_answer.take() else {
            let reason = format!("a document has no array {path}");
            return Err(self.reader.borrow_mut().malformed(reason));
        };
        let signs = std::mem::take(&mut self.signs);
        rows.is_partial |= signs.is_partial;
        rows.paging
            .get_or_insert_default()
            .add(signs.into_paging(count));
        Ok(())
    }

    fn take_scalar<E: de::Error>(&mut self, value: Scalar) -> Result<(), E> {
        if let Some((rows_path, _)) = &self.wanted {
            self.signs.take(&self.path, value, rows_path);
        }
        self.take_other()
    }

    fn stop<E: de::Error>(&mut self, error: Error) -> E {
        self.failure = Some(error);
        E::custom("")
    }

    /// Fails for anything but an array after the first.
    fn take_other<E: de::Error>(&self) -> Result<(), E> {
        self.reader.borrow_mut().start_record();
        if self.must_be_array {
            return Err(E::custom("something else follows its array"));
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Walk<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Walk<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        self.take_other()?;
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            let line = self.reader.borrow_mut().line();
            let error = self
                .reader
                .borrow_mut()
                .fault_on(line, LineFault::TooDeep(MOST_DEPTH));
            return Err(self.stop(error));
        }
        let mut first_name = None;
        let mut first_inner_name = None;
        let mut are_alike = true;
        let mut members = 0;
        while let Some(name) = map.next_key::<String>()? {
            let path = path_of(&self.path, &name);
            let parent = std::mem::replace(&mut self.path, path);
            map.next_value_seed(&mut *self)?;
            self.path = parent;
            let inner_name = self.first_name.take();
            if members == 0 {
                first_name = Some(name);
                first_inner_name.clone_from(&inner_name);
            }
            are_alike &= inner_name.is_some() && inner_name == first_inner_name;
            members += 1;
        }
        if are_alike && members > 1 {
            let has_digit = |name: &String| name.contains(|mark: char| mark.is_ascii_digit());
            self.outline.is_keyed |= self.depth == 1;
            self.outline.holds_keyed |= first_name.as_ref().is_some_and(has_digit);
        }
        self.first_name = first_name;
        self.depth -= 1;
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        let mut holds = Elements::Unknown;
        let mut count = 0;
        while let Some(element) = elements.next_element::<Box<RawValue>>()? {
            holds = if element.get().starts_with('{') {
                Elements::Objects
            } else {
                Elements::PlainValues
            };
            count += 1;
            let reader = self.reader;
            match &mut self.wanted {
                Some((path, rows)) if *path == self.path => {
                    let added = rows.add(element.get(), &mut reader.borrow_mut());
                    added.map_err(|error| self.stop::<A::Error>(error))?;
                }
                _ => reader.borrow_mut().start_record(),
            }
        }
        if self
            .wanted
            .as_ref()
            .is_some_and(|(path, _)| *path == self.path)
        {
            self.rows_in_answer = Some(count);
        }
        if self.outline.arrays.len() < MOST_COLUMNS {
            let path = self.path.clone();
            self.outline.arrays.push(Array { path, holds });
        }
        Ok(())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.take_scalar(Scalar::Number(number))
    }

    fn visit_bool<E: de::Error>(self, truth: bool) -> Result<(), E> {
        self.take_scalar(Scalar::Truth(truth))
    }

    fn visit_i64<E: de::Error>(self, _: i64) -> Result<(), E> {
        self.take_other()
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<(), E> {
        self.take_other()
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.take_scalar(Scalar::Text(text))
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.take_other()
    }
}

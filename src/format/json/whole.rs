//! Reads JSON that is not one document a line: an array, an object that holds one, or several
//! documents that span lines. It holds one document at a time.

use std::cell::RefCell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::fields::{Fields, path_of};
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
use crate::value::words::grouped;
use crate::workers::WorkerPool;

/// The names under which search engines and web services say how many results there are in all,
/// in lower case and without `_`.
const NAMES_OF_TOTALS: [&str; 13] = [
    "count",
    "numfound",
    "nbhits",
    "totalcount",
    "totalhits",
    "totalitems",
    "totalrecords",
    "totalresults",
    "totalrows",
    "totalsize",
    "hits.total",
    "hits.total.value",
    "@odata.count",
];
/// The names under which they say that more follow.
const NAMES_OF_MORE: [&str; 2] = ["hasmore", "istruncated"];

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
    let shortfall = outline.shortfall(rows.count);
    let typed_rows = rows.out.finish(&text.input().path)?;
    let mut contents = contents_of(typed_rows, rows.fields);
    contents
        .facts
        .concerns
        .extend(shortfall.map(|message| (ConcernKind::Incomplete, message)));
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
}

impl<'p> Rows<'p> {
    fn new(pool: &'p WorkerPool) -> Result<Rows<'p>> {
        Ok(Rows {
            fields: Fields::default(),
            out: TypedRowsWriter::new(pool)?,
            row: TypedRow::default(),
            count: 0,
            is_list: false,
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
    stated_total: Option<u64>,
    says_more_follow: bool,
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
    /// Returns the path of the array that holds the rows, if one does.
    fn array_of_rows(&self, choices: &Choices) -> Result<Option<&str>> {
        let mut arrays: Vec<&Array> = self.arrays.iter().collect();
        let picked = choices.sheet.map(fold_name);
        if let Some(picked) = arrays
            .iter()
            .find(|array| Some(fold_name(&array.path)) == picked)
        {
            return Ok(Some(&picked.path));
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

    /// Says so if the file is only one page of an answer.
    fn shortfall(&self, rows: u64) -> Option<String> {
        match self.stated_total {
            _ if self.arrays.is_empty() => None,
            Some(total) if total > rows => Some(format!(
                "It has {} of the {} results that it says there are.",
                grouped(rows),
                grouped(total)
            )),
            _ => self
                .says_more_follow
                .then(|| "It says that more results follow.".into()),
        }
    }
}

fn has_name_among(path: &str, names: &[&str]) -> bool {
    let path = path.to_lowercase().replace('_', "");
    // Deeper down, such a figure counts something else.
    let is_near_top = path.matches('.').count() == 1;
    let last = path.rsplit('.').next().filter(|_| is_near_top);
    names
        .iter()
        .any(|name| *name == path || Some(*name) == last)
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
        if deserializer.end().is_err() {
            walk.outline.arrays.clear();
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
            match deserializer.end() {
                Ok(()) => return Ok(()),
                Err(error) if error.is_io() => return Err(failure(&error, &reader)),
                Err(_) => walk.must_be_array = true,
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
        while let Some(name) = map.next_key::<String>()? {
            let path = path_of(&self.path, &name);
            let parent = std::mem::replace(&mut self.path, path);
            map.next_value_seed(&mut *self)?;
            self.path = parent;
        }
        self.depth -= 1;
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        let mut holds = Elements::Unknown;
        while let Some(element) = elements.next_element::<Box<RawValue>>()? {
            holds = if element.get().starts_with('{') {
                Elements::Objects
            } else {
                Elements::PlainValues
            };
            let reader = self.reader;
            match &mut self.wanted {
                Some((path, rows)) if *path == self.path => {
                    let added = rows.add(element.get(), &mut reader.borrow_mut());
                    added.map_err(|error| self.stop::<A::Error>(error))?;
                }
                _ => reader.borrow_mut().start_record(),
            }
        }
        if self.outline.arrays.len() < MOST_COLUMNS {
            let path = self.path.clone();
            self.outline.arrays.push(Array { path, holds });
        }
        Ok(())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        if has_name_among(&self.path, &NAMES_OF_TOTALS) {
            self.outline.stated_total = self.outline.stated_total.max(Some(number));
        }
        self.take_other()
    }

    fn visit_bool<E: de::Error>(self, truth: bool) -> Result<(), E> {
        self.outline.says_more_follow |= truth && has_name_among(&self.path, &NAMES_OF_MORE);
        self.take_other()
    }

    fn visit_i64<E: de::Error>(self, _: i64) -> Result<(), E> {
        self.take_other()
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<(), E> {
        self.take_other()
    }

    fn visit_str<E: de::Error>(self, _: &str) -> Result<(), E> {
        self.take_other()
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.take_other()
    }
}

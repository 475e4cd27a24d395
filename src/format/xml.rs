//! An XML text as the starts and ends of its elements, which go by their names without a prefix.

use std::borrow::Cow;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use super::MOST_DEPTH;
use super::text_reader::TextReader;
use crate::error::{Error, LineFault, Result};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tag {
    Start,
    End,
}

pub struct Xml<'a> {
    reader: Reader<TextReader<'a>>,
    buffer: Vec<u8>,
    /// The names of the open elements, each after a `/`.
    path: String,
    /// The length of the path before each of those.
    parents: Vec<usize>,
    last_tag: Tag,
    /// The last start tag without its brackets, and the length of its name.
    start_tag: String,
    name_bytes: usize,
    text: String,
}

impl<'a> Xml<'a> {
    pub fn new(text: TextReader<'a>) -> Xml<'a> {
        let mut reader = Reader::from_reader(text);
        reader.config_mut().expand_empty_elements = true;
        // Exports often have a bare `&` in a name or an address, and it can mean nothing else.
        reader.config_mut().allow_dangling_amp = true;
        Xml {
            reader,
            buffer: Vec::new(),
            path: String::new(),
            parents: Vec::new(),
            last_tag: Tag::Start,
            start_tag: String::new(),
            name_bytes: 0,
            text: String::new(),
        }
    }

    /// Moves on to the next tag, unless the text has ended. At both of an element's tags, the path
    /// ends with that element.
    pub fn next_tag(&mut self) -> Result<Option<Tag>> {
        if self.last_tag == Tag::End {
            self.path.truncate(self.parents.pop().unwrap_or(0));
        }
        self.text.clear();
        self.reader.get_mut().start_record();
        self.last_tag = loop {
            self.buffer.clear();
            let event = match self.reader.read_event_into(&mut self.buffer) {
                Ok(event) => event,
                Err(quick_xml::Error::Syntax(_)) if !self.parents.is_empty() => Event::Eof,
                Err(error) => return Err(self.malformed(error)),
            };
            match event {
                Event::Start(start) => {
                    self.parents.push(self.path.len());
                    self.path.push('/');
                    self.path.push_str(local_name(start.name().0));
                    self.name_bytes = start.name().0.len();
                    self.start_tag.clear();
                    self.start_tag.push_str(&start);
                    break Tag::Start;
                }
                Event::End(_) => break Tag::End,
                Event::Eof if self.parents.is_empty() => return Ok(None),
                Event::Eof => {
                    let missing = format!("the end of <{}>", self.name());
                    return Err(self.reader.get_mut().cut_short(&missing));
                }
                other => match text_of(&other) {
                    Some(text) => self.text.push_str(&text),
                    None => return Err(self.malformed("it has an entity that XML does not define")),
                },
            }
        };
        if self.parents.len() > MOST_DEPTH {
            let line = self.line();
            return Err(self
                .reader
                .get_mut()
                .fault_on(line, LineFault::TooDeep(MOST_DEPTH)));
        }
        Ok(Some(self.last_tag))
    }

    /// Returns the path from the root, as in `/urlset/url/loc`.
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn name(&self) -> &str {
        &self.path[self.parents.last().map_or(0, |parent| parent + 1)..]
    }

    /// Returns the text between the last two tags.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns an attribute of the last start tag.
    pub fn attribute(&self, name: &str) -> Option<String> {
        let tag = BytesStart::from_content(self.start_tag.as_str(), self.name_bytes);
        attribute_of(&tag, |key| local_name(key) == name)
    }

    pub fn line(&mut self) -> u64 {
        self.reader.get_mut().line()
    }

    pub fn malformed(&mut self, reason: impl ToString) -> Error {
        self.reader.get_mut().malformed(reason)
    }

    pub fn malformed_on(&mut self, line: u64, reason: impl ToString) -> Error {
        self.reader.get_mut().malformed_on(line, reason)
    }
}

fn local_name(name: &str) -> &str {
    let colon = name.bytes().rposition(|byte| byte == b':');
    &name[colon.map_or(0, |colon| colon + 1)..]
}

/// Returns the value of the first attribute whose name fits.
pub fn attribute_of(tag: &BytesStart, fits: impl Fn(&str) -> bool) -> Option<String> {
    let mut attributes = tag.attributes();
    let mut attributes = attributes.with_checks(false).flatten();
    let found = attributes.find(|attribute| fits(attribute.key.0))?;
    let value = found.normalized_value(XmlVersion::Implicit1_0).ok()?;
    Some(value.into_owned())
}

/// Returns what an event adds to an element's text. An entity that a document defines for itself
/// gives `None`: expanding those is how a small file fills the memory.
pub fn text_of<'e>(event: &Event<'e>) -> Option<Cow<'e, str>> {
    let entity = match event {
        Event::Text(text) => return Some(text.xml10_content()),
        Event::CData(text) => return Some(text.xml10_content()),
        Event::GeneralRef(entity) => entity,
        _ => return Some(Cow::Borrowed("")),
    };
    if let Some(character) = entity.resolve_char_ref().ok()? {
        return Some(character.to_string().into());
    }
    // This is a bare `&`, with a `;` somewhere after it.
    if entity.contains([' ', '=']) {
        return Some(format!("&{};", &**entity).into());
    }
    escape::resolve_xml_entity(entity).map(Cow::Borrowed)
}

/// Lists the names of the elements at the start of a text, as far as it is XML.
pub fn first_elements(start: &str) -> Vec<String> {
    const MOST_ELEMENTS: usize = 200;
    let mut names = Vec::new();
    let mut reader = Reader::from_str(start);
    reader.config_mut().allow_dangling_amp = true;
    while start.trim_start().starts_with('<') && names.len() < MOST_ELEMENTS {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => {
                names.push(local_name(tag.name().0).to_owned());
            }
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    names
}

/// Returns whether a text is XML whose root has one of these names.
pub fn has_root(start: &str, names: &[&str]) -> bool {
    let elements = first_elements(start);
    elements
        .first()
        .is_some_and(|root| names.contains(&root.as_str()))
}

//! The XML of an `.ods`, as a stream of elements and text.

use std::io::{BufRead, BufReader};

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::error::Result;
use crate::format::workbook::{FileReader, unreadable};
use crate::format::xml::{attribute_of, text_of};

/// A start tag. Its names have the prefixes that all spreadsheets use, as in `table:name`.
pub struct Element(BytesStart<'static>);

impl Element {
    pub fn name(&self) -> &str {
        self.0.name().0
    }

    pub fn attribute(&self, name: &str) -> Option<String> {
        attribute_of(&self.0, |key| key == name)
    }

    /// Returns an attribute that is a count. One that is too large to hold is the largest.
    pub fn count(&self, name: &str) -> Option<u32> {
        let count: u128 = self.attribute(name)?.trim().parse().ok()?;
        Some(count.try_into().unwrap_or(u32::MAX))
    }
}

pub enum Node {
    Start(Element),
    Text(String),
}

/// One XML file of the archive.
pub struct Xml<'a> {
    file_name: &'a str,
    reader: Reader<Box<dyn BufRead + 'a>>,
    buffer: Vec<u8>,
    depth: usize,
}

impl<'a> Xml<'a> {
    pub fn open(
        archive: &'a mut ZipArchive<FileReader>,
        part: &str,
        file_name: &'a str,
    ) -> Result<Xml<'a>> {
        let part = archive
            .by_name(part)
            .map_err(|error| unreadable(file_name, error))?;
        let mut reader = Reader::from_reader(Box::new(BufReader::new(part)) as Box<dyn BufRead>);
        reader.config_mut().expand_empty_elements = true;
        Ok(Xml {
            file_name,
            reader,
            buffer: Vec::new(),
            depth: 0,
        })
    }

    /// Returns how many elements are open. Just after a start tag, that is the element's depth.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Returns the next node anywhere within the open element of this depth, or `None` at its end.
    pub fn next_within(&mut self, depth: usize) -> Result<Option<Node>> {
        let failure = |error| unreadable(self.file_name, error);
        while self.depth >= depth {
            self.buffer.clear();
            let text = match self
                .reader
                .read_event_into(&mut self.buffer)
                .map_err(failure)?
            {
                Event::Start(start) => {
                    self.depth += 1;
                    return Ok(Some(Node::Start(Element(start.into_owned()))));
                }
                Event::End(_) => {
                    self.depth = self.depth.saturating_sub(1);
                    continue;
                }
                Event::Eof if self.depth == 0 => break,
                Event::Eof => return Err(unreadable(self.file_name, "it is cut short")),
                other => text_of(&other).unwrap_or_default().into_owned(),
            };
            return Ok(Some(Node::Text(text)));
        }
        Ok(None)
    }

    /// Does as [`Xml::next_within`], and passes over text.
    pub fn next_element_within(&mut self, depth: usize) -> Result<Option<Element>> {
        while let Some(node) = self.next_within(depth)? {
            if let Node::Start(element) = node {
                return Ok(Some(element));
            }
        }
        Ok(None)
    }

    /// Passes over the element that has just started.
    pub fn skip(&mut self) -> Result<()> {
        let depth = self.depth;
        while self.next_within(depth)?.is_some() {}
        Ok(())
    }

    /// Returns the text of the element that has just started.
    pub fn text(&mut self) -> Result<String> {
        // A cell holds no more characters than this, so no run of spaces makes it longer.
        const MOST_CELL_CHARACTERS: usize = 32_767;
        let depth = self.depth;
        let mut text = String::new();
        while let Some(node) = self.next_within(depth)? {
            match node {
                Node::Text(piece) => text.push_str(&piece),
                Node::Start(element) => match element.name() {
                    "text:s" => {
                        let spaces = element.count("text:c").unwrap_or(1) as usize;
                        let room = MOST_CELL_CHARACTERS.saturating_sub(text.len());
                        text.push_str(&" ".repeat(spaces.min(room)));
                    }
                    "text:tab" => text.push('\t'),
                    "text:line-break" => text.push('\n'),
                    "office:annotation" => self.skip()?,
                    _ => {}
                },
            }
        }
        Ok(text)
    }
}

//! Searches a group's rows for a piece of text, in any case.

use memchr::memmem::Finder;

use crate::engine::Group;
use crate::error::Result;
use crate::value::TextRules;

const ANY_CASE: TextRules = TextRules {
    ignore_case: true,
    ignore_zeros: false,
    uri: false,
};

/// One worker's search. It looks at rows as they are stored, which saves splitting them into cells.
pub struct TextSearch {
    /// There is one for each way in which a row may spell the text, and none for a blank text.
    finders: Vec<Finder<'static>>,
    scratch: Vec<u8>,
}

impl TextSearch {
    pub fn new(text: &str) -> TextSearch {
        let text = text.trim();
        let mut finders = Vec::new();
        if !text.is_empty() {
            finders.push(finder_for(text));
        }
        // Within a quoted cell, each quote is doubled.
        if text.contains('"') {
            finders.push(finder_for(&text.replace('"', "\"\"")));
        }
        TextSearch {
            finders,
            scratch: Vec::new(),
        }
    }

    /// Returns whether any of a group's rows holds the text. A blank text is in every group.
    pub fn is_in(&mut self, group: &Group) -> Result<bool> {
        if self.finders.is_empty() {
            return Ok(true);
        }
        let mut is_found = false;
        group.each_line(|line| {
            if !is_found {
                is_found = line.rows().any(|(_, row)| self.is_in_row(row.bytes));
            }
            Ok(())
        })?;
        Ok(is_found)
    }

    pub fn is_in_row(&mut self, row: &[u8]) -> bool {
        let row = ANY_CASE.normalise(row, &mut self.scratch);
        self.finders.iter().any(|finder| finder.find(row).is_some())
    }
}

fn finder_for(text: &str) -> Finder<'static> {
    let mut scratch = Vec::new();
    Finder::new(ANY_CASE.normalise(text.as_bytes(), &mut scratch)).into_owned()
}

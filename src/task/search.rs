//! Searches a group's rows for a piece of text, in any case.

use memchr::memmem::Finder;

use crate::engine::Group;
use crate::error::Result;
use crate::value::TextRules;

pub struct TextSearch {
    /// The text, and the text as it stands inside a quoted cell if that differs.
    finders: Vec<Finder<'static>>,
    scratch: Vec<u8>,
}

const ANY_CASE: TextRules = TextRules {
    ignore_case: true,
    ignore_zeros: false,
    uri: false,
};

impl TextSearch {
    pub fn new(text: &str) -> TextSearch {
        let mut forms = vec![text.trim().to_owned(), text.trim().replace('"', "\"\"")];
        forms.dedup();
        forms.retain(|form| !form.is_empty());
        let finder = |form: &String| {
            Finder::new(ANY_CASE.normalise(form.as_bytes(), &mut Vec::new())).into_owned()
        };
        TextSearch {
            finders: forms.iter().map(finder).collect(),
            scratch: Vec::new(),
        }
    }

    /// An empty needle is in everything.
    pub fn is_in(&mut self, group: &Group) -> Result<bool> {
        let mut found = self.finders.is_empty();
        if !found {
            group.each_line(|line| {
                let mut holds = |row| {
                    self.finders.iter().any(|finder| {
                        finder
                            .find(ANY_CASE.normalise(row, &mut self.scratch))
                            .is_some()
                    })
                };
                found = found || line.rows().any(|(_, row)| holds(row.bytes));
                Ok(())
            })?;
        }
        Ok(found)
    }
}

//! The options of a subtraction.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::DeleteLimit;
use crate::options::{self, Declaration, Expected, Field, FilePath, Form, Rule};
use crate::reading::Source;
use crate::task::shared_options::{SharedOptions, declare_key};

/// The index and what still exists. A source after these lists what must never be deleted.
pub(super) const NEEDED_SOURCES: usize = 2;

/// How the second source is taken from the first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Subtract {
    /// Counts copies: `a a b` minus `a` is `a b`.
    pub each: bool,
    /// Keeps the near misses: entries that still exist in another spelling, such as with a
    /// trailing slash. A list that has any is held, unless this or the next is set.
    pub keep_near_misses: bool,
    /// Deletes the near misses.
    pub delete_near_misses: bool,
    /// Takes the place of the usual limits on the share of the index that may go.
    pub max_delete: Option<DeleteLimit>,
    /// The index's column to list and to publish, in place of the key.
    pub list: Option<String>,
    /// A workbook that has come back from review. Only what it lists and does not keep is deleted.
    pub reviewed: Option<PathBuf>,
    /// Entries that are not to be deleted, each with a note.
    pub spared: BTreeMap<String, String>,
}

impl Subtract {
    /// Adds an entry that is not to be deleted, with a note.
    #[must_use]
    pub fn with_spared(mut self, entry: impl Into<String>, note: impl Into<String>) -> Subtract {
        self.spared.insert(entry.into(), note.into());
        self
    }

    #[deny(unused_variables)]
    pub(super) fn declare_options<'a>(
        &'a mut self,
        shared: SharedOptions<'a>,
    ) -> Vec<Declaration<'a>> {
        let Subtract {
            each,
            keep_near_misses,
            delete_near_misses,
            max_delete,
            list,
            reviewed,
            spared,
        } = self;
        let mut declarations = vec![
            Declaration {
                flag: "each",
                value_name: "",
                help: "Count copies: \"a a b\" minus \"a\" is \"a b\"",
                rule: Rule::IfSet {
                    label: "Also",
                    words: "copies are counted",
                },
                field: Box::new(each),
            },
            Declaration {
                flag: "keep-near-misses",
                value_name: "",
                help: "Keep entries that still exist in another spelling, such as with a trailing slash",
                rule: Rule::IfSet {
                    label: "Also",
                    words: "near misses are kept",
                },
                field: Box::new(keep_near_misses),
            },
            Declaration {
                flag: "delete-near-misses",
                value_name: "",
                help: "Delete such entries. Without either, a list that has any is held",
                rule: Rule::IfSet {
                    label: "Also",
                    words: "near misses are deleted",
                },
                field: Box::new(delete_near_misses),
            },
            Declaration {
                flag: "max-delete",
                value_name: "25%|N",
                help: "Hold the list if more than this would go [default: 10%, in a large index]",
                rule: Rule::Values("Most to delete"),
                field: Box::new(max_delete),
            },
            Declaration {
                flag: "list",
                value_name: "COL",
                help: "List and publish this column of the index, in place of the key",
                rule: Rule::Values("Listed column"),
                field: Box::new(list),
            },
            Declaration {
                flag: "reviewed",
                value_name: "BOOK.xlsx",
                help: "Delete only what this reviewed workbook lists and does not keep",
                rule: Rule::Values("Reviewed in"),
                field: Box::new(FilePath(reviewed)),
            },
            Declaration {
                flag: "never-delete",
                value_name: "FILE",
                help: "Keep whatever this file lists",
                rule: Rule::Values("Never deleted: what is in"),
                field: Box::new(NeverDelete(shared.sources)),
            },
            Declaration {
                flag: "spare",
                value_name: "ENTRY",
                help: "Keep this entry",
                rule: Rule::Values("Spared"),
                field: Box::new(Spared(spared)),
            },
            shared.publish.declare_force(),
        ];
        declarations.extend(declare_key(shared.key, shared.map, shared.rules));
        declarations
    }
}

/// The job's third source.
struct NeverDelete<'a>(&'a mut Vec<Source>);

impl Field for NeverDelete<'_> {
    fn form(&self) -> Form {
        Form::Path
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        self.0.push(Source::new(value));
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        let lists = self.0.iter().skip(NEEDED_SOURCES);
        lists
            .map(|list| options::path_argument(&list.path))
            .collect()
    }

    fn in_words(&self) -> Vec<String> {
        self.0
            .iter()
            .skip(NEEDED_SOURCES)
            .map(Source::name)
            .collect()
    }
}

/// Spared entries. Their notes are written in the window, and a command has none.
struct Spared<'a>(&'a mut BTreeMap<String, String>);

impl Field for Spared<'_> {
    fn form(&self) -> Form {
        Form::Repeated
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        let entry = options::text_of(value)?;
        self.0.insert(entry.to_owned(), String::new());
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    fn in_words(&self) -> Vec<String> {
        let mut entries = Vec::new();
        for (entry, note) in self.0.iter() {
            if note.is_empty() {
                entries.push(entry.clone());
            } else {
                entries.push(format!("{entry} ({note})"));
            }
        }
        entries
    }
}

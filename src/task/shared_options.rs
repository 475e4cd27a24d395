//! The options that a job holds for its task, and the kinds of field that several tasks use.

use std::ffi::OsStr;

use super::ColumnMap;
use crate::format::{RowFormat, Splitter};
use crate::options::{self, Declaration, Expected, Field, Form, Rule, Value};
use crate::publish::Publish;
use crate::reading::Source;
use crate::value::{Amount, TextRules};

/// The parts of a job that mean something to one task and nothing to another. Each task declares
/// those that it follows, so a report lists no others.
pub(crate) struct SharedOptions<'a> {
    pub key: &'a mut Vec<String>,
    pub map: ColumnMap<'a>,
    pub rules: &'a mut TextRules,
    pub sources: &'a mut Vec<Source>,
    pub publish: &'a mut Publish,
}

/// Declares what brings rows together in a task that has a key.
pub(super) fn declare_key<'a>(
    key: &'a mut Vec<String>,
    map: ColumnMap<'a>,
    rules: &'a mut TextRules,
) -> Vec<Declaration<'a>> {
    let mut declarations = vec![
        Declaration {
            flag: "key",
            value_name: "COLS",
            help: "The columns that identify a row, by name or position. \
                   Without it, compare takes the whole row",
            rule: Rule::ValuesOr {
                label: "Key",
                words: "The whole row",
            },
            field: Box::new(Columns(key)),
        },
        Declaration {
            flag: "map",
            value_name: "A_COL=B_COL",
            help: "Pair two columns of different names. Repeat it for a third file's name",
            rule: Rule::Values("Paired columns"),
            field: Box::new(map),
        },
    ];
    declarations.extend(rules.declare());
    declarations
}

impl Value for Amount {
    const EXPECTED: &'static str = "an amount such as 0.05";
}

/// Columns, with commas between them. A name that holds a comma stands in double quotes, as in CSV.
pub(super) struct Columns<'a>(pub &'a mut Vec<String>);

impl Field for Columns<'_> {
    fn form(&self) -> Form {
        Form::Repeated
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        let row = options::text_of(value)?.as_bytes();
        self.0
            .extend(Splitter::default().split(row, RowFormat::COMMAS).texts());
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let mut names = Vec::new();
        for name in self.0.iter() {
            if name.contains([',', '"']) {
                names.push(format!("\"{}\"", name.replace('"', "\"\"")));
            } else {
                names.push(name.clone());
            }
        }
        vec![names.join(",")]
    }

    fn in_words(&self) -> Vec<String> {
        self.0.clone()
    }
}

//! The fields that a file's documents have shown so far, and the column of each.

use foldhash::HashMap;

use super::value::Members;
use super::{NAME, fault_of};
use crate::error::LineFault;
use crate::format::{MOST_COLUMNS, MOST_DEPTH};
use crate::value::text::fold_name;

/// A longer name is a value that stands in the place of one.
const MOST_NAME_BYTES: usize = 1000;

/// A field at any depth, or the document itself.
#[derive(Default)]
pub struct Field {
    name: String,
    /// Its name in quotes and a colon, as most documents write them.
    pub opening: String,
    /// It gets one with its first value that is neither null nor an object.
    pub column: Option<usize>,
    /// Neither it nor any field within it is wanted.
    pub is_passed_over: bool,
    /// In the order in which they were first met.
    pub children: Vec<Field>,
    children_by_name: HashMap<String, usize>,
}

impl Field {
    /// Finds a child's position.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.children_by_name.get(name).copied()
    }
}

#[derive(Default)]
pub struct Fields {
    pub root: Field,
    columns: Columns,
}

#[derive(Default)]
struct Columns {
    names: Vec<String>,
    /// `{"a.b": 1}` and `{"a": {"b": 1}}` have the same column.
    by_name: HashMap<String, usize>,
    fields: usize,
    /// The folded names of the only columns that are wanted, unless this is empty.
    wanted: Vec<String>,
}

impl Columns {
    fn position_of(&mut self, path: &str) -> usize {
        *self.by_name.entry(path.to_owned()).or_insert_with(|| {
            self.names.push(path.to_owned());
            self.names.len() - 1
        })
    }

    /// Takes in the fields of one object. `path` is that of the object itself.
    fn learn(
        &mut self,
        field: &mut Field,
        path: &str,
        object: &str,
        depth: usize,
    ) -> Result<(), LineFault> {
        if depth > MOST_DEPTH {
            return Err(LineFault::TooDeep(MOST_DEPTH));
        }
        let members: Members = serde_json::from_str(object).map_err(|error| fault_of(&error))?;
        for (name, value) in members.0 {
            let path = path_of(path, &name);
            let position = match field.find(&name) {
                Some(position) => position,
                None => self.add_child(field, name, &path)?,
            };
            let child = &mut field.children[position];
            match value.get() {
                _ if child.is_passed_over => {}
                "null" => {}
                object if object.starts_with('{') => self.learn(child, &path, object, depth + 1)?,
                _ => child.column = Some(self.position_of(&path)),
            }
        }
        Ok(())
    }

    fn add_child(
        &mut self,
        field: &mut Field,
        name: String,
        path: &str,
    ) -> Result<usize, LineFault> {
        self.fields += 1;
        if self.fields > MOST_COLUMNS || path.len() > MOST_NAME_BYTES {
            let reason = format!(
                "its documents have over {MOST_COLUMNS} different fields, \
                 or a name of over {MOST_NAME_BYTES} bytes"
            );
            return Err(LineFault::malformed(NAME, reason));
        }
        field
            .children_by_name
            .insert(name.clone(), field.children.len());
        let folded = fold_name(path);
        let is_wanted = self.wanted.iter().any(|wanted| wanted.starts_with(&folded));
        field.children.push(Field {
            is_passed_over: !self.wanted.is_empty() && !is_wanted,
            opening: format!("{}:", serde_json::Value::from(&name[..])),
            name,
            ..Field::default()
        });
        Ok(field.children.len() - 1)
    }

    /// A field that is null throughout is a column too, unless it is an object elsewhere.
    fn add_blank_columns(&mut self, field: &Field, path: &str) {
        for child in &field.children {
            let path = path_of(path, &child.name);
            if child.children.is_empty() && !child.is_passed_over {
                self.position_of(&path);
            }
            self.add_blank_columns(child, &path);
        }
    }
}

pub fn path_of(parent: &str, name: &str) -> String {
    if parent.is_empty() {
        name.to_owned()
    } else {
        format!("{parent}.{name}")
    }
}

impl Fields {
    /// Makes columns only of the fields with these names, unless there are none.
    pub fn only(names: &[String]) -> Fields {
        let mut fields = Fields::default();
        fields.columns.wanted = names.iter().map(|name| fold_name(name)).collect();
        fields
    }

    /// Returns whether each name that was asked for has turned out to be a column's.
    pub fn has_all_wanted(&self) -> bool {
        let Columns { names, wanted, .. } = &self.columns;
        wanted
            .iter()
            .all(|wanted| names.iter().any(|name| fold_name(name) == *wanted))
    }

    /// Adds whichever fields of a document are new.
    pub fn learn(&mut self, document: &str) -> Result<(), LineFault> {
        if !document.trim_start().starts_with('{') {
            return Err(LineFault::malformed(
                NAME,
                "this is no object, as the other documents are",
            ));
        }
        self.columns.learn(&mut self.root, "", document, 1)
    }

    pub fn into_column_names(mut self) -> Vec<String> {
        self.columns.add_blank_columns(&self.root, "");
        self.columns.names
    }
}

//! A comparison's options as choices that exclude each other, which is how a form offers them.

use super::Compare;
use crate::reading::Kind;
use crate::schema::Schema;

/// What a key is judged by.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum JudgedBy {
    Rows,
    Totals,
    /// Rows are only grouped.
    Nothing,
}

/// How one column is compared.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Treatment {
    /// As amounts, dates or text, whichever it holds.
    ByKind,
    AsText,
    Ignored,
}

/// A column that every source has and that is not in the key, so that options can name it.
pub struct ValueColumn {
    pub name: String,
    pub kind: Kind,
}

impl ValueColumn {
    /// Returns all such columns. If the whole row is the key, none is left out for being in it.
    pub fn all_in(schema: &Schema) -> Vec<ValueColumn> {
        let mut columns = Vec::new();
        for (position, column) in schema.columns.iter().enumerate() {
            let is_in_every_source = column.fields.iter().all(Option::is_some);
            let is_named_key = !schema.whole_row && schema.key.contains(&position);
            if is_in_every_source && !is_named_key {
                columns.push(ValueColumn {
                    name: column.name.clone(),
                    kind: column.kind,
                });
            }
        }
        columns
    }
}

impl Compare {
    pub(crate) fn judged_by(&self) -> JudgedBy {
        if self.group {
            JudgedBy::Nothing
        } else if self.by_total {
            JudgedBy::Totals
        } else {
            JudgedBy::Rows
        }
    }

    pub(crate) fn judge_by(&mut self, choice: JudgedBy) {
        self.by_total = choice == JudgedBy::Totals;
        self.group = choice == JudgedBy::Nothing;
    }

    /// Returns whether the other options allow this choice.
    pub(crate) fn can_judge_by(&self, choice: JudgedBy) -> bool {
        choice != JudgedBy::Totals || self.sum.is_some()
    }

    pub(crate) fn treatment(&self, column: &str) -> Treatment {
        if self.ignore.iter().any(|name| name == column) {
            Treatment::Ignored
        } else if self.text.iter().any(|name| name == column) {
            Treatment::AsText
        } else {
            Treatment::ByKind
        }
    }

    /// Sets how a column is compared, in place of every other option that names it.
    pub(crate) fn set_treatment(&mut self, column: &str, treatment: Treatment) {
        self.forget_column(column);
        match treatment {
            Treatment::ByKind => {}
            Treatment::AsText => self.text.push(column.to_owned()),
            Treatment::Ignored => self.ignore.push(column.to_owned()),
        }
    }

    /// Returns the names of the columns that can be added up, and of the one that is now.
    pub(crate) fn summable_columns(&self, columns: &[ValueColumn]) -> Vec<String> {
        let mut names = Vec::new();
        for column in columns {
            if column.kind == Kind::Amount && !self.ignore.contains(&column.name) {
                names.push(column.name.clone());
            }
        }
        if let Some(sum) = &self.sum
            && !names.contains(sum)
        {
            names.push(sum.clone());
        }
        names
    }
}

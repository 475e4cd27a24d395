//! The options of a comparison.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::options::{Declaration, Pairs, Rule};
use crate::reading::declare_dataset_entity;
use crate::task::shared_options::{Columns, SharedOptions, declare_key};
use crate::value::Amount;

/// How rows are compared. Columns go by name, or by position from 1.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Compare {
    /// The column to add up, for each key and each source.
    pub sum: Option<String>,
    /// Judges a key by its totals alone.
    pub by_total: bool,
    /// Columns that are not compared.
    pub ignore: Vec<String>,
    /// Columns that are compared as text, whatever they hold.
    pub text: Vec<String>,
    /// The largest difference to tolerate in a column: an amount, or a number of days.
    pub tolerance: BTreeMap<String, Amount>,
    /// Keeps the rows that cancel too.
    pub all: bool,
    /// Judges nothing, and keeps every row of every source, key by key.
    pub group: bool,
    /// The amount column of each source, for a roll-forward: a key's amounts in all sources but the
    /// last must add up to those in the last.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub roll_forward: Vec<String>,
}

impl Compare {
    /// Sets the column to add up.
    #[must_use]
    pub fn with_sum(mut self, column: impl Into<String>) -> Compare {
        self.sum = Some(column.into());
        self
    }

    /// Adds a column that is not compared.
    #[must_use]
    pub fn with_ignored(mut self, column: impl Into<String>) -> Compare {
        self.ignore.push(column.into());
        self
    }

    /// Adds a column that is compared as text.
    #[must_use]
    pub fn with_text(mut self, column: impl Into<String>) -> Compare {
        self.text.push(column.into());
        self
    }

    /// Sets the largest difference to tolerate in a column.
    #[must_use]
    pub fn with_tolerance(mut self, column: impl Into<String>, size: Amount) -> Compare {
        self.tolerance.insert(column.into(), size);
        self
    }

    /// Declares every option. A field without a declaration is unused, and fails to compile.
    #[deny(unused_variables)]
    pub(super) fn declare_options<'a>(
        &'a mut self,
        shared: SharedOptions<'a>,
    ) -> Vec<Declaration<'a>> {
        let Compare {
            sum,
            by_total,
            ignore,
            text,
            tolerance,
            all,
            group,
            roll_forward,
        } = self;
        let mut declarations = vec![
            Declaration {
                flag: "sum",
                value_name: "COL",
                help: "Add up this column for each key and each file",
                rule: Rule::Values("Added up"),
                field: Box::new(sum),
            },
            Declaration {
                flag: "by-total",
                value_name: "",
                help: "Judge a key by its totals alone",
                rule: Rule::IfSet {
                    label: "Keys judged",
                    words: "by their totals alone",
                },
                field: Box::new(by_total),
            },
            Declaration {
                flag: "ignore",
                value_name: "COLS",
                help: "Do not compare these columns",
                rule: Rule::Values("Ignored"),
                field: Box::new(Columns(ignore)),
            },
            Declaration {
                flag: "text",
                value_name: "COLS",
                help: "Compare these columns as text, not by value",
                rule: Rule::Values("Compared as text"),
                field: Box::new(Columns(text)),
            },
            Declaration {
                flag: "tolerance",
                value_name: "COL=AMOUNT",
                help: "Tolerate a difference up to this amount, or this many days",
                rule: Rule::Values("Tolerance"),
                field: Box::new(Pairs {
                    pairs: tolerance,
                    in_words: |column, size| format!("{size} in {column}"),
                }),
            },
            Declaration {
                flag: "all",
                value_name: "",
                help: "Write the rows that cancel too",
                rule: Rule::IfSet {
                    label: "Also",
                    words: "rows that cancel are written",
                },
                field: Box::new(all),
            },
            Declaration {
                flag: "group",
                value_name: "",
                help: "Judge nothing: write every row of every file, key by key",
                rule: Rule::IfSet {
                    label: "Keys judged",
                    words: "not at all: rows are only grouped",
                },
                field: Box::new(group),
            },
            Declaration {
                flag: "roll-forward",
                value_name: "COLS",
                help: "Check that opening balances plus movements give the closing balances. \
                       Name one amount column for each file",
                rule: Rule::Values("Rolled forward"),
                field: Box::new(Columns(roll_forward)),
            },
            declare_dataset_entity(shared.sources),
        ];
        declarations.extend(declare_key(shared.key, shared.map, shared.rules));
        declarations
    }

    /// Drops every setting that names this column.
    pub(crate) fn forget_column(&mut self, name: &str) {
        self.ignore.retain(|column| column.trim() != name);
        self.text.retain(|column| column.trim() != name);
        self.tolerance.remove(name);
        // The other sources' columns must keep their places.
        for column in &mut self.roll_forward {
            if column.trim() == name {
                column.clear();
            }
        }
        if self.sum.as_deref() == Some(name) {
            self.sum = None;
        }
        if self.sum.is_none() {
            self.by_total = false;
        }
    }
}

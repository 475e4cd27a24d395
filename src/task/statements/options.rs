//! The options of merging statements.

use serde::{Deserialize, Serialize};

use crate::options::{Declaration, Rule};

/// What is done with a folder of statements, beyond merging it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Statements {
    /// Writes the restated rows in place of the merged ones.
    pub restated: bool,
    /// Moves the overshadowed files to the subfolder `archive`.
    pub archive: bool,
}

impl Statements {
    #[deny(unused_variables)]
    pub(super) fn declare_options(&mut self) -> Vec<Declaration<'_>> {
        let Statements { restated, archive } = self;
        vec![
            Declaration {
                flag: "restated",
                value_name: "",
                help: "Write the restated rows in place of the merged ones",
                rule: Rule::IfSet {
                    label: "Rows",
                    words: "only those that a newer file restated",
                },
                field: Box::new(restated),
            },
            Declaration {
                flag: "archive",
                value_name: "",
                help: "Move the overshadowed files to the subfolder \"archive\"",
                rule: Rule::IfSet {
                    label: "Also",
                    words: "overshadowed files are archived",
                },
                field: Box::new(archive),
            },
        ]
    }
}

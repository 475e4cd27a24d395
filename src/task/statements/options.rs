//! The options of merging statements.

use serde::{Deserialize, Serialize};

/// What is done with a folder of statements, beyond merging it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Statements {
    /// Writes the restated rows in place of the merged ones.
    pub restated: bool,
    /// Moves the overshadowed files to the subfolder `archive`.
    pub archive: bool,
}

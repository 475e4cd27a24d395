//! The options of a subtraction.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// How the second source is taken from the first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Subtract {
    /// Counts copies: `a a b` minus `a` is `a b`.
    pub each: bool,
    /// Keeps an entry that differs from one that still exists only in case, a trailing slash,
    /// `http` or `https`, `www.`, a `#section`, `?utm_` tracking or a needless `%` escape.
    pub keep_near_misses: bool,
    /// Entries that are not to be deleted, each with a note.
    pub spared: BTreeMap<String, String>,
}

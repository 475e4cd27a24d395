//! Declares each option once.
//!
//! A struct of options has a `declare` method that takes the struct apart and returns one
//! [`Declaration`] for each field. The command's flags and help, "Copy as command" and a report's
//! list of rules are all made from those declarations, and the key in a saved job is the field's
//! name. The pattern in `declare` has no `..` and unused variables are denied there, so a field
//! that is not declared fails to compile.

mod field;

pub(crate) use field::{Choice, Expected, Field, FilePath, Form, Pairs, RepeatedChoice, Value};
pub(crate) use field::{assignments, name_of, parse, path_argument, text_of};

/// One option, tied to the field that holds it.
pub(crate) struct Declaration<'a> {
    /// The flag, without its dashes.
    pub flag: &'static str,
    /// What the help calls the flag's value. It is empty if the flag takes none.
    pub value_name: &'static str,
    pub help: &'static str,
    pub rule: Rule,
    pub field: Box<dyn Field + 'a>,
}

/// How an option appears among a report's rules. Options with the same label share a line.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Rule {
    /// Its values stand under this label, if it has any.
    Values(&'static str),
    /// Its values stand under the label, or these words if it has none.
    ValuesOr {
        label: &'static str,
        words: &'static str,
    },
    /// These words stand under the label if it is set.
    IfSet {
        label: &'static str,
        words: &'static str,
    },
    /// It is left out, because it cannot change what a report holds.
    Unlisted,
}

/// One line of a report's rules.
pub(crate) struct RuleLine {
    pub label: &'static str,
    pub items: Vec<String>,
}

impl Declaration<'_> {
    /// Returns what the option adds to a report's rules as it is now set.
    pub fn rule_line(&self) -> Option<RuleLine> {
        let values = self.field.in_words();
        let (label, items) = match self.rule {
            Rule::Unlisted => return None,
            Rule::Values(_) | Rule::IfSet { .. } if values.is_empty() => return None,
            Rule::ValuesOr { label, words } if values.is_empty() => (label, vec![words.into()]),
            Rule::Values(label) | Rule::ValuesOr { label, .. } => (label, values),
            Rule::IfSet { label, words } => (label, vec![words.into()]),
        };
        Some(RuleLine { label, items })
    }
}

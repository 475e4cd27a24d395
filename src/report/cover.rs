//! The summary that stands before the rows of a workbook or a web page.

use super::Signature;

/// The label of a fact whose value is an ID, and so stays text even if it looks like a figure.
pub const EXAMPLE_LABEL: &str = "For example";

/// A result's headline, and the facts that a reader needs to check it.
pub struct Cover {
    pub headline: String,
    pub sections: Vec<Section>,
    /// The preparer's and then the reviewer's, as far as they have signed. One of the sections
    /// has them in words, for a writer that gives them no place of their own.
    pub signatures: Vec<Signature>,
}

impl Cover {
    /// The title of the section that has the signatures in words.
    pub const SIGN_OFF: &str = "Sign-off";
}

/// The facts on one subject, such as a source or the rules.
pub struct Section {
    pub title: String,
    /// Each fact is a label and its value.
    pub facts: Vec<(String, String)>,
}

//! The summary that stands before the rows of a workbook or a web page.

/// A result's headline, and the facts that a reader needs to check it.
pub struct Cover {
    pub headline: String,
    pub sections: Vec<Section>,
}

/// The facts on one subject, such as a source or the rules.
pub struct Section {
    pub title: String,
    /// Each fact is a label and its value.
    pub facts: Vec<(String, String)>,
}

//! How delimited text is split into cells.

use serde::{Deserialize, Serialize};

/// What separates the cells of a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Delimiter {
    /// A tab.
    #[value(alias = "\t", alias = "\\t")]
    Tab,
    /// `;`
    #[value(alias = ";")]
    Semicolon,
    /// `|`
    #[value(alias = "|", alias = "pipe")]
    Bar,
    /// `,`
    #[value(alias = ",")]
    Comma,
    /// Nothing: each line is one entry.
    None,
}

impl Delimiter {
    /// The rarer a mark is in ordinary text, the earlier it stands, and so wins a tie.
    pub(crate) const MARKS: [Delimiter; 4] = [
        Delimiter::Tab,
        Delimiter::Semicolon,
        Delimiter::Bar,
        Delimiter::Comma,
    ];

    /// Returns the byte between cells. For `None` it is one that UTF-8 never holds.
    pub(crate) fn byte(self) -> u8 {
        match self {
            Delimiter::Tab => b'\t',
            Delimiter::Semicolon => b';',
            Delimiter::Bar => b'|',
            Delimiter::Comma => b',',
            Delimiter::None => 0xFF,
        }
    }
}

/// How the lines of a text file are split.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    pub delimiter: Delimiter,
    /// Quotes hold a cell together. They do not in a list, whose lines are taken as they are.
    pub quotes: bool,
    /// Spaces may stand before an opening quote.
    pub padded: bool,
    /// An apostrophe before a formula only keeps it text, as in the CSV files that tieout writes.
    pub escapes_formulas: bool,
}

impl Dialect {
    pub const LIST: Dialect = Dialect {
        delimiter: Delimiter::None,
        quotes: false,
        padded: false,
        escapes_formulas: false,
    };

    pub const fn table(delimiter: Delimiter) -> Dialect {
        Dialect {
            delimiter,
            quotes: true,
            padded: false,
            escapes_formulas: false,
        }
    }
}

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

    /// `None` has a byte that UTF-8 never holds.
    pub(crate) fn byte(self) -> u8 {
        [b'\t', b';', b'|', b',', 0xFF][self as usize]
    }
}

/// How a source's rows are split.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    pub delimiter: Delimiter,
    /// Off for a list, whose lines are taken as they are.
    pub quotes: bool,
    /// Spaces may stand before an opening quote.
    pub padded: bool,
    /// A line break in a cell starts no new line, as in a workbook.
    pub sheet: bool,
}

impl Dialect {
    pub const LIST: Dialect = Dialect {
        delimiter: Delimiter::None,
        quotes: false,
        padded: false,
        sheet: false,
    };
    /// Plain CSV, in which rows that are put together here are kept.
    pub const COMMAS: Dialect = Dialect::table(Delimiter::Comma);

    pub const fn table(delimiter: Delimiter) -> Dialect {
        Dialect {
            delimiter,
            quotes: true,
            padded: false,
            sheet: false,
        }
    }
}

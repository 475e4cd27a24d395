//! A result laid out for print: a statement and its lists. A workbook and a web page show the same.

use jiff::civil::Date;

use crate::error::Result;
use crate::value::Amount;
use crate::workers::WorkerPool;

/// What a task hands over in place of a plain cover.
pub struct Papers<'a> {
    /// It names the whole, as a page's title does.
    pub title: String,
    pub statement: Statement,
    pub lists: Vec<Box<dyn Listing + 'a>>,
}

/// A form that fits an upright page. Its first line is a sheet's first row.
pub struct Statement {
    /// In characters.
    pub column_widths: &'static [u8],
    pub lines: Vec<Line>,
}

/// A table of any length, whose lines are made as they are written.
pub trait Listing {
    fn name(&self) -> &'static str;

    fn columns(&self) -> Vec<ListColumn>;

    /// Gives `out` the lines in order, for as long as it wants more.
    fn write(&self, out: &mut dyn LineWriter, pool: &WorkerPool) -> Result<()>;
}

pub struct ListColumn {
    pub name: &'static str,
    /// In characters.
    pub width: u8,
    pub is_number: bool,
}

impl ListColumn {
    pub fn text(name: &'static str, width: u8) -> ListColumn {
        ListColumn {
            name,
            width,
            is_number: false,
        }
    }

    pub fn number(name: &'static str, width: u8) -> ListColumn {
        ListColumn {
            name,
            width,
            is_number: true,
        }
    }

    pub fn heading(&self) -> Entry {
        let name = self.name.to_owned();
        if self.is_number {
            Value::NumberHeading(name).into()
        } else {
            Value::Text(name).into()
        }
    }
}

pub trait LineWriter {
    fn line(&mut self, line: &Line) -> Result<()>;

    fn wants_more(&self) -> bool {
        true
    }
}

#[derive(Default)]
pub struct Line {
    pub style: LineStyle,
    pub entries: Vec<Entry>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum LineStyle {
    #[default]
    Plain,
    Title,
    /// Starts a part of a statement.
    Section,
    /// Names the columns below it.
    Headings,
    /// One of many, in smaller type and under a faint rule.
    Item,
    /// Goes on with the item above it.
    ItemContinued,
    Total,
    Remark,
    /// What a reader must not miss.
    Alert,
    /// Leaves room to write by hand.
    ToSign,
}

pub struct Entry {
    pub value: Value,
    /// The number of columns that it takes.
    pub span: u16,
}

pub enum Value {
    Blank,
    Text(String),
    /// A text that stands at the right, above numbers.
    NumberHeading(String),
    Date(Date),
    Number(i64),
    Amount(Amount),
    /// A count or an amount, and the formula by which a spreadsheet gets it from other cells.
    Formula {
        result: Amount,
        formula: String,
    },
}

impl Value {
    pub fn text(text: impl Into<String>) -> Value {
        Value::Text(text.into())
    }

    pub fn count(count: u64) -> Value {
        Value::Number(count as i64)
    }

    pub fn over(self, span: u16) -> Entry {
        Entry { value: self, span }
    }

    /// Returns it as it is printed.
    pub(super) fn to_text(&self) -> String {
        match self {
            Value::Blank => String::new(),
            Value::Text(text) | Value::NumberHeading(text) => text.clone(),
            Value::Date(date) => date.to_string(),
            Value::Number(number) => number.to_string(),
            Value::Amount(amount) | Value::Formula { result: amount, .. } => amount.grouped(),
        }
    }

    pub(super) fn stands_right(&self) -> bool {
        !matches!(self, Value::Blank | Value::Text(_) | Value::Date(_))
    }
}

impl From<Value> for Entry {
    fn from(value: Value) -> Entry {
        value.over(1)
    }
}

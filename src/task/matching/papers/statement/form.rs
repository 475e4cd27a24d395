//! The kinds of line that a statement is made of, and the formulas between them.

use std::fmt;

use super::gathered::Sum;
use crate::error::Result;
use crate::report::{Entry, Line, LineStyle, Statement, Value};
use crate::value::Amount;

/// Date, reference, details, note, days or a count, and the amount.
const COLUMN_WIDTHS: [u8; 6] = [11, 13, 33, 24, 6, 15];
const COLUMNS: u16 = COLUMN_WIDTHS.len() as u16;
const COUNT_COLUMN: char = 'E';
const AMOUNT_COLUMN: char = 'F';

/// The cell that holds a line's amount. It displays as a spreadsheet names it.
#[derive(Clone, Copy)]
pub struct AmountCell {
    /// From 1.
    row: usize,
}

impl fmt::Display for AmountCell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{AMOUNT_COLUMN}{}", self.row)
    }
}

#[derive(Default)]
pub struct Form {
    lines: Vec<Line>,
}

impl Form {
    pub fn finish(self) -> Statement {
        Statement {
            column_widths: &COLUMN_WIDTHS,
            lines: self.lines,
        }
    }

    /// Returns where the next line will have its amount.
    pub fn next_cell(&self) -> AmountCell {
        AmountCell {
            row: self.lines.len() + 1,
        }
    }

    fn add(&mut self, style: LineStyle, entries: impl IntoIterator<Item = Entry>) {
        let entries = entries.into_iter().collect();
        self.lines.push(Line { style, entries });
    }

    pub fn gap(&mut self) {
        self.lines.push(Line::default());
    }

    pub fn sentence(&mut self, style: LineStyle, text: &str) {
        self.add(style, [Value::text(text).over(COLUMNS)]);
    }

    pub fn section(&mut self, title: &str) {
        self.gap();
        self.sentence(LineStyle::Section, title);
    }

    pub fn fact(&mut self, style: LineStyle, label: &str, value: Value) {
        self.add(style, [Value::text(label).over(2), value.over(COLUMNS - 2)]);
    }

    pub fn line_to_sign(&mut self, label: &str) {
        let parts = [(label, 2), ("Name", 1), ("Signature", 2), ("Date", 1)];
        let entries = parts.map(|(text, span)| Value::text(text).over(span));
        self.add(LineStyle::ToSign, entries);
    }

    pub fn item_headings(&mut self) {
        let texts = ["Date", "Reference", "Details", "Category and note"].map(Value::text);
        let numbers = ["Days", "Amount"].map(|name| Value::NumberHeading(name.to_owned()));
        let values = texts.into_iter().chain(numbers);
        self.add(LineStyle::Headings, values.map(Entry::from));
    }

    pub fn item(&mut self, values: [Value; COLUMNS as usize]) {
        self.add(LineStyle::Item, values.map(Entry::from));
    }

    pub fn figure(
        &mut self,
        style: LineStyle,
        label: &str,
        count: Option<Value>,
        amount: Amount,
    ) -> AmountCell {
        let cell = self.next_cell();
        let entries = [
            Value::text(label).over(COLUMNS - 2),
            count.unwrap_or(Value::Blank).into(),
            Value::Amount(amount).into(),
        ];
        self.add(style, entries);
        cell
    }

    /// Adds the total of the lines from `first` on.
    pub fn total(
        &mut self,
        label: &str,
        count: Option<u64>,
        amount: Amount,
        first: AmountCell,
    ) -> AmountCell {
        let last_row = self.lines.len();
        let sum_of = |column| format!("SUM({column}{}:{column}{last_row})", first.row);
        let count = count.map(|count| Value::Formula {
            result: Amount::new(count.into(), 0),
            formula: sum_of(COUNT_COLUMN),
        });
        let cell = self.figure(LineStyle::Total, label, count, amount);
        self.set_formula(cell, &sum_of(AMOUNT_COLUMN));
        cell
    }

    /// Adds a line for each name with its count and amount, and their total.
    pub fn table_of_sums<'n>(
        &mut self,
        title: &str,
        amount_name: &str,
        rows: impl Iterator<Item = (&'n str, Sum)>,
    ) -> Result<()> {
        let headings = [
            Value::text(title).over(COLUMNS - 2),
            Value::NumberHeading("Items".to_owned()).into(),
            Value::NumberHeading(amount_name.to_owned()).into(),
        ];
        self.add(LineStyle::Headings, headings);
        let first = self.next_cell();
        let mut total = Sum::default();
        for (name, sum) in rows {
            let count = Value::count(sum.count);
            self.figure(LineStyle::Item, name, Some(count), sum.amount);
            total.count += sum.count;
            total.amount = total.amount.plus(sum.amount)?;
        }
        self.total("Total", Some(total.count), total.amount, first);
        Ok(())
    }

    /// Makes a line's amount the stored result of a formula.
    pub fn set_formula(&mut self, cell: AmountCell, expression: &str) {
        if let Some(entry) = self.lines[cell.row - 1].entries.last_mut()
            && let Value::Amount(result) = entry.value
        {
            // A spreadsheet adds in binary, and would leave a trace where the result is zero.
            let formula = format!("ROUND({expression},{})", result.scale());
            entry.value = Value::Formula { result, formula };
        }
    }
}

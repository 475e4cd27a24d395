//! Reads from a stored key what the charts, the filters and the orders go by.

use crate::engine::Group;
use crate::error::Result;
use crate::format::Splitter;
use crate::reading::Kind;
use crate::schema::Schema;
use crate::task::compare::{Details, changed_columns};
use crate::value::Amount;

/// Reads single facts from keys. Each worker has its own.
pub struct KeyReader<'a> {
    schema: &'a Schema,
    date_column: Option<usize>,
    splitter: Splitter,
}

/// Returns the column that gives a key its day: the first with dates that every source has.
pub fn date_column(schema: &Schema) -> Option<usize> {
    schema
        .columns
        .iter()
        .position(|column| column.kind == Kind::Date && column.fields.iter().all(Option::is_some))
}

impl<'a> KeyReader<'a> {
    pub fn new(schema: &'a Schema) -> KeyReader<'a> {
        KeyReader {
            schema,
            date_column: date_column(schema),
            splitter: Splitter::default(),
        }
    }

    /// Returns the key as its first row spells it. A tab joins its parts.
    pub fn written_key(&mut self, group: &Group) -> Result<String> {
        group.with_first_row(|source, row| {
            let key = self
                .schema
                .written_key(source, row.bytes, &mut self.splitter);
            Ok(String::from_utf8_lossy(&key).into_owned())
        })
    }

    /// Returns the day of the key's first row, if it has one.
    pub fn day(&mut self, group: &Group) -> Result<Option<i32>> {
        let Some(date_column) = self.date_column else {
            return Ok(None);
        };
        group.with_first_row(|source, row| {
            let cells = self
                .splitter
                .split(row.bytes, self.schema.sides[source].row_format);
            let moment = self.schema.columns[date_column].moment(source, &cells)?;
            Ok(moment.map(|moment| moment.day()))
        })
    }

    /// Returns the key's difference in the column that is added up. Without such a column, it is
    /// that of the first amount that changed, or else zero.
    pub fn difference(&mut self, group: &Group) -> Result<Amount> {
        if let Some(difference) = Details::read(group.details).difference()? {
            return Ok(difference.largest());
        }
        match self.first_changed_amounts(group)?[..] {
            [first, second, ..] => first.minus(second),
            _ => Ok(Amount::ZERO),
        }
    }

    /// Returns what each row on the key's first line has in the first changed column of amounts.
    fn first_changed_amounts(&mut self, group: &Group) -> Result<Vec<Amount>> {
        let schema = self.schema;
        let mut amounts = Vec::new();
        group.each_line_in(0..1, |line| {
            let column = changed_columns(line.note)
                .filter_map(|position| schema.columns.get(position))
                .find(|column| column.kind == Kind::Amount);
            let Some(column) = column else {
                return Ok(());
            };
            for (source, row) in line.rows() {
                let cells = self
                    .splitter
                    .split(row.bytes, schema.sides[source].row_format);
                // A column that is not added up may hold stray text, which has no size to chart.
                // A blank cell counts as zero.
                if let Ok(money) = column.amount(source, &cells, row.line) {
                    amounts.push(money.unwrap_or_default().amount);
                }
            }
            Ok(())
        })?;
        Ok(amounts)
    }
}

//! The tests by which rows are kept or dropped.

use jiff::civil::Date;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use toml::Value;

use crate::value::Amount;

/// Tests one cell of each row. A row passes if it passes every test that is given.
///
/// Letter case and outer spaces never count.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Filter {
    /// Without one, it is the day on which a row was booked.
    pub column: Option<String>,
    /// It is one of these. Amounts and dates go by their values.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "texts")]
    pub is: Vec<String>,
    /// It holds one of these.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "texts")]
    pub contains: Vec<String>,
    /// This regular expression finds something in it. Here letter case does count.
    pub matches: Option<String>,
    /// It is this date, number or text, or a later one.
    #[serde(deserialize_with = "optional_text")]
    pub from: Option<String>,
    /// It is this date, number or text, or an earlier one.
    #[serde(deserialize_with = "optional_text")]
    pub to: Option<String>,
    /// It is blank, or it is not.
    pub blank: Option<bool>,
}

impl Filter {
    /// Passes the rows that have one of these values in a column.
    pub fn is(
        column: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Filter {
        Filter {
            column: Some(column.into()),
            is: values.into_iter().map(Into::into).collect(),
            ..Filter::default()
        }
    }

    /// Passes the rows that were booked on these days, or between them.
    pub fn booked(from: Option<Date>, to: Option<Date>) -> Filter {
        Filter {
            from: from.map(|day| day.to_string()),
            to: to.map(|day| day.to_string()),
            ..Filter::default()
        }
    }
}

/// In a job that is written by hand, a number or a date may well lack its quotes.
fn text_of<E: Error>(value: Value) -> Result<String, E> {
    match value {
        Value::String(text) => Ok(text),
        // It prints as the shortest number that is stored so, which is the one that was typed.
        Value::Float(number) => Ok(number.to_string()),
        Value::Array(_) | Value::Table(_) => Err(E::custom("expected a text, a number or a date")),
        Value::Datetime(date) => Ok(date.to_string()),
        other => Ok(other.to_string()),
    }
}

fn optional_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Option::deserialize(deserializer)?.map(text_of).transpose()
}

fn texts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Array(values) => values.into_iter().map(text_of).collect(),
        value => Ok(vec![text_of(value)?]),
    }
}

pub(super) fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Amount, D::Error> {
    text_of::<D::Error>(Value::deserialize(deserializer)?)?
        .parse()
        .map_err(Error::custom)
}

//! The commonest filters in a short form, such as `status!=closed`.

use jiff::civil::Date;

use super::{Filter, Step};
use crate::value::text::fold_name;

/// A test of one column for one value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Condition<'a> {
    pub column: &'a str,
    pub value: &'a str,
    /// The rows that have the value are kept, and not dropped.
    pub keeps: bool,
}

impl<'a> Condition<'a> {
    /// Reads `COL=VALUE` or `COL!=VALUE`.
    pub fn parse(text: &'a str) -> Option<Condition<'a>> {
        let (left, value) = text.split_once('=')?;
        let column = left.strip_suffix('!').unwrap_or(left).trim();
        let condition = Condition {
            column,
            value: value.trim(),
            keeps: !left.ends_with('!'),
        };
        (!column.is_empty()).then_some(condition)
    }

    /// Adds it to some steps. A further value for a column is one more that a row may have.
    pub fn add_to(self, steps: &mut Vec<Step>) {
        for step in steps.iter_mut() {
            if let (Step::KeepRows(filter), true) | (Step::DropRows(filter), false) =
                (step, self.keeps)
                && filter
                    .column
                    .as_ref()
                    .is_some_and(|column| fold_name(column) == fold_name(self.column))
            {
                filter.is.push(self.value.to_owned());
                return;
            }
        }
        let filter = Filter::is(self.column, [self.value]);
        steps.push(if self.keeps {
            Step::KeepRows(filter)
        } else {
            Step::DropRows(filter)
        });
    }
}

/// Steps as a command gives them: conditions, and then a period.
#[cfg(feature = "gui")]
#[derive(Default)]
pub struct ShortForm {
    pub conditions: Vec<String>,
    pub from: Option<Date>,
    pub to: Option<Date>,
}

#[cfg(feature = "gui")]
impl ShortForm {
    /// Returns `None` unless reading it back gives these very steps.
    pub fn of(steps: &[Step]) -> Option<ShortForm> {
        let mut short = ShortForm::default();
        for step in steps {
            let (filter, sign) = match step {
                Step::KeepRows(filter) => (filter, "="),
                Step::DropRows(filter) => (filter, "!="),
                _ => return None,
            };
            if let Some(column) = &filter.column {
                short.conditions.extend(
                    filter
                        .is
                        .iter()
                        .map(|value| format!("{column}{sign}{value}")),
                );
            } else {
                short.from = filter.from.as_ref().and_then(|day| day.parse().ok());
                short.to = filter.to.as_ref().and_then(|day| day.parse().ok());
            }
        }
        let mut read_back = Vec::new();
        for condition in &short.conditions {
            Condition::parse(condition)?.add_to(&mut read_back);
        }
        read_back.extend(Step::of_period(short.from, short.to));
        (read_back == steps).then_some(short)
    }
}

impl Step {
    /// Returns the step that keeps the rows of these days, unless neither is given.
    pub(crate) fn of_period(from: Option<Date>, to: Option<Date>) -> Option<Step> {
        from.or(to)
            .map(|_| Step::KeepRows(Filter::booked(from, to)))
    }
}

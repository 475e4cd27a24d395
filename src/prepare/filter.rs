//! A filter's tests, bound to one column of a table.

use std::cmp::Ordering;

use foldhash::HashSet;
use memchr::memmem;
use regex::bytes::Regex;

use super::row::WorkRow;
use super::text::pattern;
use super::translation::in_any_case;
use super::{Input, Refusal, Wanted};
use crate::error::{Result, StepFault};
use crate::reading::{Filter, Kind, are_plainly_quantities};
use crate::table::{AmountCell, Field};
use crate::value::text::{is_nothing, trim};
use crate::value::vocabulary::{PENDING, POSTING};
use crate::value::{Amount, DateOrder, Decimal, Moment, read_amount, read_date};

/// Up to this many values, trying each is quicker than a hash.
const FEW_VALUES: usize = 4;

/// A cell or a bound, in the form in which the two are compared.
#[derive(Debug, Clone, PartialEq, PartialOrd)]
enum Value {
    Day(i32),
    Number(Amount),
    Text(Vec<u8>),
}

/// How a column's cells become values.
enum Scale {
    Days(Field),
    Numbers(Field),
    Texts,
}

pub struct Test {
    pub column: usize,
    scale: Scale,
    is: Vec<Vec<u8>>,
    many: HashSet<Vec<u8>>,
    is_by_value: Vec<Value>,
    contains: Vec<Vec<u8>>,
    matches: Option<Regex>,
    from: Option<Value>,
    to: Option<Value>,
    blank: Option<bool>,
}

/// Returns whether a filter may have to know its column's kind and notation.
pub fn reads_values(filter: &Filter) -> bool {
    let may_be_value = |text: &String| text.contains(|character: char| character.is_ascii_digit());
    filter.from.is_some() || filter.to.is_some() || filter.is.iter().any(may_be_value)
}

fn day_in(text: &str) -> Option<i32> {
    let written = read_date(text.trim().as_bytes()).filter(|written| !written.is_doubtful())?;
    Some(written.moment(DateOrder::Ymd).day())
}

fn number_in(text: &str) -> Option<Amount> {
    Some(read_amount(text.trim().as_bytes(), Decimal::Point)?.amount)
}

fn folded(text: &str) -> Vec<u8> {
    in_any_case(trim(text.as_bytes()), &mut Vec::new()).to_vec()
}

impl Scale {
    fn of(filter: &Filter, input: Input, column: usize, refuse: &Refusal) -> Result<Scale> {
        if !reads_values(filter) {
            return Ok(Scale::Texts);
        }
        let own = &input.table.columns[column];
        let bounds: Vec<&String> = filter.from.iter().chain(&filter.to).collect();
        let has_bounds = !bounds.is_empty();
        let are_numbers = has_bounds && bounds.iter().all(|bound| number_in(bound).is_some());
        let are_dates = has_bounds
            && bounds
                .iter()
                .all(|bound| read_date(bound.trim().as_bytes()).is_some());
        if own.kind() == Kind::Date || (are_dates && !are_numbers) {
            if let Some(bound) = bounds.iter().find(|bound| day_in(bound).is_none()) {
                return Err(refuse(StepFault::NoDate((*bound).clone())));
            }
            return Ok(Scale::Days(input.field(column, Kind::Date)?));
        }
        if are_numbers
            || (own.kind() == Kind::Amount && !has_bounds && are_plainly_quantities(&[own]))
        {
            return Ok(Scale::Numbers(input.field(column, Kind::Amount)?));
        }
        Ok(Scale::Texts)
    }

    fn value_in(&self, text: &str) -> Option<Value> {
        match self {
            Scale::Days(_) => day_in(text).map(Value::Day),
            Scale::Numbers(_) => number_in(text).map(Value::Number),
            Scale::Texts => Some(Value::Text(folded(text))),
        }
    }
}

impl Test {
    pub(super) fn new(
        filter: &Filter,
        input: Input,
        column: usize,
        refuse: &Refusal,
    ) -> Result<Test> {
        let has_no_test = Filter {
            column: filter.column.clone(),
            ..Filter::default()
        };
        if *filter == has_no_test {
            return Err(refuse(StepFault::NeedsTest));
        }
        let scale = Scale::of(filter, input, column, refuse)?;
        let is: Vec<Vec<u8>> = filter.is.iter().map(|text| folded(text)).collect();
        let by_value = filter.is.iter().filter(|_| !matches!(scale, Scale::Texts));
        let bound = |bound: &Option<String>| scale.value_in(bound.as_ref()?);
        let test = Test {
            column,
            many: is
                .iter()
                .filter(|_| is.len() > FEW_VALUES)
                .cloned()
                .collect(),
            is,
            is_by_value: by_value.filter_map(|text| scale.value_in(text)).collect(),
            contains: filter
                .contains
                .iter()
                .map(|text| in_any_case(text.as_bytes(), &mut Vec::new()).to_vec())
                .collect(),
            matches: filter
                .matches
                .as_deref()
                .map(pattern)
                .transpose()
                .map_err(refuse)?,
            from: bound(&filter.from),
            to: bound(&filter.to),
            blank: filter.blank,
            scale,
        };
        if test.to.is_some() && test.from > test.to {
            return Err(refuse(StepFault::EmptyRange));
        }
        Ok(test)
    }

    /// Returns whether a row passes, or what its cell would have to be for that to be known.
    #[inline]
    pub(super) fn passes(
        &self,
        row: &WorkRow,
        scratch: &mut Vec<u8>,
    ) -> Result<Result<bool, Wanted>> {
        let cell = row.value(self.column);
        if self.blank.is_some_and(|blank| blank != cell.is_empty())
            || self
                .matches
                .as_ref()
                .is_some_and(|pattern| !pattern.is_match(&cell))
        {
            return Ok(Ok(false));
        }
        if !self.is.is_empty() || !self.contains.is_empty() {
            let text = in_any_case(&cell, scratch);
            let is_contained = |part: &Vec<u8>| memmem::find(text, part).is_some();
            if !self.contains.is_empty() && !self.contains.iter().any(is_contained) {
                return Ok(Ok(false));
            }
            if !self.is.is_empty() && !self.is_listed(text) && !self.has_listed_value(row)? {
                return Ok(Ok(false));
            }
        }
        if self.from.is_none() && self.to.is_none() {
            return Ok(Ok(true));
        }
        Ok(match self.value_of(row)? {
            _ if is_nothing(&cell) => Ok(false),
            Some(value) => Ok(self.place_of(&value) == Ordering::Equal),
            None if matches!(self.scale, Scale::Days(_)) => Err(Wanted::Date),
            None => Err(Wanted::Amount),
        })
    }

    #[inline]
    fn is_listed(&self, text: &[u8]) -> bool {
        if self.many.is_empty() {
            self.is.iter().any(|value| value == text)
        } else {
            self.many.contains(text)
        }
    }

    fn has_listed_value(&self, row: &WorkRow) -> Result<bool> {
        Ok(!self.is_by_value.is_empty()
            && self
                .value_of(row)?
                .is_some_and(|value| self.is_by_value.contains(&value)))
    }

    fn value_of(&self, row: &WorkRow) -> Result<Option<Value>> {
        Ok(match &self.scale {
            Scale::Days(field) => field
                .moment(row.read)?
                .map(|moment| Value::Day(moment.day())),
            Scale::Numbers(field) => match field.read_amount(row.read)? {
                AmountCell::Amount(money) => Some(Value::Number(money.amount)),
                AmountCell::Blank | AmountCell::Unreadable { .. } => None,
            },
            Scale::Texts => Some(Value::Text(
                in_any_case(&row.value(self.column), &mut Vec::new()).to_vec(),
            )),
        })
    }

    /// Returns whether a value lies before the range, within it or after it.
    fn place_of(&self, value: &Value) -> Ordering {
        if self.from.as_ref().is_some_and(|from| value < from) {
            Ordering::Less
        } else if self.to.as_ref().is_some_and(|to| value > to) {
            Ordering::Greater
        } else {
            Ordering::Equal
        }
    }
}

/// The days from which to which rows were booked.
pub struct Period {
    pub date: Field,
    first: i32,
    last: i32,
}

impl Period {
    pub(super) fn new(filter: &Filter, input: Input, refuse: &Refusal) -> Result<Period> {
        let table = input.table;
        let only_days = Filter {
            from: filter.from.clone(),
            to: filter.to.clone(),
            ..Filter::default()
        };
        if *filter != only_days || only_days == Filter::default() {
            return Err(refuse(StepFault::NeedsColumn));
        }
        let day = |bound: &Option<String>, otherwise| match bound {
            Some(text) => day_in(text).ok_or_else(|| refuse(StepFault::NoDate(text.clone()))),
            None => Ok(otherwise),
        };
        let (first, last) = (day(&filter.from, i32::MIN)?, day(&filter.to, i32::MAX)?);
        if first > last {
            return Err(refuse(StepFault::EmptyRange));
        }
        let has_rows = table
            .columns
            .iter()
            .any(|column| column.evidence.filled > 0);
        let chosen = table
            .source
            .reading
            .folder
            .date_column
            .as_ref()
            .and_then(|name| table.find(name));
        // A ledger's periods go by the posting date, also where a document's date stands first.
        let posting = table
            .columns
            .iter()
            .position(|column| column.kind() == Kind::Date && POSTING.in_name(&column.name));
        let column = chosen
            .or(posting)
            .or(table.date_column())
            .or((!has_rows).then_some(0));
        let column = column.ok_or_else(|| refuse(StepFault::NoDateColumn))?;
        let date = input.field(column, Kind::Date)?;
        Ok(Period { date, first, last })
    }

    /// Returns whether a row was booked before the period, within it or after it, or `None` if its
    /// date is none. As everywhere, a row without a date has the one above it.
    #[inline]
    pub fn place_of(&self, row: &WorkRow, day_above: &mut Option<i32>) -> Result<Option<Ordering>> {
        let cell = row.read.value(self.date.value_cells.first());
        let day = match self.date.moment(row.read)?.map(Moment::day) {
            Some(day) => *day_above.insert(day),
            None if is_nothing(&cell) => day_above.unwrap_or(self.first),
            None if PENDING.is(&String::from_utf8_lossy(&cell)) => i32::MAX,
            None => return Ok(None),
        };
        Ok(Some(day.cmp(&day.clamp(self.first, self.last))))
    }
}

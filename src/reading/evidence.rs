//! What the cells of one column have shown so far.

use super::notation::read_declared_amount;
use crate::format::CellType;
use crate::value::bytes::has_any_of;
use crate::value::text::is_nothing;
use crate::value::vocabulary::{Direction, is_ambiguous_direction};
use crate::value::words::excerpt;
use crate::value::{
    Currency, DateOrder, Decimal, Mark, Moment, WrittenAmount, WrittenDate, read_date,
};

/// A column with more currencies than there are in the world holds something else.
const MOST_CURRENCIES: usize = 256;

/// A column with more distinct cells than this, or longer ones, holds no direction marks.
const MOST_MARKS: usize = 4;
const MOST_MARK_BYTES: usize = 24;

/// A cell that shows something about its column.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Example {
    pub line: u64,
    pub cell: String,
}

/// Counts of a column's cells. They add up, so that workers can gather them in any order.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Evidence {
    /// Cells that are neither blank nor a placeholder.
    pub filled: u64,

    pub amounts: u64,
    /// Amounts that are digits alone.
    pub whole: u64,
    pub negative: u64,
    pub positive: u64,
    pub leading_zeros: u64,
    /// Amounts marked `CR`.
    pub marked_credits: u64,
    /// Whole numbers that could be a spreadsheet's day numbers.
    pub serials: u64,
    /// Amounts that only a decimal point can read, and those that only a decimal comma can.
    pub decimal_points: u64,
    pub decimal_commas: u64,
    /// The first amount that either decimal mark can read, such as `1.234`.
    pub either_mark: Option<Example>,

    pub dates: u64,
    /// Dates without separators, such as `20260331`.
    pub compact_dates: u64,
    pub first_date: Option<Example>,
    /// The first date that depends on the order, such as `01/02/2026`.
    pub either_order: Option<Example>,
    /// The mark between the numbers of dates that do not spell out their order.
    pub date_separator: u8,
    /// The orders that cannot read some date.
    impossible_orders: Vec<DateOrder>,
    /// A bit for each year, modulo 64, that those dates have if read day first, and year first.
    years_if_day_first: u64,
    years_if_year_first: u64,

    /// Cells such as `DR`, and cells such as `CR`.
    pub debit_marks: u64,
    pub credit_marks: u64,
    /// Those of both that can mean nothing else, as `Credit` or `C` can.
    pub direction_words: u64,

    /// Cells that are a currency's code.
    pub currency_codes: u64,
    /// The currencies beside its amounts or in its cells, in order.
    pub currencies: Vec<Currency>,
    /// Amounts that name their currency.
    pub amounts_with_currency: u64,

    /// Amounts that are spelled as no code is: below zero, with a currency, or ending in `.00`.
    pub plain_quantities: u64,
    /// Its distinct cells in order, while they are few and short enough to be marks.
    marks: Vec<Vec<u8>>,
    has_too_many_marks: bool,
}

impl Evidence {
    /// Takes in a trimmed cell. `names_currency` says that the column's name is a word for
    /// currency.
    pub fn observe(&mut self, cell: &[u8], cell_type: CellType, line: u64, names_currency: bool) {
        if !self.has_too_many_marks {
            self.add_mark(cell);
        }
        if is_nothing(cell) || is_placeholder(cell) {
            // A lone dash is nothing in most columns, and a minus in one of directions.
            if cell == b"-" {
                self.debit_marks += 1;
            }
            return;
        }
        self.filled += 1;
        if cell_type == CellType::Text {
            return;
        }
        let amount = read_declared_amount(cell, cell_type, Decimal::Point);
        if let Some(written) = &amount {
            self.observe_amount(written, cell, line);
            // Of all amounts, only one like `20260331` can be a date too.
            if !written.whole {
                return;
            }
        }
        if let Some(written) = read_date(cell) {
            self.observe_date(&written, cell, cell_type, line);
        } else if amount.is_none() && cell.len() <= Currency::BYTES {
            self.observe_word(cell, names_currency);
        }
    }

    /// Returns its distinct cells, if they are few and short enough to say which way money went.
    pub fn possible_marks(&self) -> &[Vec<u8>] {
        if self.has_too_many_marks {
            &[]
        } else {
            &self.marks
        }
    }

    /// Counts the amounts that only this decimal mark can read.
    pub fn amounts_only_with(&self, decimal: Decimal) -> u64 {
        match decimal {
            Decimal::Point => self.decimal_points,
            Decimal::Comma => self.decimal_commas,
        }
    }

    /// Returns whether some amount can be read with only one of the decimal marks.
    pub fn shows_decimal_mark(&self) -> bool {
        self.decimal_points > 0 || self.decimal_commas > 0
    }

    /// Returns whether this order can read every date.
    pub fn allows(&self, order: DateOrder) -> bool {
        !self.impossible_orders.contains(&order)
    }

    pub fn allows_some_order(&self) -> bool {
        self.impossible_orders.len() < DateOrder::ALL.len()
    }

    /// Returns whether some date leaves its order to the reader, as `31/01/2026` does.
    pub fn has_dates_without_order(&self) -> bool {
        self.years_if_day_first != 0
    }

    /// Returns whether reading day first spreads the dates over more than twice as many years as
    /// reading year first does. That happens when the days are taken for years.
    pub fn suggests_year_first(&self) -> bool {
        self.years_if_day_first.count_ones() > 2 * self.years_if_year_first.count_ones()
    }

    /// Returns whether some amount has a fraction, a currency or a thousands mark.
    pub fn has_more_than_whole_numbers(&self) -> bool {
        self.whole < self.amounts
    }

    /// Adds what other rows of the same column have shown.
    pub fn merge(&mut self, other: Evidence) {
        // Taking it apart makes a new field fail to compile until it is merged.
        let Evidence {
            filled,
            amounts,
            whole,
            negative,
            positive,
            leading_zeros,
            marked_credits,
            serials,
            decimal_points,
            decimal_commas,
            either_mark,
            dates,
            compact_dates,
            first_date,
            either_order,
            date_separator,
            impossible_orders,
            years_if_day_first,
            years_if_year_first,
            debit_marks,
            credit_marks,
            direction_words,
            currency_codes,
            currencies,
            amounts_with_currency,
            plain_quantities,
            marks,
            has_too_many_marks,
        } = other;
        self.amounts_with_currency += amounts_with_currency;
        self.plain_quantities += plain_quantities;
        self.has_too_many_marks |= has_too_many_marks;
        for mark in marks {
            self.add_mark(&mark);
        }
        self.filled += filled;
        self.amounts += amounts;
        self.whole += whole;
        self.negative += negative;
        self.positive += positive;
        self.leading_zeros += leading_zeros;
        self.marked_credits += marked_credits;
        self.serials += serials;
        self.decimal_points += decimal_points;
        self.decimal_commas += decimal_commas;
        self.dates += dates;
        self.compact_dates += compact_dates;
        self.debit_marks += debit_marks;
        self.credit_marks += credit_marks;
        self.direction_words += direction_words;
        self.currency_codes += currency_codes;
        self.date_separator = self.date_separator.max(date_separator);
        self.years_if_day_first |= years_if_day_first;
        self.years_if_year_first |= years_if_year_first;
        self.either_mark = earlier(self.either_mark.take(), either_mark);
        self.first_date = earlier(self.first_date.take(), first_date);
        self.either_order = earlier(self.either_order.take(), either_order);
        for order in impossible_orders {
            self.rule_out(order);
        }
        for currency in currencies {
            self.add_currency(currency);
        }
    }

    #[inline]
    fn observe_amount(&mut self, written: &WrittenAmount, cell: &[u8], line: u64) {
        let amount = written.amount;
        self.amounts += 1;
        self.whole += u64::from(written.whole);
        self.negative += u64::from(amount.is_negative());
        self.positive += u64::from(!amount.is_negative() && !amount.is_zero());
        self.marked_credits += u64::from(written.is_credit);
        self.leading_zeros += u64::from(written.leading_zero);
        if written.whole
            && i32::try_from(amount.units()).is_ok_and(|days| Moment::SERIAL_DAYS.contains(&days))
        {
            self.serials += 1;
        }
        match written.mark {
            Mark::Absent => {}
            Mark::Either => keep_earliest(&mut self.either_mark, line, || excerpt(cell)),
            Mark::Only(Decimal::Point) => self.decimal_points += 1,
            Mark::Only(Decimal::Comma) => self.decimal_commas += 1,
        }
        self.add_currency(written.currency);
        self.amounts_with_currency += u64::from(written.currency != Currency::UNSTATED);
        self.plain_quantities += u64::from(is_plain_quantity(written, cell));
    }

    fn observe_date(&mut self, written: &WrittenDate, cell: &[u8], cell_type: CellType, line: u64) {
        self.dates += 1;
        self.compact_dates += u64::from(written.separator == 0);
        if !written.spells_its_order() {
            let year_bit = |order| 1 << (written.moment(order).date.year() % 64);
            self.date_separator = self.date_separator.max(written.separator);
            self.years_if_day_first |= year_bit(DateOrder::Dmy);
            self.years_if_year_first |= year_bit(DateOrder::Ymd);
        }
        // A date whose order is declared says nothing about the order of the others.
        if let CellType::Date(order) = cell_type {
            keep_earliest(&mut self.first_date, line, || {
                written.moment(order).date.to_string()
            });
            return;
        }
        keep_earliest(&mut self.first_date, line, || excerpt(cell));
        if written.spells_its_order() {
            return;
        }
        for order in DateOrder::ALL {
            if written.in_order(order).is_none() {
                self.rule_out(order);
            }
        }
        if written.is_doubtful() {
            keep_earliest(&mut self.either_order, line, || excerpt(cell));
        }
    }

    #[inline]
    fn observe_word(&mut self, cell: &[u8], names_currency: bool) {
        if self.is_worth_looking_up(self.debit_marks + self.credit_marks)
            && let Some(direction) = Direction::of_cell(cell)
        {
            match direction {
                Direction::Debit => self.debit_marks += 1,
                Direction::Credit => self.credit_marks += 1,
            }
            self.direction_words += u64::from(!is_ambiguous_direction(cell));
            return;
        }
        let may_be_code = cell.len() == 3 && self.is_worth_looking_up(self.currency_codes);
        if !names_currency && !may_be_code {
            return;
        }
        let currency = Currency::of_cell(cell);
        if names_currency
            || self.currencies.contains(&currency)
            || Currency::known(&String::from_utf8_lossy(cell)).is_some()
        {
            self.currency_codes += 1;
            self.add_currency(currency);
        }
    }

    /// Looking words up is slow, so it stops once most cells have turned out to be other words.
    fn is_worth_looking_up(&self, hits: u64) -> bool {
        const CELLS_ALWAYS_TRIED: u64 = 16;
        self.filled <= 2 * hits + CELLS_ALWAYS_TRIED
    }

    fn add_mark(&mut self, cell: &[u8]) {
        if self.has_too_many_marks {
            return;
        }
        if let Err(position) = self.marks.binary_search_by(|mark| mark[..].cmp(cell)) {
            self.marks.insert(position, cell.to_vec());
            self.has_too_many_marks = self.marks.len() > MOST_MARKS || cell.len() > MOST_MARK_BYTES;
        }
    }

    fn rule_out(&mut self, order: DateOrder) {
        if self.allows(order) {
            self.impossible_orders.push(order);
        }
    }

    #[inline]
    fn add_currency(&mut self, currency: Currency) {
        if currency != Currency::UNSTATED
            && self.currencies.len() < MOST_CURRENCIES
            && let Err(position) = self.currencies.binary_search(&currency)
        {
            self.currencies.insert(position, currency);
        }
    }
}

/// Returns whether an amount is spelled as a version, an account or a phone number never is.
#[inline]
fn is_plain_quantity(written: &WrittenAmount, cell: &[u8]) -> bool {
    // `PEN100` is a product as likely as it is a hundred soles.
    let is_glued_code = || cell.iter().all(u8::is_ascii_alphanumeric);
    let has_currency = written.currency != Currency::UNSTATED && !is_glued_code();
    let has_decimal_comma = written.mark == Mark::Only(Decimal::Comma);
    let has_thousands = has_any_of(cell, b",") && cell.contains(&b'.');
    written.amount.is_negative()
        | has_currency
        | has_decimal_comma
        | has_thousands
        | cell.ends_with(b".00")
}

/// Keeps the example from the earliest line, so that messages do not depend on the threads.
#[inline]
fn keep_earliest(example: &mut Option<Example>, line: u64, cell: impl FnOnce() -> String) {
    if example.as_ref().is_none_or(|earliest| line < earliest.line) {
        *example = Some(Example { line, cell: cell() });
    }
}

fn earlier(first: Option<Example>, second: Option<Example>) -> Option<Example> {
    first.into_iter().chain(second).min()
}

/// Returns whether a cell is what a spreadsheet or a database leaves where it has no value.
fn is_placeholder(cell: &[u8]) -> bool {
    const WORDS: [&[u8]; 6] = [b"n/a", b"na", b"null", b"nan", b"none", b"#n/a"];
    let is_formula_error = matches!(cell, [b'#', .., b'!' | b'?']);
    is_formula_error
        || (cell.len() <= 4 && WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word)))
}

//! What the cells of one column have shown so far.

use crate::reading::vocabulary::is_debit;
use crate::value::text::is_nothing;
use crate::value::words::excerpt;
use crate::value::{
    Currency, DateOrder, Decimal, Mark, WrittenAmount, WrittenDate, read_amount, read_date,
};

const MOST_CURRENCIES: usize = 256;

/// A cell and its line. The earliest is kept, so that messages do not depend on the threads.
pub type Example = Option<(u64, String)>;

#[inline]
fn keep_earliest(example: &mut Example, line: u64, cell: &[u8]) {
    if example
        .as_ref()
        .is_none_or(|(earliest, _)| line < *earliest)
    {
        *example = Some((line, excerpt(cell)));
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Evidence {
    /// Cells that are neither blank nor a placeholder.
    pub filled: u64,
    pub amounts: u64,
    pub whole: u64,
    pub negative: u64,
    pub positive: u64,
    pub leading_zeros: u64,
    /// Amounts marked `CR`.
    pub marked_credits: u64,
    /// Whole numbers that could be a spreadsheet's day numbers.
    pub serials: u64,
    /// Amounts that only one decimal mark can read, indexed by [`Decimal`].
    pub marks: [u64; 2],
    pub either_mark: Example,
    pub dates: u64,
    pub compact_dates: u64,
    /// Dates that an order cannot read, indexed by [`DateOrder`].
    pub against: [u64; 3],
    pub first_date: Example,
    /// A date that depends on the order, and the mark between its numbers.
    pub either_order: Example,
    pub date_separator: u8,
    /// A bit for each year (modulo 64) that the dates have if read day first, and if read year first.
    pub years: [u64; 2],
    /// Cells such as `DR`, and such as `CR`.
    pub directions: [u64; 2],
    /// Some direction is more than one letter.
    pub direction_words: u64,
    /// Cells that are a currency's code.
    pub codes: u64,
    /// The currencies beside its amounts, or in its cells.
    pub currencies: Vec<Currency>,
}

impl Evidence {
    pub fn observe(&mut self, cell: &[u8], line: u64, names_currency: bool) {
        if is_nothing(cell) || is_failure(cell) {
            self.directions[0] += u64::from(cell == b"-");
            return;
        }
        self.filled += 1;
        let amount = read_amount(cell, Decimal::Point);
        if let Some(written) = &amount {
            self.observe_amount(written, cell, line);
        }
        if amount.is_none_or(|written| written.whole) {
            match read_date(cell) {
                Some(written) => self.observe_date(&written, cell, line),
                None if amount.is_none() && cell.len() <= Currency::BYTES => {
                    self.observe_word(cell, names_currency)
                }
                None => {}
            }
        }
    }

    fn observe_amount(&mut self, written: &WrittenAmount, cell: &[u8], line: u64) {
        self.amounts += 1;
        self.whole += u64::from(written.whole);
        self.negative += u64::from(written.amount.is_negative());
        self.positive += u64::from((-written.amount).is_negative());
        self.marked_credits += u64::from(written.is_credit);
        self.leading_zeros += u64::from(written.leading_zero);
        self.serials +=
            u64::from(written.whole && matches!(written.amount.parts(), (10_000..80_000, 0)));
        match written.mark {
            Mark::Absent => {}
            Mark::Either => keep_earliest(&mut self.either_mark, line, cell),
            Mark::Only(decimal) => self.marks[decimal as usize] += 1,
        }
        self.add_currency(written.currency);
    }

    fn observe_date(&mut self, written: &WrittenDate, cell: &[u8], line: u64) {
        self.dates += 1;
        self.compact_dates += u64::from(written.separator == 0);
        keep_earliest(&mut self.first_date, line, cell);
        for (against, date) in self.against.iter_mut().zip(written.orders) {
            *against += u64::from(date.is_none());
        }
        if !written.spells_its_order() {
            self.date_separator = self.date_separator.max(written.separator);
            for (years, order) in self.years.iter_mut().zip([DateOrder::Dmy, DateOrder::Ymd]) {
                *years |= 1 << (written.moment(order).date.year() % 64);
            }
        }
        if written.is_doubtful() {
            keep_earliest(&mut self.either_order, line, cell);
        }
    }

    /// Looking words up is slow, so it stops once most cells have turned out to be other words.
    fn observe_word(&mut self, cell: &[u8], names_currency: bool) {
        let is_likely = |hits: u64| self.filled <= 2 * hits + 16;
        if is_likely(self.directions[0] + self.directions[1])
            && let Some(debit) = is_debit(cell)
        {
            self.directions[usize::from(!debit)] += 1;
            self.direction_words += u64::from(cell.len() > 1);
        } else if names_currency || (is_likely(self.codes) && cell.len() == 3) {
            let currency = Currency::of_cell(cell);
            if self.currencies.contains(&currency)
                || names_currency
                || Currency::known(&String::from_utf8_lossy(cell)).is_some()
            {
                self.codes += 1;
                self.add_currency(currency);
            }
        }
    }

    fn add_currency(&mut self, currency: Currency) {
        if currency != Currency::UNSTATED
            && self.currencies.len() < MOST_CURRENCIES
            && let Err(at) = self.currencies.binary_search(&currency)
        {
            self.currencies.insert(at, currency);
        }
    }

    pub fn merge(&mut self, other: Evidence) {
        let theirs = { other.clone() }.counts().map(|count| *count);
        self.counts()
            .into_iter()
            .zip(theirs)
            .for_each(|(ours, theirs)| *ours += theirs);
        self.years = [
            self.years[0] | other.years[0],
            self.years[1] | other.years[1],
        ];
        self.date_separator = self.date_separator.max(other.date_separator);
        other
            .currencies
            .into_iter()
            .for_each(|currency| self.add_currency(currency));
        let examples = [
            (&mut self.either_mark, other.either_mark),
            (&mut self.either_order, other.either_order),
            (&mut self.first_date, other.first_date),
        ];
        for (ours, theirs) in examples {
            *ours = ours.take().into_iter().chain(theirs).min();
        }
    }

    fn counts(&mut self) -> [&mut u64; 19] {
        let ([point, comma], [dmy, mdy, ymd], [debits, credits]) =
            (&mut self.marks, &mut self.against, &mut self.directions);
        [
            &mut self.filled,
            &mut self.amounts,
            &mut self.whole,
            &mut self.negative,
            &mut self.positive,
            &mut self.leading_zeros,
            &mut self.serials,
            &mut self.marked_credits,
            &mut self.dates,
            &mut self.compact_dates,
            &mut self.codes,
            &mut self.direction_words,
            point,
            comma,
            dmy,
            mdy,
            ymd,
            debits,
            credits,
        ]
    }
}

/// What a spreadsheet or database leaves where it has no value. It says nothing about the column.
fn is_failure(cell: &[u8]) -> bool {
    let words: [&[u8]; 6] = [b"n/a", b"na", b"null", b"nan", b"none", b"#n/a"];
    matches!(cell, [b'#', .., b'!' | b'?'])
        || (cell.len() <= 4 && words.iter().any(|word| cell.eq_ignore_ascii_case(word)))
}

//! Reads one paired column from any source's row, in the form that equal values share.

use super::currencies::Currencies;
use crate::error::{Doubt, Error, LineFault, Restart, Result};
use crate::format::Cells;
use crate::reading::vocabulary::is_debit;
use crate::reading::{Evidence, Kind, Notation, ValueCells};
use crate::value::text::{is_ascii, is_digits, is_nothing, is_plain_script, without_web_trimmings};
use crate::value::words::excerpt;
use crate::value::{
    Amount, Currency, Decimal, Mark, Moment, TextRules, WrittenAmount, canonical_cents, is_iso_day,
    read_amount, read_date,
};

const SURPRISE: Error = Error::Restart(Restart::Surprise);

/// A buffer that normalising may use.
#[derive(Default)]
pub struct Scratch(Vec<u8>);

impl Scratch {
    /// Leaves what a key shares with its near misses.
    pub(super) fn loosen(&mut self, key: &mut Vec<u8>) {
        let rules = TextRules {
            ignore_case: true,
            ..TextRules::default()
        };
        if let Some(unescaped) = key
            .contains(&b'%')
            .then(|| crate::value::uri::normalise(key))
            .flatten()
        {
            *key = unescaped;
        }
        let bare = without_web_trimmings(key);
        if !bare.is_empty() {
            // Ignoring case always builds its result in the scratch.
            rules.normalise(bare, &mut self.0);
            std::mem::swap(key, &mut self.0);
        }
    }
}

/// One source's part in a [`PairedColumn`] column.
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub place: ValueCells,
    pub notation: Notation,
    pub flip_sign: bool,
    /// Its dates are a spreadsheet's day numbers.
    pub serial_dates: bool,
    /// Where an amount that names no currency finds one: in a cell, or in the column's name.
    pub currency_cell: Option<usize>,
    pub stated_currency: Currency,
    /// What the start of the file showed, while that is all that is known. A cell that shows
    /// more is a surprise.
    pub sample: Option<Box<Evidence>>,
    /// A cell whose value rests on a guess.
    pub doubt: Option<Doubt>,
    /// Another source writes this column in the same form.
    pub has_twin: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PairedColumn {
    pub name: String,
    pub kind: Kind,
    pub fields: Vec<Option<Field>>,
    pub rules: TextRules,
    /// A no-break space is a space. It is not so in IDs, or where the user asks for text.
    pub any_space: bool,
    pub tolerance: Option<Amount>,
    pub currencies: Currencies,
    /// Amounts in different currencies differ. Off if one of two sources never states any.
    pub compares_currency: bool,
    /// Flipping the sign of the second source would reach this column.
    pub can_flip: bool,
    /// Its numbers name things, and so stay text in a workbook.
    pub is_identifier: bool,
    /// It is text only for what its start lacks: any values at all, or any beyond whole numbers.
    pub text_for_now: bool,
    /// It is text by the majority of its start, which the rest of the file may overturn.
    pub text_by_sample: bool,
}

/// Finds a key that is simply a part of its row, as nearly every key is.
#[derive(Clone, Copy)]
pub struct PlainKey {
    column: usize,
    most_cells: usize,
    digits_only: bool,
    /// Its case does not count, so it is plain only in lower case.
    any_case: bool,
    loose: bool,
}

impl PlainKey {
    /// `None` leaves the key to be built. `ascii` says that the row is known to be ASCII.
    #[inline(always)]
    pub fn find<'a>(self, cells: &Cells<'a>, ascii: bool) -> Option<&'a [u8]> {
        let key = plain_text(cells.raw(self.column), self.digits_only, ascii)
            .filter(|_| cells.count() <= self.most_cells)?;
        if self.any_case || self.loose {
            self.folded(key)
        } else {
            Some(key)
        }
    }

    #[inline(never)]
    fn folded(self, key: &[u8]) -> Option<&[u8]> {
        let key = if self.loose {
            without_web_trimmings(Some(key).filter(|key| !key.contains(&b'%'))?)
        } else {
            key
        };
        key.iter()
            .fold(!key.is_empty(), |lower, byte| {
                lower & byte.is_ascii() & !byte.is_ascii_uppercase()
            })
            .then_some(key)
    }
}

/// A raw cell without its quotes, if there is nothing more to trim or to compose.
#[inline(always)]
fn plain_text(raw: &[u8], digits_only: bool, ascii: bool) -> Option<&[u8]> {
    let cell = match raw {
        [b'"', inner @ .., b'"']
            if inner
                .iter()
                .fold(true, |plain, byte| plain & (*byte != b'"')) =>
        {
            inner
        }
        cell => cell,
    };
    let is_bare = |byte: &u8| matches!(byte, b'#'..=b'<' | b'>'..=b'~' | 0x80..);
    let is_normal = if digits_only {
        is_digits(cell)
    } else {
        ascii || is_ascii(cell) || is_plain_script(cell)
    };
    (is_bare(cell.first()?) & is_bare(cell.last()?) & is_normal).then_some(cell)
}

/// What a row holds where an amount should be.
enum Money {
    Nothing,
    Amount(Amount, Currency),
    /// The position of the cell that is in the way.
    Unreadable(usize),
}

impl PairedColumn {
    pub fn value_cells(&self, source: usize) -> Option<ValueCells> {
        self.fields[source].as_ref().map(|field| field.place)
    }

    /// Leaves only what decides the meaning of its cells.
    pub(super) fn forget_doubts(&mut self) {
        (self.text_for_now, self.text_by_sample) = (false, false);
        for field in self.fields.iter_mut().flatten() {
            (field.sample, field.doubt, field.has_twin) = (None, None, false);
            (field.notation.decimal_is_open, field.notation.other_order) = (false, None);
        }
    }

    /// Whether a cell of `source` means what the same bytes mean in the first source.
    pub fn reads_alike(&self, source: usize) -> bool {
        let (Some(first), Some(other)) = (&self.fields[0], &self.fields[source]) else {
            return false;
        };
        match self.kind {
            Kind::Text => true,
            Kind::Date => {
                (first.notation.order, first.serial_dates)
                    == (other.notation.order, other.serial_dates)
            }
            Kind::Amount => {
                let reading = |field: &Field| {
                    (
                        field.notation.decimal,
                        field.notation.credit_is_negative,
                        field.flip_sign,
                        field.currency_cell,
                        field.stated_currency,
                    )
                };
                reading(first) == reading(other)
            }
        }
    }

    pub(super) fn plain_key(
        &self,
        source: usize,
        most_cells: usize,
        loose: bool,
    ) -> Option<PlainKey> {
        let (Kind::Text, Some(ValueCells::Cell(column))) = (self.kind, self.value_cells(source))
        else {
            return None;
        };
        let plain = PlainKey {
            column,
            most_cells,
            digits_only: self.text_for_now,
            any_case: self.rules.ignore_case,
            loose,
        };
        (!self.rules.ignore_zeros && !self.rules.uri).then_some(plain)
    }

    /// Appends the canonical form. A cell that is not of the column's kind counts as text.
    #[inline(always)]
    pub fn write(
        &self,
        source: usize,
        cells: &Cells,
        out: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let Some(field) = &self.fields[source] else {
            return Ok(());
        };
        match self.own_form(field, cells) {
            Some(cell) => out.extend_from_slice(cell),
            None => self.build_form(field, cells, out, scratch)?,
        }
        Ok(())
    }

    /// The canonical form, if it is plainly a part of the cell and no surprise.
    #[inline(always)]
    fn own_form<'c>(&self, field: &Field, cells: &Cells<'c>) -> Option<&'c [u8]> {
        let ValueCells::Cell(column) = field.place else {
            return None;
        };
        let cell = cells.raw(column);
        match self.kind {
            Kind::Text => plain_text(cell, self.text_for_now, false)
                .filter(|_| self.rules == TextRules::default()),
            Kind::Date => is_iso_day(cell).then_some(cell),
            Kind::Amount => {
                let is_simple = !(field.flip_sign
                    || field.notation.credit_is_negative
                    || self.compares_currency)
                    && field.currency_cell.is_none()
                    && field.stated_currency == Currency::UNSTATED
                    && field.notation.decimal == Decimal::Point;
                is_simple.then(|| canonical_cents(cell))?
            }
        }
    }

    fn build_form(
        &self,
        field: &Field,
        cells: &Cells,
        out: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let [column, second] = field.place.columns();
        let cell = cells.value(column);
        match self.kind {
            Kind::Text
                if self.text_for_now
                    && read_amount(&cell, field.notation.decimal)
                        .map_or_else(|| read_date(&cell).is_some(), |written| !written.whole) =>
            {
                return Err(SURPRISE);
            }
            Kind::Text => {}
            Kind::Date if is_nothing(&cell) => return Ok(()),
            Kind::Date => {
                if let Some(moment) = field.moment(&cell)? {
                    moment.write_canonical(out);
                    return Ok(());
                }
            }
            Kind::Amount => match self.money(field, cells)? {
                Money::Nothing => return Ok(()),
                Money::Amount(amount, currency) => {
                    amount.write_canonical(out);
                    if self.compares_currency && currency != Currency::UNSTATED {
                        out.push(b' ');
                        out.extend_from_slice(currency.as_bytes());
                    }
                    return Ok(());
                }
                Money::Unreadable(_) if second != column => {
                    out.extend_from_slice(&cells.value(second));
                    out.push(b'/');
                }
                Money::Unreadable(_) => {}
            },
        }
        match self.rules.normalise(&cell, &mut scratch.0) {
            text if self.any_space && !is_ascii(text) && !is_plain_script(text) => out
                .extend_from_slice(
                    String::from_utf8_lossy(text)
                        .replace(['\u{a0}', '\u{202f}'], " ")
                        .as_bytes(),
                ),
            text => out.extend_from_slice(text),
        }
        Ok(())
    }

    /// The amount to add up: `None` for a blank, and an error for anything else.
    #[inline(always)]
    pub fn amount(
        &self,
        source: usize,
        cells: &Cells,
        file: &str,
        line: u64,
    ) -> Result<Option<(Currency, Amount)>> {
        let Some(field) = &self.fields[source] else {
            return Ok(None);
        };
        match self.money(field, cells)? {
            Money::Nothing => Ok(None),
            Money::Amount(amount, currency) => Ok(Some((currency, amount))),
            Money::Unreadable(column) => {
                let cell = excerpt(&cells.value(column)).into();
                Err(Error::line(
                    file,
                    line,
                    LineFault::NotAnAmount {
                        column: self.name.as_str().into(),
                        cell,
                    },
                ))
            }
        }
    }

    /// The row's date in this column, if it has one.
    pub fn moment(&self, source: usize, cells: &Cells) -> Result<Option<Moment>> {
        self.fields[source].as_ref().map_or(Ok(None), |field| {
            field.moment(&cells.value(field.place.columns()[0]))
        })
    }

    #[inline(always)]
    fn money(&self, field: &Field, cells: &Cells) -> Result<Money> {
        let (amount, written) = match field.money(cells)? {
            Money::Amount(amount, Currency::UNSTATED) => (amount, field.currency_beside(cells)),
            Money::Amount(amount, written) => (amount, written),
            other => return Ok(other),
        };
        let currency = match self.currencies.meaning(written) {
            None if field.sample.is_some() => return Err(SURPRISE),
            meaning => meaning.unwrap_or(written),
        };
        Ok(Money::Amount(
            if field.flip_sign { -amount } else { amount },
            currency,
        ))
    }

    /// Whether two canonical cells that differ are within the tolerance.
    pub fn tolerates(&self, a: &[u8], b: &[u8]) -> bool {
        self.tolerance.is_some_and(|tolerance| {
            self.distance(a, b)
                .is_some_and(|distance| distance <= tolerance)
        })
    }

    /// How far apart two canonical cells are, in money or in days.
    pub fn distance(&self, a: &[u8], b: &[u8]) -> Option<Amount> {
        match self.kind {
            Kind::Text => None,
            Kind::Date => {
                let [a, b] = [a, b].map(|cell| {
                    read_date(cell).map(|written| written.moment(Default::default()).day())
                });
                Some(Amount::new(a?.abs_diff(b?).into(), 0))
            }
            Kind::Amount => {
                let [a, b] = [a, b].map(canonical_amount);
                a.zip(b)
                    .filter(|(a, b)| a.1 == b.1)
                    .and_then(|(a, b)| a.0.minus(b.0).ok())
                    .map(Amount::abs)
            }
        }
    }
}

/// The amount in a canonical cell, and the currency after it.
fn canonical_amount(cell: &[u8]) -> Option<(Amount, &[u8])> {
    let (number, currency) = cell.split_at(
        cell.iter()
            .position(|byte| *byte == b' ')
            .unwrap_or(cell.len()),
    );
    Some((read_amount(number, Default::default())?.amount, currency))
}

impl Field {
    #[inline(always)]
    fn money(&self, cells: &Cells) -> Result<Money> {
        Ok(match self.place {
            ValueCells::Cell(column) => self.cell_money(cells, column)?,
            ValueCells::Net {
                debit,
                credit,
                debits_negative,
            } => {
                let signed = |debit: Amount| if debits_negative { debit } else { -debit };
                match (
                    self.cell_money(cells, debit)?,
                    self.cell_money(cells, credit)?,
                ) {
                    (unreadable @ Money::Unreadable(_), _)
                    | (_, unreadable @ Money::Unreadable(_)) => unreadable,
                    (Money::Nothing, credit) => credit,
                    (Money::Amount(debit, currency), Money::Nothing) => {
                        Money::Amount(signed(debit), currency)
                    }
                    (Money::Amount(debit, ours), Money::Amount(other, theirs))
                        if ours == theirs || ours.min(theirs) == Currency::UNSTATED =>
                    {
                        Money::Amount(other.plus(signed(debit))?, ours.max(theirs))
                    }
                    (Money::Amount(..), Money::Amount(..)) => Money::Unreadable(credit),
                }
            }
            ValueCells::Directed { amount, direction } => {
                match (
                    self.cell_money(cells, amount)?,
                    is_debit(&cells.value(direction)),
                ) {
                    (Money::Amount(amount, _), debit)
                        if (amount.is_negative() || debit.is_none()) && self.sample.is_some() =>
                    {
                        return Err(SURPRISE);
                    }
                    (Money::Amount(amount, currency), Some(true)) => {
                        Money::Amount(-amount, currency)
                    }
                    (Money::Amount(amount, _), None) if !amount.is_zero() => {
                        Money::Unreadable(direction)
                    }
                    (money, _) => money,
                }
            }
        })
    }

    #[inline(always)]
    fn cell_money(&self, cells: &Cells, column: usize) -> Result<Money> {
        let cell = cells.value(column);
        match self.notation.read_amount(&cell) {
            Some(written)
                if self
                    .sample
                    .as_ref()
                    .is_some_and(|sample| self.is_surprising(&written, sample)) =>
            {
                Err(SURPRISE)
            }
            Some(written) => Ok(Money::Amount(written.amount, written.currency)),
            None => Ok(if is_nothing(&cell) {
                Money::Nothing
            } else {
                Money::Unreadable(column)
            }),
        }
    }

    #[inline(always)]
    fn is_surprising(&self, written: &WrittenAmount, sample: &Evidence) -> bool {
        let by_mark = match written.mark {
            Mark::Absent => false,
            Mark::Only(decimal) => {
                decimal != self.notation.decimal && sample.marks[decimal as usize] == 0
            }
            Mark::Either => {
                sample.either_mark.is_none()
                    && (self.notation.decimal_is_open || sample.marks == [0, 0])
            }
        };
        let by_sign = if self.notation.credit_is_negative {
            written.amount.is_negative() && !written.is_credit
        } else {
            written.is_credit && (sample.marked_credits == 0 && sample.negative == 0)
        };
        by_mark || by_sign || (written.leading_zero && sample.leading_zeros == 0)
    }

    #[inline(always)]
    fn currency_beside(&self, cells: &Cells) -> Currency {
        self.currency_cell
            .map(|column| cells.value(column))
            .filter(|cell| !is_nothing(cell))
            .map_or(self.stated_currency, |cell| Currency::of_cell(&cell))
    }

    #[inline]
    fn moment(&self, cell: &[u8]) -> Result<Option<Moment>> {
        let Some(written) = read_date(cell) else {
            return Ok(Moment::from_serial(cell).filter(|_| self.serial_dates));
        };
        let order = self.notation.order;
        if let Some(sample) = &self.sample {
            let contradicts =
                written.orders[order as usize].is_none() && sample.against[order as usize] == 0;
            if contradicts
                || (self.notation.other_order.is_some()
                    && sample.either_order.is_none()
                    && written.is_doubtful())
            {
                return Err(SURPRISE);
            }
        }
        Ok(Some(written.moment(order)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{RowFormat, Splitter};

    #[test]
    fn a_cell_that_is_its_own_form_has_the_form_that_would_be_built() {
        let mut random = fastrand::Rng::with_seed(8);
        let pieces = [
            "1", "20", "0", ".", ".50", ".00", ".07", "-", "2026-02-", "28", "30", "a", "\"", " ",
            "=", "é", "e\u{301}", "счёт", "\u{a0}",
        ];
        let mut own_forms = [0; 4];
        for _ in 0..100_000 {
            let row: String = (0..random.usize(1..5))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            let variant = random.usize(..4);
            let field = Field {
                place: ValueCells::Cell(0),
                notation: Notation::default(),
                flip_sign: random.u8(..4) == 0,
                serial_dates: false,
                currency_cell: None,
                stated_currency: Currency::UNSTATED,
                sample: Some(Box::default()),
                doubt: None,
                has_twin: false,
            };
            let column = PairedColumn {
                name: String::new(),
                kind: [Kind::Text, Kind::Text, Kind::Date, Kind::Amount][variant],
                fields: Vec::new(),
                rules: TextRules::default(),
                any_space: random.bool(),
                tolerance: None,
                currencies: Currencies::default(),
                compares_currency: false,
                can_flip: false,
                is_identifier: false,
                text_for_now: variant == 1,
                text_by_sample: false,
            };
            let (mut splitter, mut built) = (Splitter::default(), Vec::new());
            let cells = splitter.split(
                row.as_bytes(),
                [RowFormat::COMMAS, RowFormat::LIST][random.usize(..2)],
            );
            if let Some(own) = column.own_form(&field, &cells) {
                column
                    .build_form(&field, &cells, &mut built, &mut Scratch::default())
                    .expect(&row);
                assert_eq!(own, built, "{row}");
                own_forms[variant] += 1;
            }
        }
        assert!(own_forms.iter().all(|count| *count > 10), "{own_forms:?}");
    }
}

//! Reads one value of a table's rows as an amount or a date.

use super::{Currencies, Places, Surprise, Table};
use crate::error::{Doubt, Error, LineFault, Result};
use crate::format::{CellType, Cells};
use crate::reading::{Column, Evidence, Kind, Notation, ValueCells};
use crate::value::text::is_nothing;
use crate::value::vocabulary::{Direction, PENDING};
use crate::value::words::excerpt;
use crate::value::{Amount, Currency, Mark, Moment, WrittenAmount, WrittenDate, read_date};

/// An amount with its currency.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Money {
    pub amount: Amount,
    pub currency: Currency,
}

/// What a row holds where an amount should be.
#[derive(Debug, Clone, Copy)]
pub enum AmountCell {
    Blank,
    Amount(Money),
    Unreadable {
        /// The column of the cell that is in the way.
        column: usize,
    },
}

/// How one value is read from the rows of one table.
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    /// What messages call it.
    pub name: String,
    pub value_cells: ValueCells,
    pub notation: Notation,
    pub flips_sign: bool,
    /// Its dates are a spreadsheet's day numbers.
    pub has_serial_dates: bool,
    /// Where an amount that names no currency finds one: in this column, or else in its own name.
    pub currency_column: Option<usize>,
    pub currency_in_name: Currency,
    /// What the currencies mean, as they are written here.
    pub currencies: Currencies,
    /// A cell whose value rests on a guess.
    pub doubt: Option<Doubt>,
    /// What the start of the file showed, while that is all that is known. A cell that shows more
    /// is a surprise.
    sample: Option<Box<Sample>>,
    surprise: Surprise,
    places: Places,
}

/// What the start of a file has shown about a field.
#[derive(Debug, Clone, PartialEq)]
struct Sample {
    evidence: Evidence,
    /// Whether the debits are negative, if there are any and all have one sign. Otherwise it takes
    /// all of them to tell whether the file writes debits with a minus.
    are_debits_negative: Option<bool>,
    has_positive_credits: bool,
}

impl Sample {
    fn of(table: &Table, cells: ValueCells, evidence: &Evidence) -> Sample {
        let debits = table
            .columns
            .get(cells.first())
            .map(|column| &column.evidence);
        let are_debits_negative = match debits.map(|seen| (seen.negative, seen.positive)) {
            Some((1.., 0)) => Some(true),
            Some((0, 1..)) => Some(false),
            _ => None,
        };
        let credits = cells
            .second()
            .and_then(|position| table.columns.get(position));
        Sample {
            has_positive_credits: credits.is_some_and(|column| column.evidence.positive > 0),
            evidence: evidence.clone(),
            are_debits_negative,
        }
    }
}

impl Table {
    /// Reads amounts as its file means them, for testing them against its own totals and balances.
    pub fn settled_amounts(&self, cells: ValueCells) -> Field {
        let mut field = Field::new(self, cells, Kind::Amount);
        field.stop_checking();
        field.flips_sign = false;
        field.currency_column = self.currency_of(cells.first());
        field.currencies = Currencies::of(field.written_currencies(self));
        field
    }
}

impl Field {
    /// Reads these cells of a table as `kind`, by what the table itself shows.
    pub fn new(table: &Table, value_cells: ValueCells, kind: Kind) -> Field {
        // A nameless column may have been seen only in another source.
        let missing = Column::default();
        let column = table.main_column(value_cells).unwrap_or(&missing);
        let seen = &column.evidence;
        let is_signed_amount = table
            .signed_amount()
            .is_some_and(|amount| amount.contains(value_cells.first()));
        let doubt = column
            .doubtful_cell(kind)
            .map(|example| table.doubt(column, example));
        let mut field = Field {
            name: table
                .columns
                .get(value_cells.first())
                .unwrap_or(&missing)
                .name
                .clone(),
            value_cells,
            notation: column.notation.clone(),
            flips_sign: table.source.reading.flip_sign && is_signed_amount,
            has_serial_dates: seen.serials > 0 && seen.serials == seen.amounts,
            currency_column: None,
            currency_in_name: Currency::in_name(&column.name).unwrap_or_default(),
            currencies: Currencies::default(),
            doubt,
            sample: (!table.is_fully_examined)
                .then(|| Box::new(Sample::of(table, value_cells, seen))),
            surprise: table.surprise.clone(),
            places: table.places(),
        };
        if kind == Kind::Amount {
            field.currencies = Currencies::of(field.written_currencies(table));
        }
        field
    }

    /// Returns the currencies that its cells, its currency column and its name have shown.
    pub fn written_currencies(&self, table: &Table) -> Vec<Currency> {
        let mut written = Vec::new();
        for position in self.value_cells.columns().chain(self.currency_column) {
            if let Some(column) = table.columns.get(position) {
                written.extend(&column.evidence.currencies);
            }
        }
        if self.currency_in_name != Currency::UNSTATED {
            written.push(self.currency_in_name);
        }
        written
    }

    /// Stops checking cells against the start of the file, once a run has come through it all.
    pub fn stop_checking(&mut self) {
        self.sample = None;
    }

    /// Records a cell that may change how its column is read, and returns what stops the pass.
    pub fn surprised(&self) -> Error {
        self.surprise.of_value()
    }

    /// Returns a row's amount, or `None` for a blank. Any other cell is an error.
    #[inline]
    pub fn amount(&self, cells: &Cells, line: u64) -> Result<Option<Money>> {
        match self.read_amount(cells)? {
            AmountCell::Blank => Ok(None),
            AmountCell::Amount(money) => Ok(Some(money)),
            AmountCell::Unreadable { column } => {
                let fault = LineFault::NotAnAmount {
                    column: self.name.as_str().into(),
                    cell: excerpt(&cells.value(column)).into(),
                };
                Err(self.places.fault_in_row(cells, line, fault))
            }
        }
    }

    /// Reads a row's amount, with its sign and its currency. It fails only for a surprise or an
    /// overflow.
    #[inline]
    pub fn read_amount(&self, cells: &Cells) -> Result<AmountCell> {
        let cell = match self.value_cells {
            ValueCells::Cell(column) => self.read_cell(cells, column)?,
            ValueCells::Net {
                debit,
                credit,
                debits_negative,
                credits_negative,
                is_reversed,
            } => {
                let credit_cell = self.read_credit(cells, credit, credits_negative)?;
                let net = self.read_net(cells, debit, debits_negative, credit, credit_cell)?;
                match net {
                    AmountCell::Amount(money) if is_reversed => AmountCell::Amount(Money {
                        amount: -money.amount,
                        ..money
                    }),
                    _ => net,
                }
            }
            // A fee is taken off the amount as a debit is off a credit.
            ValueCells::LessFee {
                amount,
                fee,
                fees_negative,
            } => self.read_net(
                cells,
                fee,
                fees_negative,
                amount,
                self.read_cell(cells, amount)?,
            )?,
            ValueCells::Directed { amount, direction } => {
                self.read_directed(cells, amount, direction)?
            }
        };
        let AmountCell::Amount(mut money) = cell else {
            return Ok(cell);
        };
        if money.currency == Currency::UNSTATED {
            money.currency = self.currency_beside(cells);
        }
        match self.currencies.meaning(money.currency) {
            Some(meaning) => money.currency = meaning,
            None if self.sample.is_some() => return Err(self.surprised()),
            None => {}
        }
        if self.flips_sign {
            money.amount = -money.amount;
        }
        Ok(AmountCell::Amount(money))
    }

    /// Reads a row's date and time, if it has one. It fails only for a surprise.
    #[inline]
    pub fn moment(&self, cells: &Cells) -> Result<Option<Moment>> {
        let column = self.value_cells.first();
        let cell = cells.value(column);
        let Some(written) = read_date(&cell) else {
            return Ok(if self.has_serial_dates {
                Moment::from_serial(&cell)
            } else {
                None
            });
        };
        if let CellType::Date(order) = cells.cell_type(column) {
            return Ok(Some(written.moment(order)));
        }
        if self.is_surprising_date(&written) {
            return Err(self.surprised());
        }
        Ok(Some(written.moment(self.notation.order)))
    }

    /// Returns the day on which a row was booked: see [`super::Batch::booking_days`].
    pub fn booking_day(
        &self,
        cells: &Cells,
        line: u64,
        day_above: &mut Option<i32>,
    ) -> Result<Option<i32>> {
        if let Some(moment) = self.moment(cells)? {
            *day_above = Some(moment.day());
            return Ok(*day_above);
        }
        let cell = cells.value(self.value_cells.first());
        if is_nothing(&cell) {
            return Ok(*day_above);
        }
        if PENDING.is(&String::from_utf8_lossy(&cell)) {
            return Ok(None);
        }
        let fault = LineFault::NotADate {
            column: self.name.as_str().into(),
            cell: excerpt(&cell).into(),
        };
        Err(self.places.fault_in_row(cells, line, fault))
    }

    #[inline]
    fn read_cell(&self, cells: &Cells, column: usize) -> Result<AmountCell> {
        let cell = cells.value(column);
        match self.notation.read_amount(&cell, cells.cell_type(column)) {
            Some(written) if self.is_surprising_amount(&written) => Err(self.surprised()),
            Some(written) => Ok(AmountCell::Amount(Money {
                amount: written.amount,
                currency: written.currency,
            })),
            None if is_nothing(&cell) => Ok(AmountCell::Blank),
            None => Ok(AmountCell::Unreadable { column }),
        }
    }

    fn read_credit(
        &self,
        cells: &Cells,
        column: usize,
        credits_negative: bool,
    ) -> Result<AmountCell> {
        let mut cell = self.read_cell(cells, column)?;
        if let AmountCell::Amount(money) = &mut cell {
            // It takes all credits to tell a reversal from a file that writes them with a minus.
            let is_unproven = self
                .sample
                .as_ref()
                .is_some_and(|sample| !sample.has_positive_credits);
            if is_unproven && money.amount.is_negative() {
                return Err(self.surprised());
            }
            if credits_negative {
                money.amount = -money.amount;
            }
        }
        Ok(cell)
    }

    /// Takes a row's debit off its credit, which has been read from `credit_column`.
    fn read_net(
        &self,
        cells: &Cells,
        debit_column: usize,
        debits_negative: bool,
        credit_column: usize,
        credit: AmountCell,
    ) -> Result<AmountCell> {
        let debit = self.read_cell(cells, debit_column)?;
        let mut net = match debit {
            AmountCell::Amount(money) => money,
            AmountCell::Blank => return Ok(credit),
            AmountCell::Unreadable { .. } => return Ok(debit),
        };
        if let Some(sample) = &self.sample
            && !net.amount.is_zero()
            && sample.are_debits_negative != Some(net.amount.is_negative())
        {
            return Err(self.surprised());
        }
        if !debits_negative {
            net.amount = -net.amount;
        }
        match credit {
            AmountCell::Blank => {}
            AmountCell::Unreadable { .. } => return Ok(credit),
            AmountCell::Amount(credit) => {
                if net.currency == Currency::UNSTATED {
                    net.currency = credit.currency;
                } else if credit.currency != Currency::UNSTATED && credit.currency != net.currency {
                    return Ok(AmountCell::Unreadable {
                        column: credit_column,
                    });
                }
                net.amount = credit.amount.plus(net.amount)?;
            }
        }
        Ok(AmountCell::Amount(net))
    }

    fn read_directed(
        &self,
        cells: &Cells,
        amount_column: usize,
        direction_column: usize,
    ) -> Result<AmountCell> {
        let cell = self.read_cell(cells, amount_column)?;
        let AmountCell::Amount(mut money) = cell else {
            return Ok(cell);
        };
        let direction = self.notation.read_direction(&cells.value(direction_column));
        // Either would have kept the column from being taken for directions.
        if self.sample.is_some() && (money.amount.is_negative() || direction.is_none()) {
            return Err(self.surprised());
        }
        match direction {
            Some(Direction::Debit) => money.amount = -money.amount,
            Some(Direction::Credit) => {}
            None if money.amount.is_zero() => {}
            None => {
                return Ok(AmountCell::Unreadable {
                    column: direction_column,
                });
            }
        }
        Ok(AmountCell::Amount(money))
    }

    #[inline]
    pub(super) fn currency_beside(&self, cells: &Cells) -> Currency {
        let Some(column) = self.currency_column else {
            return self.currency_in_name;
        };
        let cell = cells.value(column);
        if is_nothing(&cell) {
            self.currency_in_name
        } else {
            Currency::of_cell(&cell)
        }
    }

    /// Returns whether an amount shows something that bears on the reading and that the sample
    /// lacks.
    #[inline]
    fn is_surprising_amount(&self, written: &WrittenAmount) -> bool {
        let Some(Sample {
            evidence: sample, ..
        }) = self.sample.as_deref()
        else {
            return false;
        };
        let has_new_mark = match written.mark {
            Mark::Absent => false,
            Mark::Only(decimal) => {
                decimal != self.notation.decimal && sample.amounts_only_with(decimal) == 0
            }
            Mark::Either => {
                let is_guess = self.notation.decimal_is_open || !sample.shows_decimal_mark();
                is_guess && sample.either_mark.is_none()
            }
        };
        // `CR` means a refund only in a column that has no other signs.
        let has_new_sign = if self.notation.credit_is_negative {
            written.amount.is_negative() && !written.is_credit
        } else {
            written.is_credit && sample.marked_credits == 0 && sample.negative == 0
        };
        has_new_mark || has_new_sign || (written.leading_zero && sample.leading_zeros == 0)
    }

    #[inline]
    fn is_surprising_date(&self, written: &WrittenDate) -> bool {
        let Some(Sample {
            evidence: sample, ..
        }) = self.sample.as_deref()
        else {
            return false;
        };
        let order = self.notation.order;
        let contradicts_order = written.in_order(order).is_none() && sample.allows(order);
        let is_first_doubt = self.notation.other_order.is_some()
            && sample.either_order.is_none()
            && written.is_doubtful();
        contradicts_order || is_first_doubt
    }
}

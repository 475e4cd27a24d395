//! Lets a file prove its own reading.
//!
//! Where it has a running balance, or an opening and a closing one, the usual reading of its
//! amounts is tested against every row. If that fails, other readings are tried: a cash book's
//! debits, marks that no word list knows, a fee on top, another column. One is taken only if it
//! fits better, and a balance that still breaks is a concern.

use super::balances::{self, Convention, Fit};
use super::{Field, Table};
use crate::error::Result;
use crate::reading::{DirectionMarks, Kind, ValueCells};
use crate::value::vocabulary::{Direction, FEE, is_bookkeeping_debit, names_own_account};
use crate::workers::WorkerPool;

/// Each reading takes a pass, so only this many columns are tried in each role.
const MOST_COLUMNS_TRIED: usize = 6;
/// Among many readings one fits a row or two by chance. An unusual one must fit this many.
const LEAST_PROVEN_ROWS: u64 = 2;

/// One way for a table's rows to get their signed amounts.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Signs {
    pub cells: ValueCells,
    pub marks: Option<DirectionMarks>,
}

impl Signs {
    fn of(cells: ValueCells) -> Signs {
        Signs { cells, marks: None }
    }
}

impl Fit {
    fn is_better_than(&self, other: &Fit) -> bool {
        self.is_convincing()
            && self.failures < other.failures.max(u64::from(!other.is_convincing()))
    }

    fn is_perfect(&self) -> bool {
        self.is_convincing() && self.failures == 0
    }
}

impl Table {
    /// Finds the reading that fits the balances best, takes it, and returns how well it fits.
    pub(super) fn prove_signs(&mut self, pool: &WorkerPool) -> Result<Fit> {
        let Some(usual) = self.signed_amount().filter(|_| self.has_balances()) else {
            return Ok(Fit::default());
        };
        // An account column may as well name the other party, or a ledger's cost accounts.
        self.balance_is_by_account = false;
        let (mut signs, mut fit) = self.best_signs(usual, pool)?;
        if !fit.is_perfect()
            && self
                .columns
                .iter()
                .any(|column| names_own_account(&column.name))
        {
            self.balance_is_by_account = true;
            let (other_signs, other_fit) = self.best_signs(usual, pool)?;
            if other_fit.is_better_than(&fit) {
                signs = other_signs;
                fit = other_fit;
            }
        }
        if fit.is_convincing() {
            self.take_signs(signs);
        }
        Ok(fit)
    }

    pub(super) fn take_signs(&mut self, signs: Signs) {
        self.columns[signs.cells.first()]
            .notation
            .marks
            .clone_from(&signs.marks);
        self.proven_signs = Some(signs);
    }

    fn best_signs(&self, usual: ValueCells, pool: &WorkerPool) -> Result<(Signs, Fit)> {
        let mut best = Signs::of(usual);
        let mut best_fit = self.fit(&best, false, pool)?;
        if best_fit.is_perfect() {
            return Ok((best, best_fit));
        }

        // A balance that goes against the amounts is a debt, unless they are a bookkeeper's.
        let (opposite, is_debt) = match self.reversed(usual) {
            Some(reversed) => (reversed, false),
            None => (best.clone(), true),
        };
        let fit = self.fit(&opposite, is_debt, pool)?;
        if fit.is_better_than(&best_fit) {
            best = opposite;
            best_fit = fit;
        }

        for signs in self.unusual_signs(usual) {
            if best_fit.is_perfect() {
                break;
            }
            let fit = self.fit(&signs, false, pool)?;
            if fit.proven_rows >= LEAST_PROVEN_ROWS && fit.is_better_than(&best_fit) {
                best = signs;
                best_fit = fit;
            }
        }
        Ok((best, best_fit))
    }

    /// Tests one reading, in both row orders if rows without a balance make that matter.
    fn fit(&self, signs: &Signs, is_debt: bool, pool: &WorkerPool) -> Result<Fit> {
        let mut amounts: Field = self.settled_amounts(signs.cells);
        amounts.notation.marks.clone_from(&signs.marks);
        let fit = balances::test(
            self,
            &amounts,
            Convention {
                is_debt,
                is_newest_first: false,
            },
            pool,
        )?;
        let balance = self
            .running_balance_column()
            .and_then(|cells| self.main_column(cells));
        if fit.is_perfect()
            || balance.is_none_or(|column| column.evidence.amounts == self.rows_examined)
        {
            return Ok(fit);
        }
        let other = balances::test(
            self,
            &amounts,
            Convention {
                is_debt,
                is_newest_first: true,
            },
            pool,
        )?;
        Ok(if other.is_better_than(&fit) {
            other
        } else {
            fit
        })
    }

    /// Returns the reading in which a debit is money coming in, if the table's words allow that.
    fn reversed(&self, usual: ValueCells) -> Option<Signs> {
        match usual {
            ValueCells::Net {
                debit,
                credit,
                debits_negative,
                credits_negative,
                ..
            } => {
                let cells = ValueCells::Net {
                    debit,
                    credit,
                    debits_negative,
                    credits_negative,
                    is_reversed: true,
                };
                (is_bookkeeping_debit(&self.columns[debit].name) && !debits_negative)
                    .then(|| Signs::of(cells))
            }
            ValueCells::Directed { direction, .. } => {
                let mut marks = DirectionMarks::default();
                for mark in self.columns[direction].evidence.possible_marks() {
                    match Direction::of_cell(mark) {
                        Some(Direction::Debit)
                            if is_bookkeeping_debit(&String::from_utf8_lossy(mark)) =>
                        {
                            marks.into.push(mark.clone());
                        }
                        Some(Direction::Debit) => return None,
                        Some(Direction::Credit) => marks.out.push(mark.clone()),
                        None => {}
                    }
                }
                (!marks.into.is_empty()).then_some(Signs {
                    cells: usual,
                    marks: Some(marks),
                })
            }
            ValueCells::Cell(_) | ValueCells::LessFee { .. } => None,
        }
    }

    /// Returns the other readings that are worth a test, the likeliest first.
    fn unusual_signs(&self, usual: ValueCells) -> Vec<Signs> {
        let balance = self.balance().map(ValueCells::first);
        let mut others: Vec<_> = (0..self.columns.len()).collect();
        others.retain(|position| !usual.contains(*position) && Some(*position) != balance);
        let of_kind = |kind: Kind| {
            others
                .iter()
                .copied()
                .filter(move |position| self.columns[*position].kind() == kind)
        };

        let mut readings = Vec::new();
        if !usual.is_net() {
            let amount = usual.first();
            readings.extend((!usual.is_one_cell()).then(|| Signs::of(ValueCells::Cell(amount))));
            for fee in
                of_kind(Kind::Amount).filter(|position| FEE.in_name(&self.columns[*position].name))
            {
                let seen = &self.columns[fee].evidence;
                let fees_negative = seen.negative > seen.positive;
                readings.push(Signs::of(ValueCells::LessFee {
                    amount,
                    fee,
                    fees_negative,
                }));
            }
            for other in of_kind(Kind::Amount).take(MOST_COLUMNS_TRIED) {
                // Money in and money out, under names that no word list knows.
                if self.columns[other].evidence.filled < self.rows_examined {
                    readings.push(Signs::of(ValueCells::net(&self.columns, other, amount)));
                    readings.push(Signs::of(ValueCells::net(&self.columns, amount, other)));
                }
            }
            if self.columns[amount].evidence.negative == 0 {
                let has_marks =
                    |position: &usize| self.columns[*position].evidence.possible_marks().len() > 1;
                for direction in others
                    .iter()
                    .copied()
                    .filter(has_marks)
                    .take(MOST_COLUMNS_TRIED)
                {
                    let cells = ValueCells::Directed { amount, direction };
                    let divisions = divisions_of(self.columns[direction].evidence.possible_marks());
                    readings.extend(divisions.into_iter().map(|marks| Signs {
                        cells,
                        marks: Some(marks),
                    }));
                }
            }
        }
        for column in of_kind(Kind::Amount).take(MOST_COLUMNS_TRIED) {
            readings.push(Signs::of(ValueCells::Cell(column)));
        }
        readings
    }
}

/// Returns every way to call some of the marks money out and the others money in.
fn divisions_of(marks: &[Vec<u8>]) -> Vec<DirectionMarks> {
    let mut divisions = Vec::new();
    // Each bit says that one mark is money out. All or none would be no marks at all.
    for bits in 1..(1u32 << marks.len()) - 1 {
        let mut division = DirectionMarks::default();
        for (position, mark) in marks.iter().enumerate() {
            let side = if bits >> position & 1 == 1 {
                &mut division.out
            } else {
                &mut division.into
            };
            side.push(mark.clone());
        }
        divisions.push(division);
    }
    divisions
}

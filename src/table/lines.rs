//! Decides which of a table's odd lines are totals, balances or headings, and which are rows.
//!
//! A line is a total only if it is labelled as one or has no identity of its own, and equals the sum
//! of the amounts above it. One that is labelled and does not add up is a concern. Opening and
//! closing lines become the file's balances. Anything else is a row.

use super::sums::{Part, Sums};
use super::{AmountCell, Concern, ConcernKind, Field, Money, Table};
use crate::error::Result;
use crate::format::{Block, Cells, Row};
use crate::reading::vocabulary::{Direction, NumberMeaning};
use crate::reading::{Kind, Label, SkipReason, Skipped, ValueCells, label_of};
use crate::value::{Amount, Currency};

/// Only the first columns of amounts are added up, to keep very wide tables quick.
const MOST_SUMMED_COLUMNS: usize = 64;

/// A line that gives the account's balance before or after the rows.
#[derive(Debug, Clone)]
pub(super) struct BalanceLine {
    pub line: u64,
    pub is_opening: bool,
    /// The record, which is read once it is known how the table's amounts get their signs.
    pub bytes: Vec<u8>,
}

/// What has been decided about a table's odd lines.
#[derive(Debug, Clone, Default)]
pub(super) struct OddLines {
    /// Those that are no rows, in order.
    pub skipped: Vec<Skipped>,
    pub balances: Vec<BalanceLine>,
    /// The number of totals that add up.
    pub proven_totals: u64,
    /// The labelled totals that do not.
    pub mismatches: Vec<Mismatch>,
}

impl OddLines {
    /// Returns the skipped lines that stand in a block.
    pub fn skipped_in(&self, block: &Block) -> &[Skipped] {
        let first = self
            .skipped
            .partition_point(|skipped| skipped.line < block.first_line);
        let later = &self.skipped[first..];
        if later.is_empty() || block.is_last {
            return later;
        }
        let end_line = block.end_line();
        &later[..later.partition_point(|skipped| skipped.line < end_line)]
    }
}

/// A labelled total that is not the sum of the rows above it.
#[derive(Debug, Clone)]
pub(super) struct Mismatch {
    line: u64,
    stated: Amount,
    sum: Amount,
    /// It could be a row, and so is read as one.
    is_kept: bool,
}

impl Mismatch {
    pub fn concern(&self, source: &str) -> Concern {
        let reading = if self.is_kept {
            "It is read as a row"
        } else {
            "It is skipped"
        };
        let message = format!(
            "Line {} gives a total of {}, but the rows above it add up to {}. {reading}.",
            self.line,
            self.stated.grouped(),
            self.sum.grouped(),
        );
        Concern::new(ConcernKind::TotalMismatch, source, message)
    }
}

/// An amount on an odd line, and a field whose sum it may be.
struct Claim {
    stated: Money,
    field: usize,
    /// It stands in that field's own column.
    is_in_place: bool,
}

/// Goes through a table's lines in order.
pub(super) struct LineJudge<'t> {
    table: &'t Table,
    sums: Sums,
    /// The columns of amounts that are summed. Each is the field at the same position.
    summed_columns: Vec<usize>,
    /// The field of the signed amount.
    signed_field: Option<usize>,
    date_column: Option<usize>,
    /// The size of the largest signed amount so far.
    largest: Amount,
    /// A row that would be a wrong total if no further row came.
    last_row_mismatch: Option<Mismatch>,
    decided: OddLines,
}

impl<'t> LineJudge<'t> {
    /// The table's evidence must cover the rows that are not odd.
    pub fn new(table: &'t Table) -> LineJudge<'t> {
        let mut summed_columns: Vec<_> = (0..table.columns.len()).collect();
        summed_columns.retain(|position| holds_quantities(table, *position));
        summed_columns.truncate(MOST_SUMMED_COLUMNS);
        let mut values: Vec<_> = summed_columns
            .iter()
            .copied()
            .map(ValueCells::Cell)
            .collect();
        let signed = table.signed_amount();
        if let Some(signed) = signed.filter(|signed| !signed.is_one_cell()) {
            values.push(signed);
        }
        LineJudge {
            table,
            signed_field: values.iter().position(|cells| Some(*cells) == signed),
            sums: Sums::new(
                values
                    .into_iter()
                    .map(|cells| table.settled_amounts(cells))
                    .collect(),
            ),
            summed_columns,
            date_column: table.date_column(),
            largest: Amount::ZERO,
            last_row_mismatch: None,
            decided: OddLines::default(),
        }
    }

    pub fn take_row(&mut self, row: &Row) -> Result<()> {
        self.last_row_mismatch = None;
        if let Some(amount) = self.signed_amount(&row.cells)? {
            self.largest = self.largest.max(amount.abs());
        }
        self.sums.add_row(&row.cells)
    }

    /// Judges an odd line, and returns whether it is a row.
    pub fn take_odd_line(&mut self, row: &Row) -> Result<bool> {
        let label = label_of(&row.cells);
        let mut mismatch = None;
        let reason = match label {
            None => self.judge_unlabelled(&row.cells)?,
            Some((Label::OpeningBalance | Label::ClosingBalance | Label::PossibleBalance, _)) => {
                self.judge_balance(row)?
            }
            Some((label, column)) => self.judge_total(row, label, column, &mut mismatch)?,
        };
        let Some(reason) = reason else {
            self.take_row(row)?;
            self.last_row_mismatch = mismatch;
            return Ok(true);
        };
        self.decided.mismatches.extend(mismatch);
        self.decided.skipped.push(Skipped {
            line: row.line,
            reason,
        });
        self.sums.mark_start();
        Ok(false)
    }

    /// `has_ended` says that the last line of the file has been taken.
    pub fn finish(mut self, has_ended: bool) -> OddLines {
        if has_ended {
            self.decided.mismatches.extend(self.last_row_mismatch);
        }
        self.decided
    }

    fn judge_unlabelled(&mut self, cells: &Cells) -> Result<Option<SkipReason>> {
        if self.is_heading(cells) {
            return Ok(Some(SkipReason::Heading));
        }
        if self.has_identity(cells, None) || self.is_dated(cells) {
            return Ok(None);
        }
        for claim in self.claims(cells) {
            // With one row above it, a second row of the same amount would add up too.
            let rows = self
                .sums
                .rows_adding_up_to(claim.stated, claim.field, Part::Whole)?;
            if claim.is_in_place
                && !claim.stated.amount.is_zero()
                && rows.is_some_and(|rows| rows > 1)
            {
                self.decided.proven_totals += 1;
                return Ok(Some(SkipReason::Total));
            }
        }
        Ok(None)
    }

    /// Returns whether it is one cell of words, where every row has a date or an amount.
    fn is_heading(&self, cells: &Cells) -> bool {
        let Some(date_column) = self.date_column else {
            return false;
        };
        let cell = cells.text(0);
        let is_words = cell.trim_start().starts_with(char::is_alphabetic)
            && (cell.contains(' ') || !cell.contains(|character: char| character.is_ascii_digit()));
        if cells.used() != 1 || !is_words || self.is_dated(cells) {
            return false;
        }
        // In a first column of names it could be a row that lacks all else, if other rows do too.
        let is_always_filled =
            |column: usize| self.table.columns[column].evidence.filled == self.table.rows_examined;
        date_column == 0 || (is_always_filled(date_column) && self.signed_field.is_some())
    }

    /// `mismatch` is set for a line that is meant as a total, or may be, and does not add up.
    fn judge_total(
        &mut self,
        row: &Row,
        label: Label,
        label_column: usize,
        mismatch: &mut Option<Mismatch>,
    ) -> Result<Option<SkipReason>> {
        let cells = &row.cells;
        let has_identity = self.has_identity(cells, Some(label_column));
        let could_be_row = self.could_be_row(cells, label_column);
        let is_dated = self.is_dated(cells);
        // A line such as `2026-03-09,Total Energies,-60.00` is a row, whatever it happens to equal.
        if label == Label::PossibleTotal && could_be_row && (has_identity || is_dated) {
            return Ok(None);
        }

        let mut claims = self.claims(cells);
        // Details below a row, such as its fees, may have a total of their own.
        if label == Label::PossibleTotal && self.signed_field.is_some() {
            claims.retain(|claim| self.is_of_signed_amount(claim));
        }
        let least_rows = if could_be_row && (has_identity || label != Label::Total) {
            2
        } else {
            1
        };
        let part = if could_be_row && label == Label::PossibleTotal {
            Part::Whole
        } else {
            Part::Any
        };
        for claim in &claims {
            // A zero is the sum of too many things, unless the line has nothing else.
            let is_telling = !claim.stated.amount.is_zero()
                || (!could_be_row && claims.iter().all(|claim| claim.stated.amount.is_zero()));
            let rows = self
                .sums
                .rows_adding_up_to(claim.stated, claim.field, part)?;
            if is_telling && rows.is_some_and(|rows| rows >= least_rows) {
                self.decided.proven_totals += 1;
                return Ok(Some(SkipReason::Total));
            }
        }

        let is_statement_turnover = label == Label::Turnover && !self.decided.balances.is_empty();
        let stands_for_date = self.date_column == Some(label_column);
        if label != Label::Total && !is_statement_turnover && !stands_for_date {
            return Ok(None);
        }
        let looks_like_row = could_be_row || (has_identity && is_dated);
        let is_skipped = !looks_like_row || is_statement_turnover;
        let is_empty_or_count = |claim: &Claim| {
            claim.stated.amount.is_zero()
                || (!claim.is_in_place && self.sums.is_row_count(claim.stated.amount))
        };
        if let Some(claim) = claims.iter().find(|claim| !is_empty_or_count(claim))
            && (is_skipped || (!has_identity && self.could_be_their_total(claim)))
        {
            let sum = self.sums.total(claim.field)?;
            *mismatch = Some(Mismatch {
                line: row.line,
                stated: claim.stated.amount,
                sum,
                is_kept: !is_skipped,
            });
        }
        Ok(is_skipped.then_some(SkipReason::Total))
    }

    /// Returns whether a line could be the total of the rows above it, had some been lost or added.
    /// Rows of one sign add up to more than any one of them.
    fn could_be_their_total(&self, claim: &Claim) -> bool {
        self.sums.rows() > 1
            && (claim.stated.amount.abs() > self.largest || !self.sums.has_one_sign(claim.field))
    }

    fn judge_balance(&mut self, row: &Row) -> Result<Option<SkipReason>> {
        let Some((label, label_column)) = label_of(&row.cells) else {
            return Ok(None);
        };
        let could_be_row = self.could_be_row(&row.cells, label_column);
        if label == Label::PossibleBalance && !self.is_bare_balance(&row.cells, label_column) {
            return Ok(None);
        }
        // Where rows have no dates, as in a roll-forward, an opening balance is one item among others.
        let is_statement = self.date_column.is_some() || self.table.balance().is_some();
        if could_be_row && !is_statement {
            return Ok(None);
        }
        if label != Label::PossibleBalance {
            let is_opening = label == Label::OpeningBalance;
            self.decided.balances.push(BalanceLine {
                line: row.line,
                is_opening,
                bytes: row.bytes.to_vec(),
            });
        }
        Ok(Some(SkipReason::Balance))
    }

    /// Returns whether a line that says just `Balance` can be no movement: it has no amount beside its
    /// balance, or else no date and nothing that a row would have.
    fn is_bare_balance(&self, cells: &Cells, label_column: usize) -> bool {
        let is_filled = |column: usize| !cells.value(column).is_empty();
        let has_amount = self
            .table
            .signed_amount()
            .is_some_and(|signed| signed.columns().any(is_filled));
        let has_balance = self
            .table
            .balance()
            .is_some_and(|balance| is_filled(balance.first()));
        let is_anonymous = !self.is_dated(cells) && !self.has_identity(cells, Some(label_column));
        (has_balance && !has_amount) || (is_anonymous && !self.could_be_row(cells, label_column))
    }

    fn signed_amount(&self, cells: &Cells) -> Result<Option<Amount>> {
        let Some(field) = self.signed_field else {
            return Ok(None);
        };
        match self.sums.fields[field].read_amount(cells)? {
            AmountCell::Amount(money) => Ok(Some(money.amount)),
            AmountCell::Blank | AmountCell::Unreadable { .. } => Ok(None),
        }
    }

    fn is_dated(&self, cells: &Cells) -> bool {
        let mut columns = self.table.columns.iter().enumerate();
        columns.any(|(position, column)| {
            column.kind() == Kind::Date && crate::value::read_date(&cells.value(position)).is_some()
        })
    }

    /// Returns whether it has a text or a code of its own, beside its label. A word where the rows
    /// have dates or codes is none, and nor is a currency or a direction.
    fn has_identity(&self, cells: &Cells, label_column: Option<usize>) -> bool {
        self.table
            .columns
            .iter()
            .enumerate()
            .any(|(position, column)| {
                let cell = cells.value(position);
                let is_naming_column =
                    column.kind() != Kind::Date && !holds_quantities(self.table, position);
                let is_misplaced_word =
                    column.kind() == Kind::Amount && !cell.iter().any(u8::is_ascii_digit);
                let is_unit = Direction::of_cell(&cell).is_some()
                    || column
                        .evidence
                        .currencies
                        .contains(&Currency::of_cell(&cell));
                is_naming_column
                    && Some(position) != label_column
                    && !cell.is_empty()
                    && !is_misplaced_word
                    && !is_unit
            })
    }

    /// Returns whether its label stands where rows have text, and it has all that every row has.
    fn could_be_row(&self, cells: &Cells, label_column: usize) -> bool {
        let columns = &self.table.columns;
        let is_label_in_place = columns
            .get(label_column)
            .is_some_and(|column| column.kind() == Kind::Text);
        let lacks = |position: usize| {
            let is_always_filled = columns[position].evidence.filled == self.table.rows_examined;
            let is_date = Some(position) == self.date_column;
            (is_always_filled || is_date)
                && self.table.rows_examined > 0
                && cells.value(position).is_empty()
        };
        is_label_in_place && !(0..columns.len()).any(lacks)
    }

    /// Returns each amount of a line with each field that it may be the sum of, the likeliest first.
    fn claims(&self, cells: &Cells) -> Vec<Claim> {
        let mut claims = Vec::new();
        let money_fields = self.money_fields();
        for column in 0..cells.count() {
            let own_field = self
                .summed_columns
                .iter()
                .position(|summed| *summed == column);
            let is_text_column = self
                .table
                .columns
                .get(column)
                .is_none_or(|own| own.kind() == Kind::Text);
            let is_signed_part = self
                .table
                .signed_amount()
                .is_some_and(|signed| signed.contains(column));
            for field in money_fields.iter().copied() {
                let is_in_place = own_field == Some(field)
                    || (Some(field) == self.signed_field && is_signed_part);
                // A short line such as `Total:,495.50` has its amount right after its label.
                let is_beside_label = is_text_column && cells.used() == column + 1;
                if (is_in_place || is_beside_label)
                    && let Some(stated) = read_cell(&self.sums.fields[field], cells, column)
                {
                    claims.push(Claim {
                        stated,
                        field,
                        is_in_place,
                    });
                }
            }
        }
        claims.sort_by_key(|claim| (!claim.is_in_place, !self.is_of_signed_amount(claim)));
        claims
    }

    fn is_of_signed_amount(&self, claim: &Claim) -> bool {
        let column = self.sums.fields[claim.field].value_cells.first();
        self.table
            .signed_amount()
            .is_some_and(|signed| signed.contains(column))
    }

    /// Returns the fields whose sums prove a total. Small whole numbers add up by chance too easily,
    /// so they count only in a table that has nothing else. A running balance has no sum.
    fn money_fields(&self) -> Vec<usize> {
        let mut fields: Vec<_> = (0..self.sums.fields.len()).collect();
        fields.retain(|field| {
            Some(self.sums.fields[*field].value_cells) != self.table.running_balance_column()
        });
        let is_money = |field: &usize| {
            let column = self.table.main_column(self.sums.fields[*field].value_cells);
            self.table
                .signed_amount()
                .is_some_and(|signed| signed.contains(self.sums.fields[*field].value_cells.first()))
                || column.is_some_and(|column| column.evidence.has_more_than_whole_numbers())
        };
        if fields.iter().any(is_money) {
            fields.retain(is_money);
        }
        fields
    }
}

/// Returns whether a column's numbers can be added up, which those of IDs cannot.
fn holds_quantities(table: &Table, position: usize) -> bool {
    let column = &table.columns[position];
    if table
        .signed_amount()
        .is_some_and(|signed| signed.is_net() && signed.contains(position))
    {
        return true;
    }
    match NumberMeaning::of_name(&column.name) {
        _ if column.kind() != Kind::Amount => false,
        NumberMeaning::Quantity => true,
        NumberMeaning::Code => false,
        NumberMeaning::Unknown => position > 0 || column.evidence.has_more_than_whole_numbers(),
    }
}

/// Reads one cell as it is written, in a field's notation.
fn read_cell(field: &Field, cells: &Cells, column: usize) -> Option<Money> {
    let written = field
        .notation
        .read_amount(&cells.value(column), cells.cell_type(column))?;
    let currency = match written.currency {
        Currency::UNSTATED => field.currency_beside(cells),
        own => own,
    };
    Some(Money {
        amount: written.amount,
        currency: field.currencies.meaning(currency).unwrap_or(currency),
    })
}

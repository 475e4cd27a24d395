//! Judges the lines that may be totals.

use super::claims::Claim;
use super::looks::{Looks, is_heading};
use super::sums::Part;
use super::{LineJudge, Mismatch, TopTotal};
use crate::error::Result;
use crate::format::Row;
use crate::reading::SkipReason;
use crate::value::Label;

/// A line with words of its own, but no date, must be the sum of this many rows.
const LEAST_ROWS_BELOW_WORDS: u64 = 3;

impl LineJudge<'_> {
    pub(super) fn judge_unlabelled(&mut self, row: &Row) -> Result<Option<SkipReason>> {
        if is_heading(self.table, &row.cells) {
            return Ok(Some(SkipReason::Heading));
        }
        let looks = Looks::of(self.table, &row.cells, None);
        // Where rows have dates, words alone are no identity: they may be a label in any language.
        let is_named = looks.has_identity() && self.date_column.is_none();
        if is_named || looks.is_dated || !looks.code_columns.is_empty() {
            return Ok(None);
        }
        let mut claims = self.claims(&row.cells);
        claims.retain(|claim| claim.is_in_place && !claim.stated.amount.is_zero());
        if claims.is_empty() || row.line < self.refuted.guesses_above {
            return Ok(None);
        }

        // With one row above it, a second row of the same amount would add up too.
        let least_rows = if looks.has_identity() && !self.unlabelled.has_total() {
            LEAST_ROWS_BELOW_WORDS
        } else {
            2
        };
        let rows = self.rows_proving(&claims, Part::Whole, least_rows)?;
        if self.unlabelled.take(row.line, rows) {
            return self.accept_total(row, &claims);
        }
        Ok(None)
    }

    pub(super) fn judge_total(
        &mut self,
        row: &Row,
        label: Label,
        label_column: usize,
    ) -> Result<Option<SkipReason>> {
        let looks = Looks::of(self.table, &row.cells, Some(label_column));
        let mut claims = self.claims(&row.cells);
        let is_row_like = looks.could_be_row && (looks.has_identity() || label != Label::Total);
        // A zero is the sum of too many things, unless the line has nothing else.
        if is_row_like || claims.iter().any(|claim| !claim.stated.amount.is_zero()) {
            claims.retain(|claim| !claim.stated.amount.is_zero());
        }
        // Details below a row, such as its fees, may have a total of their own.
        if label == Label::PossibleTotal && self.signed_field.is_some() {
            claims.retain(|claim| self.is_of_signed_amount(claim));
        }
        if label == Label::PossibleTotal && looks.could_be_row {
            return self.judge_name_like_total(row, &looks, &claims);
        }

        let least_rows = if is_row_like { 2 } else { 1 };
        // A bare `Total` of nothing says that the rows cancel, and not that one side has none.
        let says_rows_cancel = label == Label::Total
            && !row.cells.value(label_column).contains(&b' ')
            && claims.iter().all(|claim| claim.stated.amount.is_zero());
        let part = if says_rows_cancel {
            Part::Whole
        } else {
            Part::Any
        };
        if self.rows_proving(&claims, part, least_rows)?.is_some() {
            self.has_named_subtotals |= label == Label::PossibleTotal;
            return self.accept_total(row, &claims);
        }
        claims.retain(|claim| {
            !self.is_empty_or_count(claim)
                || (says_rows_cancel && claim.is_in_place && self.sums.rows() > 0)
        });
        if label == Label::Total
            && self.sums.rows() == 0
            && self.top_total.is_none()
            && !looks.has_identity()
            && !claims.is_empty()
        {
            self.top_total = Some(TopTotal {
                line: row.line,
                claims,
                could_be_row: looks.could_be_row,
            });
            return Ok(Some(SkipReason::Total));
        }
        self.judge_wrong_total(row, label, label_column, &looks, claims.first())
    }

    /// Judges a line such as `Marketing Total,300` or `Colgate Total,10`.
    fn judge_name_like_total(
        &mut self,
        row: &Row,
        looks: &Looks,
        claims: &[Claim],
    ) -> Result<Option<SkipReason>> {
        // `2026-03-09,Total Energies,-60.00` is a row, whatever it happens to equal.
        if looks.has_identity() || looks.is_dated || row.line < self.refuted.guesses_above {
            return Ok(None);
        }
        let least_rows = if self.name_like.has_total() { 1 } else { 2 };
        let rows = self.rows_proving(claims, Part::Whole, least_rows)?;
        if self.name_like.take(row.line, rows) {
            return self.accept_total(row, claims);
        }
        Ok(None)
    }

    /// Judges a labelled line that does not add up. `claim` is its likeliest amount.
    fn judge_wrong_total(
        &mut self,
        row: &Row,
        label: Label,
        label_column: usize,
        looks: &Looks,
        claim: Option<&Claim>,
    ) -> Result<Option<SkipReason>> {
        let is_statement_turnover = label == Label::Turnover && !self.decided.balances.is_empty();
        let stands_for_date = self.date_column == Some(label_column);
        if label != Label::Total && !is_statement_turnover && !stands_for_date {
            if let Some(claim) = claim
                && label == Label::PossibleTotal
            {
                let mismatch = self.mismatch(row.line, claim, true)?;
                self.possible_subtotals.push(mismatch);
            }
            return Ok(None);
        }
        let looks_like_row = looks.could_be_row || (looks.has_identity() && looks.is_dated);
        if !looks_like_row || is_statement_turnover {
            if let Some(claim) = claim {
                let mismatch = self.mismatch(row.line, claim, false)?;
                self.decided.mismatches.push(mismatch);
            }
            return Ok(Some(SkipReason::Total));
        }
        if let Some(claim) = claim
            && !looks.has_identity()
            && self.could_be_their_total(claim)
        {
            self.last_row_mismatch = Some(self.mismatch(row.line, claim, true)?);
        }
        Ok(None)
    }

    /// Returns the number of rows that some claim is the sum of, if they are at least `least_rows`.
    fn rows_proving(&self, claims: &[Claim], part: Part, least_rows: u64) -> Result<Option<u64>> {
        for claim in claims {
            if let Some(rows) = self.rows_behind(claim, part)?
                && rows >= least_rows
            {
                return Ok(Some(rows));
            }
        }
        Ok(None)
    }

    fn accept_total(&mut self, row: &Row, claims: &[Claim]) -> Result<Option<SkipReason>> {
        self.decided.proven_totals += 1;
        if let Some(claim) = self.wrong_claim(claims)? {
            let mismatch = self.mismatch(row.line, claim, false)?;
            self.decided.mismatches.push(mismatch);
        }
        Ok(Some(SkipReason::Total))
    }

    pub(super) fn mismatch(&self, line: u64, claim: &Claim, is_kept: bool) -> Result<Mismatch> {
        Ok(Mismatch {
            line,
            stated: claim.stated.amount,
            sum: self.sums.nearest_sum(claim.field, claim.stated.amount)?,
            is_kept,
        })
    }

    fn is_empty_or_count(&self, claim: &Claim) -> bool {
        claim.stated.amount.is_zero()
            || (!claim.is_in_place && self.sums.is_row_count(claim.stated.amount))
    }

    /// Returns whether a line could be the total of the rows above it, had some been lost or added.
    /// Rows of one sign add up to more than any one of them.
    fn could_be_their_total(&self, claim: &Claim) -> bool {
        let is_larger = claim.stated.amount.abs() > self.sums.largest(claim.field);
        self.sums.rows() > 1 && (is_larger || !self.sums.has_one_sign(claim.field))
    }
}

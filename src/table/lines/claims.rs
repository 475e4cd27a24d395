//! Reads the amounts on a line that may be a total, and tests them against the rows above it.

use super::LineJudge;
use super::sums::Part;
use crate::error::Result;
use crate::format::Cells;
use crate::reading::Kind;
use crate::table::{Field, Money};
use crate::value::Currency;

/// An amount on an odd line, and a field whose sum it may be.
pub(super) struct Claim {
    pub stated: Money,
    pub field: usize,
    /// It stands in that field's own column.
    pub is_in_place: bool,
}

impl LineJudge<'_> {
    /// Returns the most rows above that add up to a claim, if any do.
    pub(super) fn rows_behind(&self, claim: &Claim, part: Part) -> Result<Option<u64>> {
        let rows = self
            .sums
            .rows_adding_up_to(claim.stated, claim.field, part)?;
        if rows.is_some() {
            return Ok(rows);
        }
        // A ledger's totals take in its opening and closing balances.
        let without_balances = Money {
            amount: claim.stated.amount.minus(self.balance_sums[claim.field])?,
            ..claim.stated
        };
        self.sums
            .rows_adding_up_to(without_balances, claim.field, part)
    }

    /// Returns an amount of a total line that is wrong, though another of its amounts adds up.
    pub(super) fn wrong_claim<'c>(&self, claims: &'c [Claim]) -> Result<Option<&'c Claim>> {
        // A line with both a debit and a credit sums each column. With one of them it may give the
        // net.
        let is_of_signed_column = |claim: &&Claim| {
            claim.is_in_place
                && self.is_of_signed_amount(claim)
                && Some(claim.field) != self.signed_field
        };
        let sums_each_column = claims.iter().filter(is_of_signed_column).count() == 2;
        for claim in claims {
            let is_other_reading = if sums_each_column {
                Some(claim.field) == self.signed_field
            } else {
                is_of_signed_column(&claim)
            };
            let is_own_column = claim.is_in_place && !is_other_reading;
            // A smaller figure may be an average or a ratio, which no sum gives.
            let is_meant_as_sum = claim.stated.amount.abs() > self.sums.largest(claim.field);
            if is_own_column && is_meant_as_sum && self.rows_behind(claim, Part::Any)?.is_none() {
                return Ok(Some(claim));
            }
        }
        Ok(None)
    }

    /// Returns each amount of a line with each field that it may be the sum of, the likeliest
    /// first.
    pub(super) fn claims(&self, cells: &Cells) -> Vec<Claim> {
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

    pub(super) fn is_of_signed_amount(&self, claim: &Claim) -> bool {
        let column = self.sums.fields[claim.field].value_cells.first();
        self.table
            .signed_amount()
            .is_some_and(|signed| signed.contains(column))
    }

    /// Returns the fields whose sums prove a total. Small whole numbers add up by chance too
    /// easily, so they count only in a table that has nothing else. A running balance has no sum.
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

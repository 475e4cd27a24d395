//! The reconciliation statement: the proof, each item under its heading, totals by category and
//! by age, and the signatures.

mod form;
mod gathered;

use super::heading::Heading;
use super::outstanding::OutstandingItem;
use super::{Noted, joined};
use crate::error::Result;
use crate::report::{LineStyle, Role, Signature, Statement, Value};
use crate::task::Figures;
use crate::task::matching::proof::{Outstanding, Proof};
use crate::task::matching::side::{ItemSide, PerSide};
use crate::task::matching::{MatchStatus, MatchSummary};
use crate::value::words::counted;
use crate::value::{Amount, Currency};
use crate::workers::WorkerPool;
use form::{AmountCell, Form};
use gathered::Gathered;

pub fn lay_out(
    noted: &Noted,
    heading: &Heading,
    signatures: &[Signature],
    pool: &WorkerPool,
) -> Result<Statement> {
    let summary = &noted.matching.summary;
    let gathered = Gathered::from(noted, pool)?;
    let mut form = Form::default();
    add_heading(&mut form, heading, summary);
    let mut parts = Vec::new();
    for proof in &summary.proofs {
        let mut part = CurrencyPart {
            proof,
            gathered: &gathered,
            has_others: noted.has_several_currencies(),
            adjustment_cells: Vec::new(),
        };
        part.add_proof(&mut form);
        parts.push(part);
    }
    for part in &parts {
        part.add_items(&mut form);
        part.add_categories(&mut form)?;
        part.add_ages(&mut form)?;
    }
    add_signatures(&mut form, signatures);
    Ok(form.finish())
}

fn add_heading(form: &mut Form, heading: &Heading, summary: &MatchSummary) {
    form.sentence(LineStyle::Title, "Bank reconciliation");
    let plain = LineStyle::Plain;
    form.fact(plain, "Entity", Value::text(&heading.entity));
    form.fact(plain, "Account", Value::text(&heading.account));
    let period_end = heading.period_end.map_or(Value::Blank, Value::Date);
    form.fact(plain, "Period end", period_end);
    if let [proof] = &summary.proofs[..]
        && proof.currency != Currency::UNSTATED
    {
        form.fact(plain, "Currency", Value::text(proof.currency.as_str()));
    }
    form.fact(plain, "Result", Value::Text(summary.headline()));
    for concern in summary.concerns() {
        if concern.is_accepted {
            form.fact(plain, "Accepted", Value::Text(concern.sentence()));
        } else {
            form.fact(LineStyle::Alert, "Concern", Value::Text(concern.sentence()));
        }
    }
    for warning in summary.warnings() {
        form.fact(LineStyle::Alert, "Warning", Value::Text(warning));
    }
}

/// The part of the statement that is in one currency.
struct CurrencyPart<'a> {
    proof: &'a Proof,
    gathered: &'a Gathered,
    has_others: bool,
    /// Where the proof has each heading's total.
    adjustment_cells: Vec<(Outstanding, Amount, AmountCell)>,
}

impl CurrencyPart<'_> {
    fn add_section(&self, form: &mut Form, title: &str) {
        if self.has_others {
            form.section(&format!("{title}, {}", self.proof.currency_name()));
        } else {
            form.section(title);
        }
    }

    fn add_proof(&mut self, form: &mut Form) {
        self.add_section(form, "Proof");
        let proof = self.proof;
        let adjusted = PerSide::from_fn(|side| {
            let half = &proof.halves[side];
            let first = form.next_cell();
            for figure in &half.start {
                form.figure(LineStyle::Plain, figure.name, None, figure.amount);
            }
            for &(kind, amount) in &half.adjustments {
                let cell = form.figure(LineStyle::Plain, kind.name(), None, amount);
                self.adjustment_cells.push((kind, amount, cell));
            }
            let total = form.total(half.adjusted.name, None, half.adjusted.amount, first);
            form.gap();
            total
        });
        let remainder = &proof.remainder;
        let style = if remainder.amount.is_zero() {
            LineStyle::Total
        } else {
            LineStyle::Alert
        };
        let cell = form.figure(style, remainder.name, None, remainder.amount);
        form.set_formula(cell, &format!("{}-{}", adjusted.bank, adjusted.ledger));
        let mut remarks = proof.remarks.clone();
        remarks.push("Receipts are positive, and payments negative.".to_owned());
        if self.gathered.has_suggestions {
            remarks.push(format!(
                "{} rows count as open until they are accepted.",
                MatchStatus::Suggested.label()
            ));
        }
        form.sentence(LineStyle::Remark, &remarks.join(" "));
    }

    /// Lists the items of each heading, and lets the proof take its figure from their total.
    fn add_items(&self, form: &mut Form) {
        for &(kind, amount, in_proof) in &self.adjustment_cells {
            let Some(items) = self.gathered.items.get(&(self.proof.currency, kind)) else {
                continue;
            };
            self.add_section(form, kind.name());
            form.item_headings();
            let first = form.next_cell();
            for item in &items.listed {
                add_item(form, item);
            }
            if items.unlisted.count > 0 {
                let more = counted(items.unlisted.count, "more item");
                let label = format!("{more}, listed under Open items");
                form.figure(LineStyle::Item, &label, None, items.unlisted.amount);
            }
            let count = counted(items.listed.len() as u64 + items.unlisted.count, "item");
            let total = form.total(&format!("Total of {count}"), None, amount, first);
            form.set_formula(in_proof, &total.to_string());
        }
    }

    fn add_categories(&self, form: &mut Form) -> Result<()> {
        let mut has_section = false;
        for (side, title) in [
            (ItemSide::Ledger, "Not yet in the ledger"),
            (ItemSide::Bank, "Not yet at the bank"),
        ] {
            let Some(categories) = self.gathered.categories.get(&(self.proof.currency, side))
            else {
                continue;
            };
            if has_section {
                form.gap();
            } else {
                self.add_section(form, "Totals by category");
                has_section = true;
            }
            let rows = categories.iter().map(|(name, sum)| (name.as_str(), *sum));
            form.table_of_sums(title, "Amount", rows)?;
        }
        Ok(())
    }

    fn add_ages(&self, form: &mut Form) -> Result<()> {
        if let Some(ages) = self.gathered.ages.get(&self.proof.currency) {
            self.add_section(form, "Open items by age");
            form.table_of_sums("Age at the period's end", "Gross", ages.iter().copied())?;
        }
        Ok(())
    }
}

fn add_item(form: &mut Form, item: &OutstandingItem) {
    let note = &item.note;
    form.item([
        item.date.map_or(Value::Blank, Value::Date),
        Value::text(&item.reference),
        Value::text(&item.details),
        Value::Text(joined(&[&note.category, &note.note, &item.remark], "; ")),
        item.age_days
            .map_or(Value::Blank, |days| Value::Number(days.into())),
        Value::Amount(item.amount),
    ]);
}

/// A role whose signature is missing or void gets a line to sign on paper.
fn add_signatures(form: &mut Form, signatures: &[Signature]) {
    form.section("Signatures");
    for role in [Role::Preparer, Role::Reviewer] {
        let signature = signatures.iter().find(|signature| signature.role == role);
        if let Some(signature) = signature {
            let style = if signature.holds {
                LineStyle::Plain
            } else {
                LineStyle::Alert
            };
            form.fact(style, role.label(), Value::Text(signature.in_words()));
        }
        if !signature.is_some_and(|signature| signature.holds) {
            form.line_to_sign(role.label());
        }
    }
}

//! What leaves the desk: the reconciliation statement, its lists, and the entries to post.

mod heading;
mod journal;
mod lists;
mod outstanding;
mod statement;

use super::item::{DESCRIPTION_TEXT, Item};
use super::{Decisions, Matching};
use crate::engine::View;
use crate::error::Result;
use crate::report::{Destination, Papers, Signature};
use crate::task::Export;
use crate::value::{Amount, Currency};
use heading::Heading;
use lists::{MatchList, OpenList};

impl Matching {
    /// Lays the result out. The statement is always whole, and the matches are those of `view`.
    pub(super) fn lay_out<'a>(
        &'a self,
        export: &Export,
        view: &View,
        signatures: &[Signature],
    ) -> Result<Papers<'a>> {
        let heading = Heading::new(export, &self.summary)?;
        let noted = Noted::new(self, &export.extras.decisions);
        Ok(Papers {
            title: heading.title(),
            statement: statement::lay_out(&noted, &heading, signatures, export.pool)?,
            lists: vec![
                Box::new(OpenList(noted.clone())),
                Box::new(MatchList {
                    noted,
                    classes: view.classes,
                }),
            ],
        })
    }

    /// Writes the entries to post as CSV.
    pub(super) fn write_entries(
        &self,
        export: &Export,
        destination: &mut Destination,
    ) -> Result<()> {
        let heading = Heading::new(export, &self.summary)?;
        let noted = Noted::new(self, &export.extras.decisions);
        journal::write(&noted, &heading.journal_account, destination, export.pool)
    }
}

/// A result with its newest notes.
#[derive(Clone)]
struct Noted<'a> {
    matching: &'a Matching,
    decisions: Decisions,
}

impl<'a> Noted<'a> {
    fn new(matching: &'a Matching, newer: &Decisions) -> Noted<'a> {
        Noted {
            matching,
            decisions: matching.decisions.with_notes_of(newer),
        }
    }

    fn has_several_currencies(&self) -> bool {
        self.matching.summary.proofs.len() > 1
    }

    /// Gives an amount the decimals that its currency has in the proof.
    fn padded(&self, amount: Amount, currency: Currency) -> Result<Amount> {
        let mut proofs = self.matching.summary.proofs.iter();
        match proofs.find(|proof| proof.currency == currency) {
            Some(proof) => amount.plus(Amount::new(0, proof.remainder.amount.scale())),
            None => Ok(amount),
        }
    }

    /// Returns an item's party and its description, or else the first text that it has.
    fn details_of(&self, item: &Item) -> String {
        let party = self.matching.plan.party_text(item.side);
        let party = party.filter(|position| *position != DESCRIPTION_TEXT);
        let party = party.and_then(|position| item.texts().nth(position));
        let mut texts = vec![party.unwrap_or_default(), item.description()];
        texts.retain(|text| !text.is_empty());
        texts.dedup();
        if texts.is_empty() {
            texts.extend(item.other_texts().find(|text| !text.is_empty()));
        }
        String::from_utf8_lossy(&texts.join(&b", "[..])).into_owned()
    }
}

/// Joins the texts that are not empty.
fn joined(texts: &[&str], separator: &str) -> String {
    let mut texts = texts.to_vec();
    texts.retain(|text| !text.is_empty());
    texts.join(separator)
}

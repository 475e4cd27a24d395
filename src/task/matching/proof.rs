//! A match's figures in words.

use super::columns::ColumnRole;
use super::side::ItemSide;
use super::{MatchSide, MatchStatus, MatchSummary};
use crate::report::Section;
use crate::table::standing_clause;
use crate::task::{Fact, Figures, fact};
use crate::value::Totals;
use crate::value::words::{counted, grouped, listed};

/// Each front end adds its own way to flip them.
pub(crate) const FLIPPED_SIGNS_WARNING: &str =
    "The files agree far better with one side's signs flipped.";

impl MatchSummary {
    /// Returns the result in one sentence.
    pub fn headline(&self) -> String {
        let all_rows: u64 = self.rows.values().sum();
        if self.differences() == 0 {
            let rows = counted(all_rows, "row");
            return match standing_clause(&self.concerns()) {
                Some(concerns) => format!("What was read is matched ({rows}), but {concerns}"),
                None => format!("Everything is matched: {rows}"),
            };
        }
        let mut left = Vec::new();
        for (count, noun) in [
            (self.rows[&MatchStatus::Open], "open item"),
            (self.suggestions, "suggestion"),
            (self.amount_breaks, "amount break"),
        ] {
            if count > 0 {
                left.push(counted(count, noun));
            }
        }
        let matched_rows = all_rows - self.open_rows() - self.rows[&MatchStatus::AmountBreak];
        format!(
            "{} of {} are matched; {} left",
            grouped(matched_rows),
            counted(all_rows, "row"),
            listed(&left)
        )
    }

    /// Returns the proof in one line.
    pub fn proof(&self) -> String {
        format!(
            "Difference {} = open at the bank {}, less open in the ledger {}, \
             plus {} within matches; unexplained: {}.",
            self.difference.brief(),
            self.side(ItemSide::Bank).open_sum.brief(),
            self.side(ItemSide::Ledger).open_sum.brief(),
            self.within_matches.brief(),
            self.unexplained.brief(),
        )
    }

    /// Returns the proof in full, followed by the figures of each side.
    pub(crate) fn proof_sections(&self) -> Vec<Section> {
        let open_at_bank = &self.side(ItemSide::Bank).open_sum;
        let open_in_ledger = &self.side(ItemSide::Ledger).open_sum;
        let less_open_in_ledger = Totals::default().minus(open_in_ledger).unwrap_or_default();
        let mut sections = vec![Section {
            title: "Proof".into(),
            facts: vec![
                fact("Bank less ledger", self.difference.brief()),
                fact("Open at the bank", open_at_bank.brief()),
                fact("Less open in the ledger", less_open_in_ledger.brief()),
                fact("Within matches", self.within_matches.brief()),
                fact("Unexplained", self.unexplained.brief()),
            ],
        }];
        for side in ItemSide::BOTH {
            sections.push(Section {
                title: side.title().into(),
                facts: facts_of(self.side(side)),
            });
        }
        sections
    }

    /// Returns a sentence for each source that says which columns were taken for what.
    pub(super) fn column_sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for side in &self.sources {
            let mut uses = Vec::new();
            for role in ColumnRole::ALL {
                if let Some(column) = side.columns.get(role.name()) {
                    uses.push(format!("{} from {column}", role.name()));
                }
            }
            let uses = uses.join(", the ");
            sentences.push(format!("{} gave the {uses}.", side.read.name));
        }
        sentences
    }

    /// Returns a sentence for each thing that may have spoilt the result.
    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.agrees_better_flipped {
            warnings.push(FLIPPED_SIGNS_WARNING.to_owned());
        }
        if let Some(warning) = self.broken_decisions_warning() {
            warnings.push(warning);
        }
        warnings
    }

    pub(crate) fn broken_decisions_warning(&self) -> Option<String> {
        if self.broken_decisions == 0 {
            return None;
        }
        Some(format!(
            "Matches by hand that have lost a row, and were not made: {}.",
            grouped(self.broken_decisions)
        ))
    }
}

fn facts_of(side: &MatchSide) -> Vec<Fact> {
    let mut facts = Vec::new();
    if let Some(balance) = side.read.opening_balance {
        facts.push(fact("Opening balance", balance.grouped()));
    }
    // Between the balances stand the file's own rows, without the carried items.
    let own_rows = counted(side.read.rows - side.carried_rows, "row");
    let own_sum = side.sum().minus(&side.carried_sum).unwrap_or_default();
    facts.push(fact(&own_rows, own_sum.brief()));
    if let Some(balance) = side.read.closing_balance {
        facts.push(fact("Closing balance", balance.grouped()));
    }
    if side.carried_rows > 0 {
        let label = format!("{} carried", counted(side.carried_rows, "item"));
        facts.push(fact(&label, side.carried_sum.brief()));
    }
    facts.push(fact("Open, money in", side.open_in.brief()));
    facts.push(fact("Open, money out", side.open_out.brief()));
    facts
}

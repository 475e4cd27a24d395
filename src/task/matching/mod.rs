//! Matches a bank statement to a ledger that shares no key with it.
//!
//! ```text
//! intake ─ rules ─ itemised ─ references ─ learning ─ amounts ─ references again ─ leftovers
//! ```
//!
//! Each row becomes an [`item::Item`]. A stage groups the items that are still open by what its
//! passes need to see together, so that only one such group at a time has to fit in memory. What a
//! stage cannot match goes on to the next, and what the last one leaves is open.
//!
//! A *book* is one currency of one account. Only the items of one book ever match.

mod amount_set;
mod books;
#[cfg(feature = "gui")]
pub(crate) mod browse;
mod carry;
mod closing;
mod columns;
mod decisions;
mod definition;
mod duplicates;
mod evidence;
mod fields;
mod findings;
mod groups;
mod hashes;
mod intake;
mod item;
mod itemised;
mod leftovers;
mod lessons;
mod lost;
mod names;
mod options;
mod papers;

mod postings;
mod proof;
mod reading_plan;
mod reason;
mod references;
mod report_rows;
mod results;
mod rules;
mod run;
mod same_amount;
mod sentences;
mod sets;
mod side;
mod signs;
mod stages;
mod status;

mod summary;
mod tally;
#[cfg(feature = "gui")]
mod teaching;
#[cfg(test)]
mod tests;
mod texts;
mod trail;
#[cfg(feature = "gui")]
mod wording;

use std::sync::Arc;

pub use closing::{TypedBalance, TypedBalances};
pub use columns::MatchColumns;
pub(crate) use decisions::Decisions;
pub use lost::LostDecision;
pub use options::{Match, Pass};
pub(crate) use proof::ROWS_ONLY_REMARK;
pub use rules::{CategoryRule, ColumnPair, Direction, MatchRule, RuleGrouping, RuleSide};
pub(crate) use sentences::FLIPPED_SIGNS_WARNING;
pub use status::MatchStatus;
pub use summary::{AgeBand, Closing, MatchSide, MatchSummary};
#[cfg(feature = "gui")]
pub(crate) use {
    books::BookSample,
    columns::{ColumnRole, NO_COLUMN},
    decisions::Note,
    lessons::Lesson,
    options::MOST_DAYS,
    proof::{Figure, Names, Proof},
    reason::delay_in_words,
    side::{ItemSide, PerSide},
};

use crate::engine::{Classes, Store, View};
use item::Item;
use reading_plan::ReadingPlan;
use rules::Categories;

/// A finished match.
pub(crate) struct Matching {
    pub summary: MatchSummary,
    /// The decisions that this run has followed, with the notes of the carried items.
    pub decisions: Decisions,
    /// How many matches or suggestions each of the job's rules has made.
    #[cfg_attr(not(feature = "gui"), expect(dead_code))]
    pub matches_by_rule: Vec<u64>,
    plan: ReadingPlan,
    categories: Categories,
    /// Each match, and each open item, is one group. The most urgent come first.
    store: Arc<Store>,
    /// The most cells that any row has beyond its source's columns.
    extra_cells: usize,
    #[cfg(feature = "gui")]
    basis: browse::Basis,
}

impl Matching {
    fn view(&self, classes: Classes) -> View {
        View::new(self.store.clone(), classes)
    }

    /// Returns the category that a rule gives an item. It is empty unless the item counts as open.
    fn category_by_rule(&self, item: &Item, status: MatchStatus) -> &str {
        if !status.counts_as_open() {
            return "";
        }
        self.categories.of(item).unwrap_or_default()
    }
}

//! The rows of a match's report.
//!
//! Beside its own cells, each row has its date and its signed amount in one fixed notation. That
//! is what lets a report be carried into the next month.

use super::item::Item;
use super::results::ResultGroup;
use super::{Decisions, MatchStatus, Matching};
use crate::engine::Group;
use crate::error::Result;
use crate::format::Splitter;
use crate::report::{Holds, Report, RowWriter, SourceColumns};
use crate::value::{Currency, DateOrder, Decimal, write_iso_day};

/// The names of the report's own columns. Carrying finds them by these, so they must never change.
pub mod column_names {
    pub const STATUS: &str = "status";
    pub const MATCH: &str = "match";
    pub const SOURCE: &str = "source";
    pub const LINE: &str = "line";
    pub const PASS: &str = "match_pass";
    pub const DATE: &str = "match_date";
    pub const AMOUNT: &str = "match_amount";
    pub const CURRENCY: &str = "match_currency";
    pub const CATEGORY: &str = "match_category";
    pub const NOTE: &str = "match_note";
    pub const CARRIED: &str = "match_carried";
    pub const WHY: &str = "match_why";
    pub const RIVALS: &str = "match_rivals";
}

/// Stands in place of `yes` for a carried item that is what an earlier match differed by.
pub const CARRIED_DIFFERENCE: &str = "difference";

/// With this many decimals, `1.234` could be read back as a thousand and more.
const AMBIGUOUS_DECIMALS: u8 = 3;
/// Room for any date or amount, so that the buffer for them never grows.
const VALUE_BYTES: usize = 48;

pub struct MatchRows<'a> {
    matching: &'a Matching,
    source_columns: SourceColumns<'a>,
    decisions: Decisions,
    has_currency: bool,
    has_notes: bool,
    has_carried: bool,
}

impl<'a> MatchRows<'a> {
    /// `newer` has the notes that were written since the run.
    pub fn new(matching: &'a Matching, newer: &Decisions) -> MatchRows<'a> {
        let summary = &matching.summary;
        let decisions = matching.decisions.with_notes_of(newer);
        let mut totals = summary.difference.iter();
        let states_currency = totals.any(|(currency, _)| currency != Currency::UNSTATED);
        MatchRows {
            matching,
            source_columns: SourceColumns::new(&matching.plan.schema, matching.extra_cells),
            has_currency: states_currency,
            has_notes: decisions.has_notes() || !matching.categories.is_empty(),
            has_carried: summary.sources.iter().any(|side| side.carried_rows > 0),
            decisions,
        }
    }

    /// Writes the columns after the pass that this report has.
    fn write_optional_columns(
        &self,
        item: &Item,
        status: MatchStatus,
        buffer: &mut Vec<u8>,
        out: &mut dyn RowWriter,
    ) {
        write_date(item, buffer, out);
        write_amount(item, buffer, out);
        if self.has_currency {
            out.text(item.currency().as_str());
        }
        if self.has_notes {
            let (category, note) = match self.decisions.note(&item.name()) {
                Some(own) => (own.category.as_str(), own.note.as_str()),
                None => (self.matching.category_by_rule(item, status), ""),
            };
            out.text(category);
            out.text(note);
        }
        if self.has_carried {
            out.text(match (item.is_difference(), item.is_carried()) {
                (true, _) => CARRIED_DIFFERENCE,
                (false, true) => "yes",
                (false, false) => "",
            });
        }
    }
}

impl Report for MatchRows<'_> {
    fn header(&self) -> Vec<String> {
        use column_names::*;
        let mut after = vec![PASS, DATE, AMOUNT];
        if self.has_currency {
            after.push(CURRENCY);
        }
        if self.has_notes {
            after.extend([CATEGORY, NOTE]);
        }
        if self.has_carried {
            after.push(CARRIED);
        }
        after.extend([WHY, RIVALS]);
        let after: Vec<String> = after.into_iter().map(String::from).collect();
        let before = [STATUS, MATCH, SOURCE, LINE];
        self.source_columns.header(&before, &after)
    }

    fn rows(&self, group: &Group, splitter: &mut Splitter, out: &mut dyn RowWriter) -> Result<()> {
        let group = ResultGroup::new(group);
        let mut buffer = Vec::with_capacity(VALUE_BYTES);
        let why_and_rivals = group.why_and_rivals();
        group.each_item(|item| {
            let source = item.side.source();
            out.text(group.status().as_str());
            match group.match_number() {
                Some(number) => out.count(number),
                None => out.text(""),
            }
            out.count(source as u64 + 1);
            out.count(item.row().line);
            let cells = self.matching.plan.cells_of(&item, splitter);
            self.source_columns.write(source, &cells, &[], out);
            out.text(group.matched_by().words());
            self.write_optional_columns(&item, group.status(), &mut buffer, out);
            for text in why_and_rivals {
                out.text(text);
            }
            out.end_row()
        })
    }
}

fn write_date(item: &Item, buffer: &mut Vec<u8>, out: &mut dyn RowWriter) {
    buffer.clear();
    if let Some(date) = item.date() {
        write_iso_day(date, buffer);
    }
    out.cell(buffer, Holds::Date(DateOrder::Ymd), false);
}

fn write_amount(item: &Item, buffer: &mut Vec<u8>, out: &mut dyn RowWriter) {
    buffer.clear();
    item.amount.write(buffer);
    if item.amount.scale() == AMBIGUOUS_DECIMALS {
        buffer.push(b'0');
    }
    out.cell(buffer, Holds::Amount(Decimal::Point), false);
}

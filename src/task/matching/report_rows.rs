//! The rows of a match. Each also has its date and signed amount in one spelling, which is what
//! lets a report be carried into the next month.

use crate::engine::Group;
use crate::error::Result;
use crate::format::Splitter;
use crate::report::{Holds, Report, RowWriter, SourceColumns};
use crate::task::matching::{Decisions, Found, Matching};
use crate::value::{DateOrder, Decimal};

pub struct MatchRows<'a> {
    matching: &'a Matching,
    columns: SourceColumns<'a>,
    decisions: Decisions,
    /// Which of [`Found::COLUMNS`] have anything to say.
    added: [bool; 7],
}

impl<'a> MatchRows<'a> {
    /// `newer` has the notes that were written since the run. A page cannot be carried, and
    /// prints better without the columns for that.
    pub fn new(matching: &'a Matching, newer: &Decisions, for_page: bool) -> MatchRows<'a> {
        let (decisions, summary) = (matching.decisions.with_notes_of(newer), &matching.summary);
        let has_currency = summary
            .difference
            .iter()
            .any(|(currency, _)| currency != Default::default());
        let (has_notes, carries) = (
            decisions.has_notes(),
            summary.sources.iter().any(|side| side.carried_rows > 0),
        );
        let added = [
            true,
            !for_page,
            !for_page,
            has_currency && !for_page,
            has_notes,
            has_notes,
            carries,
        ];
        MatchRows {
            matching,
            columns: SourceColumns::new(&matching.schema, matching.overflow),
            decisions,
            added,
        }
    }
}

impl Report for MatchRows<'_> {
    fn header(&self) -> Vec<String> {
        let added = Found::COLUMNS
            .iter()
            .zip(self.added)
            .filter(|(_, is_shown)| *is_shown)
            .map(|(name, _)| name.to_string());
        self.columns.header(
            &["status", "match", "source", "line"],
            &added.collect::<Vec<_>>(),
        )
    }

    fn rows(&self, group: &Group, splitter: &mut Splitter, out: &mut dyn RowWriter) -> Result<()> {
        let (found, mut text) = (Found(group), Vec::with_capacity(48));
        let [_, has_values, _, has_currency, has_notes, _, carries] = self.added;
        found.each(|item| {
            let (source, (_, line)) = (usize::from(item.side), item.row());
            out.text(found.status().as_str());
            match found.number() {
                Some(number) => out.count(number),
                None => out.text(""),
            }
            out.count(source as u64 + 1);
            out.count(line);
            self.columns
                .write(source, &self.matching.cells(&item, splitter), &[], out);
            out.text(found.way());
            if has_values {
                text.clear();
                if let Some(date) = item.date() {
                    let _ =
                        jiff::fmt::temporal::DateTimePrinter::new().print_date(&date, &mut text);
                }
                out.cell(&text, Holds::Date(DateOrder::Ymd), false);
                text.clear();
                item.amount.write(&mut text);
                // Read again, `1.234` could be a thousand and more.
                text.extend((item.amount.parts().1 == 3).then_some(b'0'));
                out.cell(&text, Holds::Amount(Decimal::Point), false);
            }
            if has_currency {
                out.text(item.currency().as_str());
            }
            if has_notes {
                let note = self
                    .decisions
                    .note(&item.name())
                    .cloned()
                    .unwrap_or_default();
                [note.category, note.note]
                    .iter()
                    .for_each(|text| out.text(text));
            }
            if carries {
                out.text(if item.is_carried() { "yes" } else { "" });
            }
            out.end_row()
        })
    }
}

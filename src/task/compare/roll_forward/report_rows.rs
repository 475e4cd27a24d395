//! The rows of a roll-forward's reports: one for each key and currency.

use super::RollForwardTotals;
use super::judge::verdict;
use crate::engine::{Group, View};
use crate::error::Result;
use crate::format::Splitter;
use crate::report::{Format, Holds, Report, RowWriter, SourceColumns, source_heading};
use crate::task::compare::notes::Note;
use crate::task::compare::{Comparison, Details, Notes, Status};
use crate::value::{Amount, Currency, Decimal};

/// Turns a roll-forward's keys into the rows of a report.
pub struct AccountRows<'a> {
    comparison: &'a Comparison,
    columns: SourceColumns<'a>,
    /// The positions of the key's columns among the schema's shown ones.
    key_columns: Vec<usize>,
    has_currencies: bool,
    /// Whether a key that differs also has rows for its currencies that do not.
    has_equal_rows: bool,
    is_for_people: bool,
    notes: &'a Notes,
}

impl<'a> AccountRows<'a> {
    /// Returns the report for the keys of `view`.
    pub fn new(
        comparison: &'a Comparison,
        view: &View,
        format: Format,
        notes: &'a Notes,
    ) -> AccountRows<'a> {
        let schema = &comparison.schema;
        let mut key_columns = Vec::new();
        for paired in &schema.key {
            let mut shown = schema.shown.iter();
            key_columns.extend(shown.position(|column| column.paired == Some(*paired)));
        }
        AccountRows {
            comparison,
            columns: SourceColumns::new(schema, 0),
            key_columns,
            has_currencies: schema
                .sum
                .is_some_and(|sum| schema.columns[sum].compares_currency),
            has_equal_rows: view.classes.has(Status::Equal.class()),
            is_for_people: format.is_for_review(),
            notes,
        }
    }

    /// Returns the names of the columns that it adds: the first goes before the key's.
    fn added_names(&self) -> Vec<&'static str> {
        let mut names = vec!["Status"];
        if self.has_currencies {
            names.push("Currency");
        }
        names.extend(["Opening", "Movements", "Expected", "Closing"]);
        names.extend(["Difference", "Hint"]);
        if !self.notes.is_empty() {
            names.extend(["Reviewed", "Note"]);
        }
        names
    }

    fn write_status(&self, status: Status, out: &mut dyn RowWriter) {
        if self.is_for_people {
            out.text(&self.comparison.summary.label(status));
        } else {
            out.text(status.as_str());
        }
    }

    fn write_key(
        &self,
        group: &Group,
        splitter: &mut Splitter,
        out: &mut dyn RowWriter,
    ) -> Result<()> {
        group.with_first_row(|source, row| {
            let row_format = self.comparison.schema.sides[source].row_format;
            let cells = splitter.split(row.bytes, row_format);
            for shown in &self.key_columns {
                self.columns.write_cell(source, *shown, &cells, &[], out);
            }
            Ok(())
        })
    }

    fn write_figures(
        &self,
        totals: &RollForwardTotals,
        currency: Currency,
        out: &mut dyn RowWriter,
    ) {
        if self.has_currencies {
            out.text(currency.as_str());
        }
        write_amount(totals.opening.get(currency), false, out);
        write_amount(totals.movements.get(currency), false, out);
        write_amount(totals.expected.get(currency), false, out);
        write_amount(totals.closing.get(currency), false, out);
    }

    /// Returns the hint for one currency, in which a movement in another has no part.
    fn hint(&self, group: &Group, details: &Details, currency: Currency) -> String {
        let mut details = details.clone();
        details
            .suspect
            .take_if(|suspect| suspect.money.currency != currency);
        self.comparison.roll_forward_hint(group.key, &details)
    }

    fn write_note(&self, note: &Note, out: &mut dyn RowWriter) {
        if self.notes.is_empty() {
            return;
        }
        out.text(match (note.is_reviewed, self.is_for_people) {
            (true, true) => "Yes",
            (true, false) => "yes",
            (false, true) => "No",
            (false, false) => "",
        });
        out.text(&note.text);
    }
}

impl Report for AccountRows<'_> {
    fn header(&self) -> Vec<String> {
        let added_names = self.added_names();
        let mut header = Vec::new();
        for name in &added_names {
            if self.is_for_people {
                header.push((*name).to_owned());
            } else {
                header.push(name.to_lowercase());
            }
        }
        let shown = &self.comparison.schema.shown;
        let heading = |position: &usize| source_heading(&shown[*position].name, &added_names);
        header.splice(1..1, self.key_columns.iter().map(heading));
        header
    }

    fn naming_columns(&self) -> usize {
        if self.is_for_people {
            1 + self.key_columns.len()
        } else {
            0
        }
    }

    fn rows(&self, group: &Group, splitter: &mut Splitter, out: &mut dyn RowWriter) -> Result<()> {
        let details = Details::read(group.details);
        let totals = RollForwardTotals::of(&details.totals)?;
        let note = self.notes.get(self.comparison, group)?;
        let tolerance = self.comparison.options.roll_forward_tolerance();
        let mut differences: Vec<_> = totals.expected.minus(&totals.closing)?.iter().collect();
        // A key whose amounts are all blank has no currency, but still has its row.
        if differences.is_empty() {
            differences.push(Default::default());
        }
        for (currency, difference) in differences {
            let status = verdict(difference, tolerance);
            if status == Status::Equal && !self.has_equal_rows {
                continue;
            }
            self.write_status(status, out);
            self.write_key(group, splitter, out)?;
            self.write_figures(&totals, currency, out);
            write_amount(difference, status == Status::Changed, out);
            if status == Status::Equal {
                out.text("");
            } else {
                out.text(&self.hint(group, &details, currency));
            }
            self.write_note(&note, out);
            out.end_row()?;
        }
        Ok(())
    }
}

fn write_amount(amount: Amount, is_changed: bool, out: &mut dyn RowWriter) {
    let holds = Holds::Amount(Decimal::Point);
    out.cell(amount.to_string().as_bytes(), holds, is_changed);
}

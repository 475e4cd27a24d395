//! The rows of a comparison's report: one for each source row that it reports.

use crate::engine::{Group, Line};
use crate::error::Result;
use crate::format::Splitter;
use crate::report::{Holds, Report, RowWriter, SourceColumns};
use crate::task::compare::{Comparison, Details, Notes, Status, changed_columns};
use crate::value::{Decimal, Totals};

pub struct CompareRows<'a> {
    comparison: &'a Comparison,
    columns: SourceColumns<'a>,
    /// The rows that cancel are written too.
    all: bool,
    notes: &'a Notes,
}

impl<'a> CompareRows<'a> {
    pub fn new(comparison: &'a Comparison, all: bool, notes: &'a Notes) -> CompareRows<'a> {
        CompareRows {
            comparison,
            columns: SourceColumns::new(&comparison.schema, comparison.overflow),
            all,
            notes,
        }
    }

    fn total_names(&self) -> Vec<String> {
        let schema = &self.comparison.schema;
        let totals = (1..=schema.sides.len()).map(|source| format!("key_total_{source}"));
        totals
            .chain(["key_difference".to_owned()])
            .filter(|_| schema.sum.is_some())
            .collect()
    }
}

impl Report for CompareRows<'_> {
    fn header(&self) -> Vec<String> {
        let noted = if self.notes.is_empty() {
            Vec::new()
        } else {
            vec!["reviewed".to_owned(), "note".to_owned()]
        };
        self.columns.header(
            &["status", "source", "line"],
            &[vec!["changed".to_owned()], self.total_names(), noted].concat(),
        )
    }

    fn rows(&self, group: &Group, splitter: &mut Splitter, out: &mut dyn RowWriter) -> Result<()> {
        let (schema, grouped) = (&self.comparison.schema, self.comparison.options.group);
        // A key's totals stand on its first row only, so that their column adds up.
        let mut totals = Vec::new();
        if schema.sum.is_some() {
            let details = Details::read(group.details);
            let difference = details.difference()?;
            totals = details
                .totals
                .iter()
                .chain(&difference)
                .map(total_cell)
                .collect();
        }
        let noted = (!self.notes.is_empty())
            .then(|| self.notes.get(schema, group))
            .transpose()?;
        let (mut changed, mut names) = (Vec::new(), String::new());
        let mut write = |line: Line, only: Option<usize>| {
            let status = Status::ALL[usize::from(line.class)];
            if status == Status::Equal && !self.all {
                return Ok(());
            }
            changed.clear();
            changed.extend(changed_columns(line.note));
            names.clear();
            changed.iter().for_each(|column| {
                names.extend([
                    if names.is_empty() { "" } else { ", " },
                    schema.column_name(*column),
                ])
            });
            for (source, row) in line
                .rows()
                .filter(|(source, _)| only.is_none_or(|only| only == *source))
            {
                out.text(if grouped { "grouped" } else { status.as_str() });
                out.count(source as u64 + 1);
                out.count(row.line);
                self.columns.write(
                    source,
                    &splitter.split(row.bytes, schema.sides[source].row_format),
                    &changed,
                    out,
                );
                out.text(&names);
                totals.iter_mut().for_each(|total| {
                    out.cell(
                        std::mem::take(total).as_bytes(),
                        Holds::Amount(Decimal::Point),
                        false,
                    )
                });
                noted
                    .into_iter()
                    .flat_map(|(reviewed, note)| [if reviewed { "yes" } else { "" }, note])
                    .for_each(|text| out.text(text));
                out.end_row()?;
            }
            Ok(())
        };
        match grouped {
            true => (0..schema.sides.len())
                .try_for_each(|source| group.each_line(|line| write(line, Some(source)))),
            false => group.each_line(|line| write(line, None)),
        }
    }
}

fn total_cell(totals: &Totals) -> String {
    totals
        .single()
        .map_or_else(|| totals.to_string(), |total| total.to_string())
}

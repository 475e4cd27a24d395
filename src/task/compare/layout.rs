//! The columns of a comparison's workbook and page, and what they are called.

use super::Comparison;
use crate::reading::Kind;
use crate::report::source_heading;
use crate::schema::{ReportColumn, Schema};

/// A sheet has no more columns than this.
const MOST_COLUMNS: usize = 16_384;

/// What stands in one column. `shown` is a position among the schema's shown columns, and `paired`
/// one among its paired columns.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Status,
    /// The names of the columns that differ, and of the sources that lack the row.
    Changes,
    /// A cell that all the rows on a line share.
    Shared {
        shown: usize,
    },
    OfSource {
        shown: usize,
        source: usize,
    },
    /// The first source's amount less that of `source`.
    Difference {
        paired: usize,
        source: usize,
    },
    /// The cells beyond the columns of a source's header.
    ExtraCells {
        source: usize,
    },
    KeyTotal {
        source: usize,
    },
    /// The key's total in the first source less that in `source`.
    KeyDifference {
        source: usize,
    },
    LineIn {
        source: usize,
    },
    /// The source of a row that stands alone.
    File,
    /// Its line in that source.
    Line,
    Reviewed,
    Note,
}

/// The columns, from left to right.
pub struct Layout {
    pub fields: Vec<Field>,
    /// Whether paired rows share a line. If not, each source's row has a line of its own.
    pub is_side_by_side: bool,
    /// How many of the first fields are the status and the key.
    pub naming_fields: usize,
    pub has_key_totals: bool,
}

impl Layout {
    pub fn of(comparison: &Comparison, has_notes: bool) -> Layout {
        // Rows that are only grouped or added up have no partners to stand beside.
        let has_partners = !comparison.options.group && !comparison.options.by_total;
        let layout = Layout::new(comparison, has_partners, has_notes);
        if layout.fields.len() > MOST_COLUMNS {
            return Layout::new(comparison, false, has_notes);
        }
        layout
    }

    fn new(comparison: &Comparison, is_side_by_side: bool, has_notes: bool) -> Layout {
        let schema = &comparison.schema;
        let sources = 0..schema.sides.len();
        let (key, others): (Vec<usize>, Vec<usize>) = (0..schema.shown.len())
            .partition(|shown| !schema.whole_row && is_among(&schema.shown[*shown], &schema.key));

        let mut fields = vec![Field::Status];
        fields.extend(key.into_iter().map(|shown| Field::Shared { shown }));
        let naming_fields = fields.len();
        let mut rest = Vec::new();
        if is_side_by_side {
            let has_changes = comparison.counts.changed.iter().any(|keys| *keys > 0);
            if has_changes || sources.len() > 2 {
                fields.push(Field::Changes);
            }
            // What differs comes first, so that it is in sight however wide the table is.
            let (changed, unchanged): (Vec<usize>, Vec<usize>) = others
                .into_iter()
                .partition(|shown| is_of_interest(comparison, &schema.shown[*shown]));
            add_side_by_side(schema, &changed, &mut fields);
            for shown in unchanged {
                add_unchanged(schema, shown, &mut rest);
            }
        } else {
            rest.extend([Field::File, Field::Line]);
            rest.extend(others.into_iter().map(|shown| Field::Shared { shown }));
        }
        // Where each key has one row a file, its totals would only repeat its amounts. But an
        // amount that is worked out from debit and credit may have no column of its own.
        let has_key_totals = schema.sum.is_some_and(|paired| {
            let is_shown = fields.contains(&Field::Difference { paired, source: 1 });
            !is_shown || comparison.has_repeated_keys()
        });
        if has_key_totals {
            fields.extend(sources.clone().map(|source| Field::KeyTotal { source }));
            for source in 1..sources.end {
                fields.push(Field::KeyDifference { source });
            }
        }
        fields.extend(rest);
        if comparison.overflow > 0 {
            fields.extend(sources.clone().map(|source| Field::ExtraCells { source }));
        }
        if is_side_by_side {
            fields.extend(sources.map(|source| Field::LineIn { source }));
        }
        if has_notes {
            fields.extend([Field::Reviewed, Field::Note]);
        }
        Layout {
            fields,
            is_side_by_side,
            naming_fields,
            has_key_totals,
        }
    }

    pub fn headings(&self, schema: &Schema) -> Vec<String> {
        let mut added_names = Vec::new();
        for field in &self.fields {
            if let Some(name) = field.fixed_name() {
                added_names.push(name);
            }
        }
        let heading = |field: &Field| field.heading(schema, &added_names);
        self.fields.iter().map(heading).collect()
    }
}

impl Field {
    /// Returns its heading, if that is the same in every report.
    fn fixed_name(self) -> Option<&'static str> {
        match self {
            Field::Status => Some("Status"),
            Field::Changes => Some("What changed"),
            Field::File => Some("File"),
            Field::Line => Some("Line"),
            Field::Reviewed => Some("Reviewed"),
            Field::Note => Some("Note"),
            _ => None,
        }
    }

    fn heading(self, schema: &Schema, added_names: &[&str]) -> String {
        let file = |source: usize| &schema.sides[source].name;
        let less = |source: usize| format!("{} less {}", file(0), file(source));
        match self {
            Field::Shared { shown } => source_heading(&schema.shown[shown].name, added_names),
            Field::OfSource { shown, source } => {
                format!("{} in {}", schema.shown[shown].name, file(source))
            }
            Field::Difference { paired, source } => {
                let name = schema.column_name(paired);
                format!("Difference in {name}: {}", less(source))
            }
            Field::ExtraCells { source } => format!("Extra cells in {}", file(source)),
            Field::KeyTotal { source } => format!("Total in {}", file(source)),
            Field::KeyDifference { source } => format!("Difference in total: {}", less(source)),
            Field::LineIn { source } => format!("Line in {}", file(source)),
            _ => self.fixed_name().unwrap_or_default().to_owned(),
        }
    }
}

fn is_among(column: &ReportColumn, positions: &[usize]) -> bool {
    column
        .paired
        .is_some_and(|paired| positions.contains(&paired))
}

/// Returns whether a column differs somewhere, or is the one that is added up.
fn is_of_interest(comparison: &Comparison, column: &ReportColumn) -> bool {
    column.paired.is_some_and(|paired| {
        comparison.counts.changed[paired] > 0 || comparison.schema.sum == Some(paired)
    })
}

/// Adds each source's cell of these columns, and after an amount its differences.
fn add_side_by_side(schema: &Schema, columns: &[usize], fields: &mut Vec<Field>) {
    for (index, &shown) in columns.iter().enumerate() {
        add_each_source(schema, shown, fields);
        let Some(paired) = schema.shown[shown].paired else {
            continue;
        };
        let column = &schema.columns[paired];
        // Debit and credit are two columns of one amount, whose difference follows the last.
        let is_last_part = columns[index + 1..]
            .iter()
            .all(|later| schema.shown[*later].paired != Some(paired));
        if column.kind == Kind::Amount && !column.is_identifier && is_last_part {
            for source in 1..schema.sides.len() {
                fields.push(Field::Difference { paired, source });
            }
        }
    }
}

/// Adds a column in which no difference was found. If it was not compared it may still have some,
/// so then no source's cell can stand for the others.
fn add_unchanged(schema: &Schema, shown: usize, fields: &mut Vec<Field>) {
    let column = &schema.shown[shown];
    let was_compared = is_among(column, &schema.compared) || is_among(column, &schema.key);
    if was_compared || column.cells.iter().flatten().count() == 1 {
        fields.push(Field::Shared { shown });
    } else {
        add_each_source(schema, shown, fields);
    }
}

fn add_each_source(schema: &Schema, shown: usize, fields: &mut Vec<Field>) {
    for (source, position) in schema.shown[shown].cells.iter().enumerate() {
        if position.is_some() {
            fields.push(Field::OfSource { shown, source });
        }
    }
}

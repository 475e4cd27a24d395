//! A result as rows of cells, which each report format writes in its own way.

use crate::engine::Group;
use crate::error::Result;
use crate::format::{CellType, Cells, RowFormat, Splitter};
use crate::reading::Kind;
use crate::schema::Schema;
use crate::value::text::fold_name;
use crate::value::{DateOrder, Decimal};

/// What a cell holds, for formats that tell numbers from text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Holds {
    Text,
    /// A line or source number.
    Count,
    Amount(Decimal),
    Date(DateOrder),
}

impl Holds {
    /// Returns the same with the notation that a cell's format declares, if it declares one.
    pub fn declared(self, cell_type: CellType) -> Holds {
        match (self, cell_type) {
            (Holds::Amount(_), CellType::Amount(decimal)) => Holds::Amount(decimal),
            (Holds::Date(_), CellType::Date(order)) => Holds::Date(order),
            _ => self,
        }
    }
}

pub trait RowWriter {
    fn cell(&mut self, text: &[u8], holds: Holds, changed: bool);

    fn end_row(&mut self) -> Result<()>;

    /// A shortcut: takes all cells of a row with commas at once and says so, or does nothing.
    fn whole_row(&mut self, _cells: &Cells) -> bool {
        false
    }

    fn count(&mut self, count: u64) {
        self.cell(
            itoa::Buffer::new().format(count).as_bytes(),
            Holds::Count,
            false,
        );
    }

    fn text(&mut self, text: &str) {
        self.cell(text.as_bytes(), Holds::Text, false);
    }
}

pub trait Report: Sync {
    /// Empty if the rows stand without one.
    fn header(&self) -> Vec<String>;

    fn rows(&self, group: &Group, splitter: &mut Splitter, out: &mut dyn RowWriter) -> Result<()>;
}

/// Its position, what it holds, and the compared column that it belongs to.
type SourceCell = (Option<usize>, Holds, Option<usize>);

/// The sources' own columns in a report.
pub struct SourceColumns<'a> {
    schema: &'a Schema,
    /// By source and column.
    cells: Vec<Vec<SourceCell>>,
    overflow: usize,
    /// For each source, whether the report has just its columns, in its order and with its delimiter.
    as_in_source: Vec<bool>,
}

impl<'a> SourceColumns<'a> {
    pub fn new(schema: &'a Schema, overflow: usize) -> SourceColumns<'a> {
        let holds = |source: usize, cell: Option<usize>, paired: usize| {
            let (column, field) = (
                &schema.columns[paired],
                schema.columns[paired].fields[source].as_ref()?,
            );
            let is_direction = matches!(field.value_cells, crate::reading::ValueCells::Directed { direction, .. } if Some(direction) == cell);
            match column.kind {
                _ if !schema.whole_row
                    && schema.key.contains(&paired)
                    && schema.sum != Some(paired) =>
                {
                    None
                }
                Kind::Amount if !is_direction && !column.is_identifier => {
                    Some(Holds::Amount(field.notation.decimal))
                }
                Kind::Date if field.doubt.is_none() => Some(Holds::Date(field.notation.order)),
                _ => None,
            }
        };
        let of_source = |source: usize| {
            let cell = |shown: &crate::schema::ReportColumn| {
                (
                    shown.cells[source],
                    shown
                        .paired
                        .and_then(|at| holds(source, shown.cells[source], at))
                        .unwrap_or(Holds::Text),
                    shown.paired,
                )
            };
            schema.shown.iter().map(cell).collect()
        };
        let as_in_source = schema.sides.iter().enumerate().map(|(source, side)| {
            let in_order = schema
                .shown
                .iter()
                .map(|shown| shown.cells[source])
                .eq((0..side.width).map(Some));
            in_order && overflow == 0 && side.row_format == RowFormat::COMMAS
        });
        SourceColumns {
            schema,
            cells: (0..schema.sides.len()).map(of_source).collect(),
            overflow,
            as_in_source: as_in_source.collect(),
        }
    }

    /// Their names between the report's own, which keep theirs in a clash.
    pub fn header(&self, before: &[&str], after: &[String]) -> Vec<String> {
        let added: Vec<_> = before
            .iter()
            .copied()
            .chain(after.iter().map(String::as_str))
            .map(fold_name)
            .collect();
        let own = self.schema.shown.iter().map(|shown| {
            if added.contains(&fold_name(&shown.name)) {
                format!("{} (source)", shown.name)
            } else {
                shown.name.clone()
            }
        });
        let overflow = (1..=self.overflow).map(|number| format!("extra cell {number}"));
        before
            .iter()
            .map(|name| name.to_string())
            .chain(own)
            .chain(overflow)
            .chain(after.iter().cloned())
            .collect()
    }

    #[inline]
    pub fn write(&self, source: usize, cells: &Cells, changed: &[usize], out: &mut dyn RowWriter) {
        if self.as_in_source[source]
            && cells.count() == self.cells[source].len()
            && out.whole_row(cells)
        {
            return;
        }
        for (cell, holds, paired) in &self.cells[source] {
            let text = cell.map(|cell| cells.get(cell)).unwrap_or_default();
            let holds = &cell.map_or(*holds, |cell| holds.declared(cells.cell_type(cell)));
            out.cell(
                &text,
                *holds,
                cell.is_some() && paired.is_some_and(|paired| changed.contains(&paired)),
            );
        }
        for cell in (self.schema.sides[source].width..).take(self.overflow) {
            out.cell(
                &cells.get(cell),
                Holds::Text,
                changed.contains(&self.schema.columns.len()),
            );
        }
    }
}

/// What stands before the rows of a workbook or a page.
pub struct Cover {
    pub headline: String,
    pub sections: Vec<Section>,
}

pub struct Section {
    pub title: String,
    /// Each with its label.
    pub facts: Vec<(String, String)>,
}

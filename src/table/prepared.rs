//! A table whose rows have been through some steps.
//!
//! Its rows keep their lines, and it keeps the files, places and concerns of the table as read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::files::OtherFile;
use super::proof::Signs;
use super::{
    AmountCell, Balances, Concern, ConcernKind, Field, Preparation, RunningTotal, SourceSummary,
    Surprise, Table,
};
use crate::error::Result;
use crate::format::{Contents, DeclaredLayout, LEAST_SAMPLE_LINES, Records, TypedRows};
use crate::reading::{Column, Kind, Layout, ValueCells};
use crate::value::{Amount, Totals};
use crate::workers::WorkerPool;

/// What the steps so far have left behind, beside the rows that they keep.
#[derive(Debug, Clone, Default)]
pub struct Traces {
    pub figures: Preparation,
    /// The dropped rows, under the same columns.
    pub dropped: Option<TypedRows>,
    /// For each column that was written: the file's own column that it is made of, if just one.
    pub origins: BTreeMap<String, Option<String>>,
    /// The columns from which another has been made.
    pub used_up: BTreeSet<String>,
    /// Where each row has its amount, if the steps have worked out a new one.
    pub signed_amount: Option<ValueCells>,
    /// While only one of the amount's two columns has been multiplied: the amount as it was, and
    /// that column's product.
    pub half_multiplied: Option<(ValueCells, Product)>,
    pub balances: Balances,
}

/// A column that has been multiplied, and where the result is.
#[derive(Debug, Clone, Copy)]
pub struct Product {
    pub column: usize,
    pub target: usize,
    pub factor: Amount,
    /// The balances before the step.
    pub balances: Balances,
}

/// What one pass of steps has made of a table.
pub struct PreparedRows {
    pub rows: TypedRows,
    pub column_names: Vec<String>,
    /// What the pass has read.
    pub read: SourceSummary,
    pub traces: Traces,
}

#[derive(Debug)]
pub(super) struct Prepared {
    pub as_read: Table,
    /// Only its skipped lines count.
    pub read: SourceSummary,
    pub traces: Traces,
}

impl Table {
    /// Returns the table before any step.
    pub fn as_read(&self) -> &Table {
        self.prepared
            .as_ref()
            .map_or(self, |prepared| &prepared.as_read)
    }

    /// Returns the line on which its first row stood before any step.
    pub fn first_line(&self) -> u64 {
        self.as_read().layout.data_line
    }

    /// Returns the cells of the lines that stand above its rows, the header too.
    pub fn lines_at_top(&self) -> impl Iterator<Item = &[String]> {
        let header = Some(self.layout.header_cells()).filter(|_| !self.layout.is_declared);
        self.lines_above().chain(header)
    }

    /// Returns what its steps have left behind, if it has been through any.
    pub fn traces(&self) -> Option<&Traces> {
        Some(&self.prepared.as_ref()?.traces)
    }

    /// Returns whether a column has gone into another, which now stands for it.
    pub fn is_used_up(&self, column: &Column) -> bool {
        self.traces()
            .is_some_and(|traces| traces.used_up.contains(&column.name))
    }

    /// Returns the file's own column that a column is made of, if there is just one.
    pub fn origin_of(&self, column: usize) -> Option<usize> {
        match self
            .traces()
            .and_then(|traces| traces.origins.get(&self.columns[column].name))
        {
            Some(origin) => self.find(origin.as_ref()?),
            None => Some(column),
        }
    }

    /// Raises a concern if filters have left no row in any table, since nothing would then differ.
    pub fn doubt_emptied(tables: &mut [Table]) {
        if !tables
            .iter()
            .all(|table| table.is_fully_examined && table.rows_examined == 0)
        {
            return;
        }
        for table in tables {
            if table
                .traces()
                .is_some_and(|traces| traces.figures.dropped_rows > Some(0))
            {
                let message = "Its filters drop every row.".to_owned();
                table.source_concerns.push(Concern::new(
                    ConcernKind::Incomplete,
                    &table.name,
                    message,
                ));
            }
        }
    }

    /// Notes the files that its steps are about to read, to tell later whether they have changed.
    pub fn note_inputs_of_steps(&mut self, paths: &[&PathBuf]) {
        // The step that reads a file says so if it is missing.
        self.inputs_of_steps = paths
            .iter()
            .filter_map(|path| OtherFile::at(path).ok())
            .collect();
    }

    /// Returns the table that a pass of steps has made of this one.
    pub fn with_prepared_rows(&self, prepared: PreparedRows, pool: &WorkerPool) -> Result<Table> {
        let mut table = self.with_rows(prepared.rows, &prepared.column_names, pool)?;
        table.source_concerns.append(&mut table.row_concerns);
        table.balances = prepared.traces.balances;
        table.reading.decimal = self.reading.decimal.or(self.proven_decimal);
        table.prepared = Some(Arc::new(Prepared {
            as_read: self.as_read().clone(),
            read: prepared.read,
            traces: prepared.traces,
        }));
        let mut table = table.with_start_examined(pool)?;
        // Its start may consist of dropped rows.
        if table.rows_examined < LEAST_SAMPLE_LINES as u64 {
            table.examine_all_rows(pool)?;
        }
        Ok(table)
    }

    /// Returns a table of the same source with other rows, whose columns have no evidence yet.
    pub(super) fn with_rows(
        &self,
        rows: TypedRows,
        names: &[String],
        pool: &WorkerPool,
    ) -> Result<Table> {
        let contents = Contents::new(Records::Typed(rows), DeclaredLayout::Fields(names.to_vec()));
        let mut layout = Layout::of(&contents, &self.source, &Default::default(), pool)?;
        layout.above.clone_from(&self.layout.above);
        layout.is_header_guessed = self.layout.is_header_guessed;
        layout.usual_decimal = self.layout.usual_decimal;
        if let (Some(header), Some(own)) = (&mut layout.header, &self.layout.header) {
            header.line = own.line;
        } else if names.len() == self.columns.len() {
            layout.header = None;
        }
        let column_named = |name: &String| Column {
            name: name.clone(),
            is_named: !self
                .columns
                .iter()
                .any(|own| own.name == *name && !own.is_named),
            ..Column::default()
        };
        Ok(Table {
            columns: names.iter().map(column_named).collect(),
            records: contents.records,
            layout,
            is_fully_examined: false,
            has_odd_lines: false,
            odd_lines: Default::default(),
            surprise: Surprise::default(),
            signed_amount: OnceLock::new(),
            ..self.clone()
        })
    }

    /// Returns the rows that its steps have dropped, as a table that is only good for a scan.
    pub fn dropped_rows(&self, pool: &WorkerPool) -> Result<Option<Table>> {
        let Some(rows) = self.traces().and_then(|traces| traces.dropped.clone()) else {
            return Ok(None);
        };
        let mut dropped = self.with_rows(rows, &self.column_names(), pool)?;
        dropped.is_fully_examined = true;
        dropped.id_columns.clear();
        Ok(Some(dropped))
    }

    /// Adds up the dropped rows, if it has a filter. A cell that is no amount counts as nothing.
    pub fn dropped_total(&self, field: &Field, pool: &WorkerPool) -> Result<Option<Totals>> {
        let Some(dropped) = self.dropped_rows(pool)? else {
            return Ok(None);
        };
        let mut field = field.clone();
        field.stop_checking();
        let scan = dropped.scan_quietly(pool)?;
        let by_worker = pool.each(|_| {
            let mut total = RunningTotal::new(&field);
            scan.each_row(pool, |row| {
                if total.add_quickly(&row.cells).is_none()
                    && matches!(field.read_amount(&row.cells)?, AmountCell::Amount(_))
                {
                    total.add(&row)?;
                }
                Ok(())
            })?;
            total.finish()
        })?;
        let mut all = Totals::default();
        for totals in by_worker {
            all.add_all(&totals)?;
        }
        Ok(Some(all))
    }

    /// Takes over the signs that the rows as read have shown. Those that are left may be all
    /// debits, and no balance follows from them.
    pub(super) fn inherit_signs(&mut self) {
        let Some(prepared) = self.prepared.clone() else {
            return;
        };
        let proven = prepared.as_read.proven_signs.as_ref();
        let of_several_cells = prepared
            .as_read
            .signed_amount()
            .filter(|cells| !cells.is_one_cell());
        let is_untouched = |cells: &ValueCells| {
            let mut names = cells.columns().map(|column| &self.columns[column].name);
            names.all(|name| !prepared.traces.origins.contains_key(name))
        };
        let cells = prepared
            .traces
            .signed_amount
            .or(proven.map(|signs| signs.cells))
            .or(of_several_cells.filter(is_untouched));
        if let Some(cells) = cells {
            let marks = proven.and_then(|signs| signs.marks.clone());
            self.take_signs(Signs { cells, marks });
        }
        for (column, read) in self.columns.iter_mut().zip(&prepared.as_read.columns) {
            if !prepared.traces.origins.contains_key(&column.name) {
                column.notation.credit_is_negative |= read.notation.credit_is_negative;
            }
        }
    }

    /// Lets the dropped rows settle a notation that the others leave open.
    pub(super) fn settle_by_dropped_rows(&mut self, pool: &WorkerPool) -> Result<bool> {
        let has_dropped = self
            .traces()
            .is_some_and(|traces| traces.figures.dropped_rows > Some(0));
        let is_doubtful = |column: &Column| column.doubtful_cell(column.kind()).is_some();
        if !has_dropped || !self.is_fully_examined || !self.columns.iter().any(is_doubtful) {
            return Ok(false);
        }
        let mut as_read = self.as_read().clone();
        as_read.examine_all_rows(pool)?;
        let before = self.reading.clone();
        for (column, read) in self.columns.iter().zip(&as_read.columns) {
            if is_doubtful(column) && column.kind() == read.kind() && !is_doubtful(read) {
                if column.kind() == Kind::Date {
                    self.reading.date_order.get_or_insert(read.notation.order);
                } else {
                    self.reading.decimal.get_or_insert(read.notation.decimal);
                }
            }
        }
        Ok(self.reading != before)
    }
}

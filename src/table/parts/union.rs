//! Collects what the parts of an export say beside their rows, and makes one table of it.

use std::sync::Arc;

use super::columns::{Placing, UnitedColumns};
use super::pages::Pages;
use super::part::Copied;
use super::{IdMarks, Parts};
use crate::error::Result;
use crate::format::{Contents, DeclaredLayout, Input, Records, RowFormat, TypedRows};
use crate::reading::{Expectation, Skipped, Source, agreed};
use crate::table::files::OtherFile;
use crate::table::proof::Signs;
use crate::table::{Balances, Concern, ConcernKind, Origin, Places, SourceSummary, Table};
use crate::value::Decimal;
use crate::workers::WorkerPool;

/// The parts that have been read so far.
#[derive(Default)]
pub struct Union {
    /// The first part with any content, and the number of lines before it.
    model: Option<(Table, u64)>,
    columns: UnitedColumns,
    names: Vec<String>,
    places: Vec<(u64, Places)>,
    lines: u64,
    read: SourceSummary,
    concerns: Vec<Concern>,
    other_files: Vec<OtherFile>,
    marked_rows: u64,
    id_marks: IdMarks,
    signs: Option<Signs>,
    usual_decimals: Vec<Option<Decimal>>,
    proven_decimals: Vec<Decimal>,
    /// Those of each part with rows, and its name.
    balances: Vec<(Balances, String)>,
    /// Some part with rows is in no bank's format, and so names no account.
    has_plain_part: bool,
    pages: Pages,
}

impl Union {
    pub fn model(&self) -> Option<&Table> {
        self.model.as_ref().map(|(model, _)| model)
    }

    /// Returns where each of a part's columns goes.
    pub fn place_columns(
        &mut self,
        part: &Table,
        partition: &[(String, String)],
    ) -> Result<Placing> {
        if is_blank(part) {
            return Ok(Placing::default());
        }
        let model = self.model.as_ref().map(|(model, _)| model);
        let positions = self.columns.place(part, model)?;
        let mut constants = Vec::new();
        if model.unwrap_or(part).has_header() {
            for (name, value) in partition {
                let position = self.columns.position_of(name, true);
                if !positions.contains(&position) {
                    constants.push((position, value.clone()));
                }
            }
        }
        Ok(Placing {
            positions,
            constants,
        })
    }

    /// Takes in the next part, whose columns have these positions.
    pub fn add(&mut self, mut part: Table, positions: &[usize], copied: Copied) {
        let lines_before = self.lines;
        self.lines += copied.lines;
        self.names.push(part.name.clone());
        self.places.push((lines_before, part.places()));
        self.other_files.append(&mut part.other_files);
        self.pages.add(&part.name, &part.facts);
        let missing_pages = part.facts.missing_pages();
        for mut concern in part.concerns() {
            // Other parts may have what this one lacks.
            let is_gap = concern.kind == ConcernKind::Gap && part.facts.statement.is_some();
            if is_gap || missing_pages.contains(&concern.message) {
                continue;
            }
            concern.message = format!("In {}: {}", part.name, concern.message);
            self.concerns.push(concern);
        }
        let counted_on = |skipped: &Skipped| Skipped {
            line: lines_before + skipped.line,
            ..*skipped
        };
        let skipped: Vec<_> = copied.read.skipped.iter().map(counted_on).collect();
        self.read.add_skipped(&skipped);
        self.read.skipped_lines += copied.read.skipped_lines - skipped.len() as u64;

        if copied.read.rows > 0 {
            let marks = part.id_marks();
            self.id_marks.quotes |= marks.quotes;
            self.id_marks.apostrophes |= marks.apostrophes;
            self.id_marks.foreign_apostrophes |= marks.foreign_apostrophes;
            self.marked_rows += part.marked_rows;
            self.usual_decimals.push(part.layout.usual_decimal);
            self.proven_decimals.extend(part.proven_decimal);
            self.has_plain_part |= part.facts.statement.is_none();
            self.balances.push((part.balances, part.name.clone()));
        }
        if self.signs.is_none() && positions.iter().copied().eq(0..positions.len()) {
            self.signs.clone_from(&part.proven_signs);
        }
        if self.model.is_none() && !is_blank(&part) {
            self.model = Some((part, lines_before));
        }
    }

    pub fn into_table(
        mut self,
        name: &str,
        source: &Source,
        first_file: Input,
        rows: TypedRows,
        pool: &WorkerPool,
    ) -> Result<Table> {
        let balances = if self.has_plain_part {
            self.chained_balances(name)
        } else {
            self.pages.balances()
        };
        for (kind, message) in self.pages.concerns() {
            self.concerns.push(Concern::new(kind, name, message));
        }
        let model = self.model.as_ref().map(|(model, _)| model);
        let parts = Parts {
            first_file,
            names: self.names,
            places: self.places.into(),
            read: self.read,
            row_format: model.map_or(RowFormat::LIST, Table::row_format),
            encoding_name: model.map_or(encoding_rs::UTF_8.name(), Table::encoding_name),
            is_declared: model.is_some_and(|model| model.layout.is_declared),
            id_marks: self.id_marks,
            signs: self.signs,
        };
        let layout = DeclaredLayout::Fields(self.columns.names);
        let contents = Contents::new(Records::Typed(rows), layout);
        let origin = Origin::Parts(Arc::new(parts));
        let expectation = Expectation::default();
        let mut table = Table::new(contents, origin, name, source, &expectation, pool)?;

        let united_header = table.layout.header.take();
        if let Some((model, lines_before)) = self.model {
            if let (Some(mut header), Some(own)) = (united_header, model.layout.header) {
                header.line = if own.line == 0 {
                    0
                } else {
                    lines_before + own.line
                };
                table.layout.header = Some(header);
            }
            table.layout.above = model.layout.above;
            table.layout.is_header_guessed = model.layout.is_header_guessed;
            table.facts.format = model.facts.format;
            table.sheets = model.sheets;
        }
        table.layout.usual_decimal = agreed(self.usual_decimals).flatten();
        table.reading.decimal = table.reading.decimal.or(agreed(self.proven_decimals));
        table.balances = balances;
        table.marked_rows = self.marked_rows;
        table.source_concerns = self.concerns;
        table.other_files = self.other_files;
        table.with_start_examined(pool)
    }

    /// Returns the balances before the earliest part and after the latest, and raises a concern
    /// where a part does not start as the one before it ends.
    fn chained_balances(&mut self, name: &str) -> Balances {
        let breaks = |parts: &[(Balances, String)]| {
            let pairs = parts.windows(2);
            Vec::from_iter(pairs.filter_map(|pair| break_between(&pair[0], &pair[1])))
        };
        let mut messages = breaks(&self.balances);
        // An export may start with its newest rows.
        let newest_last = Vec::from_iter(self.balances.iter().rev().cloned());
        if breaks(&newest_last).len() < messages.len() {
            messages = breaks(&newest_last);
            self.balances = newest_last;
        }
        for message in messages {
            let concern = Concern::new(ConcernKind::BalanceBreak, name, message);
            self.concerns.push(concern);
        }
        match (self.balances.first(), self.balances.last()) {
            (Some((first, _)), Some((last, _))) => Balances {
                opening: first.opening,
                is_opening_assumed: first.is_opening_assumed,
                ..*last
            },
            _ => Balances::default(),
        }
    }
}

fn break_between(earlier: &(Balances, String), later: &(Balances, String)) -> Option<String> {
    let ((earlier, earlier_name), (later, later_name)) = (earlier, later);
    let closing = earlier.closing?;
    let opening = later.opening.filter(|_| !later.is_opening_assumed)?;
    (closing != opening).then(|| {
        let (closing, opening) = (closing.grouped(), opening.grouped());
        format!("{earlier_name} ends with a balance of {closing}, but {later_name} starts with {opening}.")
    })
}

/// Returns whether a part has neither a row nor the names of columns.
fn is_blank(part: &Table) -> bool {
    part.is_fully_examined && part.rows_examined == 0 && part.layout.header_cells().is_empty()
}

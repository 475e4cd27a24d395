//! Some rows of a result, paired and lone, from which steps are suggested.

use std::ops::Range;

use crate::engine::{Classes, Line, View};
use crate::error::Result;
use crate::format::Splitter;
use crate::reading::ValueCells;
use crate::table::{ColumnSample, RowSample};
use crate::task::compare::{Comparison, Status};
use crate::workers::WorkerPool;

const MOST_COLUMNS: usize = 40;
/// Paired rows are taken from all over the result, since a code may go with a range of keys.
const STRETCHES: u64 = 50;
const MOST_PAIRED_KEYS: u64 = 10_000;
const MOST_LINES_OF_A_KEY: u64 = 20;

/// Rows of the first source and of one other.
pub struct ResultSample {
    /// For each side's sampled columns, their positions among the schema's.
    pub positions: [Vec<usize>; 2],
    /// Each row is the partner of the other side's row at the same position.
    pub paired: [RowSample; 2],
    pub lone: [RowSample; 2],
}

impl Comparison {
    pub fn sample(&self, other: usize) -> Result<ResultSample> {
        let sources = [0, other];
        let (positions, empty): (Vec<_>, Vec<_>) = sources
            .iter()
            .map(|source| self.empty_sample(*source))
            .unzip();
        let mut sample = ResultSample {
            positions: [positions[0].clone(), positions[1].clone()],
            paired: [empty[0].clone(), empty[1].clone()],
            lone: [empty[0].clone(), empty[1].clone()],
        };
        self.sample_paired(sources, &mut sample.paired)?;
        self.sample_lone(0, other, &mut sample.lone[0])?;
        self.sample_lone(other, 0, &mut sample.lone[1])?;
        Ok(sample)
    }

    /// Takes the key's columns, then those that differ most, and then any.
    fn empty_sample(&self, source: usize) -> (Vec<usize>, RowSample) {
        let schema = &self.schema;
        let changed = self
            .changed_columns()
            .into_iter()
            .map(|column| column.position);
        let wanted = schema
            .key
            .iter()
            .copied()
            .chain(changed)
            .chain(0..schema.columns.len());
        let mut positions = Vec::new();
        let mut columns = Vec::new();
        for position in wanted {
            if positions.len() < MOST_COLUMNS
                && !positions.contains(&position)
                && let Some(column) = schema.columns.get(position)
                && let Some(field) = &column.fields[source]
                && let ValueCells::Cell(own) = field.value_cells
                && let Some(name) = schema.sides[source].column_names.get(own)
            {
                positions.push(position);
                columns.push(ColumnSample::new(name, column.kind, field.clone()));
            }
        }
        (positions, RowSample::new(columns))
    }

    fn sample_paired(&self, sources: [usize; 2], samples: &mut [RowSample; 2]) -> Result<()> {
        let view = self.view_of(&[Status::Equal, Status::Tolerated, Status::Changed]);
        let most_rows = samples[0].most_rows().min(samples[1].most_rows());
        let stride = view.count().div_ceil(STRETCHES);
        let length = stride.min(MOST_PAIRED_KEYS.min(most_rows as u64) / STRETCHES);
        let mut splitter = Splitter::default();
        for start in (0..STRETCHES).map(|stretch| stretch * stride) {
            each_line(&view, start..start + length, |line| {
                let rows = sources.map(|source| row_of(&line, source));
                if rows.contains(&None) || samples[0].rows() >= most_rows {
                    return;
                }
                for (side, row) in rows.into_iter().flatten().enumerate() {
                    let row_format = self.schema.sides[sources[side]].row_format;
                    samples[side].push(&splitter.split(row, row_format));
                }
            })?;
        }
        Ok(())
    }

    /// Takes the first lone rows. Keys that differ by a prefix are in the same order on both sides.
    fn sample_lone(&self, source: usize, lacking: usize, sample: &mut RowSample) -> Result<()> {
        let mut statuses = vec![lone_status(source)];
        if self.schema.sides.len() > 2 {
            statuses.push(Status::Changed);
        }
        let view = self.view_of(&statuses);
        let most_keys = sample.most_rows() as u64;
        let mut splitter = Splitter::default();
        each_line(&view, 0..most_keys, |line| {
            if let (Some(row), None) = (row_of(&line, source), row_of(&line, lacking)) {
                sample.push(&splitter.split(row, self.schema.sides[source].row_format));
            }
        })?;
        sample.is_whole &= view.count() <= most_keys;
        Ok(())
    }

    /// Counts the rows of a source's lone keys whose cell at a position passes a test.
    pub fn count_lone_rows(
        &self,
        source: usize,
        column: usize,
        passes: impl Fn(&str) -> bool + Sync,
        pool: &WorkerPool,
    ) -> Result<u64> {
        let row_format = self.schema.sides[source].row_format;
        let classes = Classes::only(lone_status(source).class());
        let start = || (0, Splitter::default());
        let counts = self
            .store
            .visit(classes, pool, start, |(count, splitter), group| {
                group.each_line(|line| {
                    if let Some(row) = row_of(&line, source) {
                        let cells = splitter.split(row, row_format);
                        *count += u64::from(passes(&String::from_utf8_lossy(&cells.value(column))));
                    }
                    Ok(())
                })
            })?;
        Ok(counts.iter().map(|(count, _)| count).sum())
    }

    fn view_of(&self, statuses: &[Status]) -> View {
        let bits = statuses
            .iter()
            .map(|status| Classes::only(status.class()).0);
        View::new(self.store.clone(), Classes(bits.sum()))
    }
}

fn lone_status(source: usize) -> Status {
    Status::by_presence(source == 0, 1)
}

fn row_of<'l>(line: &Line<'l>, source: usize) -> Option<&'l [u8]> {
    let (_, row) = line.rows().find(|(own, _)| *own == source)?;
    Some(row.bytes)
}

fn each_line(view: &View, keys: Range<u64>, mut visit: impl FnMut(Line)) -> Result<()> {
    let keys = keys.start..keys.end.min(view.count());
    if keys.is_empty() {
        return Ok(());
    }
    view.map(keys, |group| {
        group.each_line_in(0..MOST_LINES_OF_A_KEY, |line| {
            visit(line);
            Ok(())
        })
    })?;
    Ok(())
}

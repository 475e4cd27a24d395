//! How the columns of several sources correspond, and how each is read for comparing.

mod adder;
mod build;
mod currencies;
mod dated;
mod feed;
mod field;
mod paired;
mod pairing;
mod report;
mod suggest;

pub(crate) use currencies::Currencies;
pub(crate) use feed::{TableFeed, feeds};
pub(crate) use field::{PairedColumn, PlainKey, Scratch};
pub(crate) use suggest::{likely_key, likely_link, likely_sum};

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::engine::Group;
use crate::error::Result;
use crate::format::{Cells, RowFormat, Splitter};
use crate::reading::Kind;
use crate::value::text::trim;
use crate::value::{Amount, TextRules};

/// Ends each cell of a canonical row, so that rows sort cell by cell.
pub const CELL_END: u8 = 0;

/// What the sources are lined up for.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    /// Rows are compared, so a column without a partner matters.
    #[default]
    Rows,
    /// Only the totals of each key are compared.
    Totals,
    /// Rows are only gathered by key.
    Groups,
    /// Only keys matter, and they are text.
    Ids,
}

/// The user's settings, with columns by name.
#[derive(Debug, Clone, Default)]
pub struct Request {
    pub purpose: Purpose,
    pub key: Vec<String>,
    pub rules: TextRules,
    pub map: BTreeMap<String, String>,
    pub ignore: Vec<String>,
    pub text: Vec<String>,
    pub tolerance: BTreeMap<String, Amount>,
    pub sum: Option<String>,
}

/// One source's part in a [`Schema`].
#[derive(Debug, Clone, PartialEq)]
pub struct Side {
    pub name: String,
    pub row_format: RowFormat,
    /// Cells from this position on belong to no column, yet are compared and reported.
    pub width: usize,
}

/// A column of a report: the same column of each source that has it.
#[derive(Debug, Clone, PartialEq)]
pub struct ReportColumn {
    pub name: String,
    pub cells: Vec<Option<usize>>,
    /// The compared column that it is, or is a part of.
    pub paired: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Schema {
    pub sides: Vec<Side>,
    pub columns: Vec<PairedColumn>,
    pub shown: Vec<ReportColumn>,
    /// These three hold positions in `columns`.
    pub key: Vec<usize>,
    pub compared: Vec<usize>,
    pub sum: Option<usize>,
    /// No key was named, so the whole row is the key.
    pub whole_row: bool,
    /// Rows with a blank key each stand alone.
    pub blank_keys_apart: bool,
    /// The later sources say what must not be deleted.
    pub guards_keys: bool,
    /// The engine groups by what a key shares with its near misses.
    pub loose_keys: bool,
    /// What the user should know about how the columns were paired.
    pub notes: Vec<String>,
}

impl Schema {
    /// Whether rows with equal bytes are equal, whichever sources they are from.
    pub fn reads_alike(&self) -> bool {
        let used = self.key.iter().chain(&self.compared).chain(&self.sum);
        self.sides.iter().all(|side| {
            (side.row_format, side.width) == (self.sides[0].row_format, self.sides[0].width)
        }) && used.map(|at| &self.columns[*at]).all(|column| {
            (1..self.sides.len()).all(|source| {
                column.reads_alike(source) && column.value_cells(source) == column.value_cells(0)
            })
        })
    }

    /// Whether every cell means the same under both.
    pub fn means_the_same(&self, other: &Schema) -> bool {
        let meaning = |schema: &Schema| {
            let mut schema = schema.clone();
            schema
                .columns
                .iter_mut()
                .for_each(PairedColumn::forget_doubts);
            schema
        };
        meaning(self) == meaning(other)
    }

    /// With the other notation for the doubtful amounts or dates of these sources.
    pub fn read_the_other_way(&self, sources: &[usize], kind: Kind) -> Schema {
        let mut schema = self.clone();
        let fields = schema
            .columns
            .iter_mut()
            .filter(|column| column.kind == kind)
            .flat_map(|column| column.fields.iter_mut().flatten());
        for field in fields.filter(|field| {
            field
                .doubt
                .as_ref()
                .is_some_and(|doubt| sources.contains(&doubt.source))
        }) {
            field.notation.decimal = field.notation.decimal.other();
            field.notation.order = field.notation.other_order.unwrap_or(field.notation.order);
        }
        schema
    }

    /// The cell that is the whole key, if the key is text that may be its own canonical form.
    pub fn plain_key(&self, source: usize) -> Option<PlainKey> {
        let [only] = self.key[..] else { return None };
        let most_cells = if self.whole_row {
            self.sides[source].width
        } else {
            usize::MAX
        };
        self.columns[only].plain_key(source, most_cells, self.loose_keys)
    }

    /// Builds the key by which the engine groups a row.
    #[inline]
    pub fn key(
        &self,
        source: usize,
        cells: &Cells,
        built: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        self.exact_key(source, cells, built, scratch)?;
        if self.loose_keys && !self.is_blank_key(built) {
            scratch.loosen(built);
        }
        Ok(())
    }

    /// Parts are joined by a zero byte, which is escaped inside them, so that keys sort part by
    /// part. A blank key is below all others, and equal only for equal rows.
    pub fn exact_key(
        &self,
        source: usize,
        cells: &Cells,
        built: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        built.clear();
        let has_low = self.key.len() > 1 && memchr::memchr2(0, 1, cells.row()).is_some();
        for at in &self.key {
            let start = built.len();
            self.columns[*at].write(source, cells, built, scratch)?;
            if has_low
                && built[start..]
                    .iter()
                    .fold(false, |low, byte| low | (*byte < 2))
            {
                let part = built.split_off(start);
                built.extend(
                    part.into_iter()
                        .flat_map(|byte| {
                            if byte < 2 {
                                [Some(1), Some(byte + 1)]
                            } else {
                                [Some(byte), None]
                            }
                        })
                        .flatten(),
                );
            }
            built.push(0);
        }
        built.pop();
        if self.whole_row {
            self.write_overflow(source, cells, 0, built);
        }
        if built.len() >= self.key.len() {
            return Ok(());
        }
        built.push(0);
        if self.blank_keys_apart {
            self.write_row(source, cells, built, scratch)
        } else {
            Ok(())
        }
    }

    /// A row's key as it spells it. A tab joins the parts.
    pub fn written_key<'a>(
        &self,
        source: usize,
        row: &'a [u8],
        splitter: &'a mut Splitter,
    ) -> Cow<'a, [u8]> {
        let cells = splitter.split(row, self.sides[source].row_format);
        let mut parts = self.key_cells(source).map(|column| cells.get(column));
        let first = parts.next().unwrap_or_default();
        parts.fold(first, |key, part| [&key[..], b"\t", &part].concat().into())
    }

    /// The line of a group's first row, and the key as that row spells it.
    pub fn first_key(&self, group: &Group) -> Result<(u64, String)> {
        group.with_first_row(|source, row| {
            Ok((
                row.line,
                String::from_utf8_lossy(&self.written_key(
                    source,
                    row.bytes,
                    &mut Splitter::default(),
                ))
                .into_owned(),
            ))
        })
    }

    /// The key of text columns that [`Schema::written_key`] spells as `entry`.
    pub fn key_of_entry(&self, entry: &str) -> Vec<u8> {
        let (mut splitter, mut scratch) = (Splitter::default(), Vec::new());
        let part = |(part, at): (&str, &usize)| {
            self.columns[*at]
                .rules
                .normalise(
                    trim(&splitter.split(part.as_bytes(), RowFormat::LIST).value(0)),
                    &mut scratch,
                )
                .to_vec()
        };
        entry
            .splitn(self.key.len(), '\t')
            .zip(&self.key)
            .map(part)
            .collect::<Vec<_>>()
            .join(&0)
    }

    pub fn is_blank_key(&self, key: &[u8]) -> bool {
        key.get(..self.key.len())
            .is_some_and(|start| start.iter().all(|byte| *byte == 0))
    }

    /// Appends the compared cells in the form that equal rows share, and then any overflow.
    #[inline]
    pub fn write_row(
        &self,
        source: usize,
        cells: &Cells,
        out: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (start, has_zero) = (out.len(), memchr::memchr(CELL_END, cells.row()).is_some());
        for at in &self.compared {
            self.columns[*at].write(source, cells, out, scratch)?;
            out.push(if has_zero { 0xFF } else { CELL_END });
        }
        self.write_overflow(source, cells, 0xFE, out);
        // A cell may hold a zero byte but never 0xFF, so the two change places.
        if has_zero {
            out[start..]
                .iter_mut()
                .filter(|byte| matches!(byte, &&mut (CELL_END | 0xFF)))
                .for_each(|byte| *byte = !*byte);
        }
        Ok(())
    }

    #[inline]
    fn write_overflow(&self, source: usize, cells: &Cells, separator: u8, out: &mut Vec<u8>) {
        let width = self.sides[source].width;
        if cells.count() > width {
            for column in width..cells.used() {
                out.push(separator);
                out.extend_from_slice(&cells.value(column));
            }
        }
    }

    /// The positions of the cells that make up the key.
    pub fn key_cells(&self, source: usize) -> impl Iterator<Item = usize> {
        let cells = self
            .key
            .iter()
            .filter_map(move |at| self.columns[*at].value_cells(source))
            .map(|place| place.columns());
        cells
            .flat_map(|[first, second]| [Some(first), (second != first).then_some(second)])
            .flatten()
    }

    pub fn names(&self, columns: impl IntoIterator<Item = usize>) -> Vec<String> {
        columns
            .into_iter()
            .map(|at| self.column_name(at).to_owned())
            .collect()
    }

    /// One past the last column stands for the overflow.
    pub fn column_name(&self, at: usize) -> &str {
        self.columns
            .get(at)
            .map_or("extra cells", |column| &column.name)
    }
}

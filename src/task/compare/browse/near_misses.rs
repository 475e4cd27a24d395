//! Counts the keys and the cells that differ, but would be equal under a looser setting.

use std::collections::BTreeMap;

use crate::engine::{Group, Line, Sink, SortWriter, Sorter, StoredRow};
use crate::error::Result;
use crate::format::Splitter;
use crate::reading::Kind;
use crate::schema::{PairedColumn, Schema, Scratch};
use crate::task::compare::{KeyCounts, Status, changed_columns};
use crate::value::{Amount, TextRules};

/// The most by which two systems' roundings of one amount usually differ.
pub const CENT: Amount = Amount::new(1, 2);

/// The byte between the parts of a stored key.
const KEY_PART_END: u8 = 0;

/// The one source whose signs a hint offers to flip.
const SECOND_SOURCE: usize = 1;

/// A looser rule for text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Loosening {
    LeadingZeros,
    Case,
}

impl Loosening {
    pub const ALL: [Loosening; 2] = [Loosening::LeadingZeros, Loosening::Case];

    fn rules(self) -> TextRules {
        TextRules {
            ignore_zeros: self == Loosening::LeadingZeros,
            ignore_case: self == Loosening::Case,
            ..TextRules::default()
        }
    }
}

/// Passes on to a sorter each lone key, which is one that only one side has, under each loosening.
///
/// A record's key is the loosening and then the loosened key, so that near misses sort together.
/// Its value is the key's status, which tells the side.
pub struct LoneKeyWriter<'a> {
    writer: SortWriter<'a>,
    /// If not, no lone key can find a partner, and none is worth sorting.
    both_sides_have_lone_keys: bool,
    record_key: Vec<u8>,
    scratch: Vec<u8>,
}

impl<'a> LoneKeyWriter<'a> {
    pub fn new(sorter: &'a Sorter, keys: KeyCounts) -> LoneKeyWriter<'a> {
        LoneKeyWriter {
            writer: sorter.writer(),
            both_sides_have_lone_keys: keys.only_left > 0 && keys.only_right > 0,
            record_key: Vec::new(),
            scratch: Vec::new(),
        }
    }

    pub fn write_if_lone(&mut self, group: &Group) -> Result<()> {
        let status = Status::of_class(group.class);
        let is_lone = matches!(status, Status::OnlyLeft | Status::OnlyRight);
        if !is_lone || !self.both_sides_have_lone_keys {
            return Ok(());
        }
        for loosening in Loosening::ALL {
            self.record_key.clear();
            self.record_key.push(loosening as u8);
            for part in group.key.split(|byte| *byte == KEY_PART_END) {
                let loosened = loosening.rules().normalise(part, &mut self.scratch);
                self.record_key.extend_from_slice(loosened);
                self.record_key.push(KEY_PART_END);
            }
            self.writer.push(&self.record_key, &[status.class()])?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.writer.flush()
    }
}

/// The number of pairs of lone keys, one from each side, that each loosening would join.
#[derive(Debug, Clone, Copy, Default)]
pub struct KeyPairCounts {
    by_leading_zeros: u64,
    by_case: u64,
}

impl KeyPairCounts {
    /// Counts the loosened keys that both sides have, in what [`LoneKeyWriter`]s have written.
    pub fn of(lone_keys: Sorter) -> Result<KeyPairCounts> {
        let mut counts = KeyPairCounts::default();
        let mut current_key = Vec::new();
        // The side of the current key's first record, until the other side has been seen too.
        let mut waiting_side = None;
        lone_keys.finish()?.each(|key, value| {
            let side = Status::of_class(value[0]);
            if key != current_key {
                key.clone_into(&mut current_key);
                waiting_side = Some(side);
            } else if waiting_side.is_some_and(|waiting| waiting != side) {
                waiting_side = None;
                if key[0] == Loosening::LeadingZeros as u8 {
                    counts.by_leading_zeros += 1;
                } else {
                    counts.by_case += 1;
                }
            }
            Ok(())
        })?;
        Ok(counts)
    }

    pub fn joined_by(self, loosening: Loosening) -> u64 {
        match loosening {
            Loosening::LeadingZeros => self.by_leading_zeros,
            Loosening::Case => self.by_case,
        }
    }
}

/// The number of changed cells in one column: in all, and of each kind of near miss.
#[derive(Debug, Clone, Copy, Default)]
pub struct CellCounts {
    pub changed: u64,
    pub only_in_sign: u64,
    pub within_a_cent: u64,
    pub only_in_case: u64,
    pub only_in_leading_zeros: u64,
}

impl CellCounts {
    pub fn add(&mut self, other: CellCounts) {
        self.changed += other.changed;
        self.only_in_sign += other.only_in_sign;
        self.within_a_cent += other.within_a_cent;
        self.only_in_case += other.only_in_case;
        self.only_in_leading_zeros += other.only_in_leading_zeros;
    }
}

/// Counts the changed cells of the lines that it is shown.
pub struct CellCounter<'a> {
    pub by_column: BTreeMap<usize, CellCounts>,
    schema: &'a Schema,
    /// A cell of the line's first row, and the same cell of a later row.
    baseline: CanonicalCell,
    other: CanonicalCell,
}

impl<'a> CellCounter<'a> {
    pub fn new(schema: &'a Schema) -> CellCounter<'a> {
        CellCounter {
            by_column: BTreeMap::new(),
            schema,
            baseline: CanonicalCell::default(),
            other: CanonicalCell::default(),
        }
    }

    /// Counts each cell that differs from that of the line's first row.
    pub fn count(&mut self, line: Line) -> Result<()> {
        for position in changed_columns(line.note) {
            // Extra cells have a position but no column, and no setting applies to them.
            let Some(column) = self.schema.columns.get(position) else {
                continue;
            };
            for (row_number, (source, row)) in line.rows().enumerate() {
                if row_number == 0 {
                    self.baseline.read(self.schema, column, source, row)?;
                    continue;
                }
                self.other.read(self.schema, column, source, row)?;
                // Among three sources or more, some may agree in a column that has changed.
                if self.other.bytes != self.baseline.bytes {
                    let counts = classify(column, &mut self.baseline, &mut self.other);
                    self.by_column.entry(position).or_default().add(counts);
                }
            }
        }
        Ok(())
    }
}

/// Returns the counts for one pair of cells that differ: each is 0 or 1.
fn classify(
    column: &PairedColumn,
    one: &mut CanonicalCell,
    other: &mut CanonicalCell,
) -> CellCounts {
    let mut counts = CellCounts {
        changed: 1,
        ..CellCounts::default()
    };
    match column.kind {
        Kind::Text => {
            let mut are_equal_under =
                |loosening| one.loosened(loosening) == other.loosened(loosening);
            counts.only_in_case = u64::from(are_equal_under(Loosening::Case));
            counts.only_in_leading_zeros = u64::from(are_equal_under(Loosening::LeadingZeros));
        }
        Kind::Amount => {
            let can_flip_one = one.source == SECOND_SOURCE || other.source == SECOND_SOURCE;
            let are_opposite = one.is_minus(other) || other.is_minus(one);
            counts.only_in_sign = u64::from(can_flip_one && are_opposite);
            let distance = column.distance(&one.bytes, &other.bytes);
            counts.within_a_cent = u64::from(distance.is_some_and(|distance| distance <= CENT));
        }
        Kind::Date => {}
    }
    counts
}

/// One cell in the form in which it was compared, with buffers that serve cell after cell.
#[derive(Default)]
struct CanonicalCell {
    source: usize,
    bytes: Vec<u8>,
    loosened_bytes: Vec<u8>,
    splitter: Splitter,
    scratch: Scratch,
}

impl CanonicalCell {
    fn read(
        &mut self,
        schema: &Schema,
        column: &PairedColumn,
        source: usize,
        row: StoredRow,
    ) -> Result<()> {
        self.source = source;
        self.bytes.clear();
        let cells = self
            .splitter
            .split(row.bytes, schema.sides[source].row_format);
        column.write(source, &cells, &mut self.bytes, &mut self.scratch)
    }

    fn loosened(&mut self, loosening: Loosening) -> &[u8] {
        loosening
            .rules()
            .normalise(&self.bytes, &mut self.loosened_bytes)
    }

    /// Returns whether this is the other's amount with a minus before it.
    fn is_minus(&self, other: &CanonicalCell) -> bool {
        self.bytes.strip_prefix(b"-") == Some(&other.bytes)
    }
}

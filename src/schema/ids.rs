//! Makes sure that the sources of a delete list have a key, and that its IDs are intact.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use super::pairing::Pair;
use super::{Request, Schema};
use crate::error::{Question, Result};
use crate::format::{Dialect, unquote};
use crate::reading::is_name_of_ids;
use crate::table::{Reach, Table, with_rereading};
use crate::value::vocabulary::IDENTIFIER;
use crate::value::{KEPT_DIGITS, is_long_number, needs_apostrophe, whole_part_of_float};
use crate::workers::WorkerPool;

/// This many IDs that end in zeros are enough to find one that another source has in full.
const MOST_SUSPECTS: usize = 10_000;

/// The marks that some source takes off its IDs, and that therefore count in none.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct IgnoredMarks {
    /// A list drops the quotes around an entry.
    quotes: bool,
    /// CSV drops the apostrophe before a formula. In a keep list that tieout did not write, that
    /// may have been a part of the ID.
    apostrophes: bool,
}

impl IgnoredMarks {
    pub fn among(tables: &[Table]) -> IgnoredMarks {
        let marks: Vec<_> = tables.iter().map(Table::id_marks).collect();
        IgnoredMarks {
            quotes: marks.iter().any(|marks| marks.quotes),
            apostrophes: !marks[0].apostrophes
                && marks.iter().any(|marks| marks.foreign_apostrophes),
        }
    }

    /// Returns an ID without these marks, if it has any.
    #[inline]
    pub fn take_off(self, id: &[u8]) -> Option<Cow<'_, [u8]>> {
        match id {
            [b'"', .., b'"'] if self.quotes => Some(unquote(id, Dialect::LIST)),
            [b'\'', ..] if self.apostrophes && needs_apostrophe(id) => {
                let start = id.iter().position(|byte| *byte != b'\'')?;
                Some(Cow::Borrowed(&id[start..]))
            }
            _ => None,
        }
    }
}

/// Fails with a question if any source has several columns. Without a key, a row that was only
/// edited would count as deleted.
pub(super) fn ask_for_key(pairs: &[Pair], tables: &[Table]) -> Result<()> {
    let Some(table) = tables.iter().find(|table| table.columns.len() > 1) else {
        return Ok(());
    };
    let mut shared = Vec::new();
    for pair in pairs {
        if pair.cells.iter().all(Option::is_some) {
            shared.push(pair);
        }
    }
    // A data frame writes its row numbers in a first column that has no name.
    let likely = shared.iter().min_by_key(|pair| {
        let is_named = pair.main_columns(tables).iter().any(|own| own.is_named);
        let has_id_word = IDENTIFIER.in_name(&pair.name);
        (!is_name_of_ids(&pair.name), !has_id_word, !is_named)
    });
    let question = Question::Key {
        file: table.name.clone(),
        likely: likely.map_or("1", |pair| &pair.name).to_owned(),
        columns: shared.iter().map(|pair| pair.name.clone()).collect(),
    };
    Err(question.into())
}

/// Readies the sources of a subtraction: IDs that were written as floats are read as whole numbers,
/// and IDs that a spreadsheet has rounded stop the run.
pub fn prepare_ids(tables: &mut [Table], request: &Request, pool: &WorkerPool) -> Result<()> {
    let schema = Schema::new(tables, request)?;
    for (source, table) in tables.iter_mut().enumerate() {
        let columns: Vec<_> = schema.key_cells(source).collect();
        // Whole rows may well hold measurements in scientific notation.
        let is_whole_row = columns.len() > 1 && columns.len() == table.columns.len();
        if !is_whole_row {
            table.refuse_rounded_ids(columns);
        }
    }
    for position in &schema.key {
        let key = &schema.columns[*position];
        let cells = (0..tables.len()).map(|source| Some(key.value_cells(source)?.first()));
        if let Some(columns) = cells.collect::<Option<Vec<_>>>() {
            prepare_column(tables, &columns, pool)?;
        }
    }
    Ok(())
}

/// `columns` has the position of one column of the key in each table.
fn prepare_column(tables: &mut [Table], columns: &[usize], pool: &WorkerPool) -> Result<()> {
    let mut samples = Vec::new();
    for (table, column) in tables.iter().zip(columns) {
        samples.push(IdSample::of(table, *column, pool)?);
    }
    let has_floats_as_ids = samples.iter().any(IdSample::has_other_decimals);
    if samples.iter().any(IdSample::is_whole_numbers) && !has_floats_as_ids {
        for (source, sample) in samples.iter().enumerate() {
            if sample.is_floats() {
                tables[source].read_floats_as_whole(columns[source], pool)?;
            } else if sample.is_whole_numbers() {
                tables[source].refuse_floats(columns[source]);
            }
        }
    }
    if samples.iter().all(|sample| sample.long_numbers == 0) {
        return Ok(());
    }
    with_rereading(tables, pool, |tables| {
        for source in 0..tables.len() {
            refuse_zeroed_ids(tables, columns, source, pool)?;
        }
        Ok(())
    })
}

/// Counts of the kinds of IDs at the start of a source.
#[derive(Default)]
struct IdSample {
    ids: u64,
    whole_numbers: u64,
    long_numbers: u64,
    /// Whole numbers that are written as `49.0`.
    floats: u64,
    with_point: u64,
}

impl IdSample {
    fn of(table: &Table, column: usize, pool: &WorkerPool) -> Result<IdSample> {
        /// More IDs than this say nothing new.
        const IDS_JUDGED: u64 = 2000;
        let mut sample = IdSample::default();
        table.each_id(column, Reach::Start, pool, |id, line| {
            // A keep list's header is read as an entry, but is no sample of one.
            if line == 1 && !id[0].is_ascii_digit() {
                return ControlFlow::Continue(());
            }
            sample.ids += 1;
            sample.whole_numbers += u64::from(id.iter().all(u8::is_ascii_digit));
            sample.long_numbers += u64::from(is_long_number(id));
            sample.floats += u64::from(whole_part_of_float(id).is_some());
            sample.with_point += u64::from(id.contains(&b'.'));
            if sample.ids < IDS_JUDGED {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        Ok(sample)
    }

    fn is_whole_numbers(&self) -> bool {
        self.ids > 0 && self.whole_numbers == self.ids
    }

    fn is_floats(&self) -> bool {
        self.floats > 0 && self.floats + self.whole_numbers == self.ids
    }

    /// Returns whether it has IDs such as `1.5`, among which `1.0` is an ID of its own.
    fn has_other_decimals(&self) -> bool {
        self.with_point > self.floats
    }
}

/// Fails if a source's long IDs have lost their last digits to zeros.
///
/// Any ID may end in zeros, so it takes two proofs. No long ID of the source has another digit past
/// the fifteenth. And another source lacks one of them, but has an ID that would round to it.
fn refuse_zeroed_ids(
    tables: &[Table],
    columns: &[usize],
    source: usize,
    pool: &WorkerPool,
) -> Result<()> {
    let suspects = zeroed_ids(&tables[source], columns[source], pool)?;
    if suspects.is_empty() {
        return Ok(());
    }
    for other in (0..tables.len()).filter(|other| *other != source) {
        let mut unknown = suspects.clone();
        let mut explained = BTreeMap::new();
        tables[other].each_id(columns[other], Reach::Whole, pool, |id, _| {
            if let Some(number) = LongNumber::of(id) {
                unknown.remove(&number.value);
                for rounded in number.roundings() {
                    if let Some(line) = suspects.get(&rounded) {
                        explained.insert(*line, rounded);
                    }
                }
            }
            ControlFlow::Continue(())
        })?;
        if let Some((line, id)) = explained.iter().find(|(_, id)| unknown.contains_key(id)) {
            return Err(tables[source].rounded_id(id.to_string().as_bytes(), *line));
        }
    }
    Ok(())
}

/// Returns a source's first long IDs with their lines, or none if any long ID is intact.
fn zeroed_ids(table: &Table, column: usize, pool: &WorkerPool) -> Result<BTreeMap<u128, u64>> {
    let mut zeroed = BTreeMap::new();
    table.each_id(column, Reach::Whole, pool, |id, line| {
        match LongNumber::of(id) {
            Some(number) if number.lost_part() > 0 => {
                zeroed.clear();
                return ControlFlow::Break(());
            }
            Some(number) if zeroed.len() < MOST_SUSPECTS => {
                zeroed.entry(number.value).or_insert(line);
            }
            _ => {}
        }
        ControlFlow::Continue(())
    })?;
    Ok(zeroed)
}

/// A whole number with more digits than a spreadsheet keeps.
struct LongNumber {
    value: u128,
    /// The value of a 1 in the last digit that is kept.
    step: u128,
}

impl LongNumber {
    fn of(id: &[u8]) -> Option<LongNumber> {
        if !is_long_number(id) {
            return None;
        }
        Some(LongNumber {
            value: str::from_utf8(id).ok()?.parse().ok()?,
            step: 10u128.pow((id.len() - KEPT_DIGITS) as u32),
        })
    }

    fn lost_part(&self) -> u128 {
        self.value % self.step
    }

    /// Returns what it may become: Excel cuts the digits off, and other programs round them.
    fn roundings(&self) -> [u128; 2] {
        let cut = self.value - self.lost_part();
        if self.lost_part() * 2 >= self.step {
            [cut, cut.saturating_add(self.step)]
        } else {
            [cut, cut]
        }
    }
}

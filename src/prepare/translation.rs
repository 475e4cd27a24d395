//! A table of codes, and what each becomes.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashMap;

use super::Refusal;
use crate::error::{Error, LineFault, Result, StepFault};
use crate::reading::{Expectation, Reading, Source};
use crate::table::{Table, with_rereading};
use crate::value::TextRules;
use crate::value::words::excerpt;
use crate::workers::WorkerPool;

/// What the two maps take for each code, beside its text.
const BYTES_PER_CODE: usize = 160;

const ANY_CASE: TextRules = TextRules {
    ignore_case: true,
    ignore_zeros: false,
    uri: false,
};

#[derive(Default)]
pub struct Translation {
    meanings: HashMap<Box<[u8]>, Box<[u8]>>,
    /// By the code in lower case: the one code that is spelled so, or `None` if they disagree.
    codes_in_any_case: HashMap<Box<[u8]>, Option<Box<[u8]>>>,
    /// The memory that it takes, by estimate.
    pub bytes: usize,
}

impl Translation {
    pub fn read(path: &Path, most_bytes: usize, pool: &WorkerPool) -> Result<Translation> {
        // Nothing tells a total from a code that is called so.
        let reading = Reading {
            keep_footer: true,
            ..Reading::default()
        };
        let source = Source::new(path).with_reading(reading);
        let mut table = Table::open(&source, &Expectation::default(), pool)?;
        let tables = std::slice::from_mut(&mut table);
        with_rereading(tables, pool, |tables| {
            Translation::of_table(&tables[0], most_bytes, pool)
        })
    }

    /// Takes the codes that a step holds itself.
    pub(super) fn of_codes(
        codes: &BTreeMap<String, String>,
        most_bytes: usize,
        refuse: &Refusal,
    ) -> Result<Translation> {
        let mut translation = Translation::default();
        let mut scratch = Vec::new();
        for (written, meaning) in codes {
            let (code, meaning) = (written.trim().as_bytes(), meaning.trim().as_bytes());
            if translation.bytes > most_bytes {
                return Err(Error::OverBudget("a step's list of codes".to_owned()));
            }
            if !translation.add(code, meaning, &mut scratch) {
                return Err(refuse(StepFault::RepeatedCode));
            }
        }
        Ok(translation)
    }

    fn of_table(table: &Table, most_bytes: usize, pool: &WorkerPool) -> Result<Translation> {
        let is_used = |column: &usize| {
            table.columns[*column].evidence.filled > 0 || table.columns[*column].is_named
        };
        let mut columns = (0..table.columns.len()).filter(is_used);
        let (Some(codes), Some(meanings)) = (columns.next(), columns.next()) else {
            let reason = "needs two columns to translate by: the codes, and what they become";
            return Err(Error::file(&table.name, reason));
        };
        // Such JSON is one object, with a field for each code.
        let is_one_object = table
            .facts
            .format
            .is_some_and(|name| name.starts_with("JSON"))
            && table.rows_examined == 1;
        let mut translation = Translation::default();
        let mut scratch = Vec::new();
        table.scan_quietly(pool)?.each_row(pool, |row| {
            if is_one_object {
                for (position, column) in table.columns.iter().enumerate() {
                    translation.add(
                        column.name.as_bytes(),
                        &row.cells.value(position),
                        &mut scratch,
                    );
                }
            }
            let code = row.cells.value(codes);
            let is_added = translation.add(&code, &row.cells.value(meanings), &mut scratch);
            if translation.bytes > most_bytes {
                return Err(Error::OverBudget(format!("the table {}", table.name)));
            }
            if is_added || is_one_object {
                return Ok(());
            }
            let cell = excerpt(&code).into();
            Err(table
                .places()
                .fault_in_row(&row.cells, row.line, LineFault::TwoMeanings { cell }))
        })?;
        // Nor does anything tell a header from a pair of words. Taking it for one does no harm.
        for cells in table.lines_at_top() {
            if let (Some(code), Some(meaning)) = (cells.get(codes), cells.get(meanings)) {
                translation.add(
                    code.trim().as_bytes(),
                    meaning.trim().as_bytes(),
                    &mut scratch,
                );
            }
        }
        Ok(translation)
    }

    /// Returns false if the code has another meaning already.
    fn add(&mut self, code: &[u8], meaning: &[u8], scratch: &mut Vec<u8>) -> bool {
        // A code without a meaning is one that the table lacks.
        if code.is_empty() || meaning.is_empty() {
            return true;
        }
        if let Some(known) = self.meanings.get(code) {
            return known[..] == *meaning;
        }
        self.bytes += BYTES_PER_CODE + 3 * code.len() + meaning.len();
        self.meanings.insert(code.into(), meaning.into());
        let folded = ANY_CASE.normalise(code, scratch).into();
        let alike = self
            .codes_in_any_case
            .entry(folded)
            .or_insert(Some(code.into()));
        alike.take_if(|other| self.meanings[other][..] != *meaning);
        true
    }

    /// Returns what a trimmed code becomes. Its letter case counts only where the table has both.
    #[inline]
    pub fn of(&self, code: &[u8], scratch: &mut Vec<u8>) -> Option<&[u8]> {
        if let Some(meaning) = self.meanings.get(code) {
            return Some(meaning);
        }
        let alike = self
            .codes_in_any_case
            .get(ANY_CASE.normalise(code, scratch))?;
        Some(&self.meanings[alike.as_ref()?])
    }
}

/// Returns a text as all its spellings in any letter case have it.
#[inline]
pub fn in_any_case<'a>(text: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    ANY_CASE.normalise(text, scratch)
}

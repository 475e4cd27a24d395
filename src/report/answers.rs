//! Writes the answers of a lookup, in the order asked.

use serde_json::{Value, json};

use super::csv::{BYTE_ORDER_MARK, write_cell, write_row};
use super::{Destination, safe};
use crate::error::Result;
use crate::format::Block;
use crate::lookup::{Answer, Catalog, CsvRow, SetAge, SetColumns};
use crate::table::Table;
use crate::turns::Turns;
use crate::workers::WorkerPool;

/// How answers are written.
#[derive(Clone, Copy, PartialEq)]
pub enum AnswerForm {
    Sentences,
    Json,
    Csv,
}

/// How many IDs were asked about, and how many of them are deleted.
#[derive(Default)]
pub struct AnswerCounts {
    pub asked_ids: u64,
    pub deleted_ids: u64,
}

/// The answers for some IDs in each wanted form, ready to be written.
struct Formatter<'c> {
    catalog: &'c Catalog,
    title: String,
    set_columns: SetColumns,
    texts: Vec<(AnswerForm, Vec<u8>)>,
    counts: AnswerCounts,
    /// The ends of the last CSV rows for an ID that is not deleted, and for one that is.
    row_ends: [RowEnd; 2],
}

/// The cells of a CSV row after its ID. Most rows have the same as an earlier one.
#[derive(Default)]
struct RowEnd {
    written_for: Option<Answer>,
    bytes: Vec<u8>,
}

impl<'c> Formatter<'c> {
    fn new(catalog: &'c Catalog, forms: &[AnswerForm]) -> Formatter<'c> {
        Formatter {
            catalog,
            title: catalog.title(),
            set_columns: SetColumns::of(catalog),
            texts: forms.iter().map(|form| (*form, Vec::new())).collect(),
            counts: AnswerCounts::default(),
            row_ends: Default::default(),
        }
    }

    /// Looks up and formats these IDs, in place of those before.
    fn format(&mut self, ids: &[impl AsRef<str>]) {
        self.counts = AnswerCounts::default();
        for (_, text) in &mut self.texts {
            text.clear();
        }
        self.catalog.each_answer(ids, |answer| self.add(answer));
    }

    fn add(&mut self, answer: &Answer) {
        self.counts.asked_ids += 1;
        self.counts.deleted_ids += u64::from(answer.deleted);
        for (form, text) in &mut self.texts {
            match form {
                AnswerForm::Sentences => {
                    text.extend_from_slice(safe::visible(&answer.sentence(&self.title)).as_bytes());
                    text.push(b'\n');
                }
                AnswerForm::Json => {
                    text.extend_from_slice(b",\n  ");
                    serde_json::to_writer(text, answer).expect("an answer serialises");
                }
                AnswerForm::Csv => {
                    let end = &mut self.row_ends[usize::from(answer.deleted)];
                    write_cell(answer.id.as_bytes(), b',', text);
                    text.extend_from_slice(end.of(answer, &self.set_columns));
                }
            }
        }
    }
}

impl RowEnd {
    fn of(&mut self, answer: &Answer, set_columns: &SetColumns) -> &[u8] {
        if !self
            .written_for
            .as_ref()
            .is_some_and(|earlier| earlier.says_the_same_as(answer))
        {
            self.bytes.clear();
            write_row(&answer.csv_row(set_columns).cells()[1..], &mut self.bytes);
            self.written_for = Some(answer.clone());
        }
        &self.bytes
    }
}

/// Looks up IDs in one catalog, and writes the answers as they come, to any number of places.
pub struct AnswerWriter<'a> {
    catalog: &'a Catalog,
    outputs: Vec<(AnswerForm, Destination<'a>)>,
    counts: AnswerCounts,
}

impl<'a> AnswerWriter<'a> {
    /// Writes what comes before the first answer.
    pub fn new(
        catalog: &'a Catalog,
        mut outputs: Vec<(AnswerForm, Destination<'a>)>,
    ) -> Result<AnswerWriter<'a>> {
        for (form, destination) in &mut outputs {
            match form {
                AnswerForm::Sentences => {}
                AnswerForm::Json => destination.write(json_opening(catalog).as_bytes())?,
                AnswerForm::Csv => destination.write(&csv_header())?,
            }
        }
        Ok(AnswerWriter {
            catalog,
            outputs,
            counts: AnswerCounts::default(),
        })
    }

    /// Writes the answers for a list of IDs.
    pub fn answer(&mut self, ids: &[impl AsRef<str>]) -> Result<()> {
        let mut formatter = Formatter::new(self.catalog, &self.forms());
        formatter.format(ids);
        self.write(&formatter)
    }

    /// Writes the answers for the IDs in one column of a table.
    pub fn answer_table(&mut self, table: &Table, column: usize, pool: &WorkerPool) -> Result<()> {
        let scan = table.scan(pool)?;
        let catalog = self.catalog;
        let forms = self.forms();
        let turns = Turns::new(self, pool);
        pool.each(|_| {
            let mut formatter = Formatter::new(catalog, &forms);
            let mut block = Block::default();
            while let Some(batch) = scan.next_batch(&mut block)? {
                let ids: Vec<_> = batch.texts(column).collect();
                formatter.format(&ids);
                turns.wait_for(batch.block().sequence)?.write(&formatter)?;
                turns.pass_on();
            }
            Ok(())
        })?;
        Ok(())
    }

    fn forms(&self) -> Vec<AnswerForm> {
        self.outputs.iter().map(|(form, _)| *form).collect()
    }

    fn write(&mut self, answers: &Formatter) -> Result<()> {
        for ((form, destination), (_, text)) in self.outputs.iter_mut().zip(&answers.texts) {
            let mut text = text.as_slice();
            // Each answer in JSON starts with a comma, which the very first must not have.
            if *form == AnswerForm::Json && self.counts.asked_ids == 0 {
                text = text.strip_prefix(b",").unwrap_or(text);
            }
            destination.write(text)?;
        }
        self.counts.asked_ids += answers.counts.asked_ids;
        self.counts.deleted_ids += answers.counts.deleted_ids;
        Ok(())
    }

    /// Ends the outputs, and returns the counts of all the answers.
    pub fn finish(mut self) -> Result<AnswerCounts> {
        for (form, destination) in &mut self.outputs {
            if *form == AnswerForm::Json {
                destination.write(b"\n]}\n")?;
            }
        }
        Ok(self.counts)
    }
}

/// Returns the start of a CSV file of answers.
pub(super) fn csv_header() -> Vec<u8> {
    let mut out = BYTE_ORDER_MARK.to_vec();
    write_row(&CsvRow::HEADER, &mut out);
    out
}

/// Returns a JSON object that says which set was asked, and how old each entity type's IDs are.
pub(super) fn catalog_json(catalog: &Catalog) -> Value {
    let SetColumns { name, date } = SetColumns::of(catalog);
    let entities: Vec<_> = catalog.ages(None).map(SetAge::to_json).collect();
    let warnings: Vec<_> = catalog.ages(None).filter_map(SetAge::warning).collect();
    json!({"set": name, "set_date": date, "entity_types": entities, "warnings": warnings})
}

/// Returns the JSON up to the opening bracket of the list of answers.
fn json_opening(catalog: &Catalog) -> String {
    let mut text = catalog_json(catalog).to_string();
    // The object stays open for one more field.
    text.pop();
    text + r#", "results": ["#
}

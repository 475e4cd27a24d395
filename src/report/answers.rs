//! Writes the answers of a lookup, in the order asked.

use serde_json::{Value, json};

use super::csv::{BYTE_ORDER_MARK, write_row};
use super::{Destination, safe};
use crate::error::Result;
use crate::format::Block;
use crate::lookup::{Catalog, CsvRow, SetAge, SetColumns};
use crate::table::{Scan, Table};
use crate::workers::WorkerPool;

/// A round reads this many blocks for each worker, so that one slow block leaves no worker idle.
const BLOCKS_PER_WORKER: usize = 2;

/// How answers are written.
#[derive(Clone, Copy, PartialEq)]
pub enum AnswerForm {
    Sentences,
    Json,
    Csv,
}

/// How many IDs were asked about, and how many of them are deleted.
pub struct AnswerCounts {
    pub asked_ids: u64,
    pub deleted_ids: u64,
}

/// The answers for some IDs, ready to be written.
struct FormattedAnswers {
    bytes: Vec<u8>,
    asked_ids: u64,
    deleted_ids: u64,
}

impl AnswerForm {
    /// Writes what comes before the first answer, and returns a writer for the answers.
    pub fn writer<'a, 'd>(
        self,
        catalog: &'a Catalog,
        destination: &'a mut Destination<'d>,
    ) -> Result<AnswerWriter<'a, 'd>> {
        match self {
            AnswerForm::Sentences => {}
            AnswerForm::Json => destination.write(json_opening(catalog).as_bytes())?,
            AnswerForm::Csv => destination.write(&csv_header())?,
        }
        Ok(AnswerWriter {
            form: self,
            catalog,
            destination,
            asked_ids: 0,
            deleted_ids: 0,
        })
    }

    /// Looks up and formats a part of a batch.
    fn format(self, catalog: &Catalog, ids: &[impl AsRef<str>]) -> FormattedAnswers {
        let title = catalog.title();
        let set_columns = SetColumns::of(catalog);
        let mut bytes = Vec::new();
        let mut deleted_ids = 0;
        for answer in catalog.look_up_each(ids) {
            match self {
                AnswerForm::Sentences => {
                    bytes.extend_from_slice(safe::visible(&answer.sentence(&title)).as_bytes());
                    bytes.push(b'\n');
                }
                AnswerForm::Json => {
                    bytes.extend_from_slice(b",\n  ");
                    serde_json::to_writer(&mut bytes, &answer).expect("an answer serialises");
                }
                AnswerForm::Csv => write_row(&answer.csv_row(&set_columns).cells(), &mut bytes),
            }
            deleted_ids += u64::from(answer.deleted);
        }
        FormattedAnswers {
            bytes,
            asked_ids: ids.len() as u64,
            deleted_ids,
        }
    }
}

/// Looks up IDs in one catalog, and writes the answers as they come.
pub struct AnswerWriter<'a, 'd> {
    form: AnswerForm,
    catalog: &'a Catalog,
    destination: &'a mut Destination<'d>,
    asked_ids: u64,
    deleted_ids: u64,
}

impl AnswerWriter<'_, '_> {
    /// Writes the answers for a list of IDs.
    pub fn answer(&mut self, ids: &[impl AsRef<str>]) -> Result<()> {
        self.write(self.form.format(self.catalog, ids))
    }

    /// Writes the answers for the IDs in one column of a table.
    pub fn answer_table(&mut self, table: &Table, column: usize, pool: &WorkerPool) -> Result<()> {
        let scan = table.scan(pool)?;
        let mut blocks = Vec::new();
        blocks.resize_with(BLOCKS_PER_WORKER * pool.threads, Block::default);
        loop {
            let mut filled = 0;
            while filled < blocks.len() && scan.read(&mut blocks[filled])? {
                filled += 1;
            }
            let read_ids = |block| ids_in_block(&scan, block, column);
            let id_lists = pool.map(blocks[..filled].iter(), read_ids)?;
            self.answer_in_parallel(id_lists, pool)?;
            if filled < blocks.len() {
                return Ok(());
            }
        }
    }

    /// Looks up each list on a worker, and writes the answers in the order of the lists.
    fn answer_in_parallel(&mut self, id_lists: Vec<Vec<String>>, pool: &WorkerPool) -> Result<()> {
        let formatted = pool.map(id_lists.into_iter(), |ids| {
            Ok(self.form.format(self.catalog, &ids))
        })?;
        for answers in formatted {
            self.write(answers)?;
        }
        Ok(())
    }

    fn write(&mut self, answers: FormattedAnswers) -> Result<()> {
        let mut bytes = answers.bytes.as_slice();
        // Each answer in JSON starts with a comma, which the very first must not have.
        if self.form == AnswerForm::Json && self.asked_ids == 0 {
            bytes = bytes.strip_prefix(b",").unwrap_or(bytes);
        }
        self.asked_ids += answers.asked_ids;
        self.deleted_ids += answers.deleted_ids;
        self.destination.write(bytes)
    }

    /// Ends the output, and returns the counts of all the answers.
    pub fn finish(self) -> Result<AnswerCounts> {
        if self.form == AnswerForm::Json {
            self.destination.write(b"\n]}\n")?;
        }
        Ok(AnswerCounts {
            asked_ids: self.asked_ids,
            deleted_ids: self.deleted_ids,
        })
    }
}

fn ids_in_block(scan: &Scan, block: &Block, column: usize) -> Result<Vec<String>> {
    let batch = scan.batch(block)?;
    Ok(batch.rows().map(|row| row.cells.text(column)).collect())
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

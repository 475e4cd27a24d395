//! The answers of a lookup, in the order asked.

use super::csv::write_row;
use super::{Destination, safe};
use crate::error::Result;
use crate::format::Block;
use crate::lookup::{Answer, Catalog, Reply};
use crate::table::Table;
use crate::workers::WorkerPool;

#[derive(Clone, Copy, PartialEq)]
pub enum AnswerForm {
    Sentences,
    Json,
    Csv,
}

pub struct AnswerWriter<'a, 'd> {
    form: AnswerForm,
    catalog: &'a Catalog,
    destination: &'a mut Destination<'d>,
    /// The IDs asked about, and those of them that are deleted.
    counts: [u64; 2],
}

impl AnswerForm {
    /// The answers, their number, and the number of deleted IDs.
    fn format(self, catalog: &Catalog, ids: &[impl AsRef<str>], asked: u64) -> (Vec<u8>, [u64; 2]) {
        let (mut out, title, set, mut deleted) = (Vec::new(), catalog.title(), catalog.cells(), 0);
        for answer in catalog.look_up_from(ids, asked) {
            match self {
                AnswerForm::Sentences => out.extend_from_slice(
                    format!("{}\n", safe::visible(&answer.sentence(&title))).as_bytes(),
                ),
                AnswerForm::Json => {
                    out.extend_from_slice(b",\n  ");
                    serde_json::to_writer(&mut out, &answer).expect("an answer always serialises");
                }
                AnswerForm::Csv => write_row(&answer.cells(&set), &mut out),
            }
            deleted += u64::from(answer.deleted);
        }
        (out, [ids.len() as u64, deleted])
    }

    pub fn writer<'a, 'd>(
        self,
        catalog: &'a Catalog,
        destination: &'a mut Destination<'d>,
    ) -> Result<AnswerWriter<'a, 'd>> {
        match self {
            AnswerForm::Sentences => {}
            AnswerForm::Json => destination.write(
                format!(
                    "{{\"set\": {}, \"set_date\": \"{:.0}\", \"results\": [",
                    serde_json::json!(catalog.name()),
                    catalog.date
                )
                .as_bytes(),
            )?,
            AnswerForm::Csv => destination.write(csv_header().as_bytes())?,
        }
        Ok(AnswerWriter {
            form: self,
            catalog,
            destination,
            counts: [0; 2],
        })
    }
}

impl AnswerWriter<'_, '_> {
    pub fn answer(&mut self, ids: &[impl AsRef<str>]) -> Result<()> {
        self.write(self.form.format(self.catalog, ids, 0))
    }

    /// Answers for the IDs in one column of a table.
    pub fn answer_table(&mut self, table: &Table, column: usize, pool: &WorkerPool) -> Result<()> {
        let (scan, form, catalog) = (table.scan(pool)?, self.form, self.catalog);
        let mut blocks: Vec<_> = (0..2 * pool.threads).map(|_| Block::default()).collect();
        loop {
            let mut filled = 0;
            while filled < blocks.len() && scan.read(&mut blocks[filled])? {
                filled += 1;
            }
            let ids = pool.map(blocks[..filled].iter(), |block| {
                let mut ids = Vec::new();
                scan.rows(block, |row| {
                    ids.push(row.cells.text(column));
                    Ok(())
                })?;
                Ok(ids)
            })?;
            let asked = |block: usize| {
                self.counts[0] + ids[..block].iter().map(|ids| ids.len() as u64).sum::<u64>()
            };
            let asked: Vec<_> = (0..filled).map(asked).collect();
            let answered = pool.map(ids.into_iter().zip(asked), |(ids, asked)| {
                Ok(form.format(catalog, &ids, asked))
            })?;
            answered
                .into_iter()
                .try_for_each(|answered| self.write(answered))?;
            if filled < blocks.len() {
                return Ok(());
            }
        }
    }

    fn write(&mut self, (bytes, [asked, deleted]): (Vec<u8>, [u64; 2])) -> Result<()> {
        let first_comma =
            usize::from(self.form == AnswerForm::Json && self.counts[0] == 0 && asked > 0);
        self.counts = [self.counts[0] + asked, self.counts[1] + deleted];
        self.destination.write(&bytes[first_comma..])
    }

    /// Returns how many IDs were asked about, and how many of them are deleted.
    pub fn finish(self) -> Result<[u64; 2]> {
        self.destination
            .write(if self.form == AnswerForm::Json {
                b"\n]}\n"
            } else {
                b""
            })
            .map(|()| self.counts)
    }
}

/// A batch from the window, which may have asked several sets.
pub fn write_replies(replies: &[Reply], destination: &mut Destination) -> Result<()> {
    let mut out = csv_header().into_bytes();
    replies
        .iter()
        .for_each(|reply| write_row(&reply.cells, &mut out));
    destination.write(&out)
}

fn csv_header() -> String {
    format!("\u{feff}{}\n", Answer::COLUMNS.join(","))
}

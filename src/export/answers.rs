//! The answers of a lookup, in the order asked.

use super::csv::write_row;
use super::{Destination, safe};
use crate::error::Result;
use crate::lookup::{Answer, Catalog, Reply};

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
        Ok(AnswerWriter { form: self, catalog, destination, counts: [0; 2] })
    }
}

impl AnswerWriter<'_, '_> {
    pub fn answer(&mut self, ids: &[impl AsRef<str>]) -> Result<()> {
        let (mut out, title) = (Vec::new(), self.catalog.title());
        for answer in self.catalog.look_up_from(ids, self.counts[0]) {
            match self.form {
                AnswerForm::Sentences => {
                    out.extend_from_slice(format!("{}\n", safe::visible(&answer.sentence(&title))).as_bytes())
                }
                AnswerForm::Json => {
                    out.extend_from_slice(if self.counts[0] == 0 { b"\n  " } else { b",\n  " });
                    serde_json::to_writer(&mut out, &answer).expect("an answer always serialises");
                }
                AnswerForm::Csv => write_row(&answer.cells(self.catalog), &mut out),
            }
            self.counts = [self.counts[0] + 1, self.counts[1] + u64::from(answer.deleted)];
        }
        self.destination.write(&out)
    }

    /// Returns how many IDs were asked about, and how many of them are deleted.
    pub fn finish(self) -> Result<[u64; 2]> {
        self.destination.write(if self.form == AnswerForm::Json { b"\n]}\n" } else { b"" }).map(|()| self.counts)
    }
}

/// A batch from the window, which may have asked several sets.
pub fn write_replies(replies: &[Reply], destination: &mut Destination) -> Result<()> {
    let mut out = csv_header().into_bytes();
    replies.iter().for_each(|reply| write_row(&reply.cells, &mut out));
    destination.write(&out)
}

fn csv_header() -> String {
    format!("\u{feff}{}\n", Answer::COLUMNS.join(","))
}

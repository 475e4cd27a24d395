//! `tieout lookup`

use std::path::{Path, PathBuf};

use super::flags::Flags;
use super::{Exit, console};
use crate::budget::Budget;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::lookup::Catalog;
use crate::reading::{Expectation, Reading, Source};
use crate::report::{self, AnswerForm, Destination, Format};
use crate::table::Table;
use crate::value::words::{counted, grouped};
use crate::workers::WorkerPool;

/// Say whether IDs are in a packed set or dataset
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tieout lookup deleted/ u-17 u-18\n\nExit code: 0 if every ID is in the set, 1 if some is not, 2 if it cannot tell."
)]
pub struct Arguments {
    /// A .dat file, or a dataset's folder
    set: PathBuf,
    #[arg(value_name = "ID", required_unless_present = "from")]
    ids: Vec<String>,
    /// Read more IDs from this file, one a line; - is standard input
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The column of that file which holds the IDs
    #[arg(long, value_name = "COL", requires = "from")]
    key: Option<String>,
    /// Ask only this entity type [default: all]
    #[arg(long, value_name = "NAME")]
    entity: Option<String>,
    /// Write the answers to this .csv file
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Print the answers as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Flags<Reading>,
    #[command(flatten)]
    budget: Flags<Budget>,
}

impl Arguments {
    pub fn run(&self) -> Result<Exit> {
        let pool = &WorkerPool::new(&self.budget.budget()?, &Control::default())?;
        let (sources, key) = (
            self.reading.sources(self.from.as_slice())?,
            self.key.as_slice(),
        );
        if let Some(path) = &self.output {
            report::check_output(path, &[&sources[..], &[Source::new(&self.set)]].concat())?;
            if !matches!(Format::of(path)?, Format::Csv | Format::Stream) {
                return Err(Error::file(path.display(), "must end in .csv"));
            }
        }
        let catalog = Catalog::open(&self.set, self.entity.as_deref())?;
        let expect = Expectation {
            names: key.to_vec(),
            list: true,
            keep_list: true,
        };
        let mut table = sources
            .first()
            .map(|source| Table::open(source, &expect, pool))
            .transpose()?;
        // A fault in the file must come before the first answer.
        let listed = table
            .as_mut()
            .map(|table| table.id_column(key).and_then(|_| table.check_all(pool)))
            .transpose()?;
        if self.ids.is_empty() && listed == Some(0) {
            return Err(Error::Setting("there are no IDs to look up".into()));
        }

        let mut counts = [0; 2];
        let mut answer = |form: AnswerForm, destination: &mut Destination| {
            let mut writer = form.writer(&catalog, destination)?;
            writer.answer(&self.ids)?;
            if let Some(table) = &table {
                writer.answer_table(table, table.id_column(key)?, pool)?;
            }
            writer.finish().map(|found| counts = found)
        };
        if let Some(path) = &self.output {
            report::write_whole(path, |destination| answer(AnswerForm::Csv, destination))?;
        }
        if self.json || self.output.is_none() {
            let form = if self.json {
                AnswerForm::Json
            } else {
                AnswerForm::Sentences
            };
            console::print(|out| {
                answer(
                    form,
                    &mut Destination {
                        out,
                        path: Path::new("standard output"),
                    },
                )
            })?;
        }
        let [asked, deleted] = counts;
        console::say(&format!(
            "{} of {} in {}.",
            grouped(deleted),
            counted(asked, "ID"),
            catalog.title()
        ));
        Ok(if deleted == asked {
            Exit::Done
        } else {
            Exit::Differences
        })
    }
}

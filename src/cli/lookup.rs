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

const AFTER_HELP: &str = "\
Example:
  tieout lookup deleted/ u-17 u-18

Exit code: 0 if every ID is in the set, 1 if some is not, 2 if it cannot tell.";

/// Say whether IDs are in a packed set or dataset
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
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
        let pool = WorkerPool::new(&self.budget.budget()?, &Control::default())?;
        let id_file = self.reading.sources(self.from.as_slice())?.pop();
        if let Some(path) = &self.output {
            self.check_output(path, id_file.as_ref())?;
        }
        let catalog = Catalog::open(&self.set, self.entity.as_deref())?;
        let table = match &id_file {
            Some(source) => Some(self.open_id_file(source, &pool)?),
            None => None,
        };

        let answer = |form: AnswerForm, destination: &mut Destination| {
            let mut writer = form.writer(&catalog, destination)?;
            writer.answer(&self.ids)?;
            if let Some(table) = &table {
                writer.answer_table(table, table.id_column(self.key.as_slice())?, &pool)?;
            }
            writer.finish()
        };
        let print = |form: AnswerForm| {
            let path = Path::new("standard output");
            console::print(|out| answer(form, &mut Destination { out, path }))
        };
        let counts = match &self.output {
            Some(path) => {
                let counts = report::write_whole(path, |file| answer(AnswerForm::Csv, file))?;
                if self.json {
                    print(AnswerForm::Json)?;
                }
                counts
            }
            None if self.json => print(AnswerForm::Json)?,
            None => print(AnswerForm::Sentences)?,
        };
        console::say(&format!(
            "{} of {} in {}.",
            grouped(counts.deleted_ids),
            counted(counts.asked_ids, "ID"),
            catalog.title()
        ));
        if counts.deleted_ids == counts.asked_ids {
            Ok(Exit::Done)
        } else {
            Ok(Exit::Differences)
        }
    }

    fn check_output(&self, path: &Path, id_file: Option<&Source>) -> Result<()> {
        let mut inputs = Vec::new();
        inputs.extend(id_file.cloned());
        inputs.push(Source::new(&self.set));
        report::check_output(path, &inputs)?;
        match Format::of(path)? {
            Format::Csv | Format::Stream => Ok(()),
            _ => Err(Error::file(path.display(), "must end in .csv")),
        }
    }

    /// Opens the file of IDs and reads it through, so that a fault comes before the first answer.
    fn open_id_file(&self, source: &Source, pool: &WorkerPool) -> Result<Table> {
        let key = self.key.as_slice();
        let expect = Expectation {
            names: key.to_vec(),
            list: true,
            keep_list: true,
        };
        let mut table = Table::open(source, &expect, pool)?;
        table.id_column(key)?;
        let rows = table.check_all(pool)?;
        if rows == 0 && self.ids.is_empty() {
            return Err(Error::Setting("there are no IDs to look up".into()));
        }
        Ok(table)
    }
}

//! `tieout compare`

use std::path::PathBuf;

use super::options::{JobOptions, KeyOptions, OutputOptions, assignments, columns, pick_entity};
use crate::error::Result;
use crate::job::{Job, Task};
use crate::task::compare::Compare;

/// Show what differs between two or more files
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tieout compare march.csv april.csv --key account --sum balance -o changes.csv\n\n\
    Exit code: 0 for no differences, 1 for differences, 2 for an error."
)]
pub struct Arguments {
    /// The first is the baseline; - is standard input
    #[arg(required = true, num_args = 2.., value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Add up this column for each key and each file
    #[arg(long, value_name = "COL")]
    sum: Option<String>,
    /// Judge a key by its totals alone
    #[arg(long, requires = "sum", conflicts_with = "group")]
    by_total: bool,
    /// Do not compare these columns
    #[arg(long, value_name = "COLS")]
    ignore: Vec<String>,
    /// Compare these columns as text, not by value
    #[arg(long, value_name = "COLS")]
    text: Vec<String>,
    /// Tolerate a difference up to this amount, or this many days
    #[arg(long, value_name = "COL=AMOUNT")]
    tolerance: Vec<String>,
    /// Write the rows that cancel too
    #[arg(long)]
    all: bool,
    /// Judge nothing: write every row of every file, key by key
    #[arg(long)]
    group: bool,
    /// The entity type to read from a source that is a dataset
    #[arg(long, value_name = "NAME")]
    entity: Option<String>,
    #[command(flatten)]
    key: KeyOptions,
    #[command(flatten)]
    job: JobOptions,
}

impl Arguments {
    pub fn job(&self) -> Result<(Job, &OutputOptions)> {
        let Arguments {
            by_total,
            all,
            group,
            ..
        } = *self;
        let (sum, ignore, text) = (self.sum.clone(), columns(&self.ignore), columns(&self.text));
        let tolerance = assignments("--tolerance", &self.tolerance)?
            .into_iter()
            .map(|(name, size)| Ok((name, size.parse()?)));
        let options = Compare {
            sum,
            by_total,
            ignore,
            text,
            tolerance: tolerance.collect::<Result<_>>()?,
            all,
            group,
        };
        let mut job = self.job.job(Task::Compare(options), &self.files)?;
        self.key.apply(&mut job)?;
        pick_entity(&mut job, &self.entity);
        Ok((job, &self.job.output))
    }
}

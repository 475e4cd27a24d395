//! Options that several commands share.

use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, ValueEnum};

use crate::budget::{Budget, ByteSize};
use crate::error::{Error, Result};
use crate::format::{RowFormat, Splitter};
use crate::job::{Job, Task};
use crate::reading::{Reading, Source};
use crate::value::TextRules;

#[derive(Args)]
#[command(
    next_help_heading = "Reading (each applies to all sources, or with a prefix such as 2= to one)"
)]
pub struct ReadingOptions {
    /// comma, semicolon, tab, bar, or none for a list
    #[arg(long, value_name = "MARK")]
    delimiter: Vec<String>,
    /// Such as utf-8 or windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Vec<String>,
    /// The line with the column names, or none
    #[arg(long, value_name = "LINE")]
    header: Vec<String>,
    /// point or comma, for amounts that could have either
    #[arg(long, value_name = "MARK")]
    decimal: Vec<String>,
    /// dmy, mdy or ymd, for dates that could have several
    #[arg(long, value_name = "ORDER")]
    date_order: Vec<String>,
    /// A workbook's sheet, by name or position
    #[arg(long, value_name = "SHEET")]
    sheet: Vec<String>,
    /// Reverse the sign of the amount in this source, counted from 1
    #[arg(long, value_name = "SOURCE")]
    flip_sign: Vec<usize>,
    /// Take the file before the newest for this source, whose name is a pattern
    #[arg(long, value_name = "SOURCE")]
    previous: Vec<usize>,
    /// Read totals and notes below the table as rows
    #[arg(long, value_name = "SOURCE", num_args = 0..=1, require_equals = true, default_missing_value = "0")]
    keep_footer: Vec<usize>,
}

impl ReadingOptions {
    pub fn sources(&self, files: &[PathBuf]) -> Result<Vec<Source>> {
        let each = [
            &self.delimiter,
            &self.encoding,
            &self.header,
            &self.decimal,
            &self.date_order,
            &self.sheet,
        ];
        let mut numbers = each
            .into_iter()
            .flatten()
            .filter_map(|value| split_source(value).0)
            .chain(self.flip_sign.iter().chain(&self.previous).copied());
        if let Some(number) = numbers.find(|number| !(1..=files.len()).contains(number)) {
            return Err(Error::Setting(format!(
                "there is no source {number}: they are numbered 1 to {}",
                files.len()
            )));
        }
        let source = |(number, path): (usize, &PathBuf)| {
            let reading = Reading {
                delimiter: value_for(&self.delimiter, number)
                    .map(|value| choice("--delimiter", value))
                    .transpose()?,
                encoding: value_for(&self.encoding, number).map(str::to_owned),
                header: value_for(&self.header, number)
                    .map(FromStr::from_str)
                    .transpose()?,
                decimal: value_for(&self.decimal, number)
                    .map(|value| choice("--decimal", value))
                    .transpose()?,
                date_order: value_for(&self.date_order, number)
                    .map(|value| choice("--date-order", value))
                    .transpose()?,
                sheet: value_for(&self.sheet, number).map(str::to_owned),

                flip_sign: self.flip_sign.contains(&number),
                // The same pattern twice compares the one before with the newest.
                previous: self.previous.contains(&number)
                    || (self.previous.is_empty()
                        && files[number..].contains(path)
                        && Source::new(path).is_pattern()),
                keep_footer: self
                    .keep_footer
                    .iter()
                    .any(|source| [0, number].contains(source)),
                ..Reading::default()
            };
            Ok(Source {
                path: path.clone(),
                reading,
            })
        };
        (1..).zip(files).map(source).collect()
    }
}

/// Splits `2=comma` into its source and its value.
fn split_source(text: &str) -> (Option<usize>, &str) {
    text.split_once('=')
        .and_then(|(source, value)| Some((Some(source.parse().ok()?), value)))
        .unwrap_or((None, text))
}

fn value_for(values: &[String], number: usize) -> Option<&str> {
    let applying = values
        .iter()
        .map(|value| split_source(value))
        .filter(|(source, _)| source.is_none_or(|source| source == number));
    applying
        .max_by_key(|(source, _)| *source)
        .map(|(_, value)| value)
}

fn choice<T: ValueEnum>(option: &str, value: &str) -> Result<T> {
    T::from_str(value, true).map_err(|_| {
        let names: Vec<_> = T::value_variants()
            .iter()
            .filter_map(|variant| Some(variant.to_possible_value()?.get_name().to_owned()))
            .collect();
        Error::Setting(format!(
            "{option} cannot be \"{value}\". It is one of: {}",
            names.join(", ")
        ))
    })
}

#[derive(Args)]
#[command(next_help_heading = "Budget")]
pub struct BudgetOptions {
    /// The cap on memory, such as 256MiB [default: 1GiB, or a quarter of the machine if less]
    #[arg(long, value_name = "SIZE")]
    memory: Option<ByteSize>,
    /// [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// Where rows spill [default: the user's cache folder]
    #[arg(long, value_name = "DIR")]
    temp_dir: Option<PathBuf>,
}

impl BudgetOptions {
    pub fn budget(&self) -> Budget {
        self.over(Budget::default())
    }

    pub fn over(&self, saved: Budget) -> Budget {
        Budget {
            memory: self.memory.or(saved.memory),
            threads: self.threads.map(usize::from).or(saved.threads),
            temp_dir: self.temp_dir.clone().or(saved.temp_dir),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = None::<&str>)]
pub struct KeyOptions {
    /// The columns that identify a row, by name or position [default: the whole row]
    #[arg(long, value_name = "COLS")]
    key: Vec<String>,
    /// Pair two columns of different names
    #[arg(long, value_name = "A_COL=B_COL")]
    map: Vec<String>,
    /// Take "ab" and "AB" as the same
    #[arg(long)]
    ignore_case: bool,
    /// Take "007" and "7" as the same
    #[arg(long)]
    ignore_zeros: bool,
    /// Take URIs as the same where RFC 3986 does
    #[arg(long)]
    uri: bool,
}

impl KeyOptions {
    pub fn apply(&self, job: &mut Job) -> Result<()> {
        job.key = columns(&self.key);
        job.map = assignments("--map", &self.map)?.into_iter().collect();
        job.rules = TextRules {
            ignore_case: self.ignore_case,
            ignore_zeros: self.ignore_zeros,
            uri: self.uri,
        };
        Ok(())
    }
}

/// Reads values such as `a=b`. One value may hold several, as in `a=b,c=d`.
pub fn assignments(option: &str, values: &[String]) -> Result<Vec<(String, String)>> {
    let parts = values.iter().flat_map(|value| {
        if value.matches('=').count() > 1 {
            value.split(',').collect()
        } else {
            vec![value.as_str()]
        }
    });
    let split = |part: &str| {
        part.split_once('=')
            .map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
    };
    parts
        .map(|part| {
            split(part).ok_or_else(|| {
                Error::Setting(format!(
                    "{option} needs the form NAME=VALUE, not \"{part}\""
                ))
            })
        })
        .collect()
}

#[derive(Args)]
#[command(next_help_heading = "Packed sets")]
pub struct PublishOptions {
    /// What the IDs identify, such as user
    #[arg(long, value_name = "NAME")]
    entity: Option<String>,
    /// Start the dataset's entity type afresh, where it would be added to
    #[arg(long)]
    replace: bool,
}

impl PublishOptions {
    pub fn apply(&self, job: &mut Job) {
        (job.publish.entity, job.publish.replace) = (self.entity.clone(), self.replace);
        pick_entity(job, &self.entity);
    }
}

/// Chooses the entity type of the sources that are datasets.
pub fn pick_entity(job: &mut Job, entity: &Option<String>) {
    job.sources
        .iter_mut()
        .filter(|source| source.path.is_dir() && !source.is_statements())
        .for_each(|source| source.reading.entity.clone_from(entity));
}

/// Reads a list of columns. A name that holds a comma stands in double quotes, as in CSV.
pub fn columns(values: &[String]) -> Vec<String> {
    values
        .iter()
        .flat_map(|value| {
            Splitter::default()
                .split(value.as_bytes(), RowFormat::COMMAS)
                .texts()
        })
        .collect()
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// Write the result here. The ending picks the format: .csv, .xlsx, .html, .txt, .dat, or / for a dataset
    #[arg(short, long, value_name = "OUT")]
    output: Vec<PathBuf>,
    /// Print the summary as JSON in place of the result
    #[arg(long)]
    pub json: bool,
    /// Write the job to this file, and do not run it
    #[arg(long, value_name = "JOB.toml")]
    pub save: Option<PathBuf>,
}

impl OutputOptions {
    pub fn apply(&self, job: &mut Job) {
        if !self.output.is_empty() {
            job.outputs = self
                .output
                .iter()
                .filter(|path| path.as_os_str() != "-")
                .cloned()
                .collect();
        }
    }
}

/// What every command that makes a job takes.
#[derive(Args)]
pub struct JobOptions {
    #[command(flatten)]
    pub output: OutputOptions,
    #[command(flatten)]
    reading: ReadingOptions,
    #[command(flatten)]
    folders: super::folder_options::FolderOptions,
    #[command(flatten)]
    budget: BudgetOptions,
}

impl JobOptions {
    pub fn job(&self, task: Task, files: &[PathBuf]) -> Result<Job> {
        let mut job = Job {
            sources: self.reading.sources(files)?,
            budget: self.budget.budget(),
            ..Job::new(task, files)
        };
        self.output.apply(&mut job);
        self.folders.apply(&mut job.sources)?;
        Ok(job)
    }
}

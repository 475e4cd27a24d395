//! Changes to a job that get it past an error, answer a question, or follow a hint.
//!
//! The core decides what can be done and what it does to the job. A front end only words it.

mod offer;
#[cfg(feature = "gui")]
pub(crate) mod step_hints;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use jiff::civil::Date;

use crate::budget::ByteSize;
use crate::format::Delimiter;
use crate::job::{Job, Task};
use crate::reading::{Correction, Header, Reading, Step};
use crate::task::compare::{Compare, Fix};
use crate::value::{Amount, DateOrder, Decimal};

/// One change to a job. [`Job::remedies`] lists those for an error, and [`Job::apply`] makes one.
///
/// A `source` or `folder` is a position among the job's sources, from 0. A statement's file goes
/// by its path within its folder.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Remedy {
    /// Says which decimal mark a source has.
    SetDecimalMark {
        /// The source.
        source: usize,
        /// Its mark.
        decimal: Decimal,
    },
    /// Says in which order a source writes its dates.
    SetDateOrder {
        /// The source.
        source: usize,
        /// Its order.
        order: DateOrder,
    },
    /// Reads one sheet of a workbook, one file of a zip, or one array of a JSON object.
    PickSheet {
        /// The workbook.
        source: usize,
        /// The sheet's name.
        sheet: String,
    },
    /// Reads all files of a pattern or a zip as one table.
    ReadParts {
        /// The source.
        source: usize,
    },
    /// Reads only the newest file that fits a pattern.
    ReadNewest {
        /// The source.
        source: usize,
    },
    /// Reads each line of a file as one entry, whatever its format.
    ReadLines {
        /// The source.
        source: usize,
    },
    /// Reads one entity type of a dataset.
    PickEntityType {
        /// The dataset.
        source: usize,
        /// The entity type.
        entity_type: String,
    },
    /// Reverses the sign of a source's amounts.
    FlipSign {
        /// The source.
        source: usize,
    },
    /// Says that one statement is a newer version of another.
    ReplaceFile {
        /// The folder of statements.
        folder: usize,
        /// The file that counts.
        newer: String,
        /// The file that it replaces.
        older: String,
    },
    /// Gives a statement an account of its own, named after the file.
    SeparateAccount {
        /// The folder of statements.
        folder: usize,
        /// The file.
        file: String,
    },
    /// Says on which day a statement really starts.
    SetStart {
        /// The folder of statements.
        folder: usize,
        /// The file.
        file: String,
        /// The first day that it covers.
        day: Date,
    },
    /// Says which columns of different names go together.
    PairColumns {
        /// For each lone column of the first source, its partner, or `None` to leave it out.
        partners: BTreeMap<String, Option<String>>,
    },
    /// Adds steps after those that a source has.
    AddSteps {
        /// The source.
        source: usize,
        /// The steps, in order.
        steps: Vec<Step>,
        /// The column that they make, if it is to become the key.
        key: Option<String>,
    },
    /// Makes one column the key.
    SetKey {
        /// The column.
        column: String,
    },
    /// Makes all columns the key, so that a row counts as gone if any cell has changed.
    UseWholeRows {
        /// The columns.
        columns: Vec<String>,
    },
    /// Says where a source's header is, or that it has none.
    SetHeader {
        /// The source.
        source: usize,
        /// Its header.
        header: Header,
    },
    /// Drops every setting that names a column.
    ForgetColumn {
        /// The column.
        column: String,
    },
    /// Compares without adding up any column.
    StopAddingUp,
    /// Leaves a column out of a comparison.
    IgnoreColumn {
        /// The column.
        column: String,
    },
    /// Compares a column as text, whatever it holds.
    CompareAsText {
        /// The column.
        column: String,
    },
    /// Lets a column of a comparison differ by a little.
    Tolerate {
        /// The column.
        column: String,
        /// The largest difference to tolerate.
        size: Amount,
    },
    /// Takes text with and without leading zeros as the same.
    IgnoreZeros,
    /// Takes upper and lower case as the same.
    IgnoreCase,
    /// Raises the memory budget.
    RaiseMemory {
        /// The new budget.
        memory: ByteSize,
    },
}

impl From<Fix> for Remedy {
    fn from(fix: Fix) -> Remedy {
        match fix {
            Fix::Ignore(column) => Remedy::IgnoreColumn { column },
            Fix::IgnoreZeros => Remedy::IgnoreZeros,
            Fix::IgnoreCase => Remedy::IgnoreCase,
            Fix::FlipSign => Remedy::FlipSign { source: 1 },
            Fix::Tolerate(column, size) => Remedy::Tolerate { column, size },
        }
    }
}

impl Job {
    /// Makes the change, and returns whether the job is now different. A remedy for another kind
    /// of task, or for a source that the job lacks, changes nothing.
    pub fn apply(&mut self, remedy: &Remedy) -> bool {
        let before = self.clone();
        match remedy.clone() {
            Remedy::SetDecimalMark { source, decimal } => {
                self.edit_reading(source, |reading| reading.decimal = Some(decimal));
            }
            Remedy::SetDateOrder { source, order } => {
                self.edit_reading(source, |reading| reading.date_order = Some(order));
            }
            Remedy::PickSheet { source, sheet } => {
                self.edit_reading(source, |reading| reading.sheet = Some(sheet));
            }
            Remedy::ReadParts { source } => {
                self.edit_reading(source, |reading| reading.parts = true)
            }
            Remedy::ReadNewest { source } => {
                self.edit_reading(source, |reading| reading.newest = true)
            }
            Remedy::ReadLines { source } => {
                self.edit_reading(source, |reading| reading.delimiter = Some(Delimiter::None));
            }
            Remedy::PickEntityType {
                source,
                entity_type,
            } => {
                self.edit_reading(source, |reading| reading.entity = Some(entity_type));
            }
            Remedy::FlipSign { source } => {
                self.edit_reading(source, |reading| reading.flip_sign = !reading.flip_sign);
            }
            Remedy::ReplaceFile {
                folder,
                newer,
                older,
            } => {
                self.edit_correction(folder, &newer, |file| add_once(&mut file.replaces, older));
            }
            Remedy::SeparateAccount { folder, file: name } => {
                self.edit_correction(folder, &name, |file| file.account = Some(name.clone()));
            }
            Remedy::SetStart { folder, file, day } => {
                self.edit_correction(folder, &file, |file| file.from = Some(day));
            }
            Remedy::PairColumns { partners } => self.pair_columns(partners),
            Remedy::AddSteps { source, steps, key } => self.add_steps(source, steps, key),
            Remedy::SetKey { column } => self.key = vec![column],
            Remedy::UseWholeRows { columns } => self.key = columns,
            Remedy::SetHeader { source, header } => {
                self.edit_reading(source, |reading| reading.header = Some(header));
            }
            Remedy::ForgetColumn { column } => self.forget_column(&column),
            Remedy::StopAddingUp => self.edit_comparison(|options| {
                options.sum = None;
                options.by_total = false;
            }),
            Remedy::IgnoreColumn { column } => {
                self.edit_comparison(|options| add_once(&mut options.ignore, column));
            }
            Remedy::CompareAsText { column } => {
                self.edit_comparison(|options| add_once(&mut options.text, column));
            }
            Remedy::Tolerate { column, size } => self.edit_comparison(|options| {
                options.tolerance.insert(column, size);
            }),
            Remedy::IgnoreZeros => self.rules.ignore_zeros = true,
            Remedy::IgnoreCase => self.rules.ignore_case = true,
            Remedy::RaiseMemory { memory } => self.budget.memory = Some(memory),
        }
        *self != before
    }

    fn pair_columns(&mut self, partners: BTreeMap<String, Option<String>>) {
        for (column, partner) in partners {
            if let Some(partner) = partner {
                self.column_map().add(&column, &partner);
            } else {
                self.edit_comparison(|options| add_once(&mut options.ignore, column));
            }
        }
        // A delete list ignores nothing, so what is paired is its key.
        if matches!(self.task, Task::Subtract(_)) {
            self.key = self.map.keys().cloned().collect();
        }
    }

    fn add_steps(&mut self, source: usize, steps: Vec<Step>, key: Option<String>) {
        let Some(source) = self.sources.get_mut(source) else {
            return;
        };
        source.prepare.extend(steps);
        if let Some(column) = key {
            self.key = vec![column];
        }
    }

    fn edit_reading(&mut self, source: usize, edit: impl FnOnce(&mut Reading)) {
        if let Some(source) = self.sources.get_mut(source) {
            edit(&mut source.reading);
        }
    }

    fn edit_correction(&mut self, folder: usize, file: &str, edit: impl FnOnce(&mut Correction)) {
        self.edit_reading(folder, |reading| {
            edit(reading.folder.files.entry(file.to_owned()).or_default());
        });
    }

    fn edit_comparison(&mut self, edit: impl FnOnce(&mut Compare)) {
        if let Task::Compare(options) = &mut self.task {
            edit(options);
        }
    }
}

fn add_once(names: &mut Vec<String>, name: String) {
    if !names.contains(&name) {
        names.push(name);
    }
}

//! Which remedies there are for each error.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::Remedy;
use crate::budget::ByteSize;
use crate::error::{Doubt, Error, FileFault, LineFault, Overlap, Question, SettingFault};
use crate::job::Job;
use crate::reading::{Header, Source};
use crate::value::{Amount, DateOrder, Decimal, read_amount, read_date};

/// An error does not say how much memory would do. Large steps mean few runs that fail again.
const MEMORY_GROWTH: u64 = 4;
/// Every budget up to 64 MiB allows a record of the same length, so a smaller step would not help.
const LEAST_BYTES_FOR_LONG_RECORD: u64 = MEMORY_GROWTH * (64 << 20);

impl Job {
    /// Returns the changes to choose from, any one of which may get this job past the error.
    /// There are none if no setting can, as for a file that is missing.
    ///
    /// ```
    /// use tieout::{Compare, Control, Job, Remedy, Task};
    ///
    /// let files = ["fixtures/accounts-march.csv", "fixtures/accounts-april.csv"];
    /// let mut job = Job::new(Task::Compare(Compare::default()), files);
    /// job.key = vec!["account".into(), "branch code".into()];
    ///
    /// let Err(error) = job.run(&Control::default()) else { unreachable!() };
    /// let remedies = job.remedies(&error);
    /// assert_eq!(remedies, [Remedy::ForgetColumn { column: "branch code".into() }]);
    ///
    /// job.apply(&remedies[0]);
    /// job.run(&Control::default())?;
    /// # Ok::<(), tieout::Error>(())
    /// ```
    pub fn remedies(&self, error: &Error) -> Vec<Remedy> {
        let mut remedies = match error {
            Error::Question(question) => answers(question),
            Error::OverBudget(_) => vec![raise_memory(self.next_budget_bytes())],
            Error::Line { fault, .. } => match fault {
                LineFault::TooLong(_) => {
                    let bytes = self.next_budget_bytes().max(LEAST_BYTES_FOR_LONG_RECORD);
                    vec![raise_memory(bytes)]
                }
                LineFault::NotAnAmount { .. } => vec![Remedy::StopAddingUp],
                _ => Vec::new(),
            },
            Error::UnknownColumn { name, .. } => vec![Remedy::ForgetColumn {
                column: name.clone(),
            }],
            Error::FileFault {
                file,
                position,
                fault,
            } => {
                let source = position.or_else(|| self.source_with_fault(file, fault));
                remedies_for_file(source, fault)
            }
            Error::SettingFault(SettingFault::BudgetTooSmall { least_bytes }) => {
                vec![raise_memory(*least_bytes as u64)]
            }
            _ => Vec::new(),
        };
        // What leaves the job as it is would only bring the same error back.
        remedies.retain(|remedy| self.clone().apply(remedy));
        remedies
    }

    fn next_budget_bytes(&self) -> u64 {
        let bytes = self.budget.memory_bytes() as u64;
        bytes.saturating_mul(MEMORY_GROWTH)
    }

    /// Finds by its name the source that an error is about, unless that could be either of two
    /// different files.
    fn source_with_fault(&self, name: &str, fault: &FileFault) -> Option<usize> {
        let mut found: Option<usize> = None;
        for (position, source) in self.sources.iter().enumerate() {
            if source.name() != name || !could_have_fault(position, source, fault) {
                continue;
            }
            match found {
                None => found = Some(position),
                Some(first) if self.sources[first].path != source.path => return None,
                Some(_) => {}
            }
        }
        found
    }
}

fn raise_memory(bytes: u64) -> Remedy {
    Remedy::RaiseMemory {
        memory: ByteSize(bytes),
    }
}

/// Tells apart two sources that are the same file, such as two sheets of one workbook.
fn could_have_fault(position: usize, source: &Source, fault: &FileFault) -> bool {
    let reading = &source.reading;
    match fault {
        FileFault::NoSuchSheet { wanted, .. } => reading.sheet.as_ref() == Some(wanted),
        // Only the sources that say what to keep are refused for this, and those follow the first.
        FileFault::SeveralSheets { .. } => position > 0 && reading.sheet.is_none(),
        FileFault::SeveralEntityTypes { .. } => reading.entity.is_none(),
        _ => true,
    }
}

fn remedies_for_file(source: Option<usize>, fault: &FileFault) -> Vec<Remedy> {
    match (fault, source) {
        (
            FileFault::NoSuchSheet { sheets, .. }
            | FileFault::SeveralSheets { sheets }
            | FileFault::SeveralArrays { arrays: sheets },
            Some(source),
        ) => one_for_each(sheets, |sheet| Remedy::PickSheet { source, sheet }),
        (FileFault::NumberedParts { .. }, Some(source)) => {
            vec![Remedy::ReadParts { source }, Remedy::ReadNewest { source }]
        }
        (FileFault::SeveralFiles { files }, Some(source)) => {
            let mut remedies = vec![Remedy::ReadParts { source }];
            remedies.extend(one_for_each(files, |sheet| Remedy::PickSheet {
                source,
                sheet,
            }));
            remedies
        }
        (FileFault::UnknownXml, Some(source)) => vec![Remedy::ReadLines { source }],
        (FileFault::SeveralEntityTypes { entity_types }, Some(source)) => {
            one_for_each(entity_types, |entity_type| Remedy::PickEntityType {
                source,
                entity_type,
            })
        }
        (FileFault::NeedsIdColumn { columns } | FileFault::ListNeedsKey { columns, .. }, _) => {
            one_for_each(columns, |column| Remedy::SetKey { column })
        }
        (FileFault::UnclearSign { direction, .. }, _) => {
            vec![
                Remedy::CompareAsText {
                    column: direction.clone(),
                },
                Remedy::StopAddingUp,
            ]
        }
        (FileFault::UnstatedCurrency { .. }, _) => vec![Remedy::StopAddingUp],
        _ => Vec::new(),
    }
}

fn one_for_each(names: &[String], remedy: impl Fn(String) -> Remedy) -> Vec<Remedy> {
    names.iter().cloned().map(remedy).collect()
}

fn answers(question: &Question) -> Vec<Remedy> {
    match question {
        Question::Decimal(doubt) => [Decimal::Point, Decimal::Comma]
            .into_iter()
            .filter(|decimal| doubt.as_amount(*decimal).is_some())
            .map(|decimal| Remedy::SetDecimalMark {
                source: doubt.source,
                decimal,
            })
            .collect(),
        Question::DateOrder(doubt) => DateOrder::ALL
            .into_iter()
            .filter(|order| doubt.as_date(*order).is_some())
            .map(|order| Remedy::SetDateOrder {
                source: doubt.source,
                order,
            })
            .collect(),
        Question::Overlap {
            folder,
            newer,
            older,
            reason,
        } => answers_to_overlap(*folder, newer, older, *reason),
        // Only pack asks this, and it has one source.
        Question::Header { line, .. } => [Header::Line(*line), Header::None]
            .map(|header| Remedy::SetHeader { source: 0, header })
            .into(),
        Question::Key {
            likely, columns, ..
        } => choices_of_key(likely, columns),
        Question::Unpaired {
            left, suggested, ..
        } => vec![likely_pairing(left, suggested)],
    }
}

/// Lists the likely column, then the others, and last whole rows.
fn choices_of_key(likely: &str, columns: &[String]) -> Vec<Remedy> {
    let mut likely_first = columns.to_vec();
    likely_first.sort_by_key(|column| column != likely);
    let mut choices = one_for_each(&likely_first, |column| Remedy::SetKey { column });
    choices.push(Remedy::UseWholeRows {
        columns: columns.to_vec(),
    });
    choices
}

/// Lists first the answer that the reason points to, and then the two ways to replace.
fn answers_to_overlap(folder: usize, newer: &str, older: &str, reason: Overlap) -> Vec<Remedy> {
    let mut answers = Vec::new();
    let file = newer.to_owned();
    // The answer that keeps all rows comes first.
    match reason {
        Overlap::TakesDays {
            resumes: Some(day), ..
        } => answers.push(Remedy::SetStart { folder, file, day }),
        _ => answers.push(Remedy::SeparateAccount { folder, file }),
    }
    for (newer, older) in [(newer, older), (older, newer)] {
        answers.push(Remedy::ReplaceFile {
            folder,
            newer: newer.to_owned(),
            older: older.to_owned(),
        });
    }
    answers
}

/// Takes the suggested pairs, and leaves out the other lone columns.
fn likely_pairing(lone_columns: &[String], suggested: &[(String, String)]) -> Remedy {
    let mut partners = BTreeMap::new();
    for column in lone_columns {
        let pair = suggested.iter().find(|(left, _)| left == column);
        partners.insert(column.clone(), pair.map(|(_, right)| right.clone()));
    }
    Remedy::PairColumns { partners }
}

impl Doubt {
    /// Returns the amount that the cell is with this decimal mark, if it is one.
    pub fn as_amount(&self, decimal: Decimal) -> Option<Amount> {
        Some(read_amount(self.cell.as_bytes(), decimal)?.amount)
    }

    /// Returns the date that the cell is in this order, if it is one.
    pub fn as_date(&self, order: DateOrder) -> Option<Date> {
        read_date(self.cell.as_bytes())?.in_order(order)
    }
}

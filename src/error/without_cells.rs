//! An error as the history may keep it: with the names of files, and never a cell.
//!
//! A list of columns counts as cells: in a file without a header, it may be the first row.

use super::{Error, FileFault, Hold, LineFault, Need, Question, StepFault};

impl Error {
    /// Returns the message, less any cell that it quotes.
    pub(crate) fn without_cells(&self) -> String {
        let without = |cell: &str| self.to_string().replace(&format!("\"{cell}\""), "a cell");
        match self {
            Error::Held(holds) => Hold::causes(holds),
            Error::UnknownColumn { file, name, .. } => format!("{file} has no column \"{name}\""),
            Error::Step {
                file, step, fault, ..
            } => match &**fault {
                StepFault::UnknownColumn { name, .. } => {
                    format!("{file}, step {}: there is no column \"{name}\"", step + 1)
                }
                _ => self.to_string(),
            },
            Error::FileFault { file, fault, .. } => format!("{file} {}", without_lists(fault)),
            Error::Line {
                fault:
                    LineFault::NotAnAmount { cell, .. }
                    | LineFault::NotADate { cell, .. }
                    | LineFault::RefusedByStep { cell, .. }
                    | LineFault::TwoMeanings { cell }
                    | LineFault::RoundedId { cell }
                    | LineFault::FloatId { cell },
                ..
            } => without(cell),
            Error::Question(question) => match &**question {
                Question::Decimal(doubt) | Question::DateOrder(doubt) => without(&doubt.cell),
                Question::Unpaired {
                    files: [first, second],
                    ..
                } => {
                    format!("some columns of {first} and {second} have no partner")
                }
                Question::Header { cell, .. } => without(cell),
                Question::Key { file, .. } => format!("{file} has several columns, and no key"),
                Question::Overlap { .. } => self.to_string(),
            },
            _ => self.to_string(),
        }
    }

    /// Returns the need of a failed run, less any column that it gives as an example.
    pub(crate) fn need_without_cells(&self) -> Option<Need> {
        match self.need()? {
            // A held run has not failed, and a watch cannot be forced.
            Need::Force => None,
            Need::Pairs { .. } => Some(Need::Pairs {
                suggested: Vec::new(),
            }),
            Need::KeyOrWholeRows { .. } => Some(Need::Key),
            need => Some(need),
        }
    }
}

fn without_lists(fault: &FileFault) -> String {
    match fault {
        FileFault::NeedsIdColumn { .. } => {
            "has several columns, and one must be named as the IDs".to_owned()
        }
        FileFault::ListNeedsKey { table, .. } => {
            format!("is a list, and can go with only one column of {table}")
        }
        FileFault::NoSuchAccount { wanted, .. } => format!("has no account \"{wanted}\""),
        _ => fault.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Doubt;

    #[test]
    fn nothing_that_is_recorded_holds_a_cell() {
        let cells = || vec!["SECRET".to_owned()];
        let doubt = Doubt {
            source: 0,
            file: "a.csv".into(),
            line: 2,
            column: "net".into(),
            cell: "SECRET".into(),
        };
        let errors = [
            Error::UnknownColumn {
                file: "a.csv".into(),
                name: "id".into(),
                columns: cells(),
            },
            Error::line(
                "a.csv",
                2,
                LineFault::NotAnAmount {
                    column: "net".into(),
                    cell: "SECRET".into(),
                },
            ),
            Error::step(
                "a.csv",
                0,
                StepFault::UnknownColumn {
                    name: "id".into(),
                    columns: cells(),
                },
            ),
            Error::line(
                "a.csv",
                2,
                LineFault::TwoMeanings {
                    cell: "SECRET".into(),
                },
            ),
            Error::file_fault("a.csv", FileFault::NeedsIdColumn { columns: cells() }),
            Error::file_fault(
                "a.csv",
                FileFault::ListNeedsKey {
                    table: "b.csv".into(),
                    columns: cells(),
                },
            ),
            Error::file_fault(
                "a.csv",
                FileFault::NoSuchAccount {
                    wanted: "x".into(),
                    accounts: cells(),
                },
            ),
            Error::line(
                "a.csv",
                2,
                LineFault::RoundedId {
                    cell: "SECRET".into(),
                },
            ),
            Question::Header {
                file: "a.csv".into(),
                line: 1,
                cell: "SECRET".into(),
            }
            .into(),
            Question::Key {
                file: "a.csv".into(),
                likely: "SECRET".into(),
                columns: cells(),
            }
            .into(),
            Question::Decimal(doubt.clone()).into(),
            Question::DateOrder(doubt).into(),
            Question::Unpaired {
                files: ["a.csv".into(), "b.csv".into()],
                left: cells(),
                right: cells(),
                suggested: vec![("SECRET".into(), "SECRET".into())],
            }
            .into(),
        ];
        for error in errors {
            assert!(error.to_string().contains("SECRET"), "{error}");
            let recorded = format!("{} {:?}", error.without_cells(), error.need_without_cells());
            assert!(recorded.contains("a.csv"), "{recorded}");
            assert!(!recorded.contains("SECRET"), "{recorded}");
        }
    }
}

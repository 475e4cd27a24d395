//! The kinds of step that a person picks from, and which of them suit a column.

use super::{Extract, Filter, Step};
use crate::reading::{Column, Kind};
use crate::value::Amount;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum StepKind {
    KeepRows,
    DropRows,
    Multiply,
    Add,
    Join,
    Extract,
    Replace,
    Pad,
    Translate,
    FillDown,
    DecodeUrl,
}

impl StepKind {
    pub const ALL: [StepKind; 11] = [
        StepKind::KeepRows,
        StepKind::DropRows,
        StepKind::Multiply,
        StepKind::Add,
        StepKind::Join,
        StepKind::Extract,
        StepKind::Replace,
        StepKind::Pad,
        StepKind::Translate,
        StepKind::FillDown,
        StepKind::DecodeUrl,
    ];

    /// Returns whether it makes sense for a column that starts with these cells.
    pub fn suits(self, column: &Column, cells: &[&str]) -> bool {
        let is_money =
            column.kind() == Kind::Amount && column.evidence.has_more_than_whole_numbers();
        match self {
            StepKind::KeepRows | StepKind::DropRows | StepKind::Replace => true,
            StepKind::Multiply | StepKind::Add => {
                column.kind() != Kind::Date && column.evidence.amounts > 0
            }
            StepKind::Join | StepKind::Extract => !is_money,
            StepKind::Pad | StepKind::Translate => !is_money && column.kind() != Kind::Date,
            StepKind::FillDown => cells.contains(&""),
            StepKind::DecodeUrl => {
                column.kind() == Kind::Text && cells.iter().any(|cell| cell.contains(['%', '+']))
            }
        }
    }

    /// Returns whether a step is just as one of these starts, and so still lacks something.
    pub fn is_untouched(step: &Step) -> bool {
        let column = step.columns().first().copied().unwrap_or_default();
        let is_whole_at_once = matches!(
            step,
            Step::FillDown { .. } | Step::DecodeUrl { .. } | Step::Pad { .. } | Step::Extract(_)
        );
        !is_whole_at_once && StepKind::ALL.iter().any(|kind| kind.start(column) == *step)
    }

    /// Returns a step of this kind for a column, to be filled in.
    pub fn start(self, column: &str) -> Step {
        let column = column.to_owned();
        let filter = Filter {
            column: Some(column.clone()),
            ..Filter::default()
        };
        match self {
            StepKind::KeepRows => Step::KeepRows(filter),
            StepKind::DropRows => Step::DropRows(filter),
            StepKind::Multiply => Step::Multiply {
                column,
                by: Amount::new(1, 0),
                into: None,
            },
            StepKind::Add => Step::Add {
                plus: vec![column],
                minus: Vec::new(),
                into: None,
            },
            StepKind::Join => Step::Join {
                columns: vec![column],
                with: String::new(),
                into: None,
            },
            StepKind::Extract => Step::Extract(Extract {
                column,
                first: Some(4),
                ..Extract::default()
            }),
            StepKind::Replace => Step::Replace {
                column,
                text: Some(String::new()),
                pattern: None,
                with: String::new(),
                into: None,
            },
            StepKind::Pad => Step::Pad {
                column,
                width: 8,
                with: '0',
                into: None,
            },
            StepKind::Translate => Step::Translate {
                column,
                table: Default::default(),
                codes: Default::default(),
                into: None,
            },
            StepKind::FillDown => Step::FillDown { column, into: None },
            StepKind::DecodeUrl => Step::DecodeUrl { column, into: None },
        }
    }
}

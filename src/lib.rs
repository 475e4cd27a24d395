//! The engine behind the tieout workbench: it groups the rows of files of any size by key, within
//! a memory budget, and says what differs.
//!
//! - [`Job`] is one piece of work on files, exactly as the window and the commands run it.
//!   Its [`Outcome`] has the figures and the rows.
//! - [`Subtractor`] and [`Correlator`] work on the caller's own iterators.
//! - [`PackedDeletionSet`] and [`Dataset`] load published deletions.
//! - [`Catalog`] says whether and when an ID was deleted, and names similar ones.
//! - [`inspect`] shows how a file is read.

#![warn(missing_docs)]

// Each module uses only those above it.
mod paths;
mod platform;
mod sharing;

mod error;

mod home;
mod whole_file;

mod options;

mod budget;
mod control;
mod turns;
mod workers;

mod value;

pub mod journal;
mod packed;
pub mod timeline;

mod format;
mod reading;
mod table;

mod prepare;

mod engine;

mod schema;

mod lookup;
mod publish;

mod report;

mod work_log;

mod task;

mod job;

mod remedy;

mod watch;

#[cfg(test)]
mod fuzzing;

#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod app;
#[doc(hidden)]
pub mod cli;

pub use budget::{Budget, ByteSize};
pub use control::{Control, Progress};
pub use engine::{CorrelateError, Correlator, MOST_SOURCES, PairCorrelator};
pub use error::{
    Doubt, Error, Example, FileFault, Guard, Hold, LineFault, Overlap, Question, Result, RuleFault,
    SetFault, SettingFault, SignFault, StepFault, UndoFault,
};
pub use format::Delimiter;
pub use home::Home;
pub use job::{
    Ending, History, Job, Outcome, ResultCell, ResultRows, Run, RunConcern, Starter, Summary, Task,
    inspect, inspect_rows,
};
pub use lookup::{Answer, Catalog};
pub use packed::{Dataset, PackedDeletionSet, Release, ReleaseKind};
pub use publish::Publish;
pub use reading::{
    Correction, Extract, Filter, FolderReading, Header, Kind, Reading, SkipReason, Skipped, Source,
    Step,
};
pub use remedy::Remedy;
pub use report::{Format, Role, Signature};
pub use table::{
    ColumnReport, Concern, ConcernKind, Inspection, Preparation, SourceSummary, StepSummary,
};
pub use task::compare::{Compare, CompareSummary, KeyCounts, RollForwardTotals, Status};
pub use task::matching::{
    AgeBand, CategoryRule, Closing, ColumnPair, Direction, LostDecision, Match, MatchColumns,
    MatchRule, MatchSide, MatchStatus, MatchSummary, Pass, RuleGrouping, RuleSide, TypedBalance,
    TypedBalances,
};
pub use task::pack::PackSummary;
pub use task::statements::{
    AccountSummary, BalanceBreak, Period, StatementFile, StatementPiece, Statements,
    StatementsSummary,
};
pub use task::subtract::{
    DeleteLimit, Difference, ListedSummary, ReviewedSummary, Subtract, SubtractSummary, Subtractor,
};
pub use value::{Amount, Currency, DateOrder, Decimal, TextRules, Totals};
pub use watch::{Pace, Watch};

/// The examples in the manual are tests too.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
